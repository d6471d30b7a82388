//! Whether a call may start at all: by the policy, the person's Stop, the profile and what it would delete.

use serde_json::Value;
use tabroost_protocol::commands::code_mode::{CancelJob, Execute, ListJobs, Observe, Search};
use tabroost_protocol::commands::connection::{GetCapabilities, ListProfiles, SwitchProfile};
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::schedules::CancelSchedule;
use tabroost_protocol::commands::storage::ClearDatabase;
use tabroost_protocol::{Code, Command, Problem, Result, Spec};

use crate::context::Caller;

/// These touch no page and tell nothing of one.
const HARMLESS: [&str; 6] = [
    GetCapabilities::SPEC.name,
    ListProfiles::SPEC.name,
    SwitchProfile::SPEC.name,
    Search::SPEC.name,
    ListJobs::SPEC.name,
    CancelJob::SPEC.name,
];

pub fn admit(caller: &Caller, spec: &Spec) -> Result<()> {
    caller.settings().policy.check(spec.name)?;
    if caller.connection.is_host() || HARMLESS.contains(&spec.name) {
        return Ok(());
    }
    caller.env.tabs.check_not_stopped()?;
    if caller.client().has_moved.get() {
        let message = "This script has switched profiles, and cannot follow. Go on in the next call of execute.";
        return Err(Problem::new(Code::NotConnected, message));
    }
    let rivals = &caller.connection.about.borrow().rivals;
    // A script is how the default tools choose.
    if rivals.is_empty() || spec.name == Execute::SPEC.name {
        return Ok(());
    }
    let names = rivals.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    let advice = "Ask the person unless the task says, then call switch_profile {profileId: NAME}.";
    Err(Problem::new(
        Code::Ambiguous,
        format!("It is not clear which browser profile to act in. Open: {names}. {advice}"),
    ))
}

/// The argument without which this call deletes more.
pub fn narrowed_by(command: &str, args: &Value) -> Option<&'static str> {
    match (command, args["action"].as_str()) {
        (MonitorPage::NAME, Some("clear")) | (Observe::NAME, Some("monitor_clear")) => Some("monitorId"),
        (CancelSchedule::NAME, _) if !args["name"].is_null() => Some("scheduleId"),
        (ClearDatabase::NAME, _) => Some("store"),
        _ => None,
    }
}

/// A deletion of one thing must not become one of everything because the thing's name came out empty. Elsewhere null
/// stands for an argument that was left out.
pub fn refuse_empty_name(command: &str, args: &Value) -> Result<()> {
    match narrowed_by(command, args).filter(|name| args.get(name).is_some_and(Value::is_null)) {
        Some(name) => Err(Problem::invalid(
            name,
            "is null or undefined, so nothing was deleted. Name the one to delete, or leave it out to delete them all.",
        )),
        None => Ok(()),
    }
}
