//! The elements that a person points at.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_act::locate::Found;
use tabroost_page::page_functions;
use tabroost_page::scripts::OptionalText;

page_functions! {
    Collector;
    "pickElements" => pub PickElements { options: PickOptions } -> Picking;
    "endPicking" => pub EndPicking { id: OptionalText } -> bool;
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PickOptions {
    pub id: String,
    pub multiple: bool,
    pub label: Option<String>,
    pub ms: f64,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Picking {
    pub status: PickStatus,
    pub picks: Vec<Picked>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PickStatus {
    Picked,
    Cancelled,
    Timeout,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Picked {
    pub found: Found,
    pub locators: Value,
    pub text: String,
    pub tag: String,
}
