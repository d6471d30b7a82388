//! The Chrome DevTools Protocol, through `chrome.debugger`.

mod attachment;
mod errors;

use std::rc::Rc;

pub use attachment::{Attachment, Phase, Unanswered};
use base64::prelude::{BASE64_STANDARD, Engine};
pub use errors::{
    classify, document_gone, is_already_attached, is_document_gone, is_foreign_frame, tab_closed, tab_crashed,
};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::ports::{Chrome, Ports};
use tabroost_protocol::host_request::{HostRequest, Pipe, PipeCall};
use tabroost_protocol::wire::{HOST, Response};
use tabroost_protocol::{Problem, Result};

pub type TabId = i32;

/// A call that is already on its way. Dropping it only drops the answer.
pub type Sent = LocalBoxFuture<'static, Result<Value>>;

/// Calls an extension API, such as `tabs.create`, with a list of arguments.
pub fn call_chrome(chrome: &dyn Chrome, path: &str, args: Value) -> Sent {
    let parse = |json: String| serde_json::from_str(&json).map_err(Problem::internal);
    chrome
        .call(path, &args)
        .map(move |reply| reply.map_err(|text| errors::classify(&text)).and_then(parse))
        .boxed_local()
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

    pub fn send(&self, method: &str, params: Value) -> Sent {
        self.send_with(method, params, Unanswered::of(method))
    }

    pub fn send_with(&self, method: &str, params: Value, unanswered: Unanswered) -> Sent {
        let call = attachment::Call { session: self.id.clone(), method: method.to_owned(), params };
        self.attachment.send(call, unanswered)
    }

    /// Sends a command whose outcome nothing depends on.
    pub fn post(&self, method: &str, params: Value) {
        drop(self.send(method, params));
    }

    pub fn attach(&self) -> Sent {
        call_chrome(&*self.attachment.chrome, "debugger.attach", json!([{ "tabId": self.tab }, "1.3"]))
    }

    pub fn detach(&self) -> Sent {
        call_chrome(&*self.attachment.chrome, "debugger.detach", json!([{ "tabId": self.tab }]))
    }
}

#[derive(Clone)]
pub struct Event {
    pub session: Session,
    pub method: String,
    pub params: Value,
}

/// What was thrown, from the `exceptionDetails` of a result or an event.
pub fn exception_text(details: &Value) -> String {
    let exception = &details["exception"];
    match (exception["description"].as_str(), &exception["value"]) {
        (Some(description), _) => description.to_owned(),
        (None, Value::Null) => details.text("text").to_owned(),
        (None, Value::String(text)) => text.clone(),
        (None, value) => value.to_string(),
    }
}

/// The body in a field of a reply, which Chrome may have put in base64. `None` if it is not text.
pub fn body_text(reply: &Value, field: &str) -> Option<String> {
    match reply["base64Encoded"] == true {
        true => String::from_utf8(BASE64_STANDARD.decode(reply.text(field)).ok()?).ok(),
        false => Some(reply.text(field).to_owned()),
    }
}

/// Sends a call whose outcome nothing depends on through a launched browser's own DevTools pipe.
pub fn post_to_pipe(ports: &Ports, method: &str, params: Value) {
    let call = PipeCall { session: None, method: method.to_owned(), params };
    // No awaited request has this id.
    drop(ports.send(HOST, Response::HostRequest { id: 0, request: HostRequest::Pipe(Pipe::Call(call)) }));
}
