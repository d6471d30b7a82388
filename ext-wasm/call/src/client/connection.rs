//! A client's way to its relay: it carries replies, and requests for what an extension cannot do.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::AbortHandle;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tabroost_base::sync::Finally;
use tabroost_privacy::vault::Vault;
use tabroost_protocol::host_request::HostRequest;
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
    host_requests: RefCell<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    last_request: Cell<u64>,
    open: Cell<bool>,
}

impl Connection {
    pub fn new(number: u32, client: Rc<Client>, vault: Rc<Vault>) -> Self {
        let (settings, about, calls, host_requests, last_request) = Default::default();
        Self { number, vault, client, settings, about, calls, host_requests, last_request, open: Cell::new(true) }
    }

    pub fn is_host(&self) -> bool {
        self.number == HOST
    }

    /// Fails if the message is too large. Once the connection has closed its number may be another's, so nothing is sent.
    pub fn send(&self, message: Response) -> Result<(), String> {
        if self.open.get() { self.client.ports.send(self.number, message) } else { Ok(()) }
    }

    /// Asks the client's relay for something that a browser lacks.
    pub fn request_host(&self, mut request: HostRequest) -> impl Future<Output = Result<Value>> {
        self.vault.mask_host_request(&mut request);
        self.request_host_unmasked(request)
    }

    /// As [`Self::request_host`], with the answer as the type that the request names.
    pub async fn ask_host<T: DeserializeOwned>(&self, request: HostRequest) -> Result<T> {
        T::deserialize(self.request_host(request).await?).map_err(Problem::internal)
    }

    /// Only for a download, and for the export of a login that the person has turned on.
    pub async fn request_host_unmasked(&self, request: HostRequest) -> Result<Value> {
        let gone = || Problem::new(Code::Disconnected, "The client that had to supply this has left. Call again.");
        if !self.open.get() {
            return Err(gone());
        }
        let id = self.last_request.get() + 1;
        self.last_request.set(id);
        let (sender, answer) = oneshot::channel();
        self.host_requests.borrow_mut().insert(id, sender);
        let _forget = Finally(|| drop(self.host_requests.borrow_mut().remove(&id)));
        self.send(Response::HostRequest { id, request })
            .map_err(|refusal| Problem::new(Code::LimitExceeded, refusal))?;
        answer.await.map_err(|_| gone())?
    }

    pub fn is_open(&self) -> bool {
        self.open.get()
    }

    pub fn answer_host_request(&self, id: u64, result: Result<Value>) {
        if let Some(sender) = self.host_requests.borrow_mut().remove(&id) {
            drop(sender.send(result));
        }
    }

    pub fn close(&self) {
        self.open.set(false);
        self.calls.take().values().for_each(AbortHandle::abort);
        self.host_requests.take();
    }
}
