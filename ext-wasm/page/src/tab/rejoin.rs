//! Staying attached to a page in which another extension shows a frame. Chrome lets no debugger into such a page, so
//! the frame is set aside for as long as we are there.

use std::rc::Rc;

use futures::future::{join, join_all};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_cdp::target;
use tabroost_chrome::debugger::{Phase, is_already_attached, is_foreign_frame};
use tabroost_privacy::site_rules::Enforcement;
use tabroost_protocol::{Code, Problem, Result};

use super::attach::SET_UP_MS;
use super::{Context, Document, State, Tab, overrides};
use crate::scripts::{KeepFocus, ReadyState, RetellSecrets};

/// How often a frame that the person is using is looked at again.
const LOOK_MS: f64 = 500.0;
const TRIES: u32 = 12;
/// With no call running, an extension that keeps putting its frame back wins after this many cuts of one page in that time.
const MOST_IDLE_CUTS: usize = 20;
const IDLE_CUTS_MS: f64 = 10_000.0;

/// Chrome tells of a cut this soon after the end of the frames' sessions.
const PARTING_MS: f64 = 1000.0;

/// A frame's session that has just ended. If a cut follows, it was part of that, and comes back.
pub(super) struct Parted {
    at: f64,
    target: (String, target::TargetInfo),
    documents: Vec<Rc<Document>>,
    main_contexts: Vec<(String, Context)>,
}

impl State {
    pub(super) fn note_parting(&mut self, session: &str, now: f64) {
        self.parted.retain(|parted| now - parted.at < PARTING_MS);
        let target = self.targets.iter().find(|(id, info)| id == session && info.r#type == "iframe").cloned();
        let documents =
            self.documents.iter().filter(|it| it.session().id.as_deref() == Some(session)).cloned().collect();
        let mut main_contexts: Vec<_> = self.main_contexts.clone().into_iter().collect();
        main_contexts.retain(|(_, context)| context.session.id.as_deref() == Some(session));
        self.parted.extend(target.map(|target| Parted { at: now, target, documents, main_contexts }));
    }

    fn take_back_parted(&mut self, cut_at: f64) {
        for Parted { target, mut documents, main_contexts, .. } in
            self.parted.drain(..).filter(|it| cut_at - it.at < PARTING_MS)
        {
            documents.retain(|old| self.documents.iter().all(|new| new.frame != old.frame));
            self.documents.extend(documents);
            main_contexts
                .into_iter()
                .for_each(|(frame, context)| _ = self.main_contexts.entry(frame).or_insert(context));
            self.sessions.push(target.0.clone());
            self.targets.push(target);
        }
    }
}

fn gone() -> Problem {
    let cause = "The tab closed, or went to a page that extensions cannot control.";
    Problem::new(Code::TargetClosed, format!("{cause} See list_tabs, or call browser_navigate."))
}

impl Tab {
    /// As `Session::attach`.
    pub(super) async fn attach_past_frames(&self) -> Result<Value> {
        let mut tries = 0;
        loop {
            self.state().ended.clone().map_or(Ok(()), Err)?;
            let attached = self.session.attach().await;
            if !attached.as_ref().is_err_and(is_foreign_frame) {
                return attached;
            }
            let is_web = |tab: Value| tab.text("url").starts_with("http");
            if tries == TRIES || !self.browser.call("tabs.get", json!([self.id])).await.is_ok_and(is_web) {
                return attached;
            }
            let task = match tries {
                0 => "setAside",
                // A frame that was sent there by a script has no address to know it by.
                _ if tries >= TRIES / 2 && tries % 2 == 0 => "setAsideUnnamed",
                _ => "setAsideQuietly",
            };
            self.for_frames(task).await;
            self.state.borrow_mut().has_set_frames_aside = true;
            self.ports.runtime.sleep(f64::from(tries * tries) * 4.0).await;
            tries += 1;
        }
    }

    /// Runs a task of `page/foreign-frames.ts` in every frame. Gives whether any answered yes.
    async fn for_frames(&self, task: &str) -> bool {
        let answer =
            self.ports.within(SET_UP_MS, self.browser.call("shell.foreignFrames", json!([self.id, task]))).await;
        answer.is_some_and(|answer| answer.is_ok_and(|answer| answer == true))
    }

    /// Whether another extension has shown a frame here, and so may add one whenever the focus moves.
    pub fn meets_foreign_frames(&self) -> bool {
        self.state().has_set_frames_aside
    }

    /// Sets aside such a frame that has just been added, and waits out any cut that it has caused. A request that left
    /// during the cut would not be seen.
    pub async fn outlast_foreign_frames(&self) {
        if self.meets_foreign_frames() {
            self.for_frames("setAside").await;
            self.ports.within(SET_UP_MS, self.changed.until(|| (!self.is_rejoining()).then_some(()))).await;
        }
    }

    /// Call when the debugger lets go.
    pub(super) fn put_frames_back(&self) {
        if std::mem::take(&mut self.state.borrow_mut().has_set_frames_aside) {
            drop(self.browser.call("shell.foreignFrames", json!([self.id, "putBack"])));
        }
    }

    /// Whether the debugger was away at some time since `at`.
    pub fn was_cut_since(&self, at: f64) -> bool {
        self.state().rejoined_at >= at
    }

