//! What the person has deleted, kept for a day so that they can undo it.

use tabroost_base::ports::Ports;
use tabroost_base::store::{Store, TRASH, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use crate::channel::{CHANNELS, MOST_CHANNELS};
use crate::monitor::history::{BASELINES, MONITORS, SNAPSHOTS};
use crate::monitor::{MAX_MONITORS, Monitors, archive};
use crate::recording::run::storage::{HEADS, PARTS};
use crate::routine::{pictures, storage, versions};
use crate::schedule::{MOST_SCHEDULES, OUTPUTS, SCHEDULES, Schedules};

const KEPT_MS: f64 = 86_400_000.0;

type AnyStore = dyn Store + 'static;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Monitor,
    Routine,
    Schedule,
    Channel,
    Recording,
}

/// The keys of a thing's single documents, and the prefixes of the rest.
fn places(kind: Kind, id: &str) -> (Vec<String>, Vec<String>) {
    let keys = |prefixes: &[&str], end: &str| prefixes.iter().map(|prefix| format!("{prefix}{id}{end}")).collect();
    match kind {
        Kind::Monitor => {
            (keys(&[MONITORS, BASELINES], ""), keys(&[SNAPSHOTS, archive::CHANGES, archive::NUMBERS], "/"))
        }
        Kind::Routine => (storage::own_keys(id).into(), vec![versions::keys_of(id)]),
        Kind::Schedule => (keys(&[SCHEDULES], ""), keys(&[OUTPUTS], "/")),
        Kind::Channel => (keys(&[CHANNELS], ""), Vec::new()),
        Kind::Recording => (keys(&[HEADS], ""), keys(&[PARTS], "/")),
    }
}

/// The id of a deletion, which starts with its time.
pub fn begin(ports: &Ports) -> String {
    format!("{:013}-{:04x}", ports.now() as u64, ports.runtime.random() as u16)
}

/// Keeps a copy of the thing, and then has `delete` do its work.
pub async fn keep(
    store: &AnyStore,
    deletion: &str,
    (kind, id): (Kind, &str),
    item: usize,
    delete: impl Future<Output = Result<()>>,
) -> Result<()> {
    let ((keys, prefixes), place, mut copies) = (places(kind, id), format!("{TRASH}{deletion}/{item:06}/"), Vec::new());
    for key in keys {
        copies.extend(store.get(&key).await?.map(|text| (key, text)));
    }
    for prefix in prefixes {
        copies.extend(store.list(&prefix).await?);
    }
    store.write(copies.into_iter().map(|(key, text)| Write::Put(format!("{place}{key}"), text)).collect()).await?;
    let deleted = delete.await;
    if deleted.is_err() {
        store.write(store.deletions(&place).await?).await?;
    }
    deleted
}

async fn check_room(store: &AnyStore, key: &str) -> Result<()> {
    let limits = [(MONITORS, MAX_MONITORS), (SCHEDULES, MOST_SCHEDULES), (CHANNELS, MOST_CHANNELS)];
    for (prefix, most) in limits.into_iter().chain([storage::ROUTINES, HEADS].map(|prefix| (prefix, usize::MAX))) {
        let Some(name) = key.strip_prefix(prefix) else { continue };
        if store.get(key).await?.is_some() {
            let message = format!("Another now has the name {}. Rename or delete that one first.", quoted(name, 100));
            return Err(Problem::new(Code::InvalidParam, message));
        }
        if store.sizes(prefix).await?.len() >= most {
            return Err(Problem::new(Code::LimitExceeded, format!("There are {most} already. Delete some first.")));
        }
    }
    Ok(())
}

/// Puts back all that one deletion took. Each item is all or nothing.
pub async fn undo(monitors: &Monitors, schedules: &Schedules, deletion: &str) -> Result<()> {
    let (store, prefix) = (&*monitors.env.ports.store, format!("{TRASH}{deletion}/"));
    let _turns = (monitors.writing.turn().await, schedules.turn.turn().await);
    let item_of = |(key, _): (String, usize)| Some(key[prefix.len()..].split_once('/')?.0.to_owned());
    let mut items: Vec<_> = store.sizes(&prefix).await?.into_iter().filter_map(item_of).collect();
    items.dedup();
    if items.is_empty() {
        return Err(Problem::new(Code::NotFound, "That cannot be undone any more. What is deleted is kept for a day."));
    }
    for item in items {
        let (place, mut writes) = (format!("{prefix}{item}/"), Vec::new());
        for (key, text) in store.list(&place).await? {
            let own = key[place.len()..].to_owned();
            check_room(store, &own).await?;
            writes.extend([Write::Put(own, text), Write::Delete(key)]);
        }
        store.write(writes).await?;
    }
    Ok(())
}

/// Drops what is over a day old.
pub async fn sweep(ports: &Ports) -> Result<()> {
    let oldest = format!("{TRASH}{:013}", (ports.now() - KEPT_MS).max(0.0) as u64);
    let old = ports.store.sizes(TRASH).await?.into_iter().filter(|(key, _)| *key < oldest);
    let writes: Vec<_> = old.map(|(key, _)| Write::Delete(key)).collect();
    if !writes.is_empty() {
        ports.store.write(writes).await?;
        pictures::sweep(&*ports.store).await?;
    }
    Ok(())
}
