//! Giving form fields their values, and reading back what the page made of them.

pub mod secrets;
pub mod select;
pub mod upload;

use futures::FutureExt;
use futures::future::try_join;
use serde::Deserialize;
use tabroost_base::text::{counted, quoted};
use tabroost_page::page_functions;
use tabroost_page::scripts::{InsertSecret, Origin, PickValue};
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::Page;
use tabroost_privacy::redact::REDACTED;
use tabroost_privacy::write_back;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::locator::Target;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use crate::actionability::{ElementWait, Needs, ReadyElement};
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse};
use crate::locate;
use crate::locate::{Element, Purpose};
use crate::settle::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FieldKind"))]
pub enum Kind {
    Line,
    Lines,
    /// A date, a colour or a slider.
    Picker,
    Checkbox,
    Radio,
    Select,
    /// One made with ARIA.
    Dropdown,
    File,
    Other,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Field {
    pub kind: Kind,
    pub role: String,
    pub secret: bool,
    /// Empty for a secret, of which only the length is known.
    pub value: String,
    pub length: usize,
    pub disabled: bool,
    pub checked: bool,
    pub mixed: bool,
    pub expanded: bool,
    pub multiple: bool,
    pub input_type: String,
}

page_functions! {
    Collector;
    "inspectField" => pub InspectField { id: NodeId } -> Option<Field>;
    /// Aims at a field and focuses it in one call. Null, and no focus, on any doubt: the core then takes the long way.
    "focusIfPlain" => pub FocusIfPlain { id: NodeId } -> Option<Field>;
}

/// `None` if the field, or the page, has gone.
pub async fn reinspect(action: &Action<'_>, element: &Element) -> Result<Option<Field>> {
    Ok(action.cx.tab.answer_if_staying(element.document.call(InspectField { id: element.id })).await?.flatten())
}

pub async fn inspect(action: &Action<'_>, element: &Element) -> Result<Field> {
    let field = action.cx.tab.ask(&element.document, InspectField { id: element.id }).await?;
    field.ok_or_else(|| Problem::new(Code::StaleRef, format!("{} left the page. Take a new snapshot.", element.label)))
}

#[derive(Clone, Copy, Default)]
pub struct Typing {
    pub replace: bool,
    /// Key by key, even if nothing listens.
    pub slowly: bool,
    pub held: Modifiers,
}

/// Text that was typed, to be compared with what the field holds later.
pub struct Typed {
    pub element: Element,
    pub before: Field,
    text: String,
    replaced: bool,
    /// It went in at once, as nothing in the document listens to keys.
    was_inserted: bool,
    /// It was given with masks, which were restored.
    was_masked: bool,
}

pub async fn type_into(wait: &mut ElementWait<'_>, text: &str, typing: Typing) -> Result<Typed> {
    let typed = type_unchecked(wait, text, typing).await?;
    keyboard::check_landing(wait.action(), &typed.element).await.map(|()| typed)
}

/// The caller has to check the landing, before any further input.
pub async fn type_unchecked(wait: &mut ElementWait<'_>, text: &str, typing: Typing) -> Result<Typed> {
    let action = wait.action();
    let ReadyElement { element, field, .. } = wait.ready(Needs::Text).await?;
    let (document, session) = (&element.document, element.document.session());
    let before: Field = serde_json::from_value(field).map_err(Problem::internal)?;
    let was_masked = write_back::has_mask(text);
    let text = write_back::into_field(action.cx.vault(), &text.replace("\r\n", "\n"), &before.value)?;
    let text = if before.kind == Kind::Lines { text } else { text.trim_end_matches('\n').replace('\n', " ") };
    if first_placeholder(&text).is_some() {
        let text = type_secret(action, &element, &text, typing.replace).boxed_local().await?;
        return Ok(Typed { element, before, text, replaced: typing.replace, was_inserted: false, was_masked });
    }
    if before.kind == Kind::Picker {
        action.sending();
        if action.cx.tab.answer_if_staying(document.call(PickValue { id: element.id, value: text.to_owned() })).await?
            == Some(false)
        {
            return Err(Problem::invalid(
                "text",
                format!("does not suit {}. Write it like {}.", element.label, example_of(&before.input_type)),
            ));
        }
        return Ok(Typed { element, before, text, replaced: true, was_inserted: false, was_masked });
    }

    // In this order, as a page may add its key listeners on focus.
    let focused = keyboard::focus(action, &element, typing.replace);
    let ((), listens) = try_join(focused, action.cx.tab.listens_to_keys(document)).await?;
    let Modifiers { ctrl, alt, shift, meta } = typing.held;
    if !text.is_empty() {
        let by_keys = typing.slowly || ctrl || alt || shift || meta || listens;
        keyboard::type_text(action, session, &text, by_keys.then_some(typing.held)).await?;
    } else if typing.replace && before.length > 0 {
        keyboard::press_named(action, session, "Backspace").await?;
    }
    Ok(Typed { element, before, text, replaced: typing.replace, was_inserted: !listens, was_masked })
}

/// Gives the text as it was filled in.
async fn type_secret(action: &Action<'_>, element: &Element, text: &str, replace: bool) -> Result<String> {
    let origin = action.cx.tab.ask(&element.document, Origin {}).await?;
    let text = secrets::fill(action.cx, text, &origin).await?;
    keyboard::focus(action, element, replace).await?;
    let inserted = action
        .cx
        .tab
        .answer_if_staying(element.document.call(InsertSecret { id: element.id, text: text.to_owned() }))
        .await?;
    keyboard::check_landing(action, element).await?;
    if inserted == Some(false) {
        let message = format!("{} lost the focus or takes no text, so the secret was not typed.", element.label);
        return Err(Problem::new(Code::NotActionable, message));
    }
    Ok(text)
}

fn example_of(input_type: &str) -> &'static str {
    match input_type {
        "date" => "2031-12-24",
        "time" => "18:30",
        "datetime-local" => "2031-12-24T18:30",
        "month" => "2031-12",
        "week" => "2031-W52",
        "color" => "#ff8800",
        _ => "50",
    }
}

