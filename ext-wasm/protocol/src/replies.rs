//! The results of commands that our own code reads too.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// For a number in a result. One that equals a stored secret is masked, and so arrives as a text.
pub fn unless_masked<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(from)?).unwrap_or_default())
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Screenshot {
    pub mime_type: String,
    pub format: String,
    /// Picture pixels per CSS pixel.
    #[serde(deserialize_with = "unless_masked")]
    pub scale: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refs_in_view: Option<Vec<String>>,
    /// Base64. Empty if the picture went to a file.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub data: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotText {
    pub snapshot: String,
    #[serde(deserialize_with = "unless_masked")]
    pub estimated_tokens: usize,
}

/// A part of a text, with what a caller needs to ask for the rest.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stretch {
    pub content: String,
    #[serde(deserialize_with = "unless_masked")]
    pub total_chars: usize,
    #[serde(deserialize_with = "unless_masked")]
    pub offset: usize,
    pub has_more: bool,
    #[serde(deserialize_with = "unless_masked")]
    pub next_offset: Option<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageContent {
    #[serde(flatten)]
    pub stretch: Stretch,
    pub url: String,
    pub title: String,
    pub format: String,
    #[serde(deserialize_with = "unless_masked")]
    pub content_length: usize,
    pub truncated: bool,
    pub gaps: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HandoverStatus {
    ConditionMet,
    Done,
    Waiting,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handover {
    pub status: HandoverStatus,
    pub url: Option<String>,
    #[serde(deserialize_with = "unless_masked")]
    pub elapsed_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Part of the reply to an action on a checkbox or a list.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Chosen {
    pub was_already: bool,
}

/// Part of the reply to every action: what it caused.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Consequences {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown_briefly: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub still_running: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Value>,
    #[serde(deserialize_with = "unless_masked")]
    pub seq: u32,
    pub summary: String,
}
