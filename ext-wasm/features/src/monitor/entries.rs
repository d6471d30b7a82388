//! The items of a list, such as jobs or tickets, each known by its link or else by its words.

use std::collections::{HashMap, HashSet};

use tabroost_base::text::{collapse, shorten};
use tabroost_privacy::redact;

use super::content::digest;
use super::prices::is_aside;
use super::{addresses, ages};
use crate::content::{Node, tables};

/// Of one monitor. The longest gone are forgotten first.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: u64,
    pub title: String,
    pub link: Option<String>,
    pub text: String,
}

impl Entry {
    pub fn new(identity: &str, title: &str, link: Option<&str>, text: &str) -> Self {
        let shown = |text: &str, most| shorten(&redact::text(&collapse(text)), most);
        Self {
            key: digest(identity),
            title: shown(title, 200),
            link: link.map(|link| shown(link, 2000)),
            text: shown(text, 1000),
        }
    }
}

/// With its words. A pager's numbers and arrows are none.
fn link_of(node: Node) -> Option<(String, String)> {
    let words = node.label();
    let address =
        addresses::cleaned(node.href()?, false).filter(|_| words.chars().filter(|c| c.is_alphabetic()).count() > 1)?;
    Some((address.into(), words))
}

fn of_rows(rows: &[Node]) -> Vec<Entry> {
    let links: Vec<Vec<_>> = rows.iter().map(|row| row.subtree().filter_map(link_of).collect()).collect();
    let mut rows_with: HashMap<&str, usize> = HashMap::new();
    for own in &links {
        own.iter()
            .map(|(address, _)| address.as_str())
            .collect::<HashSet<_>>()
            .into_iter()
            .for_each(|address| *rows_with.entry(address).or_default() += 1);
    }
    let entry = |(row, links): (&Node, &Vec<(String, String)>)| {
        let heading = row.subtree().find(|node| node.heading_level().is_some()).map(Node::text);
        // A category's or an author's link may be in other rows too. The item's own is its heading, or else the longest.
        let own = links.iter().filter(|(address, _)| rows_with[address.as_str()] == 1 && !address.ends_with('#'));
        let link =
            own.rev().max_by_key(|(_, words)| (heading.as_ref().is_some_and(|it| words.contains(it)), words.len()));
        let texts = row.subtree().filter(|node| node.is_text()).map(|node| ages::masked(&node.text(), ""));
        let title = heading.or(link.map(|(_, words)| words.clone())).or(texts.rev().max_by_key(String::len))?;
        let address = link.map(|(address, _)| address.as_str());
        Some(Entry::new(address.unwrap_or(&title), &title, address, &row.text())).filter(|_| !title.is_empty())
    };
    rows.iter().zip(&links).filter_map(entry).collect()
}

/// The rows of every list in it, and each link outside those, as a list of one item does not look like a list.
fn of_part(root: Node, is_page: bool) -> Vec<Entry> {
    let is_own = |node: Node| !is_page || ![node].into_iter().chain(node.ancestors()).any(is_aside);
    let mut lists: Vec<Vec<Node>> = Vec::new();
    for rows in tables::detect(root).iter().filter(|list| is_own(list.node)).map(tables::Candidate::row_nodes) {
        let overlaps = |row: &Node| lists.iter().flatten().any(|known| known.contains(*row) || row.contains(*known));
        if !rows.iter().any(overlaps) {
            lists.push(rows);
        }
    }
    let is_loose = |node: &Node| !lists.iter().flatten().any(|row| row.contains(*node)) && is_own(*node);
    let is_item = |node: Node| matches!(node.tag(), "li" | "article") || node.href().is_some();
    let loose: Vec<_> = root.outermost(is_item).into_iter().filter(is_loose).collect();
    let loose = loose.into_iter().filter(|node| {
        !lists.iter().flatten().any(|row| node.contains(*row)) && (node.href().is_none() || link_of(*node).is_some())
    });
    lists.iter().flat_map(|rows| of_rows(rows)).chain(of_rows(&loose.collect::<Vec<_>>())).collect()
}

/// Where a selector matches several elements, or one that holds no list, each is an item.
pub fn entries_in(roots: &[Node], is_page: bool) -> Vec<Entry> {
    let is_item = |root: Node| matches!(root.tag(), "li" | "tr" | "article" | "a");
    match roots {
        [root] if is_page || !is_item(*root) => of_part(*root, is_page),
        rows => of_rows(rows),
    }
}

/// Those that every read has and that were never seen. What only some have is an advertisement.
pub fn fresh<'a>(reads: &[&'a [Entry]], seen: &[u64]) -> Vec<&'a Entry> {
    let mut known: HashSet<_> = seen.iter().copied().collect();
    let Some((last, earlier)) = reads.split_last() else { return Vec::new() };
    let is_steady = |entry: &&Entry| earlier.iter().all(|read| read.iter().any(|other| other.key == entry.key));
    last.iter().filter(|entry| known.insert(entry.key)).filter(is_steady).collect()
}

/// Puts the keys at the end, so that what is still listed is never forgotten.
pub fn remember(seen: &mut Vec<u64>, keys: impl IntoIterator<Item = u64>) {
    let keys: std::collections::BTreeSet<_> = keys.into_iter().collect();
    seen.retain(|key| !keys.contains(key));
    seen.extend(keys);
    seen.drain(..seen.len().saturating_sub(MOST_REMEMBERED));
}
