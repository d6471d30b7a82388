//! `tabroost doctor`: tests each link from the binary to the clients, and names the first broken one.

mod browser;
mod clients;
mod system;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use tabroost_protocol::VERSION;

use super::print;
use super::terminal::printable;
use crate::diagnosis::{self, BrokenLink};
use crate::extension::BUILD_ID;
use crate::home::{Home, own_path};
use crate::portal::control;
use crate::settings;

/// `EX_UNAVAILABLE` of sysexits.h.
const NOTHING_CONNECTED: u8 = 69;

#[derive(Args)]
pub struct DoctorArgs {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
    /// Check the browser on this profile, instead of your own
    #[arg(long, value_name = "DIR")]
    profile_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum CheckStatus {
    /// Not in use, or not to be tested until an earlier link is mended.
    Off,
    Ok,
    Warn,
    Error,
}

#[derive(Serialize)]
struct Check {
    id: &'static str,
    status: CheckStatus,
    detail: String,
    evidence: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

impl Check {
    fn new(id: &'static str, status: CheckStatus, detail: impl Into<String>) -> Self {
        Self { id, status, detail: detail.into(), evidence: json!({}), fix: None }
    }

    fn broken(id: &'static str, BrokenLink { link, cause, fix }: BrokenLink) -> Self {
        Self::new(id, CheckStatus::Error, cause).fix(fix).evidence(json!({ "link": link }))
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    fn evidence(self, evidence: Value) -> Self {
        Self { evidence, ..self }
    }
}

pub async fn run(args: DoctorArgs) -> Result<ExitCode> {
    let home = Home::find()?;
    let (profile, own_browsers) = (home.profile(args.profile_dir.as_deref())?, args.profile_dir.is_none());
    let connections = diagnosis::connect_all(home.own_hosts().filter(|_| own_browsers).chain([profile.host()])).await;
    let portals = control::find_all(&home).await;
    let mut checks = vec![binary(&home)?];
    checks.extend(browser::check(&profile, own_browsers, &connections).await);
    checks.push(clients::portal(&home, &portals).await);
    checks.push(clients::configs(&home, &portals)?);
    checks.extend([clients::crawlio_app(), system::launch(), system::network()]);

    let first_broken = checks.iter().find(|check| check.status == CheckStatus::Error);
    if args.json {
        let count = |status| checks.iter().filter(|check| check.status == status).count();
        print(json!({
            "schema": "tabroost.doctor.v1",
            "generatedAt": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "version": VERSION,
            "checks": checks,
            "summary": { "ok": count(CheckStatus::Ok), "warn": count(CheckStatus::Warn), "off": count(CheckStatus::Off), "error": count(CheckStatus::Error) },
            "firstBroken": first_broken.map(|check| check.id),
        }))?;
    } else {
        for Check { id, status, detail, fix, .. } in &checks {
            print(format_args!("{:5}  {id:21}  {}", json!(status).as_str().unwrap_or_default(), printable(detail)))?;
            fix.iter().try_for_each(|fix| print(format_args!("{:30}{fix}", "")))?;
        }
        match first_broken {
            Some(Check { id, fix, .. }) => {
                print(format_args!("\nThe first broken link is {id}. {}", fix.as_deref().unwrap_or_default()))?
            }
            None => print("\nNo link is broken.")?,
        }
    }
    Ok(match first_broken {
        _ if connections.is_empty() => NOTHING_CONNECTED.into(),
        Some(_) => ExitCode::FAILURE,
        None => ExitCode::SUCCESS,
    })
}

fn binary(home: &Home) -> Result<Check> {
    let path = own_path()?;
    let check = match settings::load(home, false) {
        Ok(_) => Check::new(
            "binary",
            CheckStatus::Ok,
            format!("tabroost {VERSION} at {}. Its log is {}.", path.display(), home.log().display()),
        ),
        Err(error) => {
            Check::new("binary", CheckStatus::Error, format!("{error:#}")).fix("Correct that setting, or unset it.")
        }
    };
    Ok(check
        .evidence(json!({ "path": path.to_string_lossy(), "build": BUILD_ID, "home": home.path().to_string_lossy() })))
}
