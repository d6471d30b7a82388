//! What outlives the worker and the browser: JSON documents by key.
//!
//! Keys are paths, such as `routine/NAME`, so that a prefix names a collection. Numbers in keys are padded, so that
//! they sort.

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, ready};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tabroost_protocol::{Code, Problem, Result};

/// What the person has deleted lies under `trash/DELETION/ITEM/` and its own key, as it was. So it has its own version.
pub const TRASH: &str = "trash/";

/// Calls start at once, not when first polled, and take effect in their order.
pub trait Store {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>>;
    /// In the order of their keys.
    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>>;
    /// As `list`, with each text's bytes in its place. It is cheap, however large the texts are.
    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>>;
    /// All or nothing, and on disk when it returns.
    fn write(&self, writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Put(String, String),
    Delete(String),
}

impl Write {
    pub fn put(key: impl Into<String>, document: &impl Serialize) -> Self {
        Self::Put(key.into(), serde_json::to_string(document).expect("stored types are plain JSON"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A newer release wrote the data, which is left untouched.
    Newer,
    Full,
    Failed(String),
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Newer => Self::new(
                Code::Unsupported,
                "A newer tabroost stored this data, so it was left untouched. Update tabroost to use it.",
            ),
            Fault::Full => {
                Self::new(Code::LimitExceeded, "The browser has no room to store this. Free some disk space.")
            }
            Fault::Failed(cause) => {
                Self::new(Code::InternalError, format!("The browser's storage failed: {cause}. Call again."))
            }
        }
    }
}

/// Makes a document of version `from`, under a key that starts with `prefix`, into one of the next version.
pub struct Migration {
    pub prefix: &'static str,
    pub from: u32,
    pub apply: fn(&mut Value),
}

/// A format whose version is raised gets its step here.
pub const MIGRATIONS: &[Migration] = &[
    Migration { prefix: "routine", from: 1, apply: keep_dotted_braces },
    // Version 2 only adds fields.
    Migration { prefix: "schedule/", from: 1, apply: |_| {} },
    Migration { prefix: "monitor/", from: 1, apply: |_| {} },
    Migration { prefix: "snapshot/", from: 1, apply: |_| {} },
    Migration {
        prefix: "alert/",
        from: 1,
        apply: |alert| {
            alert["deliveries"] = Some(alert["delivery"].take()).into_iter().filter(Value::is_object).collect()
        },
    },
    // Its lines have only the words that were in sight, so it is compared in that way once more.
    Migration { prefix: "baseline/", from: 1, apply: |baseline| baseline["isPlain"] = true.into() },
];

/// `{{user.name}}` was plain text in a routine of version 1, and is a value in version 2.
fn keep_dotted_braces(routine: &mut Value) {
    fn escape(value: &mut Value) {
        match value {
            Value::String(text) => {
                let (mut done, mut rest) = (String::new(), text.as_str());
                while let Some((before, after)) = rest.split_once("{{") {
                    let inside = after.split_once("}}").map_or("", |(inside, _)| inside.trim());
                    let is_word =
                        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
                    let (braces, length) = match inside.split('.').all(is_word) {
                        _ if after.starts_with("{{") => ("{{{{", 4),
                        true if inside.contains('.') => ("{{{{", 2),
                        true => ("{{", 2),
                        false => ("{", 1),
                    };
                    done.extend([before, braces]);
                    rest = &rest[before.len() + length..];
                }
                *text = done + rest;
            }
            Value::Array(items) => items.iter_mut().for_each(escape),
            Value::Object(fields) => fields.values_mut().for_each(escape),
            _ => {}
        }
    }
    // One that has a loop was written for version 2, whatever it says.
    let steps = routine.get_mut("steps").and_then(Value::as_array_mut);
    steps.filter(|steps| steps.iter().all(|step| step.get("steps").is_none())).into_iter().flatten().for_each(escape);
}

/// Brings a document up to the version `newest`, or refuses one that is above it. One without a version is in the first.
pub fn migrate(key: &str, document: &mut Value, newest: u32, migrations: &[Migration]) -> Result<()> {
    let version = document["version"].as_u64().unwrap_or(1);
    if version > newest.into() {
        return Err(Fault::Newer.into());
    }
    for from in version as u32..newest {
        let step = migrations.iter().find(|step| step.from == from && key.starts_with(step.prefix));
        if let Some(step) = step.filter(|_| document.is_object()) {
            (step.apply)(document);
            document["version"] = (from + 1).into();
        }
    }
    Ok(())
}

/// Reads a stored document, as [`migrate`] leaves it.
pub fn decode<T: DeserializeOwned>(key: &str, text: &str, newest: u32) -> Result<T> {
    let damaged =
        |error| Problem::new(Code::InternalError, format!("The stored {key} is damaged ({error}). Delete it."));
    let mut document = serde_json::from_str(text).map_err(damaged)?;
    migrate(key, &mut document, newest, MIGRATIONS)?;
    serde_json::from_value(document).map_err(damaged)
}

impl dyn Store {
    /// `newest` is as for [`decode`].
    pub async fn load<T: DeserializeOwned>(&self, key: &str, newest: u32) -> Result<Option<T>> {
        self.get(key).await?.map(|text| decode(key, &text, newest)).transpose()
    }

    /// Replaces a document, unless a newer release stored it.
    pub async fn replace(&self, key: &str, newest: u32, write: Write) -> Result<()> {
        match self.load::<Value>(key, newest).await {
            Err(problem) if problem.code == Code::Unsupported => Err(problem),
            _ => Ok(self.write(vec![write]).await?),
        }
    }

    /// Leaves out what cannot be read, so that one damaged document does not hide the rest.
    pub async fn load_all<T: DeserializeOwned>(&self, prefix: &str, newest: u32) -> Result<Vec<T>> {
        Ok(self.list(prefix).await?.iter().filter_map(|(key, text)| decode(key, text, newest).ok()).collect())
    }

    /// The writes that delete everything under a prefix.
    pub async fn deletions(&self, prefix: &str) -> Result<Vec<Write>> {
        Ok(self.sizes(prefix).await?.into_iter().map(|(key, _)| Write::Delete(key)).collect())
    }
}

/// A store that lasts as long as the value does, for tests.
#[derive(Default)]
pub struct Memory(RefCell<BTreeMap<String, String>>);

impl Store for Memory {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>> {
        ready(Ok(self.0.borrow().get(key).cloned())).boxed_local()
    }

    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>> {
        let entries = self.0.borrow();
        let under = entries.iter().filter(|(key, _)| key.starts_with(prefix));
        ready(Ok(under.map(|(key, text)| (key.clone(), text.clone())).collect())).boxed_local()
    }

    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>> {
        let measure = |(key, text): (String, String)| (key, text.len());
        self.list(prefix).map(move |entries| Ok(entries?.into_iter().map(measure).collect())).boxed_local()
    }

    fn write(&self, writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>> {
        let mut entries = self.0.borrow_mut();
        for write in writes {
            match write {
                Write::Put(key, text) => entries.insert(key, text),
                Write::Delete(key) => entries.remove(&key),
            };
        }
        ready(Ok(())).boxed_local()
    }
}
