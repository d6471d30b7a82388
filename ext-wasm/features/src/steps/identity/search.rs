//! Finds in a mirror the elements that a target might mean. Recording finds an element's rivals in the same way.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use tabroost_base::text::{collapse, words};
use tabroost_page::snapshot::{Called, Elements, NodeId, is_plain};

use super::{Candidate, Wanted};
use crate::steps::action::Target;

/// An element that the page points out, with enough to judge it by if the mirror lacks it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Spot {
    pub id: NodeId,
    /// Itself, or the nearest ancestor that the mirror lists.
    pub place: NodeId,
    pub role: String,
    pub name: String,
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub is_hidden: bool,
    /// For a dropdown that is named by its value or not at all, its name with any value.
    pub steady_name: Option<String>,
}

/// What only the page can find.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Pointed {
    /// For each of the target's locators, the element that it matches alone.
    pub located: Vec<Option<Spot>>,
    /// Those with the target's icon, file inputs, and controls that the mirror lacks.
    pub others: Vec<Spot>,
}

impl Spot {
    pub(super) fn called(&self, elements: &Elements) -> Called {
        elements.called(self.id).unwrap_or_else(|| Called {
            role: if self.role.is_empty() { "generic" } else { &self.role }.to_owned(),
            name: collapse(&self.name),
            ..Called::default()
        })
    }
}

fn candidate(id: NodeId, Called { role, name, alias, .. }: Called) -> Candidate {
    Candidate { id, place: id, role, name, alias, ..Candidate::default() }
}

impl Wanted {
    /// Every element of one document that might be the one.
    pub fn candidates(&self, elements: &Elements, pointed: &Pointed) -> Vec<Candidate> {
        let is_by_text = self.is_by_text();
        // Nameless plain elements are countless, so only the page's pointing makes one a candidate.
        let Target { column, after, .. } = &self.target;
        let is_told = !self.target.name().is_empty() || !after.is_empty() || !column.is_empty();
        let mut ids = elements.with_role(|role| self.has_role(role) && (is_told || !is_by_text || !is_plain(role)));
        let is_same = |own: &str, wanted: &str| words(own) == words(wanted);
        let is_placed = |id: NodeId| {
            (column.is_empty() || elements.column_of(id).is_some_and(|own| is_same(&own, column)))
                && (after.is_empty() || is_same(&elements.text_before(id), after))
        };
        ids.retain(|id| is_placed(*id));
        let fits = |one: &Candidate| match self.target.name {
            Some(_) => self.has_name(one) || self.has_part(one),
            None => !one.name.is_empty(),
        };
        let mut all: Vec<_> = ids
            .into_iter()
            .filter_map(|id| Some(candidate(id, elements.called(id)?)))
            .filter(|one| !is_by_text || !is_plain(&one.role) || fits(one))
            .collect();
        // Where the text before it is another now, only an id vouches for it.
        let by_id =
            pointed.located.first().and_then(Option::as_ref).filter(|_| self.target.locators.attribute.is_some());
        let is_vouched_for = |spot: &&Spot| is_placed(spot.id) || by_id.is_some_and(|own| own.id == spot.id);
        let mut known: HashSet<_> = all.iter().map(|one| one.id).collect();
        for spot in pointed
            .located
            .iter()
            .flatten()
            .chain(&pointed.others)
            .filter(is_vouched_for)
            .filter(|spot| known.insert(spot.id))
        {
            all.push(Candidate {
                place: spot.place,
                is_hidden: spot.is_hidden,
                ..candidate(spot.id, spot.called(elements))
            });
        }
        for one in &mut all {
            let mut spots = pointed.located.iter().flatten().chain(&pointed.others).filter(|spot| spot.id == one.id);
            one.steady_name = spots.find_map(|spot| spot.steady_name.clone());
            one.unbadged =
                one.name.contains(|c: char| c.is_ascii_digit()).then(|| elements.without_badge(one.id)).flatten();
            one.located =
                pointed.located.iter().map(|spot| spot.as_ref().is_some_and(|spot| spot.id == one.id)).collect();
        }
        if is_by_text { without_wrappers(elements, all) } else { all }
    }
}

/// A text and the wrappers that start with it are one element: the one that a locator leads to, or else the innermost.
fn without_wrappers(elements: &Elements, mut all: Vec<Candidate>) -> Vec<Candidate> {
    let is_text = |one: &Candidate| is_plain(&one.role) && !one.name.is_empty();
    let texts: HashMap<NodeId, usize> =
        all.iter().enumerate().filter(|(_, one)| is_text(one)).map(|(at, one)| (one.id, at)).collect();
    let mut is_dropped = vec![false; all.len()];
    for inner in 0..all.len() {
        let one = &all[inner];
        let says_the_same = |other: &Candidate| other.names().any(|name| one.names().any(|own| own == name));
        let around = elements.lineage(one.id).filter_map(|id| texts.get(&id).copied());
        let nest: Vec<usize> = around.filter(|at| is_text(one) && says_the_same(&all[*at])).collect();
        let kept = nest.iter().copied().find(|at| all[*at].is_located()).unwrap_or(inner);
        for other in nest.into_iter().filter(|at| *at != kept) {
            is_dropped[other] = true;
            let located = all[other].located.clone();
            all[kept].located.iter_mut().zip(located).for_each(|(own, other)| *own |= other);
        }
    }
    all.into_iter().zip(is_dropped).filter(|(_, is_dropped)| !is_dropped).map(|(one, _)| one).collect()
}
