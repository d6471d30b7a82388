use tabroost_features::bundle;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::Recorder;
use tabroost_protocol::commands::bundles::{CaptureBundle, RecordingArtifacts, TrainingArtifacts, ValidateBundle};

use super::prelude::*;

/// Ends a capture whose call was cancelled.
const LONGEST_CAPTURE_SEC: u32 = 90;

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
        let call = async |command: &str, args: Value| {
            cx.call(command, args).await.map(|output| output.summary.unwrap_or(output.raw))
        };
        let start = json!({
            "url": self.url, "bundleID": self.bundle_id, "outputDir": self.output_dir,
            "active": false, "maxDurationSec": LONGEST_CAPTURE_SEC,
        });
        let started = call("recording_start", start).await?;
        if started["alreadyActive"] == true {
            return Err(Problem::invalid("bundleID", "names a run that is recording. Stop it, or use another id."));
        }
        let quiet = json!({ "tabId": started["tabId"], "idleTime": self.idle_time, "timeout": self.timeout });
        let network = call("wait_for_network_idle", quiet).await.unwrap_or_else(|problem| json!({ "error": problem }));
        let stop = json!({ "bundleID": started["runId"], "fetchBodies": self.fetch_bodies, "closeTab": true });
        let stopped = call("recording_stop", stop).await?;
        recorder::mark_saved(recorder, started.text("runId")).await?;
        Ok(Output::json(json!({ "stopped": stopped, "started": started, "network": network })))
    }
}
