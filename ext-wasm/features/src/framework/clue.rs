//! The signals that a page gives of its framework, and the tests that a rule can make of them.

use std::collections::BTreeMap;

use serde::Deserialize;

/// What the page's collector found. The first four hold, by probe, a string value or an empty one for mere presence.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Signals {
    pub globals: BTreeMap<String, String>,
    pub properties: BTreeMap<String, String>,
    pub selectors: BTreeMap<String, String>,
    pub classes: BTreeMap<String, String>,
    pub generators: Vec<String>,
    /// Addresses of scripts and style sheets.
    pub assets: Vec<String>,
    /// Names only.
    pub cookies: Vec<String>,
    /// Of the document's response, by lower-case name.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub headers: BTreeMap<String, String>,
}

/// None of these reads the page's prose, so a mention of a framework is no clue.
#[derive(Clone, Copy, Debug)]
pub enum Clue {
    /// A dotted path from `window`.
    Global(&'static str),
    /// A dotted path from an element or the document. A first step that ends in `*` is a prefix.
    Property(&'static str),
    /// A CSS selector, then optionally `@` and the attribute to read.
    Dom(&'static str),
    /// A regular expression for one class name.
    Class(&'static str),
    /// How a generator tag starts.
    Generator(&'static str),
    /// Part of an asset's address.
    Asset(&'static str),
    /// How a cookie's name starts.
    Cookie(&'static str),
    /// A header's name, and part of its value.
    Header(&'static str, &'static str),
}

impl Clue {
    /// The text that the clue led to, if it holds.
    pub fn find(self, signals: &Signals) -> Option<&str> {
        let found = match self {
            Self::Global(path) => signals.globals.get(path),
            Self::Property(path) => signals.properties.get(path),
            Self::Dom(selector) => signals.selectors.get(selector),
            Self::Class(pattern) => signals.classes.get(pattern),
            Self::Generator(name) => signals.generators.iter().find(|tag| starts_with_word(tag, name)),
            Self::Asset(part) => signals.assets.iter().find(|address| address.contains(part)),
            Self::Cookie(start) => signals.cookies.iter().find(|name| name.starts_with(start)),
            Self::Header(name, part) => signals.headers.get(name).filter(|value| value.to_lowercase().contains(part)),
        };
        found.map(String::as_str)
    }

    /// The version that the clue led to. An asset's numbers are as often the site's own, so they do not count.
    pub fn version(self, signals: &Signals) -> Option<&str> {
        let found = self.find(signals)?;
        let text = match self {
            Self::Global(_) | Self::Property(_) | Self::Dom(_) => found,
            Self::Generator(name) => found[name.len()..].trim_start(),
            _ => return None,
        };
        let version = text.trim_start_matches('v').split([' ', '(', ',', ';']).next()?;
        is_version(version).then_some(version)
    }

    /// Its kind, and what it looks for.
    pub fn parts(self) -> (&'static str, &'static str) {
        match self {
            Self::Global(what) => ("global", what),
            Self::Property(what) => ("property", what),
            Self::Dom(what) => ("dom", what),
            Self::Class(what) => ("class", what),
            Self::Generator(what) => ("generator", what),
            Self::Asset(what) => ("asset", what),
            Self::Cookie(what) => ("cookie", what),
            Self::Header(what, _) => ("header", what),
        }
    }
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.split_at_checked(word.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphabetic))
}

pub(crate) fn is_version(text: &str) -> bool {
    text.len() <= 48
        && text.starts_with(|first: char| first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte))
}
