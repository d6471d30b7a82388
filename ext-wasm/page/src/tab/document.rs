//! One document in one frame, and the ways to run our scripts in it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures::FutureExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tabroost_base::sync::Queue;
use tabroost_cdp::dom;
use tabroost_cdp::runtime::{CallArgument, CallFunctionOn, CallFunctionOnReply, RemoteObject};
use tabroost_chrome::debugger::{Sent, Session, Unanswered, document_gone, exception_text, is_document_gone};
use tabroost_protocol::{Code, Problem, Result};

use super::Tab;
use super::batch::{Answer, Batch};
use super::read::Facts;
use crate::scripts::{InCollector, Object, PageFunction, Script, WaitForChange, object_argument, value_argument};
use crate::snapshot::Mirror;

/// Chrome keeps a world, with the collector that is in it, for as long as its page lives: across our updates too. So a
/// change in how the collector is called needs a new name.
pub const WORLD_NAME: &str = "tabroost-6";

thread_local! {
    static TICKETS: Cell<u32> = const { Cell::new(0) };
}

/// A JavaScript world in one document.
#[derive(Clone)]
pub struct Context {
    pub session: Session,
    /// Means nothing once the frame has moved to another process, unlike `unique_id`.
    pub id: i64,
    pub unique_id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    /// Ours: it shares the DOM, and the page can neither see nor patch it.
    Isolated,
    /// The page's own, for what needs its globals.
    Main,
}

impl Context {
    /// `options` holds the call's other parameters.
    fn call(
        &self,
        function: &str,
        arguments: Vec<CallArgument>,
        options: CallFunctionOn,
        unanswered: Unanswered,
    ) -> Sent<CallFunctionOnReply> {
        let call = CallFunctionOn {
            function_declaration: function.to_owned(),
            unique_context_id: Some(self.unique_id.clone()),
            arguments: Some(arguments),
            ..options
        };
        self.session.send_with(call, unanswered)
    }
}

fn as_operation(name: &str, arguments: Vec<CallArgument>) -> Vec<CallArgument> {
    vec![value_argument(name.into()), value_argument(arguments.into_iter().map(|argument| argument.value).collect())]
}

fn awaited_by_value() -> CallFunctionOn {
    CallFunctionOn { await_promise: Some(true), return_by_value: Some(true), ..CallFunctionOn::default() }
}

/// The result of a call that did not throw.
fn returned(reply: CallFunctionOnReply) -> Result<RemoteObject> {
    match &reply.exception_details {
        Some(details) => Err(Problem::internal(format!("Our script failed in the page: {}", exception_text(details)))),
        None => Ok(reply.result),
    }
}

fn returned_text(reply: Result<CallFunctionOnReply>) -> Result<String> {
    match returned(reply?)?.value {
        Some(Value::String(text)) => Ok(text),
        _ => Ok(String::new()),
    }
}

/// The collector answers in JSON.
fn parsed<T: DeserializeOwned>(answer: Result<String>) -> Result<T> {
    serde_json::from_str(&answer?).map_err(Problem::internal)
}

pub struct Document {
    pub frame: String,
    /// The isolated world, in which the collector runs.
    pub context: Context,
    pub serial: u32,
    /// Tells our calls from those of an earlier run of the worker.
    known_since: f64,
    pub mirror: RefCell<Mirror>,
    /// As of the last read.
    pub facts: RefCell<Facts>,
    /// The ordinals of refs that end with the next read. An element that is still there gets another.
    pub retiring: RefCell<Vec<u32>>,
    pub(super) reading: Queue,
    /// Calls that are about to go out together.
    pub(super) batch: RefCell<Option<Batch>>,
    /// The action for which the tracker was last armed.
    pub(super) armed_for: Cell<u32>,
    /// The frames and listening nodes that the collector has been told of.
    pub(super) known_frames: RefCell<HashSet<String>>,
    pub(super) known_listeners: RefCell<HashSet<i64>>,
    /// Object ids of the page's own globals, by name.
    pub(super) globals: RefCell<HashMap<&'static str, String>>,
}

impl Document {
    pub(super) fn new(frame: String, context: Context, serial: u32, known_since: f64) -> Self {
        let (facts, retiring, reading, armed_for, known_frames, known_listeners, globals) = Default::default();
        let mirror = RefCell::new(Mirror::new(serial));
        Self {
            frame,
            context,
            serial,
            known_since,
            mirror,
            facts,
            retiring,
            reading,
            batch: RefCell::default(),
            armed_for,
            known_frames,
            known_listeners,
            globals,
        }
    }

    pub fn session(&self) -> &Session {
        &self.context.session
    }

    /// Calls a method of the collector. The call is sent at once.
    pub fn call<F: InCollector>(&self, function: F) -> impl Future<Output = Result<F::Reply>> + use<F> {
        self.send(F::NAME, function.arguments()).map(parsed)
    }

    fn send(&self, method: &str, mut arguments: Vec<CallArgument>) -> Answer {
        arguments.insert(0, value_argument(method.into()));
        // An object's handle cannot be a part of a list.
        if arguments.iter().all(|argument| argument.object_id.is_none())
            && let Some(batch) = &mut *self.batch.borrow_mut()
        {
            return batch.add(arguments);
        }
        self.call_for_text("tabroost.call", arguments)
    }

    pub(super) fn call_for_text(&self, function: &str, arguments: Vec<CallArgument>) -> Answer {
        self.call_once(function, arguments).map(returned_text).boxed_local()
    }

