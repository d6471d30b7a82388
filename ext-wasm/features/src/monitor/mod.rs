//! Page monitors: load a page on an alarm, compare it with what it was, and alert on what matters.

pub mod addresses;
mod ages;
pub mod alerts;
mod check;
pub mod clocks;
pub mod compare;
pub mod condition;
pub mod content;
mod delivery;
pub mod documents;
pub mod entries;
pub mod health;
pub mod history;
mod manage;
pub mod news;
pub mod noise;
pub mod numbers;
mod picture;
pub mod prices;
mod reading;
mod reads;
mod settings;
pub mod stock;
pub mod templates;
mod visit;
pub mod webhook;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use check::check;
use health::Health;
pub use manage::{MAX_MONITORS, clear, on_alarm, restore, set_status, start, update};
use noise::Noise;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use settings::Settings;
pub(crate) use settings::http_url;
use tabroost_base::sync::{Queue, Signal};
use tabroost_base::text::iso;
use tabroost_call::context::{Caller, Env, KeepAlive};
use tabroost_protocol::policy::Policy;

/// Of the monitor, its baseline, its snapshots and its alerts in the store.
pub const VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MonitorStatus {
    #[default]
    Active,
    Paused,
    /// As paused, and its waiting webhooks are given up.
    Stopped,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Monitor {
    pub version: u32,
    pub id: String,
    pub settings: Settings,
    /// That of the client which started or last updated it. Its routines run under this.
    pub policy: Policy,
    pub status: MonitorStatus,
    pub health: Health,
    /// Unhealthy checks in a row.
    pub failures: u32,
    pub last_error: Option<String>,
    pub created_at: f64,
    pub updated_at: f64,
    pub stopped_at: f64,
    pub last_run_at: f64,
    pub last_change_at: f64,
    pub capture_count: u64,
    pub change_count: u64,
    pub condition: condition::State,
    pub noise: Noise,
    /// Whether the page was seen to fill in after it seemed to be at rest.
    pub renders_late: bool,
    /// Its address gave a file that Chrome would not show.
    pub is_file: bool,
    /// What it watches was not there at the start, so that its absence is no fault.
    pub may_be_absent: bool,
    pub is_waiting: bool,
    /// The number that its condition is about.
    pub followed: Option<prices::Candidate>,
}

impl Monitor {
    pub(crate) fn next_run_at(&self) -> Option<f64> {
        (self.status == MonitorStatus::Active).then_some(self.last_run_at + self.settings.interval_minutes * 60_000.0)
    }

    fn caller(&self, monitors: &Rc<Monitors>) -> Caller {
        Caller::background_under(monitors.env.clone(), self.policy.clone())
    }

    pub fn title(&self) -> &str {
        if self.settings.label.is_empty() { &self.settings.url } else { &self.settings.label }
    }

    /// As results show it.
    pub fn view(&self) -> Value {
        let mut view = json!({
            "monitorId": self.id,
            "status": self.status,
            "health": self.health,
            "tabId": null,
            "ownsTab": true,
            "createdAt": iso(self.created_at),
            "updatedAt": iso(self.updated_at),
            "lastRunAt": iso(self.last_run_at),
            "nextRunAt": self.next_run_at().map(iso),
            "captureCount": self.capture_count,
            "changeCount": self.change_count,
            "lastError": self.last_error,
            "value": self.condition.value,
            "noise": self.noise.listed(),
        });
        view.as_object_mut().into_iter().for_each(|view| view.extend(self.settings.view()));
        self.followed.iter().for_each(|number| view["follows"] = number.view());
        if self.is_waiting {
            view["waiting"] = true.into();
        }
        if self.settings.when.is_some() {
            view["conditionHolds"] = self.condition.holds.into();
        }
        view
    }
}

/// What the monitors have going on in this run of the worker.
pub struct Monitors {
    pub env: Rc<Env>,
    /// Held while stored monitors are read, changed and written.
    pub(super) writing: Queue,
    /// One monitor's checks never overlap.
    checking: RefCell<HashMap<String, Rc<Queue>>>,
    /// When each check that has a tab began.
    visits: RefCell<Vec<f64>>,
    visits_changed: Signal,
    /// The alerts whose webhooks are being sent.
    delivering: RefCell<HashSet<String>>,
    deliveries_changed: Signal,
    keep_alive: Cell<Option<KeepAlive>>,
}

impl Monitors {
    pub fn new(env: Rc<Env>) -> Rc<Self> {
        let (writing, checking, visits, visits_changed, delivering, deliveries_changed, keep_alive) =
            Default::default();
        Rc::new(Self { env, writing, checking, visits, visits_changed, delivering, deliveries_changed, keep_alive })
    }
}
