//! Keeps secrets out of a recording. Beyond what the redactor knows by name and shape, a value that was once seen as a
//! secret is removed wherever else it turns up.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_privacy::known::Known;
use tabroost_privacy::redact;
use tabroost_privacy::redact::{REDACTED, Secrecy};
pub use tabroost_privacy::secret_fields::{Hints, is_card_number, is_secret_name, may_begin_card_number};
use url::form_urlencoded;

use super::run::{Body, Part, Run, Step};
use crate::steps::template::each_string;

/// A shorter cookie or token is a setting, such as `true` or `en-GB`.
const SHORTEST_SEEN: usize = 6;

/// Held in memory only.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Secrets {
    /// Typed into a secret field, or made by a machine.
    certain: Known,
    /// Those, and what may be an everyday word: a cookie's value, or the first half of a password. These stay in the
    /// names of elements, which replay depends on.
    possible: Known,
    /// Counts what was learnt.
    pub version: u32,
}

impl Secrets {
    /// `earlier` is what the same field held a keystroke ago.
    pub fn learn_typed(&mut self, value: &str, earlier: &str) {
        let digits = |text: &str| text.replace([' ', '-'], "");
        if value.starts_with(earlier) && value != earlier {
            for partial in [earlier.to_owned(), digits(earlier)] {
                self.certain.remove(&partial);
                if partial.len() < SHORTEST_SEEN {
                    self.possible.remove(&partial);
                }
            }
        }
        self.learn_certain(value);
        if digits(value).bytes().all(|byte| byte.is_ascii_digit()) {
            self.learn_certain(&digits(value));
        }
        // In base64, a value reads differently at each of three offsets.
        for offset in (0..3).filter(|_| value.len() >= 8) {
            let encoded = BASE64_STANDARD_NO_PAD.encode([&"  "[..offset], value].concat());
            let whole = (offset + value.len()) * 4 / 3;
            if !earlier.is_empty() {
                let before = BASE64_STANDARD_NO_PAD.encode([&"  "[..offset], earlier].concat());
                self.possible
                    .remove(before.get([0, 2, 3][offset]..(offset + earlier.len()) * 4 / 3).unwrap_or_default());
            }
            self.possible.add(&encoded[[0, 2, 3][offset]..whole]);
        }
    }

    fn learn_certain(&mut self, value: &str) {
        self.version += u32::from(self.certain.add(value) | self.possible.add(value));
    }

    /// For a cookie's value, or a token.
    pub(crate) fn learn_seen(&mut self, value: &str) {
        if value.len() < SHORTEST_SEEN || value.contains(REDACTED) {
            return;
        }
        let decoded = form_urlencoded::parse(value.as_bytes()).next().filter(|_| !value.contains(['=', '&', '+']));
        for value in [value].into_iter().chain(decoded.as_ref().map(|(decoded, _)| &**decoded)) {
            self.version += u32::from(self.possible.add(value));
            if Secrecy::Possible.covers(value) && !value.contains(['@', '/']) {
                self.learn_certain(value);
            }
        }
    }

    pub fn text(&self, text: &str) -> String {
        redact::text(&self.possible.redact(text)).into_owned()
    }

    pub(crate) fn without_known(&self, text: &str) -> String {
        self.possible.redact(text).into_owned()
    }

    pub fn has_certain_in(&self, text: &str) -> bool {
        self.certain.redact(text) != text
    }

    /// Whether it was typed as a secret, or is a token.
    pub fn is_known(&self, value: &str) -> bool {
        value.len() >= SHORTEST_SEEN && self.certain.has(value)
    }

    pub fn json(&mut self, value: &mut Value) {
        let original = value.clone();
        redact::json(value);
        self.compare(&original, value, "");
        each_string(value, &mut |text| *text = self.possible.redact(text).into_owned());
    }

