//! Tells the person of a scheduled run that failed or was cut off, as a monitor tells of a change.

use tabroost_base::ports::Ports;
use tabroost_base::text::without_numbers;

use super::Schedule;
use crate::monitor::alerts::Alert;
use crate::replay::StepStatus;

/// A schedule that runs every minute must not push all other alerts out of the list.
const QUIET_MS: f64 = 3_600_000.0;

impl Schedule {
    /// For the latest run, which has ended. `None` if it passed, or if the same was told a short while ago.
    pub(super) fn alert(&mut self, ports: &Ports) -> Option<Alert> {
        let past = self.runs.iter_mut().find(|past| past.status != StepStatus::Skipped)?;
        if past.status == StepStatus::Passed {
            self.told = None;
            return None;
        }
        let (step, why) =
            (past.step.map(|step| format!(" at step {step}")), past.reason.as_deref().unwrap_or_default());
        let reason = match past.status {
            StepStatus::InDoubt => why.to_owned(),
            _ => format!("The scheduled run failed{}: {why}", step.unwrap_or_default()),
        };
        let (now, kind) = (ports.now(), without_numbers(&reason));
        let is_repeat = self.told.as_ref().is_some_and(|(at, told)| *told == kind && now < at + QUIET_MS);
        if std::mem::replace(&mut past.is_told, true) || is_repeat {
            return None;
        }
        self.told = Some((now, kind));
        Some(Alert {
            schedule_id: Some(self.id.clone()),
            label: self.name.clone(),
            url: self.sites.iter().find(|site| site.contains("://")).cloned().unwrap_or_default(),
            sites: self.sites.clone(),
            picture_id: past.picture_id.clone(),
            ..Alert::raised(now, reason, self.webhook.clone(), ports.runtime.random())
        })
    }
}
