//! The exports of the scripts that are loaded for one call, where they need no type of a higher layer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::JsonText;
use crate::page_functions;
use crate::snapshot::NodeId;

page_functions! {
    Main("analytics");
    "state" => pub AnalyticsState {} -> Value;
}

page_functions! {
    Isolated("dom");
    "snapshot" => pub DomSnapshot { max_depth: u32 } -> JsonText<Dom>;
    "overview" => pub DomOverview {} -> Value;
}

page_functions! {
    Isolated("handover");
    "ask" => pub ShowBanner { reason: String, ms: f64 } -> bool;
    "withdraw" => pub WithdrawBanner {} -> ();
}

page_functions! {
    Main("hooks");
    "exists" => pub FunctionExists { target: String } -> bool;
}

page_functions! {
    Isolated("idle");
    "waitForQuiet" => pub WaitForQuiet { quiet_ms: u32, limit_ms: f64 } -> bool;
}

page_functions! {
    Isolated("inspect");
    "isSecure" => pub IsSecure {} -> bool;
    "mayLocate" => pub MayLocate {} -> String;
    "computedStyle" => pub ComputedStyle { id: NodeId, wanted: Vec<String> } -> Value;
    "mobile" => pub MobileFacts { nothing: (), texts: Stylesheets } -> Value;
    "fonts" => pub FontFacts { selectors: Vec<String>, texts: Stylesheets } -> Value;
}

page_functions! {
    Isolated("looks");
    "likeSiblings" => pub LikeSiblings { ids: Vec<NodeId> } -> Vec<u64>;
    "canvasShare" => pub CanvasShare {} -> f64;
}

page_functions! {
    Main("namespaces");
    "inspect" => pub InspectNamespace { namespace: String, method: String } -> Value;
}

page_functions! {
    Isolated("sections");
    "scrollTo" => pub ScrollTo { top: f64 } -> ();
    "position" => pub ReadPosition {} -> ScrollPosition;
}

page_functions! {
    Isolated("serp");
    "addresses" => pub ResultAddresses {} -> Vec<String>;
    "draw" => pub DrawNotes { plan: NotesPlan } -> u32;
    "clear" => pub ClearNotes {} -> u32;
}

page_functions! {
    Isolated("transfer");
    "replay" => pub Refetch { url: String, init: FetchOptions } -> Value;
    "load" => pub LoadResource { url: String, headers: Vec<(String, String)> } -> Value;
    "unpack" => pub Unpack { base64: String, most: usize } -> Unpacked;
    "knock" => pub Knock {} -> ();
}

page_functions! {
    Operations("storage");
    "getItems" => pub GetItems { kind: String, key: Option<String> } -> String as "unknown";
    "setItem" => pub SetItem { kind: String, key: String, value: String } -> String as "unknown";
    "clearItems" => pub ClearItems { kind: String } -> String as "unknown";
    "listDatabases" => pub ListDatabases {} -> String as "unknown";
    "readRecords" => pub ReadRecords {
        name: String,
        store: String,
        index: Option<String>,
        skip: u32,
        limit: u32,
    } -> String as "unknown";
    "clearDatabase" => pub EmptyDatabase { database: String, store: Option<String> } -> String as "unknown";
    "listWorkers" => pub ListWorkers {} -> String as "unknown";
    "unregisterWorkers" => pub UnregisterWorkers { id: Option<String> } -> String as "unknown";
}

/// By address, those that an earlier call could not read.
pub type Stylesheets = BTreeMap<String, String>;

#[derive(PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ScrollPosition {
    pub y: i64,
    /// How much further it can scroll.
    pub below: f64,
    pub elements: usize,
    pub is_animating: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct NotesPlan {
    /// One for each result.
    pub badges: Vec<Option<String>>,
    pub header: Option<String>,
    pub sidebar: Option<Vec<String>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "RequestInit"))]
pub struct FetchOptions(pub Value);

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Unpacked {
    pub text: String,
    pub cut: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Dom {
    pub snapshot: Value,
    /// Of the whole page, however deep the snapshot is.
    pub figures: Value,
}
