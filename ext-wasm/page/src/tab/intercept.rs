//! Interception rules, and what they make of a request.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_base::text::{first_sentence, matches_glob, quoted};
use tabroost_cdp::fetch;
use tabroost_chrome::debugger::RawCall;
use tabroost_protocol::commands::traffic::{Headers, InterceptRule, RuleAction};
use tabroost_protocol::{Code, Problem, Result};

const MOST_RULES: usize = 200;
/// Chrome sets these itself, and fails a request in which they were changed.
const BROWSER_HEADERS: [&str; 8] =
    ["host", "content-length", "trailer", "te", "upgrade", "keep-alive", "transfer-encoding", "connection"];

pub type HeaderList = Vec<(String, String)>;

/// Reads the argument `field` as headers that HTTP can carry.
pub fn headers(field: &str, given: Option<Headers>) -> Result<HeaderList> {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    let check = |(name, value): (String, tabroost_protocol::args::Scalar)| {
        let fault = if name.is_empty() || name.len() > 200 || !name.bytes().all(is_token) {
            "is no header name"
        } else if value.0.len() > 20_000 || value.0.contains(['\r', '\n', '\0']) {
            "must have a value of one line and at most 20,000 bytes"
        } else {
            return Ok((name, value.0));
        };
        Err(Problem::invalid(field, format!("has {}, which {fault}.", quoted(&name, 60))))
    };
    given.into_iter().flatten().map(check).collect()
}

/// As [`headers`], for those of a request.
pub fn request_headers(field: &str, given: Option<Headers>) -> Result<HeaderList> {
    let headers = headers(field, given)?;
    match headers.iter().find(|(name, _)| BROWSER_HEADERS.contains(&name.to_lowercase().as_str())) {
        Some((name, _)) => Err(Problem::invalid(field, format!("has {name}, which only the browser may set."))),
        None => Ok(headers),
    }
}

/// The protocol's object of headers with `changes` made. An empty value removes a header.
pub fn merged(original: &Map<String, Value>, changes: &HeaderList) -> HeaderList {
    let kept = original.iter().filter(|(name, _)| find(changes, name).is_none());
    let kept = kept.map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().to_owned()));
    kept.chain(changes.iter().filter(|(_, value)| !value.is_empty()).cloned()).collect()
}

pub fn find<'a>(headers: &'a HeaderList, name: &str) -> Option<&'a str> {
    headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

pub fn as_entries(headers: &HeaderList) -> Vec<fetch::HeaderEntry> {
    headers.iter().cloned().map(|(name, value)| fetch::HeaderEntry { name, value }).collect()
}

#[derive(Clone, Serialize, Deserialize)]
struct Rule {
    id: String,
    glob: String,
    method: Option<String>,
    /// `block`, `modify` or `mock`.
    action: String,
    headers: HeaderList,
    status: u32,
    body: String,
    hits: u32,
    refusal: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rules {
    list: Vec<Rule>,
    added: u32,
}

/// The call that answers a paused request, and the rule that chose it.
pub struct FetchAction {
    pub call: RawCall,
    pub rule: Option<String>,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// No rules, and no id is given again.
    pub fn emptied(&self) -> Self {
        Self { list: Vec::new(), added: self.added }
    }

    /// Puts the rules first, in their order, and gives their ids. `field` names the headers of each in an error.
    pub fn add(&mut self, rules: Vec<InterceptRule>, field: &dyn Fn(usize, &str) -> String) -> Result<Vec<String>> {
        let mut new = Vec::new();
        for (at, rule) in rules.into_iter().enumerate() {
            let (status, body, mock_headers) =
                rule.mock_response.map_or((200, String::new(), None), |mock| (mock.status, mock.body, mock.headers));
            let headers = match rule.action {
                RuleAction::Modify if rule.modify_headers.is_none() => {
                    return Err(Problem::invalid(&field(at, "modifyHeaders"), "is required to modify a request."));
                }
                RuleAction::Modify => request_headers(&field(at, "modifyHeaders"), rule.modify_headers)?,
                _ => headers(&field(at, "mockResponse.headers"), mock_headers)?,
            };
            let glob = match rule.url_pattern {
                whole if whole.contains('*') || whole.contains("://") => whole,
                part => format!("*{part}*"),
            };
            let (id, action) = (format!("r{}", self.added as usize + at + 1), rule.action.as_str().to_owned());
            let method = rule.method.map(|method| method.as_str().to_owned());
            new.push(Rule { id, glob, method, action, headers, status, body, hits: 0, refusal: None });
        }
        if self.list.len() + new.len() > MOST_RULES {
            return Err(Problem::new(Code::LimitExceeded, format!("A tab may have {MOST_RULES} rules. Remove some.")));
        }
        self.added += new.len() as u32;
        let ids = new.iter().map(|rule| rule.id.clone()).collect();
        self.list.splice(..0, new);
        Ok(ids)
    }

