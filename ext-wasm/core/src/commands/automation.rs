use futures::FutureExt;
use futures::future::join_all;
use tabroost_act::background_tab::BackgroundTab;
use tabroost_base::sync::Finally;
use tabroost_call::context::Caller;
use tabroost_features::acrawl::Flow;
use tabroost_features::goal::Goal;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::{ActiveRecording, Recorder};
use tabroost_features::recording::run::{RunHeader, StopReason};
use tabroost_features::saved_scripts::Script;
use tabroost_features::script::jobs::{Job, Jobs, Kind};
use tabroost_features::script::sandbox::Sandbox;
use tabroost_features::{acrawl, goal, saved_scripts};
use tabroost_protocol::commands::automation::*;
use tabroost_protocol::commands::code_mode::Execute;
use tabroost_protocol::commands::routines::SaveRoutine;

use super::prelude::*;

impl Handle for SaveScript {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (_, source) = Script::read(self.script)?;
        Ok(Output::json(saved_scripts::save(cx.ports(), "name", &self.name, source).await?.summary()).shown(Shown::Own))
    }
}

impl Handle for ListScripts {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let scripts: Vec<_> = saved_scripts::all(cx.ports()).await?.iter().map(saved_scripts::Saved::summary).collect();
        Ok(Output::json(json!({ "count": scripts.len(), "scripts": scripts })).shown(Shown::Own))
    }
}

impl Handle for ReadScript {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let saved = saved_scripts::load(cx.ports(), &self.name).await?;
        let mut result = saved.summary();
        result["script"] = saved.script;
        Ok(Output::json(result))
    }
}

impl Handle for DeleteScript {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        saved_scripts::delete(cx.ports(), &self.name).await?;
        Ok(Output::json(json!({ "deleted": self.name })).shown(Shown::Own))
    }
}

async fn run_script(
    caller: Caller,
    sandbox: Rc<Sandbox>,
    job: Rc<Job>,
    script: Script,
    limits: ScriptLimits,
    url: Option<String>,
) -> Result<Output> {
    let tab = BackgroundTab::open(&caller).await?;
    tab.go_to(url.as_deref()).await?;
    match script {
        Script::JavaScript(code) => {
            let output = tabroost_features::script::run(tab.caller.clone(), &sandbox, job.clone(), &code).await?;
            job.so_far.borrow_mut().insert("extracted_data".to_owned(), output.raw.clone());
            Ok(output)
        }
        Script::Json(flow) => {
            acrawl::run::run(&tab, &job, &flow, limits).await?;
            Ok(Output::json(job.so_far.borrow()["extracted_data"].clone()))
        }
    }
}

impl HandleWith for RunScript {
    type Cx = Cx;
    type State = (Rc<Jobs>, Rc<Sandbox>);

    async fn run(self, cx: &Cx, (jobs, sandbox): &Self::State) -> Result<Output> {
        let (script, source) = Script::read(match (self.script, &self.name) {
            (Some(script), None) => script,
            (None, Some(name)) => saved_scripts::load(cx.ports(), name).await?.script,
            _ => return Err(Problem::invalid("script", "or `name` is required, and only one of them.")),
        })?;
        let limits = self.limits;
        match &script {
            Script::JavaScript(_) => cx.settings().policy.check(Execute::SPEC.name)?,
            Script::Json(flow) if Flow::widest(&flow.steps) > limits.max_parallel_branches => {
                return Err(Problem::invalid(
                    "script",
                    format!(
                        "has more branches at once than the max_parallel_branches of {}.",
                        limits.max_parallel_branches
                    ),
                ));
            }
            Script::Json(_) => {}
        }
        if let Some(name) = &self.save_as {
            cx.settings().policy.check(SaveScript::SPEC.name)?;
            saved_scripts::save(cx.ports(), "save_as", name, source).await?;
        }
        let (caller, url) = (cx.caller.clone(), cx.current_url().await);
        let work = |job| run_script(caller, sandbox.clone(), job, script, limits, url).boxed_local();
        let job = jobs.start(cx, Kind::Script, f64::from(limits.max_timeout_secs) * 1000.0, work)?;
        let nothing_yet = [("extracted_data", json!([])), ("yielded_data", json!([])), ("steps_executed", json!(0))];
        job.so_far.borrow_mut().extend(nothing_yet.map(|(key, value)| (key.to_owned(), value)));
        job.detach(&cx.env);
        Ok(Output::json(json!({ "script_id": job.id, "jobId": job.id, "status": job.status() })).shown(Shown::Own))
    }
}

impl HandleWith for WaitForJobs {
    type Cx = Cx;
    type State = Rc<Jobs>;

