//! Every script is a job. One that its call no longer waits for is detached, and kept until somebody collects it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use serde_json::{Map, Value, json};
use tabroost_base::output::{Output, Shown};
use tabroost_base::sync::{Finally, Signal};
use tabroost_call::client::Client;
use tabroost_call::context::{Caller, Cx, Env, KeepAlive};
use tabroost_protocol::{Code, Problem, Result};

use super::journal::Journal;

/// Of each kind, so that a script can wait for those that it has started.
const MOST_RUNNING: usize = 16;
/// Of one client's `run_script`s, each of which has tabs of its own.
const MOST_SCRIPTS: usize = 5;
const MOST_COLLECTED: usize = 100;
/// With those that wait, and those whose result nobody has seen.
const MOST_JOBS: usize = 2000;
/// What is kept of a call's time for its reply.
const REPLY_MS: f64 = 50.0;
const KEPT_MS: f64 = 600_000.0;

pub type Work = futures::future::LocalBoxFuture<'static, Result<Output>>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Execute,
    Script,
    Goal,
}

type Listener = Box<dyn Fn(&Client)>;

#[derive(Default)]
pub struct Jobs {
    all: RefCell<Vec<Rc<Job>>>,
    on_end: OnceCell<Listener>,
}

#[derive(Default)]
pub struct Job {
    /// Unguessable, as it is all that another client needs.
    pub id: String,
    owner: String,
    pub kind: Kind,
    /// What it has to show while it runs, and if it fails.
    pub so_far: RefCell<Map<String, Value>>,
    started_at: f64,
    ended_at: Cell<Option<f64>>,
    result: RefCell<Option<Result<Output>>>,
    has_turn: Cell<bool>,
    /// It could not start at once, so its time limit is not its call's.
    was_queued: Cell<bool>,
    is_collected: Cell<bool>,
    cancelled: Cell<bool>,
    detached: Cell<bool>,
    /// Keeps a launched browser open for whoever comes to collect the job.
    keep_alive: RefCell<Option<KeepAlive>>,
    pub journal: RefCell<Journal>,
    phases_entered: Cell<usize>,
    changed: Signal,
}

impl Jobs {
    /// Sets who is told of the client each time one of its jobs ends.
    pub fn on_end(&self, listener: Listener) {
        self.on_end.get_or_init(|| listener);
    }

    pub fn find(&self, id: &str) -> Option<Rc<Job>> {
        self.all.borrow().iter().find(|job| job.id == id).cloned()
    }

    pub fn of(&self, client: &str) -> Vec<Rc<Job>> {
        self.all.borrow().iter().filter(|job| job.owner == client).cloned().collect()
    }

    pub fn cancel_all(&self) {
        self.all.borrow().iter().filter(|job| job.is_running()).for_each(|job| job.cancel());
    }

    /// `limit_ms` bounds the whole of `work`.
    pub fn start(
        self: &Rc<Self>,
        caller: &Caller,
        kind: Kind,
        limit_ms: f64,
        work: impl FnOnce(Rc<Job>) -> Work,
    ) -> Result<Rc<Job>> {
        if self.all.borrow().len() >= MOST_JOBS {
            let advice = "Collect some with get_job_result, or stop some with cancel_job.";
            return Err(Problem::new(
                Code::LimitExceeded,
                format!("{MOST_JOBS} scripts wait or are uncollected. {advice}"),
            ));
        }
        let job = Rc::new(Job {
            id: format!("job_{:016x}", caller.ports().runtime.random()),
            owner: caller.client().id.clone(),
            started_at: caller.now(),
            kind,
            ..Job::default()
        });
        self.all.borrow_mut().push(job.clone());
        self.give_turns();
        job.was_queued.set(!job.has_turn.get());
        caller.ports().spawn(job.clone().live(self.clone(), caller.clone(), work(job.clone()), limit_ms));
        Ok(job)
    }

    /// In the order of asking.
    fn give_turns(&self) {
        let jobs = self.all.borrow();
        let (mut running, waiting): (Vec<_>, Vec<_>) =
            jobs.iter().filter(|job| job.is_running()).partition(|job| job.has_turn.get());
        for job in waiting {
            let alike = || running.iter().filter(|other| other.kind == job.kind);
            let own = alike().filter(|other| other.owner == job.owner).count();
            if alike().count() < MOST_RUNNING && (job.kind != Kind::Script || own < MOST_SCRIPTS) {
                job.has_turn.set(true);
                job.changed.notify();
                running.push(job);
            }
        }
    }

    fn forget(&self, id: &str) {
        self.all.borrow_mut().retain(|job| job.id != id);
    }

    fn forget_oldest_over_limit(&self) {
        let mut jobs = self.all.borrow_mut();
        let collected = || jobs.iter().enumerate().filter(|(_, job)| job.is_collected.get());
        let finished = || collected().filter_map(|(index, job)| Some((index, job.ended_at.get()?)));
        if finished().count() > MOST_COLLECTED
            && let Some((oldest, _)) = finished().min_by(|a, b| a.1.total_cmp(&b.1))
        {
            jobs.remove(oldest);
        }
    }
}

