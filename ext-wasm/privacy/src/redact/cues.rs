//! What the text around a value says about it.

use std::ops::Range;
use std::sync::LazyLock;

use super::shapes::is_token;
use crate::vocabulary::{Place, Secrecy, words};

static CUES: LazyLock<Vec<&str>> = LazyLock::new(|| words(Place::Cue).collect());
static PROSE: LazyLock<Vec<&str>> = LazyLock::new(|| words(Place::Prose).collect());
static STEMS: LazyLock<Vec<String>> = LazyLock::new(|| words(Place::Stem).map(|word| word.replace('_', "")).collect());

/// What may stand between a label and its value: in prose, in a snapshot or in markup.
const FILLERS: &str = "is number no nr text code cell generic definition textbox paragraph strong readonly ref struck \
                       td th dd dt span div pre b p n";
/// A label is looked for no further from its value.
const NEAR: usize = 80;
/// Words further from a value say nothing of it: most pages speak of cookies or passwords somewhere.
pub(crate) const AROUND: usize = 300;
const LONGEST_TAG: usize = 600;

pub(crate) fn speaks_of_secrets(text: &str) -> bool {
    let text = text.to_lowercase();
    CUES.iter().any(|word| text.contains(word))
}

/// Links are left out, as a menu's "API keys" is about another page. So are cookie banners and the like, by their distance.
pub(crate) fn is_near_talk_of_secrets(text: &str, value: Range<usize>) -> bool {
    let before = |length: usize| &text[text.ceil_char_boundary(value.start.saturating_sub(length))..value.start];
    let after = &text[value.end..text.floor_char_boundary(value.end + NEAR)];
    let lines =
        before(AROUND).lines().chain(after.lines().next()).filter(|line| !line.trim_start().starts_with("- link"));
    let is_plain = |word: &str| {
        let word = word.to_lowercase();
        PROSE.contains(&word.as_str()) || names_a_secret(&word)
    };
    speaks_of_secrets(before(NEAR / 2).rsplit(['\n', '.']).next().unwrap_or_default())
        || lines.flat_map(|line| line.split(|letter: char| !letter.is_alphabetic())).any(is_plain)
}

/// Anywhere in a name in lower case, as in "Token for CI" and "Zugangstoken".
fn names_a_secret(name: &str) -> bool {
    STEMS.iter().any(|word| name.contains(word))
}

/// Whether a field of this name holds a secret, though the name does not end in the word for one, or the value is made
/// of words or groups.
pub fn field_holds_secret(name: &str, value: &str) -> bool {
    let (secrecy, name) = (Secrecy::of_parameter(name), name.to_lowercase());
    let groups: Vec<_> = value.split([' ', '-']).collect();
    let is_grouped = groups.len() >= 3
        && groups.iter().all(|it| it.len() == groups[0].len() && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        && value.len() >= 12;
    let has = |words: &str| words.split(',').any(|word| name.contains(word));
    match secrecy {
        _ if value.contains('\n') => false,
        Secrecy::Token => is_grouped || value.len() >= 12 && !value.contains('@') && secrecy.covers(value),
        Secrecy::Password => is_grouped,
        Secrecy::Unknown if has("name,label,description,search,filter") || value.starts_with("0x") => false,
        Secrecy::Unknown => {
            (names_a_secret(&name) || words(Place::Phrase).any(|it| name.contains(&it.replace('_', " "))))
                && (is_grouped || is_token(value))
        }
        _ => false,
    }
}

/// Whether a value that comes alone, as from a Copy button, is a secret by the words beside it. An address and a block
/// of text say for themselves what in them is one.
pub fn is_secret_by_caption(caption: &str, value: &str) -> bool {
    let is_address = value.starts_with("http://") || value.starts_with("https://");
    let names_one = |word: &str| matches!(Secrecy::of(word), Secrecy::Password | Secrecy::Token | Secrecy::Card);
    let is_named = speaks_of_secrets(caption)
        || names_a_secret(&caption.to_lowercase())
        || caption.split(|letter: char| !letter.is_alphabetic()).any(names_one);
    let is_hidden = ["•••", "***", "●●●"].iter().any(|dots| caption.contains(dots));
    let is_block = value.contains(' ') && (value.len() > 200 || caption.contains(value));
    !is_address && !is_block && (is_hidden || is_named)
}

/// A snapshot's notes on what a hover or a scroll shows may stand between a label and its value.
fn without_notes(text: &str) -> String {
    let mut parts = text.split(" [on ");
    let first = parts.next().unwrap_or_default();
    [first].into_iter().chain(parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest))).collect()
}

