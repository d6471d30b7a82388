//! Records one run at a time, from the page's messages and the debugger's events, whether or not a client is there.

mod agent;
mod effects;
mod events;
mod lifecycle;
mod messages;
mod picturing;
mod reported;
pub mod spare_route;
mod states;
mod steering;
mod traffic;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub use agent::log_call;
pub use events::{on_debugger_event, on_tabs_changed};
pub use lifecycle::{begin, knows_tabs_of, restore};
use serde_json::{Value, json};
use tabroost_base::sync::{Queue, Signal};
use tabroost_call::context::{Env, KeepAlive};
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::Acknowledge;
use tabroost_page::tab::{Dialog, Tab};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::{Code, Problem, Result};

use super::limits;
use super::run::{Part, RecordingState, Run, RunHeader, Step, StopReason, storage};
use super::secrets::{Secrets, may_begin_card_number};
use crate::steps::action::Action;
use crate::steps::identity::Stage;

/// The key in session storage of what a later run of the worker needs to go on. Chrome keeps that in memory only, and
/// empties it when the browser closes.
const MEMORY: &str = "recording";
/// The key there of the pages' steps that the store does not have yet. A page that is left cannot send them again.
const UNSTORED: &str = "recording:unstored";
/// The name under which the recorder keeps tabs attached.
const HOLDER: &str = "recorder";
const FLUSH_MS: f64 = 20.0;
const RETRY_MS: f64 = 1000.0;
const SWEEP_MS: f64 = 500.0;
const CAPS_MS: f64 = 5000.0;

pub struct Recorder {
    pub env: Rc<Env>,
    live: RefCell<Option<Rc<ActiveRecording>>>,
    /// A run that has stopped, until the store has all of it.
    ended: RefCell<Option<Rc<ActiveRecording>>>,
    /// Held while a run starts, stops or is deleted.
    pub turn: Queue,
}

impl Recorder {
    pub fn new(env: Rc<Env>) -> Rc<Self> {
        let (live, ended, turn) = Default::default();
        Rc::new(Self { env, live, ended, turn })
    }
}

impl Recorder {
    pub fn live(&self) -> Option<Rc<ActiveRecording>> {
        self.live.borrow().clone()
    }

    pub fn records(&self, tab: TabId) -> bool {
        self.live().is_some_and(|live| live.run.borrow().head.tabs.contains(&tab))
    }

    /// Stores the rest of the run that stopped last. Hold the turn.
    pub async fn store_ended(&self) -> Result<()> {
        let Some(live) = self.ended.borrow().clone() else { return Ok(()) };
        live.flush().await?;
        live.env.ports.remember(MEMORY, Value::Null);
        live.make_room().await;
        live.flush().await?;
        self.ended.take();
        Ok(())
    }

    /// As `get_recording_status` replies.
    pub fn status(&self) -> Value {
        let Some(live) = self.live() else { return json!({ "active": false }) };
        let Run { head, visits, .. } = &*live.run.borrow();
        json!({
            "active": true,
            "sessionId": head.recording_id,
            "durationSec": ((live.now() - head.started_at) / 1000.0) as u64,
            "pageCount": visits.len(),
            "interactionCount": head.interactions,
            "currentPageUrl": visits.last().map(|visit| &visit.url),
        })
    }
}

/// A run as it is now, even while it is being recorded. All of it is in the store, unless its `last_error` says why not.
pub async fn load(recorder: &Recorder, id: &str) -> Result<Run> {
    let _turn = recorder.turn.turn().await;
    let unstored = recorder.live().or_else(|| recorder.ended.borrow().clone());
    let Some(live) = unstored.filter(|live| live.id == id) else {
        return storage::load(&*recorder.env.ports.store, id).await;
    };
    let mut run = live.run.borrow().clone();
    run.head.last_error = live.flush().await.err().map(|problem| problem.into_message());
    Ok(run)
}

/// Lets a run be evicted, now that it has served its purpose. One that is still recording may yet get more.
pub async fn mark_saved(recorder: &Recorder, id: &str) -> Result<()> {
    let _turn = recorder.turn.turn().await;
    let head = storage::head(&*recorder.env.ports.store, id).await?;
    if head.status == RecordingState::Recording {
        return Ok(());
    }
    storage::save_head(&*recorder.env.ports.store, RunHeader { is_saved: true, ..head }).await
}

