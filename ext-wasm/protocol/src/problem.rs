//! Errors as a client sees them: a code, the cause and the next step.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// Several elements fit where one was needed.
    Ambiguous,
    Cancelled,
    /// A JavaScript dialog blocks the page.
    DialogOpen,
    /// The link to the browser or the tab dropped before anything was done.
    Disconnected,
    InternalError,
    InvalidParam,
    LimitExceeded,
    NavigationFailed,
    /// The element is there, but a person could not use it.
    NotActionable,
    /// No browser, or no current tab.
    NotConnected,
    NotFound,
    OptOut,
    /// Input may have landed. It is never sent again.
    OutcomeUnknown,
    PermissionDenied,
    PolicyDenied,
    /// Input was sent, but a control does not hold its value, or a replayed step did not have its recorded effect.
    Rejected,
    RestrictedPage,
    /// The caller's own JavaScript failed.
    ScriptError,
    StaleRef,
    TargetClosed,
    TargetCrashed,
    Timeout,
    Unsupported,
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One pointer, as every `?` copies it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem(pub Box<Complaint>);

impl Deref for Problem {
    type Target = Complaint;

    fn deref(&self) -> &Complaint {
        &self.0
    }
}

impl DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Complaint {
        &mut self.0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Complaint {
    pub code: Code,
    /// The cause, then the next step.
    pub message: String,
    /// Facts for programs, such as the field at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Map<String, Value>>,
}

impl Problem {
    #[inline(never)]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Complaint { code, message: message.into(), details: None }))
    }

    pub fn into_message(self) -> String {
        self.0.message
    }

    pub fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self
    }

    /// `complaint` continues a sentence that starts with the field's name.
    pub fn invalid(field: &str, complaint: impl fmt::Display) -> Self {
        Self::new(Code::InvalidParam, format!("`{field}` {complaint}")).with("field", field)
    }

    /// For an [`invalid`](Self::invalid) argument that the caller knows by another name.
    pub fn with_field_renamed(mut self, from: &str, to: &str) -> Self {
        if self.detail("field").is_none_or(|field| field != from) {
            return self;
        }
        self.message = self.message.replacen(from, to, 1);
        self.with("field", to)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::InternalError, format!("{cause}. This is a fault in tabroost; try the call again."))
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.get_or_insert_default().insert(key.to_owned(), value.into());
        self
    }

    /// For a write that may have landed.
    pub fn in_doubt_as(mut self, operation: &str) -> Self {
        self.message += &format!(
            " Its execution is dispatched_unknown: get_operation {{operationId: \"{operation}\", action: \"wait\"}} checks it."
        );
        self.with("operationId", operation).with("execution", json!({ "status": "dispatched_unknown" }))
    }

    pub fn detail(&self, key: &str) -> Option<&Value> {
        self.details.as_ref()?.get(key)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[problem:{}] {}", self.code, self.message)
    }
}

impl std::error::Error for Problem {}
