//! Monitors, their baselines and their snapshots in the store, within its caps.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_protocol::compact::{Order, drop_nulls};
use tabroost_protocol::{Code, Problem, Result};

use super::alerts::Alert;
use super::compare::Baseline;
use super::health::{Health, Signs};
use super::{Monitor, VERSION};
use crate::resident::caps;
use crate::store::{Fault, Store, Write};
use crate::text::{iso, quoted};

pub const MONITORS: &str = "monitor/";
pub const BASELINES: &str = "baseline/";
const SNAPSHOTS: &str = "snapshot/";
const SNAPSHOTS_EACH: usize = 50;
const SNAPSHOTS_IN_ALL: usize = 200;

type AnyStore = dyn Store + 'static;

/// What the page is known to be when all is well.
#[derive(Debug, Serialize, Deserialize)]
pub struct Usual {
    pub version: u32,
    pub baseline: Baseline,
    pub signs: Signs,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Snapshot {
    pub version: u32,
    pub monitor_id: String,
    /// Which of the monitor's checks it is.
    pub number: u64,
    pub at: f64,
    pub url: String,
    pub title: String,
    pub text: String,
    pub is_baseline: bool,
    pub changed: bool,
    pub alerted: bool,
    pub additions: usize,
    pub removals: usize,
    pub unchanged: usize,
    pub diff: String,
    pub health: Health,
    pub error: Option<String>,
    pub value: Option<f64>,
    /// How many older snapshots made room for it.
    #[serde(skip)]
    pub evicted: usize,
}

impl Snapshot {
    pub fn of(monitor: &Monitor, at: f64) -> Self {
        Self {
            version: VERSION,
            monitor_id: monitor.id.clone(),
            at,
            url: monitor.settings.url.clone(),
            ..Self::default()
        }
    }

    /// The key sorts by time, and says whether the snapshot is worth keeping, so that eviction reads no snapshot.
    fn key(&self) -> String {
        let worth = if self.changed || self.alerted { "news" } else { "same" };
        format!("{SNAPSHOTS}{}/{:015}-{:09}-{worth}", self.monitor_id, self.at as u64, self.number)
    }