    /// Whether what is known of the tab's frames may be out of date, because of a cut.
    pub fn is_rejoining(&self) -> bool {
        self.session.attachment().phase() == Phase::Cut || self.state().is_catching_up
    }

    /// Runs until the tab ends.
    pub(super) async fn stay_attached(self: Rc<Self>) {
        let attachment = self.session.attachment();
        let mut idle_cuts: Vec<(f64, Option<String>)> = Vec::new();
        while attachment.changed.until(|| Some(attachment.phase()).filter(|it| *it != Phase::Open)).await == Phase::Cut
        {
            let now = self.ports.now();
            // Each page that a monitor loads brings cuts of its own.
            let page = self.state().frames.top().map(|top| top.loader.clone());
            idle_cuts.retain(|(at, of)| now - at < IDLE_CUTS_MS && *of == page);
            idle_cuts.extend((self.calls.get() == 0).then_some((now, page)));
            let rejoined = if idle_cuts.len() > MOST_IDLE_CUTS { Err(gone()) } else { self.rejoin().await };
            if let Err(reason) = rejoined
                && self.state().ended.is_none()
            {
                overrides::forget(&self.ports, self.id, &self.overrides.take());
                self.ports.remember(&Self::storage_key(self.id), Value::Null);
                self.end(reason);
                drop(self.session.detach());
            }
        }
    }

    /// Whether nothing is lost if the debugger stays away while the person uses the other extension.
    fn can_wait(&self) -> bool {
        let is_idle = || {
            let overrides = self.overrides();
            self.calls.get() == 0
                && !self.session.attachment().holds_calls()
                && overrides.is_empty()
                && overrides.site_rules.iter().all(|(_, site_rules)| site_rules.holds != Enforcement::Always)
        };
        self.state().ended.is_none()
            && !self.views.borrow().values().any(|view| view.needs_every_event.get())
            && (self.is_handed_over.get() || is_idle())
    }

    async fn rejoin(self: &Rc<Self>) -> Result<()> {
        let (attachment, cut_at) = (self.session.attachment(), self.ports.now());
        // The answer comes after Chrome has told why it detached, so the person's Cancel is never undone.
        let tab = self.browser.call("tabs.get", json!([self.id])).await.map_err(|_| gone())?;
        if tab["discarded"] == true {
            return Err(gone());
        }
        while self.can_wait() && self.for_frames("isInUse").await {
            self.ports.within(LOOK_MS, attachment.changed.until(|| (!self.can_wait()).then_some(()))).await;
        }
        let scripts = self.start_scripts().await?;
        let mut attached = self.attach_past_frames().await;
        // If we attached while the frame was on its way, Chrome has refused some of our set-up instead of detaching.
        for _ in 0..TRIES {
            if attached.as_ref().is_err_and(is_already_attached) {
                drop(self.session.detach().await);
                attached = self.attach_past_frames().await;
            }
        }
        attached
            .map_err(|problem| if is_foreign_frame(&problem) && tab["url"].is_string() { problem } else { gone() })?;
        if self.state().ended.is_some() {
            return self.session.detach().await.map(drop);
        }
        self.state.borrow_mut().take_back_parted(cut_at);
        self.forget_session();
        self.state().documents.iter().for_each(|document| document.post(KeepFocus {}));
        let sent = self.prepare(&self.session, &scripts);
        self.state().documents.iter().for_each(|document| document.post(RetellSecrets {}));
        self.pass_on_overrides(&self.session);
        attachment.release();
        let is_cut_again = || (attachment.phase() != Phase::Open).then_some(());
        attachment.changed.unless(is_cut_again, self.catch_up(sent)).await.ok();
        Ok(())
    }

    /// Drops what ended with the last attachment. Documents and our scripts in them live on.
    fn forget_session(&self) {
        let now = self.ports.now();
        self.change(|overrides| overrides.running.clear());
        self.capture.borrow_mut().note_gap(now);
        let mut state = self.state.borrow_mut();
        self.session.attachment().reopen(state.targets.iter().map(|(session, _)| session.clone()));
        state.frames.doubt();
        state.documents.iter().for_each(|document| document.globals.borrow_mut().clear());
        state.domains.clear();
        (state.rejoined_at, state.is_catching_up) = (now, true);
    }

    /// Learns what became of the frames and their loads while no events came.
    async fn catch_up(&self, sent: Vec<tabroost_chrome::debugger::Sent>) {
        let has_joined = || self.state().frames.iter().all(|frame| frame.joining_since.is_none()).then_some(());
        let joined = async {
            join_all(sent).await;
            self.changed.until(has_joined).await;
        };
        let is_known = self.ports.within(SET_UP_MS, joined).await.is_some();
        for session in self.session.attachment().take_unrenewed() {
            self.state.borrow_mut().drop_session(&session);
        }
        self.session.attachment().release();
        if is_known {
            self.state.borrow_mut().frames.drop_doubted();
        }
        self.state.borrow_mut().is_catching_up = false;
        self.remember();
        let ready_state = async { self.known_top()?.call(ReadyState {}).await.ok() };
        let (tab, ready_state) = join(self.browser.call("tabs.get", json!([self.id])), ready_state).await;
        let is_at_rest = tab.is_ok_and(|tab| tab["status"] == "complete");
        self.state.borrow_mut().frames.catch_up(ready_state.as_deref(), is_at_rest);
        self.changed.notify();
    }
}
