//! A launched browser's own DevTools pipe, which accepts what `chrome.debugger` refuses. In the person's browser, every
//! call fails as `unsupported`.

use futures::FutureExt;
use serde_json::Value;
use tabroost_cdp::{Method, target};
use tabroost_chrome::debugger::{RawCall, Reply, classify};
use tabroost_protocol::host_request::{Artifact, HostRequest, Pipe, PipeCall, Spooled};
use tabroost_protocol::{Problem, Result};

use crate::context::{Env, TabCx};

fn in_session(session: Option<String>, RawCall { method, params }: RawCall) -> PipeCall {
    PipeCall { session, method, params }
}

async fn ask(env: &Env, request: Pipe) -> Result<Value> {
    let reply = env.host().request_host(HostRequest::Pipe(request)).await?;
    reply["error"]["message"].as_str().map(classify).map_or(Ok(reply), Err)
}

async fn result_of(env: &Env, session: Option<String>, call: RawCall) -> Result<String> {
    Ok(ask(env, Pipe::Call(in_session(session, call))).await?["result"].to_string())
}

pub fn to_browser<M: Method>(env: &Env, call: M) -> Reply<'_, M::Reply> {
    Reply::from_json(result_of(env, None, RawCall::of(call)).boxed_local())
}

/// The browser's latest events of this name, newest first.
pub fn events<'a, T>(env: &'a Env, name: &str) -> Reply<'a, Vec<T>> {
    Reply::from_json(ask(env, Pipe::Events(name.to_owned())).map(|events| Ok(events?.to_string())).boxed_local())
}

/// What is set through it lasts until the tab is reset or detached.
async fn session_of(cx: &TabCx) -> Result<Option<String>> {
    let _alone = cx.tab.overriding.turn().await;
    if cx.tab.overrides().pipe_session.is_none() {
        let target_id = cx.tab.session.send(target::GetTargetInfo).await?.target_info.target_id;
        let attached = to_browser(&cx.env, target::AttachToTarget { target_id, flatten: Some(true) }).await?;
        cx.tab.change(|overrides| overrides.pipe_session = Some(attached.session_id));
    }
    Ok(cx.tab.overrides().pipe_session.clone())
}

async fn result_in_tab(cx: &TabCx, call: RawCall) -> Result<String> {
    let session = session_of(cx).await?;
    cx.tab.answer(result_of(&cx.env, session, call)).await
}

pub fn to_tab<M: Method>(cx: &TabCx, call: M) -> Reply<'_, M::Reply> {
    Reply::from_json(result_in_tab(cx, RawCall::of(call)).boxed_local())
}

/// Makes the call, while the relay writes `field` of each `event` to a file.
pub async fn spool(
    cx: &TabCx,
    call: impl Method,
    [event, field, hold_after]: [&str; 3],
    file: Artifact,
) -> Result<Spooled> {
    let call = in_session(session_of(cx).await?, RawCall::of(call));
    let request = Pipe::Spool {
        call,
        event: event.to_owned(),
        field: field.to_owned(),
        hold_after: hold_after.to_owned(),
        file: Box::new(file),
    };
    serde_json::from_value(cx.tab.answer(ask(&cx.env, request)).await?["file"].take()).map_err(Problem::internal)
}
