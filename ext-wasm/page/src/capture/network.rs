//! HTTP requests.

use std::collections::BTreeMap;

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_chrome::debugger::{Event, Session};

use super::{Ring, Stamp};

/// Mostly for `data:` addresses.
const MAX_URL: usize = 8192;

/// A protocol object as its JSON, which takes a fifth of the memory.
#[derive(Default)]
pub struct Packed(Box<str>);

impl Packed {
    fn new(value: &Value) -> Self {
        Self(value.to_string().into())
    }

    pub fn open(&self) -> Value {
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
    /// The protocol's `Request`, `Initiator` and `Response`; the last is null until it arrives.
    pub sent: Packed,
    pub initiator: Packed,
    pub response: Packed,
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

impl Request {
    /// Zero if there is no response.
    pub fn status(&self) -> u32 {
        self.status
    }

    /// By lower-case name.
    pub fn response_headers(&self) -> BTreeMap<String, String> {
        let response = self.response.open();
        let headers = response["headers"].as_object().into_iter().flatten();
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

    fn answered(&mut self, response: &Value) {
        (self.status, self.response) = (response.number("status") as u32, Packed::new(response));
        self.mime_type = response["mimeType"].as_str().map(str::to_owned);
    }

    fn end(&mut self, params: &Value) {
        self.duration_ms.get_or_insert(((params.number("timestamp") - self.started) * 1000.0).max(0.0));
    }
}

pub(super) fn record(requests: &mut Ring<Request>, Event { session, method, params }: Event, stamp: Stamp) {
    if method == "Network.requestWillBeSent" {
        return begin(requests, session, params, stamp);
    }
    let Some(request) = requests.iter_mut().rfind(|request| request.request_id == params.text("requestId")) else {
        return;
    };
    match method.as_str() {
        "Network.responseReceived" => request.answered(&params["response"]),
        "Network.dataReceived" => request.size += params.number("dataLength"),
        "Network.loadingFinished" => {
            // A frame's document starts in its parent's session and ends in its own.
            (request.transfer_size, request.session) = (params.number("encodedDataLength"), session);
            request.end(&params);
        }
        "Network.loadingFailed" => {
            let reason =
                [params.text("errorText"), params.text("blockedReason")].into_iter().find(|text| !text.is_empty());
            (request.error, request.cancelled) =
                (Some(reason.unwrap_or("failed").to_owned()), params["canceled"] == true);
            request.end(&params);
        }
        _ => {}
    }
}

fn begin(requests: &mut Ring<Request>, session: Session, mut params: Value, mut stamp: Stamp) {
    stamp.at = params.number("wallTime") * 1000.0;
    if params.get("redirectResponse").is_some()
        && let Some(blocked_navigation) =
            requests.iter_mut().rfind(|request| request.request_id == params.text("requestId"))
    {
        blocked_navigation.answered(&params["redirectResponse"]);
        blocked_navigation.end(&params);
        (stamp.seq, stamp.caused) = (blocked_navigation.stamp.seq, blocked_navigation.stamp.caused);
    }
    let mut sent = params["request"].take();
    let url = shorten(sent["url"].take().as_str().unwrap_or_default(), MAX_URL);
    requests.push(|number| Request {
        number,
        request_id: params.text("requestId").to_owned(),
        session,
        stamp,
        url,
        method: sent.text("method").to_owned(),
        kind: params["type"].as_str().unwrap_or("Other").to_owned(),
        frame: params.text("frameId").to_owned(),
        sent: Packed::new(&sent),
        started: params.number("timestamp"),
        initiator: Packed::new(&params["initiator"]),
        initiator_kind: params["initiator"].text("type").to_owned(),
        response: Packed::default(),
        mime_type: None,
        status: 0,
        size: 0.0,
        transfer_size: 0.0,
        duration_ms: None,
        error: None,
        cancelled: false,
    });
}
