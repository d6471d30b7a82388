use tabroost_base::text::shorten;
use tabroost_call::pipe;
use tabroost_cdp::{network, security};
use tabroost_features::devtools::picked;
use tabroost_page::scripts::{IsSecure, Knock};
use tabroost_protocol::commands::security::{GetSecurityState, IgnoreCertificateErrors};
use url::Url;

use super::prelude::*;

/// The latest response from this origin that tells of its connection.
fn secured_response(cx: &TabCx, page: &Url) -> Option<network::Response> {
    let (capture, origin) = (cx.tab.capture.borrow(), format!("{}/", page.origin().ascii_serialization()));
    let own = capture.requests.iter().filter(|request| request.url.starts_with(&origin));
    own.filter_map(|request| request.response()).rfind(|response| response.security_details.is_some())
}

impl Handle for GetSecurityState {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (document, top) = (cx.tab.top_document().await?, cx.tab.state().frames.top().cloned().unwrap_or_default());
        if top.unreachable.is_some() {
            return Err(Problem::new(Code::NavigationFailed, "The page did not load. Call browser_reload."));
        }
        let mut result = json!({ "securityState": "neutral", "updatedAt": cx.now() as u64 });
        let Some(page) = cx.page_url().filter(|url| url.scheme() == "https") else {
            // Chrome trusts plain HTTP to this machine.
            if top.url.starts_with("http:") && !cx.tab.ask(&document, IsSecure {}).await? {
                result["securityState"] = "insecure".into();
            }
            return Ok(Output::json(result));
        };
        // A page that loaded before we attached has to make a request.
        if secured_response(cx, &page).is_none() {
            cx.tab.ask(&document, Knock {}).await?;
        }
        let unseen = || {
            Problem::new(
                Code::NotFound,
                "No response has shown this page's connection. Call browser_reload with ignoreCache.",
            )
        };
        let response =
            cx.ports().within(2000.0, cx.tab.changed.until(|| secured_response(cx, &page))).await.ok_or_else(unseen)?;
        let details = &response.security_details.unwrap_or_default();
        let keys = [
            "subjectName",
            "issuer",
            "validFrom",
            "validTo",
            "protocol",
            "keyExchange",
            "cipher",
            "certificateTransparencyCompliance",
            "sanList",
        ];
        result["certificate"] = picked(details, &keys);
        if details["keyExchange"] == "" {
            result["certificate"]["keyExchange"] = details["keyExchangeGroup"].clone();
        }
        result["securityState"] = if response.security_state == "secure" { "secure" } else { "insecure" }.into();
        let (shown_since, capture) = (cx.tab.shown_since(), cx.tab.capture.borrow());
        let mixed = capture.requests.iter().filter(|request| {
            let is_mixed = || request.sent().mixed_content_type.is_some_and(|kind| kind.ends_with("blockable"));
            request.stamp.at >= shown_since && !request.url.starts_with("https:") && is_mixed()
        });
        result["mixedContent"] = mixed.take(20).map(|request| shorten(&request.url, 300)).collect();
        Ok(Output::json(result))
    }
}

impl Handle for IgnoreCertificateErrors {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        pipe::to_tab(cx, security::SetIgnoreCertificateErrors { ignore: self.ignore }).await?;
        Ok(Output::json(json!({ "ignoringCertErrors": self.ignore })))
    }
}
