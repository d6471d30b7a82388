//! The calls that hooks report.

use serde_json::Value;

use super::{Ring, Stamp};

/// The function through which they report, and the start of their scripts' names.
pub const BINDING: &str = "tabroostHook";
const MAX_BYTES: usize = 50_000;

pub struct Call {
    pub number: usize,
    pub stamp: Stamp,
    /// `page/hooks/main.ts` says what it holds.
    pub report: Value,
}

pub(super) fn record(calls: &mut Ring<Call>, payload: &str, stamp: Stamp) {
    let payload = Some(payload).filter(|payload| payload.len() <= MAX_BYTES);
    if let Some(report) = payload.and_then(|payload| serde_json::from_str(payload).ok()).filter(Value::is_object) {
        calls.push(|number| Call { number, stamp, report });
    }
}
