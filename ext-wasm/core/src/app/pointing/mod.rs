//! What the side panel and the dashboard ask for while the person points at a page. No command leads here.

mod lists;
mod picks;
mod recording;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{AbortHandle, abortable};
use serde_json::Value;
use tabroost_base::sync::Finally;
use tabroost_call::clients::BACKGROUND;
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::commands::visual::PickElement;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::App;

/// A tab is let go of this long after the last request for it, so a panel that was closed leaves nothing attached.
const LINGER_MS: f64 = 3000.0;

#[derive(Default)]
pub struct Pointing {
    /// When each tab was last asked for.
    used_at: RefCell<HashMap<TabId, f64>>,
    /// The long requests that are under way, by their tabs.
    work: RefCell<HashMap<TabId, AbortHandle>>,
}

/// Reads a request's arguments, or one of them.
macro_rules! read {
    ($value:expr) => {
        serde_json::from_value($value.clone()).map_err(tabroost_protocol::Problem::internal)
    };
}
use read;

pub async fn ask(app: &Rc<App>, request: &str, args: &Value) -> Result<Value> {
    let caller = Caller::background(app.env.clone());
    let mut result = match request.split_once('.') {
        Some(("recording", request)) => recording::ask(app, &caller, request, args).boxed_local().await,
        Some(("list", request)) => lists::ask(app, &caller, request, args).boxed_local().await,
        _ if request == "cancel" => {
            app.pointing.work.borrow().get(&tab_in(args)).inspect(|work| work.abort());
            Ok(Value::Null)
        }
        _ => picks::ask(app, &caller, request, args).boxed_local().await,
    };
    match &mut result {
        Ok(reply) => caller.vault().mask_json(reply),
        Err(problem) => caller.vault().mask(&mut problem.message),
    }
    result
}

fn unknown(request: &str) -> Result<Value> {
    Err(Problem::internal(format!("There is no request `{request}`")))
}

fn tab_in(args: &Value) -> TabId {
    args["tabId"].as_i64().unwrap_or_default() as TabId
}

/// Enters the request's tab as a command does, so that the site rules and Stop hold.
async fn enter(app: &Rc<App>, caller: &Caller, args: &Value) -> Result<TabCx> {
    app.env.tabs.check_not_stopped()?;
    let (cx, id) = (Cx::new(caller.clone(), PickElement::SPEC, None), tab_in(args));
    if app.pointing.used_at.borrow_mut().insert(id, cx.now()).is_none() {
        app.env.ports.spawn(release_when_idle(app.clone(), id));
    }
    let cx = cx.in_time(cx.in_tab(id)).await?;
    app.pointing.used_at.borrow_mut().entry(id).and_modify(|at| *at = cx.now());
    Ok(cx)
}

async fn release_when_idle(app: Rc<App>, id: TabId) {
    let is_in_use = || {
        let used_at = app.pointing.used_at.borrow().get(&id).copied().unwrap_or_default();
        // A run from the dashboard holds its tab under the same name.
        app.env.ports.now() < used_at + LINGER_MS
            || !app.state.replays.is_idle()
            || app.env.tabs.get(id).is_some_and(|tab| tab.calls.get() > 0)
    };
    while is_in_use() {
        app.env.ports.runtime.sleep(LINGER_MS / 3.0).await;
    }
    app.pointing.used_at.borrow_mut().remove(&id);
    app.env.tabs.release(id, BACKGROUND);
}

/// Does work that keeps its tab, however long a slow page takes over it.
async fn in_tab(
    app: &Rc<App>,
    caller: &Caller,
    args: &Value,
    work: impl AsyncFnOnce(&TabCx) -> Result<Value>,
) -> Result<Value> {
    let cx = enter(app, caller, args).await?;
    cx.tab.calls.update(|calls| calls + 1);
    let _over = Finally(|| {
        cx.tab.calls.update(|calls| calls - 1);
        app.pointing.used_at.borrow_mut().entry(cx.tab.id).and_modify(|at| *at = cx.now());
    });
    cx.in_time(work(&cx)).await
}

/// For work that the person can cancel.
async fn until_cancelled<T>(app: &App, tab: TabId, work: impl Future<Output = Result<T>>) -> Result<T> {
    let (work, handle) = abortable(work.boxed_local());
    app.pointing.work.borrow_mut().insert(tab, handle).inspect(AbortHandle::abort);
    let result = work.await.map_err(|_| Problem::new(Code::Cancelled, "It was stopped before its end."))?;
    app.pointing.work.borrow_mut().remove(&tab);
    result
}
