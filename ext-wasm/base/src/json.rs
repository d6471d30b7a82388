//! Reading and writing JSON that has no type of ours: a caller's values, and outside formats.

use serde_json::Value;

/// Lenient reading of objects whose fields may be missing.
pub trait Fields {
    /// Empty if missing.
    fn text(&self, key: &str) -> &str;
    /// Zero if missing.
    fn number(&self, key: &str) -> f64;
    /// Empty if missing.
    fn list(&self, key: &str) -> &[Value];
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn number(&self, key: &str) -> f64 {
        self[key].as_f64().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }
}

/// Takes the fields that are null out of an object.
pub fn drop_nulls(object: &mut Value) {
    if let Value::Object(fields) = object {
        fields.retain(|_, value| !value.is_null());
    }
}

/// For serde, to leave out what goes without saying.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Adds a struct's fields to an object.
pub fn add_fields(object: &mut Value, fields: impl serde::Serialize) {
    if let Value::Object(fields) = serde_json::json!(fields) {
        fields.into_iter().for_each(|(name, value)| object[name] = value);
    }
}
