use tabroost_act::condition::look;
use tabroost_act::outcome;
use tabroost_act::outcome::receipt::Execution;
use tabroost_act::outcome::{Operations, verify};
use tabroost_base::sync::Finally;
use tabroost_page::scripts::{PageFunction, ShowBanner, WithdrawBanner};
use tabroost_protocol::commands::outcomes::{GetOperation, Inquiry, RequestHandover};
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::replies::{Handover, HandoverStatus};

use super::prelude::*;

const POLL_MS: f64 = 250.0;
/// Kept back from the deadline, so that the reply is "waiting" and not a timeout.
const REPLY_MS: f64 = 1000.0;

impl HandleWith for GetOperation {
    type Cx = Cx;
    type State = Rc<Operations>;

    async fn run(self, cx: &Cx, operations: &Self::State) -> Result<Output> {
        let record = match (&self.operation_id, &self.idempotency_key) {
            (Some(id), _) => operations.by_id(id).await?,
            (None, Some(key)) => operations.by_key(key).await?.ok_or_else(outcome::unknown)?,
            (None, None) => {
                return Err(Problem::invalid(
                    "operationId",
                    "is required, unless you give the write's idempotencyKey.",
                ));
            }
        };
        cx.check_may_see(&record.borrow().url)?;
        if self.action == Inquiry::Wait {
            let give_up = cx.now() + f64::from(self.wait_ms);
            cx.ports()
                .within(self.wait_ms.into(), operations.ended.until(|| (!record.borrow().is_running).then_some(())))
                .await;
            let seen = record.borrow().clone();
            if let Some(tab) =
                seen.tab.filter(|_| seen.is_watched() && !seen.is_running && seen.execution != Execution::NotDispatched)
            {
                cx.settings().policy.check(Snapshot::SPEC.name)?;
                let in_tab = cx.in_tab(tab).await.ok();
                verify::until_decided(cx, operations, in_tab.as_ref(), &record, give_up - cx.now(), false).await?;
                let saved = operations.save(&record, false);
                saved.await?;
            }
        }
        Ok(Output::json(record.borrow().view()))
    }
}

async fn banner<F: PageFunction>(cx: &TabCx, function: F) -> Option<F::Reply> {
    let asked = async { cx.tab.ask(&*cx.tab.top_document().await?, function).await };
    cx.ports().within(POLL_MS + REPLY_MS / 2.0, cx.tab.answer_if_staying(asked)).await?.ok()?
}

impl Handle for RequestHandover {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (started, is_withdrawn) = (cx.now(), std::cell::Cell::new(false));
        cx.tab.is_handed_over.set(true);
        cx.env.show_badge();
        let _if_cancelled = Finally(|| {
            cx.tab.is_handed_over.set(false);
            cx.env.show_badge();
            let cx = cx.clone();
            if !is_withdrawn.get() {
                cx.ports().clone().spawn(async move { _ = banner(&cx, WithdrawBanner {}).await });
            }
        });
        let mut is_shown = false;
        let status = loop {
            // The page cannot be asked while the person uses their password manager's menu.
            let left = (cx.deadline - REPLY_MS - cx.now()).max(REPLY_MS / 4.0);
            if let Some(until) = &self.until
                && cx.ports().within(left, look::holds_now(cx, until, started)).await.unwrap_or(Ok(false))?
            {
                break HandoverStatus::ConditionMet;
            }
            if !std::mem::replace(&mut is_shown, true) {
                cx.env.owned_tabs.showing(cx.tab.id);
                cx.browser().bring_to_front(cx.tab.id).await?;
            }
            match banner(cx, ShowBanner { reason: self.reason.clone(), ms: POLL_MS }).await {
                Some(true) => break HandoverStatus::Done,
                Some(false) => {}
                // A login leads through other pages, and the banner follows.
                None => cx.tab.next_event(POLL_MS).await,
            }
            cx.tab.state().ended.clone().map_or(Ok(()), Err)?;
            if cx.now() >= cx.deadline - REPLY_MS {
                break HandoverStatus::Waiting;
            }
        };
        is_withdrawn.set(true);
        if status != HandoverStatus::Waiting {
            banner(cx, WithdrawBanner {}).await;
        }
        let url = cx.tab.state().frames.top().map(|top| top.url.clone());
        let advice = "The person has not finished, and the banner is still shown. Call again with the same reason.";
        let note = (status == HandoverStatus::Waiting).then(|| advice.to_owned());
        Ok(Output::of(Handover { status, url, elapsed_ms: (cx.now() - started) as u64, note }))
    }
}
