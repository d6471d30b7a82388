//! What is kept of a write, and how it is told.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_base::json::Fields;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::{Condition, Expectation};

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
    pub effect: Value,
    pub verification: Value,
    pub outcome: Value,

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

    pub fn watches_requests(&self) -> bool {
        self.conditions().into_iter().flatten().any(Condition::watches_requests)
    }

    pub fn without_page_data(&self) -> Self {
        let Self { version, id, key, command, at, execution, .. } = self.clone();
        let status = |answer: &Value| json!(answer.get("status").map(|status| json!({ "status": status })));
        let (verification, outcome) = (status(&self.verification), status(&self.outcome));
        Self { version, id, key, command, at, execution, verification, outcome, ..Self::default() }
    }

    pub fn receipt(&self) -> Map<String, Value> {
        let or = |answer: &Value, otherwise: Value| if answer.is_null() { otherwise } else { answer.clone() };
        let unchecked = if self.expect.is_some() { "inconclusive" } else { "not_requested" };
        Map::from_iter([
            ("operationId".to_owned(), json!(self.id)),
            ("execution".to_owned(), json!({ "status": self.execution })),
            ("effect".to_owned(), or(&self.effect, json!({ "observed": false, "changed": null }))),
            ("verification".to_owned(), or(&self.verification, json!({ "status": unchecked }))),
            ("business".to_owned(), or(&self.outcome, json!({ "status": "unknown" }))),
        ])
    }

    /// The four answers in one line.
    pub fn line(&self) -> String {
        let receipt = self.receipt();
        let effect = receipt["effect"]["changed"]
            .as_bool()
            .map_or("unobserved", |changed| if changed { "changed" } else { "unchanged" });
        let told = |name: &str| match receipt[name].text("observed") {
            "" => format!("{name} {}", receipt[name].text("status")),
            observed => {
                format!("{name} {} ({})", receipt[name].text("status"), observed.replace(char::is_control, " "))
            }
        };
        format!(
            "operation {}: {}; effect {effect}; {}; {}",
            self.id,
            told("execution"),
            told("verification"),
            told("business")
        )
    }

    /// As `get_operation` replies.
    pub fn view(&self) -> Value {
        let mut view = Value::from(self.receipt());
        (view["command"], view["summary"], view["running"]) =
            (json!(self.command), json!(self.summary), json!(self.is_running));
        view
    }
}
