//! `tabroost audit-egress`: every way by which data can leave, and how each is set up here. It sends nothing.

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use tabroost_protocol::Command;
use tabroost_protocol::commands::alerts::ListAlertChannels;
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::schedules::ListSchedules;

use super::session::Session;
use super::terminal::{items, text};
use super::{BrowserArgs, print};
use crate::home::Home;
use crate::services::{http, models, proxy};
use crate::settings;

#[derive(Args)]
pub struct EgressArgs {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Serialize)]
struct EgressRoute {
    name: &'static str,
    /// What leaves, and when.
    what: &'static str,
    /// Where it goes, as things are set up now.
    to: Vec<String>,
}

/// Without the path and the user, which often are the key.
fn origin(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or(("https", url));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
}

/// The origins of one field of what a command lists.
async fn places(session: &Session, command: &str, args: Value, list: &str, field: &str) -> Vec<String> {
    if !session.has_host().await {
        return vec!["not known, as no browser is running".to_owned()];
    }
    match session.call(command, args).await {
        Ok(reply) => {
            let urls = items(&reply[list]).iter().map(|item| text(&item[field]));
            urls.filter(|url| !url.is_empty()).map(|url| origin(&url)).collect()
        }
        Err(problem) => vec![format!("not known: {}", problem.message)],
    }
}

async fn routes(browser: BrowserArgs) -> Result<Vec<EgressRoute>> {
    let home = Home::find()?;
    let settings = settings::load(&home, browser.read_only)?;
    let policy = &settings.policy;
    let sites = match policy.sites.allow.as_slice() {
        [] => vec!["any site that the site rules do not deny".to_owned()],
        allowed => allowed.to_vec(),
    };
    let from = [&policy.source.folders[..], &policy.files.folders].concat().into_iter().map(|it| format!("from {it}"));
    let uploads = from.chain(["from the MCP client's roots".to_owned()]).collect();
    let session = Session::open(browser)?;
    let mut webhooks = places(&session, MonitorPage::NAME, json!({ "action": "status" }), "monitors", "webhook").await;
    webhooks.extend(places(&session, ListSchedules::NAME, json!({}), "schedules", "webhook").await);
    webhooks.dedup();
    let channels = places(&session, ListAlertChannels::NAME, json!({}), "channels", "address").await;
    let proxies = ["https://example.com/", "http://example.com/"].into_iter().filter_map(proxy::of);
    let mut proxies: Vec<_> = proxies.map(|proxy| format!("{}:{}", proxy.host(), proxy.port())).collect();
    proxies.dedup();
    let one = |place: &str| vec![place.to_owned()];
    let route = |name, what, to| EgressRoute { name, what, to };
    Ok(vec![
        route("MCP client", "Every reply. The client passes it on to its model's provider.", one("stdout")),
        route("Portal", "Every reply, with --portal, to whoever has the token.", one("a port on 127.0.0.1")),
        route("Sites", "What an agent types, navigates to, replays or runs in a page, with your cookies.", sites),
        route("Uploads", "Local files, to a site.", uploads),
        route("Webhooks", "A monitor's or a schedule's alerts, with the text that changed.", webhooks),
        route("Channels", "The same alerts, and the channel's own password or token.", channels),
        route("Models", "The goal and the pages of run_goal.", models::addresses().map(|url| origin(&url)).collect()),
        route("CrUX", "The address given to crux_metrics, and the API key.", one(&origin(&http::crux_url()))),
        route("Proxy", "Web requests for alerts and services, on their way. Doctor tries whether it answers.", proxies),
        route("Crawlio app", "What a script gives to its crawlio object.", one("the app's port on 127.0.0.1")),
        route(
            "Cloudflare",
            "Your API token, once, with init --cloudflare.",
            one(&origin(&crate::setup::cloudflare::api())),
        ),
        route(
            "Doctor",
            "A test request with the token, to each running portal that a client is set up for.",
            one("the portal's port on 127.0.0.1"),
        ),
        route("OCR", "A screenshot, for ocr_screenshot.", one("the tesseract program on this machine")),
        route("Keychain", "A secret's value, when you store it.", one("the system's keychain, which may sync")),
        route("Notifications", "The reason for an alert, if a monitor notifies.", one("the desktop")),
        route(
            "Files",
            "Screenshots, downloads, exports and logs; a bundle or a backup goes where you say.",
            vec![
                settings.artifact_dir.clone().unwrap_or_default(),
                home.path().display().to_string(),
                "the browser's download folder".to_owned(),
            ],
        ),
        route(
            "Login export",
            "A site's cookies, unmasked, if the dashboard allows it.",
            one("a file in your home folder"),
        ),
    ])
}

pub async fn run(EgressArgs { json, browser }: EgressArgs) -> Result<()> {
    let routes = routes(browser).await?;
    if json {
        return Ok(print(json!({ "egress": routes, "telemetry": false }))?);
    }
    for EgressRoute { name, what, to } in routes {
        print(format_args!(
            "{name}: {what}\n  {}",
            if to.is_empty() { "none is set up".to_owned() } else { to.join("\n  ") }
        ))?;
    }
    Ok(print("There is no telemetry and no update check.")?)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    fn find(folder: &Path, signs: &[&str], found: &mut Vec<String>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                find(&path, signs, found);
            } else if std::fs::read_to_string(&path).is_ok_and(|text| signs.iter().any(|sign| text.contains(sign))) {
                found.push(path.file_stem().unwrap().to_string_lossy().into_owned());
            }
        }
    }

    #[test]
    fn a_new_user_of_the_network_has_to_be_listed() {
        let mut found = Vec::new();
        find(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
            &["ureq::", "lettre::", "http::agent", "TcpStream::", "UdpSocket"],
            &mut found,
        );
        found.sort();
        assert_eq!(found, ["clients", "cloudflare", "crawlio", "egress", "http", "mail", "models", "proxy", "system"]);
    }
}
