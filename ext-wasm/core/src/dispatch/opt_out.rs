//! A page can ask agents to stay out, by a meta tag. Leaving it is always allowed.

use futures::future::try_join;
use tabroost_base::output::Output;
use tabroost_call::context::TabCx;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::scripts::OptsOut;
use tabroost_page::tab::{Document, opted_out};
use tabroost_protocol::commands::interaction::{GoBack, GoForward, Navigate, Reload};
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::{Command, Effect, OnDialog, Result};

const WAYS_OUT: [&str; 4] = [Navigate::SPEC.name, GoBack::SPEC.name, GoForward::SPEC.name, Reload::SPEC.name];
/// The most frequent reads. Their first calls answer at once, so the question can go along with those.
const GLANCES: [&str; 2] = [Snapshot::NAME, TakeScreenshot::NAME];

/// Runs `work` unless the page opts out, and withholds its result if it leads to a page that does.
pub async fn respect(cx: &TabCx, work: impl Future<Output = Result<Output>>) -> Result<Output> {
    // A page cannot be asked while a dialog blocks it.
    let is_exempt = WAYS_OUT.contains(&cx.spec.name) || cx.spec.on_dialog == OnDialog::Run;
    // An action begins by reading the page, which asks the top document.
    let asks_itself = cx.spec.family == Navigate::SPEC.family && cx.view.frame.borrow().is_none();
    let output = match cx.spec.effect {
        _ if is_exempt => work.await?,
        Effect::Input if asks_itself => work.await?,
        // A read does no harm until its result is handed over, so it need not wait for the answer.
        Effect::Read => match (cx.tab.known_top(), try_join(check(cx), work)) {
            (Some(top), both) if GLANCES.contains(&cx.spec.name) => top.together(both).await?.1,
            (_, both) => both.await?.1,
        },
        _ => {
            check(cx).await?;
            work.await?
        }
    };
    match cx.tab.known_top().is_some_and(|top| top.facts.borrow().opt_out) {
        true => Err(opted_out(&format!("{} ran, but the page that is now shown", cx.spec.name))),
        false => Ok(output),
    }
}

async fn check(cx: &TabCx) -> Result<()> {
    loop {
        let top = cx.tab.top_document().await?;
        let frame = cx.view.frame.borrow().as_ref().and_then(|frame| cx.tab.known_document(frame));
        let in_frame = async { if let Some(frame) = &frame { ask(cx, frame).await } else { Ok(()) } };
        match try_join(ask(cx, &top), in_frame).await {
            Err(problem) if is_document_gone(&problem) => cx.tab.next_event(50.0).await,
            answer => return answer.map(drop),
        }
    }
}

async fn ask(cx: &TabCx, document: &Document) -> Result<()> {
    let opts_out = cx.tab.ask(document, OptsOut {}).await?;
    document.facts.borrow_mut().opt_out = opts_out;
    if opts_out { Err(opted_out("This page")) } else { Ok(()) }
}
