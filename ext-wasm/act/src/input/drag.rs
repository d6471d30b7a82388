//! A whole drag, at the pace that lists and boards need to follow it.

use tabroost_base::sync::Finally;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::commands::interaction::Button;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Code, Problem, Result};

use super::hand::{Hand, reach};
use super::landing;
use super::mouse::wake;
use crate::actionability::{ElementWait, Needs, Obstacle, Point};
use crate::locate::{Element, Found};
use crate::settle::Action;

/// Farther than libraries want the pointer to move before they take a press for a drag.
const START_PX: f64 = 12.0;

page_functions! {
    Collector;
    /// The handle by which an item is dragged, if it has one and cannot be dragged itself. `other` is not of that item.
    "gripOf" => GripOf { id: NodeId, other: Option<NodeId> } -> Option<Found>;
    /// Whether something was dropped here since this was last asked.
    "tookDrop" => TookDrop {} -> bool;
}

pub enum Place<'a> {
    Element(ElementWait<'a>),
    Point(Point),
    /// From the start.
    Offset(Point),
}

pub struct Dragged {
    pub from: String,
    pub to: String,
    /// It was an HTML drag, and nothing at its end took it.
    pub was_refused: bool,
}

fn at(element: &Element, [x, y]: Point) -> String {
    format!("{} at ({}, {})", element.label, x.round(), y.round())
}

async fn grip_of(action: &Action<'_>, item: &Element, other: Option<&Element>) -> Result<Option<Element>> {
    let other = other.filter(|other| other.document.serial == item.document.serial).map(|other| other.id);
    let found = action.cx.tab.ask(&item.document, GripOf { id: item.id, other }).await?;
    Ok(found.map(|found| item.part(Element::new(&item.document, &found).id)))
}

pub async fn drag<'a>(
    action: &'a Action<'a>,
    mut from: Place<'a>,
    mut to: Place<'a>,
    steps: u32,
    keys: Modifiers,
) -> Result<Dragged> {
    // Nothing is picked up unless there is somewhere to put it.
    let destination = match &mut to {
        Place::Element(wait) => Some(wait.element().await?),
        _ => None,
    };
    let (mut grip, mut is_guarded) = (None, false);
    let (source, start, from) = match &mut from {
        Place::Element(wait) => {
            let item = wait.element().await?;
            grip = grip_of(action, &item, destination.as_ref()).await?;
            let ready = match &grip {
                Some(grip) => {
                    // A handle often shows only while the pointer is on its item.
                    super::mouse::hover(wait, keys).await?;
                    wait.then(grip).ready(Needs::Click).await?
                }
                None => wait.ready(Needs::Click).await?,
            };
            wake(action, &ready.element.document, ready.point).await?;
            is_guarded = true;
            (ready.element, ready.page_point, item.label)
        }
        Place::Point(point) | Place::Offset(point) => {
            let element = reach(action, *point, ["fromX", "fromY"]).await?;
            let label = at(&element, *point);
            (element, *point, label)
        }
    };
    // An item that is held by its handle takes another's place when that handle is on the other's.
    let other_grip = match destination.as_ref().filter(|_| grip.is_some()) {
        Some(destination) => grip_of(action, destination, Some(&source)).await?,
        None => None,
    };
    let (mut end, label) = match &mut to {
        Place::Element(wait) => {
            let mut end = wait.ready_in_place().await?.map(|ready| ready.page_point);
            if let Some(grip) = other_grip.as_ref().filter(|_| end.is_some()) {
                end = wait.then(grip).ready_in_place().await?.map(|ready| ready.page_point).or(end);
            }
            (end, destination.as_ref().map(|element| element.label.clone()).unwrap_or_default())
        }
        Place::Point(point) => (Some(*point), at(&reach(action, *point, ["toX", "toY"]).await?, *point)),
        Place::Offset([dx, dy]) => {
            let point = [start[0] + *dx, start[1] + *dy];
            (Some(point), at(&reach(action, point, ["deltaX", "deltaY"]).await?, point))
        }
    };

    let (hand, document) = (Hand::new(action, keys), &source.document);
    let documents = action.last_page().map(|page| page.documents).unwrap_or_default();
    documents.iter().for_each(|document| document.post(TookDrop {}));
    hand.down(start, Button::Left).await?;
    let _let_go = Finally(|| hand.give_up(start));
    if is_guarded && let Some(cover) = landing(action, document).await?.and_then(|seen| seen.stopped_at) {
        return Err(Obstacle::Covered(cover).problem(&source));
    }
    hand.rest(document).await?;
    hand.glide(first_stretch(start, end), 3).await?;
    hand.rest(document).await?;
    // The drag had to be under way before the page could scroll to a distant target.
    if let (None, Place::Element(wait)) = (end, &mut to) {
        end = Some(wait.ready(Needs::Hover).await?.page_point);
    }
    let end = end.unwrap_or(start);
    // A list ignores moves while it makes room, so it is told again where the pointer is.
    for steps in [steps, 1, 1] {
        if !hand.glide(end, steps).await? || !hand.rest(document).await? {
            let message = "The page stopped or left during the drag. Look at it before repeating the drag.";
            return Err(Problem::new(Code::OutcomeUnknown, message));
        }
    }
    let mut was_refused = hand.up().await?;
    for document in documents.iter().filter(|_| was_refused).cloned().collect::<Vec<_>>() {
        was_refused &= action.cx.tab.answer_if_staying(document.call(TookDrop {})).await? == Some(false);
    }
    Ok(Dragged { from, to: label, was_refused })
}

/// A short way towards the end, or to the end if that is nearer.
fn first_stretch(start: Point, end: Option<Point>) -> Point {
    let end = end.unwrap_or([start[0] + START_PX, start[1] + START_PX]);
    let share = (START_PX / (end[0] - start[0]).hypot(end[1] - start[1])).min(1.0);
    [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * share)
}
