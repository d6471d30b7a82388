//! One connection from a client to a host, and the calls that are open on it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tabroost_protocol::wire::{About, Call, Format, Hello, Reply, Request, Response, Welcome};
use tabroost_protocol::{Code, Problem, Result};
use tokio::sync::{mpsc, watch};

use crate::frame::{self, Frame, FrameSender};
use crate::limits::check_capacity;
use crate::services::{Log, Services};
use crate::socket::Stream;

const WELCOME_WAIT: Duration = Duration::from_secs(10);

pub struct Connection {
    pub welcome: Welcome,
    sender: FrameSender,
    services: Arc<dyn Services>,
    calls: Mutex<Calls>,
    closed: watch::Sender<bool>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    /// The connection closes after the last of them.
    close_when_empty: bool,
    open: HashMap<u64, mpsc::UnboundedSender<CallUpdate>>,
}

pub enum CallUpdate {
    Progress { message: String, percent: Option<f64> },
    Done(Result<Reply>),
}

/// Dropping it before it is done cancels the call.
pub struct OpenCall {
    id: u64,
    connection: Arc<Connection>,
    updates: mpsc::UnboundedReceiver<CallUpdate>,
}

impl Connection {
    /// `None` if the host goes away first.
    pub async fn open(
        mut stream: Stream,
        hello: &Hello,
        services: Arc<dyn Services>,
        log: &'static dyn Log,
    ) -> Result<Option<Arc<Self>>> {
        stream.sender.send(&Request::Hello(hello.clone()));
        let answer = tokio::time::timeout(WELCOME_WAIT, frame::read_as(&mut stream.reader)).await.map_err(|_| {
            let message = "The native host runs, but the extension does not answer. Reload it at chrome://extensions.";
            Problem::new(Code::NotConnected, message).with("link", "extension")
        })?;
        let Ok(Response::Welcome(welcome)) = answer else { return Ok(None) };

        log.note(format_args!("connected to extension {}, build {}", welcome.version, welcome.build));
        let Stream { mut reader, sender } = stream;
        let connection =
            Arc::new(Self { welcome, sender, services, calls: Mutex::default(), closed: watch::Sender::new(false) });
        let receiver = connection.clone();
        tokio::spawn(async move {
            let receiving = async {
                while let Ok(json) = frame::read(&mut reader).await {
                    receiver.receive(&json);
                }
                log.note(format_args!("the browser's host has gone"));
            };
            tokio::select! {
                () = receiving => receiver.close(),
                () = receiver.closed() => {}
            }
            receiver.calls.lock().unwrap().open.clear();
        });
        Ok(Some(connection))
    }

    pub fn resend_hello(&self, hello: &Hello) {
        self.sender.send(&Request::Hello(hello.clone()));
    }

    pub fn refresh(&self) {
        self.sender.send(&Request::Refresh);
    }

    /// The socket closes once nobody holds the connection.
    pub fn close(&self) {
        self.closed.send_replace(true);
    }

    pub fn send_about(&self, about: &About) {
        self.sender.send(&Request::About(about.clone()));
    }

    /// Closes once the open calls have been answered.
    pub fn close_when_idle(&self) {
        let mut calls = self.calls.lock().unwrap();
        calls.close_when_empty = true;
        self.close_if_due(&calls);
    }

    fn close_if_due(&self, calls: &Calls) {
        if calls.close_when_empty && calls.open.is_empty() {
            self.close();
        }
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.borrow()
    }

    pub async fn closed(&self) {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }

    pub fn start(
        self: Arc<Self>,
        command: &str,
        args: Value,
        format: Format,
        operation: Option<String>,
    ) -> Result<OpenCall> {
        let (update_sender, updates) = mpsc::unbounded_channel();
        let mut calls = self.calls.lock().unwrap();
        calls.last_id += 1;
        let id = calls.last_id;
        let frame = Frame::new(&Request::Call(Call { id, command: command.to_owned(), args, format, operation }));
        check_capacity(frame.json().len(), calls.open.len())?;
        if !self.is_closed() {
            calls.open.insert(id, update_sender);
            self.sender.push(frame);
        }
        drop(calls);
        Ok(OpenCall { id, connection: self, updates })
    }

    fn receive(&self, json: &[u8]) {
        match serde_json::from_slice(json) {
            Ok(Response::Reply { id, result }) => self.finish(id, result),
            Ok(Response::Progress { id, message, percent }) => {
                if let Some(call) = self.calls.lock().unwrap().open.get(&id) {
                    let _ = call.send(CallUpdate::Progress { message, percent });
                }
            }
            Ok(Response::HostRequest { id, request }) => {
                let (sender, services) = (self.sender.clone(), self.services.clone());
                tokio::spawn(async move {
                    let result = services.serve(request).await;
                    sender.send(&Request::HostReply { id, result });
                });
            }
            Ok(Response::Welcome(_) | Response::KeepAlive { .. }) => {}
            Err(error) => self.refuse_unreadable(json, &error),
        }
    }

    /// Somebody waits on a reply or a request even when it is too deep, or from a later release, to be read.
    fn refuse_unreadable(&self, json: &[u8], error: &serde_json::Error) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        enum Expected {
            Reply {
                id: u64,
            },
            #[serde(rename = "lend")]
            HostRequest {
                id: u64,
            },
        }
        let problem = Problem::new(
            Code::Unsupported,
            format!("tabroost cannot read the extension's message ({error}). Ask for less depth, or update tabroost."),
        );
        match serde_json::from_slice(json) {
            Ok(Expected::Reply { id }) => self.finish(id, Err(problem)),
            Ok(Expected::HostRequest { id }) => self.sender.send(&Request::HostReply { id, result: Err(problem) }),
            Err(_) => {}
        }
    }

    fn finish(&self, id: u64, result: Result<Reply>) {
        if let Some(call) = self.calls.lock().unwrap().open.remove(&id) {
            let _ = call.send(CallUpdate::Done(result));
        }
    }
}

impl OpenCall {
    /// `None` once the connection has dropped.
    pub async fn next(&mut self) -> Option<CallUpdate> {
        self.updates.recv().await
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let mut calls = self.connection.calls.lock().unwrap();
        if calls.open.remove(&self.id).is_some() {
            self.connection.sender.send(&Request::Cancel { id: self.id });
        }
        self.connection.close_if_due(&calls);
    }
}
