//! Calls to Chrome: its debugger and its extension APIs.

pub mod browser;
pub mod debugger;
