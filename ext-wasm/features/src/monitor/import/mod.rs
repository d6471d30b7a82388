//! Makes monitors from a list of addresses, or from another tool's export.
//!
//! What cannot be carried over is left out only where that makes a monitor see more. Otherwise the entry is skipped.

mod changedetection;
mod distill;
mod list;

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::text::shorten;
use tabroost_call::context::Caller;
use tabroost_protocol::commands::monitors::Watching;
use tabroost_protocol::commands::routines::RowsFile;
use tabroost_protocol::{Code, Problem, Result};

use super::settings::Settings;
use super::{MAX_MONITORS, Monitor, MonitorStatus, Monitors, VERSION, history, timetable};
use crate::channel;

/// One monitor, as a file has it.
#[derive(Default)]
pub struct Entry {
    pub watching: Watching,
    pub is_paused: bool,
    /// What was not carried over.
    pub notes: Vec<String>,
    /// Why it cannot be made.
    pub obstacle: Option<String>,
}

impl Entry {
    fn of(url: &str, label: &str) -> Self {
        let label = Some(shorten(label.trim(), 119)).filter(|label| !label.is_empty());
        Self {
            watching: Watching { url: Some(url.trim().to_owned()), label, ..Watching::default() },
            ..Self::default()
        }
    }

    fn set_interval(&mut self, minutes: f64) {
        let allowed = minutes.clamp(0.5, 10_080.0);
        self.notes.extend(
            (allowed != minutes).then(|| format!("It is checked every {allowed} minutes, which is the limit.")),
        );
        self.watching.interval_minutes = Some(allowed);
    }

    /// Selectors of one kind are joined. A mix is not, and the whole page is watched.
    fn set_regions(&mut self, css: &[&str], xpaths: &[&str], others: usize) {
        let elements =
            xpaths.iter().map(|path| path.trim_end_matches("/text()").trim_end_matches('/')).collect::<Vec<_>>();
        let is_of_attribute = |path: &&str| path.rsplit('/').next().is_some_and(|last| last.starts_with('@'));
        match (css, &elements[..]) {
            ([], []) if others == 0 => {}
            (_, []) if others == 0 => self.watching.selector = Some(css.join(", ")),
            ([], _) if others == 0 && !elements.iter().any(is_of_attribute) => {
                self.watching.selector = Some(format!("xpath={}", elements.join(" | ")))
            }
            _ => self.notes.push("Its filters could not be carried over, so the whole page is watched.".to_owned()),
        }
    }
}

fn refusal(complaint: impl Into<String>) -> Problem {
    Problem::new(Code::InvalidParam, complaint)
}

/// Exports also write numbers as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::trim).filter(|text| !text.is_empty())
}

/// An error's message continues "The file cannot be used:".
pub fn read(bytes: &[u8], options: &RowsFile) -> Result<Vec<Entry>> {
    if bytes.starts_with(b"PK") {
        return changedetection::from_backup(bytes)?.map_or_else(|| list::from_table(bytes, options), Ok);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if !text.trim_start().starts_with(['{', '[']) {
        return list::read(bytes, &text, options);
    }
    let export: Value = serde_json::from_str(&text)
        .map_err(|error| refusal(format!("It is not whole JSON: {error}. Export it again.")))?;
    match (&export["watching"], &export["data"]) {
        (Value::Object(watches), _) => Ok(changedetection::entries(&export, watches.values(), &[])),
        (_, Value::Array(monitors)) => Ok(monitors.iter().map(distill::entry).collect()),
        _ if texts(&export).next().is_some() => Ok(texts(&export).map(|url| Entry::of(url, "")).collect()),
        _ => Err(refusal(
            "It is JSON, but no export of Distill or changedetection.io. Of the latter, give the backup's zip file.",
        )),
    }
}

/// `usual` has what holds where an entry says nothing. Each takes its baseline at its first check, which is due at once.
pub async fn add(caller: &Caller, monitors: &Rc<Monitors>, entries: Vec<Entry>, usual: Watching) -> Result<Value> {
    let ports = caller.ports();
    channel::check_names(&*ports.store, usual.channels.as_deref().unwrap_or_default()).await?;
    let usual = Settings::default().changed_by(Watching { url: Some("https://example.com".to_owned()), ..usual })?;
    let _writing = monitors.writing.turn().await;
    let mut all = history::monitors(&*ports.store).await?;
    let (known, mut imported, mut skipped) = (all.len(), Vec::new(), Vec::new());
    for Entry { watching, is_paused, notes, obstacle } in entries {
        let url = shorten(watching.url.as_deref().unwrap_or_default(), 300);
        let settings =
            obstacle.map_or_else(|| usual.changed_by(watching), |why| Err(refusal(why))).and_then(|settings| {
                caller.check_not_denied(&settings.url)?;
                let is_known =
                    all.iter().any(|other| other.settings.reads_as(&settings) && other.settings.when == settings.when);
                if is_known { Err(refusal("It is being watched already.")) } else { Ok(settings) }
            });
        let settings = match settings {
            Ok(settings) => settings,
            Err(problem) => {
                skipped.push(json!({ "url": url, "reason": problem.message }));
                continue;
            }
        };
        if all.len() >= MAX_MONITORS {
            let message = format!(
                "Nothing was imported, as there would be over {MAX_MONITORS} monitors. There are {known} already."
            );
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        let (id, now) = (ports.new_id("mon"), ports.now());
        imported.push(json!({ "monitorId": id, "url": settings.url, "paused": is_paused, "notes": notes }));
        let status = if is_paused { MonitorStatus::Paused } else { MonitorStatus::Active };
        let policy = caller.settings().policy.clone();
        let fresh = Monitor {
            version: VERSION,
            needs_baseline: true,
            created_at: now,
            updated_at: now,
            next_at: now,
            ..Monitor::default()
        };
        all.push(Monitor { id, settings, policy, status, ..fresh });
    }
    ports.store.write(all[known..].iter().map(history::put).collect()).await?;
    all[known..].iter().for_each(|monitor| timetable::plan(monitors, monitor));
    Ok(json!({ "imported": imported, "skipped": skipped }))
}
