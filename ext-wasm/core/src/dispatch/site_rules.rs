//! The site rules around a page command. The tab's own page was admitted when the call entered it.

use tabroost_base::output::Output;
use tabroost_call::context::TabCx;
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::{Effect, Problem, Result};

use super::popups;

/// These see every frame of a page at once.
const SEEING_ALL: &str = "take_screenshot ocr_screenshot print_to_pdf scroll_capture get_accessibility_tree \
    get_dom_snapshot take_heap_snapshot start_trace stop_trace list_resources attach_to_target install_hook";
/// These can act in any frame.
const REACHING_ALL: &str = "send_cdp add_init_script browser_intercept set_extra_headers";

/// Runs `work` if the rules let it, and withholds its result if it leads to a closed site.
pub async fn respect(cx: &TabCx, work: impl Future<Output = Result<Output>>) -> Result<Output> {
    before(cx)?;
    let (from, since) = (cx.tab.url(), cx.now());
    let may_open_tabs = cx.tab.has_site_rules() && cx.spec.writes();
    let _watch = if may_open_tabs { Some(cx.env.popups.watch(&cx.tab, &cx.site_rules()).await?) } else { None };
    let result = work.await;
    let closed = if cx.tab.has_site_rules() && cx.spec.effect != Effect::Read {
        popups::close_refused(cx, since).await
    } else {
        None
    };
    after(cx, &from, closed, result)
}

fn before(cx: &TabCx) -> Result<()> {
    if !cx.tab.has_site_rules() {
        return Ok(());
    }
    let is_in = |list: &str| list.split(' ').any(|name| name == cx.spec.name);
    if cx.spec.writes() {
        cx.check_write_to(&cx.tab.url())?;
    }
    if cx.spec.effect == Effect::Input {
        cx.tab.take_blocked_navigation();
    }
    match () {
        () if is_in(REACHING_ALL) => cx.check_all_frames(Access::Full),
        () if is_in(SEEING_ALL) => cx.check_all_frames(Access::ReadOnly),
        () => Ok(()),
    }
}

/// `closed` is the refusal for a tab that the call opened.
fn after(cx: &TabCx, from: &str, closed: Option<Problem>, result: Result<Output>) -> Result<Output> {
    let (site_rules, url) = (cx.site_rules(), cx.tab.url());
    let ran = |outcome: &str, mut refusal: Problem| {
        refusal.message = format!("{} ran, {outcome}. {}", cx.spec.name, refusal.message);
        Err(refusal)
    };
    if !site_rules.access(from).may_read() {
        // It tells of the page that was left.
        cx.take_effect();
    }
    let access = site_rules.access(&url);
    if !access.may_read() && (result.is_ok() || url != from) {
        return ran("but what the tab now shows is withheld", access.refusal(&url));
    }
    if !cx.tab.has_site_rules() || cx.spec.effect == Effect::Read {
        return result;
    }
    match (cx.tab.take_blocked_navigation().and_then(|blocked| blocked.refusal()), closed) {
        (Some(refusal), _) if result.is_ok() => ran("but the page that it leads to was not loaded", refusal),
        (_, Some(refusal)) => ran("and the tab that it opened was closed", refusal),
        _ => result,
    }
}
