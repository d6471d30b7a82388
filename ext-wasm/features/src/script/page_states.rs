//! Recognises a snapshot or an action's reply when a script returns it, so that it is shown as its tool shows it.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use tabroost_base::output::{Output, Shown};

const REMEMBERED: usize = 32;

#[derive(Default)]
pub struct PageStates(VecDeque<Seen>);

struct Seen {
    whole: u64,
    snapshot: u64,
    shown: Shown,
}

impl PageStates {
    pub fn remember(&mut self, result: &Value, shown: Shown) {
        if matches!(shown, Shown::Snapshot | Shown::Text(_) | Shown::JsonWithout(_)) {
            self.0.truncate(REMEMBERED - 1);
            self.0.push_front(Seen { whole: fingerprint(result), snapshot: fingerprint(&result["snapshot"]), shown });
        }
    }

    pub(crate) fn present(&self, value: Value) -> Output {
        let print = fingerprint(&value);
        let shown = self.0.iter().find_map(|seen| match &value {
            Value::String(text) if seen.snapshot == print => Some(Shown::Text(text.clone())),
            _ => (seen.whole == print).then(|| seen.shown.clone()),
        });
        Output::json(value).shown(shown.unwrap_or(Shown::Returned(None)))
    }
}

/// The same before and after a trip through JavaScript, which makes `1` of `1.0`.
fn fingerprint(value: &Value) -> u64 {
    fn feed(value: &Value, hasher: &mut DefaultHasher) {
        match value {
            Value::Number(number) => number.as_f64().map(|number| (number + 0.0).to_bits()).hash(hasher),
            Value::Array(items) => items.iter().for_each(|item| feed(item, hasher)),
            Value::Object(fields) => fields.iter().for_each(|(key, item)| {
                key.hash(hasher);
                feed(item, hasher);
            }),
            other => (other.as_str(), other.as_bool()).hash(hasher),
        }
    }
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    hasher.finish()
}
