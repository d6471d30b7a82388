//! Finding the browser that a client asked for, launching it if need be, and naming the broken link if that fails.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tabroost_bridge::connection::Connection;
use tabroost_bridge::link::Connector;
use tabroost_bridge::services::Services;
use tabroost_bridge::socket::Endpoint;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::wire::{About, Hello};
use tabroost_protocol::{Code, Problem, Result};

use crate::browser::START_WAIT;
use crate::browser::launch::{Launcher, Lease};
use crate::extension::BUILD_ID;
use crate::home::Profile;
use crate::log::{self, FileLog};
use crate::profiles::{self, ProfileChoice};
use crate::setup::own_browsers;
use crate::{diagnosis, services};

/// How long a call waits for a browser that somebody else starts.
const BRIEF_WAIT: Duration = Duration::from_secs(4);

pub struct Target {
    pub profile: Profile,
    /// Prefer the person's own browser to the one on `profile`.
    pub own_browser: bool,
    pub launcher: Option<Launcher>,
    /// The id or name of the profile to work in.
    pub preferred: Option<String>,
}

pub struct BrowserFinder {
    target: Target,
    hello: Hello,
    connection: Option<Arc<Connection>>,
    choice: Arc<ProfileChoice>,
    about: About,
    /// The host last used. A client that loses it must not slip unnoticed into another profile.
    host: Option<Endpoint>,
    /// The wanted profile is closed, so any other may be reached, in which the client can only choose anew.
    accepts_any_profile: bool,
    lease: Option<Lease>,
    /// A client replaces another build's extension once at most, or two of them would take turns for ever.
    may_upgrade: bool,
    /// The extension is starting anew, as this client asked.
    is_upgrading: bool,
}

impl BrowserFinder {
    pub fn new(target: Target, hello: Hello) -> Self {
        let storage_key =
            hello.named.then(|| format!("{} {} {}", hello.client, target.own_browser, target.profile.dir.display()));
        let choice = Arc::new(ProfileChoice::new(&target.profile.home, storage_key, target.preferred.clone()));
        let (about, connection, host, lease, accepts_any_profile, is_upgrading) = Default::default();
        Self {
            target,
            hello,
            choice,
            about,
            connection,
            host,
            accepts_any_profile,
            lease,
            may_upgrade: true,
            is_upgrading,
        }
    }

    /// Follows a change of the client's choice.
    async fn is_still_wanted(&mut self, connection: &Connection) -> bool {
        let Some((here, wanted)) = connection.welcome.profile.as_ref().zip(self.choice.wanted()) else { return true };
        let is_undecided = !self.about.rivals.is_empty();
        let elsewhere =
            (here.id != wanted).then(|| self.choice.find(&wanted).ok().filter(|known| known.profile_id != here.id));
        match elsewhere {
            Some(Some(known)) => is_undecided && self.accepts_any_profile && !known.is_open().await,
            _ => {
                if is_undecided && self.is_wanted(connection) == Some(true) {
                    self.report_profile(connection, Vec::new());
                }
                true
            }
        }
    }

    /// `None` if any profile will do.
    fn is_wanted(&self, connection: &Connection) -> Option<bool> {
        let (here, wanted) = connection.welcome.profile.as_ref().zip(self.choice.wanted())?;
        Some(here.id == wanted || self.choice.find(&wanted).is_ok_and(|known| known.profile_id == here.id))
    }

    /// With `rivals`, the extension refuses work until the client has chosen.
    fn report_profile(&mut self, connection: &Connection, rivals: Vec<String>) {
        if let Some(here) = connection.welcome.profile.as_ref().filter(|_| rivals.is_empty()) {
            self.choice.set_active(&here.id);
            self.accepts_any_profile = false;
        }
        let was_undecided = !std::mem::replace(&mut self.about.rivals, rivals).is_empty();
        if was_undecided || self.about != About::default() {
            connection.send_about(&self.about);
        }
    }

    /// The open profiles among those that this client would use.
    async fn open_profiles(&self) -> Vec<String> {
        let (hosts, mut names) = (self.usual_hosts(), Vec::new());
        for known in profiles::all(&self.target.profile.home) {
            if known.host.as_ref().is_some_and(|host| hosts.contains(host)) && known.is_open().await {
                names.push(known.name);
            }
        }
        names
    }

    async fn hold_lease(&mut self) -> bool {
        if !self.lease.as_ref().is_some_and(Lease::is_held) {
            self.lease = Lease::take(&self.target.profile, self.hello.named).await;
        }
        self.lease.is_some()
    }

    /// Says whether the extension is about to start anew, as this build.
    fn upgrade(&self, connection: &Connection, dedicated: bool) -> Result<bool> {
        if let Some(lease) = self.lease.as_ref().filter(|_| dedicated) {
            return lease.upgrade(&self.target.profile).map(|()| true);
        }
        let taken = own_browsers::take_upgrade(&self.target.profile.home);
        let is_taken = taken.inspect_err(|error| log::note(format_args!("cannot upgrade: {error:#}"))).unwrap_or(false);
        if is_taken {
            connection.refresh();
        }
        Ok(is_taken)
    }

