//! How far the tracker follows an action's work. `common/work.ts` says what each limit means.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub timer_ms: u32,
    pub chain_ms: u32,
    pub repeat_ms: u32,
    pub answer_ms: u32,
    pub chatty_sockets: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timer_ms: 1000, chain_ms: 2000, repeat_ms: 1000, answer_ms: 1500, chatty_sockets: false }
    }
}
