//! A value that was sent to a control, and what the control turned out to hold.

use futures::FutureExt;
use futures::future::try_join;
use tabroost_base::text::quoted;
use tabroost_call::context::Given;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::Page;
use tabroost_protocol::locator::Target;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{EditorKind, Field, Kind, reinspect};
use super::typed::Typed;
use super::{calendar, cell, choice, compare, document, dropdown, segments, slider, terminal, toggle};
use crate::input::keyboard;
use crate::locate;
use crate::locate::{Element, Purpose};
use crate::settle::{Action, Settled};

/// How much of a value a sentence shows.
const SHOWN_CHARS: usize = 200;

page_functions! {
    Collector;
    /// Takes the focus from a field. True if the page may need time for that, so that the focus was not yet given back.
    "commit" => Commit { id: NodeId } -> bool;
    "refocus" => pub(super) Refocus { id: NodeId } -> ();
}

/// What the control has to hold, by its kind.
pub(super) enum Wanted {
    Text(Box<Typed>),
    Document(document::Pasted),
    Toggle(bool),
    Select(Vec<super::options::Choice>),
    Radio(super::options::Choice),
    Dropdown(dropdown::Confirmed),
    Number(f64),
    /// With the text that was given for it.
    Date(super::dates::Date, String),
    /// In a calendar that has no field.
    Day(super::dates::Date),
    Segments(Vec<(NodeId, segments::Part)>),
    Cell(String),
    Keys(terminal::Keyed),
}

pub struct Written {
    pub element: Element,
    /// The field is one for a secret.
    pub is_secret: bool,
    /// What the reply says if the value was taken as it is.
    pub(super) remark: Option<String>,
    /// The text became a tag, which typing it again would not make.
    pub(super) is_tag: bool,
    pub(super) wanted: Wanted,
}

/// What a control holds after a write.
#[derive(Clone, Default)]
pub struct Reading {
    /// `None` for a secret, and where it could not be read.
    pub value: Option<String>,
    /// What the page made of the value, if that is not what was given.
    pub note: Option<String>,
    /// The note says how the value is wrong.
    pub has_missed: bool,
    /// The control was no longer there.
    pub is_gone: bool,
}

impl Reading {
    pub(super) fn same(value: &str) -> Self {
        Self { value: Some(value.to_owned()), ..Self::default() }
    }

    pub(super) fn noted(value: &str, note: String) -> Self {
        Self { note: Some(note), ..Self::same(value) }
    }

    pub(super) fn missed(complaint: String) -> Self {
        Self { note: Some(complaint), has_missed: true, ..Self::default() }
    }

    pub(super) fn gone() -> Self {
        Self { is_gone: true, ..Self::default() }
    }

    /// Fails if the control does not hold what was meant.
    pub fn accepted(self, element: &Element) -> Result<Self> {
        if self.has_missed { Err(rejected(element, &self.note.unwrap_or_default())) } else { Ok(self) }
    }
}

pub fn rejected(element: &Element, complaint: &str) -> Problem {
    let message = format!("{} did not take the value: {complaint}. Take a snapshot to see why.", element.label);
    Problem::new(Code::Rejected, message)
}

/// Masked before it is cut, as a part of a secret would not be recognised.
fn masked(action: &Action<'_>, text: &str) -> String {
    let vault = action.cx.vault();
    let mut text = vault.masked(text).into_owned();
    vault.redact(&mut text);
    text
}

pub(super) fn shown(action: &Action<'_>, text: &str) -> String {
    quoted(&masked(action, text), SHOWN_CHARS)
}

/// Both values, from a little before where they part.
pub(super) fn contrast(action: &Action<'_>, held: &str, wanted: &str) -> String {
    let [held, wanted] = compare::from_difference(&masked(action, held), &masked(action, wanted));
    format!("{}, not {}", quoted(&held, SHOWN_CHARS), quoted(&wanted, SHOWN_CHARS))
}

/// What a text field holds, if that lacks a text that was put into it by other means.
pub async fn lacks(action: &Action<'_>, element: &Element, text: &str) -> Result<Option<String>> {
    let is_readable = |field: &Field| {
        let is_drawn = field.editor.as_ref().is_some_and(|editor| editor.kind != EditorKind::Rich);
        matches!(field.kind, Kind::Line | Kind::Lines) && !field.secret && !is_drawn
    };
    let Some(field) = reinspect(action, element).await?.filter(is_readable) else { return Ok(None) };
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let is_there = squeezed(&field.value).contains(&squeezed(text));
    Ok((!is_there).then(|| format!("it holds {}", shown(action, &field.value))))
}

impl Written {
    pub(super) fn new(element: Element, wanted: Wanted) -> Self {
        Self { element, is_secret: false, remark: None, is_tag: false, wanted }
    }

    pub fn is_toggle(&self) -> bool {
        matches!(self.wanted, Wanted::Toggle(_))
    }

    pub(super) fn was_keyed(&self) -> bool {
        matches!(&self.wanted, Wanted::Text(typed) if !typed.was_inserted)
    }

    /// Fails if the page moved the focus away while keys were still coming.
    pub async fn check_landing(&self, action: &Action<'_>) -> Result<()> {
        if matches!(self.wanted, Wanted::Text(_)) {
            keyboard::check_landing(action, &self.element).await
        } else {
            Ok(())
        }
    }

