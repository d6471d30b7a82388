//! The set of attached tabs.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::ports::Ports;
use tabroost_cdp::Event;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::{Phase, Session, TabId, tab_closed};
use tabroost_privacy::vault::Vault;
use tabroost_protocol::{Code, Problem, Result};

use super::counter::Counter;
use super::overrides::Overrides;
use super::secrets::SEEN_SECRETS;
use super::{Popup, State, Tab, overrides};

/// On the toolbar icon while the person has stopped tabroost.
pub const STOPPED_BADGE: &str = "off";

/// What all tabs have in common.
pub(super) struct Shared {
    /// Names the DOM events between our scripts in a page, which must not be able to guess it.
    pub channel: String,
    pub refs: Counter,
    pub seqs: Counter,
    pub documents: Cell<u32>,
    pub scripts: RefCell<HashMap<String, Rc<str>>>,
}

impl Shared {
    pub async fn script(&self, ports: &Ports, name: &str) -> Result<Rc<str>> {
        if let Some(source) = self.scripts.borrow().get(name) {
            return Ok(source.clone());
        }
        let source = ports.chrome.file(&format!("page/{name}.js")).await.map_err(Problem::internal)?;
        let source: Rc<str> = source.trim().trim_end_matches(';').into();
        self.scripts.borrow_mut().insert(name.to_owned(), source.clone());
        Ok(source)
    }
}

pub struct Tabs {
    ports: Ports,
    vault: Rc<Vault>,
    shared: Rc<Shared>,
    attached: RefCell<HashMap<TabId, Rc<Tab>>>,
    /// Attachments that an earlier run of the worker made.
    inherited: RefCell<HashMap<TabId, Value>>,
    /// Tabs that sat unused, with what the next attachment goes on from.
    parked: RefCell<HashMap<TabId, Rc<Tab>>>,
    /// The person has pressed Stop, or Cancel on Chrome's bar.
    stopped: Cell<bool>,
    started_at: f64,
}

impl Tabs {
    pub fn new(ports: Ports, vault: Rc<Vault>, remembered: &Value) -> Self {
        vault.seen.recall(remembered[SEEN_SECRETS].clone());
        let channel =
            remembered["channel"].as_str().map_or_else(|| format!("{:x}", ports.runtime.random()), str::to_owned);
        ports.remember("channel", channel.as_str().into());
        let tab_entry = |(key, memory): (&String, &Value)| {
            let (id, mut memory) = (key.strip_prefix("tab:")?.parse().ok()?, memory.clone());
            memory["overrides"] = remembered[Overrides::storage_key(id)].clone();
            Some((id, memory))
        };
        let inherited = remembered.as_object().into_iter().flatten().filter_map(tab_entry).collect();
        let (refs, seqs) = (Counter::new("refs", remembered), Counter::new("seqs", remembered));
        let shared = Rc::new(Shared { channel, refs, seqs, documents: Cell::default(), scripts: RefCell::default() });
        // Nearly every run of the worker attaches to a tab, and the rest of its start leaves time to load these.
        for name in ["collector", "tracker"] {
            let (shared, own) = (shared.clone(), ports.clone());
            ports.spawn(async move { drop(shared.script(&own, name).await) });
        }
        Self {
            started_at: ports.now(),
            ports,
            vault,
            shared,
            attached: RefCell::default(),
            inherited: RefCell::new(inherited),
            parked: RefCell::default(),
            stopped: Cell::new(remembered["stopped"] == true),
        }
    }

    pub fn get(&self, id: TabId) -> Option<Rc<Tab>> {
        self.attached.borrow().get(&id).filter(|tab| tab.state().ended.is_none()).cloned()
    }

    pub fn attached(&self) -> Vec<Rc<Tab>> {
        self.attached.borrow().values().filter(|tab| tab.state().ended.is_none()).cloned().collect()
    }

    pub async fn attach(&self, id: TabId) -> Result<Rc<Tab>> {
        self.check_not_stopped()?;
        let tab = self.get(id).unwrap_or_else(|| self.open(id));
        let outcome = || tab.state().ended.clone().map(Err).or_else(|| tab.state().set_up.then_some(Ok(())));
        tab.changed.until(outcome).await.map(|()| tab.clone())
    }

