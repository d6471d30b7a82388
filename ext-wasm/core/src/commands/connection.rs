use tabroost_act::navigation;
use tabroost_base::text::shorten;
use tabroost_chrome::browser::TabInfo;
use tabroost_chrome::debugger::TabId;
use tabroost_features::sessions::Sessions;
use tabroost_protocol::commands::connection::{ConnectTab, DisconnectTab, GetConnectionStatus, ReconnectTab};
use url::Url;

use super::prelude::*;

/// Whether another client has the tab as its current one, or in a session.
fn is_anothers(cx: &Cx, sessions: &Rc<Sessions>, tab: TabId) -> bool {
    let own = &cx.client().id;
    cx.env.clients.all().iter().any(|other| other.id != *own && other.current_tab() == Some(tab))
        || sessions.holding(tab).is_some_and(|session| session.borrow().owner != *own)
}

/// An open tab that shows `url`, or any page of its site if it names no more than that. Another client's is left alone.
async fn tab_showing(cx: &Cx, sessions: &Rc<Sessions>, url: &Url) -> Result<Option<TabId>> {
    let mut tabs = cx.tabs().await?;
    tabs.retain(|tab| !is_anothers(cx, sessions, tab.tab_id));
    let is_site = url.path() == "/" && url.query().is_none() && url.fragment().is_none();
    let on_site = || tabs.iter().find(|tab| is_site && tab.url.starts_with(url.as_str()));
    Ok(tabs.iter().find(|tab| tab.url == url.as_str()).or_else(on_site).map(|tab| tab.tab_id))
}

impl HandleWith for ConnectTab {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let url = self.url.filter(|_| self.tab_id.is_none()).map(|url| cx.page_address("url", &url)).transpose()?;
        let open = match (self.tab_id, &url) {
            (Some(id), _) => Some(id),
            (None, Some(url)) => tab_showing(cx, sessions, url).await?,
            (None, None) => cx.browser().active_tab().await?,
        };
        let cx = match (open, url) {
            (Some(id), _) if self.tab_id.is_none() && is_anothers(cx, sessions, id) => {
                let advice = format!("Give a url to open your own, or tabId {id} to share it.");
                return Err(Problem::new(
                    Code::PermissionDenied,
                    format!("Another client works in the active tab. {advice}"),
                ));
            }
            (Some(id), _) => cx.in_tab(id).await?,
            (None, Some(url)) => navigation::open_in_new_tab(cx, url.as_str(), !self.background).await?,
            (None, None) => return Err(Problem::new(Code::NotFound, "The browser has no active tab. Give a url.")),
        };
        cx.client().set_current_tab(Some(cx.tab.id));
        if open.is_some() && !self.background {
            cx.env.owned_tabs.showing(cx.tab.id);
            cx.browser().call("tabs.update", json!([cx.tab.id, { "active": true }])).await?;
        }
        let TabInfo { tab_id, url, title, window_id, .. } = cx.tab_info(cx.tab.id).await?;
        let summary = json!({ "tabId": tab_id, "url": shorten(&url, 120), "title": title, "ok": true });
        let domains = cx.tab.domain_state();
        let raw = json!({
            "action": "connect_tab", "tabId": tab_id, "url": url, "title": title,
            "windowId": window_id, "capturing": true, "domainState": domains,
        });
        Ok(Output::json(raw).summarised(summary))
    }
}

impl Handle for DisconnectTab {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let client = cx.client();
        client.current_tab().inspect(|id| cx.env.tabs.release(*id, &client.id));
        client.set_current_tab(None);
        Ok(Output::json(json!({ "action": "disconnect_tab", "disconnected": true })))
    }
}

impl Handle for ReconnectTab {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let id = cx.current_tab()?;
        cx.env.tabs.detach(id);
        let tab = cx.in_tab(id).await?.tab;
        let TabInfo { url, title, .. } = cx.tab_info(id).await?;
        let (domains, age) = (tab.domain_state(), (cx.now() - tab.attached_at) as u64);
        Ok(Output::json(
            json!({ "action": "reconnect_tab", "tabId": id, "url": url, "title": title, "domainState": domains, "connectionAge": age }),
        ))
    }
}

impl Handle for GetConnectionStatus {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let id = cx.client().current_tab();
        let info = cx.tabs().await?.into_iter().find(|tab| Some(tab.tab_id) == id);
        let tab = id.and_then(|id| cx.env.tabs.get(id));
        let capture = tab.as_ref().map(|tab| tab.capture.borrow());
        let capturing = capture.as_ref().is_some_and(|capture| !capture.stopped);
        let age = |since: f64| (cx.now() - since) as u64;
        let describe = |tab: &TabInfo| {
            let icon = &tab.details["favIconUrl"];
            json!({ "tabId": tab.tab_id, "url": tab.url, "title": tab.title, "favIconUrl": icon, "windowId": tab.window_id, "background": !tab.active })
        };
        Ok(Output::json(json!({
            "connected": info.is_some(),
            "connectedTab": info.as_ref().map(describe),
            "mcpConnected": true,
            "capturing": capturing,
            "captureTabId": id.filter(|_| capturing),
            "debuggerAttached": tab.is_some(),
            "debuggerTabId": tab.as_ref().map(|tab| tab.id),
            "lastCaptureAt": capture.as_ref().and_then(|capture| capture.requests.iter().next_back().map(|request| request.stamp.at as u64)),
            "domainState": tab.as_ref().map(|tab| tab.domain_state()),
            "connectionAge": tab.as_ref().map(|tab| age(tab.attached_at)),
            "lastCommandAge": tab.as_ref().map(|tab| age(tab.used_at.get())),
            "pendingCaptures": {
                "network": capture.as_ref().map_or(0, |capture| capture.requests.iter().count()),
                "console": capture.as_ref().map_or(0, |capture| capture.logs.iter().count()),
            },
        })))
    }
}
