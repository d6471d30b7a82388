//! Where the Chromium browsers keep their programs and their data on each system.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;
use tabroost_protocol::EXTENSION_ID;

use crate::home::Profile;
use crate::machine::Machine;

/// Chrome's reason for an unpacked extension that is off because Developer mode is.
const NEEDS_DEVELOPER_MODE: u64 = 1 << 24;

pub struct Browser {
    pub name: &'static str,
    pub user_data_dir: PathBuf,
    /// Where it looks for hosts' manifests, outside Windows.
    pub hosts_dir: PathBuf,
    programs: &'static [&'static str],
}

/// Name, data folder under the system's place for those, and names for [`Machine::find_program`].
type BrowserPaths = (&'static str, &'static str, &'static [&'static str]);

const LINUX: &[BrowserPaths] = &[
    ("Chrome", "google-chrome", &["google-chrome", "google-chrome-stable"]),
    ("Chromium", "chromium", &["chromium", "chromium-browser"]),
    ("Edge", "microsoft-edge", &["microsoft-edge", "microsoft-edge-stable"]),
    ("Brave", "BraveSoftware/Brave-Browser", &["brave-browser", "brave"]),
    ("Chrome Beta", "google-chrome-beta", &["google-chrome-beta"]),
    ("Chrome Dev", "google-chrome-unstable", &["google-chrome-unstable"]),
    ("Chrome Canary", "google-chrome-canary", &["google-chrome-canary"]),
    ("Edge Beta", "microsoft-edge-beta", &["microsoft-edge-beta"]),
    ("Edge Dev", "microsoft-edge-dev", &["microsoft-edge-dev"]),
];
const MACOS: &[BrowserPaths] = &[
    ("Chrome", "Google/Chrome", &["Google Chrome.app/Contents/MacOS/Google Chrome"]),
    ("Chromium", "Chromium", &["Chromium.app/Contents/MacOS/Chromium"]),
    ("Edge", "Microsoft Edge", &["Microsoft Edge.app/Contents/MacOS/Microsoft Edge"]),
    ("Brave", "BraveSoftware/Brave-Browser", &["Brave Browser.app/Contents/MacOS/Brave Browser"]),
    ("Chrome Beta", "Google/Chrome Beta", &["Google Chrome Beta.app/Contents/MacOS/Google Chrome Beta"]),
    ("Chrome Dev", "Google/Chrome Dev", &["Google Chrome Dev.app/Contents/MacOS/Google Chrome Dev"]),
    ("Chrome Canary", "Google/Chrome Canary", &["Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary"]),
    ("Edge Beta", "Microsoft Edge Beta", &["Microsoft Edge Beta.app/Contents/MacOS/Microsoft Edge Beta"]),
    ("Edge Dev", "Microsoft Edge Dev", &["Microsoft Edge Dev.app/Contents/MacOS/Microsoft Edge Dev"]),
];
const WINDOWS: &[BrowserPaths] = &[
    ("Chrome", "Google/Chrome/User Data", &["Google/Chrome/Application/chrome.exe"]),
    ("Chromium", "Chromium/User Data", &["Chromium/Application/chrome.exe"]),
    ("Edge", "Microsoft/Edge/User Data", &["Microsoft/Edge/Application/msedge.exe"]),
    ("Brave", "BraveSoftware/Brave-Browser/User Data", &["BraveSoftware/Brave-Browser/Application/brave.exe"]),
    ("Chrome Beta", "Google/Chrome Beta/User Data", &["Google/Chrome Beta/Application/chrome.exe"]),
    ("Chrome Dev", "Google/Chrome Dev/User Data", &["Google/Chrome Dev/Application/chrome.exe"]),
    ("Chrome Canary", "Google/Chrome SxS/User Data", &["Google/Chrome SxS/Application/chrome.exe"]),
    ("Edge Beta", "Microsoft/Edge Beta/User Data", &["Microsoft/Edge Beta/Application/msedge.exe"]),
    ("Edge Dev", "Microsoft/Edge Dev/User Data", &["Microsoft/Edge Dev/Application/msedge.exe"]),
];

fn all(machine: &Machine) -> Vec<Browser> {
    let rows = match machine.os {
        "macos" => MACOS,
        "windows" => WINDOWS,
        _ => LINUX,
    };
    let browser = |&(name, folder, programs): &BrowserPaths| {
        let moved =
            machine.path_in("CHROME_CONFIG_HOME").filter(|_| machine.os == "linux" && name.starts_with("Chrom"));
        let data = moved.unwrap_or_else(|| machine.local_app_data());
        let hosts = if (machine.os, name) == ("macos", "Brave") { "Google/Chrome" } else { folder };
        Browser { name, user_data_dir: data.join(folder), hosts_dir: data.join(hosts), programs }
    };
    rows.iter().map(browser).collect()
}

