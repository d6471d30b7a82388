//! The site rules around a page command. The tab's own page was admitted when the call entered it.

use tabroost_base::output::Output;
use tabroost_call::context::TabCx;
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::commands::capture::GetDomSnapshot;
use tabroost_protocol::commands::evidence::ScrollCapture;
use tabroost_protocol::commands::performance::{StartTrace, StopTrace, TakeHeapSnapshot};
use tabroost_protocol::commands::reading::ListResources;
use tabroost_protocol::commands::screenshot::{OcrScreenshot, PrintToPdf, TakeScreenshot};
use tabroost_protocol::commands::snapshot::GetAccessibilityTree;
use tabroost_protocol::commands::targets::{AddInitScript, AttachToTarget, InstallHook, SendCdp};
use tabroost_protocol::commands::traffic::{Intercept, SetExtraHeaders};
use tabroost_protocol::{Command, Effect, Problem, Result};

use super::popups;

/// These see every frame of a page at once.
const SEEING_ALL: &[&str] = &[
    TakeScreenshot::SPEC.name,
    OcrScreenshot::SPEC.name,
    PrintToPdf::SPEC.name,
    ScrollCapture::SPEC.name,
    GetAccessibilityTree::SPEC.name,
    GetDomSnapshot::SPEC.name,
    TakeHeapSnapshot::SPEC.name,
    StartTrace::SPEC.name,
    StopTrace::SPEC.name,
    ListResources::SPEC.name,
    AttachToTarget::SPEC.name,
    InstallHook::SPEC.name,
];
/// These can act in any frame.
const REACHING_ALL: &[&str] =
    &[SendCdp::SPEC.name, AddInitScript::SPEC.name, Intercept::SPEC.name, SetExtraHeaders::SPEC.name];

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
    if cx.spec.writes() {
        cx.check_write_to(&cx.tab.url())?;
    }
    if cx.spec.effect == Effect::Input {
        cx.tab.take_blocked_navigation();
    }
    match () {
        () if REACHING_ALL.contains(&cx.spec.name) => cx.check_all_frames(Access::Full),
        () if SEEING_ALL.contains(&cx.spec.name) => cx.check_all_frames(Access::ReadOnly),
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
