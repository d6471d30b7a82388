//! The steps that steer a run or keep its results, and send no input of their own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tabroost_base::json::is_default;
use tabroost_protocol::condition::Condition;

use super::action::{Action, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForEach {
    pub list: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForEachPage {
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct If {
    pub condition: Condition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub routine: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    pub output: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collect {
    pub target: Target,
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeepDownload {
    pub file: String,
}

/// Matches each step of this file.
macro_rules! flow_step {
    () => {
        Action::ForEach(_)
            | Action::ForEachPage(_)
            | Action::If(_)
            | Action::Call(_)
            | Action::Set(_)
            | Action::Collect(_)
            | Action::KeepDownload(_)
    };
}
pub(crate) use flow_step;

impl Action {
    pub fn is_flow(&self) -> bool {
        matches!(self, flow_step!())
    }

    /// The name under which later steps and the run's result have what it read.
    pub fn output(&self) -> Option<String> {
        serde_json::json!(self)["output"].as_str().map(str::to_owned)
    }
}
