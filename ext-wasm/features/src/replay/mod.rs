//! Runs a routine. Each step goes through the dispatcher, so the caller's policy holds, and no client need be there:
//! see `Caller::background`.

mod act;
mod decide;
mod derive;
mod dry;
pub mod files;
mod flow;
pub mod input;
pub(crate) mod lists;
mod locate;
mod loops;
pub mod pictures;
mod read;
pub mod results;
mod resume;
pub mod rows;
mod running;
mod scope;
pub mod sent;
mod step;
mod verify;
pub mod watched;

use futures::FutureExt;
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

use self::flow::{Halt, Run};
use self::resume::Progress;
use self::scope::Scope;
use self::step::RunState;
use crate::routine::{Program, Routine, storage};
use crate::steps::action::Locators;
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
    /// Stop before the first write.
    pub is_dry: bool,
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
    /// The paths of those that it saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Where a dry run stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<String>,
    /// The tab of the last step, if it is still open.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "unless_masked")]
    pub tab_id: Option<TabId>,
    #[serde(deserialize_with = "unless_masked")]
    pub duration_ms: u64,
    /// New locators, by the index of a step whose element had only moved.
    #[serde(skip)]
    pub locators: Vec<(usize, Locators)>,
    /// Whether it got as far as a step that may change something on the site.
    #[serde(skip)]
    pub may_have_sent: bool,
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
    /// What a flow step came to, such as `3 items` or `else`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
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
    /// For `get_picture`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture_id: Option<String>,
    /// The path of a copy, for a client.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
}

/// How a saved routine's last run went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LastRun {
    pub version: u32,
    pub at: String,
    pub status: StepStatus,
    pub step: Option<usize>,
    pub reason: Option<String>,
    pub picture_id: Option<String>,
}

/// `values` come from [`Routine::values`]. A step that fails is an outcome, not an error.
pub async fn run(
    caller: &Caller,
    replays: &Replays,
    program: &Program,
    values: &Values,
    options: Options,
) -> Result<Outcome> {
    let routine = &program.main;
    if options.from_step >= routine.steps.len() {
        return Err(Problem::invalid("fromStep", format!("must be from 0 to {}.", routine.steps.len() - 1)));
    }
    let (started, _keep_alive, _running) = (caller.now(), caller.env.keep_alive(), replays.enter(&routine.name));
    let (Progress { tabs, read, unfinished, .. }, own_tab) = resume::start(caller, routine, options).await?;
    let mut run = Run::new(caller, program, RunState::begin(caller, tabs, own_tab, options.relocates).await?, options);
    let mut scope = run.scope(routine, values.clone());
    (scope.read, run.unfinished) = (read, unfinished);
    let mut outcome = play(replays, &mut run, &mut scope, options).boxed_local().await;

    let are_own = run.state.own_tab.is_some();
    let keeps = outcome.failure.is_some() && options.keeps_failed_tab;
    run.state.own_tab.take_if(|_| keeps).into_iter().for_each(BackgroundTab::keep);
    let stays_open = run.state.own_tab.is_none();
    outcome.tab_id = outcome.tab_id.filter(|_| stays_open);
    if !options.is_dry {
        let (tabs, read, unfinished) = (run.state.tabs.borrow().clone(), scope.read, run.unfinished.take());
        let progress = Progress { tabs, are_own, read, unfinished, is_lost: false };
        resume::note(caller, routine, (outcome.failure.is_some() && stays_open).then_some(progress));
    }
    outcome.duration_ms = (caller.now() - started) as u64;
    hide_secrets(&run, &mut outcome);
    Ok(outcome)
}

