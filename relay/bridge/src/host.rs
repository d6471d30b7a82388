//! The native host. Chrome starts it for the extension, and it carries the messages of any number of clients.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use serde::Serialize;
use serde_json::value::RawValue;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::wire::{Chunk, Envelope, HOST, HostInfo, Request, Response, Welcome};
use tokio::io::BufReader;
use tokio::sync::mpsc;

use crate::frame::{self, Frame, FrameSender};
use crate::services::Services;
use crate::socket::{Endpoint, EndpointLock, Listener, Stream};
use crate::stdio;

/// Chrome closes the port on a message over 1 MiB.
const MAX_MESSAGE_BYTES: usize = 1_000_000;
/// Quoting JSON as a string at most doubles it.
const CHUNK_BYTES: usize = MAX_MESSAGE_BYTES / 2 - 100;

const HOME_POLL: Duration = Duration::from_secs(1);

/// The browser that started this host.
#[async_trait]
pub trait Browser {
    /// Updates the extension's files, and says whether the worker should check them and reload.
    fn update_extension(&self) -> bool;
    /// Whether clients may use a worker of this build.
    async fn accepts_worker(&mut self, build: &str) -> bool;
    /// Where the host may listen, in order of preference. There is at least one.
    fn endpoints(&self) -> Vec<Endpoint>;
    /// Records where clients can find the profile that `welcome` names.
    fn announce(&self, welcome: &Welcome, endpoint: &Endpoint);
    /// Called once clients can connect.
    fn on_listening(&self);
    /// Whether the extension has work that needs the browser without any client.
    fn set_busy(&self, busy: bool);
}

/// The policy, secrets and folders that the host reports to the extension.
#[async_trait]
pub trait HostInfoSource: Send {
    /// `None` if nothing has changed since the last call.
    async fn changed(&mut self) -> Option<HostInfo>;
    /// Makes the next call read the secrets again.
    fn forget_secrets(&mut self);
}

struct Router {
    info: tokio::sync::Mutex<Box<dyn HostInfoSource>>,
    services: Box<dyn Services>,
    extension: FrameSender,
    clients: Mutex<HashMap<u32, FrameSender>>,
}

/// Runs until Chrome closes the port.
pub async fn run(mut browser: impl Browser, info: Box<dyn HostInfoSource>, services: Box<dyn Services>) -> Result<()> {
    let (input, output) = stdio::open();
    let mut input = BufReader::new(input);
    let router = Arc::new(Router {
        info: info.into(),
        services,
        extension: FrameSender::new(output),
        clients: Mutex::default(),
    });
    // The worker has only just started, so a reload now interrupts nothing.
    if browser.update_extension() {
        router.to_extension(HOST, Request::Refresh);
    }
    let mut claim = None;
    let (request_sender, requests) = mpsc::unbounded_channel();
    tokio::spawn(router.clone().serve_requests(requests));

    while let Ok(json) = frame::read(&mut input).await {
        let Ok(Envelope::<&RawValue> { conn, message }) = serde_json::from_slice(&json) else { continue };
        if conn != HOST {
            router.to_client(conn, message);
            continue;
        }
        match serde_json::from_str(message.get()) {
            Ok(Response::Welcome(welcome)) if claim.is_none() && browser.accepts_worker(&welcome.build).await => {
                let claim = claim.insert(claim_first(&browser.endpoints()).await?);
                browser.announce(&welcome, claim.endpoint());
                router.send_host_info().await;
                tokio::spawn(router.clone().watch_home());
                let listener = claim.listen()?;
                tokio::spawn(router.clone().accept(listener));
                browser.on_listening();
            }
            // The person has renamed the profile.
            Ok(Response::Welcome(welcome)) => {
                claim.iter().for_each(|claim| browser.announce(&welcome, claim.endpoint()))
            }
            Ok(Response::KeepAlive { busy }) => browser.set_busy(busy),
            Ok(Response::HostRequest { id, request }) => drop(request_sender.send((id, request))),
            _ => {}
        }
    }
    Ok(())
}

