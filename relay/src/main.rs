//! The tabroost binary: MCP server, native host, browser launcher and command line.
//!
//! `tabroost-bridge` carries the messages, and this crate holds everything about this machine. Neither has code for any
//! one page command.

mod artifacts;
mod browser;
mod cli;
mod connect;
mod diagnosis;
mod extension;
mod file_access;
mod home;
mod installed;
mod log;
mod machine;
mod portal;
mod process;
mod profiles;
mod program;
mod registration;
mod secrets;
mod services;
mod settings;
mod setup;
mod signal;
mod text;

use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = cli::Arguments::read();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(cli::run(arguments));
        // A read of stdin cannot be interrupted, so do not wait for it.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        log::note(format_args!("failed: {error:#}"));
        // A detached supervisor's stderr may have no reader left.
        let _ = writeln!(std::io::stderr(), "tabroost: {error:#}");
        ExitCode::FAILURE
    })
}
