//! The part of a capture that a lister is asked for, counted in actions.

use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::shared::Window;
use tabroost_protocol::{Problem, Result};

use super::Stamp;

/// From one action's number up to, and without, another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seqs {
    since: u32,
    until: u32,
}

impl Seqs {
    /// `last` is the tab's latest action. Where `since` is left out, `default` stands for it.
    pub fn read(window: &Window, last: u32, default: &str) -> Result<Self> {
        let text =
            |bound: &Option<Scalar>, default: &str| bound.as_ref().map_or(default, |bound| bound.0.trim()).to_owned();
        let since = match text(&window.since, default).as_str() {
            "last" => last,
            "all" => 0,
            seq => seq.parse().map_err(|_| Problem::invalid("since", "must be last, all or an action's seq."))?,
        };
        let until = match text(&window.until, "now").as_str() {
            "now" => u32::MAX,
            seq => seq.parse().map_err(|_| Problem::invalid("until", "must be now or an action's seq."))?,
        };
        Ok(Self { since, until })
    }

    pub fn holds(self, stamp: &Stamp) -> bool {
        (self.since..self.until).contains(&stamp.seq)
    }
}

/// The number in an id such as `@r12`, whose `@` may be left out.
pub fn number_in(id: &str, prefix: &str) -> Option<usize> {
    id.trim_start_matches('@').strip_prefix(prefix)?.parse().ok()
}
