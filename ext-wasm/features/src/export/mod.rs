//! Routines and recordings in the forms that other tools read and write.

pub mod import;
pub mod playwright;
mod playwright_flow;
pub mod recorder;
pub mod skill;

use serde::Serialize;
use serde_json::json;
use tabroost_base::text::portable;

use crate::routine::{Routine, Step};
use crate::steps::action::Action;

/// Each key's name on the web, and in a click's `modifiers`.
const MODIFIERS: [(&str, &str); 4] = [("Control", "ctrl"), ("Alt", "alt"), ("Shift", "shift"), ("Meta", "meta")];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Export {
    pub content: String,
    /// What the format could not hold.
    pub warnings: Vec<String>,
}

/// The first name in a step that is no parameter, and so has its value only during a run.
fn late_value(routine: &Routine, step: &Step) -> Option<String> {
    step.params().into_iter().find(|name| routine.param(name).is_none())
}

/// A value as a JavaScript literal, on one line.
fn literal(value: impl Serialize) -> String {
    portable(&json!(value).to_string())
}

/// Each step with its index and the dialogs that follow it, which other tools must expect before they open.
fn with_dialogs(steps: &[Step]) -> impl Iterator<Item = (usize, &Step, &[Step])> {
    let groups = steps.chunk_by(|_, next| matches!(next.action, Action::Dialog { .. }));
    groups.scan(0, |index, group| Some((std::mem::replace(index, *index + group.len()), &group[0], &group[1..])))
}

/// A call of the function that a file of `scripts` holds.
fn invoke(script: &str, arguments: &[String]) -> String {
    format!("({})({})", script.trim_end().trim_end_matches(';'), arguments.join(", "))
}

/// Any other key's name stays as it is.
fn key_name(key: &str) -> &str {
    MODIFIERS.into_iter().find(|(_, ours)| *ours == key).map_or(key, |(name, _)| name)
}
