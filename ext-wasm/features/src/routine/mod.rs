//! A routine: the steps of a task as a readable, editable document.

mod check;
mod compile;
mod demonstration;
mod patterns;
pub mod storage;
mod values;

pub use compile::compile;
pub use demonstration::Demonstration;
use serde::{Deserialize, Serialize};
use tabroost_base::json::is_default;
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::Condition;

use crate::steps::action::Action;

pub const VERSION: u32 = 1;

/// Read one from a client with [`Routine::parse`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    pub version: u32,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    pub params: Vec<Param>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: String,
    #[serde(default)]
    pub secret: bool,
    /// Without one, the parameter is required. A secret never has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// 0 is the run's own tab, 1 the first that a step opened, and so on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tab: usize,
    /// Skipped if its element is not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, tab: 0, optional: false, expect: Expect::default() }
    }
}

/// What must follow from a step for it to pass. In these patterns, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Expect {
    /// The only host that the step may be done on. A secret is typed nowhere else.
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<String>,
    /// Each of these, such as `POST /api/orders/*`, is sent and succeeds.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<String>,
    /// The path that the tab goes to.
    #[serde(skip_serializing_if = "is_default")]
    pub path: Option<String>,
    /// One of these texts is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub opens_tab: bool,
    /// A condition, as for a write's `expect`.
    #[serde(skip_serializing_if = "is_default")]
    pub holds: Option<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub business: Option<Business>,
    /// Failing requests and complaints that the demonstration had too.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerates: Vec<String>,
}
