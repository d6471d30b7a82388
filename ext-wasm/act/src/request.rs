//! HTTP requests that we send with a site's cookies, as its page would.

use tabroost_base::text::shorten;
use tabroost_call::context::{Cx, TabCx};
use tabroost_cdp::network;
use tabroost_chrome::browser::web_url;
use tabroost_page::tab::empty_page::EmptyPage;
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::background_tab::BackgroundTab;
use crate::navigation;
use crate::settle::Action;

/// The argument `url`, which may be relative to the page.
pub fn address(cx: &TabCx, given: &str) -> Result<Url> {
    match cx.page_url().and_then(|page| page.join(given).ok()) {
        Some(url) if given.starts_with(['/', '.', '?']) || matches!(url.scheme(), "blob" | "data") => Ok(url),
        _ => web_url("url", given),
    }
}

pub fn unreachable(url: &Url, reason: &str) -> Problem {
    let advice = "The server may be down, or may not allow this page's origin. See get_network_requests.";
    Problem::new(
        Code::NavigationFailed,
        format!("The request for {} failed: {reason}. {advice}", shorten(url.as_str(), 200)),
    )
}

/// A hidden tab with an empty page of the origin of `url`, which closes when the second value is dropped. A request from
/// there has all of that site's cookies, and no page's security policy stands in its way.
pub async fn tab_at(cx: &Cx, url: &Url) -> Result<(TabCx, BackgroundTab)> {
    cx.admit_site(url.as_str()).await?;
    let tab = BackgroundTab::hidden(cx).await?;
    let (own, empty) = (cx.in_tab(tab.id).await?, EmptyPage::of(url));
    let page = empty.url.clone();
    own.tab.serve(empty).await?;
    own.tab.set(Some(network::SetBypassServiceWorker { bypass: true })).await?;
    let mocking = own.tab.requesting(&page);
    navigation::open(&Action::new(&own), &page).await?;
    drop(mocking);
    Ok((own, tab))
}
