//! The outside world as traits: Chrome, the native host, the script sandbox and the clock.

use std::rc::Rc;

use futures::future::{Either, LocalBoxFuture, poll_immediate, select};
use serde_json::{Value, json};
use tabroost_protocol::wire::{Envelope, Response};

use crate::store::Store;
use crate::sync::Boxed;

/// The extension APIs, the debugger among them.
pub trait Chrome {
    /// Calls `chrome.<path>(...args)` at once, not when first polled, so calls keep their order and can be sent
    /// together. Gives the result as JSON, or Chrome's error text.
    fn call(&self, path: &str, args: &Value) -> LocalBoxFuture<'static, Result<String, String>>;

    /// The text of one of the extension's own files.
    fn file(&self, path: &str) -> LocalBoxFuture<'static, Result<String, String>>;
}

/// The native host.
pub trait Host {
    /// Fails only if Chrome refuses the message. With no host connected, it is dropped.
    fn send(&self, json: &str) -> Result<(), String>;
}

/// The offscreen page, in which scripts run. What it says comes back as `sandbox.*` events.
pub trait Offscreen {
    /// With no page connected, the message is dropped.
    fn post(&self, json: &str);
}

/// Time, tasks and chance.
pub trait Runtime {
    /// Epoch milliseconds.
    fn now(&self) -> f64;
    /// The minutes by which the local clock is ahead of UTC at that time.
    fn utc_offset(&self, at: f64) -> i32;
    fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()>;
    fn spawn(&self, task: LocalBoxFuture<'static, ()>);
    /// Unguessable.
    fn random(&self) -> u64;
}

#[derive(Clone)]
pub struct Ports {
    /// A hash of the extension's files.
    pub build: String,
    pub chrome: Rc<dyn Chrome>,
    pub host: Rc<dyn Host>,
    pub sandbox: Rc<dyn Offscreen>,
    pub store: Rc<dyn Store>,
    pub runtime: Rc<dyn Runtime>,
}

impl Ports {
    pub fn now(&self) -> f64 {
        self.runtime.now()
    }

    /// Such as `mon_5f0c9a1e77d2`.
    pub fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}_{:012x}", self.runtime.random() >> 16)
    }

    /// A random UUID.
    pub fn uuid(&self) -> String {
        let bits = u128::from(self.runtime.random()) << 64 | u128::from(self.runtime.random());
        uuid::Builder::from_random_bytes(bits.to_le_bytes()).into_uuid().to_string()
    }

    /// Sends a message by way of the native host. Fails if it is too large.
    pub fn send(&self, conn: u32, message: Response) -> Result<(), String> {
        self.host.send(&serde_json::to_string(&Envelope { conn, message }).map_err(|error| error.to_string())?)
    }

    /// Keeps a value for as long as the browser runs; `null` forgets it. Chrome stores it before it handles any
    /// later message of ours, so nobody has to wait.
    pub fn remember(&self, key: &str, value: Value) {
        drop(match value {
            Value::Null => self.chrome.call("storage.session.remove", &json!([key])),
            value => self.chrome.call("storage.session.set", &json!([{ key: value }])),
        });
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.runtime.spawn(Box::pin(task));
    }

    /// `None` if `ms` pass first, in which case `work` is dropped.
    pub fn within<'a, T: 'a>(&'a self, ms: f64, work: impl Future<Output = T> + 'a) -> Boxed<'a, Option<T>> {
        Box::pin(self.within_boxed(ms, Box::pin(work)))
    }

    async fn within_boxed<T>(&self, ms: f64, mut work: Boxed<'_, T>) -> Option<T> {
        // Much work is done at once, and the rest should not wait for a timer to be set.
        if let Some(done) = poll_immediate(&mut work).await {
            return Some(done);
        }
        match select(work, self.runtime.sleep(ms)).await {
            Either::Left((done, _)) => Some(done),
            Either::Right(_) => None,
        }
    }
}
