//! WebSockets and their frames.

use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_chrome::debugger::Event;

use super::{Ring, Stamp};

const FRAMES_KEPT: usize = 200;
const MAX_DATA: usize = 10_000;

pub struct Socket {
    pub number: usize,
    pub request_id: String,
    pub stamp: Stamp,
    /// Empty for a socket that was opened before we attached.
    pub url: String,
    pub initiator: String,
    /// `connecting`, `open`, `closed` or `error`.
    pub status: &'static str,
    pub closed_at: Option<f64>,
    pub error: Option<String>,
    pub messages: Ring<Message>,
}

pub struct Message {
    pub number: usize,
    pub stamp: Stamp,
    pub sent: bool,
    pub opcode: u32,
    /// Base64 if the frame is binary.
    pub data: String,
    pub truncated: bool,
}

pub(super) fn record(sockets: &mut Ring<Socket>, Event { method, params, .. }: &Event, stamp: Stamp) {
    let id = params.text("requestId");
    if !sockets.iter().any(|socket| socket.request_id == id) {
        sockets.push(|number| Socket {
            number,
            request_id: id.to_owned(),
            stamp,
            url: params.text("url").to_owned(),
            initiator: params["initiator"].text("type").to_owned(),
            status: if method == "Network.webSocketCreated" { "connecting" } else { "open" },
            closed_at: None,
            error: None,
            messages: Ring::new(FRAMES_KEPT),
        });
    }
    let Some(socket) = sockets.iter_mut().rfind(|socket| socket.request_id == id) else { return };
    match method.trim_start_matches("Network.webSocket") {
        "HandshakeResponseReceived" => socket.status = "open",
        "FrameError" => (socket.status, socket.error) = ("error", Some(params.text("errorMessage").to_owned())),
        "Closed" => {
            (socket.status, socket.closed_at) =
                (if socket.error.is_some() { "error" } else { "closed" }, Some(stamp.at))
        }
        direction @ ("FrameSent" | "FrameReceived") => {
            let payload = params["response"].text("payloadData");
            let data = shorten(payload, MAX_DATA);
            let (sent, opcode, truncated) =
                (direction == "FrameSent", params["response"].number("opcode") as u32, data != payload);
            socket.messages.push(|number| Message { number, stamp, sent, opcode, data, truncated });
        }
        _ => {}
    }
}
