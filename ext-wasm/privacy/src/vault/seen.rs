//! Secrets that a page was seen to hold: what is in its password and token fields, and its login cookies. From then on
//! they are masked under any name. They are kept in memory only, until the browser closes.

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{spellings, star_out, with_cut_values};
use crate::known::Known;
use crate::redact;
use crate::redact::{Secrecy, replaced};

const SHORTEST: usize = 4;
const LONGEST: usize = 8192;
/// Of each kind, so that a page that makes many of one cannot push out another.
const MOST: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// What a field held some keys ago. A page may have sent it off, to judge its strength.
    Earlier,
    /// A cookie's `name=value`.
    Pair,
    /// A cookie's value, or a token in storage.
    Token,
    /// In a field, where the page put it.
    Filled,
    /// In a field that is still being typed in.
    Typing,
    Typed,
}

#[derive(Default)]
pub struct Seen {
    /// The oldest first.
    values: RefCell<Vec<(Kind, String)>>,
    finder: RefCell<Option<Finder>>,
}

#[derive(Default)]
struct Finder {
    anywhere: Known,
    /// Passwords such as `admin`, which addresses and names are made of too.
    words: Known,
    pairs: Known,
    /// Those that are also looked for where a text was cut short.
    long: Vec<String>,
}

fn is_everyday(value: &str) -> bool {
    let length = value.chars().count();
    length < 6 || length < 12 && value.chars().all(char::is_alphabetic) || length < 8 && value.parse::<u32>().is_ok()
}

/// Whether the word is a value or a word of prose, and not a name or a part of an address or a number.
fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_escape = |back: usize, sign: u8| before.len() >= back && before.as_bytes()[before.len() - back] == sign;
    let joins = |letter: char| letter.is_alphanumeric() || "/_-@".contains(letter);
    let is_joined = before.ends_with(joins) && !is_escape(3, b'%') && !is_escape(2, b'\\')
        || before.ends_with(['.', '#'])
        || after.starts_with(joins)
        || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let is_name = after.starts_with('=')
        || after.trim_start_matches('\\').starts_with("\":")
        || ["name=", "type=", "id=", "for="]
            .iter()
            .any(|name| before.trim_end_matches(['"', '\\']).ends_with(name) && before.ends_with('"'));
    // The password `password` is in labels too.
    let is_label =
        Secrecy::of(&text[span.clone()]) != Secrecy::Unknown && (before.ends_with(' ') || after.starts_with(' '));
    !is_joined && !is_name && !is_label
}

impl Seen {
    /// Whether it is news.
    pub fn learn(&self, kind: Kind, value: &str) -> bool {
        let mut values = self.values.borrow_mut();
        let known = values.iter().position(|(_, other)| other == value);
        let is_dots = value.chars().all(|letter| matches!(letter, '•' | '●' | '*' | ' '));
        if !(SHORTEST..=LONGEST).contains(&value.len()) || is_dots || known.is_some_and(|at| values[at].0 >= kind) {
            return false;
        }
        let is_full = values.iter().filter(|(other, _)| *other == kind).count() >= MOST;
        if let Some(at) = known.or_else(|| values.iter().position(|(other, _)| is_full && *other == kind)) {
            values.remove(at);
        }
        values.push((kind, value.to_owned()));
        self.finder.take();
        true
    }

    /// A field that held `earlier` is being typed in. The first letters of a password must not stay masked as a word.
    pub fn supersede(&self, earlier: &str) {
        let at = self.values.borrow().iter().position(|(kind, value)| *kind == Kind::Typing && value == earlier);
        let Some(at) = at else { return };
        self.values.borrow_mut().remove(at);
        self.finder.take();
        if earlier.len() >= 8 && !earlier.chars().all(char::is_alphabetic) {
            self.learn(Kind::Earlier, earlier);
        }
    }

    pub fn learn_cookie(&self, name: &str, value: &str, is_http_only: bool) {
        if !redact::is_login_cookie(name, value, is_http_only) {
            return;
        }
        if value.len() >= 8 {
            self.learn(Kind::Pair, &format!("{name}={value}"));
        }
        // Others may hold the id of a cart or a workspace, which addresses and pages hold too.
        let is_private = match Secrecy::of_parameter(name) {
            Secrecy::Public => false,
            Secrecy::Unknown => is_http_only,
            _ => true,
        };
        let decoded = percent_encoding::percent_decode_str(value.trim_matches('"')).decode_utf8_lossy();
        if is_private && redact::is_token(&decoded) {
            self.learn(Kind::Token, &decoded);
        }
    }

