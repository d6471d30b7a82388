//! Keeps the site rules in the tabs that a call's page opens, from their first request on.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::app::App;
use crate::cdp::{Fields, TabId};
use crate::context::TabCx;
use crate::sync::{Finally, Queue};
use crate::trust::fence::Access;
use crate::trust::popup_rules;

const MEMORY: &str = "popupRules";
/// For this long after a click, Chrome lets the page open a tab.
const ACTIVATION_MS: f64 = 5500.0;
/// How long a call waits to see where a new tab ends up.
const ARRIVAL_MS: f64 = 1000.0;

/// The rules of one opener.
struct Watch {
    opener: TabId,
    rules: Vec<Value>,
    /// The hosts of its frames. Empty if one has none to know it by.
    hosts: Vec<String>,
    /// The tabs that were there before, in which nothing changes.
    earlier: Vec<TabId>,
    popups: Vec<TabId>,
    calls: usize,
    until: f64,
}

#[derive(Default)]
pub struct Popups {
    watches: RefCell<Vec<Watch>>,
    /// What Chrome has.
    in_force: RefCell<Vec<Value>>,
    updating: Queue,
}

impl Watch {
    /// The person's own new tabs stay free: it has to be a page that the opener's sites ask for, or a known pop-up.
    /// In `fenced` tabs the debugger holds the rules.
    fn scoped_rules(&self, is_open: bool, fenced: &[TabId]) -> impl Iterator<Item = Value> + use<'_> {
        let mut new_tabs = vec![
            ("excludedTabIds", json!([&self.earlier, fenced].concat())),
            ("resourceTypes", json!(["main_frame"])),
            ("excludedResourceTypes", json!([])),
        ];
        new_tabs.extend((!self.hosts.is_empty()).then(|| ("initiatorDomains", json!(self.hosts))));
        let known = (!self.popups.is_empty()).then(|| vec![("tabIds", json!(self.popups))]);
        is_open.then_some(new_tabs).into_iter().chain(known).flat_map(|scope| {
            self.rules.iter().cloned().map(move |mut rule| {
                scope.iter().for_each(|(key, value)| rule["condition"][key] = value.clone());
                rule
            })
        })
    }
}

/// Rules outlive the worker that knew when to lift them.
pub fn lift_leftovers(app: &Rc<App>) {
    app.popups.in_force.replace(vec![Value::Null; app.recall(MEMORY).as_u64().unwrap_or_default() as usize]);
    refresh(app);
}

async fn update(app: &App) -> Result<()> {
    let (popups, _turn) = (&app.popups, app.popups.updating.turn().await);
    let is_open =
        |watch: &Watch| watch.calls > 0 || app.ports.now() < watch.until && app.tabs.get(watch.opener).is_some();
    let mut fenced: Vec<_> = app.tabs.attached().iter().filter(|tab| tab.is_fenced()).map(|tab| tab.id).collect();
    fenced.sort_unstable();
    popups.watches.borrow_mut().retain_mut(|watch| {
        // One of ours keeps the rules until a client enters it.
        let is_recent = is_open(watch);
        watch.popups.retain(|id| (is_recent || app.opened.has(*id)) && !fenced.contains(id));
        is_recent || !watch.popups.is_empty()
    });
    let mut rules: Vec<_> =
        popups.watches.borrow().iter().flat_map(|it| it.scoped_rules(is_open(it), &fenced)).collect();
    rules.iter_mut().enumerate().for_each(|(at, rule)| rule["id"] = (at + 1).into());
    let before = popups.in_force.borrow().len();
    if rules == *popups.in_force.borrow() {
        return Ok(());
    }
    app.ports.remember(MEMORY, rules.len().max(before).into());
    let change = json!([{ "removeRuleIds": (1..=before).collect::<Vec<_>>(), "addRules": rules }]);
    app.ports.call("declarativeNetRequest.updateSessionRules", change).await?;
    popups.in_force.replace(rules);
    Ok(())
}

/// Lifts the rules that are no longer needed.
pub fn refresh(app: &Rc<App>) {
    if !app.popups.in_force.borrow().is_empty() {
        let app = app.clone();
        app.clone().ports.spawn(async move { drop(update(&app).await) });
    }
}

