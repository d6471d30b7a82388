//! Selectors that are likely to lead to the same thing on a later load of the page.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::Deserialize;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, Tab};
use tabroost_privacy::redact;
use tabroost_protocol::Result;

use crate::monitor::region::INSIDE;

const MOST: usize = 4;
const MAX_CHARS: usize = 300;
/// What a page's author put there to find the element by.
const NAMING: [&str; 7] = ["data-testid", "data-test", "data-qa", "data-cy", "id", "itemprop", "name"];
/// These say which record a row or a card is of.
const KEYS: [&str; 6] = ["data-id", "data-key", "data-sku", "data-product-id", "data-row-id", "id"];
/// Classes that change with the very thing that is watched, or only set a style.
const PASSING: &str = "is|has|not|no|in|out|on|off|active|inactive|selected|current|open|closed|hover|focus|checked|\
    disabled|enabled|hidden|visible|show|shown|loaded|loading|first|last|odd|even|new|sale|onsale|reduced|instock|\
    outofstock|available|unavailable|sold|soldout|success|danger|warning|error|ok|up|down|positive|negative|\
    green|red|yellow|orange|css|sc|jsx|svelte|ng|emotion|astro";
const PLAIN_TAGS: [&str; 10] = ["div", "span", "p", "a", "b", "i", "li", "td", "strong", "em"];

/// An element and its ancestors, as far as the root of its document or its shadow tree.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ElementPath"))]
struct Path {
    /// The element first.
    levels: Vec<Level>,
    host: Option<NodeId>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PathLevel"))]
struct Level {
    /// Escaped for CSS.
    tag: String,
    attributes: Vec<(String, String)>,
    /// Among its siblings of that tag, from 1.
    place: u32,
    /// How many siblings have its tag and its first class.
    alike: u32,
    /// Where its first link leads.
    link: String,
    /// The text of its first child, unless the element is in that.
    label: String,
}

page_functions! {
    Collector;
    "pathOf" => PathOf { id: NodeId } -> Option<Path>;
    /// Those of the selectors that match this element and no other.
    "matchingAlone" => MatchingAlone { id: NodeId, selectors: Vec<String> } -> Vec<String>;
}

fn is_hash(word: &str) -> bool {
    let is_mixed = word.len() > 3 && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic);
    let short_humps = word.split(char::is_uppercase).skip(1).filter(|rest| rest.len() < 2).count();
    let lacks_vowels = word.len() > 4 && !word.to_lowercase().contains(['a', 'e', 'i', 'o', 'u', 'y']);
    is_mixed || lacks_vowels || short_humps > 1 && word.contains(char::is_lowercase)
}

/// Whether a person wrote it, where a build or a counter makes another each time.
fn is_written(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        && !name.split(['-', '_']).any(is_hash)
}

fn can_be_quoted(value: &str) -> bool {
    (1..=120).contains(&value.len()) && !value.contains(|c: char| c.is_control() || "\"\\>".contains(c))
}

fn class_selector(class: &str) -> Option<String> {
    // A CSS module's class is its author's name and then a hash, which may read as a word.
    let stem = class.rsplit_once("__").filter(|(stem, end)| stem.contains('_') || !is_written(end));
    let name = stem.map_or(class, |(stem, _)| stem);
    let is_passing = name.to_lowercase().split(['-', '_']).any(|word| PASSING.split('|').any(|own| own == word));
    let selector = if stem.is_some() { format!("[class*=\"{name}__\"]") } else { format!(".{name}") };
    (is_written(name) && !is_passing && !name.contains("--")).then_some(selector)
}

