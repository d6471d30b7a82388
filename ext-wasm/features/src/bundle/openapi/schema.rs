//! The JSON Schema that some samples have in common.

use serde_json::{Map, Value, json};

use super::paths::{is_date, is_identifier, is_uuid};

const DEEPEST: usize = 12;
const MOST_PROPERTIES: usize = 200;

/// Every sample is valid against the result. With no sample, anything is.
pub fn infer(samples: &[&Value]) -> Value {
    infer_within(samples, DEEPEST)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn infer_within(samples: &[&Value], depth: usize) -> Value {
    let has = |kind: &str| samples.iter().any(|sample| type_of(sample) == kind);
    let kinds = ["object", "array", "string", "number", "integer", "boolean", "null"].into_iter();
    let kinds: Vec<_> = kinds.filter(|kind| has(kind) && !(*kind == "integer" && has("number"))).collect();
    let mut schema = match kinds.as_slice() {
        [] => return json!({}),
        [only] => json!({ "type": only }),
        several => json!({ "type": several }),
    };
    let mut formats = samples.iter().filter_map(|sample| sample.as_str()).map(format_of);
    if let Some(format) = formats.next().flatten().filter(|first| formats.all(|other| other == Some(first))) {
        schema["format"] = format.into();
    }
    if depth > 0 && has("array") {
        let items: Vec<_> = samples.iter().filter_map(|sample| sample.as_array()).flatten().collect();
        schema["items"] = infer_within(&items, depth - 1);
    }
    if depth > 0 && has("object") {
        describe_objects(
            &samples.iter().filter_map(|sample| sample.as_object()).collect::<Vec<_>>(),
            depth,
            &mut schema,
        );
    }
    schema
}

fn describe_objects(objects: &[&Map<String, Value>], depth: usize, schema: &mut Value) {
    let keys: Map<_, _> =
        objects.iter().flat_map(|object| object.keys()).map(|key| (key.clone(), Value::Null)).collect();
    // Keys that are data, such as ids, say nothing about the next answer.
    if keys.len() > MOST_PROPERTIES || !keys.is_empty() && keys.keys().all(|key| is_identifier(key)) {
        let values: Vec<_> = objects.iter().flat_map(|object| object.values()).collect();
        schema["additionalProperties"] = infer_within(&values, depth - 1);
        return;
    }
    let values_of = |key: &str| objects.iter().filter_map(|object| object.get(key)).collect::<Vec<_>>();
    schema["properties"] = keys.keys().map(|key| (key, infer_within(&values_of(key), depth - 1))).collect();
    let required: Vec<_> = keys.keys().filter(|key| objects.iter().all(|object| object.contains_key(*key))).collect();
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
}

fn format_of(text: &str) -> Option<&'static str> {
    let is_word = !text.contains(char::is_whitespace);
    let is_email = || text.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    Some(match text {
        _ if is_uuid(text) => "uuid",
        _ if is_date(text) => "date",
        _ if is_word && text.get(..10).is_some_and(is_date) && text.parse::<jiff::Timestamp>().is_ok() => "date-time",
        _ if is_word && (text.starts_with("https://") || text.starts_with("http://")) => "uri",
        _ if is_word && !text.contains([',', '/', ':']) && is_email() => "email",
        _ => return None,
    })
}

/// What a text in a path or a query stands for.
pub(crate) fn scalar(text: &str) -> Value {
    let typed = serde_json::from_str::<Value>(text).ok().filter(|value| value.is_number() || value.is_boolean());
    // So that 007 and 1e5 stay texts.
    typed.filter(|value| *value.to_string() == *text).unwrap_or_else(|| text.into())
}
