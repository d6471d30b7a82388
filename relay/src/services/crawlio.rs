//! One request to the Crawlio app on this machine. Its token goes to that address and nowhere else.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use serde_json::Value;
use tabroost_protocol::host_request::CrawlioAnswer;
use tabroost_protocol::script::crawlio::Request;
use tabroost_protocol::{Code, Problem, Result};
use ureq::{Agent, http};

static LAST_PORT: AtomicU16 = AtomicU16::new(0);

fn folder() -> PathBuf {
    std::env::home_dir().unwrap_or_default().join("Library/Logs/Crawlio")
}

fn line_in(path: &Path) -> Option<String> {
    Some(std::fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').trim().to_owned())
}

pub fn port() -> Result<u16> {
    let file = folder().join("control.port");
    if let Some(port) = line_in(&file).and_then(|port| port.parse().ok()) {
        LAST_PORT.store(port, Ordering::Relaxed);
    }
    let advice = "Start it, or use start_crawl, which needs no app.";
    let absent = || format!("The Crawlio app is not running: {} names no port. {advice}", file.display());
    Some(LAST_PORT.load(Ordering::Relaxed))
        .filter(|port| *port > 0)
        .ok_or_else(|| Problem::new(Code::NotConnected, absent()))
}

fn token() -> Option<String> {
    let is_usable = |token: &String| (1..=4096).contains(&token.len()) && !token.contains(char::is_control);
    let given = std::env::var("CRAWLIO_MCP_TOKEN").ok().map(|token| token.trim().to_owned());
    given.filter(is_usable).or_else(|| line_in(&folder().join("mcp.token")).filter(is_usable))
}

pub fn send(Request { method, path, body, timeout_ms }: Request) -> Result<CrawlioAnswer> {
    let Request { method, path, .. } = Request::new(&method, path, None)?;
    let mut request =
        http::Request::builder().method(method.as_str()).uri(format!("http://127.0.0.1:{}{path}", port()?));
    let token = token();
    if let Some(token) = &token {
        request = request.header("x-crawlio-mcp-token", token).header("authorization", format!("Bearer {token}"));
    }
    let config = Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
    let agent = config.timeout_global(Some(Duration::from_millis(timeout_ms))).build().new_agent();
    let unsendable = |_| Problem::invalid("path", "cannot be sent. Percent-encode it.");
    let response = match body.filter(|_| method != "GET") {
        Some(body) => {
            agent.run(request.header("content-type", "application/json").body(body.to_string()).map_err(unsendable)?)
        }
        None if method == "GET" => agent.run(request.body(()).map_err(unsendable)?),
        None => agent.run(request.body("").map_err(unsendable)?),
    };
    let answer = response.and_then(|mut response| {
        let text = String::from_utf8_lossy(&response.body_mut().read_to_vec()?).into_owned();
        let text = token.iter().fold(text, |text, token| text.replace(token, "[REDACTED]"));
        let data = serde_json::from_str::<Value>(&text).unwrap_or_else(|_| text.into());
        let retry_after_seconds = super::http::retry_after(&response);
        Ok(CrawlioAnswer { status: response.status().as_u16(), data, retry_after_seconds })
    });
    answer.map_err(|error| {
        let code = if matches!(error, ureq::Error::Timeout(_)) { Code::Timeout } else { Code::Disconnected };
        Problem::new(code, format!("The Crawlio app did not answer: {error}. Check that it is running."))
    })
}
