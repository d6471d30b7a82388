//! What a webhook is sent, and when it is tried again.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::{in_markup, iso, shorten};
use tabroost_protocol::Result;
use tabroost_protocol::host_request::{HostRequest, Posted};
use url::Url;

use super::alerts::{Alert, Delivery};
use super::{Monitor, MonitorStatus};

/// Discord takes 2,000 characters.
const TEXT_CHARS: usize = 1900;
const LONGEST_PAUSE_MS: f64 = 3_600_000.0;
const GIVE_UP_MS: f64 = 7.0 * 86_400_000.0;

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

/// The same fields go to everyone. Slack shows `text`; Discord needs it as `content`, and ntfy a template that names it.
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
    } else if host.split('.').any(|label| label == "ntfy") {
        headers.extend(
            [("X-Template", "yes"), ("X-Message", "{{.text}}")]
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    HostRequest::PostJson { url: url.to_owned(), headers, body }
}

/// The delivery after one more attempt. `answer` is `None` if the host did not answer.
pub fn after_attempt(delivery: &Delivery, answer: Option<Result<Posted>>, raised_at: f64, now: f64) -> Delivery {
    let is_gone = matches!(&answer, Some(Ok(Posted { status: 404 | 410, .. })));
    let (error, asked_pause) = match answer {
        Some(Ok(Posted { status: 200..300, .. })) => (None, 0.0),
        Some(Ok(reply)) => (
            Some(format!("The webhook answered HTTP {}.", reply.status)),
            reply.retry_after_seconds.unwrap_or_default() * 1000.0,
        ),
        Some(Err(problem)) => (Some(problem.into_message()), 0.0),
        None => (Some("The native host is not running. Run `tabroost init`.".to_owned()), 0.0),
    };
    let pause = (1000.0 * 2f64.powi(delivery.attempts.min(20) as i32)).max(asked_pause).min(LONGEST_PAUSE_MS);
    let due_at = (error.is_some() && !is_gone && now - raised_at < GIVE_UP_MS).then_some(now + pause);
    Delivery { url: delivery.url.clone(), attempts: delivery.attempts + 1, due_at, error }
}

/// What becomes of an undelivered alert, now that its monitor is as given or deleted. `None` if nothing changes.
pub fn following(alert: &Alert, monitor: Option<&Monitor>, now: f64) -> Option<Delivery> {
    let delivery = alert.delivery.as_ref().filter(|it| it.due_at.is_some() || it.error.is_some())?;
    let ended = |why: &str| {
        let error = Some(format!("It was not delivered, and {why}."));
        delivery.due_at.map(|_| Delivery { due_at: None, error, ..delivery.clone() })
    };
    // A later monitor may have taken the id of one that was deleted.
    let Some(monitor) = monitor.filter(|monitor| monitor.created_at <= alert.at) else {
        return ended("its monitor was deleted");
    };
    match &monitor.settings.webhook {
        // A stopped monitor can still be checked by hand.
        _ if monitor.status == MonitorStatus::Stopped && alert.at < monitor.stopped_at => {
            ended("its monitor was stopped")
        }
        None => ended("the webhook was removed"),
        Some(url) if *url == delivery.url => None,
        Some(_) if now - alert.at >= GIVE_UP_MS => ended("it is over a week old"),
        Some(url) => Some(Delivery { url: url.clone(), due_at: Some(now), ..Delivery::default() }),
    }
}
