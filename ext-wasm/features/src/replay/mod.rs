//! Runs a routine. Each step goes through the dispatcher, so the caller's policy holds, and no client need be there:
//! see `Caller::background`.

mod act;
mod locate;
mod read;
pub mod rows;
mod running;
pub mod sent;
mod step;
mod verify;

pub use running::Replays;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_base::json::is_default;
use tabroost_base::output::Output;
use tabroost_base::store::Write;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::replies::{SnapshotText, unless_masked};
use tabroost_protocol::{Code, Invoke, Problem, Result};

use self::step::{Replayer, RunState};
use crate::recording::secrets::Secrets;
use crate::routine::{Routine, storage};
use crate::steps::action::{Action, Locators};
use crate::steps::template;
use crate::steps::template::Values;

const SNAPSHOT_MS: u32 = 3000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Without one, the run opens a tab in the background and closes it afterwards.
    pub tab: Option<TabId>,
    pub from_step: usize,
    /// Leave the run's own tabs open if it fails, so that it can be resumed.
    pub keeps_failed_tab: bool,
    /// Find new locators for the elements that only moved, for [`save_repairs`].
    pub relocates: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Passed,
    Failed,
    #[default]
    Skipped,
    /// A row that was running when the run was cut off.
    InDoubt,
}

/// What came of a run. It holds none of the run's secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Outcome {
    pub status: StepStatus,
    pub steps: Vec<StepOutcome>,
    pub outputs: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The tab of the last step, if it is still open.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "unless_masked")]
    pub tab_id: Option<TabId>,
    #[serde(deserialize_with = "unless_masked")]
    pub duration_ms: u64,
    /// New locators, by the index of a step whose element had only moved.
    #[serde(skip)]
    pub locators: Vec<(usize, Locators)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StepOutcome {
    pub index: usize,
    pub action: String,
    pub status: StepStatus,
    #[serde(skip_serializing_if = "is_default")]
    pub repaired: bool,
    /// What had changed about the element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repair: Option<String>,
    #[serde(deserialize_with = "unless_masked")]
    pub duration_ms: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub step: usize,
    pub action: String,
    pub code: Code,
    pub reason: String,
    /// Whether the step's input was sent. If so, resuming from this step does it again.
    pub acted: bool,
    pub snapshot: String,
}

/// How a saved routine's last run went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    pub version: u32,
    pub at: String,
    pub status: StepStatus,
    pub reason: Option<String>,
}

struct Run<'a> {
    caller: &'a Caller,
    routine: &'a Routine,
    values: &'a Values,
    state: RunState,
}

/// The key in session storage of the tabs of a routine's failed run.
fn failed_tabs(routine: &Routine) -> String {
    format!("failed:{}", routine.name)
}

/// The tabs in which a run starts, and what closes them if they are its own.
async fn starting_tabs(
    caller: &Caller,
    routine: &Routine,
    options: Options,
) -> Result<(Vec<TabId>, Option<BackgroundTab>)> {
    let opens_page = matches!(routine.steps[options.from_step].action, Action::Navigate { .. });
    let mut left: (Vec<TabId>, bool) = Default::default();
    if options.from_step > 0 {
        let key = failed_tabs(routine);
        left = Deserialize::deserialize(&caller.browser().call("storage.session.get", json!([key])).await?[&key])
            .unwrap_or_default();
    }
    match options.tab {
        Some(tab) if left.0.contains(&tab) => Ok((left.0, None)),
        Some(tab) => caller.browser().tab_info(tab).await.map(|_| (vec![tab], None)),
        None if !left.0.is_empty() && caller.browser().tab_info(left.0[0]).await.is_ok() => {
            let own = left.1.then(|| BackgroundTab::take_over(caller, left.0[0]));
            own.iter().for_each(|own| left.0.iter().for_each(|id| own.include(*id)));
            Ok((left.0, own))
        }
        None if opens_page || options.from_step == 0 => {
            BackgroundTab::open(caller).await.map(|own| (vec![own.id], Some(own)))
        }
        None => Err(Problem::invalid(
            "tabId",
            "is required with `fromStep`, as no failed run of this routine has left its tab open.",
        )),
    }
}

/// `values` come from [`Routine::values`]. A step that fails is an outcome, not an error.
pub async fn run(
    caller: &Caller,
    replays: &Replays,
    routine: &Routine,
    values: &Values,
    options: Options,
) -> Result<Outcome> {
    if options.from_step >= routine.steps.len() {
        return Err(Problem::invalid("fromStep", format!("must be from 0 to {}.", routine.steps.len() - 1)));
    }
    let (ports, started, _keep_alive) = (caller.ports(), caller.now(), caller.env.keep_alive());
    let _running = replays.enter(&routine.name);
    let (tabs, own_tab) = starting_tabs(caller, routine, options).await?;
    let state = RunState::begin(caller, tabs, own_tab, options.relocates).await?;
    let mut run = Run { caller, routine, values, state };
    let mut outcome = run.play(options.from_step).await;
    let are_own = run.state.own_tab.is_some();
    let keeps = outcome.failure.is_some() && options.keeps_failed_tab;
    run.state.own_tab.take_if(|_| keeps).into_iter().for_each(BackgroundTab::keep);
    let stays_open = run.state.own_tab.is_none();
    outcome.tab_id = outcome.tab_id.filter(|_| stays_open);
    let is_resumable = outcome.failure.is_some() && stays_open;
    ports.remember(
        &failed_tabs(routine),
        if is_resumable { json!([*run.state.tabs.borrow(), are_own]) } else { Value::Null },
    );
    outcome.duration_ms = (caller.now() - started) as u64;
    run.hide_secrets(&mut outcome);
    Ok(outcome)
}

