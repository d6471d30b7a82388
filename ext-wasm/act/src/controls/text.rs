//! Fields that hold a text: plain, masked, or split into boxes.

use futures::FutureExt;
use futures::future::try_join;
use tabroost_page::scripts::{InsertSecret, NextFrame, Origin, PickValue};
use tabroost_page::snapshot::NodeId;
use tabroost_privacy::write_back;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{Field, Kind, reinspect};
use super::typed::Typed;
use super::written::{Wanted, Written};
use super::{Typing, compare, dates, native, secrets, times};
use crate::input::{keyboard, pause};
use crate::locate::Element;
use crate::settle::Action;

const LONGEST_MASKED: usize = 40;

pub(super) async fn set(
    action: &Action<'_>,
    element: Element,
    before: Field,
    given: &str,
    mut typing: Typing,
) -> Result<Written> {
    let text = write_back::into_field(action.cx.vault(), &given.replace("\r\n", "\n"), &before.value)?;
    let text = if before.kind == Kind::Lines { text } else { text.trim_end_matches('\n').replace('\n', " ") };
    let is_stored = first_placeholder(&text).is_some();
    let is_whole = !is_stored && !before.secret && (typing.replace || before.value.is_empty());
    let converted = if is_whole { native::in_form(&text, &before.input_type)? } else { None };
    let converted =
        converted.or_else(|| dates::in_form(&text, &before.placeholder).filter(|_| before.kind == Kind::Line));
    let was_converted = converted.as_ref().is_some_and(|converted| *converted != text);
    let mut text = converted.unwrap_or(text);
    if is_stored {
        let origin = action.cx.tab.ask(&element.document, Origin {}).await?;
        text = secrets::fill(action.cx, &text, &origin).await?;
    }

    let mut was_inserted = false;
    if before.max_length == Some(1) && before.parts.len() > 1 && text.chars().count() > 1 {
        text = fill_boxes(action, &element, &before.parts, &text, is_stored).boxed_local().await?;
        typing.replace = true;
    } else if is_stored {
        insert_secret(action, &element, &text, typing.replace).boxed_local().await?;
    } else if before.kind == Kind::Picker {
        pick(action, &element, &before, &text).await?;
        typing.replace = true;
    } else {
        was_inserted = type_text(action, &element, &before, &text, typing).await?;
        if !was_inserted && is_whole && !typing.holds_keys() && may_meet_mask(&text) && !times::is_date_or_time(&text) {
            retype_if_scrambled(action, &element, &text).boxed_local().await?;
        }
    }
    let (is_secret, was_masked) = (before.secret, write_back::has_mask(given));
    let typed = Typed { before, text, typing, was_inserted, was_masked, is_stored, was_converted };
    Ok(Written { is_secret, ..Written::new(element, Wanted::Text(Box::new(typed))) })
}

/// Whether nothing in the document listens to keys.
async fn type_text(action: &Action<'_>, element: &Element, before: &Field, text: &str, typing: Typing) -> Result<bool> {
    let (document, session) = (&element.document, element.document.session());
    // In this order, as a page may add its key listeners on focus.
    let focused = keyboard::focus(action, element, typing.replace);
    let ((), listens) = try_join(focused, action.cx.tab.listens_to_keys(document)).await?;
    let length = text.chars().count();
    let overflows = before.max_length.is_some_and(|most| length > most);
    if text.is_empty() {
        if typing.replace && before.length > 0 {
            keyboard::press_named(action, session, "Backspace").await?;
        }
    } else if before.parts.len() >= length && length > 1 || overflows && length <= 40 {
        // The page may pass the focus on after any of them, and need not do so at once.
        for (at, c) in text.char_indices() {
            keyboard::type_text(action, session, &text[at..at + c.len_utf8()], Some(typing.held)).await?;
            let drawn = action.cx.tab.answer_if_staying(document.call(NextFrame {})).await?;
            if drawn.is_none() || !pause(action, document).await? {
                break;
            }
        }
    } else if typing.slowly || typing.holds_keys() || listens {
        keyboard::type_text(action, session, text, Some(typing.held)).await?;
    } else {
        keyboard::insert_guarded(action, element, text).await?;
    }
    Ok(!listens)
}