/// The host of a worker that has just stopped may still hold the first endpoint, so that one gets a moment.
async fn claim_first(endpoints: &[Endpoint]) -> Result<EndpointLock> {
    for _ in 0..50 {
        if let Some(claim) = endpoints[0].claim()? {
            return Ok(claim);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let claim = endpoints.iter().find_map(|endpoint| endpoint.claim().transpose());
    Ok(claim.context("other hosts hold every socket")??)
}

impl Router {
    async fn send_host_info(&self) {
        let mut source = self.info.lock().await;
        source.changed().await.into_iter().for_each(|info| self.to_extension(HOST, Request::Host(info)));
    }

    async fn watch_home(self: Arc<Self>) {
        loop {
            tokio::time::sleep(HOME_POLL).await;
            self.send_host_info().await;
        }
    }

    /// One at a time, so that appends to a file keep their order. A slow server must hold up nothing, though.
    async fn serve_requests(self: Arc<Self>, mut requests: mpsc::UnboundedReceiver<(u64, HostRequest)>) {
        while let Some((id, request)) = requests.recv().await {
            let router = self.clone();
            let is_slow = matches!(
                request,
                HostRequest::PostJson { .. }
                    | HostRequest::SendMail(_)
                    | HostRequest::Crux { .. }
                    | HostRequest::Crawlio(_)
                    | HostRequest::Ocr { .. }
                    | HostRequest::Pipe(_)
            );
            let served = async move {
                let result = match request {
                    HostRequest::RereadSecrets => {
                        router.info.lock().await.forget_secrets();
                        router.send_host_info().await;
                        Ok(serde_json::Value::Null)
                    }
                    request => router.services.serve(request).await,
                };
                router.to_extension(HOST, Request::HostReply { id, result });
            };
            if is_slow { drop(tokio::spawn(served)) } else { served.await }
        }
    }

    async fn accept(self: Arc<Self>, listener: Listener) {
        for conn in HOST + 1.. {
            tokio::spawn(self.clone().serve(conn, listener.accept().await));
        }
    }

    async fn serve(self: Arc<Self>, conn: u32, Stream { mut reader, sender }: Stream) {
        self.clients.lock().unwrap().insert(conn, sender);
        while let Ok(json) = frame::read(&mut reader).await
            && let Ok(message) = serde_json::from_slice::<&RawValue>(&json)
        {
            // A secret that was stored a moment ago has to be masked in the answer to this.
            self.send_host_info().await;
            self.to_extension(conn, message);
        }
        self.clients.lock().unwrap().remove(&conn);
        self.to_extension(conn, Request::Gone);
    }

    fn to_client(&self, conn: u32, message: &RawValue) {
        if let Some(client) = self.clients.lock().unwrap().get(&conn) {
            client.send(&message);
        }
    }

    fn to_extension(&self, conn: u32, message: impl Serialize) {
        let whole = Frame::new(&Envelope { conn, message });
        if whole.json().len() <= MAX_MESSAGE_BYTES {
            return self.extension.push(whole);
        }
        for chunk in chunks(&String::from_utf8_lossy(whole.json())) {
            self.extension.send(&chunk);
        }
    }
}

fn chunks(mut rest: &str) -> impl Iterator<Item = Chunk> {
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        (!piece.is_empty()).then(|| Chunk { chunk: piece.to_owned(), last: rest.is_empty() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_fit_chrome_s_limit_and_join_up_again() {
        for unit in ["\"", "\\", "x😀", "é"] {
            let text = unit.repeat(CHUNK_BYTES * 2 + 1);
            let pieces: Vec<_> = chunks(&text).collect();
            assert!(pieces.iter().all(|piece| Frame::new(piece).json().len() <= MAX_MESSAGE_BYTES));
            assert_eq!(pieces.iter().position(|piece| piece.last), Some(pieces.len() - 1));
            assert_eq!(pieces.into_iter().map(|piece| piece.chunk).collect::<String>(), text);
        }
    }
}