    async fn connect_to_host(&mut self) -> Result<Option<Arc<Connection>>> {
        for host in self.hosts() {
            let dedicated = host == self.target.profile.host() && self.hold_lease().await;
            let Some(stream) = host.connect().await else { continue };
            let services = Arc::new(ClientServices(self.choice.clone()));
            let Some(connection) = Connection::open(stream, &self.hello, services, &FileLog).await? else {
                continue;
            };
            if std::mem::take(&mut self.may_upgrade)
                && connection.welcome.build != BUILD_ID
                && self.upgrade(&connection, dedicated)?
            {
                self.is_upgrading = true;
                let _ = tokio::time::timeout(BRIEF_WAIT, connection.closed()).await;
                return Ok(None);
            }
            // A folder that the client named is a choice, whatever profile is in it by now.
            let is_named = !self.target.own_browser && !self.choice.is_preferred();
            let rivals = match self.is_wanted(&connection) {
                _ if is_named => Vec::new(),
                Some(true) => Vec::new(),
                Some(false) if self.accepts_any_profile => self.open_profiles().await,
                Some(false) => {
                    connection.close();
                    continue;
                }
                None => Some(self.open_profiles().await).filter(|names| names.len() > 1).unwrap_or_default(),
            };
            self.report_profile(&connection, rivals);
            self.target.launcher.iter_mut().for_each(Launcher::note_connected);
            self.is_upgrading = false;
            self.host = Some(host);
            self.connection = Some(connection);
            return Ok(self.connection.clone());
        }
        Ok(None)
    }

    fn usual_hosts(&self) -> Vec<Endpoint> {
        let Target { profile, own_browser, .. } = &self.target;
        profile.home.own_hosts().filter(|_| *own_browser).chain([profile.host()]).collect()
    }

    fn hosts(&self) -> Vec<Endpoint> {
        let wanted = self.choice.wanted().filter(|_| self.target.own_browser || self.choice.is_preferred());
        match (wanted, &self.host) {
            (Some(wanted), _) => {
                let others = self.usual_hosts().into_iter().filter(|_| self.accepts_any_profile);
                self.choice.find(&wanted).ok().and_then(|known| known.host).into_iter().chain(others).collect()
            }
            (None, Some(host)) => vec![host.clone()],
            (None, None) => self.usual_hosts(),
        }
    }
}

#[async_trait]
impl Connector for BrowserFinder {
    fn set_title(&mut self, title: Option<&String>) {
        if self.about.title.as_ref() != title {
            self.about.title = title.cloned();
            self.connection.iter().for_each(|connection| connection.send_about(&self.about));
        }
    }

    fn set_policy(&mut self, policy: Policy) {
        self.hello.settings.policy = policy;
        self.connection.iter().for_each(|connection| connection.resend_hello(&self.hello));
    }

    fn disconnect(&mut self) {
        self.connection.take().inspect(|connection| connection.close());
        self.lease = None;
    }

    async fn has_host(&self) -> bool {
        for host in self.hosts() {
            if host.connect().await.is_some() {
                return true;
            }
        }
        false
    }

    async fn try_connect(&mut self) -> Result<Option<Arc<Connection>>> {
        if let Some(connection) = self.connection.clone().filter(|connection| !connection.is_closed()) {
            if self.is_still_wanted(&connection).await {
                return Ok(Some(connection));
            }
            self.connection.take().inspect(|connection| connection.close_when_idle());
        }
        // Without a lease, the host that answers may be that of a browser on its way out.
        if self.target.launcher.is_some()
            && !self.hold_lease().await
            && let Some(launcher) = &mut self.target.launcher
            && !launcher.finds_browser_running(&self.target.profile).await?
        {
            return Ok(None);
        }
        self.connect_to_host().await
    }

    async fn reconnect(&mut self) -> Option<Arc<Connection>> {
        if self.target.launcher.is_some() && !self.hold_lease().await {
            return None;
        }
        self.try_connect().await.ok()?
    }

    fn connect_timeout(&self) -> Duration {
        let starting = self.target.launcher.is_some() || self.lease.is_some() || self.is_upgrading;
        // Longer than the supervisor waits, so that its own account of a failure arrives first.
        if starting { START_WAIT + BRIEF_WAIT } else { BRIEF_WAIT }
    }

    /// Names the first broken link. After that, other profiles may be reached.
    async fn give_up(&mut self) -> Problem {
        (self.accepts_any_profile, self.is_upgrading) = (true, false);
        let Target { profile, own_browser, launcher, .. } = &self.target;
        let (dir, home) = (profile.dir.display(), &profile.home);
        let was_connected = self.host.take().is_some();
        let (link, message) = if let Some(wanted) = self.choice.wanted().filter(|_| self.choice.is_preferred()) {
            let name = self.choice.find(&wanted).map_or(wanted, |known| known.name);
            ("browser", format!("The profile {name:?} is not open. Ask the person to open it, or see list_profiles."))
        } else if self.lease.is_some() || launcher.is_some() {
            let log = profile.browser_log();
            ("extension", format!("The extension in the browser on {dir} has not connected. See {}.", log.display()))
        } else if !own_browser {
            let advice = "Add --launch, or start one with `tabroost browser --profile-dir DIR`.";
            ("browser", format!("No browser runs on the profile {dir}. {advice}"))
        } else if was_connected {
            ("browser", "The browser has closed, or its extension was turned off. Open it and call again.".to_owned())
        } else {
            return diagnosis::first_broken(home).await.into();
        };
        Problem::new(Code::NotConnected, message).with("link", link)
    }

    async fn list_profiles(&self) -> Value {
        self.choice.list().await
    }

    fn switch_profile(&self, profile: Option<&str>) -> Result<Value> {
        self.choice.switch(profile)
    }
}

/// Adds the requests about profiles, which only the client that has the choice can answer.
struct ClientServices(Arc<ProfileChoice>);

#[async_trait]
impl Services for ClientServices {
    async fn serve(&self, request: HostRequest) -> Result<Value> {
        match request {
            HostRequest::ListProfiles => Ok(self.0.list().await),
            HostRequest::SwitchProfile { profile } => self.0.switch(profile.as_deref()),
            request => services::serve(request).await,
        }
    }
}

impl Drop for BrowserFinder {
    fn drop(&mut self) {
        self.disconnect();
    }
}
