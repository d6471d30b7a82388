//! What a monitor has learnt to ignore on its page: a template where only some words of a line vary, so that the rest
//! of that line is still watched, or else a line that comes and goes.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A glitch that passes makes a line flip twice, which must not be enough to ignore it from then on.
pub(super) const FLIPS_TO_IGNORE: u32 = 4;
pub(super) const MAX_ENTRIES: usize = 300;
const MAX_SHUFFLED: usize = 5000;
pub(super) const ORDER: &str = "the order of lines";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Noise {
    /// Lines with their times masked, of which two versions have been seen.
    pub(super) clocks: BTreeSet<String>,
    pub(super) templates: BTreeSet<String>,
    /// How often a line was in one read and not in the next.
    pub(super) flips: HashMap<String, u32>,
    /// The digests of the lines that were seen in another order from one load to the next.
    pub(super) shuffled: BTreeSet<u32>,
    /// The baseline's lines that are different on every load.
    pub(super) varying: Vec<String>,
}

impl Noise {
    pub fn listed(&self) -> Vec<Value> {
        let alternating: BTreeSet<_> =
            self.flips.iter().filter(|(_, flips)| **flips >= FLIPS_TO_IGNORE).map(|(line, _)| line).collect();
        let varying = self.templates.iter().chain(self.varying.iter().filter(|line| !alternating.contains(line)));
        let entries = self.clocks.iter().map(|line| ("time", line)).chain(varying.map(|line| ("varies", line)));
        let entries = entries.chain(alternating.iter().map(|line| ("alternates", *line)));
        let entries = entries
            .map(|(kind, pattern)| (kind, pattern.as_str()))
            .chain((!self.shuffled.is_empty()).then_some(("varies", ORDER)));
        entries.take(50).map(|(kind, pattern)| json!({ "kind": kind, "pattern": pattern })).collect()
    }

    pub(super) fn flips_of(&self, line: &str) -> u32 {
        self.flips.get(line).copied().unwrap_or_default()
    }

    pub(super) fn trim(&mut self) {
        for least in 2..=FLIPS_TO_IGNORE {
            if self.flips.len() > MAX_ENTRIES {
                self.flips.retain(|_, flips| *flips >= least);
            }
        }
        // Those that still shuffle are learnt again.
        if self.shuffled.len() > MAX_SHUFFLED {
            self.shuffled.clear();
        }
        for patterns in [&mut self.clocks, &mut self.templates] {
            *patterns = std::mem::take(patterns).into_iter().take(MAX_ENTRIES).collect();
        }
    }
}
