//! The parts of a write's receipt. They are stored in the same form.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::replies::unless_masked;

choices! {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    VerificationStatus {
        Verified = "verified", Unmet = "unmet", Inconclusive = "inconclusive", NotRequested = "not_requested",
    }

    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    BusinessStatus { Succeeded = "succeeded", Failed = "failed", Unknown = "unknown" }
}

/// What a write changed on the page, whatever it was meant to do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageEffect {
    pub observed: bool,
    pub changed: Option<bool>,
    /// `None` if nothing waited for the write's work.
    pub settled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageChange>,
    pub new_tabs: Vec<Value>,
    pub elapsed_ms: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageChange {
    pub navigation: Option<Navigation>,
    pub change_seq_delta: Option<u64>,
    pub ready_state: String,
    /// Only if the page was read.
    #[serde(flatten)]
    pub counts: Option<CountChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Navigation {
    pub from: String,
    pub to: String,
}

/// Null across documents. A field that is missing is an error, which is how [`PageChange::counts`] stays `None`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CountChange {
    #[serde(deserialize_with = "Option::deserialize")]
    pub visible_count_delta: Option<i64>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub interactive_count_delta: Option<i64>,
}

/// Whether the caller's expectation holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    pub status: VerificationStatus,
    #[serde(flatten)]
    pub detail: Option<VerificationDetail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VerificationDetail {
    pub expected: Value,
    pub observed: String,
    #[serde(deserialize_with = "unless_masked")]
    pub elapsed_ms: u64,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub url: Option<String>,
    pub same_document: bool,
}

/// What the site made of the write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BusinessOutcome {
    pub status: BusinessStatus,
    #[serde(flatten)]
    pub detail: Option<BusinessDetail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BusinessDetail {
    pub observed: String,
    pub success: Option<Judged>,
    pub failure: Option<Judged>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    pub status: VerificationStatus,
    pub observed: String,
}

/// The two answers that depend on the caller's conditions.
#[derive(Debug, Serialize, Deserialize)]
pub struct Checks {
    pub verification: Verification,
    pub business: BusinessOutcome,
}

impl Verification {
    pub fn observed(&self) -> &str {
        self.detail.as_ref().map_or("", |detail| &detail.observed)
    }
}

impl BusinessOutcome {
    pub fn observed(&self) -> &str {
        self.detail.as_ref().map_or("", |detail| &detail.observed)
    }
}
