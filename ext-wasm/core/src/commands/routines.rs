use std::collections::BTreeMap;

use tabroost_act::giving::Uploads;
use tabroost_call::admission::admit;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::replay::sent::{List, Repeats};
use tabroost_features::replay::{LastRun, Options, Outcome, Replays, StepStatus, rows};
use tabroost_features::routine::{Demonstration, Routine, VERSION, compile, storage};
use tabroost_features::steps::action::Action;
use tabroost_features::steps::template;
use tabroost_features::steps::template::Values;
use tabroost_features::visibility::sites_of;
use tabroost_features::{replay, visibility};
use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::routines::{DeleteRoutine, GetRoutine, ListRoutines, RunRoutine, SaveRoutine};

use super::prelude::*;

/// A routine made of half a task would pass without doing it.
fn whole(demonstration: Demonstration, name: &str, takes_part: bool) -> Result<(Routine, Vec<String>)> {
    let shortfall = demonstration.shortfall;
    if let Some(why) = shortfall.filter(|_| !takes_part) {
        let advice =
            "If it has the whole task, save it with save_routine and `partial: true`. If not, record it again.";
        return Err(Problem::new(Code::LimitExceeded, format!("{why} {advice}")));
    }
    let (routine, warnings) = compile(demonstration, name)?;
    Ok((Routine { description: shortfall.unwrap_or_default().to_owned(), ..routine }, warnings))
}

async fn from_run(
    cx: &Cx,
    recorder: &Rc<Recorder>,
    id: &str,
    name: &str,
    takes_part: bool,
) -> Result<(Routine, Vec<String>)> {
    let run = recorder::load(recorder, id).await?;
    visibility::check_run(cx, &run)?;
    whole(Demonstration::of_run(&run)?, name, takes_part)
}

impl HandleWith for SaveRoutine {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let (mut routine, warnings) = match (&self.run_id, self.session, self.routine) {
            (Some(id), None, None) => from_run(cx, recorder, id, &self.name, self.partial).await?,
            (None, Some(session), None) => whole(Demonstration::of_session(&session)?, &self.name, self.partial)?,
            (None, None, Some(document)) => (Routine::parse(document, &self.name)?, Vec::new()),
            _ => return Err(Problem::invalid("runId", "or `session` or `routine` is required, and only one of them.")),
        };
        routine.description = self.description.unwrap_or(routine.description);
        storage::save(&*cx.ports().store, &routine).await?;
        if let Some(id) = &self.run_id {
            recorder::mark_saved(recorder, id).await?;
        }
        Ok(Output::json(
            json!({ "name": routine.name, "params": routine.params, "steps": routine.steps, "warnings": warnings }),
        ))
    }
}

fn plain(values: BTreeMap<String, Scalar>) -> Values {
    values.into_iter().map(|(name, value)| (name, value.0)).collect()
}

/// A file that is not there must stop the run before its first step, not in the middle of a form.
async fn check_files(cx: &Cx, routine: &Routine, from_step: usize, sets: &[Values]) -> Result<()> {
    let files = routine.steps.iter().skip(from_step).flat_map(|step| match &step.action {
        Action::Upload { files, .. } => files.as_slice(),
        _ => &[],
    });
    let mut paths: Vec<_> = files.flat_map(|file| sets.iter().map(|values| template::fill(file, values))).collect();
    paths.dedup();
    Uploads::read(cx, &paths, false).await.map(drop)
}

fn repeats(run: &RunRoutine) -> Result<Repeats> {
    let flags = [
        (run.resume && !run.retry_failed, Repeats::Resume),
        (run.retry_failed, Repeats::RetryFailed),
        (run.new_list, Repeats::NewList),
        (run.restart, Repeats::Restart),
    ];
    let mut given = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, repeats)| repeats);
    match (given.next(), given.next()) {
        (first, None) => Ok(first.unwrap_or_default()),
        _ => Err(Problem::invalid(
            "resume",
            "or `retryFailed`, `newList` and `restart` contradict each other. Give one.",
        )),
    }
}

impl HandleWith for RunRoutine {
    type Cx = Cx;
    type State = (Rc<Recorder>, Rc<Replays>);