/// The run that is being recorded.
pub struct ActiveRecording {
    pub id: String,
    pub run: RefCell<Run>,
    env: Rc<Env>,
    recorder: Rc<Recorder>,
    secrets: RefCell<Secrets>,
    watches: RefCell<HashMap<TabId, Watch>>,
    /// What the store does not have yet.
    dirty: RefCell<BTreeSet<Part>>,
    /// The messages behind the steps among those, each with its tab.
    unstored: RefCell<Vec<(TabId, String)>>,
    /// The number of the last message of each document.
    heard: RefCell<BTreeMap<String, u32>>,
    /// The records of the documents with the latest steps, oldest first.
    stages: RefCell<Vec<(String, Stage)>>,
    /// The values of the latest secret steps, by their keys.
    typed: RefCell<Vec<(String, String)>>,
    /// The tab whose last step lacks an up-to-date picture.
    unpictured: Cell<Option<TabId>>,
    picturing: Queue,
    /// The latest pictures, each with the text of its page.
    pictured: RefCell<Vec<(String, String)>>,
    /// Bodies and pages that are being read.
    tracked_tasks: Cell<usize>,
    /// How much it holds besides its steps.
    bytes: Cell<usize>,
    changed: Signal,
    /// A flush that fails takes its parts back, so none may overtake it.
    flushing: Queue,
    _keep_alive: KeepAlive,
}

/// What is going on in one of the run's tabs.
#[derive(Default)]
struct Watch {
    navigating: events::Navigating,
    traffic: traffic::Seen,
    said: super::said::Said,
    /// The agent's call that is running.
    call: Option<usize>,
    dialog: Option<Dialog>,
}

impl ActiveRecording {
    fn now(&self) -> f64 {
        self.env.ports.now()
    }

    /// Why another recording cannot start.
    pub fn in_the_way(&self) -> Problem {
        let message = match self.run.borrow().head.is_session {
            true => "A session is being recorded. End it with stop_recording.".to_owned(),
            false => format!("The training run {} is recording. End it with robot_training_stop.", self.id),
        };
        Problem::new(Code::LimitExceeded, message)
    }

    fn is_recording(&self) -> bool {
        self.run.borrow().head.status == RecordingState::Recording
    }

    /// Those that are still attached.
    fn tabs(&self) -> Vec<Rc<Tab>> {
        self.run.borrow().head.tabs.iter().filter_map(|id| self.env.tabs.get(*id)).collect()
    }

    fn place_of(&self, tab: TabId) -> Option<usize> {
        self.run.borrow().head.tabs.iter().position(|id| *id == tab)
    }

    fn watch<T>(&self, tab: TabId, with: impl FnOnce(&mut Watch) -> T) -> T {
        with(self.watches.borrow_mut().entry(tab).or_default())
    }

    /// The page that the tab shows.
    fn visit_of(&self, tab: TabId) -> usize {
        let (place, run) = (self.place_of(tab), self.run.borrow());
        run.visits.iter().rposition(|visit| Some(visit.tab) == place).unwrap_or_default()
    }

    fn last_step_in(&self, tab: TabId) -> Option<usize> {
        let place = self.place_of(tab);
        self.run.borrow().steps.iter().rposition(|step| Some(step.tab) == place)
    }

    fn touch(&self, part: Part) {
        self.dirty.borrow_mut().insert(part);
        self.changed.notify();
    }

    fn warn(&self, warning: &str) {
        let warnings = &mut self.run.borrow_mut().head.warnings;
        if !warnings.iter().any(|known| known == warning) {
            warnings.push(warning.to_owned());
        }
    }

    fn edit_step(&self, index: usize, edit: impl FnOnce(&mut Step)) {
        let step = &mut self.run.borrow_mut().steps[index];
        edit(step);
        if step.is_left_out {
            step.blank();
        }
        self.secrets.borrow().step(step);
        self.touch(Part::Step(index));
    }

    /// Fills in where the step happened and who did it. `None` if the run has all that it may hold.
    fn add_step(self: &Rc<Self>, tab: TabId, step: Step) -> Option<usize> {
        let call =
            self.watch(tab, |watch| watch.call).filter(|call| self.run.borrow().calls[*call].at <= step.at + 2.0);
        if call.is_none() && !self.count_interaction() {
            return None;
        }
        let step =
            Step { tab: self.place_of(tab)?, visit: self.visit_of(tab), call, is_left_out: self.is_paused(), ..step };
        self.touch_last_step();
        let index = self.run.borrow().steps.len();
        self.run.borrow_mut().steps.push(step);
        self.edit_step(index, |_| {});
        Some(index)
    }

    /// Whether there was room for it. The last one that fits stops the run.
    fn count_interaction(self: &Rc<Self>) -> bool {
        let head = &mut self.run.borrow_mut().head;
        if head.interactions >= head.max_interactions {
            return false;
        }
        head.interactions += 1;
        if head.interactions == head.max_interactions {
            self.stop_soon(StopReason::MaxInteractions);
        }
        true
    }

