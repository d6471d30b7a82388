//! A page's framework, DOM, requests, console and cookies, in one capture.

use futures::future::try_join3;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_call::context::TabCx;
use tabroost_cdp::network;
use tabroost_page::capture::listing::{at_level, briefly, tally};
use tabroost_page::scripts::DomSnapshot;
use tabroost_page::tab::{Document, ReadOptions};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::Result;

use crate::devtools::picked;
use crate::framework;
use crate::framework::Survey;

const LISTED: usize = 10;

/// The DOM's snapshot, and the figures of all of it.
pub async fn read_dom(cx: &TabCx, document: &Document, max_depth: u32) -> Result<(Value, Value)> {
    // Reading finds the closed shadow roots.
    cx.tab.answer(cx.tab.refresh(document, ReadOptions::default())).await?;
    let read = cx.tab.ask(document, DomSnapshot { max_depth }).await?.0;
    Ok((read.snapshot, read.figures))
}

/// `logs_read` is told how many messages there are, and says how many to pass over. Those before `since` are left out too.
pub async fn capture_page(cx: &TabCx, logs_read: impl FnOnce(usize) -> usize, since: f64) -> Result<Output> {
    let top = cx.tab.top_document().await?;
    let cookies = cx.send(network::GetCookies { urls: Some(vec![cx.tab.url()]) });
    let (survey, (dom, figures), cookies) =
        try_join3(Survey::of(&cx.tab, &top), read_dom(cx, &top, 10), cookies).await?;
    let framework = framework::report(&survey.found, &survey.signals);
    let mut cookies = cookies.cookies;
    cookies.iter_mut().for_each(|cookie| cookie["value"] = REDACTED.into());
    let names: Vec<_> = cookies.iter().map(|cookie| cookie.text("name")).collect();

    let (capture, facts) = (cx.tab.capture.borrow(), top.facts.borrow());
    let first = capture
        .requests
        .iter()
        .rfind(|request| request.kind == "Document" && request.frame == top.frame)
        .map_or(0, |request| request.number);
    let requests: Vec<_> = capture.requests.iter().filter(|request| request.number >= first).collect();
    let failed: Vec<_> =
        requests.iter().filter(|request| request.has_failed()).map(|request| request.failure()).collect();
    let read = logs_read(capture.logs.added());
    let logs: Vec<_> = capture.logs.iter().filter(|log| log.number > read && log.stamp.at >= since).collect();
    let [errors, warnings, info, debug] = ["error", "warning", "info", "debug"].map(|level| at_level(&logs, level));

    let mut summary = json!({ "url": facts.url, "title": facts.title, "capturedAt": tabroost_base::text::iso(cx.now()), "framework": framework });
    let mut raw = summary.clone();
    let by_type = tally(&requests, |request| request.kind.clone());
    summary["network"] = json!({ "total": requests.len(), "failed": failed.len(), "byType": by_type, "errors": failed[..failed.len().min(LISTED)] });
    summary["console"] = json!({
        "total": logs.len(), "errors": briefly(&errors, LISTED),
        "warnings": warnings.len(), "info": info.len(), "debug": debug.len(),
    });
    summary["cookies"] = json!({ "total": names.len(), "names": names });
    summary["dom"] = picked(&figures, &["nodeCount", "forms", "links", "images", "inputs"]);
    raw["domSnapshot"] = dom;
    raw["consoleLogs"] = logs.iter().map(|log| log.entry()).collect();
    raw["networkRequests"] = requests.iter().map(|request| request.entry()).collect();
    raw["cookies"] = cookies.into();
    // A page with an open dialog cannot be read at all.
    raw["dialogCount"] = 0.into();
    Ok(Output::json(raw).summarised(summary))
}
