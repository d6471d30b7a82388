//! Alerts: stored first, then shown on the badge and as a notification.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::output::Output;
use tabroost_base::store::Write;
use tabroost_base::text::{from_iso, shorten};
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Problem, Result};

use super::delivery::Delivery;
use super::history::Snapshot;
use super::news::News;
use super::{Monitor, Monitors, VERSION, outbox, webhook};
use crate::channel::message::Notice;
use crate::replay::{Outcome, StepStatus};

const ALERTS: &str = "alert/";
const ALERTS_KEPT: usize = 500;
const DIFF_CHARS: usize = 8000;
const DAY_MS: f64 = 86_400_000.0;
/// Of an alert that is about tabroost itself.
pub(super) const OWN_LABEL: &str = "tabroost";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Alert {
    pub version: u32,
    /// Sorts by time.
    pub id: String,
    pub monitor_id: String,
    /// For an alert that is a schedule's, and no monitor's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule_id: Option<String>,
    /// Those that a schedule's routine goes to, whose words its reason may hold.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub sites: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture_id: Option<String>,
    pub label: String,
    pub url: String,
    /// Of a new item in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    pub at: f64,
    pub reason: String,
    pub diff: String,
    pub read: bool,
    pub deliveries: Vec<Delivery>,
    /// The trouble that it tells of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// If it cannot be delivered either, that raises no further alert.
    pub is_about_delivery: bool,
    /// How the monitor's `onAlert` routine ended.
    pub routine: Option<String>,
}

/// A diff's line without the role that it starts with, where that is only text.
fn readable(line: &str) -> String {
    let (sign, rest) = line.split_at_checked(2).unwrap_or_default();
    let words = ["text: ", "heading: ", "row: ", "link: "].iter().find_map(|role| rest.strip_prefix(role));
    words.map_or_else(|| line.to_owned(), |words| format!("{sign}{words}"))
}

impl Alert {
    pub(crate) fn raised(at: f64, reason: String, webhook: Option<String>, random: u64) -> Self {
        let deliveries =
            webhook.into_iter().map(|url| Delivery { url, due_at: Some(at), ..Delivery::default() }).collect();
        let id = format!("al_{:013}_{:04x}", at as u64, random as u16);
        Self { version: VERSION, id, at, reason, deliveries, ..Self::default() }
    }

    pub fn new(monitor: &Monitor, snapshot: &Snapshot, News { reason, link, details }: News, random: u64) -> Self {
        let settings = &monitor.settings;
        Self {
            monitor_id: monitor.id.clone(),
            label: settings.label.clone(),
            url: tabroost_privacy::redact::text(&settings.url).into_owned(),
            diff: shorten(details.as_ref().unwrap_or(&snapshot.diff), DIFF_CHARS),
            picture_id: snapshot.picture_id.clone(),
            link,
            ..Self::raised(snapshot.at, reason, settings.webhook.clone(), random)
        }
    }

    pub fn write(&self) -> Write {
        Write::put(format!("{ALERTS}{}", self.id), self)
    }

    pub(crate) fn send_to(&mut self, channels: &[String]) {
        for name in channels {
            if self.delivery_to(Some(name)).is_none() {
                self.deliveries.push(Delivery {
                    channel: Some(name.clone()),
                    due_at: Some(self.at),
                    ..Delivery::default()
                });
            }
        }
    }

    /// `None` stands for the webhook.
    pub(super) fn delivery_to(&self, channel: Option<&str>) -> Option<&Delivery> {
        self.deliveries.iter().find(|delivery| delivery.channel.as_deref() == channel)
    }

    pub fn notice(&self) -> Notice {
        let page = self.url.split_once("://").map_or(self.url.as_str(), |(_, rest)| rest.trim_end_matches('/'));
        let subject = if self.label.is_empty() { shorten(page, 60) } else { self.label.clone() };
        Notice {
            title: format!("{subject}: {}", self.reason),
            details: self.diff.lines().map(readable).collect::<Vec<_>>().join("\n"),
            link: self.link.clone().or_else(|| Some(self.url.clone())).filter(|link| link.starts_with("http")),
            fields: webhook::fields(self),
        }
    }

    pub fn view(&self) -> Value {
        let mut view = webhook::fields(self);
        (view["id"], view["read"]) = (self.id.as_str().into(), self.read.into());
        self.delivery_to(None).into_iter().for_each(|delivery| view["webhook"] = delivery.view());
        let channels: Vec<_> =
            self.deliveries.iter().filter(|delivery| delivery.channel.is_some()).map(Delivery::view).collect();
        if !channels.is_empty() {
            view["channels"] = channels.into();
        }
        self.picture_id.iter().for_each(|id| view["pictureId"] = id.as_str().into());
        self.routine.iter().for_each(|status| view["routine"] = status.as_str().into());
        view
    }
}

