//! The downloads that a tab's pages start, and where they end up.

use std::cell::Cell;

use serde::Serialize;
use tabroost_base::text::{escaped, quoted};
use tabroost_cdp::page;
use tabroost_chrome::debugger::TabId;

use super::Tab;
use super::events::keep_latest;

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
        Self::new([&begun.guid, &begun.url, &begun.suggested_filename].map(String::as_str), at)
    }

    pub fn new(guid_url_and_filename: [&str; 3], at: f64) -> Self {
        let [guid, url, filename] = guid_url_and_filename.map(str::to_owned);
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
                "saved download {name} in the browser's download folder (for its path, the person can allow downloads in \
                 the dashboard's settings)"
            ),
            _ => format!("the download {name} was cancelled or failed"),
        }
    }
}

impl Tab {
    /// For one that began in a tab that this one opened.
    pub fn add_download(&self, download: Download) {
        keep_latest(&mut self.state.borrow_mut().downloads, download);
    }

    pub fn set_popup_blank(&self, id: TabId, is_blank: bool) {
        let mut state = self.state.borrow_mut();
        state.popups.iter_mut().filter(|popup| popup.tab_id == Some(id)).for_each(|popup| popup.is_blank = is_blank);
        self.changed.notify();
    }

    pub fn update_download(&self, download: Download) {
        let mut state = self.state.borrow_mut();
        if let Some(known) = state.downloads.iter_mut().find(|known| known.guid == download.guid && known.is_running())
        {
            *known = download;
        }
        self.changed.notify();
    }
}