    /// The collector knows a call that is sent again by its ticket, and answers it as it did the first time.
    fn call_once(&self, function: &str, mut arguments: Vec<CallArgument>) -> Sent<CallFunctionOnReply> {
        self.send_batch();
        let ticket = format!("{}:{}", self.known_since, TICKETS.replace(TICKETS.get().wrapping_add(1)));
        arguments.insert(0, value_argument(ticket.into()));
        let function = format!("(ticket, ...args) => tabroost.once(ticket, () => {function}(...args))");
        self.context.call(&function, arguments, awaited_by_value(), Unanswered::SendAgain)
    }

    /// Calls a method of the collector whose answer nobody needs.
    pub fn post<F: InCollector>(&self, function: F) {
        drop(self.send(F::NAME, function.arguments()));
    }

    pub async fn object(&self, object: Object, options: CallFunctionOn) -> Result<RemoteObject> {
        let (method, id, unanswered) = match object {
            Object::Element(id) => ("element", Some(id), Unanswered::SendAgain),
            Object::Field(id) => ("field", Some(id), Unanswered::SendAgain),
            Object::Hosts => ("hosts", None, Unanswered::SendAgain),
            Object::HostsAfterRead => ("hostsAfterRead", None, Unanswered::SendAgain),
            Object::Kept(number) => ("takeKept", Some(number), Unanswered::Fail),
        };
        let function = "(method, id) => tabroost[method](id)";
        let arguments = vec![value_argument(method.into()), value_argument(id.into())];
        returned(self.context.call(function, arguments, options, unanswered).await?)
    }

    /// The node with this backend id, as an argument in our world.
    pub fn resolve(&self, backend_id: i64) -> impl Future<Output = Result<CallArgument>> + use<> {
        let sent = self.session().send(dom::ResolveNode {
            backend_node_id: Some(backend_id),
            execution_context_id: Some(self.context.id),
            object_group: Some(WORLD_NAME.to_owned()),
        });
        async move { Ok(object_argument(sent.await?.object)) }
    }
}

impl Tab {
    pub fn known_document(&self, frame: &str) -> Option<Rc<Document>> {
        self.state().documents.iter().find(|document| document.frame == frame).cloned()
    }

    pub fn known_top(&self) -> Option<Rc<Document>> {
        self.known_document(&self.state().frames.top()?.id)
    }

    /// Those of every frame that the site rules let be read, in sight or not.
    pub fn open_documents(&self) -> Vec<Rc<Document>> {
        let state = self.state();
        let open = state.frames.iter().filter(|frame| self.access_in(&frame.id).0.may_read());
        open.filter_map(|frame| self.known_document(&frame.id)).collect()
    }

    pub async fn top_document(&self) -> Result<Rc<Document>> {
        self.answer(async { Ok(self.changed.until(|| self.known_top()).await) }).await
    }

    /// `None` if there is no such frame.
    pub async fn document_in(&self, frame: &str) -> Result<Option<Rc<Document>>> {
        if let (access, url) = self.access_in(frame)
            && !access.may_read()
        {
            return Err(access.refusal(&url));
        }
        let current = || match self.state().frames.get(frame) {
            Some(_) => self.known_document(frame).map(Some),
            None => Some(None),
        };
        self.answer(async { Ok(self.changed.until(current).await) }).await
    }

    pub fn parent_of(&self, document: &Document) -> Option<Rc<Document>> {
        self.known_document(self.state().frames.get(&document.frame)?.parent.as_deref()?)
    }

    pub fn main_context(&self, frame: &str) -> Option<Context> {
        self.state().main_contexts.get(frame).cloned()
    }

    pub fn context_of(&self, document: &Document, world: World) -> Result<Context> {
        match world {
            World::Isolated => Ok(document.context.clone()),
            World::Main => self.main_context(&document.frame).ok_or_else(document_gone),
        }
    }

    /// Calls a function of one of our scripts, unless the page cannot answer.
    pub async fn ask<F: PageFunction>(&self, document: &Document, function: F) -> Result<F::Reply> {
        let (name, arguments) = (F::NAME, function.arguments());
        let (world, script, export, arguments) = match F::SCRIPT {
            Script::Collector => return parsed(self.answer(document.send(name, arguments)).await),
            Script::Isolated(script) => (World::Isolated, script, name, arguments),
            Script::Main(script) => (World::Main, script, name, arguments),
            Script::Operations(script) => (World::Isolated, script, "operate", as_operation(name, arguments)),
        };
        serde_json::from_value(self.run_script(document, world, script, export, arguments).await?)
            .map_err(Problem::internal)
    }

    /// Until the top document mutates, for at most `ms`: styles and frames change unannounced.
    pub async fn next_change(&self, ms: f64) -> Result<()> {
        let top = self.top_document().await?;
        match self.ask(&top, WaitForChange { ms }).await {
            Err(problem) if is_document_gone(&problem) => Ok(()),
            waited => waited,
        }
    }

    /// Calls an export of `page/<script>/main.ts`, and awaits its result.
    async fn run_script(
        &self,
        document: &Document,
        world: World,
        script: &str,
        export: &str,
        arguments: Vec<CallArgument>,
    ) -> Result<Value> {
        let function = format!("({}).{export}", self.script(script).await?);
        let sent = match world {
            World::Isolated => document.call_once(&function, arguments),
            World::Main => {
                let function = format!("(...args) => {function}(...args)");
                self.context_of(document, world)?.call(&function, arguments, awaited_by_value(), Unanswered::Fail)
            }
        };
        let reply = self.answer(sent).await?;
        match &reply.exception_details {
            Some(details) if world == World::Main => {
                Err(Problem::new(Code::ScriptError, format!("The page threw: {}", exception_text(details))))
            }
            _ => Ok(returned(reply)?.value.unwrap_or_default()),
        }
    }
}
