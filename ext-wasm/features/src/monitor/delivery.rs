//! One alert's way to one webhook or channel, and when it is tried again.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::text::iso;
use tabroost_privacy::site_rules::origin_of;

use super::{Monitor, MonitorStatus};
use crate::channel::send::Verdict;

const LONGEST_PAUSE_MS: f64 = 3_600_000.0;
const GIVE_UP_MS: f64 = 7.0 * 86_400_000.0;
/// By then it has failed for a quarter of an hour.
const ATTEMPTS_TO_TELL: u32 = 11;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Delivery {
    /// Empty for a channel.
    pub url: String,
    pub channel: Option<String>,
    pub attempts: u32,
    /// `None` once it has been delivered, or given up.
    pub due_at: Option<f64>,
    pub error: Option<String>,
    /// It has had to wait, and goes in one message with the others that have.
    pub is_held: bool,
}

impl Delivery {
    pub fn view(&self) -> Value {
        let status = match self {
            Self { due_at: Some(_), .. } => "pending",
            Self { error: Some(_), .. } => "failed",
            _ => "delivered",
        };
        let mut view = json!({ "status": status, "attempts": self.attempts, "error": self.error, "nextAttemptAt": self.due_at.map(iso) });
        self.channel.iter().for_each(|name| view["name"] = name.as_str().into());
        view
    }

    /// As a person is told of it.
    pub(super) fn place(&self) -> String {
        match &self.channel {
            Some(name) => format!("the channel {name}"),
            None => format!("the webhook at {}", origin_of(&self.url).unwrap_or_default()),
        }
    }

    pub(super) fn is_undelivered(&self) -> bool {
        self.due_at.is_some() || self.error.is_some()
    }

    /// Whether the person should hear that it does not get through.
    pub(super) fn is_stuck(&self) -> bool {
        self.error.is_some() && (self.due_at.is_none() || self.attempts >= ATTEMPTS_TO_TELL)
    }

    pub fn after(&self, verdict: &Verdict, raised_at: f64, now: f64) -> Self {
        let (error, due_at) = match verdict.clone() {
            Verdict::Taken => (None, None),
            Verdict::Refused(error) => (Some(error), None),
            Verdict::TryLater { error, pause_ms } => {
                let pause = (1000.0 * 2f64.powi(self.attempts.min(20) as i32)).max(pause_ms).min(LONGEST_PAUSE_MS);
                (Some(error), (now - raised_at < GIVE_UP_MS).then_some(now + pause))
            }
        };
        Self { attempts: self.attempts + 1, due_at, error, ..self.clone() }
    }

    /// `None` if it had ended already.
    pub(super) fn ended(&self, why: &str) -> Option<Self> {
        let error = Some(format!("It was not delivered, and {why}."));
        self.due_at.map(|_| Self { due_at: None, error, ..self.clone() })
    }

    /// For a place that has been corrected. `None` if nothing changes.
    pub(super) fn anew(&self, url: &str, raised_at: f64, now: f64) -> Option<Self> {
        if now - raised_at >= GIVE_UP_MS && self.error.is_some() {
            return self.ended("it is over a week old");
        }
        Some(Self {
            url: url.to_owned(),
            channel: self.channel.clone(),
            due_at: Some(now),
            is_held: true,
            ..Self::default()
        })
    }

    /// What becomes of it, now that its monitor is as given or deleted. `None` if nothing changes.
    pub(super) fn following(&self, raised_at: f64, monitor: Option<&Monitor>, now: f64) -> Option<Self> {
        // A later monitor may have taken the id of one that was deleted.
        let Some(monitor) = monitor.filter(|monitor| monitor.created_at <= raised_at) else {
            return self.ended("its monitor was deleted");
        };
        match &monitor.settings.webhook {
            _ if !self.is_undelivered() => None,
            // A stopped monitor can still be checked by hand.
            _ if monitor.status == MonitorStatus::Stopped && raised_at < monitor.stopped_at => {
                self.ended("its monitor was stopped")
            }
            _ if self.channel.is_some() => None,
            None => self.ended("the webhook was removed"),
            Some(url) if *url == self.url => None,
            Some(url) => self.anew(url, raised_at, now),
        }
    }
}
