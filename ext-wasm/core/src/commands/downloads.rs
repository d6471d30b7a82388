use futures::FutureExt;
use tabroost_act::request::{address, tab_at, unreachable};
use tabroost_base::sync::Finally;
use tabroost_base::text::shorten;
use tabroost_call::artifact::{File, Stream, plain_name};
use tabroost_cdp::{io, network, runtime};
use tabroost_page::scripts::{LoadResource, Object};
use tabroost_page::tab::Download;
use tabroost_page::tab::intercept::{HeaderList, find, merged, request_headers};
use tabroost_protocol::commands::traffic::{DownloadFile, ListDownloads};
use url::Url;

use super::prelude::*;

const GROUP: &str = "tabroost-download";
const MOST_HOPS: usize = 5;

/// The server's name for a file, else the last step of its address.
fn suggested_name(url: &Url, headers: &HeaderList) -> String {
    let parts = find(headers, "content-disposition").into_iter().flat_map(|header| header.split(';'));
    let named =
        parts.filter_map(|part| part.trim().strip_prefix("filename")?.trim_start_matches('*').strip_prefix('=')).next();
    let named = named.and_then(|name| name.trim_matches('"').rsplit("''").next());
    plain_name(named.unwrap_or(if url.cannot_be_a_base() { "" } else { url.path() }))
}

async fn save(cx: &TabCx, url: &Url, headers: &HeaderList, filename: Option<String>) -> Result<Output> {
    let document = cx.document().await?;
    let session = document.session();
    let _release = Finally(|| session.post(runtime::ReleaseObjectGroup { object_group: GROUP.to_owned() }));
    // The browser's own loader needs no leave from another origin, to which even a local address may redirect. It takes
    // no headers, though, and no site rule sees where it is sent.
    let _requesting = cx.tab.requesting(url.as_str());
    let loaded = if url.scheme().starts_with("http") && headers.is_empty() && !cx.tab.has_site_rules() {
        let options = network::LoadNetworkResourceOptions { disable_cache: false, include_credentials: true };
        let call =
            network::LoadNetworkResource { frame_id: Some(document.frame.clone()), url: url.to_string(), options };
        cx.tab.send(session, call).await?.resource
    } else {
        let mut loaded = cx.tab.ask(&document, LoadResource { url: url.to_string(), headers: headers.clone() }).await?;
        if loaded["success"] == true {
            let options = runtime::CallFunctionOn { object_group: Some(GROUP.to_owned()), ..Default::default() };
            let object_id = document
                .object(Object::Kept(loaded.number("blob") as u32), options)
                .await?
                .object_id
                .unwrap_or_default();
            loaded["stream"] = format!("blob:{}", session.send(io::ResolveBlob { object_id }).await?.uuid).into();
        }
        serde_json::from_value(loaded).map_err(Problem::internal)?
    };
    match loaded.http_status_code {
        _ if loaded.success => {}
        Some(status @ 400..) => {
            let message =
                format!("The server answered HTTP {status}, so nothing was saved. Check the address and the login.");
            return Err(Problem::new(Code::NavigationFailed, message).with("status", status));
        }
        _ => return Err(unreachable(url, &loaded.net_error_name.unwrap_or_default())),
    }
    let headers = merged(&loaded.headers.unwrap_or_default(), &Vec::new());
    let mut file = File::new(cx, filename, "downloads", &format!("/{}", suggested_name(url, &headers)));
    let mut stream = Stream::new(session, loaded.stream.unwrap_or_default());
    while let Some(chunk) = stream.next().await? {
        file.write_unmasked(chunk).await?;
    }
    let kind =
        find(&headers, "content-type").and_then(|kind| kind.split(';').next()).unwrap_or("application/octet-stream");
    Ok(file.output(kind, json!({ "url": shorten(url.as_str(), 300), "status": loaded.http_status_code })))
}

/// Follows a redirect to another origin from a tab of that origin, which the site rules have to admit.
async fn save_by_hops(cx: &TabCx, mut url: Url, mut headers: HeaderList, filename: Option<String>) -> Result<Output> {
    for _ in 0..MOST_HOPS {
        let (own, _close) = tab_at(cx, &url).await?;
        let saved = save(&own, &url, &headers, filename.clone()).await;
        let blocked = own.tab.take_blocked_navigation().and_then(|blocked| Url::parse(&blocked.url).ok());
        match blocked.filter(|blocked| saved.is_err() && blocked.origin() != url.origin()) {
            Some(blocked) => (url, headers) = (blocked, Vec::new()),
            None => return saved,
        }
    }
    Err(unreachable(&url, "too many redirects"))
}

impl Handle for DownloadFile {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (url, headers) = (address(cx, &self.url)?, request_headers("headers", self.headers)?);
        cx.admit_site(url.as_str()).await?;
        if !headers.is_empty() {
            cx.check_write_to(url.as_str())?;
        }
        let is_web = url.scheme().starts_with("http");
        if is_web && cx.tab.has_site_rules() {
            return save_by_hops(cx, url, headers, self.filename).boxed_local().await;
        }
        if !is_web || cx.page_url().is_some_and(|page| page.origin() == url.origin()) {
            match save(cx, &url, &headers, self.filename.clone()).await {
                // Chrome would not send it, for the page's security policy.
                Err(problem) if is_web && problem.code == Code::Unknown => {}
                saved => return saved,
            }
        }
        let (own, _close) = tab_at(cx, &url).await?;
        save(&own, &url, &headers, self.filename).await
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
