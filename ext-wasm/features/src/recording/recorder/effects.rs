//! What a step changed on the page.

use tabroost_page::tab::{ReadOptions, Tab};

use super::ActiveRecording;
use crate::recording::run::Part;
use crate::steps::wording;

const MOST_TEXTS: usize = 8;
/// Longer than this, a page is taken to hang.
const READ_MS: f64 = 5000.0;

/// Reads the page, and credits `step` with the texts that are new since the last read.
pub(super) async fn note_changes(live: &ActiveRecording, tab: &Tab, step: Option<usize>) {
    let read = live.env.ports.within(READ_MS, tab.answer_if_staying(tab.read(ReadOptions::default()))).await;
    let Some(Ok(Some(page))) = read.filter(|_| live.is_recording()) else { return };
    let (visit, title) = (live.visit_of(tab.id), live.secrets.borrow().text(page.title()));
    if let Some(known) = live.run.borrow_mut().visits.get_mut(visit).filter(|known| known.title != title) {
        known.title = title;
        live.touch(Part::Visit(visit));
    }
    // The page may already show what a later step did, which then gets the credit for both.
    if step.is_some() && step != live.last_step_in(tab.id) {
        return;
    }
    let before = live.watch(tab.id, |watch| watch.page.replace(page.root.clone()));
    let Some((step, before)) = step.zip(before) else { return };
    let fresh = wording::fresh(&before, &page.root);
    // A new document is the doing of the step that asked for it.
    let is_unrelated = before.key != page.root.key && live.run.borrow().steps[step].effects.requests.is_empty();
    if fresh.is_empty() || is_unrelated {
        return;
    }
    live.edit_step(step, |step| {
        for said in fresh {
            let texts = if said.announced { &mut step.effects.announced } else { &mut step.effects.shown };
            if texts.len() < MOST_TEXTS && !texts.contains(&said.text) {
                texts.push(said.text);
            }
        }
    });
}
