//! Removes secrets from text and JSON, and leaves ordinary data whole.
//!
//! A secret is known by the name that it goes under, or by its shape.

mod columns;
mod cues;
mod names;
mod scan;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

pub use cues::{field_holds_secret, is_secret_by_caption};
use scan::Guess;
use serde_json::{Map, Value};
pub use shapes::is_token;

pub use crate::vocabulary::Secrecy;

pub const REDACTED: &str = "[REDACTED]";

/// The text with each secret replaced, in one pass. JSON inside it stays valid.
pub fn text(text: &str) -> Cow<'_, str> {
    replace(text, Guess::ByContext)
}

/// Where the secrets stand, in order.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    scan::Secrets::new(text, Guess::ByContext).collect()
}

pub fn in_place(text: &mut String) {
    replace_in(text, Guess::ByContext);
}

/// Redacts every string in place. Base64 bodies, such as images, are left as they are.
pub fn json(value: &mut Value) {
    under(value, Secrecy::Unknown, Guess::ByContext);
}

/// A site may call its login anything, so only what is plainly a setting, such as `theme=dark`, is not one.
pub fn is_login_cookie(name: &str, value: &str, is_http_only: bool) -> bool {
    let name = name.to_lowercase();
    ["session", "csrf", "token", "auth", "jwt", "sid"].iter().any(|word| name.contains(word))
        || value.len() >= 8 && (is_http_only || Secrecy::Possible.covers(value))
        || text(value) != value
}

/// In order, with those that overlap made one.
pub fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = kept.end.max(if overlaps { next.end } else { 0 });
        overlaps
    });
    spans
}

/// The text with the mark in the place of each span. They are in order.
pub fn replaced(text: &str, spans: impl IntoIterator<Item = Range<usize>>) -> Cow<'_, str> {
    let (mut clean, mut kept) = (String::new(), 0);
    for secret in spans {
        clean.extend([&text[kept..secret.start], REDACTED]);
        kept = secret.end;
    }
    if kept == 0 { Cow::Borrowed(text) } else { Cow::Owned(clean + &text[kept..]) }
}

fn replace(text: &str, guess: Guess) -> Cow<'_, str> {
    replaced(text, scan::Secrets::new(text, guess))
}

fn replace_in(text: &mut String, guess: Guess) {
    if let Cow::Owned(clean) = replace(text, guess) {
        *text = clean;
    }
}

fn under(value: &mut Value, secrecy: Secrecy, guess: Guess) {
    match value {
        Value::String(text) if secrecy.covers(text) => *text = REDACTED.to_owned(),
        Value::String(text) => replace_in(text, guess),
        Value::Number(number)
            if matches!(secrecy, Secrecy::Password | Secrecy::Card) && secrecy.covers(&number.to_string()) =>
        {
            *value = REDACTED.into()
        }
        Value::Array(items) => match items.as_mut_slice() {
            // An entry of a map, as `Object.entries` and `Headers` give them.
            [Value::String(name), held @ Value::String(_)] if secrecy == Secrecy::Unknown && is_entry(name, held) => {
                *held = REDACTED.into();
                under(&mut items[0], secrecy, guess);
            }
            items => items.iter_mut().for_each(|item| under(item, secrecy, guess)),
        },
        Value::Object(fields) => object(fields),
        _ => {}
    }
}

fn named(value: &mut Value, name: &str, secrecy: Secrecy) {
    let guess = match secrecy {
        Secrecy::Public => Guess::Never,
        Secrecy::Unknown if ["", "result", "text", "data", "body"].contains(&name) => Guess::ByContext,
        Secrecy::Unknown if !cues::speaks_of_secrets(name) => Guess::IfSaid,
        _ => Guess::Always,
    };
    under(value, secrecy, guess);
}

/// Unlike a list of two names, such as `["password", "email"]`.
fn is_entry(name: &str, held: &Value) -> bool {
    held.as_str().is_some_and(|held| Secrecy::of(name).covers(held) && Secrecy::Possible.covers(held))
}

fn object(fields: &mut Map<String, Value>) {
    let is_body = fields.contains_key("mimeType") || fields.get("base64Encoded") == Some(&Value::Bool(true));
    // Cookies, headers, storage items and form fields come as `{name, value}`.
    let text_of = |key: &str| fields.get(key).and_then(Value::as_str);
    let label = text_of("name").or(text_of("key")).unwrap_or_default().to_owned();
    let is_cookie =
        |value: &&str| fields.get("httpOnly").is_some_and(|only| is_login_cookie(&label, value, *only == true));
    let labelled = text_of("value").filter(is_cookie).map_or(Secrecy::of_parameter(&label), |_| Secrecy::Password);
    let mut has_secret_key = false;
    for (key, value) in fields.iter_mut() {
        has_secret_key |= key.len() >= shapes::SHORTEST_KEY && matches!(replace(key, Guess::Never), Cow::Owned(_));
        match key.as_str() {
            "data" | "body" | "base64" if is_body && value.as_str().is_some_and(tabroost_base::text::is_base64) => {}
            "value" => named(value, &label, labelled),
            key => named(value, key, Secrecy::of(key)),
        }
    }
    if has_secret_key {
        for (key, value) in std::mem::take(fields) {
            let mut key = replace(&key, Guess::Never).into_owned();
            while fields.contains_key(&key) {
                key.push('_');
            }
            fields.insert(key, value);
        }
    }
}
