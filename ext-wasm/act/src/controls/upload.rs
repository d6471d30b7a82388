//! Controls whose value is files: an input, a button that opens the chooser or a script's picker, and a drop zone.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{Either, select};
use serde::Deserialize;
use tabroost_cdp::dom;
use tabroost_cdp::runtime::CallArgument;
use tabroost_page::page_functions;
use tabroost_page::scripts::{ElementHandle, Object, Touch, object_argument};
use tabroost_page::tab::Document;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{Kind, inspect};
use super::written::rejected;
use crate::actionability::{ElementWait, Needs, Obstacle};
use crate::giving::drop::{self, Spot};
use crate::giving::{Offer, Uploads};
use crate::input::mouse;
use crate::input::mouse::Press;
use crate::locate::Element;
use crate::settle::Action;

/// How long Chrome may take to list a folder for an input.
const LISTING_MS: f64 = 5000.0;
/// How long a chooser may come after the work that a click was seen to start.
const LATE_MS: f64 = 300.0;

/// What an input or a picker asks for.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct FilesWanted {
    takes_several: bool,
    takes_folder: bool,
}

page_functions! {
    Collector;
    /// Begins to wait for the input's next files.
    "watchInput" => WatchInput { input: ElementHandle } -> FilesWanted;
    /// Whether that input has got them, within `ms`.
    "gotFiles" => GotFiles { ms: f64 } -> bool;
    /// For where Chrome will not read the files itself.
    "attachFiles" => AttachFiles { input: ElementHandle, uploads: Uploads } -> ();
}

page_functions! {
    Main("picker");
    /// Stands in for `showOpenFilePicker` and `showDirectoryPicker`, for a few seconds at most.
    "standIn" => StandInForPicker {} -> ();
    /// What the page has asked of them, if anything.
    "asked" => PickerAsked {} -> Option<FilesWanted>;
    /// Gives the page its answer, and its own functions back. Null cancels.
    "answer" => AnswerPicker { uploads: Option<Uploads> } -> ();
}

impl FilesWanted {
    fn check(self, uploads: &Uploads, element: &Element) -> Result<()> {
        let complaint = match (self.takes_folder, uploads.has_folder(), uploads.0.len()) {
            (true, true, 1) | (false, false, 1) => return Ok(()),
            (false, false, _) if self.takes_several => return Ok(()),
            (true, ..) => format!("must be one folder, as {} takes nothing else.", element.label),
            (false, true, _) => format!("has a folder, and {} takes only files. Name those.", element.label),
            _ => format!("must have one file, as {} takes no more.", element.label),
        };
        Err(Problem::invalid("files", complaint))
    }
}

/// Returns the element that was named, and whether the files were dropped on it.
pub async fn upload(wait: &mut ElementWait<'_>, uploads: &Uploads) -> Result<(Element, bool)> {
    let action = wait.action();
    let element = wait.element().await?;
    let field = inspect(action, &element).await?;
    if field.kind == Kind::File {
        if field.disabled {
            return Err(Obstacle::Disabled.problem(&element));
        }
        let input = element.document.object(Object::Field(element.id), Default::default()).await?;
        fill_input(action, &element, &element.document, object_argument(input), uploads).await?;
    } else if !choose(wait, &element, uploads).boxed_local().await? {
        let ready = wait.ready(Needs::Hover).await?;
        let spot = Spot { document: &ready.element.document, page_point: ready.page_point, point: ready.own_point };
        if !drop::on(action, spot, &Offer { files: uploads.clone(), ..Offer::default() }).boxed_local().await? {
            let advice = "Name the file input, the button that opens it, or the drop zone.";
            let message =
                format!("{} was clicked, but opened no file chooser, and takes no drop. {advice}", element.label);
            return Err(Problem::new(Code::NotActionable, message));
        }
        return Ok((element, true));
    }
    Ok((element, false))
}

/// Clicks the element, and answers the chooser or the picker that this opens. `false` if it opens neither.
async fn choose(wait: &mut ElementWait<'_>, element: &Element, uploads: &Uploads) -> Result<bool> {
    let action = wait.action();
    let (tab, document, since) = (&action.cx.tab, &element.document, action.cx.now());
    wait.ready(Needs::Hover).await?;
    tab.ask(document, StandInForPicker {}).await?;
    let opened = tab.changed.until(|| tab.state().file_chooser.clone().filter(|(at, _)| *at >= since)).boxed_local();
    mouse::click(wait, Press::default()).await?;
    let (chooser, wanted) = match select(opened, action.settle().boxed_local()).await {
        Either::Left((chooser, _)) => (Some(chooser), None),
        Either::Right((settled, opened)) => match tab.answer_if_staying(tab.ask(document, PickerAsked {})).await? {
            Some(Some(wanted)) => (None, Some(wanted)),
            _ => settled.map(drop).and(Ok((tab.ports.within(LATE_MS, opened).await, None)))?,
        },
    };
    let picked = match wanted {
        Some(wanted) => {
            async {
                wanted.check(uploads, element)?;
                Uploads::read(action.cx, &uploads.paths(), true).await.map(Some)
            }
            .await
        }
        None => Ok(None),
    };
    action.sending();
    document.post(Touch {});
    let answer = AnswerPicker { uploads: picked.clone().unwrap_or_default() };
    tab.answer_if_staying(tab.ask(document, answer)).await?;
    let Some((_, chooser)) = chooser else { return Ok(picked?.is_some()) };
    let node = chooser.backend_node_id.ok_or_else(|| {
        let message =
            format!("{} opened a picker that only the person can answer. Use request_handover.", element.label);
        Problem::new(Code::NotActionable, message)
    })?;
    let document = tab.document_in(&chooser.frame_id).await?.unwrap_or(document.clone());
    action.cx.check_frame(&document.frame)?;
    fill_input(action, element, &document, document.resolve(node).await?, uploads).await.map(|()| true)
}

async fn fill_input(
    action: &Action<'_>,
    element: &Element,
    document: &Rc<Document>,
    input: CallArgument,
    uploads: &Uploads,
) -> Result<()> {
    let tab = &action.cx.tab;
    tab.ask(document, WatchInput { input: ElementHandle(input.clone()) }).await?.check(uploads, element)?;
    action.sending();
    document.post(Touch {});
    let named = dom::SetFileInputFiles { object_id: input.object_id.clone(), files: uploads.paths() };
    match tab.answer_if_staying(document.session().send(named)).await {
        // Unless the person has let the extension read local files, the bytes have to travel.
        Err(problem) if problem.code == Code::Unsupported => {
            let uploads = uploads.with_contents(action.cx).await?;
            tab.answer_if_staying(document.call(AttachFiles { input: ElementHandle(input), uploads })).await?;
        }
        named => _ = named?,
    }
    match tab.answer_if_staying(document.call(GotFiles { ms: LISTING_MS })).await? {
        Some(false) => Err(rejected(element, "its input got no file")),
        _ => Ok(()),
    }
}
