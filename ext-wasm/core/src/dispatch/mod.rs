//! The one way into a command, whoever calls it: check the policy, read the arguments, find the tab, take a turn, run.

mod frames;
mod masks;
mod opt_out;
mod own_code;
mod popups;
pub mod private;
mod site_rules;
mod table;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use table::{Handler, Work};
use tabroost_act::outcome::operation;
use tabroost_base::output::Output;
use tabroost_base::sync::Finally;
use tabroost_call::admission::{admit, refuse_empty_name};
use tabroost_call::audit_log::Stored;
use tabroost_call::context::{Caller, Cx, Dispatch, TabCx, TabMarks};
use tabroost_chrome::debugger::TabId;
use tabroost_features::recording::journal::Journals;
use tabroost_features::recording::recorder;
use tabroost_protocol::args::{Args, Fields};
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::commands::shared::{Assurance, Deadline, InTab};
use tabroost_protocol::{Code, Command, Effect, OnDialog, Problem, Result, Scope, catalog};

use crate::state::State;

const MOST_QUEUED: usize = 200;

impl Dispatch for State {
    /// Boxed, as commands call each other, and their futures would otherwise add up to more than the stack holds.
    fn call<'a>(&'a self, caller: &'a Caller, name: &'a str, args: Value) -> LocalBoxFuture<'a, Result<Output>> {
        async move {
            let spec = catalog::find(name)?;
            let entry = caller.audit(spec, &args);
            let stored = entry.store_first(spec);
            // These wait for it themselves, once they have read the page.
            let reads_first = spec.family == Navigate::SPEC.family && spec.effect == Effect::Input;
            if !reads_first {
                stored.clone().await;
            }
            let result = run_masked(self, caller, name, args, reads_first.then_some(stored)).await;
            entry.end(result.as_ref().err());
            result
        }
        .boxed_local()
    }
}

/// What the person does in the extension's own pages is not in the audit trail.
pub fn call_for_person<'a>(
    state: &'a State,
    caller: &'a Caller,
    name: &'a str,
    args: Value,
) -> LocalBoxFuture<'a, Result<Output>> {
    run_masked(state, caller, name, args, None)
}

fn run_masked<'a>(
    state: &'a State,
    caller: &'a Caller,
    name: &'a str,
    args: Value,
    audited: Option<Stored>,
) -> LocalBoxFuture<'a, Result<Output>> {
    let mask = |mut result| {
        caller.vault().mask_result(&mut result);
        result
    };
    run(state, caller, name, args, audited).map(mask).boxed_local()
}

async fn run(state: &State, caller: &Caller, name: &str, mut args: Value, audited: Option<Stored>) -> Result<Output> {
    let spec = catalog::find(name)?;
    admit(caller, spec)?;
    refuse_empty_name(spec.name, &args)?;
    let logged = (state.recorder.live().is_some() || spec.scope != Scope::Browser && spec.effect != Effect::Read)
        .then(|| args.clone());
    masks::resolve(caller, spec, &mut args).boxed_local().await?;
    let mut args = Args::new(args, "")?;
    let Deadline { timeout_ms } = Deadline::take(&mut args)?;
    let tab_id = if spec.scope == Scope::Browser { None } else { InTab::take(&mut args)?.tab_id };
    let assurance = spec.gives_receipt().then(|| Assurance::take(&mut args)).transpose()?;
    let work = table::prepare(spec, args)?;

    let cx = Cx::new(caller.clone(), spec, timeout_ms);
    audited.into_iter().for_each(|stored| cx.act_after(stored));
    match work {
        Work::InBrowser(work) => cx.in_time(work.start(&cx, state)).await,
        Work::InTab(work) => run_in_tab(state, &cx, tab_id, assurance, work, logged).boxed_local().await,
    }
}

/// `logged` holds the arguments as they were given, if a recording or the journal may want them.
async fn run_in_tab(
    state: &State,
    cx: &Cx,
    tab_id: Option<TabId>,
    assurance: Option<Assurance>,
    work: Handler<TabCx>,
    logged: Option<Value>,
) -> Result<Output> {
    // A repeat is answered whatever has become of the tab.
    if let Some(assurance) = assurance.as_ref().filter(|assurance| assurance.idempotency_key.is_some())
        && let Some(first) = cx.in_time(operation::repeated(cx, &state.operations, assurance)).await?
    {
        return Ok(first);
    }
    let cx = cx.in_time(enter_tab(cx, tab_id)).await?;
    cx.tab.calls.update(|calls| calls + 1);
    let _over = Finally(|| {
        cx.tab.calls.update(|calls| calls - 1);
        cx.tab.used_at.set(cx.now());
    });
    let _turn = if cx.spec.effect == Effect::Input {
        if cx.tab.input.length() >= MOST_QUEUED {
            let message =
                format!("{MOST_QUEUED} actions are queued in this tab, so this one was not started. Wait for them.");
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        let busy = "An earlier action in this tab is still running, so this one was not started. Call again.";
        cx.waiting_on(Some(Problem::new(Code::Timeout, busy)));
        Some(cx.in_time(async { Ok(cx.tab.input.turn().await) }).await?)
    } else {
        None
    };
    cx.waiting_on(None);
    if cx.spec.on_dialog == OnDialog::Refuse {
        cx.tab.dialog().map_or(Ok(()), |dialog| Err(dialog.blocks()))?;
    }
    let work =
        site_rules::respect(&cx, opt_out::respect(&cx, own_code::guard(&cx, work.start(&cx, state)))).boxed_local();
    let work = frames::keep_coming(&cx, work).boxed_local();
    let recorded = state.recorder.live().and_then(|_| logged.clone());
    let work = recorder::log_call(&cx, &state.recorder, recorded, work).boxed_local();
    let work = match assurance {
        Some(assurance) => operation::perform(&cx, &state.operations, assurance, work).boxed_local(),
        None => cx.in_time(work),
    };
    if cx.is_asked_for && cx.spec.effect != Effect::Read {
        TabMarks::show(&cx);
    }
    let work = state.journals.note(&cx, logged.filter(|_| Journals::wants(&cx)), work).boxed_local();
    state.videos.film(&cx, work).await
}

async fn enter_tab(cx: &Cx, tab_id: Option<TabId>) -> Result<TabCx> {
    if let Some(id) = tab_id {
        return cx.in_tab(id).await;
    }
    let _alone = cx.client().opening.turn().await;
    let current = async { cx.in_tab(cx.current_tab()?).await }.await;
    let is_unusable = |code| matches!(code, Code::NotConnected | Code::TargetClosed | Code::RestrictedPage);
    match current {
        Err(problem) if cx.spec.scope == Scope::TabOrNew && is_unusable(problem.code) => {
            let opened = cx.in_new_tab(false).await?;
            cx.client().set_current_tab(Some(opened.tab.id));
            Ok(opened)
        }
        current => current,
    }
}
