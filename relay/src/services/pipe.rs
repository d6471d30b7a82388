//! The host's way to a launched browser's DevTools pipe, which its keeper holds.

use serde_json::Value;
use tabroost_bridge::frame;
use tabroost_bridge::socket::Endpoint;
use tabroost_protocol::lend::Pipe;
use tabroost_protocol::{Code, Problem, Result};

use crate::browser::notice::Notice;

pub fn not_launched() -> Problem {
    let message = "Chrome gives extensions no way to do this. It works in a browser that tabroost starts: run tabroost \
                   with --launch.";
    Problem::new(Code::Unsupported, message)
}

pub async fn ask(keeper: Option<Endpoint>, request: Pipe) -> Result<Value> {
    let mut keeper = keeper.ok_or_else(not_launched)?.connect().await.ok_or_else(not_launched)?;
    keeper.outbox.send(&Notice::Pipe(Box::new(request)));
    let gone = |_| Problem::new(Code::Disconnected, "The browser is closing. Start it again.");
    frame::read_as(&mut keeper.reader).await.map_err(gone)?
}
