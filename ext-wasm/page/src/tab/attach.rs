//! Attaching the debugger, and preparing each of a tab's sessions.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{join_all, try_join};
use serde_json::{Value, json};
use tabroost_cdp::{Empty, emulation, log, network, page, performance, runtime, target};
use tabroost_chrome::debugger::{Sent, Session, is_already_attached, tab_crashed};
use tabroost_protocol::{Code, Problem, Result};

use super::document::WORLD_NAME;
use super::{Limits, Tab};

/// A page that is busy answers late, which should not keep commands that do not need it from running.
pub(super) const SET_UP_MS: f64 = 2000.0;
const REQUIRED: [&str; 3] = ["Page", "Runtime", "Network"];
const OPTIONAL: [&str; 1] = ["Log"];

impl Tab {
    /// `memory` is what an earlier run of the worker stored about this tab.
    pub(super) async fn attach(self: Rc<Self>, memory: Option<Value>) {
        let attached = async {
            let (scripts, tab) =
                try_join(self.start_scripts(), self.browser.call("tabs.get", json!([self.id]))).await?;
            // A tab that Chrome has unloaded to save memory has no page to answer.
            if tab["discarded"] == true || tab["status"] == "unloaded" {
                self.browser.call("tabs.reload", json!([self.id])).await?;
            }
            let sent = match (self.attach_past_frames().await, memory) {
                (Ok(_), _) => {
                    super::overrides::forget(&self.ports, self.id, &self.overrides.take());
                    self.prepare(&self.session, &scripts)
                }
                (Err(problem), Some(memory)) if is_already_attached(&problem) => self.take_over(memory),
                (Err(problem), _) => return Err(problem),
            };
            self.remember();
            self.ports.spawn(self.clone().stay_attached());
            let prepared = self.clone().see_through(sent).boxed_local().shared();
            self.ports.spawn(prepared.clone());
            if self.dialog().is_none() {
                self.ports.within(SET_UP_MS, prepared).await;
            }
            Ok(())
        };
        match attached.await {
            Ok(()) => self.state.borrow_mut().set_up = true,
            Err(problem) => self.end(problem),
        }
        self.changed.notify();
    }

    /// What a renderer had not answered when it died is lost, so the next command has to attach afresh.
    async fn see_through(self: Rc<Self>, sent: Vec<Sent>) {
        let answers = self.changed.unless(|| self.state().crashed.then_some(()), join_all(sent)).await;
        let is_lost =
            |answer: &Result<Empty>| answer.as_ref().is_err_and(|problem| problem.code == Code::TargetCrashed);
        if answers.map_or(true, |answers| answers.iter().any(is_lost)) && self.state().ended.is_none() {
            drop(self.session.detach());
            self.end(tab_crashed());
        }
    }

    /// Chrome lets us debug our own pages, in which a script would have all of the extension's powers.
    pub(super) fn refuse_own_page(&self) {
        if self.state().frames.top().is_some_and(|top| top.url.starts_with("chrome-extension:")) {
            drop(self.session.detach());
            self.end(Problem::new(
                Code::RestrictedPage,
                "This page is for the person alone. Use an http(s) page, with browser_navigate.",
            ));
        }
    }

    pub(super) fn end(&self, reason: Problem) {
        self.session.attachment().close();
        self.put_frames_back();
        let mut state = self.state.borrow_mut();
        state.ended.get_or_insert(reason);
        state.documents.clear();
        self.subscribers.take();
        self.changed.notify();
    }

    /// The source of `page/<name>.js`: an expression whose value is that module's exports.
    pub async fn script(&self, name: &str) -> Result<Rc<str>> {
        self.shared.script(&self.ports, name).await
    }

    /// What runs first in every document: the collector in our own world, the tracker in the page's.
    pub(super) async fn start_scripts(&self) -> Result<[page::AddScriptToEvaluateOnNewDocument; 2]> {
        let (collector, tracker) = try_join(self.script("collector"), self.script("tracker")).await?;
        let (channel, limits) = (json!(self.shared.channel), json!(Limits::default()));
        let script = |source: Rc<str>, world: Option<&str>| page::AddScriptToEvaluateOnNewDocument {
            source: format!("({source}).install({channel},{limits})"),
            world_name: world.map(str::to_owned),
            run_immediately: Some(true),
        };
        Ok([script(collector, Some(WORLD_NAME)), script(tracker, None)])
    }

