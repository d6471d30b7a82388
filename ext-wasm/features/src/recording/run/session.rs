//! A run in the shapes that clients get.

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::iso;
use tabroost_protocol::{Problem, Result};

use super::{Body, Log, Request, Run, Step, StopReason};
use crate::steps::action::{Action, Target};

/// A person's step, or an agent's call with the steps that it made.
#[derive(Clone, Debug)]
pub struct Interaction<'a> {
    pub at: f64,
    pub visit: usize,
    /// `user_click`, `user_type` or `user_keypress`, else the command that does the same.
    pub tool: &'a str,
    pub args: Value,
    pub result: Option<&'a Value>,
    pub duration_ms: f64,
    /// `user` or `mcp`.
    pub source: &'static str,
    pub steps: Vec<&'a Step>,
}

impl<'a> Interaction<'a> {
    fn of_person(step: &'a Step) -> Self {
        let (tool, args) = match &step.action {
            Action::Click { target, button: None, modifiers } if modifiers.is_empty() => {
                let [x, y] = step.point.unwrap_or_default();
                let text: String = target.name().chars().take(100).collect();
                ("user_click", json!({ "selector": target.selector(), "text": text, "x": x, "y": y }))
            }
            Action::Fill { target, value } => ("user_type", json!({ "selector": target.selector(), "text": value })),
            Action::Press { key, .. } => ("user_keypress", json!({ "key": key })),
            action => {
                let call = action.command(Target::selector);
                (call.name, call.args.into())
            }
        };
        Self {
            at: step.at,
            visit: step.visit,
            tool,
            args,
            result: None,
            duration_ms: 0.0,
            source: "user",
            steps: vec![step],
        }
    }

    /// Indexes into the run's `requests`, of those that it caused.
    pub fn requests(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().flat_map(|step| &step.effects.requests).map(|caused| caused.request)
    }
}

impl Request {
    /// As `network.json` has it.
    pub fn entry(&self) -> Value {
        json!({
            "url": self.url,
            "method": self.method,
            "status": self.status,
            "mimeType": self.mime_type,
            "size": self.size as u64,
            "transferSize": self.transfer_size as u64,
            "durationMs": self.duration_ms.unwrap_or_default().round() as u64,
            "resourceType": self.resource_type,
            "initiator": self.initiator,
            "requestHeaders": self.request_headers,
            "requestBody": self.request_body,
            "requestId": self.request_id,
        })
    }
}

impl Log {
    pub fn entry(&self) -> Value {
        json!({ "level": self.level, "text": self.text, "timestamp": iso(self.at), "url": self.url, "lineNumber": self.line })
    }
}

impl Run {
    /// In their order.
    pub fn interactions(&self) -> Vec<Interaction<'_>> {
        let by_person =
            self.steps.iter().filter(|step| step.call.is_none() && !step.is_left_out).map(Interaction::of_person);
        let by_agent = self.calls.iter().enumerate().map(|(index, call)| Interaction {
            at: call.at,
            visit: call.visit,
            tool: &call.tool,
            args: call.args.clone(),
            result: call.result.as_ref(),
            duration_ms: call.duration_ms,
            source: "mcp",
            steps: self.steps.iter().filter(|step| step.call == Some(index)).collect(),
        });
        let mut all: Vec<_> = by_person.chain(by_agent).collect();
        all.sort_by(|a, b| a.at.total_cmp(&b.at));
        all
    }

    /// The RecordingSession. Each interaction also has its `steps`, from which a routine can be made.
    pub fn session(&self) -> Value {
        let (head, interactions) = (&self.head, self.interactions());
        let pages = self.visits.iter().enumerate().map(|(index, visit)| {
            let describe = |interaction: &Interaction| {
                let Interaction { at, tool, args, result, duration_ms, source, steps, .. } = interaction;
                let mut entry = json!({
                    "timestamp": iso(*at), "tool": tool, "args": args, "durationMs": duration_ms.round() as u64,
                    "pageUrl": visit.url, "source": source, "steps": steps,
                });
                result.inspect(|result| entry["result"] = (*result).clone());
                entry
            };
            json!({
                "url": visit.url,
                "title": visit.title,
                "enteredAt": iso(visit.at),
                "console": self.logs.iter().filter(|log| log.visit == index).map(Log::entry).collect::<Value>(),
                "network": self.requests.iter().filter(|request| request.visit == index).map(Request::entry).collect::<Value>(),
                "interactions": interactions.iter().filter(|one| one.visit == index).map(describe).collect::<Value>(),
            })
        });
        let ended = head.stopped_at.unwrap_or(head.updated_at);
        let mut metadata =
            json!({ "tabId": head.tabs.first(), "initialUrl": head.target_url, "stopReason": head.stop_reason });
        let warnings: Vec<_> = head.all_warnings().into_iter().chain(head.last_error.as_deref()).collect();
        if !warnings.is_empty() {
            metadata["warnings"] = warnings.into();
        }
        json!({
            "id": head.recording_id,
            "startedAt": iso(head.started_at),
            "stoppedAt": iso(ended),
            "duration": ((ended - head.started_at) / 1000.0).round() as u64,
            "pages": pages.collect::<Value>(),
            "metadata": metadata,
        })
    }

    /// As `network.json` has it.
    pub fn network(&self) -> Value {
        self.requests.iter().map(Request::entry).collect()
    }

    /// As `bodies.json` has it.
    pub fn bodies(&self) -> Value {
        let entry = |request: &Request| {
            let Request { url, method, status, mime_type, .. } = request;
            let entry = match request.body.as_ref()? {
                Body::Text { text, .. } => {
                    json!({ "url": url, "method": method, "status": status, "mimeType": mime_type, "base64Encoded": false, "body": text })
                }
                Body::Missing(why) => json!({ "url": url, "method": method, "status": status, "error": why }),
            };
            Some((request.request_id.clone(), entry))
        };
        self.requests.iter().filter_map(entry).collect()
    }

    /// As `state.json` has it.
    pub fn state(&self) -> Value {
        let last = self.head.final_state.as_ref();
        let meta = last.map(|last| {
            json!({
                "url": last.url,
                "title": last.title,
                "ts": last.ts,
                "cookieNames": last.cookies.iter().map(|cookie| cookie.text("name")).collect::<Value>(),
                "localStorageKeys": last.local_storage_keys,
                "sessionStorageKeys": last.session_storage_keys,
            })
        });
        json!({
            "consoleLogs": self.logs.iter().map(Log::entry).collect::<Value>(),
            "cookies": last.map_or(&[][..], |last| &last.cookies),
            "finalMeta": meta,
            "storageValuesCaptured": self.head.capture_storage_values,
            "cookieValuesCaptured": false,
        })
    }
}

/// A RecordingSession that a client passed: as it is, as JSON text, or under `session`. It has a list of `pages`.
pub(crate) fn given_session(given: &Value) -> Result<Value> {
    let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let session = parsed.as_ref().unwrap_or(given);
    let session = Some(session.get("session").unwrap_or(session)).filter(|session| session["pages"].is_array());
    session.cloned().ok_or_else(|| Problem::invalid("session", "has no `pages`. Give what stop_recording returned."))
}

/// As [`StopReason::shortfall`], for a RecordingSession.
pub(crate) fn shortfall_of(session: &Value) -> Option<&'static str> {
    StopReason::deserialize(&session["metadata"]["stopReason"]).ok()?.shortfall()
}
