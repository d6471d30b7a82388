//! Judges whether what a field holds is a secret.

use serde::Deserialize;
use tabroost_base::text::snake_case;

use crate::redact;
use crate::vocabulary::{Place, words};

/// What the page says about a field.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Hints {
    pub masked: bool,
    pub autocomplete: String,
    /// Its label, name and id.
    pub names: Vec<String>,
}

pub fn is_secret_name(name: &str) -> bool {
    let name = format!("_{}_", snake_case(name));
    let has = |word: &str| {
        name.match_indices(word).any(|(at, _)| name[..at].ends_with('_') && name[at + word.len()..].starts_with('_'))
    };
    words(Place::Field).any(|word| has(word) || has(&word.replace('_', "")))
}

/// 13 to 19 digits with a right check digit, as a payment card has.
pub fn is_card_number(value: &str) -> bool {
    let digits: Option<Vec<u32>> = value.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    let weigh = |(place, digit): (usize, &u32)| if place % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    digits.is_some_and(|digits| {
        (13..=19).contains(&digits.len())
            && (2..=6).contains(&digits[0])
            && digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
    })
}

/// Whether a card number that is still being typed could look like this. Its first six digits only name the bank.
pub fn may_begin_card_number(value: &str) -> bool {
    let digits: Vec<_> = value.bytes().filter(|byte| !b" -".contains(byte)).collect();
    (7..=19).contains(&digits.len()) && (b'2'..=b'6').contains(&digits[0]) && digits.iter().all(u8::is_ascii_digit)
}

impl Hints {
    pub fn is_secret(&self, value: &str) -> bool {
        let is_bare_code = |name: &str| name == "code" && value.bytes().all(|byte| byte.is_ascii_digit());
        let label = self.names.first().map(|label| snake_case(label)).unwrap_or_default();
        self.masked
            || ["cc-number", "cc-csc", "one-time-code"].iter().any(|kind| self.autocomplete.contains(kind))
            || self
                .names
                .iter()
                .any(|name| is_secret_name(name) || words(Place::WholeField).any(|it| it == snake_case(name)))
            || is_bare_code(&label)
            || is_card_number(value)
            || redact::text(value) != value
    }
}
