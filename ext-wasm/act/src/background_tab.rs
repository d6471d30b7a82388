//! The one way to work in a tab that nobody watches: for replays, scripts, goals, monitors, crawls and downloads.

use std::cell::RefCell;

use tabroost_call::context::{Caller, TabCx};
use tabroost_cdp::page;
use tabroost_chrome::debugger::{Session, TabId};
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::{Invoke, Result};

/// Closes when it is dropped, with its pop-ups. If the worker dies first, the list of owned tabs sees to that.
pub struct BackgroundTab {
    pub id: TabId,
    /// Has this tab as its current one, and moves no other caller's.
    pub caller: Caller,
    /// This one first, then those that were opened from it.
    tabs: RefCell<Vec<TabId>>,
}

impl BackgroundTab {
    /// For a client's own task. It counts towards the client's limit of tabs.
    pub async fn open(caller: &Caller) -> Result<Self> {
        Ok(Self::take_over(caller, caller.open_tab("about:blank", false).await?))
    }

    /// For work that the client does not know to need a tab. It never comes to the front, and no later worker keeps it.
    pub async fn hidden(caller: &Caller) -> Result<Self> {
        let id = caller.browser().open_hidden_tab().await?;
        caller.env.owned_tabs.note_hidden(id, &caller.client().id);
        Ok(Self::take_over(caller, id))
    }

    /// One that was left open by [`Self::keep`].
    pub fn take_over(caller: &Caller, id: TabId) -> Self {
        let caller = caller.apart();
        caller.client().set_current_tab(Some(id));
        Self { id, caller, tabs: RefCell::new(vec![id]) }
    }

    /// Closes another tab together with this one.
    pub fn include(&self, id: TabId) {
        let tabs = &mut self.tabs.borrow_mut();
        if !tabs.contains(&id) {
            tabs.push(id);
        }
    }

    /// Leaves it open for the client, until that leaves.
    pub fn keep(self) {
        self.tabs.take();
    }

    pub async fn go_to(&self, url: Option<&str>) -> Result<()> {
        let Some(url) = url else { return Ok(()) };
        self.caller.run(Navigate::to(url).unobserved()).await.map(drop)
    }

    /// This one, then those that were opened from its tabs.
    pub fn tabs(&self) -> Vec<TabId> {
        let known = self.tabs.borrow().clone();
        for tab in known.into_iter().filter_map(|id| self.caller.env.tabs.get(id)) {
            tab.state().popups.iter().filter_map(|popup| popup.tab_id).for_each(|id| self.include(id));
        }
        self.tabs.borrow().clone()
    }
}

impl Drop for BackgroundTab {
    fn drop(&mut self) {
        let env = &self.caller.env;
        for id in self.tabs() {
            // A page that is in the way of closing, by asking to stay, would ask the person.
            let decline = page::HandleJavaScriptDialog { accept: false, prompt_text: None };
            Session::of_tab(env.ports.chrome.clone(), id).post(decline);
            env.browser.close_tabs(&[id], false);
            env.tabs.on_closed(id);
        }
    }
}

/// Nobody is there to answer, and unattended work agrees to nothing but leaving.
pub async fn dismiss_dialog(cx: &TabCx) -> Result<()> {
    let accept = cx.tab.dialog().is_some_and(|dialog| dialog.r#type == "beforeunload");
    cx.tab.forget_dialog();
    cx.tab.session.send(page::HandleJavaScriptDialog { accept, prompt_text: None }).await.map(drop)
}
