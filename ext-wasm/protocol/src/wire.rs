//! The messages between a client's relay, the native host and the extension.
//!
//! A client and the host exchange [`Request`]s and [`Response`]s over a local socket. The host numbers its
//! connections and passes each message on in an [`Envelope`], without reading it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Problem;
use crate::host_request::HostRequest;
use crate::policy::Policy;
use crate::secrets::Secret;
use crate::settings::Settings;

/// The connection number that stands for the host itself.
pub const HOST: u32 = 0;

#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope<T> {
    pub conn: u32,
    pub message: T,
}

/// A piece of an envelope's JSON. Chrome closes the port on a message over 1 MiB from the host.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chunk {
    pub chunk: String,
    pub last: bool,
}

/// To the extension.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// The first message of a connection. Sent again when the settings change.
    Hello(Hello),
    /// What the client's relay has learnt since its hello.
    About(About),
    Call(Call),
    Cancel {
        id: u64,
    },
    /// The answer to [`Response::HostRequest`].
    #[serde(rename = "lent")]
    HostReply {
        id: u64,
        result: Result<Value, Problem>,
    },
    /// The host's answer to the first welcome. Sent again when it changes.
    Host(HostInfo),
    /// Sent by the host when the connection has closed.
    Gone,
    /// Reload if the files on disk are of another build. The shell does it, as that build may have broken the core.
    Refresh,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hello {
    /// Owns a current tab. It stays the same when the client connects again.
    pub client: String,
    /// A named client has not left when its connection closes.
    pub named: bool,
    pub settings: Settings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostInfo {
    /// Whether tabroost launched this browser.
    pub launched: bool,
    /// For the files of work that no client asked for.
    pub artifact_dir: String,
    /// The sites and files of the policy in the home folder, unless that cannot be read.
    #[serde(default)]
    pub policy: Option<Policy>,
    #[serde(default)]
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// What the MCP client calls itself.
    pub title: Option<String>,
    /// The profiles that the client may have meant, while it has not said which.
    pub rivals: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// Unique within the connection.
    pub id: u64,
    pub command: String,
    pub args: Value,
    pub format: Format,
    /// The id for a write's receipt. The relay chooses it, so as to name it even if the link drops.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    /// For a model or a person: [`Reply::Content`].
    Content,
    /// For a program: [`Reply::Json`].
    Json,
}

/// From the extension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Response {
    /// To the host as soon as the port opens, and to a client in answer to its hello.
    Welcome(Welcome),
    Reply {
        id: u64,
        result: Result<Reply, Problem>,
    },
    /// News of a call that is still running.
    Progress {
        id: u64,
        message: String,
        percent: Option<f64>,
    },
    /// Asks the receiver for something that a browser lacks.
    #[serde(rename = "lend")]
    HostRequest {
        id: u64,
        request: HostRequest,
    },
    /// To the host: whether work is going on that needs the browser even with no client connected.
    #[serde(rename = "resident")]
    KeepAlive {
        busy: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub version: String,
    /// A hash of the extension's files, which tells a stale copy from the relay's own.
    pub build: String,
    #[serde(default)]
    pub profile: Option<ProfileTag>,
}

/// Tells browser profiles apart. It is no security boundary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileTag {
    pub id: String,
    /// What the person has named it.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    Content(Vec<Content>),
    Json(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Content {
    Text(String),
    /// `data` is base64.
    Image {
        data: String,
        mime_type: String,
    },
    /// A file that the text before it names too.
    Link {
        uri: String,
        name: String,
        mime_type: String,
    },
}
