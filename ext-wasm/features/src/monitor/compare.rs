//! Tells a real change from noise, by reading a page more than once.
//!
//! A difference from the baseline is real only if every read shows it. What differs between the reads themselves is
//! noise.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::content::digest;
use super::noise::{FLIPS_TO_IGNORE, MAX_ENTRIES, Noise, ORDER};
use super::templates::{fits, template_of, weight};
use super::{ages, clocks};

/// How many reads must agree. Each further one halves the chance of taking an A/B test for a change, so a page that
/// loads quickly is read `most` times, and a slow one at least `least` times.
struct Quorum {
    least: usize,
    most: usize,
    within_ms: f64,
}

const FOR_BASELINE: Quorum = Quorum { least: 3, most: 7, within_ms: 4000.0 };
const FOR_CHANGE: Quorum = Quorum { least: 2, most: 5, within_ms: 4000.0 };
/// In a place that has varied before.
const FOR_DOUBTFUL_CHANGE: Quorum = Quorum { least: 3, most: 12, within_ms: 15_000.0 };
/// A line with this many versions in one check is different on every load.
const VERSIONS: usize = 3;
const CONTEXT_LINES: usize = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub lines: Vec<String>,
    pub at: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub reading: Reading,
    /// The lines that another read at the time did not have.
    unsteady: BTreeSet<usize>,
}

/// Lines by their places: in the older reading, and in the newer.
#[derive(Debug, Default)]
struct Hunk {
    removed: Vec<usize>,
    added: Vec<usize>,
}

fn hunks(old: &[String], new: &[String]) -> Vec<Hunk> {
    let operations =
        capture_diff_slices(Algorithm::Patience, old, new).into_iter().map(|operation| operation.as_tag_tuple());
    operations
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
        .map(|(_, old, new)| Hunk { removed: old.collect(), added: new.collect() })
        .collect()
}

/// The lines that `own` has more often than `other`.
fn surplus<'a>(own: &'a [String], other: &[String]) -> HashSet<&'a String> {
    let mut balance: HashMap<&str, isize> = HashMap::new();
    own.iter().for_each(|line| *balance.entry(line).or_default() += 1);
    other.iter().for_each(|line| *balance.entry(line).or_default() -= 1);
    own.iter().filter(|line| balance[line.as_str()] > 0).collect()
}

/// The lines of both that do not keep their place among those.
fn moved<'a>(old: &'a [String], new: &'a [String]) -> impl Iterator<Item = &'a String> {
    let (gone, come) = (surplus(old, new), surplus(new, old));
    let shared = |lines: &'a [String]| -> Vec<_> {
        lines.iter().filter(|line| !gone.contains(line) && !come.contains(line)).collect()
    };
    shared(old).into_iter().zip(shared(new)).filter(|(old, new)| old != new).map(|(old, _)| old)
}

/// The reads of one check so far, with what they teach about the page's noise.
pub struct Comparison<'a> {
    reads: &'a [Reading],
    /// The patterns that the person has said are not noise.
    keep: &'a [String],
    pub noise: Noise,
    /// Make do with as few reads as will tell, as each runs a routine.
    pub is_frugal: bool,
    /// Those of `noise`, and those that only these reads suggest.
    templates: Vec<String>,
}

/// How the page differs from its baseline.
#[derive(Debug, Default)]
pub struct Change {
    /// Places in the baseline, and in the last read.
    removed: BTreeSet<usize>,
    added: BTreeSet<usize>,
    /// Whether enough reads agree, or no difference is left.
    pub is_settled: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(known: &Noise, keep: &'a [String], reads: &'a [Reading]) -> Self {
        let mut comparison = Self {
            reads,
            keep,
            noise: known.clone(),
            is_frugal: false,
            templates: known.templates.iter().cloned().collect(),
        };
        comparison.learn_templates();
        for pair in reads.windows(2) {
            let (old, new) = comparison.evened(&pair[0], &pair[1]);
            let (gone, come) = (surplus(&old, &new), surplus(&new, &old));
            for line in gone.iter().chain(&come) {
                *comparison.noise.flips.entry((*line).clone()).or_default() += 1;
            }
            comparison.noise.shuffled.extend(moved(&old, &new).map(|line| digest(line) as u32));
        }
        comparison.noise.trim();
        comparison
    }

