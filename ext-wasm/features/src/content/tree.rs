//! The visible part of a page, through shadow roots and frames, in reading order.

use serde::Deserialize;
use tabroost_base::text::collapse;
use tabroost_page::page_flags;
use tabroost_page::snapshot::NodeId;

page_flags! {
    "ContentFlag" u8 {
        BLOCK = 0,
        PREFORMATTED = 1,
        /// It matches the selector that was asked about.
        MARKED = 2,
        /// Its own text has a line through it.
        STRUCK = 3,
        /// Its own text is code, whose indentation counts.
        CODE = 4,
    }
}

/// A node as the collector sends it, with its depth. One without an id is a text.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Record {
    pub depth: usize,
    /// The tag, or the text.
    pub name: String,
    #[serde(default)]
    pub id: NodeId,
    #[serde(default)]
    pub flags: u8,
    #[serde(default)]
    pub attributes: Vec<(String, String)>,
    /// x, y, width and height.
    #[serde(default)]
    pub rect: [i32; 4],
    /// Which of the documents read it is in.
    #[serde(skip)]
    pub document: usize,
}

#[derive(Debug)]
pub struct Tree {
    records: Vec<Record>,
    /// For each node its parent, and the first node that follows its subtree.
    links: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    /// Its place in reading order.
    pub at: usize,
}

impl Tree {
    /// The first record is the root.
    pub fn new(mut records: Vec<Record>) -> Self {
        if records.is_empty() {
            records.push(Record { name: "html".to_owned(), id: 1, flags: BLOCK, ..Record::default() });
        }
        let mut links = vec![(0, records.len()); records.len()];
        let mut open = vec![0];
        for (at, record) in records.iter().enumerate().skip(1) {
            while let Some(closed) = open.pop_if(|last| *last > 0 && records[*last].depth >= record.depth) {
                links[closed].1 = at;
            }
            links[at].0 = open[open.len() - 1];
            open.push(at);
        }
        Self { records, links }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, at: usize) -> Node<'_> {
        Node { tree: self, at }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.root().subtree()
    }

    /// A copy without the subtrees that `keeps` refuses.
    pub(crate) fn pruned(&self, keeps: impl Fn(Node) -> bool) -> Self {
        let (mut records, mut at) = (vec![self.records[0].clone()], 1);
        while at < self.records.len() {
            if keeps(self.node(at)) {
                records.push(self.records[at].clone());
                at += 1;
            } else {
                at = self.links[at].1;
            }
        }
        Self::new(records)
    }
}

impl<'a> Node<'a> {
    pub fn record(self) -> &'a Record {
        &self.tree.records[self.at]
    }

    /// Empty for a text.
    pub fn tag(self) -> &'a str {
        if self.is_text() { "" } else { &self.record().name }
    }

    pub fn is_text(self) -> bool {
        self.record().id == 0
    }

    pub fn has(self, flag: u8) -> bool {
        self.record().flags & flag != 0
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.record().attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it is not there.
    pub fn get(self, name: &str) -> &'a str {
        self.attribute(name).unwrap_or_default()
    }

    pub fn number(self, name: &str) -> Option<usize> {
        self.attribute(name)?.trim().parse().ok()
    }

    pub fn role(self) -> &'a str {
        self.get("role").split_whitespace().next().unwrap_or_default()
    }

    pub fn href(self) -> Option<&'a str> {
        self.attribute("href").filter(|_| self.tag() == "a")
    }

    /// A lazy picture's real address is in `data-src`.
    pub fn source(self) -> Option<&'a str> {
        self.attribute("data-src").or(self.attribute("src")).filter(|_| self.tag() == "img")
    }

    pub(crate) fn heading_level(self) -> Option<usize> {
        match self.tag().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => (self.role() == "heading").then(|| self.number("aria-level").unwrap_or(2).clamp(1, 6)),
        }
    }

    pub fn end(self) -> usize {
        self.tree.links[self.at].1
    }

    pub fn contains(self, other: Node) -> bool {
        (self.at..self.end()).contains(&other.at)
    }

    pub fn parent(self) -> Option<Self> {
        (self.at > 0).then(|| self.tree.node(self.tree.links[self.at].0))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |at: usize| (at < self.end()).then(|| self.tree.node(at));
        std::iter::successors(within(self.at + 1), move |child| within(child.end()))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| !child.is_text())
    }

    /// Itself, then all that is in it.
    pub(crate) fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.at..self.end()).map(move |at| self.tree.node(at))
    }

    /// The outermost nodes in it that fit.
    pub fn outermost(self, fits: impl Fn(Self) -> bool) -> Vec<Self> {
        let (mut found, mut at) = (Vec::new(), self.at + 1);
        while at < self.end() {
            let node = self.tree.node(at);
            at += 1;
            if fits(node) {
                found.push(node);
                at = node.end();
            }
        }
        found
    }

    /// Its text on one line.
    pub fn text(self) -> String {
        collapse(&self.raw_text())
    }

    /// With its white space, and a line break around each block.
    pub(crate) fn raw_text(self) -> String {
        let mut text = String::new();
        self.push_text(&mut text);
        text
    }

    fn push_text(self, text: &mut String) {
        let break_line = |text: &mut String| {
            if self.has(BLOCK) && !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
        };
        match self.tag() {
            "" => text.push_str(&self.record().name),
            "br" => text.push('\n'),
            _ => {
                break_line(text);
                self.children().for_each(|child| child.push_text(text));
                break_line(text);
            }
        }
    }

    /// Its text, else what stands in for that: a label, a field's value, a picture's description.
    pub fn label(self) -> String {
        let text = self.text();
        let names = ["checked", "value", "aria-label", "alt", "title"];
        let stand_in = |node: Self| names.iter().map(|name| node.get(name)).find(|value| !value.is_empty());
        if text.is_empty() { self.subtree().find_map(stand_in).map(collapse).unwrap_or_default() } else { text }
    }

    /// The words of its classes and id, in lower case: `shareBar top-nav` has share, bar, top and nav.
    pub(crate) fn name_words(self) -> Vec<String> {
        [self.get("class"), self.get("id")].into_iter().flat_map(words).collect()
    }
}

/// The words of a name in any style, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
