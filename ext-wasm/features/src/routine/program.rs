//! A routine with all those that it calls, which are loaded and checked before its first step.

use std::collections::BTreeMap;

use tabroost_base::store::Store;
use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use super::{Routine, all_steps, storage};
use crate::steps::action::Action;
use crate::steps::flow::Call;

const DEEPEST_CALL: usize = 5;

pub struct Program {
    pub main: Routine,
    /// By name.
    pub called: BTreeMap<String, Routine>,
}

impl Routine {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        all_steps(&self.steps).into_iter().filter_map(|step| match &step.action {
            Action::Call(call) => Some(call),
            _ => None,
        })
    }
}

impl Program {
    pub async fn load(store: &(dyn Store + 'static), main: Routine) -> Result<Self> {
        let names = |routine: &Routine| routine.calls().map(|call| call.routine.clone()).collect::<Vec<_>>();
        let (mut called, mut wanted) = (BTreeMap::new(), names(&main));
        // Each round follows the calls one level further, so a circle never runs out of them.
        for _ in 0..DEEPEST_CALL {
            wanted.sort();
            wanted.dedup();
            for name in std::mem::take(&mut wanted) {
                let routine = storage::load(store, &name).await.map_err(|problem| {
                    Problem::new(
                        problem.code,
                        format!("A routine that this one calls cannot be used. {}", problem.message),
                    )
                })?;
                wanted.extend(names(&routine));
                called.insert(name, routine);
            }
        }
        if let Some(name) = wanted.first() {
            let message = format!(
                "The calls that lead to {} go in a circle, or over {DEEPEST_CALL} deep. Remove one.",
                quoted(name, 100)
            );
            return Err(Problem::new(Code::InvalidParam, message));
        }
        let program = Self { main, called };
        for call in program.routines().flat_map(Routine::calls) {
            let (routine, path) = (program.callee(call), format!("{}.params", call.routine));
            routine.know(&call.params, &path)?;
            routine.require(&routine.defaults().into_iter().chain(call.params.clone()).collect(), 0, &path)?;
        }
        Ok(program)
    }

    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        [&self.main].into_iter().chain(self.called.values())
    }

    /// For a call in one of its own routines.
    pub fn callee(&self, call: &Call) -> &Routine {
        &self.called[&call.routine]
    }
}
