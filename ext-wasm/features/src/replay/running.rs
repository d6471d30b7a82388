//! Which routines are running.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use tabroost_base::sync::{Queue, Signal};

use super::watched::Watched;

#[derive(Default)]
pub struct Replays {
    /// A name for each run.
    names: RefCell<Vec<String>>,
    ended: Signal,
    /// The routines that are running a list of rows.
    pub(super) batches: RefCell<HashSet<String>>,
    /// Held while the record of sent rows is opened.
    pub(super) record: Queue,
    pub(super) watched: RefCell<HashMap<String, Watched>>,
}

/// A run, until it is dropped.
pub struct Running<'a> {
    replays: &'a Replays,
    name: &'a str,
}

impl Replays {
    pub fn enter<'a>(&'a self, name: &'a str) -> Running<'a> {
        self.names.borrow_mut().push(name.to_owned());
        Running { replays: self, name }
    }

    pub fn is_idle(&self) -> bool {
        self.names.borrow().is_empty()
    }

    pub fn is_running(&self, name: &str) -> bool {
        self.names.borrow().iter().any(|other| other == name)
            || self.batches.borrow().contains(name)
            || self.watched.borrow().contains_key(name)
    }

    /// Does nothing for a run that the person does not watch.
    pub(super) fn tell<T>(&self, name: &str, news: impl FnOnce(&mut Watched) -> T) -> Option<T> {
        self.watched.borrow_mut().get_mut(name).map(news)
    }

    /// Enters once no other run of the routine is going.
    pub async fn alone<'a>(&'a self, name: &'a str) -> Running<'a> {
        let is_free = || self.names.borrow().iter().all(|other| other != name);
        self.ended.until(|| is_free().then(|| self.enter(name))).await
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut names = self.replays.names.borrow_mut();
        names.iter().position(|name| name == self.name).map(|at| names.swap_remove(at));
        self.replays.ended.notify();
    }
}
