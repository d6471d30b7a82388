use futures::future::join_all;
use tabroost_act::request::{address, unreachable};
use tabroost_call::artifact::File;
use tabroost_cdp::network;
use tabroost_chrome::browser::web_url;
use tabroost_features::devtools::har;
use tabroost_page::capture::listing::note_loss;
use tabroost_page::capture::window::Seqs;
use tabroost_page::scripts::{FetchOptions, Refetch};
use tabroost_page::tab::intercept::{merged, request_headers};
use tabroost_protocol::commands::traffic::{ExportHar, ReplayRequest};
use tabroost_protocol::host_request::Contents;

use super::prelude::*;

const REPLAY_CHARS: usize = 10_000;
const MAX_HAR_BODY: f64 = 5e6;

impl Handle for ReplayRequest {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let changes = request_headers("headers", self.headers)?;
        let url = self.url.map(|url| address(cx, &url)).transpose()?;
        let (url, sent, payload) = {
            let capture = cx.tab.capture.borrow();
            let model = match (&self.request_id, &url) {
                (Some(id), _) => Some(capture.request(id)?),
                (None, Some(url)) => {
                    capture.requests.iter().rfind(|request| request.url == url.as_str() && request.kind != "Preflight")
                }
                (None, None) => return Err(Problem::invalid("url", "or `requestId` is required.")),
            };
            // A long payload is left out of the capture.
            let is_wanted = |sent: network::Request| {
                self.body.is_none() && sent.has_post_data == Some(true) && sent.post_data.is_none()
            };
            let payload = model
                .filter(|model| is_wanted(model.sent()))
                .map(|model| model.session.send(network::GetRequestPostData { request_id: model.request_id.clone() }));
            let url = url.map_or_else(|| web_url("requestId", model.map_or("", |model| &model.url)), Ok)?;
            (url, model.map(|model| model.sent()), payload)
        };
        let sent = sent.unwrap_or_else(|| network::Request { method: "GET".to_owned(), ..Default::default() });
        let method = self.method.map_or(sent.method.as_str(), |method| method.as_str());
        let body = match (matches!(method, "GET" | "HEAD"), self.body, payload) {
            (true, Some(_), _) => {
                return Err(Problem::invalid("body", format!("cannot go with {method}. Give another method.")));
            }
            (true, ..) => None,
            (false, Some(body), _) => Some(body),
            (false, None, Some(payload)) => {
                let lost = |_| Problem::invalid("body", "is required, as Chrome no longer has the captured one.");
                Some(payload.await.map_err(lost)?.post_data)
            }
            (false, None, None) => sent.post_data,
        };
        let redirect = if self.follow_redirects { "follow" } else { "manual" };
        let init =
            json!({ "method": method, "headers": merged(&sent.headers, &changes), "body": body, "redirect": redirect });
        cx.admit_site(url.as_str()).await?;
        cx.check_write_to(url.as_str())?;
        cx.enforce_site_rules().await;
        let _requesting = cx.tab.requesting(url.as_str());
        let (document, first) = (cx.document().await?, cx.tab.capture.borrow().requests.added());
        cx.set_input_sent(true);
        let mut result = cx.tab.ask(&document, Refetch { url: url.to_string(), init: FetchOptions(init) }).await?;
        if let Some(reason) = result["failed"].as_str() {
            return Err(cx
                .tab
                .take_blocked_navigation()
                .and_then(|blocked| blocked.refusal())
                .unwrap_or_else(|| unreachable(&url, reason)));
        }
        // A page is not shown a redirect that it did not follow.
        if result["status"] == 0 {
            let redirect = || {
                let capture = cx.tab.capture.borrow();
                let mut own =
                    capture.requests.iter().filter(|request| request.number > first && request.url == url.as_str());
                own.find(|request| (300..400).contains(&request.status())).and_then(|request| request.response())
            };
            let redirect = cx.ports().within(2000.0, cx.tab.changed.until(redirect)).await;
            (result["status"], result["statusText"], result["headers"]) =
                redirect.map(|it| (it.status.into(), it.status_text.into(), it.headers.into())).unwrap_or_default();
        }
        let body = result.text("body").to_owned();
        let Some((end, _)) = body.char_indices().nth(REPLAY_CHARS) else { return Ok(Output::json(result)) };
        (result["body"], result["bodyTruncated"]) = (body[..end].into(), true.into());
        let mut file = File::new(cx, None, "bodies", ".txt");
        file.write_redacted(body).await?;
        Ok(file.output("text/plain", result))
    }
}

impl Handle for ExportHar {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (entries, dropped) = {
            let capture = cx.tab.capture.borrow();
            let seqs = Seqs::read(&self.window, capture.seq, "all")?;
            let wanted = capture.requests.iter().filter(|request| {
                seqs.holds(&request.stamp) && self.pattern.as_ref().is_none_or(|pattern| request.url.contains(pattern))
            });
            let entries = wanted.map(|request| {
                let has_body = self.include_bodies && request.size > 0.0 && !request.is_pending();
                (
                    har::entry(request),
                    has_body.then(|| (request.session.clone(), request.request_id.clone(), request.size)),
                )
            });
            (entries.collect::<Vec<_>>(), capture.requests.dropped())
        };
        let mut file = File::new(cx, self.filename, "har", ".har");
        let (mut text, end) = har::frame();
        let (mut written, mut bodies, mut missing) = (0, 0, 0);
        for batch in entries.chunks(8) {
            let body = async |(_, source): &(Value, Option<(tabroost_chrome::debugger::Session, String, f64)>)| {
                let (session, id, _) = source.as_ref().filter(|(.., size)| *size <= MAX_HAR_BODY)?;
                cx.tab.send(session, network::GetResponseBody { request_id: id.clone() }).await.ok()
            };
            for ((entry, source), body) in batch.iter().zip(join_all(batch.iter().map(body)).await) {
                let (mut entry, is_binary) = (entry.clone(), body.as_ref().is_some_and(|body| body.base64_encoded));
                match &body {
                    Some(body) if !is_binary => entry["response"]["content"]["text"] = body.body.as_str().into(),
                    None if source.is_some() => {
                        entry["response"]["content"]["comment"] = "The body was gone, or over 5 MB.".into()
                    }
                    _ => {}
                }
                if cx.settings().redact_secrets {
                    cx.vault().redact_json(&mut entry);
                }
                (bodies, missing) =
                    (bodies + usize::from(body.is_some()), missing + usize::from(body.is_none() && source.is_some()));
                // Masking decodes a body that stands beside its `base64Encoded`.
                if let Some(mut body) = body.filter(|_| is_binary).map(|body| json!(body)) {
                    cx.vault().mask_json(&mut body);
                    if cx.settings().redact_secrets {
                        cx.vault().seen.mask_json(&mut body);
                    }
                    let content = &mut entry["response"]["content"];
                    (content["text"], content["encoding"]) = (body["body"].take(), "base64".into());
                }
                text += &format!("{}\n{entry}", if written > 0 { "," } else { "" });
                written += 1;
            }
            if text.len() > 1 << 20 {
                file.write(Contents::Text(std::mem::take(&mut text))).await?;
            }
        }
        file.write(Contents::Text(text + end)).await?;
        let mut summary = json!({ "entries": written, "bodies": bodies, "bodiesMissing": missing });
        note_loss(&mut summary, dropped);
        Ok(file.output("application/json", summary))
    }
}
