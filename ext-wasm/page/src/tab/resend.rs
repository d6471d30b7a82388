//! Keeps a reload, or a step in the history, from sending a form again. Chrome asks a person first, and not a debugger.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::sync::Finally;
use tabroost_protocol::{Code, Problem, Result};

use super::{SKIP_SERVICE_WORKERS, Tab};

#[derive(Default)]
pub(super) struct ResendGuard {
    holders: usize,
    stopped: usize,
}

pub fn resend_refusal() -> Problem {
    let cause = "That page is the answer to a form, and loading it again would send the form again. Nothing was sent.";
    let advice =
        "Open its address with browser_navigate, or, to repeat what the form did, call browser_reload with resend.";
    Problem::new(Code::NotActionable, format!("{cause} {advice}"))
}

impl Tab {
    /// Whether the top document was asked for with POST. `None` if it came before we did.
    pub fn was_posted(&self) -> Option<bool> {
        self.load_of(&*self.known_top()?, |request| request.method == "POST")
    }

    /// Runs `work`, and fails if it would have sent a form again. Only the request itself tells: a page can rewrite its
    /// entry in the history. `is_likely` also shuts out a service worker, which would get the request unseen.
    pub async fn without_resending<T>(&self, is_likely: bool, work: impl Future<Output = Result<T>>) -> Result<T> {
        let stopped = self.state().resend_guard.stopped;
        let bypass = |is_on| self.session.send(SKIP_SERVICE_WORKERS, json!({ "bypass": is_on }));
        self.state.borrow_mut().resend_guard.holders += 1;
        let _lift = Finally(|| {
            self.state.borrow_mut().resend_guard.holders -= 1;
            self.post_fetch();
            if is_likely {
                drop(bypass(self.must_skip_service_workers() || self.setting(SKIP_SERVICE_WORKERS)["bypass"] == true));
            }
        });
        // Chrome takes these in order, and the browser acts on them even if the page is stuck.
        self.post_fetch();
        if is_likely {
            drop(bypass(true));
        }
        let result = work.await;
        if self.state().resend_guard.stopped == stopped { result } else { Err(resend_refusal()) }
    }

    pub(super) fn guards_against_resending(&self) -> bool {
        self.state().resend_guard.holders > 0
    }

    pub(super) fn stops_resending(&self, paused: &Value) -> bool {
        let mut state = self.state.borrow_mut();
        let stops = state.resend_guard.holders > 0
            && paused["resourceType"] == "Document"
            && paused["request"]["method"] == "POST"
            && state.frames.get(paused.text("frameId")).is_some_and(|frame| frame.is_revisiting);
        state.resend_guard.stopped += usize::from(stops);
        stops
    }
}
