use tabroost_base::text::{matches_glob, shorten};
use tabroost_page::scripts::ReadyState;
use tabroost_protocol::commands::wait::{LoadState, WaitForLoadState, WaitForNavigation};

use super::prelude::*;

const IDLE_MS: f64 = 500.0;
/// How often to look again without an event.
const POLL_MS: f64 = 100.0;

/// Waits until the tab shows a page that `is_wanted`, by its address and the time it arrived, and that is in `state`.
async fn reach(cx: &TabCx, state: LoadState, is_wanted: &dyn Fn(&str, f64) -> bool) -> Result<Output> {
    let started = cx.now();
    loop {
        cx.tab.blocker().map_or(Ok(()), Err)?;
        let top = cx.tab.state().frames.top().cloned().unwrap_or_default();
        let (url, (pending, last_active)) = (top.unreachable.as_ref().unwrap_or(&top.url), cx.tab.network_activity());
        let obstacle = if top.is_navigating() {
            "the server has not answered yet".to_owned()
        } else if !is_wanted(url, top.committed_at) {
            format!(
                "the tab is still at {}. An action waits for its own navigation, which may be over already",
                shorten(url, 200)
            )
        } else if top.unreachable.is_some() {
            return Err(Problem::new(
                Code::NavigationFailed,
                format!("{} could not be loaded. Call browser_reload.", shorten(url, 200)),
            ));
        } else {
            let ask = async { cx.tab.top_document().await?.call(ReadyState {}).await };
            let ready = cx.tab.answer_if_staying(ask).await?.unwrap_or_default();
            let is_reached = match state {
                LoadState::Commit => true,
                LoadState::Parsed => matches!(ready.as_str(), "interactive" | "complete") && !top.parsing,
                LoadState::Load => ready == "complete",
                LoadState::NetworkIdle => ready == "complete" && pending == 0 && cx.now() >= last_active + IDLE_MS,
            };
            if is_reached {
                let elapsed = (cx.now() - started) as u64;
                return Ok(Output::json(
                    json!({ "url": url, "state": state.as_str(), "status": cx.tab.document_status(), "elapsed": elapsed }),
                ));
            }
            format!("the page has not reached {}, with {pending} requests in flight", state.as_str())
        };
        cx.waiting_on(Some(Problem::new(
            Code::Timeout,
            format!("Time ran out: {obstacle}. Call again, or take a snapshot."),
        )));
        cx.tab.next_event(POLL_MS).await;
    }
}

impl Handle for WaitForLoadState {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        reach(cx, self.state, &|_, _| true).await
    }
}

impl Handle for WaitForNavigation {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let before = cx.tab.state().frames.top().cloned().unwrap_or_default();
        let is_wanted = |url: &str, arrived_at: f64| match (&self.url, &self.url_contains) {
            (None, None) => {
                arrived_at != before.committed_at || url != before.unreachable.as_ref().unwrap_or(&before.url)
            }
            (glob, part) => {
                glob.as_ref().is_none_or(|glob| matches_glob(glob, url))
                    && part.as_ref().is_none_or(|part| url.contains(part))
            }
        };
        reach(cx, self.wait_until, &is_wanted).await
    }
}
