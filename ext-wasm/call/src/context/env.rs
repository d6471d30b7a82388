//! What every call shares. It holds no feature's state.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use futures::future::join3;
use serde_json::{Value, json};
use tabroost_base::output::Output;
use tabroost_base::ports::Ports;
use tabroost_base::sync::Boxed;
use tabroost_chrome::browser::Browser;
use tabroost_page::tab::Tabs;
use tabroost_privacy::sealed_store::SealedStore;
use tabroost_privacy::vault::Vault;
use tabroost_protocol::wire::{ProfileTag, Response};
use tabroost_protocol::{Code, Problem, Result};

use super::Caller;
use super::badge::Badge;
use super::tab_marks::TabMarks;
use crate::approval::Approvals;
use crate::audit_log::AuditLog;
use crate::client::Connection;
use crate::clients::Clients;
use crate::owned_tabs::OwnedTabs;
use crate::popups::Popups;
use crate::profile;
use crate::stored_rules::StoredRules;

/// Runs a command with all of its checks. Through this, a layer below the dispatcher runs commands.
pub trait Dispatch {
    fn call<'a>(&'a self, caller: &'a Caller, name: &'a str, args: Value) -> Boxed<'a, Result<Output>>;
}

pub struct Env {
    pub ports: Ports,
    pub browser: Browser,
    pub vault: Rc<Vault>,
    pub tabs: Rc<Tabs>,
    pub clients: Clients,
    pub owned_tabs: Rc<OwnedTabs>,
    pub popups: Rc<Popups>,
    pub stored_rules: StoredRules,
    pub approvals: Approvals,
    pub badge: Badge,
    pub tab_marks: TabMarks,
    pub audit_log: Rc<AuditLog>,
    pub profile: RefCell<Option<ProfileTag>>,
    /// Whether tabroost launched this browser, once the host has said.
    pub launched: Cell<Option<bool>>,
    keep_alives: Cell<usize>,
    dispatcher: OnceCell<Rc<dyn Dispatch>>,
}

/// Keeps a launched browser open with no client connected, for as long as this is held.
pub struct KeepAlive(Rc<Env>);

impl Drop for KeepAlive {
    fn drop(&mut self) {
        self.0.keep_alives.update(|count| count - 1);
        self.0.announce_keep_alive();
    }
}

impl Env {
    /// Also gives session storage, as an earlier run of the worker left it.
    pub async fn open(mut ports: Ports) -> (Rc<Self>, Value) {
        let (browser, vault, runtime) = (Browser::new(&ports), Rc::<Vault>::default(), ports.runtime.clone());
        let remembered = browser.call("storage.session.get", json!([null]));
        ports.store = Rc::new(SealedStore::open(ports.store, vault.clone(), Box::new(move || runtime.random())).await);
        let (remembered, profile, stored_rules) =
            join3(remembered, profile::load(&ports), StoredRules::load(browser.clone())).await;
        let remembered = remembered.unwrap_or_default();
        let tabs = Rc::new(Tabs::new(ports.clone(), vault.clone(), &remembered));
        let owned_tabs = Rc::new(OwnedTabs::restore(ports.clone(), &remembered));
        let env = Self {
            clients: Clients::restore(ports.clone(), vault.clone(), &remembered),
            popups: Popups::restore(ports.clone(), tabs.clone(), owned_tabs.clone(), &remembered),
            approvals: Approvals::restore(ports.clone(), &remembered),
            audit_log: Rc::new(AuditLog::new(ports.clone())),
            profile: RefCell::new(profile.ok()),
            badge: Badge::default(),
            tab_marks: TabMarks::default(),
            launched: Cell::default(),
            keep_alives: Cell::default(),
            dispatcher: OnceCell::new(),
            ports,
            browser,
            vault,
            tabs,
            owned_tabs,
            stored_rules,
        };
        (Rc::new(env), remembered)
    }

    /// The dispatcher needs the features, which need this, so it comes later. Only the first is kept.
    pub fn set_dispatcher(&self, dispatcher: Rc<dyn Dispatch>) {
        self.dispatcher.get_or_init(|| dispatcher);
    }

    pub(super) fn dispatcher(&self) -> &dyn Dispatch {
        &**self.dispatcher.get().expect("the dispatcher is set before any call")
    }

    /// The native host's own connection, which is there when no client is.
    pub fn host(&self) -> Rc<Connection> {
        self.clients.host()
    }

    /// A request to a host that is not there would get no answer. `work` is the subject of the refusal.
    pub fn need_host(&self, work: &str) -> Result<()> {
        self.launched.get().map(drop).ok_or_else(|| Self::lacks_host(work))
    }

    pub fn lacks_host(work: &str) -> Problem {
        let advice = "Install it, and run `tabroost init`.";
        Problem::new(Code::Unsupported, format!("{work} needs the tabroost program, which is not connected. {advice}"))
    }

    pub fn keep_alive(self: &Rc<Self>) -> KeepAlive {
        self.keep_alives.update(|count| count + 1);
        self.announce_keep_alive();
        KeepAlive(self.clone())
    }

    pub fn announce_keep_alive(&self) {
        drop(self.host().send(Response::KeepAlive { busy: self.keep_alives.get() > 0 }));
    }
}
