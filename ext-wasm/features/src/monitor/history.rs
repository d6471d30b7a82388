//! Monitors, their baselines and their snapshots in the store, within its caps.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::json::drop_nulls;
use tabroost_base::store::{Fault, Store, Write};
use tabroost_base::text::{iso, quoted};
use tabroost_protocol::{Code, Problem, Result};

use super::alerts::Alert;
use super::compare::Baseline;
use super::health::{Health, Signs};
use super::{Monitor, VERSION, archive};

pub(crate) const MONITORS: &str = "monitor/";
pub(crate) const BASELINES: &str = "baseline/";
pub(crate) const SNAPSHOTS: &str = "snapshot/";
pub const SNAPSHOTS_EACH: usize = 50;
/// Each monitor has its own room, so that none loses its history to another.
pub const BYTES_EACH: usize = 10 << 20;

type AnyStore = dyn Store + 'static;

/// What the page is known to be when all is well.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredBaseline {
    pub version: u32,
    pub baseline: Baseline,
    pub signs: Signs,
    /// It is of the first format, which has only the words that were in sight.
    #[serde(default)]
    pub is_plain: bool,
    /// The keys of the items that a list has had.
    #[serde(default)]
    pub seen: Vec<u64>,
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
    /// Of the picture in which the change is marked.
    pub picture_id: Option<String>,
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

    pub(super) fn is_news(&self) -> bool {
        self.changed || self.alerted
    }

    /// The key sorts by time, and says whether the snapshot is worth keeping, so that eviction reads no snapshot.
    fn key(&self) -> String {
        let worth = if self.is_news() { "news" } else { "same" };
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
            "pictureId": self.picture_id,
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
    monitors.sort_by(|a, b| a.created_at.total_cmp(&b.created_at));
    Ok(monitors)
}

pub async fn exists(store: &AnyStore, id: &str) -> Result<bool> {
    Ok(store.get(&format!("{MONITORS}{id}")).await?.is_some())
}

pub async fn monitor(store: &AnyStore, id: &str) -> Result<Monitor> {
    let missing = || format!("There is no monitor {}. The status action lists them.", quoted(id, 100));
    store.load(&format!("{MONITORS}{id}"), VERSION).await?.ok_or_else(|| Problem::new(Code::NotFound, missing()))
}

pub async fn usual(store: &AnyStore, id: &str) -> Result<StoredBaseline> {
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

pub(crate) async fn deletion(store: &AnyStore, id: &str) -> Result<Vec<Write>> {
    let own = [format!("{MONITORS}{id}"), baseline_key(id)].map(Write::Delete);
    Ok(store
        .deletions(&format!("{SNAPSHOTS}{id}/"))
        .await?
        .into_iter()
        .chain(archive::deletion(store, id).await?)
        .chain(own)
        .collect())
}

/// Stores one check, all or nothing. Returns how many older snapshots had to go.
pub async fn record(
    store: &AnyStore,
    monitor: &Monitor,
    snapshot: &Snapshot,
    usual: Option<&StoredBaseline>,
    alerts: &[Alert],
) -> Result<usize> {
    let mut vital = vec![put(monitor)];
    vital.extend(usual.map(|usual| Write::put(baseline_key(&monitor.id), usual)));
    vital.extend(alerts.iter().map(Alert::write));
    let number = archive::keep_number(store, snapshot).await?;
    let all = vital.iter().cloned().chain(number).chain([Write::put(snapshot.key(), snapshot)]).collect();
    let own = format!("{SNAPSHOTS}{}/", monitor.id);
    match store.write(all).await {
        // Where the disk is full, its snapshots make way for the alert.
        Err(Fault::Full) => {
            let going = store.deletions(&own).await?;
            let count = going.len();
            store.write(going).await?;
            return Ok(store.write(vital).await.map(|()| count)?);
        }
        written => written?,
    }
    let going = evictions(&store.sizes(&own).await?, BYTES_EACH);
    let mut writes: Vec<_> = going.iter().cloned().map(Write::Delete).collect();
    for key in going.iter().filter(|key| key.ends_with("news")) {
        writes.extend(store.load(key, VERSION).await.ok().flatten().map(archive::keep_change));
    }
    // The check is stored, and its alert must go out. What cannot be moved now is moved at the next.
    Ok(if writes.is_empty() || store.write(writes).await.is_ok() { going.len() } else { 0 })
}

/// The bytes of all monitors' snapshots.
pub async fn used(store: &AnyStore) -> Result<usize> {
    Ok(store.sizes(SNAPSHOTS).await?.iter().map(|(_, bytes)| bytes).sum())
}

/// Which of one monitor's snapshots, given oldest first with their sizes, must go for the rest to fit `room` bytes.
/// Checks that found nothing go before any that found a change, and the latest stays.
pub fn evictions(stored: &[(String, usize)], room: usize) -> Vec<String> {
    let (mut count, mut bytes) = (stored.len(), stored.iter().map(|(_, size)| size).sum::<usize>());
    let (news, same): (Vec<_>, Vec<_>) =
        stored[..count.saturating_sub(1)].iter().partition(|(key, _)| key.ends_with("news"));
    let mut going = Vec::new();
    for (key, size) in same.into_iter().chain(news) {
        if count <= SNAPSHOTS_EACH && bytes <= room {
            break;
        }
        (count, bytes) = (count - 1, bytes - size);
        going.push(key.clone());
    }
    going
}
