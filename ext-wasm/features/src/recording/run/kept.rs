//! Steps that were undone, or done during a pause. They keep their places, so that no other step gets their effects.

use super::{Effects, Run, Step};
use crate::steps::action::Action;

impl Step {
    /// Forgets what was done.
    pub fn blank(&mut self) {
        let (key, effects) =
            (std::mem::take(&mut self.key), Effects { opens_tab: self.effects.opens_tab, ..Effects::default() });
        let Self { at, tab, visit, secret, .. } = *self;
        *self = Self { tab, visit, secret, key, effects, is_left_out: true, ..Self::new(at, Action::Reload {}) };
    }
}

impl Run {
    /// The other steps. Where those that are left out led to another page, a step opens it.
    pub fn kept_steps(&self) -> Vec<Step> {
        let url = |step: &Step| self.visits.get(step.visit).map(|visit| &visit.url);
        // For each recorded tab, the one that a replay has in its place.
        let (mut tabs, mut opened) = (vec![0], 0);
        // The address that a replay is at, while the person is astray.
        let (mut stands_at, mut kept) = (None, Vec::<Step>::new());
        for step in &self.steps {
            let tab = tabs.get(step.tab).copied().unwrap_or(step.tab);
            // A replay has other pages in its history.
            let is_way_back = stands_at.is_some() && matches!(step.action, Action::Back {} | Action::Forward {});
            if step.is_left_out || is_way_back {
                stands_at = stands_at.or(url(step));
                tabs.extend(step.effects.opens_tab.then_some(tab));
                continue;
            }
            let has_moved = stands_at.take().is_some_and(|earlier| Some(earlier) != url(step));
            if let Some(url) = url(step).filter(|_| has_moved && !matches!(step.action, Action::Navigate { .. })) {
                let effects = Effects { url: Some(url.clone()), ..Effects::default() };
                kept.push(Step {
                    tab,
                    visit: step.visit,
                    effects,
                    ..Step::new(step.at, Action::Navigate { url: url.clone() })
                });
            }
            opened += usize::from(step.effects.opens_tab);
            tabs.extend(step.effects.opens_tab.then_some(opened));
            kept.push(Step { tab, ..step.clone() });
        }
        kept
    }
}
