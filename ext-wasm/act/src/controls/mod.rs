//! Gives a control a value, whatever it is made of, and reads back what the page holds.
//!
//! [`set`] finds out the control's kind, and the kind's module sends the input. The caller lets the page settle, and then
//! asks the [`Written`] for its [`Reading`].

pub mod amounts;
mod calendar;
mod cell;
pub mod choice;
pub mod compare;
mod date_field;
pub mod dates;
mod document;
mod dropdown;
mod far_dates;
mod field;
mod native;
pub mod numbers;
pub mod options;
pub mod secrets;
mod segments;
mod slider;
mod terminal;
mod text;
mod times;
pub mod toggle;
mod typed;
pub mod upload;
mod written;

pub use field::{EditorKind, Field, InspectField, Kind, LookAround};
use futures::FutureExt;
use tabroost_page::snapshot::Flags;
use tabroost_privacy::write_back;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};
pub use toggle::truth;
pub use written::{Reading, Written, lacks, rejected};

use self::dates::Date;
use self::field::Tagging;
use self::options::WantedOption;
use crate::actionability::{ElementWait, Needs, ReadyElement};
use crate::locate::Element;
use crate::settle::Action;

#[derive(Clone, Copy, Default)]
pub struct Typing {
    pub replace: bool,
    /// Key by key, even if nothing listens.
    pub slowly: bool,
    pub held: Modifiers,
}

impl Typing {
    const REPLACING: Self =
        Self { replace: true, slowly: false, held: Modifiers { ctrl: false, alt: false, shift: false, meta: false } };

    fn holds_keys(&self) -> bool {
        let Modifiers { ctrl, alt, shift, meta } = self.held;
        ctrl || alt || shift || meta
    }
}

/// Puts `value` in place of what a control of any kind holds.
pub async fn set(wait: &mut ElementWait<'_>, value: &str) -> Result<Written> {
    let action = wait.action();
    let element = wait.element().await?;
    // The aim describes a text box anyway. One that is read-only may be a dropdown's face, which takes no keys.
    let is_text_box =
        element.item.as_ref().is_some_and(|item| item.role == "textbox" && !item.flags.has(Flags::READONLY));
    let (element, field) = match is_text_box {
        true => described(wait.ready(Needs::Keyboard).await?)?,
        false => field::inspect(action, &element).await.map(|field| (element, field))?,
    };
    let is_date = Date::of_iso(value).is_some();
    if is_date && field.kind == Kind::Dropdown || field.kind == Kind::Other && dates::only_reading(value).is_some() {
        // Any other button might do anything when it is clicked.
        let may_click = field.kind == Kind::Dropdown || calendar::is_in_page(action, &element).await?;
        if may_click && let Some(written) = calendar::pick(wait, &element, value).boxed_local().await? {
            return Ok(written);
        }
    }
    let ready = match field.kind {
        Kind::Checkbox | Kind::Radio => {
            // Naming a radio button is choosing it, whatever the value says.
            let is_radio = field.kind == Kind::Radio;
            let wanted = truth(value).or_else(|problem| if is_radio { Ok(true) } else { Err(problem) })?;
            return Ok(toggle::set(wait, wanted).await?.0);
        }
        Kind::Select | Kind::Dropdown | Kind::Radios => {
            let wishes = [WantedOption::Value(value.to_owned())];
            return Ok(choice::pick_in(wait, element, field, &wishes).boxed_local().await?.written);
        }
        Kind::Line if field.has_list && !field.is_search && !field.secret && is_literal(value) => {
            if let Some(written) = choice::pick_or_type(wait, element.clone(), value).boxed_local().await? {
                return Ok(written);
            }
            // What it has opened may make its label stand for several fields.
            Some(wait.then(&element).ready(Needs::Keyboard).await?)
        }
        Kind::File => return Err(Problem::new(Code::NotActionable, "It is a file input. Use browser_file_upload.")),
        _ if is_text_box => None,
        _ => Some(wait.ready(Needs::Keyboard).await?),
    };
    let (element, field) = ready.map_or(Ok((element, field)), described)?;
    let may_suggest =
        (field.may_suggest || field.tagging != Tagging::No) && !field.has_list && !field.is_search && !field.secret;
    let before = (may_suggest && is_literal(value) && !times::is_date_or_time(value)).then(|| field.clone());
    let written = type_into_ready(wait, element, field, value, Typing::REPLACING).await?;
    written.check_landing(action).await?;
    // A list is worked with the keys too, so a page that hears none has none.
    match before.filter(|_| written.was_keyed()) {
        Some(before) => dropdown::after_typing(wait, written, before, value).boxed_local().await,
        None => Ok(written),
    }
}

