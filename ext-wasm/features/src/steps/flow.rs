//! The steps that steer a run or keep its results, and send no input of their own.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tabroost_base::json::is_default;
use tabroost_protocol::args::{Arg, Scalar};
use tabroost_protocol::condition::Condition;

use super::action::{Action, Target};

/// Does its steps for each item of a list, which is a `list` or the rows of a `target`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ForEach {
    /// An earlier step's output, or a parameter with an item on each line.
    #[serde(skip_serializing_if = "is_default")]
    pub list: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<Target>,
    /// What the steps call the item, if not `item`.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub item: Option<String>,
    /// Only the first so many.
    #[serde(skip_serializing_if = "is_default")]
    pub limit: Option<usize>,
    /// The name of a table that has each item with what its steps read.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<String>,
    /// Where that table is saved.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
}

impl ForEach {
    pub fn item(&self) -> &str {
        self.item.as_deref().unwrap_or("item")
    }
}

/// Does its steps on each page of a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForEachPage {
    pub target: Target,
    /// The control that turns the page, where that is not recognised.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: Option<Target>,
    /// Only the first so many pages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: Option<usize>,
}

/// Tests either the page by a `condition`, or a `value` by one of the comparisons.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct If {
    #[serde(skip_serializing_if = "is_default")]
    pub condition: Option<Condition>,
    /// How long the condition has to come true.
    #[serde(skip_serializing_if = "is_default")]
    pub wait_ms: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "scalar")]
    pub equals: Option<String>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "scalar")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "scalar")]
    pub below: Option<String>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "scalar")]
    pub above: Option<String>,
}

/// A number is written without quotes, and a parameter with them.
fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Scalar::read(Value::deserialize(deserializer)?, "value");
    text.map(|text| Some(text.0)).map_err(|problem| serde::de::Error::custom(problem.into_message()))
}

/// Runs another saved routine in this step's tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub routine: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: BTreeMap<String, String>,
    /// The name under which its outputs are fields.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<String>,
}

/// Makes a value of others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Set {
    pub output: String,
    pub value: String,
    /// A regular expression. Its first group, or else its match, is kept of the value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// For a date.
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_days: i32,
    /// For a date, such as `DD.MM.YYYY`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
}

/// Reads a list or a table from this page on to its last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collect {
    pub target: Target,
    /// The control that turns the page, where that is not recognised.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: Option<Target>,
    /// Only the first so many rows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<String>,
    /// A `.csv` or `.xlsx` file in the artifact folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
}

/// Waits for the download that the last input began, and moves it into the artifact folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeepDownload {
    /// Without an ending, it gets the download's.
    pub file: String,
    /// The name under which later steps have its path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<String>,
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

    /// The elements that a flow step names.
    pub fn flow_targets(&self) -> impl Iterator<Item = &Target> {
        let (list, next) = match self {
            Self::ForEach(each) => (each.target.as_ref(), None),
            Self::ForEachPage(ForEachPage { target, next, .. }) | Self::Collect(Collect { target, next, .. }) => {
                (Some(target), next.as_ref())
            }
            _ => (None, None),
        };
        list.into_iter().chain(next)
    }

    /// The name under which later steps and the run's result have what it read.
    pub fn output(&self) -> Option<String> {
        serde_json::json!(self)["output"].as_str().map(str::to_owned)
    }
}
