//! Browsers on this machine, and the dedicated one that tabroost launches.
//!
//! A dedicated browser belongs to a [`supervisor`], a `tabroost browser` process of its own, so it outlives any client.

mod chrome;
pub mod environment;
mod idle;
pub mod launch;
pub mod message;
mod pipe;
pub mod supervisor;

use std::time::Duration;

/// How long a browser may take from its start to its extension's first word.
pub const START_WAIT: Duration = Duration::from_secs(40);
/// These two tell a host its home and its profile where its registration cannot.
pub const HOME_VARIABLE: &str = "TABROOST_HOST_HOME";
pub const PROFILE_VARIABLE: &str = "TABROOST_HOST_PROFILE";
