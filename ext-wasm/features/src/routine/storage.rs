//! Routines in the store. They are never evicted.

use tabroost_base::store::{Store, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::spelling::nearest;
use tabroost_protocol::{Code, Problem, Result};

use super::{Routine, VERSION};

pub(crate) const ROUTINES: &str = "routine/";

fn key(name: &str) -> String {
    format!("{ROUTINES}{name}")
}

pub fn last_run_key(name: &str) -> String {
    format!("last-run/{name}")
}

async fn missing(store: &(dyn Store + 'static), name: &str) -> Problem {
    let keys = store.sizes(ROUTINES).await.unwrap_or_default();
    let advice = match nearest(name, keys.iter().map(|(key, _)| &key[ROUTINES.len()..])).first() {
        Some(known) => format!("Did you mean {}?", quoted(known, 100)),
        None => "list_routines shows those that are saved.".to_owned(),
    };
    Problem::new(Code::NotFound, format!("There is no routine {}. {advice}", quoted(name, 100)))
}

/// Checks the routine, and replaces one of the same name unless a newer release stored that.
pub async fn save(store: &(dyn Store + 'static), routine: &Routine) -> Result<()> {
    routine.check()?;
    let key = key(&routine.name);
    store.replace(&key, VERSION, Write::put(&key, routine)).await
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
        Some(_) => Ok(store.write([key(name), last_run_key(name)].map(Write::Delete).into()).await?),
        None => Err(missing(store, name).await),
    }
}
