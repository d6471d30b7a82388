//! Testing the links from a browser to this process. `doctor` reports on each, and a call names the first broken one.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tabroost_bridge::connection::Connection;
use tabroost_bridge::socket::Endpoint;
use tabroost_protocol::wire::Hello;
use tabroost_protocol::{Code, Problem, Result, VERSION};
use tokio::process::Command;

use crate::extension::BUILD_ID;
use crate::home::Home;
use crate::installed::{self, Browser};
use crate::log::FileLog;
use crate::registration::{self, HostManifest};
use crate::services::BasicServices;

/// Makes the host describe itself and leave.
pub const PROBE_VARIABLE: &str = "TABROOST_HOST_PROBE";
pub const RUN_INIT: &str = "Run `tabroost init`.";

#[derive(Clone)]
pub struct BrokenLink {
    pub link: &'static str,
    pub cause: String,
    pub fix: String,
}

/// What a host says of itself.
#[derive(Default, Serialize, Deserialize)]
pub struct ProbeReply {
    pub version: String,
    pub build: String,
    pub home: PathBuf,
}

impl BrokenLink {
    pub fn new(link: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { link, cause: cause.into(), fix: fix.into() }
    }
}

impl From<BrokenLink> for Problem {
    fn from(BrokenLink { link, cause, fix }: BrokenLink) -> Self {
        Problem::new(Code::NotConnected, format!("{cause} {fix}")).with("link", link)
    }
}

impl ProbeReply {
    /// Fails as the host would, if it cannot listen.
    pub fn own(home: &Home) -> anyhow::Result<Self> {
        home.probe().claim()?.map(|claim| claim.listen()).transpose()?;
        Ok(Self { version: VERSION.to_owned(), build: BUILD_ID.to_owned(), home: home.path().to_owned() })
    }
}

/// The scripts by which these browsers would start the host. A browser that is not running need not have one.
pub fn check_manifests(browsers: &[Browser]) -> Result<Vec<PathBuf>, BrokenLink> {
    let is_registered = |browser: &&Browser| registration::in_force(&browser.hosts_dir).is_some();
    let registered: Vec<_> = browsers.iter().filter(is_registered).collect();
    if registered.is_empty() {
        let fix = "Run `tabroost init` to use your own Chrome, or add --launch for a dedicated one.";
        let none = BrokenLink::new("manifest", "No browser has tabroost's native host registered.", fix);
        return Err(sandboxed().filter(|_| browsers.is_empty()).unwrap_or(none));
    }
    if let Some(browser) = browsers.iter().find(|browser| browser.is_running())
        && !registered.iter().any(|browser| browser.is_running())
    {
        return Err(BrokenLink::new(
            "manifest",
            format!("{} is running, and has no native host registered.", browser.name),
            RUN_INIT,
        ));
    }
    let mut start_scripts = registered.into_iter().map(read_manifest).collect::<Result<Vec<_>, _>>()?;
    start_scripts.dedup();
    Ok(start_scripts)
}

fn read_manifest(browser: &Browser) -> Result<PathBuf, BrokenLink> {
    let path = registration::in_force(&browser.hosts_dir).unwrap_or_default();
    let broken = |fault| {
        BrokenLink::new("manifest", format!("{}'s host manifest, {}, {fault}.", browser.name, path.display()), RUN_INIT)
    };
    let manifest = HostManifest::read(&path).ok_or_else(|| broken("cannot be read"))?;
    if !manifest.allowed_origins.contains(&registration::origin()) {
        return Err(broken("does not allow the extension"));
    }
    Some(manifest.path).filter(|path| path.is_file()).ok_or_else(|| broken("names a host that is not there"))
}

pub fn sandboxed() -> Option<BrokenLink> {
    let cause = format!("The browser from {} cannot start a native host from its sandbox.", installed::sandbox()?);
    Some(BrokenLink::new("browser", cause, "Install one from its .deb or .rpm package, and run `tabroost init`."))
}

/// Starts the host as a browser would. `None` if it has said nothing in time.
pub async fn start_host(home: &Home, start_script: &Path, timeout: Duration) -> Option<Result<ProbeReply, BrokenLink>> {
    let broken = |fault: &str| {
        BrokenLink::new("host", format!("The native host, {}, {fault}.", start_script.display()), RUN_INIT)
    };
    let mut command = Command::new(start_script);
    command.arg(registration::origin()).env(PROBE_VARIABLE, "1").stdin(Stdio::null()).kill_on_drop(true);
    Some(match tokio::time::timeout(timeout, command.output()).await.ok()? {
        Err(error) => Err(broken(&format!("does not start: {error}"))),
        Ok(output) if !output.status.success() => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            Err(broken(&format!("does not start ({}): {}", output.status, complaint.trim().trim_end_matches('.'))))
        }
        Ok(output) => match serde_json::from_slice::<ProbeReply>(&output.stdout) {
            Ok(facts) if facts.home == home.path() => Ok(facts),
            Ok(facts) => Err(BrokenLink {
                fix: "Set TABROOST_HOME to that, or run `tabroost init` with this one.".to_owned(),
                ..broken(&format!("listens in another home, {}", facts.home.display()))
            }),
            Err(_) => Err(broken("does not answer as tabroost does")),
        },
    })
}

/// What is left to blame once the host is known to start.
pub fn browser_fault(home: &Home, browsers: &[Browser]) -> BrokenLink {
    if let Some(browser) = browsers.iter().find(|browser| browser.lacks_developer_mode()) {
        let cause = format!("{} has turned the extension off, because Developer mode is off.", browser.name);
        return BrokenLink::new("extension", cause, "Turn on Developer mode at chrome://extensions, and leave it on.");
    }
    let load = format!(
        "check at chrome://extensions that tabroost is on. If it is missing, turn on Developer mode and load {} unpacked.",
        home.extension().display()
    );
    match browsers.iter().find(|browser| browser.is_running()) {
        Some(browser) => {
            let fix = format!("In that browser, {load} If it is on, click its reload button.");
            BrokenLink::new(
                "extension",
                format!("{} is running, but its extension has not connected.", browser.name),
                fix,
            )
        }
        None => sandboxed().unwrap_or(BrokenLink::new(
            "browser",
            "No browser is running.",
            format!("Open yours, and {load}"),
        )),
    }
}

/// Why none of the person's own browsers has connected. It takes under a second.
pub async fn first_broken(home: &Home) -> BrokenLink {
    let browsers = installed::browsers();
    let start_scripts = match check_manifests(&browsers) {
        Ok(start_scripts) => start_scripts,
        Err(broken) => return broken,
    };
    match start_host(home, &start_scripts[0], Duration::from_millis(700)).await {
        Some(Err(broken)) => broken,
        _ => browser_fault(home, &browsers),
    }
}

/// A connection to each extension that answers at one of these hosts.
pub async fn connect_all(hosts: impl IntoIterator<Item = Endpoint>) -> Vec<Result<Arc<Connection>>> {
    let hello = Hello { client: format!("doctor-{}", std::process::id()), ..Hello::default() };
    let mut connections = Vec::new();
    for host in hosts {
        let Some(stream) = host.connect().await else { continue };
        connections.extend(Connection::open(stream, &hello, Arc::new(BasicServices), &FileLog).await.transpose());
    }
    connections
}
