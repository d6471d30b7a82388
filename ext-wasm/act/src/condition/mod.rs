//! The one evaluator of conditions: `look` observes a page, and `judge` decides by what was observed.

pub mod judge;
pub mod look;
pub mod phrases;
pub mod requests;
