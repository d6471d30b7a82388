//! Pressing keys and typing text.

use std::rc::Rc;

use tabroost_base::text::escaped;
use tabroost_call::context::TabCx;
use tabroost_cdp::input;
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_page::scripts::FocusField;
use tabroost_page::tab::{Document, Page};
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Code, Problem, Result};

use super::keys::Key;
use super::{delivered, hold, landing, modifier_bits, under_way};
use crate::locate::{Element, Focused};
use crate::settle::Action;

/// Of a longer text, all but this many characters at its end arrive at once, as if pasted.
const MAX_KEYED: usize = 1000;

fn event(kind: &str, key: &Key, bits: u32) -> input::DispatchKeyEvent {
    input::DispatchKeyEvent {
        r#type: kind.to_owned(),
        key: Some(key.key.clone()),
        code: Some(key.code.clone()),
        windows_virtual_key_code: Some(key.key_code.into()),
        modifiers: Some(bits.into()),
        ..Default::default()
    }
}

/// The events that press a key, and those that release it.
fn strokes(key: &Key, held: Modifiers) -> [Vec<input::DispatchKeyEvent>; 2] {
    let key = if held.shift { key.clone().with_shift() } else { key.clone() };
    let modifiers = [(held.ctrl, "Control", 2), (held.alt, "Alt", 1), (held.shift, "Shift", 8), (held.meta, "Meta", 4)];
    let modifiers: Vec<_> = modifiers
        .into_iter()
        .filter(|(on, ..)| *on)
        .filter_map(|(_, name, bit)| Some((Key::named(name)?, bit)))
        .collect();
    let is_shortcut = held.ctrl || held.alt || held.meta;
    let bits = modifier_bits(Modifiers { shift: held.shift || (key.shifted && !is_shortcut), ..held });

    let types = !key.text.is_empty() && !is_shortcut;
    let mut down = event(if types { "keyDown" } else { "rawKeyDown" }, &key, bits);
    if types {
        down.text = Some(key.text.clone());
    }
    // On macOS it is the menu that carries these out, and the debugger's keys do not pass the menu.
    let commands = [
        ("KeyA", "selectAll"),
        ("KeyC", "copy"),
        ("KeyV", "paste"),
        ("KeyX", "cut"),
        ("KeyZ", if held.shift { "redo" } else { "undo" }),
    ];
    if let Some((_, command)) = commands.iter().find(|(code, _)| held.meta && key.code == *code) {
        down.commands = Some(vec![(*command).to_owned()]);
    }

    let mut events = Vec::new();
    let mut pressed = 0;
    for (modifier, bit) in &modifiers {
        pressed |= bit;
        events.push(event("rawKeyDown", modifier, pressed));
    }
    events.push(down);
    let mut release = vec![event("keyUp", &key, bits)];
    for (modifier, bit) in modifiers.iter().rev() {
        pressed &= !bit;
        release.push(event("keyUp", modifier, pressed));
    }
    [events, release]
}

fn send_all(session: &Session, events: Vec<input::DispatchKeyEvent>) -> Vec<Sent> {
    events.into_iter().map(|event| session.send(event)).collect()
}

pub async fn press_for(action: &Action<'_>, session: &Session, key: &Key, held: Modifiers, ms: u32) -> Result<bool> {
    let [down, up] = strokes(key, held);
    action.sending();
    hold(action, send_all(session, down), ms, || send_all(session, up.clone())).await
}

/// Sends the whole press at once, so that a cancelled call leaves no key held. `false` if the page stopped or began to
/// leave meanwhile.
pub async fn press(action: &Action<'_>, session: &Session, key: &Key, held: Modifiers) -> Result<bool> {
    action.sending();
    delivered(action, send_all(session, strokes(key, held).concat())).await
}

pub async fn press_named(action: &Action<'_>, session: &Session, name: &str) -> Result<bool> {
    press(
        action,
        session,
        &Key::named(name).ok_or_else(|| Problem::internal(format!("No key is called {name}")))?,
        Modifiers::default(),
    )
    .await
}

async fn insert(action: &Action<'_>, session: &Session, text: &str) -> Result<bool> {
    action.sending();
    delivered(action, vec![session.send(input::InsertText { text: text.to_owned() })]).await
}

/// Inserts text into a field that [`focus`] has just guarded. Call [`check_landing`] next.
pub async fn insert_guarded(action: &Action<'_>, element: &Element, text: &str) -> Result<()> {
    action.sending();
    let sent = element.document.session().send(input::InsertText { text: text.to_owned() });
    under_way(action, &element.document, vec![sent], 1).await.map(drop)
}

/// Types into the focused field: key by key with `held`, or else all at once.
pub async fn type_text(action: &Action<'_>, session: &Session, text: &str, held: Option<Modifiers>) -> Result<()> {
    let Some(held) = held else { return insert(action, session, text).await.map(drop) };
    let keyed_from = text.char_indices().rev().nth(MAX_KEYED - 1).map_or(0, |(at, _)| at);
    // Enter would send a chat message and Tab leave the field, and half of an emoji sequence is another emoji.
    let has_key = |c: char| !c.is_control() && (c.is_ascii() || c.is_alphabetic());
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let end = text[at..]
            .char_indices()
            .find(|(offset, c)| at + offset >= keyed_from && has_key(*c))
            .map_or(text.len(), |(offset, _)| at + offset);
        let goes_on = if end > at {
            insert(action, session, &text[at..end]).await?
        } else {
            press(action, session, &Key::of_char(c), held).await?
        };
        if !goes_on {
            break;
        }
        at = end.max(at + c.len_utf8());
    }
    Ok(())
}

/// The element that has the focus, in whichever frame.
pub async fn focused(cx: &TabCx, page: &Page) -> Result<Option<Element>> {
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

/// The document that keys go to while `focused` has the focus. Fails if the site rules keep them out.
pub fn receiver<'a>(cx: &TabCx, page: &'a Page, focused: Option<&'a Element>) -> Result<&'a Rc<Document>> {
    let document = focused.map_or(&page.documents[0], |element| &element.document);
    cx.check_frame(&document.frame)?;
    for (frame, ..) in cx.tab.guarded_frames() {
        if focused.is_some_and(|element| document.mirror.borrow().owner_of(&frame) == Some(element.id)) {
            cx.check_frame(&frame)?;
        }
    }
    Ok(document)
}

/// Focuses an element, and guards the keys that follow. `select` marks its text, so that typing replaces it.
pub async fn focus(action: &Action<'_>, element: &Element, select: bool) -> Result<()> {
    action.sending();
    let is_focused = action.cx.tab.ask(&element.document, FocusField { id: element.id, select }).await?;
    let refused =
        || format!("{} does not take the focus, or the page moved it away at once. Try clicking it.", element.label);
    if is_focused { Ok(()) } else { Err(Problem::new(Code::NotActionable, refused())) }
}

/// Ends the guard. Fails if it had to keep keys from another element.
pub async fn check_landing(action: &Action<'_>, element: &Element) -> Result<()> {
    let Some((Some(other), landed)) =
        landing(action, &element.document).await?.map(|seen| (seen.stopped_at, seen.landed))
    else {
        return Ok(());
    };
    let typed = if landed { "so only a part was typed" } else { "so nothing was typed" };
    let message =
        format!("The page moved the focus from {} to {}, {typed}. Take a snapshot.", element.label, escaped(&other));
    Err(Problem::new(Code::NotActionable, message))
}
