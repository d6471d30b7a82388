//! A run's requests, bodies and console, and which step caused which request.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Serialize;
use tabroost_act::settle::causes::Causes;
use tabroost_cdp::Event;
use tabroost_cdp::network::GetResponseBody;
use tabroost_chrome::debugger::{Session, TabId};
use tabroost_page::capture::network;
use tabroost_page::capture::network::header;
use tabroost_page::scripts::Report;
use tabroost_page::tab::Tab;

use super::{ActiveRecording, events};
use crate::recording::run::{Body, Caused, Log, Part, Request, is_write};
use crate::steps::action::Action;
use crate::tracking::is_analytics;

const MOST_LOGS: usize = 1000;
const MOST_MEANWHILE: usize = 30;
const MOST_BODIES: usize = 100;
const MAX_BODY_CHARS: usize = 100_000;
const MAX_FETCHED_BYTES: f64 = 5e6;
/// What a run may hold besides its steps, which are never refused. It stays within the store's budget.
const MOST_BYTES: usize = 20 << 20;
/// Of the most, this much is kept for the requests that carry data.
const RESERVED_BYTES: usize = 4 << 20;
const CLOCK_MS: f64 = 1.5;

#[derive(Default)]
pub(super) struct Seen {
    /// The index in the run of each captured request, by its number.
    requests: HashMap<usize, usize>,
    /// Cookie headers, which Chrome reports apart, by the request's id.
    cookies: HashMap<String, String>,
    /// The top frame's documents that no step has been credited with yet.
    documents: Vec<usize>,
    logs: usize,
}

impl ActiveRecording {
    fn has_room_within(&self, limit: usize, part: &impl Serialize) -> bool {
        let bytes = self.bytes.get() + serde_json::to_string(part).map_or(0, |json| json.len());
        self.bytes.set(if bytes <= limit { bytes } else { self.bytes.get() });
        bytes <= limit
    }

    /// Counts the part against the run's budget, if it fits.
    pub(super) fn has_room_for(&self, part: &impl Serialize) -> bool {
        self.has_room_within(MOST_BYTES - RESERVED_BYTES, part)
    }
}

fn carries_data(request: &network::Request) -> bool {
    request.is_xhr() || request.kind == "Document"
}

pub(super) fn note_request(live: &Rc<ActiveRecording>, tab: &Tab, event: &Event) {
    match event {
        Event::NetworkRequestWillBeSentExtraInfo(info) if !header(&info.headers, "cookie").is_empty() => {
            let names = live.secrets.borrow_mut().cookies(header(&info.headers, "cookie"), false);
            live.watch(tab.id, |watch| watch.traffic.cookies.insert(info.request_id.clone(), names));
        }
        Event::NetworkResponseReceivedExtraInfo(info) => {
            drop(live.secrets.borrow_mut().cookies(header(&info.headers, "set-cookie"), true))
        }
        _ => {}
    }
    let Some(id) = network::request_id_in(event) else { return };
    let (capture, is_finished) = (tab.capture.borrow(), matches!(event, Event::NetworkLoadingFinished(_)));
    let hops: Vec<_> =
        capture.requests.iter().filter(|request| request.request_id == id && request.url.starts_with("http")).collect();
    for (at, hop) in hops.iter().enumerate().skip(hops.len().saturating_sub(2)) {
        let is_last = at + 1 == hops.len();
        let index = keep(live, tab, hop, if is_last { id.to_owned() } else { format!("{id}.redirect{}", at + 1) });
        if let Some(index) = index.filter(|_| is_last && is_finished) {
            fetch_body(live, hop, index);
        }
    }
    if is_finished || matches!(event, Event::NetworkLoadingFailed(_)) {
        live.watch(tab.id, |watch| watch.traffic.cookies.remove(id));
    }
}

