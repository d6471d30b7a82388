//! What a monitor's or a schedule's own webhook is sent.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::{in_markup, iso, shorten};
use tabroost_protocol::commands::alerts::ChannelKind;
use tabroost_protocol::host_request::HostRequest;
use url::Url;

use super::alerts::Alert;
use crate::channel;

/// Discord takes 2,000 characters.
const TEXT_CHARS: usize = 1900;
/// ntfy takes a message of 4,096 bytes, in a body of 32 KiB.
const NTFY_BYTES: usize = 3900;

pub fn fields(alert: &Alert) -> Value {
    let title = if alert.label.is_empty() { &alert.monitor_id } else { &alert.label };
    let text = shorten(
        format!("{title}: {}\n{}\n{}", alert.reason, alert.link.as_ref().unwrap_or(&alert.url), alert.diff).trim_end(),
        TEXT_CHARS,
    );
    let mut fields = json!({
        "monitorId": alert.monitor_id,
        "label": alert.label,
        "url": alert.url,
        "capturedAt": iso(alert.at),
        "reason": alert.reason,
        "diff": alert.diff,
        "text": text,
    });
    alert.link.iter().for_each(|link| fields["link"] = link.as_str().into());
    alert.schedule_id.iter().for_each(|id| fields["scheduleId"] = id.as_str().into());
    fields
}

/// The same fields go to all but Teams. Slack shows `text`; Discord needs it as `content`, and ntfy a template that names it.
/// A page's words must not be able to mention anybody.
pub fn request(url: &str, alert: &Alert) -> HostRequest {
    let mut body = fields(alert);
    let mut headers = vec![("Idempotency-Key".to_owned(), alert.id.clone())];
    let parsed = Url::parse(url).ok();
    let (host, path) = parsed.as_ref().map_or(("", ""), |url| (url.host_str().unwrap_or_default(), url.path()));
    if path.starts_with("/api/") && path.contains("/webhooks/") {
        (body["content"], body["allowed_mentions"]) = (body["text"].clone(), json!({ "parse": [] }));
    } else if host.ends_with("slack.com") {
        body["text"] = in_markup(body.text("text")).into();
    } else if parsed.as_ref().is_some_and(|url| channel::kind_of(url) == ChannelKind::Teams) {
        // A workflow takes any POST, and then shows only a card.
        body = channel::message::compose(ChannelKind::Teams, &[alert.notice()]).0;
    } else if host.split('.').any(|label| label == "ntfy") {
        for field in ["text", "diff", "reason", "url"] {
            let text = body.text(field);
            body[field] = text[..text.floor_char_boundary(NTFY_BYTES)].into();
        }
        headers.extend(
            [("X-Template", "yes"), ("X-Message", "{{.text}}")]
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    HostRequest::PostJson { url: url.to_owned(), headers, body }
}
