//! A session's actions, as the commands that do them.

use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::agent_sessions::{ScrollDirection, SessionAction, SessionStep};
use tabroost_protocol::commands::interaction::{
    Click, Evaluate, Hover, Navigate, PressKey, Scroll, SelectOption, Type,
};
use tabroost_protocol::commands::shared::{At, Labelled};
use tabroost_protocol::locator::{Locator, Target};
use tabroost_protocol::{Invocation, Invoke, Problem, Result};

/// The keys that a person would press for each editing command.
const COMMANDS: [(&str, &str); 8] = [
    ("submit", "Enter"),
    ("selectAll", "ControlOrMeta+a"),
    ("undo", "ControlOrMeta+z"),
    ("redo", "ControlOrMeta+Shift+z"),
    ("delete", "Backspace"),
    ("copy", "ControlOrMeta+c"),
    ("cut", "ControlOrMeta+x"),
    ("paste", "ControlOrMeta+v"),
];

/// The command that does the step, less the tab.
pub fn command(step: &SessionStep) -> Result<Invocation> {
    let needed = |field: &str| Problem::invalid(field, format!("is required for the action {}.", step.action.as_str()));
    let given = |field: &str, value: &Option<String>| value.clone().ok_or_else(|| needed(field));
    let aim =
        step.target.as_ref().filter(|_| step.aim.r#ref.is_none() && step.aim.selector.is_none()).unwrap_or(&step.aim);
    let locator = Locator { r#ref: aim.r#ref.clone(), selector: aim.selector.clone(), ..Locator::default() };
    let (target, x, y) = (Target { locator, text: None }, step.x, step.y);
    Ok(match step.action {
        SessionAction::Navigate => Navigate::to(given("url", &step.url)?).invocation(),
        SessionAction::Evaluate => {
            Evaluate { expression: given("expression", &step.expression)?, refs: None }.invocation()
        }
        SessionAction::Click => Click { target, at: At { x, y }, ..Click::defaults() }.invocation(),
        SessionAction::Hover | SessionAction::MoveMouse => {
            Hover { target, at: At { x, y }, ..Hover::defaults() }.invocation()
        }
        SessionAction::InsertText | SessionAction::Type | SessionAction::Fill => {
            let text = given("text", &step.text.clone().or(step.value.clone()))?;
            let clear_first = step.clear_first || step.action == SessionAction::Fill;
            let field = Labelled { locator: target.locator, label: None };
            Type { field, text, clear_first, submit: step.submit, ..Type::defaults() }.invocation()
        }
        SessionAction::Select => {
            let value = Some(Scalar(given("value", &step.value.clone().or(step.text.clone()))?));
            SelectOption { target, value, ..SelectOption::defaults() }.invocation()
        }
        SessionAction::Scroll => {
            let (delta_x, delta_y) = match step.direction {
                ScrollDirection::Up => (0.0, -step.amount),
                ScrollDirection::Down => (0.0, step.amount),
                ScrollDirection::Left => (-step.amount, 0.0),
                ScrollDirection::Right => (step.amount, 0.0),
            };
            Scroll { target, delta_x, delta_y, ..Scroll::defaults() }.invocation()
        }
        SessionAction::Key | SessionAction::Press => {
            PressKey { target, key: given("key", &step.key)?, ..PressKey::defaults() }.invocation()
        }
        SessionAction::Command => {
            let command = given("command", &step.command)?;
            let unknown = || {
                Problem::invalid("command", format!("must be one of {}.", COMMANDS.map(|(name, _)| name).join(", ")))
            };
            let (_, key) = COMMANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&command)).ok_or_else(unknown)?;
            PressKey { target, key: (*key).to_owned(), ..PressKey::defaults() }.invocation()
        }
    })
}
