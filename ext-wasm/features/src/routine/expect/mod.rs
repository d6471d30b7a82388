//! What a step is checked by.

mod payload;
mod sends;

pub use payload::{PATH, Payload};
pub use sends::{Sends, Wanted, spells};
use serde::{Deserialize, Serialize};
use tabroost_base::json::is_default;
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::Condition;

/// What must follow from a step for it to pass. In these patterns, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Expect {
    /// The only host that the step may be done on. A secret is typed nowhere else.
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<String>,
    /// Each of these, such as `POST /api/orders/*`, is sent and succeeds.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<String>,
    /// The values that those requests carry. One that lacks its value is stopped before it leaves.
    #[serde(skip_serializing_if = "is_default")]
    pub sends: Vec<Sends>,
    /// The path that the tab goes to.
    #[serde(skip_serializing_if = "is_default")]
    pub path: Option<String>,
    /// One of these texts is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Vec<String>,
    /// The step's own control leaves the page, as a form's button does once the form is accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub closes: bool,
    /// The page brings up no message.
    #[serde(skip_serializing_if = "is_default")]
    pub quiet: bool,
    /// A drag takes its element past the one that it is dropped on.
    #[serde(skip_serializing_if = "is_default")]
    pub passes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub opens_tab: bool,
    /// A condition, as for a write's `expect`.
    #[serde(skip_serializing_if = "is_default")]
    pub holds: Option<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub business: Option<Business>,
    /// Failing requests and error messages that the demonstration had too.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerates: Vec<String>,
}
