//! The values that a routine's steps can name: its parameters, today's date, and what earlier steps read.

use serde_json::{Map, Value};
use tabroost_base::text::{listed, shorten};
use tabroost_protocol::parameters::fold;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use crate::routine::{Routine, Step};
use crate::steps::action::Action;
use crate::steps::template::{self, Piece, Values};

pub(super) struct Scope<'a> {
    pub routine: &'a Routine,
    pub defaults: Values,
    /// The parameters, and the text of each other name that a step has used.
    values: Values,
    /// The latest of each output, and the items of the loops that are going.
    pub read: Map<String, Value>,
    /// What the run returns.
    pub outputs: Map<String, Value>,
    today: String,
}

fn unusable(name: &str, complaint: &str) -> Problem {
    Problem::new(Code::NotFound, format!("{} {complaint}", template::placeholder(name)))
}

/// It stays one value inside quotes, and can be no more than a word or a number outside them.
fn in_script(text: &str) -> String {
    if text.parse::<f64>().is_ok_and(f64::is_finite) {
        return text.to_owned();
    }
    let spell = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric) {
        Some(plain) => plain.to_string(),
        None => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(spell).collect()
}

fn in_address(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

impl<'a> Scope<'a> {
    pub fn new(routine: &'a Routine, values: Values, today: String) -> Self {
        Self { routine, defaults: routine.defaults(), values, read: Map::new(), outputs: Map::new(), today }
    }

    pub fn keep(&mut self, name: String, value: Value) {
        self.read.insert(name.clone(), value.clone());
        self.outputs.insert(name, value);
    }

    /// A field is named without regard to case and punctuation, and a list's `count` is its length.
    pub fn find(&self, name: &str) -> Result<Value> {
        let head = template::head(name);
        let given = self.routine.param(head).and_then(|_| self.values.get(head)).map(|text| Value::from(text.as_str()));
        let today = Value::from(self.today.as_str());
        let found = given.as_ref().or_else(|| self.read.get(head)).or((head == template::TODAY).then_some(&today));
        let mut found = found
            .ok_or_else(|| unusable(name, "has no value, as the step that reads it has not run. Run from there."))?;
        for field in name.split('.').skip(1) {
            found = match found {
                Value::Array(items) if field == "count" => return Ok(items.len().into()),
                Value::Object(fields) => {
                    let mut alike = fields.iter().filter(|(key, _)| fold(key) == fold(field)).map(|(_, value)| value);
                    let only = alike.next().filter(|_| alike.next().is_none());
                    fields.get(field).or(only).ok_or_else(|| {
                        let names: Vec<_> = fields.keys().map(|key| shorten(key, 40)).collect();
                        unusable(name, &format!("names no field. There are: {}.", listed(&names, 20, ", ")))
                    })?
                }
                _ => return Err(unusable(name, "names a field of something that has none.")),
            };
        }
        Ok(found.clone())
    }

    fn text_of(&self, name: &str) -> Result<String> {
        match self.find(name)? {
            // Or a page could have a stored secret typed wherever its text is copied to.
            Value::String(text) if first_placeholder(&text).is_some() && self.routine.param(name).is_none() => {
                Err(unusable(name, "was read from a page, and names a stored secret, so it was not used.")
                    .with_code(Code::PolicyDenied))
            }
            Value::String(text) => Ok(text),
            Value::Array(_) => Err(unusable(name, "is a list. Go through it with for_each.")),
            Value::Object(_) => Err(unusable(name, &format!("has fields. Name one, as in {{{{{name}.name}}}}."))),
            Value::Null => Err(unusable(name, "is null.")),
            other => Ok(other.to_string()),
        }
    }

    /// The values for one step. It fails rather than leave a name blank. What was read stays text in a script and in an
    /// address. `private` is what was copied and stays out of the outputs.
    pub fn bind(&mut self, step: &Step, next: Option<&Step>, private: &Values) -> Result<Values> {
        let text_of = |scope: &Self, name: &str| match private.get(name).filter(|_| scope.routine.param(name).is_none())
        {
            Some(text) => Ok(text.clone()),
            None => scope.text_of(name),
        };
        // A hover looks ahead for the next step's element.
        for name in next.into_iter().flat_map(Step::params) {
            let text = text_of(self, &name).ok();
            self.values.extend(text.map(|text| (name, text)));
        }
        for name in step.params() {
            let text = text_of(self, &name)?;
            self.values.insert(name, text);
        }
        let (text, is_script) = match &step.action {
            Action::Evaluate { expression, .. } => (expression.as_str(), true),
            Action::Navigate { url } => (url.as_str(), false),
            _ => ("", false),
        };
        let (mut values, mut before) = (self.values.clone(), String::new());
        for piece in template::pieces(text) {
            match piece {
                Piece::Text(text) => before += text,
                Piece::Param(name) if self.routine.param(name).is_some() => {}
                Piece::Param(name) if is_script => drop(values.insert(name.to_owned(), in_script(&self.values[name]))),
                Piece::Param(name) if template::is_in_address(&before) => {
                    values.insert(name.to_owned(), in_address(&self.values[name]));
                }
                Piece::Param(_) => {}
            }
        }
        Ok(values)
    }
}
