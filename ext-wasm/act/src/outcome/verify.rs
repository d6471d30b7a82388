//! Checks a write's conditions until they are decided. It only reads.

use futures::future::join_all;
use serde_json::json;
use tabroost_base::text::shorten;
use tabroost_call::context::{Cx, TabCx};
use tabroost_cdp::{Event, runtime};
use tabroost_chrome::debugger::{TabId, exception_text};
use tabroost_page::capture::network::request_id_in;
use tabroost_page::scripts::WorkSoFar;
use tabroost_page::tab::{Page, Tab, World};
use tabroost_protocol::Result;
use tabroost_protocol::condition::{Condition, Expectation, Test};
use tabroost_protocol::receipt::{
    BusinessDetail, BusinessOutcome, BusinessStatus, Evidence, Judged, Verification, VerificationDetail,
    VerificationStatus,
};

use super::{Operations, SharedRecord};
use crate::condition::judge::{Before, Judge, Observed, Verdict, VerdictStatus};
use crate::condition::{judge, look, requests};

const POLL_MS: f64 = 100.0;
const ANSWER_MS: f64 = 1000.0;
/// A request leaves this soon after the code that asked for it, on a busy machine too.
const DISPATCH_MS: f64 = 250.0;
/// As long as the tracker follows one action.
const FOLLOWED_MS: f64 = 120_000.0;

pub fn on_debugger_event(operations: &Operations, tab: TabId, session: Option<&String>, event: &Event) {
    let Some(id) = request_id_in(event) else { return };
    let latest = operations.latest_in(tab);
    let holder =
        operations.recent(|record| record.tab == Some(tab) && record.requests.iter().any(|sent| sent.request_id == id));
    let Some(record) = holder.or(latest) else { return };
    let mut record = record.borrow_mut();
    let takes_new = record.watches_requests() && operations.ports.now() < record.at + FOLLOWED_MS;
    if requests::note(&mut record.requests, session, event, takes_new) {
        operations.remember(&record);
    }
}

/// Notes what already holds, so that it is not credited to the write. A malformed selector fails here.
pub async fn take_baseline(cx: &TabCx, record: &mut super::Record) -> Result<()> {
    let page = look::page(cx).await;
    record.document = page.iter().map(Page::token).collect();
    record.url = page.iter().map(Page::url).collect();
    let mut before: [Vec<Before>; 3] = Default::default();
    let mut had_succeeded = false;
    for (at, condition) in record.conditions().into_iter().enumerate() {
        let Some(condition) = condition else { continue };
        let observations = look::observe(Some(cx), &page, &condition.test, &[]).await?;
        let count = |(test, seen): (&Test, &Observed)| match (test, seen) {
            (Test::Text(_, pattern), Observed::Lines(lines)) => judge::occurrences(pattern, lines),
            // One of several matches may have said it.
            (Test::Text(_, pattern), Observed::Doubt(_)) => {
                page.iter().map(|page| judge::occurrences_anywhere(pattern, &look::lines_of(&page.root.children))).sum()
            }
            _ => 0,
        };
        before[at] = condition
            .test
            .leaves()
            .into_iter()
            .zip(&observations)
            .map(|seen| Before { occurrences: count(seen) })
            .collect();
        let verdict =
            Judge { observations: observations.iter(), before: before[at].clone().iter_mut(), has_left: false }
                .verdict(&condition.test);
        had_succeeded |= at == 1 && verdict.status == VerdictStatus::Verified;
    }
    (record.before, record.had_succeeded) = (before, had_succeeded);
    match &record.expect {
        Some(Expectation::Expression(code)) => check_syntax(cx, code).await,
        _ => Ok(()),
    }
}

async fn check_syntax(cx: &TabCx, code: &str) -> Result<()> {
    let call = runtime::CompileScript { expression: format!("async () => ({code}\n)"), ..Default::default() };
    match &cx.send(call).await?.exception_details {
        Some(details) => Err(tabroost_protocol::Problem::invalid(
            "expect",
            format!("is no JavaScript expression: {}.", shorten(&exception_text(details), 200)),
        )),
        None => Ok(()),
    }
}

