//! Looks at a page for what a condition asks about.

use std::rc::Rc;

use serde::Deserialize;
use tabroost_call::context::TabCx;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Flags, Item, NodeId};
use tabroost_page::tab::{Document, Page, ReadOptions, Tab};
use tabroost_protocol::condition::{Condition, State, Test};
use tabroost_protocol::locator::{Locator, Target};
use tabroost_protocol::{Code, Result};

use super::judge::{Observed, evaluate};
use super::requests;
use super::requests::Sent;
use crate::controls::{InspectField, Kind};
use crate::locate;
use crate::locate::{Element, Purpose};

/// A page that does not answer within this is taken as unreadable, for now.
const READ_MS: f64 = 3000.0;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Placement {
    pub in_viewport: bool,
    pub focused: bool,
    pub occluded: bool,
}

page_functions! {
    Isolated("looks");
    /// Null for an element that has gone.
    "placements" => Placements { ids: Vec<NodeId> } -> Vec<Option<Placement>>;
}

pub async fn placements(tab: &Tab, document: &Document, ids: &[NodeId]) -> Result<Vec<Placement>> {
    let found = tab.ask(document, Placements { ids: ids.to_vec() }).await?;
    Ok(found.into_iter().map(Option::unwrap_or_default).collect())
}

pub fn states(item: Option<&Item>, is_visible: bool, placement: Placement) -> Vec<State> {
    let has = |flag| item.is_some_and(|item| item.flags.has(flag));
    let is = |roles: &[&str]| item.is_some_and(|item| roles.contains(&item.role.as_str()));
    let takes_text = is(&["textbox", "searchbox", "spinbutton", "combobox"]);
    let all = [
        (State::Attached, true),
        (State::Visible, is_visible),
        (State::Hidden, !is_visible),
        (State::Occluded, placement.occluded),
        (State::InViewport, placement.in_viewport),
        (State::Focused, placement.focused),
        (State::Disabled, has(Flags::DISABLED)),
        (State::Enabled, item.is_some() && !has(Flags::DISABLED)),
        (State::Editable, takes_text && !has(Flags::DISABLED | Flags::READONLY)),
        (State::Checked, has(Flags::CHECKED)),
        (State::Unchecked, is(&["checkbox", "radio", "switch"]) && !has(Flags::CHECKED | Flags::MIXED)),
        (State::Selected, has(Flags::SELECTED)),
        (State::Pressed, has(Flags::PRESSED)),
        (State::Expanded, has(Flags::EXPANDED)),
        (State::Collapsed, has(Flags::COLLAPSED)),
        (State::Current, has(Flags::CURRENT)),
    ];
    all.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect()
}

/// What the items show as text, without what fields hold and offer.
pub fn lines_of(items: &[Rc<Item>]) -> Vec<String> {
    let mut lines = Vec::new();
    for top in items {
        top.walk(&mut |item, _| {
            let is_title = !item.text.is_empty() || (!item.children.is_empty() && !item.is_usable());
            let is_offer = item.role == "option" && item.reference.is_none();
            lines.extend(
                Some(if is_title { &item.text } else { &item.name })
                    .filter(|line| !line.is_empty() && !is_offer)
                    .cloned(),
            );
        });
    }
    lines
}

/// `Ok(None)` if nothing matches.
async fn the_one(cx: &TabCx, page: &Page, locator: &Locator) -> Result<Result<Option<Element>, String>> {
    let target = Target { locator: locator.clone(), text: None };
    let by_ref = locate::normalise(&target)?.locator.r#ref;
    // A button that now says "Paid" is still the one that the condition means.
    let renamed = by_ref.as_deref().and_then(|reference| locate::showing(page, reference));
    let found = match renamed {
        Some(element) => Ok(vec![element]),
        None => locate::all(cx, page, &target, Purpose::Look).await,
    };
    match found {
        Ok(elements) if elements.len() > 1 => {
            Ok(Err(format!("{} elements match {}", elements.len(), locate::describe(&target))))
        }
        Ok(mut elements) => Ok(Ok(elements.pop())),
        Err(problem) if problem.code == Code::InvalidParam => Err(problem),
        Err(problem) if problem.code == Code::StaleRef => Ok(Ok(None)),
        Err(problem) => Ok(Err(problem.into_message())),
    }
}

