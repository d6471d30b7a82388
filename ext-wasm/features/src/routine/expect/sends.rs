//! Where a value went in the demonstration's write, and whether a replay's write has the new one there.

use serde::{Deserialize, Serialize};
use tabroost_act::controls::compare::{self, Likeness};
use tabroost_act::controls::numbers;
use tabroost_base::json::is_default;
use tabroost_base::text::{collapse, has_words, matches_glob, quoted};

use super::{PATH, Payload};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Sends {
    /// As in `requests`.
    pub request: String,
    /// The places, as [`Payload`] names them, of which one has the value.
    pub at: Vec<String>,
    pub value: String,
    /// What stood there for the demonstrated value, if the page sends an id or a form of its own. Another value must then
    /// only be something else.
    #[serde(skip_serializing_if = "is_default")]
    pub was: String,
    /// The step sends several such requests, and it is enough that one has the value.
    #[serde(skip_serializing_if = "is_default")]
    pub among_several: bool,
    /// The page sends it in its own time, as an autosave is. The step waits until one has succeeded during the run.
    #[serde(skip_serializing_if = "is_default")]
    pub later: bool,
}

/// A [`Sends`] in one run.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// With the run's values.
    pub sends: Sends,
    /// The demonstration's value, if it is known.
    pub shown: Option<String>,
    /// What the control made of the value, and its option's id.
    pub forms: Vec<String>,
    /// The control held it already, and a page need not send what has not changed.
    pub was_already: bool,
}

/// Without tags, and with a mark that is no letter for each entity.
fn without_markup(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['<', '&']) {
        let (before, mark) = rest.split_at(at);
        let is_tag =
            mark.starts_with('<') && mark[1..].starts_with(|c: char| c.is_ascii_alphabetic() || "/!".contains(c));
        let entity = mark.find(';').filter(|end| mark.starts_with('&') && *end < 10 && !mark[..*end].contains(' '));
        let end = if is_tag { mark.find('>') } else { entity };
        plain.extend([before, if end.is_some() { " " } else { &mark[..1] }]);
        rest = &mark[end.unwrap_or(0) + 1..];
    }
    plain + rest
}

fn is_same(one: &str, other: &str) -> bool {
    collapse(one).to_lowercase() == collapse(other).to_lowercase()
}

/// Whether `content` is the value as it stands, or a text that has it in it.
pub fn spells(content: &str, value: &str) -> bool {
    let is_number = numbers::value_of(value).is_some();
    let is_telling = !is_number && value.chars().filter(|c| c.is_alphanumeric()).count() > 3;
    collapse(content) == collapse(value)
        || is_number && numbers::agree(value, content) == Some(true)
        || is_telling && has_words(&without_markup(content), &without_markup(value))
}

/// As [`spells`], and in any form that a page may rightly give a value.
fn carries(content: &str, value: &str) -> bool {
    if value.trim().is_empty() {
        return without_markup(content).trim().is_empty();
    }
    // An entity may stand for any letter but those of ASCII.
    let letters = |text: &str| {
        let is_kept = |c: &char| c.is_ascii_alphanumeric() || c.is_alphanumeric() && !content.contains('&');
        text.chars().filter(is_kept).flat_map(char::to_lowercase).collect::<String>()
    };
    let is_within = |plain: fn(&str) -> String| {
        let wanted = letters(&plain(value));
        if wanted.is_empty() {
            content.contains(value.trim()) || content.contains('&')
        } else {
            letters(&plain(content)).contains(&wanted)
        }
    };
    let is_amount = numbers::value_of(value).is_some() && numbers::value_of(content).is_some();
    compare::line(value, content) != Likeness::Different
        || !is_amount && (is_within(without_markup) || is_within(str::to_owned))
}

impl Wanted {
    fn contents<'a>(&self, payload: &'a Payload) -> Vec<&'a str> {
        let is_ours = |place: &str| self.sends.at.iter().any(|own| matches_glob(own, place));
        payload.0.iter().filter(|(place, _)| is_ours(place)).map(|(_, content)| content.as_str()).collect()
    }

    pub fn has_place_in(&self, payload: &Payload) -> bool {
        !self.contents(payload).is_empty()
    }

    /// What is wrong with the request, as the end of a sentence.
    pub fn fault(&self, payload: &Payload) -> Option<String> {
        let Sends { at, value, was, .. } = &self.sends;
        let contents = self.contents(payload);
        let filled: Vec<_> = contents.iter().copied().filter(|content| !content.trim().is_empty()).collect();
        let is_moved = self.shown.as_ref().is_none_or(|shown| !is_same(shown, value));
        let old = if was.is_empty() { self.shown.as_ref() } else { Some(was) };
        let is_own_form = |content: &&str| self.forms.iter().chain([value]).any(|form| is_same(form, content));
        let is_old =
            is_moved && !filled.is_empty() && filled.iter().all(|content| old.is_some_and(|old| is_same(old, content)));
        // An editor may send each line by itself, and at any depth.
        let has_lines = || {
            let is_sent = |line: &str| payload.0.iter().any(|(_, content)| carries(content, line));
            value.contains('\n') && value.lines().filter(|line| !line.trim().is_empty()).all(is_sent)
        };
        let has_value = || {
            let is_carried =
                |content: &str| self.forms.iter().chain([value]).any(|form| !form.is_empty() && carries(content, form));
            let is_cleared = value.trim().is_empty() && filled.iter().all(|content| carries(content, value));
            is_cleared
                || filled.iter().any(|content| is_carried(content))
                || is_carried(&filled.join(" "))
                || has_lines()
        };
        let is_none = || filled.is_empty() && (value.trim().is_empty() || self.forms.iter().any(String::is_empty));
        // A draft's address may have the record's name in it.
        let has_value = || has_value() && at.iter().all(|place| place != PATH);
        let is_right = contents.iter().any(is_own_form)
            || contents.is_empty() && self.was_already
            || is_none()
            || !is_old && (has_value() || !was.is_empty() && !filled.is_empty());
        let place =
            at.first().filter(|place| !place.is_empty()).map_or("its body".to_owned(), |place| format!("`{place}`"));
        let found = match filled.first() {
            Some(_) if is_old => "the demonstration's value".to_owned(),
            Some(content) => quoted(content, 80),
            None => "nothing".to_owned(),
        };
        (!is_right).then(|| format!("{found} in {place}, where {} belongs", quoted(value, 80)))
    }
}
