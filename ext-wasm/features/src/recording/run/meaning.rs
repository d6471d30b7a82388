//! What a recorded gesture came to, beyond the input itself. A routine is made of these.

use serde::{Deserialize, Serialize};
use tabroost_base::json::is_default;

use crate::steps::action::{Place, Target};
use crate::steps::identity::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meaning {
    /// How many of the steps just before it only led to its value, as opening a list does.
    #[serde(skip_serializing_if = "is_default")]
    pub stands_for: usize,
    /// For a click or a key that picked an option or a day.
    #[serde(skip_serializing_if = "is_default")]
    pub sets: Option<Setting>,
    /// For a fill that kept some of what was there, or has formatting.
    #[serde(skip_serializing_if = "is_default")]
    pub change: Option<Change>,
    /// What a form may send in place of the value, such as an option's id.
    #[serde(skip_serializing_if = "is_default")]
    pub codes: Vec<String>,
    /// The `name` or id of the control.
    #[serde(skip_serializing_if = "is_default")]
    pub field: String,
    #[serde(skip_serializing_if = "is_default")]
    pub record: Record,
    /// The text that it copied, and for a page's own button where that stood.
    #[serde(skip_serializing_if = "is_default")]
    pub copied: String,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Target>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_pasted: bool,
    /// A drag took its element past the one that it was dropped on.
    #[serde(skip_serializing_if = "is_default")]
    pub passes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Setting {
    pub control: Target,
    pub record: Record,
    /// An option's label, or what a date's field came to hold.
    pub value: String,
    /// The number on the day that was picked.
    pub day: Option<u32>,
    pub is_readonly: bool,
    /// The control kept the option that was picked before.
    pub adds: bool,
    /// The control is a plain field, which takes any text.
    pub is_suggestion: bool,
    /// The option opens what was found, and is no value of the field.
    pub is_search: bool,
    /// The option went into the middle of a text, as a mention does.
    pub is_in_text: bool,
}

/// How a person changed a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    pub at: Place,
    /// The words before the change, as many as it takes to tell its place.
    pub lead: String,
    pub removed: String,
    pub added: String,
    pub markup: bool,
}

/// Words, and each character between them.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        // Scripts that are written without spaces have a word in each character.
        let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
        let end = if is_letter(first) { rest.find(|c| !is_letter(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        tokens.push(&rest[..end]);
        rest = &rest[end..];
    }
    tokens
}

impl Change {
    /// `None` if `after` is best taken whole. With `markup`, which is `after` with its formatting, `before` has that too.
    pub fn between(before: &str, after: &str, markup: Option<String>) -> Option<Self> {
        if let Some(after) = markup {
            let (at, removed, added) = match after.strip_prefix(before).filter(|_| !before.is_empty()) {
                Some(added) => (Place::End, "", added),
                None => (Place::Instead, before, after.as_str()),
            };
            return Some(Self {
                at,
                removed: removed.to_owned(),
                added: added.to_owned(),
                markup: true,
                ..Self::default()
            });
        }
        let (old, new) = (tokens(before), tokens(after));
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (removed, added) = (old[head..old.len() - tail].concat(), new[head..new.len() - tail].concat());
        // What is left of a number or a date is chance.
        let has_kept =
            old[..head].iter().chain(&old[old.len() - tail..]).any(|word| word.contains(char::is_alphabetic));
        if !has_kept {
            return None;
        }
        let at = match (removed.is_empty(), head, old[old.len() - tail..].concat().trim().is_empty()) {
            (true, _, true) => Place::End,
            (true, 0, _) => Place::Start,
            _ => Place::Instead,
        };
        if at == Place::End {
            // A line break that the text ended with stays before what is added.
            let added = after.strip_prefix(before).map_or(added, str::to_owned);
            return Some(Self { at, added, ..Self::default() });
        }
        let tells_place = |lead: &String| {
            let part = format!("{lead}{removed}");
            part.contains(char::is_alphanumeric) && before.find(&part) == before.rfind(&part)
        };
        let mut leads = (0..=head).rev().map(|from| old[from..head].concat());
        let lead = if at == Place::Start { String::new() } else { leads.find(tells_place)? };
        Some(Self { at, lead, removed, added, markup: false })
    }
}
