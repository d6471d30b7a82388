//! The hidden tabs of monitors, crawls and downloads. A later run of the worker closes those that this one could not.

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::TabId;

const KEY: &str = "scratchTabs";

pub struct Scratch(Ports, RefCell<Vec<TabId>>);

impl Scratch {
    pub fn restore(ports: Ports, remembered: &Value) -> Self {
        Browser::new(&ports).close_tabs(&Vec::deserialize(&remembered[KEY]).unwrap_or_default(), false);
        Self(ports, RefCell::default())
    }

    pub fn set_open(&self, tab: TabId, is_open: bool) {
        let mut tabs = self.1.borrow_mut();
        tabs.retain(|other| *other != tab);
        tabs.extend(is_open.then_some(tab));
        self.0.remember(KEY, json!(*tabs));
    }
}
