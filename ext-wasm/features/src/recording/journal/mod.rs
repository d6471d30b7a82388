//! Each client's latest actions, in memory only, so that a job can be saved as a routine once it is done.
//!
//! An action only leaves its trail here. Its steps are worked out when the client pauses, so that they cost it no time.

mod entry;
mod false_starts;
mod job;
mod steps;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

pub use job::{Job, Wish};
use serde_json::Value;
use tabroost_base::output::Output;
use tabroost_call::context::{Cx, TabCx};
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::{Code, Effect, Problem, Result};

use self::entry::Entry;
use super::said::Said;

const MOST_ENTRIES: usize = 200;
/// Entries whose steps are not yet worked out hold on to their pages. This many elements at most.
const MOST_HELD: usize = 50_000;
const PAUSE_MS: f64 = 1000.0;

#[derive(Default)]
pub struct Journals(RefCell<HashMap<String, Rc<Journal>>>);

#[derive(Default)]
struct Journal {
    entries: RefCell<VecDeque<Entry>>,
    said: RefCell<HashMap<TabId, Said>>,
    /// Actions before the first entry have been lost.
    is_cut: Cell<bool>,
    /// The next action starts another job.
    is_saved: Cell<bool>,
    used_at: Cell<f64>,
    awaits_pause: Cell<bool>,
}

impl Journals {
    pub fn wants(cx: &Cx) -> bool {
        cx.is_asked_for && matches!(cx.spec.effect, Effect::Input | Effect::Write)
    }

    /// Runs a command and notes what it did. `args` are as the client gave them, if the journal wants the call.
    pub async fn note(
        &self,
        cx: &TabCx,
        args: Option<Value>,
        work: impl Future<Output = Result<Output>>,
    ) -> Result<Output> {
        let Some(args) = args else { return work.await };
        let new = || Rc::new(Journal { is_cut: cx.connection.client.is_recalled.into(), ..Journal::default() });
        let journal = self.0.borrow_mut().entry(cx.client().id.clone()).or_insert_with(new).clone();
        journal.used_at.set(cx.now());
        journal.catch_up(cx, Some(cx.tab.id));
        cx.trail().is_kept.set(true);
        let entry = Entry::begin(cx, args);
        let result = work.await;
        if let Some(entry) = entry.end(cx, &result) {
            journal.add(cx, entry);
        }
        result
    }

    /// What the client has just done.
    pub async fn job(&self, cx: &Cx, wish: Wish) -> Result<Job> {
        let journal = self.0.borrow().get(&cx.client().id).cloned();
        let journal = journal.filter(|journal| !journal.entries.borrow().is_empty()).ok_or_else(|| {
            let advice = "Do the job first, or give `runId`, `session` or `routine`.";
            Problem::new(Code::NotFound, format!("No action of this client's is in memory. {advice}"))
        })?;
        let notices: Vec<_> = journal.entries.borrow().iter().filter_map(Entry::awaited).collect();
        futures::future::join_all(notices).await;
        journal.catch_up(cx, None);
        journal.work_out(0);
        let entries = journal.entries.borrow();
        job::of(&entries.iter().collect::<Vec<_>>(), journal.is_cut.get(), wish)
    }

    pub fn mark_saved(&self, client: &str) {
        self.0.borrow().get(client).inspect(|journal| journal.is_saved.set(true));
    }

    pub fn forget(&self, client: &str) {
        self.0.borrow_mut().remove(client);
    }
}

impl Journal {
    /// Requests go on after an action's reply.
    fn catch_up(&self, cx: &Cx, only: Option<TabId>) {
        for entry in self.entries.borrow_mut().iter_mut().filter(|entry| only.is_none_or(|tab| tab == entry.tab)) {
            entry.catch_up(&cx.env, only.is_some());
        }
    }

    fn add(self: Rc<Self>, cx: &Cx, entry: Entry) {
        {
            let mut entries = self.entries.borrow_mut();
            if self.is_saved.take() {
                entries.clear();
                self.said.take();
                self.is_cut.set(false);
            }
            if entries.len() == MOST_ENTRIES {
                entries.pop_front();
                self.is_cut.set(true);
            }
            entries.push_back(entry);
        }
        self.used_at.set(cx.now());
        let ports = cx.ports().clone();
        // Once the reply has left.
        cx.ports().spawn(async move {
            ports.runtime.sleep(0.0).await;
            self.work_out(MOST_HELD);
            if self.awaits_pause.replace(true) {
                return;
            }
            while ports.now() < self.used_at.get() + PAUSE_MS {
                ports.runtime.sleep(PAUSE_MS).await;
            }
            self.awaits_pause.set(false);
            self.work_out(0);
        });
    }

    /// Oldest first, until the rest hold no more than this many elements.
    fn work_out(&self, most_held: usize) {
        let (mut entries, mut said) = (self.entries.borrow_mut(), self.said.borrow_mut());
        let mut held: usize = entries.iter().map(Entry::held).sum();
        for entry in entries.iter_mut() {
            if held <= most_held || !entry.is_ready() {
                break;
            }
            held -= entry.held();
            entry.work_out(said.entry(entry.tab).or_default());
        }
        said.retain(|tab, _| entries.iter().rev().take(10).any(|entry| entry.tab == *tab));
    }
}
