//! Routines that run at set times. The store says what is due, and alarms only wake the worker.

mod alerts;
mod batch;
pub mod cron;
mod runner;

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use batch::Batch;
use cron::Cron;
pub use runner::{Schedules, on_alarm, restore};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_base::json::is_default;
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_base::text::{iso, quoted};
use tabroost_call::context::{Caller, Cx};
use tabroost_privacy::redact;
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::routines::{RowsInput, RunRoutine};
use tabroost_protocol::commands::schedules::{RowsToSend, ScheduleRoutine};
use tabroost_protocol::policy::Policy;
use tabroost_protocol::secrets::is_placeholder;
use tabroost_protocol::{Code, Command, Problem, Result};

use crate::recording::secrets::is_card_number;
use crate::replay::StepStatus;
use crate::replay::input::{Input, plain};
use crate::routine::{Program, Routine, storage};
use crate::steps::template::Values;
use crate::visibility::sites_of;
use crate::{monitor, visibility};

pub const VERSION: u32 = 2;
pub const SCHEDULES: &str = "schedule/";
/// Apart from their schedule, which is read and written at every run.
pub(crate) const OUTPUTS: &str = "schedule-output/";
pub(crate) const MOST_SCHEDULES: usize = 100;
const MOST_RUNS: usize = 50;
const MOST_RUNS_WITH_OUTPUTS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Timing {
    EveryMinutes(f64),
    Cron(String),
}

impl Timing {
    /// The first `count` times after `from`.
    pub fn coming(&self, ports: &Ports, mut from: f64, count: usize) -> Result<Vec<String>> {
        (0..count).map(|_| self.next(ports, from).inspect(|next| from = *next).map(iso)).collect()
    }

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    batch: Option<Batch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    webhook: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    channels: Vec<String>,
    /// When its last alert was raised, and for what, unless a run has passed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    told: Option<(f64, String)>,
    /// That of the client that made it, which a schedule must not get around.
    policy: Policy,
    created_at: f64,
    due_at: f64,
    run_count: usize,
    /// The newest first.
    runs: Vec<PastRun>,
    /// Those that its routine has gone to, whose outputs it may hold.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    sites: BTreeSet<String>,
}

/// One run of a schedule.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PastRun {
    started_at: String,
    status: StepStatus,
    duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    picture_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    outputs: Map<String, Value>,
    /// Whether they are stored as [`Outputs`] instead.
    #[serde(skip_serializing_if = "is_default")]
    has_outputs_apart: bool,
    /// Whether it has had its alert.
    #[serde(skip_serializing_if = "is_default")]
    is_told: bool,
}

#[derive(Serialize, Deserialize)]
struct Outputs {
    version: u32,
    outputs: Map<String, Value>,
}

fn outputs_of(id: &str) -> String {
    format!("{OUTPUTS}{id}/")
}

impl PastRun {
    fn outputs_key(&self, id: &str) -> String {
        outputs_of(id) + &self.started_at
    }
}

fn key(id: &str) -> String {
    format!("{SCHEDULES}{id}")
}

