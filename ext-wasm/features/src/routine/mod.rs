//! A routine: the steps of a task as a readable, editable document.

mod check;
mod compile;
mod demonstration;
mod expect;
mod patterns;
pub mod storage;
mod values;

pub use compile::compile;
pub use demonstration::Demonstration;
pub use expect::Expect;
use serde::{Deserialize, Serialize};
use tabroost_base::json::is_default;

use crate::steps::action::Action;

pub const VERSION: u32 = 2;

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
    /// What a loop repeats, or what an `if` does when its condition holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<Step>,
    #[serde(default, rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Vec<Step>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, tab: 0, optional: false, expect: Expect::default(), steps: Vec::new(), otherwise: Vec::new() }
    }
}
