//! The plain types that a parameter can have.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Arg, Args, CHARACTERS, Kind, mistyped, unquoted};
use crate::{Problem, Result};

impl Arg for String {
    fn kind() -> Kind {
        Kind::String
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        match value {
            Value::String(text) => Ok(text),
            other => Err(mistyped(path, "a string", &other)),
        }
    }

    fn write(self) -> Value {
        self.into()
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        Some((self.chars().count() as f64, CHARACTERS))
    }
}

/// A string that may also be given as a number or a boolean, such as a form field's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Scalar(pub String);

impl Arg for Scalar {
    fn kind() -> Kind {
        Kind::String
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        match value {
            Value::Bool(_) | Value::Number(_) => Ok(Self(value.to_string())),
            other => String::read(other, path).map(Self),
        }
    }

    fn write(self) -> Value {
        self.0.into()
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        self.0.size()
    }
}

impl Arg for bool {
    fn kind() -> Kind {
        Kind::Boolean
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        let value = unquoted(value);
        value.as_bool().ok_or_else(|| mistyped(path, "true or false", &value))
    }

    fn write(self) -> Value {
        self.into()
    }
}

impl Arg for f64 {
    fn kind() -> Kind {
        Kind::Number
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        let value = unquoted(value);
        value.as_f64().ok_or_else(|| mistyped(path, "a number", &value))
    }

    fn write(self) -> Value {
        self.into()
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        Some((*self, ""))
    }
}

macro_rules! integers {
    ($($int:ty),*) => {$(
        impl Arg for $int {
            fn kind() -> Kind {
                Kind::Integer
            }

            fn read(value: Value, path: &str) -> Result<Self> {
                let value = unquoted(value);
                let whole = value.as_f64().filter(|number| number.fract() == 0.0);
                let whole = whole.ok_or_else(|| mistyped(path, "a whole number", &value))?;
                Self::try_from(whole as i128).map_err(|_| Problem::invalid(path, format!("is out of range: {value}.")))
            }

            fn write(self) -> Value {
                self.into()
            }

            fn size(&self) -> Option<(f64, &'static str)> {
                Some((*self as f64, ""))
            }
        }
    )*};
}
integers!(i32, u32, u64, usize);

impl Arg for Value {
    fn kind() -> Kind {
        Kind::Any
    }

    fn read(value: Value, _path: &str) -> Result<Self> {
        Ok(value)
    }

    fn write(self) -> Value {
        self
    }
}

impl<T: Arg> Arg for Option<T> {
    const MAY_BE_ABSENT: bool = true;

    fn kind() -> Kind {
        T::kind()
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        T::read(value, path).map(Some)
    }

    fn write(self) -> Value {
        self.map_or(Value::Null, T::write)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        self.as_ref()?.size()
    }
}

impl<T: Arg> Arg for Vec<T> {
    fn kind() -> Kind {
        Kind::List(Box::new(T::kind()))
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        match unquoted(value) {
            Value::Array(items) => {
                items.into_iter().enumerate().map(|(index, item)| T::read(item, &format!("{path}[{index}]"))).collect()
            }
            // One choice may stand for a list of it.
            one @ Value::String(_) if matches!(T::kind(), Kind::Choice(_)) => Ok(vec![T::read(one, path)?]),
            other => Err(mistyped(path, "a list", &other)),
        }
    }

    fn write(self) -> Value {
        self.into_iter().map(T::write).collect()
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        Some((self.len() as f64, " items"))
    }
}

impl<T: Arg> Arg for BTreeMap<String, T> {
    fn kind() -> Kind {
        Kind::Map(Box::new(T::kind()))
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        let mut map = Self::new();
        for (key, item) in Args::new(value, path)?.values {
            let item = T::read(item, &format!("{path}.{key}"))?;
            map.insert(key, item);
        }
        Ok(map)
    }

    fn write(self) -> Value {
        self.into_iter().map(|(key, item)| (key, item.write())).collect()
    }

    fn size(&self) -> Option<(f64, &'static str)> {
        Some((self.len() as f64, " entries"))
    }
}