    /// Whether Enter is still to be pressed to submit it. A cell's edit has ended with that key.
    pub fn awaits_enter(&self) -> bool {
        !matches!(self.wanted, Wanted::Cell(_))
    }

    /// Presses Enter in the control. A calendar may have taken the focus from it.
    pub async fn submit(&self, action: &Action<'_>) -> Result<()> {
        if matches!(self.wanted, Wanted::Date(..)) {
            keyboard::focus(action, &self.element, false).await?;
        }
        keyboard::press_named(action, self.element.document.session(), "Enter").await.map(drop)
    }

    /// Fills the next field in one call, if it and this one are plain. `None` if nothing was done.
    pub async fn go_on(&self, action: &Action<'_>, page: &Page, target: &Target, text: &str) -> Result<Option<Self>> {
        match &self.wanted {
            Wanted::Text(typed) => typed.go_on(action, &self.element.document, page, target, text).await,
            _ => Ok(None),
        }
    }

    /// Leaves the field and lets the page settle, as many fields tell of a change only then. The focus comes back, so
    /// that Enter still submits.
    pub async fn commit<'a>(&self, action: &'a Action<'_>) -> Result<Settled<'a>> {
        if !matches!(self.wanted, Wanted::Text(_) | Wanted::Document(_)) {
            return action.settle().await;
        }
        let Element { document, id, .. } = &self.element;
        let left = action.cx.tab.answer_if_staying(document.call(Commit { id: *id }));
        let (is_away, settled) = try_join(left, action.settle()).await?;
        if is_away != Some(true) || settled.loaded {
            return Ok(settled);
        }
        let back = action.cx.tab.answer_if_staying(document.call(Refocus { id: *id }));
        let (_, last) = try_join(back, action.settle()).await?;
        Ok(last.after(settled))
    }

    /// `target` finds the control again if the page has drawn it anew.
    pub async fn read_back(&self, action: &Action<'_>, target: &Target) -> Result<Reading> {
        let reading = self.read_anew(action, target).await?;
        if !reading.has_missed {
            crate::trail::note_value(action.cx, target, self.given());
        }
        Ok(reading)
    }

    fn given(&self) -> Given {
        let named = |option: &super::options::Choice| (option.label.clone(), option.value.clone());
        match &self.wanted {
            Wanted::Toggle(wanted) => Given::Checked(*wanted),
            Wanted::Select(chosen) => Given::Chosen(chosen.iter().map(named).collect()),
            Wanted::Radio(chosen) => Given::Chosen(vec![named(chosen)]),
            Wanted::Dropdown(_) => Given::Chosen(Vec::new()),
            _ if self.is_tag => Given::Chosen(Vec::new()),
            _ => Given::Text,
        }
    }

    async fn read_anew(&self, action: &Action<'_>, target: &Target) -> Result<Reading> {
        if let Wanted::Text(typed) = &self.wanted
            && let Some(item) = action.settled_item(&self.element).filter(|item| typed.is_plainly_in(item))
        {
            return Ok(Reading { note: self.remark.clone(), ..Reading::same(&item.value) });
        }
        let reading = self.read(action, &self.element).await?;
        let Some(page) = action.last_page().filter(|_| reading.is_gone) else { return Ok(reading) };
        let again = async { Ok(locate::one(action.cx, &page, target, Purpose::Fill).await.ok()) };
        let is_twin = |other: &Element| {
            other.label == self.element.label && other.document.serial == self.element.document.serial
        };
        match action.cx.tab.answer_if_staying(again).await?.flatten().filter(is_twin) {
            Some(twin) => self.read(action, &twin).await,
            None => Ok(reading),
        }
    }

    pub(super) async fn read(&self, action: &Action<'_>, element: &Element) -> Result<Reading> {
        let Some(now) = reinspect(action, element).await? else { return Ok(Reading::gone()) };
        let reading = self.judge(action, element, &now).boxed_local().await?;
        let value = reading.value.filter(|_| !self.is_secret && !now.secret);
        Ok(Reading { value, note: reading.note.or(self.remark.clone()), ..reading })
    }

    async fn judge(&self, action: &Action<'_>, element: &Element, now: &Field) -> Result<Reading> {
        match &self.wanted {
            Wanted::Text(typed) => typed.read(action, element, now).await,
            Wanted::Document(pasted) => Ok(pasted.read(action, now)),
            Wanted::Toggle(wanted) => Ok(toggle::read(now, *wanted)),
            Wanted::Select(chosen) => choice::read_select(action, element, chosen).await,
            Wanted::Radio(chosen) => choice::read_radios(action, element, chosen).await,
            Wanted::Dropdown(confirmed) => confirmed.read(action, element).await,
            Wanted::Number(wanted) => Ok(slider::read(now, *wanted)),
            Wanted::Date(date, given) => Ok(calendar::read(action, now, *date, given)),
            Wanted::Day(wanted) => calendar::read_day(action, element, *wanted).await,
            Wanted::Segments(parts) => segments::read(action, element, parts).await,
            Wanted::Keys(keyed) => Ok(keyed.read(now)),
            Wanted::Cell(wanted) => Ok(cell::read(action, now, wanted)),
        }
    }
}
