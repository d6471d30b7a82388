use std::collections::BTreeMap;

use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::routines::{DeleteRoutine, GetRoutine, ListRoutines, RunRoutine, SaveRoutine};
use tabroost_protocol::compact::Gather;

use super::prelude::*;
use crate::forms::upload::read_files;
use crate::resident::recorder;
use crate::resident::replay::{self, LastRun, Options, Status, rows};
use crate::resident::routine::template::{self, Values};
use crate::resident::routine::{Demonstration, Routine, VERSION, compile, storage};
use crate::resident::step::Action;

async fn from_run(cx: &Cx, id: &str, name: &str) -> Result<(Routine, Vec<String>)> {
    compile(Demonstration::of_run(&recorder::load(&cx.app, id).await?)?, name)
}

impl Handle for SaveRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (mut routine, warnings) = match (self.run_id, self.session, self.routine) {
            (Some(id), None, None) => from_run(cx, &id, &self.name).await?,
            (None, Some(session), None) => compile(Demonstration::of_session(&session)?, &self.name)?,
            (None, None, Some(document)) => (Routine::parse(document, &self.name)?, Vec::new()),
            _ => return Err(Problem::invalid("runId", "or `session` or `routine` is required, and only one of them.")),
        };
        routine.description = self.description.unwrap_or(routine.description);
        storage::save(&*cx.ports().store, &routine).await?;
        Ok(Output::json(
            json!({ "name": routine.name, "params": routine.params, "steps": routine.steps, "warnings": warnings }),
        ))
    }
}

fn plain(values: BTreeMap<String, Scalar>) -> Values {
    values.into_iter().map(|(name, value)| (name, value.0)).gather()
}

/// A file that is not there must stop the run before its first step, not in the middle of a form.
async fn check_files(cx: &Cx, routine: &Routine, from_step: usize, sets: &[Values]) -> Result<()> {
    let files = routine.steps.iter().skip(from_step).flat_map(|step| match &step.action {
        Action::Upload { files, .. } => files.as_slice(),
        _ => &[],
    });
    let mut paths: Vec<_> = files.flat_map(|file| sets.iter().map(|values| template::fill(file, values))).collect();
    paths.dedup();
    read_files(cx, &paths, false).await.map(drop)
}

impl Handle for RunRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let routine = match (&self.name, &self.run_id) {
            (Some(name), None) => storage::load(&*cx.ports().store, name).await?,
            (None, Some(id)) => from_run(cx, id, id).await?.0,
            _ => return Err(Problem::invalid("name", "or `runId` is required, and only one of them.")),
        };
        if self.save_repairs {
            if self.name.is_none() || self.rows.is_some() {
                return Err(Problem::invalid(
                    "saveRepairs",
                    "needs a saved routine's `name`, and cannot go with `rows`.",
                ));
            }
            crate::dispatch::admit(cx, <SaveRoutine as tabroost_protocol::Command>::SPEC)?;
        }
        let (params, from_step) = (plain(self.params), self.from_step);
        let options = Options { tab: self.tab_id, from_step, keeps_failed_tab: true, relocates: self.save_repairs };
        routine.know(&params, "params")?;
        let of_row = |(index, row)| {
            routine.values(&params.clone().into_iter().chain(plain(row)).gather(), from_step, &format!("rows[{index}]"))
        };
        let has_rows = self.rows.is_some();
        let sets = match self.rows {
            Some(_) if from_step > 0 => {
                return Err(Problem::invalid("fromStep", "cannot go with `rows`. Resume one row with `params`."));
            }
            Some(rows) => rows.into_iter().enumerate().map(of_row).collect::<Result<Vec<_>>>()?,
            None => vec![routine.values(&params, from_step, "params")?],
        };
        check_files(cx, &routine, from_step, &sets).await?;

        let (mut outcome, rows) = if has_rows {
            let mut rows = rows::run(cx, &routine, &sets, options, self.restart).await?;
            // The whole is as good as its worst row, whose steps it shows.
            let worst = rows.iter().find(|row| row.outcome.status != Status::Passed).or(rows.last());
            let outcome = worst.map(|row| row.outcome.clone()).unwrap_or_default();
            let is_plain = |row: &&mut rows::Row| row.outcome.status == Status::Passed;
            rows.iter_mut().filter(is_plain).for_each(|row| row.outcome.steps.retain(|step| step.repaired));
            (outcome, Some(rows))
        } else {
            (replay::run(cx, &routine, &sets[0], options).await?, None)
        };
        outcome.status = if outcome.status == Status::Passed { Status::Passed } else { Status::Failed };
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
        for Routine { name, description, params, steps, .. } in storage::list(&**store).await? {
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
        Ok(Output::json(json!(storage::load(&*cx.ports().store, &self.name).await?)))
    }
}

impl Handle for DeleteRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        storage::delete(&*cx.ports().store, &self.name).await?;
        Ok(Output::json(json!({ "deleted": self.name })).shown(Shown::Own))
    }
}
