//! The values in a request, each with the name of its place.

use serde_json::Value;
use url::{Url, form_urlencoded};

pub const PATH: &str = "/";
const MOST_DEPTH: usize = 32;

/// In the order of the request. A place is a form's field, a path such as `lines[].item` in JSON, `?name` in the
/// address's query, `/` for a part of its path, or empty for a body that is one text.
#[derive(Debug, Default, PartialEq)]
pub struct Payload(pub Vec<(String, String)>);

fn multipart(body: &str) -> Option<Vec<(String, String)>> {
    let boundary = body.split_once("\r\n").map(|(first, _)| first).filter(|first| first.starts_with("--"))?;
    let field = |part: &str| {
        let (head, content) = part.split_once("\r\n\r\n")?;
        let name = head.split_once(" name=\"")?.1.split('"').next()?;
        Some((name.to_owned(), content.strip_suffix("\r\n").unwrap_or(content).to_owned()))
    };
    Some(body.split(boundary).filter_map(field).collect())
}

fn is_form(body: &str) -> bool {
    body.contains('=') && !body.contains([' ', '\n', '<'])
}

impl Payload {
    pub fn of(url: &str, body: &str) -> Self {
        let mut payload = Self::default();
        for (name, value) in Url::parse(url).iter().flat_map(Url::query_pairs) {
            payload.add(format!("?{name}"), &value, 0);
        }
        let path =
            Url::parse(url).map(|url| url.path().replace('+', "%2B").replace(['&', '='], " ")).unwrap_or_default();
        payload.0.extend(path.split('/').filter_map(|part| {
            Some((PATH.to_owned(), form_urlencoded::parse(part.as_bytes()).next()?.0.into_owned()))
        }));
        let is_json = body.trim_start().starts_with(['{', '[']);
        let form =
            || (!is_json && is_form(body)).then(|| form_urlencoded::parse(body.as_bytes()).into_owned().collect());
        match multipart(body).or_else(form) {
            Some(fields) => fields.into_iter().for_each(|(name, value)| payload.add(name, &value, 0)),
            None if body.is_empty() => {}
            None => payload.add(String::new(), body, 0),
        }
        payload
    }

    /// A text may itself be JSON.
    fn add(&mut self, place: String, text: &str, depth: usize) {
        let is_nested = depth < MOST_DEPTH && text.trim_start().starts_with(['{', '[']);
        match is_nested.then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
            Some(json) => {
                // A person may type JSON too.
                self.0.extend((!place.is_empty()).then(|| (place.clone(), text.to_owned())));
                self.add_json(place, &json, depth + 1);
            }
            None => self.0.push((place, text.to_owned())),
        }
    }

    fn add_json(&mut self, place: String, json: &Value, depth: usize) {
        match json {
            Value::Object(fields) => {
                let dot = if place.is_empty() { "" } else { "." };
                fields.iter().for_each(|(name, value)| self.add_json(format!("{place}{dot}{name}"), value, depth));
            }
            Value::Array(items) if items.is_empty() => self.0.push((format!("{place}[]"), String::new())),
            Value::Array(items) => items.iter().for_each(|item| self.add_json(format!("{place}[]"), item, depth)),
            Value::String(text) => self.add(place, text, depth),
            Value::Null => self.0.push((place, String::new())),
            other => self.0.push((place, other.to_string())),
        }
    }
}