impl Job {
    async fn live(self: Rc<Self>, jobs: Rc<Jobs>, caller: Caller, work: Work, limit_ms: f64) {
        let (ports, client) = (caller.ports(), caller.connection.client.clone());
        let cancelled = || self.cancelled.get().then(|| Problem::new(Code::Cancelled, "The script was cancelled."));
        let script = async {
            self.changed.until(|| self.has_turn.get().then_some(())).await;
            ports.within(limit_ms, work).await
        };
        let result = self.changed.unless(cancelled, script).await.transpose().unwrap_or_else(|| {
            let seconds = (limit_ms / 100.0).round() / 10.0;
            let advice = match self.kind {
                Kind::Script => "Raise limits.max_timeout_secs, up to 3600.",
                Kind::Execute | Kind::Goal => "Give it a larger timeoutMs, up to 3600000.",
            };
            Err(Problem::new(Code::Timeout, format!("The script was stopped at its limit of {seconds} s. {advice}")))
        });
        self.result.replace(Some(result.and_then(|result| result)));
        self.ended_at.set(Some(ports.now()));
        self.changed.notify();
        jobs.give_turns();
        jobs.on_end.get().inspect(|tell| tell(&client));
        let (id, kept) = (self.id.clone(), self.detached.get() || self.kind != Kind::Execute);
        drop(self);
        if kept {
            jobs.forget_oldest_over_limit();
            ports.runtime.sleep(KEPT_MS).await;
        }
        jobs.forget(&id);
    }

    pub fn is_running(&self) -> bool {
        self.ended_at.get().is_none()
    }

    pub fn detach(&self, env: &Rc<Env>) {
        self.detached.set(true);
        self.keep_alive.replace(Some(env.keep_alive()));
    }

    pub fn is_detached(&self) -> bool {
        self.detached.get()
    }

    pub fn cancel(&self) {
        self.cancelled.set(true);
        self.changed.notify();
    }

    pub(crate) fn enter_phase(&self, name: &str, percent: Option<f64>, now: f64) {
        self.journal.borrow_mut().enter_phase(name, percent, now as u64);
        self.phases_entered.set(self.phases_entered.get() + 1);
        self.changed.notify();
    }

    /// Waits for the end, and meanwhile tells the caller of each new phase.
    pub async fn follow(&self, caller: &Caller) {
        let mut told = 0;
        let check = || {
            let entered = self.phases_entered.get();
            let untold = entered - std::mem::replace(&mut told, entered);
            let phases = &self.journal.borrow().phases;
            for phase in phases.iter().skip(phases.len().saturating_sub(untold)) {
                caller.report_progress(&phase.phase, phase.percent);
            }
            (!self.is_running()).then_some(())
        };
        self.changed.until(check).await;
    }

    /// Waits as long as a call may, unless the job is for the `background`. Gives its result, or else its id. A call that is
    /// cancelled meanwhile takes the job with it.
    pub async fn result_or_ticket(&self, caller: &Cx, background: bool) -> Result<Output> {
        let _if_abandoned = Finally(|| {
            if !self.is_detached() && self.is_running() {
                self.cancel();
            }
        });
        if !background {
            let left = if self.was_queued.get() { caller.deadline - caller.now() - REPLY_MS } else { f64::MAX };
            caller.ports().within(left.min(caller.settings().foreground_ms.into()), self.follow(caller)).await;
        }
        if !self.is_running() {
            return self.take_result();
        }
        self.detach(&caller.env);
        let mut ticket = json!({ "jobId": self.id, "status": self.status() });
        if !background {
            ticket["note"] = "Still running. Collect it with get_job_result {jobId, waitMs}.".into();
        }
        Ok(Output::json(ticket).shown(Shown::Own))
    }

    /// The reply of a call that waited for its script.
    fn take_result(&self) -> Result<Output> {
        self.is_collected.set(true);
        let result = if self.kind == Kind::Execute { self.result.take() } else { self.result.borrow().clone() };
        let result = result.unwrap_or_else(|| Err(Problem::internal("The script left no result")));
        let journal = self.journal.borrow();
        let output = result.map_err(|problem| journal.annotate(problem))?;
        let console = journal.console();
        // A script that only logs means those lines as its answer.
        let only_logs = output.raw == json!({}) && !console.is_empty();
        Ok(if only_logs {
            output.shown(Shown::Returned(Some(format!("Console:\n{}", console.join("\n")))))
        } else {
            output
        })
    }

    pub fn status(&self) -> &'static str {
        match &*self.result.borrow() {
            _ if self.is_running() => "running",
            Some(Err(_)) if self.cancelled.get() => "cancelled",
            Some(Err(_)) => "error",
            _ => "done",
        }
    }

    pub fn summary(&self, now: f64) -> Value {
        let mut summary = json!({ "jobId": self.id, "status": self.status() });
        if self.is_running() && !self.has_turn.get() {
            summary["queued"] = true.into();
        }
        if let Some(phase) = self.journal.borrow().phases.back() {
            summary["phase"] = json!(phase.phase);
            phase.percent.inspect(|percent| summary["percent"] = json!(percent));
        }
        summary["ageMs"] = json!((now - self.started_at) as u64);
        self.ended_at.get().inspect(|end| summary["runtimeMs"] = json!((end - self.started_at) as u64));
        summary
    }

    /// All that is known of the job. Once that includes its end, the browser need not wait for a collector.
    pub fn collect(&self, now: f64) -> Value {
        let (mut report, journal) = (self.summary(now), self.journal.borrow());
        match &*self.result.borrow() {
            None => report["phases"] = json!(journal.phases),
            Some(Ok(output)) => report["value"] = output.raw.clone(),
            Some(Err(problem)) => {
                report["error"] = problem.to_string().into();
                report["actions"] = journal.actions().into();
            }
        }
        self.so_far.borrow().iter().for_each(|(key, value)| report[key] = value.clone());
        report["console"] = journal.console().into();
        if !self.is_running() {
            self.is_collected.set(true);
            self.keep_alive.take();
        }
        report
    }
}