/// Adds the request to the run, or brings it up to date there.
fn keep(live: &ActiveRecording, tab: &Tab, captured: &network::Request, request_id: String) -> Option<usize> {
    let (known, cookies) = live.watch(tab.id, |watch| {
        (
            watch.traffic.requests.get(&captured.number).copied(),
            watch.traffic.cookies.get(&captured.request_id).cloned(),
        )
    });
    let (mut secrets, sent) = (live.secrets.borrow_mut(), captured.sent());
    let mut request = known.map(|index| live.run.borrow().requests[index].clone()).unwrap_or_else(|| Request {
        at: captured.stamp.at,
        visit: live.visit_of(tab.id),
        request_headers: secrets.headers(&sent.headers.clone().into()),
        request_body: sent.post_data.as_deref().map(|body| secrets.body(body, header(&sent.headers, "content-type"))),
        url: secrets.url(&captured.url),
        method: captured.method.clone(),
        resource_type: captured.kind.clone(),
        initiator: captured.initiator_kind.clone(),
        ..Request::default()
    });
    request.request_headers.extend(cookies.map(|names| ("Cookie".to_owned(), names.into())));
    if request.status == 0 && carries_data(captured) {
        request.response_headers = secrets.headers(&captured.response().unwrap_or_default().headers.into());
    }
    drop(secrets);
    if known.is_none() && live.is_paused() {
        return None;
    }
    (request.request_id, request.status, request.error) = (request_id, captured.status(), captured.error.clone());
    (request.size, request.transfer_size, request.duration_ms) =
        (captured.size, captured.transfer_size, captured.duration_ms);
    request.mime_type = captured.mime_type.clone().unwrap_or_default();

    let limit = if carries_data(captured) { MOST_BYTES } else { MOST_BYTES - RESERVED_BYTES };
    // Twice, for the response's headers.
    if known.is_none() && !live.has_room_within(limit, &[&request, &request]) {
        live.warn("The run is full, so later requests were not kept.");
        return None;
    }
    let (status, index) = (request.status, known.unwrap_or(live.run.borrow().requests.len()));
    match known {
        Some(_) => live.run.borrow_mut().requests[index] = request,
        None => live.run.borrow_mut().requests.push(request),
    }
    live.touch(Part::Request(index));
    if known.is_none() {
        live.watch(tab.id, |watch| watch.traffic.requests.insert(captured.number, index));
        if captured.kind == "Document" {
            note_document(live, tab, captured, index);
        } else if let Some(step) = live.last_step_in(tab.id).filter(|_| captured.is_xhr() && is_write(&captured.method))
        {
            live.edit_step(step, |step| {
                let writes = &mut step.effects.meanwhile;
                writes.drain(..writes.len().saturating_sub(MOST_MEANWHILE));
                writes.push(index);
            });
        }
    } else if let Some(step) = cause_of(live, index) {
        live.edit_step(step, |step| {
            step.effects
                .requests
                .iter_mut()
                .filter(|caused| caused.request == index)
                .for_each(|caused| caused.status = status)
        });
    }
    Some(index)
}

/// Which step led to a page is known only once it has arrived. A frame's counts if it is a form being sent.
fn note_document(live: &ActiveRecording, tab: &Tab, captured: &network::Request, index: usize) {
    let is_top = tab.state().frames.top().is_some_and(|top| top.id == captured.frame);
    match events::recent_step(live, tab.id).filter(|_| captured.method == "POST") {
        Some(step) => credit(live, step, index),
        None if is_top => live.watch(tab.id, |watch| watch.traffic.documents.push(index)),
        None => {}
    }
}

pub(super) fn credit_documents(live: &ActiveRecording, tab: TabId, step: usize) {
    let since = live.run.borrow().steps[step].at - 50.0;
    for index in live.watch(tab, |watch| std::mem::take(&mut watch.traffic.documents)) {
        if live.run.borrow().requests[index].at >= since {
            credit(live, step, index);
        }
    }
}

fn cause_of(live: &ActiveRecording, request: usize) -> Option<usize> {
    live.run
        .borrow()
        .steps
        .iter()
        .rposition(|step| step.effects.requests.iter().any(|caused| caused.request == request))
}

fn credit(live: &ActiveRecording, step: usize, request: usize) {
    if cause_of(live, request).is_none() {
        let Request { method, url, status, .. } = live.run.borrow().requests[request].clone();
        live.edit_step(step, |step| step.effects.requests.push(Caused { request, method, url, status }));
    }
}

pub(super) fn credit_where(
    live: &ActiveRecording,
    tab: &Tab,
    step: usize,
    is_caused: impl Fn(&network::Request) -> bool,
) {
    for request in tab.capture.borrow().requests.iter().filter(|request| carries_data(request) && is_caused(request)) {
        let Some(index) = live.watch(tab.id, |watch| watch.traffic.requests.get(&request.number).copied()) else {
            continue;
        };
        // What follows the answer to a dialog is the answer's doing.
        let answers =
            |(_, later): &(usize, &crate::recording::run::Step)| matches!(later.action, Action::Dialog { .. });
        let run = live.run.borrow();
        let answer = run
            .steps
            .iter()
            .enumerate()
            .skip(step + 1)
            .take_while(answers)
            .filter(|(_, later)| later.at <= request.stamp.at + 100.0)
            .last();
        let step = answer.map_or(step, |(index, _)| index);
        drop(run);
        credit(live, step, index);
    }
}

