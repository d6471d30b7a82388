//! Notices when a page reuses a row's elements for another row, as virtual and index-keyed lists do.
//!
//! A row is known by the first text that sets it apart from its neighbours. When that text is gone, the row is another,
//! and its refs must end. Its other cells, such as a status or a price, may change freely.

use std::collections::HashMap;

use tabroost_base::text::{collapse, without_numbers};

use super::item::is_control;
use super::mirror::{Child, Node};
use super::{Mirror, NodeId, Patch};

/// How far above a change its row may be, and how many elements a row may have.
const MAX_LEVELS: usize = 10;
const MAX_ELEMENTS: usize = 200;
const NEIGHBOURS_EACH_SIDE: usize = 2;
/// Rows that are out of the page are remembered, as a list may bring them back with other content. One that is forgotten
/// could come back unnoticed, so its refs end.
const MAX_ABSENT: usize = 5000;
/// They are remembered for this many later removals, and up to twice as many, so that they are forgotten in batches.
const KEPT_REMOVALS: u32 = 50;

#[derive(Default)]
struct Content {
    texts: Vec<String>,
    /// The elements that have refs, with those refs.
    refs: Vec<(NodeId, u32)>,
    roles: Vec<String>,
}

struct Identity {
    marks: Vec<Mark>,
    refs: Vec<(NodeId, u32)>,
    /// The row is one control and its label, which may well change: "Play", "Pause".
    is_lone_label: bool,
    neighbours: Vec<String>,
}

enum Mark {
    Exact(String),
    /// The words alone set the row apart, so a count in them may change.
    Wording(String),
}

#[derive(Default)]
pub(super) struct Watch {
    /// Each with the count of `removals` at which it was noted.
    rows: HashMap<NodeId, (Identity, u32)>,
    /// Patches that have removed something.
    removals: u32,
}

impl Watch {
    /// Notes what the rows that `patch` touches are now.
    pub fn before(&mut self, mirror: &Mirror, patch: &Patch) {
        let rewritten = patch
            .records
            .iter()
            .filter(|new| mirror.node(new.id).is_some_and(|old| old.children != new.children || old.name != new.name));
        let mut reader = Reader { mirror, contents: HashMap::new(), siblings: HashMap::new() };
        let mut looked_at = std::collections::HashSet::new();
        self.removals += u32::from(!patch.removed.is_empty());
        for id in rewritten.map(|node| node.id).chain(patch.removed.iter().copied().take(MAX_ABSENT)) {
            for id in mirror.lineage(id).take(MAX_LEVELS).take_while(|id| looked_at.insert(*id)) {
                self.rows.extend(reader.identity(id).map(|identity| (id, (identity, self.removals))));
            }
        }
    }

    /// The refs that have to end, as their row shows something else or is forgotten.
    pub fn after(&mut self, mirror: &Mirror) -> Vec<u32> {
        let age = |noted: &u32| self.removals - noted;
        let oldest_kept = match self.rows.values().map(|(_, noted)| age(noted)).max() {
            _ if self.rows.len() > MAX_ABSENT => 0,
            Some(oldest) if oldest >= 2 * KEPT_REMOVALS => KEPT_REMOVALS,
            _ => u32::MAX,
        };
        let mut ended = Vec::new();
        self.rows.retain(|id, (identity, noted)| {
            let refs = identity.refs.iter().map(|(id, reference)| (mirror.node(*id), *reference));
            let Some(node) = mirror.node(*id) else {
                let is_kept = age(noted) <= oldest_kept;
                ended.extend(refs.filter(|(node, _)| !is_kept && node.is_none()).map(|(_, reference)| reference));
                return is_kept;
            };
            // A row that is empty for the moment is judged once it is filled again.
            let Some(content) = read(mirror, node).filter(|content| !content.texts.is_empty()) else {
                *noted = self.removals;
                return true;
            };
            if identity.is_lost(&content.texts) {
                let held = refs.filter(|(node, reference)| node.is_none_or(|node| node.reference == *reference));
                ended.extend(held.map(|(_, reference)| reference));
            }
            false
        });
        ended.sort();
        ended.dedup();
        ended
    }
}

impl Identity {
    fn is_lost(&self, texts: &[String]) -> bool {
        let is_present = |mark: &Mark| match mark {
            Mark::Exact(text) => texts.contains(text),
            Mark::Wording(words) => texts.iter().any(|text| without_numbers(text) == *words),
        };
        let has_moved_here = texts.first().is_some_and(|text| self.neighbours.contains(text));
        let is_numbered = self
            .marks
            .iter()
            .any(|mark| matches!(mark, Mark::Exact(text) if text.contains(|c: char| c.is_ascii_digit())));
        !self.marks.iter().all(is_present) && (!self.is_lone_label || has_moved_here || is_numbered)
    }
}

