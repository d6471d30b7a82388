//! Streamable HTTP, and what the portal's routes share: bodies, queries and refusals.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode, Uri};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_bridge::mcp::Server;
use tabroost_bridge::surface::Surface;
use tabroost_bridge::{limits, surrogates};

use super::clients::{Clients, IDLE_LIFETIME, SESSION_HEADER};
use crate::log;

const MAX_BODY_BYTES: usize = limits::MAX_CALL_BYTES;
pub const KEEP_ALIVE: Duration = Duration::from_secs(25);

pub type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// A client that initializes gets a session, which carries its cancellations. One that does not is served all the same.
pub struct Streamable {
    with_sessions: StreamableHttpService<Server, LocalSessionManager>,
    without: StreamableHttpService<Server, LocalSessionManager>,
}

impl Streamable {
    pub fn new(surface: &Surface, clients: &Arc<Clients>) -> Self {
        let service = |keeps_sessions| {
            let (surface, clients) = (surface.clone(), clients.clone());
            let mut sessions = LocalSessionManager::default();
            sessions.session_config.keep_alive = Some(IDLE_LIFETIME);
            // The guard has checked Host and Origin, for every route alike.
            let config = StreamableHttpServerConfig::default().disable_allowed_hosts().disable_allowed_origins();
            let config = config.with_max_request_body_bytes(MAX_BODY_BYTES).with_sse_keep_alive(Some(KEEP_ALIVE));
            let config = config.with_legacy_session_mode(keeps_sessions).with_json_response(true);
            StreamableHttpService::new(move || Ok(clients.http_server(&surface)), sessions.into(), config)
        };
        Self { with_sessions: service(true), without: service(false) }
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        #[derive(Deserialize)]
        struct Message {
            method: String,
        }
        let (mut parts, body) = request.into_parts();
        let body = read_json(body).await?;
        let has_session = parts.headers.contains_key(SESSION_HEADER)
            || serde_json::from_slice(&body).is_ok_and(|Message { method }| method == "initialize");
        if parts.method == Method::POST && parts.headers.get(header::ACCEPT).is_none_or(|accepted| accepted == "*/*") {
            parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        }
        let service = if has_session { &self.with_sessions } else { &self.without };
        Ok(service.handle(Request::from_parts(parts, Full::new(Bytes::from(body)))).await)
    }
}

pub async fn read_json(body: Incoming) -> Result<Vec<u8>, Refusal> {
    let body =
        Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(|error| match error.is::<LengthLimitError>() {
            true => {
                Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("A request may have {} MiB.", MAX_BODY_BYTES >> 20))
            }
            false => Refusal::new(StatusCode::BAD_REQUEST, format!("The request's body was cut off: {error}.")),
        })?;
    let mut json = Vec::from(body.to_bytes());
    surrogates::repair(&mut json);
    limits::blank_deep_nesting(&mut json);
    Ok(json)
}

pub fn query(uri: &Uri, name: &str) -> Option<String> {
    form_urlencoded::parse(uri.query()?.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

pub fn json(status: StatusCode, body: &Value) -> Response {
    let mut response = empty(status).map(|_| Full::from(body.to_string()).boxed());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

impl From<Refusal> for Response {
    fn from(Refusal { status, message }: Refusal) -> Self {
        log::note(format_args!("refused a request: {status}"));
        let error = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32000, "message": message } });
        let mut response = json(status, &error);
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
