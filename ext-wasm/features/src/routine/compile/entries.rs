//! The parameters for what was typed, chosen and dragged.

use tabroost_base::text::words;
use tabroost_privacy::redact::REDACTED;

use super::Compiler;
use super::sends::Entered;
use super::targets::has_param;
use crate::recording::run;
use crate::steps::action::{Action, Target};
use crate::steps::identity::Record;
use crate::steps::template::{self, literal, placeholder};

impl Compiler {
    /// The placeholder for a value that a control was given, which a write may have to carry.
    pub(super) fn entry(&mut self, step: &run::Step, fallback: &str, shown: &str, is_typed: bool) -> String {
        let label = match step.action.target() {
            Some(target) if step.label.is_empty() && target.name.is_none() => target.selector(),
            _ => step.label.clone(),
        };
        // What was named earlier is now looked for, or chosen.
        let is_search = step.action.target().is_some_and(|target| target.role == "searchbox");
        let is_same = |known: &&Entered| {
            (!is_typed || is_search) && known.typed_on.is_some() && known.shown == shown && self.echoes.has(shown)
        };
        let template = match self.entered.iter().find(is_same) {
            Some(known) => known.template.clone(),
            None => self.value(&label, fallback, step.secret, shown),
        };
        self.note_entry(step, &template, shown, is_typed);
        template
    }

    fn note_entry(&mut self, step: &run::Step, template: &str, shown: &str, is_typed: bool) {
        if !step.secret && !shown.contains(REDACTED) && !shown.trim().is_empty() {
            let (template, shown, codes) = (template.to_owned(), shown.to_owned(), step.meaning.codes.clone());
            let names = format!("{} {}", step.label, step.meaning.field);
            self.entered.push(Entered { template, shown, codes, names, typed_on: is_typed.then_some(step.visit) });
        }
    }

    /// The template for a typed text. The spaces that part it from the text around it are no part of the parameter.
    pub(super) fn typed(&mut self, step: &run::Step, text: &str, is_part: bool) -> String {
        let pasted = self.copies.iter().rfind(|(copied, _)| step.pastes(copied) && text.contains(copied)).cloned();
        if let Some((copied, output)) = pasted {
            self.note_entry(step, &placeholder(&output), &copied, true);
            return text.split(&copied).map(literal).collect::<Vec<_>>().join(&placeholder(&output));
        }
        let own = if is_part { text.trim() } else { text };
        let Some((before, after)) = text.split_once(own).filter(|_| !is_part || !own.is_empty()) else {
            return literal(text);
        };
        let fallback = if step.meaning.sets.is_some() { "date" } else { "text" };
        let template = self.entry(step, fallback, own, step.meaning.sets.is_none());
        self.search = template::names(&template).next().map(str::to_owned).filter(|_| !is_part && !step.secret);
        [before, &template, after].concat()
    }

    /// For a mention: the letters that brought its suggestion become the whole name, which brings that of any other.
    fn complete_mention(&mut self, name: &str, template: &str) {
        let Some(Action::Fill { value, .. } | Action::Edit { value, .. }) =
            self.steps.last_mut().map(|step| &mut step.action)
        else {
            return;
        };
        let param = self.params.iter_mut().find(|param| value.ends_with(&placeholder(&param.name)));
        let Some((own, typed)) = param.and_then(|param| Some((placeholder(&param.name), param.default.as_mut()?)))
        else {
            return;
        };
        let start = typed.trim_end_matches(char::is_alphanumeric).len();
        if start < typed.len() && format!(" {}", words(name)).contains(&format!(" {}", words(&typed[start..]))) {
            // The sign that opens the list belongs to the routine.
            let text = typed[..start].trim_end_matches(|c: char| c.is_ascii_punctuation()).trim_end().len();
            value.extend([literal(&typed[text..start]), template.to_owned()]);
            typed.truncate(text);
            self.entered.retain(|entered| entered.template != own);
        }
    }

    /// An option or a radio button, which a parameter names.
    pub(super) fn choice(&mut self, step: &run::Step, recorded: &Target) -> Target {
        let known = self.target(recorded, &Record::default(), false);
        let is_in_text = step.meaning.sets.as_ref().is_some_and(|setting| setting.is_in_text);
        // A suggestion follows what was typed to get it.
        if has_param(known.name()) && !is_in_text {
            return known;
        }
        let is_suggested = step.meaning.sets.is_some() && !is_in_text;
        let name = match is_suggested.then(|| self.completed(recorded.name())).flatten() {
            Some(typed) => typed,
            None if is_in_text => self.value("mention", "", false, recorded.name()),
            None => self.entry(step, "choice", recorded.name(), false),
        };
        if is_in_text {
            self.complete_mention(recorded.name(), &name);
        }
        Target { name: Some(name), row: Vec::new(), ..known }
    }

    /// An end of a drag, which another run may want to be another card or lane.
    pub(super) fn drag_end(&mut self, recorded: &Target, record: &Record, fallback: &str) -> Target {
        let mut target = self.target(recorded, record, true);
        let is_fixed = !has_param(target.name()) && !target.row.iter().any(|text| has_param(text));
        if is_fixed && recorded.name().contains(char::is_alphabetic) && recorded.twins == 0 && recorded.row.is_empty() {
            target.name = Some(self.value("", fallback, false, recorded.name()));
        }
        target
    }
}
