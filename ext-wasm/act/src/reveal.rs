//! Brings into sight what a person would get by moving the pointer or by scrolling.

use std::rc::Rc;

use tabroost_base::text::{collapse, quoted};
use tabroost_call::context::TabCx;
use tabroost_page::scripts::{ScrollToFading, VisitFading};
use tabroost_page::snapshot::{Item, Key, Latent};
use tabroost_page::tab::Page;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::locator::Target;
use tabroost_protocol::{Code, Problem, Result};

use crate::actionability::ElementWait;
use crate::input::mouse;
use crate::locate;
use crate::locate::matching::{Fit, fit, regions};
use crate::locate::{DescribeElement, Element, Purpose};
use crate::settle::Action;

const SCROLLING_MS: f64 = 3000.0;
/// How far above a hidden element one may be that the pointer can rest on.
const HOLDER_LEVELS: usize = 4;

/// Scrolls to the content that may fade in, and back. Gives how many parts it did not get to.
pub async fn fading_content(cx: &TabCx, page: &Page) -> Result<usize> {
    let (mut left, end) = (0, cx.now() + SCROLLING_MS.min((cx.deadline - cx.now()) / 2.0));
    for document in &page.documents {
        let ids = document.mirror.borrow().fading();
        if ids.is_empty() {
            continue;
        }
        // Scrolling would spoil the aim of an action that is running.
        let turn = if cx.tab.input.is_idle() { Some(cx.tab.input.turn().await) } else { None };
        let _drawing = cx.tab.keep_drawing();
        let (count, ms) = (ids.len(), if turn.is_some() { end - cx.now() } else { 0.0 });
        left += cx.tab.answer_if_staying(document.call(VisitFading { ids, ms })).await?.unwrap_or(count);
    }
    Ok(left)
}

/// If nothing in sight has the target's text, shows the hidden element that does. The target is then found as any other.
pub async fn target(action: &Action<'_>, target: &Target) -> Result<()> {
    let is_by_text = target.locator.r#ref.is_none() && target.locator.selector.is_none();
    let Some(text) = target.text.as_deref().filter(|_| is_by_text).map(collapse) else { return Ok(()) };
    let (cx, page) = (action.cx, action.page().await?);
    if page.root.first(&|item| !item.latent.is_empty()).is_none()
        || !locate::all(cx, &page, target, Purpose::Use).await?.is_empty()
    {
        return Ok(());
    }
    match on_hover(&page.root, &text, target.locator.region.as_deref()).as_slice() {
        [] => scroll_to(action, &page, text).await,
        [only] => hover_around(action, &page, target, *only).await,
        several => {
            let cause = format!("{} controls named {} show on hover.", several.len(), quoted(&text, 60));
            let advice = "Add a text of the row as region, or call browser_hover on the row first.";
            Err(Problem::new(Code::Ambiguous, format!("{cause} {advice}")))
        }
    }
}

/// The hidden elements that have a control of this name. A row that holds only hidden controls is no region yet.
fn on_hover(root: &Rc<Item>, text: &str, region: Option<&str>) -> Vec<Key> {
    let whole_fit = |words: &str, wanted: &str| fit(words, wanted).filter(|fit| *fit != Fit::Part);
    let (mut found, containers) = (Vec::new(), region.map(|region| regions(&root.children, region)));
    root.walk(&mut |item, path| {
        for latent in &item.latent {
            let Latent::OnHover(key, names) = latent else { continue };
            let Some(by_name) = names.iter().filter_map(|name| whole_fit(name, text)).min() else { continue };
            let mut around = path.iter().copied().chain([item]);
            let row = around.clone().rfind(|above| above.is_record()).unwrap_or(item);
            let mut by_row = None;
            row.walk(&mut |part, _| {
                let own = region.and_then(|region| whole_fit(part.words(), &collapse(region)));
                by_row = by_row.into_iter().chain(own).min();
            });
            let is_within = |all: &Vec<Rc<Item>>| around.any(|above| all.iter().any(|one| Rc::ptr_eq(one, above)));
            if by_row.is_some() || containers.as_ref().is_none_or(is_within) {
                found.push(((by_row.unwrap_or(Fit::Part), by_name.max(Fit::Loose)), *key));
            }
        }
    });
    let best = found.iter().map(|(rank, _)| *rank).min();
    found.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, key)| key).collect()
}

async fn hover_around(action: &Action<'_>, page: &Page, target: &Target, hidden: Key) -> Result<()> {
    let cx = action.cx;
    let Some(document) = page.document_of(hidden) else { return Ok(()) };
    cx.check_frame(&document.frame)?;
    let holders: Vec<_> = document.mirror.borrow().lineage(hidden.node).skip(1).take(HOLDER_LEVELS).collect();
    for id in holders {
        let found = cx.tab.ask(document, DescribeElement { id }).await?;
        if let Some(holder) = found.map(|found| Element::new(document, &found)).filter(|holder| holder.visible) {
            // A move can be repeated, so the click's outcome is not yet in doubt.
            let was_sent = cx.input_sent();
            mouse::hover(&mut ElementWait::new(action, target, Purpose::Use).then(&holder), Modifiers::default())
                .await?;
            cx.set_input_sent(was_sent);
            break;
        }
    }
    Ok(())
}

async fn scroll_to(action: &Action<'_>, page: &Page, text: String) -> Result<()> {
    for document in &page.documents {
        let ids = document.mirror.borrow().fading();
        if !ids.is_empty() && action.cx.tab.ask(document, ScrollToFading { ids, text: text.clone() }).await? {
            action.touched();
            break;
        }
    }
    Ok(())
}
