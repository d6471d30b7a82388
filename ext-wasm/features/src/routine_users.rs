//! What depends on a routine's name, and renaming it everywhere at once.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::store::{Store, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use crate::monitor::Monitors;
use crate::monitor::history::MONITORS;
use crate::replay::{Replays, sent};
use crate::routine::Routine;
use crate::routine::storage::{self, ROUTINES};
use crate::routine::versions::{self, VERSIONS};
use crate::schedule::{SCHEDULES, Schedules};

type AnyStore = dyn Store + 'static;

/// Every place where a stored document names a routine that it runs.
fn mentions<'a>(prefix: &str, document: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    let Some(fields) = document.as_object_mut() else { return };
    for (field, value) in fields {
        match (prefix, field.as_str()) {
            (SCHEDULES, "name") | (MONITORS, "onAlert") | (_, "routine") => found.push(value),
            (MONITORS, "settings") => mentions(prefix, value, found),
            (_, "steps" | "else") => {
                value.as_array_mut().into_iter().flatten().for_each(|step| mentions(prefix, step, found))
            }
            _ => {}
        }
    }
}

/// The documents under `prefix` that run the routine `name`, with `new_name` in its place.
async fn users(store: &AnyStore, prefix: &str, name: &str, new_name: &str) -> Result<Vec<(String, Value)>> {
    let changed = |(key, text): (String, String)| {
        let mut document = serde_json::from_str(&text).ok()?;
        let mut found = Vec::new();
        mentions(prefix, &mut document, &mut found);
        let count = found.into_iter().filter(|it| **it == name).map(|it| *it = new_name.into()).count();
        (count > 0).then_some((key, document))
    };
    Ok(store.list(prefix).await?.into_iter().filter_map(changed).collect())
}

/// The ids of its schedules, which go with it. It is refused if a monitor or another routine would break.
pub async fn before_deleting(store: &AnyStore, name: &str) -> Result<Vec<String>> {
    let refuse =
        |user: String| Problem::new(Code::InvalidParam, format!("{user} runs this routine. Change that first."));
    if let Some((_, routine)) = users(store, ROUTINES, name, name).await?.first() {
        return Err(refuse(format!("The routine {}", quoted(routine.text("name"), 100))));
    }
    if let Some((_, monitor)) = users(store, MONITORS, name, name).await?.first() {
        let title = Some(monitor["settings"].text("label")).filter(|label| !label.is_empty());
        return Err(refuse(format!("The monitor {}", quoted(title.unwrap_or(monitor["settings"].text("url")), 100))));
    }
    Ok(users(store, SCHEDULES, name, name).await?.iter().map(|(_, it)| it.text("id").to_owned()).collect())
}

/// Its versions, its last run and its record of sent rows go with it, so that no row is sent twice.
pub async fn rename(
    (monitors, schedules, replays): (&Monitors, &Schedules, &Replays),
    name: &str,
    new_name: &str,
) -> Result<()> {
    let store = &*monitors.env.ports.store;
    let _turns = (monitors.writing.turn().await, schedules.turn.turn().await);
    Routine { name: new_name.to_owned(), ..storage::load(store, name).await? }.check()?;
    let complaint = match () {
        () if new_name.chars().count() > 100 => Some("may have up to 100 letters. Shorten it."),
        () if store.get(&storage::own_keys(new_name)[0]).await?.is_some() => Some("is taken. Choose another."),
        () if replays.is_running(name) => Some("cannot change while the routine runs. Wait for its end."),
        () => None,
    };
    if let Some(complaint) = complaint {
        return Err(Problem::invalid("name", complaint));
    }
    let (mut writes, mut moves) = (Vec::new(), Vec::new());
    for prefix in [SCHEDULES, MONITORS, ROUTINES, VERSIONS] {
        writes.extend(users(store, prefix, name, new_name).await?.iter().map(|(key, it)| Write::put(key, it)));
    }
    for (from, to) in storage::own_keys(name).into_iter().zip(storage::own_keys(new_name)) {
        moves.extend(store.get(&from).await?.map(|text| (from, to, text)));
    }
    for keys_of in [versions::keys_of, sent::keys_of] {
        let (from, to) = (keys_of(name), keys_of(new_name));
        let moved = |(key, text): (String, String)| (key.clone(), to.clone() + &key[from.len()..], text);
        moves.extend(store.list(&from).await?.into_iter().map(moved));
    }
    for (from, to, mut text) in moves {
        if let Ok(mut routine @ Value::Object(_)) = serde_json::from_str(&text)
            && [ROUTINES, VERSIONS].iter().any(|prefix| from.starts_with(prefix))
        {
            routine["name"] = new_name.into();
            text = routine.to_string();
        }
        writes.extend([Write::Delete(from), Write::Put(to, text)]);
    }
    Ok(store.write(writes).await?)
}
