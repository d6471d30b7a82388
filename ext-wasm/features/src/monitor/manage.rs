//! Starting, changing and ending monitors, and taking them up again. The store is the truth.

use std::rc::Rc;

use tabroost_base::text::quoted;
use tabroost_call::context::Caller;
use tabroost_protocol::commands::monitors::Watching;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::alerts::Alert;
use super::check::{Outcome, take_baseline};
use super::condition::{Observation, State};
use super::delivery::Delivery;
use super::history::Snapshot;
use super::settings::Settings;
use super::{
    Monitor, MonitorStatus, Monitors, VERSION, alerts, check, condition, history, outbox, timetable, watchdog,
};
use crate::{channel, routine};

pub const MAX_MONITORS: usize = 500;

pub fn on_alarm(monitors: &Rc<Monitors>, name: &str) {
    match name {
        outbox::ALARM => outbox::send_due(monitors),
        timetable::ALARM if !monitors.timetable.borrow().is_loaded => restore(monitors),
        timetable::ALARM => {
            timetable::wake(monitors);
            let monitors = monitors.clone();
            monitors.clone().env.ports.spawn(async move { drop(watchdog::look(&monitors).await) });
        }
        _ => {}
    }
}

/// Takes up what an earlier run of the worker, or of the browser, left.
pub fn restore(monitors: &Rc<Monitors>) {
    let monitors = monitors.clone();
    monitors.clone().env.ports.spawn(async move {
        // First, while it can still tell how long checks have been missed.
        drop(watchdog::look(&monitors).await);
        let _writing = monitors.writing.turn().await;
        if let Ok(all) = history::monitors(&*monitors.env.ports.store).await {
            all.iter().for_each(|monitor| timetable::plan(&monitors, monitor));
            monitors.timetable.borrow_mut().is_loaded = true;
            timetable::wake(&monitors);
        }
        outbox::send_due(&monitors);
        alerts::show_badge(&monitors).await;
    });
}

/// A monitor must not become a way to run what its caller may not.
async fn check_routines(caller: &Caller, settings: &Settings) -> Result<()> {
    [&settings.url].into_iter().chain(&settings.webhook).try_for_each(|url| caller.check_not_denied(url))?;
    channel::check_names(&*caller.ports().store, &settings.channels).await?;
    for (field, name) in [("routine", &settings.routine), ("onAlert", &settings.on_alert)] {
        let Some(name) = name else { continue };
        caller.settings().policy.check(RunRoutine::SPEC.name)?;
        let unusable = |problem: Problem| Problem::invalid(field, format!("cannot be used. {}", problem.message));
        let routine = routine::storage::load(&*caller.ports().store, name).await.map_err(unusable)?;
        if let Some(param) = routine.params.iter().find(|param| param.default.is_none()) {
            return Err(Problem::invalid(
                field,
                format!("needs a value for {}, and nobody will be there to give one.", param.name),
            ));
        }
    }
    Ok(())
}

async fn check_room(monitors: &Monitors, id: &str) -> Result<()> {
    if history::exists(&*monitors.env.ports.store, id).await? {
        return Err(Problem::invalid(
            "monitorId",
            format!("{} is taken. Choose another, or use the update action.", quoted(id, 100)),
        ));
    }
    if monitors.env.ports.store.sizes(history::MONITORS).await?.len() < MAX_MONITORS {
        return Ok(());
    }
    let message = format!("There are {MAX_MONITORS} monitors already, stopped ones included. Clear one.");
    Err(Problem::new(Code::LimitExceeded, message))
}

/// Returns the monitor and its baseline.
pub async fn start(
    caller: &Caller,
    monitors: &Rc<Monitors>,
    id: Option<String>,
    watching: Watching,
) -> Result<(Monitor, Snapshot)> {
    let id = id.unwrap_or_else(|| monitors.env.ports.new_id("mon"));
    if !id.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c)) {
        return Err(Problem::invalid("monitorId", "may hold only letters, digits, _ . : and -."));
    }
    if watching.url.is_none() {
        return Err(Problem::invalid("url", "is required to start a monitor."));
    }
    let settings = Settings::default().changed_by(watching)?;
    check_routines(caller, &settings).await?;
    check_room(monitors, &id).await?;
    let outcome = take_baseline(
        monitors,
        Monitor {
            version: VERSION,
            id,
            settings,
            policy: caller.settings().policy.clone(),
            created_at: caller.now(),
            ..Monitor::default()
        },
    )
    .await?;

    let _writing = monitors.writing.turn().await;
    check_room(monitors, &outcome.monitor.id).await?;
    check::commit(monitors, outcome, caller.now()).await
}

