//! Keeps the store within its budgets. Active work, routines and what a person recorded and has not saved are never evicted.

use tabroost_protocol::Result;

use super::routine::storage::ROUTINES;
use super::run::{Head, Status, storage};
use super::{crawl, replay, schedule};
use crate::store::Store;

/// For the runs, and again for all that [`used`] counts.
pub const MOST_BYTES: usize = 25 << 20;
pub const MOST_RUNS: usize = 20;

/// The bytes for which monitors give up their history: all but what has a limit of its own, or none.
pub async fn used(store: &(dyn Store + 'static)) -> Result<usize> {
    let apart =
        [ROUTINES, storage::PARTS, replay::sent::KEYS, schedule::OUTPUTS, crawl::KEYS, crate::trust::trail::KEYS];
    let sizes = store.sizes("").await?;
    Ok(sizes.iter().filter(|(key, _)| !apart.iter().any(|own| key.starts_with(own))).map(|(_, bytes)| bytes).sum())
}

/// Whether nobody's work would go with it.
fn is_spare(head: &Head) -> bool {
    head.status != Status::Recording && (head.is_saved || head.is_goal)
}

/// Evicts the oldest spare runs, except the one called `spared`, and returns their ids.
pub async fn enforce(store: &(dyn Store + 'static), spared: &str) -> Result<Vec<String>> {
    let heads = storage::heads(store).await?;
    // Those that cannot go do not count, or they would push out each new one before it could be used.
    let counted: Vec<_> = heads.iter().filter(|head| is_spare(head) || head.id == spared).collect();
    let (mut bytes, mut evicted) = (0, Vec::new());
    for (newer, head) in counted.into_iter().enumerate() {
        bytes += storage::bytes(store, &head.id).await?;
        if head.id != spared && (newer >= MOST_RUNS || bytes > MOST_BYTES) {
            storage::delete(store, &head.id).await?;
            evicted.insert(0, head.id.clone());
        }
    }
    Ok(evicted)
}
