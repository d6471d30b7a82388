//! `{{name}}` and `{{name.field}}` in a routine's texts. `{{{{` stands for `{{` itself.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Parameters' values, by name.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Param(&'a str),
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// The local date, as `2031-12-24`. Any routine may use it.
pub const TODAY: &str = "today";

/// `order` for `order.total`.
pub fn head(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

/// Whether a value that follows this start of an address is one step of its path, or one value of its query.
pub fn is_in_address(before: &str) -> bool {
    before.ends_with('/') && !before.ends_with("//") || before.contains(['?', '#'])
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("{{") {
        pieces.push(Piece::Text(before));
        let named = after.split_once("}}").filter(|(name, _)| name.trim().split('.').all(is_name));
        let (piece, rest) = match (after.strip_prefix("{{"), named) {
            (Some(rest), _) => (Piece::Text("{{"), rest),
            (None, Some((name, rest))) => (Piece::Param(name.trim()), rest),
            (None, None) => (Piece::Text("{"), &text[before.len() + 1..]),
        };
        pieces.push(piece);
        text = rest;
    }
    pieces.push(Piece::Text(text));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

/// The parameters that a text uses.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|piece| if let Piece::Param(name) = piece { Some(name) } else { None })
}

pub fn placeholder(name: &str) -> String {
    format!("{{{{{name}}}}}")
}

/// A template that gives just this text.
pub fn literal(text: &str) -> String {
    text.replace("{{", "{{{{")
}

/// What a value holds is never read as a template.
pub fn fill(text: &str, values: &Values) -> String {
    let spell = |piece| match piece {
        Piece::Text(text) => text,
        Piece::Param(name) => values.get(name).map_or("", String::as_str),
    };
    pieces(text).into_iter().map(spell).collect()
}

pub(crate) fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|item| each_string(item, visit)),
        _ => {}
    }
}

/// A copy with every text in it rewritten.
pub fn rewrite<T: Serialize + DeserializeOwned + Clone>(document: &T, mut with: impl FnMut(&str) -> String) -> T {
    let mut json = json!(document);
    each_string(&mut json, &mut |text| *text = with(text));
    serde_json::from_value(json).unwrap_or_else(|_| document.clone())
}
