//! A recording's start and end, and its going on after the worker was stopped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::{join, join_all};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::store::Write;
use tabroost_cdp::{network, page, runtime};
use tabroost_chrome::debugger::{Session, TabId};
use tabroost_page::scripts::{ConcludeStep, ReadPageState, RecorderOptions, StartRecorder, StopRecorder};
use tabroost_page::tab::{Tab, WORLD_NAME};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::Result;

use super::{ActiveRecording, HOLDER, MEMORY, RETRY_MS, Recorder, UNSTORED, effects, messages};
use crate::recording::run::{FinalState, Part, RecordingState, Run, RunHeader, StopReason, VERSION, storage};
use crate::recording::secrets::Secrets;

/// `recorder/outbox.ts` has the same name.
pub(super) const BINDING: &str = "tabroostRecord";
/// How long a stop waits for the last step's effects, and for a page's answer.
const EFFECTS_MS: f64 = 3000.0;
const ANSWER_MS: f64 = 1500.0;
/// A run that reached its last interaction lets that one finish: a field is still being typed into.
const GRACE_MS: f64 = 500.0;

/// Starts to record in the head's first tab, which must be attached. Hold the recorder's turn.
pub async fn begin(recorder: &Rc<Recorder>, head: RunHeader) -> Result<Rc<ActiveRecording>> {
    recorder.store_ended().await?;
    let (now, mut secrets) = (recorder.env.ports.now(), Secrets::default());
    let head = RunHeader {
        version: VERSION,
        started_at: now,
        updated_at: now,
        target_url: secrets.url(&head.target_url),
        ..head
    };
    let run = Run { head, ..Run::default() };
    recorder.env.ports.store.write(run.writes([])).await?;
    recorder.env.ports.remember(&began_key(&run.head.id), true.into());
    let live = ActiveRecording::install(recorder, run, secrets);
    live.make_room().await;
    for tab in live.tabs() {
        live.join(&tab).await;
    }
    Ok(live)
}

fn began_key(id: &str) -> String {
    format!("recording:began:{id}")
}

/// False once the browser has been restarted, when a run's tab ids may belong to other tabs.
pub async fn knows_tabs_of(recorder: &Recorder, id: &str) -> Result<bool> {
    let key = began_key(id);
    Ok(recorder.env.browser.call("storage.session.get", json!([key])).await?[&key] == true)
}

/// Takes up the run that an earlier worker was recording. `remembered` is the session's storage.
pub fn restore(recorder: &Rc<Recorder>, remembered: &Value) -> impl Future<Output = ()> + use<> {
    let (recorder, mut memory) = (recorder.clone(), remembered[MEMORY].clone());
    let unstored: Vec<(TabId, String)> = serde_json::from_value(remembered[UNSTORED].clone()).unwrap_or_default();
    async move {
        if let Some(id) = memory["id"].as_str()
            && let Ok(run) = storage::load(&*recorder.env.ports.store, id).await
            && run.head.status == RecordingState::Recording
        {
            match serde_json::from_value(memory["secrets"].take()) {
                Ok(secrets) => {
                    let live = ActiveRecording::install(&recorder, run, secrets);
                    unstored.iter().for_each(|(tab, json)| messages::recover(&live, *tab, json));
                    live.run.borrow().head.tabs.clone().into_iter().for_each(|id| live.adopt(id));
                }
                Err(_) => give_up(&recorder, run.head).await,
            }
        }
        recorder.clone().env.ports.spawn(async move { drop(interrupt_abandoned(&recorder).await) });
    }
}

/// Without the secrets that the run has learnt, all that it went on to record could hold them.
async fn give_up(recorder: &Recorder, mut head: RunHeader) {
    head.end(StopReason::TabDisconnected, head.updated_at);
    let why =
        "The recording stopped early, as it lost track of the secrets to leave out. Every step until then is kept.";
    (head.status, head.last_error) = (RecordingState::Error, Some(why.to_owned()));
    head.tabs
        .iter()
        .for_each(|tab| drop(recorder.env.browser.call("action.setBadgeText", json!([{ "tabId": tab, "text": "" }]))));
    [MEMORY, UNSTORED].iter().for_each(|key| recorder.env.ports.remember(key, Value::Null));
    // If this fails, the run is found abandoned.
    drop(storage::save_head(&*recorder.env.ports.store, head).await);
}

/// A run that nobody records was cut off when the browser closed.
async fn interrupt_abandoned(recorder: &Recorder) -> Result<()> {
    let _turn = recorder.turn.turn().await;
    let (store, live) = (&*recorder.env.ports.store, recorder.live().map(|live| live.id.clone()));
    for head in storage::heads(store).await? {
        if head.status == RecordingState::Recording && Some(&head.id) != live.as_ref() {
            let mut run = Run { head, ..Run::default() };
            run.head.end(StopReason::TabDisconnected, run.head.updated_at);
            // Their ids now belong to other tabs.
            (run.head.tabs, run.head.earlier_tab) = (Vec::new(), None);
            run.head.last_error =
                Some("The browser closed during the recording. Every step until then is kept.".to_owned());
            store.write(run.writes([])).await?;
        }
    }
    Ok(())
}

