use futures::FutureExt;
use futures::future::{join_all, try_join};
use tabroost_act::inspector;
use tabroost_chrome::browser::web_url;
use tabroost_features::devtools::picked;
use tabroost_features::evidence;
use tabroost_features::evidence::ledger::Ledger;
use tabroost_features::evidence::page::capture_page;
use tabroost_features::evidence::{Evidence, Gap, Part, READS, compare};
use tabroost_features::page_audit::UNSEEN_LOAD;
use tabroost_features::page_audit::facts::{ReadAccessibility, ReadMeta};
use tabroost_page::scripts::MobileFacts;
use tabroost_page::tab::{Document, ReadOptions};
use tabroost_protocol::commands::capture::CapturePage;
use tabroost_protocol::commands::evidence::{ComparePages, ExtractPage};
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::commands::performance::GetPerformanceMetrics;
use tabroost_protocol::commands::security::GetSecurityState;
use tabroost_protocol::commands::styles::DetectFonts;

use super::prelude::*;

/// The share of the time left after which a read is given up, so that the others can still be handed over.
const PATIENCE: f64 = 0.9;

/// Through the dispatcher, so that a command which the policy denies is not reached this way.
async fn command(cx: &TabCx, command: impl Invoke) -> Result<Value> {
    Ok(cx.run_here(command).await?.raw)
}

async fn capture(cx: &TabCx, top: &Document) -> Result<Part> {
    cx.settings().policy.check(CapturePage::SPEC.name)?;
    let since = cx.tab.load_of(top, |request| request.stamp.at);
    let (mut capture, mut gaps) =
        (capture_page(cx, |_| 0, since.unwrap_or(0.0)).await?.summary.unwrap_or_default(), Vec::new());
    if since.is_none() {
        capture["network"] = Value::Null;
        gaps.push(Gap::absent("third-party-load", UNSEEN_LOAD, false));
    }
    let logs = &cx.tab.capture.borrow().logs;
    if logs.dropped() > 0 && logs.iter().next().is_some_and(|oldest| oldest.stamp.at >= since.unwrap_or(0.0)) {
        gaps.push(Gap::absent("error-surface", "Only the latest 1000 console messages are counted.", false));
    }
    Ok((capture, gaps))
}

async fn performance(cx: &TabCx) -> Result<Part> {
    let metrics = command(cx, GetPerformanceMetrics {}).await?;
    let gaps = metrics["gaps"]["chrome"].as_str().map(|reason| Gap::absent("performance", reason, true));
    Ok((metrics, gaps.into_iter().collect()))
}

async fn fonts(cx: &TabCx) -> Result<Part> {
    if cx.view.frame.borrow().is_some() {
        return Ok((Value::Null, vec![Gap::absent("fonts", "A frame is chosen. Call switch_to_main_frame.", false)]));
    }
    let fonts = command(cx, DetectFonts::defaults()).await?;
    let gaps = fonts.get("unreadStylesheets").map(|_| Gap::absent("fonts", "A stylesheet could not be read.", false));
    Ok((fonts, gaps.into_iter().collect()))
}

async fn accessibility(cx: &TabCx, top: &Document) -> Result<Part> {
    // Reading also finds the closed shadow roots.
    let (page, mut nodes) = (cx.tab.read(ReadOptions::default()).await?, 0);
    page.root.walk(&mut |_, _| nodes += 1);
    let mut summary = cx.tab.ask(top, ReadAccessibility {}).await?.0;
    summary["nodeCount"] = nodes.into();
    Ok((summary, Vec::new()))
}

async fn mobile(cx: &TabCx, top: &Document) -> Result<Part> {
    let facts = inspector::with_stylesheets(cx, top, |texts| MobileFacts { nothing: (), texts }).await?;
    let mut readiness = picked(&facts, &["hasViewportMeta", "viewportContent", "mediaQueryCount", "isOverflowing"]);
    let Some(sheet) = facts["unread"][0].as_str() else { return Ok((readiness, Vec::new())) };
    readiness["mediaQueryCount"] = Value::Null;
    Ok((readiness, vec![Gap::absent("mobile-readiness", format!("The stylesheet {sheet} could not be read."), false)]))
}

fn step(cx: &Cx, name: &str, started: f64, success: bool) -> Value {
    json!({ "name": name, "elapsed": (cx.now() - started).round() as u64, "success": success })
}

