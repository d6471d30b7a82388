//! Choosing from a native select or an ARIA dropdown.

use serde::{Deserialize, Serialize};
use tabroost_base::text::{collapse, listed, quoted};
use tabroost_page::page_functions;
use tabroost_page::scripts::ChooseOptions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Code, Problem, Result};

use super::{Kind, Typing, inspect, type_into};
use crate::actionability::{ElementWait, Needs};
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse};
use crate::locate::matching::{Fit, fit};
use crate::locate::{DescribeElement, Element};
use crate::settle::Action;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Choice {
    #[serde(skip_serializing)]
    pub id: NodeId,
    pub value: String,
    pub label: String,
    pub selected: bool,
    pub disabled: bool,
}

#[derive(Clone, Debug)]
pub enum WantedOption {
    /// An option's value, else its label.
    Value(String),
    Label(String),
    Index(usize),
}

page_functions! {
    Collector;
    "optionsOf" => OptionsOf { id: NodeId, anywhere: bool } -> Option<Vec<Choice>>;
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
        Some(with(Fit::Exact)).filter(|found| !found.is_empty()).unwrap_or_else(|| with(Fit::Loose))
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
        [] => Err(Problem::new(Code::NotFound, format!("There is no option {name}. Choose one of: {}.", labels()))),
        _ => Err(Problem::new(
            Code::Ambiguous,
            format!("Several options are called {name}. Give a value or an index: {}.", labels()),
        )),
    }
}

/// A dropdown whose options are at hand.
pub struct Dropdown {
    pub element: Element,
    pub options: Vec<Choice>,
    /// The value of the chosen option, or for an ARIA dropdown what it shows.
    pub previous: String,
    is_native: bool,
    takes_several: bool,
    was_opened: bool,
}

async fn options_of(action: &Action<'_>, element: &Element, anywhere: bool) -> Result<Vec<Choice>> {
    let options = action.cx.tab.ask(&element.document, OptionsOf { id: element.id, anywhere }).await?;
    let tidy = |option: Choice| {
        let label = collapse(&option.label);
        Choice { label, ..option }
    };
    Ok(options.into_iter().flatten().map(tidy).collect())
}

/// Opens an ARIA dropdown if need be. One that offers its options only after typing is given the `wish`.
pub async fn open(wait: &mut ElementWait<'_>, wish: Option<&WantedOption>) -> Result<Dropdown> {
    let action = wait.action();
    let element = wait.element().await?;
    let field = inspect(action, &element).await?;
    let is_native = field.kind == Kind::Select;
    let is_typed = field.kind == Kind::Line && field.role == "combobox";
    if !is_native && !is_typed && field.kind != Kind::Dropdown {
        return Err(Problem::new(
            Code::NotActionable,
            format!("{} is not a select or a dropdown. Use browser_click.", element.label),
        ));
    }
    if is_native && wish.is_some() {
        wait.ready(Needs::Keyboard).await?;
    }
    let mut options = options_of(action, &element, field.expanded).await?;
    let was_opened = options.is_empty() && !is_native;
    if was_opened {
        // Options that were showing already belong to some other list.
        let others: Vec<_> = options_of(action, &element, true).await?.iter().map(|option| option.id).collect();
        let shown = async || {
            action.settle().await?;
            Ok::<_, Problem>(
                options_of(action, &element, true)
                    .await?
                    .into_iter()
                    .filter(|option| !others.contains(&option.id))
                    .collect::<Vec<_>>(),
            )
        };
        mouse::click(wait, Press::default()).await?;
        options = shown().await?;
        if let Some(wish @ (WantedOption::Value(text) | WantedOption::Label(text))) = wish.filter(|_| is_typed)
            && choose(&options, wish).is_err()
        {
            type_into(&mut wait.then(&element), text, Typing { replace: true, ..Typing::default() }).await?;
            options = shown().await?;
        }
    }
    let previous = if is_native {
        options.iter().find(|option| option.selected).map(|option| option.value.clone()).unwrap_or_default()
    } else {
        collapse(&field.value)
    };
    Ok(Dropdown { element, options, previous, is_native, takes_several: field.multiple || !is_native, was_opened })
}

impl Dropdown {
    pub async fn pick(&self, wait: &ElementWait<'_>, wishes: &[WantedOption]) -> Result<Vec<Choice>> {
        let (action, document) = (wait.action(), &self.element.document);
        if wishes.len() != 1 && !self.takes_several {
            return Err(Problem::invalid(
                "values",
                format!("must have one option, as {} takes no more.", self.element.label),
            ));
        }
        let chosen = wishes.iter().map(|wish| choose(&self.options, wish).cloned()).collect::<Result<Vec<_>>>();
        if chosen.is_err() && self.was_opened {
            keyboard::press_named(action, document.session(), "Escape").await?;
        }
        let chosen = chosen?;
        if self.is_native {
            action.sending();
            let ids: Vec<_> = chosen.iter().map(|option| option.id).collect();
            action
                .cx
                .tab
                .answer_if_staying(document.call(ChooseOptions { id: self.element.id, option_ids: ids }))
                .await?;
            return Ok(chosen);
        }
        // In a list that takes several, a click on a chosen option would undo it.
        for option in chosen.iter().filter(|option| !option.selected || (self.was_opened && wishes.len() == 1)) {
            let found = action.cx.tab.ask(document, DescribeElement { id: option.id }).await?;
            let gone = || {
                Problem::new(
                    Code::NotFound,
                    format!("The option {} left the page. Take a new snapshot.", quoted(&option.label, 60)),
                )
            };
            let element = Element::new(document, &found.ok_or_else(gone)?);
            mouse::click(&mut wait.then(&element), Press::default()).await?;
        }
        Ok(chosen)
    }

    /// Whether just these were chosen before.
    pub fn had(&self, chosen: &[Choice]) -> bool {
        let is_as_wanted = |option: &Choice| option.selected == chosen.iter().any(|wanted| wanted.id == option.id);
        self.options.iter().all(is_as_wanted)
            || (!self.is_native && matches!(chosen, [only] if self.value_of(only) == self.previous))
    }

    /// An ARIA option seldom has a value apart from its label.
    pub fn value_of<'a>(&self, option: &'a Choice) -> &'a str {
        if self.is_native || !option.value.is_empty() { &option.value } else { &option.label }
    }

    /// The option that a native select holds now, if the page has put another in place of those `chosen`.
    pub async fn overruled(&self, action: &Action<'_>, chosen: &[Choice]) -> Result<Option<Choice>> {
        let now = if self.is_native {
            action.cx.tab.answer_if_staying(options_of(action, &self.element, false)).await?
        } else {
            None
        };
        Ok(now
            .into_iter()
            .flatten()
            .find(|option| option.selected && !chosen.iter().any(|wanted| wanted.value == option.value)))
    }
}
