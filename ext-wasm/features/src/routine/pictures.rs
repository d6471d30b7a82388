//! A step's picture is kept for as long as a routine, an earlier version or a recording uses it.

use std::collections::HashSet;

use tabroost_base::store::{Store, TRASH, Write};
use tabroost_protocol::Result;

use super::storage::ROUTINES;
use super::versions::VERSIONS;
use super::{Routine, VERSION, all_steps};
use crate::recording::pictures::{self, STEP_PICTURES};
use crate::recording::run;

pub async fn sweep(store: &(dyn Store + 'static)) -> Result<()> {
    let mut keys: Vec<_> = store.sizes(STEP_PICTURES).await?.into_iter().map(|(key, _)| key).collect();
    // What is in the trash may come back, with its pictures.
    if keys.is_empty() || !store.sizes(TRASH).await?.is_empty() {
        return Ok(());
    }
    // Before the routines, as a recording is deleted only once its routine is stored.
    let runs = run::storage::heads(store).await?;
    let mut used = HashSet::new();
    for prefix in [ROUTINES, VERSIONS] {
        for routine in store.load_all::<Routine>(prefix, VERSION).await? {
            used.extend(all_steps(&routine.steps).iter().filter_map(|step| step.picture.as_deref()).map(pictures::key));
        }
    }
    keys.retain(|key| !used.contains(key) && !runs.iter().any(|head| key.contains(&head.id)));
    Ok(store.write(keys.into_iter().map(Write::Delete).collect()).await?)
}
