//! The ports of one run of the service worker.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{LocalBoxFuture, ready};
use serde_json::Value;
use tabroost_base::ports::{Chrome, Host, Offscreen, Ports, Runtime};
use tabroost_base::store::{Fault, Memory, Store, Write};
use tabroost_protocol::wire::{Envelope, Response};

use crate::browser::Browser;

/// The store, which outlives the browser.
#[derive(Default)]
pub struct Disk {
    memory: Memory,
    pub is_full: Cell<bool>,
}

impl Store for Disk {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>> {
        self.memory.get(key)
    }

    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>> {
        self.memory.list(prefix)
    }

    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>> {
        self.memory.sizes(prefix)
    }

    fn write(&self, writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>> {
        if self.is_full.get() { ready(Err(Fault::Full)).boxed_local() } else { self.memory.write(writes) }
    }
}

pub struct Worker {
    browser: Rc<Browser>,
    /// Once it is not, its tasks stand still. They are not dropped, as a killed worker runs no clean-up.
    pub is_alive: Rc<Cell<bool>>,
    /// What it has sent to the native host, and the rig has not taken yet.
    pub sent: RefCell<Vec<Envelope<Response>>>,
}

impl Worker {
    pub fn new(browser: &Rc<Browser>) -> Rc<Self> {
        Rc::new(Self { browser: browser.clone(), is_alive: Rc::new(Cell::new(true)), sent: RefCell::default() })
    }

    pub fn ports(self: &Rc<Self>, store: Rc<Disk>) -> Ports {
        let (chrome, host, sandbox, runtime) = (self.clone(), self.clone(), self.clone(), self.clone());
        Ports { build: "fake".to_owned(), chrome, host, sandbox, store, runtime }
    }
}

impl Chrome for Worker {
    fn call(&self, path: &str, args: &Value) -> LocalBoxFuture<'static, Result<String, String>> {
        let (browser, path, args) = (self.browser.clone(), path.to_owned(), args.clone());
        let (sender, answer) = oneshot::channel();
        self.browser.clock.spawn(async move { drop(sender.send(browser.call(&path, &args).await)) });
        answer.map(|answer| Ok(answer.map_err(|gone| gone.to_string())??.to_string())).boxed_local()
    }

    fn file(&self, _path: &str) -> LocalBoxFuture<'static, Result<String, String>> {
        ready(Ok(String::new())).boxed_local()
    }
}

impl Host for Worker {
    fn send(&self, json: &str) -> Result<(), String> {
        self.sent.borrow_mut().push(serde_json::from_str(json).expect("the extension sends only envelopes"));
        Ok(())
    }
}

impl Offscreen for Worker {
    fn post(&self, _json: &str) {}
}

impl Runtime for Worker {
    fn now(&self) -> f64 {
        self.browser.clock.now()
    }

    fn utc_offset(&self, _at: f64) -> i32 {
        0
    }

    fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()> {
        self.browser.clock.sleep(ms)
    }

    fn spawn(&self, mut task: LocalBoxFuture<'static, ()>) {
        let is_alive = self.is_alive.clone();
        self.browser.clock.spawn(poll_fn(move |cx| if is_alive.get() { task.poll_unpin(cx) } else { Poll::Pending }));
    }

    /// The same in every run of a test.
    fn random(&self) -> u64 {
        self.browser.next_id().wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}