    fn learn_templates(&mut self) {
        if self.reads.windows(2).all(|pair| pair[0].lines == pair[1].lines) {
            return;
        }
        let timeless: Vec<Vec<String>> = self
            .reads
            .iter()
            .map(|read| read.lines.iter().map(|line| clocks::masked(line, read.at)).collect())
            .collect();
        let [first, rest @ ..] = timeless.as_slice() else { return };
        let sets: Vec<HashSet<_>> = rest.iter().map(|lines| lines.iter().collect()).collect();
        let steady: Vec<_> = first.iter().filter(|line| sets.iter().all(|lines| lines.contains(line))).collect();
        // Each read widens what the earlier ones have shown of a line.
        let mut by_line: BTreeMap<usize, String> = BTreeMap::new();
        for lines in rest {
            for Hunk { removed, added } in hunks(first, lines) {
                for (place, old) in removed.iter().enumerate().take(MAX_ENTRIES) {
                    let known = by_line.get(old).unwrap_or(&first[*old]);
                    let others = || added.get(place).into_iter().chain(added.iter().take(50)).map(|new| &lines[*new]);
                    if !others().any(|line| fits(known, line))
                        && let Some(template) = others().find_map(|line| template_of(known, line))
                    {
                        by_line.insert(*old, template);
                    }
                }
            }
        }
        // The widest first. One that also fits a line which does not vary would hide changes to that line.
        let mut found: Vec<_> = by_line.into_values().collect();
        found.sort_by_cached_key(|template| weight(template));
        for template in found {
            if self.templates.iter().any(|known| fits(known, &template))
                || steady.iter().any(|line| fits(&template, line))
            {
                continue;
            }
            let versions: HashSet<Vec<_>> =
                timeless.iter().map(|lines| lines.iter().filter(|line| fits(&template, line)).collect()).collect();
            if versions.len() >= VERSIONS {
                self.noise.templates.insert(template.clone());
            }
            self.templates.insert(0, template);
        }
    }

    /// The line as it is compared, and whether that is for the time in it.
    fn pattern_of(&self, line: &str, at: f64) -> (String, bool) {
        let timeless = clocks::masked(line, at);
        match self.templates.iter().find(|template| fits(template, &timeless)) {
            Some(template) => (template.clone(), false),
            None => (timeless, true),
        }
    }

    fn is_kept(&self, line: &str, at: f64) -> bool {
        self.keep.iter().any(|kept| fits(kept, &clocks::masked(line, at)) || *kept == self.pattern_of(line, at).0)
    }

    /// Both readings, with noise masked in the lines that only one of them has.
    fn evened(&mut self, old: &Reading, new: &Reading) -> (Vec<String>, Vec<String>) {
        if old.lines == new.lines {
            return (old.lines.clone(), new.lines.clone());
        }
        let older = ages::grown_older(&surplus(&old.lines, &new.lines), &surplus(&new.lines, &old.lines));
        let respelt = |Reading { lines, at }: &Reading| Reading {
            lines: lines.iter().map(|line| older.get(line).unwrap_or(line).clone()).collect(),
            at: *at,
        };
        let (old, new) = (&respelt(old), &respelt(new));
        let even = |own: &Reading, other: &Reading| -> (Vec<String>, HashSet<String>) {
            let shared: HashSet<_> = other.lines.iter().collect();
            let mut clocks = HashSet::new();
            let mut mask = |line: &String| {
                // Rows of a list may say "3 minutes ago" alike, so a relative time is masked even in a shared line.
                let (pattern, is_clock) = self.pattern_of(line, if shared.contains(line) { old.at } else { own.at });
                if self.is_kept(line, own.at)
                    || (shared.contains(line)
                        && !is_clock
                        && !other.lines.iter().any(|other| other != line && fits(&pattern, other)))
                {
                    return line.clone();
                }
                clocks.extend((is_clock && pattern != *line && !shared.contains(line)).then(|| pattern.clone()));
                pattern
            };
            (own.lines.iter().map(&mut mask).collect(), clocks)
        };
        let ((old_lines, old_clocks), (new_lines, new_clocks)) = (even(old, new), even(new, old));
        self.noise.clocks.extend(old_clocks.intersection(&new_clocks).cloned());
        (old_lines, new_lines)
    }

