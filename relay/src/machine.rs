//! The folders in which programs are installed and keep their settings, on each system.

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
        env::home_dir().map(Self::with_home).context("There is no home folder. Set HOME.")
    }

    pub fn with_home(home: PathBuf) -> Self {
        Self { os: env::consts::OS, home, variables: env::vars_os().collect() }
    }

    /// Windows ignores the case of a variable's name.
    pub fn path_in(&self, variable: &str) -> Option<PathBuf> {
        let is_it = |name: &OsString| name == variable || self.os == "windows" && name.eq_ignore_ascii_case(variable);
        self.variables.iter().find(|(name, value)| is_it(name) && !value.is_empty()).map(|(_, value)| value.into())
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

    /// As [`Self::app_data`], but for data that Windows does not copy between machines.
    pub fn local_app_data(&self) -> PathBuf {
        if self.os == "windows" { self.folder("LOCALAPPDATA", "") } else { self.app_data() }
    }

    /// Where the system has installed a program. On macOS and Windows, `name` is a path under an applications folder.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders: Vec<PathBuf> = match self.os {
            "macos" => vec!["/Applications".into(), self.home.join("Applications")],
            "windows" => {
                ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].iter().filter_map(|it| self.path_in(it)).collect()
            }
            _ => {
                // Some MCP clients start their servers without a PATH.
                let path = self.path_in("PATH").unwrap_or("/usr/local/bin:/usr/bin".into());
                return which::which_in_global(name, Some(path)).ok()?.next();
            }
        };
        folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    }
}
