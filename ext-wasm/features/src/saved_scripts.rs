//! Scripts of either kind, and their store.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_base::text::iso;
use tabroost_protocol::{Code, Problem, Result};

use crate::acrawl::Flow;

pub(crate) const PREFIX: &str = "script/";
pub const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 20;

pub enum Script {
    JavaScript(String),
    Json(Flow),
}

impl Script {
    /// Gives the script as it is to be stored, too.
    pub fn read(given: Value) -> Result<(Self, Value)> {
        if given.to_string().len() > MAX_BYTES {
            return Err(Problem::invalid("script", "is over 1 MiB. Split it."));
        }
        let given = match given.as_str().map(|text| text.trim_start_matches('\u{feff}').trim()) {
            Some("") => return Err(Problem::invalid("script", "is empty.")),
            Some(text) if text.starts_with('{') && text.contains("\"steps\"") => serde_json::from_str(text)
                .map_err(|error| Problem::invalid("script", format!("is not JSON: {error}.")))?,
            _ => given,
        };
        match given.as_str().or(given["code"].as_str()) {
            Some(code) => Ok((Self::JavaScript(code.to_owned()), code.into())),
            None => Ok((Self::Json(Flow::parse(&given)?), given)),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    version: u32,
    pub name: String,
    saved_at: String,
    pub script: Value,
}

impl Saved {
    pub fn summary(&self) -> Value {
        let kind = if self.script.is_string() { "javascript" } else { "json" };
        json!({ "name": self.name, "kind": kind, "savedAt": self.saved_at, "bytes": self.script.to_string().len() })
    }
}

pub async fn save(ports: &Ports, field: &str, name: &str, script: Value) -> Result<Saved> {
    if !name.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter)) || name.starts_with('.') {
        return Err(Problem::invalid(field, "may hold only letters, digits, _ . and -, and cannot start with a dot."));
    }
    let saved = Saved { version: VERSION, name: name.to_owned(), saved_at: iso(ports.now()), script };
    let key = format!("{PREFIX}{name}");
    ports.store.replace(&key, VERSION, Write::put(&key, &saved)).await?;
    Ok(saved)
}

pub async fn load(ports: &Ports, name: &str) -> Result<Saved> {
    let saved = ports.store.load(&format!("{PREFIX}{name}"), VERSION).await?;
    saved.ok_or_else(|| Problem::new(Code::NotFound, format!("No script is called {name:?}. See list_scripts.")))
}

pub async fn all(ports: &Ports) -> Result<Vec<Saved>> {
    ports.store.load_all(PREFIX, VERSION).await
}

pub async fn delete(ports: &Ports, name: &str) -> Result<()> {
    load(ports, name).await?;
    Ok(ports.store.write(vec![Write::Delete(format!("{PREFIX}{name}"))]).await?)
}