async fn evaluate(cx: &TabCx, code: &str) -> Verdict {
    let asked = async {
        let context = cx.tab.context_of(&*cx.document().await?, World::Main)?;
        let expression = format!("(async () => !!await ({code}\n))()");
        let call = runtime::Evaluate {
            expression,
            unique_context_id: Some(context.unique_id),
            await_promise: Some(true),
            timeout: Some(ANSWER_MS),
            ..Default::default()
        };
        cx.tab.send(&context.session, call).await
    };
    match cx.ports().within(ANSWER_MS, asked).await {
        Some(Ok(reply)) => match &reply.exception_details {
            Some(details) => Verdict::doubt(format!(
                "it threw {}",
                shorten(exception_text(details).lines().next().unwrap_or_default(), 200)
            )),
            None => {
                let value = reply.result.value.unwrap_or_default();
                Verdict::of(value == true, format!("it is {value}"))
            }
        },
        Some(Err(problem)) => Verdict::doubt(problem.into_message()),
        None => Verdict::doubt("the page did not answer"),
    }
}

/// Marks the requests that the write caused, by what settling found and by what the page's trackers have seen since.
pub async fn attribute(operations: &Operations, tab: &Tab, record: &SharedRecord) {
    let is_latest = operations.latest_in(tab.id).is_some_and(|latest| SharedRecord::ptr_eq(&latest, record));
    let documents = if is_latest { tab.open_documents() } else { Vec::new() };
    let asked = join_all(documents.iter().map(|document| document.call(WorkSoFar {})));
    let reports = tab.ports.within(ANSWER_MS, tab.answer_if_staying(async { Ok(asked.await) })).await;
    let reports: Vec<_> = reports.and_then(Result::ok).flatten().into_iter().flatten().flatten().collect();

    let (capture, mut record) = (tab.capture.borrow(), record.borrow_mut());
    let (written_at, first_page) = (record.at, record.requests.iter().position(|sent| sent.is_page));
    for (at, sent) in record.requests.iter_mut().enumerate() {
        let captured = capture.requests.iter().find(|request| request.request_id == sent.request_id);
        sent.listed_as = captured.map(|request| request.id());
        // With no account of settling, only a form's own submission is certain.
        let is_submission =
            captured.is_none() && Some(at) == first_page && sent.method == "POST" && sent.at < written_at + 5000.0;
        sent.is_caused |= is_submission || captured.is_some_and(|request| request.stamp.caused);
    }
    for (url, at) in reports.iter().flat_map(|report| &report.requests) {
        let distance = |sent: &requests::Sent| (sent.at - at).abs();
        let same = record.requests.iter_mut().filter(|sent| sent.url == *url && distance(sent) < DISPATCH_MS);
        same.min_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().for_each(|sent| sent.is_caused = true);
    }
}

async fn read_bodies(tab: &Tab, record: &SharedRecord) {
    let seen = record.borrow().clone();
    let mut read = seen.requests.clone();
    requests::read_bodies(tab, &seen.conditions().into_iter().flatten().collect::<Vec<_>>(), &mut read).await;
    // Events have gone on meanwhile, and only ever add to the list.
    record.borrow_mut().requests.iter_mut().zip(read).for_each(|(sent, read)| sent.pointed = read.pointed);
}

/// Until the requests that the write caused have been answered, and what the conditions ask of them has been read.
pub(crate) async fn await_answers(tab: &Tab, record: &SharedRecord) {
    let is_over =
        || tab.state().ended.is_some() || record.borrow().requests.iter().all(|sent| !sent.is_caused || sent.has_ended);
    tab.ports.within(FOLLOWED_MS, tab.changed.until(|| is_over().then_some(()))).await;
    read_bodies(tab, record).await;
}

fn judged(verdict: &Verdict) -> Judged {
    let status = match verdict.status {
        VerdictStatus::Unmet => VerificationStatus::Unmet,
        VerdictStatus::Inconclusive => VerificationStatus::Inconclusive,
        VerdictStatus::Verified => VerificationStatus::Verified,
    };
    Judged { status, observed: verdict.observed.clone() }
}

