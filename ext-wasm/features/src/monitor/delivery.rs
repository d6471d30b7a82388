//! Sends each alert to its monitor's webhook until that takes it. The address is the one that the monitor has now.

use std::rc::Rc;

use serde_json::json;
use tabroost_base::store::Write;
use tabroost_base::sync::Finally;
use tabroost_protocol::{Code, Result};

use super::alerts::Alert;
use super::{Monitor, Monitors, alerts, history, webhook};

pub(super) const ALARM: &str = "alerts";
/// The relay has its own, shorter limit. This one is for a host that is not there to answer.
const POST_MS: f64 = 25_000.0;
/// Chrome fires no alarm sooner than this.
const ALARM_FLOOR_MS: f64 = 30_000.0;

/// Stores a change to a monitor together with what it means for its undelivered alerts. `monitor` is `None` once it
/// is deleted. The caller holds the turn to write.
pub(super) async fn store_with(
    monitors: &Rc<Monitors>,
    id: &str,
    monitor: Option<&Monitor>,
    mut writes: Vec<Write>,
) -> Result<()> {
    let own = alerts::all(monitors).await?.into_iter().filter(|alert| alert.monitor_id == id);
    writes.extend(own.filter_map(|alert| {
        let delivery = Some(webhook::following(&alert, monitor, monitors.env.ports.now())?);
        Some(Alert { delivery, ..alert }.write())
    }));
    monitors.env.ports.store.write(writes).await?;
    monitors.deliveries_changed.notify();
    send_due(monitors);
    Ok(())
}

/// Sends each webhook that is due, or soon will be, by itself: one that hangs holds up no other.
pub(super) fn send_due(monitors: &Rc<Monitors>) {
    let monitors = monitors.clone();
    monitors.clone().env.ports.spawn(async move {
        let alerts = alerts::all(&monitors).await.unwrap_or_default();
        let Some(next) = alerts.iter().filter_map(Alert::due_at).min_by(f64::total_cmp) else {
            return drop(monitors.env.browser.call("alarms.clear", json!([ALARM])));
        };
        let soon = monitors.env.ports.now() + ALARM_FLOOR_MS;
        drop(monitors.env.browser.call("alarms.create", json!([ALARM, { "when": next.max(soon) }])));
        for alert in alerts.into_iter().filter(|alert| alert.due_at().is_some_and(|due| due < soon)) {
            if monitors.delivering.borrow_mut().insert(alert.id.clone()) {
                let monitors = monitors.clone();
                monitors.clone().env.ports.spawn(async move {
                    let _keep_alive = monitors.env.keep_alive();
                    let _done = Finally(|| monitors.delivering.borrow_mut().retain(|other| *other != alert.id));
                    if attempt(&monitors, &alert.id).await.is_ok() {
                        send_due(&monitors);
                    }
                });
            }
        }
    });
}

/// The alert, brought in line with its monitor, which a restored backup may have replaced.
async fn current(monitors: &Monitors, id: &str) -> Result<Option<Alert>> {
    let _writing = monitors.writing.turn().await;
    let Some(mut alert) = alerts::load(monitors, id).await? else { return Ok(None) };
    if alert.schedule_id.is_some() {
        return Ok(Some(alert));
    }
    let monitor = match history::monitor(&*monitors.env.ports.store, &alert.monitor_id).await {
        Err(problem) if problem.code == Code::NotFound => None,
        monitor => Some(monitor?),
    };
    if let Some(delivery) = webhook::following(&alert, monitor.as_ref(), monitors.env.ports.now()) {
        alert.delivery = Some(delivery);
        monitors.env.ports.store.write(vec![alert.write()]).await?;
    }
    Ok(Some(alert))
}

/// Sends the alert if it is due, and otherwise waits until it is or until its monitor changes.
async fn attempt(monitors: &Monitors, id: &str) -> Result<()> {
    let Some(alert) = current(monitors, id).await? else { return Ok(()) };
    let Some((due, delivery)) = alert.due_at().zip(alert.delivery.as_ref()) else { return Ok(()) };
    if due > monitors.env.ports.now() {
        monitors.env.ports.within(due - monitors.env.ports.now(), monitors.deliveries_changed.next()).await;
        return Ok(());
    }
    let host = monitors.env.host();
    let answer = monitors.env.ports.within(POST_MS, host.ask_host(webhook::request(&delivery.url, &alert))).await;
    let next = webhook::after_attempt(delivery, answer, alert.at, monitors.env.ports.now());
    alerts::edit(monitors, id, |alert| {
        // The address may have been corrected, or the sending ended, while this attempt was under way.
        let is_current = |now: &alerts::Delivery| now.url == next.url && (now.due_at.is_some() || next.error.is_none());
        if alert.delivery.as_ref().is_some_and(is_current) {
            alert.delivery = Some(next);
        }
    })
    .await
}
