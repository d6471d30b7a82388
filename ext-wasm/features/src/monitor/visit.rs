//! Loads a monitor's page in a tab of its own, which is open only for the check.

use std::rc::Rc;

use serde_json::json;
use tabroost_act::background_tab::BackgroundTab;
use tabroost_act::condition::look;
use tabroost_act::locate::Purpose;
use tabroost_act::login_wall::LoginSigns;
use tabroost_act::settle::Action;
use tabroost_act::{background_tab, locate, navigation};
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_cdp::network;
use tabroost_page::snapshot::Item;
use tabroost_page::tab;
use tabroost_page::tab::Page;
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Code, Command, Invoke, Problem, Result};

use super::compare::Reading;
use super::condition::Condition;
use super::health::Signs;
use super::settings::Settings;
use super::{Monitors, content, health};
use crate::replay::{Outcome, StepStatus};

/// A check that is slower than `SLOW_MS` no longer counts towards `TABS`, so that pages which hang stall no others.
const TABS: usize = 3;
const MOST_TABS: usize = 6;
const SLOW_MS: f64 = 5000.0;
const LOAD_MS: u32 = 20_000;
const ROUTINE_MS: u32 = 120_000;
/// How long a page that shows nothing, or a placeholder, gets to show its content.
const CONTENT_MS: f64 = 6000.0;

pub struct Seen {
    pub reading: Reading,
    pub signs: Signs,
    /// Whether waiting beyond the usual settling showed more.
    pub came_late: bool,
}

pub struct Visit {
    caller: Caller,
    tab: BackgroundTab,
    _slot: Slot,
}

/// One of the places for a check's tab.
struct Slot {
    monitors: Rc<Monitors>,
    began: f64,
}

impl Monitors {
    fn has_room(&self, now: f64) -> bool {
        let visits = self.visits.borrow();
        visits.len() < MOST_TABS && visits.iter().filter(|began| now - **began < SLOW_MS).count() < TABS
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let monitors = &self.monitors;
        let mut visits = monitors.visits.borrow_mut();
        if let Some(at) = visits.iter().position(|began| *began == self.began) {
            visits.remove(at);
        }
        monitors.visits_changed.notify();
    }
}

impl Visit {
    pub async fn begin(caller: Caller, monitors: &Rc<Monitors>) -> Result<Self> {
        let env = &monitors.env;
        while !monitors.has_room(env.ports.now()) {
            env.ports.within(500.0, monitors.visits_changed.next()).await;
        }
        let slot = Slot { monitors: monitors.clone(), began: env.ports.now() };
        monitors.visits.borrow_mut().push(slot.began);
        Ok(Self { tab: BackgroundTab::hidden(&caller).await?, caller, _slot: slot })
    }

    /// With `lingers`, also waits for what the page's longer timers and slow requests bring.
    pub async fn load(&self, settings: &Settings, usual: Option<&Signs>, lingers: bool) -> Result<Seen> {
        let entry = self.caller.audit(MonitorPage::SPEC, &json!({ "url": settings.url }));
        let seen = self.see(settings, usual, lingers).await;
        entry.end(seen.as_ref().err());
        seen
    }

    async fn see(&self, settings: &Settings, usual: Option<&Signs>, lingers: bool) -> Result<Seen> {
        let cx = Cx::new(self.caller.clone(), MonitorPage::SPEC, Some(LOAD_MS)).in_tab(self.tab.id).await?;
        cx.tab.session.post(network::SetCacheDisabled { cache_disabled: true });
        let has_arrived = match &settings.routine {
            Some(routine) => run_routine(&cx, routine, &settings.url).await?,
            None => false,
        };
        let cx = TabCx { cx: Cx::new(self.caller.clone(), MonitorPage::SPEC, Some(LOAD_MS)), ..cx };
        let late = || Problem::new(Code::Timeout, format!("The page did not load within {} s.", LOAD_MS / 1000));
        let work = async {
            let mut started = has_arrived;
            loop {
                match look(&cx, settings, usual, lingers, !std::mem::replace(&mut started, true)).await {
                    Err(problem) if problem.code == Code::DialogOpen => background_tab::dismiss_dialog(&cx).await?,
                    seen => return seen,
                }
            }
        };
        cx.ports().within(f64::from(LOAD_MS) + 2.0 * CONTENT_MS, work).await.unwrap_or_else(|| Err(late()))
    }
}

/// Whether the routine has reached the page. If it neither starts nor ends at `url`, it only prepares for it, as a login does.
async fn run_routine(cx: &TabCx, name: &str, url: &str) -> Result<bool> {
    let loaded = cx.tab.capture.borrow().requests.added();
    let routine = RunRoutine { name: Some(name.to_owned()), tab_id: Some(cx.tab.id), ..RunRoutine::defaults() };
    let run: Outcome = cx.run(routine.within(ROUTINE_MS)).await?.read()?;
    if run.status != StepStatus::Passed {
        let reason = run.failure.map(|failure| failure.reason).unwrap_or_default();
        return Err(Problem::new(Code::NavigationFailed, format!("The routine {name} failed: {reason}")));
    }
    let capture = cx.tab.capture.borrow();
    let start = capture.requests.iter().find(|request| request.number > loaded && request.kind == "Document");
    Ok(start.is_some_and(|start| url.split('#').next() == Some(&start.url))
        || cx.tab.state().frames.top().is_some_and(|top| top.url == url))
}

