//! Sends each stored alert until its webhook and its channels have taken it.

use std::rc::Rc;

use serde_json::json;
use tabroost_base::store::Write;
use tabroost_base::sync::Finally;
use tabroost_call::context::Caller;
use tabroost_protocol::{Code, Result};

use super::alerts::Alert;
use super::delivery::Delivery;
use super::{Monitor, Monitors, alerts, history, webhook};
use crate::channel::send::Verdict;
use crate::channel::{Channel, message, send};
use crate::{channel, visibility};

pub(super) const ALARM: &str = "alerts";
/// Chrome fires no alarm sooner than this.
pub(super) const ALARM_FLOOR_MS: f64 = 30_000.0;
/// Slack and Telegram take one message a second.
const PACE_MS: f64 = 1100.0;

/// What is sent one at a time. One that hangs holds up no other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// By its alert's id.
    Webhook(String),
    Channel(String),
}

/// The writes for those of the alerts in which `change` replaces a delivery.
fn rewritten(alerts: Vec<Alert>, mut change: impl FnMut(&Alert, &Delivery) -> Option<Delivery>) -> Vec<Write> {
    let rewrite = |alert: Alert| {
        let changed: Vec<_> = alert.deliveries.iter().map(|delivery| change(&alert, delivery)).collect();
        changed.iter().any(Option::is_some).then(|| {
            let deliveries =
                changed.into_iter().zip(&alert.deliveries).map(|(new, old)| new.unwrap_or_else(|| old.clone()));
            Alert { deliveries: deliveries.collect(), ..alert.clone() }.write()
        })
    };
    alerts.into_iter().filter_map(rewrite).collect()
}

/// Stores `writes` together with what they mean for the deliveries. The caller holds the turn to write.
pub(super) async fn store_with(
    monitors: &Rc<Monitors>,
    mut writes: Vec<Write>,
    change: impl FnMut(&Alert, &Delivery) -> Option<Delivery>,
) -> Result<()> {
    writes.extend(rewritten(alerts::all(monitors).await?, change));
    monitors.env.ports.store.write(writes).await?;
    monitors.deliveries_changed.notify();
    send_due(monitors);
    Ok(())
}

/// As [`store_with`], for a change to a monitor.
pub(super) async fn store_for(monitors: &Rc<Monitors>, monitor: &Monitor, writes: Vec<Write>) -> Result<()> {
    let now = monitors.env.ports.now();
    let follow = |alert: &Alert, delivery: &Delivery| {
        delivery.following(alert.at, Some(monitor), now).filter(|_| alert.monitor_id == monitor.id)
    };
    store_with(monitors, writes, follow).await
}

pub(super) fn send_due(monitors: &Rc<Monitors>) {
    let monitors = monitors.clone();
    monitors.clone().env.ports.spawn(async move {
        let alerts = alerts::all(&monitors).await.unwrap_or_default();
        let waiting = |alert: &Alert| {
            let lane = |delivery: &Delivery| {
                delivery.channel.clone().map_or_else(|| Lane::Webhook(alert.id.clone()), Lane::Channel)
            };
            alert.deliveries.iter().filter_map(|delivery| Some((delivery.due_at?, lane(delivery)))).collect::<Vec<_>>()
        };
        let waiting: Vec<_> = alerts.iter().flat_map(waiting).collect();
        let Some(next) = waiting.iter().map(|(due, _)| *due).min_by(f64::total_cmp) else {
            return drop(monitors.env.browser.call("alarms.clear", json!([ALARM])));
        };
        let soon = monitors.env.ports.now() + ALARM_FLOOR_MS;
        drop(
            monitors
                .env
                .browser
                .call("alarms.create", json!([ALARM, { "when": next.max(soon), "periodInMinutes": 5 }])),
        );
        for (_, lane) in waiting.into_iter().filter(|(due, _)| *due < soon) {
            if monitors.delivering.borrow_mut().insert(lane.clone()) {
                monitors.env.ports.spawn(attend_to(monitors.clone(), lane));
            }
        }
    });
}

