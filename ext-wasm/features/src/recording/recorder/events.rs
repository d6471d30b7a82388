//! Records the steps that a page cannot report: typed addresses, Back, dialogs and new tabs.

use std::rc::Rc;

use tabroost_cdp::{Event, page};
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::{Tab, WORLD_NAME};
use tabroost_privacy::redact::REDACTED;

use super::lifecycle::bind;
use super::{ActiveRecording, Recorder, effects, lifecycle, messages, traffic};
use crate::recording::run::{Step, StopReason};
use crate::recording::secrets::Hints;
use crate::steps::action::Action;

/// A navigation that the page starts later than this after a step is not that step's doing.
const CONSEQUENCE_MS: f64 = 30_000.0;
/// The browser begins a navigation this soon after the page has asked for it.
const REQUEST_MS: f64 = 2000.0;
const UNTOLD_MS: f64 = 500.0;
const POPUP_MS: f64 = 5000.0;

/// How a tab's top frame is being navigated.
#[derive(Default)]
pub(super) struct Navigating {
    /// When the page last asked for a navigation itself.
    pub asked_at: f64,
    /// One that the browser began: when, of what type, and to where.
    pub begun: Option<(f64, String, String)>,
    /// The addresses that Back has left.
    ahead: Vec<String>,
}

/// Call once the tab has seen the event.
pub fn on_debugger_event(recorder: &Recorder, tab: TabId, session: Option<&String>, event: &Event) {
    let live =
        recorder.live().filter(|live| live.place_of(tab).is_some() && !matches!(event, Event::NetworkDataReceived(_)));
    let Some((live, tab)) = live.zip(recorder.env.tabs.get(tab).filter(|tab| !tab.is_on_closed_site())) else { return };
    let is_top = |frame: &str| tab.state().frames.top().is_none_or(|top| top.id == frame) && session.is_none();
    match event {
        Event::RuntimeBindingCalled(call) if call.name == lifecycle::BINDING => {
            messages::receive(&live, &tab, &call.payload)
        }
        Event::RuntimeExecutionContextCreated(created) if created.context.name == WORLD_NAME => {
            if let Some(document) = created.context.aux_data.as_ref().and_then(|aux| tab.known_document(&aux.frame_id))
                && tab.access_in(&document.frame).0.may_read()
            {
                bind(document.session());
                document.post(live.starter());
            }
        }
        Event::RuntimeConsoleApiCalled(_) | Event::RuntimeExceptionThrown(_) | Event::LogEntryAdded(_) => {
            traffic::note_log(&live, &tab)
        }
        Event::PageFrameRequestedNavigation(asked) if is_top(&asked.frame_id) && asked.disposition == "currentTab" => {
            live.watch(tab.id, |watch| watch.navigating.asked_at = live.now());
        }
        Event::PageFrameStartedNavigating(started) if is_top(&started.frame_id) => live.watch(tab.id, |watch| {
            // The page's asking goes untold while the debugger is cut off.
            let is_asked = live.now() < std::mem::take(&mut watch.navigating.asked_at) + REQUEST_MS
                || tab.was_cut_since(live.now() - UNTOLD_MS);
            let begun = (live.now(), started.navigation_type.clone(), started.url.clone());
            watch.navigating.begun = (!is_asked).then_some(begun);
        }),
        Event::PageFrameNavigated(navigated) if navigated.frame.parent_id.is_none() && session.is_none() => {
            let frame = &navigated.frame;
            let whole = || [&frame.url, frame.url_fragment.as_deref().unwrap_or_default()].concat();
            arrive(&live, &tab, &frame.unreachable_url.clone().unwrap_or_else(whole), true);
        }
        Event::PageNavigatedWithinDocument(moved) if is_top(&moved.frame_id) => arrive(&live, &tab, &moved.url, false),
        Event::PageDomContentEventFired(_) => super::spare_route::open(&tab),
        Event::PageFrameStoppedLoading(_) => {
            let step = live.last_step_in(tab.id);
            live.spawn_tracked(async move |live| effects::note_changes(live, &tab, step).await);
        }
        Event::PageJavascriptDialogOpening(_) => {
            live.watch(tab.id, |watch| watch.dialog = tab.dialog());
        }
        Event::PageJavascriptDialogClosed(closed) => answer(&live, &tab, closed),
        _ => traffic::note_request(&live, &tab, event),
    }
    live.changed.notify();
}

/// The step that what happens in the tab now is a consequence of.
pub(super) fn recent_step(live: &ActiveRecording, tab: TabId) -> Option<usize> {
    live.last_step_in(tab).filter(|step| live.now() < live.run.borrow().steps[*step].at + CONSEQUENCE_MS)
}

