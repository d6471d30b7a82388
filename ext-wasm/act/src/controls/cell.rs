//! A grid's cells: start the edit, set the field that appears, and confirm it.

use futures::FutureExt;
use tabroost_base::text::collapse;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Code, Problem, Result};

use super::compare::{self, Likeness};
use super::field::{Field, Kind, inspect};
use super::options::WantedOption;
use super::written::{Reading, Wanted, Written, contrast, rejected, shown};
use super::{Typing, choice, is_literal, write};
use crate::actionability::ElementWait;
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse, pause};
use crate::locate::{Element, Found};
use crate::settle::Action;

page_functions! {
    Collector;
    /// The focused text field, if it lies over the cell, or else a dropdown in the cell.
    "editorOver" => EditorOver { id: NodeId } -> Option<Found>;
    /// Its row, and its number there.
    "placeOfCell" => PlaceOfCell { id: NodeId } -> Option<(NodeId, u32)>;
    "cellOrSuccessor" => CellOrSuccessor { id: NodeId, place: (NodeId, u32) } -> Option<NodeId>;
}

/// A grid may put another element in a cell's place as its edit begins, and again as it ends.
async fn present(action: &Action<'_>, cell: Element, place: Option<(NodeId, u32)>) -> Result<Element> {
    let Some(place) = place else { return Ok(cell) };
    let found = action.cx.tab.answer_if_staying(cell.document.call(CellOrSuccessor { id: cell.id, place })).await?;
    Ok(found.flatten().filter(|id| *id != cell.id).map(|id| cell.part(id)).unwrap_or(cell))
}

pub(super) async fn set(wait: &mut ElementWait<'_>, cell: Element, text: &str, typing: Typing) -> Result<Written> {
    let action = wait.action();
    if !text.is_empty() && !is_literal(text) {
        let message = format!("{} would show a secret, so nothing was typed.", cell.label);
        return Err(Problem::new(Code::NotActionable, message));
    }
    let place = action.cx.tab.ask(&cell.document, PlaceOfCell { id: cell.id }).await?;
    mouse::click(wait, Press { count: 2, ..Press::default() }).await?;
    action.settle().await?;
    let cell = present(action, cell, place).await?;
    let found = action.cx.tab.ask(&cell.document, EditorOver { id: cell.id }).await?;
    let found = found.ok_or_else(|| rejected(&cell, "a double click opened no field in it"))?;
    let mut editor = Element::new(&cell.document, &found);
    editor.label.clone_from(&cell.label);

    let field = inspect(action, &editor).await?;
    if field.secret {
        return Err(rejected(&cell, "it opened a field for a secret, which you have to type into yourself"));
    }
    let typed = if matches!(field.kind, Kind::Select | Kind::Dropdown) {
        let wishes = [WantedOption::Value(text.to_owned())];
        choice::pick_in(&mut wait.then(&editor), editor.clone(), field, &wishes).boxed_local().await?.written
    } else {
        write(wait, editor, field, text, Typing { replace: true, ..typing }).await?
    };
    typed.check_landing(action).await?;
    action.settle().await?;
    let reading = typed.read(action, &typed.element).await?;
    if !reading.is_gone {
        let key = if reading.has_missed { "Escape" } else { "Enter" };
        keyboard::press_named(action, cell.document.session(), key).await?;
    }
    reading.accepted(&cell)?;
    pause(action, &cell.document).await?;
    Ok(Written::new(present(action, cell, place).await?, Wanted::Cell(text.to_owned())))
}

pub(super) fn read(action: &Action<'_>, now: &Field, wanted: &str) -> Reading {
    let held = collapse(&now.value);
    match compare::line(wanted, &held) {
        Likeness::Same => Reading::same(&held),
        Likeness::Reformed => Reading::noted(&held, format!("it now shows {}", shown(action, &held))),
        Likeness::Different => Reading::missed(format!("it shows {}", contrast(action, &held, wanted))),
    }
}
