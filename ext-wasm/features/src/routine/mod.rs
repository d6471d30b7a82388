//! A routine: the steps of a task as a readable, editable document.

mod check;
mod check_flow;
mod compile;
mod demonstration;
pub mod expect;
mod patterns;
pub mod pictures;
mod program;
pub mod storage;
mod values;
pub mod versions;

pub use compile::{Earlier, compile, compile_after};
pub use demonstration::Demonstration;
pub use expect::Expect;
pub use program::Program;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabroost_base::json::is_default;

use crate::steps::action::Action;
use crate::steps::template;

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
    /// What people call it, if not by its name. Schedules and the record of sent rows know it by the name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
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
    /// Of the page after the step, for `get_picture`. It stays behind when the routine is exported.
    #[serde(default, skip_serializing_if = "is_default")]
    pub picture: Option<String>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        let (expect, steps, otherwise, picture) = Default::default();
        Self { action, tab: 0, optional: false, expect, steps, otherwise, picture }
    }
}

/// Each step, and after it those inside it.
pub fn all_steps(steps: &[Step]) -> Vec<&Step> {
    steps.iter().flat_map(|step| [vec![step], all_steps(&step.steps), all_steps(&step.otherwise)].concat()).collect()
}

impl Step {
    /// The names of the values that it uses, such as `guest` or `order.total`, without those of the steps inside it.
    pub fn params(&self) -> Vec<String> {
        let (mut names, mut own) = (Vec::new(), json!(self));
        own.as_object_mut().into_iter().for_each(|own| own.retain(|key, _| key != "steps" && key != "else"));
        template::each_string(&mut own, &mut |text| names.extend(template::names(text).map(str::to_owned)));
        names
    }

    /// The parameters, outputs and items that those names and its `list` start with.
    pub fn sources(&self) -> Vec<String> {
        let list = if let Action::ForEach(each) = &self.action { each.list.clone() } else { None };
        self.params().into_iter().chain(list).map(|name| template::head(&name).to_owned()).collect()
    }
}
