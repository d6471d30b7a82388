//! The loads of one check, and what each of them says.

use std::rc::Rc;

use tabroost_protocol::{Code, Problem, Result};

use super::compare::{Comparison, Reading};
use super::condition::{Condition, Observation, State};
use super::entries::Entry;
use super::health::{Health, Signs};
use super::history::{Snapshot, StoredBaseline};
use super::prices::Candidate;
use super::reading::{Findings, Seen};
use super::visit::{Manner, Visit};
use super::{Monitor, Monitors, VERSION, condition, documents, entries, health, picture};

/// The first pause for a site that names none. It doubles each time.
const PAUSE_MS: f64 = 60_000.0;

pub(super) enum Failure {
    Unhealthy(Health, String),
    Failed(Problem),
    /// The site has asked for a pause until this time.
    Throttled(f64),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

pub(super) struct Reads<'a> {
    visit: Visit,
    monitor: &'a Monitor,
    pub all: Vec<Reading>,
    pub findings: Vec<Findings>,
    /// Of the last one.
    pub signs: Signs,
    renders_late: bool,
    is_file: bool,
    is_plain: bool,
    held_until: f64,
}

impl<'a> Reads<'a> {
    pub async fn begin(monitors: &Rc<Monitors>, monitor: &'a Monitor, is_plain: bool) -> Result<Self> {
        let (visit, (all, findings, signs)) =
            (Visit::begin(monitor.caller(monitors), monitors).await?, Default::default());
        let Monitor { renders_late, is_file, .. } = *monitor;
        Ok(Self { visit, monitor, all, findings, signs, renders_late, is_file, is_plain, held_until: 0.0 })
    }

    pub fn last(&self) -> usize {
        self.all.len() - 1
    }

    /// False if the site allows no more loads for now. Those so far then have to do, or a change would never be told.
    pub async fn add(&mut self, baseline: Option<&StoredBaseline>) -> Result<bool, Failure> {
        let settings = &self.monitor.settings;
        let stored = baseline.map(|usual| (&usual.signs, usual.baseline.reading.lines.as_slice()));
        let known = stored.or(self.all.last().map(|read| (&self.signs, read.lines.as_slice())));
        let (usual, lingers) = (known.map(|(signs, _)| signs), self.renders_late || known.is_none());
        let manner = Manner { usual, lingers, is_patient: true, is_plain: self.is_plain, is_file: self.is_file };
        let load = self.visit.load(settings, manner).await;
        if let Some(pause) = self.visit.asked_pause(PAUSE_MS * 2f64.powi(self.monitor.throttles.min(6) as i32)) {
            self.held_until = self.visit.now() + pause;
            return if self.all.is_empty() { Err(Failure::Throttled(self.held_until)) } else { Ok(false) };
        }
        let load = load?;
        let Seen { mut reading, signs, mut findings } = load.seen;
        let wanted = if settings.routine.is_some() { &signs.url } else { &settings.url };
        health::judge_stand_in(&signs, &reading.lines, known)
            .and_then(|()| health::judge(&signs, usual, wanted, self.monitor.may_be_absent))
            .map_err(|(health, why)| Failure::Unhealthy(health, why))?;
        if signs.is_absent() {
            // The words of a "not found" page are not what is waited for.
            (reading.lines, findings) =
                (Vec::new(), Findings { holds: findings.holds && signs.region_is_missing, ..Findings::default() });
        } else if settings.json_path.is_some() && !load.is_document {
            return Err(documents::not_json().into());
        }
        (self.renders_late, self.is_file) = (self.renders_late || load.came_late, load.is_file);
        self.signs = signs;
        self.all.push(reading);
        self.findings.push(findings);
        Ok(true)
    }

