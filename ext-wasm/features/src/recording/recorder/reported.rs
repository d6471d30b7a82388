//! A step as the page reports it, and the same with its elements worked out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::text::collapse;
use tabroost_chrome::debugger::TabId;

use super::{ActiveRecording, effects};
use crate::recording::label::best_label;
use crate::recording::run::{Meaning, Setting};
use crate::steps::action::{Action, Target};
use crate::steps::identity::{Sighting, Spot, Stage};
use crate::steps::wording::Notice;

const MOST_STAGES: usize = 6;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ReportedStep", optional_fields))]
pub(super) struct Reported {
    key: String,
    /// An `Action`, less its elements.
    action: Value,
    /// Absent if it is that of the step which this one replaces.
    target: Option<Sighting>,
    to: Option<Sighting>,
    /// The control that `sets` is about.
    control: Option<Sighting>,
    sets: Option<Picked>,
    /// What the value is a value of: the control's own name, else the text before its widget, else its `name` or id.
    labelled_by: Option<Spot>,
    caption: Option<String>,
    label: Option<String>,
    /// The key of the first of the gestures that led to the value.
    since: Option<String>,
    /// What the field held before, and what it holds now with its formatting if the person changed that.
    before: Option<String>,
    markup: Option<String>,
    codes: Option<Vec<String>>,
    copied: Option<String>,
    pasted: Option<String>,
    passes: Option<bool>,
    point: Option<[f64; 2]>,
    /// As `Hints`.
    hints: Option<Value>,
    /// Of a file input that a button stands in for.
    hidden: Option<bool>,
    /// Those that were showing as the step was done.
    notices: Option<Vec<Notice>>,
}

/// As [`Setting`].
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PickedValue", optional_fields))]
struct Picked {
    value: String,
    codes: Option<Vec<String>>,
    day: Option<u32>,
    is_readonly: Option<bool>,
    adds: Option<bool>,
    is_suggestion: Option<bool>,
    is_search: Option<bool>,
    is_in_text: Option<bool>,
}

/// Unlike the page's records, it is small enough to keep until it is stored.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Done {
    pub key: String,
    pub action: Value,
    pub label: String,
    pub point: Option<[f64; 2]>,
    pub hints: Option<Value>,
    pub hidden: bool,
    pub since: Option<String>,
    pub before: Option<String>,
    pub markup: Option<String>,
    /// For a pasted text that a button copied: that step's key, where the text stood, and the text.
    pub source: Option<(String, Target, String)>,
    pub meaning: Meaning,
}

impl ActiveRecording {
    /// A recent click, in a document that showed just this text.
    fn source_of(&self, text: &str) -> Option<(String, Target, String)> {
        let (run, stages, text) = (self.run.borrow(), self.stages.borrow(), collapse(text));
        let recent = || run.steps.iter().rev().take(20);
        if recent().any(|step| collapse(&step.meaning.copied) == text) {
            return None;
        }
        let mut clicks =
            recent().filter(|step| matches!(step.action, Action::Click { .. }) && step.effects.url.is_none());
        clicks.find_map(|step| {
            let button =
                step.action.target().filter(|target| matches!(target.role.as_str(), "button" | "generic" | "img"))?;
            let (_, stage) = stages.iter().find(|(document, _)| step.key.starts_with(document))?;
            Some((step.key.clone(), Target { frame: button.frame.clone(), ..stage.source_of(&text)? }, text.clone()))
        })
    }
}

impl Reported {
    /// False if the records that it builds on were lost with an earlier run of the worker.
    pub fn can_be_read(&self, live: &ActiveRecording, document: &str) -> bool {
        let Some(first) = [&self.target, &self.to, &self.control].into_iter().flatten().next() else { return true };
        let stages = live.stages.borrow();
        let known = stages.iter().find(|(own, _)| own == document).map(|(_, stage)| stage);
        known.unwrap_or(&Stage::default()).can_show(first)
    }

    pub fn resolve(self, live: &ActiveRecording, tab: TabId, document: &str) -> serde_json::Result<Done> {
        let mut stages = live.stages.take();
        let known = stages.iter().position(|(own, _)| own == document).map(|at| stages.remove(at).1);
        stages.drain(..stages.len().saturating_sub(MOST_STAGES));
        let (mut stage, pasted) = (known.unwrap_or_default(), self.pasted.clone());
        let done = self.read(live, tab, &mut stage);
        stages.push((document.to_owned(), stage));
        live.stages.replace(stages);
        Ok(Done { source: pasted.and_then(|text| live.source_of(&text)), ..done? })
    }

    fn read(mut self, live: &ActiveRecording, tab: TabId, stage: &mut Stage) -> serde_json::Result<Done> {
        let (mut name, field) = (None, self.label.unwrap_or_default());
        let mut meaning = Meaning {
            codes: self.codes.unwrap_or_default(),
            copied: self.copied.unwrap_or_default(),
            is_pasted: self.pasted.is_some(),
            passes: self.passes == Some(true),
            ..Meaning::default()
        };
        if let Some(target) = self.target {
            let scene = stage.show(target)?;
            if let Some(notices) = self.notices.filter(|_| !scene.is_in_frame()) {
                effects::note_before_step(live, tab, &scene.mirror.outline(), notices);
            }
            let (target, record) = scene.target();
            name = self.labelled_by.as_ref().map(|control| scene.label_of(control));
            name = Some(target.column.clone())
                .filter(|_| target.name.is_none())
                .map_or(name, |column| Some(column + &target.after));
            (self.action["target"], meaning.record) = (json!(target), record);
        }
        if let Some(to) = self.to {
            self.action["to"] = json!(stage.show(to)?.target().0);
        }
        if let Some((control, picked)) = self.control.zip(self.sets) {
            let scene = stage.show(control)?;
            let ((control, record), is) = (scene.target(), |flag: Option<bool>| flag == Some(true));
            name = self.labelled_by.map(|control| scene.label_of(&control));
            meaning.codes = picked.codes.unwrap_or_default();
            meaning.sets = Some(Setting {
                control,
                record,
                value: picked.value,
                day: picked.day,
                is_readonly: is(picked.is_readonly),
                adds: is(picked.adds),
                is_suggestion: is(picked.is_suggestion),
                is_search: is(picked.is_search),
                is_in_text: is(picked.is_in_text),
            });
        }
        let Self { key, action, point, hints, since, before, markup, .. } = self;
        let (label, hidden) = (best_label(name, self.caption, &field), self.hidden == Some(true));
        let meaning = Meaning { field, ..meaning };
        Ok(Done { key, action, label, point, hints, hidden, since, before, markup, source: None, meaning })
    }
}
