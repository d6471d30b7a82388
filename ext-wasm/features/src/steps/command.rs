//! The command that does a step.

use serde_json::Value;
use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::interaction::{
    Check, Click, DoubleClick, Drag, Evaluate, FileUpload, GoBack, GoForward, Hover, Navigate, PressKey, Reload,
    SelectOption, Type,
};
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::{Invocation, Invoke};

use super::action::{Action, Target};
use super::flow::flow_step;

/// How long a routine waits for the person.
const HANDOVER_MS: u32 = 600_000;

impl Action {
    /// `name` spells a target as a `selector`. A recording shows the arguments, so their order is part of its format.
    pub fn command(&self, name: impl Fn(&Target) -> String) -> Invocation {
        let call = match self.clone() {
            Self::Navigate { url } => Navigate::to(url).invocation(),
            Self::Back {} => GoBack::defaults().invocation(),
            Self::Forward {} => GoForward::defaults().invocation(),
            Self::Reload {} => Reload::defaults().invocation(),
            // These two are as a routine's author wrote them.
            Self::Click { button, modifiers, .. } => {
                let held = (!modifiers.is_empty()).then(|| modifiers.iter().map(|key| (key, true)).collect::<Value>());
                Click::defaults().with("button", button).with("modifiers", held)
            }
            Self::DoubleClick { .. } => DoubleClick::defaults().invocation(),
            Self::Hover { .. } => Hover::defaults().invocation(),
            Self::Fill { value, .. } => Type { text: value, clear_first: true, ..Type::defaults() }.invocation(),
            Self::Edit { value, .. } => Type { text: value, ..Type::defaults() }.invocation(),
            Self::Select { values, .. } => {
                let mut values: Vec<_> = values.into_iter().map(Scalar).collect();
                let (value, values) = if values.len() == 1 { (values.pop(), None) } else { (None, Some(values)) };
                SelectOption { value, values, ..SelectOption::defaults() }.invocation()
            }
            // Spelt out even where it is the default.
            Self::Check { value, .. } => Check::defaults().with("checked", value != "false"),
            Self::Press { key, .. } => PressKey { key, ..PressKey::defaults() }.invocation(),
            Self::Upload { files, .. } => FileUpload { files, ..FileUpload::defaults() }.invocation(),
            Self::Drag { target, to } => {
                return Drag { from: Some(name(&target)), to: Some(name(&to)), ..Drag::defaults() }.invocation();
            }
            Self::Dialog { accept, value, .. } => {
                HandleDialog { accept, prompt_text: value, ..HandleDialog::defaults() }.invocation()
            }
            Self::Wait { .. } | Self::Copy { .. } | Self::ReadText { .. } | Self::ReadTable { .. } | flow_step!() => {
                Snapshot::defaults().invocation()
            }
            Self::Handover { reason, until } => RequestHandover { reason, until }.within(HANDOVER_MS),
            Self::Evaluate { expression, .. } => Evaluate { expression, refs: None }.invocation(),
        };
        let mut call = call.with("selector", self.target().map(name));
        call.args.retain(|_, value| !value.is_null());
        call
    }
}