/// `report` is the tracker's account of a person's step.
pub(super) fn credit_work(live: &ActiveRecording, tab: &Tab, step: usize, report: Report) {
    let capture = tab.capture.borrow();
    let nearest = |(url, at): &(String, f64)| {
        let same = capture
            .requests
            .iter()
            .filter(|request| request.is_xhr() && request.is_to(url) && request.stamp.at >= at - 50.0);
        same.min_by(|a, b| (a.stamp.at - at).abs().total_cmp(&(b.stamp.at - at).abs())).map(|request| request.number)
    };
    let tracked: Vec<usize> = report.requests.iter().filter_map(nearest).collect();
    // Only a page that was open before the tracker came can have kept a `fetch` that it does not see.
    let is_blind = tab.state().frames.top().is_some_and(|top| top.committed_at == 0.0);
    let causes = Causes { reports: vec![report], ..Causes::default() };
    credit_where(live, tab, step, |request| {
        tracked.contains(&request.number) || (is_blind && request.is_xhr() && causes.ran_at(request.stamp.at, CLOCK_MS))
    });
}

fn fetch_body(live: &Rc<ActiveRecording>, captured: &network::Request, index: usize) {
    if !carries_data(captured) || is_analytics(&captured.url) || live.run.borrow().head.is_session {
        return;
    }
    let run = live.run.borrow();
    let kept = || run.requests.iter().filter(|request| request.body.is_some());
    // Polling must not use up the allowance.
    let is_repeat =
        captured.method == "GET" && kept().filter(|other| other.url == run.requests[index].url).count() >= 5;
    let is_full = kept().count() >= MOST_BODIES;
    drop(run);
    if is_full {
        return live.warn("Only the first 100 response bodies were kept.");
    }
    if !is_repeat {
        let (session, id, size) = (captured.session.clone(), captured.request_id.clone(), captured.size);
        live.spawn_tracked(async move |live| {
            let body = if size > MAX_FETCHED_BYTES { Err("It is over 5 MB.") } else { read_body(&session, &id).await };
            store_body(live, index, body);
        });
    }
}

async fn read_body(session: &Session, id: &str) -> Result<String, &'static str> {
    let reply =
        session.send(GetResponseBody { request_id: id.to_owned() }).await.or(Err("Chrome no longer had it."))?;
    tabroost_chrome::debugger::body_text(reply.body, reply.base64_encoded)
        .ok_or("It is not text, so it could not be checked for secrets.")
}

fn store_body(live: &ActiveRecording, index: usize, body: Result<String, &str>) {
    let mime_type = live.run.borrow().requests[index].mime_type.clone();
    let body = body.map(|text| {
        let mut text = live.secrets.borrow_mut().body(&text, &mime_type);
        let end = text.char_indices().nth(MAX_BODY_CHARS).map(|(end, _)| end);
        text.truncate(end.unwrap_or(text.len()));
        Body::Text { text, truncated: end.is_some() }
    });
    let body = body.and_then(|body| if live.has_room_for(&body) { Ok(body) } else { Err("The run was full.") });
    live.run.borrow_mut().requests[index].body = Some(body.unwrap_or_else(|why| Body::Missing(why.to_owned())));
    live.touch(Part::Request(index));
}

pub(super) fn note_log(live: &ActiveRecording, tab: &Tab) {
    let capture = tab.capture.borrow();
    let Some(log) = capture.logs.iter().next_back().filter(|_| !live.is_paused()) else { return };
    // A worker that takes over is told of the old messages again.
    let since = live.run.borrow().logs.last().map_or(live.run.borrow().head.started_at, |last| last.at);
    let is_told_again = log.stamp.at < tab.attached_at && log.stamp.at <= since;
    if live.watch(tab.id, |watch| std::mem::replace(&mut watch.traffic.logs, log.number)) == log.number || is_told_again
    {
        return;
    }
    let mut secrets = live.secrets.borrow_mut();
    let (text, url, level) = (secrets.text(&log.text), secrets.url(&log.url), log.level.to_owned());
    let entry = Log { at: log.stamp.at, visit: live.visit_of(tab.id), level, text, url, line: log.line };
    let index = live.run.borrow().logs.len();
    if index == MOST_LOGS || !live.has_room_for(&entry) {
        return live.warn("Later console messages were not kept.");
    }
    live.run.borrow_mut().logs.push(entry);
    live.touch(Part::Log(index));
}