impl Level {
    fn get(&self, name: &str) -> &str {
        self.attributes.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    fn by(&self, name: &str) -> Option<String> {
        let value = Some(self.get(name)).filter(|value| can_be_quoted(value))?;
        Some(if name == "id" && is_written(value) { format!("#{value}") } else { format!("[{name}=\"{value}\"]") })
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            NAMING.iter().filter(|it| is_written(self.get(it))).filter_map(|it| self.by(it)).collect();
        if self.tag == "iframe" {
            let address = self.get("src").split(['?', '#']).next().filter(|address| can_be_quoted(address));
            names.extend(
                address.map(|address| format!("iframe[src^=\"{address}\"]")).into_iter().chain(self.by("title")),
            );
        }
        names
    }

    fn kinds(&self) -> Vec<String> {
        let classes: Vec<_> = self.get("class").split_whitespace().filter_map(class_selector).take(3).collect();
        let together = (classes.len() > 1).then(|| classes.concat());
        let tag = (!PLAIN_TAGS.contains(&self.tag.as_str())).then(String::new);
        classes.into_iter().chain(together).chain(tag).map(|kind| format!("{}{kind}", self.tag)).collect()
    }

    /// Plain boxes side by side are only a layout.
    fn is_record(&self) -> bool {
        self.alike > 1 && (!self.get("class").is_empty() || matches!(self.tag.as_str(), "tr" | "li" | "article"))
    }

    /// For one of several rows or cards: what stays with its record when the list is in another order.
    fn keys(&self) -> Vec<String> {
        let link = (can_be_quoted(&self.link) && redact::text(&self.link) == self.link)
            .then(|| format!(":has(a[href=\"{}\"])", self.link));
        let is_key = |name: &&&str| !self.get(name).split(['-', '_']).any(is_hash) && !self.get(name).contains(':');
        let own = self.kinds().into_iter().next().unwrap_or_else(|| self.tag.clone());
        let keys = link.into_iter().chain(KEYS.iter().filter(is_key).filter_map(|name| self.by(name)));
        keys.filter(|_| self.is_record()).map(|key| format!("{own}{key}")).collect()
    }
}

/// In groups, the sturdiest first. Those of one group tend to fail together.
fn candidates(Path { levels, host }: &Path) -> Vec<Vec<String>> {
    let own = &levels[0];
    let marks = [own.names(), own.kinds()].concat();
    let steps = |up_to: usize, spell: fn(&Level) -> String| levels[..up_to].iter().rev().map(spell).collect::<String>();
    let down = |up_to| steps(up_to, |level| format!(" > {}:nth-of-type({})", level.tag, level.place));
    let by_mark = |at: usize, anchor: &String| {
        let marks = marks.iter().chain([&own.tag]).filter(|_| at > 0);
        marks.map(|mark| format!("{anchor} {mark}")).collect::<Vec<_>>()
    };
    let (mut keyed, mut labelled, mut anchored, mut placed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, level) in levels.iter().enumerate() {
        for key in level.keys() {
            keyed.extend(by_mark(at, &key).into_iter().chain([format!("{key}{}", down(at))]));
        }
        if host.is_none() && level.alike > 0 && can_be_quoted(&level.label) && level.label.contains(char::is_alphabetic)
        {
            let rest = steps(at, |level| format!("/{}[{}]", level.tag, level.place));
            labelled.push(format!("xpath=//{}[*[1][normalize-space()=\"{}\"]]{rest}", level.tag, level.label));
        }
        for anchor in [level.names(), level.kinds()].concat().iter().filter(|_| at > 0) {
            anchored.extend(by_mark(at, anchor));
            placed.push(format!("{anchor}{}", down(at)));
        }
    }
    let whole = if host.is_some() {
        format!(":host{}", down(levels.len()))
    } else {
        format!(":root{}", down(levels.len() - 1))
    };
    // A class that only one row has today may be on any of them tomorrow.
    let is_in_list = levels.iter().take(6).any(Level::is_record);
    let (by_record, by_kind) = (vec![keyed, labelled], vec![own.kinds(), anchored]);
    let middle = if is_in_list { [by_record, by_kind] } else { [by_kind, by_record] };
    [vec![own.names()], middle.concat(), vec![placed, vec![whole]]].concat()
}

fn joined(outer: &[String], inner: &[String]) -> Vec<String> {
    let nth = |all: &[String], at: usize| all.get(at).or(all.last()).cloned();
    (0..outer.len().max(inner.len())).filter_map(|at| Some([nth(outer, at)?, nth(inner, at)?].join(INSIDE))).collect()
}

/// A few that each match the element alone in its document, the sturdiest first. None if it has left the page.
pub fn in_document<'a>(tab: &'a Tab, document: &'a Document, id: NodeId) -> LocalBoxFuture<'a, Result<Vec<String>>> {
    async move {
        let Some(path) = tab.ask(document, PathOf { id }).await? else { return Ok(Vec::new()) };
        let hosts = match path.host {
            Some(host) => in_document(tab, document, host).await?,
            None => Vec::new(),
        };
        let start = hosts.first().map(|host| format!("{host}{INSIDE}")).unwrap_or_default();
        let groups = candidates(&path);
        let usable = groups.iter().flatten().filter(|own| own.len() <= MAX_CHARS || own.starts_with(':'));
        let selectors = usable.map(|own| format!("{start}{own}")).collect();
        let alone = tab.ask(document, MatchingAlone { id, selectors }).await?;
        let best = |group: Vec<String>| group.into_iter().find(|own| alone.contains(&format!("{start}{own}")));
        let own: Vec<_> = groups.into_iter().filter_map(best).take(MOST).collect();
        Ok(if path.host.is_some() { joined(&hosts, &own) } else { own })
    }
    .boxed_local()
}

/// As [`in_document`], from the top of the page through its frames.
pub async fn in_page(tab: &Tab, document: &Rc<Document>, id: NodeId) -> Result<Vec<String>> {
    let (mut selectors, mut inner) = (in_document(tab, document, id).await?, document.clone());
    while let Some(outer) = tab.parent_of(&inner) {
        let Some(owner) = outer.mirror.borrow().owner_of(&inner.frame) else { return Ok(Vec::new()) };
        selectors = joined(&in_document(tab, &outer, owner).await?, &selectors);
        inner = outer;
    }
    Ok(selectors)
}