    pub fn remove(&mut self, id: &str) -> Result<()> {
        let missing = || Problem::new(Code::NotFound, "This tab has no rule with that id. See the action list.");
        let at = self.list.iter().position(|rule| rule.id == id).ok_or_else(missing)?;
        self.list.remove(at);
        Ok(())
    }

    /// In Chrome's notation, in which `?` is a wildcard too.
    pub(crate) fn globs(&self) -> impl Iterator<Item = String> {
        self.list.iter().map(|rule| rule.glob.replace('\\', "\\\\").replace('?', "\\?"))
    }

    pub fn describe(&self) -> Vec<Value> {
        let describe = |rule: &Rule| {
            let mut row = json!({ "id": rule.id, "urlPattern": rule.glob, "action": rule.action, "hits": rule.hits });
            rule.method.iter().for_each(|method| row["method"] = method.as_str().into());
            rule.refusal.iter().for_each(|refusal| row["failed"] = refusal.as_str().into());
            row
        };
        self.list.iter().map(describe).collect()
    }

    pub(crate) fn note_refusal(&mut self, id: Option<String>, refusal: &Problem) {
        for rule in self.list.iter_mut().filter(|rule| Some(&rule.id) == id.as_ref()) {
            rule.refusal = Some(first_sentence(&refusal.message).to_owned());
        }
    }

    pub fn answer(&mut self, paused: &fetch::RequestPaused) -> FetchAction {
        let (request, request_id) = (&paused.request, paused.request_id.clone());
        let sent = merged(&request.headers, &Vec::new());
        let announced = find(&sent, "access-control-request-method").filter(|_| request.method == "OPTIONS");
        let method = announced.unwrap_or(&request.method);
        let fits = |rule: &&mut Rule| {
            rule.method.as_ref().is_none_or(|only| only == method) && matches_glob(&rule.glob, &request.url)
        };
        let rule = self.list.iter_mut().find(fits).filter(|rule| announced.is_none() || rule.action != "modify");
        let Some(rule) = rule else {
            let call = RawCall::of(fetch::ContinueRequest { request_id, method: None, headers: None });
            return FetchAction { call, rule: None };
        };
        rule.hits += u32::from(announced.is_none() || rule.action == "block");
        let call = match rule.action.as_str() {
            "block" => RawCall::of(fetch::FailRequest { request_id, error_reason: "BlockedByClient".to_owned() }),
            "modify" => {
                let headers = Some(as_entries(&merged(&request.headers, &rule.headers)));
                RawCall::of(fetch::ContinueRequest { request_id, method: None, headers })
            }
            _ => RawCall::of(mocked(request_id, rule, &sent, announced)),
        };
        FetchAction { call, rule: Some(rule.id.clone()) }
    }
}

/// A page may read a mock of another origin, so a preflight, which `announced` a method, is allowed too.
fn mocked(request_id: String, rule: &Rule, sent: &HeaderList, announced: Option<&str>) -> fetch::FulfillRequest {
    let (status, body) = if announced.is_some() { (204, "") } else { (rule.status, rule.body.as_str()) };
    let kind = match body.trim_start().bytes().next() {
        Some(b'{' | b'[') => "application/json",
        Some(b'<') => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    let origin = find(sent, "origin");
    let usual = [
        ("Content-Type", Some(kind)),
        ("Access-Control-Allow-Origin", origin),
        ("Access-Control-Allow-Credentials", origin.map(|_| "true")),
        ("Access-Control-Allow-Methods", announced),
        ("Access-Control-Allow-Headers", find(sent, "access-control-request-headers")),
    ];
    let usual = usual.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into()))).collect();
    let headers = as_entries(&merged(&usual, &rule.headers));
    // Chrome refuses a status that it has no phrase for.
    let phrase = if status == 200 { "OK" } else { "Mocked" };
    fetch::FulfillRequest {
        request_id,
        response_code: status.into(),
        response_phrase: Some(phrase.to_owned()),
        response_headers: Some(headers),
        body: Some(BASE64_STANDARD.encode(body)),
    }
}
