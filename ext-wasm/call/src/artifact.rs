//! Results that go to a file in the artifact folder, and come back as its path.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tabroost_base::output::{Output, Shown};
use tabroost_base::text::iso;
use tabroost_cdp::io;
use tabroost_chrome::debugger::Session;
use tabroost_protocol::host_request::{Artifact, Contents, HostRequest, SavedFile};
use tabroost_protocol::{Code, Problem, Result};

use crate::context::Caller;

const CHUNK_BYTES: i64 = 2 << 20;

pub struct File<'a> {
    caller: &'a Caller,
    name: String,
    /// The relay's last answer.
    saved: Option<SavedFile>,
}

/// What the relay needs to write a file for this caller.
pub fn request(caller: &Caller, name: String, contents: Contents, append: bool) -> Result<Artifact> {
    let settings = caller.settings();
    let folder =
        settings.artifact_dir.clone().ok_or_else(|| Problem::internal("The client named no artifact folder"))?;
    Ok(Artifact {
        folder,
        name,
        contents,
        append,
        max_bytes: settings.artifact_max_bytes,
        policy_file: settings.policy.source.file.clone(),
    })
}

/// The caller's name for a file, else a new one in the folder `kind`, which `ending` follows.
pub fn name(caller: &Caller, given: Option<String>, kind: &str, ending: &str) -> String {
    given.unwrap_or_else(|| {
        let time: String =
            iso(caller.now()).chars().take(19).map(|c| if c.is_ascii_digit() { c } else { '-' }).collect();
        format!("{kind}/{time}-{}{ending}", caller.ports().runtime.random() % 10_000)
    })
}

/// A name from outside, as one that the relay takes.
pub fn plain_name(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' }).collect();
    let parts: Vec<_> = plain[plain.len().saturating_sub(120)..].split('.').filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "file".to_owned() } else { parts.join(".") }
}

/// The relay speaks of a file's `name`, which commands call `filename`.
pub fn as_filename(problem: Problem) -> Problem {
    problem.with_field_renamed("name", "filename")
}

/// `summary` with the file's place, shown with a link to it.
pub fn output(saved: Option<&SavedFile>, mime_type: &str, mut summary: Value) -> Output {
    summary["path"] = saved.map(|file| file.path.as_str()).into();
    summary["sizeBytes"] = saved.map(|file| file.bytes).into();
    summary["mimeType"] = mime_type.into();
    Output::json(summary).shown(Shown::File)
}

impl<'a> File<'a> {
    /// See [`name`]. Nothing is written yet.
    pub fn new(caller: &'a Caller, given: Option<String>, kind: &str, ending: &str) -> Self {
        Self { caller, name: name(caller, given, kind, ending), saved: None }
    }

    /// The first write replaces the file, and later ones add to it.
    pub async fn write(&mut self, mut contents: Contents) -> Result<()> {
        if let (Contents::Text(text), true) = (&mut contents, self.caller.settings().redact_secrets) {
            self.caller.vault().seen.mask_in_file(text);
        }
        let artifact = request(self.caller, self.name.clone(), contents, self.saved.is_some())?;
        self.saved = self.caller.env.host().ask_host(HostRequest::SaveArtifact(artifact)).await.map_err(as_filename)?;
        Ok(())
    }

    pub async fn write_base64(&mut self, data: &str) -> Result<()> {
        // A multiple of four, and within what one message may hold.
        for piece in data.as_bytes().chunks(8 << 20) {
            self.write(Contents::Base64(String::from_utf8_lossy(piece).into_owned())).await?;
        }
        Ok(())
    }

    /// As `write`, for a site's own file, which masking would damage.
    pub async fn write_unmasked(&mut self, contents: Contents) -> Result<()> {
        let artifact =
            HostRequest::SaveArtifact(request(self.caller, self.name.clone(), contents, self.saved.is_some())?);
        let saved = self.caller.env.host().request_host_unmasked(artifact).await.map_err(as_filename)?;
        self.saved = serde_json::from_value(saved).map_err(Problem::internal)?;
        Ok(())
    }

    /// Makes the file if it is not there, and so finds out early whether its name can be used.
    pub async fn touch(&self) -> Result<()> {
        let artifact = request(self.caller, self.name.clone(), Contents::Text(String::new()), true)?;
        self.caller.env.host().request_host(HostRequest::SaveArtifact(artifact)).await.map(drop).map_err(as_filename)
    }

    /// As `write`, without secrets unless the caller has turned redaction off.
    pub async fn write_redacted(&mut self, mut text: String) -> Result<()> {
        if self.caller.settings().redact_secrets {
            self.caller.vault().redact(&mut text);
        }
        self.write(Contents::Text(text)).await
    }

    pub fn output(&self, mime_type: &str, summary: Value) -> Output {
        output(self.saved.as_ref(), mime_type, summary)
    }
}

/// One of the protocol's `IO` streams.
pub struct Stream {
    session: Session,
    handle: String,
    has_ended: bool,
}

impl Stream {
    pub fn new(session: &Session, handle: String) -> Self {
        Self { session: session.clone(), handle, has_ended: false }
    }

    pub async fn next(&mut self) -> Result<Option<Contents>> {
        if self.has_ended {
            return Ok(None);
        }
        let read = self.session.send(io::Read { handle: self.handle.clone(), size: Some(CHUNK_BYTES) }).await;
        let chunk = read.map_err(|problem| match problem.code {
            Code::Unknown => Problem::new(Code::Disconnected, "The data broke off before its end. Call again."),
            _ => problem,
        })?;
        self.has_ended = chunk.eof;
        let kind = if chunk.base64_encoded == Some(true) { Contents::Base64 } else { Contents::Text };
        Ok(Some(kind(chunk.data)))
    }

    /// The rest, or a little more than `most` bytes of it.
    pub async fn bytes(&mut self, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() <= most
            && let Some(chunk) = self.next().await?
        {
            match chunk {
                Contents::Text(text) => bytes.extend(text.bytes()),
                Contents::Base64(text) => BASE64_STANDARD.decode_vec(text, &mut bytes).map_err(Problem::internal)?,
            }
        }
        Ok(bytes)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.session.post(io::Close { handle: self.handle.clone() });
    }
}
