//! Who is calling.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::AbortHandle;
use serde_json::Value;
use tabroost_protocol::lend::{Lend, Pipe, PipeCall};
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::{About, Envelope, HOST, Response};
use tabroost_protocol::{Code, Problem, Result};

use crate::cdp::TabId;
use crate::ports::Ports;
use crate::sync::{Finally, Queue};

const MEMORY: &str = "client:";

/// An agent or a program. It may have several connections, or none.
pub struct Client {
    pub id: String,
    pub named: bool,
    current_tab: Cell<Option<TabId>>,
    /// When its last connection closed, while its return is awaited.
    left_at: Cell<Option<f64>>,
    pub called_at: Cell<f64>,
    /// A script's stand-in that has chosen another profile must do nothing more in this one.
    pub has_moved: Cell<bool>,
    /// Held while the client's first tab opens, so that calls sent together share it.
    pub(crate) opening: Queue,
    /// For a script's stand-in, the client that started it.
    principal: Option<Rc<Client>>,
    /// Whether the principal's current tab follows this one's.
    leads: Cell<bool>,
    is_apart: bool,
    ports: Ports,
}

impl Client {
    pub(crate) fn new(ports: Ports, id: String, named: bool, current_tab: Option<TabId>) -> Self {
        Self {
            id,
            named,
            current_tab: Cell::new(current_tab),
            left_at: Cell::default(),
            called_at: Cell::default(),
            has_moved: Cell::default(),
            opening: Queue::default(),
            principal: None,
            leads: Cell::new(false),
            is_apart: false,
            ports,
        }
    }

    /// The same client with a current tab of its own, so that no other call can move a script to another tab.
    pub(crate) fn stand_in(self: &Rc<Self>, tab: Option<TabId>) -> Self {
        let same = Self::new(self.ports.clone(), self.id.clone(), self.named, tab.or(self.current_tab()));
        Self { principal: Some(self.clone()), leads: Cell::new(true), ..same }
    }

    /// The same client, working apart: nothing that it does moves the client's current tab.
    pub(crate) fn apart(&self) -> Self {
        Self { is_apart: true, ..Self::new(self.ports.clone(), self.id.clone(), self.named, None) }
    }

    /// A script in the background must not move its client to another tab either.
    pub(crate) fn stop_leading(&self) {
        self.leads.set(false);
    }

    /// From an entry of session storage, if it is a client's.
    pub(crate) fn recall(ports: &Ports, key: &str, memory: &Value) -> Option<Self> {
        let (id, tab) = (key.strip_prefix(MEMORY)?.to_owned(), memory["tab"].as_i64().map(|tab| tab as TabId));
        let client = Self::new(ports.clone(), id, memory["named"] == true, tab);
        client.left_at.set(Some(memory["leftAt"].as_f64().unwrap_or(ports.now())));
        Some(client)
    }

    fn remember(&self) {
        let memory = json!({ "tab": self.current_tab(), "named": self.named, "leftAt": self.left_at() });
        self.ports.remember(&format!("{MEMORY}{}", self.id), memory);
    }

    pub(crate) fn forget(&self) {
        self.current_tab.set(None);
        self.ports.remember(&format!("{MEMORY}{}", self.id), Value::Null);
    }

    pub(crate) fn left_at(&self) -> Option<f64> {
        self.left_at.get()
    }

    pub(crate) fn set_left_at(&self, at: Option<f64>) {
        self.left_at.set(at);
        self.remember();
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.current_tab.get()
    }

    pub fn set_current_tab(&self, tab: Option<TabId>) {
        self.current_tab.set(tab);
        match &self.principal {
            None if self.is_apart => {}
            None => self.remember(),
            Some(principal) if self.leads.get() || principal.current_tab().is_none() => principal.set_current_tab(tab),
            Some(_) => {}
        }
    }
}

/// One socket to the native host.
pub struct Connection {
    number: u32,
    pub client: Rc<Client>,
    pub settings: RefCell<Rc<Settings>>,
    pub about: RefCell<About>,
    pub(crate) calls: RefCell<HashMap<u64, AbortHandle>>,
    lends: RefCell<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    last_lend: Cell<u64>,
    open: Cell<bool>,
}

pub(crate) fn send(ports: &Ports, conn: u32, message: Response) -> Result<(), String> {
    ports.host.send(&serde_json::to_string(&Envelope { conn, message }).map_err(|error| error.to_string())?)
}

impl Connection {
    pub(crate) fn new(number: u32, client: Rc<Client>) -> Self {
        let (settings, about, calls, lends, last_lend) = Default::default();
        Self { number, client, settings, about, calls, lends, last_lend, open: Cell::new(true) }
    }

    pub fn is_host(&self) -> bool {
        self.number == tabroost_protocol::wire::HOST
    }

    /// Fails if the message is too large. Once the connection has closed its number may be another's, so nothing is sent.
    pub fn send(&self, message: Response) -> Result<(), String> {
        if self.open.get() { send(&self.client.ports, self.number, message) } else { Ok(()) }
    }

    /// Asks the client's relay for something that a browser lacks.
    pub fn borrow(&self, mut request: Lend) -> impl Future<Output = Result<Value>> {
        self.client.ports.vault.mask_loan(&mut request);
        self.borrow_unmasked(request)
    }

    /// Only for the export of a login that the person has turned on.
    pub async fn borrow_unmasked(&self, request: Lend) -> Result<Value> {
        let gone = || Problem::new(Code::Disconnected, "The client that had to supply this has left. Call again.");
        if !self.open.get() {
            return Err(gone());
        }
        let id = self.last_lend.get() + 1;
        self.last_lend.set(id);
        let (sender, answer) = oneshot::channel();
        self.lends.borrow_mut().insert(id, sender);
        let _forget = Finally(|| drop(self.lends.borrow_mut().remove(&id)));
        self.send(Response::Lend { id, request }).map_err(|refusal| Problem::new(Code::LimitExceeded, refusal))?;
        answer.await.map_err(|_| gone())?
    }

    pub fn is_open(&self) -> bool {
        self.open.get()
    }

    pub(crate) fn lent(&self, id: u64, result: Result<Value>) {
        if let Some(sender) = self.lends.borrow_mut().remove(&id) {
            drop(sender.send(result));
        }
    }

    pub(crate) fn close(&self) {
        self.open.set(false);
        self.calls.take().values().for_each(AbortHandle::abort);
        self.lends.take();
    }
}

/// Sends a call whose outcome nothing depends on through a launched browser's own DevTools pipe.
pub fn post_to_pipe(ports: &Ports, method: &str, params: Value) {
    let call = PipeCall { session: None, method: method.to_owned(), params };
    // No awaited request has this id.
    drop(send(ports, HOST, Response::Lend { id: 0, request: Lend::Pipe(Pipe::Call(call)) }));
}
