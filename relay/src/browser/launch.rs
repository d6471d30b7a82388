//! A client's side of a dedicated browser: starting its supervisor, and holding it open.

use std::process::{Output, Stdio};

use tabroost_bridge::frame::{self, FrameSender};
use tabroost_bridge::socket::Stream;
use tabroost_protocol::{Code, Problem, Result};
use tokio::process::Command;
use tokio::task::JoinHandle;

use super::environment;
use super::message::SupervisorMessage;
use crate::extension;
use crate::home::{Profile, own_path};

pub struct Launcher {
    headless: bool,
    supervisor: Option<JoinHandle<std::io::Result<Output>>>,
    /// Whether the supervisor last started went on to run a browser, so that its end is no news of a launch.
    served: bool,
}

impl Launcher {
    pub fn new(headless: bool) -> Self {
        Self { headless, supervisor: None, served: false }
    }

    pub fn note_connected(&mut self) {
        self.served = true;
    }

    /// Starts a supervisor unless one is starting. It leaves at once if it finds a browser on the profile.
    pub async fn finds_browser_running(&mut self, profile: &Profile) -> Result<bool> {
        if let Some(supervisor) = self.supervisor.take_if(|supervisor| supervisor.is_finished() || self.served)
            && !self.served
        {
            let output = supervisor.await.map_err(Problem::internal)?.map_err(Problem::internal)?;
            let complaint = String::from_utf8_lossy(&output.stderr);
            return match complaint.trim().trim_start_matches("tabroost: ") {
                _ if output.status.success() => Ok(true),
                "" => Err(not_launched(format!("The browser's launcher ended ({}). Call again.", output.status))),
                complaint => Err(not_launched(complaint)),
            };
        }
        if self.supervisor.is_none() {
            let supervisor = self.spawn(profile);
            let supervisor =
                supervisor.map_err(|error| not_launched(format!("Cannot start tabroost itself: {error}.")))?;
            self.supervisor = Some(tokio::spawn(supervisor.wait_with_output()));
            self.served = false;
        }
        Ok(false)
    }

    fn spawn(&self, profile: &Profile) -> std::io::Result<tokio::process::Child> {
        let mut command = Command::new(own_path()?);
        command.args(["browser", "--on-demand", "--profile-dir"]).arg(&profile.dir);
        let machine = environment::recovered();
        let lacks_display = !self.headless && !environment::can_show_window(&machine);
        if lacks_display {
            eprintln!("tabroost: There is no display, so a browser that is launched has no window.");
        }
        command.args((self.headless || lacks_display).then_some("--headless")).envs(&machine.variables);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        crate::process::detached(|_flags| {
            #[cfg(windows)]
            command.creation_flags(_flags);
            command.spawn()
        })
    }
}

fn not_launched(message: impl Into<String>) -> Problem {
    Problem::new(Code::NotConnected, message).with("link", "browser")
}

/// Keeps a dedicated browser open for as long as this process lives, through restarts of the worker and its host.
pub struct Lease {
    supervisor: FrameSender,
    watch: JoinHandle<()>,
}

impl Lease {
    /// `None` if no supervisor runs on the profile.
    pub async fn take(profile: &Profile, named: bool) -> Option<Self> {
        let Stream { mut reader, sender } = profile.supervisor().connect().await?;
        sender.send(&SupervisorMessage::Lease { named });
        frame::read(&mut reader).await.ok()?;
        let watch = tokio::spawn(async move { while frame::read(&mut reader).await.is_ok() {} });
        Some(Self { supervisor: sender, watch })
    }

    pub fn is_held(&self) -> bool {
        !self.watch.is_finished()
    }

    /// Puts this binary's extension in place of the one that runs. The browser and its tabs stay open.
    pub fn upgrade(&self, profile: &Profile) -> Result<()> {
        extension::install(profile)
            .map_err(|error| not_launched(format!("Cannot update the extension: {error:#}.")))?;
        self.supervisor.send(&SupervisorMessage::Reload);
        Ok(())
    }
}

impl Drop for Lease {
    /// The watch holds the other half of the socket.
    fn drop(&mut self) {
        self.watch.abort();
    }
}