async fn attend_to(monitors: Rc<Monitors>, lane: Lane) {
    let _keep_alive = monitors.env.keep_alive();
    let _done = Finally(|| monitors.delivering.borrow_mut().retain(|other| *other != lane));
    let attempt = match &lane {
        Lane::Webhook(id) => to_webhook(&monitors, id).await,
        Lane::Channel(name) => to_channel(&monitors, name).await,
    };
    if attempt.is_ok() {
        send_due(&monitors);
    }
}

/// Waits until `due`, or until a monitor or a channel changes.
async fn wait_for(monitors: &Monitors, due: f64) {
    let ports = &monitors.env.ports;
    ports.within((due - ports.now()).min(ALARM_FLOOR_MS), monitors.deliveries_changed.next()).await;
}

async fn rewrite(monitors: &Monitors, change: impl FnMut(&Alert, &Delivery) -> Option<Delivery>) -> Result<()> {
    let _writing = monitors.writing.turn().await;
    let writes = rewritten(alerts::all(monitors).await?, change);
    Ok(monitors.env.ports.store.write(writes).await?)
}

/// The alert, brought in line with its monitor, which a restored backup may have replaced.
async fn current(monitors: &Monitors, id: &str) -> Result<Option<Alert>> {
    let _writing = monitors.writing.turn().await;
    let (ports, alert) = (&monitors.env.ports, alerts::load(monitors, id).await?);
    let Some(alert) = alert.clone().filter(|alert| !alert.monitor_id.is_empty()) else { return Ok(alert) };
    let monitor = match history::monitor(&*ports.store, &alert.monitor_id).await {
        Err(problem) if problem.code == Code::NotFound => None,
        monitor => Some(monitor?),
    };
    ports
        .store
        .write(rewritten(vec![alert], |alert, delivery| delivery.following(alert.at, monitor.as_ref(), ports.now())))
        .await?;
    alerts::load(monitors, id).await
}

async fn to_webhook(monitors: &Rc<Monitors>, id: &str) -> Result<()> {
    let Some(alert) = current(monitors, id).await? else { return Ok(()) };
    let Some((delivery, due)) = alert.delivery_to(None).and_then(|it| Some((it, it.due_at?))) else { return Ok(()) };
    if due > monitors.env.ports.now() {
        wait_for(monitors, due).await;
        return Ok(());
    }
    let verdict = send::ask(&monitors.env, "The webhook", webhook::request(&delivery.url, &alert)).await;
    let next = delivery.after(&verdict, alert.at, monitors.env.ports.now());
    alerts::edit(monitors, id, |alert| {
        // The address may have been corrected, or the sending ended, while this attempt was under way.
        let is_current = |now: &&mut Delivery| now.url == next.url && (now.due_at.is_some() || next.error.is_none());
        alert.deliveries.iter_mut().filter(is_current).for_each(|now| *now = next.clone());
    })
    .await?;
    tell_if_stuck(monitors, &alert, &next).await
}

/// A client must not get, through a channel of its own, what its site rules hide.
fn may_get(monitors: &Monitors, channel: &Channel, alert: &Alert) -> bool {
    let rules = Caller::background_under(monitors.env.clone(), channel.policy.clone()).site_rules();
    visibility::may_read_all(&rules, [&alert.url].into_iter().filter(|url| !url.is_empty()).chain(&alert.sites))
}

