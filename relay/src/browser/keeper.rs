//! The process that owns a dedicated browser: it starts it, keeps its extension current and closes it.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tabroost_bridge::frame::{self, Outbox};
use tabroost_bridge::socket::{Claim, Listener, Stream};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::START_WAIT;
use super::chrome::Chrome;
use super::demand::Demand;
use super::notice::Notice;
use crate::extension::{self, BUILD_ID};
use crate::home::Profile;
use crate::log;
use crate::signal::stop_signal;

/// A worker that Chrome has merely stopped is back well within this many looks.
const MISSES_TO_RELOAD: u32 = 10;
const LOOK_PAUSE: Duration = Duration::from_millis(500);

pub struct Options {
    pub headless: bool,
    /// Close the browser once nothing needs it, and not only on a signal.
    pub on_demand: bool,
    pub chrome_args: Vec<String>,
}

enum Event {
    Notice(Notice, Outbox),
    ClientLeft { named: bool },
    HostLeft,
}

struct Keeper<'a> {
    profile: &'a Profile,
    chrome: Chrome,
    demand: Demand,
    ready: bool,
    /// A new host may come before the last has been seen to leave.
    hosts: usize,
    /// Looks in a row that found neither a host nor any part of the extension running.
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
    let mut keeper = Keeper { profile, chrome, demand: Demand::new(Instant::now()), ready: false, hosts: 0, misses: 0 };
    let outcome = tokio::select! {
        outcome = keeper.serve(listener, options.on_demand, cached_build) => outcome,
        () = stop => Ok(()),
    };
    keeper.chrome.close().await;
    outcome
}

/// `None` if a browser runs on the profile. One that is closing is waited for.
async fn claim(profile: &Profile) -> Result<Option<Claim>> {
    let claiming = async {
        loop {
            if let Some(claim) = profile.keeper().claim()? {
                return Ok(profile.host().connect().await.is_none().then_some(claim));
            }
            if profile.keeper().connect().await.is_some() {
                return Ok(None);
            }
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(START_WAIT, claiming).await.context("The last browser on this profile has not closed")?
}

impl Keeper<'_> {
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
        let mut next_look = Instant::now();
        loop {
            let closing = self.demand.ends_at().filter(|_| on_demand && self.ready);
            tokio::select! {
                biased;
                Some(event) = events.recv() => self.handle(event).await?,
                stream = listener.accept() => drop(tokio::spawn(listen_to(stream, sender.clone()))),
                outcome = self.chrome.exited() => return outcome,
                () = sleep_until(closing.unwrap_or(start_deadline)), if closing.is_some() => return Ok(()),
                () = sleep_until(next_look), if self.ready && self.hosts == 0 => {
                    self.revive_extension().await?;
                    next_look = Instant::now() + LOOK_PAUSE;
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
            Event::Notice(Notice::Lease { .. }, client) => {
                self.demand.client_came();
                client.send(&true);
            }
            Event::ClientLeft { named } => self.demand.client_left(named, Instant::now()),
            Event::HostLeft => self.hosts -= 1,
            Event::Notice(Notice::Reload, _) => self.load_extension().await?,
            Event::Notice(Notice::Worker { build }, host) => {
                let current = extension::unpacked_build(&self.profile.extension()).is_none_or(|files| files == build);
                host.send(&current);
                if !current {
                    self.load_extension().await?;
                }
            }
            Event::Notice(Notice::Listening, _) => {
                (self.hosts, self.misses) = (self.hosts + 1, 0);
                // A new worker reports its resident work afresh.
                self.demand.set_resident(false, Instant::now());
                if !std::mem::replace(&mut self.ready, true) {
                    let _ = writeln!(std::io::stdout(), "ready");
                }
            }
            Event::Notice(Notice::Resident { busy }, _) => self.demand.set_resident(busy, Instant::now()),
            Event::Notice(Notice::Pipe(request), host) => {
                let pipe = self.chrome.pipe.clone();
                tokio::spawn(async move { host.send(&pipe.serve(*request).await) });
            }
        }
        Ok(())
    }

    /// Chrome turns off an extension whose process has died, until somebody reloads it.
    async fn revive_extension(&mut self) -> Result<()> {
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

async fn listen_to(Stream { mut reader, outbox }: Stream, events: mpsc::UnboundedSender<Event>) {
    let mut farewells = Vec::new();
    loop {
        let json = tokio::select! {
            json = frame::read(&mut reader) => json,
            () = events.closed() => return,
        };
        let Ok(json) = json else { break };
        // A later release may have more to say.
        let Ok(notice) = serde_json::from_slice(&json) else { continue };
        match notice {
            Notice::Lease { named } => farewells.push(Event::ClientLeft { named }),
            Notice::Listening => farewells.push(Event::HostLeft),
            _ => {}
        }
        let _ = events.send(Event::Notice(notice, outbox.clone()));
    }
    for left in farewells {
        let _ = events.send(left);
    }
}
