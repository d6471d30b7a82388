//! Captured entries as results show them.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tabroost_privacy::redact;

use super::Stamp;
use super::console::Log;
use super::network::Request;

/// Adds which action was the latest at the time, and which one caused the entry, if any did.
pub fn stamped(mut entry: Value, stamp: &Stamp) -> Value {
    entry["seq"] = stamp.seq.into();
    entry["causedBy"] = stamp.caused.then_some(stamp.seq).into();
    entry
}

/// A count for each key.
pub fn tally<T>(items: &[T], key: impl Fn(&T) -> String) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(key(item)).or_default() += 1);
    counts
}

/// Says how many entries the buffer has lost, if it has.
pub fn note_loss(result: &mut Value, dropped: usize) {
    if dropped > 0 {
        result["dropped"] = dropped.into();
    }
}

impl Request {
    pub fn id(&self) -> String {
        format!("@r{}", self.number)
    }

    pub fn state(&self) -> &'static str {
        match &self.error {
            _ if self.is_pending() => "pending",
            Some(_) if self.cancelled && self.status() == 0 => "aborted",
            Some(_) if !self.cancelled => "failed",
            _ => "completed",
        }
    }

    pub fn row(&self) -> Value {
        let row = json!({
            "id": self.id(),
            "url": tabroost_base::text::shorten(&self.url, 500),
            "method": self.method,
            "status": self.status(),
            "size_kb": (self.size / 102.4).round() / 10.0,
            "duration_ms": self.duration_ms.map(|ms| ms.round() as u64),
            "type": self.kind.to_lowercase(),
            "state": self.state(),
            "content_type": self.mime_type,
        });
        stamped(row, &self.stamp)
    }

    /// The `NetworkEntry` that scripts get, without its secrets.
    pub fn entry(&self) -> Value {
        let sent = self.sent();
        let mut entry = json!({
            "id": self.id(),
            "url": self.url,
            "method": self.method,
            "status": self.status(),
            "mimeType": self.mime_type.as_deref().unwrap_or_default(),
            "size": self.size as u64,
            "transferSize": self.transfer_size as u64,
            "durationMs": self.duration_ms.unwrap_or_default().round() as u64,
            "resourceType": self.kind,
            "initiator": self.initiator_kind,
            "requestHeaders": sent.headers,
            "requestBody": sent.post_data,
            "requestId": self.request_id,
        });
        redact::json(&mut entry);
        stamped(entry, &self.stamp)
    }

    pub fn failure(&self) -> Value {
        json!({ "url": self.url, "status": self.status(), "method": self.method })
    }
}

impl Log {
    pub fn entry(&self) -> Value {
        let entry = json!({
            "id": format!("@log{}", self.number),
            "level": self.level,
            "source": self.source,
            "text": self.text,
            "timestamp": self.stamp.at as u64,
            "url": self.url,
            "lineNumber": self.line,
        });
        stamped(entry, &self.stamp)
    }

    /// Less what a list of one level need not repeat.
    pub fn brief(&self) -> Value {
        let mut entry = self.entry();
        entry
            .as_object_mut()
            .into_iter()
            .for_each(|entry| entry.retain(|key, _| !matches!(key.as_str(), "level" | "source" | "timestamp")));
        entry
    }
}

pub fn at_level<'a>(logs: &[&'a Log], level: &str) -> Vec<&'a Log> {
    logs.iter().copied().filter(|log| log.level == level).collect()
}

pub fn briefly(logs: &[&Log], max: usize) -> Value {
    logs.iter().take(max).map(|log| log.brief()).collect()
}