    /// Starts to attach. It goes on by itself, so a cancelled call leaves no tab half set up.
    fn open(&self, id: TabId) -> Rc<Tab> {
        let memory = self.inherited.borrow_mut().remove(&id);
        let tab = Rc::new(Tab {
            id,
            session: Session::lasting(self.ports.chrome.clone(), id),
            ports: self.ports.clone(),
            browser: Browser::new(&self.ports),
            vault: self.vault.clone(),
            attached_at: self.ports.now(),
            used_at: Cell::new(self.ports.now()),
            calls: Cell::default(),
            drawers: Cell::default(),
            is_handed_over: Cell::default(),
            shared: self.shared.clone(),
            state: RefCell::new(State::default()),
            overrides: RefCell::new(overrides_in(memory.as_ref())),
            overriding: Default::default(),
            gate: Default::default(),
            pointer: Default::default(),
            login: Default::default(),
            write_gate: Default::default(),
            empty_page: Default::default(),
            own_requests: RefCell::default(),
            input: Default::default(),
            changed: Default::default(),
            capture: Default::default(),
            refs: Default::default(),
            views: Default::default(),
            subscribers: Default::default(),
        });
        if let Some(parked) = self.parked.borrow_mut().remove(&id) {
            tab.capture.swap(&parked.capture);
            tab.refs.swap(&parked.refs);
            tab.views.swap(&parked.views);
        }
        self.attached.borrow_mut().retain(|_, tab| tab.state().ended.is_none());
        self.attached.borrow_mut().insert(id, tab.clone());
        self.ports.spawn(tab.clone().attach(memory));
        tab
    }

    /// The tabs in which an earlier run of the worker was intercepting requests.
    pub fn left_intercepting(&self) -> Vec<Session> {
        let inherited = self.inherited.borrow();
        let pauses = |overrides: Overrides| !overrides.rules.is_empty() || !overrides.site_rules.is_empty();
        let left = inherited.iter().filter(|(_, memory)| pauses(overrides_in(Some(memory))));
        left.map(|(id, _)| Session::of_tab(self.ports.chrome.clone(), *id)).collect()
    }

    pub fn check_not_stopped(&self) -> Result<()> {
        if self.stopped.get() { Err(stopped_by_person()) } else { Ok(()) }
    }

    /// While stopped, no tab is attached.
    pub fn set_stopped(&self, stopped: bool) {
        self.stopped.set(stopped);
        self.ports.remember("stopped", stopped.into());
        let ids = self.attached.borrow().keys().chain(self.inherited.borrow().keys()).copied().collect::<Vec<_>>();
        for id in ids.into_iter().filter(|_| stopped) {
            self.end(id, stopped_by_person());
            self.detach(id);
        }
    }

    /// Detaches, but keeps the tab's capture and refs for the next attachment.
    pub fn park(&self, tab: &Rc<Tab>) {
        self.detach(tab.id);
        tab.capture.borrow_mut().note_gap(self.ports.now());
        self.parked.borrow_mut().insert(tab.id, tab.clone());
    }

    pub fn release_all(&self, client: &str) {
        self.attached().iter().for_each(|tab| self.release(tab.id, client));
        self.parked.borrow_mut().retain(|_, tab| {
            tab.views.borrow_mut().remove(client);
            !tab.views.borrow().is_empty()
        });
    }

    /// Lets go of the tabs that nobody holds and that have not been used since that time.
    pub fn release_unused(&self, since: f64) {
        let inherited: Vec<_> = self.inherited.borrow().keys().copied().filter(|_| self.started_at <= since).collect();
        let is_unused = |tab: &Rc<Tab>| tab.views.borrow().is_empty() && tab.used_at.get() <= since;
        let attached = self.attached().into_iter().filter(is_unused).map(|tab| tab.id);
        attached.chain(inherited).for_each(|id| self.detach(id));
    }

    pub fn detach(&self, id: TabId) {
        self.end(id, Problem::new(Code::Disconnected, "The tab was disconnected during the call. Use connect_tab."));
        drop(Session::of_tab(self.ports.chrome.clone(), id).detach());
    }

