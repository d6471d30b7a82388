//! What the relay and the extension agree on: commands, wire messages and error codes. No I/O.

#[macro_use]
mod declare;

pub mod args;
pub mod backup;
pub mod catalog;
pub mod commands;
pub mod condition;
pub mod host_request;
mod invocation;
pub mod locator;
pub mod parameters;
pub mod policy;
pub mod problem;
pub mod receipt;
pub mod replies;
pub mod schema;
pub mod script;
pub mod search;
pub mod secrets;
pub mod settings;
pub mod sites;
mod spec;
pub mod spelling;
pub mod wire;

pub use catalog::catalog;
pub use invocation::{Invocation, Invoke};
pub use problem::{Code, Problem, Result};
pub use spec::{Command, Effect, Needs, OnDialog, Register, Scope, Spec};

/// Follows from the `key` in `manifest.json`.
pub const EXTENSION_ID: &str = "afmibcffkaanchponfaihknoknfmjmjd";
/// The name under which Chrome finds the native host.
pub const HOST_NAME: &str = "com.tabroost.host";
/// A file beside the extension's own in a browser that tabroost launches. It is there before any host can say so.
pub const LAUNCHED_MARK: &str = "launched";

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
