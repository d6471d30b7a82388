//! A drop from outside the browser.

use std::cell::Cell;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::sync::Finally;
use tabroost_page::page_functions;
use tabroost_page::scripts::Touch;
use tabroost_page::tab::Document;
use tabroost_protocol::{Code, Result};

use super::Offer;
use crate::actionability::Point;
use crate::input::hand::Hand;
use crate::input::pause;
use crate::settle::Action;

/// Copy, link and move: the page chooses.
const ANY_OPERATION: u32 = 1 | 2 | 16;

/// What a page has done with a drag or a paste since it was watched.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Reception {
    /// What is under the pointer would take a drop.
    pub accepts: bool,
    /// The page read what it was given, or left that to a field.
    pub took: bool,
}

page_functions! {
    Main("reception");
    /// Watches for a few seconds at most.
    "watch" => pub(super) WatchReception {} -> ();
    "report" => pub(super) ReportReception { is_over: bool } -> Reception;
}

page_functions! {
    Collector;
    /// Fires an untrusted drag event at a point, for where Chrome will not read the files itself.
    "fireDrag" => FireDrag { kind: String, point: Point, offer: Offer } -> ();
}

/// A place to drop on.
pub struct Spot<'a> {
    pub document: &'a Rc<Document>,
    /// In the tab's viewport.
    pub page_point: Point,
    /// In the document's own viewport.
    pub point: Point,
}

fn drag_data(offer: &Offer) -> Value {
    let items = [("text/plain", &offer.text), ("text/html", &offer.html)];
    let items = items.iter().filter_map(|(kind, data)| Some(json!({ "mimeType": kind, "data": data.as_ref()? })));
    let mut data = json!({ "items": items.collect::<Value>(), "dragOperationsMask": ANY_OPERATION });
    if !offer.files.0.is_empty() {
        data["files"] = offer.files.paths().into();
    }
    data
}

/// Whether the page took it. Nothing is dropped where the page does not accept it, as Chrome would open the file.
pub async fn on(action: &Action<'_>, Spot { document, page_point, point }: Spot<'_>, offer: &Offer) -> Result<bool> {
    let (tab, hand, data) = (&action.cx.tab, Hand::new(action, Default::default()), drag_data(offer));
    tab.ask(document, WatchReception {}).await?;
    action.sending();
    document.post(Touch {});
    let with_contents = match tab.answer(hand.send_drag("dragEnter", page_point, &data)).await {
        Err(problem) if problem.code == Code::Unsupported => {
            Some(Offer { files: offer.files.with_contents(action.cx).await?, ..offer.clone() })
        }
        entered => entered.map(|_| None)?,
    };
    let send = async |kind: &str| -> Result<()> {
        match &with_contents {
            Some(offer) => {
                let event = FireDrag { kind: kind.to_owned(), point, offer: offer.clone() };
                tab.answer_if_staying(document.call(event)).await.map(drop)
            }
            None => tab.answer_if_staying(hand.send_drag(kind, page_point, &data)).await.map(drop),
        }
    };
    let is_over_page = Cell::new(with_contents.is_none());
    let _leave = Finally(|| {
        if is_over_page.get() {
            drop(hand.send_drag("dragCancel", page_point, &data));
        }
    });
    // Many pages cover themselves with the real drop zone once a drag has entered.
    for _ in 0..2 {
        send("dragOver").await?;
        pause(action, document).await?;
    }
    send("dragOver").await?;
    let accepts = tab.ask(document, ReportReception { is_over: false }).await?.accepts;
    send(if accepts { "drop" } else { "dragCancel" }).await?;
    is_over_page.set(false);
    let seen = tab.answer_if_staying(tab.ask(document, ReportReception { is_over: true })).await?;
    Ok(accepts && seen.is_none_or(|seen| seen.took))
}
