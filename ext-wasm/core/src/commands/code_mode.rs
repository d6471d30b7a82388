use futures::FutureExt;
use tabroost_features::script::jobs::{Jobs, Kind};
use tabroost_features::script::sandbox::Sandbox;
use tabroost_protocol::commands::code_mode::{CancelJob, Execute, GetJobResult, ListJobs, Search};
use tabroost_protocol::search::search;

use super::prelude::*;

/// A job's time runs out just before its call's does, because only the job knows what had been done.
const HEAD_START_MS: f64 = 5.0;

fn own(value: Value) -> Result<Output> {
    Ok(Output::json(value).shown(Shown::Own))
}

fn not_found(id: &str) -> Result<Output> {
    let note = "Finished jobs are kept for 10 minutes, and none outlives a restart of the extension.";
    own(json!({ "jobId": id, "status": "not_found", "note": note }))
}

impl Handle for Search {
    type Cx = Cx;

    async fn run(self, _cx: &Cx) -> Result<Output> {
        own(search(&self.query, self.limit))
    }
}

impl HandleWith for Execute {
    type Cx = Cx;
    type State = (Rc<Jobs>, Rc<Sandbox>);

    async fn run(self, cx: &Cx, (jobs, sandbox): &Self::State) -> Result<Output> {
        if self.tab_id.is_some_and(|id| id < 1) {
            return Err(Problem::invalid("tabId", "must be a tab's id, as list_tabs gives it."));
        }
        let settings = cx.settings();
        let usual_limit = settings.script_timeout_ms.filter(|_| cx.timeout_ms.is_none());
        let limit_ms = usual_limit.map_or(cx.deadline - cx.now() - HEAD_START_MS, f64::from);
        let script = cx.for_script(self.tab_id);
        let (runner, sandbox) = (script.clone(), sandbox.clone());
        let run =
            |job| async move { tabroost_features::script::run(runner, &sandbox, job, &self.code).await }.boxed_local();
        let reply = jobs.start(cx, Kind::Execute, limit_ms, run)?.result_or_ticket(cx, self.background).await;
        script.client().stop_leading();
        reply
    }
}

impl HandleWith for GetJobResult {
    type Cx = Cx;
    type State = Rc<Jobs>;

    async fn run(self, cx: &Cx, jobs: &Self::State) -> Result<Output> {
        let Some(job) = jobs.find(&self.job_id) else { return not_found(&self.job_id) };
        if self.wait_ms > 0 {
            cx.ports().within(self.wait_ms.into(), job.follow(cx)).await;
        }
        Ok(Output::json(job.collect(cx.now())).shown(Shown::Returned(None)))
    }
}

impl HandleWith for ListJobs {
    type Cx = Cx;
    type State = Rc<Jobs>;

    async fn run(self, cx: &Cx, jobs: &Self::State) -> Result<Output> {
        let all: Vec<_> = jobs.of(&cx.client().id).iter().map(|job| job.summary(cx.now())).collect();
        own(json!({ "count": all.len(), "jobs": all }))
    }
}

impl HandleWith for CancelJob {
    type Cx = Cx;
    type State = Rc<Jobs>;

    async fn run(self, cx: &Cx, jobs: &Self::State) -> Result<Output> {
        let Some(job) = jobs.find(&self.job_id) else { return not_found(&self.job_id) };
        if !job.is_running() {
            return own(json!({ "jobId": job.id, "status": job.status(), "note": "It had already ended." }));
        }
        job.cancel();
        job.follow(cx).await;
        let report = job.collect(cx.now());
        own(json!({ "jobId": job.id, "status": job.status(), "actions": report["actions"] }))
    }
}
