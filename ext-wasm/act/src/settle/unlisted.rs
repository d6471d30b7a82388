//! What to say of an action after which the outline is the same, though the page may not be.

use tabroost_page::snapshot::{Mirror, NodeId};
use tabroost_page::tab::Page;

/// A box with more lines than this does not go by its first.
const MOST_LINES: usize = 3;

pub(super) fn has_changed(page: &Page) -> bool {
    page.documents.iter().any(|document| {
        document.facts.borrow().unlisted.as_ref().is_some_and(|seen| seen.selected || !seen.restyled.is_empty())
    })
}

/// Reading its pixels would slow every action, and most canvases do not allow it.
pub(super) fn has_canvas(page: &Page) -> bool {
    page.root.first(&|item| item.role == "canvas").is_some()
}

pub(super) fn describe(page: &Page) -> String {
    let (mut changes, mut restyled) = (Vec::new(), Vec::new());
    for document in &page.documents {
        let (facts, mirror) = (document.facts.borrow(), document.mirror.borrow());
        let Some(seen) = &facts.unlisted else { continue };
        let refused = seen.refused.and_then(|id| mirror.item(id));
        changes.extend(refused.map(|field| format!("Chrome refuses {}", field.line())));
        changes.extend(seen.selected.then(|| "the selection changed".to_owned()));
        for label in seen.restyled.iter().map(|id| label_near(&mirror, *id)) {
            if !restyled.contains(&label) {
                restyled.push(label);
            }
        }
    }
    changes.extend((!restyled.is_empty()).then(|| format!("the style or markup of {} changed", restyled.join(", "))));
    let has_canvas = has_canvas(page);
    changes.extend(has_canvas.then(|| "a canvas may have been redrawn".to_owned()));
    if changes.is_empty() {
        return "no change".to_owned();
    }
    let advice = if has_canvas || !restyled.is_empty() { ". Call take_screenshot to see it" } else { "" };
    format!("same text and controls, but {}{advice}", changes.join("; "))
}

fn label_near(mirror: &Mirror, id: NodeId) -> String {
    let nearest = mirror.lineage(id).map(|at| (at, mirror.outline_of(at))).find(|(_, lines)| !lines.is_empty());
    match nearest.filter(|(_, lines)| lines.len() <= MOST_LINES) {
        Some((at, lines)) if at == id || lines[0].key.node == at => lines[0].label(),
        // The line is a neighbour's.
        Some((_, lines)) => format!("something near {}", lines[0].label()),
        None => "a part of the page".to_owned(),
    }
}
