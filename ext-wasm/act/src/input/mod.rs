//! Trusted input, through the debugger.

pub mod drag;
pub mod hand;
pub mod keyboard;
pub mod keys;
pub mod mouse;

use std::cell::Cell;

use futures::future::try_join_all;
use tabroost_base::sync::Finally;
use tabroost_chrome::debugger::Sent;
use tabroost_page::scripts::{Adoption, EndGuard, Landing, WaitForWork, WaitOptions};
use tabroost_page::tab::Document;
use tabroost_protocol::Result;
use tabroost_protocol::commands::shared::Modifiers;

use crate::settle::Action;

/// About as long as a person holds a button, and less than pages allow for that before they close a list.
const PAUSE_MS: f64 = 80.0;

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
    Ok(action.cx.tab.answer_if_staying(document.call(EndGuard {})).await?.flatten())
}
