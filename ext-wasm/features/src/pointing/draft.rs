//! The routine that a person is recording, from its first step until it is saved or thrown away.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::store::Write;
use tabroost_call::context::TabCx;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::{Code, Problem, Result};

use super::pick::{self, Handle};
use crate::recording::recorder::{self, ActiveRecording, Recorder};
use crate::recording::run::{self, Meaning, RecordingState, Run, RunHeader, StopReason};
use crate::routine::{self, Demonstration, Earlier, Routine, compile_after};
use crate::steps::action::Action;

const VERSION: u32 = 1;
const KEY: &str = "draft";
const LONGEST_SEC: f64 = 4.0 * 3600.0;
const MOST_STEPS: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Draft {
    version: u32,
    run_id: String,
    /// The parameters whose values are the same in every run.
    fixed: Vec<String>,
    /// For a routine that is recorded again from one of its steps.
    earlier: Option<Earlier>,
}

pub async fn load(recorder: &Recorder) -> Result<Option<Draft>> {
    let store = &*recorder.env.ports.store;
    let Some(draft) = store.load::<Draft>(KEY, VERSION).await? else { return Ok(None) };
    match run::storage::head(store, &draft.run_id).await {
        Err(problem) if problem.code == Code::NotFound => Ok(None),
        head => head.map(|_| Some(draft)),
    }
}

/// Fails while anything else is being recorded, or waits to be saved.
pub async fn check_free(recorder: &Recorder) -> Result<()> {
    let why = match (load(recorder).await?, recorder.live()) {
        (Some(_), _) => "Another recording is not saved yet. Save it or throw it away first.",
        (None, Some(_)) => "Something else is being recorded. Stop that first, by the red button on its page.",
        (None, None) => return Ok(()),
    };
    Err(Problem::new(Code::LimitExceeded, why))
}

pub async fn begin(cx: &TabCx, recorder: &Rc<Recorder>, earlier: Option<Earlier>) -> Result<()> {
    cx.in_time(pick::open_page(cx)).await?;
    let _turn = recorder.turn.turn().await;
    check_free(recorder).await?;
    let draft = Draft { version: VERSION, run_id: cx.ports().new_id("rt"), fixed: Vec::new(), earlier };
    draft.store(recorder).await?;
    let head = RunHeader {
        output_dir: format!("runs/{}", draft.run_id),
        id: draft.run_id,
        recording_id: cx.ports().uuid(),
        target_url: cx.tab.url(),
        tabs: vec![cx.tab.id],
        client: cx.client().id.clone(),
        max_duration_sec: LONGEST_SEC,
        max_interactions: MOST_STEPS,
        has_pictures: true,
        ..RunHeader::default()
    };
    recorder::begin(recorder, head).await.map(drop)
}

impl Draft {
    async fn store(&self, recorder: &Recorder) -> Result<()> {
        Ok(recorder.env.ports.store.write(vec![Write::put(KEY, self)]).await?)
    }

    pub fn live(&self, recorder: &Recorder) -> Result<Rc<ActiveRecording>> {
        let live = recorder.live().filter(|live| live.id == self.run_id);
        live.ok_or_else(|| Problem::new(Code::NotFound, "The recording has ended."))
    }

    /// The routine that it replaces.
    pub fn replaces(&self) -> Option<&str> {
        self.earlier.as_ref().map(|earlier| earlier.routine.name.as_str())
    }

    /// With every value as a parameter.
    fn compiled(&self, run: &Run, name: &str) -> Result<(Routine, Vec<String>)> {
        compile_after(Demonstration::of_run(run)?, name, self.earlier.as_ref())
    }

    /// Each step with the values that were given, and with the parameters that it is the first to use.
    pub async fn view(&self, recorder: &Recorder) -> Result<Value> {
        let run = match self.live(recorder) {
            Ok(live) => live.run.borrow().clone(),
            Err(_) => recorder::load(recorder, &self.run_id).await?,
        };
        // The person must still be able to undo the step, or to throw all away.
        let compiled = self.compiled(&run, KEY);
        let problem = compiled.as_ref().err().map(|problem| problem.message.clone());
        let (routine, mut warnings) = compiled.unwrap_or_default();
        warnings.retain(|_| run.steps.iter().any(|step| !step.is_left_out));
        let (shown, mut unused) = (routine.with_fixed(|_| true), routine.params.clone());
        let earlier = self.earlier.as_ref().map_or(0, |earlier| earlier.routine.steps.len());
        let mut kept = run.steps.iter().filter(|step| matches!(step.action, Action::ReadText { .. }));
        let steps = routine.steps.iter().zip(shown.steps).enumerate().map(|(at, (step, shown))| {
            let names = step.sources();
            let own = unused.extract_if(.., |param| names.contains(&param.name)).map(|param| {
                let is_fixed = self.fixed.contains(&param.name);
                json!({ "name": param.name, "secret": param.secret, "default": param.default, "isFixed": is_fixed })
            });
            let is_read = at >= earlier && matches!(step.action, Action::ReadText { .. });
            let text = is_read.then(|| kept.next()).flatten().map(|step| &step.meaning.copied);
            json!({ "text": text, "step": shown, "params": own.collect::<Value>(), "isEarlier": at < earlier })
        });
        let status = match run.head.status {
            RecordingState::Recording if run.head.is_paused => "paused",
            RecordingState::Recording => "recording",
            _ => "ended",
        };
        Ok(json!({
            "status": status,
            "steps": steps.collect::<Value>(),
            "warnings": warnings,
            "problem": problem,
            "tabs": run.head.tabs,
            "hasSteps": run.steps.iter().any(|step| !step.is_left_out),
            "wasCutOff": run.head.stop_reason.is_some_and(|reason| reason != StopReason::Manual),
            "replaces": self.replaces(),
        }))
    }

