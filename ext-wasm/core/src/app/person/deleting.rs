//! Deleting in a way that can be undone.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::Caller;
use tabroost_features::trash::{self, Kind};
use tabroost_features::{monitor, routine_users, schedule};
use tabroost_protocol::commands::alerts::DeleteAlertChannel;
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::routines::DeleteRoutine;
use tabroost_protocol::commands::schedules::CancelSchedule;
use tabroost_protocol::commands::training::TrainingClear;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::App;
use crate::dispatch::call_for_person;

fn command(kind: Kind, id: &str) -> (&'static str, Value) {
    match kind {
        Kind::Monitor => (MonitorPage::NAME, json!({ "action": "clear", "monitorId": id })),
        Kind::Routine => (DeleteRoutine::NAME, json!({ "name": id })),
        Kind::Schedule => (CancelSchedule::NAME, json!({ "scheduleId": id })),
        Kind::Channel => (DeleteAlertChannel::NAME, json!({ "name": id })),
        Kind::Recording => (TrainingClear::NAME, json!({ "runId": id, "confirm": true })),
    }
}

/// Gives the id that [`undo`] takes. If one thing cannot be deleted, the others are put back.
pub async fn delete(app: &App, args: &Value) -> Result<Value> {
    let kind: Kind = serde_json::from_value(args["kind"].clone()).map_err(Problem::internal)?;
    let (store, caller, mut things) = (&*app.env.ports.store, Caller::background(app.env.clone()), Vec::new());
    for id in args.list("ids").iter().filter_map(Value::as_str).map(str::to_owned) {
        let mut schedules = Vec::new();
        if kind == Kind::Routine {
            if app.state.replays.is_running(&id) {
                return Err(Problem::new(
                    Code::LimitExceeded,
                    "This routine is running. Stop it, or wait for its end.",
                ));
            }
            schedules = routine_users::before_deleting(store, &id).await?;
        }
        things.extend([(kind, id)].into_iter().chain(schedules.into_iter().map(|id| (Kind::Schedule, id))));
    }
    let deletion = trash::begin(&app.env.ports);
    for (item, (kind, id)) in things.iter().enumerate() {
        let (name, args) = command(*kind, id);
        let deleting = async { call_for_person(&app.state, &caller, name, args).await.map(drop) };
        if let Err(problem) = trash::keep(store, &deletion, (*kind, id), item, deleting).await {
            drop(undo(app, &deletion).await);
            return Err(problem);
        }
    }
    Ok(deletion.into())
}

pub async fn undo(app: &App, deletion: &str) -> Result<()> {
    let undone = trash::undo(&app.state.monitors, &app.state.schedules, deletion).await;
    monitor::restore(&app.state.monitors);
    schedule::restore(&app.state.schedules).await;
    undone
}
