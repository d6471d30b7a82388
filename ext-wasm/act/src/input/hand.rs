//! The mouse as a hand moves it: a button goes down, the pointer travels, and the button comes up, in one call or in
//! several. If the page starts an HTML drag meanwhile, Chrome hands that over, and its events are sent instead.

use std::rc::Rc;

use serde_json::Value;
use tabroost_cdp::input;
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_page::tab::{Document, HeldButton};
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::commands::interaction::Button;
use tabroost_protocol::commands::shared::{At, Modifiers};
use tabroost_protocol::{Code, Problem, Result};

use super::mouse::{Press, button_is_held, event, send_button, send_move, wake};
use super::{delivered, modifier_bits, wait_for_work};
use crate::actionability::Point;
use crate::locate::{AtPoint, Element};
use crate::settle::Action;

/// Longer than lists take to make room for what is dragged, or to tell a drag from a click by its delay.
const REST_MS: f64 = 400.0;

pub struct Hand<'a> {
    action: &'a Action<'a>,
    keys: Modifiers,
}

/// The point that two arguments give, if they do.
pub fn point_of(At { x, y }: At, [x_name, y_name]: [&str; 2]) -> Result<Option<Point>> {
    match (x, y) {
        (Some(_), None) => Err(Problem::invalid(y_name, format!("is required with `{x_name}`."))),
        (None, Some(_)) => Err(Problem::invalid(x_name, format!("is required with `{y_name}`."))),
        _ => Ok(x.zip(y).map(Point::from)),
    }
}

/// What is at a point of the viewport, once the page takes input there.
pub async fn reach(action: &Action<'_>, point @ [x, y]: Point, [x_name, y_name]: [&str; 2]) -> Result<Element> {
    let top = &action.page().await?.documents[0];
    action.cx.check_all_frames(Access::Full)?;
    let found = action.cx.tab.ask(top, AtPoint { x, y }).await?;
    let complaint =
        || format!("and `{y_name}` name a point outside the viewport: ({x}, {y}). Scroll first, or use a ref.");
    let element = Element::around(top, &found.ok_or_else(|| Problem::invalid(x_name, complaint()))?);
    wake(action, top, point).await.map(|()| element)
}

impl<'a> Hand<'a> {
    pub fn new(action: &'a Action<'a>, keys: Modifiers) -> Self {
        Self { action, keys }
    }

    fn session(&self) -> &'a Session {
        &self.action.cx.tab.session
    }

    pub fn position(&self) -> Option<Point> {
        self.action.cx.tab.pointer.borrow().at
    }

    fn press_of(&self, button: Button) -> Press {
        Press { button, held: self.keys, ..Press::default() }
    }

    pub fn send_drag(&self, kind: &str, [x, y]: Point, data: &Value) -> Sent {
        let modifiers = Some(modifier_bits(self.keys).into());
        self.session().send(input::DispatchDragEvent { r#type: kind.to_owned(), x, y, data: data.clone(), modifiers })
    }

    pub async fn down(&self, point: Point, button: Button) -> Result<bool> {
        let (pointer, session) = (&self.action.cx.tab.pointer, self.session());
        if pointer.borrow().held.is_some() {
            return Err(button_is_held());
        }
        self.action.sending();
        session.post(input::SetInterceptDrags { enabled: true });
        let mut sent = self.send_step(point);
        sent.push(send_button(session, "mousePressed", point, self.press_of(button)));
        pointer.borrow_mut().held = Some(HeldButton { button, cargo: None, has_entered: false });
        delivered(self.action, sent).await
    }

    fn send_step(&self, point: Point) -> Vec<Sent> {
        let mut pointer = self.action.cx.tab.pointer.borrow_mut();
        pointer.at = Some(point);
        match &mut pointer.held {
            Some(HeldButton { cargo: Some(cargo), has_entered, .. }) => {
                let enter = (!std::mem::replace(has_entered, true)).then_some("dragEnter");
                enter.into_iter().chain(["dragOver"]).map(|kind| self.send_drag(kind, point, cargo)).collect()
            }
            Some(held) => vec![send_button(self.session(), "mouseMoved", point, self.press_of(held.button))],
            None => vec![send_move(self.session(), point, self.keys)],
        }
    }

    /// Moves along a straight line. `false` if the page stopped or began to leave.
    pub async fn glide(&self, end: Point, steps: u32) -> Result<bool> {
        let start = self.position().unwrap_or(end);
        self.action.sending();
        for done in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
            let point = [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * done);
            if !delivered(self.action, self.send_step(point)).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Stays still until the page has done what the last move set off.
    pub async fn rest(&self, document: &Rc<Document>) -> Result<bool> {
        wait_for_work(self.action, document, REST_MS, REST_MS).await
    }

    pub fn check_is_down(&self) -> Result<()> {
        let none = || Problem::new(Code::NotActionable, "No mouse button is down. Call browser_mouse_down first.");
        self.action.cx.tab.pointer.borrow().held.as_ref().map(drop).ok_or_else(none)
    }

    /// Lets go where the pointer is. Says whether that ended an HTML drag.
    pub async fn up(&self) -> Result<bool> {
        let pointer = &self.action.cx.tab.pointer;
        self.check_is_down()?;
        let is_drag = pointer.borrow().held.as_ref().is_some_and(|held| held.cargo.is_some());
        let point = self.position().unwrap_or_default();
        self.action.sending();
        // Chrome drops only where the page has just accepted the drag.
        if is_drag {
            delivered(self.action, self.send_step(point)).await?;
        }
        let Some(held) = pointer.borrow_mut().held.take() else { return Ok(is_drag) };
        let sent = match &held.cargo {
            Some(cargo) => self.send_drag("drop", point, cargo),
            None => send_button(self.session(), "mouseReleased", point, self.press_of(held.button)),
        };
        self.session().post(input::SetInterceptDrags { enabled: false });
        delivered(self.action, vec![sent]).await.map(|_| is_drag)
    }

    /// Ends a drag where it began, which undoes it.
    pub fn give_up(&self, start: Point) {
        let Some(held) = self.action.cx.tab.pointer.borrow_mut().held.take() else { return };
        let (session, press) = (self.session(), self.press_of(held.button));
        session.post(input::CancelDragging);
        drop(["mouseMoved", "mouseReleased"].map(|kind| send_button(session, kind, start, press)));
        session.post(input::SetInterceptDrags { enabled: false });
    }

    pub async fn turn_wheel(&self, point: Point, [dx, dy]: Point) -> Result<bool> {
        self.action.sending();
        let mut sent = self.send_step(point);
        let wheel = event("mouseWheel", point, self.keys);
        sent.push(self.session().send(input::DispatchMouseEvent { delta_x: Some(dx), delta_y: Some(dy), ..wheel }));
        delivered(self.action, sent).await
    }
}
