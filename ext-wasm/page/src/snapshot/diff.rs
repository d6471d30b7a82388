//! What changed between two outlines of one page.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::hash::Hash;
use std::rc::Rc;

use tabroost_base::text::{counted, shorten};

use super::{Item, Key};

const FEW_REMOVALS: usize = 5;
/// Of something that is gone, this many lines are enough to tell what it was.
const REMOVED_LINES: usize = 4;
/// A smaller change is always shown as a diff, however small the page.
const LARGE_CHANGE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// With everything under it.
    Removed,
    Added,
    /// Its own line only.
    Changed,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub sign: Sign,
    pub item: Rc<Item>,
    /// The row or list item that it is in.
    pub row: Option<Rc<Item>>,
}

#[derive(Debug, Default)]
pub struct Diff {
    /// Removals come first, so that something that moved ends up present.
    pub changes: Vec<Change>,
}

impl Diff {
    pub fn between(old: &Item, new: &Item) -> Self {
        let mut diff = Self::default();
        diff.compare(&old.children, &new.children, None);
        diff.changes.retain(|change| change.item.role != "hidden");
        diff.changes.sort_by_key(|change| change.sign != Sign::Removed);
        diff
    }

    fn compare(&mut self, old: &[Rc<Item>], new: &[Rc<Item>], row: Option<&Rc<Item>>) {
        let shared = |(a, b): &(&Rc<Item>, &Rc<Item>)| Rc::ptr_eq(a, b);
        let start = old.iter().zip(new).take_while(shared).count();
        let (old, new) = (&old[start..], &new[start..]);
        let end = old.iter().rev().zip(new.iter().rev()).take_while(shared).count();
        let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);

        let partners = pair(old, new);
        let mut gone = vec![true; old.len()];
        partners.iter().flatten().for_each(|at| gone[*at] = false);
        let change = |sign, item: &Rc<Item>| Change { sign, item: item.clone(), row: row.cloned() };
        self.changes
            .extend(old.iter().zip(gone).filter(|(_, gone)| *gone).map(|(item, _)| change(Sign::Removed, item)));
        for (item, partner) in new.iter().zip(partners) {
            match partner.map(|at| &old[at]) {
                None => self.changes.push(change(Sign::Added, item)),
                Some(before) if Rc::ptr_eq(before, item) => {}
                Some(before) => {
                    if !before.reads_as(item) {
                        self.changes.push(change(Sign::Changed, item));
                    }
                    self.compare(&before.children, &item.children, if item.is_record() { Some(item) } else { row });
                }
            }
        }
    }

    /// Whether a whole snapshot of `new` would tell more than this diff.
    pub fn is_most_of(&self, new: &Item) -> bool {
        let lines = |wanted: fn(Sign) -> bool| -> usize {
            let size = |change: &Change| if change.sign == Sign::Changed { 1 } else { change.item.line_count() };
            self.changes.iter().filter(|change| wanted(change.sign)).map(size).sum()
        };
        let (fresh, gone) = (lines(|sign| sign != Sign::Removed), lines(|sign| sign == Sign::Removed));
        let arrived = lines(|sign| sign == Sign::Added);
        arrived.max(gone).max(fresh / 3) >= LARGE_CHANGE && fresh.max(gone) > new.line_count().saturating_sub(fresh)
    }

    /// The changes as lines, each led by a line break, in at most about `budget` characters.
    pub fn render(&self, budget: usize) -> String {
        let mut lines = Vec::new();
        // When a whole view has gone, the first line of each part says enough.
        let removals = self.changes.iter().filter(|change| change.sign == Sign::Removed).count();
        let removed_lines = if removals > FEW_REMOVALS { 0 } else { REMOVED_LINES };
        for Change { sign, item, row } in &self.changes {
            let context = row
                .as_ref()
                .filter(|row| !std::ptr::eq(row.first(&|at| !at.words().is_empty()).unwrap_or(row), &**item));
            let mut line = String::from(["- ", "+ ", "~ "][*sign as usize]);
            item.write(&mut line, context.map(|row| row.label()).as_deref());
            lines.push(line);
            if *sign == Sign::Changed {
                continue;
            }
            let under = super::lines::flatten(&item.children, &Default::default());
            let shown = if *sign == Sign::Removed { removed_lines } else { under.len() };
            lines.extend(
                under.iter().take(shown).map(|line| format!("{}- {}", "  ".repeat(line.depth + 1), line.item.line())),
            );
            if under.len() > shown {
                lines.push(format!("  … and {}", counted(under.len() - shown, "more line")));
            }
        }
        let mut text = String::new();
        for (at, line) in lines.iter().enumerate() {
            if text.len() > budget {
                let _ = write!(
                    text,
                    "\n… {} not shown. Call browser_snapshot to see the page.",
                    counted(lines.len() - at, "changed line")
                );
                break;
            }
            text.extend(["\n", &shorten(line, budget / 2)]);
        }
        text
    }
}

/// For each new item, the old one that it continues. Pairs keep their order: what moved counts as removed and added.
fn pair(old: &[Rc<Item>], new: &[Rc<Item>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; new.len()];
    if old.is_empty() || new.is_empty() {
        return partners;
    }
    let mut taken = vec![false; old.len()];
    // An element holds any number of texts and options, which share its key.
    let is_part =
        |item: &Item| item.is_text() || ((item.role == "option" || item.is_supplement) && item.reference.is_none());
    let identity = |item: &Item| -> (Key, Option<u32>, String) { (item.key, item.reference, item.role.clone()) };
    pair_by(old, new, &mut partners, &mut taken, |item| (!is_part(item)).then(|| identity(item)));
    // Frameworks build the same content anew, which is no change.
    pair_by(old, new, &mut partners, &mut taken, |item| item.reference.is_none().then(|| item.label() + &item.line()));
    pair_by(old, new, &mut partners, &mut taken, |item| {
        (item.is_text() || item.role == "description").then_some(item.key)
    });
    keep_in_order(&mut partners);
    partners
}

fn pair_by<K: Eq + Hash>(
    old: &[Rc<Item>],
    new: &[Rc<Item>],
    partners: &mut [Option<usize>],
    taken: &mut [bool],
    key_of: impl Fn(&Item) -> Option<K>,
) {
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
    for (at, item) in old.iter().enumerate().filter(|(at, _)| !taken[*at]) {
        if let Some(key) = key_of(item) {
            waiting.entry(key).or_default().push_back(at);
        }
    }
    for (item, partner) in new.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        *partner = key_of(item).and_then(|key| waiting.get_mut(&key)?.pop_front()).inspect(|at| taken[*at] = true);
    }
}

/// Keeps the longest rising run of partners.
fn keep_in_order(partners: &mut [Option<usize>]) {
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; partners.len()];
    for at in (0..partners.len()).filter(|at| partners[*at].is_some()) {
        let length = ends.partition_point(|end| partners[*end] < partners[at]);
        before[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    let mut kept = vec![None; partners.len()];
    std::iter::successors(ends.last().copied(), |at| before[*at]).for_each(|at| kept[at] = partners[at]);
    partners.copy_from_slice(&kept);
}
