use tabroost_act::body;
use tabroost_act::request::address;
use tabroost_base::text::shorten;
use tabroost_call::artifact::{File, plain_name};
use tabroost_page::tab::Download;
use tabroost_page::tab::intercept::{HeaderList, find, request_headers};
use tabroost_protocol::commands::traffic::{DownloadFile, ListDownloads};
use url::Url;

use super::prelude::*;

/// The server's name for a file, else the last step of its address.
fn suggested_name(url: &Url, headers: &HeaderList) -> String {
    let parts = find(headers, "content-disposition").into_iter().flat_map(|header| header.split(';'));
    let named =
        parts.filter_map(|part| part.trim().strip_prefix("filename")?.trim_start_matches('*').strip_prefix('=')).next();
    let named = named.and_then(|name| name.trim_matches('"').rsplit("''").next());
    plain_name(named.unwrap_or(if url.cannot_be_a_base() { "" } else { url.path() }))
}

impl Handle for DownloadFile {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (url, headers) = (address(cx, &self.url)?, request_headers("headers", self.headers)?);
        if !headers.is_empty() {
            cx.check_write_to(url.as_str())?;
        }
        let mut body = body::open(cx, url, headers, body::Cache::Use).await?;
        let mut file =
            File::new(cx, self.filename, "downloads", &format!("/{}", suggested_name(&body.url, &body.headers)));
        while let Some(chunk) = body.stream.next().await? {
            file.write_unmasked(chunk).await?;
        }
        let kind = find(&body.headers, "content-type").and_then(|kind| kind.split(';').next());
        let summary = json!({ "url": shorten(body.url.as_str(), 300), "status": body.status });
        Ok(file.output(kind.unwrap_or("application/octet-stream"), summary))
    }
}

impl Handle for ListDownloads {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let unfinished =
            "A download is still in progress, or waits for the person to answer Save As. Call again later.";
        cx.waiting_on(Some(Problem::new(Code::Timeout, unfinished)));
        let is_done = || {
            let state = cx.tab.state();
            let is_coming = state.popups.iter().any(|popup| popup.is_blank);
            !self.wait || !(is_coming || state.downloads.iter().any(Download::is_running))
        };
        cx.tab.changed.unless(|| cx.tab.blocker(), cx.tab.changed.until(|| is_done().then_some(()))).await?;
        let state = cx.tab.state();
        let row = |download: &Download| {
            download.is_told.set(!download.is_running());
            let mut row = json!(download);
            if download.state == "completed" && download.path.is_none() {
                row["note"] = download.describe().into();
            }
            row
        };
        Ok(Output::json(json!({ "downloads": state.downloads.iter().map(row).collect::<Value>() })))
    }
}
