//! Runs what is due.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::json;
use tabroost_base::sync::{Finally, Queue};
use tabroost_base::text::iso;
use tabroost_call::context::{Caller, Env, KeepAlive};
use tabroost_privacy::redact;
use tabroost_protocol::Result;

use super::{PastRun, Schedule, VERSION, key, load_all};
use crate::monitor::Monitors;
use crate::monitor::alerts::{self, Alert};
use crate::replay;
use crate::replay::{Options, Outcome, Replays, StepStatus};
use crate::routine::{Program, storage};

const ALARM: &str = "schedule:";
/// An alarm goes on ringing, so that a run that could not even be noted is tried again.
const RETRY_MINUTES: u32 = 1;
/// An alarm and the clock may differ by this much.
const EARLY_MS: f64 = 1000.0;

pub struct Schedules {
    pub env: Rc<Env>,
    replays: Rc<Replays>,
    /// They keep the alerts.
    monitors: Rc<Monitors>,
    /// Held from reading a schedule to writing it, so that a run cannot bring back one that was cancelled.
    pub turn: Queue,
    /// Each schedule keeps a launched browser open.
    armed: RefCell<HashMap<String, KeepAlive>>,
    /// The ids of those that are running, or waiting for their routine to be free.
    playing: RefCell<HashSet<String>>,
}

impl Schedules {
    pub fn new(env: Rc<Env>, replays: Rc<Replays>, monitors: Rc<Monitors>) -> Rc<Self> {
        let (turn, armed, playing) = Default::default();
        Rc::new(Self { env, replays, monitors, turn, armed, playing })
    }
}

impl Schedules {
    pub(super) fn is_playing(&self, id: &str) -> bool {
        self.playing.borrow().contains(id)
    }
}

pub(super) fn arm(schedules: &Rc<Schedules>, schedule: &Schedule) {
    let alarm = json!({ "when": schedule.due_at.max(schedules.env.ports.now()), "periodInMinutes": RETRY_MINUTES });
    drop(schedules.env.browser.call("alarms.create", json!([format!("{ALARM}{}", schedule.id), alarm])));
    schedules.armed.borrow_mut().entry(schedule.id.clone()).or_insert_with(|| schedules.env.keep_alive());
}

pub(super) fn disarm(schedules: &Schedules, id: &str) {
    drop(schedules.env.browser.call("alarms.clear", json!([format!("{ALARM}{id}")])));
    schedules.armed.borrow_mut().remove(id);
}

/// Chrome may forget alarms when it restarts. Whatever was missed meanwhile runs once.
pub async fn restore(schedules: &Rc<Schedules>) {
    for schedule in load_all(&schedules.env.ports).await.unwrap_or_default() {
        arm(schedules, &schedule);
        if schedule.runs.first().is_some_and(|past| past.status == StepStatus::InDoubt && !past.is_told) {
            let tell = |schedule: &mut Schedule| {
                Ok(if schedules.is_playing(&schedule.id) { None } else { schedule.alert(&schedules.env.ports) })
            };
            drop(change(schedules, &schedule.id, tell).await);
        }
    }
}

pub fn on_alarm(schedules: &Rc<Schedules>, name: &str) {
    let Some(id) = name.strip_prefix(ALARM).map(str::to_owned) else { return };
    if schedules.playing.borrow_mut().insert(id.clone()) {
        let schedules = schedules.clone();
        schedules.env.ports.clone().spawn(async move {
            let _done = Finally(|| schedules.playing.borrow_mut().retain(|other| *other != id));
            drop(play_if_due(&schedules, &id).await);
        });
    }
}

