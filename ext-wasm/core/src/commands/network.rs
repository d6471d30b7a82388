use std::cmp::Ordering;

use tabroost_call::artifact::File;
use tabroost_cdp::network;
use tabroost_page::capture::Capture;
use tabroost_page::capture::listing::{note_loss, tally};
use tabroost_page::capture::network::Request;
use tabroost_page::capture::window::Seqs;
use tabroost_protocol::commands::network::{
    GetNetworkRequests, GetResponseBody, InspectRequest, RequestFilter, RequestOrder, StartNetworkCapture,
    StopNetworkCapture,
};
use tabroost_protocol::host_request::Contents;

use super::prelude::*;

const BODY_CHARS: usize = 50_000;
/// What a model is shown of a body that was saved.
const PREVIEW_CHARS: usize = 10_000;
const FAILURES_LISTED: usize = 20;

fn is_wanted(query: &GetNetworkRequests, request: &Request) -> bool {
    let is_kind = match query.filter {
        RequestFilter::All => true,
        RequestFilter::Xhr => request.is_xhr(),
        RequestFilter::Media => matches!(request.kind.as_str(), "Image" | "Media" | "Font"),
        RequestFilter::Failed => request.has_failed() && request.state() != "aborted",
        RequestFilter::Pending => request.is_pending(),
        RequestFilter::Aborted => request.state() == "aborted",
    };
    is_kind
        && query.pattern.as_ref().is_none_or(|pattern| request.url.contains(pattern))
        && query.method.as_ref().is_none_or(|method| request.method.eq_ignore_ascii_case(method))
        && (query.min_size_kb.unwrap_or(0.0)..=query.max_size_kb.unwrap_or(f64::INFINITY))
            .contains(&(request.size / 1024.0))
}

fn compare(order: RequestOrder, a: &Request, b: &Request) -> Ordering {
    // A request that is still pending has no duration, and comes last either way.
    let by_duration = |x: &Request, y: &Request| {
        a.is_pending().cmp(&b.is_pending()).then(x.duration_ms.partial_cmp(&y.duration_ms).unwrap_or(Ordering::Equal))
    };
    match order {
        RequestOrder::Slowest => by_duration(b, a),
        RequestOrder::Fastest => by_duration(a, b),
        RequestOrder::Largest => b.size.total_cmp(&a.size),
        RequestOrder::Smallest => a.size.total_cmp(&b.size),
        RequestOrder::Newest => b.number.cmp(&a.number),
        RequestOrder::Oldest => a.number.cmp(&b.number),
    }
}

impl Handle for GetNetworkRequests {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = cx.tab.capture.borrow();
        let seqs = Seqs::read(&self.window, capture.seq, "last")?;
        let mut requests: Vec<_> =
            capture.requests.iter().filter(|request| seqs.holds(&request.stamp) && is_wanted(&self, request)).collect();
        let count = |test: fn(&Request) -> bool| requests.iter().filter(|request| test(request)).count();
        let mut summary = json!({
            "total": requests.len(),
            "failed": count(Request::has_failed),
            "pending": count(Request::is_pending),
            "background": count(|request| !request.stamp.caused),
            "size_kb": (requests.iter().map(|request| request.size).sum::<f64>() / 1024.0).round() as u64,
        });
        note_loss(&mut summary, capture.requests.dropped());

        let per_url = tally(&requests, |request| request.url.clone());
        if self.unique_urls {
            requests.sort_by(|a, b| a.url.cmp(&b.url).then(compare(RequestOrder::Largest, a, b)));
            requests.dedup_by(|a, b| a.url == b.url);
        }
        requests.sort_by(|a, b| {
            self.sort_by.iter().fold(Ordering::Equal, |so_far, order| so_far.then(compare(*order, a, b)))
        });
        let row = |request: &&Request| {
            let mut row = request.row();
            if self.unique_urls {
                row["request_count"] = per_url[&request.url].into();
            }
            row
        };
        let rows: Vec<_> = requests.iter().take(self.limit).map(row).collect();
        Ok(Output::json(json!({ "summary": summary, "requests": rows, "truncated": requests.len() > self.limit })))
    }
}

/// The body of the request that `find` picks. A large one is saved whole.
async fn body_of(cx: &TabCx, save: bool, find: impl FnOnce(&Capture) -> Result<&Request>) -> Result<Output> {
    let (sent, mime_type, name, why_not) = {
        let capture = cx.tab.capture.borrow();
        let request = find(&capture)?;
        let why_not = match request.state() {
            "pending" => "it is still arriving. Call again later",
            "completed" if (300..400).contains(&request.status()) && request.status() != 304 => {
                return Err(Problem::new(
                    Code::NotFound,
                    "That request was redirected, and has no body. Use the request after it.",
                ));
            }
            "completed" => "Chrome keeps a body only until the page navigates. Make the request again",
            _ => "the request did not complete",
        };
        (
            request.session.send(network::GetResponseBody { request_id: request.request_id.clone() }),
            json!(request.mime_type),
            tabroost_call::artifact::plain_name(request.url.split(['?', '#']).next().unwrap_or_default()),
            why_not,
        )
    };
    let missing = |problem: Problem| match problem.code {
        Code::Unknown => Problem::new(Code::NotFound, format!("The body is not available: {why_not}.")),
        _ => problem,
    };
    let reply = cx.tab.answer(sent).await.map_err(missing)?;
    let (body, is_binary) = (reply.body.as_str(), reply.base64_encoded);
    let end = body.char_indices().nth(BODY_CHARS).map(|(at, _)| at).filter(|_| !is_binary);
    let size = if is_binary { body.trim_end_matches('=').len() * 3 / 4 } else { body.chars().count() };
    let result = json!({
        "body": &body[..end.unwrap_or(body.len())], "base64Encoded": is_binary, "truncated": end.is_some(),
        "originalSize": size, "mimeType": mime_type,
    });
    if !save && size <= BODY_CHARS {
        return Ok(Output::json(result));
    }
    let mut file = File::new(cx, None, "bodies", &format!("-{name}"));
    if is_binary {
        file.write(Contents::Base64(body.to_owned())).await?
    } else {
        file.write_redacted(body.to_owned()).await?
    }
    let output = file.output(mime_type.as_str().unwrap_or_default(), result);
    let mut summary = output.raw.clone();
    let start: String = body.chars().take(if is_binary { 0 } else { PREVIEW_CHARS }).collect();
    (summary["truncated"], summary["body"]) = ((start.len() < body.len()).into(), start.into());
    Ok(output.summarised(summary))
}

