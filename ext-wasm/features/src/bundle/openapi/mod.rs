//! An OpenAPI 3.1 draft of the calls that a run saw.

mod auth;
pub mod paths;
pub mod schema;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use tabroost_base::text::counted;
use tabroost_page::capture::network::header;
use url::Url;

use super::files::response_text;
use crate::recording::run::{Request, Run, is_write};

const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const ASSET_TYPES: [&str; 7] = ["image/", "font/", "audio/", "video/", "text/css", "javascript", "wasm"];
const ASSET_ENDINGS: &str = "js mjs css map wasm png jpg jpeg gif webp avif svg ico woff woff2 ttf otf webmanifest";

struct Call<'a> {
    request: &'a Request,
    url: Url,
    path_values: Vec<(String, String)>,
}

pub fn describe(run: &Run) -> Value {
    let target = Url::parse(&run.head.target_url).ok();
    let server = target.as_ref().map_or_else(|| "/".to_owned(), origin);
    let (mut paths, mut schemes, mut names) = (json!({}), Map::new(), BTreeSet::new());
    for ((path, method), calls) in group(api_calls(run, target.as_ref())) {
        let stem = Some(paths::pascal_case(&path)).filter(|stem| !stem.is_empty());
        let stem = format!("{method}{}", stem.as_deref().unwrap_or("Root"));
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(|name| names.insert(name.clone()));

        let mut operation = json!({
            "operationId": name,
            "description": format!("Inferred from {}.", counted(calls.len(), "call")),
            "parameters": parameters(&calls),
            "requestBody": request_body(&calls),
            "responses": responses(&calls),
            "security": security(&calls, &mut schemes),
        });
        let origins: BTreeSet<_> = calls.iter().map(|call| origin(&call.url)).collect();
        if origins.iter().any(|origin| *origin != server) {
            operation["servers"] = origins.iter().map(|url| json!({ "url": url })).collect();
        }
        let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        operation.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_blank(value)));
        paths[&path][&method] = operation;
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": format!("API of {server}"), "version": "0.0.0", "description": "A draft, from the calls of one recording." },
        "servers": [{ "url": server }],
        "paths": paths,
        "components": { "securitySchemes": schemes },
        "x-crawlio-draft": true,
        "x-crawlio-source-bundle": run.head.id,
    })
}

fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn is_json(mime_type: &str) -> bool {
    mime_type.ends_with("json")
}

/// The last two labels of a domain, which its API's host is likely to share.
fn site(url: &Url) -> Vec<&str> {
    let host = url.host_str().unwrap_or_default();
    host.rsplit('.').take(if url.domain().is_some() { 2 } else { 4 }).collect()
}

/// Data requests and form posts: the site's own, and those elsewhere that answered a step with JSON.
fn api_calls<'a>(run: &'a Run, target: Option<&Url>) -> Vec<Call<'a>> {
    let caused: BTreeSet<_> = run.steps.iter().flat_map(|step| &step.effects.requests).map(|one| one.request).collect();
    let call = |(index, request): (usize, &'a Request)| {
        let url = Url::parse(&request.url).ok().filter(|url| url.scheme().starts_with("http"))?;
        let is_data = match request.resource_type.as_str() {
            "Fetch" | "XHR" | "EventSource" => true,
            "Document" => is_write(&request.method) || is_json(&request.mime_type),
            _ => false,
        };
        let ending = url.path().rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_asset = !is_write(&request.method)
            && (ASSET_TYPES.iter().any(|kind| request.mime_type.contains(kind))
                || ASSET_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending)));
        let is_relevant = target.is_some_and(|target| site(target) == site(&url))
            || caused.contains(&index) && is_json(&request.mime_type);
        let is_answered = (100..600).contains(&request.status) && METHODS.contains(&request.method.as_str());
        (is_data && !is_asset && is_relevant && is_answered).then_some(Call { request, url, path_values: Vec::new() })
    };
    run.requests.iter().enumerate().filter_map(call).collect()
}

/// By path template and method.
fn group(calls: Vec<Call>) -> BTreeMap<(String, String), Vec<Call>> {
    let mut ids = BTreeSet::new();
    let bodies = calls.iter().filter_map(|call| serde_json::from_str(response_text(call.request)?).ok());
    bodies.for_each(|body| paths::collect_ids(&body, &mut ids));
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for call in calls {
        let (path, path_values) = paths::template(call.url.path(), &ids);
        groups.entry((path, call.request.method.to_lowercase())).or_default().push(Call { path_values, ..call });
    }
    groups
}

fn infer(samples: &[Value]) -> Value {
    schema::infer(&samples.iter().collect::<Vec<_>>())
}

