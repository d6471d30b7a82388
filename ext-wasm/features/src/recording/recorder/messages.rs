//! What the recorder in the page reports.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_act::settle::causes::Report;
use tabroost_base::json::Fields;
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::Tab;
use tabroost_privacy::redact::REDACTED;

use super::{ActiveRecording, effects, states, traffic};
use crate::recording::run::{Step, StopReason};
use crate::recording::secrets::Hints;
use crate::steps::action::Action;
use crate::steps::identity::RecordedElement;

#[derive(Deserialize)]
struct Message {
    document: String,
    number: u32,
    oldest: u32,
    at: f64,
    step: Option<Done>,
    work: Option<Work>,
    state: Option<Value>,
    traverse: Option<Value>,
    stop: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Done {
    key: String,
    /// An `Action` without its elements.
    action: Value,
    target: Option<RecordedElement>,
    to: Option<RecordedElement>,
    label: String,
    point: Option<[f64; 2]>,
    hints: Option<Hints>,
    /// Of a file input that a button stands in for.
    hidden: bool,
}

#[derive(Deserialize)]
struct Work {
    key: String,
    report: Option<Report>,
    quiet: bool,
}

pub(super) fn receive(live: &Rc<ActiveRecording>, tab: &Rc<Tab>, json: &str) {
    let Ok(message) = serde_json::from_str::<Message>(json) else {
        return live.warn("A message from the page could not be read, so a step may be missing.");
    };
    {
        let mut heard = live.heard.borrow_mut();
        let last = heard.entry(message.document.clone()).or_default();
        // One that is out of turn comes again, after those that an earlier worker did not get to store.
        if message.number != message.oldest.max(*last + 1) {
            return;
        }
        *last = message.number;
    }
    if let Some(done) = message.step {
        live.edit_unstored(|unstored| unstored.push((tab.id, json.to_owned())));
        step(live, tab.id, message.at, done);
    } else if let Some(Work { key, report, quiet }) = message.work {
        let Some(step) = step_called(live, &key) else { return };
        traffic::credit_work(live, tab, step, report.unwrap_or_default());
        if quiet {
            let tab = tab.clone();
            live.spawn_tracked(async move |live| effects::note_changes(live, &tab, Some(step)).await);
        }
    } else if let Some(facts) = message.state {
        states::note(live, message.at, facts);
    } else if message.traverse.is_some() {
        live.watch(tab.id, |watch| watch.navigating.asked_at = live.now());
    } else if message.stop.is_some() {
        live.stop_soon(StopReason::Manual);
    }
}

/// A step that an earlier run of the worker received and did not get to store.
pub(super) fn recover(live: &Rc<ActiveRecording>, tab: TabId, json: &str) {
    if let Ok(Message { step: Some(done), at, .. }) = serde_json::from_str(json) {
        live.unstored.borrow_mut().push((tab, json.to_owned()));
        step(live, tab, at, done);
    }
}

fn step_called(live: &ActiveRecording, key: &str) -> Option<usize> {
    live.run.borrow().steps.iter().rposition(|step| step.key == key)
}

/// Whether a typed value is a secret, in which case it is learnt.
fn judge(live: &ActiveRecording, key: &str, hints: &Hints, value: &str) -> bool {
    let (mut typed, mut secrets, run) = (live.typed.borrow_mut(), live.secrets.borrow_mut(), live.run.borrow());
    let last = run.steps.last().filter(|step| step.secret);
    // A code is often typed into a row of boxes, of which only the first says what it is.
    let is_next_box = value.len() == 1
        && typed.last().is_some_and(|(key, value)| value.len() == 1 && last.is_some_and(|last| last.key == *key));
    if !(hints.is_secret(value) || secrets.is_known(value) || is_next_box || last.is_some_and(|last| last.key == key)) {
        return false;
    }
    let earlier = typed.pop_if(|(known, _)| known == key).map(|(_, value)| value).unwrap_or_default();
    typed.push((key.to_owned(), value.to_owned()));
    secrets.learn_typed(value, &earlier);
    let boxes = typed.iter().rev().take_while(|(_, value)| value.len() == 1).count();
    if boxes > 1 {
        let code: String = typed[typed.len() - boxes..].iter().map(|(_, value)| value.as_str()).collect();
        secrets.learn_typed(&code, &code[..boxes - 1]);
    }
    true
}

fn step(live: &Rc<ActiveRecording>, tab: TabId, at: f64, done: Done) {
    let Done { key, mut action, target, to, label, point, hints, hidden } = done;
    let secret = hints.is_some_and(|hints| judge(live, &key, &hints, action.text("value")));
    if secret {
        action["value"] = REDACTED.into();
    }
    let mut known = step_called(live, &key);
    let mut target = target.map(RecordedElement::target);
    let opener = live.last_step_in(tab).filter(|_| hidden);
    if let Some(opener) = opener
        && let Action::Click { target: button, .. } | Action::Upload { target: button, .. } =
            &live.run.borrow().steps[opener].action
    {
        (known, target) = (Some(opener), Some(button.clone()));
    }
    for (field, target) in [("target", target), ("to", to.map(RecordedElement::target))] {
        target.inspect(|target| action[field] = json!(target));
    }
    let Ok(action) = serde_json::from_value(action) else {
        return live.warn("A step could not be read, and is missing.");
    };
    match known {
        Some(index) => live
            .edit_step(index, |step| (step.key, step.action, step.secret, step.label) = (key, action, secret, label)),
        None => drop(live.add_step(tab, Step { key, secret, label, point, ..Step::new(at, action) })),
    }
}
