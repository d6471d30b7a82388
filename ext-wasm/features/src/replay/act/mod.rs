//! Does one step.

mod edit;
mod value;

use std::rc::Rc;

use futures::future::join;
use tabroost_act::condition::phrases::fits;
use tabroost_act::controls::{Kind, truth};
use tabroost_base::text::quoted;
use tabroost_call::context::Cx;
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::{Origin, Reveal};
use tabroost_page::snapshot::is_control;
use tabroost_page::tab::Tab;
use tabroost_protocol::commands::interaction::Hover;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::replies::{Handover, HandoverStatus};
use tabroost_protocol::{Code, Command, Invocation, Invoke, Problem, Result};
pub(super) use value::Held;

use super::locate::{Located, PATIENCE_MS, SLOW_MS};
use super::step::Replayer;
use super::{StepStatus, verify};
use crate::routine::{Expect, Step};
use crate::steps::action::{Action, Target};
use crate::steps::template;
use crate::steps::wording::host_of;

/// A page that draws itself anew replaces an element between our finding and our using it.
const ATTEMPTS: usize = 3;
const APPROVAL_MS: u32 = 30_000;

/// By the origin, which a blank frame has from its parent.
async fn check_host(tab: &Tab, located: Option<&Located>, wanted: &str) -> Result<()> {
    let host = match located {
        Some(one) => {
            let own = host_of(&one.document.facts.borrow().url);
            if own.is_some() { own } else { host_of(&tab.ask(&one.document, Origin {}).await?) }
        }
        None => host_of(&tab.url()),
    };
    if host.as_ref().is_some_and(|host| fits(wanted, host)) {
        return Ok(());
    }
    let host = host.as_deref().unwrap_or("no host");
    let message = format!("The page is on {host}, not on {wanted}, so nothing was done. See the step's `expect.host`.");
    Err(Problem::new(Code::PermissionDenied, message))
}

