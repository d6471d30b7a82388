//! An empty page of a site's origin, from which we send requests as that site.

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_cdp::fetch::{self, HeaderEntry, RequestPattern, RequestPaused};
use tabroost_chrome::debugger::RawCall;
use url::{Host, Url};

use super::fetch::by_kind;

pub struct EmptyPage {
    pub url: String,
    /// Chrome keeps an insecure page from a local address, its own included, unless the page came from such an address. A
    /// page that we make up came from nowhere, so for an intranet's sake this one is the server's answer to a `HEAD`.
    asks_server: bool,
}

impl EmptyPage {
    pub fn of(site: &Url) -> Self {
        let is_named = matches!(site.host(), Some(Host::Domain(name)) if name != "localhost");
        // Any server is used to being asked for this path.
        let url = format!("{}/favicon.ico", site.origin().ascii_serialization());
        Self { url, asks_server: is_named && site.scheme() == "http" }
    }

    pub(super) fn patterns() -> [RequestPattern; 2] {
        ["Request", "Response"]
            .map(|stage| RequestPattern { request_stage: Some(stage.to_owned()), ..by_kind("Document") })
    }

    /// `None` if the request is for something else.
    pub(super) fn answer(&self, paused: &RequestPaused) -> Option<RawCall> {
        if paused.resource_type != "Document" || paused.request.url != self.url {
            return None;
        }
        let request_id = paused.request_id.clone();
        let response_headers = [("Content-Type", "text/html"), ("Cache-Control", "no-store")]
            .map(|(name, value)| HeaderEntry { name: name.to_owned(), value: value.to_owned() });
        let response_headers = Some(response_headers.to_vec());
        Some(match paused.response_status_code {
            Some(_) => RawCall::of(fetch::ContinueResponse { request_id, response_code: Some(200), response_headers }),
            None if self.asks_server && paused.response_error_reason.is_none() => {
                RawCall::of(fetch::ContinueRequest { request_id, method: Some("HEAD".to_owned()), headers: None })
            }
            None => RawCall::of(fetch::FulfillRequest {
                request_id,
                response_code: 200,
                response_phrase: None,
                response_headers,
                body: Some(BASE64_STANDARD.encode("<link rel=icon href=data:,>")),
            }),
        })
    }
}