/// `None` if the element is too large to be a row.
fn read(mirror: &Mirror, node: &Node) -> Option<Content> {
    fn add(mirror: &Mirror, node: &Node, content: &mut Content, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        if node.reference != 0 {
            content.refs.push((node.id, node.reference));
            content.roles.push(node.role.clone());
        }
        content.texts.extend(Some(collapse(&node.name)).filter(|name| !name.is_empty()));
        for child in &node.children {
            match child {
                Child::Text(text) => content.texts.extend(Some(collapse(text)).filter(|text| !text.is_empty())),
                Child::Element(id) => mirror.node(*id).map_or(Some(()), |child| add(mirror, child, content, budget))?,
            }
        }
        Some(())
    }
    let mut content = Content::default();
    add(mirror, node, &mut content, &mut { MAX_ELEMENTS }).map(|()| content)
}

fn tells_time(text: &str) -> bool {
    let words = without_numbers(&text.to_lowercase());
    words.ends_with(" ago") || words == "just now" || words == "#:#:#"
}

/// Reads rows of the mirror as it is before a patch, each only once.
struct Reader<'a> {
    mirror: &'a Mirror,
    contents: HashMap<NodeId, Option<std::rc::Rc<Content>>>,
    /// For each parent, its children and where each stands.
    siblings: HashMap<NodeId, (Vec<&'a Node>, HashMap<NodeId, usize>)>,
}

impl<'a> Reader<'a> {
    fn content(&mut self, node: &Node) -> Option<std::rc::Rc<Content>> {
        self.contents.entry(node.id).or_insert_with(|| read(self.mirror, node).map(Into::into)).clone()
    }

    fn neighbours(&mut self, node: &Node) -> Vec<&'a Node> {
        let mirror = self.mirror;
        let Some(parent) = mirror.lineage(node.id).nth(1).and_then(|id| mirror.node(id)) else { return Vec::new() };
        let (all, places) = self.siblings.entry(parent.id).or_insert_with(|| {
            let all: Vec<_> = mirror.elements_in(parent).collect();
            let places = all.iter().enumerate().map(|(place, node)| (node.id, place)).collect();
            (all, places)
        });
        let place = places.get(&node.id).copied().unwrap_or_default();
        let near = all.iter().take(place + NEIGHBOURS_EACH_SIDE + 1).skip(place.saturating_sub(NEIGHBOURS_EACH_SIDE));
        near.filter(|other| other.id != node.id && other.role == node.role).copied().collect()
    }

    /// `None` unless the element is a row with refs in it: by its role, or by being built like a neighbour.
    fn identity(&mut self, id: NodeId) -> Option<Identity> {
        let mirror = self.mirror;
        let node = mirror.node(id)?;
        let content = self.content(node).filter(|content| !content.refs.is_empty())?;
        let is_row = matches!(node.role.as_str(), "row" | "listitem" | "option" | "treeitem" | "article");
        let build = |node: &Node| (node.shape, mirror.elements_in(node).next().map(|first| first.shape));
        let mut neighbours = Vec::new();
        for other in self.neighbours(node) {
            let is_alike = |theirs: &std::rc::Rc<Content>| {
                is_row || (build(other) == build(node) && theirs.roles == content.roles)
            };
            neighbours.extend(self.content(other).filter(is_alike));
        }
        if !is_row && (neighbours.is_empty() || node.role.ends_with("cell")) {
            return None;
        }

        let neighbours: Vec<String> = neighbours.iter().flat_map(|other| other.texts.iter().cloned()).collect();
        let is_acted_on = mirror.acted_on.is_some_and(|target| mirror.lineage(target).any(|above| above == id));
        let has_letters = |text: &&String| text.contains(char::is_alphabetic);
        let telling = || content.texts.iter().filter(|text| !neighbours.contains(text) && !tells_time(text));
        // A leading number may be a position that stays, or a quantity that the action itself changes.
        let first = telling().next().filter(|text| !has_letters(text));
        let first = first.filter(|_| !is_acted_on || telling().find(has_letters).is_none());
        let mark = |text: &String| {
            let words = without_numbers(text);
            let is_enough = neighbours.iter().all(|other| without_numbers(other) != words)
                && (is_acted_on || !neighbours.is_empty());
            if is_enough && has_letters(&text) { Mark::Wording(words) } else { Mark::Exact(text.clone()) }
        };
        let marks = first.into_iter().chain(telling().find(has_letters)).map(mark).collect();
        let is_list_entry = matches!(node.role.as_str(), "option" | "treeitem");
        let is_lone_label =
            content.texts.len() == 1 && !is_list_entry && content.roles.iter().all(|role| is_control(role));
        Some(Identity { marks, refs: content.refs.clone(), is_lone_label, neighbours })
    }
}