async fn look(cx: &TabCx, settings: &Settings, usual: Option<&Signs>, lingers: bool, navigates: bool) -> Result<Seen> {
    if navigates && settings.url.contains('#') {
        // Going to an anchor of the same page would not load it again.
        navigation::open(&Action::new(cx), "about:blank").await?;
    }
    let action = Action::new(cx);
    let settled = if navigates { navigation::open(&action, &settings.url).await? } else { action.settle().await? };
    cx.tab.blocker().map_or(Ok(()), Err)?;
    if settled.page.is_none() {
        return Err(Problem::new(Code::Timeout, "The page did not load in time."));
    }
    let mut seen = read(cx, settings).await?;
    if lingers && let Some(wait) = settled.more_to_come {
        cx.ports().runtime.sleep(wait).await;
        let give_up = cx.now() + CONTENT_MS - wait;
        while cx.tab.network_activity().0 > 0 && cx.now() < give_up {
            cx.tab.next_event(give_up - cx.now()).await;
        }
        cx.tab.next_change(100.0).await?;
        let earlier = std::mem::replace(&mut seen, read(cx, settings).await?);
        seen.came_late = earlier.reading.lines != seen.reading.lines;
    }

    let give_up = cx.now() + CONTENT_MS;
    let is_unready = |signs: &Signs| {
        let is_waiting = signs.is_blank
            || signs.region_is_missing
            || (signs.is_loading && !usual.is_some_and(|usual| usual.is_loading));
        is_waiting && signs.status.is_none_or(|status| status < 400) && !signs.has_password_field
    };
    while is_unready(&seen.signs) && cx.now() < give_up {
        cx.tab.next_change(250.0).await?;
        seen = Seen { came_late: seen.came_late, ..read(cx, settings).await? };
    }
    Ok(seen)
}

async fn matches(cx: &TabCx, page: &Page, field: &str, selector: &str) -> Result<Vec<locate::Element>> {
    let renamed = |problem: Problem| match problem.code {
        Code::InvalidParam => Problem::invalid(
            field,
            format!("has a CSS selector that is not valid: {}.", tabroost_base::text::quoted(selector, 200)),
        ),
        _ => problem,
    };
    locate::all(cx, page, &locate::by_selector(selector.to_owned()), Purpose::Look).await.map_err(renamed)
}

async fn read(cx: &TabCx, settings: &Settings) -> Result<Seen> {
    let mut page = cx.tab.read(tab::ReadOptions::default()).await?;
    if page.documents[0].facts.borrow().opt_out {
        return Err(Problem::new(
            Code::OptOut,
            "The page asks agents to stay out, by a meta tag, so it is not monitored.",
        ));
    }
    let loaded_at = cx.tab.shown_since();
    let holds = match &settings.when {
        Some(Condition::Holds(condition)) => look::holds_now(cx, condition, loaded_at).await?,
        _ => false,
    };
    let whole = content::lines(&page.root.children, &[]);
    let login = LoginSigns::of(&page.root.children);
    for selector in settings.ignored_selectors() {
        for element in matches(cx, &page, "ignore", selector).await? {
            element.document.mirror.borrow_mut().leave_out(element.id);
        }
        page = cx.tab.read(tab::ReadOptions::default()).await?;
    }
    let (mut items, mut region_is_missing): (Vec<Rc<Item>>, _) = (page.root.children.clone(), false);
    if let Some(selector) = &settings.selector {
        let regions = matches(cx, &page, "selector", selector).await?;
        region_is_missing = regions.is_empty();
        items =
            regions.iter().flat_map(|region| region.document.mirror.borrow().outline_of(region.id).to_vec()).collect();
    }

    let lines = content::lines(&items, &settings.patterns()?);
    content::check_size(&lines)?;
    let signs = Signs {
        status: cx.tab.document_status(),
        url: tabroost_privacy::redact::text(page.url()).into_owned(),
        title: page.title().to_owned(),
        // A login box beside the region that is watched is no wall.
        has_password_field: login.has_password_field && (settings.selector.is_none() || region_is_missing),
        asks_to_log_in: login.asks_to_log_in && (settings.selector.is_none() || region_is_missing),
        is_blank: whole.is_empty(),
        is_loading: health::is_placeholder(&lines),
        region_is_missing,
    };
    Ok(Seen { reading: Reading { lines, at: cx.now(), holds }, signs, came_late: false })
}
