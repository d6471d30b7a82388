//! The earlier versions of a routine, which are kept when another is saved under its name.

use tabroost_base::store::{Store, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use super::{Routine, VERSION};

/// Each is a routine's document. Its id, which ends its key, is when it was replaced.
pub(crate) const VERSIONS: &str = "routine-version/";
const MOST_KEPT: usize = 50;

/// No name holds a line break, so none starts another's keys.
pub(crate) fn keys_of(name: &str) -> String {
    format!("{VERSIONS}{name}\n")
}

/// In epoch milliseconds.
pub fn replaced_at(id: &str) -> f64 {
    id.parse().unwrap_or_default()
}

/// The newest first.
pub async fn ids(store: &(dyn Store + 'static), name: &str) -> Result<Vec<String>> {
    let prefix = keys_of(name);
    Ok(store.sizes(&prefix).await?.into_iter().rev().map(|(key, _)| key[prefix.len()..].to_owned()).collect())
}

/// The id that `routine` gets, and the writes that keep it and drop the oldest.
pub(crate) async fn keep(store: &(dyn Store + 'static), routine: &Routine, now: f64) -> Result<(String, Vec<Write>)> {
    let (prefix, ids) = (keys_of(&routine.name), ids(store, &routine.name).await?);
    let id = format!("{:013}", ids.first().map_or(now, |newest| now.max(replaced_at(newest) + 1.0)) as u64);
    let dropped = ids.iter().skip(MOST_KEPT - 1).map(|old| Write::Delete(format!("{prefix}{old}")));
    let writes = dropped.chain([Write::put(format!("{prefix}{id}"), routine)]).collect();
    Ok((id, writes))
}

/// Without an `id`, the newest.
pub async fn load(store: &(dyn Store + 'static), name: &str, id: Option<&str>) -> Result<Routine> {
    let newest = ids(store, name).await?.into_iter().next().unwrap_or_default();
    let key = keys_of(name) + id.unwrap_or(&newest);
    let missing = || {
        let which = id.map(|id| format!(" {}", quoted(id, 40))).unwrap_or_default();
        let message = format!("{} has no earlier version{which}. list_routine_versions shows them.", quoted(name, 100));
        Problem::new(Code::NotFound, message)
    };
    store.load(&key, VERSION).await?.ok_or_else(missing)
}