/// For a stop that is cancelled, or that finds the store full.
async fn keep_storing(recorder: Rc<Recorder>) {
    loop {
        let turn = recorder.turn.turn().await;
        if recorder.store_ended().await.is_ok() {
            return;
        }
        drop(turn);
        recorder.env.ports.runtime.sleep(RETRY_MS).await;
    }
}

impl RunHeader {
    fn end(&mut self, reason: StopReason, at: f64) {
        let is_cut_off = matches!(reason, StopReason::TabClosed | StopReason::TabDisconnected);
        self.status = if is_cut_off { RecordingState::Interrupted } else { RecordingState::Stopped };
        (self.stop_reason, self.stopped_at) = (Some(reason), Some(at));
    }
}

pub(super) fn bind(session: &Session) {
    session.post(runtime::AddBinding { name: BINDING.to_owned(), execution_context_name: Some(WORLD_NAME.to_owned()) });
}

impl ActiveRecording {
    fn install(recorder: &Rc<Recorder>, run: Run, secrets: Secrets) -> Rc<Self> {
        let ends_in = run.head.started_at + run.head.max_duration_sec * 1000.0 - recorder.env.ports.now();
        let (watches, dirty, unstored, heard, typed, tracked_tasks, changed, flushing) = Default::default();
        let size = |write| if let Write::Put(_, text) = write { text.len() } else { 0 };
        let bytes = Cell::new(run.writes(run.parts()).into_iter().map(size).sum());
        let (id, run, secrets) = (run.head.id.clone(), RefCell::new(run), RefCell::new(secrets));
        let _keep_alive = recorder.env.keep_alive();
        let live = Rc::new(Self {
            id,
            run,
            env: recorder.env.clone(),
            recorder: recorder.clone(),
            secrets,
            watches,
            dirty,
            unstored,
            heard,
            stages: RefCell::default(),
            typed,
            unpictured: Cell::default(),
            picturing: Default::default(),
            pictured: RefCell::default(),
            tracked_tasks,
            bytes,
            changed,
            flushing,
            _keep_alive,
        });
        recorder.live.replace(Some(live.clone()));
        live.remember();
        recorder.env.ports.spawn(live.clone().keep_stored());
        if live.run.borrow().head.has_pictures {
            recorder.env.ports.spawn(live.clone().keep_pictured());
        }
        let timed = live.clone();
        recorder.env.ports.spawn(async move {
            let stopped = timed.changed.until(|| (!timed.is_recording()).then_some(()));
            if timed.env.ports.within(ends_in, stopped).await.is_none() {
                timed.stop_soon(StopReason::MaxDuration);
            }
        });
        live
    }

    /// Attaches to one of the run's tabs, and records there.
    pub(super) fn adopt(self: &Rc<Self>, id: TabId) {
        self.spawn_tracked(async move |live| match live.env.tabs.attach(id).await {
            Ok(tab) => live.join(&tab).await,
            Err(_) if live.tabs().is_empty() => live.stop_soon(StopReason::TabClosed),
            Err(_) => {}
        });
    }

    async fn join(self: &Rc<Self>, tab: &Rc<Tab>) {
        tab.view_of(HOLDER).needs_every_event.set(true);
        self.tabs().iter().for_each(|other| tab.keep_site_rules_of(other, HOLDER));
        // The person works in it, and may go on after the run.
        self.env.owned_tabs.forget(tab.id);
        tab.sessions().iter().for_each(bind);
        let armed: Vec<_> = tab.open_documents().iter().map(|document| document.call(self.starter())).collect();
        self.env.ports.within(ANSWER_MS, tab.answer(async { Ok(join_all(armed).await) })).await;
        super::spare_route::open(tab);
        let url = tab.url();
        self.visit(tab.id, &url);
        effects::note_changes(self, tab, None).await;
    }

    /// What starts the recorder in a document.
    pub(super) fn starter(&self) -> StartRecorder {
        let RunHeader { logs_state, is_paused, .. } = self.run.borrow().head;
        StartRecorder { options: RecorderOptions { logs_state, is_paused } }
    }

    pub(super) fn show_badge(&self, tab: TabId, text: &str) {
        drop(self.env.browser.call("action.setBadgeBackgroundColor", json!([{ "tabId": tab, "color": "#c5221f" }])));
        drop(self.env.browser.call(
            "action.setBadgeText",
            json!([{ "tabId": tab, "text": Some(text).filter(|text| !text.is_empty()) }]),
        ));
    }

    pub(super) fn stop_soon(self: &Rc<Self>, reason: StopReason) {
        let live = self.clone();
        self.env.ports.spawn(async move {
            while reason == StopReason::MaxInteractions && live.is_recording() {
                let last = live.run.borrow().steps.last().map(|step| step.action.clone());
                live.env.ports.runtime.sleep(GRACE_MS).await;
                if live.run.borrow().steps.last().map(|step| &step.action) == last.as_ref() {
                    break;
                }
            }
            let _turn = live.recorder.turn.turn().await;
            drop(live.stop(reason).await);
        });
    }

