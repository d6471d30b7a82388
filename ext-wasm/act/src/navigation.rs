//! Loading pages.

use futures::FutureExt;
use serde_json::json;
use tabroost_base::text::shorten;
use tabroost_call::context::{Cx, TabCx};
use tabroost_cdp::{network, page};
use tabroost_chrome::debugger::Session;
use tabroost_page::scripts::Touch;
use tabroost_page::tab::{Tab, resend_refusal};
use tabroost_privacy::site_rules::{Access, origin_of};
use tabroost_protocol::{Code, Problem, Result};

use crate::settle::{Action, Settled};

const WARNING_TRIES: usize = 3;

pub enum Destination {
    Address(String),
    Reload { ignore_cache: bool },
    HistoryEntry(i64),
}

impl Destination {
    /// Empty unless it is given by its address.
    fn url(&self) -> &str {
        if let Self::Address(url) = self { url } else { "" }
    }

    /// Gives the network's error, if Chrome tells one.
    async fn send(&self, session: &Session) -> Result<Option<String>> {
        let sent = match *self {
            Self::Address(ref url) => return Ok(session.send(page::Navigate { url: url.clone() }).await?.error_text),
            Self::Reload { ignore_cache } => session.send(page::Reload { ignore_cache: Some(ignore_cache) }),
            Self::HistoryEntry(entry_id) => session.send(page::NavigateToHistoryEntry { entry_id }),
        };
        sent.await.map(|_| None)
    }
}

/// `resend` allows a form to be sent again, which is a write.
pub async fn reload<'a>(action: &'a Action<'a>, ignore_cache: bool, resend: bool) -> Result<Settled<'a>> {
    let (cx, reloaded) = (action.cx, navigate(action, Destination::Reload { ignore_cache }));
    if resend {
        cx.check_write_to(&cx.tab.url())?;
        return reloaded.await;
    }
    let is_likely = match cx.tab.was_posted() {
        Some(was_posted) => was_posted,
        None => {
            let history = cx.tab.session.send(page::GetNavigationHistory).await.unwrap_or_default();
            let entry = history.entries.get(history.current_index.max(0) as usize);
            entry.is_some_and(|entry| matches!(entry.transition_type.as_str(), "form_submit" | "reload"))
        }
    };
    cx.tab.without_resending(is_likely, reloaded).await.inspect_err(|problem| {
        cx.set_input_sent(cx.input_sent() && *problem != resend_refusal());
    })
}

/// Chrome sends `SameSite=Strict` cookies with our navigations only where we have site access, which the person can limit.
async fn check_cookies_go_along(tab: &Tab, url: &str) -> Result<()> {
    let Some(origin) = origin_of(url).filter(|origin| origin.starts_with("http")) else { return Ok(()) };
    let has_access = tab.browser.call("permissions.contains", json!([{ "origins": [format!("{origin}/*")] }])).await;
    if !has_access.is_ok_and(|has| has == false) {
        return Ok(());
    }
    let stored = tab.session.send(network::GetCookies { urls: Some(vec![url.to_owned()]) }).await?;
    if !stored.cookies.iter().any(|cookie| cookie["sameSite"] == "Strict") {
        return Ok(());
    }
    let advice = "Ask the person to set its site access to \"On all sites\" at chrome://extensions.";
    let message =
        format!("{origin} was not loaded: tabroost has no access to it, so it would show logged out. {advice}");
    Err(Problem::new(Code::PermissionDenied, message))
}

/// Navigates the tab, and waits for the page that comes of it.
pub async fn navigate<'a>(action: &'a Action<'a>, mut to: Destination) -> Result<Settled<'a>> {
    let cx = action.cx;
    loop {
        cx.admit_site(to.url()).await?;
        let url = if matches!(to, Destination::Reload { .. }) { cx.tab.url() } else { to.url().to_owned() };
        futures::future::join(cx.audited(), check_cookies_go_along(&cx.tab, &url)).await.1?;
        // As it is raised: the person may approve a site while the page loads.
        let site_rules = cx.site_rules();
        cx.enforce_site_rules().await;
        cx.tab.take_blocked_navigation();
        let settled = load(action, &to).boxed_local().await;
        let Some((refusal, blocked)) =
            cx.tab.take_blocked_navigation().and_then(|blocked| Some((blocked.refusal()?, blocked)))
        else {
            return settled;
        };
        // A redirect to a site that the person has to be asked about goes on from there.
        if !blocked.is_get || site_rules.access(&blocked.url) != Access::Unapproved {
            return Err(refusal);
        }
        to = Destination::Address(blocked.url);
    }
}

