//! A client's way to its relay: replies go out by it, and what a browser lacks is borrowed through it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::AbortHandle;
use serde_json::Value;
use tabroost_base::sync::Finally;
use tabroost_privacy::vault::Vault;
use tabroost_protocol::lend::Lend;
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::{About, HOST, Response};
use tabroost_protocol::{Code, Problem, Result};

use super::Client;

/// One socket to the native host.
pub struct Connection {
    number: u32,
    vault: Rc<Vault>,
    pub client: Rc<Client>,
    pub settings: RefCell<Rc<Settings>>,
    pub about: RefCell<About>,
    pub calls: RefCell<HashMap<u64, AbortHandle>>,
    lends: RefCell<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    last_lend: Cell<u64>,
    open: Cell<bool>,
}

impl Connection {
    pub fn new(number: u32, client: Rc<Client>, vault: Rc<Vault>) -> Self {
        let (settings, about, calls, lends, last_lend) = Default::default();
        Self { number, vault, client, settings, about, calls, lends, last_lend, open: Cell::new(true) }
    }

    pub fn is_host(&self) -> bool {
        self.number == HOST
    }

    /// Fails if the message is too large. Once the connection has closed its number may be another's, so nothing is sent.
    pub fn send(&self, message: Response) -> Result<(), String> {
        if self.open.get() { self.client.ports.send(self.number, message) } else { Ok(()) }
    }

    /// Asks the client's relay for something that a browser lacks.
    pub fn borrow(&self, mut request: Lend) -> impl Future<Output = Result<Value>> {
        self.vault.mask_loan(&mut request);
        self.borrow_unmasked(request)
    }

    /// Only for a download, and for the export of a login that the person has turned on.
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

    pub fn lent(&self, id: u64, result: Result<Value>) {
        if let Some(sender) = self.lends.borrow_mut().remove(&id) {
            drop(sender.send(result));
        }
    }

    pub fn close(&self) {
        self.open.set(false);
        self.calls.take().values().for_each(AbortHandle::abort);
        self.lends.take();
    }
}
