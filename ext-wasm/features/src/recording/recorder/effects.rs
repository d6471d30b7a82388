//! What a step changed on the page.

use std::rc::Rc;

use tabroost_chrome::debugger::TabId;
use tabroost_page::snapshot::Item;
use tabroost_page::tab::{ReadOptions, Tab};

use super::ActiveRecording;
use crate::recording::run::Part;
use crate::steps::wording::{self, Notice};

/// Longer than this, a page is taken to hang.
const READ_MS: f64 = 5000.0;

/// Credits `step` with what is new since the last look. `is_whole` says that the items include those of frames.
fn look(
    live: &ActiveRecording,
    tab: TabId,
    step: Option<usize>,
    items: &[Rc<Item>],
    notices: Vec<Notice>,
    is_whole: bool,
) {
    let mut said = live.watch(tab, |watch| std::mem::take(&mut watch.said));
    match step.filter(|_| said.has_looked()) {
        Some(step) => live.edit_step(step, |step| said.look(Some(step), items, notices, is_whole)),
        None => said.look(None, items, notices, is_whole),
    }
    live.watch(tab, |watch| watch.said = said);
}

/// The page as a step found it. Whatever the step before has brought up is there, however late a read of it comes.
pub(super) fn note_before_step(live: &ActiveRecording, tab: TabId, items: &[Rc<Item>], notices: Vec<Notice>) {
    look(live, tab, live.last_step_in(tab), items, notices, false);
}

/// Reads the page, and credits `step` with the texts that are new since the last read.
pub(super) async fn note_changes(live: &ActiveRecording, tab: &Tab, step: Option<usize>) {
    let read = live.env.ports.within(READ_MS, tab.answer_if_staying(tab.read(ReadOptions::default()))).await;
    let Some(Ok(Some(page))) = read else { return };
    let notices = wording::notices(tab, &page.documents).await;
    if !live.is_recording() {
        return;
    }
    let (visit, title) = (live.visit_of(tab.id), live.secrets.borrow().text(page.title()));
    if let Some(known) = live.run.borrow_mut().visits.get_mut(visit).filter(|known| known.title != title) {
        known.title = title;
        live.touch(Part::Visit(visit));
    }
    // The page may already show what a later step did, whose own look gives it the credit.
    let is_first = live.watch(tab.id, |watch| !watch.said.has_looked());
    if step == live.last_step_in(tab.id) || is_first {
        look(live, tab.id, step, &page.root.children, notices, true);
        live.want_picture(tab.id);
    }
}
