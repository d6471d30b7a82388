//! Where the Chromium browsers keep their programs and their data on each system.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::home::Profile;
use crate::machine::Machine;

pub struct Browser {
    pub name: &'static str,
    pub user_data_dir: PathBuf,
    programs: &'static [&'static str],
}

/// Name, data folder under the system's place for those, and names for [`Machine::find_program`].
type BrowserPaths = (&'static str, &'static str, &'static [&'static str]);

const LINUX: &[BrowserPaths] = &[
    ("Chrome", "google-chrome", &["google-chrome", "google-chrome-stable"]),
    ("Chromium", "chromium", &["chromium", "chromium-browser"]),
    ("Edge", "microsoft-edge", &["microsoft-edge", "microsoft-edge-stable"]),
    ("Brave", "BraveSoftware/Brave-Browser", &["brave-browser", "brave"]),
];
const MACOS: &[BrowserPaths] = &[
    ("Chrome", "Google/Chrome", &["Google Chrome.app/Contents/MacOS/Google Chrome"]),
    ("Chromium", "Chromium", &["Chromium.app/Contents/MacOS/Chromium"]),
    ("Edge", "Microsoft Edge", &["Microsoft Edge.app/Contents/MacOS/Microsoft Edge"]),
    // Brave reads Chrome's host manifests here.
    ("Brave", "Google/Chrome", &["Brave Browser.app/Contents/MacOS/Brave Browser"]),
];
const WINDOWS: &[BrowserPaths] = &[
    ("Chrome", r"Google\Chrome\User Data", &[r"Google\Chrome\Application\chrome.exe"]),
    ("Chromium", r"Chromium\User Data", &[r"Chromium\Application\chrome.exe"]),
    ("Edge", r"Microsoft\Edge\User Data", &[r"Microsoft\Edge\Application\msedge.exe"]),
    ("Brave", r"BraveSoftware\Brave-Browser\User Data", &[r"BraveSoftware\Brave-Browser\Application\brave.exe"]),
];

/// The browsers that have a program or a data folder here, in order of preference.
pub fn browsers() -> Vec<Browser> {
    let is_here = |browser: &Browser| browser.user_data_dir.is_dir() || browser.program().is_some();
    known().into_iter().filter(is_here).collect()
}

/// The kind of sandbox that a browser here was installed in, if one was.
pub fn sandbox() -> Option<&'static str> {
    let home = env::home_dir()?;
    let flatpaks = ["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"];
    let is_flatpak = flatpaks.iter().any(|app| home.join(".var/app").join(app).is_dir());
    let is_snap = ["chromium", "brave"].iter().any(|app| home.join("snap").join(app).is_dir());
    is_snap.then_some("Snap").or(is_flatpak.then_some("Flatpak"))
}

pub fn known() -> Vec<Browser> {
    let machine = machine();
    let rows = match machine.os {
        "macos" => MACOS,
        "windows" => WINDOWS,
        _ => LINUX,
    };
    let data = machine.local_app_data();
    rows.iter().map(|&(name, folder, programs)| Browser { name, user_data_dir: data.join(folder), programs }).collect()
}

/// The program to launch: `$CHROME`, else the first one found.
pub fn executable() -> Result<PathBuf> {
    machine()
        .path_in("CHROME")
        .or_else(|| browsers().iter().find_map(Browser::program))
        .context("Found no Chrome, Chromium, Edge or Brave. Install one, or set CHROME to its path.")
}

impl Browser {
    /// Whichever runs on the profile.
    pub fn on(profile: &Profile) -> Self {
        Self { name: "The profile's browser", user_data_dir: profile.dir.clone(), programs: &[] }
    }

    /// By its lock on its folder, which one that crashed leaves behind.
    pub fn is_running(&self) -> bool {
        self.user_data_dir.join(if cfg!(windows) { "lockfile" } else { "SingletonLock" }).symlink_metadata().is_ok()
    }

    pub fn program(&self) -> Option<PathBuf> {
        let machine = machine();
        self.programs.iter().find_map(|name| machine.find_program(name))
    }
}

/// A browser can be launched without a home folder.
fn machine() -> Machine {
    Machine::with_home(env::home_dir().unwrap_or_default())
}