/// The browser's steps bear the time at which we heard of them, and a busy worker hears late. So those that came just
/// ahead of a page's step are moved back to its time, `at`, as a run's steps are put in order by their times.
pub(super) fn date_before(live: &ActiveRecording, tab: TabId, at: f64) {
    let (place, run) = (live.place_of(tab), live.run.borrow());
    let is_late = |step: &Step| step.key.is_empty() && step.call.is_none() && step.at > at;
    let in_tab = run.steps.iter().enumerate().rev().filter(|(_, step)| Some(step.tab) == place);
    let late: Vec<_> = in_tab.take_while(|(_, step)| is_late(step)).map(|(index, _)| index).collect();
    drop(run);
    late.into_iter().for_each(|index| live.edit_step(index, |step| step.at = at));
}

fn arrive(live: &Rc<ActiveRecording>, tab: &Tab, url: &str, is_new_document: bool) {
    let place = live.place_of(tab.id);
    let left = live.run.borrow().visits.iter().rfind(|visit| Some(visit.tab) == place).map(|visit| visit.url.clone());
    let url = live.secrets.borrow_mut().url(url);
    let by_browser = live.watch(tab.id, |watch| {
        let Navigating { begun, ahead, asked_at } = &mut watch.navigating;
        // The old page may change its address while the browser loads another.
        let has_ended =
            |(_, kind, _): &mut (_, String, _)| is_new_document || kind.to_lowercase().ends_with("samedocument");
        let (at, kind, typed) = begun.take_if(has_ended).filter(|(at, ..)| *asked_at < at - REQUEST_MS)?;
        // A tab's first page is where it starts, not a step.
        let left = left.clone()?;
        let action = if kind.starts_with("reload") {
            Action::Reload {}
        } else if !kind.starts_with("history") {
            ahead.clear();
            Action::Navigate { url: live.secrets.borrow_mut().url(&typed) }
        } else if ahead.pop_if(|next| *next == url).is_some() {
            Action::Forward {}
        } else {
            ahead.push(left);
            Action::Back {}
        };
        Some(Step::new(at, action))
    });
    live.watch(tab.id, |watch| watch.navigating.asked_at = 0.0);
    let step = match by_browser {
        Some(step) => live.add_step(tab.id, step),
        None => {
            // A page that only replaces its address leaves the others ahead, and no event tells that from a new entry.
            live.watch(tab.id, |watch| watch.navigating.ahead.retain(|next| *next != url));
            recent_step(live, tab.id)
        }
    };
    if let Some(step) = step {
        traffic::credit_documents(live, tab.id, step);
    }
    if live.visit(tab.id, &url)
        && let Some(step) = step
    {
        live.edit_step(step, |step| step.effects.url = Some(url));
    }
}

fn answer(live: &Rc<ActiveRecording>, tab: &Tab, closed: &page::JavascriptDialogClosed) {
    let dialog = live.watch(tab.id, |watch| watch.dialog.take());
    let message = dialog.as_ref().map(|dialog| dialog.message.clone()).unwrap_or_default();
    let (accept, typed) = (closed.result, closed.user_input.as_str());
    let is_prompt = dialog.map_or(!typed.is_empty(), |dialog| dialog.r#type == "prompt") && accept;
    let secret = is_prompt && Hints { names: vec![message.clone()], ..Hints::default() }.is_secret(typed);
    if secret {
        live.secrets.borrow_mut().learn_typed(typed, "");
    }
    let value = is_prompt.then(|| if secret { REDACTED } else { typed }.to_owned());
    let step = Step::new(live.now(), Action::Dialog { accept, message: message.clone(), value });
    live.add_step(tab.id, Step { secret, label: if is_prompt { message } else { String::new() }, ..step });
}

/// Call once the set of tabs has seen that one was created, closed or detached.
pub fn on_tabs_changed(recorder: &Recorder, event: &str) {
    let Some(live) = recorder.live() else { return };
    let started_at = live.run.borrow().head.started_at;
    for opener in live.tabs() {
        let popups = opener.state().popups.clone();
        let opened = popups.iter().filter(|popup| popup.at >= started_at).filter_map(|popup| popup.tab_id);
        for id in opened.filter(|id| live.place_of(*id).is_none()) {
            let Some(step) = recent_step(&live, opener.id).filter(|step| live.may_open_tab(*step)) else { continue };
            live.run.borrow_mut().head.tabs.push(id);
            live.edit_step(step, |step| step.effects.opens_tab = true);
            live.adopt(id);
        }
    }
    if event != "tabs.onCreated" && live.tabs().is_empty() {
        live.clone().spawn_tracked(async |live| {
            // A tab is detached before it is closed.
            live.env.ports.runtime.sleep(100.0).await;
            let open = live.env.browser.tabs().await.unwrap_or_default();
            let is_open = open.iter().any(|tab| live.place_of(tab.tab_id).is_some());
            if live.tabs().is_empty() {
                live.stop_soon(if is_open { StopReason::TabDisconnected } else { StopReason::TabClosed });
            }
        });
    }
}

impl ActiveRecording {
    /// The browser also names an opener for a tab that the person opens for something else.
    fn may_open_tab(&self, step: usize) -> bool {
        let step = &self.run.borrow().steps[step];
        !step.effects.opens_tab && step.action.target().is_some() && self.now() < step.at + POPUP_MS
    }
}