/// What the label says that `before` ends in, as in `API key: ` or `<th>Order</th><td>`.
pub(crate) fn label_before(before: &str) -> Secrecy {
    let before = without_notes(&before[before.ceil_char_boundary(before.len().saturating_sub(AROUND + NEAR))..]);
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR))..];
    let is_filler = |word: &str| {
        let is_ref = word.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok());
        word.is_empty() || is_ref || FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
    };
    let mut words = near.rsplit(|letter: char| !letter.is_alphanumeric()).filter(|word| !is_filler(word));
    let (last, other) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    if last.contains(|letter: char| letter.is_ascii_digit()) {
        return Secrecy::Unknown;
    }
    Secrecy::of(&format!("{other} {last}"))
}

/// Whether `before` ends in words such as "Your new token has been generated. Copy it now".
pub(crate) fn announces_secret(before: &str) -> bool {
    let near = before[before.ceil_char_boundary(before.len().saturating_sub(3 * NEAR))..].to_lowercase();
    let words: Vec<_> = near.split(|letter: char| !letter.is_alphanumeric()).collect();
    let is_secret = |word: &&str| matches!(*word, "token" | "key" | "secret" | "password");
    let names_one = |at: usize| matches!(words[at], "your" | "copy") && words[at..].iter().take(5).any(is_secret);
    let is_new = |word: &&str| matches!(*word, "new" | "generated" | "created" | "copy" | "again");
    (0..words.len()).any(names_one) && words.iter().any(is_new)
}

/// What the name says of the HTML tag that `at` is in, as for `<input name="csrf_token" value="…">`.
pub(crate) fn tag_around(text: &str, at: usize) -> Secrecy {
    let from = text.floor_char_boundary(at.saturating_sub(LONGEST_TAG));
    let Some(start) = text[from..at].rfind(['<', '>']).filter(|start| text[from + start..].starts_with('<')) else {
        return Secrecy::Unknown;
    };
    let tag = text[from + start..text.floor_char_boundary(at + LONGEST_TAG)].split('>').next().unwrap_or_default();
    let name_in = |attribute: &str| {
        let name = tag.split_once(attribute)?.1.trim_start_matches(['\\', '"', '\'']);
        name.split(['\\', '"', '\'', ' ']).next().map(Secrecy::of_parameter)
    };
    [" name=", " id="].into_iter().filter_map(name_in).find(|it| *it != Secrecy::Unknown).unwrap_or(Secrecy::Unknown)
}

/// Whether an unquoted value is an expression of some program, as in `password=settings.db_password`. `after` follows it.
pub fn is_code(value: &str, after: &str) -> bool {
    let end = value.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$?".contains(letter));
    let (name, rest) = value.split_at(end.unwrap_or(value.len()));
    // Its parts are words, perhaps with a number at their end, as in `sha256` or `dbPassword`.
    let is_wordy = |part: &str| {
        let letters = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
        part.len() - letters.len() <= 3
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (capitals * 4 <= letters.len() + 3 || capitals == letters.len())
    };
    let is_name = name.starts_with(|letter: char| letter.is_ascii_alphabetic() || "_$".contains(letter))
        && name.split(['_', '.', '$', '?']).all(is_wordy);
    let has_no_digit = !name.contains(|letter: char| letter.is_ascii_digit());
    let is_variable = || {
        let has_hump =
            name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        name.contains(['.', '$'])
            || matches!(name, "None" | "nil" | "True" | "False")
            || Secrecy::of(name) != Secrecy::Unknown && !name.contains('-')
            || after.starts_with(')')
            || after.starts_with([',', ';']) && (has_hump || name.contains('_'))
    };
    value.starts_with(['=', '>'])
        || value.starts_with("$(")
        || is_name
            && (rest.starts_with(['(', '['])
                || rest.starts_with("||")
                || rest.starts_with("::")
                || matches!(rest, "" | "!") && has_no_digit && is_variable())
}
