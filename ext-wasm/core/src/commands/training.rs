use tabroost_act::navigation;
use tabroost_act::settle::Action;
use tabroost_base::sync::Finally;
use tabroost_base::text::{iso, snake_case};
use tabroost_chrome::browser::web_url;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::{ActiveRecording, Recorder};
use tabroost_features::recording::run::{RecordingState, Run, RunHeader, Started, StopReason, storage};
use tabroost_features::{bundle, visibility};
use tabroost_protocol::commands::training::{
    RecordingClear, RecordingStart, RecordingStatus, RecordingStop, Stopping, Training, TrainingClear, TrainingStart,
    TrainingStatus, TrainingStop,
};

use super::prelude::*;

/// A page with unsaved input asks the person before it closes, and nobody may be there.
const CLOSING_MS: f64 = 3000.0;

fn as_resident(mut reply: Value) -> Value {
    (reply["resident"], reply["bridgeRequiredForCollection"]) = (true.into(), false.into());
    reply
}

fn checked_id(field: &str, id: String) -> Result<String> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        && !id.bytes().all(|byte| byte == b'.');
    if is_plain { Ok(id) } else { Err(Problem::invalid(field, "may hold only letters, digits, _ . and -.")) }
}

fn default_folder(url: &url::Url, id: &str, now: f64) -> String {
    let slug: String =
        snake_case(&format!("{} {}", url.host_str().unwrap_or_default(), url.path())).chars().take(60).collect();
    format!("runs/{}-{}/{id}", slug.replace('_', "-"), iso(now).replace([':', '.'], "-"))
}

async fn start(cx: &Cx, recorder: &Rc<Recorder>, training: Training, id: Option<String>) -> Result<Started> {
    let url = web_url("url", &training.url)?;
    let _turn = recorder.turn.turn().await;
    if let Some(live) = recorder.live() {
        let view = Started { already_active: true, ..live.run.borrow().head.started() };
        return if Some(&live.id) == id.as_ref() { Ok(view) } else { Err(live.in_the_way()) };
    }
    let id = id.unwrap_or_else(|| cx.ports().new_id("rt"));
    match storage::head(&*cx.ports().store, &id).await {
        Ok(_) => {
            return Err(Problem::new(
                Code::InvalidParam,
                format!("The run {id} exists. Choose another id, or clear that run."),
            ));
        }
        Err(problem) if problem.code != Code::NotFound => return Err(problem),
        Err(_) => {}
    }
    let output_dir = training.output_dir.unwrap_or_else(|| default_folder(&url, &id, cx.now()));
    let output_dir = bundle::reserve(cx, &output_dir).await?;
    let tab = cx.in_new_tab(training.active).await?;
    let head = RunHeader {
        output_dir,
        id,
        recording_id: cx.ports().uuid(),
        target_url: url.to_string(),
        tabs: vec![tab.tab.id],
        client: cx.client().id.clone(),
        earlier_tab: cx.client().current_tab(),
        max_duration_sec: training.limits.max_duration_sec,
        max_interactions: training.limits.max_interactions,
        capture_storage_values: training.capture_storage_values,
        logs_state: training.inject_monitor,
        ..RunHeader::default()
    };
    let has_started = std::cell::Cell::new(false);
    let _undo = Finally(|| {
        if !has_started.get() {
            recorder.live().inspect(|live| live.discard());
            cx.browser().close_tabs(&[tab.tab.id], false);
        }
    });
    let live = recorder::begin(recorder, head).await?;
    navigation::open(&Action::new(&tab), url.as_str()).await?;
    let run = live.run.borrow().clone();
    let (monitor, artifacts) = (json!({ "installed": run.head.logs_state }), bundle::write_files(cx, &run).await?);
    let view = Started { monitor: Some(monitor), artifacts: Some(artifacts), ..run.head.started() };
    has_started.set(true);
    cx.client().set_current_tab(Some(tab.tab.id));
    Ok(view)
}

async fn status(cx: &Cx, recorder: &Rc<Recorder>, id: Option<String>) -> Result<Output> {
    let _turn = recorder.turn.turn().await;
    let live: Option<Rc<ActiveRecording>> = recorder.live();
    let mut heads = storage::heads(&*cx.ports().store).await?;
    heads.retain(|head| visibility::may_see_head(cx, head));
    let view = |head: &RunHeader| {
        live.as_ref()
            .filter(|live| live.id == head.id)
            .map_or_else(|| head.view(), |live| live.run.borrow().head.view())
    };
    let runs: Vec<_> =
        heads.iter().filter(|head| !head.is_session && id.as_ref().is_none_or(|id| *id == head.id)).map(view).collect();
    Ok(Output::json(as_resident(json!({ "runs": runs, "recording": recorder.status() }))))
}

