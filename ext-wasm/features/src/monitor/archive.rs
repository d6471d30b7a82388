//! A year of a monitor's changes and numbers. A change comes here, without the page's text, when its snapshot goes.

use serde::{Deserialize, Serialize};
use tabroost_base::store::{Store, Write};
use tabroost_base::text::shorten;
use tabroost_protocol::Result;

use super::VERSION;
use super::history::Snapshot;

pub(crate) const CHANGES: &str = "change/";
pub(crate) const NUMBERS: &str = "number/";
const DAY_MS: f64 = 86_400_000.0;
const KEPT_MS: f64 = 366.0 * DAY_MS;
pub const BYTES_EACH: usize = 20 << 20;
const DIFF_CHARS: usize = 8000;

type AnyStore = dyn Store + 'static;

/// Each time in one day that the number became another, and what it became.
#[derive(Default, Serialize, Deserialize)]
struct Day {
    version: u32,
    points: Vec<(f64, f64)>,
}

fn time_of(key: &str) -> f64 {
    key.rsplit('/').next().and_then(|name| name.split('-').next()?.parse().ok()).unwrap_or_default()
}

pub(super) fn keep_change(snapshot: Snapshot) -> Write {
    let key = format!("{CHANGES}{}/{:015}-{:09}", snapshot.monitor_id, snapshot.at as u64, snapshot.number);
    Write::put(key, &Snapshot { text: String::new(), diff: shorten(&snapshot.diff, DIFF_CHARS), ..snapshot })
}

/// Each day has its first number too, so that a plot still has a start when older days have gone.
pub(super) async fn keep_number(store: &AnyStore, snapshot: &Snapshot) -> Result<Option<Write>> {
    let Some(value) = snapshot.value else { return Ok(None) };
    let key = format!("{NUMBERS}{}/{:015}", snapshot.monitor_id, ((snapshot.at / DAY_MS).floor() * DAY_MS) as u64);
    let mut points = store.load::<Day>(&key, VERSION).await.ok().flatten().unwrap_or_default().points;
    if points.last().is_some_and(|(_, last)| *last == value) {
        return Ok(None);
    }
    points.push((snapshot.at, value));
    Ok(Some(Write::put(key, &Day { version: VERSION, points })))
}

/// Of what is over a year old, and of the oldest changes beyond the monitor's room.
pub(super) async fn expiries(store: &AnyStore, id: &str, now: f64) -> Result<Vec<Write>> {
    let mut going = Vec::new();
    for prefix in [CHANGES, NUMBERS] {
        let mut bytes = 0;
        for (key, size) in store.sizes(&format!("{prefix}{id}/")).await?.into_iter().rev() {
            bytes += size;
            going.extend((bytes > BYTES_EACH || now - time_of(&key) > KEPT_MS).then_some(Write::Delete(key)));
        }
    }
    Ok(going)
}

pub(super) fn is_new_day(last: f64, now: f64) -> bool {
    (last / DAY_MS).floor() != (now / DAY_MS).floor()
}

pub(super) async fn deletion(store: &AnyStore, id: &str) -> Result<Vec<Write>> {
    Ok([store.deletions(&format!("{CHANGES}{id}/")).await?, store.deletions(&format!("{NUMBERS}{id}/")).await?]
        .concat())
}

/// The newest first, from before the time `before`. `recent` are the monitor's snapshots.
pub async fn changes(
    store: &AnyStore,
    id: &str,
    recent: &[Snapshot],
    before: f64,
    limit: usize,
) -> Result<Vec<Snapshot>> {
    let mut changes: Vec<_> = recent.iter().filter(|it| it.is_news() && it.at < before).take(limit).cloned().collect();
    let older =
        store.sizes(&format!("{CHANGES}{id}/")).await?.into_iter().rev().filter(|(key, _)| time_of(key) < before);
    for (key, _) in older.take(limit - changes.len()) {
        changes.extend(store.load::<Snapshot>(&key, VERSION).await?);
    }
    Ok(changes)
}

/// The oldest first, and at most about `most`.
pub async fn numbers(store: &AnyStore, id: &str, recent: &[Snapshot], most: usize) -> Result<Vec<(f64, f64)>> {
    let days = store.load_all::<Day>(&format!("{NUMBERS}{id}/"), VERSION).await?;
    let mut points: Vec<_> = days
        .into_iter()
        .flat_map(|day| day.points)
        .chain(recent.iter().filter_map(|it| Some((it.at, it.value?))))
        .collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup();
    // Of a stretch at one value, its ends are enough.
    let is_inside = |at: usize| {
        at > 0 && points.get(at + 1).is_some_and(|next| next.1 == points[at].1 && points[at - 1].1 == next.1)
    };
    Ok(thinned(&(0..points.len()).filter(|at| !is_inside(*at)).map(|at| points[at]).collect::<Vec<_>>(), most))
}

/// Keeps the ends, and each stretch's lowest and highest point, so that no peak is lost.
pub fn thinned(points: &[(f64, f64)], most: usize) -> Vec<(f64, f64)> {
    if points.len() <= most {
        return points.to_vec();
    }
    let extremes = |stretch: &[(f64, f64)]| {
        let by_value = |a: &&(f64, f64), b: &&(f64, f64)| a.1.total_cmp(&b.1);
        [stretch.iter().min_by(by_value).copied(), stretch.iter().max_by(by_value).copied()]
    };
    let stretches = points.chunks(points.len().div_ceil(most / 2 - 1));
    let mut kept: Vec<_> =
        stretches.flat_map(extremes).chain([points.first().copied(), points.last().copied()]).flatten().collect();
    kept.sort_by(|a, b| a.0.total_cmp(&b.0));
    kept.dedup();
    kept
}
