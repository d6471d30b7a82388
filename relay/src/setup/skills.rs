//! The skills that this binary carries, and their copies in an agent's folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tabroost_bridge::paths::hash;

use super::clients::claude_folder;
use super::record::SetupRecord;
use crate::home::write_file;
use crate::machine::Machine;

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/skills.rs"));

/// Claude's own, and those of the project and of other agents where they exist.
pub fn folders(machine: &Machine, working_dir: &Path) -> Vec<PathBuf> {
    let others =
        [working_dir.join(".claude"), machine.home.join(".agents")].into_iter().filter(|folder| folder.is_dir());
    let mut folders: Vec<_> =
        [claude_folder(machine)].into_iter().chain(others).map(|agent| agent.join("skills")).collect();
    folders.dedup();
    folders
}

/// Gives the files that were left alone, because the user wrote or changed them.
pub fn install(folder: &Path, record: &mut SetupRecord) -> Result<Vec<PathBuf>> {
    let mut theirs = Vec::new();
    for (name, contents) in FILES {
        let path = folder.join(name);
        if fs::read(&path)
            .is_ok_and(|present| present != *contents && record.skills.get(&path) != Some(&hash(&present)))
        {
            theirs.push(path);
            continue;
        }
        write_file(&path, contents, 0o644)?;
        record.skills.insert(path, hash(contents));
    }
    Ok(theirs)
}

/// A file that the user has changed stays. Says whether there was anything to remove.
pub fn remove(path: &Path, written: &str, dry_run: bool) -> Result<bool> {
    let is_ours = fs::read(path).is_ok_and(|present| hash(&present) == written);
    if is_ours && !dry_run {
        fs::remove_file(path)?;
        // The skill's folder and `skills`, if that leaves them empty.
        let _ = path.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
    }
    Ok(is_ours)
}
