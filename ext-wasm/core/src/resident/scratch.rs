//! The hidden tabs of monitors, crawls and downloads. A later run of the worker closes those that this one could not.

use std::cell::RefCell;

use serde_json::json;
use tabroost_protocol::Result;

use crate::app::App;
use crate::cdp::TabId;
use crate::context::TabCx;

const KEY: &str = "scratchTabs";

#[derive(Default)]
pub struct Scratch(RefCell<Vec<TabId>>);

pub fn set_open(app: &App, tab: TabId, is_open: bool) {
    let mut tabs = app.scratch.0.borrow_mut();
    tabs.retain(|other| *other != tab);
    tabs.extend(is_open.then_some(tab));
    app.ports.remember(KEY, json!(*tabs));
}

pub fn close_leftovers(app: &App) {
    app.ports.close_tabs(&serde_json::from_value::<Vec<TabId>>(app.recall(KEY)).unwrap_or_default(), false);
}

/// Nobody is there to answer, and resident work agrees to nothing but leaving.
pub async fn dismiss_dialog(cx: &TabCx) -> Result<()> {
    let accept = cx.tab.dialog().is_some_and(|dialog| dialog.r#type == "beforeunload");
    cx.tab.forget_dialog();
    cx.tab.session.send("Page.handleJavaScriptDialog", json!({ "accept": accept })).await.map(drop)
}
