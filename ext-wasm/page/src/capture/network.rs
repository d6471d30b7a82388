//! HTTP requests.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tabroost_base::text::shorten;
use tabroost_cdp::{Event, network};
use tabroost_chrome::debugger::Session;

use super::{Ring, Stamp};

/// Mostly for `data:` addresses.
const MAX_URL: usize = 8192;

/// A protocol object as its JSON, which takes a fifth of the memory.
struct Packed<T>(Box<str>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned + Default> Packed<T> {
    fn new(value: &T) -> Self {
        Self(serde_json::to_string(value).unwrap_or_default().into(), PhantomData)
    }

    fn open(&self) -> T {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

pub struct Request {
    pub number: usize,
    /// Chrome's id, which the hops of a redirect share.
    pub request_id: String,
    /// The session that can give the body.
    pub session: Session,
    pub stamp: Stamp,
    pub url: String,
    pub method: String,
    /// `Document`, `Fetch`, `Script` and so on.
    pub kind: String,
    pub frame: String,
    sent: Packed<network::Request>,
    initiator: Packed<network::Initiator>,
    response: Option<Packed<network::Response>>,
    /// Of those, what is asked of every request in a list.
    pub initiator_kind: String,
    pub mime_type: Option<String>,
    status: u32,
    /// Bytes of the body, and bytes on the wire.
    pub size: f64,
    pub transfer_size: f64,
    /// Seconds on Chrome's monotonic clock.
    pub started: f64,
    pub duration_ms: Option<f64>,
    pub error: Option<String>,
    pub cancelled: bool,
}

/// Empty if there is none of that name.
pub fn header<'a>(headers: &'a Map<String, Value>, name: &str) -> &'a str {
    let found = headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.and_then(|(_, value)| value.as_str()).unwrap_or_default()
}

impl Request {
    /// Zero if there is no response.
    pub fn status(&self) -> u32 {
        self.status
    }

    /// Chrome puts the user and password that a page gave beside an address into it.
    pub fn is_to(&self, url: &str) -> bool {
        let without_login = || {
            let ((scheme, rest), (own_scheme, own)) = (url.split_once("//")?, self.url.split_once("//")?);
            let (login, own) = own.split_once('@')?;
            Some(scheme == own_scheme && !login.contains('/') && own == rest)
        };
        self.url == url || without_login() == Some(true)
    }

    /// Without its address, which is [`Self::url`].
    pub fn sent(&self) -> network::Request {
        self.sent.open()
    }

    /// False if either body is not known whole: Chrome leaves out one that is over 64 KB or holds a file.
    pub fn has_same_body_as(&self, other: &Self) -> bool {
        let (own, other) = (self.sent(), other.sent());
        match (own.post_data, other.post_data) {
            // Bytes that are no text all read as the replacement character.
            (Some(own), Some(other)) => own == other && !own.contains(char::REPLACEMENT_CHARACTER),
            (None, None) => own.has_post_data != Some(true) && other.has_post_data != Some(true),
            _ => false,
        }
    }

    pub fn initiator(&self) -> network::Initiator {
        self.initiator.open()
    }

    pub fn response(&self) -> Option<network::Response> {
        self.response.as_ref().map(Packed::open)
    }

    /// By lower-case name.
    pub fn response_headers(&self) -> BTreeMap<String, String> {
        let headers = self.response().into_iter().flat_map(|response| response.headers);
        headers.filter_map(|(name, value)| Some((name.to_lowercase(), value.as_str()?.to_owned()))).collect()
    }

    pub fn is_pending(&self) -> bool {
        self.duration_ms.is_none()
    }

    pub fn ended_at(&self) -> Option<f64> {
        self.duration_ms.map(|ms| self.stamp.at + ms)
    }

    pub fn has_failed(&self) -> bool {
        self.status() >= 400 || (self.error.is_some() && self.status() == 0)
    }

    pub fn is_xhr(&self) -> bool {
        matches!(self.kind.as_str(), "XHR" | "Fetch")
    }

    fn answered(&mut self, response: &network::Response) {
        (self.status, self.response) = (response.status as u32, Some(Packed::new(response)));
        self.mime_type = Some(response.mime_type.clone());
    }

    fn end(&mut self, timestamp: f64) {
        self.duration_ms.get_or_insert(((timestamp - self.started) * 1000.0).max(0.0));
    }
}

/// Chrome's id for the request whose start, answer or end the event tells.
pub fn request_id_in(event: &Event) -> Option<&str> {
    match event {
        Event::NetworkRequestWillBeSent(begun) => Some(&begun.request_id),
        Event::NetworkResponseReceived(answer) => Some(&answer.request_id),
        Event::NetworkLoadingFinished(end) => Some(&end.request_id),
        Event::NetworkLoadingFailed(end) => Some(&end.request_id),
        _ => None,
    }
}

pub(super) fn record(requests: &mut Ring<Request>, session: &Session, event: &Event, stamp: Stamp) {
    let id = match event {
        // A worker has the id of the request for its script, whose end is told only to the worker's own session.
        Event::TargetAttachedToTarget(attached) if attached.target_info.r#type == "worker" => {
            let script = requests.iter_mut().rfind(|request| request.request_id == attached.target_info.target_id);
            return script
                .into_iter()
                .for_each(|it| it.duration_ms = it.duration_ms.or(Some((stamp.at - it.stamp.at).max(0.0))));
        }
        Event::NetworkRequestWillBeSent(begun) => return begin(requests, session, begun, stamp),
        Event::NetworkDataReceived(data) => Some(data.request_id.as_str()),
        _ => request_id_in(event),
    };
    let Some(request) = id.and_then(|id| requests.iter_mut().rfind(|request| request.request_id == id)) else { return };
    match event {
        Event::NetworkResponseReceived(answer) => request.answered(&answer.response),
        Event::NetworkDataReceived(data) => request.size += data.data_length as f64,
        Event::NetworkLoadingFinished(end) => {
            // A frame's document starts in its parent's session and ends in its own.
            (request.transfer_size, request.session) = (end.encoded_data_length, session.clone());
            request.end(end.timestamp);
        }
        Event::NetworkLoadingFailed(end) => {
            let reason = [&end.error_text].into_iter().chain(&end.blocked_reason).find(|text| !text.is_empty());
            request.error = Some(reason.map_or("failed", String::as_str).to_owned());
            request.cancelled = end.canceled == Some(true);
            request.end(end.timestamp);
        }
        _ => {}
    }
}

