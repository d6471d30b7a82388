//! Runs the picker in every frame of a tab. It stays only while rounds keep coming, so it cannot outlive whoever asked.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{join_all, select_all};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_act::locate::Found;
use tabroost_call::context::TabCx;
use tabroost_page::page_functions;
use tabroost_page::scripts::{InCollector, OptionalText};
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, ReadOptions, Tab};
use tabroost_protocol::{Code, Result};

pub const ROUND_MS: f64 = 700.0;
/// A frame that hangs must not hold up the others.
const ANSWER_MS: f64 = 1000.0;
const READ_MS: f64 = 10_000.0;
const RETRY_MS: f64 = 100.0;
const MOST_CROSSINGS: usize = 40;

page_functions! {
    Collector;
    /// Shows the picker, or keeps the one with this id, and waits for at most `ms`.
    "pickElements" => PickElements { options: PickOptions } -> Picking;
    /// Without an id, it cancels whichever there is.
    "endPicking" => pub EndPicking { id: OptionalText } -> bool;
    "pickerState" => ReadPickerState {} -> PickerState;
    /// Moves the highlight by a key, from the element of the frame `from` if that is given.
    "steerPicker" => SteerPicker { key: String, from: Option<String> } -> Steered;
    /// Outlines elements for a few seconds.
    "markElements" => pub MarkElements { chosen: Vec<NodeId>, ignored: Vec<NodeId> } -> ();
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct PickOptions {
    pub id: String,
    pub multiple: bool,
    /// Highlight the control or the text that a recorded step would be on.
    pub snaps: bool,
    /// The person is using the page, and will point later.
    pub is_paused: bool,
    pub words: PickWords,
    pub ms: f64,
    /// Those that have a picker of their own.
    pub frames: Vec<String>,
}

/// What the picker says, in the person's language. A button without a text is left out.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct PickWords {
    pub ask: String,
    pub keys: String,
    pub cancel: String,
    pub pause: String,
    pub paused: String,
    pub resume: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Picking {
    status: PickStatus,
    picks: Vec<Picked>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum PickStatus {
    Picked,
    Cancelled,
    Waiting,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Picked {
    pub found: Found,
    pub locators: Value,
    pub text: String,
    pub tag: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct PickerState {
    /// When it last moved its highlight, or 0 if it has none.
    moved_at: f64,
    is_paused: bool,
    /// Those that were pressed here, and concern another frame.
    keys: Vec<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Steered {
    /// What is highlighted now.
    text: String,
    /// The highlight goes on in this frame, or out in the one around.
    enters: Option<String>,
    leaves: bool,
}

pub enum Round {
    Waiting { is_paused: bool },
    Cancelled,
    Picked(Rc<Document>, Vec<Picked>),
}

async fn ask<F: InCollector<Reply: Default>>(tab: &Tab, document: &Document, function: F) -> F::Reply {
    tab.ports.within(ANSWER_MS, document.call(function)).await.and_then(Result::ok).unwrap_or_default()
}

pub fn end(tab: &Tab, id: &str) {
    tab.open_documents()
        .iter()
        .for_each(|document| document.post(EndPicking { id: OptionalText(Some(id.to_owned())) }));
}

pub async fn round(cx: &TabCx, mut options: PickOptions) -> Result<Round> {
    let (tab, was_paused) = (&cx.tab, options.is_paused);
    // A read finds the closed shadow roots and the frames in sight.
    let mut documents = match cx.ports().within(READ_MS, tab.read(ReadOptions::default())).await {
        Some(Ok(page)) => page.documents,
        Some(Err(problem)) if problem.code != Code::DialogOpen => return Err(problem),
        _ => {
            cx.ports().runtime.sleep(RETRY_MS).await;
            return Ok(Round::Waiting { is_paused: was_paused });
        }
    };
    let top = documents[0].clone();
    if was_paused {
        for frame in documents.drain(1..) {
            frame.post(EndPicking { id: OptionalText(Some(options.id.clone())) });
        }
    }
    options.frames = documents.iter().map(|document| document.frame.clone()).collect();
    let waits = documents.iter().map(|document| document.call(PickElements { options: options.clone() }).boxed_local());
    match cx.ports().within(options.ms + ANSWER_MS, select_all(waits)).await {
        Some((Ok(Picking { status, picks }), at, _)) if status != PickStatus::Waiting => {
            end(tab, &options.id);
            let is_picked = status == PickStatus::Picked;
            return Ok(if is_picked { Round::Picked(documents[at].clone(), picks) } else { Round::Cancelled });
        }
        // A document has gone.
        Some((Err(_), ..)) => tab.next_event(RETRY_MS).await,
        _ => {}
    }
    let state = cx.ports().within(ANSWER_MS, top.call(ReadPickerState {})).await.and_then(Result::ok);
    let is_paused = state.as_ref().map_or(was_paused, |state| state.is_paused);
    let others = join_all(documents[1..].iter().map(|document| ask(tab, document, ReadPickerState {}))).await;
    for key in state.into_iter().chain(others).flat_map(|state| state.keys) {
        steer(tab, key).await;
    }
    Ok(Round::Waiting { is_paused })
}

/// Gives a key to the frame that has the highlight, and tells what is highlighted then.
pub async fn steer(tab: &Tab, key: String) -> String {
    let (documents, mut keys, mut text) = (tab.open_documents(), vec![key], String::new());
    let states = join_all(documents.iter().map(|document| ask(tab, document, ReadPickerState {}))).await;
    let held = documents.iter().zip(&states).filter(|(_, state)| state.moved_at > 0.0);
    let latest = held.max_by(|(_, a), (_, b)| a.moved_at.total_cmp(&b.moved_at)).map(|(document, _)| document.clone());
    let Some(mut document) = latest.or_else(|| tab.known_top()) else { return text };
    keys.extend(states.into_iter().flat_map(|state| state.keys));
    for key in keys {
        let mut from = None;
        for _ in 0..MOST_CROSSINGS {
            let steered = ask(tab, &document, SteerPicker { key: key.clone(), from: from.take() }).await;
            text = steered.text;
            from = steered.leaves.then(|| document.frame.clone());
            let outer = || tab.parent_of(&document).filter(|_| steered.leaves);
            match steered.enters.and_then(|frame| tab.known_document(&frame)).or_else(outer) {
                Some(next) => document = next,
                None => break,
            }
        }
    }
    text
}
