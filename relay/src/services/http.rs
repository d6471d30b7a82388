//! Webhooks and web APIs. A request carries no cookie, and follows no redirect.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use tabroost_protocol::host_request::{CruxAnswer, Posted};
use tabroost_protocol::{Code, Problem, Result, VERSION};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

const TIMEOUT: Duration = Duration::from_secs(15);
const REFUSAL_BYTES: u64 = 2000;

const CRUX_URL: &str = "https://chromeuxreport.googleapis.com/v1/records:queryRecord";

/// For requests to `url`. It trusts the system's authorities, among which a company has its own.
pub fn agent(url: &str) -> Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder().tls_config(tls.build()).proxy(super::proxy::of(url));
    let config = config.timeout_global(Some(TIMEOUT)).http_status_as_error(false).max_redirects(0);
    config.user_agent(format!("tabroost/{VERSION}")).build().new_agent()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn crux_url() -> String {
    variable("TABROOST_CRUX_URL").unwrap_or_else(|| CRUX_URL.to_owned())
}

pub fn crux(key: Option<String>, query: &Value) -> Result<CruxAnswer> {
    let key = key.or_else(|| variable("CRUX_API_KEY")).ok_or_else(|| {
        Problem::new(Code::PermissionDenied, "There is no API key. Set CRUX_API_KEY for tabroost, or give api_key.")
    })?;
    let request = agent(&crux_url()).post(crux_url()).query("key", &key);
    let answer = request.content_type("application/json").send(query.to_string()).and_then(|mut response| {
        let body: Value = serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap_or_default();
        Ok(CruxAnswer { status: response.status().as_u16(), body })
    });
    answer.map_err(|error| Problem::new(Code::Disconnected, format!("The CrUX API could not be reached: {error}.")))
}

pub fn post_json(url: &str, headers: &[(String, String)], body: &Value) -> Result<Posted> {
    let request = headers.iter().fold(agent(url).post(url), |request, (name, value)| request.header(name, value));
    let response = request.content_type("application/json").send(body.to_string());
    let mut response = response
        .map_err(|error| Problem::new(Code::Disconnected, format!("The webhook could not be reached: {error}.")))?;
    let mut said = Vec::new();
    if !response.status().is_success() {
        drop(response.body_mut().as_reader().take(REFUSAL_BYTES).read_to_end(&mut said));
    }
    let said = String::from_utf8_lossy(&said).into_owned();
    Ok(Posted { status: response.status().as_u16(), retry_after_seconds: retry_after(&response), said })
}

pub fn retry_after(response: &ureq::http::Response<ureq::Body>) -> Option<f64> {
    response.headers().get("retry-after")?.to_str().ok()?.parse().ok()
}
