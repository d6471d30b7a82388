//! One step on a page, and what a run's steps share. The order of steps is decided in `mod.rs`.

mod login;
pub(super) mod writes;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Map, Value};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::Tab;
use tabroost_protocol::{Code, Problem, Result};

pub(super) use self::writes::Taken;
use super::act::Held;
use super::locate::Located;
use super::{StepStatus, verify};
use crate::recording::run::is_write;
use crate::routine::Step;
use crate::steps::action::{Action, Locators, Target};
use crate::steps::template::Values;

/// What lasts from one step to the next, through loops and called routines too.
pub(super) struct RunState {
    /// By a step's `tab`.
    pub tabs: RefCell<Vec<TabId>>,
    /// Unless the caller named the tab.
    pub own_tab: Option<BackgroundTab>,
    /// Find new locators for the elements that only moved.
    pub relocates: bool,
    pub window: verify::StepWindow,
    pub writes: writes::Writes,
    /// The controls that the latest steps have set.
    pub held: RefCell<Vec<Held>>,
    /// What was copied and stays out of the outputs.
    pub private: RefCell<Values>,
    pub logins: login::Logins,
}

impl RunState {
    /// Before a run's first step.
    pub async fn begin(
        _caller: &Caller,
        tabs: Vec<TabId>,
        own_tab: Option<BackgroundTab>,
        relocates: bool,
    ) -> Result<Self> {
        let (window, writes, held, private, logins) = Default::default();
        Ok(Self { tabs: RefCell::new(tabs), own_tab, relocates, window, writes, held, private, logins })
    }

    /// After the last step of a run in which none failed. An error fails the run at that step. A run that fails or is
    /// cancelled only drops its state.
    pub async fn end(&self, _caller: &Caller) -> Result<()> {
        Ok(())
    }
}

/// What came of a step.
pub(super) struct Played {
    pub status: Result<StepStatus>,
    /// Whether it sent input.
    pub acted: bool,
    /// What had changed about its element.
    pub repair: Option<String>,
    /// What leads to its element now, if that had only moved.
    pub locators: Option<Locators>,
    /// What it read. Later steps find each among their values.
    pub outputs: Map<String, Value>,
}

/// Does one step.
pub(super) struct Replayer<'a> {
    pub caller: &'a Caller,
    pub run: &'a RunState,
    pub values: &'a Values,
    /// The demonstration's values.
    pub defaults: &'a Values,
    pub acted: Cell<bool>,
    pub outputs: RefCell<Map<String, Value>>,
    pub locators: Cell<Option<Locators>>,
}

impl<'a> Replayer<'a> {
    pub fn new(caller: &'a Caller, run: &'a RunState, values: &'a Values, defaults: &'a Values) -> Self {
        let (acted, outputs, locators) = Default::default();
        Self { caller, run, values, defaults, acted, outputs, locators }
    }

    /// `next` follows it in the same list of steps, and may be a flow step.
    pub async fn play(self, step: &Step, next: Option<&Step>) -> Played {
        let mut values = self.run.private.borrow().clone();
        let has_private = !values.is_empty();
        values.extend(has_private.then(|| self.values.clone()).into_iter().flatten());
        let own = Replayer::new(self.caller, self.run, if has_private { &values } else { self.values }, self.defaults);
        let (status, repair) = match own.step_past_login(step, next).await {
            Ok((status, repair)) => (Ok(status), repair),
            Err(problem) => (Err(problem), None),
        };
        Played { status, acted: own.acted.get(), repair, locators: own.locators.take(), outputs: own.outputs.take() }
    }

    async fn step_past_login(&self, step: &Step, next: Option<&Step>) -> Result<(StepStatus, Option<String>)> {
        let tab = self.tab(step.tab).await?;
        let done = match self.step(step, next).await {
            Err(problem) => {
                self.run.writes.release();
                Box::pin(self.past_login(&tab, step, next, problem)).await
            }
            done => done,
        };
        done.inspect(|_| self.extend_trail(&tab, step))
    }

    pub async fn tab(&self, place: usize) -> Result<Rc<Tab>> {
        let unopened =
            || Problem::new(Code::NotFound, "The tab of this step was never opened. Run from the step that opens it.");
        let id = self.run.tabs.borrow().get(place).copied().ok_or_else(unopened)?;
        self.caller.env.tabs.attach(id).await
    }

    /// For a flow step: waits until the page has what the step before asked for.
    pub async fn rest(&self, tab: &Tab) {
        let is_at_rest = || (!self.run.window.is_waiting(tab)).then_some(());
        tab.ports.within(super::locate::SLOW_MS, tab.changed.until(is_at_rest)).await;
    }

    /// For a flow step: the one element that a target means, without paging or scrolling for it.
    pub async fn find(&self, tab: &Tab, target: &Target, patience: f64) -> Result<Located> {
        self.locate(tab, target, patience).await
    }
}

/// Whether a step changes something on the site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writes {
    No,
    /// It sends input, and no write is expected of it.
    Maybe,
    Yes,
}

/// A dry run stops by this, and a row that failed counts as sent by it.
pub(super) fn writes(step: &Step) -> Writes {
    if step.expect.requests.iter().any(|request| request.split(' ').next().is_some_and(is_write)) {
        return Writes::Yes;
    }
    match step.action {
        Action::Wait { .. }
        | Action::ReadText { .. }
        | Action::ReadTable { .. }
        | Action::Hover { .. }
        | Action::Copy { .. } => Writes::No,
        // An address that holds a value may be all that the site needs.
        Action::Navigate { .. } if step.params().is_empty() => Writes::No,
        Action::Fill { .. } | Action::Edit { .. } if step.expect.requests.is_empty() => Writes::No,
        _ => Writes::Maybe,
    }
}
