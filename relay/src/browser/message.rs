//! The messages that clients and the host send to a launched browser's supervisor.

use serde::{Deserialize, Serialize};
use tabroost_protocol::host_request::Pipe;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SupervisorMessage {
    /// From a client, which needs the browser for as long as this connection is open. The answer is `true`.
    Lease { named: bool },
    /// From a client that has unpacked another build of the extension.
    Reload,
    /// From the host. The answer says whether clients may use this worker.
    Worker { build: String },
    /// From the host: clients can connect.
    Listening,
    /// From the host: whether work goes on that needs the browser without any client.
    #[serde(rename = "resident")]
    Busy { busy: bool },
    /// From the host, for the extension. The answer is the result.
    Pipe(Box<Pipe>),
}
