//! The links on the clients' side: the portal, and each client's entry.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tabroost_bridge::surface::Surface;
use ureq::Agent;
use ureq::http::Uri;

use super::{Check, CheckStatus};
use crate::diagnosis::RUN_INIT;
use crate::home::Home;
use crate::machine::Machine;
use crate::portal::control::PortalInfo;
use crate::portal::{self, token};
use crate::setup::clients::{self, Client};
use crate::setup::config::Config;
use crate::setup::entry::{NAME, ServerEntry};
use crate::setup::record::SetupRecord;

const INIT_PORTAL: &str = "Run `tabroost init --portal`.";

pub async fn portal(home: &Home, portals: &[PortalInfo]) -> Check {
    let id = "portal.health";
    let installed = SetupRecord::load(home).ok().and_then(|record| record.portal);
    if let Some(service) = installed.filter(|service| !portals.iter().any(|portal| portal.port == service.port)) {
        let detail =
            format!("The portal is set up on port {}, but is not running. See {}.", service.port, home.log().display());
        return Check::new(id, CheckStatus::Error, detail).fix(RUN_INIT);
    }
    let mut checks = vec![Check::new(id, CheckStatus::Off, "No portal is running. Clients on stdio need none.")];
    for portal in portals {
        let (home, url) = (home.clone(), portal::url(portal.port));
        let address = url.clone();
        let answer = tokio::task::spawn_blocking(move || list_tools(&address, &token::read(&home)?)).await;
        let check = match answer.unwrap_or_else(|panic| Err(panic.into())) {
            Err(error) => Check::new(id, CheckStatus::Error, format!("{url} does not list its tools: {error:#}."))
                .fix("Restart the portal."),
            Ok(()) if portal.is_current() => {
                Check::new(id, CheckStatus::Ok, format!("{url} answers, and takes the token."))
            }
            Ok(()) => Check::new(id, CheckStatus::Warn, format!("{url} is another build of tabroost."))
                .fix("Restart the portal."),
        };
        checks.push(check.evidence(json!({ "url": url, "version": portal.version })));
    }
    checks.into_iter().max_by_key(|check| check.status).expect("there is a first")
}

fn list_tools(url: &str, token: &str) -> Result<()> {
    let agent = Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(10))).build().new_agent();
    let request = agent.post(url).header("authorization", format!("Bearer {token}")).content_type("application/json");
    request.send(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }).to_string())?;
    Ok(())
}

/// It is optional, so its absence is no error.
pub fn crawlio_app() -> Check {
    let id = "crawlio.app";
    let listens = |port: &u16| std::net::TcpStream::connect(("127.0.0.1", *port)).is_ok();
    match crate::services::crawlio::port().ok().filter(listens) {
        Some(port) => Check::new(id, CheckStatus::Ok, format!("The Crawlio app listens on port {port}."))
            .evidence(json!({ "port": port })),
        None => {
            Check::new(id, CheckStatus::Off, "The Crawlio app is not running. Only `crawlio.*` in scripts needs it.")
        }
    }
}

pub fn configs(home: &Home, portals: &[PortalInfo]) -> Result<Check> {
    let machine = Machine::this()?;
    let shared = clients::shared_files(&machine, &std::env::current_dir()?);
    let installed = clients::all(&machine).into_iter().filter(Client::is_installed);
    let checks: Vec<_> = installed.chain(shared).map(|client| (config(&client, home, portals), client.file)).collect();

    let worst = checks.iter().map(|(check, _)| check.status).max().unwrap_or(CheckStatus::Off);
    let at_worst: Vec<_> = checks.iter().map(|(check, _)| check).filter(|check| check.status == worst).collect();
    let names: Vec<_> = at_worst.iter().map(|check| check.id).collect();
    let faults: Vec<_> = at_worst.iter().map(|check| format!("{}: {}", check.id, check.detail)).collect();
    let id = "clients.configs";
    let summary = match worst {
        CheckStatus::Off => {
            Check::new(id, CheckStatus::Off, "No client that tabroost knows has its entry.").fix(RUN_INIT)
        }
        CheckStatus::Ok => Check::new(id, worst, format!("Set up: {}.", names.join(", "))),
        _ => Check { fix: at_worst[0].fix.clone(), ..Check::new(id, worst, faults.join(" ")) },
    };
    let each = checks.iter().map(|(Check { id, status, detail, fix, .. }, file)| {
        json!({ "name": id, "file": file.to_string_lossy(), "status": status, "detail": detail, "fix": fix })
    });
    Ok(summary.evidence(json!({ "clients": each.collect::<Value>() })))
}

