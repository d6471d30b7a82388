//! `$TABROOST_HOME/setup.json`: what `init` has added, so that `uninstall` takes away just that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::config::Config;
use super::service::Service;
use crate::home::{Home, write_file};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SetupRecord {
    version: u32,
    pub entries: Vec<AddedEntry>,
    pub manifests: BTreeSet<PathBuf>,
    /// Each file of a skill, with a hash of what was written.
    pub skills: BTreeMap<PathBuf, String>,
    pub portal: Option<Service>,
}

/// An entry in a client's file, and what was there before it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddedEntry {
    pub file: PathBuf,
    pub key: Vec<String>,
    /// How many of the key's parts were there.
    depth: usize,
    /// The file, or its outermost folder, that was not.
    first_missing: Option<PathBuf>,
}

impl SetupRecord {
    pub fn path(home: &Home) -> PathBuf {
        home.path().join("setup.json")
    }

    pub fn load(home: &Home) -> Result<Self> {
        let path = Self::path(home);
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Self { version: VERSION, ..Self::default() });
            }
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let record: Self = serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is damaged. Delete it, and run `tabroost init`", path.display()))?;
        ensure!(record.version <= VERSION, "{} is from a newer tabroost. Use that one.", path.display());
        Ok(record)
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        write_file(&Self::path(home), format!("{:#}\n", serde_json::to_value(self)?).as_bytes(), 0o600)
    }

    pub fn has_entry(&self, entry: &AddedEntry) -> bool {
        self.entries.iter().any(|known| (&known.file, &known.key) == (&entry.file, &entry.key))
    }
}

impl AddedEntry {
    /// To be called before the entry is put in.
    pub fn new(file: &Path, config: &Config, key: &[&str]) -> Self {
        Self {
            file: file.to_owned(),
            key: key.iter().map(|part| (*part).to_owned()).collect(),
            depth: config.depth(key),
            first_missing: file.ancestors().take_while(|path| path.symlink_metadata().is_err()).last().map(Into::into),
        }
    }

    pub fn made_the_file(&self) -> bool {
        self.first_missing.is_some()
    }

    /// Also removes the section, file and folders that were made for it, if they hold nothing else.
    /// Says whether there was anything to remove.
    pub fn remove(&self, dry_run: bool) -> Result<bool> {
        let key: Vec<_> = self.key.iter().map(String::as_str).collect();
        let mut config = Config::open(&self.file)?;
        config.set(&key, None)?;
        for parts in (self.depth + 1..key.len()).rev() {
            if config.get(&key[..parts]) == Some(&json!({})) {
                config.set(&key[..parts], None)?;
            }
        }
        if dry_run || !config.is_changed() {
            return Ok(config.is_changed());
        }
        config.save()?;
        if let Some(outermost) = &self.first_missing
            && fs::read_to_string(&self.file)?.chars().all(|c| c.is_whitespace() || "{}".contains(c))
        {
            fs::remove_file(&self.file)?;
            let mut made = self.file.ancestors().skip(1).take_while(|folder| folder.starts_with(outermost));
            let _ = made.try_for_each(fs::remove_dir);
        }
        Ok(true)
    }
}