    /// Learns what the redactor removed, and removes what it does not know of.
    fn compare(&mut self, original: &Value, clean: &mut Value, key: &str) {
        match (original, clean) {
            (Value::Array(items), Value::Array(cleaned)) => {
                items.iter().zip(cleaned).for_each(|(item, clean)| self.compare(item, clean, key))
            }
            (Value::Object(fields), Value::Object(cleaned)) => {
                fields.iter().zip(cleaned.values_mut()).for_each(|((key, item), clean)| self.compare(item, clean, key))
            }
            (Value::String(text), clean) if *clean == REDACTED || is_card_number(text) || Self::is_code(key, text) => {
                self.learn_seen(text);
                *clean = REDACTED.into();
            }
            (Value::Number(number), clean) if self.certain.has(&number.to_string()) => *clean = REDACTED.into(),
            _ => {}
        }
    }

    fn is_code(name: &str, value: &str) -> bool {
        value.len() >= 3 && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ') && is_secret_name(name)
    }

    /// A query, a fragment or a form's body.
    fn pairs(&mut self, pairs: &str) -> String {
        let clean = |pair: &str| {
            let Some((name, value)) = form_urlencoded::parse(pair.as_bytes()).next() else { return String::new() };
            let secrecy =
                if matches!(&*name, "code" | "key") { Secrecy::Possible } else { Secrecy::of_parameter(&name) };
            if !(secrecy.covers(&value) || is_card_number(&value) || Self::is_code(&name, &value)) {
                return pair.to_owned();
            }
            self.learn_seen(&value);
            format!("{}={REDACTED}", pair.split('=').next().unwrap_or_default())
        };
        pairs.split('&').map(clean).collect::<Vec<_>>().join("&")
    }

    pub fn url(&mut self, url: &str) -> String {
        let (url, fragment) = url.split_once('#').map_or((url, None), |(url, fragment)| (url, Some(fragment)));
        let (base, query) = url.split_once('?').map_or((url, None), |(base, query)| (base, Some(query)));
        let origin_end = base.match_indices('/').nth(2).map_or(base.len(), |(at, _)| at);
        let (origin, path) = base.split_at(origin_end);
        let mut rest = path.to_owned();
        rest.extend(query.map(|query| format!("?{}", self.pairs(query))));
        rest.extend(fragment.map(|fragment| format!("#{}", self.pairs(fragment))));
        match origin.split_once("//").zip(origin.rsplit_once('@')) {
            Some(((scheme, _), (_, host))) => format!("{scheme}//{host}{}", self.text(&rest)),
            None if origin.starts_with("http") => format!("{origin}{}", self.text(&rest)),
            None => self.text(&format!("{origin}{rest}")),
        }
    }

    pub fn body(&mut self, body: &str, mime_type: &str) -> String {
        match serde_json::from_str::<Value>(body) {
            Ok(mut json) if json.is_object() || json.is_array() => {
                self.json(&mut json);
                json.to_string()
            }
            _ if mime_type.contains("x-www-form-urlencoded") => {
                let body = self.pairs(body);
                self.text(&body)
            }
            _ => self.text(body),
        }
    }

    /// `name=value; …` with the values gone. Of a `Set-Cookie`, only the first pair is a cookie.
    pub fn cookies(&mut self, header: &str, are_set: bool) -> String {
        let cookies = header.lines().flat_map(|line| line.split(';').take(if are_set { 1 } else { usize::MAX }));
        let hide = |cookie: &str| {
            let (name, value) = cookie.trim().split_once('=').unwrap_or(("", cookie));
            self.learn_seen(value.trim_matches('"'));
            format!("{name}={REDACTED}")
        };
        cookies.map(hide).collect::<Vec<_>>().join("; ")
    }

