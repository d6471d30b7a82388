//! What the page says of a control.

use serde::Deserialize;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Code, Problem, Result};

use crate::locate::Element;
use crate::settle::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FieldKind"))]
pub enum Kind {
    Line,
    Lines,
    /// A native date, colour or slider.
    Picker,
    Checkbox,
    Radio,
    /// A group of radio buttons, such as a rating.
    Radios,
    Select,
    /// One made with ARIA.
    Dropdown,
    /// A slider or spin button that takes no text.
    Slider,
    /// A group of spin buttons, such as the parts of a date.
    Segments,
    /// A grid's cell that is not being edited.
    Cell,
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
    /// The length without spaces and punctuation, which a mask may add.
    pub letters: usize,
    pub max_length: Option<usize>,
    pub placeholder: String,
    pub disabled: bool,
    pub readonly: bool,
    pub checked: bool,
    pub mixed: bool,
    pub expanded: bool,
    pub multiple: bool,
    pub input_type: String,
    /// It offers options as one types.
    pub has_list: bool,
    /// It keeps the browser's suggestions away, so it may turn out to have its own.
    pub may_suggest: bool,
    pub tagging: Tagging,
    /// It says that it can open something, such as a calendar.
    pub has_popup: bool,
    /// It is part of a search, where to choose an option is to leave the page.
    pub is_search: bool,
    /// The segments of a group, or the small boxes of a row from this one on.
    pub parts: Vec<NodeId>,
    pub range: Option<Range>,
    pub editor: Option<Editor>,
    /// The widget that is shown in place of a hidden select.
    pub face: Option<NodeId>,
    /// The dropdown that a text field is only a part of.
    pub holder: Option<NodeId>,
    pub is_rendered: bool,
}

/// Whether a field's value is the tags beside it, and not its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Tagging {
    No,
    Perhaps,
    Sure,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FieldRange"))]
pub struct Range {
    pub now: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum EditorKind {
    Rich,
    /// Its text is edited in place, but may be only the lines in view.
    Code,
    /// The keys go to a hidden field, and the text is drawn elsewhere.
    Drawn,
    /// As `Drawn`, but the keys go to a program, which may not show them.
    Terminal,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Editor {
    pub kind: EditorKind,
    /// What it shows, line by line. That of a drawn one only tells whether it has changed.
    pub text: String,
    pub has_focus: bool,
    /// Shortcuts take the Command key.
    pub is_apple: bool,
}

/// Where a value may be, if it is not in its field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Around {
    pub field: Field,
    /// The texts within the control's frame, such as tags or the chosen option.
    pub shown: Vec<String>,
    /// The next text fields.
    pub following: Vec<Field>,
    /// The end of its text is a selected suggestion.
    pub completes: bool,
}

page_functions! {
    Collector;
    "inspectField" => pub InspectField { id: NodeId } -> Option<Field>;
    "lookAround" => pub LookAround { id: NodeId } -> Option<Around>;
}

/// `None` if the field, or the page, has gone.
pub async fn reinspect(action: &Action<'_>, element: &Element) -> Result<Option<Field>> {
    Ok(action.cx.tab.answer_if_staying(element.document.call(InspectField { id: element.id })).await?.flatten())
}

pub async fn inspect(action: &Action<'_>, element: &Element) -> Result<Field> {
    let field = action.cx.tab.ask(&element.document, InspectField { id: element.id }).await?;
    field.ok_or_else(|| Problem::new(Code::StaleRef, format!("{} left the page. Take a new snapshot.", element.label)))
}

/// `None` if the field, or the page, has gone.
pub async fn look_around(action: &Action<'_>, element: &Element) -> Result<Option<Around>> {
    Ok(action.cx.tab.answer_if_staying(element.document.call(LookAround { id: element.id })).await?.flatten())
}
