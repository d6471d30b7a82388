//! Finds the parts of a page that a monitor's selector names.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tabroost_act::locate::{self, Element, Purpose, Query};
use tabroost_base::text::quoted;
use tabroost_call::context::TabCx;
use tabroost_page::tab::{Document, Page};
use tabroost_protocol::{Code, Problem, Result};

/// In a selector, it leads into the frame or the shadow root of what stands before it.
pub const INSIDE: &str = " >>> ";

/// A document finds its own way into shadow roots, but not into frames.
fn within<'a>(
    cx: &'a TabCx,
    page: &'a Page,
    document: &'a Rc<Document>,
    parts: &'a [&'a str],
) -> LocalBoxFuture<'a, Result<Vec<Element>>> {
    async move {
        let mut all = Vec::new();
        for end in 1..=parts.len() {
            let found = cx.tab.ask(document, Query { selector: parts[..end].join(INSIDE) }).await?;
            let found = found.ok_or_else(|| Problem::invalid("selector", "is not valid."))?;
            let elements: Vec<_> = found.iter().map(|found| Element::new(document, found)).collect();
            if end == parts.len() {
                all.extend(elements);
                break;
            }
            for inner in &page.documents {
                let owner = document.mirror.borrow().owner_of(&inner.frame);
                if elements.iter().any(|element| Some(element.id) == owner) {
                    all.extend(within(cx, page, inner, &parts[end..]).await?);
                }
            }
        }
        Ok(all)
    }
    .boxed_local()
}

/// `field` is the setting that has the selector.
pub(super) async fn matches(cx: &TabCx, page: &Page, field: &str, selector: &str) -> Result<Vec<Element>> {
    let found = match selector.split(INSIDE).collect::<Vec<_>>().as_slice() {
        [_] => locate::all(cx, page, &locate::by_selector(selector.to_owned()), Purpose::Look).await,
        parts => within(cx, page, &page.documents[0], parts).await,
    };
    found.map_err(|problem| match problem.code {
        Code::InvalidParam => {
            Problem::invalid(field, format!("has a CSS selector that is not valid: {}.", quoted(selector, 200)))
        }
        _ => problem,
    })
}