fn may_meet_mask(text: &str) -> bool {
    text.len() <= LONGEST_MASKED && text.chars().filter(char::is_ascii_digit).count() > 2
}

/// A mask may put the caret in its place only a moment after each key, so that quick keys land in another order.
async fn retype_if_scrambled(action: &Action<'_>, element: &Element, text: &str) -> Result<()> {
    let now = reinspect(action, element).await?;
    if !now.is_some_and(|now| compare::is_scrambled(text, &now.value)) {
        return Ok(());
    }
    keyboard::check_landing(action, element).await?;
    action.settle().await?;
    for (at, c) in text.char_indices() {
        keyboard::focus(action, element, at == 0).await?;
        keyboard::type_text(action, element.document.session(), &c.to_string(), Some(Default::default())).await?;
        keyboard::check_landing(action, element).await?;
        action.settle().await?;
    }
    Ok(())
}

/// Gives each box its own character, whether or not the page passes the focus on. Returns those characters.
async fn fill_boxes(
    action: &Action<'_>,
    first: &Element,
    boxes: &[NodeId],
    text: &str,
    is_stored: bool,
) -> Result<String> {
    let is_long = text.chars().count() > boxes.len();
    let code: String = text.chars().filter(|c| !is_long || c.is_alphanumeric()).collect();
    if code.chars().count() > boxes.len() {
        let complaint =
            format!("is too long for the {} boxes from {} on. Nothing was typed.", boxes.len(), first.label);
        return Err(Problem::invalid("text", complaint));
    }
    for (id, c) in boxes.iter().zip(code.chars()) {
        let (one, c) = (first.part(*id), c.to_string());
        if is_stored {
            insert_secret(action, &one, &c, true).await?;
        } else {
            keyboard::focus(action, &one, true).await?;
            keyboard::type_text(action, one.document.session(), &c, Some(Default::default())).await?;
            keyboard::check_landing(action, &one).await?;
        }
        if !pause(action, &one.document).await? {
            break;
        }
    }
    Ok(code)
}

async fn insert_secret(action: &Action<'_>, element: &Element, text: &str, replace: bool) -> Result<()> {
    keyboard::focus(action, element, replace).await?;
    let insertion = element.document.call(InsertSecret { id: element.id, text: text.to_owned() });
    let inserted = action.cx.tab.answer_if_staying(insertion).await?;
    keyboard::check_landing(action, element).await?;
    if inserted == Some(false) {
        let message = format!("{} lost the focus or takes no text, so the secret was not typed.", element.label);
        return Err(Problem::new(Code::NotActionable, message));
    }
    Ok(())
}

async fn pick(action: &Action<'_>, element: &Element, before: &Field, text: &str) -> Result<()> {
    if before.input_type == "range" && super::slider::step_to(action, element, text).boxed_local().await? {
        return Ok(());
    }
    action.sending();
    let picked = element.document.call(PickValue { id: element.id, value: text.to_owned() });
    if action.cx.tab.answer_if_staying(picked).await? != Some(false) {
        return Ok(());
    }
    let example = match before.input_type.as_str() {
        "date" => "2031-12-24",
        "time" => "18:30",
        "datetime-local" => "2031-12-24T18:30",
        "month" => "2031-12",
        "week" => "2031-W52",
        "color" => "#ff8800",
        _ => "50",
    };
    Err(Problem::invalid("text", format!("does not suit {}. Write it like {example}.", element.label)))
}

/// Puts a text in place of a field's, and lets the page settle.
pub(super) async fn enter(action: &Action<'_>, element: &Element, text: &str) -> Result<Written> {
    let typed =
        set(action, element.clone(), super::field::inspect(action, element).await?, text, Typing::REPLACING).await?;
    typed.check_landing(action).await?;
    action.settle().await.map(|_| typed)
}
