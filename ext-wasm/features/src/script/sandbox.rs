//! The link to the offscreen page, in which scripts run. Its side of these messages is `sandbox/messages.ts`.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::sync::{Queue, Signal};
use tabroost_chrome::browser::Browser;
use tabroost_protocol::script::namespaces::NAMESPACES;
use tabroost_protocol::script::smart::METHODS;
use tabroost_protocol::{Problem, Result, catalog};

use super::failure::Cause;

const OPEN_WAIT_MS: f64 = 15_000.0;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Event {
    Ask { id: u64, json: String },
    Note { json: String },
    Returned { json: String },
    Failed { cause: Cause, thrown: Option<String> },
}

pub struct Sandbox {
    ports: Ports,
    browser: Browser,
    connected: Cell<bool>,
    changed: Signal,
    opening: Queue,
    last_run: Cell<u64>,
    runs: RefCell<HashMap<u64, UnboundedSender<Event>>>,
}

/// Dropping it stops the script.
pub(super) struct Run<'a> {
    sandbox: &'a Sandbox,
    id: u64,
}

impl Sandbox {
    pub fn new(ports: Ports) -> Self {
        let (connected, changed, opening, last_run, runs) = Default::default();
        Self { browser: Browser::new(&ports), ports, connected, changed, opening, last_run, runs }
    }

    pub fn is_open(&self) -> bool {
        self.connected.get()
    }

    pub fn is_opening(&self) -> bool {
        !self.opening.is_idle()
    }

    pub fn on_connected(&self) {
        let api = json!({
            "timeouts": catalog().iter().map(|spec| (spec.name, spec.timeout_ms)).collect::<BTreeMap<_, _>>(),
            "methods": METHODS.iter().map(|method| (method.name, method.synchronous)).collect::<BTreeMap<_, _>>(),
            "namespaces": NAMESPACES.iter().map(|one| (one.name, one.methods)).collect::<BTreeMap<_, _>>(),
        });
        self.post(json!({ "kind": "setup", "api": api }));
        self.connected.set(true);
        self.changed.notify();
    }

    pub fn on_disconnected(&self) {
        self.connected.set(false);
        self.runs.take();
    }

    pub fn on_message(&self, mut message: Value) {
        let (Some(id), Ok(event)) = (message["run"].as_u64(), Event::deserialize(message["event"].take())) else {
            return;
        };
        let mut runs = self.runs.borrow_mut();
        let is_last = matches!(event, Event::Returned { .. } | Event::Failed { .. });
        runs.get(&id).map(|events| events.unbounded_send(event));
        if is_last {
            runs.remove(&id);
        }
    }

    pub(super) async fn start(&self, code: &str, slice_ms: u32) -> Result<(Run<'_>, UnboundedReceiver<Event>)> {
        self.open().await?;
        let id = self.last_run.get() + 1;
        self.last_run.set(id);
        let (sender, events) = unbounded();
        self.runs.borrow_mut().insert(id, sender);
        self.post(json!({ "kind": "start", "run": id, "code": code, "sliceMs": slice_ms }));
        Ok((Run { sandbox: self, id }, events))
    }

    /// The page also wakes a service worker that Chrome has stopped, which nothing native can.
    pub async fn open(&self) -> Result<()> {
        let _alone = self.opening.turn().await;
        if self.connected.get() {
            return Ok(());
        }
        // A page that outlived the last service worker connects again by itself.
        self.browser.call("shell.openOffscreen", json!([])).await?;
        if self.ports.within(OPEN_WAIT_MS, self.changed.until(|| self.connected.get().then_some(()))).await.is_none() {
            drop(self.browser.call("offscreen.closeDocument", json!([])).await);
            return Err(Problem::internal("The script sandbox did not start"));
        }
        Ok(())
    }

    fn post(&self, message: Value) {
        self.ports.sandbox.post(&message.to_string());
    }
}

impl Run<'_> {
    pub fn answer(&self, id: u64, json: String) {
        self.sandbox.post(json!({ "kind": "answer", "run": self.id, "id": id, "json": json }));
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if self.sandbox.runs.borrow_mut().remove(&self.id).is_some() {
            self.sandbox.post(json!({ "kind": "stop", "run": self.id }));
        }
    }
}