/// Stores the change, with its alert if it gives one, and sets the alarm. `None` if the schedule has been cancelled.
async fn change(
    schedules: &Rc<Schedules>,
    id: &str,
    edit: impl FnOnce(&mut Schedule) -> Result<Option<Alert>>,
) -> Result<Option<Schedule>> {
    let _turn = schedules.turn.turn().await;
    let Some(mut schedule) = schedules.env.ports.store.load::<Schedule>(&key(id), VERSION).await? else {
        disarm(schedules, id);
        return Ok(None);
    };
    schedule.learn_sites(&schedules.env.ports).await;
    let mut alert = edit(&mut schedule)?;
    if let Some(alert) = &mut alert {
        alert.send_to(&crate::channel::chosen(&*schedules.env.ports.store, &schedule.channels).await?);
    }
    schedule.save(&schedules.env.ports, alert.iter().map(Alert::write).collect()).await?;
    arm(schedules, &schedule);
    if let Some(alert) = alert {
        alerts::announce(&schedules.monitors, &alert, Some(&alert.label));
    }
    Ok(Some(schedule))
}

async fn play_if_due(schedules: &Rc<Schedules>, id: &str) -> Result<()> {
    let ports = &schedules.env.ports;
    // The alarm may come before `restore` has told of a run that was cut off.
    let schedule = change(schedules, id, |schedule| Ok(schedule.alert(ports))).await?;
    let Some(Schedule { name, .. }) = schedule.filter(|schedule| schedule.due_at <= ports.now() + EARLY_MS) else {
        return Ok(());
    };
    let _alone = schedules.replays.alone(&name).await;

    // Noted before it starts, so that a run that is cut off is not repeated.
    let begin = |schedule: &mut Schedule| {
        let reason = "The run was cut off, and may or may not have taken effect. Check the site.".to_owned();
        schedule.runs.insert(
            0,
            PastRun {
                started_at: iso(ports.now()),
                status: StepStatus::InDoubt,
                reason: Some(reason),
                ..PastRun::default()
            },
        );
        schedule.run_count += 1;
        schedule.timing.next(ports, schedule.due_at).map(|next| schedule.due_at = next).map(|()| None)
    };
    let Some(schedule) = change(schedules, id, begin).await? else { return Ok(()) };
    let past =
        PastRun { started_at: schedule.runs[0].started_at.clone(), ..summarise(play(schedules, &schedule).await) };
    let end = |schedule: &mut Schedule| {
        match schedule.runs.first_mut() {
            Some(begun) => *begun = past,
            // A restore has replaced the schedule meanwhile, without its history.
            None => schedule.runs.push(past),
        }
        if schedule.due_at <= ports.now() {
            let reason = Some("The run before it was still going.".to_owned());
            schedule.runs.insert(
                0,
                PastRun { started_at: iso(schedule.due_at), status: StepStatus::Skipped, reason, ..PastRun::default() },
            );
            schedule.due_at = schedule.timing.next(ports, schedule.due_at)?;
        }
        Ok(schedule.alert(ports))
    };
    change(schedules, id, end).await.map(drop)
}

async fn play(schedules: &Rc<Schedules>, schedule: &Schedule) -> Result<PastRun> {
    let (caller, store) =
        (Caller::background_under(schedules.env.clone(), schedule.policy.clone()), &*schedules.env.ports.store);
    if let Some(batch) = &schedule.batch {
        return batch.play(&caller, schedule).await;
    }
    let program = Program::load(store, storage::load(store, &schedule.name).await?).await?;
    let values = program.main.values(&schedule.params, 0, "params")?;
    let Outcome { status, outputs, files, failure, duration_ms, .. } =
        replay::run(&caller, &schedules.replays, &program, &values, Options::default()).await?;
    drop(replay::note_last_run(&caller, &schedule.name, status, failure.as_ref()).await);
    let picture_id = failure.as_ref().and_then(|failure| failure.picture_id.clone());
    let (step, reason) = failure.map(|failure| (failure.step, failure.reason)).unzip();
    Ok(PastRun { status, duration_ms, step, reason, picture_id, files, outputs, ..PastRun::default() })
}

fn summarise(result: Result<PastRun>) -> PastRun {
    let mut past = result.unwrap_or_else(|problem| PastRun {
        status: StepStatus::Failed,
        reason: Some(problem.into_message()),
        ..PastRun::default()
    });
    past.reason.iter_mut().for_each(redact::in_place);
    past
}