impl Typed {
    /// Fills the next field in two calls, if it is in the same document and that has not mutated since `page` was read,
    /// so that all that was found out about it still holds. `None` if nothing was done.
    pub async fn go_on(&self, action: &Action<'_>, page: &Page, target: &Target, text: &str) -> Result<Option<Self>> {
        let document = &self.element.document;
        let is_plain = !text.is_empty()
            && !text.contains(char::is_control)
            && first_placeholder(text).is_none()
            && !text.contains("REDACTED");
        if !self.was_inserted || !is_plain || page.documents.len() > 1 {
            return Ok(None);
        }
        let found = locate::one(action.cx, page, target, Purpose::Fill).await.ok();
        let Some(element) = found.filter(|element| element.document.serial == document.serial) else { return Ok(None) };
        let focused = document.call(FocusIfPlain { id: element.id });
        let Some(before) = action.cx.tab.answer_if_staying(focused).await?.flatten() else { return Ok(None) };
        keyboard::type_text(action, document.session(), text, None).await?;
        Ok(Some(Self { element, before, text: text.to_owned(), replaced: true, was_inserted: true, was_masked: false }))
    }

    /// What the page made of the text, if that is not what was typed: a mask, a limit, or a refusal.
    pub fn surprise(&self, now: &Field) -> Option<String> {
        let kept = if self.replaced { 0 } else { self.before.length };
        if now.secret {
            let expected = kept + self.text.chars().count();
            return (now.length != expected)
                .then(|| format!("it holds {}, not {expected}", counted(now.length, "character")));
        }
        // Editors differ in how many line breaks and spaces they make of the same text.
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_as_typed = if kept == 0 {
            words(&now.value) == words(&self.text)
        } else {
            now.length > kept && words(&now.value).contains(&words(&self.text))
        };
        let verb = if now.value == self.before.value { "it is unchanged and holds" } else { "it now holds" };
        (!is_as_typed && (self.replaced || !self.text.is_empty()))
            .then(|| format!("{verb} {}", quoted(&now.value, 200)))
            .or(self.was_masked.then(|| format!("each {REDACTED} was typed as what this field held there")))
    }
}

/// Whether a box is to be ticked, however a person or a spreadsheet says so.
pub fn truth(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" | "" => Ok(false),
        _ => {
            Err(Problem::invalid("value", format!("must be true or false for a checkbox, not {}.", quoted(value, 40))))
        }
    }
}

/// Clicks a checkbox, switch or radio button if it is not as wanted. Returns it, and whether it was clicked.
pub async fn set_checked(wait: &mut ElementWait<'_>, wanted: bool) -> Result<(Element, bool)> {
    let action = wait.action();
    let element = wait.element().await?;
    let field = inspect(action, &element).await?;
    let refuse = |why: &str| Err(Problem::new(Code::NotActionable, format!("{} {why}", element.label)));
    match field.kind {
        Kind::Checkbox | Kind::Radio if field.checked == wanted && !field.mixed => return Ok((element, false)),
        Kind::Radio if !wanted => return refuse("cannot be unchecked. Check another button of its group."),
        Kind::Checkbox | Kind::Radio => {}
        _ => return refuse("is not a checkbox, radio button or switch. Use browser_click."),
    }
    let element = mouse::click(wait, Press::default()).await?.element;
    // A box that was half ticked passes through one of its two other states.
    if field.mixed && reinspect(action, &element).await?.is_some_and(|now| !now.mixed && now.checked != wanted) {
        mouse::click(wait, Press::default()).await?;
    }
    Ok((element, true))
}

/// The complaint, if a box that was clicked is not as wanted once the page is at rest.
pub async fn stayed_wrong(action: &Action<'_>, element: &Element, wanted: bool) -> Result<Option<String>> {
    let is_wrong = reinspect(action, element).await?.is_some_and(|now| now.checked != wanted);
    Ok(is_wrong
        .then(|| format!("it was clicked, but the page left it {}", if wanted { "unchecked" } else { "checked" })))
}
