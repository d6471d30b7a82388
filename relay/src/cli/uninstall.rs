//! `tabroost uninstall`: undoes `init`, and keeps the user's data.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use super::report::Report;
use crate::home::Home;
use crate::installed;
use crate::machine::Machine;
use crate::program;
use crate::setup::config::Config;
use crate::setup::entry::ServerEntry;
use crate::setup::record::{AddedEntry, SetupRecord};
use crate::setup::{clients, skills};
use crate::{portal, registration};

#[derive(Args)]
pub struct UninstallArgs {
    /// Print the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(UninstallArgs { dry_run, yes }: UninstallArgs) -> Result<ExitCode> {
    let (home, machine, mut report) = (Home::find()?, Machine::this()?, Report::new(dry_run, yes));
    let mut record = SetupRecord::load(&home)?;
    if !report.confirm("Remove tabroost from your clients and browsers?") {
        return Ok(ExitCode::SUCCESS);
    }
    let verb = report.verb("removed", "would remove");
    let news = |what: &str, was_there: bool| if was_there { format!("{verb} {what}") } else { String::new() };
    let mut is_clean = true;

    let unrecorded = entries_that_use(&home, &machine, &record)?;
    record.entries.extend(unrecorded);
    // The latest first, so that the entry that made a file is the one that finds it empty.
    for added in record.entries.iter().rev() {
        let outcome = added.remove(dry_run).map(|was_there| news(&added.key.join("."), was_there));
        is_clean &= report.step(added.file.display(), outcome);
    }
    for (file, written) in &record.skills {
        let outcome = skills::remove(file, written, dry_run).map(|was_there| news(&file.to_string_lossy(), was_there));
        is_clean &= report.step("Skill", outcome);
    }
    if let Some(service) = &record.portal {
        let outcome = if dry_run { Ok(()) } else { service.remove(&home, &machine).await };
        is_clean &= report.step("Portal", outcome.map(|()| news("its service", true)));
    }

    // A host that another home has registered since is that one's.
    let known = installed::known().into_iter().map(|browser| registration::manifest_path(&home, &browser.hosts_dir));
    record.manifests.extend(known);
    let manifests = record
        .manifests
        .iter()
        .filter_map(|manifest| Some([manifest.clone(), registration::start_script_in(manifest, &home)?]));
    let mut files: Vec<_> = manifests.flatten().collect();
    if !dry_run {
        is_clean &= report.step("Registry", registration::forget(&files).map(|()| String::new()));
    }
    files.extend([home.extension(), program::copy(&home)]);
    files.sort();
    files.dedup();
    for file in files.iter().filter(|file| file.exists()) {
        let outcome = match () {
            () if dry_run => Ok(()),
            () if *file == program::copy(&home) => program::remove(file),
            () => delete(file),
        };
        is_clean &= report.step("Files", outcome.map(|()| news(&file.to_string_lossy(), true)));
    }
    if is_clean && !dry_run && SetupRecord::path(&home).exists() {
        delete(&SetupRecord::path(&home))?;
    }
    report.say(format_args!(
        "\nYour data in {} is kept. Routines and monitors are in the browser, until you remove tabroost at chrome://extensions.",
        home.path().display()
    ));
    Ok(report.finish())
}

/// Entries that `init` changed or whose record is lost. One that launches its own browser never needed `init`.
fn entries_that_use(home: &Home, machine: &Machine, record: &SetupRecord) -> Result<Vec<AddedEntry>> {
    let program = program::stable_path(home)?;
    let is_ours = |entry| match entry {
        ServerEntry::Stdio { command, args, .. } => {
            Path::new(&command) == program && !args.contains(&"--launch".to_owned())
        }
        ServerEntry::Http { url, .. } => {
            record.portal.as_ref().is_some_and(|service| url.starts_with(&portal::url(service.port)))
        }
    };
    let found = clients::all(machine).into_iter().filter_map(|client| {
        let config = Config::open(&client.file).ok()?;
        let key = client.key(&config);
        is_ours(client.dialect.read(config.get(&key)?)?).then(|| AddedEntry::new(&client.file, &config, &key))
    });
    Ok(found.filter(|added| !record.has_entry(added)).collect())
}

fn delete(path: &Path) -> Result<()> {
    let outcome = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    outcome.with_context(|| format!("cannot remove {}", path.display()))
}