    pub async fn set_fixed(mut self, recorder: &Recorder, name: &str, is_fixed: bool) -> Result<()> {
        self.fixed.retain(|other| other != name);
        self.fixed.extend(is_fixed.then(|| name.to_owned()));
        self.store(recorder).await
    }

    /// Leaves out the last step, with the gestures that only led to it.
    pub async fn undo(mut self, recorder: &Recorder) -> Result<()> {
        let live = self.live(recorder)?;
        live.break_step().await;
        let run = live.run.borrow().clone();
        let listed = Demonstration::of_run(&run)?.steps;
        let is_listed =
            |at: &usize| listed.iter().any(|step| (step.at, &step.key) == (run.steps[*at].at, &run.steps[*at].key));
        let mut own = (0..run.steps.len()).rev().filter(|at| !run.steps[*at].is_left_out).filter(is_listed);
        live.leave_out_from(own.nth(1).map_or(0, |before| before + 1));
        let routine = self.compiled(&live.run.borrow(), KEY).ok();
        self.fixed.retain(|name| routine.as_ref().is_none_or(|(routine, _)| routine.param(name).is_some()));
        self.store(recorder).await
    }

    /// Adds a step that reads the element's text, or one that fails without that text.
    pub async fn add(&self, cx: &TabCx, recorder: &Recorder, handle: &Handle, keeps: bool) -> Result<()> {
        let (live, document) = (self.live(recorder)?, handle.document(cx).await?);
        let mut facts = pick::facts(cx, &document, handle.id, keeps).await?;
        let (target, record) = facts.target()?;
        let refusal = |why: &str| Err(Problem::new(Code::InvalidParam, why));
        if !recorder.records(cx.tab.id) {
            return refusal("This tab is not being recorded. Go back to the one that is.");
        } else if facts.text.contains(REDACTED) || live.knows_secret_in(&facts.text) {
            return refusal("That holds a secret, which a routine does not keep. Point at another text.");
        } else if !keeps && target.name().is_empty() {
            return refusal("That has no text to check. Point at some words.");
        }
        let label = format!("{}{}", target.column, target.after);
        let action = if keeps { Action::ReadText { target, output: String::new() } } else { Action::Wait { target } };
        let step = run::Step {
            label,
            meaning: Meaning { record, copied: facts.text, ..Meaning::default() },
            ..run::Step::new(cx.now(), action)
        };
        live.add_pointed(cx.tab.id, step).await;
        Ok(())
    }

    pub async fn finish(&self, recorder: &Recorder) -> Result<()> {
        let _turn = recorder.turn.turn().await;
        match self.live(recorder) {
            Ok(live) => live.stop(StopReason::Manual).await,
            Err(_) => recorder.store_ended().await,
        }
    }

    pub async fn routine(&self, recorder: &Recorder, name: &str) -> Result<Routine> {
        self.finish(recorder).await?;
        let run = recorder::load(recorder, &self.run_id).await?;
        let mut routine = self.compiled(&run, name)?.0.with_fixed(|name| self.fixed.iter().any(|own| own == name));
        run.head.shortfall().inspect(|why| routine.description = (*why).to_owned());
        Ok(routine)
    }

    /// Deletes the recording, and the pictures that no routine uses.
    pub async fn discard(self, recorder: &Recorder) -> Result<()> {
        self.finish(recorder).await?;
        let (store, _turn) = (&*recorder.env.ports.store, recorder.turn.turn().await);
        run::storage::delete(store, &self.run_id).await?;
        store.write(vec![Write::Delete(KEY.to_owned())]).await?;
        drop(routine::pictures::sweep(store).await);
        Ok(())
    }
}