    /// What the browser cannot tell a new run of the worker again.
    pub fn to_remember(&self) -> Value {
        json!(self.values.borrow().iter().filter(|(kind, _)| *kind >= Kind::Filled).collect::<Vec<_>>())
    }

    pub fn recall(&self, remembered: Value) {
        for (kind, value) in serde_json::from_value::<Vec<(Kind, String)>>(remembered).unwrap_or_default() {
            self.learn(kind, &value);
        }
    }

    fn finder(&self) -> Ref<'_, Finder> {
        if self.finder.borrow().is_none() {
            let mut finder = Finder::default();
            for (kind, value) in self.values.borrow().iter() {
                // An everyday word is none in base64, as in a Basic header.
                if *kind >= Kind::Filled && is_everyday(value) && value.len() >= 6 {
                    for form in spellings(value).iter().filter(|form| form.len() > value.len()) {
                        finder.anywhere.add_beyond_limit(form);
                    }
                }
                let (known, forms) = match kind {
                    Kind::Pair => (&mut finder.pairs, Vec::new()),
                    _ if *kind == Kind::Earlier || is_everyday(value) => (&mut finder.words, Vec::new()),
                    Kind::Token => (&mut finder.anywhere, Vec::new()),
                    _ => {
                        finder.long.push(value.clone());
                        (&mut finder.anywhere, spellings(value))
                    }
                };
                for form in forms.iter().chain([value]) {
                    known.add_beyond_limit(form);
                }
            }
            self.finder.replace(Some(finder));
        }
        Ref::map(self.finder.borrow(), |finder| finder.as_ref().expect("it was just made"))
    }

    /// Where they stand, in order.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let finder = self.finder();
        let mut spans = finder.anywhere.spans(text);
        spans.extend(finder.words.spans(text).into_iter().filter(|span| stands_alone(text, span)));
        let is_no_query = |pair: &Range<usize>| !text[..pair.start].ends_with(['?', '&']);
        let value_of = |pair: Range<usize>| pair.start + text[pair.clone()].find('=').map_or(0, |at| at + 1)..pair.end;
        spans.extend(finder.pairs.spans(text).into_iter().filter(is_no_query).map(value_of));
        with_cut_values(text, spans, finder.long.iter())
    }

    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replaced(text, self.spans(text))
    }

    pub fn mask(&self, text: &mut String) {
        if let Cow::Owned(clean) = self.masked(text) {
            *text = clean;
        }
    }

    /// Leaves everyday words and numbers, of which the file's own syntax may be made.
    pub fn mask_in_file(&self, text: &mut String) {
        if let Cow::Owned(clean) = self.finder().anywhere.redact(text) {
            *text = clean;
        }
    }

    /// As [`Self::mask_in_file`], for a request whose own words a service has to understand.
    pub(crate) fn mask_in_message(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask_in_file(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_in_message(item)),
            Value::Object(fields) => fields.values_mut().for_each(|item| self.mask_in_message(item)),
            _ => {}
        }
    }

    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => {
                let is_encoded = fields.get("base64Encoded") == Some(&Value::Bool(true));
                let is_file = fields.contains_key("mimeType");
                for (mut key, mut item) in std::mem::take(fields) {
                    match (&*key, &mut item) {
                        ("body", Value::String(body)) if is_encoded => self.mask_base64(body),
                        ("data", Value::String(data)) if is_file && tabroost_base::text::is_base64(data) => {}
                        (_, item) => self.mask_json(item),
                    }
                    self.mask_in_file(&mut key);
                    fields.insert(key, item);
                }
            }
            _ => {}
        }
    }

    /// Keeps it valid base64.
    pub(crate) fn mask_base64(&self, text: &mut String) {
        let Ok(mut bytes) = BASE64_STANDARD.decode(&*text) else { return self.mask(text) };
        star_out(&mut bytes, &|line| self.finder().anywhere.redact(line));
        *text = BASE64_STANDARD.encode(bytes);
    }
}
