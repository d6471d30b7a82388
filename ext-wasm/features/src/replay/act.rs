//! Does one step.

use tabroost_act::condition::phrases::fits;
use tabroost_act::controls::truth;
use tabroost_base::text::quoted;
use tabroost_call::context::Cx;
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::Origin;
use tabroost_page::tab::Tab;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::replies::{Handover, HandoverStatus};
use tabroost_protocol::{Code, Command, Invoke, Problem, Result};

use super::locate::{Located, PATIENCE_MS, SLOW_MS};
use super::step::Replayer;
use super::{StepStatus, verify};
use crate::routine::{Expect, Step};
use crate::steps::action::Action;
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
                match self.locate(&tab, target, if step.optional { PATIENCE_MS / 5.0 } else { PATIENCE_MS }).await {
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

    async fn perform(&self, tab: &Tab, step: &Step, located: &[Located], next: Option<&Step>) -> Result<StepStatus> {
        let mut action = template::rewrite(&step.action, |text| template::fill(text, self.values));
        if let Some(wanted) = &step.expect.host {
            check_host(tab, located.first(), &template::fill(wanted, self.values)).await?;
        }
        match &mut action {
            Action::Wait { .. } => return Ok(StepStatus::Passed),
            Action::ReadText { output, .. } | Action::ReadTable { output, .. } => {
                return self.read(tab, &step.action, output).await;
            }
            // An imported flow does not say whether a value was typed or chosen.
            Action::Fill { target, value } if located[0].is_select(tab).await => {
                action = Action::Select { target: target.clone(), values: vec![value.clone()] };
            }
            Action::Check { value, .. } => *value = truth(value)?.to_string(),
            Action::Dialog { message, .. } if !self.awaits_answer(tab, message, step.optional).await? => {
                return Ok(StepStatus::Skipped);
            }
            _ => {}
        }
        let references = std::cell::RefCell::new(located.iter().map(|one| one.reference.clone()));
        let mut call = action.command(|_| references.borrow_mut().next().unwrap_or_default()).in_tab(tab.id);
        if matches!(action, Action::Handover { .. }) {
            let is_late = self.caller.run(call).await?.read::<Handover>()?.status == HandoverStatus::Waiting;
            return if is_late {
                Err(Problem::new(Code::Timeout, "The person did not take over in time."))
            } else {
                Ok(StepStatus::Passed)
            };
        }
        if !matches!(action, Action::Evaluate { .. }) {
            call = call.unobserved();
        }
        let Expect { holds, business, .. } = template::rewrite(&step.expect, |text| template::fill(text, self.values));
        self.run.window.begin(tab, self.caller, &action);
        let output = self.caller.run(call.expecting(holds.as_ref(), business.as_ref())).await?;
        self.acted.set(true);
        let result: verify::StepReply = output.read()?;
        verify::check_receipt(&result, business.as_ref())?;
        if let Action::Evaluate { output: Some(output), .. } = &action {
            self.outputs.borrow_mut().insert(output.clone(), result.result.clone());
        }
        let is_held_up =
            tab.dialog().is_some() && next.is_some_and(|next| matches!(next.action, Action::Dialog { .. }));
        if !is_held_up {
            self.verify(tab, step, &action, &result, next.is_none()).await?;
        }
        if step.expect.opens_tab {
            self.enter_new_tab(tab).await?;
        }
        Ok(StepStatus::Passed)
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
