//! Sends a script's requests to the Crawlio app, with retries.

use futures::future::join_all;
use serde_json::{Value, json};
use tabroost_base::text::shorten;
use tabroost_call::context::Caller;
use tabroost_protocol::host_request::{CrawlioAnswer, HostRequest};
use tabroost_protocol::script::crawlio::{POLICY_NAME, Request};
use tabroost_protocol::{Code, Problem, Result};

const PAUSES_MS: [f64; 3] = [1000.0, 2000.0, 4000.0];
const LONGEST_PAUSE_MS: f64 = 16_000.0;
const PARTS: [(&str, &str); 4] = [
    ("framework", "framework"),
    ("network", "networkRequests"),
    ("console", "consoleLogs"),
    ("dom", "domSnapshotJSON"),
];

pub async fn call(caller: &Caller, name: &str, request: Request) -> Result<Value> {
    caller.settings().policy.check(POLICY_NAME)?;
    caller.env.tabs.check_not_stopped()?;
    if request.method != "GET" {
        caller.settings().policy.check_write(POLICY_NAME)?;
    }
    if name == "postEnrichment" {
        return Ok(post_enrichment(caller, request).await.into());
    }
    let CrawlioAnswer { status, data, .. } = persist(caller, &request).await?;
    if !(200..300).contains(&status) {
        let code = match status {
            401 | 403 => Code::PermissionDenied,
            404 => Code::NotFound,
            _ => Code::Rejected,
        };
        let said = shorten(&data.to_string(), 300);
        let message =
            format!("The Crawlio app answered {} {} with HTTP {status}: {said}", request.method, request.path);
        return Err(Problem::new(code, message).with("status", status));
    }
    Ok(if name == "api" { json!({ "status": status, "data": data }) } else { data })
}

/// The client's relay has the token's variable. A job that outlives its client goes on through the host.
async fn send(caller: &Caller, request: Request) -> Result<CrawlioAnswer> {
    let relay = if caller.connection.is_open() { caller.connection.clone() } else { caller.env.host() };
    relay.ask_host(HostRequest::Crawlio(request)).await
}

async fn persist(caller: &Caller, request: &Request) -> Result<CrawlioAnswer> {
    let mut pauses = PAUSES_MS.into_iter();
    loop {
        let answer = send(caller, request.clone()).await;
        let may_pass = match &answer {
            Ok(answer) => matches!(answer.status, 429 | 500 | 502..),
            Err(problem) if problem.code == Code::Timeout && request.method != "GET" => {
                let message = "The Crawlio app did not answer in time, and may have done it. Check before repeating.";
                return Err(Problem::new(Code::OutcomeUnknown, message));
            }
            Err(problem) => matches!(problem.code, Code::Timeout | Code::Disconnected),
        };
        let Some(pause) = pauses.next().filter(|_| may_pass) else { return answer };
        let asked = answer.ok().and_then(|answer| answer.retry_after_seconds);
        caller.ports().runtime.sleep(asked.map_or(pause, |seconds| (seconds * 1000.0).min(LONGEST_PAUSE_MS))).await;
    }
}

/// An app that takes no bundles gets the parts one by one.
async fn post_enrichment(caller: &Caller, bundle: Request) -> bool {
    let post = async |request| send(caller, request).await.map_or(0, |answer| answer.status);
    let body = bundle.body.clone().unwrap_or_default();
    let part = |(route, field): &(&str, &str)| {
        let body = Some(json!({ "url": body["url"], *field: body.get(field)? }));
        Some(post(Request { path: format!("/enrichment/{route}"), body, ..bundle.clone() }))
    };
    let statuses = match post(bundle.clone()).await {
        404 | 405 | 500.. => join_all(PARTS.iter().filter_map(part)).await,
        status => vec![status],
    };
    statuses.iter().any(|status| (200..300).contains(status))
}
