//! The options of a control, and which of them a caller means.

use serde::{Deserialize, Serialize};
use tabroost_base::text::{collapse, listed, quoted};
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Code, Problem, Result};

use crate::locate::matching::{Fit, fit};
use crate::locate::{DescribeElement, Element};
use crate::settle::Action;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Choice {
    #[serde(skip_serializing)]
    pub id: NodeId,
    pub value: String,
    pub label: String,
    /// The first line that it shows. Its label may add a description or a state.
    #[serde(skip_serializing)]
    pub title: String,
    pub selected: bool,
    pub disabled: bool,
    /// A menu's item, which does something and leaves no value.
    #[serde(skip_serializing)]
    pub is_command: bool,
    /// It is ticked or not by itself, so `selected` is no mere highlight.
    #[serde(skip_serializing)]
    pub toggles: bool,
}

impl Choice {
    /// What to call it once it is chosen, when its label may no longer be true.
    pub fn name(&self) -> &str {
        if self.title.is_empty() { &self.label } else { &self.title }
    }
}

#[derive(Clone, Debug)]
pub enum WantedOption {
    /// An option's value, else its label.
    Value(String),
    Label(String),
    Index(usize),
}

impl WantedOption {
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Value(text) | Self::Label(text) => Some(text),
            Self::Index(_) => None,
        }
    }
}

page_functions! {
    Collector;
    "optionsOf" => OptionsOf { id: NodeId, anywhere: bool } -> Option<Vec<Choice>>;
}

/// Those that it has or shows now. `anywhere` also takes those of a list that it does not name.
pub(super) async fn options_of(action: &Action<'_>, element: &Element, anywhere: bool) -> Result<Vec<Choice>> {
    let asked = element.document.call(OptionsOf { id: element.id, anywhere });
    let options = action.cx.tab.answer_if_staying(asked).await?.flatten();
    let tidy = |option: Choice| {
        let title = collapse(option.title.trim().lines().next().unwrap_or_default());
        Choice { label: collapse(&option.label), title, ..option }
    };
    Ok(options.into_iter().flatten().map(tidy).collect())
}

/// The element to click for an option of `control`.
pub(super) async fn element_of(action: &Action<'_>, control: &Element, option: &Choice) -> Result<Element> {
    let found = action.cx.tab.ask(&control.document, DescribeElement { id: option.id }).await?;
    let gone = || format!("The option {} left the page. Take a new snapshot.", quoted(&option.label, 60));
    Ok(Element::new(&control.document, &found.ok_or_else(|| Problem::new(Code::NotFound, gone()))?))
}

pub(super) fn labels<'a>(options: impl IntoIterator<Item = &'a Choice>) -> String {
    let labels: Vec<_> = options.into_iter().map(|option| quoted(&option.label, 80)).collect();
    if labels.is_empty() { "nothing".to_owned() } else { listed(&labels, 30, ", ") }
}

/// The option that a wish names. Part of a label is not enough: "Guinea" must never choose "Guinea-Bissau".
pub fn choose<'a>(options: &'a [Choice], wish: &WantedOption) -> Result<&'a Choice> {
    let by_label = |label: &str| {
        let with = |wanted| {
            options
                .iter()
                .filter(|option| fit(&collapse(&option.label), &collapse(label)) == Some(wanted))
                .collect::<Vec<_>>()
        };
        let titled =
            options.iter().filter(|option| !option.title.is_empty() && option.title == collapse(label)).collect();
        [with(Fit::Exact), with(Fit::Loose), titled].into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    };
    let (found, name) = match wish {
        WantedOption::Value(value) => {
            let by_value = options.iter().find(|option| option.value == *value);
            (by_value.map_or_else(|| by_label(value), |option| vec![option]), quoted(value, 100))
        }
        WantedOption::Label(label) => (by_label(label), quoted(label, 100)),
        WantedOption::Index(index) => (options.get(*index).into_iter().collect(), format!("number {index}")),
    };
    let labels = || listed(&options.iter().map(|option| quoted(&option.label, 60)).collect::<Vec<_>>(), 30, ", ");
    match found.as_slice() {
        [option] if option.disabled => {
            Err(Problem::new(Code::NotActionable, format!("The option {name} is disabled. Choose another.")))
        }
        [option] => Ok(option),
        [] if options.is_empty() => {
            Err(Problem::new(Code::NotFound, format!("There is no option {name}, nor any other. Take a snapshot.")))
        }
        [] => Err(Problem::new(Code::NotFound, format!("There is no option {name}. Choose one of: {}.", labels()))),
        _ => Err(Problem::new(
            Code::Ambiguous,
            format!("Several options are called {name}. Give a value or an index: {}.", labels()),
        )),
    }
}
