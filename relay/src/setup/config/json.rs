//! JSON, with the comments and trailing commas that editors allow.

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

use super::{Format, SyntaxError};

pub(super) const FORMAT: Format = Format { read, set };

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

fn read(text: &str) -> Result<Value, SyntaxError> {
    let root = CstRootNode::parse(text, &OPTIONS);
    let root = root.map_err(|error| SyntaxError { at: error.range().start, message: error.kind().to_string() })?;
    Ok(root.to_serde_value().unwrap_or_default())
}

fn set(text: &str, parents: &[&str], name: &str, value: Option<&Value>) -> Option<String> {
    if let Some(edited) = value.and_then(|value| append_on_one_line(text, parents, name, value)) {
        return Some(edited);
    }
    let root = CstRootNode::parse(text, &OPTIONS).ok()?;
    let object = parents.iter().try_fold(root.object_value_or_set(), |object, name| object.object_value(name))?;
    match (object.get(name), value) {
        (Some(property), Some(value)) => property.set_value(input(value)),
        (None, Some(value)) => drop(object.append(name, input(value))),
        (property, None) => property?.remove(),
    }
    Some(root.to_string())
}

/// The tree's own `append` would spread the neighbours in a one-line object over lines.
fn append_on_one_line(text: &str, parents: &[&str], name: &str, value: &Value) -> Option<String> {
    let root = parse_to_ast(text, &CollectOptions::default(), &OPTIONS).ok()?.value?;
    let object = parents.iter().try_fold(root.as_object()?, |object, name| object.get_object(name))?;
    let (start, end) = (object.range.start, object.range.end);
    let (at, comma) = match object.properties.last() {
        Some(last) if object.get(name).is_none() && !text[start..end].contains('\n') => (last.range.end, ","),
        None if !parents.is_empty() && !text.trim().contains('\n') => (start + 1, ""),
        _ => return None,
    };
    Some(format!("{}{comma}{}:{value}{}", &text[..at], Value::from(name), &text[at..]))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