    /// Whether a first look at a page has seen enough of it to take a baseline.
    pub fn knows_the_page(&self) -> bool {
        self.has(&FOR_BASELINE)
    }

    fn has(&self, quorum: &Quorum) -> bool {
        let spent = self.reads.last().zip(self.reads.first()).map_or(0.0, |(last, first)| last.at - first.at);
        self.reads.len() >= if self.is_frugal || spent > quorum.within_ms { quorum.least } else { quorum.most }
    }

    /// The most typical of the reads, so that a glitch does not become the baseline.
    pub fn baseline(&mut self) -> Baseline {
        let reads = self.reads;
        // A template that has come to fit a steady line as well would hide changes to that line.
        if let [first, rest @ ..] = reads {
            let is_steady = |line: &String| rest.iter().all(|read| read.lines.contains(line));
            let is_too_wide = |template: &String| {
                let fitting: Vec<_> = first.lines.iter().filter(|line| fits(template, line)).map(is_steady).collect();
                fitting.contains(&true) && fitting.contains(&false)
            };
            self.noise.templates.retain(|template| !is_too_wide(template));
            self.templates.retain(|template| !is_too_wide(template));
        }
        let mut candidates = Vec::new();
        for reading in reads.iter().rev() {
            let lacking = |other: &Reading| {
                let (own, theirs) = self.evened(reading, other);
                let (mut hunks, missed) = (hunks(&own, &theirs), surplus(&own, &theirs));
                hunks.iter_mut().for_each(|hunk| hunk.removed.retain(|at| missed.contains(&own[*at])));
                hunks
            };
            let differences: Vec<_> = reads.iter().flat_map(lacking).collect();
            let distance: usize = differences.iter().map(|hunk| hunk.removed.len() + hunk.added.len()).sum();
            candidates.push((
                distance,
                reading,
                differences.into_iter().flat_map(|hunk| hunk.removed).collect::<BTreeSet<_>>(),
            ));
        }
        let (_, reading, unsteady) =
            candidates.into_iter().min_by_key(|(distance, ..)| *distance).expect("a check has a read");
        self.noise.varying =
            unsteady.iter().take(50).map(|at| self.pattern_of(&reading.lines[*at], reading.at).0).collect();
        // Lines that have only ever been seen with other times in them are listed from the start.
        let timed = reading
            .lines
            .iter()
            .map(|line| (line, clocks::masked(line, 0.0)))
            .filter(|(line, masked)| *line != masked && *masked == clocks::masked(line, 900_000.0));
        self.noise.clocks.extend(timed.map(|(_, masked)| masked).take(50));
        Baseline { reading: reading.clone(), unsteady }
    }

