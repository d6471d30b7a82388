//! Passes the extension's DevTools calls to the supervisor, which holds a launched browser's pipe.

use serde_json::Value;
use tabroost_bridge::frame;
use tabroost_bridge::socket::Endpoint;
use tabroost_protocol::host_request::Pipe;
use tabroost_protocol::{Code, Problem, Result};

use crate::browser::message::SupervisorMessage;

pub fn not_launched() -> Problem {
    let message = "Chrome gives extensions no way to do this. It works in a browser that tabroost starts: run tabroost \
                   with --launch.";
    Problem::new(Code::Unsupported, message)
}

pub async fn ask(supervisor: Option<Endpoint>, request: Pipe) -> Result<Value> {
    let mut supervisor = supervisor.ok_or_else(not_launched)?.connect().await.ok_or_else(not_launched)?;
    supervisor.sender.send(&SupervisorMessage::Pipe(Box::new(request)));
    let gone = |_| Problem::new(Code::Disconnected, "The browser is closing. Start it again.");
    frame::read_as(&mut supervisor.reader).await.map_err(gone)?
}
