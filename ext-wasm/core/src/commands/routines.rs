use tabroost_base::text::iso;
use tabroost_features::recording::journal::{Journals, Wish};
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::replay::LastRun;
use tabroost_features::routine::{Demonstration, Routine, VERSION, compile, pictures, storage, versions};
use tabroost_features::visibility;
use tabroost_protocol::commands::routines::{
    DeleteRoutine, GetRoutine, ListRoutineVersions, ListRoutines, RestoreRoutine, SaveRoutine,
};

use super::prelude::*;

/// A deleted routine may be saved again, so its pictures stay for this long.
const UNDO_MS: f64 = 120_000.0;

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

pub(super) async fn from_run(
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
    type State = (Rc<Recorder>, Rc<Journals>);

    async fn run(self, cx: &Cx, (recorder, journals): &Self::State) -> Result<Output> {
        let mut left_out = None;
        let (mut routine, warnings) = match (&self.run_id, self.session, self.routine) {
            (None, None, None) => {
                let mut job =
                    journals.job(cx, Wish { last_actions: self.last_actions, takes_part: self.partial }).await?;
                left_out = Some(std::mem::take(&mut job.left_out));
                let (routine, warnings) = compile(Demonstration::of_job(job), &self.name)?;
                visibility::check_routine(cx, &routine).map(|()| (routine, warnings))?
            }
            _ if self.last_actions.is_some() => {
                return Err(Problem::invalid("lastActions", "cannot go with `runId`, `session` or `routine`."));
            }
            (Some(id), None, None) => from_run(cx, recorder, id, &self.name, self.partial).await?,
            (None, Some(session), None) => whole(Demonstration::of_session(&session)?, &self.name, self.partial)?,
            (None, None, Some(document)) => (Routine::parse(document, &self.name)?, Vec::new()),
            _ => {
                return Err(Problem::invalid("runId", "or `session` or `routine` may be given, but only one of them."));
            }
        };
        routine.description = self.description.unwrap_or(routine.description);
        let replaced = storage::save(&*cx.ports().store, &routine, cx.now()).await?;
        if let Some(id) = &self.run_id {
            recorder::mark_saved(recorder, id).await?;
        }
        let mut reply =
            json!({ "name": routine.name, "params": routine.params, "steps": routine.steps, "warnings": warnings });
        replaced.into_iter().for_each(|id| reply["replacedVersionId"] = id.into());
        let Some(left_out) = left_out else { return Ok(Output::json(reply)) };
        journals.mark_saved(&cx.client().id);
        // The agent knows its job, so each step's first words do.
        reply["steps"] = routine.steps.iter().map(|step| step.action.in_words()).collect();
        reply["leftOut"] = left_out.into();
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
            let last = last.map(|LastRun { at, status, step, reason, picture_id, .. }| {
                let mut last = json!({ "at": at, "status": status, "reason": reason });
                step.into_iter().for_each(|step| last["step"] = step.into());
                picture_id.into_iter().for_each(|id| last["pictureId"] = id.into());
                last
            });
            routines.push(json!({ "name": name, "description": description, "params": params, "steps": steps.len(), "lastRun": last }));
        }
        Ok(Output::json(json!({ "routines": routines })))
    }
}

impl Handle for GetRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let routine = match self.version_id.as_deref() {
            None => storage::load(&*cx.ports().store, &self.name).await?,
            id => versions::load(&*cx.ports().store, &self.name, id).await?,
        };
        visibility::check_routine(cx, &routine)?;
        Ok(Output::json(json!(routine)))
    }
}

impl Handle for ListRoutineVersions {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (store, mut listed) = (&*cx.ports().store, Vec::new());
        visibility::check_routine(cx, &storage::load(store, &self.name).await?)?;
        for id in versions::ids(store, &self.name).await? {
            let routine = versions::load(store, &self.name, Some(&id)).await.ok();
            let Some(routine) = routine.filter(|it| visibility::check_routine(cx, it).is_ok()) else { continue };
            let (at, steps) = (iso(versions::replaced_at(&id)), routine.steps.len());
            listed
                .push(json!({ "versionId": id, "replacedAt": at, "description": routine.description, "steps": steps }));
        }
        Ok(Output::json(json!({ "versions": listed })))
    }
}

impl Handle for RestoreRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let store = &*cx.ports().store;
        let routine = versions::load(store, &self.name, self.version_id.as_deref()).await?;
        visibility::check_routine(cx, &routine)?;
        let replaced = storage::save(store, &routine, cx.now()).await?;
        Ok(Output::json(json!({ "name": routine.name, "steps": routine.steps.len(), "replacedVersionId": replaced })))
    }
}

impl Handle for DeleteRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        storage::delete(&*cx.ports().store, &self.name).await?;
        let ports = cx.ports().clone();
        cx.ports().spawn(async move {
            ports.runtime.sleep(UNDO_MS).await;
            drop(pictures::sweep(&*ports.store).await);
        });
        Ok(Output::json(json!({ "deleted": self.name })).shown(Shown::Own))
    }
}
