//! Starts each check when it is due, and keeps those of one host apart. One alarm serves all, as Chrome allows only 500.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::json;
use tabroost_base::sync::Finally;
use url::Url;

use super::outbox::ALARM_FLOOR_MS;
use super::visit::MOST_TABS;
use super::{Monitor, MonitorStatus, Monitors, check, watchdog};
use crate::hours::Hours;

pub(super) const ALARM: &str = "monitors";
/// Between the starts of two checks of a host, unless its monitors then could not keep their times.
const GAP_MS: f64 = 2000.0;
/// Of the time that the gaps may take up, so that what is late catches up.
const GAP_SHARE: f64 = 0.8;

struct Entry {
    due: f64,
    interval_ms: f64,
    host: String,
    hours: Option<Hours>,
}

/// The active monitors. It is rebuilt from the store in each run of the worker.
#[derive(Default)]
pub(super) struct Timetable {
    pub is_loaded: bool,
    entries: HashMap<String, Entry>,
    /// By host: when its last check began, and until when it has asked to be left alone.
    began: HashMap<String, f64>,
    held: HashMap<String, f64>,
    running: HashSet<String>,
    is_pumping: bool,
    alarm_at: f64,
}

impl Timetable {
    /// The check that may start first, and when.
    fn next(&self) -> Option<(f64, String)> {
        let mut rates: HashMap<&str, f64> = HashMap::new();
        self.entries.values().for_each(|entry| *rates.entry(&entry.host).or_default() += 1.0 / entry.interval_ms);
        let start = |Entry { due, host, .. }: &Entry| {
            let after_last = self.began.get(host).map(|began| began + GAP_MS.min(GAP_SHARE / rates[host.as_str()]));
            [after_last, self.held.get(host).copied()].into_iter().flatten().fold(*due, f64::max)
        };
        let idle = self.entries.iter().filter(|(id, _)| !self.running.contains(*id));
        let first = idle
            .map(|(id, entry)| (start(entry), entry.due, id))
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(b.2)));
        first.map(|(at, _, id)| (at, id.clone()))
    }
}

/// Takes in a monitor as it now is.
pub(super) fn plan(monitors: &Rc<Monitors>, monitor: &Monitor) {
    let mut table = monitors.timetable.borrow_mut();
    let host = Url::parse(&monitor.settings.url).map(|url| url.authority().to_owned()).unwrap_or_default();
    if monitor.held_until > monitors.env.ports.now() {
        let held = table.held.entry(host.clone()).or_default();
        *held = held.max(monitor.held_until);
    }
    let entry = |due| Entry { due, interval_ms: monitor.settings.interval_ms(), host, hours: monitor.settings.hours() };
    match monitor.next_run_at().map(entry) {
        Some(entry) => table.entries.insert(monitor.id.clone(), entry),
        None => table.entries.remove(&monitor.id),
    };
    let is_needed = !table.entries.is_empty();
    drop(table);
    let kept = monitors.keep_alive.take().filter(|_| is_needed);
    monitors.keep_alive.set(kept.or_else(|| is_needed.then(|| monitors.env.keep_alive())));
    wake(monitors);
}

pub(super) fn forget(monitors: &Rc<Monitors>, monitor: &Monitor) {
    plan(monitors, &Monitor { status: MonitorStatus::Stopped, held_until: 0.0, ..monitor.clone() });
}

pub(super) fn wake(monitors: &Rc<Monitors>) {
    monitors.timetable_changed.notify();
    let mut table = monitors.timetable.borrow_mut();
    if table.is_loaded && !std::mem::replace(&mut table.is_pumping, true) {
        monitors.env.ports.spawn(pump(monitors.clone()));
    }
}

/// The period stands in for the next call of this, in case the worker dies first.
fn set_alarm(monitors: &Monitors, next: Option<f64>) {
    let (mut table, now) = (monitors.timetable.borrow_mut(), monitors.env.ports.now());
    if table.entries.is_empty() {
        table.alarm_at = 0.0;
        return drop(monitors.env.browser.call("alarms.clear", json!([ALARM])));
    }
    let when =
        next.filter(|_| table.running.is_empty()).unwrap_or(now).clamp(now + ALARM_FLOOR_MS, now + watchdog::PERIOD_MS);
    // One that comes sooner will do. Were it put off each time, it would never come on a busy day.
    if table.alarm_at <= now || when < table.alarm_at {
        table.alarm_at = when;
        drop(monitors.env.browser.call("alarms.create", json!([ALARM, { "when": when, "periodInMinutes": 1 }])));
    }
}

/// Starts checks for as long as the next is too near for an alarm.
async fn pump(monitors: Rc<Monitors>) {
    let (ports, table) = (&monitors.env.ports, &monitors.timetable);
    let _done = Finally(|| table.borrow_mut().is_pumping = false);
    loop {
        let (next, now) = (table.borrow().next(), ports.now());
        set_alarm(&monitors, next.as_ref().map(|(at, _)| *at));
        let Some((at, id)) = next.filter(|(at, _)| at - now <= ALARM_FLOOR_MS) else { return };
        if at > now || table.borrow().running.len() >= MOST_TABS {
            ports.within(if at > now { at - now } else { ALARM_FLOOR_MS }, monitors.timetable_changed.next()).await;
        } else {
            start(&monitors, id, now);
        }
    }
}

/// However many checks were missed, one is enough.
fn start(monitors: &Rc<Monitors>, id: String, now: f64) {
    let table = &mut *monitors.timetable.borrow_mut();
    let Some(entry) = table.entries.get_mut(&id) else { return };
    // The browser may have been closed until after its hours.
    if let Some(opening) =
        entry.hours.as_ref().and_then(|hours| hours.next(&monitors.env.ports, now, true)).filter(|at| *at > now)
    {
        entry.due = opening;
        return;
    }
    // This stands if the check cannot be stored.
    entry.due = now + entry.interval_ms;
    if monitors.checking.borrow().get(&id).is_some_and(|queue| !queue.is_idle()) {
        return;
    }
    table.began.insert(entry.host.clone(), now);
    table.running.insert(id.clone());
    let monitors = monitors.clone();
    monitors.clone().env.ports.spawn(async move {
        drop(check::check(&monitors, &id).await);
        monitors.timetable.borrow_mut().running.remove(&id);
        wake(&monitors);
    });
}
