//! YAML.

use serde_json::Value;
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

use super::{Format, SyntaxError};

pub(super) const FORMAT: Format = Format { read, set };

fn read(text: &str) -> Result<Value, SyntaxError> {
    let parsed = YamlFile::parse(text);
    if let Some(error) = parsed.positioned_errors().first() {
        let message = error.message.lines().next().unwrap_or_default().to_owned();
        return Err(SyntaxError { at: error.range.start as usize, message });
    }
    let Some(document) = parsed.tree().document() else { return Ok(Value::Null) };
    let root = document.as_mapping().map(YamlNode::Mapping).or(document.as_sequence().map(YamlNode::Sequence));
    Ok(root.or(document.as_scalar().map(YamlNode::Scalar)).as_ref().map_or(Value::Null, from_yaml))
}

fn from_yaml(node: &YamlNode) -> Value {
    match node {
        YamlNode::Mapping(mapping) => {
            let name = |key: YamlNode| key.as_scalar().map_or_else(|| key.to_string(), |key| key.as_string());
            mapping.iter().map(|(key, value)| (name(key), from_yaml(&value))).collect()
        }
        YamlNode::Sequence(items) => items.values().map(|item| from_yaml(&item)).collect(),
        YamlNode::Scalar(text) if text.is_quoted() => text.as_string().into(),
        YamlNode::Scalar(word) if word.is_null() => Value::Null,
        YamlNode::Scalar(word) => serde_json::from_str(&word.as_string()).unwrap_or_else(|_| word.as_string().into()),
        other => other.to_string().into(),
    }
}

fn set(text: &str, parents: &[&str], name: &str, value: Option<&Value>) -> Option<String> {
    let file = YamlFile::parse(text).to_result().ok()?;
    let root = file.ensure_document().as_mapping()?;
    let mapping = parents.iter().try_fold(root, |mapping, name| mapping.get_mapping(*name))?;
    match value {
        Some(value) => put(&mapping, name, value)?,
        None => drop(mapping.remove(name)),
    }
    Some(file.to_string())
}

fn put(mapping: &Mapping, name: &str, value: &Value) -> Option<()> {
    match value.as_object().filter(|fields| !fields.is_empty() && !mapping.is_flow_style()) {
        Some(fields) => {
            mapping.set(name, Mapping::new_pending_block());
            fields.iter().try_for_each(|(inner, value)| put(&mapping.get_mapping(name)?, inner, value))
        }
        // JSON is YAML too, and leaves no doubt about quoting.
        None => format!("value: {value}").parse::<Document>().ok()?.get("value").map(|node| mapping.set(name, node)),
    }
}
