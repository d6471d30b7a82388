//! Routines in the store. They are never evicted.

use tabroost_base::store::{Store, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::spelling::nearest;
use tabroost_protocol::{Code, Problem, Result};

use super::{Routine, VERSION, versions};

pub(crate) const ROUTINES: &str = "routine/";

fn key(name: &str) -> String {
    format!("{ROUTINES}{name}")
}

pub fn last_run_key(name: &str) -> String {
    format!("last-run/{name}")
}

pub fn result_key(name: &str) -> String {
    format!("last-result/{name}")
}

/// That of its document comes first.
pub(crate) fn own_keys(name: &str) -> [String; 3] {
    [key(name), last_run_key(name), result_key(name)]
}

async fn missing(store: &(dyn Store + 'static), name: &str) -> Problem {
    let keys = store.sizes(ROUTINES).await.unwrap_or_default();
    let advice = match nearest(name, keys.iter().map(|(key, _)| &key[ROUTINES.len()..])).first() {
        Some(known) => format!("Did you mean {}?", quoted(known, 100)),
        None => "list_routines shows those that are saved.".to_owned(),
    };
    Problem::new(Code::NotFound, format!("There is no routine {}. {advice}", quoted(name, 100)))
}

/// Checks the routine and stores it. Gives the id of the version that this has put aside, if it differed.
pub async fn save(store: &(dyn Store + 'static), routine: &Routine, now: f64) -> Result<Option<String>> {
    routine.check()?;
    let key = key(&routine.name);
    let earlier = match store.load::<Routine>(&key, VERSION).await {
        // A newer release stored it.
        Err(problem) if problem.code == Code::Unsupported => return Err(problem),
        earlier => earlier.unwrap_or_default().filter(|earlier| earlier != routine),
    };
    let (id, mut writes) = match earlier {
        Some(earlier) => versions::keep(store, &earlier, now).await.map(|(id, writes)| (Some(id), writes))?,
        None => Default::default(),
    };
    writes.push(Write::put(&key, routine));
    Ok(store.write(writes).await.map(|()| id)?)
}

pub async fn load(store: &(dyn Store + 'static), name: &str) -> Result<Routine> {
    match store.load::<Routine>(&key(name), VERSION).await? {
        Some(routine) => routine.check().map(|()| routine),
        None => Err(missing(store, name).await),
    }
}

/// By name.
pub async fn list(store: &(dyn Store + 'static)) -> Result<Vec<Routine>> {
    store.load_all(ROUTINES, VERSION).await
}

/// The record of the rows that it sent stays, for a routine that is shown anew under this name.
pub async fn delete(store: &(dyn Store + 'static), name: &str) -> Result<()> {
    match store.get(&key(name)).await? {
        Some(_) => {
            let mut writes = store.deletions(&versions::keys_of(name)).await?;
            writes.extend(own_keys(name).map(Write::Delete));
            Ok(store.write(writes).await?)
        }
        None => Err(missing(store, name).await),
    }
}
