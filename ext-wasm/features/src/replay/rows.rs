//! Runs a routine once for each of many rows. A row is noted in the store before it starts, so none runs twice.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tabroost_base::json::is_default;
use tabroost_base::sync::Finally;
use tabroost_base::text::{iso, quoted};
use tabroost_call::context::Caller;
use tabroost_protocol::{Code, Problem, Result};

use super::input::Input;
use super::sent::{List, Plan, Record, Repeats, Sending};
use super::{Options, Outcome, Replays, StepStatus};
use crate::routine::Program;

/// Only the first failures carry a snapshot, so that the reply stays readable.
const WHOLE_SNAPSHOTS: usize = 3;
const DOUBT: &str = "The run was cut off during this row, which may or may not have taken effect. Check the site.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BatchRow {
    pub index: usize,
    /// In the file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// It ran in an earlier call, and not in this one.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// In the record only: see [`Input::only_spelling`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<u16>,
}

pub struct Batch {
    pub rows: Vec<BatchRow>,
    /// Why nothing was run, and the arguments that answer it.
    pub held: Option<Held>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    pub reason: String,
    /// The argument with which all rows run.
    pub to_send_all: &'static str,
}

impl BatchRow {
    fn earlier(index: usize, sending: Sending) -> Self {
        Self {
            index,
            earlier: true,
            spelling: None,
            sent_at: (sending.at > 0.0).then(|| iso(sending.at)),
            ..sending.row
        }
    }

    /// So that a long list costs little more than its results.
    pub fn drop_plain_steps(&mut self) {
        if self.outcome.status == StepStatus::Passed {
            self.outcome.steps.retain(|step| step.repaired);
            self.outcome.steps.shrink_to_fit();
        }
    }

    /// Without what is bulky or secret.
    fn for_store(&self, spelling: Option<u16>) -> Result<Self> {
        let mut row = Self { spelling, ..self.clone() };
        row.outcome.failure.iter_mut().for_each(|failure| failure.snapshot.clear());
        row.drop_plain_steps();
        let mut stored = json!(row);
        tabroost_privacy::redact::json(&mut stored);
        Self::deserialize(stored).map_err(|_| {
            let message = format!(
                "Row {} ran, but its result could not be stored without secrets, so the list stopped.",
                self.index
            );
            Problem::new(Code::InternalError, message + " Check the site for that row, and call again to go on.")
        })
    }
}

fn hold(Plan { earlier, is_recent, .. }: Plan) -> Batch {
    let latest = earlier.iter().flatten().max_by_key(|sending| sending.at as u64);
    let when = latest.filter(|it| it.at > 0.0).map(|it| format!(", last at {}", iso(it.at)));
    let list = latest.and_then(|it| it.list.as_ref()).map(|name| format!(" from {}", quoted(name, 200)));
    let reason = match earlier.iter().flatten().count() {
        0 => "Nothing was run, as an unfinished run of this list sent rows that it no longer has. If they are in it with \
              other values, take them out."
            .to_owned(),
        count => format!(
            "Nothing was run, as {count} of these {} rows had been sent before{}{}.",
            earlier.len(),
            when.unwrap_or_default(),
            list.unwrap_or_default(),
        ),
    };
    let row = |(index, sending): (usize, Option<Sending>)| {
        sending.map_or_else(|| BatchRow { index, ..BatchRow::default() }, |sending| BatchRow::earlier(index, sending))
    };
    let held = Held { reason, to_send_all: if is_recent { "restart" } else { "newList" } };
    Batch { rows: earlier.into_iter().enumerate().map(row).collect(), held: Some(held) }
}

async fn send(
    caller: &Caller,
    replays: &Replays,
    program: &Program,
    record: &Record<'_>,
    index: usize,
    input: &Input,
    options: Options,
) -> Result<BatchRow> {
    let outcome = Outcome { status: StepStatus::InDoubt, ..Outcome::default() };
    let undo = record
        .note(BatchRow { index, outcome, note: Some(DOUBT.to_owned()), ..BatchRow::default() }, caller.now())
        .await?;
    let ran = super::run(caller, replays, program, &input.sets[index], options).await;
    let row = ran.map(|outcome| BatchRow { index, outcome, ..BatchRow::default() });
    match &row {
        Ok(row) if row.outcome.may_have_sent => {
            drop(record.note(row.for_store(input.only_spelling())?, caller.now()).await?)
        }
        _ => caller.ports().store.write(vec![undo]).await?,
    }
    row
}

