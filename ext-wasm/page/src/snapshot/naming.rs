//! What to call any element of the mirror. It has the name on its line in the outline. One that the outline leaves
//! nameless goes by the text that the outline shows for it: its first line, or for a field its caption.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;

use tabroost_base::text::collapse;

use super::mirror::{Child, Node};
use super::{Flags, Mirror, NodeId, is_control, is_field};

const MAX_TEXT: usize = 200;
/// A longer text before a field is prose, unless it is a `<label>`.
const MAX_CAPTION: usize = 40;
const CAPTION_LEVELS: usize = 3;
/// A heading governs this many of the elements that follow it.
const HEADING_REACH: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Called {
    /// `generic` if it has none.
    pub role: String,
    pub name: String,
    /// Whether the outline has a line with this role and name.
    pub is_listed: bool,
    /// What a person reads on it, where that is not its name: no author has named it, or a slider or an icon is part of
    /// the name. Empty if it shows no words.
    pub alias: Option<String>,
}

/// A role that only says how text is laid out, which a redesign changes freely.
pub fn is_plain(role: &str) -> bool {
    !is_control(role) && !matches!(role, "table" | "grid" | "status" | "alert" | "heading")
}

pub(super) enum Piece<'a> {
    Text {
        text: &'a str,
        is_concealed: bool,
    },
    /// Where an element starts or ends, with the space that it leaves there.
    Edge(&'static str),
    /// An element that is not shown.
    Hidden(NodeId),
}

/// Where an element is among its parent's children.
#[derive(Clone, Copy)]
pub(super) struct Place {
    index: usize,
    /// The nearest heading among those before it.
    pub heading: Option<NodeId>,
}

/// Reads a mirror's elements. It goes through each list of siblings once, so that a long table costs linear time.
pub struct Elements<'a> {
    pub(super) mirror: &'a Mirror,
    places: RefCell<HashMap<NodeId, Place>>,
    /// By table.
    pub(super) headers: RefCell<HashMap<NodeId, Vec<String>>>,
}

pub(super) fn tidy(text: &str) -> String {
    let mut text = collapse(text);
    text.truncate(text.char_indices().nth(MAX_TEXT).map_or(text.len(), |(at, _)| at));
    text
}

fn or_else(text: String, other: impl FnOnce() -> String) -> String {
    if text.is_empty() { other() } else { text }
}

impl Node {
    fn given_name(&self) -> &str {
        self.extras.as_ref().and_then(|extras| extras.label.as_deref()).unwrap_or(&self.name)
    }

    /// Not a tooltip or a placeholder.
    pub(super) fn authored_name(&self) -> &str {
        if self.flags.has(Flags::WEAK_NAME) { "" } else { self.given_name() }
    }

    pub(super) fn value(&self) -> &str {
        self.extras.as_ref().and_then(|extras| extras.value.as_deref()).unwrap_or_default()
    }

    /// Without the text that a style sheet puts around it.
    fn content(&self) -> &[Child] {
        let end = self.children.len().saturating_sub(self.flags.has(Flags::TEXT_AFTER).into());
        self.children.get(self.flags.has(Flags::TEXT_BEFORE).into()..end).unwrap_or_default()
    }
}

impl<'a> Elements<'a> {
    pub fn new(mirror: &'a Mirror) -> Self {
        Self { mirror, places: RefCell::default(), headers: RefCell::default() }
    }