impl Replayer<'_> {
    /// The step's status, and its repair if it needed one.
    pub(super) async fn step(&self, step: &Step, next: Option<&Step>) -> Result<(StepStatus, Option<String>)> {
        let tab = self.tab(step.tab).await?;
        if !matches!(step.action, Action::Navigate { .. } | Action::Dialog { .. }) {
            // Finding an element reads the page without the dispatcher.
            Cx::new(self.caller.clone(), RunRoutine::SPEC, Some(APPROVAL_MS)).enter(tab.id, false).await?;
        }
        if step.optional && matches!(step.action, Action::Hover { .. }) && self.is_at_hand(&tab, next).await {
            return Ok((StepStatus::Skipped, None));
        }
        let mut attempts = 1..=ATTEMPTS;
        loop {
            let mut located = Vec::new();
            for target in step.action.targets() {
                let found = match step.optional {
                    true => self.locate(&tab, target, PATIENCE_MS / 5.0).await,
                    false if matches!(step.action, Action::Wait { .. }) => self.locate(&tab, target, PATIENCE_MS).await,
                    false => self.seek(&tab, target).await,
                };
                match found {
                    Err(problem) if step.optional && problem.code == Code::NotFound => {
                        return Ok((StepStatus::Skipped, None));
                    }
                    found => located.push(found?),
                }
            }
            match self.perform(&tab, step, &located, next).await {
                Err(problem) if problem.code == Code::StaleRef && !self.acted.get() && attempts.next().is_some() => {}
                done => {
                    self.locators.set(located.first_mut().and_then(|one| one.locators.take()));
                    return done.map(|status| (status, located.into_iter().find_map(|one| one.repair)));
                }
            }
        }
    }

    async fn is_at_hand(&self, tab: &Tab, step: Option<&Step>) -> bool {
        match step.and_then(|step| step.action.target()) {
            Some(target) => self.locate(tab, target, 0.0).await.is_ok(),
            None => false,
        }
    }

    async fn perform(
        &self,
        tab: &Rc<Tab>,
        step: &Step,
        located: &[Located],
        next: Option<&Step>,
    ) -> Result<StepStatus> {
        let mut action = template::rewrite(&step.action, |text| template::fill(text, self.values));
        if let Some(wanted) = &step.expect.host {
            check_host(tab, located.first(), &template::fill(wanted, self.values)).await?;
        }
        let is_set = matches!(action, Action::Fill { .. } | Action::Select { .. });
        let field = if is_set { located[0].field(tab).await } else { None };
        match &mut action {
            Action::Wait { .. } => return Ok(StepStatus::Passed),
            Action::ReadText { output, .. } | Action::ReadTable { output, .. } | Action::Copy { output, .. } => {
                return self.read(tab, &step.action, output).await;
            }
            // An imported flow does not say whether a value was typed or chosen.
            Action::Fill { target, value } if field.as_ref().is_some_and(|field| field.kind == Kind::Select) => {
                action = Action::Select { target: target.clone(), values: vec![value.clone()] };
            }
            Action::Fill { target, value } => {
                field.iter().try_for_each(|field| value::check_room(field, &target.label(), value))?;
                self.run.logins.is_own.update(|is_own| is_own || field.as_ref().is_some_and(|field| field.secret));
            }
            Action::Check { value, .. } => *value = truth(value)?.to_string(),
            Action::Dialog { message, .. } if !self.awaits_answer(tab, message, step.optional).await? => {
                return Ok(StepStatus::Skipped);
            }
            Action::Handover { .. } => return self.hand_over(tab, &action).await,
            _ => {}
        }
        let answer = next.filter(|next| matches!(next.action, Action::Dialog { .. }));
        let commits =
            next.is_none() || [Some(step), answer].into_iter().flatten().any(|step| verify::commits(&step.expect));
        self.prepare(tab, step, answer, commits).await?;
        self.run.window.begin(tab, self.caller, &action);
        let sent = self.send(tab, step, &action, located).await;
        // A request that was stopped may have failed the command.
        self.run.writes.check().inspect_err(|_| self.acted.set(true))?;
        let mut result = sent?;
        if let (Action::Fill { value, .. }, Some(field)) = (&action, &field) {
            result.chosen.was_already = !field.secret && field.value == *value;
            self.close_calendar(tab, &located[0], value, next).await?;
        }
        if is_set {
            self.note_value(tab, &action, &located[0], field.as_ref(), &result).await;
        }
        if let Action::Evaluate { output: Some(output), .. } = &action {
            self.outputs.borrow_mut().insert(output.clone(), result.result.clone());
        }
        if tab.dialog().is_none() || answer.is_none() {
            self.verify(tab, step, &action, &result, commits).await?;
            self.run.writes.release();
        }
        if step.expect.opens_tab {
            self.enter_new_tab(tab).await?;
        }
        Ok(StepStatus::Passed)
    }

    /// Before a step's input. `answer` answers the dialog that it opens, when the page can no longer be asked.
    async fn prepare(&self, tab: &Rc<Tab>, step: &Step, answer: Option<&Step>, commits: bool) -> Result<()> {
        if matches!(step.action, Action::Dialog { .. }) {
            return Ok(());
        }
        let wanted =
            self.wanted_in_writes([Some(step), answer].into_iter().flatten().flat_map(|step| &step.expect.sends));
        let is_input = matches!(step.action, Action::Click { .. } | Action::Press { .. });
        if commits && is_input {
            self.check_values(tab, &wanted).await?;
        } else if !step.action.sets_value() {
            self.run.held.take();
        }
        let has_page = step.action.target().is_some() || is_input;
        join(self.hold_writes(tab, wanted), self.run.window.note_notices(tab, commits && has_page)).await.0
    }

    async fn send(&self, tab: &Tab, step: &Step, action: &Action, located: &[Located]) -> Result<verify::StepReply> {
        if let Action::Edit { target, value, at, replacing, markup } = action {
            let edit = edit::Edit {
                replayer: self,
                tab,
                located: &located[0],
                label: target.label(),
                at: *at,
                replacing,
                value,
            };
            if *markup {
                Box::pin(edit.formatted()).await?
            } else {
                Box::pin(edit.plain()).await?
            }
            self.acted.set(true);
            return Ok(verify::StepReply::default());
        }
        let references = std::cell::RefCell::new(located.iter().map(|one| one.reference.clone()));
        let mut call = action.command(|_| references.borrow_mut().next().unwrap_or_default()).in_tab(tab.id);
        if let Action::Click { target, .. } = action {
            call = self.at_offset(tab, call, target, &located[0]).await?;
        }
        if !matches!(action, Action::Evaluate { .. }) {
            call = call.unobserved();
        }
        let Expect { holds, business, .. } = template::rewrite(&step.expect, |text| template::fill(text, self.values));
        let output = self.caller.run(call.expecting(holds.as_ref(), business.as_ref())).await?;
        self.acted.set(true);
        let result: verify::StepReply = output.read()?;
        verify::check_receipt(&result, business.as_ref()).map(|()| result)
    }

    /// Aims a click at its target's `offset`. A hover first waits until nothing covers the element.
    async fn at_offset(
        &self,
        tab: &Tab,
        mut click: Invocation,
        target: &Target,
        located: &Located,
    ) -> Result<Invocation> {
        let is_any_place = is_control(&located.role) && located.role != "slider";
        let Some([x, y]) = target.offset.filter(|_| !is_any_place).map(|offset| offset.map(f64::from)) else {
            return Ok(click);
        };
        let hover = Hover::defaults().with("selector", &located.reference).in_tab(tab.id).unobserved();
        let middle = self.caller.run(hover).await?.raw;
        let bounds = tab.ask(&located.document, Reveal { id: located.id }).await?.unwrap_or_default();
        if x > bounds.width || y > bounds.height {
            let message = format!(
                "The {} is too small now for a click at ({x}, {y}). Nothing was done. Correct its `offset`.",
                target.label()
            );
            return Err(Problem::new(Code::NotActionable, message));
        }
        let corner = |axis: &str, own: f64, size: f64| match tab.parent_of(&located.document) {
            Some(_) => middle[axis].as_f64().unwrap_or_default() - size / 2.0,
            None => own,
        };
        click.args.shift_remove("selector");
        Ok(click.with("x", corner("x", bounds.x, bounds.width) + x).with("y", corner("y", bounds.y, bounds.height) + y))
    }

    async fn hand_over(&self, tab: &Tab, action: &Action) -> Result<StepStatus> {
        self.run.held.take();
        match self.caller.run(action.command(Target::selector).in_tab(tab.id)).await?.read::<Handover>()?.status {
            HandoverStatus::Waiting => Err(Problem::new(Code::Timeout, "The person did not take over in time.")),
            _ => Ok(StepStatus::Passed),
        }
    }

    /// Whether the dialog is there to be answered. One that asks something else is not answered.
    async fn awaits_answer(&self, tab: &Tab, message: &str, is_optional: bool) -> Result<bool> {
        let patience = if is_optional {
            0.0
        } else if self.run.window.is_waiting(tab) {
            SLOW_MS
        } else {
            PATIENCE_MS
        };
        match tab.ports.within(patience, tab.changed.until(|| tab.dialog())).await {
            Some(dialog) if message.is_empty() || fits(message, &dialog.message) => Ok(true),
            Some(dialog) => Err(Problem::new(
                Code::DialogOpen,
                format!(
                    "The {} is not the expected {}, so it was not answered.",
                    dialog.describe(),
                    quoted(message, 200)
                ),
            )),
            None if is_optional => Ok(false),
            None => Err(Problem::new(Code::NotFound, format!("The dialog {} did not open.", quoted(message, 200)))),
        }
    }

    async fn enter_new_tab(&self, opener: &Tab) -> Result<()> {
        let is_new = |id: &TabId| !self.run.tabs.borrow().contains(id);
        let opened = || {
            opener
                .state()
                .popups
                .iter()
                .filter(|popup| popup.at >= self.run.window.since())
                .filter_map(|popup| popup.tab_id)
                .find(is_new)
        };
        let id = opener.ports.within(PATIENCE_MS, opener.changed.until(opened)).await;
        let id = id.ok_or_else(|| Problem::new(Code::NotFound, "The step was done, but opened no tab."))?;
        self.run.tabs.borrow_mut().push(id);
        self.run.own_tab.iter().for_each(|own| own.include(id));
        Ok(())
    }
}
