//! The methods of `crawlio`, a client of the separate Crawlio app, as HTTP requests.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::args::mistyped;
use crate::{Problem, Result};

/// The name under which the action policy governs all of them.
pub const POLICY_NAME: &str = "crawlio_api";

const FORBIDDEN: &str =
    "// api.crawlio.app grounding classification classify rerank repair perception judgment cortex model inference";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    pub body: Option<Value>,
    pub timeout_ms: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Endpoint {
    pub name: &'static str,
    pub method: &'static str,
    pub path: &'static str,
    /// As TypeScript members, with commas between them.
    pub params: &'static str,
    pub description: &'static str,
}

pub fn endpoints() -> impl Iterator<Item = Endpoint> {
    include_str!("crawlio.txt").lines().map(|line| {
        let mut fields = line.split('|').map(str::trim);
        let [name, method, path, params, description] = std::array::from_fn(|_| fields.next().unwrap_or_default());
        Endpoint { name, method, path, params, description }
    })
}

impl Endpoint {
    /// Each parameter's name, type and whether it is required.
    fn members(&self) -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        let members = self.params.split(", ").filter_map(|member| member.split_once(": "));
        members.map(|(name, kind)| (name.trim_end_matches('?'), kind, !name.ends_with('?')))
    }

    pub fn signature(&self) -> String {
        let optional = if self.members().any(|(_, _, required)| required) { "" } else { "?" };
        format!("{}(params{optional}: {{{}}}): Promise<Reply>", self.name, self.params)
    }

    pub fn schema(&self) -> Value {
        let schema = |kind: &str| match kind {
            "unknown" => json!({}),
            _ => json!({ "type": if kind.ends_with("[]") { "array" } else { kind } }),
        };
        let properties: Map<_, _> = self.members().map(|(name, kind, _)| (name.to_owned(), schema(kind))).collect();
        let required: Vec<_> = self.members().filter(|member| member.2).map(|member| member.0).collect();
        json!({ "type": "object", "properties": properties, "required": required })
    }

    fn request(&self, params: Value) -> Result<Request> {
        let mut params = object(params)?;
        if let Some((name, ..)) = self.members().find(|(name, _, required)| *required && !params.contains_key(*name)) {
            return Err(Problem::invalid(name, "is required."));
        }
        let mut path = self.path.to_owned();
        if path.contains("{id}") {
            path = path.replace("{id}", &encoded(&params.shift_remove("id").unwrap_or_default()));
        }
        match self.method {
            "GET" | "DELETE" => Request::new(self.method, with_query(&path, params.into())?, None),
            _ => Request::new(self.method, path, Some(params.into())),
        }
    }
}

fn object(params: Value) -> Result<Map<String, Value>> {
    match params {
        Value::Null => Ok(Map::new()),
        Value::Object(params) => Ok(params.into_iter().filter(|(_, value)| !value.is_null()).collect()),
        other => Err(mistyped("params", "an object", &other)),
    }
}

fn encoded(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
    text.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

fn with_query(path: &str, params: Value) -> Result<String> {
    let add = |path: String, (name, value): (String, Value)| {
        format!("{path}{}{}={}", if path.contains('?') { '&' } else { '?' }, encoded(&name.into()), encoded(&value))
    };
    Ok(object(params)?.into_iter().fold(path.to_owned(), add))
}

impl Request {
    pub fn new(method: &str, path: String, body: Option<Value>) -> Result<Self> {
        let method = method.to_uppercase();
        if !["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&method.as_str()) {
            return Err(Problem::invalid("method", "must be GET, POST, PUT, PATCH or DELETE."));
        }
        if !path.starts_with('/') || !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Problem::invalid("path", "must start with / and be percent-encoded, such as /status."));
        }
        let route = path.split('?').next().unwrap_or_default().to_lowercase();
        if let Some(word) = FORBIDDEN.split(' ').find(|word| route.contains(word)) {
            return Err(Problem::invalid("path", format!("may not hold {word:?}.")));
        }
        Ok(Self { method, path, body, timeout_ms: 30_000 })
    }

    /// What a call of `crawlio.NAME(...args)` sends.
    pub fn of(name: &str, args: Vec<Value>) -> Result<Self> {
        let mut args = args.into_iter();
        let [first, second, third] = std::array::from_fn(|_| args.next().unwrap_or_default());
        let text = |field: &str, value: &Value| {
            value.as_str().map(str::to_owned).ok_or_else(|| mistyped(field, "a string", value))
        };
        let get = |path: &str, params: Value| Self::new("GET", with_query(path, params)?, None);
        match name {
            "api" => {
                Self::new(&text("method", &first)?, text("path", &second)?, Some(third).filter(|it| !it.is_null()))
            }
            "getStatus" => get("/status", json!({ "since": first })),
            "getEnrichment" => get("/enrichment", json!({ "url": first })),
            "getCrawledURLs" => get("/crawled-urls", first),
            "startCrawl" => Self::new("POST", "/start".to_owned(), Some(json!({ "url": text("url", &first)? }))),
            "postEnrichment" => {
                let mut body = object(second)?;
                body.insert("url".to_owned(), text("url", &first)?.into());
                Ok(Self { timeout_ms: 1500, ..Self::new("POST", "/enrichment/bundle".to_owned(), Some(body.into()))? })
            }
            _ => {
                let unknown =
                    || Problem::invalid(&format!("crawlio.{name}"), "is not a method. Use search to find one.");
                endpoints().find(|endpoint| endpoint.name == name).ok_or_else(unknown)?.request(first)
            }
        }
    }
}
