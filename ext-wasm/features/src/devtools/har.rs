//! Captured requests as HAR 1.2.

use serde_json::{Map, Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::iso;
use tabroost_page::capture::network::Request;
use tabroost_page::tab::intercept::{HeaderList, as_entries, find, merged};
use tabroost_protocol::VERSION;
use url::Url;

use super::rounded;

/// The text of an archive before its entries, and after them.
pub fn frame() -> (String, &'static str) {
    (
        format!(
            r#"{{"log":{{"version":"1.2","creator":{},"entries":["#,
            json!({ "name": "tabroost", "version": VERSION })
        ),
        "\n]}}\n",
    )
}

/// Chrome joins the values of a repeated header with line breaks.
fn headers_of(headers: &Map<String, Value>) -> HeaderList {
    let lines = |(name, values): (String, String)| {
        values.split('\n').map(|value| (name.clone(), value.to_owned())).collect::<Vec<_>>()
    };
    merged(headers, &Vec::new()).into_iter().flat_map(lines).collect()
}

/// The phases, whose sum without `ssl` is `total`. One that did not take place is -1 where HAR allows that.
pub fn timings(marks: &Value, started: f64, total: f64) -> Value {
    let mark = |name: &str| marks[name].as_f64().filter(|mark| *mark >= 0.0);
    let span = |from, to| Some((mark(to)? - mark(from)?).max(0.0));
    let (dns, connect) = (span("dnsStart", "dnsEnd"), span("connectStart", "connectEnd"));
    let queued = mark("requestTime").map_or(0.0, |at| ((at - started) * 1000.0).max(0.0));
    let blocked = queued + mark("dnsStart").or(mark("connectStart")).or(mark("sendStart")).unwrap_or(0.0);
    let [send, wait] =
        [span("sendStart", "sendEnd"), span("sendEnd", "receiveHeadersEnd")].map(Option::unwrap_or_default);
    let receive = (total - blocked - dns.unwrap_or(0.0) - connect.unwrap_or(0.0) - send - wait).max(0.0);
    let phases = [
        ("blocked", Some(blocked)),
        ("dns", dns),
        ("connect", connect),
        ("ssl", span("sslStart", "sslEnd")),
        ("send", Some(send)),
        ("wait", Some(wait)),
        ("receive", Some(receive)),
    ];
    phases.into_iter().map(|(name, ms)| (name, rounded(ms.unwrap_or(-1.0), 3))).collect()
}

/// Without the response's body. Chrome does not show extensions the cookie headers here.
pub fn entry(request: &Request) -> Value {
    let (asked, response) = (request.sent(), request.response().unwrap_or_default());
    let (sent, received) = (headers_of(&asked.headers), headers_of(&response.headers));
    let query = |url: Url| url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned())).collect();
    let version = response.protocol.unwrap_or_default().to_uppercase().replace("H2", "HTTP/2").replace("H3", "HTTP/3");
    let timings = timings(&response.timing.unwrap_or_default(), request.started, request.duration_ms.unwrap_or(0.0));
    let phases = ["blocked", "dns", "connect", "send", "wait", "receive"];
    let time: f64 = phases.iter().map(|phase| timings.number(phase).max(0.0)).sum();
    let payload = asked.post_data.as_deref();
    let unknown_size = if asked.has_post_data == Some(true) { -1 } else { 0 };
    let mut entry = json!({
        "startedDateTime": iso(request.stamp.at),
        "time": rounded(time, 3),
        "request": {
            "method": request.method, "url": request.url, "httpVersion": version, "cookies": [], "headers": as_entries(&sent),
            "queryString": as_entries(&Url::parse(&request.url).map(query).unwrap_or_default()),
            "headersSize": -1, "bodySize": payload.map_or(unknown_size, |text| text.len() as i64),
        },
        "response": {
            "status": request.status(), "statusText": response.status_text, "httpVersion": version,
            "cookies": [], "headers": as_entries(&received), "redirectURL": find(&received, "location").unwrap_or_default(),
            "content": { "size": request.size as u64, "mimeType": request.mime_type.as_deref().unwrap_or("x-unknown") },
            "headersSize": -1, "bodySize": -1, "_transferSize": request.transfer_size as u64, "_error": request.error,
        },
        "cache": {},
        "timings": timings,
        "_resourceType": request.kind.to_lowercase(),
    });
    if let Some(text) = payload {
        entry["request"]["postData"] =
            json!({ "mimeType": find(&sent, "content-type").unwrap_or_default(), "text": text });
    }
    if request.is_pending() {
        entry["comment"] = "It had not finished.".into();
    }
    entry
}
