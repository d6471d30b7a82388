//! What a monitor takes from a page that has loaded.

use std::collections::HashSet;
use std::rc::Rc;

use futures::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tabroost_act::condition::look;
use tabroost_act::locate::Element;
use tabroost_act::login_wall::LoginSigns;
use tabroost_act::screenshot::Area;
use tabroost_act::settle::Action;
use tabroost_call::context::TabCx;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Item, Key, NodeId};
use tabroost_page::tab::{Page, ReadOptions};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use super::compare::Reading;
use super::condition::{Condition, Subject};
use super::content::{Detail, Details};
use super::documents::Contents;
use super::entries::Entry;
use super::health::Signs;
use super::picture::Shot;
use super::prices::Numbers;
use super::region::matches;
use super::settings::Settings;
use super::{addresses, content, entries, health, picture, prices, stock};
use crate::content::linked_data;
use crate::content::read::{self, Wanted};

/// A list that goes on for ever is followed through this many loads of more.
const SCROLLS: usize = 3;
const SCROLL_MS: f64 = 2500.0;
const MOST_REGIONS: usize = 500;

/// One look at the page.
#[derive(Default)]
pub(super) struct Seen {
    pub reading: Reading,
    pub signs: Signs,
    pub findings: Findings,
}

/// What the monitor's condition goes by, besides the lines.
#[derive(Default)]
pub(super) struct Findings {
    pub holds: bool,
    /// Whether anything says if it can be bought. Without that it counts as in stock.
    pub tells_stock: bool,
    pub numbers: Numbers,
    pub entries: Vec<Entry>,
    pub shot: Option<Shot>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Targets {
    links: Vec<(NodeId, String)>,
    pictures: Vec<(NodeId, String)>,
    options: Vec<(NodeId, Vec<String>)>,
    stamps: Vec<(NodeId, String)>,
}

/// What a page tells machines of its product.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Offers {
    /// JSON-LD.
    scripts: Vec<String>,
    /// From microdata and Open Graph.
    prices: Vec<String>,
    availability: Vec<String>,
}

page_functions! {
    Collector;
    /// Scrolls to the end, a screen at a time, for at most `ms`. False if there was nowhere to go.
    "scrollThrough" => ScrollThrough { ms: f64 } -> bool;
    "targetsOf" => TargetsOf { ids: Vec<NodeId> } -> Targets;
    "offers" => ReadOffers {} -> Offers;
    /// Leaves their room empty in a picture.
    "blank" => Blank { ids: Vec<NodeId> } -> ();
}

/// Brings in what loads or fades in as one scrolls. Whether there was anything to scroll.
pub(super) async fn scroll_through(cx: &TabCx) -> Result<bool> {
    let _drawing = cx.tab.keep_drawing();
    for round in 0..SCROLLS {
        let action = Action::new(cx);
        let top = action.page().await?.documents[0].clone();
        action.sending();
        if !cx.tab.ask(&top, ScrollThrough { ms: SCROLL_MS }).await? {
            return Ok(round > 0);
        }
        action.settle().await?;
    }
    Ok(true)
}