/// Notes how a saved routine's run went, for `list_routines`.
pub async fn note_last_run(caller: &Caller, name: &str, status: StepStatus, failure: Option<&Failure>) -> Result<()> {
    let reason = failure.map(|failure| tabroost_privacy::redact::text(&failure.reason).into_owned());
    let last = LastRun { version: crate::routine::VERSION, at: tabroost_base::text::iso(caller.now()), status, reason };
    Ok(caller.ports().store.write(vec![Write::put(storage::last_run_key(name), &last)]).await?)
}

/// Stores the locators that a run of `routine` found, and gives their steps. An edit made meanwhile wins.
pub async fn save_repairs(caller: &Caller, routine: &Routine, outcome: &Outcome) -> Result<Vec<usize>> {
    let (store, mut document) = (&*caller.ports().store, json!(routine));
    if outcome.status != StepStatus::Passed || json!(storage::load(store, &routine.name).await?) != document {
        return Ok(Vec::new());
    }
    for (index, locators) in &outcome.locators {
        document["steps"][index]["target"]["locators"] = json!(locators);
    }
    storage::save(store, &Routine::parse(document, &routine.name)?).await?;
    Ok(outcome.locators.iter().map(|(index, _)| *index).collect())
}

impl Run<'_> {
    async fn play(&self, from_step: usize) -> Outcome {
        let mut outcome = Outcome { status: StepStatus::Passed, ..Outcome::default() };
        let (steps, defaults, mut values) = (&self.routine.steps, self.routine.defaults(), self.values.clone());
        for (index, step) in steps.iter().enumerate() {
            let mut done = StepOutcome { index, action: step.action.name(), ..StepOutcome::default() };
            if index >= from_step && outcome.failure.is_none() {
                let (started, next) = (self.caller.now(), steps.get(index + 1));
                outcome.tab_id = self.state.tabs.borrow().get(step.tab).copied();
                let mut played = Replayer::new(self.caller, &self.state, &values, &defaults).play(step, next).await;
                if let (Ok(status), None) = (&played.status, next) {
                    played.status = self.state.end(self.caller).await.map(|()| *status);
                }
                let texts =
                    played.outputs.iter().filter_map(|(name, it)| Some((name.clone(), it.as_str()?.to_owned())));
                values.extend(texts);
                outcome.outputs.extend(played.outputs);
                outcome.locators.extend(played.locators.map(|locators| (index, locators)));
                match played.status {
                    Ok(status) => {
                        (done.status, done.repaired, done.repair) = (status, played.repair.is_some(), played.repair)
                    }
                    Err(problem) => {
                        (done.status, outcome.status) = (StepStatus::Failed, StepStatus::Failed);
                        outcome.failure = Some(Failure {
                            step: index,
                            action: done.action.clone(),
                            code: problem.code,
                            acted: played.acted || problem.code == Code::OutcomeUnknown,
                            reason: problem.into_message(),
                            snapshot: self.snapshot(outcome.tab_id).await,
                        });
                    }
                }
                done.duration_ms = (self.caller.now() - started) as u64;
            }
            outcome.steps.push(done);
        }
        outcome
    }

    async fn snapshot(&self, tab: Option<TabId>) -> String {
        let Some(tab) = tab else { return String::new() };
        match self.caller.run(Snapshot::defaults().in_tab(tab).within(SNAPSHOT_MS)).await.and_then(Output::read) {
            Ok(SnapshotText { snapshot, .. }) => snapshot,
            Err(problem) => problem.into_message(),
        }
    }

    fn hide_secrets(&self, outcome: &mut Outcome) {
        let mut secrets = Secrets::default();
        let given =
            self.routine.params.iter().filter(|param| param.secret).filter_map(|param| self.values.get(&param.name));
        given.for_each(|value| secrets.learn_typed(value, ""));
        let is_public =
            |text: &str| secrets.without_known(text) == text && tabroost_privacy::redact::text(text) == text;
        outcome.locators.retain(|(_, locators)| locators.rails().all(|(_, locator)| is_public(locator)));
        let mut hide = |text: &mut String| *text = secrets.without_known(text);
        outcome.failure.iter_mut().flat_map(|failure| [&mut failure.reason, &mut failure.snapshot]).for_each(&mut hide);
        outcome.steps.iter_mut().filter_map(|step| step.repair.as_mut()).for_each(&mut hide);
        outcome.outputs.values_mut().for_each(|output| template::each_string(output, &mut hide));
    }
}