async fn observe_leaf(cx: &TabCx, page: &Page, test: &Test) -> Result<Observed> {
    let locator = match test {
        Test::Text(Some(locator), _) | Test::Value(locator, _) | Test::State(locator, _) => locator,
        Test::Exists { target, visibly } => {
            let elements = locate::all(cx, page, target, Purpose::Look).await?;
            return Ok(Observed::Count(elements.iter().filter(|element| element.visible || !visibly).count()));
        }
        _ => return Ok(Observed::Lines(lines_of(&page.root.children))),
    };
    let element = match (the_one(cx, page, locator).await?, test) {
        (Ok(Some(element)), _) => element,
        (Ok(None), Test::State(_, wanted))
            if wanted.iter().all(|(state, _)| matches!(state, State::Attached | State::Detached)) =>
        {
            return Ok(Observed::States(vec![State::Detached]));
        }
        (Ok(None), _) => {
            return Ok(Observed::Missing(locate::describe(&Target { locator: locator.clone(), text: None })));
        }
        (Err(why), _) => return Ok(Observed::Doubt(why)),
    };
    let Element { document, id, item, visible, .. } = &element;
    let gone = || Observed::Doubt("the element left the page".to_owned());
    Ok(match test {
        Test::Text(..) => Observed::Lines(lines_of(&document.mirror.borrow().outline_of(*id))),
        Test::State(..) => match placements(&cx.tab, document, &[*id]).await.as_deref() {
            Ok([placement]) => Observed::States(states(item.as_deref(), *visible, *placement)),
            _ => gone(),
        },
        _ => match cx.tab.ask(document, InspectField { id: *id }).await {
            Ok(Some(field)) if field.secret => Observed::Doubt("the value of a secret field is never read".to_owned()),
            Ok(Some(field)) if field.kind == Kind::Other => {
                Observed::Doubt(format!("the {} is no field", element.label))
            }
            Ok(Some(field)) => Observed::Value(field.value),
            _ => gone(),
        },
    })
}

/// The page, or why it cannot be read now.
pub async fn page(cx: &TabCx) -> Result<Page, String> {
    let read = cx.ports().within(READ_MS, cx.tab.answer_if_staying(cx.tab.read(ReadOptions::default()))).await;
    let page = read.and_then(|read| read.ok().flatten());
    match page {
        Some(page) if page.documents[0].facts.borrow().opt_out => Err("the page asks agents to stay out".to_owned()),
        Some(page) => Ok(page),
        None => {
            Err(cx.tab.blocker().map_or("the page is loading or busy".to_owned(), |blocker| blocker.into_message()))
        }
    }
}

/// What each of the test's leaves is judged by. Fails for a selector or a ref that is malformed, and if the elements that
/// have to exist cannot be looked for.
pub async fn observe(
    cx: Option<&TabCx>,
    page: &Result<Page, String>,
    test: &Test,
    sent: &[Sent],
) -> Result<Vec<Observed>> {
    let mut observations = Vec::new();
    for test in test.leaves() {
        observations.push(match (test, cx, page) {
            (Test::Request(_), ..) => Observed::Requests(sent.to_vec()),
            (Test::Url(_), _, Ok(page)) => Observed::Value(page.url().to_owned()),
            (_, Some(cx), Ok(page)) => observe_leaf(cx, page, test).await?,
            (_, _, page) => Observed::Doubt(page.as_ref().err().cloned().unwrap_or_default()),
        });
    }
    Ok(observations)
}

/// For a condition that belongs to no write, and so takes any request from `since` on.
pub async fn holds_now(cx: &TabCx, condition: &Condition, since: f64) -> Result<bool> {
    let mut sent: Vec<_> =
        cx.tab.capture.borrow().requests.iter().filter(|request| request.stamp.at >= since).map(Sent::from).collect();
    requests::read_bodies(&cx.tab, &[condition], &mut sent).await;
    let observations = observe(Some(cx), &page(cx).await, &condition.test, &sent).await?;
    Ok(evaluate(&condition.test, &observations).holds())
}
