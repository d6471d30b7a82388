//! Knowing that a write worked. Whether it was sent, what it changed, whether the caller's expectation holds and what the
//! site made of it are four separate answers.

pub mod operation;
pub mod receipt;
pub mod verify;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::OptionFuture;
use receipt::{Record, VERSION};
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_base::sync::{Signal, give_way};
use tabroost_protocol::{Code, Problem, Result};

const MEMORY: &str = "operation:";
const STORED: &str = "operation/";
const MOST: usize = 256;
const KEPT_MS: f64 = 30.0 * 60_000.0;
/// One with an idempotency key is on disk, so that it outlives the browser.
const KEY_KEPT_MS: f64 = 24.0 * 3_600_000.0;

pub type SharedRecord = Rc<RefCell<Record>>;

pub struct Operations {
    ports: Ports,
    /// Oldest first.
    recent: RefCell<Vec<SharedRecord>>,
    swept_at: Cell<f64>,
    /// Notified when one stops running.
    pub ended: Signal,
}

impl Operations {
    pub fn restore(ports: Ports, remembered: &Value) -> Self {
        let entries = remembered.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with(MEMORY));
        let mut records: Vec<Record> =
            entries.filter_map(|(_, record)| serde_json::from_value(record.clone()).ok()).collect();
        records.sort_by(|a, b| a.at.total_cmp(&b.at));
        let recent = RefCell::new(records.into_iter().map(|record| Rc::new(RefCell::new(record))).collect());
        Self { ports, recent, swept_at: Cell::default(), ended: Signal::default() }
    }

    fn recent(&self, test: impl Fn(&Record) -> bool) -> Option<SharedRecord> {
        self.recent.borrow().iter().rfind(|record| test(&record.borrow())).cloned()
    }

    pub(crate) fn latest_in(&self, tab: tabroost_chrome::debugger::TabId) -> Option<SharedRecord> {
        self.recent(|record| record.tab == Some(tab))
    }

    /// Its tab is of an earlier run of the browser, or long forgotten.
    fn revive(&self, record: Record) -> Option<SharedRecord> {
        (self.ports.now() < record.at + KEY_KEPT_MS).then(|| Rc::new(RefCell::new(Record { tab: None, ..record })))
    }

    pub async fn by_key(&self, key: &str) -> Result<Option<SharedRecord>> {
        let in_memory = || self.recent(|record| record.key.as_deref() == Some(key));
        if let Some(record) = in_memory() {
            return Ok(Some(record));
        }
        let stored = self.ports.store.load(&format!("{STORED}{key}"), VERSION).await?;
        // Another call may have claimed the key meanwhile.
        Ok(in_memory().or_else(|| self.revive(stored?)))
    }

    pub async fn by_id(&self, id: &str) -> Result<SharedRecord> {
        if let Some(record) = self.recent(|record| record.id == id) {
            return Ok(record);
        }
        let stored = self.ports.store.load_all::<Record>(STORED, VERSION).await?;
        stored.into_iter().find(|record| record.id == id).and_then(|record| self.revive(record)).ok_or_else(unknown)
    }

    /// Those with conditions or a key outlast the rest.
    pub fn add(&self, record: Record) -> SharedRecord {
        let (mut recent, now) = (self.recent.borrow_mut(), self.ports.now());
        let is_plain = |record: &SharedRecord| !record.borrow().is_watched() && record.borrow().key.is_none();
        while recent.len() >= MOST || recent.first().is_some_and(|oldest| now > oldest.borrow().at + KEPT_MS) {
            let at = recent.iter().position(is_plain).filter(|_| recent.len() >= MOST).unwrap_or(0);
            self.ports.remember(&format!("{MEMORY}{}", recent.remove(at).borrow().id), Value::Null);
        }
        recent.push(Rc::new(RefCell::new(record)));
        recent[recent.len() - 1].clone()
    }

    /// For the next run of the worker.
    pub fn remember(&self, record: &Record) {
        if record.tab.is_some() {
            self.ports.remember(&format!("{MEMORY}{}", record.id), json!(record));
        }
    }

    /// Also on disk, if it has a key. What pages said stays in memory. One without a key that `can_wait` goes behind the
    /// messages that are about to go out, but before anything comes in.
    pub fn save(self: &Rc<Self>, shared: &SharedRecord, can_wait: bool) -> impl Future<Output = Result<()>> + use<> {
        let record = shared.borrow();
        if can_wait && record.key.is_none() {
            let (operations, shared) = (self.clone(), shared.clone());
            self.ports.spawn(async move {
                give_way().await;
                operations.remember(&shared.borrow());
            });
        } else {
            self.remember(&record);
        }
        let write = record.key.as_ref().map(|key| Write::put(format!("{STORED}{key}"), &record.without_page_data()));
        let written = write.map(|write| self.ports.store.write(vec![write]));
        async { Ok(OptionFuture::from(written).await.unwrap_or(Ok(()))?) }
    }

    /// For a write that did nothing, and so may be tried again.
    pub(crate) fn free_key(&self, record: &mut Record) {
        if let Some(key) = record.key.take() {
            drop(self.ports.store.write(vec![Write::Delete(format!("{STORED}{key}"))]));
        }
    }

    /// Does so once an hour.
    pub async fn forget_old_keys(&self) -> Result<()> {
        if self.ports.now() < self.swept_at.get() + 3_600_000.0 {
            return Ok(());
        }
        self.swept_at.set(self.ports.now());
        let stored = self.ports.store.load_all::<Record>(STORED, VERSION).await?;
        let old = stored.into_iter().filter(|record| self.ports.now() > record.at + KEY_KEPT_MS);
        let deletions: Vec<_> =
            old.filter_map(|record| Some(Write::Delete(format!("{STORED}{}", record.key?)))).collect();
        if deletions.is_empty() { Ok(()) } else { Ok(self.ports.store.write(deletions).await?) }
    }
}

pub fn unknown() -> Problem {
    let why = "Either it never reached the browser and nothing was done, or it is over 30 minutes or 256 writes old, or the browser has restarted.";
    Problem::new(Code::NotFound, format!("No such operation is known. {why}"))
}
