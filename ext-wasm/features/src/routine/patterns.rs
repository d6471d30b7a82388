//! Turns the texts and addresses of a recording into patterns that also fit other values.

use tabroost_act::condition::phrases::route;
use tabroost_base::text::has_words;
use tabroost_privacy::redact::REDACTED;

use super::{Expect, Param};
use crate::recording::run::{Caused, Effects, is_write};
use crate::steps::template::{self, Piece};
use crate::steps::wording::is_sentence;
use crate::tracking::is_analytics;

/// A page that brings up more sentences than this has new content, and not a message.
const FEW_SENTENCES: usize = 3;

/// The demonstrated values that a page may echo, each with its parameter's name, the longest first.
#[derive(Default)]
pub struct Echoes {
    values: Vec<(String, String)>,
    /// The names of uploaded files. Their parameters are paths, which no page shows.
    pub files: Vec<String>,
    /// The parts of addresses that stood for a record which is now a parameter.
    keys: Vec<String>,
}

fn is_id(segment: &str) -> bool {
    let is_version = segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    segment.contains(|c: char| c.is_ascii_digit() || matches!(c, '[' | '=')) && !is_version
}

fn is_script(segment: &str) -> bool {
    [".php", ".aspx", ".cgi", ".jsp"].iter().any(|ending| segment.ends_with(ending))
}

impl Echoes {
    pub fn add(&mut self, param: &Param) {
        let is_telling =
            |value: &&String| value.trim().chars().count() >= if value.parse::<f64>().is_ok() { 3 } else { 2 };
        if let Some(value) = param.default.as_ref().filter(is_telling) {
            self.values.insert(0, (value.trim().to_owned(), param.name.clone()));
            self.values.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        }
    }

    pub fn has(&self, text: &str) -> bool {
        self.values.iter().any(|(value, _)| value.eq_ignore_ascii_case(text))
    }

