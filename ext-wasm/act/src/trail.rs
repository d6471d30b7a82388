//! Notes the elements that an action uses, so that its steps can be saved as a routine later.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use tabroost_call::context::{Given, TabCx, Used};
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::Document;
use tabroost_protocol::locator::Target;

use crate::locate::{Element, Purpose, describe};

page_functions! {
    Collector;
    /// Null if the element is gone.
    "usedElement" => UsedElement { id: NodeId, takes_value: bool } -> Value as "object | null";
}

/// Asks the page about an element that may be the target. Some call to the page must be answered before any input.
pub(crate) fn sight(cx: &TabCx, target: &Target, purpose: Purpose, document: &Document, id: NodeId) {
    if !cx.trail().is_kept.get() {
        return;
    }
    let (name, key, mut used) = (describe(target), document.mirror.borrow().key(id), cx.trail().used.borrow_mut());
    if used.iter().any(|known| known.name == name && known.key == key) {
        return;
    }
    let facts = Rc::<RefCell<Value>>::default();
    let (answer, asked) = (facts.clone(), document.call(UsedElement { id, takes_value: purpose == Purpose::Fill }));
    cx.ports().spawn(async move { *answer.borrow_mut() = asked.await.unwrap_or_default() });
    let new = Used { name, key, facts, mirror: None, given: None };
    match used.iter_mut().find(|known| known.name == new.name) {
        Some(known) => *known = new,
        None => used.push(new),
    }
}

/// The target turned out to be this element.
pub(crate) fn found(cx: &TabCx, target: &Target, purpose: Purpose, element: &Element) {
    sight(cx, target, purpose, &element.document, element.id);
    let (key, mut used) = (element.key(), cx.trail().used.borrow_mut());
    // The fields of a form share one copy.
    let shared = used.iter().filter_map(|known| known.mirror.clone());
    let shared = shared.rev().find(|mirror| mirror.key(key.node) == key && mirror.has(key.node));
    for known in used.iter_mut().filter(|known| known.key == key && known.mirror.is_none()) {
        known.mirror = shared.clone().or_else(|| Some(Rc::new(element.document.mirror.borrow().frozen())));
    }
}

pub(crate) fn note_value(cx: &TabCx, target: &Target, given: Given) {
    let (name, mut used) = (describe(target), cx.trail().used.borrow_mut());
    used.iter_mut().filter(|known| known.name == name).for_each(|known| known.given = Some(given.clone()));
}

pub async fn before_click(cx: &TabCx, point: [f64; 2]) {
    let on_click = cx.trail().on_click.borrow().clone();
    if let Some(on_click) = on_click {
        on_click(cx, point).await;
    }
}