    async fn run(self, cx: &Cx, jobs: &Self::State) -> Result<Output> {
        let own =
            || jobs.of(&cx.client().id).iter().filter(|job| job.is_detached()).map(|job| job.id.clone()).collect();
        let ids: Vec<String> = self.job_ids.or(self.script_ids).unwrap_or_else(own);
        let found: Vec<_> = ids.iter().map(|id| jobs.find(id)).collect();
        cx.ports().within(self.wait_ms.into(), join_all(found.iter().flatten().map(|job| job.follow(cx)))).await;
        let report = |(id, job): (&String, &Option<Rc<Job>>)| {
            let mut report =
                job.as_ref().map_or_else(|| json!({ "jobId": id, "status": "not_found" }), |job| job.collect(cx.now()));
            let elapsed = report["runtimeMs"].as_f64().or(report["ageMs"].as_f64()).map(|ms| ms / 1000.0);
            (report["script_id"], report["elapsed_secs"], report["error"]) =
                (json!(id), json!(elapsed), report["error"].take());
            // A script's data would stand there twice.
            let is_script =
                job.as_ref().is_some_and(|job| job.kind == Kind::Script && job.so_far.borrow()["steps_executed"] != 0);
            report.as_object_mut().into_iter().for_each(|report| report.retain(|key, _| !is_script || key != "value"));
            report
        };
        Ok(Output::json(ids.iter().zip(&found).map(report).collect()).shown(Shown::Returned(None)))
    }
}

/// Records the goal's tab under the job's id, unless something else is being recorded.
async fn record(tab: &BackgroundTab, recorder: &Rc<Recorder>, job: &Job) -> Result<Option<Rc<ActiveRecording>>> {
    let caller = &tab.caller;
    let _turn = recorder.turn.turn().await;
    if recorder.live().is_some() {
        return Ok(None);
    }
    let (id, tabs, client) =
        (job.id.clone(), vec![caller.env.tabs.attach(caller.current_tab()?).await?.id], caller.client().id.clone());
    let limits = RunHeader { max_duration_sec: 3600.0, max_interactions: 5000, is_goal: true, ..RunHeader::default() };
    recorder::begin(recorder, RunHeader { id, recording_id: caller.ports().uuid(), tabs, client, ..limits })
        .await
        .map(Some)
}

async fn run_goal(
    caller: Caller,
    recorder: Rc<Recorder>,
    job: Rc<Job>,
    goal: Goal,
    save_as: Option<String>,
) -> Result<Output> {
    let (url, tab) = (caller.current_url().await, BackgroundTab::open(&caller).await?);
    let live = record(&tab, &recorder, &job).await?;
    let _unless_kept =
        Finally(|| recorder.live().filter(|live| live.id == job.id).iter().for_each(|live| live.discard()));
    tab.go_to(url.as_deref()).await?;
    let ending = goal.pursue(&tab, &job, url.as_deref()).await?;
    let mut result = json!({
        "summary": ending.summary,
        "extracted_data": ending.extracted_data,
        "steps_executed": job.so_far.borrow()["steps_executed"],
        "model_used": format!("{}/{}", goal.model.provider, goal.model.name),
        "success": ending.success,
        "jobId": job.id,
    });
    match live.filter(|_| ending.success) {
        Some(live) => {
            let turn = recorder.turn.turn().await;
            live.stop(StopReason::Manual).await?;
            drop(turn);
            result["runId"] = json!(live.id);
            let RunHeader { evicted, interactions, .. } = live.run.borrow().head.clone();
            if !evicted.is_empty() {
                result["evicted"] = evicted.into();
            }
            // Going to the first page is one.
            if save_as.is_some() && interactions <= usize::from(url.is_some()) {
                result["routine"] = json!({ "error": "The model did nothing on the page, so no routine was saved." });
            } else if let Some(name) = save_as {
                let save = SaveRoutine { name: name.clone(), run_id: Some(live.id.clone()), ..SaveRoutine::defaults() };
                let saved = caller.run(save).await;
                result["routine"] = saved.map_or_else(
                    |problem| json!({ "error": problem.to_string() }),
                    |saved| json!({ "name": name, "params": saved.raw["params"] }),
                );
            }
        }
        None if ending.success => {
            result["note"] = "Something else was being recorded, so this goal cannot be saved as a routine.".into()
        }
        None => {}
    }
    job.so_far.replace(result.as_object().cloned().unwrap_or_default());
    Ok(Output::json(result))
}

impl HandleWith for RunGoal {
    type Cx = Cx;
    type State = (Rc<Jobs>, Rc<Recorder>);

    async fn run(self, cx: &Cx, (jobs, recorder): &Self::State) -> Result<Output> {
        let commands = goal::commands(cx, self.allowed_tools.as_deref())?;
        let goal = Goal {
            text: self.goal,
            model: goal::model::choose(cx, self.model).await?,
            commands,
            max_steps: self.max_steps,
        };
        let work = |job| run_goal(cx.caller.clone(), recorder.clone(), job, goal, self.save_as).boxed_local();
        jobs.start(cx, Kind::Goal, cx.deadline - cx.now() - 5.0, work)?.result_or_ticket(cx, self.background).await
    }
}
