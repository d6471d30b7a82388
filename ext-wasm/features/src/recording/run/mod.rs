//! A recording as it is stored. Everything in it is free of secrets, and times are epoch milliseconds.

mod kept;
mod meaning;
mod session;
pub mod storage;
mod view;

pub use meaning::{Change, Meaning, Setting};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub(crate) use session::{Interaction, given_session, shortfall_of};
pub use storage::Part;
use tabroost_base::json::is_default;
use tabroost_chrome::debugger::TabId;
pub use view::{RunView, Started};

use crate::steps::action::Action;

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub head: RunHeader,
    pub visits: Vec<Visit>,
    pub steps: Vec<Step>,
    pub calls: Vec<Call>,
    pub requests: Vec<Request>,
    pub logs: Vec<Log>,
    /// The latest 600, each as `state-log.json` has it.
    pub states: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordingState {
    #[default]
    Recording,
    Stopped,
    Interrupted,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Manual,
    MaxDuration,
    MaxInteractions,
    TabClosed,
    /// Also when the browser closed.
    TabDisconnected,
}

impl StopReason {
    /// What to say of a recording that a limit ended, perhaps in the middle of its task.
    pub fn shortfall(self) -> Option<&'static str> {
        match self {
            Self::MaxDuration => Some("The recording ran into its time limit, so what was done after that is missing."),
            Self::MaxInteractions => {
                Some("The recording ran into its limit of interactions, so what was done after that is missing.")
            }
            Self::Manual | Self::TabClosed | Self::TabDisconnected => None,
        }
    }
}

/// What is known of a run without loading its parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunHeader {
    pub version: u32,
    pub id: String,
    /// The RecordingSession's UUID.
    pub recording_id: String,
    /// Begun by `start_recording`, in a tab that was open. It has no bundle, and its id is its `recording_id`.
    pub is_session: bool,
    /// A session that `stop_recording` has handed over.
    pub collected: bool,
    /// A routine was saved from it, or it was only made for its bundle.
    pub is_saved: bool,
    /// A model made it, for a goal.
    pub is_goal: bool,
    pub target_url: String,
    /// Absolute, unless the run was started from the dashboard.
    pub output_dir: String,
    /// The first tab, then those that it opened. A step's `tab` counts along this list.
    pub tabs: Vec<TabId>,
    /// The client that started it, and the tab that it had before.
    pub client: String,
    pub earlier_tab: Option<TabId>,
    pub status: RecordingState,
    pub stop_reason: Option<StopReason>,
    pub started_at: f64,
    pub updated_at: f64,
    pub stopped_at: Option<f64>,
    pub max_duration_sec: f64,
    pub max_interactions: usize,
    pub capture_storage_values: bool,
    pub logs_state: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub is_paused: bool,
    /// Its steps get pictures, and this is that of the page it began on.
    #[serde(skip_serializing_if = "is_default")]
    pub has_pictures: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    pub state_events: usize,
    pub interactions: usize,
    /// `None` if the page could not be read at the end.
    pub final_state: Option<FinalState>,
    /// What was cut or lost, and steps that will not replay.
    pub warnings: Vec<String>,
    pub last_error: Option<String>,
    /// The runs that were deleted to make room for this one.
    pub evicted: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FinalState {
    pub url: String,
    pub title: String,
    pub ts: f64,
    /// The protocol's `Cookie`s, with their values redacted.
    pub cookies: Vec<Value>,
    pub local_storage_keys: Vec<String>,
    pub session_storage_keys: Vec<String>,
}

/// A page, from one change of address to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visit {
    pub at: f64,
    pub tab: usize,
    pub url: String,
    pub title: String,
}