    pub fn headers(&mut self, headers: &Value) -> Map<String, Value> {
        let clean = |(name, value): (&String, &Value)| {
            let (lower, value) = (name.to_lowercase(), value.as_str().unwrap_or_default());
            let is_secret = Secrecy::of_parameter(name).covers(value)
                || (is_secret_name(name) && !lower.starts_with("access-control"));
            let clean = match lower.as_str() {
                "cookie" | "set-cookie" => self.cookies(value, lower == "set-cookie"),
                "referer" | "location" => self.url(value),
                _ if is_secret || lower.ends_with("authorization") => {
                    let scheme = value.split_once(' ').filter(|_| lower.ends_with("authorization"));
                    self.learn_seen(scheme.map_or(value, |(_, token)| token));
                    scheme.map_or_else(|| REDACTED.to_owned(), |(scheme, _)| format!("{scheme} {REDACTED}"))
                }
                _ => self.text(value),
            };
            (name.clone(), clean.into())
        };
        headers.as_object().into_iter().flatten().map(clean).collect()
    }

    pub fn step(&self, step: &mut Step) {
        fn clean(value: &mut Value, secrets: &Secrets, is_locator: bool) {
            match value {
                Value::String(text) => {
                    let cleaned = secrets.certain.redact(text).into_owned();
                    let cleaned = if is_locator { cleaned } else { redact::text(&cleaned).into_owned() };
                    *value = if is_locator && cleaned != *text { Value::Null } else { cleaned.into() };
                }
                Value::Array(items) => items.iter_mut().for_each(|item| clean(item, secrets, false)),
                Value::Object(fields) => {
                    let own = fields.iter_mut().filter(|(key, _)| {
                        !matches!(key.as_str(), "action" | "role" | "key" | "id" | "at" | "picture")
                    });
                    own.for_each(|(key, item)| clean(item, secrets, is_locator || key == "locators"));
                }
                _ => {}
            }
        }
        let mut json = json!(step);
        clean(&mut json, self, false);
        *step = serde_json::from_value(json).expect("only texts and optional locators changed");
        let effects = &mut step.effects;
        let urls = effects.requests.iter_mut().map(|caused| &mut caused.url);
        let texts = [
            &mut effects.shown,
            &mut effects.listed,
            &mut effects.announced,
            &mut effects.confirmed,
            &mut effects.alarms,
        ];
        self.again(texts.into_iter().flatten().chain(urls).chain(&mut step.meaning.codes));
    }

    /// Whether anything was removed.
    fn again<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) -> bool {
        texts.into_iter().fold(false, |changed, text| match self.possible.redact(text) {
            std::borrow::Cow::Owned(clean) => {
                *text = clean;
                true
            }
            _ => changed,
        })
    }

    fn again_in<'a>(&self, values: impl IntoIterator<Item = &'a mut Value>) -> bool {
        let mut changed = false;
        values.into_iter().for_each(|value| each_string(value, &mut |text| changed |= self.again([text])));
        changed
    }

    /// A secret may be seen before it is known as one, as a code is that a page shows and a person then types. Returns
    /// the parts that changed.
    pub fn sweep(&self, run: &mut Run) -> Vec<Part> {
        self.again([&mut run.head.target_url]);
        let parts = run.parts();
        let sweep = |part: &Part| match *part {
            Part::Visit(at) => {
                let visit = &mut run.visits[at];
                self.again([&mut visit.url, &mut visit.title])
            }
            Part::Step(at) => {
                let before = run.steps[at].clone();
                self.step(&mut run.steps[at]);
                before != run.steps[at]
            }
            Part::Call(at) => {
                let call = &mut run.calls[at];
                self.again_in([&mut call.args].into_iter().chain(&mut call.result))
            }
            Part::Request(at) => {
                let request = &mut run.requests[at];
                let body = if let Some(Body::Text { text, .. }) = &mut request.body { Some(text) } else { None };
                self.again([&mut request.url].into_iter().chain(&mut request.request_body).chain(body))
                    | self.again_in(request.request_headers.values_mut().chain(request.response_headers.values_mut()))
            }
            Part::Log(at) => {
                let log = &mut run.logs[at];
                self.again([&mut log.text, &mut log.url])
            }
            Part::State(at) => self.again_in([&mut run.states[at]]),
        };
        parts.filter(sweep).collect()
    }
}
