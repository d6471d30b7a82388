//! Holds back a write that lacks a value, or has the demonstration's in its place.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tabroost_act::condition::phrases::fits;
use tabroost_act::condition::requests::request_line;
use tabroost_base::text::quoted;
use tabroost_cdp::fetch::RequestPaused;
use tabroost_cdp::network;
use tabroost_page::tab::Tab;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use super::Replayer;
use crate::routine::expect::{Payload, Sends, Wanted};
use crate::steps::template;

/// What a control made of a value.
#[derive(Clone, Default)]
pub struct Taken {
    pub forms: Vec<String>,
    pub was_already: bool,
}

/// Opens the tab's gate when it is dropped.
struct Hold {
    tab: Rc<Tab>,
    stopped: Rc<RefCell<Option<String>>>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.tab.open_write_gate();
    }
}

#[derive(Default)]
pub struct Writes {
    /// By the value.
    taken: RefCell<HashMap<String, Taken>>,
    hold: RefCell<Option<Hold>>,
}

/// `None` where Chrome does not give the body, as for one with a file.
fn payload_of(url: &str, request: &network::Request) -> Option<Payload> {
    let body = request.post_data.as_deref().or((request.has_post_data != Some(true)).then_some(""))?;
    Some(Payload::of(url, body))
}

fn refusal(all: &[Wanted], paused: &RequestPaused) -> Option<String> {
    let line = request_line(&paused.request.method, &paused.request.url);
    let own: Vec<_> = all
        .iter()
        .filter(|one| !one.sends.among_several && !one.sends.later && fits(&one.sends.request, &line))
        .collect();
    let payload = payload_of(&paused.request.url, &paused.request).filter(|_| !own.is_empty())?;
    // Many kinds of call may share an address.
    let is_the_write = paused.resource_type == "Document" || own.iter().any(|one| one.has_place_in(&payload));
    let fault = own.iter().filter(|_| is_the_write).find_map(|one| one.fault(&payload))?;
    Some(format!(
        "The page was about to send {line} with {fault}. That request was stopped, and the server did not get it."
    ))
}

impl Writes {
    pub fn note(&self, value: &str, taken: Taken) {
        let known = &mut self.taken.borrow_mut();
        // A loop gives ever new values, and only the latest are still to be sent.
        if known.len() > 1000 {
            known.clear();
        }
        known.insert(value.to_owned(), taken);
    }

    pub fn release(&self) {
        self.hold.take();
    }

    /// Fails if a write was held back.
    pub fn check(&self) -> Result<()> {
        let stopped = self.hold.borrow().as_ref().and_then(|hold| hold.stopped.borrow().clone());
        stopped.map_or(Ok(()), |why| Err(Problem::new(Code::Rejected, why)))
    }
}

impl Replayer<'_> {
    pub(in crate::replay) fn wanted_in_writes<'s>(&self, sends: impl IntoIterator<Item = &'s Sends>) -> Vec<Wanted> {
        let wanted = |given: &Sends| {
            let sends = template::rewrite(given, |text| template::fill(text, self.values));
            let is_known = template::names(&given.value).all(|name| self.defaults.contains_key(name));
            let shown = is_known.then(|| template::fill(&given.value, self.defaults));
            let Taken { forms, was_already } =
                self.run.writes.taken.borrow().get(&sends.value).cloned().unwrap_or_default();
            Wanted { sends, shown, forms, was_already }
        };
        // A stored secret is filled in only as it is typed.
        sends.into_iter().map(wanted).filter(|one| first_placeholder(&one.sends.value).is_none()).collect()
    }

    /// Until [`Writes::release`].
    pub(in crate::replay) async fn hold_writes(&self, tab: &Rc<Tab>, all: Vec<Wanted>) -> Result<()> {
        if all.iter().all(|one| one.sends.among_several || one.sends.later) || self.run.writes.hold.borrow().is_some() {
            return Ok(());
        }
        let stopped = Rc::new(RefCell::new(None));
        self.run.writes.hold.replace(Some(Hold { tab: tab.clone(), stopped: stopped.clone() }));
        let admits = move |paused: &RequestPaused| {
            let Some(why) = refusal(&all, paused) else { return true };
            stopped.borrow_mut().get_or_insert(why);
            false
        };
        tab.close_write_gate(Box::new(admits)).await
    }
}

/// For the requests that have been sent since then: a service worker's pass no gate, and one of several is not held.
pub fn unsent(tab: &Tab, all: &[Wanted], since: f64) -> Option<String> {
    let capture = tab.capture.borrow();
    let fault = |wanted: &Wanted| {
        let sent = capture.requests.iter().filter(|request| request.stamp.at >= since);
        let own = sent.map(|request| (request_line(&request.method, &request.url), request));
        let mut faults = Vec::new();
        for (line, request) in own.filter(|(line, _)| fits(&wanted.sends.request, line)) {
            let payload = payload_of(&request.url, &request.sent())?;
            faults.push((wanted.has_place_in(&payload), format!("{line} had {}", wanted.fault(&payload)?)));
        }
        faults.into_iter().max_by_key(|(has_place, _)| *has_place).map(|(_, fault)| fault)
    };
    all.iter().filter(|wanted| !wanted.sends.later).find_map(fault)
}

/// The first value that no write has brought to the server since then.
pub fn unsaved(tab: &Tab, all: &[Wanted], since: f64) -> Option<String> {
    let capture = tab.capture.borrow();
    let is_saved = |wanted: &Wanted| {
        let done = capture
            .requests
            .iter()
            .filter(|request| request.stamp.at >= since && (200..400).contains(&request.status()));
        let mut own = done.filter(|request| fits(&wanted.sends.request, &request_line(&request.method, &request.url)));
        wanted.was_already
            || own.any(|request| {
                payload_of(&request.url, &request.sent()).is_none_or(|payload| wanted.fault(&payload).is_none())
            })
    };
    let Sends { request, value, .. } = &all.iter().find(|wanted| wanted.sends.later && !is_saved(wanted))?.sends;
    Some(format!("the page has not saved {} by {request}", quoted(value, 80)))
}
