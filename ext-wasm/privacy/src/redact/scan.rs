//! Finds the secrets in a text, word by word, in time linear in its length.

use std::ops::Range;

use super::columns::Columns;
use super::names::is_scheme;
use super::shapes::is_word_byte;
use super::{cues, shapes};
use crate::vocabulary::Secrecy;

/// No named value is looked for beyond this, which keeps a text of nothing but names linear.
const LONGEST_VALUE: usize = 8192;

/// When a run that only looks random, as the id of a document does too, counts as a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    Never,
    /// If the text near it speaks of keys, tokens or the like.
    IfSaid,
    /// Then, or if it is all of the text, so that nothing says what it is.
    ByContext,
    Always,
}

pub struct Secrets<'a> {
    text: &'a str,
    guess: Guess,
    columns: Columns,
    /// Where the latest guessed secret ends. The rest of a list of keys is far from its heading.
    last_guess: Option<usize>,
    at: usize,
    /// Up to here, looking random is not enough: it is an address, an id, or a run already judged.
    plain_until: usize,
    /// Up to here there is no JSON Web Token.
    no_jwt_until: usize,
}

impl Iterator for Secrets<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        loop {
            let mut start = self.at;
            while !is_word_byte(*bytes.get(start)?) {
                start += self.escape_length(start);
            }
            self.at = self.end_of_run(start, is_word_byte);
            let word = start..self.at;
            if let Some(secret) = self.by_shape(word.clone()).or_else(|| self.by_name(word)) {
                self.at = secret.end;
                return Some(secret);
            }
        }
    }
}

impl<'a> Secrets<'a> {
    pub fn new(text: &'a str, guess: Guess) -> Self {
        Self { text, guess, columns: Columns::default(), last_guess: None, at: 0, plain_until: 0, no_jwt_until: 0 }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or_default()
    }

    /// The letters of `\n` and `%3D` do not belong to the word that follows.
    fn escape_length(&self, at: usize) -> usize {
        match self.byte(at) {
            b'\\' if matches!(self.byte(at + 1), b'n' | b'r' | b't' | b'b' | b'f') => 2,
            b'\\' if self.byte(at + 1) == b'u' && (2..6).all(|next| self.byte(at + next).is_ascii_hexdigit()) => 6,
            b'%' if self.byte(at + 1).is_ascii_digit() && self.byte(at + 2).is_ascii_hexdigit() => 3,
            _ => 1,
        }
    }

    fn end_of_run(&self, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while at < bytes.len() && wanted(bytes[at]) {
            at += 1;
        }
        at
    }

    fn by_shape(&mut self, word: Range<usize>) -> Option<Range<usize>> {
        let start = word.start;
        let rest = &self.text[start..];
        let known = match self.byte(start) {
            b'e' if start >= self.no_jwt_until && rest.starts_with("eyJ") => {
                self.no_jwt_until = self.end_of_run(start, |byte| is_word_byte(byte) || byte == b'.');
                shapes::jwt_length(rest)
            }
            b'-' => shapes::private_key_length(rest),
            b'2'..=b'6' => shapes::card_length(rest).filter(|_| self.may_be_card(start)),
            b'y' if rest.starts_with("ya29.") => {
                Some(self.end_of_run(start + 5, is_word_byte) - start).filter(|n| *n > 24)
            }
            _ => None,
        };
        if let Some(length) = known {
            return Some(start..start + length);
        }
        if word.len() >= shapes::SHORTEST_KEY && shapes::is_vendor_key(&self.text[word.clone()]) {
            return Some(word);
        }
        if start < self.plain_until || word.len() < 16 && !matches!(self.byte(word.end), b'+' | b'/') {
            return None;
        }
        let end = self.end_of_run(start, |byte| is_word_byte(byte) || matches!(byte, b'+' | b'/'));
        self.plain_until = end;
        let is_path = start > 0 && matches!(self.byte(start - 1), b'/' | b'.');
        let is_file = self.byte(end) == b'.' && self.byte(end + 1).is_ascii_lowercase();
        let (run, secret) = (&self.text[start..end], start..self.end_of_run(end, |b| b == b'='));
        if is_path || is_file || run.len() < 16 || !shapes::is_token(run) {
            return None;
        }
        let label = self.label_of(start);
        let is_guessed = || match self.guess {
            Guess::Never => false,
            Guess::Always => true,
            Guess::ByContext if secret.len() == self.text.trim().len() => true,
            _ => {
                self.last_guess.is_some_and(|end| start - end < cues::AROUND)
                    || cues::is_near_talk_of_secrets(self.text, secret.clone())
            }
        };
        let is_secret = match label {
            Secrecy::Public => false,
            Secrecy::Token | Secrecy::Password if !run.contains('/') => true,
            _ if shapes::is_random(run) && is_guessed() => true,
            _ => {
                let stands_alone = self.text[..start].trim_end_matches(' ').ends_with([':', '>', '\n', '`'])
                    || self.text[..start].ends_with("\\n");
                run.len() >= 20 && stands_alone && cues::announces_secret(&self.text[..start])
            }
        };
        if is_secret && label == Secrecy::Unknown {
            self.last_guess = Some(secret.end);
        }
        is_secret.then_some(secret)
    }

