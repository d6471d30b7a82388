//! The text on the toolbar's icon.

use std::cell::{Cell, RefCell};

use serde_json::json;
use tabroost_page::tab::STOPPED_BADGE;

use super::Env;

#[derive(Default)]
pub struct Badge {
    pub unread_alerts: Cell<usize>,
    shown: RefCell<Option<String>>,
}

impl Env {
    /// Call when anything that it tells of has changed. What holds up most comes first.
    pub fn show_badge(&self) {
        let is_asking = self.approvals.open() > 0 || self.tabs.attached().iter().any(|tab| tab.is_handed_over.get());
        let text = match self.badge.unread_alerts.get() {
            _ if self.tabs.check_not_stopped().is_err() => STOPPED_BADGE.to_owned(),
            _ if is_asking => "?".to_owned(),
            0 => String::new(),
            unread => unread.to_string(),
        };
        if self.badge.shown.replace(Some(text.clone())).as_ref() != Some(&text) {
            drop(self.browser.call("action.setBadgeText", json!([{ "text": text }])));
        }
    }
}
