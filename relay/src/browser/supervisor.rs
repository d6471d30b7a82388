//! The process that owns a dedicated browser: it starts it, keeps its extension current and closes it.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tabroost_bridge::frame::{self, FrameSender};
use tabroost_bridge::socket::{EndpointLock, Listener, Stream};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::START_WAIT;
use super::chrome::Chrome;
use super::idle::IdleTracker;
use super::message::SupervisorMessage;
use crate::extension::{self, BUILD_ID};
use crate::home::Profile;
use crate::log;
use crate::signal::stop_signal;

/// A worker that Chrome has merely stopped is back well within this many checks.
const MISSES_TO_RELOAD: u32 = 10;
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// How long a host may take to notice that its browser has died.
const HOST_END_WAIT: Duration = Duration::from_secs(3);

pub struct Options {
    pub headless: bool,
    /// Close the browser once nothing needs it, and not only on a signal.
    pub on_demand: bool,
    pub chrome_args: Vec<String>,
}

enum Event {
    Message(SupervisorMessage, FrameSender),
    ClientLeft { named: bool },
    HostLeft,
}

struct Supervisor<'a> {
    profile: &'a Profile,
    chrome: Chrome,
    idle: IdleTracker,
    ready: bool,
    /// A new host may come before the last has been seen to leave.
    hosts: usize,
    /// Checks in a row that found neither a host nor any part of the extension running.
    misses: u32,
}

pub async fn run(profile: &Profile, options: &Options) -> Result<()> {
    // Out of reach of what is sent to the client's terminal and process group.
    #[cfg(unix)]
    if options.on_demand {
        let _ = rustix::process::setsid();
    }
    let Some(claim) = claim(profile).await? else {
        let dir = profile.dir.display();
        anyhow::ensure!(options.on_demand, "A browser already runs on {dir}. Use it, or choose another --profile-dir.");
        return Ok(());
    };
    let stop = stop_signal()?;
    let listener = claim.listen().context("cannot listen for clients")?;
    let cached_build = extension::unpacked_build(&profile.extension());
    let chrome = Chrome::start(profile, options)?;
    let mut supervisor =
        Supervisor { profile, chrome, idle: IdleTracker::new(Instant::now()), ready: false, hosts: 0, misses: 0 };
    let outcome = tokio::select! {
        outcome = supervisor.serve(listener, options.on_demand, cached_build) => outcome,
        () = stop => Ok(()),
    };
    supervisor.chrome.close().await;
    outcome
}

/// `None` if a browser runs on the profile. One that is closing is waited for.
async fn claim(profile: &Profile) -> Result<Option<EndpointLock>> {
    let claiming = async {
        loop {
            if let Some(claim) = profile.supervisor().claim()? {
                return Ok((!has_live_host(profile).await).then_some(claim));
            }
            if profile.supervisor().connect().await.is_some() {
                return Ok(None);
            }
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(START_WAIT, claiming).await.context("The last browser on this profile has not closed")?
}

/// A host that stays is that of a browser which somebody else started.
async fn has_live_host(profile: &Profile) -> bool {
    let Some(mut host) = profile.host().connect().await else { return false };
    timeout(HOST_END_WAIT, async { while frame::read(&mut host.reader).await.is_ok() {} }).await.is_err()
}

impl Supervisor<'_> {
    async fn serve(&mut self, listener: Listener, on_demand: bool, cached_build: Option<String>) -> Result<()> {
        let start_deadline = Instant::now() + START_WAIT;
        // While Chrome starts, which takes far longer.
        extension::install(self.profile)?;
        self.load_extension().await?;
        // The first load runs the worker that Chrome has cached, which may not even start on the new files.
        if cached_build.is_some_and(|build| build != BUILD_ID) {
            self.load_extension().await?;
        }

        let mut second_try = Some(Instant::now() + START_WAIT / 4);
        let (sender, mut events) = mpsc::unbounded_channel();
        let mut next_check = Instant::now();
        loop {
            let closing = self.idle.closes_at().filter(|_| on_demand && self.ready);
            tokio::select! {
                biased;
                Some(event) = events.recv() => self.handle(event).await?,
                stream = listener.accept() => drop(tokio::spawn(listen_to(stream, sender.clone()))),
                outcome = self.chrome.exited() => return outcome,
                () = sleep_until(closing.unwrap_or(start_deadline)), if closing.is_some() => return Ok(()),
                () = sleep_until(next_check), if self.ready && self.hosts == 0 => {
                    self.reload_if_crashed().await?;
                    next_check = Instant::now() + CHECK_INTERVAL;
                }
                () = sleep_until(second_try.unwrap_or(start_deadline)), if !self.ready => {
                    if second_try.take().is_none() {
                        bail!("The browser started, but its extension did not connect. {}", self.chrome.log_hint());
                    }
                    // An upgrade that was cut short leaves new files and the old worker.
                    self.load_extension().await?;
                }
            }
        }
    }

    async fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message(SupervisorMessage::Lease { .. }, client) => {
                self.idle.client_joined();
                client.send(&true);
            }
            Event::ClientLeft { named } => self.idle.client_left(named, Instant::now()),
            Event::HostLeft => self.hosts -= 1,
            Event::Message(SupervisorMessage::Reload, _) => self.load_extension().await?,
            Event::Message(SupervisorMessage::Worker { build }, host) => {
                let current = extension::unpacked_build(&self.profile.extension()).is_none_or(|files| files == build);
                host.send(&current);
                if !current {
                    self.load_extension().await?;
                }
            }
            Event::Message(SupervisorMessage::Listening, _) => {
                (self.hosts, self.misses) = (self.hosts + 1, 0);
                // A new worker reports its background work afresh.
                self.idle.set_busy(false, Instant::now());
                if !std::mem::replace(&mut self.ready, true) {
                    let _ = writeln!(std::io::stdout(), "ready");
                }
            }
            Event::Message(SupervisorMessage::Busy { busy }, _) => self.idle.set_busy(busy, Instant::now()),
            Event::Message(SupervisorMessage::Pipe(request), host) => {
                let pipe = self.chrome.pipe.clone();
                tokio::spawn(async move { host.send(&pipe.serve(*request).await) });
            }
        }
        Ok(())
    }

    /// Chrome turns off an extension whose process has died, until somebody reloads it.
    async fn reload_if_crashed(&mut self) -> Result<()> {
        self.misses = if self.chrome.lacks_extension().await { self.misses + 1 } else { 0 };
        if self.misses < MISSES_TO_RELOAD {
            return Ok(());
        }
        self.misses = 0;
        log::note("the extension has crashed, and is loaded again");
        self.load_extension().await
    }

    async fn load_extension(&mut self) -> Result<()> {
        self.chrome.load_extension(&self.profile.extension()).await
    }
}

async fn listen_to(Stream { mut reader, sender }: Stream, events: mpsc::UnboundedSender<Event>) {
    let mut on_close = Vec::new();
    loop {
        let json = tokio::select! {
            json = frame::read(&mut reader) => json,
            () = events.closed() => return,
        };
        let Ok(json) = json else { break };
        // A later release may have more to say.
        let Ok(message) = serde_json::from_slice(&json) else { continue };
        match message {
            SupervisorMessage::Lease { named } => on_close.push(Event::ClientLeft { named }),
            SupervisorMessage::Listening => on_close.push(Event::HostLeft),
            _ => {}
        }
        let _ = events.send(Event::Message(message, sender.clone()));
    }
    for left in on_close {
        let _ = events.send(left);
    }
}