async fn stop(cx: &Cx, recorder: &Rc<Recorder>, id: &str, stopping: Stopping) -> Result<Output> {
    let store = &cx.ports().store;
    let turn = recorder.turn.turn().await;
    if let Some(live) = recorder.live().filter(|live| live.id == id) {
        live.stop(StopReason::Manual).await?;
    }
    recorder.store_ended().await?;
    let mut run = storage::load(&**store, id).await?;
    drop(turn);
    visibility::check_run(cx, &run)?;
    let RunHeader { tabs, earlier_tab, client, .. } = run.head.clone();
    let tabs = if recorder::knows_tabs_of(recorder, id).await? { &tabs[..] } else { &[] };
    let is_current = cx.client().current_tab().is_some_and(|tab| tabs.contains(&tab));
    let restores = client == cx.client().id && is_current && (earlier_tab.is_some() || stopping.close_tab);
    if restores {
        cx.client().set_current_tab(earlier_tab);
    }
    for tab in tabs.iter().filter(|_| stopping.close_tab) {
        if cx.ports().within(CLOSING_MS, cx.browser().call("tabs.remove", json!([tab]))).await.is_none() {
            run.head.warnings.push(format!("The tab {tab} is still open: its page may be asking whether to leave."));
        }
    }
    if !stopping.fetch_bodies {
        run.requests.iter_mut().for_each(|request| request.body = None);
    }
    Ok(stopped(&run, restores, bundle::write_files(cx, &run).await?))
}

fn stopped(run: &Run, restored: bool, artifacts: Value) -> Output {
    let (head, bodies) = (&run.head, run.bodies());
    let with_bodies = bodies.as_object().into_iter().flatten().filter(|(_, body)| body.get("body").is_some()).count();
    let summary = json!({
        "runId": head.id,
        "outputDir": artifacts["outputDir"],
        "status": head.status,
        "recording": { "id": head.recording_id, "pages": run.visits.len(), "interactions": head.interactions },
        "network": { "total": run.requests.len(), "withBodies": with_bodies, "flowsJsonl": run.requests.iter().filter(|request| request.status > 0).count() },
        "stateLog": { "entries": run.states.len() },
        "warnings": head.all_warnings(),
        "evicted": head.evicted,
        "artifacts": artifacts,
    });
    let raw = json!({
        "run": head.view(),
        "recording": run.session(),
        "network": run.network(),
        "bodies": bodies,
        "state": run.state(),
        "stateLog": run.states,
        "restoredConnection": restored,
        "artifacts": artifacts,
    });
    Output::json(as_resident(raw)).summarised(as_resident(summary))
}

async fn clear(cx: &Cx, recorder: &Rc<Recorder>, id: &str, confirm: bool) -> Result<Output> {
    if !confirm {
        return Err(Problem::invalid("confirm", "must be true, as a cleared run cannot be brought back."));
    }
    let (store, _turn) = (&*cx.ports().store, recorder.turn.turn().await);
    let head = storage::head(store, id).await?;
    if head.status == RecordingState::Recording {
        return Err(Problem::new(Code::InvalidParam, format!("The run {id} is still recording. Stop it first.")));
    }
    storage::delete(store, id).await?;
    Ok(Output::json(as_resident(json!({ "cleared": id, "artifactsPreserved": true, "outputDir": head.output_dir }))))
}

impl HandleWith for TrainingStart {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let id = self.run_id.map(|id| checked_id("runId", id)).transpose()?;
        start(cx, recorder, self.training, id).await.map(Output::of)
    }
}

impl HandleWith for RecordingStart {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let started =
            start(cx, recorder, self.training, self.bundle_id.map(|id| checked_id("bundleID", id)).transpose()?)
                .await?;
        let mut view = json!(started);
        (view["bundleID"], view["schemaVersion"]) = (started.run.run_id.into(), "crawlio.recordingBundle.v1".into());
        Ok(Output::json(view))
    }
}

impl HandleWith for TrainingStatus {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let mut output = status(cx, recorder, self.run_id).await?;
        for view in output.raw["runs"].as_array_mut().into_iter().flatten().filter(|_| self.include_steps) {
            let run = recorder::load(recorder, view.text("runId")).await?;
            if visibility::check_run(cx, &run).is_err() {
                continue;
            }
            view["steps"] = run.kept_steps().iter().map(|step| json!(step.action)).collect();
            view["lastError"] = run.head.last_error.into();
        }
        Ok(output)
    }
}

impl HandleWith for RecordingStatus {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        status(cx, recorder, self.bundle_id).await
    }
}

impl HandleWith for TrainingStop {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        stop(cx, recorder, &self.run_id, self.stopping).await
    }
}

impl HandleWith for RecordingStop {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        stop(cx, recorder, &self.bundle_id, self.stopping).await
    }
}

impl HandleWith for TrainingClear {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        clear(cx, recorder, &self.run_id, self.confirm).await
    }
}

impl HandleWith for RecordingClear {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        clear(cx, recorder, &self.bundle_id, self.confirm).await
    }
}
