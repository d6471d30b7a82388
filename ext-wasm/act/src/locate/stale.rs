//! Finding an element by its ref, and refusing a ref that no longer means what the client saw.

use std::rc::Rc;

use tabroost_base::text::{listed, quoted, without_numbers};
use tabroost_call::context::TabCx;
use tabroost_page::snapshot::Item;
use tabroost_page::tab::{Page, ReadOptions, parse_ref};
use tabroost_protocol::{Code, Problem, Result};

use super::matching::{Wanted, find};
use super::{Element, Purpose};
use crate::locate::AtOrdinal;

pub async fn by_ref(cx: &TabCx, page: &Page, given: &str) -> Result<Element> {
    let malformed =
        || Problem::invalid("ref", format!("must look like e3, not {}. Take it from a snapshot.", quoted(given, 40)));
    let reference = parse_ref(given).ok_or_else(malformed)?;
    if !cx.tab.is_ref_given(reference) {
        return Err(Problem::new(
            Code::StaleRef,
            format!("No snapshot has shown e{reference}. Take one, and use a ref from it."),
        ));
    }
    let has_it = |item: &Item| item.reference == Some(reference);
    let known = cx.view.known.borrow().clone();
    let seen = known.as_ref().and_then(|known| known.first(&has_it));
    let gone = |page: &Page| stale(reference, seen, "is no longer on this tab's page", page);

    let home = page.documents.iter().find_map(|document| Some((document, cx.tab.ordinal_in(document, reference)?)));
    let (document, ordinal) = home.ok_or_else(|| gone(page))?;
    let Some(now) = page.root.first(&has_it) else {
        // It may only be hidden for the moment.
        let found = cx.tab.ask(document, AtOrdinal { ordinal }).await?;
        let element = Element::new(document, &found.ok_or_else(|| gone(page))?);
        return Ok(Element { label: seen.map_or(element.label, Item::label), ..element });
    };
    if seen.is_some_and(|seen| means_something_else(seen, now)) {
        document.retiring.borrow_mut().push(ordinal);
        cx.tab.answer(cx.tab.refresh(document, ReadOptions::default())).await?;
        let renewed = document.mirror.borrow().item(now.key.node);
        let change = format!("has become {}", renewed.map_or_else(|| now.label(), |item| super::listing(&item, None)));
        return Err(stale(reference, seen, &change, &cx.tab.read(ReadOptions::default()).await?));
    }
    Ok(Element::matched(document, &super::Match { item: Rc::new(now.clone()), row: None }))
}

/// Frameworks keep an element and give it another job: "Save" becomes "Delete". A count or a countdown is no such change.
fn means_something_else(seen: &Item, now: &Item) -> bool {
    seen.role != now.role || (seen.is_usable() && without_numbers(&seen.name) != without_numbers(&now.name))
}

fn stale(reference: u32, seen: Option<&Item>, what_happened: &str, page: &Page) -> Problem {
    let subject = seen.map_or_else(|| format!("e{reference}"), |seen| format!("e{reference} ({})", seen.label()));
    let alike = |seen: &Item| {
        find(
            &page.root.children,
            &Wanted { text: Some(seen.name.clone()), role: Some(seen.role.clone()), purpose: Purpose::Use },
        )
    };
    let alike = seen.filter(|seen| !seen.name.is_empty()).map(alike).unwrap_or_default();
    let candidates: Vec<_> = alike.iter().map(|found| super::listing(&found.item, found.row.as_deref())).collect();
    let advice = match candidates.as_slice() {
        [] => "Take a new snapshot.".to_owned(),
        _ => format!(
            "Take a new snapshot, or use one of these if it is the one you mean:\n  {}",
            listed(&candidates, 5, "\n  ")
        ),
    };
    Problem::new(Code::StaleRef, format!("{subject} {what_happened}. Nothing was done. {advice}"))
}
