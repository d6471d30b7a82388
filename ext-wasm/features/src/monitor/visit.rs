//! Loads a monitor's page in a tab of its own, which is open only for the check.

use std::cell::Cell;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::FutureExt;
use serde_json::json;
use tabroost_act::background_tab::BackgroundTab;
use tabroost_act::body::Cache;
use tabroost_act::settle::Action;
use tabroost_act::{background_tab, body, navigation};
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_cdp::fetch::RequestPaused;
use tabroost_cdp::network;
use tabroost_page::tab::intercept::{Rules, find};
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Code, Command, Invoke, Problem, Result};
use url::Url;

use super::health::{Signs, StandIn};
use super::reading::Seen;
use super::settings::Settings;
use super::{Monitors, documents, health, reading};
use crate::replay::{Outcome, StepStatus};

/// A check that is slower than `SLOW_MS` no longer counts towards `TABS`, so that pages which hang stall no others.
const TABS: usize = 3;
pub(super) const MOST_TABS: usize = 6;
const SLOW_MS: f64 = 5000.0;
const LOAD_MS: u32 = 20_000;
const ROUTINE_MS: u32 = 120_000;
/// How long a page that shows nothing, or a placeholder, gets to show its content.
const CONTENT_MS: f64 = 6000.0;

/// What is known of the page before it is loaded.
#[derive(Clone, Copy)]
pub(super) struct Manner<'a> {
    /// The signs of the baseline.
    pub usual: Option<&'a Signs>,
    /// Also wait for what the page's longer timers and slow requests bring.
    pub lingers: bool,
    /// Wait for content that is missing.
    pub is_patient: bool,
    /// Read only the words in sight, as a baseline of the first format has them.
    pub is_plain: bool,
    pub is_file: bool,
}

pub(super) struct Load {
    pub seen: Seen,
    /// Whether waiting beyond the usual settling showed more.
    pub came_late: bool,
    pub is_file: bool,
    /// It is no web page.
    pub is_document: bool,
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

    pub(super) async fn load(&self, settings: &Settings, manner: Manner<'_>) -> Result<Load> {
        let entry = self.caller.audit(MonitorPage::SPEC, &json!({ "url": settings.url }));
        let seen = self.see(settings, manner).await;
        entry.end(seen.as_ref().err());
        seen
    }

    pub(super) fn now(&self) -> f64 {
        self.caller.now()
    }

    /// For how long the site's last answer asks to be left alone. Without a time of its own, it is `usual_ms`.
    pub(super) fn asked_pause(&self, usual_ms: f64) -> Option<f64> {
        let tab = self.caller.env.tabs.get(self.tab.id)?;
        let (top, capture) = (tab.state().frames.top()?.id.clone(), tab.capture.borrow());
        let answer = capture.requests.iter().rfind(|request| request.kind == "Document" && request.frame == top)?;
        let asked = || health::asked_pause(answer.response_headers().get("retry-after")?, self.caller.now());
        match answer.status() {
            429 => asked().or(Some(usual_ms)),
            503 => asked(),
            _ => None,
        }
    }

    async fn see(&self, settings: &Settings, manner: Manner<'_>) -> Result<Load> {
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
                match look(&cx, settings, manner, !std::mem::replace(&mut started, true)).boxed_local().await {
                    Err(problem) if problem.code == Code::DialogOpen => background_tab::dismiss_dialog(&cx).await?,
                    seen => return seen,
                }
            }
        };
        cx.ports().within(f64::from(LOAD_MS) + 3.0 * CONTENT_MS, work).await.unwrap_or_else(|| Err(late()))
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

async fn look(cx: &TabCx, settings: &Settings, manner: Manner<'_>, navigates: bool) -> Result<Load> {
    let as_document = !manner.is_plain && settings.selector.is_none() && !settings.picture;
    // If that fails, the page that comes instead tells why.
    if manner.is_file
        && navigates
        && let Ok(Some(seen)) = fetch(cx, settings).boxed_local().await
    {
        return Ok(Load { seen, came_late: false, is_file: true, is_document: true });
    }
    if navigates && settings.url.contains('#') {
        // Going to an anchor of the same page would not load it again.
        navigation::open(&Action::new(cx), "about:blank").await?;
    }
    let action = Action::new(cx);
    let was_file = hold_back_files(cx).await?;
    let settled = if navigates { navigation::open(&action, &settings.url).await } else { action.settle().await };
    cx.tab.gate.take();
    if was_file.get() {
        let none = || Problem::new(Code::NavigationFailed, "The address gave a file, and then a page. Check it again.");
        if !as_document {
            return Err(Problem::new(
                Code::NavigationFailed,
                "The address gives a file, to which `selector` and `picture` do not apply.",
            ));
        }
        return Ok(Load {
            seen: fetch(cx, settings).boxed_local().await?.ok_or_else(none)?,
            came_late: false,
            is_file: true,
            is_document: true,
        });
    }
    let settled = settled?;
    cx.tab.blocker().map_or(Ok(()), Err)?;
    if settled.page.is_none() {
        return Err(Problem::new(Code::Timeout, "The page did not load in time."));
    }
    if as_document && let Some(seen) = shown_document(cx, settings).boxed_local().await? {
        return Ok(Load { seen, came_late: false, is_file: false, is_document: true });
    }
    let more_to_come = settled.more_to_come.filter(|_| manner.lingers);
    let (seen, came_late) = wait_for_content(cx, settings, manner, more_to_come).await?;
    drop(action);
    let is_scrolled =
        !manner.is_plain && seen.signs.status.is_none_or(|status| status < 400) && reading::scroll_through(cx).await?;
    if !is_scrolled {
        return Ok(Load { seen, came_late, is_file: false, is_document: false });
    }
    let (mut end, _) = wait_for_content(cx, settings, Manner { is_patient: false, ..manner }, None).await?;
    if end.signs.region_is_missing {
        return Ok(Load { seen, came_late, is_file: false, is_document: false });
    }
    if !settings.picture {
        end.reading.lines = reading::with_top(seen.reading.lines, end.reading.lines);
    }
    end.findings.entries.splice(..0, seen.findings.entries);
    // A list that never ends says so at its foot.
    end.signs.is_loading &= seen.signs.is_loading;
    Ok(Load { seen: end, came_late, is_file: false, is_document: false })
}

