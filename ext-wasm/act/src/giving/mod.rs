//! Gives a page files, text or HTML from outside, and finds out whether it took them.

pub mod drop;
pub mod paste;

use serde::Serialize;
use tabroost_base::text::{counted, listed, quoted};
use tabroost_call::context::{Cx, TabCx};
use tabroost_page::page_functions;
use tabroost_page::tab::Document;
use tabroost_protocol::commands::gestures::Cargo;
use tabroost_protocol::host_request::{HostRequest, Upload};
use tabroost_protocol::policy::Policy;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(type = "import('../page/common/files').Upload[]"))]
pub struct Uploads(pub Vec<Upload>);

#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Offer {
    pub text: Option<String>,
    pub html: Option<String>,
    pub files: Uploads,
}

page_functions! {
    Isolated("markup");
    /// The HTML without anything that would run, and its text.
    "clean" => CleanMarkup { html: String } -> [String; 2];
}

/// The folders from which a file may go to a page.
pub fn upload_folders(cx: &Cx) -> Vec<String> {
    let own = cx.settings();
    // Work that an earlier release stored names no folders.
    let settings = if own.policy.source.file.is_empty() { cx.env.host().settings.borrow().clone() } else { own };
    let Policy { source, files, .. } = &settings.policy;
    [&source.folders[..], &source.roots, &files.folders].concat()
}

impl Uploads {
    pub async fn read(cx: &Cx, paths: &[String], contents: bool) -> Result<Self> {
        let mut uploads = Vec::new();
        for path in paths {
            cx.env.need_host("Uploading a file")?;
            let request = HostRequest::ReadUpload { path: path.clone(), contents, folders: upload_folders(cx) };
            uploads
                .push(serde_json::from_value(cx.connection.request_host(request).await?).map_err(Problem::internal)?);
        }
        Ok(Self(uploads))
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.iter().map(|upload| upload.file.path.clone()).collect()
    }

    pub fn has_folder(&self) -> bool {
        self.0.iter().any(|upload| upload.inside.is_some())
    }

    pub fn describe(&self) -> String {
        listed(&self.0.iter().map(|upload| quoted(&upload.file.name, 80)).collect::<Vec<_>>(), 5, ", ")
    }

    /// For where Chrome will not read the files itself. It takes a folder in no other way.
    pub(crate) async fn with_contents(&self, cx: &Cx) -> Result<Self> {
        if self.has_folder() {
            let advice = "Ask the person to turn on \"Allow access to file URLs\" for tabroost at chrome://extensions.";
            return Err(Problem::new(Code::PermissionDenied, format!("Chrome lets us give no folder here. {advice}")));
        }
        Self::read(cx, &self.paths(), true).await
    }
}

impl Offer {
    /// The files come without their contents.
    pub async fn of(cx: &TabCx, document: &Document, Cargo { mut text, html, files }: Cargo) -> Result<Self> {
        if text.is_none() && html.is_none() && files.is_none() {
            return Err(Problem::invalid("text", "is missing. Give text, html or files."));
        }
        if text.iter().chain(&html).any(|text| first_placeholder(text).is_some()) {
            return Err(Problem::invalid(
                "text",
                "names a stored secret, which only goes into a field. Use browser_type.",
            ));
        }
        let html = match html {
            Some(html) => {
                let [html, plain] = cx.tab.ask(document, CleanMarkup { html }).await?;
                text.get_or_insert(plain);
                Some(html)
            }
            None => None,
        };
        Ok(Self { text, html, files: Uploads::read(cx, &files.unwrap_or_default(), false).await? })
    }

    pub fn describe(&self) -> String {
        let kind = if self.html.is_some() { "HTML" } else { "text" };
        let text = self.text.as_ref().map(|text| format!("{} of {kind}", counted(text.chars().count(), "character")));
        let files = (!self.files.0.is_empty()).then(|| self.files.describe());
        text.into_iter().chain(files).collect::<Vec<_>>().join(" and ")
    }
}
