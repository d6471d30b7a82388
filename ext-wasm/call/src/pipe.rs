//! A launched browser's own DevTools pipe, which accepts what `chrome.debugger` refuses. In the person's browser, every
//! call fails as `unsupported`.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_chrome::debugger::classify;
use tabroost_protocol::Result;
use tabroost_protocol::host_request::{Artifact, HostRequest, Pipe, PipeCall};

use crate::context::{Env, TabCx};

fn call(session: Option<String>, method: &str, params: Value) -> PipeCall {
    PipeCall { session, method: method.to_owned(), params }
}

async fn ask(env: &Env, request: Pipe) -> Result<Value> {
    let reply = env.host().request_host(HostRequest::Pipe(request)).await?;
    reply["error"]["message"].as_str().map(classify).map_or(Ok(reply), Err)
}

pub async fn to_browser(env: &Env, method: &str, params: Value) -> Result<Value> {
    Ok(ask(env, Pipe::Call(call(None, method, params))).await?["result"].take())
}

/// The browser's latest events of this name, newest first.
pub async fn events(env: &Env, method: &str) -> Result<Value> {
    ask(env, Pipe::Events(method.to_owned())).await
}

/// What is set through it lasts until the tab is reset or detached.
async fn session_of(cx: &TabCx) -> Result<Option<String>> {
    let _alone = cx.tab.overriding.turn().await;
    if cx.tab.overrides().pipe_session.is_none() {
        let target = cx.tab.session.send("Target.getTargetInfo", json!({})).await?;
        let params = json!({ "targetId": target["targetInfo"]["targetId"], "flatten": true });
        let attached = to_browser(&cx.env, "Target.attachToTarget", params).await?;
        cx.tab.change(|overrides| overrides.pipe_session = Some(attached.text("sessionId").to_owned()));
    }
    Ok(cx.tab.overrides().pipe_session.clone())
}

pub async fn to_tab(cx: &TabCx, method: &str, params: Value) -> Result<Value> {
    let request = Pipe::Call(call(session_of(cx).await?, method, params));
    Ok(cx.tab.answer(ask(&cx.env, request)).await?["result"].take())
}

/// Calls `method`, while the relay writes `field` of each `event` to a file. Gives `{path, bytes, head, held}`.
pub async fn spool(cx: &TabCx, method: &str, [event, field, hold_after]: [&str; 3], file: Artifact) -> Result<Value> {
    let call = call(session_of(cx).await?, method, json!({}));
    let request = Pipe::Spool {
        call,
        event: event.to_owned(),
        field: field.to_owned(),
        hold_after: hold_after.to_owned(),
        file: Box::new(file),
    };
    Ok(cx.tab.answer(ask(&cx.env, request)).await?["file"].take())
}
