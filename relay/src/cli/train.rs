//! `tabroost train`: records a task as the person does it, and saves it as a routine.

use std::future::pending;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tabroost_protocol::commands::routines::{ListRoutines, SaveRoutine};
use tabroost_protocol::commands::training::{TrainingStart, TrainingStatus, TrainingStop};
use tabroost_protocol::{Code, Command};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};
use tokio::time::sleep;

use super::session::Session;
use super::terminal::{items, shell_word, text};
use super::{BrowserArgs, print};

const POLL: Duration = Duration::from_millis(300);

#[derive(Args)]
pub struct TrainArgs {
    /// The page on which the task starts
    url: String,
    /// The routine's name; one of that name becomes an earlier version [default: a new one, after the site]
    #[arg(long, value_parser = routine_name)]
    name: Option<String>,
    /// The folder for the bundle [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<String>,
    /// Stop by itself after this long
    #[arg(long, value_name = "MINUTES", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=1440))]
    max_minutes: u32,
    #[command(flatten)]
    browser: BrowserArgs,
}

/// Checked first, as nobody wants to learn it after the demonstration.
fn routine_name(name: &str) -> Result<String> {
    let is_line = !name.trim().is_empty() && !name.contains(char::is_control);
    ensure!(is_line && name.chars().count() <= 100, "it must be one line of 1 to 100 characters, such as new-order");
    Ok(name.to_owned())
}

pub async fn run(TrainArgs { url, name, output_dir, max_minutes, browser }: TrainArgs) -> Result<()> {
    let session = Session::open(browser)?;
    let start =
        json!({ "url": url, "outputDir": output_dir, "maxDurationSec": max_minutes * 60, "maxInteractions": 5000 });
    let started = session.call(TrainingStart::SPEC.name, start).await?;
    let run = json!({ "runId": started["runId"] });
    let id = text(&run["runId"]);
    let kept = || {
        format!(
            "The demonstration is kept. Save it with: tabroost call save_routine '{{\"name\":\"NAME\",\"runId\":\"{id}\"}}'"
        )
    };

    let interrupt = crate::signal::stop_signal()?;
    print(format_args!("Recording {id}. Do the task in the new tab, then press Enter here, or Stop on the page."))?;
    tokio::select! {
        () = enter() => {}
        () = interrupt => {}
        ended = end_of(&session, &run) => ended.with_context(kept)?,
    }
    let stopped = session.call(TrainingStop::SPEC.name, run).await.with_context(kept)?;
    print(format_args!("The bundle is in {}", text(&stopped["outputDir"])))?;
    ensure!(stopped["recording"]["interactions"] != 0, "Nothing was done in the tab, so no routine was saved.");

    let name = match name {
        Some(name) => name,
        None => free_name(&session, &text(&started["targetUrl"])).await.with_context(kept)?,
    };
    let saved = session.call(SaveRoutine::SPEC.name, json!({ "name": name, "runId": id })).await.with_context(kept)?;
    items(&saved["warnings"]).iter().for_each(|warning| eprintln!("warning: {}", text(warning)));
    super::routines::tell_of_replaced(&saved);
    let option = |param: &Value| {
        let value = param.get("default").map_or_else(|| "VALUE".to_owned(), text);
        format!(" --param {}", shell_word(&format!("{}={value}", text(&param["name"]))))
    };
    let options: String = items(&saved["params"]).iter().map(option).collect();
    Ok(print(format_args!("Saved the routine {name}. Replay it with:\n  tabroost run {}{options}", shell_word(&name)))?)
}

/// With no terminal, stdin ends at once, and that is no request to stop.
async fn enter() {
    if !matches!(BufReader::new(stdin()).lines().next_line().await, Ok(Some(_))) {
        pending().await
    }
}

/// Returns once the run has stopped in the browser.
async fn end_of(session: &Session, run: &Value) -> Result<()> {
    loop {
        sleep(POLL).await;
        match session.call(TrainingStatus::SPEC.name, run.clone()).await {
            Ok(status) if status["runs"][0]["status"] != "recording" => return Ok(()),
            // A link drops when the service worker restarts, which the recording outlasts.
            Err(problem) if problem.code != Code::Disconnected => return Err(problem.into()),
            _ => {}
        }
    }
}

async fn free_name(session: &Session, url: &str) -> Result<String> {
    let host = url.split('/').nth(2).unwrap_or_default().split(':').next().unwrap_or_default();
    let stem: String =
        host.trim_start_matches("www.").replace(|c: char| !c.is_alphanumeric(), "-").chars().take(80).collect();
    let listed = session.call(ListRoutines::SPEC.name, json!({})).await?;
    let is_free = |name: &String| items(&listed["routines"]).iter().all(|routine| routine["name"] != *name);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    Ok([stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default())
}
