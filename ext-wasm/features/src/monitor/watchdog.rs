//! Tells the person of monitors that are not being checked. Silence must mean that nothing has changed.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tabroost_base::store::Write;
use tabroost_base::text::counted;
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::Result;

use super::alerts::Alert;
use super::check::FAILURES_TO_ALERT;
use super::{Monitor, Monitors, alerts, history};
use crate::channel;

const KEY: &str = "monitor-watchdog";
const VERSION: u32 = 1;
/// The longest time between two looks, while the browser runs.
pub(super) const PERIOD_MS: f64 = 600_000.0;
const LEAST_DELAY_MS: f64 = 1_800_000.0;
/// A computer that is off for the night is no news.
const LONG_ABSENCE_MS: f64 = 86_400_000.0;
const MOST_NAMED: usize = 20;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Watch {
    version: u32,
    looked_at: f64,
    /// Checks that were missed before this are not for us to answer for.
    awake_since: f64,
}

fn is_stalled(monitors: &Monitors, monitor: &Monitor, awake_since: f64) -> bool {
    let (ports, now) = (&monitors.env.ports, monitors.env.ports.now());
    let Some(due) = monitor.next_run_at().filter(|_| monitor.failures < FAILURES_TO_ALERT) else { return false };
    let due = monitor.in_its_hours(ports, due.max(awake_since).max(monitor.updated_at));
    now - due > LEAST_DELAY_MS && monitor.in_its_hours(ports, now) <= now
}

/// One alert for the monitors whose alerts go to the same places.
async fn tell(monitors: &Rc<Monitors>, silent: Vec<&Monitor>, cause: &str) -> Result<()> {
    let (ports, mut groups) = (&monitors.env.ports, BTreeMap::<_, Vec<_>>::new());
    silent.into_iter().for_each(|monitor| {
        groups.entry((&monitor.settings.webhook, &monitor.settings.channels)).or_default().push(monitor)
    });
    for ((webhook, channels), group) in groups {
        let (first, reason) = (group[0], format!("{} stopped checking. {cause}", counted(group.len(), "monitor")));
        let named = group.iter().take(MOST_NAMED).map(|monitor| tabroost_privacy::redact::text(monitor.title()));
        let mut alert = Alert {
            monitor_id: first.id.clone(),
            label: alerts::OWN_LABEL.to_owned(),
            url: tabroost_privacy::redact::text(&first.settings.url).into_owned(),
            sites: group.iter().filter_map(|monitor| origin_of(&monitor.settings.url)).collect(),
            diff: named.collect::<Vec<_>>().join("\n"),
            ..Alert::raised(ports.now(), reason, webhook.clone(), ports.runtime.random())
        };
        alert.send_to(&channel::chosen(&*ports.store, channels).await?);
        alerts::raise_daily(monitors, &format!("silence of {}", first.id), alert).await?;
    }
    Ok(())
}

pub(super) async fn look(monitors: &Rc<Monitors>) -> Result<()> {
    let (store, now) = (&*monitors.env.ports.store, monitors.env.ports.now());
    let stored = match monitors.watch.get() {
        None => store.load::<Watch>(KEY, VERSION).await?,
        known => known,
    };
    let last = monitors.watch.get().or(stored).unwrap_or_default();
    if (0.0..PERIOD_MS / 2.0).contains(&(now - last.looked_at)) {
        return Ok(());
    }
    let was_away = now - last.looked_at > 3.0 * PERIOD_MS;
    let watch = Watch { version: VERSION, looked_at: now, awake_since: if was_away { now } else { last.awake_since } };
    monitors.watch.set(Some(watch));
    let all = history::monitors(store).await?;
    if all.iter().all(|monitor| monitor.next_run_at().is_none()) {
        return Ok(());
    }
    let is_full = store.write(vec![Write::put(KEY, &watch)]).await.is_err();
    if was_away && last.looked_at > 0.0 {
        let missed = |monitor: &&Monitor| {
            monitor
                .next_run_at()
                .is_some_and(|due| now - due.max(monitor.updated_at).max(last.looked_at) > LONG_ABSENCE_MS)
        };
        let days = counted(((now - last.looked_at) / 86_400_000.0).round() as usize, "day");
        return tell(
            monitors,
            all.iter().filter(missed).collect(),
            &format!("The browser was closed or asleep for {days}. Checks have begun again."),
        )
        .await;
    }
    let cause = match is_full {
        true => "The browser cannot store their checks. Free some disk space.",
        false => {
            "Their site has asked for a pause, or more checks are due than this computer can make. Longer intervals would help."
        }
    };
    tell(monitors, all.iter().filter(|monitor| is_stalled(monitors, monitor, watch.awake_since)).collect(), cause).await
}
