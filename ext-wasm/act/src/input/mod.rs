//! Trusted input, through the debugger.

pub mod keyboard;
pub mod keys;
pub mod mouse;

use futures::future::try_join_all;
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
    let adopt = Adoption { arrivals: Vec::new(), messages_near: Vec::new() };
    let options = WaitOptions { slice_ms: PAUSE_MS, glimpse_ms: PAUSE_MS, animation_ms: 0.0, adopt };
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

/// `None` if there is no telling, as when the input made the page leave.
async fn landing(action: &Action<'_>, document: &Document) -> Result<Option<Landing>> {
    Ok(action.cx.tab.answer_if_staying(document.call(EndGuard {})).await?.flatten())
}
