//! Runs one write as an operation: recorded before it starts, done once, and answered with a receipt.

use std::rc::Rc;

use futures::FutureExt;
use serde_json::json;
use tabroost_base::json::{Fields, add_fields};
use tabroost_base::output::{Output, Shown};
use tabroost_base::sync::Finally;
use tabroost_base::text::shorten;
use tabroost_call::context::{Cx, TabCx};
use tabroost_page::scripts::Touch;
use tabroost_protocol::commands::interaction::Evaluate;
use tabroost_protocol::commands::shared::Assurance;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::condition::Expectation;
use tabroost_protocol::receipt::PageEffect;
use tabroost_protocol::{Code, Command, Effect, Problem, Result};

use super::receipt::{Execution, Record, VERSION};
use super::{Operations, SharedRecord, verify};
use crate::settle::{Action, effect};

/// Starts the name under which a write keeps its tab attached.
pub const HOLDER: &str = "operation ";

/// The first receipt, if the key has been used.
pub async fn repeated(cx: &Cx, operations: &Rc<Operations>, assurance: &Assurance) -> Result<Option<Output>> {
    let Some(key) = &assurance.idempotency_key else { return Ok(None) };
    while let Some(first) = operations.by_key(key).await? {
        cx.waiting_on(Some(Problem::new(
            Code::Timeout,
            "The write with this idempotencyKey is still running. Call get_operation.",
        )));
        operations.ended.until(|| (!first.borrow().is_running).then_some(())).await;
        let first = first.borrow();
        if first.key.is_some() {
            cx.check_may_see(&first.url)?;
            let mut view = first.view();
            view["repeated"] = true.into();
            let text = format!(
                "nothing was done, as this idempotencyKey was used by {}: {}\n{}",
                first.command,
                first.summary,
                first.line()
            );
            return Ok(Some(Output::json(view).shown(Shown::Text(text))));
        }
    }
    Ok(None)
}

/// A write without input of its own is followed as an action only if conditions depend on that.
async fn observed(cx: &TabCx, is_watched: bool, work: impl Future<Output = Result<Output>>) -> Result<Output> {
    let from = cx.tab.url();
    if cx.spec.effect == Effect::Input || cx.tab.blocker().is_some() {
        return work.await;
    }
    if !is_watched {
        let before = effect::pulse(&cx.tab);
        let output = work.await?;
        let (before, after) = futures::future::join(before, effect::pulse(&cx.tab)).await;
        cx.note_effect(effect::between(before, after, &from, &cx.tab.url()));
        return Ok(output);
    }
    let action = Action::new(cx);
    action.page().await?.documents.iter().for_each(|document| document.post(Touch {}));
    action.sending();
    cx.set_input_sent(false);
    let output = work.await?;
    action.settle().await?;
    Ok(output)
}

fn execution(cx: &Cx, result: &Result<Output>) -> Execution {
    match result.as_ref().map_err(|problem| problem.code) {
        Ok(_) | Err(Code::ScriptError | Code::NavigationFailed) => Execution::Returned,
        Err(Code::OutcomeUnknown) => Execution::DispatchedUnknown,
        Err(
            Code::Timeout
            | Code::Disconnected
            | Code::TargetClosed
            | Code::TargetCrashed
            | Code::DialogOpen
            | Code::InternalError,
        ) if cx.input_sent() || cx.spec.effect == Effect::Write => Execution::DispatchedUnknown,
        Err(_) if cx.input_sent() => Execution::Returned,
        Err(_) => Execution::NotDispatched,
    }
}

async fn begin(cx: &TabCx, assurance: Assurance) -> Result<Record> {
    let id = cx.operation_id().unwrap_or_else(|| cx.ports().new_id("op"));
    let Assurance { expect, business, idempotency_key: key, .. } = assurance;
    let (command, tab, business) = (cx.spec.name.to_owned(), Some(cx.tab.id), business.unwrap_or_default());
    let mut record =
        Record { version: VERSION, id, key, command, tab, expect, business, is_running: true, ..Record::default() };
    record.url = tabroost_privacy::site_rules::origin_of(&cx.tab.url()).unwrap_or_default();
    if matches!(record.expect, Some(Expectation::Expression(_))) {
        cx.settings().policy.check(Evaluate::SPEC.name)?;
    }
    if record.is_watched() {
        cx.settings().policy.check(Snapshot::SPEC.name)?;
        verify::take_baseline(cx, &mut record).await?;
    }
    Ok(record)
}