async fn load_all(ports: &Ports) -> Result<Vec<Schedule>> {
    let mut all: Vec<Schedule> = ports.store.load_all(SCHEDULES, VERSION).await?;
    all.sort_by(|a, b| a.created_at.total_cmp(&b.created_at));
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
    pub(crate) fn afresh(self, ports: &Ports) -> Result<Self> {
        let due_at = if self.due_at > ports.now() { self.due_at } else { self.timing.next(ports, self.due_at)? };
        Ok(Self { due_at, run_count: 0, runs: Vec::new(), told: None, ..self })
    }

    async fn learn_sites(&mut self, ports: &Ports) {
        let Ok(routine) = storage::load(&*ports.store, &self.name).await else { return };
        self.sites.extend(sites_of(&routine, &self.params));
        if let Ok(Program { called, .. }) = Program::load(&*ports.store, routine).await {
            self.sites.extend(called.values().flat_map(|routine| sites_of(routine, &routine.defaults())));
        }
    }

    /// Moves new outputs to keys of their own, and drops the runs that are too old, with theirs. `writes` go with it.
    async fn save(&mut self, ports: &Ports, mut writes: Vec<Write>) -> Result<()> {
        for past in self.runs.iter_mut().filter(|past| !past.outputs.is_empty()) {
            let outputs = Outputs { version: VERSION, outputs: std::mem::take(&mut past.outputs) };
            writes.push(Write::put(past.outputs_key(&self.id), &outputs));
            past.has_outputs_apart = true;
        }
        let mut newer = 0..;
        self.runs.retain(|past| newer.next() < Some(MOST_RUNS) || past.has_outputs_apart);
        self.runs.truncate(MOST_RUNS_WITH_OUTPUTS);
        let kept: HashSet<_> = self.runs.iter().map(|past| past.outputs_key(&self.id)).collect();
        let stored = ports.store.sizes(&outputs_of(&self.id)).await?.into_iter();
        writes.extend(stored.filter(|(key, _)| !kept.contains(key)).map(|(key, _)| Write::Delete(key)));
        writes.push(Write::put(key(&self.id), self));
        Ok(ports.store.write(writes).await?)
    }

    /// With `limit` runs, after the latest `offset`.
    async fn view(&self, caller: &Caller, schedules: &Rc<Schedules>, offset: usize, limit: usize) -> Result<Value> {
        let mut runs = Vec::new();
        for (at, past) in self.runs.iter().enumerate().skip(offset).take(limit) {
            let mut shown = PastRun { has_outputs_apart: false, is_told: false, ..past.clone() };
            if past.has_outputs_apart {
                let apart = caller.ports().store.load::<Outputs>(&past.outputs_key(&self.id), VERSION).await?;
                shown.outputs = apart.map(|apart| apart.outputs).unwrap_or_default();
            }
            let is_running = at == 0 && past.status == StepStatus::InDoubt && schedules.is_playing(&self.id);
            runs.push(if is_running {
                json!({ "startedAt": past.started_at, "status": "running" })
            } else {
                json!(shown)
            });
        }
        let mut view = json!({
            "scheduleId": self.id, "name": self.name, "params": self.params, "createdAt": iso(self.created_at),
            "nextRunAt": iso(self.due_at), "runCount": self.run_count, "runsKept": self.runs.len(), "runs": runs,
        });
        json!(self.timing).as_object().into_iter().flatten().for_each(|(kind, value)| view[kind] = value.clone());
        self.batch.iter().for_each(|batch| batch.describe(&mut view));
        if !self.channels.is_empty() {
            view["channels"] = json!(self.channels);
        }
        // A webhook's path is its password.
        let origin = self.webhook.as_deref().and_then(origin_of);
        origin.iter().for_each(|origin| view["webhook"] = format!("{origin}/…").into());
        Ok(view)
    }
}

/// What a schedule is given is stored, and so may be no secret.
fn refuse_secrets(routine: &Routine, params: &Values, path: &str) -> Result<()> {
    let declared = routine.params.iter().filter(|param| param.secret && params.contains_key(&param.name));
    let declared = declared.map(|param| &param.name);
    let apparent = params.iter().filter(|(_, value)| is_card_number(value) || redact::text(value) != **value);
    let is_held = |name: &&String| !params.get(*name).is_some_and(|value| is_placeholder(value));
    let Some(name) = declared.chain(apparent.map(|(name, _)| name)).find(is_held) else { return Ok(()) };
    let complaint = "is a secret, and a schedule stores none. Give {{secret:NAME}}, after `tabroost secret set NAME`.";
    Err(Problem::invalid(&format!("{path}.{name}"), complaint))
}

/// What a caller asks of a schedule.
pub struct Order {
    pub timing: Timing,
    pub params: Values,
    pub input: RowsInput,
    pub send: Option<RowsToSend>,
    pub webhook: Option<String>,
    pub channels: Option<Vec<String>>,
}

impl Order {
    pub fn of(command: ScheduleRoutine) -> Result<Self> {
        let ScheduleRoutine { every_minutes, cron, params, input, send, webhook, channels, .. } = command;
        let timing = match (every_minutes, cron) {
            (Some(minutes), None) => Timing::EveryMinutes(minutes),
            (None, Some(line)) => Timing::Cron(line),
            _ => return Err(Problem::invalid("everyMinutes", "or `cron` is required, and only one of them.")),
        };
        Ok(Self { timing, params: plain(params), input, send, webhook, channels })
    }
}

