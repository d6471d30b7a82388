//! Several calls to the collector in one message, as each message costs about half a millisecond.

use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::sync::Boxed;
use tabroost_cdp::runtime::CallArgument;
use tabroost_protocol::{Problem, Result};

use super::Document;
use crate::scripts::value_argument;

/// JSON that is on its way.
pub(super) type Answer = Boxed<'static, Result<String>>;

/// Starts the line of a call that threw.
const THROWN: char = '!';

pub(super) struct Batch {
    /// Each is a method's name, and then its arguments.
    calls: Vec<Value>,
    sent: oneshot::Sender<Answer>,
    /// One line for each call.
    answers: Shared<Boxed<'static, Result<Rc<str>>>>,
}

impl Batch {
    fn new() -> Self {
        let (sent, answer) = oneshot::channel::<Answer>();
        let answers = async { Ok(answer.await.map_err(Problem::internal)?.await?.into()) };
        Self { calls: Vec::new(), sent, answers: answers.boxed_local().shared() }
    }

    pub(super) fn add(&mut self, call: Vec<CallArgument>) -> Answer {
        let at = self.calls.len();
        self.calls.push(call.into_iter().map(|argument| argument.value).collect());
        let own = move |answers: Result<Rc<str>>| match answers?.split('\n').nth(at).unwrap_or_default() {
            line if line.starts_with(THROWN) => {
                Err(Problem::internal(format!("Our script failed in the page: {line}")))
            }
            line => Ok(line.to_owned()),
        };
        self.answers.clone().map(own).boxed_local()
    }
}

impl Document {
    /// Sends as one the calls to this collector that `work` makes before it first waits. They run in their order, and are
    /// answered together. Any other call that it makes meanwhile goes ahead of them.
    pub fn together<'a, T: 'a>(&'a self, work: impl Future<Output = T> + 'a) -> Boxed<'a, T> {
        Box::pin(self.together_boxed(Box::pin(work)))
    }

    async fn together_boxed<T>(&self, mut work: Boxed<'_, T>) -> T {
        self.batch.borrow_mut().get_or_insert_with(Batch::new);
        let first = futures::future::poll_immediate(&mut work).await;
        self.send_batch();
        match first {
            Some(done) => done,
            None => work.await,
        }
    }

    /// Sends as one the calls to this collector from now until the running task waits.
    pub fn gather(self: &Rc<Self>, ports: &Ports) {
        self.batch.borrow_mut().get_or_insert_with(Batch::new);
        let document = self.clone();
        ports.spawn(async move { document.send_batch() });
    }

    pub(super) fn send_batch(&self) {
        if let Some(Batch { calls, sent, .. }) = self.batch.take().filter(|batch| !batch.calls.is_empty()) {
            drop(sent.send(self.call_for_text("tabroost.callAll", vec![value_argument(json!(calls))])));
        }
    }
}
