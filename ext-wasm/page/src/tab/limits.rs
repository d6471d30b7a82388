//! How far the tracker follows an action's work.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Limits {
    /// The longest single timer.
    pub timer_ms: u32,
    /// The most waiting along one chain of timers, and along one that repeats itself.
    pub chain_ms: u32,
    pub repeat_ms: u32,
    /// How long a Worker or WebSocket has to answer.
    pub answer_ms: u32,
    /// Sockets here speak unasked, so their next message need not be the answer.
    pub chatty_sockets: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timer_ms: 1000, chain_ms: 2000, repeat_ms: 1000, answer_ms: 1500, chatty_sockets: false }
    }
}
