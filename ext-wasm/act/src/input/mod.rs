//! Trusted input, through the debugger.

pub mod drag;
pub mod hand;
pub mod keyboard;
pub mod keys;
pub mod mouse;

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;

use futures::future::{OptionFuture, select, try_join, try_join_all};
use futures::{FutureExt, TryFutureExt};
use tabroost_base::sync::Finally;
use tabroost_chrome::debugger::Sent;
use tabroost_page::scripts::{Adoption, AwaitInput, EndGuard, Landing, StopAwaitingInput, WaitForWork, WaitOptions};
use tabroost_page::tab::Document;
use tabroost_protocol::Result;
use tabroost_protocol::commands::shared::Modifiers;

use crate::settle::Action;

/// About as long as a person holds a button, and less than pages allow for that before they close a list.
const PAUSE_MS: f64 = 80.0;
/// Input that Chrome is done with may have passed the collector by, which this much later is told to wait no longer.
const OVERDUE_MS: f64 = 30.0;

/// Gives the page a moment for what the last input started, if it started anything. `false` if it stopped or began to leave.
pub(crate) async fn pause(action: &Action<'_>, document: &Document) -> Result<bool> {
    wait_for_work(action, document, PAUSE_MS, 0.0).await
}

/// As [`pause`], for at most `ms`, and for animations of up to `animation_ms` too.
async fn wait_for_work(action: &Action<'_>, document: &Document, ms: f64, animation_ms: f64) -> Result<bool> {
    let adopt = Adoption { arrivals: Vec::new(), messages_near: Vec::new() };
    let options =
        WaitOptions { slice_ms: ms, glimpse_ms: ms, animation_ms, may_rest: false, skips_remote: false, adopt };
    Ok(action.cx.tab.answer_if_staying(document.call(WaitForWork { options })).await?.is_some())
}

/// As the protocol counts them.
fn modifier_bits(Modifiers { alt, ctrl, meta, shift }: Modifiers) -> u32 {
    u32::from(alt) | u32::from(ctrl) << 1 | u32::from(meta) << 2 | u32::from(shift) << 3
}

/// Awaits input that was sent together. `false` if it opened a dialog, closed the tab or left the page first.
async fn delivered(action: &Action<'_>, sent: Vec<Sent>) -> Result<bool> {
    Ok(action.cx.tab.answer_if_staying(try_join_all(sent)).await?.is_some())
}

/// As [`delivered`], for guarded input that is so many clicks or insertions. Where it can, it leaves the waiting to the
/// collector, so that the next calls to `document` are there as the input ends. [`landing`] tells what became of it.
async fn under_way(action: &Action<'_>, document: &Rc<Document>, sent: Vec<Sent>, gestures: u32) -> Result<bool> {
    // The collectors of other frames would not wait.
    let is_alone = action.last_page().is_some_and(|page| page.documents.len() == 1);
    if !is_alone || !document.facts.borrow().sees_input {
        return delivered(action, sent).await;
    }
    let done = try_join_all(sent).map_ok(drop).boxed_local().shared();
    action.input_done.replace(Some(done.clone()));
    document.gather(action.cx.ports());
    let (seen, document, ports) = (document.call(AwaitInput { gestures }), document.clone(), action.cx.ports().clone());
    action.cx.ports().spawn(async move {
        let overdue = async {
            drop(done.await);
            ports.runtime.sleep(OVERDUE_MS).await;
            document.post(StopAwaitingInput {});
        };
        select(pin!(seen), pin!(overdue)).await;
    });
    Ok(true)
}

/// Awaits a press, and lets go after `ms`, or as soon as the call is cancelled.
async fn hold(action: &Action<'_>, down: Vec<Sent>, ms: u32, let_go: impl Fn() -> Vec<Sent>) -> Result<bool> {
    let is_held = Cell::new(true);
    let _let_go = Finally(|| {
        if is_held.get() {
            drop(let_go());
        }
    });
    if !delivered(action, down).await? {
        return Ok(false);
    }
    action.cx.ports().runtime.sleep(ms.into()).await;
    is_held.set(false);
    delivered(action, let_go()).await
}

/// `None` if there is no telling, as when the input made the page leave.
async fn landing(action: &Action<'_>, document: &Document) -> Result<Option<Landing>> {
    let done = OptionFuture::from(action.input_done.take()).map(Option::transpose);
    let seen = try_join(document.call(EndGuard {}), done).map_ok(|(seen, _)| seen);
    Ok(action.cx.tab.answer_if_staying(seen).await?.flatten())
}
