//! Checks that the controls hold what the steps gave them: at once, and again before the form is sent.

use std::rc::Rc;

use tabroost_act::controls::compare::{self, Likeness};
use tabroost_act::controls::{Field, InspectField, Kind, LookAround, dates};
use tabroost_base::text::{collapse, counted, quoted};
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, Tab};
use tabroost_protocol::commands::interaction::PressKey;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Invoke, Problem, Result};

use crate::replay::locate::Located;
use crate::replay::step::{Replayer, Taken};
use crate::replay::verify::StepReply;
use crate::routine::Step;
use crate::routine::expect::Wanted;
use crate::steps::action::Action;

page_functions! {
    Collector;
    "showsCalendar" => ShowsCalendar { id: NodeId } -> bool;
}

/// A control that was given a value, and has not been sent yet.
pub struct Held {
    document: Rc<Document>,
    id: NodeId,
    label: String,
    given: String,
    /// As the control held it then.
    value: String,
}

impl Located {
    /// As it was before the step.
    pub(super) async fn field(&self, tab: &Tab) -> Option<Field> {
        match &self.field {
            Some(field) => Some(field.clone()),
            None => tab.ask(&self.document, InspectField { id: self.id }).await.ok()?,
        }
    }
}

/// A field that takes only so many characters would cut the value short without a word.
pub(super) fn check_room(field: &Field, label: &str, value: &str) -> Result<()> {
    let (length, is_stored) = (value.encode_utf16().count(), first_placeholder(value).is_some());
    let is_converted = dates::in_form(value, &field.placeholder).is_some();
    match field.max_length.filter(|most| length > *most && field.parts.is_empty() && !is_stored && !is_converted) {
        Some(most) => {
            let (most, length) = (counted(most, "character"), counted(length, "character"));
            let message =
                format!("The {label} takes at most {most}, and the value has {length}. Nothing was typed. Shorten it.");
            Err(Problem::new(Code::Rejected, message))
        }
        None => Ok(()),
    }
}

impl Held {
    /// What it shows instead, if it has lost the value.
    async fn loss(&self, tab: &Tab) -> Option<String> {
        let now = tab.answer_if_staying(self.document.call(LookAround { id: self.id })).await.ok()???;
        let held = now.field.editor.map_or(now.field.value, |editor| editor.text);
        let is_it = |text: &String| {
            compare::line(&self.value, text) != Likeness::Different || collapse(text).contains(&collapse(&self.value))
        };
        let is_kept =
            is_it(&held) || now.shown.iter().any(is_it) || compare::is_in_tags(&self.value, &held, &now.shown);
        (!is_kept && now.field.is_rendered).then(|| if held.is_empty() { now.shown.join(" ") } else { held })
    }
}

impl Replayer<'_> {
    /// Call when a step has set a control. `before` is the control as it was.
    pub(super) async fn note_value(
        &self,
        tab: &Tab,
        action: &Action,
        located: &Located,
        before: Option<&Field>,
        reply: &StepReply,
    ) {
        let (target, given, value) = match action {
            Action::Fill { target, value } => (target, value, reply.value.clone()),
            Action::Select { target, values } if values.len() == 1 => {
                let around = tab.answer_if_staying(located.document.call(LookAround { id: located.id })).await;
                let texts = around
                    .ok()
                    .flatten()
                    .flatten()
                    .into_iter()
                    .flat_map(|now| now.shown.into_iter().chain([now.field.value]));
                (target, &values[0], texts.into_iter().find(|text| *text == values[0]))
            }
            _ => return,
        };
        let was_already =
            reply.chosen.was_already || before.is_some_and(|field| !field.secret && field.value == *given);
        let forms = reply.value.iter().filter(|held| !held.is_empty()).chain(&reply.new_value).cloned().collect();
        self.run.writes.note(given, Taken { forms, was_already });
        let held = &mut self.run.held.borrow_mut();
        held.retain(|other| other.id != located.id || !Rc::ptr_eq(&other.document, &located.document));
        // An editor may draw only a part of its text, and a row of boxes has only a part in each.
        let is_whole =
            before.is_some_and(|field| field.editor.is_none() && field.parts.is_empty() && field.kind != Kind::Cell);
        if let Some(value) = value.filter(|value| is_whole && !value.is_empty()) {
            held.push(Held {
                document: located.document.clone(),
                id: located.id,
                label: target.label(),
                given: given.clone(),
                value,
            });
        }
    }

    /// Filling one field may empty another. A value that the write has to carry is judged there.
    pub(super) async fn check_values(&self, tab: &Tab, in_writes: &[Wanted]) -> Result<()> {
        let held = self.run.held.take();
        let unsent = held.iter().filter(|one| in_writes.iter().all(|wanted| wanted.sends.value != one.given));
        let losses = futures::future::join_all(unsent.map(async |one| Some((one, one.loss(tab).await?)))).await;
        let Some((one, now)) = losses.into_iter().flatten().next() else { return Ok(()) };
        let (label, now, value) = (&one.label, quoted(&now, 80), quoted(&one.value, 80));
        let message = format!(
            "The {label} now holds {now}, not {value}, so nothing was sent. A later step or the page has changed it."
        );
        Err(Problem::new(Code::Rejected, message))
    }

    /// A pick would have closed the calendar, and typing leaves it over the rest of the form.
    pub(super) async fn close_calendar(
        &self,
        tab: &Tab,
        located: &Located,
        value: &str,
        next: Option<&Step>,
    ) -> Result<()> {
        let goes_on_there = next.is_some_and(|next| matches!(next.action, Action::Press { .. }));
        if goes_on_there || dates::readings(value).is_empty() {
            return Ok(());
        }
        if tab.answer_if_staying(located.document.call(ShowsCalendar { id: located.id })).await? == Some(true) {
            self.caller
                .run(PressKey { key: "Tab".to_owned(), ..PressKey::defaults() }.in_tab(tab.id).unobserved())
                .await?;
        }
        Ok(())
    }
}