/// One thing that was done to a page, by a person or an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub at: f64,
    /// An index into the head's `tabs`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tab: usize,
    /// An index into the run's `visits`.
    #[serde(default)]
    pub visit: usize,
    /// An index into the run's `calls`, if an agent did it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub call: Option<usize>,
    /// The page's own name for the step, by which a repeated or later message about it is known.
    #[serde(default, rename = "id", skip_serializing_if = "is_default")]
    pub key: String,
    #[serde(flatten)]
    pub action: Action,
    /// The value is a secret, and so reads `[REDACTED]`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret: bool,
    /// What the value is a value of: the label of the field, or of the group or dropdown of an option.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
    /// Where the pointer was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub point: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effects: Effects,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meaning: Meaning,
    /// It was undone, or done during a pause. Nothing else of it is kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_left_out: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub picture: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Effects {
    /// The documents and data that it asked for. Background polling is not among them.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<Caused>,
    /// The latest writes until the next step, whoever caused them, as indexes into the run's `requests`.
    #[serde(skip_serializing_if = "is_default")]
    pub meanwhile: Vec<usize>,
    /// Where the tab went.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub opens_tab: bool,
    /// Messages that appeared: those that the page marks as good news, as bad news, and as neither.
    #[serde(skip_serializing_if = "is_default")]
    pub confirmed: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub alarms: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub announced: Vec<String>,
    /// Other texts that no page of the recording had shown before, and those of them in rows, controls and headings.
    #[serde(skip_serializing_if = "is_default")]
    pub shown: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub listed: Vec<String>,
    /// The step's own control is gone from the page.
    #[serde(skip_serializing_if = "is_default")]
    pub closes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caused {
    /// An index into the run's `requests`.
    pub request: usize,
    pub method: String,
    pub url: String,
    pub status: u32,
}

/// An agent's command. One call may make several steps, as a form does, or none, as a scroll does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Call {
    pub at: f64,
    pub visit: usize,
    pub tool: String,
    /// With a selector in place of each ref.
    pub args: Value,
    pub result: Option<Value>,
    pub duration_ms: f64,
}

/// Each hop of a redirect is a request of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub at: f64,
    pub visit: usize,
    /// Chrome's id, with `.redirectN` added for a hop that was redirected.
    pub request_id: String,
    pub url: String,
    pub method: String,
    /// Zero without a response.
    pub status: u32,
    pub mime_type: String,
    /// `Document`, `Fetch`, `XHR`, `Script` and so on.
    pub resource_type: String,
    /// `parser`, `script` or `other`.
    pub initiator: String,
    pub size: f64,
    pub transfer_size: f64,
    /// `None` if it had not ended.
    pub duration_ms: Option<f64>,
    pub error: Option<String>,
    /// A redacted `Authorization` keeps its scheme, as in `Bearer [REDACTED]`, and a `Cookie` its names.
    pub request_headers: Map<String, Value>,
    pub response_headers: Map<String, Value>,
    pub request_body: Option<String>,
    /// `None` for assets and analytics, and where bodies were not wanted.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Body {
    Text {
        text: String,
        truncated: bool,
    },
    /// Why it was not kept, as for one that is not text.
    Missing(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Log {
    pub at: f64,
    pub visit: usize,
    pub level: String,
    pub text: String,
    pub url: String,
    pub line: u32,
}

/// Whether a request with this method may change something.
pub(crate) fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS" | "PROPFIND" | "REPORT" | "SEARCH" | "QUERY")
}

impl Step {
    pub fn new(at: f64, action: Action) -> Self {
        let (key, label, effects, meaning, is_left_out, picture) = Default::default();
        Self {
            at,
            tab: 0,
            visit: 0,
            call: None,
            key,
            action,
            secret: false,
            label,
            point: None,
            effects,
            meaning,
            is_left_out,
            picture,
        }
    }
}

impl RunHeader {
    pub fn shortfall(&self) -> Option<&'static str> {
        self.stop_reason.and_then(StopReason::shortfall)
    }

    pub fn all_warnings(&self) -> Vec<&str> {
        self.shortfall().into_iter().chain(self.warnings.iter().map(String::as_str)).collect()
    }
}
