use futures::future::try_join;
use tabroost_act::actionability::{ElementWait, Needs};
use tabroost_act::controls::{Reading, Typing};
use tabroost_act::input::keyboard;
use tabroost_act::input::keys::parse_chord;
use tabroost_act::locate::{Element, Focused, Purpose};
use tabroost_act::settle::Action;
use tabroost_act::{controls, locate};
use tabroost_base::text::{counted, quoted};
use tabroost_page::tab::Page;
use tabroost_protocol::commands::interaction::{Focus, PressKey, Type};
use tabroost_protocol::locator::Target;
use tabroost_protocol::secrets::is_placeholder;

use super::prelude::*;

impl Handle for Type {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let target = Target::from(self.field);
        let action = Action::new(cx);
        let typing = Typing { replace: self.clear_first, slowly: self.slowly, held: self.modifiers };
        let written =
            controls::type_into(&mut ElementWait::new(&action, &target, Purpose::Fill), &self.text, typing).await?;
        let (element, landed) = (&written.element, written.check_landing(&action));

        let submits = self.submit && written.awaits_enter();
        let (settled, reading) = if submits {
            // Enter often empties the field, so it is read before. A wrong value is never sent.
            let mut reading = try_join(landed, written.read_back(&action, &target)).await?.1;
            if reading.has_missed {
                action.settle().await?;
                reading = written.read_back(&action, &target).await?;
            }
            if let Some(complaint) = reading.note.as_ref().filter(|_| reading.has_missed) {
                return Err(controls::rejected(element, &format!("{complaint}, so Enter was not pressed")));
            }
            if !reading.is_gone {
                keyboard::press_named(&action, element.document.session(), "Enter").await?;
            }
            (action.settle().await?, reading)
        } else {
            let settled = try_join(landed, action.settle()).await?.1;
            let reading = if settled.loaded { Reading::default() } else { written.read_back(&action, &target).await? };
            (settled, reading.accepted(element)?)
        };

        let is_stored = is_placeholder(&self.text);
        let is_secret = written.is_secret || is_stored;
        let mut did = match self.text.chars().count() {
            0 if self.clear_first => format!("cleared {}", element.label),
            length if is_secret && !is_stored || length > 60 => {
                format!("typed {} into {}", counted(length, "character"), element.label)
            }
            _ => format!("typed {} into {}", quoted(&self.text, 60), element.label),
        };
        did.extend(reading.note.iter().map(|note| format!("; {note}")));
        did += match (submits, reading.is_gone) {
            (true, false) => "; pressed Enter",
            (true, true) => "; Enter was not pressed, as the field had gone",
            (false, true) if cx.tab.blocker().is_none() => "; the field had gone before it could be read back",
            _ => "",
        };
        let result = json!({
            "action": "type",
            "selector": locate::as_selector(&target),
            "text": if is_secret { "[REDACTED]" } else { &self.text },
            "value": reading.value.filter(|_| !is_secret),
            "clearFirst": self.clear_first,
        });
        settled.reply(did, self.acting.observe, result).await
    }
}

/// The element that has the focus, in whichever frame.
async fn focused(cx: &TabCx, page: &Page) -> Result<Option<Element>> {
    let mut document = page.documents[0].clone();
    loop {
        let found = cx.tab.answer_if_staying(document.call(Focused {})).await?.flatten();
        let Some(element) = found.map(|found| Element::new(&document, &found)) else { return Ok(None) };
        match page.documents.iter().find(|inner| document.mirror.borrow().owner_of(&inner.frame) == Some(element.id)) {
            Some(inner) => document = inner.clone(),
            None => return Ok(Some(element)),
        }
    }
}

impl Handle for PressKey {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (key, held) = parse_chord(&self.key, self.modifiers)?;
        let action = Action::new(cx);
        action.intercept_file_chooser();
        let page = action.page().await?;
        let before = if self.target.is_empty() {
            focused(cx, &page).await?
        } else {
            let element = ElementWait::new(&action, &self.target, Purpose::Use).ready(Needs::Keyboard).await?.element;
            keyboard::focus(&action, &element, false).await?;
            Some(element)
        };
        let document = before.as_ref().map_or(&page.documents[0], |element| &element.document);
        cx.check_frame(&document.frame)?;
        for (frame, ..) in cx.tab.guarded_frames() {
            if before.as_ref().is_some_and(|element| document.mirror.borrow().owner_of(&frame) == Some(element.id)) {
                cx.check_frame(&frame)?;
            }
        }
        keyboard::press(&action, document.session(), &key, held).await?;
        if let Some(element) = before.as_ref().filter(|_| !self.target.is_empty()) {
            keyboard::check_landing(&action, element).await?;
        }

        let settled = action.settle().await?;
        let mut did = format!("pressed {}", tabroost_base::text::escaped(&self.key));
        if let Some(page) = settled.page.as_ref().filter(|_| !settled.loaded) {
            let now =
                focused(cx, page).await?.filter(|now| before.as_ref().is_none_or(|before| before.key() != now.key()));
            did.extend(now.map(|now| format!("; focus is on {}", now.label)));
        }
        settled.reply(did, self.acting.observe, json!({ "action": "press_key", "key": self.key })).await
    }
}

impl Handle for Focus {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        let element = ElementWait::new(&action, &self.target, Purpose::Use).ready(Needs::Keyboard).await?.element;
        keyboard::focus(&action, &element, false).await?;
        let result = json!({ "action": "focus", "selector": locate::as_selector(&self.target) });
        action.settle().await?.reply(format!("focused {}", element.label), self.acting.observe, result).await
    }
}
