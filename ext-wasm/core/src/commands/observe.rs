use tabroost_protocol::commands::code_mode::{Observe, ObserveAction};
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::{bundles, training};

use super::prelude::*;

impl Handle for Observe {
    type Cx = Cx;

    /// Passes the call on to the action's own command, which has the defaults and the ranges.
    async fn run(self, cx: &Cx) -> Result<Output> {
        use ObserveAction::*;
        let command = match self.action {
            TrainingStart => training::TrainingStart::SPEC,
            TrainingStatus => training::TrainingStatus::SPEC,
            TrainingStop => training::TrainingStop::SPEC,
            TrainingClear => training::TrainingClear::SPEC,
            TrainingArtifacts => bundles::TrainingArtifacts::SPEC,
            RecordingStart => training::RecordingStart::SPEC,
            RecordingStatus => training::RecordingStatus::SPEC,
            RecordingStop => training::RecordingStop::SPEC,
            RecordingClear => training::RecordingClear::SPEC,
            RecordingArtifacts => bundles::RecordingArtifacts::SPEC,
            MonitorStart | MonitorStatus | MonitorResults | MonitorCheck | MonitorPause | MonitorResume
            | MonitorUpdate | MonitorStop | MonitorClear => MonitorPage::SPEC,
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
            "number": self.number,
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
        let params = command.params();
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
        cx.call(command.name, args).await
    }
}
