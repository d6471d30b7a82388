//! Pictures of a page, as they are stored.

use serde::{Deserialize, Serialize};
use tabroost_page::tab::Tab;
use tabroost_privacy::site_rules::origin_of;

pub const VERSION: u32 = 1;
pub(crate) const STEP_PICTURES: &str = "step-picture/";
/// How the id of a step's picture begins.
pub(crate) const STEP: &str = "step_";

#[derive(Serialize, Deserialize)]
pub struct Picture {
    pub(crate) version: u32,
    /// The origins of the page and its frames.
    pub(crate) sites: Vec<String>,
    /// A JPEG, as base64.
    pub data: String,
}

pub(crate) fn key(id: &str) -> String {
    format!("{STEP_PICTURES}{id}")
}

pub(crate) fn sites_of(tab: &Tab) -> Vec<String> {
    tab.open_documents().iter().filter_map(|document| origin_of(&document.facts.borrow().url)).collect()
}