fn tool_count(args: &[String]) -> usize {
    let words: Vec<_> = args.iter().flat_map(|arg| arg.split('=')).collect();
    let families = words.windows(2).filter(|pair| pair[0] == "--tools").flat_map(|pair| pair[1].split(','));
    let surface =
        if words.contains(&"--full") { Surface::Full } else { Surface::Families(families.map(Into::into).collect()) };
    surface.specs().count()
}

/// Runs nothing that the file names, and repeats none of its headers or variables.
fn config(client: &Client, home: &Home, portals: &[PortalInfo]) -> Check {
    let check = |status, detail: &str| Check::new(client.name, status, detail);
    let config = match Config::open(&client.file) {
        Ok(config) => config,
        Err(error) => {
            return check(CheckStatus::Warn, &format!("{error:#}.")).fix("Mend that file, and run `tabroost init`.");
        }
    };
    let Some(fields) = config.get(&client.key(&config)) else {
        return check(CheckStatus::Off, "It has no entry.").fix(RUN_INIT);
    };
    let redo = format!("Correct or delete its `{NAME}` entry in {}, and run `tabroost init`.", client.file.display());
    match client.dialect.read(fields) {
        None => check(CheckStatus::Error, "Its entry has neither a command nor an address.").fix(RUN_INIT),
        Some(_) if fields["disabled"] == true || fields["enabled"] == false => {
            check(CheckStatus::Warn, "Its entry is turned off.").fix("Turn it on in the client.")
        }
        Some(ServerEntry::Stdio { command, .. }) if which::which(&command).is_err() => {
            let is_moved = Path::new(&command).is_absolute() && Path::new(&command).file_stem() == Some(NAME.as_ref());
            check(CheckStatus::Error, &format!("Its command, {command}, cannot be run.")).fix(if is_moved {
                RUN_INIT
            } else {
                &redo
            })
        }
        Some(ServerEntry::Stdio { args, .. }) if tool_count(&args) > client.most_tools => {
            let detail = format!("It is offered {} tools, and takes {} at most.", tool_count(&args), client.most_tools);
            check(CheckStatus::Warn, &detail)
                .fix(format!("Take --full or --tools out of its entry in {}.", client.file.display()))
        }
        Some(ServerEntry::Stdio { env, .. }) => {
            let its_home =
                env.get("TABROOST_HOME").and_then(Value::as_str).and_then(|path| Home::at(path.as_ref()).ok());
            match its_home.filter(|other| other.path() != home.path()) {
                Some(other) => {
                    check(CheckStatus::Warn, &format!("It uses another home, {}.", other.path().display())).fix(redo)
                }
                None => check(CheckStatus::Ok, "It starts tabroost on stdio."),
            }
        }
        Some(ServerEntry::Http { url, headers }) => {
            let port = url.parse::<Uri>().ok().and_then(|url| url.port_u16());
            let sent = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
            let sent = sent.and_then(|(_, value)| value.as_str()).unwrap_or_default();
            // A value that the client fills in from its environment cannot be judged here.
            let is_indirect = sent.contains(['$', '{']) || fields.get("bearer_token_env_var").is_some();
            if !portals.iter().any(|portal| Some(portal.port) == port) {
                check(CheckStatus::Error, "No portal runs at its address.").fix(INIT_PORTAL)
            } else if is_indirect || token::read(home).is_ok_and(|token| sent.ends_with(&format!(" {token}"))) {
                check(CheckStatus::Ok, "It uses the portal.")
            } else {
                check(CheckStatus::Error, "It does not have the portal's token.").fix(INIT_PORTAL)
            }
        }
    }
}
