//! The text of a PDF. Chrome's viewer is closed to us, so the file is loaded again and pdf.js reads it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tabroost_call::context::{Cx, TabCx};
use tabroost_page::tab::Document;
use tabroost_protocol::host_request::{HostRequest, LocalFile};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::body;
use crate::giving::upload_folders;

/// In Base64, this is still under what Chrome lets one of an extension's pages send to another.
const MOST_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
pub struct Pdf {
    pub title: String,
    /// The lines of each page.
    pub pages: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Read(Pdf),
    Locked,
    Damaged,
}

impl Pdf {
    /// Counted from 1. Such a page is blank or a scan.
    pub fn pages_without_text(&self) -> Vec<usize> {
        (1..).zip(&self.pages).filter(|(_, text)| text.trim().is_empty()).map(|(number, _)| number).collect()
    }

    pub fn text(&self) -> String {
        let pages = (1..).zip(&self.pages).map(|(number, text)| format!("[page {number}]\n{text}"));
        pages.collect::<Vec<_>>().join("\n\n")
    }
}

fn too_large() -> Problem {
    Problem::new(Code::LimitExceeded, "The PDF has over 32 MiB, and was not read. Save it with download_file.")
}

pub async fn parse(cx: &Cx, base64: String) -> Result<Pdf> {
    let answer = cx.browser().call("shell.readPdf", json!([base64])).await?;
    let complaint = match serde_json::from_value(answer).map_err(Problem::internal)? {
        Answer::Read(pdf) => return Ok(pdf),
        Answer::Locked => "The PDF needs a password. Ask the person for a copy without one.",
        Answer::Damaged => "That is no PDF, or a damaged one. Check the address and the login.",
    };
    Err(Problem::new(Code::Unsupported, complaint))
}

pub async fn at(cx: &TabCx, url: Url) -> Result<Pdf> {
    let bytes = body::open(cx, url, Vec::new(), body::Cache::Use).await?.stream.bytes(MOST_BYTES).await?;
    if bytes.len() > MOST_BYTES {
        return Err(too_large());
    }
    parse(cx, BASE64_STANDARD.encode(bytes)).await
}

/// For a document in which Chrome's viewer shows one.
pub async fn shown_in(cx: &TabCx, document: &Document) -> Result<Pdf> {
    if cx.tab.load_of(document, |request| request.method != "GET") == Some(true) {
        let message = "This PDF is the answer to a form, and cannot be loaded again. Ask the person to save it.";
        return Err(Problem::new(Code::Unsupported, message));
    }
    let url = Url::parse(&document.facts.borrow().url).map_err(Problem::internal)?;
    at(cx, url).await
}

/// A download of this tab, or a file that could be uploaded.
pub async fn in_file(cx: &TabCx, path: String) -> Result<Pdf> {
    let mut folders = upload_folders(cx);
    let is_download = cx.tab.state().downloads.iter().any(|download| download.path.as_ref() == Some(&path));
    folders.extend(is_download.then(|| path.clone()));
    cx.env.need_host("Reading a file by its path")?;
    let file = cx.connection.request_host(HostRequest::ReadFile { path, contents: true, folders }).await?;
    let file: LocalFile = serde_json::from_value(file).map_err(Problem::internal)?;
    if file.bytes > MOST_BYTES as u64 {
        return Err(too_large());
    }
    parse(cx, file.base64.unwrap_or_default()).await
}
