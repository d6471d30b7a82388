//! The one owner of the `Fetch` domain. Whatever wants a say in a tab's requests adds its patterns to `fetch_params` and
//! its decision to `on_request_paused`, which answers every request at once.

use std::rc::Rc;

use serde::Deserialize;
use tabroost_cdp::fetch;
use tabroost_cdp::fetch::{RequestPattern, RequestPaused};
use tabroost_chrome::debugger::{RawCall, Sent, Session};
use tabroost_protocol::Result;

use super::Tab;
use super::empty_page::EmptyPage;
use super::intercept::{FetchAction, Rules};

/// Says whether a request may go on. It sees scripts' requests and documents, and those again when their headers are in.
pub type Gate = Box<dyn Fn(&RequestPaused) -> bool>;

pub(super) fn by_address(glob: String) -> RequestPattern {
    RequestPattern { url_pattern: Some(glob), ..RequestPattern::default() }
}

pub(super) fn by_kind(kind: &str) -> RequestPattern {
    RequestPattern { resource_type: Some(kind.to_owned()), ..RequestPattern::default() }
}

fn failing(request_id: &str, reason: &str) -> fetch::FailRequest {
    fetch::FailRequest { request_id: request_id.to_owned(), error_reason: reason.to_owned() }
}

/// A request whose event cannot be read must neither hang nor pass the site rules unchecked.
pub(super) fn fail_unreadable(session: &Session, json: &str) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Paused {
        request_id: String,
    }
    if let Ok(Paused { request_id }) = serde_json::from_str(json) {
        session.post(failing(&request_id, "Failed"));
    }
}

impl Tab {
    /// `None` if nothing is to be paused.
    fn fetch_params(&self) -> Option<fetch::Enable> {
        let mut patterns: Vec<_> = self.overrides().rules.globs().map(by_address).collect();
        patterns.extend(self.site_rule_patterns());
        if self.gate.borrow().is_some() {
            let document_at =
                |stage: &str| RequestPattern { request_stage: Some(stage.to_owned()), ..by_kind("Document") };
            patterns.extend([document_at("Request"), document_at("Response"), by_kind("XHR")]);
        }
        if self.write_gate.borrow().is_some() {
            patterns.extend([by_kind("Document"), by_kind("XHR")]);
        }
        patterns.extend(self.empty_page.borrow().iter().flat_map(|_| EmptyPage::patterns()));
        patterns.extend(self.guards_against_resending().then(|| by_kind("Document")));
        let handle_auth_requests = self.login.borrow().is_some().then_some(true);
        patterns.extend(handle_auth_requests.map(|_| by_kind("Document")));
        (!patterns.is_empty()).then_some(fetch::Enable { patterns: Some(patterns), handle_auth_requests })
    }

    pub async fn set_rules(&self, rules: Rules) -> Result<()> {
        self.change(|overrides| overrides.rules = rules);
        self.update_fetch().await
    }

    /// Has a navigation to the page's address show it.
    pub async fn serve(&self, page: EmptyPage) -> Result<()> {
        self.empty_page.replace(Some(page));
        self.update_fetch().await
    }

    /// Has `gate` see each document and each script's request before it leaves, until [`Self::open_write_gate`].
    pub async fn close_write_gate(&self, gate: Gate) -> Result<()> {
        if self.write_gate.replace(Some(gate)).is_none() {
            self.update_fetch().await?;
        }
        Ok(())
    }

    pub fn open_write_gate(&self) {
        if self.write_gate.take().is_some() {
            let call = self.fetch_call();
            self.sessions().iter().for_each(|session| drop(session.send_raw(call.clone())));
        }
    }

    fn fetch_call(&self) -> RawCall {
        self.fetch_params().map_or_else(|| RawCall::of(fetch::Disable), RawCall::of)
    }

    pub(super) fn post_fetch(&self) {
        drop(self.session.send_raw(self.fetch_call()));
    }

    pub(super) async fn update_fetch(&self) -> Result<()> {
        let call = self.fetch_call();
        self.session.send_raw(call.clone()).await?;
        self.in_frames(&call).await;
        Ok(())
    }

    /// Turning the domain off first lets go of any request that a stopped worker left paused.
    pub(super) fn resume_fetch(&self, session: &Session) -> Option<Sent> {
        let params = self.fetch_params()?;
        session.post(fetch::Disable);
        Some(session.send(params))
    }

    pub(super) fn on_request_paused(self: &Rc<Self>, session: &Session, paused: &RequestPaused) {
        let is_document = paused.resource_type == "Document";
        if self.stops(paused)
            || self.stops_resending(paused)
            || [&self.gate, &self.write_gate]
                .iter()
                .any(|gate| gate.borrow().as_ref().is_some_and(|admits| !admits(paused)))
        {
            // An aborted navigation leaves the page as it is.
            let reason = if is_document { "Aborted" } else { "BlockedByClient" };
            return session.post(failing(&paused.request_id, reason));
        }
        let answer = match self.empty_page.borrow().as_ref().and_then(|page| page.answer(paused)) {
            Some(call) => FetchAction { call, rule: None },
            None => self.overrides.borrow_mut().rules.answer(paused),
        };
        let failure = failing(&paused.request_id, "Failed");
        let (tab, session, sent) = (self.clone(), session.clone(), session.send_raw(answer.call));
        self.ports.spawn(async move {
            // An answer that Chrome refuses leaves the request paused.
            if let Err(refusal) = sent.await
                && session.send(failure).await.is_ok()
            {
                tab.overrides.borrow_mut().rules.note_refusal(answer.rule, &refusal);
            }
        });
    }
}
