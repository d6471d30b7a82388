//! Parameter descriptions, and the reading and writing of arguments by them.
//!
//! Some MCP clients send numbers, booleans, lists and objects as JSON strings, so those are accepted too.

mod types;

use serde_json::{Map, Value};

pub use self::types::Scalar;
use crate::spelling::nearest;
use crate::{Problem, Result};

#[derive(Clone, Debug)]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Choice(&'static [&'static str]),
    List(Box<Kind>),
    Object(Vec<Param>),
    /// An object with keys of the caller's choosing.
    Map(Box<Kind>),
    Any,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub description: &'static str,
    pub kind: Kind,
    pub required: bool,
    /// Bounds a number's value, a string's characters or a list's items.
    pub range: Option<(f64, f64)>,
    pub default: Option<Value>,
}

/// Strings without a declared range still have a bound.
pub const DEFAULT_MAX_CHARS: f64 = 100_000.0;

/// A field as `fields!` declares it. As data, it takes far less room than code that makes its [`Param`].
#[doc(hidden)]
pub struct Declared {
    /// The Rust name, which goes on the wire in camelCase unless `renamed`.
    pub field: &'static str,
    pub renamed: Option<&'static str>,
    pub doc: &'static str,
    pub range: Option<&'static (f64, f64)>,
    pub default: Option<fn() -> Value>,
    pub kind: fn() -> Kind,
    pub may_be_absent: bool,
}

impl Declared {
    fn name(&self) -> String {
        self.renamed.map_or_else(|| camel_case(self.field.trim_start_matches("r#")), str::to_owned)
    }

    /// What the next of these fields holds if it is left out. A required one is blank.
    pub fn unset<T: Arg>(fields: &mut std::slice::Iter<Self>) -> T {
        let default = fields.next().expect("every field is declared").default;
        default.and_then(|default| T::read(default(), "").ok()).or_else(T::absent).unwrap_or_else(T::blank)
    }

    /// Writes the next of these fields, unless leaving it out says the same.
    pub fn put(fields: &mut std::slice::Iter<Self>, value: Value, args: &mut Map<String, Value>) {
        let field = fields.next().expect("every field is declared");
        if !value.is_null() && field.default.is_none_or(|default| default() != value) {
            args.insert(field.name(), value);
        }
    }

    pub fn params(groups: &[fn() -> Vec<Param>], own: &[Self]) -> Vec<Param> {
        let param = |field: &Self| Param {
            name: field.name(),
            description: field.doc.trim(),
            kind: (field.kind)(),
            required: field.default.is_none() && !field.may_be_absent,
            range: field.range.copied(),
            default: field.default.map(|default| default()),
        };
        groups.iter().flat_map(|params| params()).chain(own.iter().map(param)).collect()
    }
}

fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

/// A type that a parameter can have.
pub trait Arg: Sized {
    /// Whether [`Self::absent`] has a value.
    const MAY_BE_ABSENT: bool = false;

    fn kind() -> Kind;

    /// `path` names the value in an error.
    fn read(value: Value, path: &str) -> Result<Self>;

    /// The reverse of [`Self::read`].
    fn write(self) -> Value;

    /// Stands in for a required argument until it is given.
    fn blank() -> Self {
        let blank = match Self::kind() {
            Kind::String => "".into(),
            Kind::Integer | Kind::Number => 0.into(),
            Kind::Boolean => false.into(),
            Kind::Choice(choices) => choices[0].into(),
            Kind::List(_) => Value::Array(Vec::new()),
            Kind::Object(_) | Kind::Map(_) | Kind::Any => Value::Null,
        };
        Self::read(blank, "").expect("a required parameter has a blank value")
    }

    /// The value when the argument is left out, if it may be.
    fn absent() -> Option<Self> {
        None
    }

    /// What a declared range applies to, and its unit.
    fn size(&self) -> Option<(f64, &'static str)> {
        None
    }
}

/// A set of named parameters.
pub trait Fields: Sized {
    fn params() -> Vec<Param>;
    fn take(args: &mut Args) -> Result<Self>;
    /// The reverse of [`Self::take`].
    fn put(self, args: &mut Map<String, Value>);
}

