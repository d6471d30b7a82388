//! A schedule that runs its routine for each of many rows.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::counted;
use tabroost_call::context::Caller;
use tabroost_protocol::args::Arg;
use tabroost_protocol::commands::routines::{RowsFile, RowsInput, RunRoutine};
use tabroost_protocol::commands::schedules::RowsToSend;
use tabroost_protocol::{Command, Problem, Result};

use super::{PastRun, Schedule, refuse_secrets};
use crate::replay::StepStatus;
use crate::replay::input::Input;
use crate::replay::rows::BatchRow;
use crate::routine::Routine;
use crate::steps::template::Values;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Batch {
    rows: Option<Vec<Values>>,
    /// As `run_routine` takes it. It is read anew for each run.
    file: Option<Value>,
    use_defaults: Vec<String>,
    results: Option<String>,
    sends_all: bool,
}

impl Batch {
    /// `read` is what `given` came to just now.
    pub fn new(routine: &Routine, given: RowsInput, read: Input, send: Option<RowsToSend>) -> Result<Self> {
        let file = given.file.zip(read.path).map(|(file, path)| RowsFile { path: Some(path), ..file }.write());
        let rows = file.is_none().then(|| read.table.rows.into_iter().map(|row| row.values).collect::<Vec<_>>());
        for (index, row) in rows.iter().flatten().enumerate() {
            refuse_secrets(routine, row, &format!("rows[{index}]"))?;
        }
        let sends_all = send.map_or(file.is_none(), |send| send == RowsToSend::All);
        Ok(Self { rows, file, use_defaults: given.use_defaults, results: given.results, sends_all })
    }

    pub fn describe(&self, view: &mut Value) {
        self.rows.iter().for_each(|rows| view["rowCount"] = rows.len().into());
        self.file.iter().for_each(|file| view["file"] = file.clone());
        view["send"] = if self.sends_all { RowsToSend::All } else { RowsToSend::New }.write();
    }

    /// It is judged by the rows that ran now. Those that failed earlier were told of then.
    pub async fn play(&self, caller: &Caller, schedule: &Schedule) -> Result<PastRun> {
        let call = json!({
            "name": schedule.name, "params": schedule.params, "rows": self.rows, "file": self.file,
            "useDefaults": self.use_defaults, "results": self.results, "restart": self.sends_all, "resume": !self.sends_all,
        });
        let mut reply = caller.call(RunRoutine::NAME, call).await?.raw;
        let mut rows = Vec::<BatchRow>::deserialize(reply["rows"].take()).map_err(Problem::internal)?;
        rows.retain(|row| !row.earlier);
        let failures = || rows.iter().filter_map(|row| Some((row, row.outcome.failure.as_ref()?)));
        let mut past = PastRun { status: StepStatus::Passed, ..PastRun::default() };
        if let Some((row, failure)) = failures().next() {
            let (failed, all) = (failures().count(), counted(rows.len(), "row"));
            past.reason = Some(format!("{failed} of {all} failed. Row {}: {}", row.index + 1, failure.reason));
            (past.status, past.step, past.picture_id) =
                (StepStatus::Failed, Some(failure.step), failure.picture_id.clone());
        } else if let Some(warning) = reply.list("warnings").first().and_then(Value::as_str) {
            (past.status, past.reason) = (StepStatus::Failed, Some(warning.to_owned()));
        }
        past.duration_ms = rows.iter().map(|row| row.outcome.duration_ms).sum();
        past.files.extend(reply["results"]["path"].as_str().map(str::to_owned));
        let summary = |BatchRow { index, outcome, .. }: &BatchRow| {
            let reason = outcome.failure.as_ref().map(|it| tabroost_privacy::redact::text(&it.reason).into_owned());
            json!({ "index": index, "status": outcome.status, "reason": reason, "outputs": outcome.outputs, "files": outcome.files })
        };
        if !rows.is_empty() {
            past.outputs = Map::from_iter([("rows".to_owned(), rows.iter().map(summary).collect())]);
        }
        Ok(past)
    }
}
