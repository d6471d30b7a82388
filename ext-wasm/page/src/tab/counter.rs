//! Numbers that are never given twice while the browser runs, whatever happens to the worker.

use std::cell::Cell;

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::ports::Ports;

pub(super) struct Counter {
    key: &'static str,
    next: Cell<u32>,
    /// Stored in advance, so that most numbers cost no write.
    reserved: Cell<u32>,
}

impl Counter {
    pub fn new(key: &'static str, remembered: &Value) -> Self {
        let next = (remembered.number(key) as u32).max(1);
        Self { key, next: Cell::new(next), reserved: Cell::new(next) }
    }

    /// The first of `count` new numbers.
    pub fn take(&self, ports: &Ports, count: u32) -> u32 {
        let first = self.next.replace(self.next.get() + count);
        if self.next.get() > self.reserved.get() {
            self.reserved.set(self.next.get().next_multiple_of(100));
            ports.remember(self.key, self.reserved.get().into());
        }
        first
    }

    pub(crate) fn has_given(&self, number: u32) -> bool {
        (1..self.next.get()).contains(&number)
    }
}
