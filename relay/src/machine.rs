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

    /// A browser can be launched without a home folder.
    pub fn this_or_bare() -> Self {
        Self::with_home(env::home_dir().unwrap_or_default())
    }

    fn with_home(home: PathBuf) -> Self {
        Self { os: env::consts::OS, home, variables: env::vars_os().collect() }
    }

    #[cfg(test)]
    pub fn like(os: &'static str, variables: &[(&str, &str)]) -> Self {
        Self {
            os,
            home: "/u".into(),
            variables: variables.iter().map(|(name, value)| (name.into(), value.into())).collect(),
        }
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
        if self.os == "windows" { self.folder("LOCALAPPDATA", "AppData/Local") } else { self.app_data() }
    }

    /// Windows' folders for programs, by their variables, which a client may not have passed on.
    pub fn program_folders(&self) -> [(&'static str, PathBuf); 3] {
        let drive = self.path_in("SYSTEMDRIVE").unwrap_or("C:".into());
        let folder = |name, usual| (name, self.path_in(name).unwrap_or(format!(r"{}\{usual}", drive.display()).into()));
        [
            folder("ProgramFiles", "Program Files"),
            folder("ProgramFiles(x86)", "Program Files (x86)"),
            ("LOCALAPPDATA", self.local_app_data()),
        ]
    }

    /// Where the system has installed a program. On macOS and Windows, `name` is a path under an applications folder.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders: Vec<PathBuf> = match self.os {
            "macos" => vec!["/Applications".into(), self.home.join("Applications")],
            "windows" => self.program_folders().map(|(_, folder)| folder).into(),
            _ => {
                // Some MCP clients start their servers without a PATH.
                let path = self.path_in("PATH").unwrap_or("/usr/local/bin:/usr/bin".into());
                return which::which_in_global(name, Some(path)).ok()?.next();
            }
        };
        folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    }
}
