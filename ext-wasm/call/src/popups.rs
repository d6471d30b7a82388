//! Keeps the site rules in the tabs that a call's page opens, from their first request on.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::ports::Ports;
use tabroost_base::sync::{Finally, Queue};
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::{Tab, Tabs};
use tabroost_privacy::popup_rules;
use tabroost_privacy::site_rules::{Access, EffectiveRules};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::owned_tabs::OwnedTabs;

const MEMORY: &str = "popupRules";
/// For this long after a click, Chrome lets the page open a tab.
const ACTIVATION_MS: f64 = 5500.0;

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

pub struct Popups {
    ports: Ports,
    browser: Browser,
    tabs: Rc<Tabs>,
    owned_tabs: Rc<OwnedTabs>,
    watches: RefCell<Vec<Watch>>,
    /// What Chrome has.
    in_force: RefCell<Vec<Value>>,
    updating: Queue,
}

impl Watch {
    /// The person's own new tabs stay free: it has to be a page that the opener's sites ask for, or a known pop-up.
    /// In `ruled` tabs the debugger holds the rules.
    fn scoped_rules(&self, is_open: bool, ruled: &[TabId]) -> impl Iterator<Item = Value> + use<'_> {
        let mut new_tabs = vec![
            ("excludedTabIds", json!([&self.earlier, ruled].concat())),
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

impl Popups {
    /// Chrome's rules outlive the worker that knew when to lift them, so those of an earlier run are lifted now.
    pub fn restore(ports: Ports, tabs: Rc<Tabs>, owned_tabs: Rc<OwnedTabs>, remembered: &Value) -> Rc<Self> {
        let in_force = RefCell::new(vec![Value::Null; remembered[MEMORY].as_u64().unwrap_or_default() as usize]);
        let (browser, watches, updating) = (Browser::new(&ports), RefCell::default(), Queue::default());
        let popups = Rc::new(Self { ports, browser, tabs, owned_tabs, watches, in_force, updating });
        popups.refresh();
        popups
    }

    /// Holds the rules in any tab that the page opens, until a little after the result is dropped.
    pub async fn watch(self: &Rc<Self>, tab: &Tab, site_rules: &EffectiveRules) -> Result<impl Drop + use<>> {
        let (popups, opener) = (self.clone(), tab.id);
        let tabs = self.browser.call("tabs.query", json!([{}])).await?;
        // Chrome counts a service worker's requests as those of tab -1.
        let earlier = tabs.as_array().into_iter().flatten().map(|tab| tab.number("id") as TabId).chain([-1]).collect();
        let host = |origin: &str| Some(Url::parse(origin).ok()?.host_str()?.to_owned());
        let hosts = {
            let state = tab.state();
            // A blank frame has its parent's origin.
            let own = state.frames.iter().filter(|frame| frame.parent.is_none() || !frame.url.starts_with("about:"));
            own.filter(|frame| !frame.url.is_empty()).map(|frame| host(&frame.origin)).collect::<Option<_>>()
        };
        let rules = popup_rules::of(site_rules, site_rules.access(&tab.url()) == Access::ReadOnly);
        let mut watch = Watch {
            opener,
            rules,
            hosts: hosts.unwrap_or_default(),
            earlier,
            popups: Vec::new(),
            calls: 1,
            until: 0.0,
        };
        let known = popups.watches.borrow_mut().extract_if(.., |old| old.opener == opener).next();
        if let Some(old) = known {
            (watch.popups, watch.calls) = (old.popups, old.calls + 1);
        }
        popups.watches.borrow_mut().push(watch);
        let over = Finally(move || {
            for watch in popups.watches.borrow_mut().iter_mut().filter(|watch| watch.opener == opener) {
                (watch.calls, watch.until) = (watch.calls - 1, popups.ports.now() + ACTIVATION_MS);
            }
            let popups = popups.clone();
            popups.clone().ports.spawn(async move {
                popups.ports.runtime.sleep(ACTIVATION_MS + 50.0).await;
                popups.refresh();
            });
        });
        self.update().await.map_err(|problem| {
            let advice = "Only the person can mend that, with fewer entries that have a port, a scheme or a * inside.";
            let cause = tabroost_base::text::first_sentence(&problem.message);
            Problem::new(
                Code::LimitExceeded,
                format!("Nothing was done: the site rules could not be set. {cause} {advice}"),
            )
        })?;
        Ok(over)
    }

    /// Call once the set of tabs has seen the new one.
    pub fn on_created(self: &Rc<Self>, id: TabId) {
        for watch in self.watches.borrow_mut().iter_mut() {
            let opener = self.tabs.get(watch.opener);
            let is_its = opener.is_some_and(|tab| tab.state().popups.iter().any(|it| it.tab_id == Some(id)));
            if is_its {
                watch.popups.push(id);
            }
        }
        self.refresh();
    }

    /// Lifts the rules that are no longer needed.
    pub fn refresh(self: &Rc<Self>) {
        if !self.in_force.borrow().is_empty() {
            let popups = self.clone();
            self.ports.spawn(async move { drop(popups.update().await) });
        }
    }

    async fn update(&self) -> Result<()> {
        let _turn = self.updating.turn().await;
        let is_open =
            |watch: &Watch| watch.calls > 0 || self.ports.now() < watch.until && self.tabs.get(watch.opener).is_some();
        let mut ruled: Vec<_> =
            self.tabs.attached().iter().filter(|tab| tab.has_site_rules()).map(|tab| tab.id).collect();
        ruled.sort_unstable();
        self.watches.borrow_mut().retain_mut(|watch| {
            // One of ours keeps the rules until a client enters it.
            let is_recent = is_open(watch);
            watch.popups.retain(|id| (is_recent || self.owned_tabs.has(*id)) && !ruled.contains(id));
            is_recent || !watch.popups.is_empty()
        });
        let mut rules: Vec<_> =
            self.watches.borrow().iter().flat_map(|it| it.scoped_rules(is_open(it), &ruled)).collect();
        rules.iter_mut().enumerate().for_each(|(at, rule)| rule["id"] = (at + 1).into());
        let before = self.in_force.borrow().len();
        if rules == *self.in_force.borrow() {
            return Ok(());
        }
        self.ports.remember(MEMORY, rules.len().max(before).into());
        let change = json!([{ "removeRuleIds": (1..=before).collect::<Vec<_>>(), "addRules": rules }]);
        self.browser.call("declarativeNetRequest.updateSessionRules", change).await?;
        self.in_force.replace(rules);
        Ok(())
    }
}
