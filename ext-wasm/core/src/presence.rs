//! Who is here, who has left, and tidying up after them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use crate::app::App;
use crate::cdp::TabId;
use crate::client::Client;
use crate::ports::Ports;

/// How long a client that was cut off has to come back, and how long its tabs wait for a successor after that.
pub const GRACE_MS: f64 = 20_000.0;
const NAMED_CLIENT_MS: f64 = 30.0 * 60_000.0;
/// The client of work that nobody asked for. It never leaves.
pub const RESIDENT: &str = "";

pub struct Clients(RefCell<HashMap<String, Rc<Client>>>);

impl Clients {
    /// Those of an earlier run of the worker count as cut off, until they say hello again.
    pub fn restore(ports: &Ports, remembered: &Value) -> Self {
        let recall = |(key, memory): (&String, &Value)| Client::recall(ports, key, memory);
        let clients = remembered.as_object().into_iter().flatten().filter_map(recall);
        Self(RefCell::new(clients.map(|client| (client.id.clone(), Rc::new(client))).collect()))
    }

    pub fn all(&self) -> Vec<Rc<Client>> {
        self.0.borrow().values().filter(|client| client.id != RESIDENT).cloned().collect()
    }
}

impl App {
    pub fn client(&self, id: &str, named: bool) -> Rc<Client> {
        let arrive = || Rc::new(Client::new(self.ports.clone(), id.to_owned(), named, None));
        let client = self.clients.0.borrow_mut().entry(id.to_owned()).or_insert_with(arrive).clone();
        client.set_left_at(None);
        client
    }

    /// Whether a client other than this one has the tab as its current one, or in a session.
    pub fn is_anothers(&self, tab: TabId, client: &Client) -> bool {
        self.clients.all().iter().any(|other| other.id != client.id && other.current_tab() == Some(tab))
            || self.sessions.holding(tab).is_some_and(|session| session.borrow().owner != client.id)
    }

    /// A client has not left while it has a name, a connection or a running job.
    pub(crate) fn dismiss_if_gone(self: &Rc<Self>, client: &Client) {
        match client.named {
            _ if self.is_present(client) || client.id == RESIDENT => {}
            true => client.set_left_at(Some(self.ports.now())),
            false => self.dismiss(client),
        }
    }

    fn is_present(&self, client: &Client) -> bool {
        let is_connected = self.connections.borrow().values().any(|other| other.client.id == client.id);
        is_connected || self.jobs.of(&client.id).iter().any(|job| job.is_running())
    }

    /// Forgets a client, and lets go of the tabs that only it used.
    fn dismiss(self: &Rc<Self>, client: &Client) {
        self.clients.0.borrow_mut().remove(&client.id);
        client.forget();
        self.sessions.abandon(&client.id);
        self.tabs.release_all(&client.id);
        self.opened.abandon(&client.id);
        self.tidy_after_grace();
    }

    pub(crate) fn tidy_after_grace(self: &Rc<Self>) {
        let app = self.clone();
        self.ports.spawn(async move {
            app.ports.runtime.sleep(GRACE_MS + 100.0).await;
            app.tidy().await;
        });
    }

    /// Whatever has come due. An alarm calls this too, as timers end with the worker.
    pub async fn tidy(self: &Rc<Self>) {
        let now = self.ports.now();
        for client in self.clients.all().iter().filter(|client| !self.is_present(client)) {
            let patience = if client.named { NAMED_CLIENT_MS } else { GRACE_MS };
            match client.left_at() {
                Some(at) if now >= at + patience => self.dismiss(client),
                Some(_) => {}
                None => client.set_left_at(Some(now)),
            }
        }
        // What an earlier run of the worker attached has no record of who used it.
        if self.clients.all().is_empty() {
            self.tabs.release_unused(now - GRACE_MS);
        }
        self.opened.close_abandoned(|tab| self.tabs.get(tab).is_some()).await;
        crate::popups::refresh(self);
        crate::idle::release(self).await;
        crate::evidence::ledger::sweep(self).await;
        drop(self.operations.forget_old_keys().await);
    }
}
