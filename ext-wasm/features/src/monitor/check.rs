//! One check: read until the outcome is certain, then store it whole.

use std::rc::Rc;

use tabroost_protocol::{Code, Problem, Result};

use super::alerts::Alert;
use super::compare::Comparison;
use super::condition::{Condition, Observation, State};
use super::health::{Health, Signs};
use super::history::{Snapshot, StoredBaseline};
use super::visit::Visit;
use super::{Monitor, Monitors, VERSION, alerts, condition, content, health, history, manage};

/// Unhealthy checks in a row that raise an alert.
const FAILURES_TO_ALERT: u32 = 3;

/// What a check found. `monitor` has its counters and state brought up to date.
pub(super) struct Outcome {
    pub monitor: Monitor,
    pub snapshot: Snapshot,
    /// A new baseline.
    pub usual: Option<StoredBaseline>,
    pub reason: Option<String>,
}

enum Failure {
    Unhealthy(Health, String),
    Failed(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

/// The reads of one check.
struct Reads<'a> {
    visit: Visit,
    monitor: &'a Monitor,
    all: Vec<super::compare::Reading>,
    signs: Signs,
    renders_late: bool,
}

impl<'a> Reads<'a> {
    async fn begin(monitors: &Rc<Monitors>, monitor: &'a Monitor) -> Result<Self> {
        Ok(Self {
            visit: Visit::begin(monitor.caller(monitors), monitors).await?,
            monitor,
            all: Vec::new(),
            signs: Signs::default(),
            renders_late: monitor.renders_late,
        })
    }

    async fn add(&mut self, usual: Option<&Signs>) -> Result<(), Failure> {
        let settings = &self.monitor.settings;
        let is_first_ever = usual.is_none() && self.all.is_empty();
        let usual = usual.or(Some(&self.signs).filter(|_| !is_first_ever));
        let seen = self.visit.load(settings, usual, self.renders_late || is_first_ever).await?;
        let wanted = if settings.routine.is_some() { &seen.signs.url } else { &settings.url };
        health::judge(&seen.signs, usual, wanted).map_err(|(health, why)| Failure::Unhealthy(health, why))?;
        self.renders_late |= seen.came_late;
        self.signs = seen.signs;
        self.all.push(seen.reading);
        Ok(())
    }

    fn comparison(&self) -> Comparison<'_> {
        let mut comparison = Comparison::new(&self.monitor.noise, &self.monitor.settings.keep, &self.all);
        comparison.is_frugal = self.monitor.settings.routine.is_some();
        comparison
    }

    fn judge(&self, at: usize, before: State, changed_percent: f64) -> (State, Option<String>) {
        let (settings, read) = (&self.monitor.settings, &self.all[at]);
        let unchanged_minutes = (read.at - self.monitor.last_change_at) / 60_000.0;
        let seen = Observation {
            lines: &read.lines,
            is_region: settings.selector.is_some(),
            changed_percent,
            unchanged_minutes,
            holds: read.holds,
        };
        condition::judge(settings.when.as_ref(), before, seen)
    }

    fn snapshot(&self) -> Snapshot {
        let read = &self.all[self.all.len() - 1];
        let (url, title) = (self.signs.url.clone(), self.signs.title.clone());
        Snapshot {
            url,
            title,
            text: read.lines.join("\n"),
            unchanged: read.lines.len(),
            ..Snapshot::of(self.monitor, read.at)
        }
    }
}

/// The first look at a page, which learns its noise. A page that is not healthy is refused.
pub(super) async fn take_baseline(monitors: &Rc<Monitors>, mut monitor: Monitor) -> Result<Outcome> {
    (monitor.noise, monitor.renders_late, monitor.last_change_at) =
        (Default::default(), false, monitors.env.ports.now());
    let mut reads = Reads::begin(monitors, &monitor).await?;
    while !reads.comparison().knows_the_page() {
        reads.add(None).await.map_err(|failure| match failure {
            Failure::Failed(problem) => problem,
            Failure::Unhealthy(Health::Missing, why) => {
                Problem::new(Code::NotFound, format!("{why} Check it with browser_snapshot."))
            }
            Failure::Unhealthy(_, why) => {
                Problem::new(Code::NavigationFailed, format!("There is no page to take as the baseline. {why}"))
            }
        })?;
    }
    let (condition, _) = reads.judge(reads.all.len() - 1, State::default(), 0.0);
    if condition.value.is_none() && monitor.settings.when.as_ref().is_some_and(Condition::needs_number) {
        return Err(Problem::invalid(
            "when",
            "compares a number, but what is watched holds none. Point `selector` at the number.",
        ));
    }
    let mut comparison = reads.comparison();
    let usual = StoredBaseline { version: VERSION, baseline: comparison.baseline(), signs: reads.signs.clone() };
    let snapshot = Snapshot { value: condition.value, is_baseline: true, ..reads.snapshot() };
    let (noise, renders_late) = (comparison.noise, reads.renders_late);
    drop(reads);
    let monitor =
        Monitor { noise, condition, renders_late, health: Health::Ok, failures: 0, last_error: None, ..monitor };
    Ok(Outcome { monitor, snapshot, usual: Some(usual), reason: None })
}

