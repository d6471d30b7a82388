//! A page as text that fits a budget.

use std::collections::HashSet;

use futures::future::join_all;
use tabroost_base::text::{counted, listed, quoted};
use tabroost_call::context::TabCx;
use tabroost_page::scripts::InView;
use tabroost_page::snapshot::lines::{Filter, Line, flatten, without_shapes};
use tabroost_page::snapshot::{Key, fold};
use tabroost_page::tab::Page;
use tabroost_protocol::Result;

use crate::login_wall;

pub(crate) const DEFAULT_CHARS: usize = 10_000;
/// What a budget of zero stands for. It keeps a reply well under what Chrome lets an extension send.
const MAX_CHARS: usize = 20_000_000;

/// A line of its own, or nothing if there are no tools. `subject` begins the sentence.
pub fn tools_note(subject: &str, names: Vec<String>) -> String {
    if names.is_empty() {
        return String::new();
    }
    let names: Vec<_> = names.iter().map(|name| quoted(name, 40)).collect();
    format!("\n{subject} {}: {}. See list_page_tools.", counted(names.len(), "tool"), listed(&names, 8, ", "))
}

pub async fn whole(cx: &TabCx, page: &Page, budget: usize) -> Result<String> {
    render(cx, page, &flatten(&page.root.children, &Filter::default()), None, budget).await
}

pub async fn render(
    cx: &TabCx,
    page: &Page,
    lines: &[Line<'_>],
    cursor: Option<usize>,
    budget: usize,
) -> Result<String> {
    let note = login_wall::on_page(&cx.tab, page, &page.root.children)
        .map(|obstacle| format!("\n{}", obstacle.note()))
        .unwrap_or_default();
    let has_pdf = page.documents.iter().any(|document| document.facts.borrow().is_pdf);
    let note = note + if has_pdf { "\nA PDF is shown here. Read it with read_pdf." } else { "" };
    let tools = cx.tab.declared_tools().into_iter().map(|tool| tool.name);
    let note = note + &tools_note("The page declares", tools.collect());
    // A cursor counts the lines of a snapshot that had a budget.
    let fewer = (budget > 0 || cursor.is_some()).then(|| without_shapes(lines));
    let lines = fewer.as_deref().unwrap_or(lines);
    let budget = if budget == 0 { MAX_CHARS } else { budget.saturating_sub(note.len()) };
    let text = match cursor {
        Some(cursor) => fold::from_cursor(&page.root, lines, cursor, budget),
        None => match fold::whole(&page.root, lines, budget) {
            Some(text) => text,
            None => fold::folded(&page.root, lines, &in_view(cx, page).await?, budget),
        },
    };
    let text = text + &note;
    let is_partial = page.documents[0].facts.borrow().ready_state == "loading";
    Ok(if is_partial { text + "\nThe page is still loading, so this may be only a part of it." } else { text })
}

async fn in_view(cx: &TabCx, page: &Page) -> Result<HashSet<Key>> {
    let asked = join_all(page.documents.iter().map(|document| document.call(InView {})));
    let answers = cx.tab.answer(async { Ok(asked.await) }).await?;
    let mut keys = HashSet::new();
    // Outer documents come first, so a frame's own element has been judged by the time its content is.
    for (document, ids) in page.documents.iter().zip(answers) {
        let is_frame_in_view = cx.tab.parent_of(document).is_none_or(|parent| {
            let mirror = parent.mirror.borrow();
            mirror.owner_of(&document.frame).is_some_and(|owner| keys.contains(&mirror.key(owner)))
        });
        if is_frame_in_view {
            keys.extend(ids.into_iter().flatten().map(|node| Key { document: document.serial, node }));
        }
    }
    Ok(keys)
}
