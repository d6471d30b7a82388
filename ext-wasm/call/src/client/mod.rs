//! A client: an agent or a program, with its current tab.

mod connection;

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::sync::Queue;
use tabroost_chrome::debugger::TabId;

pub use self::connection::Connection;

const MEMORY: &str = "client:";

/// An agent or a program. It may have several connections, or none.
pub struct Client {
    pub id: String,
    pub named: bool,
    current_tab: Cell<Option<TabId>>,
    /// When its last connection closed, while its return is awaited.
    left_at: Cell<Option<f64>>,
    pub called_at: Cell<f64>,
    /// A script's stand-in that has chosen another profile must do nothing more in this one.
    pub has_moved: Cell<bool>,
    /// Held while the client's first tab opens, so that calls sent together share it.
    pub opening: Queue,
    /// For a script's stand-in, the client that started it.
    principal: Option<Rc<Client>>,
    /// Whether the principal's current tab follows this one's.
    leads: Cell<bool>,
    is_apart: bool,
    /// It began with an earlier run of the worker.
    pub is_recalled: bool,
    ports: Ports,
}

impl Client {
    pub fn new(ports: Ports, id: String, named: bool, current_tab: Option<TabId>) -> Self {
        Self {
            id,
            named,
            current_tab: Cell::new(current_tab),
            left_at: Cell::default(),
            called_at: Cell::default(),
            has_moved: Cell::default(),
            opening: Queue::default(),
            principal: None,
            leads: Cell::new(false),
            is_apart: false,
            is_recalled: false,
            ports,
        }
    }

    /// The same client with a current tab of its own, so that no other call can move a script to another tab.
    pub fn stand_in(self: &Rc<Self>, tab: Option<TabId>) -> Self {
        let same = Self::new(self.ports.clone(), self.id.clone(), self.named, tab.or(self.current_tab()));
        Self { principal: Some(self.clone()), leads: Cell::new(true), ..same }
    }

    /// The same client, working apart: nothing that it does moves the client's current tab.
    pub fn apart(&self) -> Self {
        Self { is_apart: true, ..Self::new(self.ports.clone(), self.id.clone(), self.named, None) }
    }

    /// A script in the background must not move its client to another tab either.
    pub fn stop_leading(&self) {
        self.leads.set(false);
    }

    /// From an entry of session storage, if it is a client's.
    pub fn recall(ports: &Ports, key: &str, memory: &Value) -> Option<Self> {
        let (id, tab) = (key.strip_prefix(MEMORY)?.to_owned(), memory["tab"].as_i64().map(|tab| tab as TabId));
        let client = Self { is_recalled: true, ..Self::new(ports.clone(), id, memory["named"] == true, tab) };
        client.left_at.set(Some(memory["leftAt"].as_f64().unwrap_or(ports.now())));
        Some(client)
    }

    fn remember(&self) {
        let memory = json!({ "tab": self.current_tab(), "named": self.named, "leftAt": self.left_at() });
        self.ports.remember(&format!("{MEMORY}{}", self.id), memory);
    }

    pub fn forget(&self) {
        self.current_tab.set(None);
        self.ports.remember(&format!("{MEMORY}{}", self.id), Value::Null);
    }

    pub fn left_at(&self) -> Option<f64> {
        self.left_at.get()
    }

    pub fn set_left_at(&self, at: Option<f64>) {
        self.left_at.set(at);
        self.remember();
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.current_tab.get()
    }

    pub fn set_current_tab(&self, tab: Option<TabId>) {
        self.current_tab.set(tab);
        match &self.principal {
            None if self.is_apart => {}
            None => self.remember(),
            Some(principal) if self.leads.get() || principal.current_tab().is_none() => principal.set_current_tab(tab),
            Some(_) => {}
        }
    }
}
