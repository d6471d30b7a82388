//! Clicking, hovering and dragging.

use std::cell::Cell;

use futures::future::{join, ready};
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use tabroost_base::sync::{Boxed, Finally};
use tabroost_cdp::{Event, input};
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_page::page_functions;
use tabroost_page::scripts::{NextFrame, TakesInput};
use tabroost_page::tab::Document;
use tabroost_protocol::commands::interaction::Button;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Code, Problem, Result};

use super::{delivered, landing, modifier_bits, pause};
use crate::actionability::{ElementWait, Needs, Obstacle, Point, ReadyElement};
use crate::settle::Action;

/// How many frames a new document gets to start taking input.
const WAKE_FRAMES: usize = 30;

page_functions! {
    Collector;
    /// How far the pointer has to move to be on the pressed element again.
    "drift" => Drift {} -> Point;
}

#[derive(Clone, Copy)]
pub struct Press {
    pub button: Button,
    pub count: u32,
    pub held: Modifiers,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, held: Modifiers::default() }
    }
}

fn event(kind: &str, [x, y]: Point, held: Modifiers) -> input::DispatchMouseEvent {
    let modifiers = Some(modifier_bits(held).into());
    input::DispatchMouseEvent { r#type: kind.to_owned(), x, y, modifiers, ..Default::default() }
}

fn send_move(session: &Session, point: Point, held: Modifiers) -> Sent {
    session.send(event("mouseMoved", point, held))
}

fn send_button(session: &Session, kind: &str, point: Point, press: Press) -> Sent {
    let bit = match press.button {
        Button::Left => 1,
        Button::Right => 2,
        Button::Middle => 4,
    };
    let is_down = kind != "mouseReleased";
    session.send(input::DispatchMouseEvent {
        button: Some(press.button.as_str().to_owned()),
        buttons: Some(if is_down { bit } else { 0 }),
        click_count: Some(press.count.into()),
        force: Some(if is_down { 0.5 } else { 0.0 }),
        ..event(kind, point, press.held)
    })
}

/// Chrome acknowledges and drops input to a document that it has not drawn yet. A move does no harm if repeated, so the
/// pointer is moved until the document has seen it.
pub async fn wake(action: &Action<'_>, document: &Document, point: Point) -> Result<()> {
    let tab = &action.cx.tab;
    for _ in 0..WAKE_FRAMES {
        if document.facts.borrow().takes_input {
            break;
        }
        tab.answer(send_move(document.session(), point, Modifiers::default())).await?;
        let takes_input = tab.ask(document, TakesInput {}).await?;
        document.facts.borrow_mut().takes_input = takes_input;
        if !takes_input {
            tab.ask(document, NextFrame {}).await?;
        }
    }
    Ok(())
}

/// Sends the whole gesture at once, which is both fast and leaves no button held.
pub async fn click_at(action: &Action<'_>, session: &Session, point: Point, press: Press) -> Result<bool> {
    action.sending();
    let mut sent = vec![send_move(session, point, press.held)];
    for count in 1..=press.count {
        sent.extend(
            ["mousePressed", "mouseReleased"].map(|kind| send_button(session, kind, point, Press { count, ..press })),
        );
    }
    delivered(action, sent).await
}

/// Holds the button while the field that the press took the focus from commits its text, as the click may send that.
async fn click_slowly(action: &Action<'_>, document: &Document, point @ [x, y]: Point, press: Press) -> Result<bool> {
    let (session, is_held) = (document.session(), Cell::new(true));
    action.sending();
    let down = vec![send_move(session, point, press.held), send_button(session, "mousePressed", point, press)];
    let _let_go = Finally(|| {
        if is_held.get() {
            drop(send_button(session, "mouseReleased", point, press));
        }
    });
    if !delivered(action, down).await? || !pause(action, document).await? {
        return Ok(false);
    }
    // A complaint under the field may have pushed the element away.
    let Some([dx, dy]) = action.cx.tab.answer_if_staying(document.call(Drift {})).await? else { return Ok(false) };
    is_held.set(false);
    delivered(action, vec![send_button(session, "mouseReleased", [x + dx, y + dy], press)]).await
}

/// Waits for the element and clicks it.
pub async fn click(wait: &mut ElementWait<'_>, press: Press) -> Result<ReadyElement> {
    Ok(click_then(wait, press, &|| ready(()).boxed_local()).await?.0)
}

/// As [`click`]. `next` sends no input, and runs while the landing is checked. A press that the guard stopped never reached
/// the page, so only that is tried again.
pub async fn click_then<'n, T>(
    wait: &mut ElementWait<'_>,
    press: Press,
    next: &dyn Fn() -> Boxed<'n, T>,
) -> Result<(ReadyElement, T)> {
    let action = wait.action();
    action.intercept_file_chooser();
    loop {
        let ready = wait.ready(Needs::Click).await?;
        // A link that is known to be refused is not worth a tab.
        if ready.opens_tab || press.button == Button::Middle || press.held.ctrl || press.held.meta || press.held.shift {
            ready.leads_to.iter().try_for_each(|url| action.cx.check_not_denied(url))?;
        }
        let document = &ready.element.document;
        let was_sent = action.cx.input_sent();
        wake(action, document, ready.point).await?;
        let sent_at = action.cx.now();
        let stayed = if ready.ends_edit && press.count == 1 && press.button == Button::Left {
            click_slowly(action, document, ready.point, press).boxed_local().await?
        } else {
            click_at(action, document.session(), ready.point, press).await?
        };
        let (seen, after) =
            join(async { if stayed { landing(action, document).await } else { Ok(None) } }, next()).await;
        let seen = seen?;
        // Chrome drops a release that it has not passed on when the press makes it detach us.
        if seen.as_ref().is_some_and(|seen| seen.is_held) && action.cx.tab.was_cut_since(sent_at) {
            delivered(action, vec![send_button(document.session(), "mouseReleased", ready.point, press)]).await?;
        }
        match seen.map(|seen| (seen.landed, seen.stopped_at)) {
            Some((_, Some(cover))) => {
                action.cx.set_input_sent(was_sent);
                wait.retry(Obstacle::Covered(cover).problem(&ready.element)).await?;
            }
            Some((false, None)) => {
                let message = format!(
                    "The click on {} was sent, but was not seen to arrive. Look at the page before repeating it.",
                    ready.element.label
                );
                return Err(Problem::new(Code::OutcomeUnknown, message));
            }
            _ => return Ok((ready, after)),
        }
    }
}

