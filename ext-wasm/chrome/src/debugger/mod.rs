//! The Chrome DevTools Protocol, through `chrome.debugger`.

mod attachment;
mod call;
mod errors;

use std::rc::Rc;

pub use attachment::{Attachment, Phase, Unanswered};
use base64::prelude::{BASE64_STANDARD, Engine};
pub use call::{RawCall, Reply, Sent};
pub use errors::{
    classify, document_gone, is_already_attached, is_document_gone, is_foreign_frame, tab_closed, tab_crashed,
};
use futures::FutureExt;
use serde_json::{Value, json};
use tabroost_base::ports::{Chrome, Ports};
use tabroost_cdp::{Method, runtime};
use tabroost_protocol::host_request::{HostRequest, Pipe, PipeCall};
use tabroost_protocol::wire::{HOST, Response};

pub type TabId = i32;

/// Calls an extension API, such as `tabs.create`, with a list of arguments.
pub fn call_chrome(chrome: &dyn Chrome, path: &str, args: Value) -> Sent<Value> {
    Sent::from_json(chrome.call(path, &args).map(|reply| reply.map_err(|text| errors::classify(&text))).boxed_local())
}

/// A tab's own session, or that of a frame in another process.
#[derive(Clone)]
pub struct Session {
    attachment: Rc<Attachment>,
    pub tab: TabId,
    /// `None` for the tab's own.
    pub id: Option<String>,
}

impl Session {
    /// Its calls fail if the debugger is not attached.
    pub fn of_tab(chrome: Rc<dyn Chrome>, tab: TabId) -> Self {
        Self { attachment: Rc::new(Attachment::new(chrome, tab, Phase::Closed)), tab, id: None }
    }

    /// Its calls wait out a cut, so its owner has to reopen or close the attachment after each.
    pub fn lasting(chrome: Rc<dyn Chrome>, tab: TabId) -> Self {
        Self { attachment: Rc::new(Attachment::new(chrome, tab, Phase::Open)), tab, id: None }
    }

    pub fn attachment(&self) -> &Attachment {
        &self.attachment
    }

    /// Another session of the same tab.
    pub fn sibling(&self, id: Option<String>) -> Self {
        Self { id, ..self.clone() }
    }

    pub fn send<M: Method>(&self, call: M) -> Sent<M::Reply> {
        Sent::from_json(self.send_raw(RawCall::of(call)).into_json())
    }

    /// As [`Self::send`], for a call whose method does not tell whether it may be repeated.
    pub fn send_with<M: Method>(&self, call: M, unanswered: Unanswered) -> Sent<M::Reply> {
        Sent::from_json(self.attachment.send(self.id.clone(), RawCall::of(call), unanswered))
    }

    pub fn send_raw(&self, call: RawCall) -> Sent<Value> {
        let unanswered = Unanswered::of(&call.method);
        Sent::from_json(self.attachment.send(self.id.clone(), call, unanswered))
    }

    /// Sends a command whose outcome nothing depends on.
    pub fn post(&self, call: impl Method) {
        drop(self.send(call));
    }

    pub fn attach(&self) -> Sent<Value> {
        call_chrome(&*self.attachment.chrome, "debugger.attach", json!([{ "tabId": self.tab }, "1.3"]))
    }

    pub fn detach(&self) -> Sent<Value> {
        call_chrome(&*self.attachment.chrome, "debugger.detach", json!([{ "tabId": self.tab }]))
    }
}

/// What was thrown, from the `exceptionDetails` of a result or an event.
pub fn exception_text(details: &runtime::ExceptionDetails) -> String {
    match details.exception.as_ref().map(|exception| (&exception.description, &exception.value)) {
        Some((Some(description), _)) => description.clone(),
        None | Some((None, None | Some(Value::Null))) => details.text.clone(),
        Some((None, Some(Value::String(text)))) => text.clone(),
        Some((None, Some(value))) => value.to_string(),
    }
}

/// The body in a reply, which Chrome may have put in base64. `None` if it is not text.
pub fn body_text(body: String, is_base64: bool) -> Option<String> {
    if is_base64 { String::from_utf8(BASE64_STANDARD.decode(body).ok()?).ok() } else { Some(body) }
}

/// Sends a call whose outcome nothing depends on through a launched browser's own DevTools pipe.
pub fn post_to_pipe(ports: &Ports, call: impl Method) {
    let RawCall { method, params } = RawCall::of(call);
    let call = PipeCall { session: None, method, params };
    // No awaited request has this id.
    drop(ports.send(HOST, Response::HostRequest { id: 0, request: HostRequest::Pipe(Pipe::Call(call)) }));
}
