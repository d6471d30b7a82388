//! The one list of the tabs that we opened, which are closed after their work. Any that the person takes up are theirs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::ports::Ports;
use tabroost_base::sync::Finally;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::{Code, Problem, Result};

use crate::clients::{BACKGROUND, GRACE_MS};

const MEMORY: &str = "opened";
/// Chrome reports within this time that a tab which we raised has come to the front.
const RAISE_MS: f64 = 2000.0;

#[derive(Clone, Serialize, Deserialize)]
struct OwnedTab {
    owner: String,
    /// The client asked for the person to see it.
    is_shown: bool,
    /// No client knows of it, and its work ends with the worker.
    is_hidden: bool,
    /// When we last did something that may have brought it to the front.
    raised_at: f64,
    abandoned_at: Option<f64>,
}

pub struct OwnedTabs {
    ports: Ports,
    browser: Browser,
    tabs: RefCell<BTreeMap<TabId, OwnedTab>>,
    /// We have closed the tab in front, so it is Chrome that raises the next one.
    closed_front: Cell<bool>,
    /// The owner of each tab that is being opened.
    coming: RefCell<Vec<String>>,
}

impl OwnedTabs {
    pub fn restore(ports: Ports, remembered: &Value) -> Self {
        let tabs = RefCell::new(serde_json::from_value(remembered[MEMORY].clone()).unwrap_or_default());
        let opened = Self {
            browser: Browser::new(&ports),
            ports,
            tabs,
            closed_front: Cell::default(),
            coming: RefCell::default(),
        };
        let hidden: Vec<_> = opened.tabs.borrow().iter().filter(|(_, it)| it.is_hidden).map(|(id, _)| *id).collect();
        opened.browser.close_tabs(&hidden, false);
        hidden.into_iter().for_each(|id| opened.forget(id));
        // The replays of an earlier run of the worker ended with it.
        opened.abandon(BACKGROUND);
        opened
    }

    fn edit(&self, is_concerned: bool, edit: impl FnOnce(&mut BTreeMap<TabId, OwnedTab>)) {
        if is_concerned {
            edit(&mut self.tabs.borrow_mut());
            self.ports.remember(MEMORY, json!(*self.tabs.borrow()));
        }
    }

    fn edit_one(&self, tab: TabId, edit: impl FnOnce(&mut OwnedTab)) {
        self.edit(self.has(tab), |tabs| tabs.get_mut(&tab).map_or((), edit));
    }

    /// Whether we opened it for a client.
    pub fn has(&self, tab: TabId) -> bool {
        self.tabs.borrow().get(&tab).is_some_and(|entry| !entry.is_hidden)
    }

    /// Holds a place for another tab of the owner's until it is dropped.
    pub fn reserve(&self, owner: &str, most: usize) -> Result<Finally<impl FnMut()>> {
        let open = self.tabs.borrow().values().filter(|entry| entry.owner == owner && !entry.is_hidden).count();
        if open + self.coming.borrow().iter().filter(|other| *other == owner).count() >= most {
            let message = format!("This client has opened {most} tabs, which is its limit. Close one with close_tab.");
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        self.coming.borrow_mut().push(owner.to_owned());
        Ok(Finally(move || {
            let coming = &mut self.coming.borrow_mut();
            coming.iter().position(|other| other == owner).map(|at| coming.swap_remove(at));
        }))
    }

    pub fn note(&self, tab: TabId, owner: &str, is_shown: bool) {
        self.add(tab, owner, is_shown, false);
    }

    pub fn note_hidden(&self, tab: TabId, owner: &str) {
        self.add(tab, owner, false, true);
    }

    fn add(&self, tab: TabId, owner: &str, is_shown: bool, is_hidden: bool) {
        let (owner, raised_at) = (owner.to_owned(), self.ports.now());
        let entry = OwnedTab { owner, is_shown, is_hidden, raised_at, abandoned_at: None };
        self.edit(true, |tabs| drop(tabs.insert(tab, entry)));
    }

    /// Call before bringing a tab to the front.
    pub fn showing(&self, tab: TabId) {
        self.edit_one(tab, |entry| (entry.is_shown, entry.raised_at) = (true, self.ports.now()));
    }

    /// A client that uses an abandoned tab takes it over.
    pub(crate) fn used_by(&self, tab: TabId, client: &str) {
        if self.tabs.borrow().get(&tab).is_some_and(|entry| entry.abandoned_at.is_some()) {
            self.edit_one(tab, |entry| (entry.owner, entry.abandoned_at) = (client.to_owned(), None));
        }
    }

    /// It is the person's from now on, or gone.
    pub fn forget(&self, tab: TabId) {
        let is_listed = self.tabs.borrow().contains_key(&tab);
        self.edit(is_listed, |tabs| drop(tabs.remove(&tab)));
    }

    pub fn on_activated(&self, tab: TabId) {
        let is_unexpected = |entry: &OwnedTab| !entry.is_hidden && self.ports.now() > entry.raised_at + RAISE_MS;
        if !self.closed_front.take() && self.tabs.borrow().get(&tab).is_some_and(is_unexpected) {
            self.forget(tab);
        }
    }

    /// What a client's action opens from one of our tabs is ours too.
    pub fn on_popup(&self, tab: TabId, opener: TabId) {
        let owner = self.tabs.borrow().get(&opener).map(|entry| entry.owner.clone());
        owner.inspect(|owner| self.note(tab, owner, false));
    }

    pub fn abandon(&self, owner: &str) {
        let is_concerned = self.tabs.borrow().values().any(|entry| entry.owner == owner);
        self.edit(is_concerned, |tabs| {
            for entry in tabs.values_mut().filter(|entry| entry.owner == owner) {
                entry.abandoned_at.get_or_insert(self.ports.now());
            }
        });
    }

    pub async fn close_abandoned(&self, is_in_use: impl Fn(TabId) -> bool) {
        let is_due = |(tab, entry): &(&TabId, &OwnedTab)| {
            entry.abandoned_at.is_some_and(|at| self.ports.now() >= at + GRACE_MS) && !is_in_use(**tab)
        };
        if !self.tabs.borrow().iter().any(|entry| is_due(&entry)) {
            return;
        }
        let Ok(open) = self.browser.tabs().await else { return };
        let due: Vec<_> = self.tabs.borrow().iter().filter(is_due).map(|(tab, entry)| (*tab, entry.is_shown)).collect();
        let mut left = open.len();
        for (id, is_shown) in due {
            self.forget(id);
            let Some(tab) = open.iter().find(|tab| tab.tab_id == id) else { continue };
            // The person may be reading what they were shown.
            let is_taken_up =
                (is_shown && tab.active) || tab.details["pinned"] == true || tab.details["audible"] == true;
            if !is_taken_up {
                // A browser closes with its last tab.
                if left == 1 && self.browser.open_tab("about:blank", false).await.is_err() {
                    continue;
                }
                left -= 1;
                self.closed_front.update(|closed| closed || tab.active);
                self.browser.close_tabs(&[id], tab.details.number("groupId") > 0.0);
            }
        }
    }
}
