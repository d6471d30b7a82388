use tabroost_act::navigation;
use tabroost_chrome::browser::TabInfo;
use tabroost_protocol::commands::connection::ListTabs;
use tabroost_protocol::commands::tabs_frames::{CloseTab, CreateTab, GetUserTabs, SwitchTab};

use super::prelude::*;

const MAX_LISTED: usize = 1000;

fn entry(cx: &Cx, tab: &TabInfo) -> Value {
    let mut entry = json!(tab);
    entry["connected"] = (cx.client().current_tab() == Some(tab.tab_id)).into();
    entry
}

/// The current tab, if it is still open.
fn connected(cx: &Cx, tabs: &[TabInfo]) -> Value {
    cx.client().current_tab().filter(|id| tabs.iter().any(|tab| tab.tab_id == *id)).into()
}

impl Handle for ListTabs {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let tabs = cx.tabs().await?;
        let web = || tabs.iter().filter(|tab| tab.is_web());
        let brief = |tab: &TabInfo| {
            let mut brief = json!({ "id": tab.tab_id, "title": tab.title, "url": tab.url });
            if tab.active {
                brief["active"] = true.into();
            }
            brief
        };
        let listing = |entries: Vec<Value>| json!({ "connectedTabId": connected(cx, &tabs), "tabs": entries });
        Ok(Output::json(listing(web().map(|tab| entry(cx, tab)).collect()))
            .summarised(listing(web().map(brief).collect())))
    }
}

impl Handle for GetUserTabs {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let mut tabs = cx.tabs().await?;
        tabs.sort_by(|a, b| b.details.number("lastAccessed").total_cmp(&a.details.number("lastAccessed")));
        let describe = |tab: &TabInfo| {
            let mut entry = entry(cx, tab);
            entry["lastAccessed"] = tab.details["lastAccessed"].clone();
            if tab.details.number("groupId") > 0.0 {
                entry["groupId"] = tab.details["groupId"].clone();
            }
            entry
        };
        let entries: Vec<_> = tabs.iter().take(MAX_LISTED).map(describe).collect();
        Ok(Output::json(json!({ "tabs": entries, "count": tabs.len(), "connectedTabId": connected(cx, &tabs) })))
    }
}

impl Handle for CreateTab {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let url = cx.page_address("url", &self.url)?;
        if !self.connect {
            // A redirect can be stopped only in a tab that is attached.
            let id = match cx.site_rules().rules.is_empty() {
                true => cx.open_tab(url.as_str(), self.active).await?,
                false => navigation::open_in_new_tab(cx, url.as_str(), self.active).await?.tab.id,
            };
            return Ok(Output::json(json!({ "action": "create_tab", "tabId": id, "url": url.as_str(), "title": "" })));
        }
        let cx = navigation::open_in_new_tab(cx, url.as_str(), self.active).await?;
        cx.client().set_current_tab(Some(cx.tab.id));
        let TabInfo { tab_id, url, title, .. } = cx.tab_info(cx.tab.id).await?;
        let domains = cx.tab.domain_state();
        Ok(Output::json(
            json!({ "action": "create_tab", "tabId": tab_id, "url": url, "title": title, "connected": true, "capturing": true, "domainState": domains }),
        ))
    }
}

impl Handle for CloseTab {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        if !cx.env.owned_tabs.has(self.tab_id) {
            cx.settings().policy.check_write(cx.spec.name)?;
            // Closing is a way out of a closed site, but not a way to reach one.
            if cx.client().current_tab() != Some(self.tab_id) && !cx.site_rules().rules.is_empty() {
                cx.check_write_to(&cx.browser().tab_info(self.tab_id).await?.url)?;
            }
        }
        let held = "The tab is still open: its page may be asking whether to leave. See get_dialog.";
        cx.waiting_on(Some(Problem::new(Code::Timeout, held)));
        let closing = cx.browser().call("tabs.remove", json!([self.tab_id]));
        match cx.env.tabs.get(self.tab_id) {
            Some(tab) => {
                let asks =
                    || tab.dialog().filter(|dialog| dialog.r#type == "beforeunload").map(|dialog| dialog.blocks());
                tab.changed.unless(asks, closing).await??
            }
            None => closing.await?,
        };
        cx.env.tabs.on_closed(self.tab_id);
        Ok(Output::json(json!({ "action": "close_tab", "success": true })))
    }
}

impl Handle for SwitchTab {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let TabInfo { tab_id, url, title, .. } = cx.tab_info(self.tab_id).await?;
        cx.env.owned_tabs.showing(self.tab_id);
        cx.browser().bring_to_front(self.tab_id).await?;
        Ok(Output::json(json!({ "action": "switch_tab", "tabId": tab_id, "url": url, "title": title })))
    }
}
