//! What a tab's requests, console and sockets have done since it was attached, in bounded buffers.

pub mod console;
pub(crate) mod hooks;
pub mod listing;
pub mod network;
pub mod sockets;
pub mod window;

use std::collections::VecDeque;

use tabroost_cdp::Event;
use tabroost_chrome::debugger::Session;
use tabroost_protocol::{Code, Problem, Result};

/// The latest entries of some kind.
pub struct Ring<T> {
    entries: VecDeque<T>,
    capacity: usize,
    /// How many have ever been added.
    added: usize,
}

impl<T> Ring<T> {
    fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity, added: 0 }
    }

    /// `make` is given the entry's number, which counts from 1 and never changes.
    fn push(&mut self, make: impl FnOnce(usize) -> T) {
        if self.entries.len() == self.capacity {
            self.entries.pop_front();
        }
        self.added += 1;
        self.entries.push_back(make(self.added));
    }

    pub fn dropped(&self) -> usize {
        self.added - self.entries.len()
    }

    pub fn added(&self) -> usize {
        self.added
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter()
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.entries.iter_mut()
    }
}

/// When an entry happened, and why.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    /// Epoch milliseconds.
    pub at: f64,
    /// The tab's latest action at the time; zero before the first.
    pub seq: u32,
    /// Whether that action caused it.
    pub caused: bool,
}

pub struct Capture {
    /// The tab's latest action.
    pub seq: u32,
    pub requests: Ring<network::Request>,
    pub logs: Ring<console::Log>,
    pub sockets: Ring<sockets::Socket>,
    pub hooks: Ring<hooks::Call>,
    /// How many requests had been made when `start_network_capture` last ran, and whether it has been stopped since.
    pub collected_requests: usize,
    pub stopped: bool,
    /// Chrome repeats a page's messages to each new attachment. Those up to this time are here already.
    pub logged_until: f64,
}

impl Default for Capture {
    fn default() -> Self {
        let (requests, logs, sockets) = (Ring::new(1000), Ring::new(1000), Ring::new(100));
        Self {
            seq: 0,
            requests,
            logs,
            sockets,
            hooks: Ring::new(1000),
            collected_requests: 0,
            stopped: false,
            logged_until: 0.0,
        }
    }
}

impl Capture {
    /// What is cleared counts as dropped.
    pub fn clear(&mut self) {
        self.requests.entries.clear();
        self.logs.entries.clear();
        self.sockets.entries.clear();
        self.hooks.entries.clear();
    }

    /// The debugger has been away, or is leaving, so the end of a request may never be told.
    pub(crate) fn note_gap(&mut self, now: f64) {
        self.logged_until = self.logs.iter().map(|log| log.stamp.at).fold(self.logged_until, f64::max);
        for request in self.requests.iter_mut() {
            request.duration_ms.get_or_insert((now - request.stamp.at).max(0.0));
        }
    }

    /// By our id for it, or Chrome's.
    pub fn request(&self, id: &str) -> Result<&network::Request> {
        let number = window::number_in(id, "r");
        let found = self.requests.iter().rfind(|request| Some(request.number) == number || request.request_id == id);
        found.ok_or_else(|| {
            Problem::new(
                Code::NotFound,
                "This tab has no request with that id, or no longer. See get_network_requests.",
            )
        })
    }

    pub fn on_event(&mut self, session: &Session, event: &Event, now: f64) {
        let stamp = self.stamp(now);
        network::record(&mut self.requests, session, event, stamp);
        sockets::record(&mut self.sockets, event, stamp);
        console::record(&mut self.logs, event, stamp, self.logged_until);
        if let Event::RuntimeBindingCalled(call) = event
            && call.name == hooks::BINDING
        {
            hooks::record(&mut self.hooks, &call.payload, stamp);
        }
    }

    /// Gives only the event's name, as the rest may tell of a closed site.
    pub fn note_unreadable(&mut self, method: &str, now: f64) {
        let text = format!("Chrome sent a {method} event that tabroost could not read, so it was left out.");
        let stamp = self.stamp(now);
        console::record_own_warning(&mut self.logs, text, stamp);
    }

    fn stamp(&self, now: f64) -> Stamp {
        Stamp { at: now, seq: self.seq, caused: false }
    }
}
