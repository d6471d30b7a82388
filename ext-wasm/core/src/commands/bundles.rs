use tabroost_features::bundle;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::recording::run::Started;
use tabroost_protocol::Invocation;
use tabroost_protocol::commands::bundles::{CaptureBundle, RecordingArtifacts, TrainingArtifacts, ValidateBundle};
use tabroost_protocol::commands::training::{Limits, RecordingStart, RecordingStop, Stopping, Training};
use tabroost_protocol::commands::wait::WaitForNetworkIdle;

use super::prelude::*;

/// Ends a capture whose call was cancelled.
const LONGEST_CAPTURE_SEC: f64 = 90.0;

impl Handle for TrainingArtifacts {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        bundle::artifacts(cx, &self.bundle.output_dir).await.map(Output::json)
    }
}

impl Handle for RecordingArtifacts {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        bundle::artifacts(cx, &self.bundle.output_dir).await.map(Output::json)
    }
}

impl Handle for ValidateBundle {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        bundle::validate_folder(cx, &self.bundle.output_dir).await.map(Output::json)
    }
}

impl HandleWith for CaptureBundle {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let call = async |call: Invocation| cx.run(call).await.map(|output| output.summary.unwrap_or(output.raw));
        let limits = Limits { max_duration_sec: LONGEST_CAPTURE_SEC, ..Limits::defaults() };
        let training =
            Training { limits, url: self.url, output_dir: self.output_dir, active: false, ..Training::defaults() };
        let started = call(RecordingStart { training, bundle_id: self.bundle_id }.invocation()).await?;
        let Started { run, already_active, .. } = Output::json(started.clone()).read()?;
        if already_active {
            return Err(Problem::invalid("bundleID", "names a run that is recording. Stop it, or use another id."));
        }
        let quiet = WaitForNetworkIdle { timeout: self.timeout, idle_time: self.idle_time };
        let quiet = quiet.in_tab(run.tab_id.unwrap_or_default());
        let network = call(quiet).await.unwrap_or_else(|problem| json!({ "error": problem }));
        let stopping = Stopping { fetch_bodies: self.fetch_bodies, close_tab: true };
        let stopped = call(RecordingStop { stopping, bundle_id: run.run_id.clone() }.invocation()).await?;
        recorder::mark_saved(recorder, &run.run_id).await?;
        Ok(Output::json(json!({ "stopped": stopped, "started": started, "network": network })))
    }
}
