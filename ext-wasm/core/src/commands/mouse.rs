use tabroost_act::actionability::{ElementWait, Needs, Point};
use tabroost_act::input::drag::{self, Dragged, Place};
use tabroost_act::input::hand::{Hand, point_of, reach};
use tabroost_act::input::mouse::wake;
use tabroost_act::locate;
use tabroost_act::locate::Purpose;
use tabroost_act::settle::Action;
use tabroost_page::scripts::{AwaitScroll, ReadViewport};
use tabroost_protocol::commands::gestures::{MouseDown, MouseMove, MouseUp, MouseWheel};
use tabroost_protocol::commands::interaction::Drag;
use tabroost_protocol::commands::shared::{At, Observe};
use tabroost_protocol::locator::{Locator, Target};

use super::pointer::{XY, point_for};
use super::prelude::*;

struct Aimed {
    point: Point,
    label: String,
}

/// The element or the point that a call names, or else `otherwise`.
async fn aim(action: &Action<'_>, target: &Target, at: At, otherwise: Option<Point>) -> Result<Aimed> {
    if !target.is_empty() {
        let ready = ElementWait::new(action, target, Purpose::Use).ready(Needs::Hover).await?;
        wake(action, &ready.element.document, ready.point).await?;
        return Ok(Aimed { point: ready.page_point, label: ready.element.label });
    }
    let missing = || Problem::invalid("x", "is missing. Give x and y, or name an element.");
    let point = point_for(target, at)?.or(otherwise).ok_or_else(missing)?;
    Ok(Aimed { point, label: reach(action, point, XY).await?.label })
}

async fn reply(action: &Action<'_>, name: &str, did: &str, aimed: Aimed, observe: Observe) -> Result<Output> {
    let [x, y] = aimed.point.map(f64::round);
    let result = json!({ "action": name, "x": x, "y": y });
    action.settle().await?.reply(format!("{did} {} at ({x}, {y})", aimed.label), observe, result).await
}

impl Handle for MouseMove {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        let aimed = aim(&action, &self.target, self.at, None).await?;
        Hand::new(&action, self.modifiers).glide(aimed.point, self.steps).await?;
        reply(&action, "mouse_move", "moved the pointer to", aimed, self.acting.observe).await
    }
}

impl Handle for MouseDown {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        let hand = Hand::new(&action, self.modifiers);
        let aimed = aim(&action, &self.target, self.at, hand.position()).await?;
        hand.down(aimed.point, self.button).await?;
        let did = format!("holding the {} button on", self.button.as_str());
        reply(&action, "mouse_down", &did, aimed, self.acting.observe).await
    }
}

impl Handle for MouseUp {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        action.intercept_file_chooser();
        let hand = Hand::new(&action, self.modifiers);
        hand.check_is_down()?;
        let aimed = aim(&action, &self.target, self.at, hand.position()).await?;
        if hand.position() != Some(aimed.point) {
            hand.glide(aimed.point, 5).await?;
        }
        hand.up().await?;
        reply(&action, "mouse_up", "released the button on", aimed, self.acting.observe).await
    }
}

impl Handle for MouseWheel {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if self.delta_x == 0.0 && self.delta_y == 0.0 {
            return Err(Problem::invalid("deltaY", "is missing. Give deltaY or deltaX."));
        }
        let action = Action::new(cx);
        let (hand, top) = (Hand::new(&action, self.modifiers), action.page().await?.documents[0].clone());
        let view = cx.tab.ask(&top, ReadViewport {}).await?;
        let usual = hand.position().unwrap_or([view.width / 2.0, view.height / 2.0]);
        let aimed = aim(&action, &self.target, self.at, Some(usual)).await?;
        hand.turn_wheel(aimed.point, [self.delta_x, self.delta_y]).await?;
        cx.tab.answer_if_staying(top.call(AwaitScroll {})).await?;
        reply(&action, "mouse_wheel", "turned the wheel over", aimed, self.acting.observe).await
    }
}

impl Handle for Drag {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let named = |r#ref, selector, text| Target { locator: Locator { r#ref, selector, ..Locator::default() }, text };
        let (from, to) = (named(self.ref_from, self.from, self.text_from), named(self.ref_to, self.to, self.text_to));
        let action = Action::new(cx);
        let element = |target| {
            (!Target::is_empty(target)).then(|| Place::Element(ElementWait::new(&action, target, Purpose::Use)))
        };
        let start = point_of(At { x: self.from_x, y: self.from_y }, ["fromX", "fromY"])?.map(Place::Point);
        let start = element(&from).or(start).ok_or_else(|| {
            Problem::invalid("refFrom", "is missing. Name the source with refFrom, from, textFrom, or fromX and fromY.")
        })?;
        let offset = self.delta_x.or(self.delta_y).map(|_| [self.delta_x, self.delta_y].map(Option::unwrap_or_default));
        let point = point_of(At { x: self.to_x, y: self.to_y }, ["toX", "toY"])?;
        let mut ends = [element(&to), point.map(Place::Point), offset.map(Place::Offset)].into_iter().flatten();
        let (Some(end), None) = (ends.next(), ends.next()) else {
            let advice = "Name one destination with refTo, to, textTo, toX and toY, or deltaX and deltaY.";
            return Err(Problem::invalid("refTo", format!("is missing, or given beside another. {advice}")));
        };

        let Dragged { from: source, to: destination, was_refused } =
            drag::drag(&action, start, end, self.steps, self.modifiers).await?;
        let settled = action.settle().await?;
        let mut did = format!("dragged {source} to {destination}");
        if was_refused {
            did += ", which did not accept the drop";
            if !settled.has_new_content() {
                return Err(Problem::new(Code::Rejected, format!("{did}. Take a snapshot, and drag it elsewhere.")));
            }
        }
        let (from, to) = (locate::as_selector(&from), locate::as_selector(&to));
        settled
            .reply(did, self.acting.observe, json!({ "action": "drag", "from": from, "to": to, "steps": self.steps }))
            .await
    }
}
