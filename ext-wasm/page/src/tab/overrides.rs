//! All that commands have changed about a tab. Chrome keeps it for as long as the debugger is attached. We keep a record,
//! to pass it on to new frames, to undo it, and to carry on after the worker has stopped.

use std::cell::Ref;
use std::rc::Rc;

use futures::future::join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_base::sync::Boxed;
use tabroost_cdp::{Method, css, dom, emulation, network, overlay, page, target, tracing};
use tabroost_chrome::debugger::{RawCall, Session, TabId, post_to_pipe};
use tabroost_privacy::site_rules::EffectiveRules;
use tabroost_protocol::{Code, Problem, Result};

use super::intercept::Rules;
use super::{Tab, is_side_route_setter};

/// Of a tab's rules and scripts. Session storage holds 10 MB for all tabs.
const MAX_BYTES: usize = 3 << 20;

/// Something that has been started, and goes on until it is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Running {
    /// The `DOM`, `CSS` and `Overlay` domains, which hold highlights and forced pseudo-classes.
    Inspector,
    CssCoverage,
    JsCoverage,
    Trace,
    /// Raw commands, whose effects we cannot know.
    Raw,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InitScript {
    pub name: String,
    source: String,
    /// Chrome's identifier for it in each session.
    placed: Vec<(Option<String>, String)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    /// The parameters with which each of the protocol's setters was last called.
    pub settings: Map<String, Value>,
    pub scripts: Vec<InitScript>,
    pub scripts_added: u32,
    pub rules: Rules,
    pub running: Vec<Running>,
    pub pipe_session: Option<String>,
    /// By holder. No command undoes these.
    pub site_rules: Vec<(String, EffectiveRules)>,
}

/// The call that undoes a setter.
fn undoing(method: &str) -> RawCall {
    match method {
        emulation::SetDeviceMetricsOverride::NAME => RawCall::of(emulation::ClearDeviceMetricsOverride),
        emulation::SetGeolocationOverride::NAME => RawCall::of(emulation::ClearGeolocationOverride),
        emulation::SetTouchEmulationEnabled::NAME => RawCall::of(emulation::SetTouchEmulationEnabled::default()),
        emulation::SetUserAgentOverride::NAME => RawCall::of(emulation::SetUserAgentOverride::default()),
        emulation::SetTimezoneOverride::NAME => RawCall::of(emulation::SetTimezoneOverride::default()),
        emulation::SetCpuThrottlingRate::NAME => RawCall::of(emulation::SetCpuThrottlingRate { rate: 1.0 }),
        network::EmulateNetworkConditions::NAME => RawCall::of(network::EmulateNetworkConditions {
            download_throughput: -1.0,
            upload_throughput: -1.0,
            ..Default::default()
        }),
        network::SetCacheDisabled::NAME => RawCall::of(network::SetCacheDisabled::default()),
        network::SetExtraHttpHeaders::NAME => RawCall::of(network::SetExtraHttpHeaders::default()),
        network::SetBypassServiceWorker::NAME => RawCall::of(network::SetBypassServiceWorker::default()),
        overlay::SetShowPaintRects::NAME => RawCall::of(overlay::SetShowPaintRects::default()),
        overlay::SetShowLayoutShiftRegions::NAME => RawCall::of(overlay::SetShowLayoutShiftRegions::default()),
        _ => RawCall::new(method, json!({})),
    }
}

impl Overrides {
    pub(super) fn storage_key(id: TabId) -> String {
        format!("overrides:{id}")
    }

    pub(super) fn is_empty(&self) -> bool {
        let has_none = self.settings.is_empty() && self.scripts.is_empty() && self.rules.is_empty();
        has_none && self.running.is_empty() && self.pipe_session.is_none()
    }

    /// Fails unless `more` can be stored too.
    pub fn has_room_for(&self, more: usize) -> Result<()> {
        if json!(self).to_string().len() + more <= MAX_BYTES {
            return Ok(());
        }
        let message = "A tab's mock responses and init scripts may have 3 MB in all. Remove some, or call reset_tab.";
        Err(Problem::new(Code::LimitExceeded, message))
    }
}