/// Also says whether waiting for `more_to_come` showed more.
async fn wait_for_content(
    cx: &TabCx,
    settings: &Settings,
    manner: Manner<'_>,
    more_to_come: Option<f64>,
) -> Result<(Seen, bool)> {
    let read = async || reading::of_page(cx, settings, manner.is_plain).boxed_local().await;
    let (mut seen, mut came_late) = (read().await?, false);
    if let Some(wait) = more_to_come {
        cx.ports().runtime.sleep(wait).await;
        let give_up = cx.now() + CONTENT_MS - wait;
        while cx.tab.network_activity().0 > 0 && cx.now() < give_up {
            cx.tab.next_event(give_up - cx.now()).await;
        }
        cx.tab.next_change(100.0).await?;
        let earlier = std::mem::replace(&mut seen, read().await?);
        came_late = earlier.reading.lines != seen.reading.lines;
    }
    let give_up = cx.now() + if manner.is_patient { CONTENT_MS } else { 0.0 };
    let is_unready = |signs: &Signs| {
        let is_new = |sign: fn(&Signs) -> bool| sign(signs) && !manner.usual.is_some_and(sign);
        // A bot check often lets a real browser through after a moment.
        let is_waiting = signs.is_blank
            || is_new(|signs| signs.region_is_missing)
            || is_new(|signs| signs.is_loading)
            || is_new(|signs| signs.stand_in == Some(StandIn::BotCheck));
        is_waiting && signs.status.is_none_or(|status| status < 400) && !signs.has_password_field
    };
    while is_unready(&seen.signs) && cx.now() < give_up {
        cx.tab.next_change(250.0).await?;
        seen = read().await?;
    }
    Ok((seen, came_late))
}

/// Keeps Chrome from saving a file on every check. The result tells whether it has had to.
async fn hold_back_files(cx: &TabCx) -> Result<Rc<Cell<bool>>> {
    let (was_file, top) = (Rc::new(Cell::new(false)), cx.tab.top_document().await?.frame.clone());
    let noted = was_file.clone();
    let gate = move |paused: &RequestPaused| {
        let header = |name: &str| {
            let found = paused.response_headers.iter().flatten().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| header.value.to_lowercase()).unwrap_or_default()
        };
        let is_file = paused.frame_id == top
            && paused.response_status_code == Some(200)
            && (header("content-disposition").starts_with("attachment")
                || !documents::is_shown(&header("content-type")));
        noted.set(noted.get() || is_file);
        !is_file
    };
    cx.tab.gate.replace(Some(Box::new(gate)));
    cx.tab.set_rules(Rules::default()).await.map(|()| was_file)
}

async fn document(cx: &TabCx, settings: &Settings, kind: &str, bytes: &[u8]) -> Result<Seen> {
    let contents = documents::read(cx, kind, bytes, settings.json_path()?.as_ref()).await?;
    let signs = Signs {
        status: Some(200),
        url: tabroost_privacy::redact::text(&settings.url).into_owned(),
        ..Signs::default()
    };
    reading::of_document(contents, settings, signs, cx.now())
}

/// `None` if the address gives a web page.
async fn fetch(cx: &TabCx, settings: &Settings) -> Result<Option<Seen>> {
    let mut body =
        body::open(cx, Url::parse(&settings.url).map_err(Problem::internal)?, Vec::new(), Cache::Skip).await?;
    let header = |name| find(&body.headers, name).unwrap_or_default().to_lowercase();
    let kind = header("content-type");
    if kind.contains("html") && !header("content-disposition").starts_with("attachment") {
        return Ok(None);
    }
    let bytes = body.stream.bytes(documents::MOST_BYTES).await?;
    document(cx, settings, &kind, &bytes).await.map(Some)
}

/// JSON, XML or plain text that the tab shows.
async fn shown_document(cx: &TabCx, settings: &Settings) -> Result<Option<Seen>> {
    let top = cx.tab.top_document().await?;
    let load =
        cx.tab.load_of(&top, |request| (request.request_id.clone(), request.mime_type.clone(), request.status()));
    match load {
        Some((request_id, Some(kind), 200))
            if !["html", "svg"].iter().any(|page| kind.contains(page)) && !kind.is_empty() =>
        {
            let held = cx.send(network::GetResponseBody { request_id }).await?;
            let bytes = match held.base64_encoded {
                true => BASE64_STANDARD.decode(held.body).map_err(Problem::internal)?,
                false => held.body.into_bytes(),
            };
            document(cx, settings, &kind, &bytes).await.map(Some)
        }
        _ => Ok(None),
    }
}
