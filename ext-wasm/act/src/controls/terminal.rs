//! Terminals. They hold no value: the keys go to a program, which may echo them.

use tabroost_privacy::write_back;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use super::Typing;
use super::field::{Editor, Field};
use super::written::{Reading, Wanted, Written};
use crate::input::keyboard;
use crate::input::keys::Key;
use crate::locate::Element;
use crate::settle::Action;

pub(super) struct Keyed {
    /// Without spaces, as a terminal wraps and pads its lines.
    text: String,
    shown_before: usize,
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

pub(super) async fn set(
    action: &Action<'_>,
    element: Element,
    before: Editor,
    text: &str,
    typing: Typing,
) -> Result<Written> {
    let text = write_back::into_field(action.cx.vault(), &text.replace("\r\n", "\n"), "")?;
    if first_placeholder(&text).is_some() {
        let message = format!("{} might show a stored secret or run it, so nothing was typed.", element.label);
        return Err(Problem::new(Code::NotActionable, message + " Use request_handover."));
    }
    let session = element.document.session();
    keyboard::focus(action, &element, false).await?;
    if typing.replace {
        // Shells and the terminal driver both take this to erase the line.
        keyboard::press(action, session, &Key::of_char('u'), Modifiers { ctrl: true, ..Modifiers::default() }).await?;
    }
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            keyboard::press_named(action, session, "Enter").await?;
        }
        keyboard::type_text(action, session, line, Some(typing.held)).await?;
    }
    keyboard::check_landing(action, &element).await?;
    action.settle().await?;
    let text = squeezed(text.lines().next_back().unwrap_or_default());
    let shown_before = if typing.replace { 0 } else { squeezed(&before.text).matches(&text).count() };
    Ok(Written::new(element, Wanted::Keys(Keyed { text, shown_before })))
}

impl Keyed {
    pub fn read(&self, now: &Field) -> Reading {
        let shown = now.editor.as_ref().map(|editor| squeezed(&editor.text)).unwrap_or_default();
        let is_echoed = shown.matches(&self.text).count() > self.shown_before || self.text.is_empty();
        let note = (!is_echoed).then(|| "the keys were sent, but no echo of them can be read".to_owned());
        Reading { note, ..Reading::default() }
    }
}