    /// What its column's header says of a value, or else the words before it.
    fn label_of(&mut self, start: usize) -> Secrecy {
        let near = cues::label_before(&self.text[..start]);
        let is_whole_cell = self.text[..start].trim_end_matches([' ', '`']).ends_with(['|', '\t', '\n', '"', '>', ':']);
        match self.columns.header(self.text, start).filter(|_| is_whole_cell).map(Secrecy::of) {
            // A table of settings may list a token under `ID`, beside its name.
            Some(Secrecy::Public) if matches!(near, Secrecy::Token | Secrecy::Password | Secrecy::Card) => near,
            None | Some(Secrecy::Unknown) => near,
            Some(header) => header,
        }
    }

    /// Not a part of an address, a decimal or a longer row of groups, nor a number of JSON, nor labelled as something else.
    fn may_be_card(&mut self, start: usize) -> bool {
        let before = &self.text[..start];
        // As in an IBAN.
        let last_word = before.strip_suffix(' ').and_then(|before| before.get(before.len().checked_sub(4)?..));
        let is_group =
            |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && word[2..].parse::<u8>().is_ok();
        let follows_group =
            self.byte(start + 4) == b' ' && last_word.is_some_and(|word| is_group(word) && !word.starts_with("20"));
        self.guess != Guess::Never
            && !follows_group
            && !before.ends_with(['/', '.', '#'])
            && !before.ends_with("\":")
            && self.label_of(start) != Secrecy::Public
    }

    /// The value of a part of a multipart body, or of a field in HTML. `at` is just past the `=` of an attribute.
    fn by_markup(&self, attribute: &str, at: usize) -> Option<Range<usize>> {
        let opening = at..self.end_of_run(at, |byte| byte == b'\\') + 1;
        if !matches!(self.byte(opening.end - 1), b'"' | b'\'') {
            return None;
        }
        if attribute != "name" {
            return match cues::tag_around(self.text, at) {
                Secrecy::Unknown | Secrecy::Public => None,
                Secrecy::Password | Secrecy::Token => self.quoted_value(opening, Secrecy::Token),
                secrecy => self.quoted_value(opening, secrecy),
            };
        }
        let name = self.value(opening.end, |at| matches!(self.byte(at), b'"' | b'\'' | b'\\' | b'\n'));
        let rest = self.text[name.end..].trim_start_matches('\\').strip_prefix('"')?;
        let line_end = ["\r\n", "\n", "\\r\\n"].into_iter().find(|end| rest.starts_with(&end.repeat(2)))?;
        let start = self.text.len() - rest.len() + 2 * line_end.len();
        let value = self.value(start, |at| self.text.as_bytes()[at..].starts_with(line_end.as_bytes()));
        Secrecy::of_parameter(&self.text[name]).covers(&self.text[value.clone()]).then_some(value)
    }

    /// The secret that this word introduces, as in `token=…`, `"password": "…"` and `Bearer …`.
    fn by_name(&mut self, word: Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[word.clone()];
        let mut at = word.end;
        match self.byte(at) {
            b' ' if name.eq_ignore_ascii_case("bearer") => return self.bare_value(at + 1, Secrecy::Possible),
            b' ' if matches!(self.byte(at + 1), b'=' | b':') => at += 1,
            b'\\' | b'"' | b'\'' => at = self.end_of_run(at, |byte| byte == b'\\') + 1,
            b']' => at += 1,
            b'%' if self.text[at..].starts_with("%5D=") => at += 3,
            b'=' if matches!(name, "name" | "value" | "content") => return self.by_markup(name, at + 1),
            b'%' if self.text[at..].starts_with("%3D") => return self.bare_value(at + 3, Secrecy::of_parameter(name)),
            _ => {}
        }
        let sign = self.byte(at);
        if !matches!(sign, b'=' | b':') {
            return None;
        }
        if self.text[at..].starts_with("://") {
            return self.address(at + 3);
        }
        if name == "data" && sign == b':' && self.byte(at + 1).is_ascii_lowercase() {
            self.spare(at);
        }
        // Every control of a snapshot has one, and `{{secret:NAME}}` holds only a name.
        if name == "ref" || name == "secret" && self.text[..word.start].ends_with("{{") {
            return None;
        }
        let is_query = self.text[..word.start].ends_with(['?', '&']);
        let is_prose = sign == b':' && at == word.end;
        let secrecy = if sign == b'=' { Secrecy::of_parameter(name) } else { Secrecy::of(name) };
        let value = self.end_of_run(at + 1, |byte| byte == b' ');
        let quote = self.end_of_run(value, |byte| byte == b'\\');
        // As in JSON, where the quote after a key always opens its value.
        let is_quoted_alike = self.text.get(word.end..at) == self.text.get(value..quote + 1);
        match secrecy {
            Secrecy::Unknown => None,
            Secrecy::Public => {
                self.spare(quote + 1);
                None
            }
            // A snapshot's `- text: Password: …` has no quote here, and `"Password:" [ref=e3]` has a closing one.
            _ if matches!(self.byte(quote), b'"' | b'\'') && (is_quoted_alike || !self.ends_a_string(quote)) => {
                self.quoted_value(value..quote + 1, secrecy)
            }
            Secrecy::Header if sign == b':' => self.header_value(value),
            Secrecy::Card => self.bare_value(value, secrecy),
            _ if is_prose || sign == b'=' || value > at + 1 => {
                let secrecy = if is_prose || value > at + 1 { Secrecy::Possible } else { secrecy };
                let is_code = |found: &Range<usize>| cues::is_code(&self.text[found.clone()], &self.text[found.end..]);
                self.bare_value(value, secrecy).filter(|found| is_query || !is_code(found))
            }
            // Unquoted in JSON: a number, a constant or a nested value.
            _ => None,
        }
    }

