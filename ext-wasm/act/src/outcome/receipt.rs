//! A write's record, and the receipt that its caller gets.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::json::add_fields;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::{Condition, Expectation};
use tabroost_protocol::receipt::{
    BusinessOutcome, BusinessStatus, Checks, PageEffect, Verification, VerificationStatus,
};

use crate::condition::judge::Before;
use crate::condition::requests::Sent;

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Execution {
    NotDispatched,
    /// It is recorded so before it starts, as the worker may stop at any moment.
    #[default]
    DispatchedUnknown,
    Returned,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub key: Option<String>,
    pub command: String,
    pub tab: Option<TabId>,
    pub at: f64,
    pub execution: Execution,
    /// What the write said of itself, or its error.
    pub summary: String,
    pub effect: Option<PageEffect>,
    pub verification: Option<Verification>,
    pub outcome: Option<BusinessOutcome>,

    pub expect: Option<Expectation>,
    pub business: Business,
    /// Of the expectation, the success and the failure.
    pub before: [Vec<Before>; 3],
    /// Whether the success held before the write, and has been seen to ever since.
    pub had_succeeded: bool,
    /// The collector's token of the document that was written to, and its address. A write without conditions has only the origin.
    pub document: String,
    pub url: String,
    pub requests: Vec<Sent>,
    #[serde(skip)]
    pub is_running: bool,
}

impl Record {
    /// In the order of `before`.
    pub fn conditions(&self) -> [Option<&Condition>; 3] {
        let expected =
            if let Some(Expectation::Condition(condition)) = &self.expect { Some(&**condition) } else { None };
        [expected, self.business.success.as_ref(), self.business.failure.as_ref()]
    }

    pub fn is_watched(&self) -> bool {
        self.expect.is_some() || self.conditions().iter().any(Option::is_some)
    }

    pub(crate) fn watches_requests(&self) -> bool {
        self.conditions().into_iter().flatten().any(Condition::watches_requests)
    }

    pub(crate) fn without_page_data(&self) -> Self {
        let Self { version, id, key, command, at, execution, .. } = self.clone();
        let verification = self.verification.as_ref().map(|it| Verification { status: it.status, detail: None });
        let outcome = self.outcome.as_ref().map(|it| BusinessOutcome { status: it.status, detail: None });
        Self { version, id, key, command, at, execution, verification, outcome, ..Self::default() }
    }

    fn checks(&self) -> Checks {
        let status =
            if self.expect.is_some() { VerificationStatus::Inconclusive } else { VerificationStatus::NotRequested };
        Checks {
            verification: self.verification.clone().unwrap_or(Verification { status, detail: None }),
            business: self.outcome.clone().unwrap_or(BusinessOutcome { status: BusinessStatus::Unknown, detail: None }),
        }
    }

    pub fn receipt(&self) -> Value {
        let effect = self.effect.as_ref().map_or_else(|| json!({ "observed": false, "changed": null }), |it| json!(it));
        let mut receipt =
            json!({ "operationId": self.id, "execution": { "status": self.execution }, "effect": effect });
        add_fields(&mut receipt, self.checks());
        receipt
    }

    /// The four answers in one line.
    pub fn line(&self) -> String {
        let Checks { verification, business } = self.checks();
        let changed = self.effect.as_ref().and_then(|effect| effect.changed);
        let effect = changed.map_or("unobserved", |changed| if changed { "changed" } else { "unchanged" });
        let told = |status: &str, observed: &str| match observed {
            "" => status.to_owned(),
            observed => format!("{status} ({})", observed.replace(char::is_control, " ")),
        };
        format!(
            "operation {}: execution {}; effect {effect}; verification {}; business {}",
            self.id,
            json!(self.execution).as_str().unwrap_or_default(),
            told(verification.status.as_str(), verification.observed()),
            told(business.status.as_str(), business.observed())
        )
    }

    /// As `get_operation` replies.
    pub fn view(&self) -> Value {
        let mut view = self.receipt();
        (view["command"], view["summary"], view["running"]) =
            (json!(self.command), json!(self.summary), json!(self.is_running));
        view
    }
}
