//! What the person does to a recording while it runs: pause it, undo steps, and add some by pointing.

use std::rc::Rc;

use futures::future::join_all;
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::BreakStep;

use super::ActiveRecording;
use crate::recording::run::{Part, Step};

const ANSWER_MS: f64 = 1000.0;

impl ActiveRecording {
    pub(super) fn is_paused(&self) -> bool {
        self.run.borrow().head.is_paused
    }

    /// What is done next is a step of its own, even if it goes on typing in the same field.
    pub async fn break_step(&self) {
        let documents = self.tabs().into_iter().flat_map(|tab| tab.open_documents());
        self.env.ports.within(ANSWER_MS, join_all(documents.map(|document| document.call(BreakStep {})))).await;
    }

    pub async fn set_paused(&self, is_paused: bool) {
        self.break_step().await;
        self.run.borrow_mut().head.is_paused = is_paused;
        // The head is stored with any part.
        self.touch(Part::Visit(0));
        self.tabs().iter().flat_map(|tab| tab.open_documents()).for_each(|document| document.post(self.starter()));
    }

    pub fn leave_out_from(&self, first: usize) {
        let count = self.run.borrow().steps.len();
        (first..count).for_each(|index| self.edit_step(index, |step| step.is_left_out = true));
    }

    pub async fn add_pointed(self: &Rc<Self>, tab: TabId, step: Step) {
        self.break_step().await;
        self.add_step(tab, step);
        self.want_picture(tab);
    }

    /// For those that were typed before the recording began.
    pub fn learn_secrets(&self, values: &[String]) {
        for value in values {
            self.secrets.borrow_mut().learn_typed(value, "");
            self.typed.borrow_mut().push((String::new(), value.clone()));
        }
    }

    pub fn knows_secret_in(&self, text: &str) -> bool {
        self.secrets.borrow().has_certain_in(text)
    }

    /// Until anything about the recording may have changed.
    pub async fn next_change(&self) {
        self.changed.next().await;
    }
}