/// Takes a new baseline if what is read has changed. If that fails, the monitor stays as it was.
pub async fn update(caller: &Caller, monitors: &Rc<Monitors>, id: &str, watching: Watching) -> Result<Monitor> {
    let store = &*caller.ports().store;
    let old = history::monitor(store, id).await?;
    let settings = old.settings.changed_by(watching)?;
    check_routines(caller, &settings).await?;
    let policy = caller.settings().policy.clone();
    if !settings.reads_as(&old.settings) {
        let choice = |it: &Settings| (it.url.clone(), it.selector.clone(), it.number);
        let followed = old.followed.clone().filter(|_| choice(&settings) == choice(&old.settings));
        let outcome = take_baseline(monitors, Monitor { settings, policy, followed, ..old }).await?;
        let _writing = monitors.writing.turn().await;
        let Monitor { status, stopped_at, capture_count, .. } = history::monitor(store, id).await?;
        let monitor = Monitor { status, stopped_at, capture_count, ..outcome.monitor };
        let (monitor, _) = check::commit(monitors, Outcome { monitor, ..outcome }, caller.now()).await?;
        outbox::store_for(monitors, &monitor, Vec::new()).await?;
        return Ok(monitor);
    }
    let lines = if old.needs_baseline { Vec::new() } else { history::usual(store, id).await?.baseline.reading.lines };
    change(monitors, id, |monitor| {
        if monitor.settings.when != settings.when {
            let seen = Observation {
                lines: &lines,
                value: monitor.condition.value,
                changed_percent: 0.0,
                unchanged_minutes: 0.0,
                holds: false,
            };
            monitor.condition = condition::judge(settings.when.as_ref(), State::default(), seen).0;
        }
        (monitor.settings, monitor.policy) = (settings, policy);
    })
    .await
}

pub async fn set_status(monitors: &Rc<Monitors>, id: &str, status: MonitorStatus) -> Result<Monitor> {
    let stopped_at = if status == MonitorStatus::Stopped { monitors.env.ports.now() } else { 0.0 };
    change(monitors, id, |monitor| (monitor.status, monitor.stopped_at) = (status, stopped_at)).await
}

async fn change(monitors: &Rc<Monitors>, id: &str, edit: impl FnOnce(&mut Monitor)) -> Result<Monitor> {
    let _writing = monitors.writing.turn().await;
    let mut monitor = history::monitor(&*monitors.env.ports.store, id).await?;
    edit(&mut monitor);
    monitor.updated_at = monitors.env.ports.now();
    monitor.plan_from(&monitors.env.ports, monitor.last_run_at);
    outbox::store_for(monitors, &monitor, vec![history::put(&monitor)]).await?;
    timetable::plan(monitors, &monitor);
    Ok(monitor)
}

/// Deletes one monitor, or all that the caller can see. Their alerts stay, but are no longer sent.
pub async fn clear(caller: &Caller, monitors: &Rc<Monitors>, id: Option<&str>) -> Result<Vec<String>> {
    let _writing = monitors.writing.turn().await;
    let store = &*monitors.env.ports.store;
    let going = match id {
        Some(id) => vec![history::monitor(store, id).await?],
        None => history::monitors(store).await?.into_iter().filter(|it| caller.may_see(&it.settings.url)).collect(),
    };
    let mut writes = Vec::new();
    for monitor in &going {
        writes.extend(history::deletion(store, &monitor.id).await?);
    }
    let end = |alert: &Alert, delivery: &Delivery| {
        going
            .iter()
            .find(|monitor| monitor.id == alert.monitor_id)
            .and_then(|_| delivery.following(alert.at, None, caller.now()))
    };
    outbox::store_with(monitors, writes, end).await?;
    for monitor in &going {
        timetable::forget(monitors, monitor);
        monitors.checking.borrow_mut().remove(&monitor.id);
    }
    Ok(going.into_iter().map(|monitor| monitor.id).collect())
}
