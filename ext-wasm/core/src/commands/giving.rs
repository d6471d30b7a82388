use tabroost_act::actionability::{ElementWait, Needs};
use tabroost_act::giving::drop::{self, Spot};
use tabroost_act::giving::{Offer, paste};
use tabroost_act::input::hand::reach;
use tabroost_act::input::keyboard;
use tabroost_act::locate::{Purpose, field_first};
use tabroost_act::settle::Action;
use tabroost_act::{controls, selection};
use tabroost_base::text::{counted, quoted};
use tabroost_protocol::commands::gestures::{DropOn, GetClipboard, Paste, SelectText};
use tabroost_protocol::locator::Target;

use super::pointer::{XY, point_for};
use super::prelude::*;

fn not_taken(place: &str, what: &str) -> Problem {
    Problem::new(Code::Rejected, format!("{place} did not take the {what}. Take a snapshot, and name another element."))
}

impl Handle for DropOn {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (target, action) = (Target::from(self.field), Action::new(cx));
        let (element, page_point, point) = match point_for(&target, self.at)? {
            Some(point) => (reach(&action, point, XY).await?, point, point),
            None => {
                let ready = ElementWait::new(&action, &target, Purpose::Use).ready(Needs::Hover).await?;
                (ready.element, ready.page_point, ready.own_point)
            }
        };
        let offer = Offer::of(cx, &element.document, self.cargo).await?;
        if !drop::on(&action, Spot { document: &element.document, page_point, point }, &offer).await? {
            return Err(not_taken(&element.label, "drop"));
        }
        let did = format!("dropped {} on {}", offer.describe(), element.label);
        action.settle().await?.reply(did, self.acting.observe, json!({ "action": "drop" })).await
    }
}

impl Handle for Paste {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (target, action) = (Target::from(self.field), Action::new(cx));
        let page = action.page().await?;
        let element = if target.is_empty() {
            keyboard::focused(cx, &page).await?
        } else {
            let purpose = field_first(cx, &page, &target).await;
            Some(ElementWait::new(&action, &target, purpose).ready(Needs::Keyboard).await?.element)
        };
        let document = keyboard::receiver(cx, &page, element.as_ref())?;
        let offer = Offer::of(cx, document, self.cargo).await?;
        if let Some(element) = element.as_ref().filter(|_| !target.is_empty()) {
            paste::focus(&action, &target, element).await?;
        }
        let place = element.as_ref().map_or("The page", |element| &element.label);
        if !paste::into(&action, document, &offer).await? {
            return Err(not_taken(place, "paste"));
        }
        let settled = action.settle().await?;
        let mut did = format!("pasted {} into {}", offer.describe(), element.as_ref().map_or("the page", |_| place));
        if let Some((element, text)) = element.as_ref().zip(offer.text.as_ref())
            && let Some(note) = controls::lacks(&action, element, text).await?
        {
            if !settled.has_new_content() {
                return Err(controls::rejected(element, &note));
            }
            did += &format!("; {note}");
        }
        settled.reply(did, self.acting.observe, json!({ "action": "paste" })).await
    }
}

impl Handle for SelectText {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (target, action) = (Target::from(self.field), Action::new(cx));
        let (place, length) = selection::select(&action, &target, self.text.as_deref(), self.index).await?;
        let what = self.text.map_or_else(|| counted(length, "character"), |text| quoted(&text, 60));
        let result = json!({ "action": "select_text", "length": length });
        action.settle().await?.reply(format!("selected {what} in {place}"), self.acting.observe, result).await
    }
}

impl Handle for GetClipboard {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let none = || Problem::new(Code::NotFound, "No action of yours has copied text in this tab. Click Copy first.");
        Ok(Output::json(json!({ "text": cx.view.copied.borrow().clone().ok_or_else(none)? })))
    }
}
