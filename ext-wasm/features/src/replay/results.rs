//! The results file: each row as it was given, with its status, reason and outputs.

use serde_json::{Map, Value};
use tabroost_call::context::Caller;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::Result;
use tabroost_protocol::commands::routines::SheetFormat;

use super::rows::BatchRow;
use super::{Replays, StepStatus, files};
use crate::routine::Routine;
use crate::sheet::{Row, Table};

fn status(row: &BatchRow) -> &'static str {
    match row.outcome.status {
        StepStatus::Passed if row.outcome.dry_run.is_some() => "dry run",
        StepStatus::Passed => "passed",
        StepStatus::Failed => "failed",
        StepStatus::InDoubt => "in doubt",
        StepStatus::Skipped => "not run",
    }
}

fn reason(row: &BatchRow, first_step: usize) -> String {
    let failure =
        row.outcome.failure.as_ref().map(|failure| format!("Step {}: {}", failure.step + first_step, failure.reason));
    let earlier = row.earlier.then(|| {
        format!("From an earlier run{}.", row.sent_at.iter().map(|at| format!(", at {at}")).collect::<String>())
    });
    [failure, row.note.clone(), row.outcome.dry_run.clone(), earlier]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Adds a header, with a number if another column has it.
fn add(headers: &mut Vec<String>, title: &str) {
    let is_free = |title: &String| headers.iter().all(|other| other.to_lowercase() != title.to_lowercase());
    let numbered = (2..).map(|number| format!("{title} {number}"));
    let free = [title.to_owned()].into_iter().chain(numbered).find(is_free);
    headers.extend(free);
}

pub fn file(
    caller: &Caller,
    replays: &Replays,
    routine: &Routine,
    table: &Table,
    rows: &[BatchRow],
    format: SheetFormat,
) -> Result<Vec<u8>> {
    // The dashboard counts steps from 1, and `fromStep` from 0.
    let first_step = replays.tell(&routine.name, |_| 1).unwrap_or(0);
    let (mut headers, mut outputs) = (Vec::new(), Vec::<&String>::new());
    for name in rows.iter().flat_map(|row| row.outcome.outputs.keys()) {
        if !outputs.contains(&name) {
            outputs.push(name);
        }
    }
    let has_files = rows.iter().any(|row| !row.outcome.files.is_empty());
    let given = table.columns.iter().map(|(title, _)| title.as_str());
    let own = ["Status", "Reason"].into_iter().chain(outputs.iter().map(|name| name.as_str()));
    given.chain(own).chain(has_files.then_some("Files")).for_each(|title| add(&mut headers, title));

    let is_secret =
        |name: &Option<String>| name.as_ref().and_then(|name| routine.param(name)).is_some_and(|it| it.secret);
    let record = |(given, row): (&Row, &BatchRow)| {
        let cells = given.cells.iter().zip(&table.columns);
        let cells = cells.map(|(cell, (_, name))| Value::from(if is_secret(name) { REDACTED } else { cell }));
        let read = outputs.iter().map(|name| row.outcome.outputs.get(*name).cloned().unwrap_or_default());
        let own = [status(row).into(), reason(row, first_step).into()].into_iter().chain(read).chain([row
            .outcome
            .files
            .join("\n")
            .into()]);
        Value::Object(headers.iter().cloned().zip(cells.chain(own)).collect::<Map<_, _>>())
    };
    files::table(caller, format, &headers, table.rows.iter().zip(rows).map(record).collect())
}
