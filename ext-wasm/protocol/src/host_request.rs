//! The closed list of things that the relay does for the extension.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostRequest {
    /// Answers with a [`LocalFile`], which holds the bytes only if `contents` is set.
    ReadFile {
        path: String,
        contents: bool,
        /// Those that it may come from.
        folders: Vec<String>,
    },
    /// As `ReadFile`, for a file or a folder. Answers with an [`Upload`].
    ReadUpload {
        path: String,
        contents: bool,
        folders: Vec<String>,
    },
    /// Asked of the host. Answers with [`Posted`].
    PostJson {
        url: String,
        headers: Vec<(String, String)>,
        body: serde_json::Value,
    },
    /// Asked of the host. Answers with [`Posted`].
    SendMail(Box<Mail>),
    /// Asked of the host, as a job may outlive its client. Answers with a [`SavedFile`].
    SaveArtifact(Artifact),
    /// As `SaveArtifact`, but a name may have any letters, and one that is taken gets a number. With a `download`, the
    /// browser's file at that path is moved there.
    KeepFile {
        artifact: Box<Artifact>,
        download: Option<String>,
    },
    /// These two answer as the commands of the same names do. Only a client's relay can.
    ListProfiles,
    SwitchProfile {
        profile: Option<String>,
    },
    /// Answers with a [`Model`], or says how to set one up. Only a client's relay has the keys.
    ChooseModel {
        name: Option<String>,
    },
    /// Posts to the provider's own address. Answers with a [`ModelAnswer`].
    AskModel {
        provider: String,
        body: serde_json::Value,
    },
    /// Answers with a [`Folder`].
    ListFolder {
        path: String,
    },
    /// Answers with the text of a file in a folder.
    ReadText {
        folder: String,
        name: String,
    },
    /// Replaces a file in a folder, which is made if need be. Only this user may read either.
    WriteText {
        folder: String,
        name: String,
        text: String,
        policy_file: String,
    },
    /// Writes a JSON list that only this user may read, inside their home folder. Answers with its path.
    WriteInHome {
        path: String,
        text: String,
        policy_file: String,
    },
    /// Answers with tesseract's TSV for a picture.
    Ocr {
        base64: String,
        language: String,
    },
    /// Queries the Chrome UX Report, with the relay's own key if none is given. Answers with a [`CruxAnswer`].
    Crux {
        key: Option<String>,
        query: serde_json::Value,
    },
    /// One request to the Crawlio app. Answers with a [`CrawlioAnswer`].
    Crawlio(crate::script::crawlio::Request),
    /// Asked of the host, which reads the keychain again and sends a new `HostInfo` before it answers.
    RereadSecrets,
    /// These two are asked of the host, and only from the extension's own pages.
    SetSecret {
        secret: crate::secrets::Secret,
        /// The value is an authenticator's key.
        is_code_key: bool,
    },
    RemoveSecret {
        name: String,
    },
    /// Asked of the host. Fails as `unsupported` unless tabroost launched the browser.
    Pipe(Pipe),
}

/// A use of a launched browser's own DevTools pipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pipe {
    /// Answers with the protocol's reply, which holds `result` or `error`.
    Call(PipeCall),
    /// As `Call`, while one text field of an event is written to a file. The reply gains a [`Spooled`] as its `file`.
    Spool { call: PipeCall, event: String, field: String, hold_after: String, file: Box<Artifact> },
    /// Answers with the parameters of the latest events of this name.
    Events(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipeCall {
    pub session: Option<String>,
    pub method: String,
    pub params: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    pub folder: String,
    /// A path inside `folder`.
    pub name: String,
    pub contents: Contents,
    pub append: bool,
    pub max_bytes: u64,
    /// The client's, which nothing may be written over.
    #[serde(default)]
    pub policy_file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Contents {
    Text(String),
    Base64(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalFile {
    /// Absolute.
    pub path: String,
    pub name: String,
    pub mime_type: String,
    pub bytes: u64,
    pub base64: Option<String>,
}

/// A file or a folder that may be given to a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    #[serde(flatten)]
    pub file: LocalFile,
    /// What a folder holds. `None` for a file.
    pub inside: Option<Vec<Upload>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    /// Absolute.
    pub path: String,
    /// By name. `None` if there is no such folder.
    pub entries: Option<Vec<Entry>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub name: String,
    pub path: String,
    pub bytes: u64,
    /// Epoch milliseconds.
    pub modified_at: f64,
    pub is_folder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Api {
    OpenAi,
    Anthropic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub provider: String,
    pub name: String,
    pub api: Api,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedFile {
    pub path: String,
    /// The size of the whole file, also after an append.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spooled {
    /// `None` if no event came.
    #[serde(flatten)]
    pub file: Option<SavedFile>,
    /// The start of the text.
    pub head: String,
    /// What follows `hold_after`, and was not written.
    pub held: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Posted {
    pub status: u16,
    pub retry_after_seconds: Option<f64>,
    /// The start of a refusal's text.
    #[serde(default)]
    pub said: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mail {
    pub host: String,
    pub port: u16,
    /// Otherwise the connection is encrypted by STARTTLS.
    pub starts_with_tls: bool,
    /// The user and the password.
    pub login: Option<(String, String)>,
    pub from: String,
    pub to: Vec<String>,
    pub id: String,
    pub subject: String,
    pub text: String,
}

impl std::fmt::Debug for Mail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelAnswer {
    pub status: u16,
    pub retry_after_seconds: Option<f64>,
    /// As much of it as came.
    pub body: String,
    /// The provider's models, if it knows none of the name that was asked for.
    #[serde(default)]
    pub served: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CruxAnswer {
    pub status: u16,
    pub body: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrawlioAnswer {
    pub status: u16,
    /// The body as JSON, or else as text.
    pub data: serde_json::Value,
    pub retry_after_seconds: Option<f64>,
}
