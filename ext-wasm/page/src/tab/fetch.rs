//! The one owner of the `Fetch` domain. Whatever wants a say in a tab's requests adds its patterns to `fetch_params` and
//! its decision to `on_request_paused`, which answers every request at once.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_protocol::Result;

use super::Tab;
use super::intercept::Rules;

/// Says whether a request may go on. It sees scripts' requests and documents, and those again when their headers are in.
pub type Gate = Box<dyn Fn(&Value) -> bool>;

impl Tab {
    /// `None` if nothing is to be paused.
    fn fetch_params(&self) -> Option<Value> {
        let mut patterns: Vec<_> = self.overrides().rules.globs().map(|glob| json!({ "urlPattern": glob })).collect();
        patterns.extend(self.site_rule_patterns());
        if self.gate.borrow().is_some() {
            patterns.extend(
                ["Request", "Response"].map(|stage| json!({ "resourceType": "Document", "requestStage": stage })),
            );
            patterns.push(json!({ "resourceType": "XHR" }));
        }
        patterns.extend(self.guards_against_resending().then(|| json!({ "resourceType": "Document" })));
        (!patterns.is_empty()).then(|| json!({ "patterns": patterns }))
    }

    pub async fn set_rules(&self, rules: Rules) -> Result<()> {
        self.change(|overrides| overrides.rules = rules);
        self.update_fetch().await
    }

    fn fetch_call(&self) -> (&'static str, Value) {
        self.fetch_params().map_or(("Fetch.disable", json!({})), |params| ("Fetch.enable", params))
    }

    pub(super) fn post_fetch(&self) {
        let (method, params) = self.fetch_call();
        self.session.post(method, params);
    }

    pub(super) async fn update_fetch(&self) -> Result<()> {
        let (method, params) = self.fetch_call();
        self.session.send(method, params.clone()).await?;
        self.in_frames(method, &params).await;
        Ok(())
    }

    /// Turning the domain off first lets go of any request that a stopped worker left paused.
    pub(super) fn resume_fetch(&self, session: &Session) -> Option<Sent> {
        let params = self.fetch_params()?;
        session.post("Fetch.disable", json!({}));
        Some(session.send("Fetch.enable", params))
    }

    pub(super) fn on_request_paused(self: &Rc<Self>, session: &Session, paused: &Value) {
        let is_document = paused["resourceType"] == "Document";
        if self.stops(paused)
            || self.stops_resending(paused)
            || self.gate.borrow().as_ref().is_some_and(|admits| !admits(paused))
        {
            // An aborted navigation leaves the page as it is.
            let reason = if is_document { "Aborted" } else { "BlockedByClient" };
            return session
                .post("Fetch.failRequest", json!({ "requestId": paused["requestId"], "errorReason": reason }));
        }
        let mut answer = self.overrides.borrow_mut().rules.answer(&paused["request"]);
        answer.params["requestId"] = paused["requestId"].clone();
        let failure = json!({ "requestId": paused["requestId"], "errorReason": "Failed" });
        let (tab, session, sent) = (self.clone(), session.clone(), session.send(answer.method, answer.params));
        self.ports.spawn(async move {
            // An answer that Chrome refuses leaves the request paused.
            if let Err(refusal) = sent.await
                && session.send("Fetch.failRequest", failure).await.is_ok()
            {
                tab.overrides.borrow_mut().rules.note_refusal(answer.rule, &refusal);
            }
        });
    }
}
