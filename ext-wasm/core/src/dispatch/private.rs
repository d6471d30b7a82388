//! Requests that only the person's own command line makes. They are in no catalog, so no MCP call or script reaches them.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use tabroost_call::admission::admit;
use tabroost_call::context::Caller;
use tabroost_features::backup;
use tabroost_privacy::placeholders;
use tabroost_protocol::args::Args;
use tabroost_protocol::backup::{Backup, Restore};
use tabroost_protocol::commands::person::ReadAudit;
use tabroost_protocol::{Command, Result, Spec};

use crate::state::State;

/// `None` if `name` is none of them. The answer is the person's own data, which redaction would spoil.
pub fn answer<'a>(
    state: &'a State,
    caller: &'a Caller,
    name: &str,
    args: &mut Value,
) -> Option<LocalBoxFuture<'a, Result<Value>>> {
    if name == ReadAudit::SPEC.name {
        return Some(caller.env.audit_log.read(args.take()).boxed_local());
    }
    let spec = [Backup::SPEC, Restore::SPEC].into_iter().find(|spec| spec.name == name)?;
    let args = args.take();
    let audited = async move {
        let entry = caller.audit(spec, &Value::Null);
        let result = move_settings(state, caller, spec, args).await;
        entry.end(result.as_ref().err());
        result
    };
    Some(audited.boxed_local())
}

async fn move_settings(state: &State, caller: &Caller, spec: &Spec, args: Value) -> Result<Value> {
    admit(caller, spec)?;
    if spec.name == Backup::SPEC.name {
        let mut taken = backup::take_all(&caller.env).await?;
        placeholders::take_out(caller.vault(), &mut taken);
        return Ok(taken);
    }
    let Restore { mut backup, replace } = Args::new(args, "")?.finish()?;
    placeholders::put_back(caller.vault(), &mut backup)?;
    backup::restore(&caller.env, &state.monitors, &state.schedules, &backup, replace).await
}
