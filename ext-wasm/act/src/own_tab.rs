//! Jobs that work in a tab of their own: saved scripts, acrawl's JSON scripts, and a model's goals.

use std::cell::RefCell;

use serde_json::json;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::Result;

/// A background tab, and a caller whose current tab it is. It closes when this is dropped, with its pop-ups.
pub struct OwnTab {
    pub caller: Caller,
    tabs: RefCell<Vec<TabId>>,
}

impl OwnTab {
    pub async fn open(caller: &Caller) -> Result<Self> {
        let caller = caller.apart();
        let id = caller.open_tab("about:blank", false).await?;
        caller.client().set_current_tab(Some(id));
        Ok(Self { caller, tabs: RefCell::new(vec![id]) })
    }

    pub async fn go_to(&self, url: Option<&str>) -> Result<()> {
        let Some(url) = url else { return Ok(()) };
        self.caller.call("browser_navigate", json!({ "url": url, "observe": "none" })).await.map(drop)
    }

    /// Its first tab, then those that were opened from its tabs.
    pub fn tabs(&self) -> Vec<TabId> {
        let mut tabs = self.tabs.borrow_mut();
        for tab in tabs.clone().into_iter().filter_map(|id| self.caller.env.tabs.get(id)) {
            let popups: Vec<_> =
                tab.state().popups.iter().filter_map(|popup| popup.tab_id).filter(|id| !tabs.contains(id)).collect();
            tabs.extend(popups);
        }
        tabs.clone()
    }
}

impl Drop for OwnTab {
    fn drop(&mut self) {
        self.caller.browser().close_tabs(&self.tabs(), false);
    }
}

/// The address of the caller's current tab, if that is a web page.
pub async fn current_url(caller: &Caller) -> Option<String> {
    let info = caller.tab_info(caller.client().current_tab()?).await.ok()?;
    info.is_web().then_some(info.url)
}
