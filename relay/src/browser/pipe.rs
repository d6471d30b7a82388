//! A launched browser's DevTools pipe, shared by the supervisor and the extension.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tabroost_protocol::host_request::{Artifact, Contents, Pipe, PipeCall, SavedFile, Spooled};
use tabroost_protocol::{Code, Problem, Result};
use tokio::sync::oneshot;

use crate::artifacts;

const EVENTS_KEPT: usize = 200;
const HEAD_CHARS: usize = 8192;
const MAX_HELD_BYTES: usize = 40 << 20;

pub struct DevtoolsPipe {
    commands: Mutex<PipeWriter>,
    /// `None` once the browser has gone.
    state: Mutex<Option<State>>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    calls: HashMap<u64, (oneshot::Sender<Value>, Option<EventRecording>)>,
    /// The browser's own, not those of sessions.
    events: VecDeque<Value>,
}

/// A text that arrives in events, on its way to a file.
struct EventRecording {
    session: Option<String>,
    event: String,
    field: String,
    file: Box<Artifact>,
    head: String,
    hold_after: String,
    /// What may be the start of `hold_after`, and once that has come, all that follows it.
    held: String,
    is_holding: bool,
    /// `None` until the first event.
    saved: Result<Option<SavedFile>>,
}

impl EventRecording {
    fn wants(&self, event: &Value) -> bool {
        event["method"] == self.event && event["sessionId"].as_str() == self.session.as_deref()
    }

    fn write(&mut self, event: &Value) {
        let text = event["params"][&self.field].as_str().unwrap_or_default();
        self.head.extend(text.chars().take(HEAD_CHARS.saturating_sub(self.head.len())));
        self.held.push_str(text);
        if self.held.len() > MAX_HELD_BYTES {
            self.held.clear();
            let message = "The heap holds over 40 MB of text, which is too much to check for secrets. Use DevTools.";
            self.saved = Err(Problem::new(Code::LimitExceeded, message));
        }
        if self.saved.is_ok() && !self.is_holding {
            let end = self.held.find(&self.hold_after).map(|at| at + self.hold_after.len());
            self.is_holding = end.is_some();
            let unsure = self.held.floor_char_boundary(self.held.len().saturating_sub(self.hold_after.len()));
            let text = self.held.drain(..end.unwrap_or(unsure)).collect();
            self.saved = artifacts::save(Artifact { contents: Contents::Text(text), ..(*self.file).clone() }).map(Some);
            self.file.append = true;
        }
    }

    fn add_to(self, reply: &mut Value) {
        match self.saved {
            Ok(file) => reply["file"] = json!(Spooled { file, head: self.head, held: self.held }),
            Err(problem) => reply["problem"] = json!(problem),
        }
    }
}

impl DevtoolsPipe {
    /// Reads on a thread, because Windows cannot poll an anonymous pipe.
    pub fn open(commands: PipeWriter, output: PipeReader) -> Arc<Self> {
        let pipe = Arc::new(Self { commands: commands.into(), state: Some(State::default()).into() });
        let reader = pipe.clone();
        std::thread::spawn(move || {
            let messages = BufReader::new(output).split(0).map_while(Result::ok);
            for message in messages.filter_map(|json| serde_json::from_slice(&json).ok()) {
                if let Some(state) = reader.state.lock().unwrap().as_mut() {
                    state.receive(message);
                }
            }
            reader.state.lock().unwrap().take();
        });
        pipe
    }

    /// `None` if the browser has gone.
    pub async fn call(&self, method: &str, params: Value) -> Option<Value> {
        self.send(PipeCall { session: None, method: method.to_owned(), params }, None)?.await.ok()
    }

    pub async fn serve(&self, request: Pipe) -> Result<Value> {
        let gone = || Problem::new(Code::Disconnected, "The browser is closing. Start it again.");
        let sent = match request {
            Pipe::Call(call) => self.send(call, None),
            Pipe::Spool { call, event, field, hold_after, file } => {
                let (session, head, saved) = (call.session.clone(), String::new(), Ok(None));
                self.send(
                    call,
                    Some(EventRecording {
                        session,
                        event,
                        field,
                        file,
                        head,
                        hold_after,
                        held: String::new(),
                        is_holding: false,
                        saved,
                    }),
                )
            }
            Pipe::Events(method) => {
                // The extension may hear of a thing before the pipe has carried its event. A reply comes after that.
                self.call("Browser.getVersion", json!({})).await;
                let state = self.state.lock().unwrap();
                let events = state.iter().flat_map(|state| &state.events).filter(|event| event["method"] == method);
                return Ok(events.map(|event| event["params"].clone()).collect());
            }
        };
        let reply = sent.ok_or_else(gone)?.await.map_err(|_| gone())?;
        serde_json::from_value(reply["problem"].clone()).map_or(Ok(reply), Err)
    }

    fn send(&self, call: PipeCall, recording: Option<EventRecording>) -> Option<oneshot::Receiver<Value>> {
        let (sender, reply) = oneshot::channel();
        let id = self.state.lock().unwrap().as_mut().map(|state| {
            state.last_id += 1;
            state.calls.insert(state.last_id, (sender, recording));
            state.last_id
        })?;
        let mut message = json!({ "id": id, "method": call.method, "params": call.params });
        if let Some(session) = call.session {
            message["sessionId"] = session.into();
        }
        self.commands.lock().unwrap().write_all(format!("{message}\0").as_bytes()).ok()?;
        Some(reply)
    }
}

impl State {
    fn receive(&mut self, mut message: Value) {
        if let Some((sender, recording)) = message["id"].as_u64().and_then(|id| self.calls.remove(&id)) {
            recording.into_iter().for_each(|recording| recording.add_to(&mut message));
            let _ = sender.send(message);
        } else if let Some(recording) =
            self.calls.values_mut().flat_map(|(_, recording)| recording).find(|recording| recording.wants(&message))
        {
            recording.write(&message);
        } else if message.get("sessionId").is_none() {
            self.events.truncate(EVENTS_KEPT);
            self.events.push_front(message);
        }
    }
}
