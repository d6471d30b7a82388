//! Turns the texts and addresses of a recording into patterns that also fit other values.

use tabroost_act::condition::phrases::route;
use tabroost_base::text::words;
use tabroost_privacy::redact::REDACTED;

use super::{Expect, Param};
use crate::recording::run::{Effects, is_write};
use crate::steps::template;
use crate::steps::wording::complains;
use crate::tracking::is_analytics;

/// The demonstrated values that a page may echo, each with its parameter's name, the longest first.
#[derive(Default)]
pub struct Echoes(Vec<(String, String)>);

impl Echoes {
    pub fn add(&mut self, param: &Param) {
        let is_telling =
            |value: &&String| value.trim().chars().count() >= if value.parse::<f64>().is_ok() { 3 } else { 2 };
        if let Some(value) = param.default.as_ref().filter(is_telling) {
            self.0.insert(0, (value.trim().to_owned(), param.name.clone()));
            self.0.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        }
    }

    /// A template with a parameter wherever its value stands as whole words.
    pub fn template(&self, text: &str) -> String {
        let (mut template, mut kept) = (String::new(), 0);
        for (at, _) in text.char_indices().filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric)) {
            let stands_here = |(value, _): &&(String, String)| {
                text.get(at..at + value.len()).is_some_and(|part| part.to_lowercase() == value.to_lowercase())
                    && !text[at + value.len()..].starts_with(char::is_alphanumeric)
            };
            if let Some((value, name)) = self.0.iter().find(stands_here).filter(|_| at >= kept) {
                template.extend([template::literal(&text[kept..at]), template::placeholder(name)]);
                kept = at + value.len();
            }
        }
        template + &template::literal(&text[kept..])
    }

    /// As [`Self::template`], and with `*` for each word that has a digit.
    pub fn pattern(&self, text: &str) -> String {
        let is_number =
            |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains("{{") || word.ends_with('…');
        let mut parts: Vec<_> = self
            .template(text)
            .replace(REDACTED, "*")
            .split(' ')
            .map(|word| if is_number(word) { "*" } else { word }.to_owned())
            .collect();
        parts.dedup_by(|a, b| a == "*" && b == "*");
        // "1 item" becomes "2 items".
        let is_counted = |at: usize| at > 0 && parts[at - 1] == "*" && parts[at].chars().all(char::is_lowercase);
        let spell = |(at, part): (usize, &String)| {
            if is_counted(at) { format!("{}*", part.trim_end_matches('s')) } else { part.clone() }
        };
        parts.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
    }

    /// With `*` for each id or value in an address's path, and for its end if `is_open`.
    pub fn path(&self, url: &str, is_open: bool) -> String {
        let path = route(url);
        let segments: Vec<_> = path.split('/').collect();
        let spell = |(at, segment): (usize, &&str)| {
            let is_version = segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
            let is_id = segment.contains(|c: char| c.is_ascii_digit() || c == '[') && !is_version;
            let is_value = self.0.iter().any(|(value, _)| tabroost_base::text::has_words(segment, value));
            if is_id || is_value || (is_open && at + 1 == segments.len()) {
                "*".to_owned()
            } else {
                template::literal(segment)
            }
        };
        segments.iter().enumerate().map(spell).collect::<Vec<_>>().join("/")
    }

    /// `follows_value` says that the step's element is named by a parameter, so that another value leads elsewhere.
    pub fn expect(&self, effects: &Effects, follows_value: bool) -> Expect {
        let mut expect = Expect { opens_tab: effects.opens_tab, ..Expect::default() };
        for caused in effects.requests.iter().filter(|caused| !is_analytics(&caused.url)) {
            let list = match caused.status {
                400.. => &mut expect.tolerates,
                200.. if is_write(&caused.method) => &mut expect.requests,
                _ => continue,
            };
            let pattern = format!("{} {}", caused.method, self.path(&caused.url, follows_value));
            list.extend((!list.contains(&pattern)).then_some(pattern));
        }
        expect.path = effects.url.as_ref().map(|url| self.path(url, follows_value));

        let patterns = |texts: &[String]| {
            let patterns = texts.iter().map(|text| self.pattern(text));
            // "Saving…" is only the way there.
            patterns.filter(|pattern| !words(pattern).is_empty() && !pattern.ends_with("...")).collect::<Vec<_>>()
        };
        let (announced, shown) = (patterns(&effects.announced), patterns(&effects.shown));
        expect.tolerates.extend(announced.iter().chain(&shown).filter(|pattern| complains(pattern)).cloned());
        let is_commit = !expect.requests.is_empty();
        // A form's answer has the form's address, whatever it says.
        let is_own_answer = expect.path.as_ref().is_some_and(|path| expect.requests.contains(&format!("POST {path}")));
        expect.shows = match () {
            () if (expect.path.is_some() && !is_own_answer) || expect.opens_tab => Vec::new(),
            () if is_commit => {
                if announced.is_empty() {
                    shown
                } else {
                    announced
                }
            }
            // What a search finds depends on the values, but a page that keeps its data to itself shows them back.
            () if effects.requests.is_empty() => {
                let echoed = announced.iter().chain(&shown).filter_map(|pattern| template::names(pattern).next());
                let mut echoed: Vec<_> = echoed.map(|name| format!("*{}*", template::placeholder(name))).collect();
                echoed.dedup();
                echoed
            }
            () => Vec::new(),
        };
        expect
    }
}
