//! Goes on from the first steps of a routine, for one that is recorded again from the middle.

use serde::{Deserialize, Serialize};

use super::Compiler;
use super::sends::Entered;
use crate::routine::{Routine, all_steps};
use crate::steps::action::Action;
use crate::steps::template::placeholder;

#[derive(Clone, Serialize, Deserialize)]
pub struct Earlier {
    /// The steps that stay, with the parameters that they use.
    pub routine: Routine,
    /// The one of its tabs in which the recording begins.
    pub tab: usize,
}

impl Earlier {
    pub fn of(mut routine: Routine, step: usize) -> Self {
        let tab = routine.steps.get(step).or(routine.steps.last()).map_or(0, |step| step.tab);
        routine.steps.truncate(step);
        routine.params = routine.needed(0).into_iter().cloned().collect();
        Self { routine, tab }
    }

    /// The routine's number for a tab of the recording.
    pub(super) fn tab_of(&self, recorded: usize) -> usize {
        let opened = self.routine.steps.iter().filter(|step| step.expect.opens_tab).count();
        if recorded == 0 { self.tab } else { opened + recorded }
    }
}

impl Compiler {
    /// The earlier values may show in what is recorded now, and be sent by it.
    pub(super) fn go_on_from(&mut self, Routine { params, steps, .. }: &Routine) {
        (self.params, self.steps) = (params.clone(), steps.clone());
        self.copies.extend(all_steps(steps).iter().filter_map(|step| Some((String::new(), step.action.output()?))));
        let page =
            steps.iter().rposition(|step| step.expect.path.is_some() || matches!(step.action, Action::Navigate { .. }));
        for param in params {
            self.echoes.add(param);
            let template = placeholder(&param.name);
            let typed =
                steps.iter().rposition(|step| matches!(&step.action, Action::Fill { value, .. } if *value == template));
            if let Some((shown, at)) = param.default.clone().zip(typed) {
                let typed_on = Some(if Some(at) > page { 0 } else { usize::MAX });
                self.entered.push(Entered { template, shown, codes: Vec::new(), names: param.name.clone(), typed_on });
            }
        }
    }
}
