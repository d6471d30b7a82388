//! JSON Schemas for parameters, in the plain subset that every MCP client accepts.

use serde_json::{Map, Value, json};

use crate::args::{Kind, Param};

pub fn object(params: &[Param]) -> Value {
    let properties: Map<_, _> = params.iter().map(|param| (param.name.clone(), property(param))).collect();
    let required: Vec<_> = params.iter().filter(|param| param.required).map(|param| &param.name).collect();
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

fn property(param: &Param) -> Value {
    let mut schema = of_kind(&param.kind);
    schema["description"] = param.description.into();
    let bounds = match param.kind {
        Kind::Integer | Kind::Number => Some(("minimum", "maximum")),
        Kind::String => Some(("minLength", "maxLength")),
        Kind::List(_) => Some(("minItems", "maxItems")),
        _ => None,
    };
    if let (Some((min, max)), Some((min_key, max_key))) = (param.range, bounds) {
        schema[min_key] = number(min);
        schema[max_key] = number(max);
    }
    if let Some(default) = &param.default {
        schema["default"] = default.clone();
    }
    schema
}

fn of_kind(kind: &Kind) -> Value {
    match kind {
        Kind::String => json!({ "type": "string" }),
        Kind::Integer => json!({ "type": "integer" }),
        Kind::Number => json!({ "type": "number" }),
        Kind::Boolean => json!({ "type": "boolean" }),
        Kind::Choice(names) => json!({ "type": "string", "enum": names }),
        Kind::List(item) => json!({ "type": "array", "items": of_kind(item) }),
        Kind::Object(params) => object(params),
        Kind::Map(_) | Kind::Any => json!({ "type": "object" }),
    }
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}
