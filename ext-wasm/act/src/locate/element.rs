//! An element that was found, and how it is named to the caller.

use std::rc::Rc;

use serde::Deserialize;
use tabroost_cdp::{dom, runtime};
use tabroost_page::page_functions;
use tabroost_page::scripts::Object;
use tabroost_page::snapshot::{Item, Key, NodeId};
use tabroost_page::tab::Document;
use tabroost_protocol::Result;

use super::matching::Match;

#[derive(Clone)]
pub struct Element {
    pub document: Rc<Document>,
    pub id: NodeId,
    /// Its line in the snapshot, if it has one.
    pub item: Option<Rc<Item>>,
    /// For a sentence: `button "Pay"`.
    pub label: String,
    pub visible: bool,
    /// For a list of candidates: its line, and the row that it is in.
    pub(super) listing: String,
}

/// An element as the collector reports it.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Found {
    id: NodeId,
    /// Nearest first.
    pub(super) ancestors: Vec<NodeId>,
    tag: String,
    visible: bool,
}

page_functions! {
    Collector;
    /// Null if the selector is malformed.
    "query" => pub Query { selector: String } -> Option<Vec<Found>>;
    "narrowTo" => pub NarrowTo { id: NodeId, text: String } -> Vec<Found>;
    "describeElement" => pub DescribeElement { id: NodeId } -> Option<Found>;
    "atOrdinal" => pub AtOrdinal { ordinal: u32 } -> Option<Found>;
    "atPoint" => pub AtPoint { x: f64, y: f64 } -> Option<Found>;
    /// The control of a caption that says `text`, or a group of radio buttons or segments itself.
    "controlNamedBy" => pub(super) ControlNamedBy { id: NodeId, text: String } -> Option<Found>;
    /// If these are one control, the one to use: the first of a row of boxes, or the widget in a hidden select's place.
    "standsForAll" => pub(super) StandsForAll { ids: Vec<NodeId> } -> Option<NodeId>;
    "focused" => pub Focused {} -> Option<Found>;
}

impl Element {
    pub fn new(document: &Rc<Document>, found: &Found) -> Self {
        let mirror = document.mirror.borrow();
        let item = mirror.item(found.id);
        let label = item.as_ref().map_or_else(|| tabroost_base::text::escaped(&found.tag), |item| item.label());
        let row = found.ancestors.iter().filter_map(|id| mirror.item(*id)).find(|item| item.is_record());
        let listing = match &item {
            Some(item) => listing(item, row.as_deref()),
            None => mirror
                .outline_of(found.id)
                .first()
                .map_or_else(|| label.clone(), |content| format!("{label}: {}", content.label())),
        };
        Self { document: document.clone(), id: found.id, item, label, visible: found.visible, listing }
    }

    pub(super) fn matched(document: &Rc<Document>, Match { item, row }: &Match) -> Self {
        let (id, label, listing) = (item.key.node, item.label(), listing(item, row.as_deref()));
        Self { document: document.clone(), id, item: Some(item.clone()), label, visible: true, listing }
    }

    /// The nearest control around a found element, or else the element itself.
    pub fn around(document: &Rc<Document>, found: &Found) -> Self {
        let mirror = document.mirror.borrow();
        let usable = [&found.id]
            .into_iter()
            .chain(&found.ancestors)
            .filter_map(|id| mirror.item(*id))
            .find(|item| item.is_usable());
        usable.map_or_else(|| Self::new(document, found), |item| Self::matched(document, &Match { item, row: None }))
    }

    /// An element that belongs to this one, and goes by its name.
    pub(crate) fn part(&self, id: NodeId) -> Self {
        Self { id, item: None, ..self.clone() }
    }

    /// The id by which the protocol's `DOM`, `CSS` and `Overlay` domains know the element.
    pub async fn backend_id(&self) -> Result<i64> {
        let object_id = self.document.object(Object::Element(self.id), Default::default()).await?.object_id;
        let session = self.document.session();
        let described = session.send(dom::DescribeNode { object_id: object_id.clone() });
        session.post(runtime::ReleaseObject { object_id: object_id.unwrap_or_default() });
        Ok(described.await?.node.backend_node_id)
    }

    pub fn key(&self) -> Key {
        self.document.mirror.borrow().key(self.id)
    }
}

pub(super) fn listing(item: &Item, row: Option<&Item>) -> String {
    let reference = item.reference.map(|number| format!(" [ref=e{number}]")).unwrap_or_default();
    format!("{}{reference}{}", item.label(), row.map(|row| format!(" in {}", row.label())).unwrap_or_default())
}
