use tabroost_act::locate;
use tabroost_base::text::{iso, shorten};
use tabroost_cdp::{network, runtime};
use tabroost_features::page_audit::accessibility::{AxeRun, IsAxeLoaded, RunAxe};
use tabroost_features::page_audit::facts::{BothVersions, ReadSeo};
use tabroost_features::page_audit::{accessibility, rendering, seo, serp};
use tabroost_page::scripts::{ClearNotes, FetchOptions, Refetch};
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, ReadOptions, parse_ref};
use tabroost_protocol::commands::audits::{
    AuditAccessibility, ClearSerpOverlay, CompareRawRendered, GetSeoIntelligence, InjectSerpOverlay, SeoAudit,
    SetSeoIntelligence,
};
use tabroost_protocol::locator::Target;

use super::prelude::*;

/// Of each version's HTML, so that a tool's reply stays under the output cap. A script gets more.
const HTML_SHOWN: usize = 10_000;
const FRAME_MS: f64 = 10_000.0;

impl Handle for SeoAudit {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        // Reading finds the closed shadow roots.
        let top = &cx.tab.read(ReadOptions::default()).await?.documents[0];
        let facts = cx.tab.ask(top, ReadSeo {}).await?.0;
        let headers = cx.tab.load_of(top, |request| request.response_headers());
        let mut result = seo::audit(&facts, headers.as_ref(), self.sections.as_deref());
        result["auditedAt"] = iso(cx.now()).into();
        Ok(Output::json(result))
    }
}

/// The HTML as served, and where it came from.
async fn served_html(cx: &TabCx, top: &Document) -> Result<(String, &'static str)> {
    let page = cx.page_url().filter(|url| url.scheme().starts_with("http"));
    let mut page =
        page.ok_or_else(|| Problem::new(Code::Unsupported, "No server sent this page. Navigate to a web page."))?;
    page.set_fragment(None);
    // A page that has changed its own address stands for another document than the one that was loaded.
    let id =
        cx.tab.load_of(top, |request| (request.url == page.as_str()).then(|| request.request_id.clone())).flatten();
    if let Some(id) = id
        && let Ok(held) = cx.send(network::GetResponseBody { request_id: id }).await
        && !held.base64_encoded
    {
        return Ok((held.body, "network-cache"));
    }
    let init = FetchOptions(json!({ "headers": { "accept": "text/html" } }));
    let fetched = cx.tab.ask(top, Refetch { url: page.to_string(), init }).await?;
    if !(200.0..300.0).contains(&fetched.number("status")) {
        let cause = fetched["failed"].as_str().map_or_else(|| format!("HTTP {}", fetched["status"]), str::to_owned);
        let message = format!("The page's HTML could not be fetched again ({cause}). Call browser_reload, then this.");
        return Err(Problem::new(Code::NavigationFailed, message));
    }
    Ok((fetched.text("body").to_owned(), "fetch-in-page"))
}

impl Handle for CompareRawRendered {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let top = &cx.tab.read(ReadOptions::default()).await?.documents[0];
        let (html, source) = served_html(cx, top).await?;
        let (raw, rendered) = cx.tab.ask(top, BothVersions { source: html }).await?.0;
        let mut result = rendering::compare(&raw, &rendered);
        result["rawSource"] = source.into();
        let mut summary = result.clone();
        for version in ["raw", "rendered"] {
            summary[version]["html"] = shorten(result[version].text("html"), HTML_SHOWN).into();
        }
        Ok(Output::json(result).summarised(summary))
    }
}

/// Runs axe-core in one document, and gives its elements their refs.
async fn run_axe(cx: &TabCx, document: &Document, scope: Option<NodeId>, tags: &[&str]) -> Result<AxeRun> {
    if !cx.tab.ask(document, IsAxeLoaded {}).await? {
        let source = cx.ports().chrome.file("axe-core/axe.min.js").await.map_err(Problem::internal)?;
        let unique_context_id = Some(document.context.unique_id.clone());
        let call = runtime::Evaluate { expression: source, unique_context_id, ..Default::default() };
        cx.tab.send(document.session(), call).await?;
    }
    let tags = tags.iter().map(|tag| (*tag).to_owned()).collect();
    let gone = || Problem::new(Code::StaleRef, "The element has just left the page. Take a snapshot.");
    let mut run = cx.tab.ask(document, RunAxe { scope, tags }).await?.0.ok_or_else(gone)?;
    for element in run.violations.iter_mut().flat_map(|one| &mut one.elements) {
        element.r#ref = element.ordinal.map(|ordinal| format!("e{}", cx.tab.reference_to(document, ordinal)));
    }
    Ok(run)
}

impl Handle for AuditAccessibility {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (page, tags) = (cx.tab.read(ReadOptions::default()).await?, accessibility::tags(self.standard));
        let (mut runs, mut gaps) = (Vec::new(), json!({}));
        if let Some(scope) = self.scope {
            let mut target = Target::default();
            match parse_ref(&scope) {
                Some(_) => target.locator.r#ref = Some(scope),
                None => target.locator.selector = Some(scope),
            }
            let element = locate::locate(cx, &target).await?;
            runs.push(run_axe(cx, &element.document, Some(element.id), tags).await?);
        } else {
            runs.push(run_axe(cx, &page.documents[0], None, tags).await?);
            for frame in &page.documents[1..] {
                let patience = FRAME_MS.min((cx.deadline - cx.now()) / 2.0);
                match cx.ports().within(patience, run_axe(cx, frame, None, tags)).await {
                    Some(Ok(run)) => runs.push(run),
                    _ => {
                        gaps[shorten(&frame.facts.borrow().url, 200)] =
                            "This frame did not answer, so it was not checked.".into()
                    }
                }
            }
        }
        cx.view.known.replace(Some(page.root.clone()));
        let mut result = accessibility::report(&runs, self.impact);
        if gaps != json!({}) {
            result["gaps"] = gaps;
        }
        Ok(Output::json(result))
    }
}

impl Handle for InjectSerpOverlay {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let elsewhere = || {
            Problem::new(Code::Unsupported, "This is not a page of Google's results. Navigate to one, or give query.")
        };
        let query = self.query.or_else(|| serp::query_of(cx.page_url()?.as_str())).ok_or_else(elsewhere)?;
        let widgets = self.widgets.as_deref().unwrap_or(&serp::WIDGETS);
        let count = serp::draw(&cx.tab, &query, widgets, &self.data.unwrap_or_default()).await?;
        Ok(Output::json(json!({ "injected": count != 0, "widgetCount": count, "query": query })))
    }
}

impl Handle for ClearSerpOverlay {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let count = cx.tab.ask(&*cx.tab.top_document().await?, ClearNotes {}).await?;
        Ok(Output::json(if count == 0 {
            json!({ "cleared": false, "reason": "The page has no overlay." })
        } else {
            json!({ "cleared": true })
        }))
    }
}

impl Handle for SetSeoIntelligence {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let previous = serp::settings(cx.ports()).await?;
        let mut current = previous.clone();
        for (name, given) in
            [("enabled", self.enabled), ("autoOverlay", self.auto_overlay), ("autoBadge", self.auto_badge)]
        {
            given.inspect(|value| current[name] = (*value).into());
        }
        serp::keep_settings(cx.ports(), &current).await?;
        Ok(Output::json(json!({ "previous": previous, "current": current })).shown(Shown::Own))
    }
}

impl Handle for GetSeoIntelligence {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        Ok(Output::json(serp::settings(cx.ports()).await?).shown(Shown::Own))
    }
}
