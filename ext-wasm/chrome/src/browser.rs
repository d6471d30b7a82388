//! The browser's tabs and windows, through the extension APIs.

use std::rc::Rc;

use futures::future::join;
use serde::Serialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::ports::{Chrome, Ports};
use tabroost_privacy::site_rules::{Access, EffectiveRules, origin_of};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::debugger::{Sent, TabId, call_chrome, tab_closed};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    pub tab_id: TabId,
    pub url: String,
    pub title: String,
    pub window_id: i64,
    pub active: bool,
    #[serde(skip)]
    pub details: Value,
}

impl TabInfo {
    pub fn is_web(&self) -> bool {
        self.url.starts_with("http://") || self.url.starts_with("https://")
    }

    /// Whether it may be listed at all.
    pub fn conceal(&mut self, site_rules: &EffectiveRules) -> bool {
        let access = site_rules.access(&self.url);
        if !access.may_read() {
            (self.url, self.title) = (origin_of(&self.url).unwrap_or_default(), String::new());
            self.details["favIconUrl"].take();
        }
        access <= Access::Unapproved
    }

    fn is_blank(&self) -> bool {
        self.url == "about:blank" || self.url.starts_with("chrome://newtab")
    }
}

/// The extension APIs.
#[derive(Clone)]
pub struct Browser(Rc<dyn Chrome>);

impl Browser {
    pub fn new(ports: &Ports) -> Self {
        Self(ports.chrome.clone())
    }

    /// Calls `chrome.<path>(...args)`.
    pub fn call(&self, path: &str, args: Value) -> Sent<Value> {
        call_chrome(&*self.0, path, args)
    }

    /// Every tab, without attaching to any. The debugger tells addresses and titles, so the `tabs` permission is not needed.
    pub async fn tabs(&self) -> Result<Vec<TabInfo>> {
        let (tabs, targets) =
            join(self.call("tabs.query", json!([{}])), self.call("debugger.getTargets", json!([]))).await;
        let targets = targets?;
        let describe = |tab: &Value| {
            let target = targets.as_array().into_iter().flatten().find(|target| target["tabId"] == tab["id"]);
            let mut details = tab.clone();
            details["favIconUrl"] = target.map_or(Value::Null, |target| target["faviconUrl"].clone());
            let known = target.unwrap_or(tab);
            TabInfo {
                tab_id: tab.number("id") as TabId,
                url: known.text("url").to_owned(),
                title: unescape_title(known.text("title")),
                window_id: tab.number("windowId") as i64,
                active: tab["active"] == true,
                details,
            }
        };
        Ok(tabs?.as_array().into_iter().flatten().map(describe).collect())
    }

    pub async fn tab_info(&self, id: TabId) -> Result<TabInfo> {
        self.tabs().await?.into_iter().find(|tab| tab.tab_id == id).ok_or_else(tab_closed)
    }

    /// The tab that the person is looking at.
    pub async fn active_tab(&self) -> Result<Option<TabId>> {
        let tabs = self.call("tabs.query", json!([{ "active": true, "lastFocusedWindow": true }])).await?;
        Ok(tabs[0]["id"].as_i64().map(|id| id as TabId))
    }

    /// Unless `active`, the tab comes to the front only where that hides nothing.
    pub async fn open_tab(&self, url: &str, active: bool) -> Result<TabId> {
        let tabs = self.tabs().await?;
        let tab = if tabs.is_empty() {
            self.call("windows.create", json!([{ "url": url, "focused": active }])).await?["tabs"][0].take()
        } else {
            let hides_nothing = matches!(tabs.as_slice(), [only] if only.is_blank());
            self.call("tabs.create", json!([{ "url": url, "active": active || hides_nothing }])).await?
        };
        Ok(tab.number("id") as TabId)
    }

    /// A blank tab that never comes to the front.
    pub async fn open_hidden_tab(&self) -> Result<TabId> {
        let tab = match self.call("tabs.create", json!([{ "url": "about:blank", "active": false }])).await {
            Ok(tab) => tab,
            // Chrome may be running without a window.
            Err(_) => {
                self.call("windows.create", json!([{ "url": "about:blank", "state": "minimized" }])).await?["tabs"][0]
                    .take()
            }
        };
        Ok(tab.number("id") as TabId)
    }

    /// For one of our own pages that asks the person something.
    pub async fn open_small_window(&self, page: &str) {
        let (width, height) = (460, 340);
        let window = json!({ "url": page, "type": "popup", "focused": true, "width": width, "height": height });
        // A browser that was started with --window-size gives every new window that size.
        if let Ok(window) = self.call("windows.create", json!([window])).await {
            drop(self.call("windows.update", json!([window["id"], { "width": width, "height": height }])).await);
        }
    }

    /// Chrome keeps a group whose tabs were closed in it among the person's saved ones, so `grouped` tabs leave it first.
    pub fn close_tabs(&self, ids: &[TabId], grouped: bool) {
        for id in ids {
            if grouped {
                drop(self.call("tabs.ungroup", json!([id])));
            }
            drop(self.call("tabs.remove", json!([id])));
        }
    }

    pub async fn is_permitted(&self, permission: &str) -> bool {
        self.call("permissions.contains", json!([{ "permissions": [permission] }])).await.is_ok_and(|has| has == true)
    }

    pub async fn bring_to_front(&self, id: TabId) -> Result<()> {
        let tab = self.call("tabs.update", json!([id, { "active": true }])).await?;
        self.call("windows.update", json!([tab["windowId"], { "focused": true }])).await.map(drop)
    }
}

/// The debugger gives titles as HTML.
fn unescape_title(title: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    entities.iter().fold(title.to_owned(), |title, (entity, plain)| title.replace(entity, plain))
}

/// Reads the argument `field` as an address that may be opened. Without a scheme it is https, or http on this machine.
pub fn web_url(field: &str, given: &str) -> Result<Url> {
    let given = given.trim();
    let after_colon =
        given.split_once(':').filter(|(before, _)| !before.contains(['/', '[', '?'])).map(|(_, rest)| rest);
    let is_port = |rest: &str| rest.split(['/', '?', '#']).next().is_some_and(|port| port.parse::<u16>().is_ok());
    let parsed = if after_colon.is_some_and(|rest| !is_port(rest)) {
        Url::parse(given)
    } else if given.split(['/', '?', '#']).next().is_some_and(|host| host.contains('@')) {
        return Err(Problem::invalid(field, "is an e-mail address. Give a web address, like https://example.com/."));
    } else if given.starts_with(['/', '.']) {
        Err(url::ParseError::EmptyHost)
    } else {
        let local = ["localhost", "127.0.0.1", "[::1]"].iter().any(|host| {
            given.strip_prefix(host).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '/', '?', '#']))
        });
        Url::parse(&format!("{}://{given}", if local { "http" } else { "https" }))
    };
    let url = parsed.map_err(|error| {
        Problem::invalid(field, format!("is not an address ({error}). Give one like https://example.com/."))
    })?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        "about" if url.path() == "blank" => Ok(url),
        scheme @ ("chrome" | "chrome-extension" | "chrome-untrusted" | "edge" | "brave" | "devtools" | "about"
        | "view-source" | "file") => Err(Problem::new(
            Code::RestrictedPage,
            format!("{scheme}: pages cannot be controlled. Use an http(s) address."),
        )),
        scheme => Err(Problem::invalid(field, format!("must be an http or https address, not {scheme}:."))),
    }
}