    pub fn comparison(&self) -> Comparison<'_> {
        let mut comparison = Comparison::new(&self.monitor.noise, &self.monitor.settings.keep, &self.all);
        comparison.is_frugal = self.monitor.settings.routine.is_some();
        comparison
    }

    fn needs_number(&self) -> bool {
        self.monitor.settings.when.as_ref().is_some_and(Condition::needs_number) && !self.signs.is_absent()
    }

    fn is_region(&self) -> bool {
        self.monitor.settings.selector.is_some() || self.monitor.settings.json_path.is_some()
    }

    /// The number to follow from now on. Fails if the condition needs one, and it is unclear which.
    pub fn choose_number(&self) -> Result<Option<Candidate>> {
        let numbers = &self.findings[self.last()].numbers;
        let so_far = self.monitor.followed.as_ref().and_then(|followed| numbers.in_place_of(followed));
        let chosen = match self.monitor.settings.number {
            Some(value) => so_far.or(numbers.with_value(value)),
            None => numbers.main(None, self.is_region()).or(so_far),
        };
        if chosen.is_some() || !self.needs_number() && self.monitor.settings.number.is_none() {
            return Ok(chosen.cloned());
        }
        if numbers.candidates.is_empty() {
            return Err(Problem::invalid(
                "when",
                "compares a number, but what is watched holds none. Point `selector` at the number.",
            ));
        }
        let advice = "Give the present value of one as `number`, or point `selector` at it";
        let message = format!("It is unclear which number to follow. {advice}: {}.", numbers.listing());
        let candidates: Vec<_> = numbers.candidates.iter().take(30).map(Candidate::view).collect();
        Err(Problem::new(Code::Ambiguous, message).with("candidates", candidates))
    }

    /// The number that is followed, as one read shows it. A condition that has lost its number can no longer alert.
    pub fn number(&self, at: usize) -> Result<Option<&Candidate>, Failure> {
        let (numbers, Monitor { followed, settings, condition, .. }) = (&self.findings[at].numbers, self.monitor);
        let found = match followed {
            Some(chosen) if settings.number.is_some() => numbers.in_place_of(chosen),
            // A monitor of the first format has only a value to know its number by, and took the first.
            None if self.is_plain => numbers
                .main(None, self.is_region())
                .or(condition.value.and_then(|value| numbers.with_value(value)))
                .or(numbers.first()),
            earlier => numbers.main(earlier.as_ref(), self.is_region()),
        };
        if found.is_some() || !self.needs_number() {
            return Ok(found);
        }
        let now = if numbers.candidates.is_empty() { "none".to_owned() } else { numbers.listing() };
        Err(Failure::Unhealthy(Health::Missing, format!("The number that was followed is gone. Now there is: {now}.")))
    }

    pub fn judge(
        &self,
        at: usize,
        before: State,
        changed_percent: f64,
        number: Option<&Candidate>,
    ) -> (State, Option<String>) {
        let read = &self.all[at];
        let seen = Observation {
            lines: &read.lines,
            value: number.map(|number| number.value),
            changed_percent,
            unchanged_minutes: (read.at - self.monitor.last_change_at) / 60_000.0,
            holds: self.findings[at].holds,
        };
        condition::judge(self.monitor.settings.when.as_ref(), before, seen)
    }

    /// The items that are new, if those are what the monitor is for.
    pub fn fresh(&self, usual: &StoredBaseline) -> Vec<&Entry> {
        let reads = self.findings.iter().filter(|_| self.monitor.settings.has_new_items());
        entries::fresh(&reads.map(|found| found.entries.as_slice()).collect::<Vec<_>>(), &usual.seen)
    }

    pub fn baseline(&self, comparison: &mut Comparison, seen: Vec<u64>) -> StoredBaseline {
        StoredBaseline {
            version: VERSION,
            baseline: comparison.baseline(),
            signs: self.signs.clone(),
            is_plain: false,
            seen,
        }
    }

    /// The monitor after a check that went well.
    pub fn healthy(&self) -> Monitor {
        let Self { renders_late, is_file, held_until, .. } = *self;
        let is_waiting = self.signs.is_absent();
        Monitor {
            renders_late,
            is_file,
            is_waiting,
            health: Health::Ok,
            failures: 0,
            throttles: 0,
            held_until,
            last_error: None,
            ..self.monitor.clone()
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let read = &self.all[self.last()];
        let lines: Vec<_> = read.lines.iter().map(String::as_str).filter(|line| !picture::is_tile(line)).collect();
        let (url, title) = (self.signs.url.clone(), self.signs.title.clone());
        Snapshot { url, title, text: lines.join("\n"), unchanged: lines.len(), ..Snapshot::of(self.monitor, read.at) }
    }
}
