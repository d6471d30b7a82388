//! WebSockets and their frames.

use tabroost_base::text::shorten;
use tabroost_cdp::{Event, network};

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

impl Socket {
    fn add(&mut self, frame: &network::WebSocketFrame, sent: bool, stamp: Stamp) {
        let data = shorten(&frame.payload_data, MAX_DATA);
        let (opcode, truncated) = (frame.opcode as u32, data != frame.payload_data);
        self.messages.push(|number| Message { number, stamp, sent, opcode, data, truncated });
    }
}

pub(super) fn record(sockets: &mut Ring<Socket>, event: &Event, stamp: Stamp) {
    let (id, created) = match event {
        Event::NetworkWebSocketCreated(created) => (&created.request_id, Some(created)),
        Event::NetworkWebSocketWillSendHandshakeRequest(it) => (&it.request_id, None),
        Event::NetworkWebSocketHandshakeResponseReceived(it) => (&it.request_id, None),
        Event::NetworkWebSocketFrameSent(it) => (&it.request_id, None),
        Event::NetworkWebSocketFrameReceived(it) => (&it.request_id, None),
        Event::NetworkWebSocketFrameError(it) => (&it.request_id, None),
        Event::NetworkWebSocketClosed(it) => (&it.request_id, None),
        _ => return,
    };
    if !sockets.iter().any(|socket| socket.request_id == *id) {
        sockets.push(|number| Socket {
            number,
            request_id: id.clone(),
            stamp,
            url: created.map(|created| created.url.clone()).unwrap_or_default(),
            initiator: created.and_then(|created| Some(created.initiator.as_ref()?.r#type.clone())).unwrap_or_default(),
            status: if created.is_some() { "connecting" } else { "open" },
            closed_at: None,
            error: None,
            messages: Ring::new(FRAMES_KEPT),
        });
    }
    let Some(socket) = sockets.iter_mut().rfind(|socket| socket.request_id == *id) else { return };
    match event {
        Event::NetworkWebSocketHandshakeResponseReceived(_) => socket.status = "open",
        Event::NetworkWebSocketFrameError(error) => {
            (socket.status, socket.error) = ("error", Some(error.error_message.clone()))
        }
        Event::NetworkWebSocketClosed(_) => {
            (socket.status, socket.closed_at) =
                (if socket.error.is_some() { "error" } else { "closed" }, Some(stamp.at))
        }
        Event::NetworkWebSocketFrameSent(frame) => socket.add(&frame.response, true, stamp),
        Event::NetworkWebSocketFrameReceived(frame) => socket.add(&frame.response, false, stamp),
        _ => {}
    }
}