/// Texts that are not all numbers, or all booleans, are texts.
fn infer_scalars(texts: &[String]) -> Value {
    let typed = infer(&texts.iter().map(|text| schema::scalar(text)).collect::<Vec<_>>());
    if typed["type"].is_array() { json!({ "type": "string" }) } else { typed }
}

fn parameters(calls: &[Call]) -> Value {
    let in_path = calls[0].path_values.iter().enumerate().map(|(at, (name, _))| {
        let values: Vec<_> = calls.iter().map(|call| call.path_values[at].1.clone()).collect();
        json!({ "name": name, "in": "path", "required": true, "schema": infer_scalars(&values) })
    });
    let mut queries = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in calls.iter().flat_map(|call| call.url.query_pairs()) {
        queries.entry(name).or_default().push(value.into_owned());
    }
    queries.retain(|name, _| !name.is_empty() && !auth::is_credential(name));
    let in_query = queries.iter().map(|(name, values)| {
        let repeats = |call: &Call| call.url.query_pairs().filter(|(other, _)| other == name).count() > 1;
        let schema = infer_scalars(values);
        let schema = if calls.iter().any(repeats) { json!({ "type": "array", "items": schema }) } else { schema };
        json!({ "name": name, "in": "query", "required": false, "schema": schema })
    });
    in_path.chain(in_query).collect()
}

/// A body as a value. `None` if it was not kept, or was cut.
fn sample(mime_type: &str, body: Option<&str>) -> Option<Value> {
    let field = |name: &str| (name.to_owned(), "");
    match mime_type {
        _ if is_json(mime_type) => serde_json::from_str(body?).ok(),
        "application/x-www-form-urlencoded" => {
            Some(url::form_urlencoded::parse(body?.as_bytes()).map(|(name, _)| field(&name)).collect())
        }
        "multipart/form-data" => Some(
            body?.split("form-data; name=\"").skip(1).filter_map(|part| part.split('"').next()).map(field).collect(),
        ),
        _ => Some("".into()),
    }
}

fn content<'a>(bodies: impl Iterator<Item = (String, Option<&'a str>)>) -> Value {
    let mut samples = BTreeMap::<_, Vec<_>>::new();
    for (mime_type, body) in bodies {
        let sample = sample(&mime_type, body);
        samples.entry(mime_type).or_default().extend(sample);
    }
    samples.iter().map(|(mime_type, samples)| (mime_type, json!({ "schema": infer(samples) }))).collect()
}

fn request_type(request: &Request, body: &str) -> String {
    let stated = header(&request.request_headers, "content-type").split(';').next().filter(|kind| !kind.is_empty());
    let guess = if body.starts_with(['{', '[']) { "application/json" } else { "text/plain" };
    stated.unwrap_or(guess).trim().to_lowercase()
}

fn request_body(calls: &[Call]) -> Option<Value> {
    let requests = calls.iter().map(|call| call.request).filter(|request| is_write(&request.method));
    let sent: Vec<_> = requests
        .filter_map(|request| request.request_body.as_deref().map(|body| (request_type(request, body), Some(body))))
        .collect();
    (!sent.is_empty()).then(|| json!({ "required": sent.len() == calls.len(), "content": content(sent.into_iter()) }))
}

fn responses(calls: &[Call]) -> Value {
    let statuses: BTreeSet<_> = calls.iter().map(|call| call.request.status).collect();
    let respond = |status: u32| {
        let meaning =
            ["Information", "Success", "Redirection", "Client error", "Server error"][status as usize / 100 - 1];
        let mut response = json!({ "description": meaning });
        let answers = calls.iter().map(|call| call.request).filter(|request| request.status == status);
        let mut typed = answers.filter(|request| !request.mime_type.is_empty()).peekable();
        if typed.peek().is_some() && status != 204 && status / 100 != 3 {
            response["content"] = content(typed.map(|request| (request.mime_type.clone(), response_text(request))));
        }
        (status.to_string(), response)
    };
    statuses.into_iter().map(respond).collect()
}

/// Each set of credentials with which a call went through. Adds their schemes to `schemes`.
fn security(calls: &[Call], schemes: &mut Map<String, Value>) -> Vec<Value> {
    let mut ways = Vec::new();
    for call in calls.iter().filter(|call| !matches!(call.request.status, 401 | 403)) {
        let used = auth::schemes(call.request, &call.url);
        let way: Value = used.keys().map(|key| (key, json!([]))).collect();
        schemes.extend(used);
        if !ways.contains(&way) {
            ways.push(way);
        }
    }
    if ways == [json!({})] { Vec::new() } else { ways }
}
