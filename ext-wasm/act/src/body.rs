//! Loads a file of any kind and size with its site's cookies.

use futures::FutureExt;
use tabroost_base::json::Fields;
use tabroost_call::artifact::Stream;
use tabroost_call::context::TabCx;
use tabroost_cdp::{io, network, runtime};
use tabroost_chrome::debugger::Session;
use tabroost_page::scripts::{LoadResource, Object};
use tabroost_page::tab::intercept::{HeaderList, merged};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::background_tab::BackgroundTab;
use crate::request::{tab_at, unreachable};

const MOST_HOPS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cache {
    Use,
    Skip,
}

pub struct Body {
    /// After the redirects that we followed ourselves.
    pub url: Url,
    pub status: Option<i64>,
    pub headers: HeaderList,
    pub stream: Stream,
    /// What the stream is read from.
    _blob: Option<Blob>,
    _tab: Option<BackgroundTab>,
}

struct Blob {
    session: Session,
    object_id: String,
}

impl Drop for Blob {
    fn drop(&mut self) {
        self.session.post(runtime::ReleaseObject { object_id: std::mem::take(&mut self.object_id) });
    }
}

pub async fn open(cx: &TabCx, url: Url, headers: HeaderList, cache: Cache) -> Result<Body> {
    cx.admit_site(url.as_str()).await?;
    let is_web = url.scheme().starts_with("http");
    if is_web && cx.tab.has_site_rules() {
        return open_by_hops(cx, url, headers, cache).boxed_local().await;
    }
    if !is_web || cx.page_url().is_some_and(|page| page.origin() == url.origin()) {
        match load(cx, &url, &headers, cache).await {
            // Chrome would not send it, for the page's security policy.
            Err(problem) if is_web && problem.code == Code::Unknown => {}
            loaded => return loaded,
        }
    }
    let (own, tab) = tab_at(cx, &url).await?;
    Ok(Body { _tab: Some(tab), ..load(&own, &url, &headers, cache).await? })
}

/// Follows a redirect to another origin from a tab of that origin, which the site rules have to admit.
async fn open_by_hops(cx: &TabCx, mut url: Url, mut headers: HeaderList, cache: Cache) -> Result<Body> {
    for _ in 0..MOST_HOPS {
        let (own, tab) = tab_at(cx, &url).await?;
        let loaded = load(&own, &url, &headers, cache).await;
        let blocked = own.tab.take_blocked_navigation().and_then(|blocked| Url::parse(&blocked.url).ok());
        match blocked.filter(|blocked| loaded.is_err() && blocked.origin() != url.origin()) {
            Some(blocked) => (url, headers) = (blocked, Vec::new()),
            None => return Ok(Body { _tab: Some(tab), ..loaded? }),
        }
    }
    Err(unreachable(&url, "too many redirects"))
}

async fn load(cx: &TabCx, url: &Url, headers: &HeaderList, cache: Cache) -> Result<Body> {
    let document = cx.document().await?;
    if cache == Cache::Skip {
        cx.tab.session.post(network::SetCacheDisabled { cache_disabled: true });
    }
    let (session, mut blob) = (document.session(), None);
    // The browser's own loader needs no leave from another origin, to which even a local address may redirect. It takes
    // no headers, though, and no site rule sees where it is sent.
    let _requesting = cx.tab.requesting(url.as_str());
    let loaded = if url.scheme().starts_with("http") && headers.is_empty() && !cx.tab.has_site_rules() {
        let options =
            network::LoadNetworkResourceOptions { disable_cache: cache == Cache::Skip, include_credentials: true };
        let call =
            network::LoadNetworkResource { frame_id: Some(document.frame.clone()), url: url.to_string(), options };
        cx.tab.send(session, call).await?.resource
    } else {
        let mut loaded = cx.tab.ask(&document, LoadResource { url: url.to_string(), headers: headers.clone() }).await?;
        if loaded["success"] == true {
            let kept = document.object(Object::Kept(loaded.number("blob") as u32), Default::default()).await?;
            let object_id = kept.object_id.unwrap_or_default();
            blob = Some(Blob { session: session.clone(), object_id: object_id.clone() });
            loaded["stream"] = format!("blob:{}", session.send(io::ResolveBlob { object_id }).await?.uuid).into();
        }
        serde_json::from_value(loaded).map_err(Problem::internal)?
    };
    match loaded.http_status_code {
        _ if loaded.success => {}
        Some(status @ 400..) => {
            let message =
                format!("The server answered HTTP {status}, so there is no file. Check the address and the login.");
            return Err(Problem::new(Code::NavigationFailed, message).with("status", status));
        }
        _ => return Err(unreachable(url, &loaded.net_error_name.unwrap_or_default())),
    }
    Ok(Body {
        url: url.clone(),
        status: loaded.http_status_code,
        headers: merged(&loaded.headers.unwrap_or_default(), &Vec::new()),
        stream: Stream::new(session, loaded.stream.unwrap_or_default()),
        _blob: blob,
        _tab: None,
    })
}