fn begin(requests: &mut Ring<Request>, session: &Session, begun: &network::RequestWillBeSent, mut stamp: Stamp) {
    stamp.at = begun.wall_time * 1000.0;
    if let Some(redirect) = &begun.redirect_response
        && let Some(hop) = requests.iter_mut().rfind(|request| request.request_id == begun.request_id)
    {
        hop.answered(redirect);
        hop.end(begun.timestamp);
        (stamp.seq, stamp.caused) = (hop.stamp.seq, hop.stamp.caused);
    }
    let sent = network::Request { url: String::new(), ..begun.request.clone() };
    requests.push(|number| Request {
        number,
        request_id: begun.request_id.clone(),
        session: session.clone(),
        stamp,
        url: shorten(&begun.request.url, MAX_URL),
        method: sent.method.clone(),
        kind: begun.r#type.as_deref().unwrap_or("Other").to_owned(),
        frame: begun.frame_id.clone().unwrap_or_default(),
        sent: Packed::new(&sent),
        started: begun.timestamp,
        initiator: Packed::new(&begun.initiator),
        initiator_kind: begun.initiator.r#type.clone(),
        response: None,
        mime_type: None,
        status: 0,
        size: 0.0,
        transfer_size: 0.0,
        duration_ms: None,
        error: None,
        cancelled: false,
    });
}
