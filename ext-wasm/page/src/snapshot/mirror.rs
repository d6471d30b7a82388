//! The core's copy of one document, kept current by the collector's patches.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, Visitor};

use super::reuse::Watch;
use super::{Flags, Item, Key, Supplement};
use crate::page_messages;

pub type NodeId = u32;

/// A record of the collector's, read from a list in this order.
#[derive(Debug, Deserialize)]
pub(super) struct Node {
    pub id: NodeId,
    /// Equal for elements of the same tag and first class.
    pub shape: u32,
    pub flags: Flags,
    pub children: Vec<Child>,
    #[serde(default)]
    pub role: String,
    #[serde(default)]
    pub name: String,
    /// The collector's ordinal on arrival, and from then on the ref's number. Zero for none.
    #[serde(default)]
    pub reference: u32,
    #[serde(default)]
    pub extras: Option<Box<Extras>>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub(super) struct Extras {
    pub value: Option<String>,
    pub level: Option<u32>,
    pub url: Option<String>,
    /// The kind of an input whose role does not tell it.
    pub r#type: Option<String>,
    pub options: Option<Vec<String>>,
    /// The debugger's id of the frame that this element holds.
    pub frame: Option<String>,
    /// The name of an element that has no line of its own.
    pub label: Option<String>,
    /// Chrome's message on a field that is not valid.
    pub error: Option<String>,
    /// What its tooltip or its icon's class suggests, if it may have no name.
    pub hint: Option<String>,
    /// Its name without what sliders and icons add to it, if they do.
    pub brief: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Child {
    Text(String),
    /// Absent from the mirror while it is hidden.
    Element(NodeId),
}

// By hand, as an untagged enum would buffer every text of the page twice.
page_messages!(Extras);

impl<'de> Deserialize<'de> for Child {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrId;
        impl Visitor<'_> for TextOrId {
            type Value = Child;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a text or an id")
            }

            fn visit_str<E>(self, text: &str) -> Result<Child, E> {
                Ok(Child::Text(text.to_owned()))
            }

            fn visit_u64<E>(self, id: u64) -> Result<Child, E> {
                Ok(Child::Element(id as NodeId))
            }
        }
        deserializer.deserialize_any(TextOrId)
    }
}

#[derive(Debug, Deserialize)]
pub struct Patch {
    root: NodeId,
    pub(super) records: Vec<Node>,
    pub(super) removed: Vec<NodeId>,
}

pub(super) type Items = Rc<[Rc<Item>]>;

#[derive(Default)]
pub struct Mirror {
    document: u32,
    pub(super) root: NodeId,
    nodes: FxHashMap<NodeId, Rc<Node>>,
    parents: FxHashMap<NodeId, NodeId>,
    /// The elements that hold frames, by the frame's id.
    frames: HashMap<String, NodeId>,
    /// The outlines of those frames, by the element.
    pub(super) embedded: HashMap<NodeId, Items>,
    /// The outline under each element that starts a line of its own.
    pub(super) built: RefCell<FxHashMap<NodeId, Items>>,
    pub(super) supplements: HashMap<NodeId, Supplement>,
    /// Elements that count as absent.
    left_out: HashSet<NodeId>,
    watch: Watch,
    /// The element that an action is working on. Its row is expected to change.
    pub acted_on: Option<NodeId>,
}

impl Mirror {
    /// `document` sets its items' keys apart from those of other frames.
    pub fn new(document: u32) -> Self {
        Self { document, ..Self::default() }
    }