pub(super) async fn load(monitors: &Monitors, id: &str) -> Result<Option<Alert>> {
    monitors.env.ports.store.load(&format!("{ALERTS}{id}"), VERSION).await
}

/// The oldest first.
pub async fn all(monitors: &Monitors) -> Result<Vec<Alert>> {
    monitors.env.ports.store.load_all(ALERTS, VERSION).await
}

/// Reads `since` as an alert's id, an ISO time or epoch milliseconds.
pub fn is_after(since: &str) -> Result<impl Fn(&Alert) -> bool> {
    let time = since.parse::<f64>().ok().or(from_iso(since));
    if time.is_none() && !since.starts_with("al_") {
        return Err(Problem::invalid(
            "since",
            "must be an alert's id, a time like 2031-01-01T08:00:00Z, or epoch milliseconds.",
        ));
    }
    Ok(move |alert: &Alert| time.map_or(alert.id.as_str() > since, |time| alert.at > time))
}

pub async fn edit(monitors: &Monitors, id: &str, change: impl FnOnce(&mut Alert)) -> Result<()> {
    let _writing = monitors.writing.turn().await;
    let Some(mut alert) = load(monitors, id).await? else { return Ok(()) };
    change(&mut alert);
    Ok(monitors.env.ports.store.write(vec![alert.write()]).await?)
}

/// Also drops the oldest alerts past the cap, unless they are still to be sent.
pub async fn show_badge(monitors: &Monitors) {
    let alerts = all(monitors).await.unwrap_or_default();
    let (old, kept) = alerts.split_at(alerts.len().saturating_sub(ALERTS_KEPT));
    let going: Vec<_> = old
        .iter()
        .filter(|alert| alert.deliveries.iter().all(|delivery| delivery.due_at.is_none()))
        .map(|alert| Write::Delete(format!("{ALERTS}{}", alert.id)))
        .collect();
    if !going.is_empty() {
        drop(monitors.env.ports.store.write(going).await);
    }
    monitors.env.badge.unread_alerts.set(kept.iter().filter(|alert| !alert.read).count());
    monitors.env.show_badge();
}

/// For an alert that has been stored. With a `title`, it is also shown as a notification.
pub(crate) fn announce(monitors: &Rc<Monitors>, alert: &Alert, title: Option<&str>) {
    if let Some(title) = title {
        let notice = json!({ "type": "basic", "iconUrl": "ui/icon.png", "title": title, "message": alert.reason });
        drop(monitors.env.browser.call("notifications.create", json!([alert.id, notice])));
    }
    outbox::send_due(monitors);
    let monitors = monitors.clone();
    monitors.clone().env.ports.spawn(async move { show_badge(&monitors).await });
}

/// For a trouble that lasts: it is told at most once a day for each `topic`, and on the desktop even if it cannot be stored.
pub(super) async fn raise_daily(monitors: &Rc<Monitors>, topic: &str, alert: Alert) -> Result<()> {
    let (_writing, topic) = (monitors.writing.turn().await, Some(topic.to_owned()));
    if all(monitors).await?.iter().any(|told| told.topic == topic && alert.at - told.at < DAY_MS) {
        return Ok(());
    }
    let alert = Alert { topic, ..alert };
    let stored = monitors.env.ports.store.write(vec![alert.write()]).await;
    announce(monitors, &alert, Some(OWN_LABEL));
    Ok(stored?)
}

/// As [`announce`], and runs the monitor's `onAlert` routine.
pub(super) fn raise(monitors: &Rc<Monitors>, monitor: &Monitor, alert: Alert) {
    announce(monitors, &alert, monitor.settings.notify.then(|| monitor.title()));
    let Some(name) = monitor.settings.on_alert.clone() else { return };
    let (monitors, caller) = (monitors.clone(), monitor.caller(monitors));
    monitors.clone().env.ports.spawn(async move {
        // It acts as the person, so a run that was cut off is never started again.
        let _keep_alive = monitors.env.keep_alive();
        drop(edit(&monitors, &alert.id, |alert| alert.routine = Some("started".to_owned())).await);
        let status =
            match caller.run(RunRoutine { name: Some(name), ..RunRoutine::defaults() }).await.and_then(Output::read) {
                Ok(Outcome { status: StepStatus::Passed, .. }) => "passed".to_owned(),
                Ok(_) => "failed".to_owned(),
                Err(problem) => format!("failed: {}", problem.message),
            };
        drop(edit(&monitors, &alert.id, |alert| alert.routine = Some(status)).await);
    });
}
