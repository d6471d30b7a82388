use tabroost_protocol::catalog;
use tabroost_protocol::commands::code_mode::{Observe, ObserveAction};

use super::prelude::*;

impl Handle for Observe {
    type Cx = Cx;

    /// Passes the call on to the action's own command, which has the defaults and the ranges.
    async fn run(self, cx: &Cx) -> Result<Output> {
        use ObserveAction::*;
        let command = match self.action {
            TrainingStart => "robot_training_start",
            TrainingStatus => "robot_training_status",
            TrainingStop => "robot_training_stop",
            TrainingClear => "robot_training_clear",
            TrainingArtifacts => "robot_training_artifacts",
            RecordingStart | RecordingStatus | RecordingStop | RecordingClear | RecordingArtifacts => {
                self.action.as_str()
            }
            MonitorStart | MonitorStatus | MonitorResults | MonitorCheck | MonitorPause | MonitorResume
            | MonitorUpdate | MonitorStop | MonitorClear => "monitor_page",
        };
        let id = self.run_id.or(self.bundle_id);
        let mut args = json!({
            "url": self.url,
            "runId": id,
            "bundleID": id,
            "outputDir": self.output_dir,
            "maxDurationSec": self.max_duration_sec,
            "maxInteractions": self.max_interactions,
            "active": self.active,
            "captureStorageValues": self.capture_storage_values,
            "fetchBodies": self.fetch_bodies,
            "closeTab": self.close_tab,
            "confirm": self.confirm,
            "action": self.action.as_str().strip_prefix("monitor_"),
            "monitorId": self.monitor_id,
            "label": self.label,
            "intervalMinutes": self.interval_minutes,
            "selector": self.selector,
            "ignore": self.ignore,
            "keep": self.keep,
            "routine": self.routine,
            "when": self.when,
            "webhook": self.webhook,
            "notify": self.notify,
            "onAlert": self.on_alert,
            "limit": self.limit,
            "includeSnapshot": self.include_snapshot,
        });
        let params = catalog::find(command)?.params();
        let is_taken = |name: &String| params.iter().any(|param| param.name == *name);
        // Without the argument that it does not take, it might delete every monitor.
        let is_unused = |(name, value): &(&String, &Value)| {
            !(is_taken(name) || value.is_null() || *name == "confirm" && **value == true)
        };
        if let Some((name, _)) =
            args.as_object().into_iter().flatten().find(is_unused).filter(|_| self.action == MonitorClear)
        {
            return Err(Problem::invalid(
                name,
                "means nothing to monitor_clear, so nothing was deleted. Give `monitorId`.",
            ));
        }
        args.as_object_mut().into_iter().for_each(|args| args.retain(|name, value| is_taken(name) && !value.is_null()));
        cx.call(command, args).await
    }
}
