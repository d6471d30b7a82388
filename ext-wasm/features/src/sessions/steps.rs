//! A session's actions, as the commands that do them.

use serde_json::{Value, json};
use tabroost_protocol::commands::agent_sessions::{ScrollDirection, SessionAction, SessionStep};
use tabroost_protocol::{Problem, Result};

/// The keys that a person would press for each editing command.
const COMMANDS: [(&str, &str); 8] = [
    ("submit", "Enter"),
    ("selectAll", "Control+a"),
    ("undo", "Control+z"),
    ("redo", "Control+Shift+z"),
    ("delete", "Backspace"),
    ("copy", "Control+c"),
    ("cut", "Control+x"),
    ("paste", "Control+v"),
];

/// The command and its arguments, less the tab.
pub fn command(step: &SessionStep) -> Result<(&'static str, Value)> {
    let needed = |field: &str| Problem::invalid(field, format!("is required for the action {}.", step.action.as_str()));
    let given = |field: &str, value: &Option<String>| value.clone().ok_or_else(|| needed(field));
    let (name, mut args) = match step.action {
        SessionAction::Navigate => return Ok(("browser_navigate", json!({ "url": given("url", &step.url)? }))),
        SessionAction::Evaluate => {
            return Ok(("browser_evaluate", json!({ "expression": given("expression", &step.expression)? })));
        }
        SessionAction::Click => ("browser_click", json!({ "x": step.x, "y": step.y })),
        SessionAction::Hover | SessionAction::MoveMouse => ("browser_hover", json!({ "x": step.x, "y": step.y })),
        SessionAction::InsertText | SessionAction::Type | SessionAction::Fill => {
            let text = given("text", &step.text.clone().or(step.value.clone()))?;
            let clears = step.clear_first || step.action == SessionAction::Fill;
            ("browser_type", json!({ "text": text, "clearFirst": clears, "submit": step.submit }))
        }
        SessionAction::Select => {
            ("browser_select_option", json!({ "value": given("value", &step.value.clone().or(step.text.clone()))? }))
        }
        SessionAction::Scroll => {
            let (x, y) = match step.direction {
                ScrollDirection::Up => (0.0, -step.amount),
                ScrollDirection::Down => (0.0, step.amount),
                ScrollDirection::Left => (-step.amount, 0.0),
                ScrollDirection::Right => (step.amount, 0.0),
            };
            ("browser_scroll", json!({ "deltaX": x, "deltaY": y }))
        }
        SessionAction::Key | SessionAction::Press => ("browser_press_key", json!({ "key": given("key", &step.key)? })),
        SessionAction::Command => {
            let command = given("command", &step.command)?;
            let unknown = || {
                Problem::invalid("command", format!("must be one of {}.", COMMANDS.map(|(name, _)| name).join(", ")))
            };
            let (_, key) = COMMANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&command)).ok_or_else(unknown)?;
            ("browser_press_key", json!({ "key": key }))
        }
    };
    let aim =
        step.target.as_ref().filter(|_| step.aim.r#ref.is_none() && step.aim.selector.is_none()).unwrap_or(&step.aim);
    (args["ref"], args["selector"]) = (json!(aim.r#ref), json!(aim.selector));
    Ok((name, args))
}
