//! Which parts of a path are values.

use std::collections::BTreeSet;

use serde_json::Value;
use tabroost_base::text::snake_case;

fn has_form(text: &str, lengths: &[usize], is_digit: fn(&u8) -> bool) -> bool {
    text.split('-').map(str::len).eq(lengths.iter().copied())
        && text.bytes().all(|byte| byte == b'-' || is_digit(&byte))
}

pub(crate) fn is_uuid(text: &str) -> bool {
    has_form(text, &[8, 4, 4, 4, 12], u8::is_ascii_hexdigit)
}

pub(crate) fn is_date(text: &str) -> bool {
    has_form(text, &[4, 2, 2], u8::is_ascii_digit)
}

/// Such as `42`, `INV-1001` or `cus_9sQ2xK`, but not `v2`, `oauth2` or `sha256`.
pub(crate) fn is_identifier(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_random = |part: &str| {
        let runs = part.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        let is_version = part.starts_with('v') && ["alpha", "beta"].iter().any(|stage| part.contains(stage));
        runs.clone().any(|run| run.len() >= 4) || part.len() >= 6 && runs.count() >= 2 && !is_version
    };
    let mut parts = text.split(['-', '_', ':']);
    is_uuid(text)
        || text.contains("REDACTED")
        || text.replace("%40", "@").find('@').is_some_and(|at| at > 0)
        || !text.contains('%') && parts.any(|part| is_number(part) || is_random(part))
}

/// Adds the texts that a body gives as ids, which may look like any word.
pub(crate) fn collect_ids(body: &Value, ids: &mut BTreeSet<String>) {
    match body {
        Value::Array(items) => items.iter().for_each(|item| collect_ids(item, ids)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| match value {
            Value::String(id) if matches!(key.as_str(), "id" | "_id" | "slug" | "sku" | "username") => {
                ids.insert(id.clone());
            }
            _ => collect_ids(value, ids),
        }),
        _ => {}
    }
}

pub(crate) fn pascal_case(text: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    snake_case(text).split('_').map(capitalise).collect()
}

fn singular(noun: &str) -> String {
    let endings = [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ss", "ss"), ("us", "us"), ("s", "")];
    let changed = endings.iter().find_map(|(many, one)| Some(format!("{}{one}", noun.strip_suffix(many)?)));
    changed.unwrap_or_else(|| noun.to_owned())
}

/// `/users/7/orders/42` is `/users/{userId}/orders/{id}`, with those two names and values.
pub fn template(path: &str, known_ids: &BTreeSet<String>) -> (String, Vec<(String, String)>) {
    let mut segments: Vec<_> = path.split('/').map(str::to_owned).collect();
    // An extension, as in `42.json`, is no part of the value.
    let stem = |segment: &str| {
        [".json", ".xml", ".csv"].iter().find_map(|end| segment.strip_suffix(end)).unwrap_or(segment).to_owned()
    };
    let is_value = |at: usize| {
        let is_in_collection = singular(&segments[at - 1]) != segments[at - 1];
        is_identifier(&stem(&segments[at])) || is_in_collection && known_ids.contains(&stem(&segments[at]))
    };
    let places: Vec<_> = (1..segments.len()).filter(|at| !segments[*at].is_empty() && is_value(*at)).collect();
    let mut values: Vec<(String, String)> = Vec::new();
    for &at in &places {
        let owner = snake_case(&singular(&segments[at - 1]));
        let name = match format!("{owner}Id") {
            _ if places.last() == Some(&at) => "id".to_owned(),
            name if owner.is_empty()
                || places.contains(&(at - 1))
                || values.iter().any(|(taken, _)| *taken == name) =>
            {
                format!("id{}", values.len() + 1)
            }
            name => name,
        };
        let value = stem(&segments[at]);
        segments[at].replace_range(..value.len(), &format!("{{{name}}}"));
        values.push((name, value));
    }
    (segments.join("/"), values)
}
