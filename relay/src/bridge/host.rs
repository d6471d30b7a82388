//! The native host. Chrome starts it for the extension, and it carries the messages of any number of clients.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use tabroost_protocol::lend::Lend;
use tabroost_protocol::wire::{Chunk, Envelope, HOST, Request, Response, Welcome};
use tokio::io::BufReader;
use tokio::sync::mpsc;

use super::frame::{self, Frame, Outbox};
use super::socket::{Claim, Endpoint, Listener, Stream};
use super::stdio;
use super::surroundings::Watcher;
use crate::browser::notice::Notice;
use crate::home::{Home, Profile};
use crate::{extension, file_access, log, profiles, services};

/// Chrome closes the port on a message over 1 MiB.
const MAX_MESSAGE_BYTES: usize = 1_000_000;
/// Quoting JSON as a string at most doubles it.
const CHUNK_BYTES: usize = MAX_MESSAGE_BYTES / 2 - 100;

const HOME_POLL: Duration = Duration::from_secs(1);

struct Switchboard {
    surroundings: tokio::sync::Mutex<Watcher>,
    extension: Outbox,
    clients: Mutex<HashMap<u32, Outbox>>,
}

/// Runs until Chrome closes the port. `profile` is `None` in the person's own browser.
pub async fn run(home: &Home, profile: Option<&Profile>) -> Result<()> {
    let (input, output) = stdio::open();
    let mut input = BufReader::new(input);
    file_access::set_home(home);
    let mut keeper = match profile {
        Some(profile) => profile.keeper().connect().await,
        None => None,
    };
    let surroundings = Watcher::new(home, keeper.is_some()).into();
    let board = Arc::new(Switchboard { surroundings, extension: Outbox::new(output), clients: Mutex::default() });
    if keeper.is_none() {
        board.upgrade_extension(home);
    }
    let mut claim = None;
    let announce = |welcome: &Welcome, claim: &Claim| {
        let dir = profile.map(|profile| profile.dir.as_path());
        if let Some(Err(error)) =
            welcome.profile.as_ref().map(|tag| profiles::announce(home, tag, claim.endpoint(), dir))
        {
            log::note(format_args!("the profile cannot be listed: {error:#}"));
        }
    };
    let (lends, asked) = mpsc::unbounded_channel();
    tokio::spawn(board.clone().lend(asked, profile.map(Profile::keeper)));

    while let Ok(json) = frame::read(&mut input).await {
        let Ok(Envelope::<&RawValue> { conn, message }) = serde_json::from_slice(&json) else { continue };
        if conn != HOST {
            board.to_client(conn, message);
            continue;
        }
        match serde_json::from_str(message.get()) {
            Ok(Response::Welcome(welcome))
                if claim.is_none() && is_wanted(&mut keeper, welcome.build.clone()).await =>
            {
                let endpoints = profile.map_or_else(|| home.own_hosts().collect(), |profile| vec![profile.host()]);
                let claim = claim.insert(claim_first(&endpoints).await?);
                announce(&welcome, claim);
                board.tell_news().await;
                tokio::spawn(board.clone().watch_home());
                let listener = claim.listen()?;
                tokio::spawn(board.clone().accept(listener));
                keeper.iter().for_each(|keeper| keeper.outbox.send(&Notice::Listening));
            }
            // The person has renamed the profile.
            Ok(Response::Welcome(welcome)) => claim.iter().for_each(|claim| announce(&welcome, claim)),
            Ok(Response::Resident { busy }) => {
                keeper.iter().for_each(|keeper| keeper.outbox.send(&Notice::Resident { busy }));
            }
            Ok(Response::Lend { id, request }) => drop(lends.send((id, request))),
            _ => {}
        }
    }
    Ok(())
}

/// A keeper turns down a worker that Chrome started from its cache of older files, and replaces it.
async fn is_wanted(keeper: &mut Option<Stream>, build: String) -> bool {
    let Some(keeper) = keeper else { return true };
    keeper.outbox.send(&Notice::Worker { build });
    frame::read_as(&mut keeper.reader).await.unwrap_or(false)
}

/// The host of a worker that has just stopped may still hold the first endpoint, so that one gets a moment.
async fn claim_first(endpoints: &[Endpoint]) -> Result<Claim> {
    for _ in 0..50 {
        if let Some(claim) = endpoints[0].claim()? {
            return Ok(claim);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let claim = endpoints.iter().find_map(|endpoint| endpoint.claim().transpose());
    Ok(claim.context("other hosts hold every socket")??)
}

impl Switchboard {
    async fn tell_news(&self) {
        let mut watcher = self.surroundings.lock().await;
        watcher.news().await.into_iter().for_each(|news| self.to_extension(HOST, Request::Host(news)));
    }

    async fn watch_home(self: Arc<Self>) {
        loop {
            tokio::time::sleep(HOME_POLL).await;
            self.tell_news().await;
        }
    }

    /// The worker has only just started, so a reload now interrupts nothing.
    fn upgrade_extension(&self, home: &Home) {
        if extension::unpacked_build(&home.extension()).is_none() {
            return;
        }
        match extension::unpack(&home.extension()) {
            Ok(()) => self.to_extension(HOST, Request::Refresh),
            Err(error) => log::note(format_args!("cannot update the extension: {error:#}")),
        }
    }

    /// One at a time, so that appends to a file keep their order. A slow server must hold up nothing, though.
    async fn lend(self: Arc<Self>, mut asked: mpsc::UnboundedReceiver<(u64, Lend)>, keeper: Option<Endpoint>) {
        while let Some((id, request)) = asked.recv().await {
            let (board, keeper) = (self.clone(), keeper.clone());
            let is_slow = matches!(
                request,
                Lend::PostJson { .. } | Lend::Crux { .. } | Lend::Crawlio(_) | Lend::Ocr { .. } | Lend::Pipe(_)
            );
            let served = async move {
                let result = match request {
                    Lend::Pipe(request) => services::pipe::ask(keeper, request).await,
                    Lend::RereadSecrets => {
                        board.surroundings.lock().await.forget_secrets();
                        board.tell_news().await;
                        Ok(serde_json::Value::Null)
                    }
                    request => services::serve(request).await,
                };
                board.to_extension(HOST, Request::Lent { id, result });
            };
            if is_slow { drop(tokio::spawn(served)) } else { served.await }
        }
    }

    async fn accept(self: Arc<Self>, listener: Listener) {
        for conn in HOST + 1.. {
            tokio::spawn(self.clone().serve(conn, listener.accept().await));
        }
    }

    async fn serve(self: Arc<Self>, conn: u32, Stream { mut reader, outbox }: Stream) {
        self.clients.lock().unwrap().insert(conn, outbox);
        while let Ok(json) = frame::read(&mut reader).await
            && let Ok(message) = serde_json::from_slice::<&RawValue>(&json)
        {
            // A secret that was stored a moment ago has to be masked in the answer to this.
            self.tell_news().await;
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
