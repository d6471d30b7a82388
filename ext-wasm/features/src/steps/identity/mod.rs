//! Knowing an element again. What it means to a person (role, name, row, section) decides; ids, classes and positions
//! only choose among elements that meant the same in the demonstration too.

mod judge;
mod likeness;
mod search;
mod sighting;

pub use judge::{Candidate, Doubt, Examined, Wanted};
use likeness::plain;
pub use search::{Pointed, Spot};
use serde::{Deserialize, Serialize};
pub use sighting::{Scene, Sighting, Stage};
use tabroost_act::controls::dates;
use tabroost_base::json::is_default;
use tabroost_base::text::{has_words, words};
use tabroost_page::snapshot::{RowLine, Surroundings, is_plain};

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
    /// A link's address. Empty where a script decides.
    pub address: String,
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

/// A text of an element's row, from which a routine's parameter may be made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RowText {
    pub text: String,
    /// As a target's `row_column`.
    #[serde(skip_serializing_if = "is_default")]
    pub column: Option<String>,
    /// Another row with the same element says it too.
    #[serde(skip_serializing_if = "is_default")]
    pub is_shared: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub is_title: bool,
}

/// The row, list item or card that an element was in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// Those that are likely to stay.
    pub texts: Vec<RowText>,
    /// Other rows have the same element.
    #[serde(skip_serializing_if = "is_default")]
    pub has_rivals: bool,
    /// The element's own name says which record it is. This is its column, or empty outside a table.
    #[serde(skip_serializing_if = "is_default")]
    pub named_under: Option<String>,
}

/// Whether `line` is `name` with a remark after it.
pub fn is_remarked(line: &str, name: &str) -> bool {
    line.strip_prefix(name)
        .is_some_and(|rest| rest.starts_with(' ') && rest.trim_start().starts_with(['(', '[', '<', '—', '–', '·', '|']))
}

/// A time, a date, an amount, a count or a position, which changes while the row stays the same.
fn is_volatile(text: &str) -> bool {
    let (digits, letters) =
        (text.chars().filter(char::is_ascii_digit).count(), text.chars().filter(|c| c.is_alphabetic()).count());
    let between_digits = |marks: &[u8]| {
        text.as_bytes().windows(3).any(|at| at[0].is_ascii_digit() && marks.contains(&at[1]) && at[2].is_ascii_digit())
    };
    let is_amount = digits > 0 && letters <= 3 && (text.contains(['$', '€', '£', '¥', '%']) || between_digits(b".,"));
    let is_time = letters <= 24 && (between_digits(b":") || TIME_WORDS.iter().any(|word| has_words(text, word)));
    let is_date = letters <= 16 && dates::readings(text).iter().any(|date| (1990..2100).contains(&date.year));
    is_amount || is_time || is_date || (letters <= 12 && likeness::is_count(text)) || (letters == 0 && digits <= 2)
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
    fn names_itself(&self) -> bool {
        (is_plain(&self.role) || matches!(self.role.as_str(), "link" | "option" | "tab" | "treeitem" | "menuitem"))
            && !self.name.is_empty()
            && !ROW_VERBS.contains(&words(&self.name).as_str())
    }

    /// `column` is the element's own, and `is_described` says that its list item has a text besides.
    pub fn record(&self, column: Option<String>, is_described: bool) -> Record {
        let Surroundings { row, lines, is_record, is_repeated, section, .. } = &self.context.around;
        // What has the same name on the page behind a dialog is not in another row of one list.
        let is_beside = |rival: &Context| section.is_empty() || !rival.around.section.is_empty();
        let has_rivals = self.rivals.iter().any(is_beside) || *is_repeated;
        let of_line = |line: &RowLine| (line.text.clone(), Some(line.column.clone()), line.is_title);
        let parts = row.iter().filter(|run| lines.iter().all(|line| line.text != **run));
        let texts = lines.iter().map(of_line).chain(parts.map(|run| (run.clone(), None, false))).map(
            |(text, column, is_title)| {
                let has_it = |rival: &Context| match &column {
                    Some(column) if !column.is_empty() => {
                        rival.around.lines.iter().any(|line| line.column == *column && line.text == text)
                    }
                    _ => rival.says(&text),
                };
                let is_shared = self.rivals.iter().any(has_it);
                RowText { text, column, is_shared, is_title }
            },
        );
        let in_list = (*is_record && self.role == "link" && is_described).then(String::new);
        let column = column.map_or(in_list, |column| Some(column).filter(|column| !column.starts_with('#')));
        Record {
            texts: texts.filter(|one| *is_record && !is_volatile(&one.text)).collect(),
            has_rivals,
            named_under: column.filter(|_| self.names_itself() && !has_rivals),
        }
    }

    /// The few texts that tell the row from its rivals' and are likely to stay.
    fn row(&self) -> Vec<String> {
        let names_itself = self.names_itself();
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
        let Context { icon, around: Surroundings { section, heading, .. }, .. } = self.context;
        let twins = self.rivals.iter().filter(|rival| rival.icon == icon && rival.has_row(&row)).count();
        let Self { role, name, frame, shadow, locators, .. } = self;
        Target {
            role,
            name: Some(name),
            icon,
            row,
            section,
            heading,
            frame,
            shadow,
            twins,
            locators,
            ..Target::default()
        }
    }
}
