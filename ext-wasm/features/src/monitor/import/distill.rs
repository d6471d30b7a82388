//! The JSON that Distill exports.

use serde_json::Value;
use tabroost_base::json::Fields;

use super::{Entry, number};

/// The state of a monitor that is turned on.
const ACTIVE: f64 = 40.0;

/// Some fields hold JSON as text.
fn inner(field: &Value) -> Value {
    field.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| field.clone())
}

fn all(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn entry(monitor: &Value) -> Entry {
    let mut entry = Entry::of(monitor.text("uri"), monitor.text("name"));
    let (config, schedule) = (inner(&monitor["config"]), inner(&monitor["schedule"]));
    let frames: Vec<_> = all(&config["selections"]).flat_map(|selection| all(&selection["frames"])).collect();
    let is_top = |frame: &&&Value| number(&frame["index"]).unwrap_or_default() == 0.0;
    let of_kind = |list: &str, kind: &str| {
        let parts = frames.iter().filter(is_top).flat_map(|frame| all(&frame[list]));
        parts.filter(|part| part["type"] == kind).map(|part| part.text("expr")).collect::<Vec<_>>()
    };
    let (css, xpaths) = (of_kind("includes", "css"), of_kind("includes", "xpath"));
    entry.set_regions(
        &css,
        &xpaths,
        frames.iter().flat_map(|frame| all(&frame["includes"])).count() - css.len() - xpaths.len(),
    );
    let paths = of_kind("excludes", "xpath").into_iter().map(|path| format!("xpath={path}"));
    entry.watching.ignore = Some(of_kind("excludes", "css").into_iter().map(str::to_owned).chain(paths).collect());

    match number(&schedule["params"]["interval"]).filter(|_| schedule["type"] == "INTERVAL") {
        Some(seconds) => entry.set_interval(seconds / 60.0),
        None => entry.notes.push("Its schedule is no fixed interval, and was not carried over.".to_owned()),
    }
    entry.is_paused = number(&monitor["state"]).is_some_and(|state| state != ACTIVE);
    let is_set = |value: &Value| !value.is_null() && *value != "";
    if is_set(&monitor["rule"]) || is_set(&config["regexp"]["expr"]) {
        entry.notes.push("Its conditions were not carried over, so any change alerts.".to_owned());
    }
    if is_set(&monitor["macro"]) || is_set(&monitor["macro_id"]) {
        entry.obstacle =
            Some("It runs a macro first. Record that as a routine, and watch the page with it.".to_owned());
    }
    entry
}
