//! What the capture says of how a tab's documents came, and of what they are still fetching.

use tabroost_base::json::Fields;

use super::{Document, Frame, Tab};
use crate::capture::network::Request;

impl Tab {
    fn load_in<T>(&self, frame: &Frame, read: impl FnOnce(&Request) -> T) -> Option<T> {
        self.capture.borrow().requests.iter().rfind(|request| request.request_id == frame.loader).map(read)
    }

    /// Reads the request that brought a document, if it is among those captured.
    pub fn load_of<T>(&self, document: &Document, read: impl FnOnce(&Request) -> T) -> Option<T> {
        self.load_in(self.state().frames.get(&document.frame)?, read)
    }

    /// Why Chrome's error page stands in for the top document, if no server has answered.
    pub fn load_error(&self) -> Option<String> {
        let state = self.state();
        let top = state.frames.top().filter(|top| top.unreachable.is_some())?;
        self.load_in(top, |request| request.error.clone().filter(|_| request.status() == 0))?
    }

    /// The HTTP status of the latest answer to the top frame, even one that left its document in place.
    pub fn document_status(&self) -> Option<u32> {
        let top = self.state().frames.top()?.id.clone();
        let is_page = |request: &&Request| request.kind == "Document" && request.frame == top;
        self.capture.borrow().requests.iter().rfind(is_page).map(Request::status).filter(|status| *status > 0)
    }

    /// From when on requests and logs are the top document's. We may hear of it only after it has begun to run.
    pub fn shown_since(&self) -> f64 {
        let state = self.state();
        let Some(top) = state.frames.top() else { return 0.0 };
        let answered_at = |load: &Request| {
            let timing = load.response().and_then(|response| response.timing).unwrap_or_default();
            load.stamp.at + timing.number("receiveHeadersEnd")
        };
        self.load_in(top, answered_at)
            .filter(|_| !top.is_restored)
            .map_or(top.committed_at, |at| at.min(top.committed_at))
    }

    /// How many of the current page's requests are in flight, and when one last began or ended. Streams never end, so
    /// they do not count.
    pub fn network_activity(&self) -> (usize, f64) {
        let (shown_since, capture, state) = (self.shown_since(), self.capture.borrow(), self.state());
        let began = |frame: &Frame| if frame.parent.is_none() { shown_since } else { frame.committed_at };
        let is_current = |request: &&Request| {
            let frame = state.frames.get(&request.frame);
            request.kind != "EventSource"
                && frame.is_some_and(|frame| request.stamp.at >= began(frame) || request.kind == "Document")
        };
        let current = || capture.requests.iter().filter(is_current);
        let last_active = current().map(|request| request.ended_at().unwrap_or(request.stamp.at)).fold(0.0, f64::max);
        (current().filter(|request| request.is_pending()).count(), last_active)
    }
}