/// The routine's own steps, which are those that an outcome lists.
async fn play<'a>(replays: &Replays, run: &mut Run<'a>, scope: &mut Scope<'a>, options: Options) -> Outcome {
    let (caller, steps) = (run.caller, &scope.routine.steps);
    let mut outcome = Outcome { status: StepStatus::Passed, ..Outcome::default() };
    for (index, step) in steps.iter().enumerate() {
        let mut entry = StepOutcome { index, action: step.action.name(), ..StepOutcome::default() };
        if index >= options.from_step && outcome.failure.is_none() && outcome.dry_run.is_none() {
            let (started, next) = (caller.now(), steps.get(index + 1));
            run.index = index;
            replays.tell(&scope.routine.name, |watched| watched.step = index);
            let mut result = run.step(scope, step, next).await;
            if let (Ok(_), None) = (&result, next)
                && let Err(problem) = run.state.end(caller).await
            {
                result = Err(Halt::Failed { problem, acted: true });
            }
            match result {
                Ok(done) => {
                    (entry.status, entry.repaired) = (done.status, done.repair.is_some());
                    (entry.repair, entry.note) = (done.repair, done.note);
                    outcome.locators.extend(done.locators.map(|locators| (index, locators)));
                }
                Err(Halt::BeforeWrite(why)) => outcome.dry_run = Some(format!("Stopped at step {index}. {why}")),
                Err(Halt::Failed { problem, acted }) => {
                    (entry.status, outcome.status) = (StepStatus::Failed, StepStatus::Failed);
                    outcome.failure = Some(Failure {
                        step: index,
                        action: entry.action.clone(),
                        code: problem.code,
                        reason: problem.into_message(),
                        acted,
                        snapshot: snapshot(caller, run.tab).await,
                        picture_id: pictures::keep(caller, run.tab, &run.secrets).await,
                        picture: None,
                    });
                }
            }
            entry.duration_ms = (caller.now() - started) as u64;
        }
        outcome.steps.push(entry);
    }
    if options.is_dry && outcome.failure.is_none() {
        outcome.dry_run.get_or_insert_with(|| "Ran to the end, as no step writes.".to_owned());
    }
    (outcome.outputs, outcome.files) = (std::mem::take(&mut scope.outputs), std::mem::take(&mut run.files));
    (outcome.tab_id, outcome.may_have_sent) = (run.tab, run.sendings > 0);
    outcome
}

/// Notes how a saved routine's run went, for `list_routines`.
pub async fn note_last_run(caller: &Caller, name: &str, status: StepStatus, failure: Option<&Failure>) -> Result<()> {
    let reason = failure.map(|failure| tabroost_privacy::redact::text(&failure.reason).into_owned());
    let (at, picture_id) = (tabroost_base::text::iso(caller.now()), failure.and_then(|it| it.picture_id.clone()));
    let step = failure.map(|failure| failure.step);
    let last = LastRun { version: crate::routine::VERSION, at, status, step, reason, picture_id };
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
    storage::save(store, &Routine::parse(document, &routine.name)?, caller.now()).await?;
    Ok(outcome.locators.iter().map(|(index, _)| *index).collect())
}

async fn snapshot(caller: &Caller, tab: Option<TabId>) -> String {
    let Some(tab) = tab else { return String::new() };
    match caller.run(Snapshot::defaults().in_tab(tab).within(SNAPSHOT_MS)).await.and_then(Output::read) {
        Ok(SnapshotText { snapshot, .. }) => snapshot,
        Err(problem) => problem.into_message(),
    }
}

fn hide_secrets(run: &Run, outcome: &mut Outcome) {
    let secrets = run.known_secrets();
    let is_public = |text: &str| secrets.without_known(text) == text && tabroost_privacy::redact::text(text) == text;
    outcome.locators.retain(|(_, locators)| locators.rails().all(|(_, locator)| is_public(locator)));
    let mut hide = |text: &mut String| *text = secrets.without_known(text);
    outcome.failure.iter_mut().flat_map(|failure| [&mut failure.reason, &mut failure.snapshot]).for_each(&mut hide);
    outcome.steps.iter_mut().filter_map(|step| step.repair.as_mut()).chain(&mut outcome.dry_run).for_each(&mut hide);
    outcome.outputs.values_mut().for_each(|output| template::each_string(output, &mut hide));
}
