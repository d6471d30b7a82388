//! The folders in which programs keep their settings, on each system.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub struct Machine {
    /// As `std::env::consts::OS` names it.
    pub os: &'static str,
    pub home: PathBuf,
    pub variables: BTreeMap<OsString, OsString>,
}

impl Machine {
    pub fn this() -> Result<Self> {
        let home = env::home_dir().context("There is no home folder. Set HOME.")?;
        Ok(Self { os: env::consts::OS, home, variables: env::vars_os().collect() })
    }

    pub fn path_in(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(&OsString::from(variable)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The folder that `variable` names, else `usual` under the home folder.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        self.path_in(variable).unwrap_or_else(|| self.home.join(usual))
    }

    /// Where command-line tools keep theirs, on any system.
    pub fn xdg_config(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    /// Where desktop apps keep theirs.
    pub fn app_data(&self) -> PathBuf {
        match self.os {
            "macos" => self.home.join("Library/Application Support"),
            "windows" => self.folder("APPDATA", "AppData/Roaming"),
            _ => self.xdg_config(),
        }
    }
}