/// The arguments that have not been read yet.
pub struct Args {
    values: Map<String, Value>,
    prefix: String,
    known: Vec<String>,
}

impl Args {
    /// `path` is empty for a call's own arguments.
    pub fn new(value: Value, path: &str) -> Result<Self> {
        let values = match unquoted(value) {
            Value::Object(values) => values,
            Value::Null => Map::new(),
            other => return Err(mistyped(if path.is_empty() { "arguments" } else { path }, "an object", &other)),
        };
        let prefix = if path.is_empty() { String::new() } else { format!("{path}.") };
        Ok(Self { values, prefix, known: Vec::new() })
    }

    /// Reads the next of these fields.
    #[doc(hidden)]
    #[inline(never)]
    pub fn take<T: Arg>(&mut self, fields: &mut std::slice::Iter<Declared>) -> Result<T> {
        let field = fields.next().expect("every field is declared");
        let (path, given) = self.remove(field);
        let Some(value) = given else { return T::absent().ok_or_else(|| required(&path, field)) };
        let read = T::read(value, &path)?;
        check_range(read.size(), field.range.copied(), &path)?;
        Ok(read)
    }

    /// A field's path, and its value or default.
    fn remove(&mut self, field: &Declared) -> (String, Option<Value>) {
        let name = field.name();
        let given = self.values.shift_remove(&name).filter(|value| !value.is_null());
        let path = format!("{}{name}", self.prefix);
        self.known.push(name);
        (path, given.or_else(|| field.default.map(|default| default())))
    }

    /// Drops an argument that does no harm where it has no meaning.
    pub fn ignore(&mut self, name: &str) {
        self.values.shift_remove(name);
    }

    /// Reads the rest as `T`. A name that is left over is an error: a slip must not change what a call does.
    pub fn finish<T: Fields>(mut self) -> Result<T> {
        let fields = T::take(&mut self);
        self.refuse_unknown(fields.is_err().then_some(T::params))?;
        fields
    }

    /// `unread` gives the parameters of a struct whose reading was cut short.
    #[inline(never)]
    pub fn refuse_unknown(mut self, unread: Option<fn() -> Vec<Param>>) -> Result<()> {
        for Param { name, .. } in unread.into_iter().flat_map(|params| params()) {
            if !self.known.contains(&name) {
                self.known.push(name);
            }
        }
        let Some(name) = self.values.keys().find(|name| !self.known.contains(name)) else { return Ok(()) };
        let advice = match nearest(name, self.known.iter().map(String::as_str)).first() {
            Some(known) => format!("Did you mean `{known}`?"),
            None => format!("Use: {}.", self.known.join(", ")),
        };
        let name: String = name.chars().take(64).collect();
        Err(Problem::invalid(&format!("{}{name}", self.prefix), format!("is not a parameter here. {advice}")))
    }
}

fn required(path: &str, field: &Declared) -> Problem {
    Problem::invalid(path, format!("is required. {}", field.doc.trim()))
}

fn check_range(size: Option<(f64, &str)>, range: Option<(f64, f64)>, path: &str) -> Result<()> {
    let Some((size, unit)) = size else { return Ok(()) };
    match range.or((unit == CHARACTERS).then_some((0.0, DEFAULT_MAX_CHARS))) {
        Some((min, max)) if size < min || size > max => {
            let verb = if unit.is_empty() { "be from" } else { "have" };
            Err(Problem::invalid(path, format!("must {verb} {min} to {max}{unit}, not {size}.")))
        }
        _ => Ok(()),
    }
}

const CHARACTERS: &str = " characters";

/// The value that a JSON string spells, if it spells one.
fn unquoted(value: Value) -> Value {
    match &value {
        Value::String(text) => serde_json::from_str(text).unwrap_or(value),
        _ => value,
    }
}

#[doc(hidden)]
pub fn mistyped(path: &str, wanted: &str, got: &Value) -> Problem {
    let got = match got {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) if text.len() > 40 => "a long string".to_owned(),
        other => other.to_string(),
    };
    Problem::invalid(path, format!("must be {wanted}, not {got}."))
}
