use futures::FutureExt;
use tabroost_act::actionability::{ElementWait, Point, ReadyElement};
use tabroost_act::input::mouse;
use tabroost_act::input::mouse::Press;
use tabroost_act::locate;
use tabroost_act::locate::{AtPoint, Element, Purpose};
use tabroost_act::settle::Action;
use tabroost_page::scripts::{Reveal, ScrollBy};
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::commands::interaction::{Button, Click, DoubleClick, Drag, Hover, Scroll};
use tabroost_protocol::commands::shared::Observe;
use tabroost_protocol::locator::{Locator, Target};

use super::prelude::*;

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

/// Moves the pointer to a point, and says what is there.
async fn reach(action: &Action<'_>, point @ [x, y]: Point) -> Result<String> {
    let top = &action.page().await?.documents[0];
    action.cx.check_all_frames(Access::Full)?;
    let found = action.cx.tab.ask(top, AtPoint { x, y }).await?;
    let outside = || {
        Problem::invalid(
            "x",
            format!("and `y` name a point outside the viewport: ({x}, {y}). Scroll first, or use a ref."),
        )
    };
    let label = Element::around(top, &found.ok_or_else(outside)?).label;
    mouse::wake(action, top, point).await?;
    Ok(label)
}

/// The point that stands in for an element, if one does.
fn point_for(target: &Target, x: Option<f64>, y: Option<f64>) -> Result<Option<Point>> {
    match (target.is_empty(), x, y) {
        (true, Some(_), None) => Err(Problem::invalid("y", "is required with `x`.")),
        (true, None, Some(_)) => Err(Problem::invalid("x", "is required with `y`.")),
        (true, Some(x), Some(y)) => Ok(Some([x, y])),
        _ => Ok(None),
    }
}

async fn click_point(cx: &TabCx, point @ [x, y]: Point, press: Press, verb: &str, observe: Observe) -> Result<Output> {
    let action = Action::new(cx);
    action.intercept_file_chooser();
    let label = reach(&action, point).await?;
    mouse::click_at(&action, &cx.tab.session, point, press).await?;
    action
        .settle()
        .await?
        .reply(format!("{verb} {label} at ({x}, {y})"), observe, json!({ "action": "click", "x": x, "y": y }))
        .await
}

impl Handle for Click {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let press = Press { button: self.button, count: 1, held: self.modifiers };
        let verb = if self.button == Button::Left {
            "clicked".to_owned()
        } else {
            format!("{}-clicked", self.button.as_str())
        };
        match point_for(&self.target, self.x, self.y)? {
            Some(point) => click_point(cx, point, press, &verb, self.acting.observe).await,
            None => click(cx, &self.target, press, "click", &verb, self.acting.observe).await,
        }
    }
}

impl Handle for DoubleClick {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        click(
            cx,
            &self.target,
            Press { count: 2, ..Press::default() },
            "double_click",
            "double-clicked",
            self.acting.observe,
        )
        .await
    }
}

impl Handle for Hover {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        if let Some(point @ [x, y]) = point_for(&self.target, self.x, self.y)? {
            let did = format!("hovered over {} at ({x}, {y})", reach(&action, point).await?);
            mouse::move_to(&action, point, self.modifiers).await?;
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

impl Handle for Drag {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let end = |field: &str, r#ref, selector, text| {
            let target = Target { locator: Locator { r#ref, selector, ..Locator::default() }, text };
            let advice = "is missing. Name the source with refFrom, from or textFrom, and the destination with refTo, to or textTo.";
            if target.is_empty() { Err(Problem::invalid(field, advice)) } else { Ok(target) }
        };
        let (from, to) = (
            end("refFrom", self.ref_from, self.from, self.text_from)?,
            end("refTo", self.ref_to, self.to, self.text_to)?,
        );
        let action = Action::new(cx);
        let wait = |target| ElementWait::new(&action, target, Purpose::Use);
        let (source, destination) = mouse::drag(&mut wait(&from), &mut wait(&to), self.steps).await?;
        let did = format!("dragged {} to {}", source.element.label, destination.element.label);
        let result = json!({ "action": "drag", "from": locate::as_selector(&from), "to": locate::as_selector(&to), "steps": self.steps });
        action.settle().await?.reply(did, self.acting.observe, result).await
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
