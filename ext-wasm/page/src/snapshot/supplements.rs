//! What a person learns of a page beyond its records: what a hover or a scroll would show, unseen fields, the words of a
//! drawing, and a diff's signs. The outline is made without them and they are added to it, so they change no name or
//! text that a routine or a monitor has stored.

use std::rc::Rc;

use serde::Deserialize;
use tabroost_base::text::collapse;

use super::item::in_note;
use super::{Item, Key, Mirror, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) enum SupplementKind {
    Hover,
    Scroll,
    Field,
    Drawing,
    Sign,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Supplement {
    pub(super) kind: SupplementKind,
    pub(super) words: Vec<String>,
    role: Option<String>,
    value: Option<String>,
    /// The collector's ordinal on arrival, and from then on the ref's number.
    ordinal: Option<u32>,
}

/// A hidden element near an item, and what would show it.
#[derive(Clone, Debug, PartialEq)]
pub enum Latent {
    /// With the names of its controls.
    OnHover(Key, Vec<String>),
    OnScroll(Key),
}

/// Supplements, each with how many of its owner's other items come before it.
pub(super) type Placed = Vec<(usize, Rc<Item>)>;

pub(super) fn write_latent(latent: &[Latent], line: &mut String) {
    let names = latent.iter().flat_map(|latent| match latent {
        Latent::OnHover(_, names) => names.as_slice(),
        Latent::OnScroll(_) => &[],
    });
    let names: Vec<_> = names.map(|name| in_note(name)).collect();
    if !names.is_empty() {
        line.extend([" [on hover: ", &names.join(", "), "]"]);
    }
    if latent.iter().any(|latent| matches!(latent, Latent::OnScroll(_))) {
        line.push_str(" [on scroll: more may fade in]");
    }
}

pub(super) fn supplement(key: Key, role: &str) -> Item {
    Item { key, role: role.to_owned(), is_supplement: true, ..Item::default() }
}

impl Mirror {
    /// `None` ends an element's supplement.
    pub fn supplement(&mut self, changes: Vec<(NodeId, Option<Supplement>)>, reference_of: impl Fn(u32) -> u32) {
        for (id, change) in changes {
            self.forget_outline(id);
            match change {
                Some(new) => {
                    drop(self.supplements.insert(id, Supplement { ordinal: new.ordinal.map(&reference_of), ..new }))
                }
                None => drop(self.supplements.remove(&id)),
            }
        }
    }

    /// The transparent elements that may fade in when they are scrolled to.
    pub fn fading(&self) -> Vec<NodeId> {
        let fading = self.supplements.iter().filter(|(_, supplement)| supplement.kind == SupplementKind::Scroll);
        let mut ids: Vec<_> = fading.map(|(id, _)| *id).collect();
        ids.sort();
        ids
    }

    pub(super) fn sign_of(&self, id: NodeId) -> Option<char> {
        self.supplements.get(&id).filter(|found| found.kind == SupplementKind::Sign)?.words.first()?.chars().next()
    }

    /// The lines that follow an element's own.
    pub(super) fn supplements_of(&self, id: NodeId) -> Vec<Item> {
        let Some(Supplement { kind, words, role, value, ordinal }) = self.supplements.get(&id) else {
            return Vec::new();
        };
        let key = self.key(id);
        let hidden = |latent| vec![Item { latent: vec![latent], ..supplement(key, "hidden") }];
        match kind {
            SupplementKind::Hover => hidden(Latent::OnHover(key, words.clone())),
            SupplementKind::Scroll => hidden(Latent::OnScroll(key)),
            SupplementKind::Field => vec![Item {
                name: collapse(&words.concat()),
                value: value.clone().unwrap_or_default(),
                reference: *ordinal,
                ..supplement(key, role.as_deref().unwrap_or_default())
            }],
            SupplementKind::Drawing => {
                let own = self.outline_of(id);
                let is_new = |text: &String| own.iter().all(|item| item.first(&|part| part.words() == text).is_none());
                let texts = words.iter().map(|words| collapse(words)).filter(is_new);
                texts.map(|text| Item { text, ..supplement(key, "description") }).collect()
            }
            SupplementKind::Sign => Vec::new(),
        }
    }
}

/// Notes each hidden element on the item before it, or else after it. One without such a neighbour stays.
pub(super) fn note_latent(items: &mut [Rc<Item>], supplements: &mut Placed) {
    let Some(last) = items.len().checked_sub(1) else { return };
    for (place, hidden) in supplements.extract_if(.., |(_, item)| item.role == "hidden") {
        Rc::make_mut(&mut items[place.saturating_sub(1).min(last)]).latent.extend(hidden.latent.iter().cloned());
    }
}

pub(super) fn interleaved(mut items: Vec<Rc<Item>>, supplements: Placed) -> Vec<Rc<Item>> {
    let count = items.len();
    for (place, supplement) in supplements.into_iter().rev() {
        items.insert(place.min(count), supplement);
    }
    items
}

/// Adds supplements to what an element has become. They make no item a parent: after one without children, they follow.
pub(super) fn add_to_wrapped(owner: NodeId, mut wrapped: Vec<Rc<Item>>, mut supplements: Placed) -> Vec<Rc<Item>> {
    note_latent(&mut wrapped, &mut supplements);
    if let [own] = wrapped.as_mut_slice()
        && own.key.node == owner
        && !own.is_text()
        && !supplements.is_empty()
    {
        let own = Rc::make_mut(own);
        match supplements.as_slice() {
            _ if !own.children.is_empty() => own.children = interleaved(std::mem::take(&mut own.children), supplements),
            [(_, sign)] if sign.is_text() && own.words().is_empty() => own.marked_text = sign.text.clone(),
            _ => wrapped.extend(supplements.into_iter().map(|(_, item)| item)),
        }
        return wrapped;
    }
    interleaved(wrapped, supplements)
}