/// Call once the set of tabs has seen the new one.
pub fn on_created(app: &Rc<App>, id: TabId) {
    for watch in app.popups.watches.borrow_mut().iter_mut() {
        let opener = app.tabs.get(watch.opener);
        let is_its = opener.is_some_and(|tab| tab.state().popups.iter().any(|it| it.tab_id == Some(id)));
        if is_its {
            watch.popups.push(id);
        }
    }
    refresh(app);
}

/// Holds the rules in any tab that the page opens, until a little after the result is dropped.
pub async fn watch(cx: &TabCx) -> Result<impl Drop + use<>> {
    let (app, opener) = (cx.app.clone(), cx.tab.id);
    let tabs = cx.ports().call("tabs.query", json!([{}])).await?;
    // Chrome counts a service worker's requests as those of tab -1.
    let earlier = tabs.as_array().into_iter().flatten().map(|tab| tab.number("id") as TabId).chain([-1]).collect();
    let host = |origin: &str| Some(Url::parse(origin).ok()?.host_str()?.to_owned());
    let hosts = {
        let state = cx.tab.state();
        // A blank frame has its parent's origin.
        let own = state.frames.iter().filter(|frame| frame.parent.is_none() || !frame.url.starts_with("about:"));
        own.filter(|frame| !frame.url.is_empty()).map(|frame| host(&frame.origin)).collect::<Option<_>>()
    };
    let rules = popup_rules::of(&cx.fence(), cx.fence().access(&cx.tab.url()) == Access::ReadOnly);
    let mut watch =
        Watch { opener, rules, hosts: hosts.unwrap_or_default(), earlier, popups: Vec::new(), calls: 1, until: 0.0 };
    let known = app.popups.watches.borrow_mut().extract_if(.., |old| old.opener == opener).next();
    if let Some(old) = known {
        (watch.popups, watch.calls) = (old.popups, old.calls + 1);
    }
    app.popups.watches.borrow_mut().push(watch);
    let over = Finally(move || {
        for watch in app.popups.watches.borrow_mut().iter_mut().filter(|watch| watch.opener == opener) {
            (watch.calls, watch.until) = (watch.calls - 1, app.ports.now() + ACTIVATION_MS);
        }
        let app = app.clone();
        app.clone().ports.spawn(async move {
            app.ports.runtime.sleep(ACTIVATION_MS + 50.0).await;
            refresh(&app);
        });
    });
    update(&cx.app).await.map_err(|problem| {
        let advice = "Only the person can mend that, with fewer entries that have a port, a scheme or a * inside.";
        let cause = crate::text::first_sentence(&problem.message);
        Problem::new(
            Code::LimitExceeded,
            format!("Nothing was done: the site rules could not be set. {cause} {advice}"),
        )
    })?;
    Ok(over)
}

/// Closes the tabs that were opened since then and led to a closed site. Gives the refusal for one of them.
pub async fn close_refused(cx: &TabCx, since: f64) -> Option<Problem> {
    let opened: Vec<_> = cx.tab.state().popups.iter().filter(|popup| popup.at >= since).cloned().collect();
    let mut refusal = None;
    for popup in opened {
        let mut refused = Some(popup.url).filter(|url| !cx.fence().access(url).may_read());
        if let (None, Some(id)) = (&refused, popup.tab_id) {
            refused = failed_address(cx, id).await.filter(|url| cx.fence().access(url) != Access::Full);
        }
        if let Some(url) = refused {
            cx.ports().close_tabs(popup.tab_id.as_slice(), false);
            refusal = Some(cx.fence().access(&url).refusal(&url));
        }
    }
    refusal
}

/// The address that the tab could not load, after any redirects.
async fn failed_address(cx: &TabCx, id: TabId) -> Option<String> {
    let tab = cx.ports().within(ARRIVAL_MS, cx.app.tabs.attach(id)).await.and_then(Result::ok);
    let arrived = async {
        let tab = tab?;
        // Its events may have passed before we attached.
        loop {
            let top = tab.session.send("Page.getFrameTree", json!({})).await.ok()?["frameTree"]["frame"].take();
            if top.text("url").contains("://") {
                return top["unreachableUrl"].as_str().map(str::to_owned);
            }
            tab.next_event(50.0).await;
        }
    };
    let failed = cx.ports().within(ARRIVAL_MS, arrived).await.flatten();
    if cx.app.tabs.get(id).is_some_and(|tab| tab.holders().is_empty()) {
        cx.app.tabs.detach(id);
    }
    failed
}
