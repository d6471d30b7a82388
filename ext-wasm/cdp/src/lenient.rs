//! Readers for fields whose declared type is too strict. One odd value must not lose a whole event.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// JSON has no infinity and no NaN, so those arrive as `null`. They are read as zero.
pub fn number<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Drops any fraction, and clamps what does not fit.
pub fn integer<'de, D: Deserializer<'de>>(input: D) -> Result<i64, D::Error> {
    number(input).map(|number| number as i64)
}

pub fn optional_integer<'de, D: Deserializer<'de>>(input: D) -> Result<Option<i64>, D::Error> {
    Option::<f64>::deserialize(input).map(|number| number.map(|number| number as i64))
}

/// Keeps JavaScript's `null` apart from `undefined`, for which the field is missing.
pub fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}