    async fn run(self, cx: &Cx, (recorder, replays): &Self::State) -> Result<Output> {
        let routine = match (&self.name, &self.run_id) {
            (Some(name), None) => storage::load(&*cx.ports().store, name).await?,
            (None, Some(id)) => from_run(cx, recorder, id, id, false).await?.0,
            _ => return Err(Problem::invalid("name", "or `runId` is required, and only one of them.")),
        };
        if self.save_repairs {
            if self.name.is_none() || self.rows.is_some() {
                return Err(Problem::invalid(
                    "saveRepairs",
                    "needs a saved routine's `name`, and cannot go with `rows`.",
                ));
            }
            admit(cx, <SaveRoutine as tabroost_protocol::Command>::SPEC)?;
        }
        let repeats = repeats(&self)?;
        let (params, from_step) = (plain(self.params), self.from_step);
        let options = Options { tab: self.tab_id, from_step, keeps_failed_tab: true, relocates: self.save_repairs };
        routine.know(&params, "params")?;
        let of_row = |(index, row): (usize, &Values)| {
            routine.values(
                &params.clone().into_iter().chain(row.clone()).collect(),
                from_step,
                &format!("rows[{index}]"),
            )
        };
        let given: Option<Vec<_>> = self.rows.map(|rows| rows.into_iter().map(plain).collect());
        let sets = match &given {
            Some(_) if from_step > 0 => {
                return Err(Problem::invalid("fromStep", "cannot go with `rows`. Resume one row with `params`."));
            }
            Some(rows) => rows.iter().enumerate().map(of_row).collect::<Result<Vec<_>>>()?,
            None => vec![routine.values(&params, from_step, "params")?],
        };
        check_files(cx, &routine, from_step, &sets).await?;

        let (mut outcome, rows) = if let Some(given) = &given {
            // The reply may have the results of rows that were sent earlier.
            for site in sets.iter().flat_map(|values| sites_of(&routine, values)).filter(|site| site.contains("://")) {
                cx.admit_site(&site).await?;
            }
            let list = List { name: self.list.as_deref(), shared: &params, rows: given };
            let rows::Batch { mut rows, held } =
                rows::run(cx, replays, &routine, &list, &sets, options, repeats).await?;
            if let Some(held) = held {
                let note = format!(
                    "{} To send only the others, call again with `resume: true`. Only if the user wants all of them sent \
                     once more, pass `{}: true`.",
                    held.reason, held.to_send_all
                );
                let mut reply = json!(Outcome { status: StepStatus::Failed, ..Outcome::default() });
                rows.iter_mut().for_each(|row| row.outcome.steps.clear());
                (reply["note"], reply["held"], reply["rows"]) = (note.into(), json!(held), json!(rows));
                return Ok(Output::json(reply));
            }
            // The whole is as good as its worst row, whose steps it shows.
            let worst = rows.iter().find(|row| row.outcome.status != StepStatus::Passed).or(rows.last());
            let outcome = worst.map(|row| row.outcome.clone()).unwrap_or_default();
            let is_plain = |row: &&mut rows::BatchRow| row.outcome.status == StepStatus::Passed;
            rows.iter_mut().filter(is_plain).for_each(|row| row.outcome.steps.retain(|step| step.repaired));
            (outcome, Some(rows))
        } else {
            (replay::run(cx, replays, &routine, &sets[0], options).await?, None)
        };
        outcome.status = if outcome.status == StepStatus::Passed { StepStatus::Passed } else { StepStatus::Failed };
        if let Some(name) = &self.name {
            drop(replay::note_last_run(cx, name, outcome.status, outcome.failure.as_ref()).await);
        }
        let mut reply = json!(outcome);
        if self.save_repairs {
            // The run has acted, so its result must not be lost to a full store.
            match replay::save_repairs(cx, &routine, &outcome).await {
                Ok(steps) => reply["savedRepairs"] = json!(steps),
                Err(problem) => reply["warnings"] = json!([format!("No repair was saved. {}", problem.message)]),
            }
        }
        if let Some(rows) = rows {
            reply["durationMs"] = rows.iter().map(|row| row.outcome.duration_ms).sum::<u64>().into();
            reply["rows"] = json!(rows);
        }
        Ok(Output::json(reply))
    }
}

impl Handle for ListRoutines {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (store, mut routines) = (&cx.ports().store, Vec::new());
        let visible = storage::list(&**store).await?.into_iter().filter(|it| visibility::check_routine(cx, it).is_ok());
        for Routine { name, description, params, steps, .. } in visible {
            let last: Option<LastRun> = store.load(&storage::last_run_key(&name), VERSION).await.unwrap_or_default();
            let last =
                last.map(|LastRun { at, status, reason, .. }| json!({ "at": at, "status": status, "reason": reason }));
            routines.push(json!({ "name": name, "description": description, "params": params, "steps": steps.len(), "lastRun": last }));
        }
        Ok(Output::json(json!({ "routines": routines })))
    }
}

impl Handle for GetRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let routine = storage::load(&*cx.ports().store, &self.name).await?;
        visibility::check_routine(cx, &routine)?;
        Ok(Output::json(json!(routine)))
    }
}

impl Handle for DeleteRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        storage::delete(&*cx.ports().store, &self.name).await?;
        Ok(Output::json(json!({ "deleted": self.name })).shown(Shown::Own))
    }
}
