//! Checks each request's bearer token, `Host` and `Origin`, so that no web page can use the portal.

use hyper::StatusCode;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::uri::{Authority, Uri};
use subtle::ConstantTimeEq;

use super::http::Refusal;

const LOOPBACK: &[&str] = &["127.0.0.1", "localhost", "[::1]"];
/// What containers call their host. No public DNS answers for `.internal`, so no site can rebind these.
const CONTAINER_HOSTS: &[&str] = &["host.docker.internal", "host.containers.internal"];
const ORIGINS_VARIABLE: &str = "PORTAL_CORS_ORIGINS";

pub struct Guard {
    token: String,
    origins: Vec<String>,
}

impl Guard {
    pub fn new(token: String) -> Self {
        let listed = std::env::var(ORIGINS_VARIABLE).unwrap_or_default();
        let origins = listed.split(',').map(|origin| origin.trim().trim_end_matches('/').to_owned());
        Self { token, origins: origins.filter(|origin| !origin.is_empty()).collect() }
    }

    /// Gives the headers with which a page of an allowed origin can read the answer.
    pub fn check_source(&self, headers: &HeaderMap) -> Result<HeaderMap, Refusal> {
        let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        if !host.is_some_and(|host| is_among(&host, LOOPBACK) || is_among(&host, CONTAINER_HOSTS)) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "The Host header must be 127.0.0.1 or localhost."));
        }
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(HeaderMap::new()) };
        if !origin.to_str().is_ok_and(|origin| self.allows(origin)) {
            let message = format!("This Origin is not allowed. List it in the portal's {ORIGINS_VARIABLE}.");
            return Err(Refusal::new(StatusCode::FORBIDDEN, message));
        }
        let mut cors = HeaderMap::from_iter([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone()),
            (header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE")),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("mcp-session-id")),
            (header::VARY, HeaderValue::from_static("origin")),
        ]);
        let asked = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS);
        cors.extend(asked.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone())));
        Ok(cors)
    }

    fn allows(&self, origin: &str) -> bool {
        let is_local = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.authority().is_some_and(|authority| is_among(authority, LOOPBACK))
        };
        origin.parse().is_ok_and(is_local) || self.origins.iter().any(|listed| listed.eq_ignore_ascii_case(origin))
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let is_right = given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
        });
        let advice = "Send the header `Authorization: Bearer TOKEN`, with the token in $TABROOST_HOME/portal.token.";
        is_right.then_some(()).ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, advice))
    }
}

fn is_among(authority: &Authority, hosts: &[&str]) -> bool {
    !authority.as_str().contains('@') && hosts.iter().any(|host| host.eq_ignore_ascii_case(authority.host()))
}