async fn compare(monitors: &Rc<Monitors>, monitor: &Monitor, mut usual: StoredBaseline) -> Result<Outcome, Failure> {
    let mut reads = Reads::begin(monitors, monitor).await?;
    let mut was_completed = false;
    let (mut comparison, change, percent) = loop {
        reads.add(Some(&usual.signs)).await?;
        was_completed |= content::complete(&mut usual.baseline.reading.lines, &reads.all[0].lines);
        let mut comparison = reads.comparison();
        let change = comparison.change_from(&usual.baseline);
        let size = usual.baseline.reading.lines.len().max(change.additions()).max(1);
        let percent = 100.0 * change.additions().max(change.removals()) as f64 / size as f64;
        // A condition can turn on something that counts as noise, and needs its own second read.
        let (state, reason) = reads.judge(0, monitor.condition, percent);
        let is_turning = reason.is_some() || state.holds != monitor.condition.holds;
        if change.is_settled && (!is_turning || reads.all.len() > 1) {
            break (comparison, change, percent);
        }
    };

    let verdicts: Vec<_> = (0..reads.all.len()).map(|at| reads.judge(at, monitor.condition, percent)).collect();
    let (last, reason) = verdicts[verdicts.len() - 1].clone();
    let is_agreed =
        verdicts.iter().all(|(state, other)| state.holds == last.holds && other.is_some() == reason.is_some());
    let (condition, reason) = if is_agreed { (last, reason) } else { (monitor.condition, None) };

    let mut snapshot = Snapshot { value: condition.value, ..reads.snapshot() };
    let mut after = Monitor {
        condition,
        renders_late: reads.renders_late,
        health: Health::Ok,
        failures: 0,
        last_error: None,
        ..monitor.clone()
    };
    let mut new_usual = None;
    if !change.is_empty() {
        (snapshot.changed, snapshot.additions, snapshot.removals) = (true, change.additions(), change.removals());
        (snapshot.unchanged, snapshot.diff) =
            (snapshot.unchanged - change.additions(), comparison.render(&usual.baseline, &change));
        (after.change_count, after.last_change_at) = (after.change_count + 1, snapshot.at);
        new_usual =
            Some(StoredBaseline { version: VERSION, baseline: comparison.baseline(), signs: reads.signs.clone() });
    }
    after.noise = comparison.noise;
    let new_usual = new_usual.or(was_completed.then_some(usual));
    Ok(Outcome { monitor: after, snapshot, usual: new_usual, reason })
}

fn unhealthy(monitor: &Monitor, failure: Failure, now: f64) -> Outcome {
    let (health, why) = match failure {
        Failure::Unhealthy(health, why) => (health, why),
        Failure::Failed(problem) => (Health::Error, problem.into_message()),
    };
    let failures = monitor.failures + 1;
    let reason = (failures == FAILURES_TO_ALERT)
        .then(|| format!("{failures} checks in a row failed ({}): {why}", health.name()));
    let snapshot = Snapshot { health, error: Some(why.clone()), ..Snapshot::of(monitor, now) };
    Outcome {
        monitor: Monitor { health, failures, last_error: Some(why), ..monitor.clone() },
        snapshot,
        usual: None,
        reason,
    }
}

/// Checks a monitor now, whatever its status.
pub async fn check(monitors: &Rc<Monitors>, id: &str) -> Result<(Monitor, Snapshot)> {
    let queue = monitors.checking.borrow_mut().entry(id.to_owned()).or_default().clone();
    let _alone = queue.turn().await;
    let store = &*monitors.env.ports.store;
    let monitor = history::monitor(store, id).await?;
    let usual = history::usual(store, id).await?;
    let outcome = compare(monitors, &monitor, usual)
        .await
        .unwrap_or_else(|failure| unhealthy(&monitor, failure, monitors.env.ports.now()));

    let _writing = monitors.writing.turn().await;
    // It may have been paused, changed or deleted meanwhile.
    let current = history::monitor(store, id).await?;
    if !current.settings.reads_as(&monitor.settings) || current.settings.when != monitor.settings.when {
        return Err(Problem::new(Code::Cancelled, "The monitor was updated during the check. Check again."));
    }
    let Monitor { settings, policy, status, stopped_at, .. } = current;
    commit(
        monitors,
        Outcome { monitor: Monitor { settings, policy, status, stopped_at, ..outcome.monitor }, ..outcome },
    )
    .await
}

/// The baseline moves on only together with the alert. If the store fails, the next check finds the same change.
pub(super) async fn commit(
    monitors: &Rc<Monitors>,
    Outcome { mut monitor, mut snapshot, usual, reason }: Outcome,
) -> Result<(Monitor, Snapshot)> {
    let now = monitors.env.ports.now();
    (monitor.last_run_at, monitor.updated_at, monitor.capture_count) = (now, now, monitor.capture_count + 1);
    (snapshot.number, snapshot.alerted) = (monitor.capture_count, reason.is_some());
    let alert = reason.map(|reason| Alert::new(&monitor, &snapshot, reason, monitors.env.ports.runtime.random()));
    let stored = history::record(&*monitors.env.ports.store, &monitor, &snapshot, usual.as_ref(), alert.as_ref()).await;
    manage::set_alarm(monitors, &monitor);
    snapshot.evicted = stored?;
    if let Some(alert) = alert {
        alerts::raise(monitors, &monitor, alert);
    }
    Ok((monitor, snapshot))
}
