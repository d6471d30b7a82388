//! Leaves out the steps that led nowhere. A step that may have done something stays: it costs less than a missing one.

use tabroost_act::condition::phrases::route;
use tabroost_base::text::words;

use super::entry::{Entry, Request};
use crate::recording::run::Step;
use crate::steps::action::Action;

const RETREATS: [&str; 6] = ["cancel", "close", "back", "discard", "dismiss", "close dialog"];

#[derive(Clone)]
pub(super) struct Move<'a> {
    /// `None` for an action that a routine cannot do.
    pub step: Option<Step>,
    pub entry: &'a Entry,
    /// It is the last of its action's steps, and has the action's effects.
    pub is_last: bool,
}

/// Whether it only leads to another view, or takes back what was opened.
fn only_moves(step: &Step) -> bool {
    match &step.action {
        Action::Navigate { .. } | Action::Back {} | Action::Forward {} | Action::Reload {} | Action::Hover { .. } => {
            true
        }
        Action::Press { key, .. } => key == "Escape",
        Action::Dialog { accept, .. } => !accept,
        Action::Click { target, .. } => {
            target.role == "tab"
                || target.role == "link" && step.effects.url.is_some()
                || RETREATS.contains(&&*words(target.name()))
        }
        _ => false,
    }
}

/// A page may keep its data in the browser, so a press that sends nothing may have saved. One that loads a page has searched.
fn may_save(step: &Step) -> bool {
    let has_searched = step.effects.url.is_some() && !step.effects.requests.is_empty();
    let is_entry = matches!(step.action, Action::Fill { .. } | Action::Select { .. });
    !only_moves(step) && !is_entry && !has_searched
}

pub(super) fn only_looks(entry: &Entry) -> bool {
    !entry.has_effects() && entry.steps.as_ref().is_some_and(|steps| !steps.iter().any(may_save))
}

impl Move<'_> {
    fn has_effects(&self) -> bool {
        self.is_last && (self.entry.has_effects() || !self.entry.opened.is_empty())
    }

    fn is_like(&self, other: &Self) -> bool {
        let kind = |step: &Step| {
            let target = step.action.target().map(|it| (it.role.clone(), it.name.clone(), it.row.clone()));
            (
                step.action.name(),
                target,
                if let Action::Press { key, .. } = &step.action { key.clone() } else { String::new() },
            )
        };
        self.step.as_ref().zip(other.step.as_ref()).is_some_and(|(own, other)| kind(own) == kind(other))
    }

    fn sets_value(&self) -> bool {
        self.step.as_ref().is_some_and(|step| step.action.sets_value())
    }
}

/// Whether these end where they began, by a way back, and did nothing on the way.
fn is_detour(moves: &[Move]) -> bool {
    let [first, .., last] = moves else { return false };
    let steps: Option<Vec<_>> =
        moves.iter().map(|it| it.step.as_ref().filter(|_| it.entry.tab == first.entry.tab)).collect();
    let Some(steps) = steps.filter(|_| last.is_last && !moves.iter().any(Move::has_effects)) else { return false };
    let (end, way) = (steps[steps.len() - 1], &steps[..steps.len() - 1]);
    let looks_the_same = first.entry.looks[0].is_some() && first.entry.looks[0] == last.entry.looks[1];
    let has_left = steps[0].effects.url.is_some() && only_moves(steps[0]);
    let is_back =
        looks_the_same || has_left && matches!(end.action, Action::Back {}) && first.entry.from == last.entry.to;
    let has_saved =
        way.iter().skip_while(|step| !step.action.sets_value()).any(|step| !step.action.sets_value() && may_save(step));
    let is_toggle = moves.len() == 2 && first.is_like(last) && matches!(end.action, Action::Click { .. });
    is_back && !has_saved && (only_moves(end) || is_toggle)
}

/// Whether the page turned down the first of these, which was done again after values had been changed.
fn is_refused(moves: &[Move]) -> bool {
    let Some((first, step)) = moves.first().and_then(|first| Some((first, first.step.as_ref()?))) else { return false };
    let corrections = moves[1..].iter().take_while(|it| it.sets_value()).count();
    let Some(again) = moves.get(corrections + 1).filter(|again| corrections > 0 && again.is_like(first)) else {
        return false;
    };
    let writes = |entry: &Entry| entry.requests.iter().filter(|it| it.is_caused && it.writes()).cloned().collect();
    let (own, later): (Vec<Request>, Vec<Request>) = (writes(first.entry), writes(again.entry));
    let has_stayed = !step.effects.closes && step.effects.confirmed.is_empty();
    let is_turned_down = match own.is_empty() {
        true => !later.is_empty() && !first.has_effects() && route(&first.entry.from) == route(&first.entry.to),
        false => own.iter().any(|write| write.status >= 400) || !step.effects.alarms.is_empty(),
    };
    !first.sets_value() && has_stayed && is_turned_down
}

/// The moves to keep, and the steps that go. What follows the last change of the job's last stretch only checked it.
pub(super) fn sift<'a>(entries: &[&'a Entry], ends_job: bool) -> (Vec<Move<'a>>, Vec<Step>) {
    let checks = match entries.iter().rposition(|entry| !only_looks(entry)) {
        // A value that is set last may be saved by the page later, or at no sign.
        Some(last) if ends_job => {
            let sets = |entry: &&Entry| entry.steps.iter().flatten().any(|step| step.action.sets_value());
            let searches = entries[last + 1..].iter().any(|entry| entry.to != entry.from);
            entries.iter().rposition(sets).filter(|_| !searches).map_or(last, |set| set.max(last)) + 1
        }
        _ => entries.len(),
    };
    let mut moves = Vec::new();
    for entry in &entries[..checks] {
        let steps = entry.steps.clone().map_or(vec![None], |steps| steps.into_iter().map(Some).collect());
        let count = steps.len();
        moves.extend((1..).zip(steps).map(|(place, step)| Move { step, entry, is_last: place == count }));
    }
    let (mut kept, mut dropped, mut at) = (Vec::new(), Vec::new(), 0);
    while at < moves.len() {
        let starts_action = at == 0 || moves[at - 1].is_last;
        let detour = (at + 2..=moves.len()).rev().find(|end| starts_action && is_detour(&moves[at..*end]));
        match detour.or(is_refused(&moves[at..]).then_some(at + 1)) {
            Some(end) => {
                dropped.extend(moves[at..end].iter().filter_map(|it| it.step.clone()));
                at = end;
            }
            None => {
                kept.push(moves[at].clone());
                at += 1;
            }
        }
    }
    dropped.extend(entries[checks..].iter().flat_map(|entry| entry.steps.iter().flatten().cloned()));
    (kept, dropped)
}
