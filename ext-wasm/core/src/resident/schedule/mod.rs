//! Routines that run at set times. The store says what is due, and alarms only wake the worker.

pub mod cron;
mod runner;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::schedules::ScheduleRoutine;
use tabroost_protocol::compact::Order;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::secrets::is_placeholder;
use tabroost_protocol::{Code, Problem, Result};

pub use runner::{Schedules, on_alarm, restore};

use super::replay::Status;
use super::routine::template::Values;
use super::routine::{Routine, storage};
use super::secrets::is_card_number;
use crate::context::Caller;
use crate::ports::Ports;
use crate::store::Write;
use crate::text::{iso, quoted};
use crate::trust::redact;
use cron::Cron;

pub const VERSION: u32 = 1;
pub const SCHEDULES: &str = "schedule/";
pub const MOST_SCHEDULES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Timing {
    EveryMinutes(f64),
    Cron(String),
}

impl Timing {
    /// The first time after `now`. An interval keeps in step with `due`, an earlier time.
    fn next(&self, ports: &Ports, due: f64) -> Result<f64> {
        let now = ports.now().max(due);
        match self {
            Self::EveryMinutes(minutes) => {
                let interval = minutes * 60_000.0;
                Ok(due + (((now - due) / interval).floor() + 1.0) * interval)
            }
            Self::Cron(line) => {
                let cron = Cron::parse(line).map_err(|complaint| Problem::invalid("cron", complaint))?;
                let never = || Problem::invalid("cron", "names a day that never comes. Check the day and the month.");
                cron.next(now, |at| ports.runtime.utc_offset(at)).ok_or_else(never)
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    version: u32,
    id: String,
    /// The routine's.
    name: String,
    timing: Timing,
    params: Values,
    /// That of the client that made it, which a schedule must not get around.
    policy: Policy,
    created_at: f64,
    due_at: f64,
    run_count: usize,
    /// The newest first.
    runs: Vec<Past>,
}

/// One run of a schedule.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Past {
    started_at: String,
    status: Status,
    duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    outputs: Map<String, Value>,
}

fn key(id: &str) -> String {
    format!("{SCHEDULES}{id}")
}

async fn load_all(ports: &Ports) -> Result<Vec<Schedule>> {
    let mut all: Vec<Schedule> = ports.store.load_all(SCHEDULES, VERSION).await?;
    all.order_by(|a, b| a.created_at.total_cmp(&b.created_at));
    Ok(all)
}

impl Schedule {
    /// For a schedule that no command has read.
    pub fn checked_id(self) -> Result<String> {
        let mut given = json!(self.timing);
        given["name"] = self.name.into();
        Args::new(given, "")?.finish::<ScheduleRoutine>().map(|_| self.id)
    }

    /// Without its history, and next due in the future: the runs in between were another profile's to do.
    pub fn afresh(self, ports: &Ports) -> Result<Self> {
        let due_at = if self.due_at > ports.now() { self.due_at } else { self.timing.next(ports, self.due_at)? };
        Ok(Self { due_at, run_count: 0, runs: Vec::new(), ..self })
    }

    async fn save(&self, ports: &Ports) -> Result<()> {
        Ok(ports.store.write(vec![Write::put(key(&self.id), self)]).await?)
    }

    /// With its latest `limit` runs.
    fn view(&self, caller: &Caller, limit: usize) -> Value {
        let mut view = json!({
            "scheduleId": self.id, "name": self.name, "params": self.params, "createdAt": iso(self.created_at),
            "nextRunAt": iso(self.due_at), "runCount": self.run_count, "runs": self.runs[..limit.min(self.runs.len())],
        });
        json!(self.timing).as_object().into_iter().flatten().for_each(|(kind, value)| view[kind] = value.clone());
        if !self.runs.is_empty() && self.runs[0].status == Status::InDoubt && caller.app.schedules.is_playing(&self.id)
        {
            view["runs"][0] = json!({ "startedAt": self.runs[0].started_at, "status": "running" });
        }
        view
    }
}

/// What a schedule is given is stored, and so may be no secret.
fn refuse_secrets(routine: &Routine, params: &Values) -> Result<()> {
    let declared = routine.params.iter().filter(|param| param.secret).map(|param| &param.name);
    let apparent = params.iter().filter(|(_, value)| is_card_number(value) || redact::text(value) != **value);
    let is_held = |name: &&String| !params.get(*name).is_some_and(|value| is_placeholder(value));
    let Some(name) = declared.chain(apparent.map(|(name, _)| name)).find(is_held) else { return Ok(()) };
    let complaint = "is a secret, and a schedule stores none. Give {{secret:NAME}}, after `tabroost secret set NAME`.";
    Err(Problem::invalid(&format!("params.{name}"), complaint))
}

/// The same routine, timing and values again give the schedule that has them.
pub async fn add(caller: &Caller, name: &str, timing: Timing, params: Values) -> Result<Value> {
    let (ports, policy) = (caller.ports(), caller.settings().policy.clone());
    policy.check("run_routine")?;
    let due_at = timing.next(ports, ports.now())?;
    let routine = storage::load(&*ports.store, name).await?;
    routine.know(&params, "params")?;
    refuse_secrets(&routine, &params)?;
    routine.values(&params, 0, "params")?;

    let _turn = caller.app.schedules.turn.turn().await;
    let all = load_all(ports).await?;
    if let Some(same) = all.iter().find(|one| one.name == name && one.timing == timing && one.params == params) {
        return Ok(same.view(caller, 1));
    }
    if all.len() >= MOST_SCHEDULES {
        let message = format!("There are {MOST_SCHEDULES} schedules, which is the limit. Cancel one.");
        return Err(Problem::new(Code::LimitExceeded, message));
    }
    let (id, name) = (ports.new_id("sch"), name.to_owned());
    let schedule = Schedule {
        version: VERSION,
        id,
        name,
        timing,
        params,
        policy,
        created_at: ports.now(),
        due_at,
        run_count: 0,
        runs: Vec::new(),
    };
    schedule.save(ports).await?;
    runner::arm(&caller.app, &schedule);
    Ok(schedule.view(caller, 1))
}

pub async fn list(caller: &Caller, name: Option<&str>, limit: usize) -> Result<Value> {
    let all = load_all(caller.ports()).await?;
    Ok(all.iter().filter(|one| name.is_none_or(|name| name == one.name)).map(|one| one.view(caller, limit)).collect())
}

/// Cancels the schedule with this id, or all those of the routine with this name. Returns their ids.
pub async fn cancel(caller: &Caller, id_or_name: &str) -> Result<Vec<String>> {
    let (ports, _turn) = (caller.ports(), caller.app.schedules.turn.turn().await);
    let all = load_all(ports).await?.into_iter();
    let ids: Vec<_> = all.filter(|one| one.id == id_or_name || one.name == id_or_name).map(|one| one.id).collect();
    if ids.is_empty() {
        let message = format!("There is no schedule for {}. list_schedules shows them.", quoted(id_or_name, 100));
        return Err(Problem::new(Code::NotFound, message));
    }
    ports.store.write(ids.iter().map(|id| Write::Delete(key(id))).collect()).await?;
    ids.iter().for_each(|id| runner::disarm(&caller.app, id));
    Ok(ids)
}