    /// How many elements it shows.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Its records as they are now. The copy shares them.
    pub fn frozen(&self) -> Self {
        Self { root: self.root, nodes: self.nodes.clone(), parents: self.parents.clone(), ..Self::new(self.document) }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.document);
    }

    /// `reference_of` numbers the collector's ordinals. Returns the refs that can no longer be trusted to mean what they
    /// were given for.
    pub fn apply(&mut self, patch: Patch, reference_of: impl Fn(u32) -> u32) -> Vec<u32> {
        let mut watch = std::mem::take(&mut self.watch);
        watch.before(self, &patch);
        self.root = patch.root;
        for id in patch.records.iter().map(|node| node.id).chain(patch.removed.iter().copied()) {
            self.forget_outline(id);
        }
        for id in &patch.removed {
            self.remove(*id);
            self.embedded.remove(id);
        }
        self.nodes.reserve(patch.records.len());
        self.parents.reserve(patch.records.len());
        for mut node in patch.records {
            node.reference = if node.reference == 0 { 0 } else { reference_of(node.reference) };
            let id = node.id;
            self.remove(id);
            self.parents.extend(node.element_ids().map(|child| (child, id)));
            self.frames.extend(node.extras.as_ref().and_then(|extras| extras.frame.clone()).map(|frame| (frame, id)));
            self.nodes.insert(id, Rc::new(node));
        }
        self.frames.retain(|_, owner| self.nodes.contains_key(owner));
        let ended = watch.after(self);
        self.watch = watch;
        ended
    }

    fn remove(&mut self, id: NodeId) {
        let Some(node) = self.nodes.remove(&id) else { return };
        for child in node.element_ids() {
            if self.parents.get(&child) == Some(&id) {
                self.parents.remove(&child);
            }
        }
    }

    pub(super) fn forget_outline(&self, id: NodeId) {
        let mut built = self.built.borrow_mut();
        if !built.is_empty() {
            self.lineage(id).for_each(|id| drop(built.remove(&id)));
        }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(|node| &**node)
    }

    /// Whether it has a record.
    pub fn has(&self, id: NodeId) -> bool {
        self.nodes.contains_key(&id)
    }

    /// Whether it is in the document, shown or not.
    pub fn lists(&self, id: NodeId) -> bool {
        id == self.root || self.parents.contains_key(&id)
    }

    /// The element, then its ancestors.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |id| self.parents.get(id).copied())
    }

    pub(super) fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(&id).filter(|_| !self.left_out.contains(&id)).map(|node| &**node)
    }

    /// From now on the outline is as if the element were not there.
    pub fn leave_out(&mut self, id: NodeId) {
        self.left_out.insert(id);
        self.forget_outline(id);
    }

    pub fn take_back_left_out(&mut self) {
        std::mem::take(&mut self.left_out).into_iter().for_each(|id| self.forget_outline(id));
    }

    pub(super) fn elements_in<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        node.element_ids().filter_map(|id| self.node(id))
    }

    pub fn key(&self, node: NodeId) -> Key {
        Key { document: self.document, node }
    }

    /// The element that shows a frame, if it is in sight.
    pub fn owner_of(&self, frame: &str) -> Option<NodeId> {
        self.frames
            .get(frame)
            .copied()
            .filter(|id| self.node(*id).is_some_and(|node| !node.flags.has(Flags::CONCEALED)))
    }

    pub fn embed(&mut self, owner: NodeId, outline: Rc<[Rc<Item>]>) {
        if !self.embedded.get(&owner).is_some_and(|known| Rc::ptr_eq(known, &outline)) {
            self.embedded.insert(owner, outline);
            self.forget_outline(owner);
        }
    }

    pub fn outline(&self) -> Rc<[Rc<Item>]> {
        self.outline_of(self.root)
    }

    pub fn outline_of(&self, id: NodeId) -> Rc<[Rc<Item>]> {
        self.node(id).map_or_else(Rc::default, |node| self.items(node))
    }

    /// The element's own line, if it has one.
    pub fn item(&self, id: NodeId) -> Option<Rc<Item>> {
        self.outline_of(id).first().filter(|item| item.key.node == id && !item.is_text()).cloned()
    }
}

impl Node {
    fn element_ids(&self) -> impl Iterator<Item = NodeId> {
        self.children.iter().filter_map(|child| match child {
            Child::Element(id) => Some(*id),
            Child::Text(_) => None,
        })
    }
}