/// Gives `text` to a control that is worked with the keyboard. Call [`Written::check_landing`] before any further input.
pub async fn type_into(wait: &mut ElementWait<'_>, text: &str, typing: Typing) -> Result<Written> {
    let (element, field) = described(wait.ready(Needs::Keyboard).await?)?;
    type_into_ready(wait, element, field, text, typing).await
}

async fn type_into_ready(
    wait: &mut ElementWait<'_>,
    mut element: Element,
    mut field: Field,
    text: &str,
    typing: Typing,
) -> Result<Written> {
    let is_whole = (typing.replace || field.value.is_empty()) && !typing.slowly && !typing.holds_keys();
    match field.kind {
        Kind::Slider if !field.readonly => return slider::set(wait, element, &field, text).boxed_local().await,
        Kind::Segments => return segments::set(wait, element, &field, text).boxed_local().await,
        Kind::Cell if !field.readonly => return cell::set(wait, element, text, typing).boxed_local().await,
        Kind::Line if field.readonly && (dates::only_reading(text).is_some() || !dates::meanings(text).is_empty()) => {
            let picked = calendar::pick(wait, &element, text).boxed_local().await?;
            return picked.ok_or_else(|| rejected(&element, "it is read-only, and shows no calendar"));
        }
        Kind::Line if is_whole && !field.secret && times::days_of_moment(text).is_some() => {
            return date_field::set_moment(wait, element, field, text).boxed_local().await;
        }
        Kind::Line if !field.readonly => {
            let meanings = dates::meanings(text);
            if !meanings.is_empty() && is_whole && !field.secret {
                return date_field::set(wait, element, field, meanings, text).boxed_local().await;
            }
        }
        Kind::Lines | Kind::Picker if !field.readonly => {}
        _ => (element, field) = described(wait.ready(Needs::Text).await?)?,
    }
    write(wait, element, field, text, typing).await
}

/// Whether typing there gives a value that can be read back.
pub async fn takes_value(action: &Action<'_>, element: &Element) -> Result<bool> {
    let kind = field::inspect(action, element).await?.kind;
    Ok(matches!(kind, Kind::Line | Kind::Lines | Kind::Picker))
}

/// For a field that is known to be ready for text.
async fn write(wait: &ElementWait<'_>, element: Element, field: Field, text: &str, typing: Typing) -> Result<Written> {
    match field.editor.clone() {
        Some(editor) if editor.kind == EditorKind::Terminal => {
            terminal::set(wait.action(), element, editor, text, typing).boxed_local().await
        }
        Some(editor) if document::takes(&editor, text) => {
            document::set(wait.action(), element, &field, editor, text, typing).boxed_local().await
        }
        _ => text::set(wait.action(), element, field, text, typing).await,
    }
}

fn described(ReadyElement { element, field, .. }: ReadyElement) -> Result<(Element, Field)> {
    Ok((element, serde_json::from_value(field).map_err(Problem::internal)?))
}

/// It is something, and stands for no secret.
fn is_literal(text: &str) -> bool {
    !text.is_empty() && first_placeholder(text).is_none() && !write_back::has_mask(text)
}