/// A long list may draw only the rows in view, so that the top of the page is no longer there at its end.
pub(super) fn with_top(top: Vec<String>, end: Vec<String>) -> Vec<String> {
    let kept: HashSet<_> = end.iter().collect();
    if top.iter().filter(|line| !kept.contains(line)).count() * 3 <= top.len().max(15) {
        return end;
    }
    let part = |(tag, old, new): (DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| {
        if tag == DiffTag::Equal { end[new].to_vec() } else { [&top[old], &end[new]].concat() }
    };
    capture_diff_slices(Algorithm::Patience, &top, &end).iter().flat_map(|it| part(it.as_tag_tuple())).collect()
}

async fn details_of(cx: &TabCx, page: &Page, items: &[Rc<Item>]) -> Result<Details> {
    let (mut keys, mut details) = (Vec::new(), Details::new());
    for top in items {
        top.walk(&mut |item, _| {
            keys.extend(matches!(item.role.as_str(), "link" | "img" | "combobox").then_some(item.key))
        });
    }
    let Ok(base) = Url::parse(page.url()) else { return Ok(details) };
    for document in &page.documents {
        let ids: Vec<_> = keys.iter().filter(|key| key.document == document.serial).map(|key| key.node).collect();
        if ids.is_empty() {
            continue;
        }
        let Targets { links, pictures, options, stamps } = cx.tab.ask(document, TargetsOf { ids }).await?;
        let key = |node| Key { document: document.serial, node };
        for (targets, is_picture) in [(links, false), (pictures, true)] {
            let cleaned = |(id, address): (NodeId, String)| Some((key(id), addresses::cleaned(&address, is_picture)?));
            details.extend(
                targets
                    .into_iter()
                    .filter_map(cleaned)
                    .map(|(key, url)| (key, Detail::Target(addresses::short(&url, &base)))),
            );
        }
        details.extend(options.into_iter().map(|(id, options)| (key(id), Detail::Options(options))));
        details.extend(stamps.into_iter().map(|(id, words)| (key(id), Detail::Stamp(words))));
    }
    Ok(details)
}

/// Also gives the words of what a region marks as sold out by its looks alone.
async fn find(cx: &TabCx, page: &Page, regions: &[Element], settings: &Settings) -> Result<(Findings, Vec<String>)> {
    let (is_page, wanted) = (settings.selector.is_none(), Wanted { mark: None, boxes: true });
    let mut parts = Vec::new();
    if is_page {
        parts.push(read::part(cx, page, page.documents[0].clone(), None, wanted).await?);
    }
    for region in regions.iter().take(MOST_REGIONS) {
        parts.push(read::part(cx, page, region.document.clone(), Some(region.id), wanted).await?);
    }
    let roots: Vec<_> = parts.iter().filter(|part| !part.is_blank).map(|part| part.tree.root()).collect();
    let Offers { scripts, mut prices, mut availability } = cx.tab.ask(&page.documents[0], ReadOffers {}).await?;
    let data = Value::from(linked_data::parse(&scripts).0);
    for (field, values) in [("price", &mut prices), ("availability", &mut availability)] {
        let mut found = Vec::new();
        prices::of_offers(&data, field, &mut found);
        values.extend(found.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    }
    let mut findings = Findings::default();
    match settings.when {
        Some(Condition::InStock(wanted)) => {
            findings.holds = !roots.is_empty() && stock::is_in_stock(&roots, is_page, &availability) == wanted;
            findings.tells_stock = stock::is_told(&roots, is_page, &availability);
        }
        Some(Condition::NewItems(_)) => findings.entries = entries::entries_in(&roots, is_page),
        _ => {}
    }
    if settings.has_number() {
        let declared = prices.iter().filter_map(|price| price.trim().replace(',', ".").parse().ok()).collect();
        findings.numbers = Numbers {
            candidates: roots.iter().flat_map(|root| prices::candidates_in(*root, is_page)).collect(),
            declared,
        };
    }
    let marked = roots
        .iter()
        .filter(|_| !is_page)
        .flat_map(|root| root.subtree())
        .filter(|node| stock::has_sold_out_class(*node));
    Ok((findings, marked.map(|node| node.label()).collect()))
}

/// `is_plain` reads only the words, as a baseline of the first format has them.
pub(super) async fn of_page(cx: &TabCx, settings: &Settings, is_plain: bool) -> Result<Seen> {
    let mut page = cx.tab.read(ReadOptions::default()).await?;
    if page.documents[0].facts.borrow().opt_out {
        return Err(Problem::new(
            Code::OptOut,
            "The page asks agents to stay out, by a meta tag, so it is not monitored.",
        ));
    }
    let holds = match &settings.when {
        Some(Condition::Holds(condition)) => look::holds_now(cx, condition, cx.tab.shown_since()).await?,
        _ => false,
    };
    let (whole, login) = (content::lines(&page.root.children, &[], None), LoginSigns::of(&page.root.children));
    let mut left_out = Vec::new();
    for selector in settings.ignored_selectors() {
        for element in matches(cx, &page, "ignore", selector).await? {
            element.document.mirror.borrow_mut().leave_out(element.id);
            left_out.push(element);
        }
        page = cx.tab.read(ReadOptions::default()).await?;
    }
    let (regions, items) = match &settings.selector {
        Some(selector) => {
            let regions = matches(cx, &page, "selector", selector).await?;
            let items =
                regions.iter().flat_map(|region| region.document.mirror.borrow().outline_of(region.id).to_vec());
            (regions.clone(), items.collect())
        }
        None => (Vec::new(), page.root.children.clone()),
    };
    let region_is_missing = settings.selector.is_some() && regions.is_empty();

    let (patterns, details) =
        (settings.patterns()?, if is_plain { None } else { Some(details_of(cx, &page, &items).await?) });
    let mut lines = content::lines(&items, &patterns, details.as_ref());
    content::check_size(&lines)?;
    let is_loading = health::is_placeholder(&lines);
    let mut findings = Findings::default();
    if !region_is_missing
        && (settings.has_number()
            || settings.when.as_ref().and_then(Condition::subject).is_some_and(|it| it != Subject::Number))
    {
        let marked;
        (findings, marked) = find(cx, &page, &regions, settings).boxed_local().await?;
        leave_out_ignored(&mut findings, &lines, settings);
        let marked = marked.into_iter().filter(|_| !is_plain).map(|words| ("unavailable", vec![words]));
        lines.extend(content::finished(marked.collect(), &patterns));
    }
    findings.holds |= holds;
    if settings.picture && !region_is_missing {
        left_out.iter().for_each(|element| element.document.post(Blank { ids: vec![element.id] }));
        let area =
            regions.into_iter().find(|region| region.visible).map_or(Area::Page { stretches: false }, Area::Element);
        let (shot, tiles) = picture::take(cx, area).boxed_local().await?;
        findings.shot = Some(shot);
        lines.extend(tiles);
    }
    // A login box beside the region that is watched is no wall.
    let is_walled = settings.selector.is_none() || region_is_missing;
    let signs = Signs {
        status: cx.tab.document_status(),
        url: tabroost_privacy::redact::text(page.url()).into_owned(),
        title: page.title().to_owned(),
        has_password_field: login.has_password_field && is_walled,
        asks_to_log_in: login.asks_to_log_in && is_walled,
        is_blank: whole.is_empty() && !settings.picture,
        is_loading,
        region_is_missing,
        stand_in: health::stand_in(page.title(), &whole, login.has_captcha).filter(|_| is_walled),
    };
    Ok(Seen { reading: Reading { lines, at: cx.now() }, signs, findings })
}

/// The lines lack what `ignore` names, and the page's tree does not.
fn leave_out_ignored(findings: &mut Findings, lines: &[String], settings: &Settings) {
    if !settings.ignore.is_empty() {
        let bare = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        let watched = content::words(lines).map(|words| bare(&words)).collect::<String>();
        findings.numbers.candidates.retain(|candidate| watched.contains(&bare(&candidate.shown)));
        findings.entries.retain(|entry| watched.contains(&bare(&entry.title)));
    }
}

pub(super) fn of_document(contents: Contents, settings: &Settings, signs: Signs, at: f64) -> Result<Seen> {
    let lines = content::finished(contents.pieces, &settings.patterns()?);
    content::check_size(&lines)?;
    let numbers =
        Numbers { candidates: if settings.has_number() { contents.numbers } else { Vec::new() }, declared: Vec::new() };
    let mut findings = Findings { numbers, entries: contents.entries, ..Findings::default() };
    leave_out_ignored(&mut findings, &lines, settings);
    Ok(Seen {
        reading: Reading { lines, at },
        signs: Signs { region_is_missing: contents.is_missing, ..signs },
        findings,
    })
}
