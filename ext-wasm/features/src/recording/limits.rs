//! Keeps the store within its budgets. Active work, routines and what a person recorded and has not saved are never evicted.

use tabroost_base::store::Store;
use tabroost_protocol::Result;

use super::run::{RecordingState, RunHeader, storage};

/// For the runs.
pub const MOST_BYTES: usize = 25 << 20;
pub(crate) const MOST_RUNS: usize = 20;

/// Whether nobody's work would go with it.
fn is_spare(head: &RunHeader) -> bool {
    head.status != RecordingState::Recording && (head.is_saved || head.is_goal)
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
