//! A paste that leaves the system's clipboard alone.

use tabroost_page::page_functions;
use tabroost_page::scripts::NextFrame;
use tabroost_page::tab::Document;
use tabroost_protocol::locator::Target;
use tabroost_protocol::{Code, Problem, Result};

use super::Offer;
use super::drop::{ReportReception, WatchReception};
use crate::actionability::ElementWait;
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse, pause};
use crate::locate::{Element, Purpose};
use crate::settle::Action;

page_functions! {
    Collector;
    /// Fires a paste event at what has the focus. If the page leaves it to the browser, does what that would, and says so.
    "pasteOffer" => PasteOffer { offer: Offer } -> bool;
}

/// Gives an element the focus, by a click if it takes that in no other way.
pub async fn focus(action: &Action<'_>, target: &Target, element: &Element) -> Result<()> {
    match keyboard::focus(action, element, false).await {
        Err(problem) if problem.code == Code::NotActionable => {
            mouse::click(&mut ElementWait::new(action, target, Purpose::Use), Press::default()).await?;
        }
        focused => focused?,
    }
    // An editor follows the page's selection a frame later.
    action.cx.tab.ask(&element.document, NextFrame {}).await?;
    pause(action, &element.document).await.map(drop)
}

/// Whether the page, or the field that has the focus, took it.
pub async fn into(action: &Action<'_>, document: &Document, offer: &Offer) -> Result<bool> {
    if offer.files.has_folder() {
        return Err(Problem::invalid("files", "has a folder, which cannot be pasted. Use browser_drop."));
    }
    let (tab, files) = (&action.cx.tab, offer.files.with_contents(action.cx).await?);
    tab.ask(document, WatchReception {}).await?;
    action.sending();
    let was_inserted =
        tab.answer_if_staying(document.call(PasteOffer { offer: Offer { files, ..offer.clone() } })).await?;
    let seen = tab.answer_if_staying(tab.ask(document, ReportReception { is_over: true })).await?;
    Ok(was_inserted != Some(false) || seen.is_none_or(|seen| seen.took))
}