impl Tab {
    /// Do not hold this across an await.
    pub fn overrides(&self) -> Ref<'_, Overrides> {
        self.overrides.borrow()
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Overrides) -> T) -> T {
        let result = change(&mut self.overrides.borrow_mut());
        if self.state().ended.is_none() {
            self.ports.remember(&Overrides::storage_key(self.id), json!(*self.overrides()));
        }
        result
    }

    pub fn is_running(&self, what: Running) -> bool {
        self.overrides().running.contains(&what)
    }

    pub fn set_running(&self, what: Running, is_on: bool) {
        if self.is_running(what) != is_on {
            self.change(|overrides| {
                overrides.running.retain(|other| *other != what);
                overrides.running.extend(is_on.then_some(what));
            });
        }
    }

    /// Calls a setter in the tab and in its frames, present and future. `None` undoes it.
    pub fn set<M: Method>(&self, setter: Option<M>) -> Boxed<'_, Result<()>> {
        Box::pin(self.set_raw(M::NAME, setter.map(|setter| RawCall::of(setter).params)))
    }

    /// As [`Self::set`], for a setter that a caller has written or that was stored.
    pub async fn set_raw(&self, method: &str, params: Option<Value>) -> Result<()> {
        let call = params.clone().map_or_else(|| undoing(method), |params| RawCall::new(method, params));
        self.answer(self.session.send_raw(call.clone())).await?;
        self.change(|overrides| match params {
            Some(params) => overrides.settings.insert(method.to_owned(), params),
            None => overrides.settings.shift_remove(method),
        });
        // A frame refuses what only a whole page has, such as a viewport.
        self.in_frames(&call).await;
        if is_side_route_setter(method) && self.must_skip_service_workers() {
            self.update_side_routes().await;
        }
        Ok(())
    }

    /// A setter's last call, unless it has been undone.
    pub fn setting<M: Method + DeserializeOwned>(&self) -> Option<M> {
        M::deserialize(self.overrides().settings.get(M::NAME)?).ok()
    }

    pub fn is_set<M: Method>(&self) -> bool {
        self.overrides().settings.contains_key(M::NAME)
    }

    /// A frame that hangs must not hold up the page around it.
    pub(super) async fn in_frames(&self, call: &RawCall) {
        let sent: Vec<_> = self.sessions()[1..].iter().map(|session| session.send_raw(call.clone())).collect();
        if !sent.is_empty() {
            self.ports.within(1000.0, join_all(sent)).await;
        }
    }

    /// Replaces any script of that name.
    pub async fn add_script(self: &Rc<Self>, name: &str, source: String, run_now: bool) -> Result<()> {
        self.overrides().has_room_for(source.len())?;
        self.remove_script(name).await;
        let script = InitScript { name: name.to_owned(), source, placed: Vec::new() };
        self.change(|overrides| overrides.scripts.push(script.clone()));
        let mut placed = self.sessions().into_iter().map(|session| self.place(&session, &script, run_now));
        let top = placed.next();
        placed.for_each(|frame| self.ports.spawn(async { drop(frame.await) }));
        self.answer(async { join_all(top).await.into_iter().collect() }).await
    }

    fn place(
        self: &Rc<Self>,
        session: &Session,
        script: &InitScript,
        run_now: bool,
    ) -> impl Future<Output = Result<()>> + use<> {
        let sent = session.send(page::AddScriptToEvaluateOnNewDocument {
            source: script.source.clone(),
            world_name: None,
            run_immediately: Some(run_now),
        });
        let (tab, name, session) = (self.clone(), script.name.clone(), session.id.clone());
        async move {
            let place = (session, sent.await?.identifier);
            let live: Vec<_> = tab.sessions().into_iter().map(|session| session.id).collect();
            tab.change(|overrides| {
                if let Some(script) = overrides.scripts.iter_mut().find(|script| script.name == name) {
                    script.placed.retain(|(session, _)| live.contains(session));
                    script.placed.push(place);
                }
            });
            Ok(())
        }
    }

    /// Whether there was such a script.
    pub async fn remove_script(&self, name: &str) -> bool {
        let Some(at) = self.overrides().scripts.iter().position(|script| script.name == name) else { return false };
        let remove = |(session, identifier): (Option<String>, String)| {
            self.session.sibling(session).send(page::RemoveScriptToEvaluateOnNewDocument { identifier })
        };
        let placed = self.change(|overrides| overrides.scripts.remove(at)).placed;
        self.ports.within(1000.0, join_all(placed.into_iter().map(remove))).await;
        true
    }

    /// For a frame in another process that has yet to start.
    pub(super) fn pass_on_overrides(self: &Rc<Self>, session: &Session) {
        let overrides = self.overrides();
        overrides
            .settings
            .iter()
            .for_each(|(method, params)| drop(session.send_raw(RawCall::new(method, params.clone()))));
        drop(self.bind_hooks(session));
        for script in &overrides.scripts {
            let placed = self.place(session, script, false);
            self.ports.spawn(async { drop(placed.await) });
        }
        drop(self.resume_fetch(session));
        if self.must_skip_service_workers() {
            session.post(self.service_worker_bypass());
            session.post(self.network_conditions(self.is_on_closed_site()));
        }
    }

    /// In a new document, any other debugger's session resets the media type.
    pub(super) fn restore_media(&self, session: &Session) {
        if let Some(media) = self.setting::<emulation::SetEmulatedMedia>() {
            session.post(media);
        }
    }

    /// Undoes all but what raw commands did, and names what there was.
    pub async fn reset(&self) -> Result<Vec<String>> {
        let Overrides { settings, scripts, rules, running, pipe_session, .. } = self.overrides().clone();
        for method in settings.keys() {
            self.set_raw(method, None).await?;
        }
        for script in &scripts {
            self.remove_script(&script.name).await;
        }
        if !rules.is_empty() {
            self.set_rules(rules.emptied()).await?;
        }
        if running.contains(&Running::Trace) {
            self.session.post(tracing::End);
        }
        if running.contains(&Running::Inspector) {
            let calls = [
                RawCall::of(overlay::HideHighlight),
                RawCall::of(overlay::Disable),
                RawCall::of(css::Disable),
                RawCall::of(dom::Disable),
            ];
            for call in calls {
                self.in_frames(&call).await;
                drop(self.answer(self.session.send_raw(call)).await);
            }
        }
        self.change(|overrides| (overrides.running, overrides.pipe_session) = Default::default());
        let mut undone: Vec<_> = settings.into_iter().map(|(method, _)| method).collect();
        undone.extend(scripts.into_iter().map(|script| script.name));
        undone.extend((!rules.is_empty()).then(|| "interception".to_owned()));
        undone.extend(running.iter().map(|what| format!("{what:?}")));
        undone.extend(pipe_session.map(|_| "pipe session".to_owned()));
        Ok(undone)
    }
}

/// The debugger has let go of the tab, which undid all that was set through it.
pub(super) fn forget(ports: &tabroost_base::ports::Ports, id: TabId, overrides: &Overrides) {
    ports.remember(&Overrides::storage_key(id), Value::Null);
    if let Some(session) = &overrides.pipe_session {
        post_to_pipe(ports, target::DetachFromTarget { session_id: Some(session.clone()) });
    }
}