    pub(super) fn prepare(
        self: &Rc<Self>,
        session: &Session,
        scripts: &[page::AddScriptToEvaluateOnNewDocument; 2],
    ) -> Vec<Sent> {
        let mut sent = vec![self.note_enabled(session, "Page", session.send(page::Enable))];
        self.load_frames(session);
        sent.extend(scripts.iter().map(|script| session.send(script.clone()).without_result()));
        sent.extend([
            self.note_enabled(session, "Runtime", session.send(runtime::Enable)),
            self.watch_for_secrets(session),
            self.note_enabled(session, "Log", session.send(log::Enable)),
            self.note_enabled(session, "Network", session.send(network::Enable { max_post_data_size: Some(65_536) })),
            // It counts work only from here on.
            session.send(performance::Enable),
            // Without this, a tab in the background loses input and stalls its timers.
            session.send(emulation::SetFocusEmulationEnabled { enabled: true }),
            session.send(target::SetAutoAttach {
                auto_attach: true,
                flatten: Some(true),
                wait_for_debugger_on_start: true,
            }),
        ]);
        session.post(tabroost_cdp::web_mcp::Enable);
        sent
    }

    fn note_enabled(self: &Rc<Self>, session: &Session, domain: &'static str, sent: Sent) -> Sent {
        let (tab, enabled) = (self.clone(), sent.into_json().shared());
        let noted =
            enabled.clone().map(move |enabled| tab.state.borrow_mut().domains.extend(enabled.ok().map(|_| domain)));
        if session.id.is_none() {
            self.ports.spawn(noted);
        }
        Sent::from_json(enabled.boxed_local())
    }

    pub fn domain_state(&self) -> Value {
        let is_on = |domain: &&str| self.state().domains.contains(domain);
        let describe = |domains: &[&str]| {
            domains.iter().map(|domain| json!({ "domain": domain, "success": is_on(domain) })).collect::<Vec<_>>()
        };
        json!({ "required": describe(&REQUIRED), "optional": describe(&OPTIONAL), "allRequiredOk": REQUIRED.iter().all(is_on) })
    }

    /// The attachment and our scripts are still in place. Only their contexts have to be announced again.
    fn take_over(self: &Rc<Self>, mut memory: Value) -> Vec<Sent> {
        self.refs.replace(serde_json::from_value(memory["refs"].take()).unwrap_or_default());
        let sessions: Vec<String> = serde_json::from_value(memory["sessions"].take()).unwrap_or_default();
        let mut state = self.state.borrow_mut();
        state.dialog = state.dialog.take().or(serde_json::from_value(memory["dialog"].take()).ok());
        state.has_set_frames_aside |= memory["hasSetFramesAside"] == true;
        state.domains.extend(REQUIRED.iter().chain(&OPTIONAL));
        state.sessions.extend(sessions.iter().cloned());
        state.targets.extend(serde_json::from_value::<Vec<_>>(memory["targets"].take()).unwrap_or_default());
        drop(state);
        let announce = |id| {
            let session = self.session.sibling(id);
            self.load_frames(&session);
            super::declared_tools::announce(&session);
            session.post(runtime::Disable);
            let enabled = session.send(runtime::Enable);
            [
                Some(enabled),
                Some(self.watch_for_secrets(&session)),
                self.bind_hooks(&session),
                self.resume_fetch(&session),
            ]
            .into_iter()
            .flatten()
        };
        [None].into_iter().chain(sessions.into_iter().map(Some)).flat_map(announce).collect()
    }

    pub(super) fn load_frames(self: &Rc<Self>, session: &Session) {
        let (tab, tree) = (self.clone(), session.send(page::GetFrameTree));
        self.ports.spawn(async move {
            if let Ok(tree) = tree.await {
                tab.state.borrow_mut().frames.learn_tree(&tree.frame_tree, tab.ports.now());
                tab.refuse_own_page();
                tab.changed.notify();
            }
        });
    }

    /// A frame in another process, or a worker, has started and waits for us.
    pub(super) fn adopt(self: &Rc<Self>, session: Session, frame: Option<String>) {
        let tab = self.clone();
        self.ports.spawn(async move {
            let mut sent = Vec::new();
            if frame.is_some()
                && let Ok(scripts) = tab.start_scripts().await
            {
                sent = tab.prepare(&session, &scripts);
                tab.pass_on_overrides(&session);
            }
            session.post(runtime::RunIfWaitingForDebugger);
            session.attachment().release();
            let Some(frame) = frame else { return };
            tab.ports.within(SET_UP_MS, join_all(sent)).await;
            tab.state.borrow_mut().frames.set_joining(&frame, None);
            tab.changed.notify();
        });
    }
}
