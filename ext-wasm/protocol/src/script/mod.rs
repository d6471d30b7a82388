//! What a script can call, besides the catalog's commands by name.

pub mod crawlio;
pub mod namespaces;
pub mod smart;
pub mod typings;

use crate::commands::code_mode::Execute;
use crate::commands::connection::ConnectTab;
use crate::spec::Command;
use crate::{Spec, catalog};

/// Whether a client sees the command as a tool by default.
pub fn is_default_tool(spec: &Spec) -> bool {
    spec.family == "code-mode" || spec.name == ConnectTab::SPEC.name
}

/// The commands that a script may send. One script does not start another.
pub fn commands() -> impl Iterator<Item = &'static Spec> {
    catalog().iter().copied().filter(|spec| spec.name != Execute::SPEC.name)
}

/// A command's method on `browser`: `browser_click` is `browser.click`. The full name works too.
pub fn method_name(command: &str) -> &str {
    command.strip_prefix("browser_").unwrap_or(command)
}
