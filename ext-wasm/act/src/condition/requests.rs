//! The requests that follow a write. They are kept in its record, as the tab's capture ends with the worker.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabroost_base::text::shorten;
use tabroost_cdp::{Event, network};
use tabroost_page::capture::network::{Request, request_id_in};
use tabroost_page::tab::Tab;
use tabroost_protocol::condition::{Condition, Pattern, RequestTest, Test};

use super::judge::{Verdict, fits, is_same};
use super::phrases;

const MOST: usize = 200;
const BODY_MS: f64 = 2000.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sent {
    pub request_id: String,
    /// As `get_network_requests` names it.
    pub listed_as: Option<String>,
    pub session: Option<String>,
    pub url: String,
    pub method: String,
    pub at: f64,
    pub status: u32,
    pub has_ended: bool,
    pub is_page: bool,
    pub is_caused: bool,
    /// What the response's body has at the pointers that were asked about, once it has been read.
    pub pointed: Option<Map<String, Value>>,
}

impl From<&Request> for Sent {
    fn from(request: &Request) -> Self {
        Self {
            request_id: request.request_id.clone(),
            listed_as: Some(request.id()),
            session: request.session.id.clone(),
            url: request.url.clone(),
            method: request.method.clone(),
            at: request.stamp.at,
            status: request.status(),
            has_ended: !request.is_pending(),
            is_caused: true,
            ..Self::default()
        }
    }
}

/// An exact address may be given as a path, with or without its query.
pub fn is_address(pattern: &Pattern, url: &str) -> bool {
    let Pattern::Equals(wanted) = pattern else { return fits(pattern, url) };
    let Ok(url) = url::Url::parse(url) else { return url == wanted };
    match url.join(wanted) {
        Ok(wanted_url) if wanted.starts_with('/') && !wanted.contains(['?', '#']) => wanted_url.path() == url.path(),
        Ok(wanted_url) => wanted_url == url,
        Err(_) => false,
    }
}

fn concerns(test: &RequestTest, sent: &Sent) -> bool {
    let is_plain_address = |pattern: &Pattern| is_address(pattern, sent.url.split('?').next().unwrap_or_default());
    test.url.as_ref().is_none_or(|pattern| is_address(pattern, &sent.url) || is_plain_address(pattern))
        && test.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&sent.method))
        && test.request_id.as_ref().is_none_or(|id| *id == sent.request_id || Some(id) == sent.listed_as.as_ref())
}

/// `POST /orders/7`, as a routine names a request.
pub fn request_line(method: &str, url: &str) -> String {
    format!("{method} {}", phrases::route(url))
}

pub(super) fn judge_success(pattern: &str, all: &[Sent]) -> Verdict {
    let mut fitting =
        all.iter().filter(|sent| phrases::fits(pattern, &request_line(&sent.method, &sent.url))).peekable();
    match fitting.peek() {
        None => Verdict::of(false, format!("the page did not send {pattern}")),
        Some(_) => match fitting.any(|sent| (200..400).contains(&sent.status)) {
            true => Verdict::of(true, format!("{pattern} succeeded")),
            false => Verdict::doubt(format!("{pattern} got no answer")),
        },
    }
}