/// The same routine, timing and values again give the schedule that has them, with the webhook and channels that are given.
pub async fn add(caller: &Cx, schedules: &Rc<Schedules>, name: &str, order: Order) -> Result<Value> {
    let Order { timing, params, input, send, webhook, channels } = order;
    let (ports, policy) = (caller.ports(), caller.settings().policy.clone());
    policy.check(RunRoutine::SPEC.name)?;
    let due_at = timing.next(ports, ports.now())?;
    let webhook = webhook.map(|url| monitor::http_url("webhook", &url)).transpose()?;
    crate::channel::check_names(&*ports.store, channels.as_deref().unwrap_or_default()).await?;
    let routine = Program::load(&*ports.store, storage::load(&*ports.store, name).await?).await?.main;
    routine.know(&params, "params")?;
    refuse_secrets(&routine, &params, "params")?;
    let (sets, batch) = match Input::read(caller, &routine, input.clone(), &params).await? {
        Some(read) => (read.sets.clone(), Some(Batch::new(&routine, input, read, send)?)),
        None if send.is_some() => return Err(Problem::invalid("send", "goes with `rows` or `file`.")),
        None => (vec![routine.values(&params, 0, "params")?], None),
    };
    let sites: BTreeSet<_> = sets.iter().flat_map(|values| sites_of(&routine, values)).collect();
    sites.iter().try_for_each(|site| caller.check_not_denied(site))?;

    let _turn = schedules.turn.turn().await;
    let mut all = load_all(ports).await?;
    let is_same =
        |one: &&mut Schedule| (&*one.name, &one.timing, &one.params, &one.batch) == (name, &timing, &params, &batch);
    if let Some(same) = all.iter_mut().find(is_same) {
        let is_visible = visibility::check_sites(caller, &same.sites).is_ok();
        if (webhook.is_some() || channels.is_some()) && is_visible {
            (same.webhook, same.channels) =
                (webhook.or(same.webhook.take()), channels.unwrap_or_else(|| same.channels.clone()));
            same.save(ports, Vec::new()).await?;
        }
        return same.view(caller, schedules, 0, usize::from(is_visible)).await;
    }
    if all.len() >= MOST_SCHEDULES {
        let message = format!("There are {MOST_SCHEDULES} schedules, which is the limit. Cancel one.");
        return Err(Problem::new(Code::LimitExceeded, message));
    }
    let (id, name) = (ports.new_id("sch"), name.to_owned());
    let mut schedule = Schedule {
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
        sites,
        batch,
        webhook,
        channels: channels.unwrap_or_default(),
        told: None,
    };
    schedule.learn_sites(ports).await;
    schedule.save(ports, Vec::new()).await?;
    runner::arm(schedules, &schedule);
    schedule.view(caller, schedules, 0, 1).await
}

/// Gives it other times, values and channels, and keeps its history.
pub async fn change(caller: &Caller, schedules: &Rc<Schedules>, id: &str, order: Order) -> Result<()> {
    let (ports, _turn) = (caller.ports(), schedules.turn.turn().await);
    let gone = || Problem::new(Code::NotFound, "That schedule has been deleted. Make a new one.");
    let mut schedule: Schedule = ports.store.load(&key(id), VERSION).await?.ok_or_else(gone)?;
    let routine = storage::load(&*ports.store, &schedule.name).await?;
    refuse_secrets(&routine, &order.params, "params")?;
    match schedule.batch {
        Some(_) => routine.know(&order.params, "params")?,
        None => drop(routine.values(&order.params, 0, "params")?),
    }
    (schedule.params, schedule.channels) = (order.params, order.channels.unwrap_or_default());
    crate::channel::check_names(&*ports.store, &schedule.channels).await?;
    if order.timing != schedule.timing {
        (schedule.due_at, schedule.timing) = (order.timing.next(ports, ports.now())?, order.timing);
    }
    schedule.learn_sites(ports).await;
    schedule.save(ports, Vec::new()).await?;
    runner::arm(schedules, &schedule);
    Ok(())
}

/// How many schedules send their alerts there.
pub async fn naming_channel(ports: &Ports, name: &str) -> Result<usize> {
    Ok(load_all(ports).await?.iter().filter(|schedule| schedule.channels.iter().any(|own| own == name)).count())
}

pub async fn list(
    caller: &Caller,
    schedules: &Rc<Schedules>,
    name: Option<&str>,
    offset: usize,
    limit: usize,
) -> Result<Value> {
    let mut views = Vec::new();
    for mut one in load_all(caller.ports()).await?.into_iter().filter(|one| name.is_none_or(|name| name == one.name)) {
        one.learn_sites(caller.ports()).await;
        if visibility::check_sites(caller, &one.sites).is_ok() {
            views.push(one.view(caller, schedules, offset, limit).await?);
        }
    }
    Ok(views.into())
}

/// Cancels the schedules that have this id and this routine, as far as they are given. Returns their ids.
pub async fn cancel(
    caller: &Caller,
    schedules: &Rc<Schedules>,
    id: Option<&str>,
    name: Option<&str>,
) -> Result<Vec<String>> {
    let (ports, _turn) = (caller.ports(), schedules.turn.turn().await);
    let is_named = |one: &Schedule| id.is_none_or(|id| id == one.id) && name.is_none_or(|name| name == one.name);
    let ids: Vec<_> = load_all(ports).await?.into_iter().filter(is_named).map(|one| one.id).collect();
    if ids.is_empty() {
        let asked = [id, name].into_iter().flatten().map(|it| quoted(it, 100)).collect::<Vec<_>>().join(" and ");
        return Err(Problem::new(
            Code::NotFound,
            format!("There is no schedule for {asked}. list_schedules shows them."),
        ));
    }
    let mut writes: Vec<_> = ids.iter().map(|id| Write::Delete(key(id))).collect();
    for id in &ids {
        writes.extend(ports.store.deletions(&outputs_of(id)).await?);
    }
    ports.store.write(writes).await?;
    ids.iter().for_each(|id| runner::disarm(schedules, id));
    Ok(ids)
}
