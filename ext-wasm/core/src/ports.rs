//! What the core needs from its surroundings.

use std::rc::Rc;

use futures::future::{Either, LocalBoxFuture, select};
use serde_json::Value;

use crate::store::Store;
use crate::sync::Boxed;
use crate::trust::vault::Vault;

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
    /// Here, as everything that sends or stores has to mask its secrets.
    pub vault: Rc<Vault>,
}

impl Ports {
    pub fn now(&self) -> f64 {
        self.runtime.now()
    }

    /// Such as `mon_5f0c9a1e77d2`.
    pub fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}_{:012x}", self.runtime.random() >> 16)
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.runtime.spawn(Box::pin(task));
    }

    /// `None` if `ms` pass first, in which case `work` is dropped.
    pub fn within<'a, T: 'a>(&'a self, ms: f64, work: impl Future<Output = T> + 'a) -> Boxed<'a, Option<T>> {
        Box::pin(self.within_boxed(ms, Box::pin(work)))
    }

    async fn within_boxed<T>(&self, ms: f64, work: Boxed<'_, T>) -> Option<T> {
        match select(work, self.runtime.sleep(ms)).await {
            Either::Left((done, _)) => Some(done),
            Either::Right(_) => None,
        }
    }
}
