//! The whole extension on a fake Chrome and a fake clock, so that a test of hours takes milliseconds.
//!
//! The fakes speak the JSON that Chrome and the page scripts speak, and run no JavaScript. Whether they are true to
//! Chrome is for the end-to-end tests to show.

mod browser;
mod clock;
mod page;
mod rig;
mod worker;

pub use page::{Click, Page};
pub use rig::Rig;

/// Milliseconds.
pub const MINUTE: f64 = 60_000.0;
