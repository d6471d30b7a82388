//! The downloads that a tab's pages start, and where they end up.

use std::cell::Cell;

use serde::Serialize;
use tabroost_base::text::{escaped, quoted};
use tabroost_cdp::page;

use super::Tab;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Download {
    #[serde(skip)]
    pub at: f64,
    #[serde(skip)]
    pub guid: String,
    /// Whether a reply has told of its end.
    #[serde(skip)]
    pub is_told: Cell<bool>,
    pub url: String,
    pub filename: String,
    /// `in_progress`, `completed` or `canceled`.
    pub state: &'static str,
    pub received_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Download {
    pub(super) fn begun(begun: &page::DownloadWillBegin, at: f64) -> Self {
        let [guid, url, filename] = [&begun.guid, &begun.url, &begun.suggested_filename].map(String::clone);
        Self { at, guid, is_told: Cell::new(false), url, filename, state: "in_progress", received_bytes: 0, path: None }
    }

    pub fn is_running(&self) -> bool {
        self.state == "in_progress"
    }

    pub fn describe(&self) -> String {
        let name = quoted(&self.filename, 100);
        match (self.state, &self.path) {
            ("in_progress", _) => format!("started download {name}, which may wait on Save As: see list_downloads"),
            ("completed", Some(path)) => format!("saved download {name} as {}", escaped(path)),
            ("completed", None) => format!(
                "saved download {name} in the browser's download folder (for its path, the person can allow downloads on \
                 tabroost's onboarding page)"
            ),
            _ => format!("the download {name} was cancelled or failed"),
        }
    }
}

impl Tab {
    pub fn update_download(&self, download: Download) {
        let mut state = self.state.borrow_mut();
        if let Some(known) = state.downloads.iter_mut().find(|known| known.guid == download.guid && known.is_running())
        {
            *known = download;
        }
        self.changed.notify();
    }
}
