//! The links on the browser's side: the host's manifest, the host, the extension, its version and its permissions.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tabroost_bridge::connection::{CallUpdate, Connection};
use tabroost_protocol::commands::connection::GetCapabilities;
use tabroost_protocol::wire::{Format, Reply};
use tabroost_protocol::{Code, Command, Result, VERSION};

use super::{Check, CheckStatus};
use crate::cli::terminal::{items, text};
use crate::diagnosis::{self, BrokenLink, RUN_INIT};
use crate::extension::BUILD_ID;
use crate::home::{Home, Profile};
use crate::installed::{self, Browser};
use crate::machine::Machine;
use crate::registration;

const TIMEOUT: Duration = Duration::from_secs(10);
const RELOAD: &str = "Reload the extension at chrome://extensions.";

pub async fn check(profile: &Profile, own_browsers: bool, connections: &[Result<Arc<Connection>>]) -> Vec<Check> {
    let browsers = if own_browsers { installed::browsers() } else { vec![Browser::on(profile)] };
    let is_dedicated = connections.len() == 1 && profile.supervisor().connect().await.is_some();
    let shared = installed::executable().ok().and_then(|it| installed::shared_hosts_dir(&Machine::this_or_bare(), &it));
    let mut checks = match is_dedicated {
        true if shared.is_some() => ["nativehost.manifests", "nativehost.start"]
            .map(|id| Check::new(id, CheckStatus::Ok, "The dedicated browser has started the host."))
            .into(),
        true if own_browsers => host_checks(&profile.home, &[Browser::on(profile)]).await,
        _ => host_checks(&profile.home, &browsers).await,
    };
    let answering: Vec<_> = connections.iter().flatten().collect();
    checks.push(match connections.iter().find_map(|connection| connection.as_ref().err()) {
        Some(problem) => Check::broken("bridge.servers", BrokenLink::new("extension", &problem.message, RELOAD)),
        None if answering.is_empty() => {
            Check::broken("bridge.servers", diagnosis::browser_fault(&profile.home, &browsers))
        }
        None => {
            let whose = if is_dedicated {
                "a dedicated browser".to_owned()
            } else {
                format!("{} browser profile(s)", answering.len())
            };
            Check::new("bridge.servers", CheckStatus::Ok, format!("The extension answers in {whose}."))
                .evidence(json!({ "connected": answering.len() }))
        }
    });
    if answering.is_empty() {
        let untested = ["extension.version", "extension.permissions", "extension.profile"];
        checks.extend(untested.map(|id| Check::new(id, CheckStatus::Off, "Not tested, as no extension is connected.")));
        return checks;
    }
    checks.push(version(&answering));
    let mut permissions = Vec::new();
    for connection in &answering {
        permissions.push(self::permissions(connection).await);
    }
    checks.extend(permissions.into_iter().max_by_key(|check| check.status));
    checks.push(profiles(&answering));
    checks
}

async fn host_checks(home: &Home, browsers: &[Browser]) -> Vec<Check> {
    let start_scripts = match diagnosis::check_manifests(browsers) {
        Ok(start_scripts) => start_scripts,
        Err(broken) => {
            let untested =
                Check::new("nativehost.start", CheckStatus::Off, "Not tested, as the manifest is needed first.");
            return vec![Check::broken("nativehost.manifests", broken), untested];
        }
    };
    let registered = browsers.iter().filter(|browser| registration::in_force(&browser.hosts_dir).is_some());
    let names: Vec<_> = registered.map(|browser| browser.name).collect();
    let manifests =
        Check::new("nativehost.manifests", CheckStatus::Ok, format!("Registered for: {}.", names.join(", ")));
    let mut starts = Vec::new();
    for start_script in &start_scripts {
        let id = "nativehost.start";
        starts.push(match diagnosis::start_host(home, start_script, TIMEOUT).await {
            None => Check::broken(
                id,
                BrokenLink::new("host", format!("The native host, {}, hangs.", start_script.display()), RUN_INIT),
            ),
            Some(Err(broken)) => Check::broken(id, broken),
            Some(Ok(host)) if host.build != BUILD_ID => {
                Check::new(id, CheckStatus::Warn, format!("The host is another build of tabroost, {}.", host.version))
                    .fix(RUN_INIT)
            }
            Some(Ok(_)) => Check::new(id, CheckStatus::Ok, format!("{} starts the host.", start_script.display())),
        });
    }
    let start = starts.into_iter().max_by_key(|check| check.status);
    [manifests.evidence(json!({ "browsers": names }))].into_iter().chain(start).collect()
}

fn version(connections: &[&Arc<Connection>]) -> Check {
    let welcomes: Vec<_> = connections.iter().map(|connection| &connection.welcome).collect();
    let check = match welcomes.iter().find(|welcome| welcome.build != BUILD_ID) {
        None => Check::new("extension.version", CheckStatus::Ok, format!("The extension is this build of {VERSION}.")),
        Some(other) => {
            let detail = format!(
                "The extension is {} ({}), and this binary {VERSION} ({BUILD_ID}).",
                other.version, other.build
            );
            Check::new("extension.version", CheckStatus::Error, detail).fix(RUN_INIT)
        }
    };
    let builds = welcomes.iter().map(|welcome| json!({ "version": welcome.version, "build": welcome.build }));
    check.evidence(json!({ "extensions": builds.collect::<Value>() }))
}

async fn permissions(connection: &Arc<Connection>) -> Check {
    let id = "extension.permissions";
    let asking = async {
        let mut call = connection.clone().start(GetCapabilities::SPEC.name, json!({}), Format::Json, None).ok()?;
        match call.next().await? {
            CallUpdate::Done(Ok(Reply::Json(mut capabilities))) => {
                Some(Ok(capabilities.get_mut("permissions")?.take()))
            }
            CallUpdate::Done(Err(problem)) if problem.code == Code::InternalError => Some(Err(problem)),
            _ => None,
        }
    };
    let permissions = match tokio::time::timeout(TIMEOUT, asking).await {
        Ok(Some(Ok(permissions))) => permissions,
        Ok(Some(Err(problem))) => {
            return Check::new("extension.core", CheckStatus::Error, &problem.message).fix(RUN_INIT);
        }
        _ => {
            return Check::new(id, CheckStatus::Warn, "The extension does not say which permissions it has.")
                .fix(RUN_INIT);
        }
    };
    let missing: Vec<_> = items(&permissions["missing"]).iter().map(text).collect();
    let check = match missing.is_empty() {
        true => Check::new(id, CheckStatus::Ok, "All are granted."),
        false => Check::new(id, CheckStatus::Warn, format!("Optional and not granted: {}.", missing.join(", "))).fix(
            format!(
                "If you want what needs them, grant them at {}ui/dashboard.html#/settings/browser.",
                registration::origin()
            ),
        ),
    };
    check.evidence(permissions)
}

fn profiles(connections: &[&Arc<Connection>]) -> Check {
    let tags: Vec<_> = connections.iter().filter_map(|connection| connection.welcome.profile.as_ref()).collect();
    let names: Vec<_> = tags.iter().map(|tag| tag.name.as_deref().unwrap_or("one without a name")).collect();
    let detail = match connections.len() {
        1 => format!("One profile is connected: {}.", names.first().unwrap_or(&"an older extension's")),
        _ => format!("Connected: {}. A client chooses with switch_profile.", names.join(", ")),
    };
    Check::new("extension.profile", CheckStatus::Ok, detail).evidence(json!({ "profiles": tags }))
}
