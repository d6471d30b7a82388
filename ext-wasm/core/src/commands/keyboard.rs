use futures::FutureExt;
use futures::future::try_join;
use tabroost_act::actionability::{ElementWait, Needs};
use tabroost_act::controls::{Reading, Typing};
use tabroost_act::input::keyboard;
use tabroost_act::input::keys::{self, parse_chord};
use tabroost_act::locate::{Element, Purpose};
use tabroost_act::settle::Action;
use tabroost_act::{controls, locate};
use tabroost_base::text::{counted, quoted};
use tabroost_page::tab::Page;
use tabroost_privacy::write_back;
use tabroost_protocol::commands::interaction::{Focus, PressKey, Type};
use tabroost_protocol::locator::Target;
use tabroost_protocol::secrets::{first_placeholder, is_placeholder};

use super::prelude::*;

impl Handle for Type {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let target = Target::from(self.field.clone());
        let action = Action::new(cx);
        let typing = Typing { replace: self.clear_first, slowly: self.slowly, held: self.modifiers };
        let mut wait = ElementWait::new(&action, &target, Purpose::Fill);
        let written = if target.is_empty() {
            let page = action.page().await?;
            let focused = keyboard::focused(cx, &page).await?;
            keyboard::receiver(cx, &page, focused.as_ref())?;
            match &focused {
                Some(field) if controls::takes_value(&action, field).await? => {
                    controls::type_into(&mut wait.then(field), &self.text, typing).boxed_local().await?
                }
                _ => return send_keys(&action, &page, focused.as_ref(), self).boxed_local().await,
            }
        } else {
            controls::type_into(&mut wait, &self.text, typing).await?
        };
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
                written.submit(&action).await?;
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

/// For a canvas, a game or a grid, which act on keys and hold no text to read back.
async fn send_keys(action: &Action<'_>, page: &Page, focused: Option<&Element>, call: Type) -> Result<Output> {
    let document = keyboard::receiver(action.cx, page, focused)?;
    let place = focused.map_or("the page", |element| &element.label);
    if call.clear_first || first_placeholder(&call.text).is_some() || !action.cx.tab.listens_to_keys(document).await? {
        let message = format!("The focus is on {place}, which is no text field. Name the field, or click it first.");
        return Err(Problem::new(Code::NotActionable, message));
    }
    let text = write_back::into_field(action.cx.vault(), &call.text, "")?;
    keyboard::type_text(action, document.session(), &text, Some(call.modifiers)).await?;
    if call.submit {
        keyboard::press_named(action, document.session(), "Enter").await?;
    }
    let keys = counted(text.chars().count() + usize::from(call.submit), "key");
    let did = format!("pressed {keys} on {place}, which is no text field, so nothing was read back");
    action.settle().await?.reply(did, call.acting.observe, json!({ "action": "type", "value": null })).await
}

impl Handle for PressKey {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let mut chord = self.key.clone();
        if keys::depends_on_system(&chord) {
            let platform = cx.browser().call("runtime.getPlatformInfo", json!([])).await?;
            chord = keys::on_system(&chord, platform["os"].as_str().unwrap_or_default());
        }
        let (key, held) = parse_chord(&chord, self.modifiers)?;
        let action = Action::new(cx);
        action.intercept_file_chooser();
        let page = action.page().await?;
        let before = if self.target.is_empty() {
            keyboard::focused(cx, &page).await?
        } else {
            let element = ElementWait::new(&action, &self.target, Purpose::Use).ready(Needs::Keyboard).await?.element;
            keyboard::focus(&action, &element, false).await?;
            Some(element)
        };
        let session = keyboard::receiver(cx, &page, before.as_ref())?.session();
        match self.hold_ms {
            0 => keyboard::press(&action, session, &key, held).await?,
            ms => keyboard::press_for(&action, session, &key, held, ms).await?,
        };
        if let Some(element) = before.as_ref().filter(|_| !self.target.is_empty()) {
            keyboard::check_landing(&action, element).await?;
        }

        let settled = action.settle().await?;
        let mut did = format!("pressed {}", tabroost_base::text::escaped(&self.key));
        if let Some(page) = settled.page.as_ref().filter(|_| !settled.loaded) {
            let now = keyboard::focused(cx, page)
                .await?
                .filter(|now| before.as_ref().is_none_or(|before| before.key() != now.key()));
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