impl Handle for InspectRequest {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let mut result = {
            let capture = cx.tab.capture.borrow();
            let request = capture.request(&self.id)?;
            let (mut row, initiator, sent) = (request.row(), request.initiator(), request.sent());
            let (headers, marks) = request.response().map(|response| (response.headers, response.timing)).unzip();
            let mut frames = initiator.stack.into_iter().flat_map(|stack| stack.call_frames);
            let (url, line) = match frames.find(|frame| !frame.url.is_empty()) {
                Some(caller) => (Some(caller.url), Some(caller.line_number)),
                None => (initiator.url, initiator.line_number),
            };
            row["url"] = request.url.as_str().into();
            row["error"] = request.error.clone().into();
            row["request_headers"] = sent.headers.into();
            row["request_body"] = sent.post_data.into();
            row["response_headers"] = headers.into();
            row["timing"] = timing(&marks.flatten().unwrap_or_default());
            row["initiator"] = json!({ "type": initiator.r#type, "url": url, "lineNumber": line });
            row
        };
        if self.include_body {
            match body_of(cx, false, |capture| capture.request(&self.id)).await {
                Ok(output) => {
                    let mut body = output.summary.unwrap_or(output.raw);
                    body.get("path").inspect(|path| result["body_path"] = (*path).clone());
                    (result["body_truncated"], result["base64Encoded"]) =
                        (body["truncated"].take(), body["base64Encoded"].take());
                    result["body"] = body["body"].take();
                }
                Err(problem) => result["body_error"] = problem.into_message().into(),
            }
        }
        Ok(Output::json(result))
    }
}

/// The phases that took place, in milliseconds.
fn timing(marks: &Value) -> Value {
    let phases = [
        ("dns_ms", "dnsStart", "dnsEnd"),
        ("connect_ms", "connectStart", "connectEnd"),
        ("tls_ms", "sslStart", "sslEnd"),
        ("ttfb_ms", "sendEnd", "receiveHeadersEnd"),
    ];
    let length = |(name, from, to): (&str, &str, &str)| {
        let start = marks[from].as_f64().filter(|start| *start >= 0.0)?;
        Some((name.to_owned(), json!(((marks.number(to) - start) * 10.0).round() / 10.0)))
    };
    Value::Object(phases.into_iter().filter_map(length).collect())
}

impl Handle for GetResponseBody {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let body = body_of(cx, self.save, |capture| match (&self.request_id, &self.url) {
            (Some(id), _) => capture.request(id),
            (None, Some(url)) => {
                // Bodies go when their page does, so the current page's requests come first.
                let loaded = cx.tab.shown_since();
                let same =
                    || capture.requests.iter().filter(|request| request.url == *url && request.method != "OPTIONS");
                let unknown = || {
                    Problem::new(
                        Code::NotFound,
                        "This tab has made no request for exactly that address. See get_network_requests.",
                    )
                };
                same().find(|request| request.stamp.at >= loaded).or(same().next_back()).ok_or_else(unknown)
            }
            (None, None) => Err(Problem::invalid("url", "or `requestId` is required.")),
        });
        body.await
    }
}

impl Handle for StartNetworkCapture {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let mut capture = cx.tab.capture.borrow_mut();
        (capture.collected_requests, capture.stopped) = (capture.requests.added(), false);
        Ok(Output::json("started".into()).summarised(json!({ "status": "started" })).shown(Shown::Own))
    }
}

impl Handle for StopNetworkCapture {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = &mut *cx.tab.capture.borrow_mut();
        let was_stopped = std::mem::replace(&mut capture.stopped, true);
        let mut requests: Vec<_> = capture
            .requests
            .iter()
            .filter(|request| !was_stopped && request.number > capture.collected_requests)
            .collect();
        let entries = requests.iter().map(|request| request.entry()).collect();
        let failed: Vec<_> =
            requests.iter().filter(|request| request.has_failed()).map(|request| request.failure()).collect();
        let (by_status, by_type) = (
            tally(&requests, |request| request.status().to_string()),
            tally(&requests, |request| request.kind.clone()),
        );
        let mut summary = json!({ "total": requests.len(), "failed": failed[..failed.len().min(FAILURES_LISTED)], "byStatus": by_status, "byType": by_type });
        if failed.len() > FAILURES_LISTED {
            (summary["totalFailed"], summary["failedTruncated"]) = (failed.len().into(), true.into());
        }
        requests.retain(|request| !request.is_pending());
        requests.sort_by(|a, b| compare(RequestOrder::Slowest, a, b));
        let slow = |request: &&Request| {
            json!({
                "url": request.url, "durationMs": request.duration_ms.map(|ms| ms.round() as u64),
                "status": request.status(),
            })
        };
        summary["slowest"] = requests.iter().take(5).map(slow).collect();
        note_loss(&mut summary, capture.requests.dropped().saturating_sub(capture.collected_requests));
        Ok(Output::json(entries).summarised(summary))
    }
}
