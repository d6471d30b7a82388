//! Shows the person which tabs an agent is driving, by a tab group with the agent's name.
//! A tab that is pinned, or is in another group, keeps its place and gets no mark.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::sync::Queue;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::Tab;

use super::{Env, TabCx};

const TITLE: &str = "tabroost: ";
/// Chrome animates a new group, which should not slow the first action.
const DELAY_MS: f64 = 500.0;
const IDLE_MS: f64 = 120_000.0;

#[derive(Default)]
pub struct TabMarks {
    /// The tabs that are being driven, each with its group if it got one.
    tabs: RefCell<HashMap<TabId, Option<i64>>>,
    turn: Queue,
}

async fn members(browser: &Browser, group: &Value) -> Vec<TabId> {
    let tabs = browser.call("tabs.query", json!([{ "groupId": group }])).await.unwrap_or_default();
    tabs.as_array().into_iter().flatten().map(|tab| tab.number("id") as TabId).collect()
}

async fn groups(browser: &Browser) -> Vec<Value> {
    let found = browser.call("tabGroups.query", json!([{ "title": format!("{TITLE}*") }])).await;
    found.ok().and_then(|groups| groups.as_array().cloned()).unwrap_or_default()
}

impl TabMarks {
    /// Those that an earlier run of the worker or the browser left behind.
    pub async fn clear(env: Rc<Env>) {
        let _turn = env.tab_marks.turn.turn().await;
        for group in groups(&env.browser).await {
            drop(env.browser.call("tabs.ungroup", json!([members(&env.browser, &group["id"]).await])).await);
        }
    }

    /// Marks the tab until the client lets go of it, or leaves it alone for a while.
    pub fn show(cx: &TabCx) {
        let (env, tab, client) = (cx.env.clone(), cx.tab.clone(), cx.client().id.clone());
        if env.tab_marks.tabs.borrow().contains_key(&tab.id) {
            return;
        }
        env.tab_marks.tabs.borrow_mut().insert(tab.id, None);
        let title = format!("{TITLE}{}", env.clients.title(cx.client()));
        cx.ports().spawn(async move {
            let is_over = || tab.state().ended.is_some() || !tab.holders().contains(&client);
            env.ports.runtime.sleep(DELAY_MS).await;
            if !is_over() {
                let _turn = env.tab_marks.turn.turn().await;
                let group = join(&env, &tab, &title).await;
                env.tab_marks.tabs.borrow_mut().insert(tab.id, group);
            }
            let idle_in = || if tab.calls.get() > 0 { IDLE_MS } else { tab.used_at.get() + IDLE_MS - env.ports.now() };
            while !is_over() && idle_in() > 0.0 {
                env.ports.within(idle_in(), tab.changed.until(|| is_over().then_some(()))).await;
            }
            leave(&env, tab.id).await;
        });
    }
}

/// Gives the group. The person's own tab gets a new one, as joining another would move it.
async fn join(env: &Env, tab: &Tab, title: &str) -> Option<i64> {
    let browser = &env.browser;
    let (info, ours) = (browser.call("tabs.get", json!([tab.id])).await.ok()?, groups(browser).await);
    // A tab that was opened from a marked one is in its group.
    if info["pinned"] == true || info.number("groupId") > 0.0 {
        return ours.iter().find(|group| group["id"] == info["groupId"])?["id"].as_i64();
    }
    let is_home = |group: &&Value| group["title"] == title && group["windowId"] == info["windowId"];
    let wish = match ours.iter().find(is_home).filter(|_| env.owned_tabs.has(tab.id)) {
        Some(group) => json!({ "tabIds": [tab.id], "groupId": group["id"] }),
        None => json!({ "tabIds": [tab.id], "createProperties": { "windowId": info["windowId"] } }),
    };
    let group = browser.call("tabs.group", json!([wish])).await.ok()?;
    drop(browser.call("tabGroups.update", json!([group, { "title": title, "color": "orange" }])).await);
    group.as_i64()
}

/// The last marked tab takes along those that the person opened from it.
async fn leave(env: &Env, tab: TabId) {
    let Some(group) = env.tab_marks.tabs.borrow_mut().remove(&tab).flatten() else { return };
    let _turn = env.tab_marks.turn.turn().await;
    let mut leaving = members(&env.browser, &group.into()).await;
    let is_last = !env.tab_marks.tabs.borrow().values().any(|other| *other == Some(group));
    leaving.retain(|member| is_last || *member == tab);
    if !leaving.is_empty() {
        drop(env.browser.call("tabs.ungroup", json!([leaving])).await);
    }
}
