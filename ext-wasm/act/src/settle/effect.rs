//! What a write changed on the page, whatever it was meant to do.

use tabroost_page::scripts::{Pulse, TakePulse};
use tabroost_page::snapshot::Item;
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::receipt::{CountChange, Navigation, PageChange, PageEffect};

const ANSWER_MS: f64 = 500.0;

fn navigation(from: &str, to: &str, has_loaded: bool) -> Option<Navigation> {
    (has_loaded || from != to).then(|| Navigation { from: from.to_owned(), to: to.to_owned() })
}

fn unobserved() -> PageEffect {
    PageEffect { settled: Some(false), ..PageEffect::default() }
}

fn observed(page: PageChange, has_changed: bool, settled: Option<bool>) -> PageEffect {
    let changed = Some(has_changed || page.navigation.is_some());
    PageEffect { observed: true, changed, settled, page: Some(page), ..PageEffect::default() }
}

/// Of a write that was settled. `before` is missing if it only left the page, and `after` if the page cannot be read.
pub(crate) fn of_action(
    before: Option<&Item>,
    after: Option<&Page>,
    from: &str,
    has_loaded: bool,
    is_settled: bool,
) -> PageEffect {
    let Some(after) = after else { return unobserved() };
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
    let page = PageChange {
        navigation: navigation(from, after.url(), has_loaded),
        change_seq_delta: changes.as_ref().map(|changes| changes.len() as u64),
        ready_state: after.documents[0].facts.borrow().ready_state.clone(),
        counts: Some(CountChange {
            visible_count_delta: delta(|_| true),
            interactive_count_delta: delta(Item::is_usable),
        }),
    };
    let has_changed = changes.is_some_and(|changes| !changes.is_empty() || super::unlisted::has_changed(after));
    observed(page, has_changed, Some(is_settled))
}

/// The top document's count of mutations, which costs no read. The call is sent at once.
pub fn pulse(tab: &Tab) -> impl Future<Output = Option<(u32, Pulse)>> {
    let asked = tab.known_top().map(|top| (top.serial, top.call(TakePulse {})));
    async move {
        let (serial, pulse) = asked?;
        Some((serial, tab.ports.within(ANSWER_MS, tab.answer_if_staying(pulse)).await?.ok()??))
    }
}

/// Of a write that nothing waits for, such as a script.
pub fn between(before: Option<(u32, Pulse)>, after: Option<(u32, Pulse)>, from: &str, to: &str) -> PageEffect {
    let (Some((old, before)), Some((new, after))) = (before, after) else {
        return unobserved();
    };
    let (navigation, delta) = (navigation(from, to, old != new), (old == new).then(|| after.changes - before.changes));
    let page = PageChange { navigation, change_seq_delta: delta, ready_state: after.ready_state, counts: None };
    observed(page, delta != Some(0), None)
}
