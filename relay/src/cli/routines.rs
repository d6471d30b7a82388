//! `tabroost routines`: the saved routines, their documents and their earlier versions.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tabroost_bridge::limits::MAX_CALL_BYTES;
use tabroost_protocol::Command;
use tabroost_protocol::commands::routines::{
    DeleteRoutine, GetRoutine, ListRoutineVersions, ListRoutines, RestoreRoutine, SaveRoutine,
};

use super::session::Session;
use super::terminal::{aligned, items, shell_word, text};
use super::{BrowserArgs, print};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct RoutinesArgs {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Args)]
struct Named {
    /// The routine
    name: String,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Subcommand)]
enum Action {
    /// Print a routine's document, or that of an earlier version
    Show {
        #[command(flatten)]
        routine: Named,
        version: Option<String>,
    },
    /// Save a document as a routine; - is stdin
    Save {
        #[command(flatten)]
        routine: Named,
        file: PathBuf,
    },
    /// List a routine's earlier versions
    Versions(Named),
    /// Go back to an earlier version, by default the last
    Restore {
        #[command(flatten)]
        routine: Named,
        version: Option<String>,
    },
    /// Delete a routine with its earlier versions
    Delete(Named),
}

/// `saved` is the reply of a command that stored a routine.
pub fn tell_of_replaced(saved: &Value) {
    if !saved["replacedVersionId"].is_null() {
        let (name, id) = (shell_word(&text(&saved["name"])), text(&saved["replacedVersionId"]));
        eprintln!("The routine that had this name is kept. To go back to it: tabroost routines restore {name} {id}");
    }
}

async fn call(Named { name, browser }: Named, command: &str, mut args: Value) -> Result<Value> {
    args["name"] = name.into();
    Ok(Session::open(browser)?.call(command, args).await?)
}

fn table<const COLUMNS: usize>(rows: Vec<[String; COLUMNS]>, if_none: &str) -> Result<()> {
    Ok(print(if rows.is_empty() { if_none.to_owned() } else { aligned(&rows).join("\n") })?)
}

pub async fn run(RoutinesArgs { action, browser }: RoutinesArgs) -> Result<()> {
    let saved = match action {
        None => {
            let listed = Session::open(browser)?.call(ListRoutines::NAME, json!({})).await?;
            let row = |it: &Value| {
                let names: Vec<_> = items(&it["params"]).iter().map(|param| text(&param["name"])).collect();
                [text(&it["name"]), text(&it["lastRun"]["status"]), text(&it["lastRun"]["at"]), names.join(", ")]
            };
            return table(
                items(&listed["routines"]).iter().map(row).collect(),
                "There are no routines. Record one with `tabroost train URL`.",
            );
        }
        Some(Action::Versions(routine)) => {
            let listed = call(routine, ListRoutineVersions::NAME, json!({})).await?;
            let row = |it: &Value| {
                [
                    text(&it["versionId"]),
                    format!("replaced {}", text(&it["replacedAt"])),
                    format!("{} steps", it["steps"]),
                ]
            };
            return table(items(&listed["versions"]).iter().map(row).collect(), "It has no earlier versions.");
        }
        Some(Action::Show { routine, version }) => {
            return Ok(print(format_args!(
                "{:#}",
                call(routine, GetRoutine::NAME, json!({ "versionId": version })).await?
            ))?);
        }
        Some(Action::Delete(routine)) => {
            let deleted = call(routine, DeleteRoutine::NAME, json!({})).await?;
            return Ok(print(format_args!("Deleted {}.", text(&deleted["deleted"])))?);
        }
        Some(Action::Restore { routine, version }) => {
            call(routine, RestoreRoutine::NAME, json!({ "versionId": version })).await?
        }
        Some(Action::Save { routine, file }) => {
            let read = || {
                let source: Box<dyn Read> =
                    if file == *"-" { Box::new(io::stdin()) } else { Box::new(File::open(&file)?) };
                crate::text::read(source.take(MAX_CALL_BYTES as u64 + 1))
            };
            let document = read().with_context(|| format!("Cannot read {}", file.display()))?;
            call(routine, SaveRoutine::NAME, json!({ "routine": document })).await?
        }
    };
    tell_of_replaced(&saved);
    Ok(print(format_args!("Saved the routine {}.", text(&saved["name"])))?)
}