async fn load<'a>(action: &'a Action<'a>, to: &Destination) -> Result<Settled<'a>> {
    let tab = &action.cx.tab;
    let url = shorten(to.url(), 200);
    action.sending();
    tab.expect_navigation();
    let silent = format!(
        "{} did not answer in time, and is still loading. Call again later.",
        if url.is_empty() { "The server" } else { &url }
    );
    action.cx.waiting_on(Some(Problem::new(Code::NavigationFailed, silent)));
    // Neither a crash nor a hung page stands in the way of leaving it, but a "leave this page?" dialog does.
    let is_held = || (tab.dialog().is_some() || tab.state().ended.is_some()).then_some(());
    let send = async || tab.changed.unless(is_held, to.send(&tab.session)).await.unwrap_or(Ok(None));
    let mut reply = send().await;
    // A refused call did nothing. A warning that is only just arriving refuses one, and is not yet there to be left.
    for _ in 0..WARNING_TRIES {
        if url.is_empty() || !reply.as_ref().is_err_and(|problem| problem.code == Code::RestrictedPage) {
            break;
        }
        if shows_warning(tab).await {
            leave_warning(tab).await?;
        }
        reply = send().await;
    }
    let reply = reply?;
    let error = reply.as_deref().unwrap_or_default();
    if error.starts_with("net::ERR_CERT") {
        leave_warning(tab).await?;
        let advice =
            "The person can accept it in a tab of their own. In a launched browser, use ignore_certificate_errors.";
        let message = format!("Could not load {url}: its certificate is not trusted ({error}). {advice}");
        return Err(Problem::new(Code::NavigationFailed, message).with("error", error));
    }
    // An error status without a body is still an answer, and a download or a 204 leaves the page as it was.
    let is_answer = matches!(error, "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" | "net::ERR_ABORTED");
    let settled = action.settle().await?;
    if is_answer {
        return Ok(settled);
    }
    let reason = error.trim_start_matches("net::ERR_").replace('_', " ").to_lowercase();
    let message = format!("Could not load {url}: {reason} ({error}). Check the address, and that the server is up.");
    Err(Problem::new(Code::NavigationFailed, message).with("error", error))
}

/// Whether it is the page that is shown, not the address, that Chrome refuses. The page's events may not have told us.
async fn shows_warning(tab: &Tab) -> bool {
    let probe = tab.session.send(page::GetNavigationHistory).await;
    probe.is_err_and(|problem| problem.code == Code::RestrictedPage)
}

/// Chrome lets no debugger into its security warnings, not even to navigate away.
async fn leave_warning(tab: &Tab) -> Result<()> {
    let asked_at = tab.ports.now();
    tab.browser.call("tabs.update", json!([tab.id, { "url": "about:blank" }])).await?;
    let is_blank =
        || tab.state().frames.top().is_some_and(|top| top.url == "about:blank" && top.committed_at >= asked_at);
    tab.ports.within(5000.0, tab.changed.until(|| is_blank().then_some(()))).await;
    Ok(())
}

pub async fn open<'a>(action: &'a Action<'a>, url: &str) -> Result<Settled<'a>> {
    let tab = &action.cx.tab;
    // A jump to an anchor keeps the document, whose work is then followed as for a click.
    let without_anchor = |url: &str| url.split('#').next().map(str::to_owned);
    let is_jump = url.contains('#')
        && tab.state().frames.top().is_some_and(|top| without_anchor(&top.url) == without_anchor(url));
    if is_jump {
        stay_alert(action).await;
    }
    navigate(action, Destination::Address(url.to_owned())).await
}

/// For a navigation that may stay within the document. A page that does not answer at once is being left anyway.
pub async fn stay_alert(action: &Action<'_>) {
    if let Some(Ok(page)) = action.cx.ports().within(500.0, action.page()).await {
        page.documents[0].post(Touch {});
    }
}

/// Opens a tab and waits for its page. A tab that fails to load is closed again.
pub async fn open_in_new_tab(cx: &Cx, url: &str, active: bool) -> Result<TabCx> {
    cx.admit_site(url).await?;
    let cx = cx.in_new_tab(active).await?;
    let loaded = open(&Action::new(&cx), url).await.map(drop);
    if loaded.is_err() {
        cx.browser().close_tabs(&[cx.tab.id], false);
    }
    loaded.map(|()| cx)
}