    /// A template with a parameter wherever its value stands as whole words.
    pub fn template(&self, text: &str) -> String {
        let (mut template, mut kept) = (String::new(), 0);
        for (at, _) in text.char_indices().filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric)) {
            let stands_here = |(value, _): &&(String, String)| {
                text.get(at..at + value.len()).is_some_and(|part| part.to_lowercase() == value.to_lowercase())
                    && !text[at + value.len()..].starts_with(char::is_alphanumeric)
            };
            if let Some((value, name)) = self.values.iter().find(stands_here).filter(|_| at >= kept) {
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
            .template(&self.files.iter().fold(text.to_owned(), |text, file| text.replace(file, "*")))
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

    fn varies(&self, segment: &str) -> bool {
        is_id(segment)
            || self.keys.iter().any(|key| key == segment)
            || self.values.iter().any(|(value, _)| has_words(segment, value))
    }

    /// Notes which part of a record's address says which record it is. `texts` are the record's own.
    pub fn add_key(&mut self, url: &str, texts: &[&str]) {
        let path = route(url);
        let segments: Vec<_> = path.split('/').filter(|part| !part.is_empty() && !is_script(part)).collect();
        let has_query = url.contains('?');
        if !segments.iter().any(|segment| self.varies(segment)) {
            let shown = segments.iter().rfind(|segment| texts.iter().any(|text| has_words(text, segment)));
            self.keys.extend(shown.or(segments.last().filter(|_| !has_query)).map(|key| (*key).to_owned()));
        }
    }

    /// With `*` for each id or value in an address's path, and for its end if `is_open`.
    pub fn path(&self, url: &str, is_open: bool) -> String {
        let path = route(url);
        let segments: Vec<_> = path.split('/').collect();
        let spell = |(at, segment): (usize, &&str)| {
            if self.varies(segment) || (is_open && at + 1 == segments.len() && !is_script(segment)) {
                "*".to_owned()
            } else {
                template::literal(segment)
            }
        };
        segments.iter().enumerate().map(spell).collect::<Vec<_>>().join("/")
    }

    pub fn request(&self, caused: &Caused, follows_value: bool) -> String {
        format!(
            "{} {}",
            caused.method,
            self.path(&caused.url, follows_value && route(&caused.url).matches('/').count() > 1)
        )
    }

    /// Of the texts that say something of their own.
    fn messages(&self, texts: &[String]) -> Vec<String> {
        let speaks = |pattern: &String| {
            let has_words = |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains(char::is_alphabetic));
            // "Saving…" is only the way there.
            template::pieces(pattern).iter().any(has_words) && !pattern.ends_with("...")
        };
        texts
            .iter()
            .filter(|text| !text.ends_with('…') || text.len() > 100)
            .map(|text| self.pattern(text))
            .filter(speaks)
            .collect()
    }

    /// A pattern for each value that the texts show back.
    fn echoed(&self, effects: &Effects) -> Vec<String> {
        let texts = [&effects.confirmed, &effects.announced, &effects.shown, &effects.listed].into_iter().flatten();
        let mut echoed = Vec::new();
        for text in texts.map(|text| self.template(text)) {
            let pattern = template::names(&text).next().map(|name| format!("*{}*", template::placeholder(name)));
            echoed.extend(pattern.filter(|pattern| !echoed.contains(pattern)));
        }
        echoed
    }

    /// The demonstration's signs that a write was accepted. A refusal has none of them, in whatever words it comes.
    fn add_signs(&self, expect: &mut Expect, effects: &Effects, is_submit: bool) {
        expect.closes = effects.closes && is_submit;
        // A form's answer has the form's address, whatever it says.
        let is_own_answer = expect.path.as_ref().is_some_and(|path| expect.requests.contains(&format!("POST {path}")));
        let has_moved_on = expect.closes || expect.path.is_some() && !is_own_answer;
        let mut plain = self.messages(&effects.shown);
        // A page that comes in the form's place with no redirect comes for a refusal too, so only its words tell.
        let is_direct = |caused: &Caused| {
            is_write(&caused.method) && (200..300).contains(&caused.status) && effects.url.as_ref() == Some(&caused.url)
        };
        let has_sentence = plain.iter().any(|pattern| is_sentence(pattern));
        if has_moved_on && (has_sentence || !effects.requests.iter().any(is_direct)) {
            plain.retain(|pattern| is_sentence(pattern));
            plain.truncate(if plain.len() > FEW_SENTENCES { 0 } else { FEW_SENTENCES });
        } else if has_sentence {
            plain.retain(|pattern| is_sentence(pattern));
        } else if has_moved_on && plain.is_empty() && effects.listed.len() <= FEW_SENTENCES {
            // It may be no more than a heading.
            plain = self.messages(&effects.listed);
        }
        let by_strength = [self.messages(&effects.confirmed), self.messages(&effects.announced), plain];
        expect.shows = by_strength.into_iter().find(|messages| !messages.is_empty()).unwrap_or_default();
        if expect.shows.is_empty() && !has_moved_on {
            (expect.shows, expect.quiet) = (self.echoed(effects), effects.alarms.is_empty());
        }
    }

    /// `follows_value` says that the step's element is named by a parameter, so that another value leads elsewhere.
    /// `is_submit` says that it is a form's button or field.
    pub fn expect(&self, effects: &Effects, follows_value: bool, is_submit: bool) -> Expect {
        let mut expect = Expect { opens_tab: effects.opens_tab, ..Expect::default() };
        for caused in effects.requests.iter().filter(|caused| !is_analytics(&caused.url)) {
            let list = match caused.status {
                400.. => &mut expect.tolerates,
                200.. if is_write(&caused.method) => &mut expect.requests,
                _ => continue,
            };
            let pattern = self.request(caused, follows_value);
            list.extend((!list.contains(&pattern)).then_some(pattern));
        }
        expect.path = effects.url.as_ref().map(|url| self.path(url, follows_value));
        expect.tolerates.extend(effects.alarms.iter().map(|text| self.pattern(text)));
        match () {
            () if expect.opens_tab => {}
            () if !expect.requests.is_empty() => self.add_signs(&mut expect, effects, is_submit),
            // Some sites write by a link.
            () if !effects.confirmed.is_empty() && !is_submit => expect.shows = self.messages(&effects.confirmed),
            // What a search finds depends on the values, but a page that keeps its data to itself shows them back.
            () if effects.requests.is_empty() && expect.path.is_none() && !follows_value => {
                expect.shows = self.echoed(effects)
            }
            () => {}
        }
        expect
    }

    /// Only what the page marks as a message.
    pub fn answer(&self, effects: &Effects) -> Vec<String> {
        self.messages(if effects.confirmed.is_empty() { &effects.announced } else { &effects.confirmed })
    }
}
