use futures::FutureExt;
use futures::future::{OptionFuture, join};
use tabroost_act::controls::secrets;
use tabroost_act::navigation::Destination;
use tabroost_act::settle::{Action, Settled};
use tabroost_act::{navigation, snapshot_text};
use tabroost_cdp::{network, page};
use tabroost_features::page_tools::routines_for;
use tabroost_page::tab::{Credentials, ReadOptions, Running, resend_refusal};
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::commands::interaction::{GoBack, GoForward, HttpLogin, Navigate, Reload};
use tabroost_protocol::commands::shared::{Acting, Budget, Observe};

use super::prelude::*;

async fn arrived(cx: &TabCx, settled: Settled<'_>, name: &str, observe: Observe, budget: Budget) -> Result<Output> {
    let status = settled.status();
    let (url, title) = match &settled.page {
        Some(page) => (page.url().to_owned(), page.title().to_owned()),
        None => (cx.tab.url(), String::new()),
    };
    let result = json!({ "action": name, "tabId": cx.tab.id, "url": url, "title": title, "status": status });
    let did = status.filter(|status| *status >= 400).map(|status| format!("the server answered HTTP {status}"));
    settled.reply_within(budget.max_chars, did.unwrap_or_default(), observe, result).await
}

impl Handle for Navigate {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let url = cx.page_address("url", &self.url)?;
        let action = Action::new(cx);
        let observe = if self.acting.observe == Observe::None { Observe::None } else { Observe::Full };
        // Said once, on arriving at a site.
        let tells = cx.is_asked_for && observe == Observe::Full && origin_of(url.as_str()) != origin_of(&cx.tab.url());
        // The store has the audit entry to write first, for which the load waits.
        let routines = OptionFuture::from(tells.then(|| cx.audited().then(|()| routines_for(cx, url.as_str()))));
        let (settled, routines) = join(navigation::open(&action, url.as_str()), routines).await;
        let mut output = arrived(cx, settled?, "navigate", observe, self.budget).await?;
        if origin_of(url.as_str()) == origin_of(&cx.tab.url()) && cx.tab.declared_tools().is_empty() {
            let names = routines.into_iter().flatten().flatten().map(|routine| routine.name).collect();
            if let Some(Value::String(snapshot)) = output.raw.get_mut("snapshot") {
                *snapshot += &snapshot_text::tools_note("Saved routines give this site", names);
            }
        }
        Ok(output)
    }
}

async fn go_in_history(cx: &TabCx, step: isize, name: &str, acting: Acting, budget: Budget) -> Result<Output> {
    let history = cx.tab.session.send(page::GetNavigationHistory).await?;
    let place = (history.current_index.max(0) as usize).checked_add_signed(step);
    // The blank page on which we open a tab is no part of its history.
    let entry =
        place.and_then(|place| history.entries.get(place).filter(|entry| place > 0 || entry.url != "about:blank"));
    let nowhere = || {
        format!("The tab's history has no {} page. Use browser_navigate.", if step < 0 { "earlier" } else { "later" })
    };
    let entry = entry.ok_or_else(|| Problem::new(Code::NotFound, nowhere()))?;
    // A page that comes back from the cache makes no request that could be stopped.
    cx.admit_site(cx.page_address("url", &entry.url)?.as_str()).await?;
    cx.enforce_site_rules().await;
    let action = Action::new(cx);
    navigation::stay_alert(&action).await;
    let went = navigation::navigate(&action, Destination::HistoryEntry(entry.id));
    // Chrome looks for a form's answer only in its cache, unless that is turned off.
    let may_skip_cache = cx.tab.setting::<network::SetCacheDisabled>().is_some_and(|set| set.cache_disabled)
        || cx.tab.is_running(Running::Raw);
    let is_form = entry.transition_type == "form_submit";
    let settled = if may_skip_cache { cx.tab.without_resending(is_form, went).await? } else { went.await? };
    if let Some(error) = cx.tab.load_error() {
        let message = match error.as_str() {
            "net::ERR_CACHE_MISS" => format!("The tab shows an error. {}", resend_refusal().message),
            _ => format!("The page could not be loaded again ({error}). Check that the server is up."),
        };
        return Err(Problem::new(Code::NavigationFailed, message).with("error", error));
    }
    arrived(cx, settled, name, acting.observe, budget).await
}

impl Handle for GoBack {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        go_in_history(cx, -1, "go_back", self.acting, self.budget).await
    }
}

impl Handle for GoForward {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        go_in_history(cx, 1, "go_forward", self.acting, self.budget).await
    }
}

impl Handle for HttpLogin {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let origin = origin_of(cx.tab.read(ReadOptions::default()).await?.url());
        let origin = origin.filter(|_| cx.tab.asks_for_http_login()).ok_or_else(|| {
            Problem::new(Code::NotFound, "The page asks for no password by HTTP. Open it first, or fill in its form.")
        })?;
        let username = secrets::fill(cx, &self.username, &origin).await?;
        let pair = Some((username, secrets::fill(cx, &self.password, &origin).await?));
        let action = Action::new(cx);
        let settled =
            cx.tab.logging_in(Credentials { origin, pair }, navigation::reload(&action, false, false)).await?;
        if cx.tab.asks_for_http_login() {
            let message = "The server refused that user name and password. Check them, or use request_handover.";
            return Err(Problem::new(Code::Rejected, message));
        }
        arrived(cx, settled, "http_login", self.acting.observe, Budget::defaults()).await
    }
}

impl Handle for Reload {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        let settled = navigation::reload(&action, self.ignore_cache, self.resend).await?;
        arrived(cx, settled, "reload", self.acting.observe, self.budget).await
    }
}