/// Sends the oldest alert that waits for the channel, with the others that have been held.
async fn to_channel(monitors: &Rc<Monitors>, name: &str) -> Result<()> {
    let ports = &monitors.env.ports;
    let is_waiting = |delivery: &Delivery| delivery.channel.as_deref() == Some(name) && delivery.due_at.is_some();
    let Some(channel) = channel::find(&*ports.store, name).await? else {
        return rewrite(monitors, |_, delivery| {
            delivery.ended("its channel was deleted").filter(|_| is_waiting(delivery))
        })
        .await;
    };
    let mut queue = alerts::all(monitors).await?;
    queue.retain(|alert| alert.deliveries.iter().any(is_waiting));
    let Some((first, head)) = queue.first().and_then(|first| Some((first, first.delivery_to(Some(name))?))) else {
        return Ok(());
    };
    let now = ports.now();
    let due = channel.release_at(ports, first.at, head.due_at.unwrap_or(now).max(now));
    let hold = |delivery: &Delivery, until: f64| {
        (delivery.due_at < Some(until)).then(|| Delivery { due_at: Some(until), is_held: true, ..delivery.clone() })
    };
    if due > now {
        rewrite(monitors, |_, delivery| hold(delivery, due).filter(|_| is_waiting(delivery))).await?;
        if due - now < ALARM_FLOOR_MS {
            wait_for(monitors, due).await;
        }
        return Ok(());
    }

    let goes_too = |alert: &&Alert| {
        (head.is_held || channel.digest.is_some())
            && channel.release_at(ports, alert.at, now) <= now
            && may_get(monitors, &channel, alert)
    };
    let mut batch: Vec<_> = [first].into_iter().chain(queue[1..].iter().take_while(goes_too)).collect();
    let verdict = if may_get(monitors, &channel, first) {
        let (body, count) =
            message::compose(channel.kind, &batch.iter().map(|alert| alert.notice()).collect::<Vec<_>>());
        batch.truncate(count);
        let id = if count == 1 { first.id.clone() } else { format!("{}_{count}", first.id) };
        send::send(&monitors.env, &channel, &id, body).await
    } else {
        batch.truncate(1);
        Verdict::Refused("The site rules of the client that set up the channel hide this site.".to_owned())
    };
    // A channel that was corrected meanwhile has not failed.
    if verdict != Verdict::Taken
        && channel::find(&*ports.store, name).await?.is_none_or(|now| json!(now) != json!(channel))
    {
        return Ok(());
    }
    let next = head.after(&verdict, first.at, ports.now());
    rewrite(monitors, |alert, delivery| match batch.iter().any(|sent| sent.id == alert.id) {
        _ if !is_waiting(delivery) => None,
        true if alert.id == first.id || !matches!(verdict, Verdict::TryLater { .. }) => {
            Some(Delivery { is_held: true, ..delivery.after(&verdict, alert.at, ports.now()) })
        }
        _ => hold(delivery, next.due_at?),
    })
    .await?;
    tell_if_stuck(monitors, first, &next).await?;
    ports.runtime.sleep(PACE_MS).await;
    Ok(())
}

/// Raises an alert of its own, which goes everywhere else.
async fn tell_if_stuck(monitors: &Rc<Monitors>, alert: &Alert, failed: &Delivery) -> Result<()> {
    if !failed.is_stuck() || alert.is_about_delivery {
        return Ok(());
    }
    let (ports, place) = (&monitors.env.ports, failed.place());
    let outlook =
        if failed.due_at.is_some() { "They are kept, and tried again." } else { "They are sent once it is corrected." };
    let reason = format!("Alerts do not reach {place}. {} {outlook}", failed.error.as_deref().unwrap_or_default());
    let mut trouble = Alert {
        label: alerts::OWN_LABEL.to_owned(),
        url: alert.url.clone(),
        sites: alert.sites.clone(),
        diff: format!("Not delivered: {}", alert.notice().title),
        is_about_delivery: true,
        ..Alert::raised(ports.now(), reason, None, ports.runtime.random())
    };
    let mut others = channel::chosen(&*ports.store, &[]).await?;
    others.extend(alert.deliveries.iter().filter_map(|delivery| delivery.channel.clone()));
    others.retain(|name| Some(name) != failed.channel.as_ref());
    trouble.send_to(&others);
    alerts::raise_daily(monitors, &place, trouble).await
}
