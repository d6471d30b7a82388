//! Page monitors: load a page on an alarm, compare it with what it was, and alert on what matters.

pub mod addresses;
mod ages;
pub mod alerts;
pub mod archive;
pub mod channels;
mod check;
pub mod clocks;
pub mod compare;
pub mod condition;
pub mod content;
pub mod delivery;
pub mod documents;
pub mod entries;
pub mod health;
pub mod history;
pub mod import;
mod manage;
pub mod news;
pub mod noise;
pub mod numbers;
mod outbox;
mod picture;
pub mod preview;
pub mod prices;
mod reading;
mod reads;
pub mod region;
mod settings;
pub mod stock;
pub mod templates;
mod timetable;
mod visit;
mod watchdog;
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
use tabroost_base::ports::Ports;
use tabroost_base::sync::{Queue, Signal};
use tabroost_base::text::iso;
use tabroost_call::context::{Caller, Env, KeepAlive};
use tabroost_protocol::policy::Policy;

/// Of the monitor, its baseline, its snapshots and its alerts in the store.
pub const VERSION: u32 = 2;
/// However often a site has said that it is asked too much.
const LONGEST_BACKOFF_MS: f64 = 6.0 * 3_600_000.0;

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
    /// 0 in a monitor of the first format.
    pub next_at: f64,
    /// Checks in a row at which the site asked for a pause, and until when it did.
    pub throttles: u32,
    pub held_until: f64,
    /// It was imported, and has not been read yet.
    pub needs_baseline: bool,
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
        let due = if self.next_at > 0.0 { self.next_at } else { self.last_run_at + self.settings.interval_ms() };
        (self.status == MonitorStatus::Active).then_some(due)
    }

    /// The first time from `from` on at which it may be checked.
    fn in_its_hours(&self, ports: &Ports, from: f64) -> f64 {
        self.settings.hours().and_then(|hours| hours.next(ports, from, true)).unwrap_or(from)
    }

    /// Counts from when the last check `began`, so that checks do not drift by their own length.
    fn plan_from(&mut self, ports: &Ports, began: f64) {
        let interval = self.settings.interval_ms();
        let pause = (interval * 2f64.powi(self.throttles.min(20) as i32)).min(LONGEST_BACKOFF_MS).max(interval);
        self.next_at = self.in_its_hours(ports, (began + pause).max(self.held_until).max(ports.now()));
    }

    fn caller(&self, monitors: &Rc<Monitors>) -> Caller {
        Caller::background_under(monitors.env.clone(), self.policy.clone())
    }

    pub fn title(&self) -> &str {
        if self.settings.label.is_empty() { &self.settings.url } else { &self.settings.label }
    }

    /// For a list of many.
    pub fn summary(&self) -> Value {
        let mut view = self.view();
        view["lastChangeAt"] = (self.change_count > 0).then(|| iso(self.last_change_at)).into();
        view["noise"] = Value::Null;
        view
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
            "lastRunAt": (self.capture_count > 0).then(|| iso(self.last_run_at)),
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
    timetable: RefCell<timetable::Timetable>,
    timetable_changed: Signal,
    watch: Cell<Option<watchdog::Watch>>,
    delivering: RefCell<HashSet<outbox::Lane>>,
    deliveries_changed: Signal,
    keep_alive: Cell<Option<KeepAlive>>,
}

impl Monitors {
    pub fn new(env: Rc<Env>) -> Rc<Self> {
        let (writing, checking, visits, visits_changed, delivering, deliveries_changed, keep_alive) =
            Default::default();
        let (timetable, timetable_changed, watch) = Default::default();
        Rc::new(Self {
            env,
            timetable,
            timetable_changed,
            watch,
            writing,
            checking,
            visits,
            visits_changed,
            delivering,
            deliveries_changed,
            keep_alive,
        })
    }
}
