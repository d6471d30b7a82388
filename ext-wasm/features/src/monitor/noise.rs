//! What a monitor has learnt to ignore on its page: a template where only some words of a line vary, so that the rest
//! of that line is still watched, or else a line that comes and goes.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A glitch that passes makes a line flip twice, which must not be enough to ignore it from then on.
pub(super) const FLIPS_TO_IGNORE: u32 = 4;
pub(super) const MAX_ENTRIES: usize = 300;
pub(super) const ANY: &str = "‹any›";
pub(super) const ORDER: &str = "the order of lines";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Noise {
    /// Lines with their times masked, of which two versions have been seen.
    pub(super) clocks: BTreeSet<String>,
    pub(super) templates: BTreeSet<String>,
    /// How often a line was in one read and not in the next.
    pub(super) flips: HashMap<String, u32>,
    /// Whether lines come in another order from load to load.
    pub(super) shuffles: bool,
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
        let entries =
            entries.map(|(kind, pattern)| (kind, pattern.as_str())).chain(self.shuffles.then_some(("varies", ORDER)));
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
        for patterns in [&mut self.clocks, &mut self.templates] {
            *patterns = std::mem::take(patterns).into_iter().take(MAX_ENTRIES).collect();
        }
    }
}

pub(super) fn fits(template: &str, line: &str) -> bool {
    let (slots, words) = (template.split(' '), line.split(' '));
    slots.clone().count() == words.clone().count() && slots.zip(words).all(|(slot, word)| slot == ANY || slot == word)
}

/// What two lines have in common, if that is at least as much as they differ in.
pub(super) fn template_of(a: &str, b: &str) -> Option<String> {
    let (a, b): (Vec<_>, Vec<_>) = (a.split(' ').collect(), b.split(' ').collect());
    let slots: Vec<_> = a.iter().zip(&b).map(|(a, b)| if a == b { *a } else { ANY }).collect();
    let open = slots.iter().filter(|slot| **slot == ANY).count();
    (a.len() == b.len() && slots[0] != ANY && open > 0 && open * 2 < slots.len()).then(|| slots.join(" "))
}
