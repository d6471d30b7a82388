//! Controls whose value is one or more of their options.

use futures::FutureExt;
use tabroost_page::scripts::ChooseOptions;
use tabroost_protocol::{Code, Problem, Result};

use super::dropdown::Dropdown;
use super::field::{Field, Kind, inspect, look_around};
use super::options::{Choice, WantedOption, choose, element_of, labels, options_of};
use super::times;
use super::written::{Reading, Wanted, Written};
use crate::actionability::{ElementWait, Needs};
use crate::input::mouse;
use crate::input::mouse::Press;
use crate::locate::Element;
use crate::settle::Action;

pub struct Picked {
    pub written: Written,
    pub chosen: Vec<Choice>,
    /// The value of the option that was chosen before, or for a dropdown what it showed.
    pub previous: String,
    /// The same for the first that is chosen now.
    pub value: String,
    /// Just these were chosen before.
    pub was_already: bool,
}

async fn find(wait: &mut ElementWait<'_>) -> Result<(Element, Field)> {
    let element = wait.element().await?;
    let field = inspect(wait.action(), &element).await?;
    // A text field may offer options without saying so, and a click on it does no harm.
    if !field.has_list && !matches!(field.kind, Kind::Select | Kind::Dropdown | Kind::Radios | Kind::Line) {
        let message = format!("{} is not a select or a dropdown. Use browser_click.", element.label);
        return Err(Problem::new(Code::NotActionable, message));
    }
    Ok((element, field))
}

/// Opens a dropdown if need be.
pub async fn list(wait: &mut ElementWait<'_>) -> Result<(Element, Vec<Choice>)> {
    let (element, field) = find(wait).await?;
    let options = match field.kind {
        Kind::Select | Kind::Radios => options_of(wait.action(), &element, false).await?,
        _ => Dropdown::new(wait, element.clone()).await?.list().await?,
    };
    Ok((element, options))
}

pub async fn pick(wait: &mut ElementWait<'_>, wishes: &[WantedOption]) -> Result<Picked> {
    let (element, field) = find(wait).await?;
    pick_in(wait, element, field, wishes).await
}

pub(super) async fn pick_in(
    wait: &mut ElementWait<'_>,
    element: Element,
    field: Field,
    wishes: &[WantedOption],
) -> Result<Picked> {
    let is_listed = matches!(field.kind, Kind::Select | Kind::Radios);
    if is_listed && wishes.len() != 1 && !field.multiple {
        return Err(Problem::invalid("values", format!("must have one option, as {} takes no more.", element.label)));
    }
    if !is_listed {
        return Dropdown::new(wait, element).await?.pick(wishes).boxed_local().await;
    }
    if field.kind == Kind::Select {
        wait.ready(Needs::Keyboard).await?;
    }
    let action = wait.action();
    let options = options_of(action, &element, false).await?;
    let chosen = wishes.iter().map(|wish| choose(&options, wish).cloned()).collect::<Result<Vec<_>>>();
    // A widget that asks its server for options adds one to the select only as it is picked.
    if let Some(face) = field.face.filter(|_| chosen.as_ref().is_err_and(|problem| problem.code == Code::NotFound)) {
        return Dropdown::new(wait, element.part(face)).await?.pick(wishes).boxed_local().await;
    }
    let chosen = chosen?;
    let is_chosen = |option: &Choice| chosen.iter().any(|wanted| wanted.id == option.id);
    let (previous, was_already, wanted) = if field.kind == Kind::Select {
        select(wait, &element, &field, &chosen).await?;
        let was_already = options.iter().all(|option| option.selected == is_chosen(option));
        (options.iter().find(|option| option.selected), was_already, Wanted::Select(chosen.clone()))
    } else {
        let previous = checked(&options);
        let was_already = previous.is_some_and(is_chosen);
        if !was_already {
            mouse::click(&mut wait.then(&element_of(action, &element, &chosen[0]).await?), Press::default()).await?;
        }
        (previous, was_already, Wanted::Radio(chosen[0].clone()))
    };
    let value_of = |option: Option<&Choice>| option.map(|option| option.value.clone()).unwrap_or_default();
    let (previous, value) = (value_of(previous), value_of(chosen.first()));
    Ok(Picked { written: Written::new(element, wanted), chosen, previous, value, was_already })
}

/// For a field that offers options, but may take any text. `None` for a date or a time, unless there are options.
pub(super) async fn pick_or_type(wait: &ElementWait<'_>, element: Element, text: &str) -> Result<Option<Written>> {
    let mut dropdown = Dropdown::new(wait, element).await?;
    if times::is_date_or_time(text) && !dropdown.has_options().await? {
        return Ok(None);
    }
    dropdown.pick_or_type(text).await.map(Some)
}

/// Sets a native select. A widget that is shown in its place is used as a person would, unless it follows the select.
async fn select(wait: &ElementWait<'_>, element: &Element, field: &Field, chosen: &[Choice]) -> Result<()> {
    let action = wait.action();
    if field.is_rendered || field.face.is_none() || field.multiple {
        action.sending();
        let option_ids = chosen.iter().map(|option| option.id).collect();
        let chosen = element.document.call(ChooseOptions { id: element.id, option_ids, leaves_focus: false });
        action.cx.tab.answer_if_staying(chosen).await?;
    }
    let Some(face) = field.face.map(|id| element.part(id)) else { return Ok(()) };
    action.settle().await?;
    let Some(around) = look_around(action, &face).await? else { return Ok(()) };
    let unshown = chosen.iter().filter(|option| !option.label.is_empty() && !around.shown.contains(&option.label));
    let wishes: Vec<_> = unshown.map(|option| WantedOption::Label(option.label.clone())).collect();
    if !wishes.is_empty() {
        Dropdown::new(wait, face).await?.pick(&wishes).boxed_local().await?;
    }
    Ok(())
}

/// A rating may check every star up to the chosen one.
fn checked(radios: &[Choice]) -> Option<&Choice> {
    radios.iter().rfind(|radio| radio.selected)
}

pub(super) async fn read_select(action: &Action<'_>, element: &Element, chosen: &[Choice]) -> Result<Reading> {
    let options = options_of(action, element, false).await?;
    let held: Vec<_> = options.iter().filter(|option| option.selected).collect();
    let is_same = held.iter().all(|option| chosen.iter().any(|wanted| wanted.value == option.value))
        && chosen.iter().all(|wanted| held.iter().any(|option| wanted.value == option.value));
    Ok(if is_same {
        Reading::default()
    } else {
        Reading::missed(format!("it holds {}, not {}", labels(held), labels(chosen)))
    })
}

pub(super) async fn read_radios(action: &Action<'_>, element: &Element, chosen: &Choice) -> Result<Reading> {
    let radios = options_of(action, element, false).await?;
    Ok(match checked(&radios) {
        Some(held) if (&held.label, &held.value) == (&chosen.label, &chosen.value) => Reading::default(),
        held => Reading::missed(format!("it holds {}, not {}", labels(held), labels([chosen]))),
    })
}
