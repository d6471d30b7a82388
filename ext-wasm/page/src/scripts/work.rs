//! Following the work that an action starts in a page.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::page_functions;

page_functions! {
    Collector;
    /// Marks what the page does next as the action's, where no input event will.
    "touch" => pub Touch {} -> Value;
    "waitForWork" => pub WaitForWork { options: WaitOptions } -> Report as "Partial<WorkReport>";
    "workSoFar" => pub WorkSoFar {} -> Report as "Partial<WorkReport>";
    "end" => pub EndAction {} -> ();
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WaitOptions {
    /// Report after this long at the latest.
    pub slice_ms: f64,
    /// Report this long after the page changed, so that the core sees what only passes by.
    pub glimpse_ms: f64,
    /// The longest animation to wait for.
    pub animation_ms: f64,
    /// Report once the page has stopped changing, if only loops of frames are left.
    pub may_rest: bool,
    /// Or those, long timers, and answers that may never come.
    pub skips_remote: bool,
    pub adopt: Adoption,
}

/// Work of unknown origin that the core has reason to count as the action's.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Adoption {
    /// When a script or response arrived that the action asked for unseen. What it runs starts without a known cause.
    pub arrivals: Vec<f64>,
    /// When the action last ran in other frames, which may then have posted a message here.
    pub messages_near: Vec<f64>,
}

/// One document's account of an action's work. Times are in epoch milliseconds.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "WorkReport", optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    /// Work that is being waited for, and work that is past the limits.
    pub pending: Vec<String>,
    pub unfollowed: Vec<String>,
    /// See [`WaitOptions::may_rest`].
    pub rests: bool,
    /// The URL and start time of each request that the action made.
    pub requests: Vec<(String, f64)>,
    /// The same for those that the page made meanwhile of its own accord.
    pub background_requests: Vec<(String, f64)>,
    /// From when to when the action's code ran, and other code.
    pub caused: Vec<[f64; 2]>,
    pub background: Vec<[f64; 2]>,
    pub active_at: f64,
    /// How long until the last of the unfollowed timers that are due within a few seconds.
    pub last_timer_in: Option<f64>,
    /// The prompts of Chrome's that the page asked for, and was refused.
    pub dismissed: Vec<Prompt>,
    pub copied: Option<Copied>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Prompt {
    Print,
    Permission { name: String },
    App { url: String },
}

/// What the page put on the clipboard.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Copied {
    pub text: String,
    /// The words around the control that was used, which may say that it is a secret.
    pub around: String,
}
