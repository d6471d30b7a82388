//! The outside world as traits, and small utilities.

pub mod json;
pub mod output;
pub mod ports;
pub mod store;
pub mod sync;
pub mod text;
