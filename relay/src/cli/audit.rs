//! `tabroost audit`.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use tabroost_protocol::Command;
use tabroost_protocol::commands::person::ReadAudit;

use super::session::Session;
use super::terminal::{aligned, items, text};
use super::{BrowserArgs, print};

#[derive(Args)]
pub struct AuditArgs {
    /// Only commands whose client, name, origin or outcome has this text
    matching: Option<String>,
    /// How many of the latest to show
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    limit: u32,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

/// The newest comes last.
pub async fn run(AuditArgs { matching, limit, json, browser }: AuditArgs) -> Result<()> {
    let trail = Session::open(browser)?.send(ReadAudit::SPEC, json!({ "limit": limit, "matching": matching })).await?;
    let entries: Vec<_> = items(&trail["entries"]).iter().rev().collect();
    if let Some(warning) = trail["warning"].as_str() {
        eprintln!("{warning}");
    }
    if json {
        return Ok(print(json!({ "entries": entries }))?);
    }
    if entries.is_empty() {
        print("The audit trail has no such command.")?;
    }
    let columns = ["at", "command", "outcome", "origin", "client"];
    let rows: Vec<_> = entries.iter().map(|entry| columns.map(|key| text(&entry[key]))).collect();
    Ok(aligned(&rows).into_iter().try_for_each(print)?)
}