    pub fn change_from(&mut self, baseline: &Baseline) -> Change {
        let base = &baseline.reading;
        let is_unsteady =
            |this: &Self, at: &usize| baseline.unsteady.contains(at) && !this.is_kept(&base.lines[*at], base.at);
        let mut removed: Option<BTreeSet<usize>> = None;
        let mut added_texts: Option<HashSet<String>> = None;
        let (mut added, mut is_wary) = (BTreeSet::new(), false);
        for read in self.reads {
            let (old, new) = self.evened(base, read);
            let counts = |line: &String| self.noise.flips_of(line) < FLIPS_TO_IGNORE || self.keep.contains(line);
            let (fewer, more) = (surplus(&old, &new), surplus(&new, &old));
            let keeps_order = self.keep.iter().any(|pattern| pattern == ORDER);
            let order_counts = |line: &str| keeps_order || !self.noise.shuffled.contains(&(digest(line) as u32));
            let (mut gone, mut come) = (BTreeSet::new(), BTreeSet::new());
            is_wary = false;
            for hunk in hunks(&old, &new) {
                let was_gone = |at: &usize| removed.as_ref().is_none_or(|removed| removed.contains(at));
                let was_there = |at: &usize| {
                    added_texts.as_ref().is_none_or(|texts| texts.contains(&new[*at]))
                        || self.is_kept(&new[*at], read.at)
                };
                let lost: Vec<_> = hunk
                    .removed
                    .iter()
                    .copied()
                    .filter(|at| {
                        was_gone(at)
                            && (fewer.contains(&old[*at]) || order_counts(&old[*at]))
                            && !is_unsteady(self, at)
                            && (counts(&old[*at]) || self.is_kept(&old[*at], base.at))
                    })
                    .collect();
                let gained: Vec<_> = hunk
                    .added
                    .iter()
                    .copied()
                    .filter(|at| {
                        was_there(at) && counts(&new[*at]) && (more.contains(&new[*at]) || order_counts(&new[*at]))
                    })
                    .collect();
                let has_flipped = lost
                    .iter()
                    .map(|at| &old[*at])
                    .chain(gained.iter().map(|at| &new[*at]))
                    .any(|line| self.noise.flips_of(line) > 0 || !(fewer.contains(line) || more.contains(line)));
                is_wary |= has_flipped || (!gained.is_empty() && hunk.removed.iter().any(|at| is_unsteady(self, at)));
                gone.extend(lost);
                come.extend(gained);
            }
            added_texts = Some(come.iter().map(|at| new[*at].clone()).collect());
            (removed, added) = (Some(gone), come);
        }
        let removed = removed.unwrap_or_default();
        let is_settled = (removed.is_empty() && added.is_empty())
            || self.has(if is_wary { &FOR_DOUBTFUL_CHANGE } else { &FOR_CHANGE });
        Change { removed, added, is_settled }
    }

    /// The changed lines, each with a line of context on either side.
    pub fn render(&mut self, baseline: &Baseline, change: &Change) -> String {
        let Some(read) = self.reads.last() else { return String::new() };
        let (old, new) = self.evened(&baseline.reading, read);
        let mut lines: Vec<(char, &str)> = Vec::new();
        for operation in capture_diff_slices(Algorithm::Patience, &old, &new) {
            let (tag, before, after) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                lines.extend(after.map(|at| (' ', read.lines[at].as_str())));
                continue;
            }
            lines.extend(
                before.filter(|at| change.removed.contains(at)).map(|at| ('-', baseline.reading.lines[at].as_str())),
            );
            lines.extend(after.filter(|at| change.added.contains(at)).map(|at| ('+', read.lines[at].as_str())));
        }
        let is_near = |at: usize| {
            lines[at.saturating_sub(CONTEXT_LINES)..lines.len().min(at + CONTEXT_LINES + 1)]
                .iter()
                .any(|(sign, _)| *sign != ' ')
        };
        (0..lines.len())
            .filter(|at| is_near(*at))
            .map(|at| format!("{} {}", lines[at].0, lines[at].1))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl Baseline {
    /// Whether nothing is left to watch.
    pub fn is_all_noise(&self) -> bool {
        !self.unsteady.is_empty() && self.unsteady.len() == self.reading.lines.len()
    }
}

impl Change {
    /// The places of the added lines in the last read.
    pub fn added(&self) -> impl Iterator<Item = usize> {
        self.added.iter().copied()
    }

    pub fn additions(&self) -> usize {
        self.added.len()
    }

    pub fn removals(&self) -> usize {
        self.removed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}
