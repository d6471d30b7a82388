//! What a name says about the value under it. Only its last words count: `authToken` is a token, `tokenCount` a count.

use std::sync::LazyLock;

use crate::vocabulary::{Place, Secrecy, key_endings, words};

/// By their last letters, as every key of every reply is looked up.
static ENDINGS: LazyLock<[Vec<(String, Secrecy)>; 26]> = LazyLock::new(|| {
    let with = |letter| key_endings().filter(move |(word, _)| last_letter(word) == Some(letter));
    std::array::from_fn(|letter| with(letter).map(|(word, secrecy)| (word.replace('_', ""), secrecy)).collect())
});
static PARAMETERS: LazyLock<Vec<String>> =
    LazyLock::new(|| words(Place::Parameter).map(|word| word.replace('_', "")).collect());

/// Last words that add nothing: `tokenValue` is a token, and `orderNumber` an order's.
const TAILS: &[&str] = &["value", "confirm", "confirmation", "again", "repeat", "number", "no", "nr", "v"];

const SHORTEST_VALUE: usize = 6;

impl Secrecy {
    /// For a JSON key or a label.
    pub fn of(name: &str) -> Self {
        if name.len() > 128 {
            return Self::Unknown;
        }
        let by_ending = |name: &str| {
            ENDINGS[last_letter(name)?].iter().find(|(ending, _)| ends_in(name, ending)).map(|(_, secrecy)| *secrecy)
        };
        let name = &name[..name.as_bytes().windows(2).position(|pair| matches!(pair, b" (")).unwrap_or(name.len())];
        let without_tail = || by_ending(&name[..TAILS.iter().find_map(|tail| start_of(name, tail))?]);
        by_ending(name).or_else(without_tail).unwrap_or(Self::Unknown)
    }

    /// For the name of a cookie, a header or a query parameter.
    pub fn of_parameter(name: &str) -> Self {
        match Self::of(name) {
            Self::Unknown | Self::Public if PARAMETERS.iter().any(|ending| ends_in(name, ending)) => Self::Possible,
            secrecy => secrecy,
        }
    }

    /// Whether this value, under such a name, is a secret.
    pub fn covers(self, value: &str) -> bool {
        let is_word = || value.len() >= SHORTEST_VALUE && !value.contains(char::is_whitespace);
        match self {
            Self::Password => !value.is_empty() && !value.chars().all(|letter| matches!(letter, '•' | '*')),
            Self::Header => has_scheme(value) || value.contains('=') || Self::Possible.covers(value),
            Self::Token => has_scheme(value) || is_word() && !is_placeholder(value),
            Self::Possible => has_scheme(value) || is_word() && !is_placeholder(value) && looks_generated(value),
            Self::Card => {
                value.bytes().all(|byte| byte.is_ascii_digit() || b" -+".contains(&byte))
                    && (13..=19).contains(&value.bytes().filter(u8::is_ascii_digit).count())
            }
            Self::Unknown | Self::Public => false,
        }
    }
}

/// Its place in the alphabet.
fn last_letter(name: &str) -> Option<usize> {
    name.bytes().rfind(u8::is_ascii_alphabetic).map(|letter| usize::from(letter.to_ascii_lowercase() - b'a'))
}

/// Whether the name's last words spell `ending`, whatever their case and separators.
fn ends_in(name: &str, ending: &str) -> bool {
    start_of(name, ending).is_some()
}

/// Where those words start.
fn start_of(name: &str, ending: &str) -> Option<usize> {
    let name = name.as_bytes();
    let mut at = name.len();
    for wanted in ending.bytes().rev() {
        while at > 0 && !name[at - 1].is_ascii_alphabetic() {
            at -= 1;
        }
        if at == 0 || name[at - 1] | 0x20 != wanted {
            return None;
        }
        at -= 1;
    }
    let starts_hump = || {
        let before_lower = name.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        name[at].is_ascii_uppercase() && (name[at - 1].is_ascii_lowercase() || before_lower)
    };
    (at == 0 || !name[at - 1].is_ascii_alphabetic() || starts_hump()).then_some(at)
}

/// Such as `Bearer abc` or `Basic abc`.
fn has_scheme(value: &str) -> bool {
    value.split_once(' ').is_some_and(|(scheme, rest)| is_scheme(scheme) && !rest.is_empty() && !rest.contains(' '))
}

pub(crate) fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "digest", "negotiate"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn is_placeholder(value: &str) -> bool {
    let is_path = value.starts_with('/') && !value.contains(|letter: char| letter.is_ascii_uppercase());
    value == "undefined"
        || is_path
        || ["{{", "${", "http://", "https://", super::REDACTED].iter().any(|start| value.starts_with(start))
}

/// Not a word, a date or a small number.
fn looks_generated(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let parts = || value.split(['-', '_']);
    // One short part may be mixed, as in `2031-Spring-A1`.
    let mixed = || parts().filter(|part| !is_one_class(part)).map(str::len).sum::<usize>();
    let is_slug = || parts().all(|part| part.len() <= 14) && mixed() <= 2;
    value.contains('=') || !is_slug() && (value.len() >= 15 || has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
}

fn is_one_class(part: &str) -> bool {
    part.chars().all(char::is_alphabetic) || part.bytes().all(|byte| byte.is_ascii_digit())
}