    /// Work that a stop waits for.
    fn spawn_tracked(self: &Rc<Self>, work: impl AsyncFnOnce(&Rc<Self>) + 'static) {
        let live = self.clone();
        live.tracked_tasks.update(|count| count + 1);
        self.env.ports.spawn(async move {
            work(&live).await;
            live.tracked_tasks.update(|count| count - 1);
            live.changed.notify();
        });
    }

    fn remember(&self) {
        self.env.ports.remember(MEMORY, json!({ "id": self.id, "secrets": *self.secrets.borrow() }));
    }

    fn edit_unstored(&self, edit: impl FnOnce(&mut Vec<(TabId, String)>)) {
        let unstored = &mut self.unstored.borrow_mut();
        edit(unstored);
        self.env.ports.remember(UNSTORED, if unstored.is_empty() { Value::Null } else { json!(**unstored) });
    }

    fn sweep(&self) {
        let changed = self.secrets.borrow().sweep(&mut self.run.borrow_mut());
        self.dirty.borrow_mut().extend(changed);
    }

    /// A number that is still being typed may turn out to be a card's, so the store gets it only once the next step has come.
    /// Takes it out of the last step, or puts it back.
    fn swap_unfinished_card(&self, taken: Option<String>) -> Option<String> {
        let (is_recording, run) = (self.is_recording(), &mut self.run.borrow_mut());
        let Action::Fill { value, .. } = &mut run.steps.last_mut().filter(|_| is_recording)?.action else {
            return None;
        };
        let other = taken.or_else(|| may_begin_card_number(value).then(|| REDACTED.to_owned()))?;
        Some(std::mem::replace(value, other))
    }

    fn touch_last_step(&self) {
        let last = self.run.borrow().steps.len().checked_sub(1);
        last.into_iter().for_each(|index| self.touch(Part::Step(index)));
    }

    /// Stores what has changed, and only then lets the pages forget their messages.
    async fn flush(&self) -> Result<()> {
        let _alone = self.flushing.turn().await;
        let (parts, heard) = (self.dirty.take(), self.heard.borrow().clone());
        let mut stored = self.unstored.borrow().clone();
        self.run.borrow_mut().head.updated_at = self.now();
        self.run.borrow_mut().head.last_error = None;
        let withheld = self.swap_unfinished_card(None);
        let writes = self.run.borrow().writes(parts.iter().copied());
        if withheld.is_some() {
            self.swap_unfinished_card(withheld);
            stored.pop();
        }
        if let Err(fault) = self.env.ports.store.write(writes).await {
            let problem = Problem::from(fault);
            self.dirty.borrow_mut().extend(parts);
            self.run.borrow_mut().head.last_error = Some(problem.message.clone());
            return Err(problem);
        }
        if !stored.is_empty() {
            self.edit_unstored(|unstored| unstored.retain(|message| !stored.contains(message)));
        }
        if parts.iter().any(|part| matches!(part, Part::Step(_) | Part::State(_))) {
            for document in self.tabs().iter().flat_map(|tab| tab.open_documents()) {
                document.post(Acknowledge { stored: heard.clone() });
            }
        }
        Ok(())
    }

    async fn keep_stored(self: Rc<Self>) {
        let (mut remembered, mut swept, mut swept_at, mut capped_at) = (0, 0, 0.0, self.now());
        let version = || self.secrets.borrow().version;
        loop {
            let has_news = || !self.dirty.borrow().is_empty() || version() != swept || !self.is_recording();
            self.changed.until(|| has_news().then_some(())).await;
            self.env.ports.runtime.sleep(FLUSH_MS).await;
            if !self.is_recording() {
                return;
            }
            if version() != remembered {
                remembered = version();
                self.remember();
            }
            if version() != swept && self.now() > swept_at + SWEEP_MS {
                self.sweep();
                (swept, swept_at) = (version(), self.now());
            }
            let is_stored = self.dirty.borrow().is_empty();
            if !is_stored && self.flush().await.is_err() {
                self.env.ports.runtime.sleep(RETRY_MS).await;
            }
            if self.now() > capped_at + CAPS_MS {
                capped_at = self.now();
                self.make_room().await;
            }
        }
    }

    async fn make_room(&self) {
        let evicted = limits::enforce(&*self.env.ports.store, &self.id).await.unwrap_or_default();
        self.run.borrow_mut().head.evicted.extend(evicted);
    }
}
