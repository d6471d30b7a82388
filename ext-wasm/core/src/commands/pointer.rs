use futures::FutureExt;
use tabroost_act::actionability::{ElementWait, Point, ReadyElement};
use tabroost_act::input::hand::{Hand, point_of, reach};
use tabroost_act::input::mouse;
use tabroost_act::input::mouse::Press;
use tabroost_act::locate;
use tabroost_act::locate::Purpose;
use tabroost_act::settle::Action;
use tabroost_page::scripts::{Reveal, ScrollBy};
use tabroost_protocol::commands::interaction::{Button, Click, DoubleClick, Hover, Scroll};
use tabroost_protocol::commands::shared::{At, Observe};
use tabroost_protocol::locator::Target;

use super::prelude::*;

pub(super) const XY: [&str; 2] = ["x", "y"];

fn pointed(name: &str, target: &Target, ReadyElement { page_point: [x, y], .. }: &ReadyElement) -> Value {
    json!({ "action": name, "selector": locate::as_selector(target), "x": x.round() as i64, "y": y.round() as i64 })
}

async fn click(cx: &TabCx, target: &Target, press: Press, name: &str, verb: &str, observe: Observe) -> Result<Output> {
    let action = Action::new(cx);
    tabroost_act::reveal::target(&action, target).await?;
    let settle = || action.settle().boxed_local();
    let (ready, settled) =
        mouse::click_then(&mut ElementWait::new(&action, target, Purpose::Use), press, &settle).await?;
    settled?.reply(format!("{verb} {}", ready.element.label), observe, pointed(name, target, &ready)).await
}

/// The point that stands in for an element, if one does.
pub(super) fn point_for(target: &Target, at: At) -> Result<Option<Point>> {
    if target.is_empty() { point_of(at, XY) } else { Ok(None) }
}

async fn click_point(
    cx: &TabCx,
    point @ [x, y]: Point,
    press: Press,
    name: &str,
    verb: &str,
    observe: Observe,
) -> Result<Output> {
    let action = Action::new(cx);
    action.intercept_file_chooser();
    let label = reach(&action, point, XY).await?.label;
    tabroost_act::trail::before_click(cx, point).await;
    mouse::click_at(&action, &cx.tab.session, point, press).await?;
    cx.tab.pointer.borrow_mut().at = Some(point);
    let result = json!({ "action": name, "x": x, "y": y });
    action.settle().await?.reply(format!("{verb} {label} at ({x}, {y})"), observe, result).await
}

impl Handle for Click {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let press = Press { button: self.button, count: 1, held: self.modifiers, hold_ms: self.hold_ms };
        let verb = if self.button == Button::Left {
            "clicked".to_owned()
        } else {
            format!("{}-clicked", self.button.as_str())
        };
        match point_for(&self.target, self.at)? {
            Some(point) => click_point(cx, point, press, "click", &verb, self.acting.observe).await,
            None => click(cx, &self.target, press, "click", &verb, self.acting.observe).await,
        }
    }
}

impl Handle for DoubleClick {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (press, name, verb) = (Press { count: 2, ..Press::default() }, "double_click", "double-clicked");
        match point_for(&self.target, self.at)? {
            Some(point) => click_point(cx, point, press, name, verb, self.acting.observe).await,
            None => click(cx, &self.target, press, name, verb, self.acting.observe).await,
        }
    }
}

impl Handle for Hover {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        if let Some(point @ [x, y]) = point_for(&self.target, self.at)? {
            let did = format!("hovered over {} at ({x}, {y})", reach(&action, point, XY).await?.label);
            Hand::new(&action, self.modifiers).glide(point, 1).await?;
            return action
                .settle()
                .await?
                .reply(did, self.acting.observe, json!({ "action": "hover", "x": x, "y": y }))
                .await;
        }
        let ready = mouse::hover(&mut ElementWait::new(&action, &self.target, Purpose::Use), self.modifiers).await?;
        let result = pointed("hover", &self.target, &ready);
        action.settle().await?.reply(format!("hovered over {}", ready.element.label), self.acting.observe, result).await
    }
}

impl Handle for Scroll {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (dx, dy, has_offset) = (self.delta_x, self.delta_y, self.delta_x != 0.0 || self.delta_y != 0.0);
        if !has_offset && self.target.is_empty() {
            return Err(Problem::invalid("deltaY", "is missing. Give an offset, or an element to bring into view."));
        }
        let action = Action::new(cx);
        action.page().await?;
        let element = if self.target.is_empty() {
            None
        } else {
            Some(ElementWait::new(&action, &self.target, Purpose::Use).element().await?)
        };
        let document = match &element {
            Some(element) => element.document.clone(),
            None => cx.document().await?,
        };
        action.sending();
        let did = match element {
            Some(element) if !has_offset => {
                if !element.visible {
                    return Err(tabroost_act::actionability::Obstacle::Hidden.problem(&element));
                }
                cx.tab.ask(&document, Reveal { id: element.id }).await?;
                format!("scrolled to {}", element.label)
            }
            element => {
                let end = cx
                    .tab
                    .ask(&document, ScrollBy { id: element.map(|element| element.id), dx, dy })
                    .await?
                    .unwrap_or_default();
                let verb = if end.moved { "scrolled to" } else { "could not scroll further than" };
                format!("{verb} {} of {} px", end.position, end.extent)
            }
        };
        let result =
            json!({ "action": "scroll", "selector": locate::as_selector(&self.target), "deltaX": dx, "deltaY": dy });
        action.settle().await?.reply(did, self.acting.observe, result).await
    }
}