pub async fn run(
    caller: &Caller,
    replays: &Replays,
    program: &Program,
    list: &List<'_>,
    input: &Input,
    options: Options,
    repeats: Repeats,
) -> Result<Batch> {
    let (ports, running, routine) = (caller.ports(), &replays.batches, &program.main);
    let sets = &input.sets;
    let options = Options { keeps_failed_tab: false, ..options };
    if options.is_dry {
        let try_out = async |index: usize| {
            let outcome = super::run(caller, replays, program, &sets[index], options).await?;
            Ok(BatchRow { index, outcome, ..BatchRow::default() })
        };
        return each_row(caller, (replays, &routine.name), sets.len(), try_out).await;
    }
    if !running.borrow_mut().insert(routine.name.clone()) {
        return Err(Problem::new(
            Code::LimitExceeded,
            "This routine is already running a list of rows. Wait for that to end.",
        ));
    }
    let (_alone, _keep_alive) =
        (Finally(|| running.borrow_mut().retain(|name| *name != routine.name)), caller.env.keep_alive());
    let salt = [ports.runtime.random(), ports.runtime.random()];
    // Two lists that begin together must not each give the record a salt.
    let turn = replays.record.turn().await;
    let record = Record::open(&*ports.store, routine, list, caller.now(), salt).await?;
    drop(turn);
    let mut plan = record.plan(repeats).await?;
    // A spreadsheet respells whole lists by itself. A file's only row, written anew after it passed, is the person's try.
    if let ([Some(last)], Some(spelling)) = (plan.earlier.as_slice(), input.only_spelling())
        && plan.is_held
        && plan.is_recent
        && last.row.outcome.status == StepStatus::Passed
        && last.row.spelling.is_some_and(|earlier| earlier != spelling)
    {
        plan = record.plan(Repeats::Restart).await?;
    }
    if plan.is_held {
        return Ok(hold(plan));
    }
    let mut earlier = plan.earlier;
    let send_unless_sent = async |index: usize| match earlier[index].take() {
        Some(sending) => Ok(BatchRow::earlier(index, sending)),
        None if !take_turn(replays, &routine.name) => Ok(BatchRow { index, ..BatchRow::default() }),
        None => send(caller, replays, program, &record, index, input, options).await,
    };
    each_row(caller, (replays, &routine.name), sets.len(), send_unless_sent).await
}

/// Whether the person lets another row be sent.
fn take_turn(replays: &Replays, name: &str) -> bool {
    let take = |allowed: &mut usize| std::mem::replace(allowed, allowed.saturating_sub(1)) > 0;
    replays.tell(name, |watched| watched.rows_allowed.as_mut().map(take)).flatten().unwrap_or(true)
}

async fn each_row(
    caller: &Caller,
    (replays, name): (&Replays, &str),
    count: usize,
    mut run: impl AsyncFnMut(usize) -> Result<BatchRow>,
) -> Result<Batch> {
    let (mut rows, mut failures) = (Vec::<BatchRow>::with_capacity(count), 0);
    for index in 0..count {
        replays.tell(name, |watched| (watched.rows, watched.rows_done, watched.rows_failed) = (count, index, failures));
        let mut row = run(index).await?;
        if let Some(failure) = &mut row.outcome.failure {
            failures += usize::from(!row.earlier);
            if failures > WHOLE_SNAPSHOTS {
                failure.snapshot = String::new();
            }
        }
        let status = json!(row.outcome.status);
        let message = format!("row {} of {count}: {}", index + 1, status.as_str().unwrap_or_default());
        caller.report_progress(&message, Some((index + 1) as f64 * 100.0 / count as f64));
        // The last row's steps stand for those of the list.
        rows.last_mut().into_iter().for_each(BatchRow::drop_plain_steps);
        rows.push(row);
    }
    Ok(Batch { rows, held: None })
}
