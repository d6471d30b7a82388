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
use crate::replay;
use crate::replay::{Options, Outcome, Replays, StepStatus};
use crate::routine::storage;

const ALARM: &str = "schedule:";
/// An alarm goes on ringing, so that a run that could not even be noted is tried again.
const RETRY_MINUTES: u32 = 1;
/// An alarm and the clock may differ by this much.
const EARLY_MS: f64 = 1000.0;

pub struct Schedules {
    pub env: Rc<Env>,
    replays: Rc<Replays>,
    /// Held from reading a schedule to writing it, so that a run cannot bring back one that was cancelled.
    pub turn: Queue,
    /// Each schedule keeps a launched browser open.
    armed: RefCell<HashMap<String, KeepAlive>>,
    /// The ids of those that are running, or waiting for their routine to be free.
    playing: RefCell<HashSet<String>>,
}

impl Schedules {
    pub fn new(env: Rc<Env>, replays: Rc<Replays>) -> Rc<Self> {
        let (turn, armed, playing) = Default::default();
        Rc::new(Self { env, replays, turn, armed, playing })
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
    load_all(&schedules.env.ports).await.unwrap_or_default().iter().for_each(|schedule| arm(schedules, schedule));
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

/// Stores the change and sets the alarm. `None` if the schedule has been cancelled.
async fn change(
    schedules: &Rc<Schedules>,
    id: &str,
    edit: impl FnOnce(&mut Schedule) -> Result<()>,
) -> Result<Option<Schedule>> {
    let _turn = schedules.turn.turn().await;
    let Some(mut schedule) = schedules.env.ports.store.load::<Schedule>(&key(id), VERSION).await? else {
        disarm(schedules, id);
        return Ok(None);
    };
    edit(&mut schedule)?;
    schedule.save(&schedules.env.ports).await?;
    arm(schedules, &schedule);
    Ok(Some(schedule))
}

async fn play_if_due(schedules: &Rc<Schedules>, id: &str) -> Result<()> {
    let ports = &schedules.env.ports;
    let schedule = change(schedules, id, |_| Ok(())).await?;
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
        schedule.timing.next(ports, schedule.due_at).map(|next| schedule.due_at = next)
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
        Ok(())
    };
    change(schedules, id, end).await.map(drop)
}

async fn play(schedules: &Rc<Schedules>, schedule: &Schedule) -> Result<Outcome> {
    let caller = Caller::background_under(schedules.env.clone(), schedule.policy.clone());
    let routine = storage::load(&*schedules.env.ports.store, &schedule.name).await?;
    let outcome = replay::run(
        &caller,
        &schedules.replays,
        &routine,
        &routine.values(&schedule.params, 0, "params")?,
        Options::default(),
    )
    .await?;
    drop(replay::note_last_run(&caller, &schedule.name, outcome.status, outcome.failure.as_ref()).await);
    Ok(outcome)
}

fn summarise(result: Result<Outcome>) -> PastRun {
    let mut past = match result {
        Ok(Outcome { status, outputs, failure, duration_ms, .. }) => {
            let (step, reason) = failure.map(|failure| (failure.step, failure.reason)).unzip();
            PastRun { status, duration_ms, step, reason, outputs, ..PastRun::default() }
        }
        Err(problem) => {
            PastRun { status: StepStatus::Failed, reason: Some(problem.into_message()), ..PastRun::default() }
        }
    };
    past.reason.iter_mut().for_each(redact::in_place);
    past
}
