//! Closes the tabs that a call's page opens on a site that the caller may not see.

use tabroost_call::context::TabCx;
use tabroost_cdp::page;
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::{Problem, Result};

/// How long a call waits to see where a new tab ends up.
const ARRIVAL_MS: f64 = 1000.0;

/// Closes the tabs that were opened since then and led to a closed site. Gives the refusal for one of them.
pub async fn close_refused(cx: &TabCx, since: f64) -> Option<Problem> {
    let opened: Vec<_> = cx.tab.state().popups.iter().filter(|popup| popup.at >= since).cloned().collect();
    let mut refusal = None;
    for popup in opened {
        let mut refused = Some(popup.url).filter(|url| !cx.site_rules().access(url).may_read());
        if let (None, Some(id)) = (&refused, popup.tab_id) {
            refused = failed_address(cx, id).await.filter(|url| cx.site_rules().access(url) != Access::Full);
        }
        if let Some(url) = refused {
            cx.browser().close_tabs(popup.tab_id.as_slice(), false);
            refusal = Some(cx.site_rules().access(&url).refusal(&url));
        }
    }
    refusal
}

/// The address that the tab could not load, after any redirects.
async fn failed_address(cx: &TabCx, id: TabId) -> Option<String> {
    let tab = cx.ports().within(ARRIVAL_MS, cx.env.tabs.attach(id)).await.and_then(Result::ok);
    let arrived = async {
        let tab = tab?;
        // Its events may have passed before we attached.
        loop {
            let top = tab.session.send(page::GetFrameTree).await.ok()?.frame_tree.frame;
            if top.url.contains("://") {
                return top.unreachable_url;
            }
            tab.next_event(50.0).await;
        }
    };
    let failed = cx.ports().within(ARRIVAL_MS, arrived).await.flatten();
    if cx.env.tabs.get(id).is_some_and(|tab| tab.holders().is_empty()) {
        cx.env.tabs.detach(id);
    }
    failed
}
