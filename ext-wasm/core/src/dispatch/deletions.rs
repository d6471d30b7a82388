//! A deletion that was meant for one thing must not become one of everything because the thing's name came out empty.

use serde_json::Value;
use tabroost_protocol::{Problem, Result};

/// The argument without which this call deletes more.
pub fn narrowed_by(command: &str, args: &Value) -> Option<&'static str> {
    match (command, args["action"].as_str()) {
        ("monitor_page", Some("clear")) | ("observe", Some("monitor_clear")) => Some("monitorId"),
        ("cancel_schedule", _) if !args["name"].is_null() => Some("scheduleId"),
        ("clear_database", _) => Some("store"),
        _ => None,
    }
}

/// Elsewhere null stands for an argument that was left out.
pub fn refuse_empty_name(command: &str, args: &Value) -> Result<()> {
    match narrowed_by(command, args).filter(|name| args.get(name).is_some_and(Value::is_null)) {
        Some(name) => Err(Problem::invalid(
            name,
            "is null or undefined, so nothing was deleted. Name the one to delete, or leave it out to delete them all.",
        )),
        None => Ok(()),
    }
}