fn trace(cx: &Cx, method: &str, started: f64, steps: Vec<Value>) -> Value {
    let outcome = if steps.iter().all(|step| step["success"] == true) { "success" } else { "partial" };
    let elapsed = (cx.now() - started).round() as u64;
    json!({ "method": method, "startedAt": started as u64, "elapsed": elapsed, "steps": steps, "outcome": outcome })
}

/// Fails only if every read does, and the page is still there: that it died is evidence too.
async fn gather(cx: &TabCx, until: f64, traced: bool) -> Result<Evidence> {
    let (top, started) = (cx.tab.top_document().await?, cx.now());
    let status = cx.tab.load_of(&top, |request| request.status());
    let frame = cx.tab.state().frames.top().cloned().unwrap_or_default();
    if frame.unreachable.is_some() {
        return Err(Problem::new(Code::NavigationFailed, "The page did not load. Call browser_reload."));
    }
    let meta = async {
        cx.tab.answer(cx.tab.refresh(&top, ReadOptions::default())).await?;
        Ok(evidence::meta(cx.tab.ask(&top, ReadMeta {}).await?.0))
    };
    let reads = [
        capture(cx, &top).boxed_local(),
        performance(cx).boxed_local(),
        async { Ok((command(cx, GetSecurityState {}).await?, Vec::new())) }.boxed_local(),
        fonts(cx).boxed_local(),
        meta.boxed_local(),
        accessibility(cx, &top).boxed_local(),
        mobile(cx, &top).boxed_local(),
    ];
    let has_left = || cx.tab.known_document(&top.frame).is_none_or(|now| !Rc::ptr_eq(&now, &top));
    let timed = reads.into_iter().zip(READS).map(async |(read, (name, ..))| {
        let part = match cx.ports().within((until - started) * PATIENCE, read).await {
            None => Err(Problem::new(
                Code::Timeout,
                format!("The page did not answer the {name} read in time. Call again."),
            )),
            Some(Ok(_)) if has_left() => {
                Err(Problem::new(Code::NotFound, "The page left while it was being read. Call again."))
            }
            Some(part) => part,
        };
        let step = step(cx, name, started, part.is_ok());
        (part, step)
    });
    let (mut parts, steps): (Vec<_>, Vec<_>) = join_all(timed).await.into_iter().unzip();
    let has_died =
        cx.tab.blocker().is_some_and(|problem| matches!(problem.code, Code::TargetClosed | Code::TargetCrashed));
    if parts.iter().all(Result::is_err) && !has_died {
        parts.swap_remove(0)?;
    }
    let mut evidence = Evidence::of(&frame.url, parts);
    evidence.fields["httpStatus"] = status.into();
    if traced {
        evidence.fields["_trace"] = trace(cx, "extractPage", started, steps);
    }
    Ok(evidence)
}

async fn keep_gaps(cx: &Cx, evidence: &Evidence) -> Result<()> {
    Ledger(cx).set_gaps(evidence.fields.text("url"), &evidence.gaps).await
}

impl Handle for ExtractPage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let evidence = gather(cx, cx.deadline, self.traced.trace).await?;
        keep_gaps(cx, &evidence).await?;
        Ok(Output::json(evidence.fields))
    }
}

impl Handle for ComparePages {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (url_a, url_b) = (web_url("urlA", &self.url_a)?, web_url("urlB", &self.url_b)?);
        let (started, mut steps) = (cx.now(), Vec::new());
        let mut visit = async |name: &str, url: &str, until: f64| {
            let began = cx.now();
            let open = Navigate::to(url).within(((until - began) * 0.6).max(1.0) as u32);
            let read = async {
                command(cx, open).await?;
                gather(cx, until, self.traced.trace).await
            };
            let read = read.await;
            steps.push(step(cx, name, began, read.is_ok()));
            read
        };
        let a = visit("siteA", url_a.as_str(), (started + cx.deadline) / 2.0).await;
        let b = visit("siteB", url_b.as_str(), cx.deadline).await;
        if let (Err(problem), Err(_)) = (&a, &b) {
            return Err(problem.clone());
        }
        let [a, b] = [(a, url_a), (b, url_b)].map(|(read, url)| {
            read.unwrap_or_else(|problem| Evidence::of(url.as_str(), READS.map(|_| Err(problem.clone()))))
        });
        try_join(keep_gaps(cx, &a), keep_gaps(cx, &b)).await?;
        let scaffold = compare::scaffold(&a, &b);
        let mut result = Value::from_iter([("siteA", a.fields), ("siteB", b.fields), ("scaffold", scaffold)]);
        if self.traced.trace {
            result["_trace"] = trace(cx, "comparePages", started, steps);
        }
        Ok(Output::json(result))
    }
}