pub async fn hover(wait: &mut ElementWait<'_>, held: Modifiers) -> Result<ReadyElement> {
    let action = wait.action();
    let ready = wait.ready(Needs::Hover).await?;
    action.sending();
    wake(action, &ready.element.document, ready.point).await?;
    delivered(action, vec![send_move(ready.element.document.session(), ready.point, held)]).await?;
    Ok(ready)
}

pub async fn move_to(action: &Action<'_>, point: Point, held: Modifiers) -> Result<()> {
    action.sending();
    delivered(action, vec![send_move(&action.cx.tab.session, point, held)]).await.map(drop)
}

/// Drags with the mouse. If the page starts a native drag, Chrome hands that over, and its events are sent instead.
pub async fn drag(
    from: &mut ElementWait<'_>,
    to: &mut ElementWait<'_>,
    steps: u32,
) -> Result<(ReadyElement, ReadyElement)> {
    let action = from.action();
    let (tab, session) = (&action.cx.tab, &action.cx.tab.session);
    // Nothing is picked up unless there is somewhere to put it.
    to.element().await?;
    let source = from.ready(Needs::Click).await?;
    let in_reach = to.ready_in_place().await?;
    wake(action, &source.element.document, source.point).await?;
    let mut native_drags = tab.subscribe(|event| match event {
        Event::InputDragIntercepted(drag) => Some(drag.data.clone()),
        _ => None,
    });
    session.post(input::SetInterceptDrags { enabled: true });
    let (start, is_held) = (source.page_point, Cell::new(true));
    let _let_go = Finally(|| {
        // A drag that failed ends where it began, which undoes it.
        if is_held.get() {
            session.post(input::CancelDragging);
            drop(send_button(session, "mouseMoved", start, Press::default()));
            drop(send_button(session, "mouseReleased", start, Press::default()));
        }
        session.post(input::SetInterceptDrags { enabled: false });
    });

    action.sending();
    delivered(
        action,
        vec![
            send_move(session, start, Modifiers::default()),
            send_button(session, "mousePressed", start, Press::default()),
        ],
    )
    .await?;
    if let Some(cover) = landing(action, &source.element.document).await?.and_then(|seen| seen.stopped_at) {
        return Err(Obstacle::Covered(cover).problem(&source.element));
    }
    let mut data: Option<Value> = None;
    let mut step = async |kind: &str, [x, y]: Point| {
        let arrived = native_drags.next().now_or_never().flatten();
        let enters = arrived.is_some();
        data = data.take().or(arrived);
        let native = |kind: &str, data: &Value| {
            session.send(input::DispatchDragEvent { r#type: kind.to_owned(), x, y, data: data.clone() })
        };
        let sent = match &data {
            Some(data) => {
                [enters.then_some("dragEnter"), Some("dragOver"), (kind == "mouseReleased").then_some("drop")]
                    .into_iter()
                    .flatten()
                    .map(|kind| native(kind, data))
                    .collect()
            }
            None => vec![send_button(session, kind, [x, y], Press::default())],
        };
        delivered(action, sent).await
    };

    // The drag must be under way before the page may scroll to a distant target.
    let mut at = start;
    if in_reach.is_none() {
        at = [start[0] + 8.0, start[1] + 8.0];
        step("mouseMoved", [start[0] + 4.0, start[1] + 4.0]).await?;
        step("mouseMoved", at).await?;
    }
    let target = match in_reach {
        Some(target) => target,
        None => to.ready(Needs::Hover).await?,
    };
    let end = target.page_point;
    // Libraries use one move to start a drag and later ones to find the target, so the last is made twice.
    for done in (1..=steps).chain([steps]).map(|done| f64::from(done) / f64::from(steps)) {
        step("mouseMoved", [at[0] + (end[0] - at[0]) * done, at[1] + (end[1] - at[1]) * done]).await?;
    }
    is_held.set(false);
    step("mouseReleased", end).await?;
    Ok((source, target))
}