pub fn judge(test: &RequestTest, all: &[Sent]) -> Verdict {
    let mut fitting: Vec<_> = all.iter().filter(|sent| sent.is_caused && concerns(test, sent)).collect();
    // The hops of a redirect are one request.
    fitting.dedup_by_key(|sent| &sent.request_id);
    let sent = match fitting.as_slice() {
        [] => return Verdict::doubt("the action caused no such request"),
        [one] => one,
        several => {
            return Verdict {
                is_final: true,
                ..Verdict::doubt(format!("the action caused {} such requests", several.len()))
            };
        }
    };
    let line = format!("{} {}", sent.method, shorten(sent.url.split('?').next().unwrap_or_default(), 200));
    let is_answered = sent.status > 0 && (test.json.is_empty() || sent.has_ended || sent.pointed.is_some());
    let verdict = match &sent.pointed {
        _ if !is_answered && !sent.has_ended => return Verdict::doubt(format!("{line} has no answer yet")),
        _ if !is_answered => Verdict::doubt(format!("{line} got no answer, though the server may have had it")),
        _ if test.json.is_empty() || test.status.is_some_and(|status| status != sent.status) => {
            Verdict::of(test.status.is_none_or(|status| status == sent.status), format!("{line} {}", sent.status))
        }
        None => return Verdict::doubt(format!("{line} {}, but its body could not be read as JSON", sent.status)),
        Some(pointed) => {
            let holds = test
                .json
                .iter()
                .all(|(pointer, wanted)| pointed.get(pointer).is_some_and(|found| is_same(found, wanted)));
            let said = |(pointer, _): &(String, Value)| match pointed.get(pointer) {
                Some(found) => format!("{pointer} is {}", shorten(&found.to_string(), 100)),
                None => format!("{pointer} is absent"),
            };
            Verdict::of(
                holds,
                format!("{line} {}, {}", sent.status, test.json.iter().map(said).collect::<Vec<_>>().join(", ")),
            )
        }
    };
    Verdict { is_final: true, ..verdict }
}

/// Takes in an event. Says whether anything changed.
pub fn note(all: &mut Vec<Sent>, session: Option<&String>, event: &Event, takes_new: bool) -> bool {
    let (id, has_room) = (request_id_in(event), all.len() < MOST);
    let known = all.iter_mut().rfind(|sent| Some(sent.request_id.as_str()) == id);
    match (event, known) {
        (Event::NetworkRequestWillBeSent(begun), known) => {
            let kind = begun.r#type.as_deref().unwrap_or_default();
            let is_data = matches!(kind, "XHR" | "Fetch" | "Document" | "Ping");
            let is_caused = known.as_ref().is_some_and(|hop| hop.is_caused);
            match known {
                Some(hop) => {
                    hop.status = begun.redirect_response.as_ref().map_or(0, |redirect| redirect.status as u32);
                    hop.has_ended = true;
                }
                None if is_data && takes_new && has_room => {}
                None => return false,
            }
            all.push(Sent {
                request_id: begun.request_id.clone(),
                session: session.cloned(),
                url: shorten(&begun.request.url, 2000),
                method: begun.request.method.clone(),
                at: begun.wall_time * 1000.0,
                is_page: kind == "Document" && session.is_none(),
                is_caused,
                ..Sent::default()
            });
        }
        (Event::NetworkResponseReceived(answer), Some(sent)) => sent.status = answer.response.status as u32,
        (Event::NetworkLoadingFinished(_) | Event::NetworkLoadingFailed(_), Some(sent)) => {
            (sent.has_ended, sent.session) = (true, session.cloned())
        }
        _ => return false,
    }
    true
}

/// Reads the responses whose JSON the conditions ask about.
pub async fn read_bodies(tab: &Tab, conditions: &[&Condition], all: &mut [Sent]) {
    let leaves = conditions.iter().flat_map(|condition| condition.test.leaves());
    let tests: Vec<_> =
        leaves.filter_map(|leaf| if let Test::Request(test) = leaf { Some(test) } else { None }).collect();
    for sent in all.iter_mut().filter(|sent| sent.is_caused && sent.pointed.is_none() && sent.status > 0) {
        let asking = tests.iter().filter(|test| concerns(test, sent));
        let pointers: Vec<_> = asking.flat_map(|test| &test.json).map(|(pointer, _)| pointer).collect();
        if !pointers.is_empty() {
            sent.pointed = read_body(tab, sent, &pointers).await;
        }
    }
}

async fn read_body(tab: &Tab, sent: &Sent, pointers: &[&String]) -> Option<Map<String, Value>> {
    let asked = tab
        .session
        .sibling(sent.session.clone())
        .send(network::GetResponseBody { request_id: sent.request_id.clone() });
    let reply = tab.ports.within(BODY_MS, asked).await?.ok()?;
    let body: Value =
        serde_json::from_str(&tabroost_chrome::debugger::body_text(reply.body, reply.base64_encoded)?).ok()?;
    Some(pointers.iter().filter_map(|pointer| Some(((*pointer).clone(), body.pointer(pointer)?.clone()))).collect())
}