    /// For a run whose start failed.
    pub fn discard(&self) {
        self.run.borrow_mut().head.status = RecordingState::Error;
        self.changed.notify();
        self.recorder.live.take();
        self.env.ports.remember(MEMORY, Value::Null);
        self.edit_unstored(Vec::clear);
        let (recorder, id) = (self.recorder.clone(), self.id.clone());
        self.env.ports.spawn(async move {
            let _turn = recorder.turn.turn().await;
            drop(storage::delete(&*recorder.env.ports.store, &id).await);
        });
    }

    /// Hold the recorder's turn.
    pub async fn stop(self: &Rc<Self>, reason: StopReason) -> Result<()> {
        if !self.is_recording() {
            return Ok(());
        }
        let (ports, tabs) = (&self.env.ports, self.tabs());
        ports.within(EFFECTS_MS, self.last_effects(&tabs)).await;
        for tab in &tabs {
            ports.within(ANSWER_MS, effects::note_changes(self, tab, self.last_step_in(tab.id))).await;
        }
        self.take_picture().await;
        if let Some(tab) = tabs.first() {
            ports.within(ANSWER_MS, self.read_final_state(tab)).await;
        }
        self.run.borrow_mut().head.end(reason, self.now());
        self.recorder.ended.replace(self.recorder.live.take());
        self.flag_unreplayable();
        self.touch_last_step();
        self.sweep();
        self.changed.notify();
        ports.spawn(keep_storing(self.recorder.clone()));
        for tab in &tabs {
            tab.open_documents().iter().for_each(|document| document.post(StopRecorder {}));
            tab.sessions().iter().for_each(|session| session.post(runtime::RemoveBinding { name: BINDING.to_owned() }));
            self.show_badge(tab.id, "");
            // The page has to hear of the stop before the debugger lets go.
            ports.within(ANSWER_MS, tab.send(&tab.session, page::GetFrameTree).without_result()).await;
            self.env.tabs.release(tab.id, HOLDER);
        }
        self.sweep();
        self.recorder.store_ended().await
    }

    /// Until the last step's navigation and requests have ended.
    async fn last_effects(&self, tabs: &[Rc<Tab>]) {
        for tab in tabs {
            let concluded = join_all(tab.open_documents().iter().map(|document| document.call(ConcludeStep {})));
            drop(tab.answer_if_staying(async { Ok(concluded.await) }).await);
        }
        let is_loading = |tab: &Rc<Tab>| {
            tab.blocker().is_none() && tab.state().frames.top().is_some_and(|top| top.is_navigating() || top.parsing)
        };
        let is_busy = || {
            let run = self.run.borrow();
            let mut awaited = run.steps.last().into_iter().flat_map(|step| &step.effects.requests);
            awaited.any(|caused| run.requests[caused.request].duration_ms.is_none()) && !tabs.is_empty()
                || self.tracked_tasks.get() > 0
                || tabs.iter().any(is_loading)
        };
        self.changed.until(|| (!is_busy()).then_some(())).await;
    }

    async fn read_final_state(&self, tab: &Tab) -> Result<()> {
        let top = tab.top_document().await?;
        let (state, cookies) =
            join(tab.ask(&top, ReadPageState {}), tab.session.send(network::GetCookies::default())).await;
        let (state, mut cookies) = (state?, cookies?.cookies);
        let mut secrets = self.secrets.borrow_mut();
        for cookie in &mut cookies {
            secrets.learn_seen(cookie.text("value"));
            cookie["value"] = REDACTED.into();
        }
        let url = secrets.url(state.text("url"));
        let keys = |storage| {
            state.list(storage).iter().map(|entry| secrets.text(entry[0].as_str().unwrap_or_default())).collect()
        };
        self.run.borrow_mut().head.final_state = Some(FinalState {
            url,
            title: secrets.text(state.text("title")),
            ts: self.now(),
            cookies,
            local_storage_keys: keys("localStorage"),
            session_storage_keys: keys("sessionStorage"),
        });
        Ok(())
    }

    fn flag_unreplayable(&self) {
        let (mut warnings, mut gestures) = (Vec::new(), 0_usize);
        for step in self.run.borrow().steps.iter().rev() {
            let is_replayed = gestures == 0 && step.meaning.sets.is_none();
            warnings.splice(..0, step.action.weakness().filter(|_| is_replayed));
            gestures = gestures.saturating_sub(1).max(step.meaning.stands_for);
        }
        warnings.iter().for_each(|warning| self.warn(warning));
    }

    /// A change of address opens a new page of the session.
    pub(super) fn visit(&self, tab: TabId, url: &str) -> bool {
        self.show_badge(tab, "REC");
        let (url, place) = (self.secrets.borrow_mut().url(url), self.place_of(tab).unwrap_or_default());
        let visits = &mut self.run.borrow_mut().visits;
        let is_new = visits.iter().rfind(|visit| visit.tab == place).is_none_or(|visit| visit.url != url);
        if !is_new || matches!(url.as_str(), "" | "about:blank") {
            return false;
        }
        visits.push(crate::recording::run::Visit { at: self.now(), tab: place, url, title: String::new() });
        self.touch(Part::Visit(visits.len() - 1));
        true
    }
}
