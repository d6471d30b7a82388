//! The state of one run of the service worker.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures::future::join3;
use serde_json::{Value, json};
use tabroost_protocol::VERSION;
use tabroost_protocol::wire::{HOST, ProfileTag, Response, Welcome};

use crate::client::{self, Connection};
use crate::opened::Opened;
use crate::outcome::Operations;
use crate::person::approval::Approvals;
use crate::person::profile;
use crate::popups::{self, Popups};
use crate::ports::Ports;
use crate::presence::{Clients, RESIDENT};
use crate::resident::crawl::{self, Crawls};
use crate::resident::monitor::{self, Monitors};
use crate::resident::recorder::{self, Recorder};
use crate::resident::replay::Replays;
use crate::resident::schedule::{self, Schedules};
use crate::resident::scratch::{self, Scratch};
use crate::script::jobs::Jobs;
use crate::script::sandbox::Sandbox;
use crate::sessions::Sessions;
use crate::tab::Tabs;
use crate::trust::sealed_store::SealedStore;
use crate::trust::standing::Standing;
use crate::trust::trail::Trail;

pub struct App {
    pub ports: Ports,
    pub tabs: Tabs,
    pub monitors: Monitors,
    pub crawls: Crawls,
    pub scratch: Scratch,
    pub jobs: Jobs,
    pub sandbox: Sandbox,
    pub recorder: Recorder,
    pub replays: Replays,
    pub schedules: Schedules,
    /// The routines that are running a list of rows.
    pub batches: RefCell<HashSet<String>>,
    residents: Cell<usize>,
    pub(crate) connections: RefCell<HashMap<u32, Rc<Connection>>>,
    pub clients: Clients,
    pub frozen: crate::observation::Frozen,
    pub opened: Opened,
    pub(crate) popups: Popups,
    pub operations: Operations,
    pub sessions: Sessions,
    pub standing: Standing,
    pub approvals: Approvals,
    pub trail: Trail,
    pub profile: RefCell<Option<ProfileTag>>,
    /// Whether tabroost launched this browser, once the host has said.
    pub launched: Cell<Option<bool>>,
    /// Session storage as an earlier run of the worker left it.
    remembered: RefCell<Value>,
}

/// Work that needs the browser even with no client connected, for as long as this is held.
pub struct Residence(Rc<App>);

impl Drop for Residence {
    fn drop(&mut self) {
        self.0.residents.update(|count| count - 1);
        self.0.announce_residents();
    }
}

impl App {
    pub async fn start(mut ports: Ports) -> Rc<Self> {
        let remembered = ports.call("storage.session.get", json!([null]));
        let runtime = ports.runtime.clone();
        let store = SealedStore::open(ports.store, ports.vault.clone(), Box::new(move || runtime.random()));
        ports.store = Rc::new(store.await);
        let (remembered, profile, standing) = join3(remembered, profile::load(&ports), Standing::load(&ports)).await;
        let remembered = remembered.unwrap_or_default();
        ports.vault.seen.recall(remembered[crate::tab::SEEN_SECRETS].clone());
        let app = Rc::new(Self {
            tabs: Tabs::new(ports.clone(), &remembered),
            monitors: Monitors::default(),
            crawls: Crawls::default(),
            scratch: Scratch::default(),
            jobs: Jobs::default(),
            sandbox: Sandbox::new(ports.clone()),
            recorder: Recorder::default(),
            replays: Replays::default(),
            schedules: Schedules::default(),
            batches: RefCell::default(),
            residents: Cell::new(0),
            connections: RefCell::default(),
            clients: Clients::restore(&ports, &remembered),
            opened: Opened::restore(ports.clone(), &remembered),
            popups: Popups::default(),
            operations: Operations::restore(ports.clone(), &remembered),
            frozen: Default::default(),
            sessions: Sessions::restore(ports.clone(), &remembered),
            profile: RefCell::new(profile.ok()),
            launched: Cell::default(),
            standing,
            trail: Trail::default(),
            approvals: Approvals::restore(ports.clone(), &remembered),
            ports,
            remembered: RefCell::new(remembered.clone()),
        });
        app.resume_interception();
        scratch::close_leftovers(&app);
        popups::lift_leftovers(&app);
        monitor::restore(&app);
        crawl::restore(&app);
        recorder::restore(&app, &remembered).await;
        schedule::restore(&app).await;
        app.tidy_after_grace();
        app
    }

    /// A request that the last worker left paused waits until its tab is taken over, so that is done at once.
    fn resume_interception(self: &Rc<Self>) {
        for session in self.tabs.left_intercepting() {
            let app = self.clone();
            self.ports.spawn(async move {
                // The person may have detached the tab meanwhile.
                if session.send("Target.getTargetInfo", json!({})).await.is_ok() {
                    drop(app.tabs.attach(session.tab).await);
                }
            });
        }
    }

    /// Takes what an earlier run of the worker kept under `key` with [`Ports::remember`].
    pub fn recall(&self, key: &str) -> Value {
        self.remembered.borrow_mut()[key].take()
    }

    /// The native host's own end, which is there when no client is.
    pub fn host(&self) -> Rc<Connection> {
        let connect = || Rc::new(Connection::new(HOST, self.client(RESIDENT, true)));
        self.connections.borrow_mut().entry(HOST).or_insert_with(connect).clone()
    }

    pub(crate) fn welcome(&self, conn: u32) {
        let (version, build) = (VERSION.to_owned(), self.ports.build.clone());
        drop(client::send(
            &self.ports,
            conn,
            Response::Welcome(Welcome { version, build, profile: self.profile.borrow().clone() }),
        ));
    }

    pub fn reside(self: &Rc<Self>) -> Residence {
        self.residents.update(|count| count + 1);
        self.announce_residents();
        Residence(self.clone())
    }

    pub(crate) fn announce_residents(&self) {
        drop(self.host().send(Response::Resident { busy: self.residents.get() > 0 }));
    }
}
