//! Finds known values in text, however they were escaped on the way there.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::redact::{REDACTED, replaced};

const SHORTEST: usize = 3;
/// A shorter value, or a number, counts only as a whole word.
const SHORTEST_INSIDE_A_WORD: usize = 6;
const MOST: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Known {
    /// Sorted by first letter, and then the longest first.
    values: Vec<(char, String)>,
    /// For each first byte, the second bytes with which a value may go on, as bits.
    #[serde(skip)]
    starts: OnceCell<Box<[u128; 128]>>,
}

/// The letter that an escape of a URL, JSON or HTML at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    let hex = |digits: Option<&str>| u32::from_str_radix(digits?, 16).ok();
    match text.as_bytes().first()? {
        b'+' => Some((' ', 1)),
        b'%' => {
            let byte = |at: usize| hex(text.get(at * 3..at * 3 + 3)?.strip_prefix('%')).map(|byte| byte as u8);
            let bytes: Vec<u8> = (0..4).map_while(byte).collect();
            let letter = bytes.utf8_chunks().next()?.valid().chars().next()?;
            Some((letter, letter.len_utf8() * 3))
        }
        b'\\' if text[1..].starts_with('u') => {
            let unit = |at: usize| hex(text.get(at * 6..at * 6 + 6)?.strip_prefix("\\u")).map(|unit| unit as u16);
            let letter = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
            Some((letter, letter.len_utf16() * 6))
        }
        b'\\' => text[1..].chars().next().filter(char::is_ascii_punctuation).map(|letter| (letter, 2)),
        b'&' => {
            let end = text.bytes().take(10).position(|byte| byte == b';')?;
            let letter = match &text[1..end] {
                "amp" => '&',
                "lt" => '<',
                "gt" => '>',
                "quot" => '"',
                "apos" => '\'',
                name if name.starts_with("#x") => char::from_u32(hex(name.get(2..))?)?,
                name => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
            };
            Some((letter, end + 1))
        }
        _ => None,
    }
}

/// How much of the start of `text` spells `value`.
fn spelling(text: &str, value: &str) -> Option<usize> {
    // Two backslashes are one in JSON, but two in HTML.
    spelling_without(text, value, "").or_else(|| value.contains('\\').then(|| spelling_without(text, value, "\\"))?)
}

/// The letters in `plain` count as not escaped.
fn spelling_without(text: &str, value: &str, plain: &str) -> Option<usize> {
    let mut at = 0;
    for letter in value.chars() {
        let is_meant = |(meant, _): &(char, usize)| *meant == letter && !plain.contains(letter);
        let escaped = unescape(&text[at..]).filter(is_meant).map(|(_, length)| length);
        at += match escaped.or(text[at..].starts_with(letter).then_some(letter.len_utf8())) {
            Some(length) => length,
            None => return text.starts_with(value).then_some(value.len()),
        };
    }
    Some(at)
}

impl Known {
    /// Whether the value is news.
    pub fn add(&mut self, value: &str) -> bool {
        self.values.len() < MOST && self.add_beyond_limit(value)
    }

    pub(crate) fn add_beyond_limit(&mut self, value: &str) -> bool {
        let is_wanted = value.len() >= SHORTEST && !REDACTED.contains(value) && !self.has(value);
        let Some(first) = value.chars().next().filter(|_| is_wanted) else { return false };
        let at = self.values.partition_point(|(letter, other)| (*letter, value.len()) < (first, other.len()));
        self.starts.take();
        self.values.insert(at, (first, value.to_owned()));
        true
    }

    pub fn remove(&mut self, value: &str) {
        self.values.retain(|(_, other)| other != value);
    }

    pub fn has(&self, value: &str) -> bool {
        value.chars().next().is_some_and(|first| self.starting_with(first).any(|other| other == value))
    }

    fn starting_with(&self, first: char) -> impl Iterator<Item = &str> {
        let from = self.values.partition_point(|(letter, _)| *letter < first);
        self.values[from..].iter().take_while(move |(letter, _)| *letter == first).map(|(_, value)| value.as_str())
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replaced(text, self.spans(text))
    }

    /// Where the values stand, in order.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let (mut spans, mut kept, bytes) = (Vec::new(), 0, text.as_bytes());
        // Most places are passed over by their first two bytes.
        let (row, bit) = (|byte: u8| usize::from(byte % 128), |byte: u8| 1_u128 << (byte % 128));
        let starts = self.starts.get_or_init(|| {
            let (mut starts, escapes) = (Box::new([0; 128]), b"%+\\&");
            let any_escape = escapes.iter().fold(0, |all, byte| all | bit(*byte));
            for value in self.values.iter().map(|(_, value)| value.as_bytes()) {
                starts[row(value[0])] |= bit(value[1]) | any_escape;
            }
            escapes.iter().for_each(|byte| starts[row(*byte)] = u128::MAX);
            starts
        });
        for at in (0..text.len().saturating_sub(1)).take_while(|_| !self.values.is_empty()) {
            if at < kept || starts[row(bytes[at])] & bit(bytes[at + 1]) == 0 {
                continue;
            }
            let Some(letter) = text.get(at..).and_then(|rest| rest.chars().next()) else { continue };
            let rest = &text[at..];
            let escaped = unescape(rest).into_iter().flat_map(|(meant, _)| self.starting_with(meant));
            let length_of = |value: &str| {
                let length = spelling(rest, value)?;
                let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
                let joins = |letter: char| if is_number { letter.is_ascii_digit() } else { letter.is_alphanumeric() };
                let follows_escape = at >= 3 && text.as_bytes()[at - 3] == b'%';
                let is_inside = (text[..at].ends_with(joins) && !follows_escape) || rest[length..].starts_with(joins);
                (!is_inside || (value.len() >= SHORTEST_INSIDE_A_WORD && !is_number)).then_some(length)
            };
            if let Some(length) = self.starting_with(letter).chain(escaped).find_map(length_of) {
                kept = at + length;
                spans.push(at..kept);
            }
        }
        spans
    }
}
