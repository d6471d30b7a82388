//! TOML.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Format, SyntaxError};

pub(super) const FORMAT: Format = Format { read, set };

fn read(text: &str) -> Result<Value, SyntaxError> {
    let document = text.parse::<DocumentMut>().map_err(|error| SyntaxError {
        at: error.span().map_or(0, |span| span.start),
        message: error.message().replace('\n', "; "),
    })?;
    Ok(from_toml(&document.as_table().clone().into_inline_table().into()))
}

fn from_toml(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(value) => (*value.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(from_toml).collect(),
        Toml::InlineTable(table) => table.iter().map(|(name, value)| (name, from_toml(value))).collect(),
    }
}

fn set(text: &str, parents: &[&str], name: &str, value: Option<&Value>) -> Option<String> {
    let mut document = text.parse::<DocumentMut>().ok()?;
    let root: &mut dyn TableLike = document.as_table_mut();
    let table = parents.iter().try_fold(root, |table, name| table.get_mut(name)?.as_table_like_mut())?;
    match (table.get_mut(name), value) {
        (Some(Item::Value(present)), Some(value)) => {
            let comments = present.decor().clone();
            *present = to_toml(value)?;
            *present.decor_mut() = comments;
        }
        (_, Some(value)) => drop(table.insert(name, item(value, parents.len() + 1)?)),
        (_, None) => drop(table.remove(name)),
    }
    Some(document.to_string())
}

/// A server gets a `[section.name]` header. Tables within it are inline.
fn item(value: &Value, depth: usize) -> Option<Item> {
    let Some(fields) = value.as_object().filter(|_| depth <= 2) else { return to_toml(value).map(Item::Value) };
    let items = fields.iter().map(|(name, value)| Some((name, item(value, depth + 1)?)));
    let mut table: Table = items.collect::<Option<_>>()?;
    table.set_implicit(true);
    Some(Item::Table(table))
}

fn to_toml(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Null => None,
        Value::Bool(value) => Some((*value).into()),
        Value::Number(number) => number.as_i64().map(Into::into).or(number.as_f64().map(Into::into)),
        Value::String(text) => Some(text.into()),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(fields) => fields.iter().map(|(name, value)| Some((name, to_toml(value)?))).collect(),
    }
}
