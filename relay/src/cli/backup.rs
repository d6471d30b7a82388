//! `tabroost backup` and `restore`: what the person has set up, as a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tabroost_bridge::limits::MAX_CALL_BYTES;
use tabroost_protocol::Command;
use tabroost_protocol::backup::{Backup, Restore};

use super::session::Session;
use super::terminal::{items, printable, text};
use super::{BrowserArgs, print};
use crate::home::write_file;

const SITE_RULES: &str = "settings/siteRules";
const KINDS: [(&str, &str); 6] = [
    ("routine/", "routine"),
    ("script/", "script"),
    ("schedule/", "schedule"),
    ("monitor/", "monitor"),
    ("channel/", "channel"),
    ("settings/", "setting"),
];

#[derive(Args)]
pub struct BackupArgs {
    /// The file to write. An earlier backup there that holds anything else is kept beside it
    file: PathBuf,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Args)]
pub struct RestoreArgs {
    /// A file from `tabroost backup`
    file: PathBuf,
    /// Replace what has the same name, instead of keeping it
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub async fn backup(BackupArgs { file, browser }: BackupArgs) -> Result<()> {
    let reply = Session::open(browser)?.send(Backup::SPEC, Value::Null).await?;
    let (backup, file) = (&reply["backup"], std::path::absolute(file)?);
    let old = file.is_file().then(|| read(&file).ok()).flatten().filter(|old| old["format"] == backup["format"]);
    let is_free = !file.exists() || file.metadata().is_ok_and(|old| old.is_file() && old.len() == 0);
    ensure!(is_free || old.is_some(), "{} exists, and is no backup. Choose another name.", file.display());
    if let Some(old) = &old {
        let advice = "To bring it into this profile, run `tabroost restore`. Else choose another name.";
        ensure!(
            !keys(backup).is_empty() || keys(old).is_empty(),
            "Nothing was written: this profile has nothing to save, and {} holds {}. {advice}",
            file.display(),
            tally(&keys(old))
        );
        let lost = lost_keys(old, backup);
        if !lost.is_empty() {
            let kept = keep_beside(&file)?;
            print(format_args!(
                "The earlier backup has {} that this lacks, and is now {}.",
                tally(&lost),
                kept.display()
            ))?;
        }
    }
    write_file(&file, format!("{backup:#}\n").as_bytes(), 0o600)?;
    items(&reply["warnings"]).iter().for_each(|warning| eprintln!("{}", text(warning)));
    for document in items(&reply["leftOut"]) {
        eprintln!("Left out {}: {}", text(&document["key"]), text(&document["reason"]));
    }
    Ok(print(format_args!("Saved {} to {}.", tally(&keys(backup)), file.display()))?)
}

fn keys(backup: &Value) -> Vec<String> {
    let documents = backup["documents"].as_object().into_iter().flat_map(|all| all.keys().cloned());
    // Earlier versions and sent rows go with their routines.
    let documents = documents.filter(|key| !key.starts_with("routine-version/") && !key.starts_with("rows/"));
    documents.chain(backup.get("siteRules").map(|_| SITE_RULES.to_owned())).collect()
}

/// What `old` holds and `new` does not. Another routine or script of the same name is not the same; monitors and
/// schedules have ids of their own, and change with each run.
fn lost_keys(old: &Value, new: &Value) -> Vec<String> {
    let is_lost = |key: &String| match new["documents"].get(key) {
        _ if key == SITE_RULES => old["siteRules"] != new["siteRules"],
        Some(document) => {
            ["routine/", "script/"].iter().any(|it| key.starts_with(it)) && *document != old["documents"][key]
        }
        None => true,
    };
    keys(old).into_iter().filter(is_lost).collect()
}

/// Copies `work.json` to the first free name of `work.1.json`, `work.2.json` and so on.
fn keep_beside(file: &Path) -> Result<PathBuf> {
    let ending = file.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
    let mut names = (1..).map(|number| file.with_extension(format!("{number}{ending}")));
    let kept = names.find(|name| !name.exists()).unwrap_or_default();
    write_file(&kept, &std::fs::read(file)?, 0o600)?;
    Ok(kept)
}

pub async fn restore(RestoreArgs { file, replace, browser }: RestoreArgs) -> Result<()> {
    let backup = read(&file)?;
    ensure!(backup.is_object(), "{} is no backup. Name a file that `tabroost backup` wrote.", file.display());
    let reply = Session::open(browser)?.send(Restore::SPEC, json!({ "backup": backup, "replace": replace })).await?;
    let [restored, kept] = ["restored", "kept"].map(|list| items(&reply[list]).iter().map(text).collect::<Vec<_>>());
    print(format_args!("Restored {}.", tally(&restored)))?;
    if !kept.is_empty() {
        print(format_args!("Kept as they were, unless you add --replace: {}.", kept.join(", ")))?;
    }
    if reply["lacksSentRows"] == true {
        print(
            "The backup's record of sent rows was left out, as this profile has one of its own. A list that was sent \
             from the other profile would be sent again from this one.",
        )?;
    }
    if reply["keptSiteRules"] == true {
        print("This profile has other site rules, and keeps them. Change them in the dashboard.")?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Value> {
    let open = || -> io::Result<_> { crate::text::read(File::open(path)?.take(2 * MAX_CALL_BYTES as u64)) };
    let text = open().with_context(|| format!("Cannot read {}", path.display()))?;
    serde_json::from_str(&text).map_err(|error| {
        let cause = printable(error.to_string());
        anyhow::anyhow!("{} is not JSON: {cause}. Name a whole file that `tabroost backup` wrote.", path.display())
    })
}

/// `2 routines, 1 monitor`.
fn tally(keys: &[String]) -> String {
    let count = |(prefix, noun)| match keys.iter().filter(|key| key.starts_with(prefix)).count() {
        0 => None,
        1 => Some(format!("1 {noun}")),
        count => Some(format!("{count} {noun}s")),
    };
    let counts: Vec<_> = KINDS.into_iter().filter_map(count).collect();
    if counts.is_empty() { "nothing".to_owned() } else { counts.join(", ") }
}
