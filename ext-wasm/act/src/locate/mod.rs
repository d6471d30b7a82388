//! Finds the one element that a ref, a selector or a text names.

mod element;
pub mod matching;
mod stale;

use std::rc::Rc;

pub use element::{AtOrdinal, AtPoint, DescribeElement, Element, Focused, Found, NarrowTo, Query};
use element::{ControlNamedBy, StandsForAll, listing};
use matching::{Match, Wanted};
use tabroost_base::text::{collapse, listed, quoted};
use tabroost_call::context::TabCx;
use tabroost_page::snapshot::{Item, Key, NodeId, is_control, is_field};
use tabroost_page::tab::{Page, ReadOptions, parse_ref};
use tabroost_protocol::locator::{Locator, Target};
use tabroost_protocol::{Code, Problem, Result};

const MOST_CAPTIONS: usize = 10;

/// What the element is wanted for, which decides among several that show the same text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A control wins over a heading or text.
    Use,
    /// Only a field will do.
    Fill,
    /// Any part of a text counts, even within a word.
    Look,
}

/// How the caller named an element, for errors and results.
pub fn describe(Target { locator, text }: &Target) -> String {
    let part = |key: &str, value: &Option<String>| value.as_ref().map(|value| format!("{key} {}", quoted(value, 200)));
    let parts = [
        part("selector", &locator.selector),
        part("role", &locator.role),
        part("text", text),
        part("in region", &locator.region),
    ];
    locator.r#ref.clone().unwrap_or_else(|| parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// The `selector` field of a result.
pub fn as_selector(target: &Target) -> Option<String> {
    let by_ref = target.locator.r#ref.as_deref().and_then(parse_ref).map(|number| format!("[ref=e{number}]"));
    by_ref.or(target.locator.selector.clone()).or(target.text.as_ref().map(|text| format!("text={text}")))
}

pub fn by_selector(selector: String) -> Target {
    Target { locator: Locator { selector: Some(selector), ..Locator::default() }, text: None }
}

/// Spells out the shorthands that a selector may hold: `[ref=e3]`, `text=Label` and `css >> text=Label`.
pub(crate) fn normalise(target: &Target) -> Result<Target> {
    let mut target = target.clone();
    if target.is_empty() {
        return Err(Problem::invalid(
            "ref",
            "is missing. Name the element with ref, selector or text (label for a field).",
        ));
    }
    if let Some(selector) = target.locator.selector.take() {
        let (css, text) = match selector.split_once(">> text=") {
            Some((css, text)) => (Some(css.trim()), Some(text)),
            None => selector.strip_prefix("text=").map_or((Some(selector.as_str()), None), |text| (None, Some(text))),
        };
        if css.is_some_and(|css| css.starts_with(['[', '@', 'e']) && parse_ref(css).is_some()) {
            target.locator.r#ref.get_or_insert(selector.clone());
        }
        target.text = text.map(|text| text.trim().trim_matches('"').to_owned()).or(target.text);
        target.locator.selector = css.map(str::to_owned);
    }
    Ok(target)
}

/// The element that has this ref in the outline, whatever it has become.
pub fn showing(page: &Page, reference: &str) -> Option<Element> {
    let reference = parse_ref(reference)?;
    let item = Rc::new(page.root.first(&|item| item.reference == Some(reference))?.clone());
    Some(Element::matched(page.document_of(item.key)?, &Match { item, row: None }))
}

/// Reads the page and finds the one element, without waiting for it.
pub async fn locate(cx: &TabCx, target: &Target) -> Result<Element> {
    one(cx, &cx.tab.read(ReadOptions::default()).await?, target, Purpose::Use).await
}

/// For what works on any element, but is most often meant for a field.
pub async fn field_first(cx: &TabCx, page: &Page, target: &Target) -> Purpose {
    let found = one(cx, page, target, Purpose::Fill).await.ok().and_then(|element| element.item);
    if found.is_some_and(|item| is_field(&item.role)) { Purpose::Fill } else { Purpose::Use }
}

/// Fails with `not_found` if nothing matches, and `ambiguous` if several visible elements do.
pub async fn one(cx: &TabCx, page: &Page, target: &Target, purpose: Purpose) -> Result<Element> {
    let mut elements = all(cx, page, target, purpose).await?;
    // Pages keep hidden twins, such as a menu for small screens.
    if elements.iter().any(|element| element.visible) {
        elements.retain(|element| element.visible);
    }
    if elements.len() > 1 {
        let candidates: Vec<_> = elements.iter().map(|element| element.listing.clone()).collect();
        let message =
            format!("{} elements match {}. Use a ref, or add role or region:", elements.len(), describe(target));
        let problem = Problem::new(Code::Ambiguous, format!("{message}\n  {}", listed(&candidates, 10, "\n  ")));
        return Err(problem.with("candidates", &candidates[..candidates.len().min(10)]));
    }
    let missing = || format!("No element matches {}. Take a snapshot to see what is there.", describe(target));
    let element = elements.pop().ok_or_else(|| Problem::new(Code::NotFound, missing()))?;
    cx.check_frame(&element.document.frame).map(|()| element)
}

pub async fn all(cx: &TabCx, page: &Page, target: &Target, purpose: Purpose) -> Result<Vec<Element>> {
    let Target { locator: Locator { r#ref, selector, role, region }, text } = normalise(target)?;
    if let Some(reference) = r#ref {
        return Ok(vec![stale::by_ref(cx, page, &reference).await?]);
    }
    let document = cx.document().await?;
    let scope = if document.serial == page.root.key.document {
        page.root.children.clone()
    } else {
        document.mirror.borrow().outline().to_vec()
    };
    let scope = region.as_deref().map_or_else(|| scope.clone(), |region| matching::regions(&scope, region));
    let wanted = Wanted { text: text.as_deref().map(collapse), role: role.map(|role| role.to_lowercase()), purpose };
    if purpose == Purpose::Look && selector.is_none() && wanted.text.is_none() && wanted.role.is_none() {
        let whole = |item: Rc<Item>| Some(Element::matched(page.document_of(item.key)?, &Match { item, row: None }));
        return Ok(scope.into_iter().filter_map(whole).collect());
    }
    let Some(selector) = selector else { return by_text(cx, page, &scope, &wanted).await };

    let mut elements = Vec::new();
    let is_framed = cx.view.frame.borrow().is_some();
    let documents = if is_framed { std::slice::from_ref(&document) } else { &page.documents };
    for document in documents {
        let found = cx.tab.ask(document, Query { selector: selector.to_owned() }).await?;
        let complaint =
            || format!("is not a valid CSS selector: {}. Correct it, or use ref or text.", quoted(&selector, 200));
        let found = found.ok_or_else(|| Problem::invalid("selector", complaint()))?;
        let is_in_region = |found: &&Found| {
            let is_region =
                |id: &NodeId| scope.iter().any(|item| item.key == Key { document: document.serial, node: *id });
            let holds_document = |item: &Rc<Item>| {
                item.key.document != document.serial
                    && item.first(&|inner| inner.key.document == document.serial).is_some()
            };
            region.is_none() || found.ancestors.iter().any(is_region) || scope.iter().any(holds_document)
        };
        elements.extend(found.iter().filter(is_in_region).map(|found| Element::new(document, found)));
        // Frames are searched only for what the page itself lacks.
        if !elements.is_empty() && document.serial == page.root.key.document {
            break;
        }
    }
    elements.retain(|element| {
        wanted.role.as_ref().is_none_or(|role| element.item.as_ref().is_some_and(|item| item.role == *role))
    });
    if wanted.text.is_none() {
        return Ok(elements);
    }
    let content: Vec<_> =
        elements.iter().flat_map(|element| element.document.mirror.borrow().outline_of(element.id).to_vec()).collect();
    by_text(cx, page, &content, &Wanted { role: None, ..wanted }).await
}

async fn by_text(cx: &TabCx, page: &Page, scope: &[Rc<Item>], wanted: &Wanted) -> Result<Vec<Element>> {
    let mut elements = Vec::new();
    let mut matches = matching::find(scope, wanted);
    if let Some(text) = wanted.text.as_ref().filter(|_| wanted.purpose == Purpose::Fill && wanted.role.is_none())
        && !matches.iter().any(|found| is_control(&found.item.role))
    {
        matches = Some(matching::sole_fields(scope, text)).filter(|fields| !fields.is_empty()).unwrap_or(matches);
    }
    for found in &matches {
        let Some(document) = page.document_of(found.item.key) else { continue };
        let element = Element::matched(document, found);
        // A run of text may span several elements, of which only one does something.
        let is_run =
            matches.len() == 1 && wanted.purpose == Purpose::Use && wanted.role.is_none() && !found.item.is_usable();
        match wanted.text.as_ref().filter(|_| is_run) {
            Some(text) => {
                let parts = cx.tab.ask(document, NarrowTo { id: element.id, text: text.to_owned() }).await?;
                let label = format!("text {}", quoted(text, 60));
                elements
                    .extend(parts.iter().map(|part| Element { label: label.clone(), ..Element::new(document, part) }));
            }
            None => elements.push(element),
        }
    }
    // A dropdown's list goes by the same label.
    let has_role = |element: &Element, role: &str| element.item.as_ref().is_some_and(|item| item.role == role);
    if wanted.purpose == Purpose::Fill && elements.iter().any(|element| has_role(element, "combobox")) {
        elements.retain(|element| !has_role(element, "listbox"));
    }
    if wanted.purpose == Purpose::Fill
        && let [first, _, ..] = elements.as_slice()
        && elements.iter().all(|element| element.document.serial == first.document.serial)
    {
        let ids = elements.iter().map(|element| element.id).collect();
        if let Some(id) = cx.tab.ask(&first.document, StandsForAll { ids }).await? {
            elements.retain(|element| element.id == id);
        }
    }
    if elements.len() == 1 || wanted.purpose != Purpose::Fill {
        return Ok(elements);
    }
    // The parts of a date each have the name of the whole in theirs.
    let whole = by_caption(cx, page, scope, wanted).await?;
    let holds_all = |group: &Element| {
        let holds =
            |part: &Element| group.item.iter().any(|item| item.first(&|inner| inner.key == part.key()).is_some());
        elements.iter().all(holds)
    };
    Ok(if whole.iter().any(holds_all) { whole } else { elements })
}

/// For a frame that holds an editor's text.
fn editor_in(page: &Page, frame: &Element) -> Option<Element> {
    let holder = page.root.first(&|item| item.key == frame.key())?;
    let is_editor = |item: &Item| item.key.document != frame.document.serial && item.role == "textbox";
    let item = Rc::new(holder.first(&is_editor)?.clone());
    Some(Element::matched(page.document_of(item.key)?, &Match { item, row: None }))
}

/// The controls that go by no name in the outline: a group that has one value, a select behind a widget, or a field
/// that only stands after its caption.
async fn by_caption(cx: &TabCx, page: &Page, scope: &[Rc<Item>], wanted: &Wanted) -> Result<Vec<Element>> {
    let Some(text) = &wanted.text else { return Ok(Vec::new()) };
    let find = |role| matching::find(scope, &Wanted { text: Some(text.clone()), role, purpose: Purpose::Use });
    // A group's label may be clickable, and would then hide the group.
    let groups = ["group", "radiogroup"].into_iter().filter(|_| wanted.role.is_none());
    let captions = groups.flat_map(|role| find(Some(role.to_owned()))).chain(find(wanted.role.clone()));
    let mut elements: Vec<Element> = Vec::new();
    for caption in captions.take(MOST_CAPTIONS).collect::<Vec<_>>() {
        let Some(document) = page.document_of(caption.item.key) else { continue };
        for part in cx.tab.ask(document, NarrowTo { id: caption.item.key.node, text: text.clone() }).await? {
            let caption = ControlNamedBy { id: Element::new(document, &part).id, text: text.clone() };
            let named = cx.tab.ask(document, caption).await?;
            let Some(mut control) = named.map(|found| Element::new(document, &found)) else { continue };
            control = editor_in(page, &control).unwrap_or(control);
            if control.item.is_none() {
                control.label = format!("field {}", quoted(text, 60));
            }
            if elements.iter().all(|other| other.key() != control.key()) {
                elements.push(control);
            }
        }
    }
    Ok(elements)
}
