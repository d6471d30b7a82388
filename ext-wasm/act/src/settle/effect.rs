//! What a write changed on the page, whatever it was meant to do.

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_page::snapshot::Item;
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::tab::{Page, Tab};

const ANSWER_MS: f64 = 500.0;

fn navigation(from: &str, to: &str, has_loaded: bool) -> Value {
    json!((has_loaded || from != to).then(|| json!({ "from": from, "to": to })))
}

/// Of a write that was settled. `before` is missing if it only left the page, and `after` if the page cannot be read.
pub fn of_action(before: Option<&Item>, after: Option<&Page>, from: &str, has_loaded: bool, is_settled: bool) -> Value {
    let Some(after) = after else { return json!({ "observed": false, "changed": null, "settled": false }) };
    let changes =
        before.filter(|before| before.key == after.root.key).map(|before| Diff::between(before, &after.root).changes);
    let delta = |counts: fn(&Item) -> bool| {
        let mut delta = 0;
        for change in changes.as_ref()?.iter().filter(|change| change.sign != Sign::Changed) {
            change.item.walk(&mut |item, _| {
                delta += i64::from(counts(item)) * if change.sign == Sign::Added { 1 } else { -1 }
            });
        }
        Some(delta)
    };
    let navigation = navigation(from, after.url(), has_loaded);
    let changed = !navigation.is_null() || changes.as_ref().is_some_and(|changes| !changes.is_empty());
    let page = json!({
        "navigation": navigation,
        "changeSeqDelta": changes.as_ref().map(Vec::len),
        "readyState": after.documents[0].facts.borrow().ready_state,
        "visibleCountDelta": delta(|_| true),
        "interactiveCountDelta": delta(Item::is_usable),
    });
    json!({ "observed": true, "changed": changed, "settled": is_settled, "page": page })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pulse {
    changes: u64,
    ready_state: String,
}

/// The top document's count of mutations, which costs no read. The call is sent at once.
pub fn pulse(tab: &Tab) -> impl Future<Output = Option<(u32, Pulse)>> {
    let asked = tab.known_top().map(|top| (top.serial, top.call::<Pulse>("pulse", json!([]))));
    async move {
        let (serial, pulse) = asked?;
        Some((serial, tab.ports.within(ANSWER_MS, tab.answer_if_staying(pulse)).await?.ok()??))
    }
}

/// Of a write that nothing waits for, such as a script.
pub fn between(before: Option<(u32, Pulse)>, after: Option<(u32, Pulse)>, from: &str, to: &str) -> Value {
    let (Some((old, before)), Some((new, after))) = (before, after) else {
        return json!({ "observed": false, "changed": null, "settled": false });
    };
    let (navigation, delta) = (navigation(from, to, old != new), (old == new).then(|| after.changes - before.changes));
    let changed = !navigation.is_null() || delta != Some(0);
    let page = json!({ "navigation": navigation, "changeSeqDelta": delta, "readyState": after.ready_state });
    json!({ "observed": true, "changed": changed, "settled": null, "page": page })
}
