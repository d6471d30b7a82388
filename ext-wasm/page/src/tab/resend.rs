//! Keeps a reload, or a step in the history, from sending a form again. Chrome asks a person first, and not a debugger.

use tabroost_base::sync::Finally;
use tabroost_cdp::{fetch, network};
use tabroost_protocol::{Code, Problem, Result};

use super::Tab;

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
        self.state.borrow_mut().resend_guard.holders += 1;
        let _lift = Finally(|| {
            self.state.borrow_mut().resend_guard.holders -= 1;
            self.post_fetch();
            if is_likely {
                self.session.post(self.service_worker_bypass());
            }
        });
        // Chrome takes these in order, and the browser acts on them even if the page is stuck.
        self.post_fetch();
        if is_likely {
            self.session.post(network::SetBypassServiceWorker { bypass: true });
        }
        let result = work.await;
        if self.state().resend_guard.stopped == stopped { result } else { Err(resend_refusal()) }
    }

    pub(super) fn guards_against_resending(&self) -> bool {
        self.state().resend_guard.holders > 0
    }

    pub(super) fn stops_resending(&self, paused: &fetch::RequestPaused) -> bool {
        let mut state = self.state.borrow_mut();
        let stops = state.resend_guard.holders > 0
            && paused.resource_type == "Document"
            && paused.request.method == "POST"
            && state.frames.get(&paused.frame_id).is_some_and(|frame| frame.is_revisiting);
        state.resend_guard.stopped += usize::from(stops);
        stops
    }
}
