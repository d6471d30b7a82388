//! What a test holds. It plays the native host with one client, and everything that can happen to the extension.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::FutureExt;
use serde_json::{Value, json};
use tabroost_base::store::Store;
use tabroost_core::app::{App, link};
use tabroost_protocol::Result;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::wire::{Call, Envelope, Format, HOST, Hello, HostInfo, Reply, Request, Response};

use crate::MINUTE;
use crate::browser::Browser;
use crate::page::Page;
use crate::worker::{Disk, Worker};

const CLIENT: u32 = HOST + 1;

pub struct Rig {
    browser: Rc<Browser>,
    disk: Rc<Disk>,
    worker: RefCell<Rc<Worker>>,
    replies: RefCell<HashMap<u64, Result<Value>>>,
    /// What webhooks answer.
    pub webhook_status: Cell<u32>,
    /// The body of each webhook that was sent.
    pub webhooks: RefCell<Vec<Value>>,
}

impl Rig {
    pub fn start() -> Self {
        let (browser, (disk, replies, webhooks)) = (Browser::new(), Default::default());
        let worker = RefCell::new(Worker::new(&browser));
        let rig = Self { browser, disk, worker, replies, webhook_status: Cell::new(200), webhooks };
        rig.start_worker();
        rig
    }

    /// From now on, this address gives this page.
    pub fn serve(&self, url: &str, page: Page) {
        self.browser.pages.borrow_mut().insert(url.to_owned(), page);
    }

    /// How many times a request, given as `METHOD URL`, has reached its site.
    pub fn count(&self, request: &str) -> usize {
        self.browser.requests.borrow().iter().filter(|other| *other == request).count()
    }

    /// Without the one that the browser starts with.
    pub fn open_tabs(&self) -> usize {
        self.browser.tabs.borrow().len() - 1
    }

    /// Epoch milliseconds. A test begins on a Monday at midnight.
    pub fn now(&self) -> f64 {
        self.browser.clock.now()
    }

    pub fn advance(&self, ms: f64) {
        self.run_until(ms, || false);
    }

    /// Runs a command to its end, and gives its result as a program gets it.
    pub fn call(&self, command: &str, args: Value) -> Result<Value> {
        self.reply_to(self.send(command, args))
    }

    /// Starts a command, and gives the call's id.
    pub fn send(&self, command: &str, args: Value) -> u64 {
        let (id, command) = (self.browser.next_id(), command.to_owned());
        self.tell(CLIENT, Request::Call(Call { id, command, args, format: Format::Json, operation: None }));
        id
    }

    pub fn cancel(&self, id: u64) {
        self.tell(CLIENT, Request::Cancel { id });
    }

    pub fn reply_to(&self, id: u64) -> Result<Value> {
        self.run_until(120.0 * MINUTE, || self.replies.borrow().contains_key(&id));
        self.replies.borrow_mut().remove(&id).expect("a reply within two hours")
    }

    /// The size of all that is in the store, which is in this process's memory too.
    pub fn stored_bytes(&self) -> usize {
        let sizes = self.disk.sizes("").now_or_never().and_then(std::result::Result::ok).unwrap_or_default();
        sizes.iter().map(|(key, size)| key.len() + size).sum()
    }

    /// While it is full, every write to the store fails.
    pub fn set_disk_full(&self, is_full: bool) {
        self.disk.is_full.set(is_full);
    }

    /// Kills the service worker wherever it is, and starts another.
    pub fn restart_worker(&self) {
        self.kill_worker();
        self.start_worker();
    }

    /// Quits the browser, and opens it again after `ms`.
    pub fn restart_browser(&self, ms: f64) {
        self.kill_worker();
        self.browser.quit();
        self.advance(ms);
        self.start_worker();
    }

    fn kill_worker(&self) {
        self.worker.replace(Worker::new(&self.browser)).is_alive.set(false);
        self.browser.app.take();
    }

    fn start_worker(&self) {
        let (browser, ports) = (self.browser.clone(), self.worker.borrow().ports(self.disk.clone()));
        self.browser.clock.spawn(async move {
            let app = App::start(ports).await;
            link::connected(&app);
            browser.app.replace(Some(app));
        });
        self.run_until(MINUTE, || self.browser.app.borrow().is_some());
        let info = HostInfo { launched: false, artifact_dir: String::new(), policy: None, secrets: Vec::new() };
        self.tell(HOST, Request::Host(info));
        self.tell(CLIENT, Request::Hello(Hello { client: "test".to_owned(), ..Hello::default() }));
        self.advance(0.0);
    }

    fn tell(&self, conn: u32, message: Request) {
        let app = self.browser.app.borrow().clone().expect("a running worker");
        link::receive(&app, &json!(Envelope { conn, message }).to_string());
    }

    /// Meanwhile it does the native host's work.
    fn run_until(&self, ms: f64, is_done: impl Fn() -> bool) {
        let (end, worker) = (self.now() + ms, self.worker.borrow().clone());
        while self.browser.clock.run_until(end - self.now(), || is_done() || !worker.sent.borrow().is_empty()) {
            let sent = worker.sent.take();
            if sent.is_empty() {
                return;
            }
            sent.into_iter().for_each(|envelope| self.receive(envelope));
        }
    }

    fn receive(&self, Envelope { conn, message }: Envelope<Response>) {
        match message {
            Response::Reply { id, result } => {
                let plain = |reply| if let Reply::Json(value) = reply { value } else { Value::Null };
                self.replies.borrow_mut().insert(id, result.map(plain));
            }
            Response::HostRequest { id, request: HostRequest::PostJson { body, .. } } => {
                self.webhooks.borrow_mut().push(body);
                self.tell(conn, Request::HostReply { id, result: Ok(json!({ "status": self.webhook_status.get() })) });
            }
            _ => {}
        }
    }
}
