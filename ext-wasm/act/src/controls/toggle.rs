//! Checkboxes, switches and single radio buttons.

use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{Field, Kind, inspect, reinspect};
use super::written::{Reading, Wanted, Written};
use crate::actionability::ElementWait;
use crate::input::mouse;
use crate::input::mouse::Press;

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

/// Clicks it if it is not as wanted. Also says whether it was clicked.
pub async fn set(wait: &mut ElementWait<'_>, wanted: bool) -> Result<(Written, bool)> {
    let action = wait.action();
    let element = wait.element().await?;
    let field = inspect(action, &element).await?;
    let refuse = |why: &str| Err(Problem::new(Code::NotActionable, format!("{} {why}", element.label)));
    match field.kind {
        Kind::Checkbox | Kind::Radio if field.checked == wanted && !field.mixed => {
            return Ok((Written::new(element, Wanted::Toggle(wanted)), false));
        }
        Kind::Radio if !wanted => return refuse("cannot be unchecked. Check another button of its group."),
        Kind::Checkbox | Kind::Radio => {}
        _ => return refuse("is not a checkbox, radio button or switch. Use browser_click."),
    }
    let element = mouse::click(wait, Press::default()).await?.element;
    // A box that was half ticked passes through one of its two other states.
    if field.mixed && reinspect(action, &element).await?.is_some_and(|now| !now.mixed && now.checked != wanted) {
        mouse::click(wait, Press::default()).await?;
    }
    Ok((Written::new(element, Wanted::Toggle(wanted)), true))
}

pub(super) fn read(now: &Field, wanted: bool) -> Reading {
    if now.checked == wanted {
        return Reading::default();
    }
    Reading::missed(format!("it was clicked, but the page left it {}", if wanted { "unchecked" } else { "checked" }))
}
