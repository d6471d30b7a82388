//! Runs the native host for one browser on this machine.

use async_trait::async_trait;
use serde_json::Value;
use tabroost_bridge::services::Services;
use tabroost_bridge::socket::{Endpoint, Stream};
use tabroost_bridge::{frame, host};
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::wire::Welcome;

use super::host_info::HostInfoWatcher;
use crate::browser::message::SupervisorMessage;
use crate::home::{Home, Profile};
use crate::{extension, file_access, log, profiles, services};

/// Runs until Chrome closes the port. `profile` is `None` in the person's own browser.
pub async fn run(home: &Home, profile: Option<&Profile>) -> anyhow::Result<()> {
    file_access::set_home(home);
    let supervisor = match profile {
        Some(profile) => profile.supervisor().connect().await,
        None => None,
    };
    let info = HostInfoWatcher::new(home, supervisor.is_some());
    let services = HostServices { supervisor: profile.map(Profile::supervisor) };
    host::run(LocalBrowser { home, profile, supervisor }, Box::new(info), Box::new(services)).await
}

struct LocalBrowser<'a> {
    home: &'a Home,
    profile: Option<&'a Profile>,
    /// `None` unless tabroost launched the browser.
    supervisor: Option<Stream>,
}

impl LocalBrowser<'_> {
    fn notify(&self, message: &SupervisorMessage) {
        self.supervisor.iter().for_each(|supervisor| supervisor.sender.send(message));
    }
}

#[async_trait]
impl host::Browser for LocalBrowser<'_> {
    /// A launched browser's files are left to its supervisor.
    fn update_extension(&self) -> bool {
        let folder = self.home.extension();
        if self.supervisor.is_some() || extension::unpacked_build(&folder).is_none() {
            return false;
        }
        let unpacked = extension::unpack(&folder);
        unpacked.inspect_err(|error| log::note(format_args!("cannot update the extension: {error:#}"))).is_ok()
    }

    /// A supervisor turns down a worker that Chrome started from its cache of older files, and replaces it.
    async fn accepts_worker(&mut self, build: &str) -> bool {
        let Some(supervisor) = &mut self.supervisor else { return true };
        supervisor.sender.send(&SupervisorMessage::Worker { build: build.to_owned() });
        frame::read_as(&mut supervisor.reader).await.unwrap_or(false)
    }

    fn endpoints(&self) -> Vec<Endpoint> {
        self.profile.map_or_else(|| self.home.own_hosts().collect(), |profile| vec![profile.host()])
    }

    fn announce(&self, welcome: &Welcome, endpoint: &Endpoint) {
        let dir = self.profile.map(|profile| profile.dir.as_path());
        if let Some(tag) = &welcome.profile
            && let Err(error) = profiles::announce(self.home, tag, endpoint, dir)
        {
            log::note(format_args!("the profile cannot be listed: {error:#}"));
        }
    }

    fn on_listening(&self) {
        self.notify(&SupervisorMessage::Listening);
    }

    fn set_busy(&self, busy: bool) {
        self.notify(&SupervisorMessage::Busy { busy });
    }
}

/// Adds the DevTools pipe of a launched browser.
struct HostServices {
    supervisor: Option<Endpoint>,
}

#[async_trait]
impl Services for HostServices {
    async fn serve(&self, request: HostRequest) -> tabroost_protocol::Result<Value> {
        match request {
            HostRequest::Pipe(request) => services::pipe::ask(self.supervisor.clone(), request).await,
            request => services::serve(request).await,
        }
    }
}