/// The browsers that have a program or a data folder here, in order of preference.
pub fn browsers() -> Vec<Browser> {
    all(&Machine::this_or_bare()).into_iter().filter(Browser::is_here).collect()
}

/// Those that a person can name: the stable ones, and the others that are here.
pub fn known() -> Vec<Browser> {
    all(&Machine::this_or_bare())
        .into_iter()
        .filter(|browser| !browser.name.contains(' ') || browser.is_here())
        .collect()
}

/// For a browser that reads no manifest from the profile that it is started on: where it does look.
pub fn shared_hosts_dir(machine: &Machine, program: &Path) -> Option<PathBuf> {
    let is_brave = program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("brave"));
    let brave = all(machine).into_iter().find(|browser| browser.name == "Brave")?;
    (is_brave || machine.os == "windows").then_some(brave.hosts_dir)
}

/// The kind of sandbox that a browser here was installed in, if one was.
pub fn sandbox() -> Option<&'static str> {
    let home = env::home_dir()?;
    let flatpaks = ["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"];
    let is_flatpak = flatpaks.iter().any(|app| home.join(".var/app").join(app).is_dir());
    let is_snap = ["chromium", "brave"].iter().any(|app| home.join("snap").join(app).is_dir());
    is_snap.then_some("Snap").or(is_flatpak.then_some("Flatpak"))
}

/// The program to launch: `$CHROME`, else the first one found.
pub fn executable() -> Result<PathBuf> {
    Machine::this_or_bare()
        .path_in("CHROME")
        .or_else(|| browsers().iter().find_map(Browser::program))
        .context("Found no Chrome, Chromium, Edge or Brave. Install one, or set CHROME to its path.")
}

impl Browser {
    /// Whichever runs on the profile.
    pub fn on(profile: &Profile) -> Self {
        let (user_data_dir, hosts_dir) = (profile.dir.clone(), profile.dir.clone());
        Self { name: "The profile's browser", user_data_dir, hosts_dir, programs: &[] }
    }

    fn is_here(&self) -> bool {
        self.user_data_dir.is_dir() || self.program().is_some()
    }

    /// By its lock on its folder, which one that crashed leaves behind.
    pub fn is_running(&self) -> bool {
        self.user_data_dir.join(if cfg!(windows) { "lockfile" } else { "SingletonLock" }).symlink_metadata().is_ok()
    }

    pub fn program(&self) -> Option<PathBuf> {
        let machine = Machine::this_or_bare();
        self.programs.iter().find_map(|name| machine.find_program(name))
    }

    /// Whether one of its profiles has turned the extension off for that.
    pub fn lacks_developer_mode(&self) -> bool {
        let says_so = |file: PathBuf| {
            let preferences: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            // It was a set of bits, and is now a list.
            let reasons = &preferences["extensions"]["settings"][EXTENSION_ID]["disable_reasons"];
            let mut reasons = reasons.as_array().into_iter().flatten().chain([reasons]).filter_map(Value::as_u64);
            reasons.find(|reason| reason & NEEDS_DEVELOPER_MODE != 0)
        };
        let profiles = fs::read_dir(&self.user_data_dir).into_iter().flatten().flatten();
        profiles
            .flat_map(|it| ["Preferences", "Secure Preferences"].map(|name| it.path().join(name)))
            .find_map(says_so)
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_folders_are_where_each_system_keeps_them() {
        let cases = [
            ("linux", "Chrome Beta", "/moved/google-chrome-beta"),
            ("linux", "Edge", "/u/.config/microsoft-edge"),
            ("macos", "Chrome Canary", "/u/Library/Application Support/Google/Chrome Canary"),
            ("windows", "Chrome Canary", "/u/AppData/Local/Google/Chrome SxS/User Data"),
        ];
        for (os, name, folder) in cases {
            let browsers = all(&Machine::like(os, &[("CHROME_CONFIG_HOME", "/moved")]));
            assert_eq!(browsers.iter().find(|browser| browser.name == name).unwrap().user_data_dir, Path::new(folder));
        }
    }

    #[test]
    fn a_launched_brave_and_all_on_windows_look_outside_their_profile() {
        let shared = |os, program: &str| shared_hosts_dir(&Machine::like(os, &[]), program.as_ref());
        assert_eq!(shared("linux", "/bin/brave-browser").unwrap(), Path::new("/u/.config/BraveSoftware/Brave-Browser"));
        assert_eq!(
            shared("macos", "/A/Brave Browser").unwrap(),
            Path::new("/u/Library/Application Support/Google/Chrome")
        );
        assert!(shared("windows", "chrome.exe").is_some());
        assert_eq!([shared("linux", "/bin/chromium"), shared("macos", "/A/Google Chrome")], [None, None]);
    }
}
