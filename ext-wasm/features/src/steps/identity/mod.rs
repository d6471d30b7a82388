//! Knowing an element again. What it means to a person (role, name, row, section) decides; ids, classes and positions
//! only choose among elements that meant the same in the demonstration too.

mod judge;
mod search;
mod sighting;

pub use judge::{Candidate, Doubt, Examined, Wanted};
pub use search::{Pointed, Spot};
use serde::Deserialize;
pub use sighting::{Scene, Sighting};
use tabroost_base::text::{collapse, has_words, words};
use tabroost_page::snapshot::{Surroundings, is_plain};

use super::action::{Locators, Target};

const MOST_ROW_TEXTS: usize = 3;
const TIME_WORDS: [&str; 5] = ["ago", "just now", "today", "yesterday", "now"];
/// A link with such a name says nothing of its own about where it leads.
const ROW_VERBS: [&str; 10] =
    ["edit", "delete", "remove", "view", "open", "details", "select", "approve", "cancel", "download"];

/// What tells an element from others of its role and name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Context {
    pub icon: String,
    #[serde(flatten)]
    pub around: Surroundings,
}

/// An element that is being used, and its rivals: the others of its role and name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RecordedElement {
    pub role: String,
    pub name: String,
    pub frame: String,
    pub shadow: bool,
    pub locators: Locators,
    pub context: Context,
    pub rivals: Vec<Context>,
}

/// Without case, spacing, a count in brackets, or the marks that decorate a label.
fn plain(name: &str) -> String {
    // A soft hyphen or a zero-width space does not part a word.
    let name = if name.is_ascii() { name } else { &collapse(name) };
    let mut kept = String::new();
    for (at, part) in name.split('(').enumerate() {
        let count =
            part.split_once(')').filter(|(inside, _)| at > 0 && inside.trim_end_matches('+').parse::<u32>().is_ok());
        kept.extend([" ", count.map_or(part, |(_, after)| after)]);
    }
    // "+" and "−" are names too, and so is the sign of "+1".
    let signs: String = kept.trim().chars().take(1).filter(|sign| matches!(sign, '+' | '-' | '−')).collect();
    match words(&kept) {
        words if words.is_empty() => name.trim().to_owned(),
        words if words.starts_with(|first: char| first.is_ascii_digit()) => signs + &words,
        words => words,
    }
}

/// A time, an amount or a position, which changes while the row stays the same.
fn is_volatile(text: &str) -> bool {
    let (digits, letters) =
        (text.chars().filter(char::is_ascii_digit).count(), text.chars().filter(|c| c.is_alphabetic()).count());
    let between_digits = |marks: &[u8]| {
        text.as_bytes().windows(3).any(|at| at[0].is_ascii_digit() && marks.contains(&at[1]) && at[2].is_ascii_digit())
    };
    let is_amount = digits > 0 && letters <= 3 && (text.contains(['$', '€', '£', '¥', '%']) || between_digits(b".,"));
    let is_time = letters <= 24 && (between_digits(b":") || TIME_WORDS.iter().any(|word| has_words(text, word)));
    is_amount || is_time || (letters == 0 && digits <= 2)
}

impl Context {
    /// Whether its row says this, in one run of text or in several neighbouring ones.
    fn says(&self, text: &str) -> bool {
        let (wanted, Surroundings { row, heading, .. }) = (plain(text), &self.around);
        let runs = (0..row.len()).flat_map(|from| (from + 1..=row.len().min(from + 4)).map(move |to| from..to));
        let first = row.iter().map(|run| plain(run)).collect::<Vec<_>>();
        runs.filter(|run| wanted.starts_with(&first[run.start])).any(|run| plain(&row[run].join(" ")) == wanted)
            || self.sections().chain([heading]).any(|name| plain(name) == wanted)
    }

    /// The nearest first.
    fn sections(&self) -> impl Iterator<Item = &String> {
        [&self.around.section].into_iter().chain(&self.around.outer_sections)
    }

    fn has_row(&self, row: &[String]) -> bool {
        row.iter().all(|text| self.says(text)) || self.says(&row.join(" "))
    }
}

impl RecordedElement {
    /// The few texts that tell the row from its rivals' and are likely to stay.
    fn row(&self) -> Vec<String> {
        let names_itself = (is_plain(&self.role)
            || matches!(self.role.as_str(), "link" | "option" | "tab" | "treeitem" | "menuitem"))
            && !self.name.is_empty()
            && !ROW_VERBS.contains(&words(&self.name).as_str());
        let around = &self.context.around;
        if !around.is_record || (self.rivals.is_empty() && !around.is_repeated && names_itself) {
            return Vec::new();
        }
        let texts: Vec<_> = around.row.iter().filter(|text| !has_words(&self.name, text)).collect();
        let is_own = |text: &&&String| !self.rivals.iter().any(|rival| rival.around.row.contains(text));
        let steady = texts.iter().filter(|text| !is_volatile(text));
        let mut row: Vec<String> =
            steady.clone().take(1).chain(steady.skip(1).filter(is_own)).map(|&text| text.clone()).collect();
        row.truncate(MOST_ROW_TEXTS);
        for text in &texts {
            let tells_apart = |rival: &Context| rival.has_row(&row) && !rival.says(text);
            if self.rivals.iter().any(tells_apart) {
                row.push((*text).clone());
            }
        }
        row
    }

    pub fn target(self) -> Target {
        let row = self.row();
        let Context { icon, around: Surroundings { section, heading, .. } } = self.context;
        let twins = self.rivals.iter().filter(|rival| rival.icon == icon && rival.has_row(&row)).count();
        let Self { role, name, frame, shadow, locators, .. } = self;
        Target { role, name: Some(name), icon, row, section, heading, frame, shadow, twins, locators }
    }
}
