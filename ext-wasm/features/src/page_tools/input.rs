//! Chrome hands a tool any input, so the plain mistakes are caught here: names, types and listed values.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_protocol::{Problem, Result};

fn has_type(value: &Value, name: &Value) -> bool {
    match name.as_str().unwrap_or_default() {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        "null" => value.is_null(),
        _ => true,
    }
}

/// `path` names the value in an error.
pub fn check_input(schema: &Value, value: &Value, path: &str) -> Result<()> {
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let refuse =
        |path: &str, complaint: String| Err(Problem::invalid(path, format!("{complaint} The tool was not called.")));
    if !types.iter().any(|name| has_type(value, name)) {
        return refuse(path, format!("must be of the type {}.", shorten(&schema["type"].to_string(), 100)));
    }
    if schema["enum"].as_array().is_some_and(|listed| !listed.contains(value)) {
        return refuse(path, format!("must be one of {}.", shorten(&schema["enum"].to_string(), 300)));
    }
    for (at, item) in value.as_array().into_iter().flatten().enumerate() {
        check_input(&schema["items"], item, &format!("{path}[{at}]"))?;
    }
    let Some(fields) = value.as_object() else { return Ok(()) };
    let inner = |name: &str| format!("{path}.{}", shorten(name, 64));
    // A page would pass over a misspelt name, and report success.
    let is_closed = schema["properties"].is_object()
        && schema.get("additionalProperties").is_none_or(|more| more == false)
        && ["patternProperties", "allOf", "anyOf", "oneOf", "$ref"].iter().all(|key| schema.get(key).is_none());
    for (name, field) in fields {
        match schema["properties"].get(name) {
            Some(own) => check_input(own, field, &inner(name))?,
            None if is_closed => return refuse(&inner(name), "is not in the tool's inputSchema.".to_owned()),
            None => {}
        }
    }
    match schema.list("required").iter().filter_map(Value::as_str).find(|name| !fields.contains_key(*name)) {
        Some(missing) => refuse(&inner(missing), "is missing.".to_owned()),
        None => Ok(()),
    }
}