/// `work` keeps to the call's deadline. Verification has its own time after that.
pub async fn perform(
    cx: &TabCx,
    operations: &Rc<Operations>,
    assurance: Assurance,
    work: impl Future<Output = Result<Output>>,
) -> Result<Output> {
    let wait_ms = f64::from(assurance.verification_wait_ms);
    let record = cx.in_time(begin(cx, assurance.clone()).boxed_local()).await?;
    // Nothing is awaited between this look at the key and the claim of it.
    if let Some(first) = cx.in_time(repeated(cx, operations, &assurance)).await? {
        return Ok(first);
    }
    let record = operations.add(Record { at: cx.now(), ..record });
    let is_watched = record.borrow().is_watched();
    let _over = Finally(|| end(cx, operations, &record));
    if record.borrow().watches_requests() {
        cx.keep_following(true);
        // Otherwise the debugger would let go with a client that dies, and miss the server's answer.
        cx.tab.view_of(&holder(&record.borrow()));
    }
    // Its input waits for the disk, so the record is stored in time even if the first look at the page goes ahead.
    let result = match operations.save(&record, cx.awaits_audit()).await {
        Ok(()) => cx.in_time(observed(cx, is_watched, work).boxed_local()).await,
        Err(problem) => Err(problem.with_code(Code::LimitExceeded)),
    };
    {
        let mut record = record.borrow_mut();
        record.execution = execution(cx, &result);
        record.summary = shorten(
            result.as_ref().map_or_else(|problem| problem.message.as_str(), |output| output.raw.text("summary")),
            300,
        );
        let (at, state) = (record.at, cx.tab.state());
        let opened = state.popups.iter().filter(|popup| popup.at >= at && popup.tab_id.is_some());
        let (new_tabs, elapsed_ms) = (opened.map(|popup| json!(popup)).collect(), (cx.now() - at) as u64);
        record.effect = cx.take_effect().map(|effect| PageEffect { new_tabs, elapsed_ms, ..effect });
    }
    cx.set_input_sent(record.borrow().execution != Execution::NotDispatched);
    if is_watched && result.is_ok() {
        operations.remember(&record.borrow());
        verify::until_decided(cx, operations, Some(cx), &record, wait_ms, true).boxed_local().await?;
    }
    let record = record.borrow();
    result.map(|output| with_receipt(output, &record)).map_err(|problem| with_doubt(problem, &record))
}

/// Also runs when the call is cancelled, or its link drops.
fn end(cx: &TabCx, operations: &Rc<Operations>, shared: &SharedRecord) {
    let mut record = shared.borrow_mut();
    record.is_running = false;
    if !cx.input_sent() && (cx.spec.effect == Effect::Input || record.execution == Execution::NotDispatched) {
        record.execution = Execution::NotDispatched;
        operations.free_key(&mut record);
    }
    drop(record);
    // Right behind the reply. Were it lost, the write would only count as in doubt.
    drop(operations.save(shared, true));
    let record = shared.borrow();
    operations.ended.notify();
    if record.watches_requests() {
        let (env, operations) = (cx.env.clone(), operations.clone());
        let (tab, shared, holder) = (cx.tab.clone(), shared.clone(), holder(&record));
        let is_in_doubt = record.execution == Execution::DispatchedUnknown;
        cx.ports().spawn(async move {
            if is_in_doubt {
                // Now, as the next action ends the trackers' account of this one.
                verify::attribute(&operations, &tab, &shared).await;
                verify::await_answers(&tab, &shared).await;
                operations.remember(&shared.borrow());
            }
            env.tabs.release(tab.id, &holder);
        });
    }
}

fn holder(record: &Record) -> String {
    format!("{HOLDER}{}", record.id)
}

fn with_doubt(mut problem: Problem, record: &Record) -> Problem {
    if record.execution == Execution::DispatchedUnknown {
        problem = problem.in_doubt_as(&record.id);
    }
    problem.with("operationId", record.id.as_str()).with("execution", json!({ "status": record.execution }))
}

/// A model is told the receipt only if it asked for a check: on every click it would be noise.
fn with_receipt(mut output: Output, record: &Record) -> Output {
    let line = (record.is_watched() || record.key.is_some()).then(|| record.line());
    // After what was done, and before the page's state.
    let insert = |text: &str, line: &str| match text.split_once('\n') {
        _ if text.starts_with("page ") => format!("{line}\n{text}"),
        Some((did, state)) => format!("{did}\n{line}\n{state}"),
        None => format!("{text}\n{line}"),
    };
    match (&mut output.shown, &line) {
        (Shown::Snapshot, Some(line)) => output.raw["snapshot"] = insert(output.raw.text("snapshot"), line).into(),
        (Shown::Text(text), Some(line)) => *text = insert(text, line),
        (shown @ Shown::Json, None) => *shown = Shown::JsonWithout(RECEIPT),
        _ => {}
    }
    for result in [&mut output.raw].into_iter().chain(&mut output.summary).filter(|result| result.is_object()) {
        add_fields(result, record.receipt());
    }
    output
}

const RECEIPT: &[&str] = &["operationId", "execution", "effect", "verification", "business"];