    pub fn view(&self, with_text: bool) -> Value {
        let mut view = json!({
            "id": format!("{}#{}", self.monitor_id, self.number),
            "monitorId": self.monitor_id,
            "capturedAt": iso(self.at),
            "url": self.url,
            "title": self.title,
            "estimatedTokens": self.text.chars().count().div_ceil(4),
            "changed": self.changed,
            "alerted": self.alerted,
            "additions": self.additions,
            "removals": self.removals,
            "unchanged": self.unchanged,
            "diff": self.diff,
            "health": self.health,
            "error": self.error,
            "value": self.value,
            "isBaseline": self.is_baseline.then_some(true),
            "snapshot": with_text.then_some(&self.text),
            "evicted": Some(self.evicted).filter(|evicted| *evicted > 0),
        });
        drop_nulls(&mut view);
        view
    }
}

fn baseline_key(id: &str) -> String {
    format!("{BASELINES}{id}")
}

pub fn put(monitor: &Monitor) -> Write {
    Write::put(format!("{MONITORS}{}", monitor.id), monitor)
}

/// The oldest first.
pub async fn monitors(store: &AnyStore) -> Result<Vec<Monitor>> {
    let mut monitors: Vec<Monitor> = store.load_all(MONITORS, VERSION).await?;
    monitors.order_by(|a, b| a.created_at.total_cmp(&b.created_at));
    Ok(monitors)
}

pub async fn exists(store: &AnyStore, id: &str) -> Result<bool> {
    Ok(store.get(&format!("{MONITORS}{id}")).await?.is_some())
}

pub async fn monitor(store: &AnyStore, id: &str) -> Result<Monitor> {
    let missing = || format!("There is no monitor {}. The status action lists them.", quoted(id, 100));
    store.load(&format!("{MONITORS}{id}"), VERSION).await?.ok_or_else(|| Problem::new(Code::NotFound, missing()))
}

pub async fn usual(store: &AnyStore, id: &str) -> Result<Usual> {
    store
        .load(&baseline_key(id), VERSION)
        .await?
        .ok_or_else(|| Problem::internal(format!("The monitor {id} has lost its baseline")))
}

/// The newest first.
pub async fn snapshots(store: &AnyStore, id: &str, limit: usize) -> Result<Vec<Snapshot>> {
    let mut snapshots = Vec::new();
    for (key, _) in store.sizes(&format!("{SNAPSHOTS}{id}/")).await?.iter().rev().take(limit) {
        snapshots.extend(store.load::<Snapshot>(key, VERSION).await?);
    }
    Ok(snapshots)
}

pub async fn deletion(store: &AnyStore, id: &str) -> Result<Vec<Write>> {
    let own = [format!("{MONITORS}{id}"), baseline_key(id)].map(Write::Delete);
    Ok(store.deletions(&format!("{SNAPSHOTS}{id}/")).await?.into_iter().chain(own).collect())
}

/// Stores one check, all or nothing. Returns how many older snapshots had to go.
pub async fn record(
    store: &AnyStore,
    monitor: &Monitor,
    snapshot: &Snapshot,
    usual: Option<&Usual>,
    alert: Option<&Alert>,
) -> Result<usize> {
    let mut vital = vec![put(monitor)];
    vital.extend(usual.map(|usual| Write::put(baseline_key(&monitor.id), usual)));
    vital.extend(alert.map(Alert::write));
    let all = vital.iter().cloned().chain([Write::put(snapshot.key(), snapshot)]).collect();
    match store.write(all).await {
        // Where the disk is full, the history makes way for the alert.
        Err(Fault::Full) => {
            let going = evictions(&store.sizes(SNAPSHOTS).await?, usize::MAX);
            let count = going.len();
            store.write(going.into_iter().map(Write::Delete).collect()).await?;
            return Ok(store.write(vital).await.map(|()| count)?);
        }
        written => written?,
    }
    let excess = caps::used(store).await?.saturating_sub(caps::MOST_BYTES);
    let going = evictions(&store.sizes(SNAPSHOTS).await?, excess);
    let count = going.len();
    if count > 0 {
        store.write(going.into_iter().map(Write::Delete).collect()).await?;
    }
    Ok(count)
}

/// The snapshots to delete, of these keys and sizes, to keep to the caps and free `excess` bytes. Checks that found
/// nothing go before any that found a change, and each monitor's latest check goes last.
pub fn evictions(stored: &[(String, usize)], mut excess: usize) -> Vec<String> {
    let split = |key: &str| {
        key.rsplit_once('/').map_or_else(Default::default, |(owner, rest)| (owner.to_owned(), rest.to_owned()))
    };
    let mut owners: HashMap<String, (usize, &str)> = HashMap::new();
    for (key, _) in stored {
        let (count, latest) = owners.entry(split(key).0).or_default();
        (*count, *latest) = (*count + 1, key.as_str().max(*latest));
    }
    let mut order: Vec<_> = stored.iter().collect();
    order.order_by_key(|(key, _)| (owners[&split(key).0].1 == key, key.ends_with("news"), split(key).1));

    let mut going = Vec::new();
    let mut is_over_own_cap = |key: &str| {
        owners.get_mut(&split(key).0).is_some_and(|(count, _)| {
            *count > SNAPSHOTS_EACH && {
                *count -= 1;
                true
            }
        })
    };
    let (over, rest): (Vec<_>, Vec<_>) = order.into_iter().partition(|(key, _)| is_over_own_cap(key));
    for (place, (key, size)) in over.iter().chain(&rest).enumerate() {
        if place >= over.len() && excess == 0 && stored.len() - going.len() <= SNAPSHOTS_IN_ALL {
            break;
        }
        excess = excess.saturating_sub(*size);
        going.push(key.clone());
    }
    going
}
