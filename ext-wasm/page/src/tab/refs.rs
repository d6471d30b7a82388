//! Refs. A document's collector counts its elements from 1; this table turns those ordinals into numbers that no
//! other element of any tab has had.

use serde::{Deserialize, Serialize};

use super::{Document, Tab};

/// Documents that are gone are remembered for a while, as Back may bring them out of Chrome's cache.
const FORMER_DOCUMENTS: usize = 20;
/// Documents that take turns add a run each time. Beyond this many they take refs ahead, so that the table stays small.
const EXACT_RUNS: usize = 16;

/// The number in `e12`, also written `@e12`, `ref=e12` or `[ref=e12]`.
pub fn parse_ref(text: &str) -> Option<u32> {
    let bare = text.trim().trim_start_matches(['[', '@']).trim_start_matches("ref=").trim_end_matches(']');
    bare.strip_prefix('e')?.parse().ok()
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Run {
    first_ordinal: u32,
    first_ref: u32,
    count: u32,
}

/// The runs of each document, by its collector's token.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct RefTable(Vec<(String, Vec<Run>)>);

pub(super) fn ref_of(runs: &[Run], ordinal: u32) -> u32 {
    let run = runs[runs.partition_point(|run| run.first_ordinal <= ordinal) - 1];
    run.first_ref + ordinal - run.first_ordinal
}

pub(super) fn ordinal_of(runs: &[Run], reference: u32) -> Option<u32> {
    let run = runs.iter().find(|run| (run.first_ref..run.first_ref + run.count).contains(&reference))?;
    Some(run.first_ordinal + reference - run.first_ref)
}

impl Tab {
    /// Makes sure that the document's first `ordinals` elements have refs, and returns its runs.
    pub(super) fn number(&self, token: &str, ordinals: u32) -> Vec<Run> {
        let mut table = self.refs.borrow_mut();
        let at = table.0.iter().position(|(known, _)| known == token);
        let mut runs = at.map(|at| table.0[at].1.clone()).unwrap_or_default();
        let first_ordinal = runs.last().map_or(1, |run| run.first_ordinal + run.count);
        let count = (ordinals + 1).saturating_sub(first_ordinal);
        if count == 0 {
            return runs;
        }
        let count = if runs.len() < EXACT_RUNS { count } else { count.max(first_ordinal / 4) };
        let first_ref = self.shared.refs.take(&self.ports, count);
        match runs.last_mut() {
            Some(last) if last.first_ref + last.count == first_ref => last.count += count,
            _ => runs.push(Run { first_ordinal, first_ref, count }),
        }
        let is_current =
            |token: &str| self.state().documents.iter().any(|document| document.facts.borrow().token == token);
        let mut excess =
            table.0.iter().filter(|(token, _)| !is_current(token)).count().saturating_sub(FORMER_DOCUMENTS);
        table.0.retain(|(known, _)| {
            let is_dropped = excess > 0 && !is_current(known);
            excess -= usize::from(is_dropped);
            known != token && !is_dropped
        });
        table.0.push((token.to_owned(), runs.clone()));
        drop(table);
        self.remember();
        runs
    }

    /// The collector's ordinal for a ref, if the ref is one of this document's.
    pub fn ordinal_in(&self, document: &Document, reference: u32) -> Option<u32> {
        let table = self.refs.borrow();
        let (_, runs) = table.0.iter().find(|(token, _)| *token == document.facts.borrow().token)?;
        ordinal_of(runs, reference)
    }

    /// The ref for an ordinal that the collector of a document that has been read gave out.
    pub fn reference_to(&self, document: &Document, ordinal: u32) -> u32 {
        let token = document.facts.borrow().token.clone();
        ref_of(&self.number(&token, ordinal), ordinal)
    }

    pub fn is_ref_given(&self, reference: u32) -> bool {
        self.shared.refs.has_given(reference)
    }
}