    /// Whether what follows this quote shows it to be a closing one.
    fn ends_a_string(&self, quote: usize) -> bool {
        let after = self.end_of_run(quote + 1, |byte| matches!(byte, b'}' | b']'));
        matches!(self.byte(after), 0 | b' ' | b'\n' | b',' | b':')
            || self.byte(quote - 1) == b':'
                && matches!(
                    self.text.as_bytes()[after..],
                    [b'.' | b';' | b')'] | [b'.' | b';' | b')', b' ' | b'\n', ..]
                )
    }

    fn spare(&mut self, from: usize) {
        if from >= self.plain_until {
            self.plain_until = self.end_of_run(from, |byte| byte > b' ' && !matches!(byte, b'"' | b'<' | b'>'));
        }
    }

    /// An address comes through whole, but for a password in it and its named parameters.
    fn address(&mut self, authority: usize) -> Option<Range<usize>> {
        self.spare(authority);
        let end = self.end_of_run(authority, |byte| byte > b' ' && !b"/?#\"\\,<>".contains(&byte));
        let (user, _) = self.text[authority..end].rsplit_once('@')?;
        Some(authority + user.find(':')? + 1..authority + user.len()).filter(|password| !password.is_empty())
    }

    /// The text from `start` up to the first byte that `ends` it.
    fn value(&self, start: usize, ends: impl Fn(usize) -> bool) -> Range<usize> {
        let limit = self.text.floor_char_boundary(start + LONGEST_VALUE);
        start..(start..limit).find(|at| ends(*at)).unwrap_or(limit)
    }

    /// `opening` is the quote, with the backslashes that escape it when JSON sits inside a string.
    fn quoted_value(&self, opening: Range<usize>, secrecy: Secrecy) -> Option<Range<usize>> {
        let quote = &self.text.as_bytes()[opening.clone()];
        let closes = |at: usize| {
            let escapes = self.text.as_bytes()[opening.end..at].iter().rev().take_while(|byte| **byte == b'\\');
            // A value that was cut short ends with the string that it sits in, whose quote has fewer backslashes.
            let mut lengths = std::iter::successors(Some(quote.len()), |length| (*length > 1).then_some(length / 2));
            let is_here = |length: &usize| self.text.as_bytes()[at..].starts_with(&quote[quote.len() - length..]);
            lengths.find(is_here).is_some_and(|length| escapes.count() % (2 * length) == 0)
        };
        let value = self.value(opening.end, |at| self.byte(at) == b'\n' || closes(at));
        secrecy.covers(&self.text[value.clone()]).then_some(value)
    }

    fn header_value(&self, start: usize) -> Option<Range<usize>> {
        if matches!(self.byte(start), b'{' | b'[') {
            return None;
        }
        let line = self.value(start, |at| matches!(self.byte(at), b'\n' | b'\r' | b'"' | b'\'' | b'\\'));
        let first = self.text[line.clone()].split(' ').next()?;
        if is_scheme(first) && first.len() < line.len() {
            return self.bare_value(start + first.len() + 1, Secrecy::Token);
        }
        if first.contains('=') { Some(line) } else { self.bare_value(start, Secrecy::Possible) }
    }

    fn bare_value(&self, start: usize, secrecy: Secrecy) -> Option<Range<usize>> {
        if matches!(secrecy, Secrecy::Unknown | Secrecy::Public) || matches!(self.byte(start), b'{' | b'[') {
            return None;
        }
        let value = self.value(start, |at| self.byte(at) <= b' ' || b"&;,\"'<>\\)]}".contains(&self.byte(at)));
        let found = self.text[value.clone()].trim_end_matches('.');
        (!matches!(found, "true" | "false" | "null") && secrecy.covers(found)).then(|| start..start + found.len())
    }
}
