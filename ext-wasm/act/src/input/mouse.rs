//! Clicking and hovering.

use std::cell::Cell;

use futures::FutureExt;
use futures::future::{join, ready};
use tabroost_base::sync::{Boxed, Finally};
use tabroost_cdp::input;
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_page::page_functions;
use tabroost_page::scripts::{NextFrame, TakesInput};
use tabroost_page::tab::Document;
use tabroost_protocol::commands::interaction::Button;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Code, Problem, Result};

use super::hand::Hand;
use super::{delivered, hold, landing, modifier_bits, pause, under_way};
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
    /// How long the button stays down, if that matters.
    pub hold_ms: u32,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, held: Modifiers::default(), hold_ms: 0 }
    }
}

pub(super) fn event(kind: &str, [x, y]: Point, held: Modifiers) -> input::DispatchMouseEvent {
    let modifiers = Some(modifier_bits(held).into());
    input::DispatchMouseEvent { r#type: kind.to_owned(), x, y, modifiers, ..Default::default() }
}

pub(super) fn send_move(session: &Session, point: Point, held: Modifiers) -> Sent {
    session.send(event("mouseMoved", point, held))
}

pub(super) fn send_button(session: &Session, kind: &str, point: Point, press: Press) -> Sent {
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

pub(super) fn button_is_held() -> Problem {
    Problem::new(Code::NotActionable, "A mouse button is still down. Nothing was done. Call browser_mouse_up.")
}

/// Sends the whole gesture at once, which is both fast and leaves no button held.
fn send_clicks(action: &Action<'_>, session: &Session, point: Point, press: Press) -> Vec<Sent> {
    action.sending();
    let mut sent = vec![send_move(session, point, press.held)];
    for count in 1..=press.count {
        sent.extend(
            ["mousePressed", "mouseReleased"].map(|kind| send_button(session, kind, point, Press { count, ..press })),
        );
    }
    sent
}

pub async fn click_at(action: &Action<'_>, session: &Session, point: Point, press: Press) -> Result<bool> {
    if action.cx.tab.pointer.borrow().held.is_some() {
        return Err(button_is_held());
    }
    if press.hold_ms == 0 {
        return delivered(action, send_clicks(action, session, point, press)).await;
    }
    action.sending();
    let down = vec![send_move(session, point, press.held), send_button(session, "mousePressed", point, press)];
    hold(action, down, press.hold_ms, || vec![send_button(session, "mouseReleased", point, press)]).await
}

/// Holds the button while the page takes in the move of the focus: a field commits its text, which the click may send,
/// and another extension may add a frame.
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
    action.cx.tab.outlast_foreign_frames().await;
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
    if action.cx.tab.pointer.borrow().held.is_some() {
        return Err(button_is_held());
    }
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
        crate::trail::before_click(action.cx, ready.page_point).await;
        let sent_at = action.cx.now();
        let needs_time = ready.ends_edit || action.cx.tab.meets_foreign_frames();
        let stayed = if press.hold_ms > 0 {
            click_at(action, document.session(), ready.point, press).await?
        } else if needs_time && press.count == 1 && press.button == Button::Left {
            click_slowly(action, document, ready.point, press).boxed_local().await?
        } else {
            under_way(action, document, send_clicks(action, document.session(), ready.point, press), press.count)
                .await?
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
            _ => {
                action.cx.tab.pointer.borrow_mut().at = Some(ready.page_point);
                return Ok((ready, after));
            }
        }
    }
}

pub async fn hover(wait: &mut ElementWait<'_>, held: Modifiers) -> Result<ReadyElement> {
    let action = wait.action();
    let ready = wait.ready(Needs::Hover).await?;
    if action.cx.tab.pointer.borrow().held.is_some() {
        return Hand::new(action, held).glide(ready.page_point, 1).await.map(|_| ready);
    }
    action.sending();
    action.cx.tab.pointer.borrow_mut().at = Some(ready.page_point);
    wake(action, &ready.element.document, ready.point).await?;
    delivered(action, vec![send_move(ready.element.document.session(), ready.point, held)]).await?;
    Ok(ready)
}