/// One look. Says whether another could change anything that matters.
async fn check(
    cx: &Cx,
    operations: &Operations,
    in_tab: Option<&TabCx>,
    record: &SharedRecord,
    runs_code: bool,
) -> Result<bool> {
    if let Some(in_tab) = in_tab.filter(|_| record.borrow().watches_requests()) {
        attribute(operations, &in_tab.tab, record).await;
        read_bodies(&in_tab.tab, record).await;
    }
    let page = match in_tab {
        Some(in_tab) => look::page(in_tab).await,
        None => Err("the tab is gone".to_owned()),
    };
    let mut seen = record.borrow().clone();
    let (mut before, mut verdicts) = (seen.before.clone(), [None, None, None]);
    let has_left = page.as_ref().is_ok_and(|page| page.token() != seen.document);
    // What another page says is no leftover, as it would be after a reload.
    if has_left && page.as_ref().is_ok_and(|page| page.url() != seen.url) {
        before = Default::default();
    }
    for (at, condition) in seen.conditions().into_iter().enumerate() {
        let Some(condition): Option<&Condition> = condition else { continue };
        let observations = look::observe(in_tab, &page, &condition.test, &seen.requests).await?;
        verdicts[at] = Some(
            Judge { observations: observations.iter(), before: before[at].iter_mut(), has_left }
                .verdict(&condition.test),
        );
    }
    let [mut expected, mut success, failure] = verdicts;
    if let (Some(Expectation::Expression(code)), Some(in_tab), true) = (&seen.expect, in_tab, runs_code && page.is_ok())
        && in_tab.check_write_to(&in_tab.tab.url()).is_ok()
    {
        expected = Some(evaluate(in_tab, code).await);
    }
    seen.had_succeeded &= success.as_ref().is_some_and(|verdict| verdict.status != VerdictStatus::Unmet);
    if let Some(verdict) =
        success.as_mut().filter(|verdict| seen.had_succeeded && verdict.status == VerdictStatus::Verified)
    {
        *verdict = Verdict::doubt(format!("{}, as before the action", verdict.observed));
    }

    let (mut record, elapsed) = (record.borrow_mut(), (cx.now() - seen.at) as u64);
    (record.before, record.had_succeeded) = (before, seen.had_succeeded);
    // What was proven stays so when the page can no longer show it.
    let was_proven = seen.verification.as_ref().is_some_and(|it| it.status == VerificationStatus::Verified);
    if let Some(verdict) = expected.as_ref().filter(|it| it.status != VerdictStatus::Inconclusive || !was_proven) {
        let Judged { status, observed } = judged(verdict);
        let url = page.as_ref().ok().map(|page| page.url().to_owned());
        let evidence = Evidence { url, same_document: page.is_ok() && !has_left };
        let detail = VerificationDetail { expected: json!(seen.expect), observed, elapsed_ms: elapsed, evidence };
        record.verification = Some(Verification { status, detail: Some(detail) });
    }
    let status =
        judge::business(success.as_ref().map(|verdict| verdict.status), failure.as_ref().map(|verdict| verdict.status));
    let deciding = if status == BusinessStatus::Failed {
        failure.iter().collect::<Vec<_>>()
    } else {
        success.iter().chain(failure.iter().filter(|_| status == BusinessStatus::Unknown)).collect()
    };
    if !deciding.is_empty()
        && (status != BusinessStatus::Unknown || seen.outcome.as_ref().is_none_or(|it| it.status == status))
    {
        let mut observed: Vec<_> = deciding.iter().map(|verdict| verdict.observed.as_str()).collect();
        observed.dedup();
        let (success, failure) = (success.as_ref().map(judged), failure.as_ref().map(judged));
        let detail = Some(BusinessDetail { observed: observed.join("; "), success, failure });
        record.outcome = Some(BusinessOutcome { status, detail });
    }
    let awaits_code = runs_code && matches!(seen.expect, Some(Expectation::Expression(_))) && expected.is_none();
    let awaits_expected =
        awaits_code || expected.is_some_and(|verdict| verdict.status != VerdictStatus::Verified && !verdict.is_final);
    let awaits_business =
        status == BusinessStatus::Unknown && success.iter().chain(&failure).any(|verdict| !verdict.is_final);
    Ok(in_tab.is_some_and(|in_tab| in_tab.tab.blocker().is_none())
        && status != BusinessStatus::Failed
        && (awaits_expected || awaits_business))
}

/// Code is run only for the write that gave it.
pub async fn until_decided(
    cx: &Cx,
    operations: &Operations,
    in_tab: Option<&TabCx>,
    record: &SharedRecord,
    wait_ms: f64,
    runs_code: bool,
) -> Result<()> {
    let give_up = cx.now() + wait_ms;
    while check(cx, operations, in_tab, record, runs_code).await? && cx.now() < give_up {
        cx.ports().runtime.sleep(POLL_MS.min(give_up - cx.now())).await;
    }
    Ok(())
}
