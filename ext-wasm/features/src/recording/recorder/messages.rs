//! What the recorder in the page reports.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_chrome::debugger::TabId;
use tabroost_page::page_messages;
use tabroost_page::scripts::Report;
use tabroost_page::tab::Tab;
use tabroost_privacy::redact::REDACTED;

use super::reported::{Done, Reported};
use super::{ActiveRecording, effects, events, states, traffic};
use crate::recording::run::{Change, Step, StopReason};
use crate::recording::secrets::Hints;
use crate::steps::action::{Action, Target};
use crate::steps::identity::Stage;

const UNREADABLE_STEP: &str = "A step could not be read, and is missing.";

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RecorderMessage", optional_fields))]
struct Message {
    document: String,
    number: u32,
    oldest: u32,
    at: f64,
    step: Option<Reported>,
    work: Option<Work>,
    state: Option<Value>,
    traverse: Option<Value>,
    stop: Option<Value>,
}

page_messages!(Message);

/// Puts targets in place of the records of a state's elements.
fn name_elements(state: &mut Value) {
    for field in ["focused", "subject"] {
        let mut stage = Stage::default();
        let scene = serde_json::from_value(state[field].take()).and_then(|sighting| stage.show(sighting));
        state[field] = json!(scene.ok().map(|scene| scene.named()));
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "StepWork"))]
struct Work {
    key: String,
    #[cfg_attr(feature = "typescript", ts(type = "Partial<WorkReport> | null"))]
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
        if message.step.as_ref().is_some_and(|step| !step.can_be_read(live, &message.document)) {
            // The page then sends all that it still holds, with its records whole.
            return tab.open_documents().iter().for_each(|document| document.post(live.starter()));
        }
        *last = message.number;
    }
    if let Some(reported) = message.step {
        let Ok(done) = reported.resolve(live, tab.id, &message.document) else { return live.warn(UNREADABLE_STEP) };
        live.edit_unstored(|unstored| unstored.push((tab.id, json!([message.at, done]).to_string())));
        // After a cut the page sends again what it did meanwhile, which may well have come before those.
        if step_called(live, &done.key).is_none() && !tab.was_cut_since(message.at) {
            events::date_before(live, tab.id, message.at);
        }
        step(live, tab.id, message.at, done);
    } else if let Some(Work { key, report, quiet }) = message.work {
        let Some(step) = step_called(live, &key) else { return };
        traffic::credit_work(live, tab, step, report.unwrap_or_default());
        if quiet {
            let tab = tab.clone();
            live.spawn_tracked(async move |live| effects::note_changes(live, &tab, Some(step)).await);
        }
    } else if let Some(mut facts) = message.state {
        name_elements(&mut facts);
        states::note(live, message.at, facts);
    } else if message.traverse.is_some() {
        live.watch(tab.id, |watch| watch.navigating.asked_at = live.now());
    } else if message.stop.is_some() {
        live.stop_soon(StopReason::Manual);
    }
}

/// A step that an earlier run of the worker received and did not get to store.
pub(super) fn recover(live: &Rc<ActiveRecording>, tab: TabId, json: &str) {
    if let Ok((at, done)) = serde_json::from_str(json) {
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
    live.withdraw_pictures_of(value);
    let boxes = typed.iter().rev().take_while(|(_, value)| value.len() == 1).count();
    if boxes > 1 {
        let code: String = typed[typed.len() - boxes..].iter().map(|(_, value)| value.as_str()).collect();
        secrets.learn_typed(&code, &code[..boxes - 1]);
    }
    true
}

fn step(live: &Rc<ActiveRecording>, tab: TabId, at: f64, done: Done) {
    let Done { key, mut action, mut label, mut point, hints, hidden, since, before, markup, source, mut meaning } =
        done;
    let mut known = step_called(live, &key);
    if let Some(earlier) = known.filter(|_| action.get("target").is_none()) {
        let earlier = &live.run.borrow().steps[earlier];
        earlier.action.target().inspect(|target| action["target"] = json!(target));
        if meaning.sets.is_none() {
            label.clone_from(&earlier.label);
        }
        (meaning.record, meaning.field, point) =
            (earlier.meaning.record.clone(), earlier.meaning.field.clone(), point.or(earlier.point));
    }
    if let Some(copy) = source {
        note_copy(live, copy);
    }
    meaning.stands_for = since.map_or(0, |first| gestures_since(live, &first, known));
    let is_copy = action["action"] == "copy";
    let hints = hints.map(|hints| serde_json::from_value::<Hints>(hints).unwrap_or_default());
    let secret = hints.is_some_and(|mut hints| {
        hints.names.push(label.clone());
        judge(live, &key, &hints, if is_copy { &meaning.copied } else { action.text("value") })
    });
    if let Some(index) = known.filter(|index| live.run.borrow().steps[*index].is_left_out) {
        return live.edit_step(index, |step| step.secret |= secret);
    }
    match (secret, is_copy) {
        (true, true) => meaning.copied = REDACTED.to_owned(),
        (true, false) => action["value"] = REDACTED.into(),
        (false, _) => meaning.change = before.and_then(|before| Change::between(&before, action.text("value"), markup)),
    }
    let opener = live.last_step_in(tab).filter(|_| hidden && !live.is_paused());
    if let Some(opener) = opener
        && let Action::Click { target: button, .. } | Action::Upload { target: button, .. } =
            &live.run.borrow().steps[opener].action
    {
        (known, action["target"]) = (Some(opener), json!(button));
    }
    let Ok(action) = serde_json::from_value(action) else {
        return live.warn(UNREADABLE_STEP);
    };
    match known {
        Some(index) => live.edit_step(index, |step| {
            (step.key, step.action, step.secret, step.label, step.point, step.meaning) =
                (key, action, secret, label, point, meaning)
        }),
        None => drop(live.add_step(tab, Step { key, secret, label, point, meaning, ..Step::new(at, action) })),
    }
}

/// How many steps there are from the one called `first` up to `step`, or to the end. None count if another document had one.
fn gestures_since(live: &ActiveRecording, first: &str, step: Option<usize>) -> usize {
    let (from, run) = (step_called(live, first), live.run.borrow());
    let between = from.and_then(|from| run.steps.get(from..step.unwrap_or(run.steps.len()))).unwrap_or_default();
    let document = |key: &str| key.split(':').next().map(str::to_owned);
    if between.iter().all(|step| document(&step.key) == document(first)) { between.len() } else { 0 }
}

/// The page's own button has copied a text, which no event told of.
fn note_copy(live: &ActiveRecording, (key, target, text): (String, Target, String)) {
    if let Some(step) = step_called(live, &key) {
        live.edit_step(step, |step| (step.meaning.source, step.meaning.copied) = (Some(target), text));
    }
}