    /// The client is done with the tab. The debugger lets go once all are.
    pub fn release(&self, id: TabId, client: &str) {
        let was_last = |tab: Rc<Tab>| tab.views.borrow_mut().remove(client).is_some() && tab.views.borrow().is_empty();
        self.get(id).inspect(|tab| tab.changed.notify());
        if self.get(id).map_or_else(|| self.inherited.borrow().contains_key(&id), was_last) {
            self.detach(id);
        } else if let Some(tab) = self.get(id).filter(|tab| tab.replace_site_rules(client, None)) {
            self.ports.spawn(async move { tab.apply_site_rules().await });
        }
    }

    fn end(&self, id: TabId, reason: Problem) {
        self.get(id).inspect(|tab| tab.take_off_hooks(None));
        let memory = self.inherited.borrow_mut().remove(&id);
        self.parked.borrow_mut().remove(&id);
        let tab = self.attached.borrow_mut().remove(&id);
        if memory.is_some() || tab.is_some() {
            let left = tab.as_ref().map_or_else(|| overrides_in(memory.as_ref()), |tab| tab.overrides.take());
            overrides::forget(&self.ports, id, &left);
            self.ports.remember(&Tab::storage_key(id), Value::Null);
        }
        tab.inspect(|tab| tab.end(reason));
    }

    /// The first event of a tab that an earlier run of the worker attached makes us take it over.
    fn speaking(&self, id: TabId) -> Option<Rc<Tab>> {
        let is_inherited = self.inherited.borrow().contains_key(&id);
        self.get(id).or_else(|| is_inherited.then(|| self.open(id)))
    }

    pub fn on_event(&self, id: TabId, session: Option<String>, event: &Event) {
        if let Some(tab) = self.speaking(id) {
            tab.on_event(&tab.session.sibling(session), event);
        }
    }

    /// Leaves a warning in the tab's console, and fails the request if it was a paused one.
    pub fn on_unreadable_event(&self, id: TabId, session: Option<String>, method: &str, json: &str) {
        if let Some(tab) = self.speaking(id) {
            tab.on_unreadable_event(&tab.session.sibling(session), method, json);
        }
    }

    /// Until the tab is attached again, or has ended.
    pub fn on_detached(&self, id: TabId) -> impl Future<Output = ()> + use<> {
        let tab = self.get(id);
        match &tab {
            Some(tab) => tab.session.attachment().cut(),
            None => self.end(id, tab_closed()),
        }
        async move {
            if let Some(attachment) = tab.as_ref().map(|tab| tab.session.attachment()) {
                attachment.changed.until(|| (attachment.phase() != Phase::Cut).then_some(())).await;
            }
        }
    }

    pub fn on_closed(&self, id: TabId) {
        self.end(id, tab_closed());
    }

    /// Chrome does not always say which tab opened a new one, so a tab that is expecting a pop-up may claim it.
    /// Gives the opener if an action is running there.
    pub fn on_created(&self, created: &Value) -> Option<TabId> {
        let (id, now) = (created.number("id") as TabId, self.ports.now());
        let is_expected = |popup: &Popup| popup.tab_id.is_none() && now - popup.at < 2000.0;
        let expects = |tab: &Rc<Tab>| tab.state().popups.iter().any(is_expected);
        let named = self.get(created.number("openerTabId") as TabId);
        let opener = named.clone().filter(expects).or_else(|| self.attached().into_iter().find(expects)).or(named)?;
        let mut state = opener.state.borrow_mut();
        match state.popups.iter_mut().find(|popup| is_expected(popup)) {
            Some(popup) => popup.tab_id = Some(id),
            None => state.popups.push(Popup {
                at: now,
                seq: opener.capture.borrow().seq,
                url: String::new(),
                tab_id: Some(id),
                is_blank: false,
            }),
        }
        opener.changed.notify();
        (!opener.input.is_idle()).then_some(opener.id)
    }
}

fn overrides_in(memory: Option<&Value>) -> Overrides {
    memory.and_then(|memory| serde_json::from_value(memory["overrides"].clone()).ok()).unwrap_or_default()
}

fn stopped_by_person() -> Problem {
    let advice =
        "What was already done stays done. Tell them, and wait: only they can press Resume, in the extension's popup.";
    Problem::new(Code::PermissionDenied, format!("The person has stopped tabroost. {advice}")).with("stopped", true)
}
