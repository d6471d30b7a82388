//! A run as replies show it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_base::text::iso;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::replies::unless_masked;

use super::{RecordingState, RunHeader, StopReason};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunView {
    pub run_id: String,
    pub target_url: String,
    pub output_dir: String,
    pub tab_id: Option<TabId>,
    pub recording_id: String,
    pub started_at: String,
    pub stopped_at: Option<String>,
    pub updated_at: String,
    pub status: RecordingState,
    pub stop_reason: Option<StopReason>,
    #[serde(deserialize_with = "unless_masked")]
    pub interactions: usize,
    #[serde(deserialize_with = "unless_masked")]
    pub state_events: usize,
    pub capture_storage_values: bool,
    pub has_bundle: bool,
    pub last_error: Option<String>,
    pub warnings: Vec<String>,
    pub evicted: Vec<String>,
}

/// The reply to starting a run.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Started {
    #[serde(flatten)]
    pub run: RunView,
    pub resident: bool,
    pub bridge_required_for_collection: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub already_active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monitor: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<Value>,
}

impl RunHeader {
    pub fn view(&self) -> RunView {
        RunView {
            run_id: self.id.clone(),
            target_url: self.target_url.clone(),
            output_dir: self.output_dir.clone(),
            tab_id: self.tabs.first().copied(),
            recording_id: self.recording_id.clone(),
            started_at: iso(self.started_at),
            stopped_at: self.stopped_at.map(iso),
            updated_at: iso(self.updated_at),
            status: self.status,
            stop_reason: self.stop_reason,
            interactions: self.interactions,
            state_events: self.state_events,
            capture_storage_values: self.capture_storage_values,
            has_bundle: self.status != RecordingState::Recording,
            last_error: self.last_error.clone(),
            warnings: self.all_warnings().into_iter().map(str::to_owned).collect(),
            evicted: self.evicted.clone(),
        }
    }

    pub fn started(&self) -> Started {
        Started { run: self.view(), resident: true, ..Started::default() }
    }
}
