//! Finds the authentication scheme of a recorded request, from its header names.

use serde_json::{Map, Value, json};
use tabroost_base::text::snake_case;
use tabroost_privacy::redact::Secrecy;
use url::Url;

use crate::recording::run::Request;

pub(crate) fn is_credential(name: &str) -> bool {
    !matches!(Secrecy::of_parameter(name), Secrecy::Unknown | Secrecy::Public)
}

fn api_key(place: &str, name: &str) -> (String, Value) {
    let key: String = snake_case(name).chars().filter(char::is_ascii).collect();
    (format!("{place}_{key}"), json!({ "type": "apiKey", "in": place, "name": name }))
}

fn authorization(value: &str) -> (String, Value) {
    match value.split(' ').next().unwrap_or_default().to_lowercase().as_str() {
        scheme @ ("bearer" | "basic" | "digest" | "negotiate") => {
            (format!("{scheme}Auth"), json!({ "type": "http", "scheme": scheme }))
        }
        _ => api_key("header", "Authorization"),
    }
}

/// The security schemes that the request used, by their keys.
pub(crate) fn schemes(request: &Request, url: &Url) -> Map<String, Value> {
    let mut schemes = Map::new();
    for (name, value) in &request.request_headers {
        let value = value.as_str().unwrap_or_default();
        match name.to_lowercase().as_str() {
            "authorization" => schemes.extend([authorization(value)]),
            "cookie" => {
                let names = value.split(';').filter_map(|cookie| Some(cookie.split_once('=')?.0.trim()));
                schemes.extend(names.filter(|name| is_credential(name)).map(|name| api_key("cookie", name)));
            }
            _ if is_credential(name) => schemes.extend([api_key("header", name)]),
            _ => {}
        }
    }
    schemes.extend(url.query_pairs().filter(|(name, _)| is_credential(name)).map(|(name, _)| api_key("query", &name)));
    schemes
}
