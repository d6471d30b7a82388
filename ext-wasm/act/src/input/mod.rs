//! Trusted input, through the debugger.

pub mod keyboard;
pub mod keys;
pub mod mouse;

use futures::future::try_join_all;
use tabroost_chrome::debugger::Sent;
use tabroost_page::scripts::{EndGuard, Landing};
use tabroost_page::tab::Document;
use tabroost_protocol::Result;
use tabroost_protocol::commands::shared::Modifiers;

use crate::settle::Action;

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