    /// The element, then its ancestors.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.mirror.lineage(id)
    }

    /// Those whose role passes `test`, in reading order. The plain parts of a button or a link do not count.
    pub fn with_role(&self, test: impl Fn(&str) -> bool) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut waiting: Vec<_> = self.mirror.node(self.mirror.root).map(|root| (root, false)).into_iter().collect();
        while let Some((node, is_part)) = waiting.pop() {
            let role = if node.role.is_empty() { "generic" } else { &node.role };
            if test(role) && !(is_part && is_plain(role)) {
                found.push(node.id);
            }
            let (from, is_whole) = (waiting.len(), is_part || matches!(role, "button" | "link"));
            waiting.extend(self.mirror.elements_in(node).map(|child| (child, is_whole)));
            waiting[from..].reverse();
        }
        found
    }

    /// `None` if the mirror lacks it.
    pub fn called(&self, id: NodeId) -> Option<Called> {
        let node = self.mirror.node(id)?;
        let role = if node.role.is_empty() { "generic" } else { &node.role }.to_owned();
        let item = node.has_own_line().then(|| self.mirror.item(id)).flatten();
        let (mut listed, given) = (item.map(|item| tidy(&item.name)).unwrap_or_default(), tidy(node.given_name()));
        if !node.authored_name().is_empty() {
            let caption = || if is_field(&role) { self.caption(id).0 } else { String::new() };
            let brief = node.extras.as_ref().and_then(|extras| extras.brief.as_deref());
            let alias = brief.map(|brief| or_else(tidy(brief), caption));
            return Some(Called { role, name: given, is_listed: !listed.is_empty(), alias });
        }
        let (shown, read) = if is_field(&role) {
            let (caption, is_label) = self.caption(id);
            let read = if is_label {
                or_else(caption.clone(), || given.clone())
            } else {
                or_else(given.clone(), || caption.clone())
            };
            (or_else(given, || caption), read)
        } else if is_control(&role) {
            let read = or_else(self.words_on(node), || given);
            (read.clone(), read)
        } else if matches!(role.as_str(), "table" | "grid") {
            (given, String::new())
        } else {
            let line = self.first_line(node, true);
            // A tooltip on a text tends to say what a click does, and the text which one it is.
            if is_plain(&role) && !line.is_empty() && listed == given && line != given {
                listed.clear();
            }
            let read = or_else(line, || given);
            (or_else(self.first_line(node, false), || read.clone()), read)
        };
        let (is_listed, name) = (!listed.is_empty(), or_else(listed, || shown));
        Some(Called { role, alias: (read != name).then_some(read), name, is_listed })
    }

    /// The texts under an element in reading order. A picture counts as its name.
    pub(super) fn pieces(
        &self,
        node: &'a Node,
        skips: &dyn Fn(&Node) -> bool,
        take: &mut dyn FnMut(Piece<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let text_of = |node: &Node, text: &'a str| Piece::Text {
            text,
            is_concealed: node.flags.has(Flags::CONCEALED | Flags::TEXT_CONCEALED),
        };
        if node.flags.has(Flags::EDITOR) {
            return take(text_of(node, node.value()));
        }
        for child in node.content() {
            let child = match child {
                Child::Text(text) => {
                    take(text_of(node, text))?;
                    continue;
                }
                Child::Element(id) => *id,
            };
            let Some(child) = self.mirror.node(child) else {
                take(Piece::Hidden(child))?;
                continue;
            };
            let (is_skipped, is_picture) = (skips(child), child.role == "img" && !child.authored_name().is_empty());
            let gap = match child.flags {
                flags if flags.has(Flags::BLOCK) => "\n",
                flags if flags.has(Flags::SPACED) || is_skipped || is_picture => " ",
                _ => "",
            };
            take(Piece::Edge(gap))?;
            if !is_skipped {
                if is_picture { take(text_of(child, &child.name))? } else { self.pieces(child, skips, take)? }
            }
            take(Piece::Edge(gap))?;
        }
        ControlFlow::Continue(())
    }

    /// Without the controls in it.
    pub(super) fn first_line(&self, node: &'a Node, even_concealed: bool) -> String {
        let mut line = String::new();
        let _ = self.pieces(node, &|inner| is_control(&inner.role), &mut |piece| {
            match piece {
                Piece::Edge("\n") if !line.is_empty() => return ControlFlow::Break(()),
                Piece::Text { is_concealed: true, .. } if !even_concealed => {}
                Piece::Hidden(_) => {}
                Piece::Text { text, .. } | Piece::Edge(text) => {
                    line.push_str(if line.is_empty() { text.trim_start() } else { text });
                }
            }
            if line.len() > 10 * MAX_TEXT { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        tidy(&line)
    }

    /// A control's own text, without what its parts are labelled and what pops up from it.
    fn words_on(&self, control: &'a Node) -> String {
        let skips = |inner: &Node| {
            inner.flags.has(Flags::UNSPOKEN)
                || is_control(&inner.role)
                || matches!(&*inner.role, "menu" | "group" | "tooltip")
        };
        let mut words = String::new();
        let _ = self.pieces(control, &skips, &mut |piece| {
            if let Piece::Text { text, .. } | Piece::Edge(text) = piece {
                words.push_str(text);
            }
            ControlFlow::Continue(())
        });
        tidy(&words)
    }

    /// The short text just before an element, as a term is before its definition.
    pub fn text_before(&self, id: NodeId) -> String {
        self.caption(id).0
    }

    /// A control's words without a number that is an element of its own, as a badge is. `None` if it has none.
    pub fn without_badge(&self, id: NodeId) -> Option<String> {
        let (control, has_badge) = (self.mirror.node(id)?, std::cell::Cell::new(false));
        let is_badge = |inner: &Node| {
            let is = self.first_line(inner, true).trim_end_matches('+').parse::<u32>().is_ok();
            has_badge.set(has_badge.get() || is);
            is
        };
        let mut words = String::new();
        let _ = self.pieces(control, &is_badge, &mut |piece| {
            if let Piece::Text { text, .. } | Piece::Edge(text) = piece {
                words.push_str(text);
            }
            ControlFlow::Continue(())
        });
        has_badge.get().then(|| tidy(&words))
    }

    /// The text before a field that a person takes for its label, and whether it is a `<label>`.
    pub(super) fn caption(&self, field: NodeId) -> (String, bool) {
        let before = self.lineage(field).take(CAPTION_LEVELS).find_map(|at| {
            self.siblings_before(at).iter().rev().find_map(|child| match child {
                Child::Element(id) => Some(*id),
                Child::Text(_) => None,
            })
        });
        let takes_input = |node: &Node| is_field(&node.role) || matches!(&*node.role, "checkbox" | "radio");
        let before = before
            .and_then(|id| self.mirror.node(id))
            .filter(|node| !is_control(&node.role) && self.first_in(node, &takes_input).is_none());
        let line = before.map(|node| self.first_line(node, true)).unwrap_or_default();
        if !line.is_empty() && before.is_some_and(|node| node.flags.has(Flags::CAPTION)) {
            return (line, true);
        }
        let inline = match self.siblings_before(field).last() {
            Some(Child::Text(text)) => tidy(text),
            _ => String::new(),
        };
        (or_else(inline, || if line.chars().count() <= MAX_CAPTION { line } else { String::new() }), false)
    }

    /// The first that passes `test`, starting with this one.
    pub(super) fn first_in(&self, node: &'a Node, test: &dyn Fn(&Node) -> bool) -> Option<&'a Node> {
        if test(node) { Some(node) } else { self.mirror.elements_in(node).find_map(|child| self.first_in(child, test)) }
    }

    fn parent(&self, id: NodeId) -> Option<&'a Node> {
        self.mirror.node(self.lineage(id).nth(1)?)
    }

    fn siblings_before(&self, id: NodeId) -> &'a [Child] {
        self.parent(id).zip(self.place(id)).map_or(&[], |(parent, place)| &parent.children[..place.index])
    }

    pub(super) fn place(&self, id: NodeId) -> Option<Place> {
        let mut places = self.places.borrow_mut();
        if let Some(place) = places.get(&id) {
            return Some(*place);
        }
        let is_heading = |node: &Node| node.role == "heading";
        let (mut heading, mut since) = (None, 0);
        for (index, child) in self.parent(id)?.children.iter().enumerate() {
            let Child::Element(child) = child else { continue };
            since += 1;
            places.insert(*child, Place { index, heading: heading.filter(|_| since <= HEADING_REACH) });
            let opens = self.mirror.node(*child).filter(|node| is_heading(node) || node.flags.has(Flags::HEADER));
            if let Some(found) = opens.and_then(|node| self.first_in(node, &is_heading)) {
                (heading, since) = (Some(found.id), 0);
            }
        }
        places.get(&id).copied()
    }
}
