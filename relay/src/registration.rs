//! The registration of the native host: a manifest that a browser finds, and the script that it names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tabroost_protocol::{EXTENSION_ID, HOST_NAME};

use crate::home::{Home, Profile, write_file};
use crate::installed;
use crate::machine::Machine;
use crate::program;

/// The file that tells a browser how to start the native host.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HostManifest {
    name: String,
    description: String,
    pub path: PathBuf,
    r#type: String,
    pub allowed_origins: Vec<String>,
}

impl HostManifest {
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }
}

pub fn origin() -> String {
    format!("chrome-extension://{EXTENSION_ID}/")
}

fn manifest_in(folder: &Path) -> PathBuf {
    folder.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json"))
}

/// Where [`register`] puts the manifest for a browser that looks in `hosts_dir`.
pub fn manifest_path(home: &Home, hosts_dir: &Path) -> PathBuf {
    manifest_in(if cfg!(windows) { home.path() } else { hosts_dir })
}

/// The manifest that such a browser would read now, which may be another home's.
pub fn in_force(hosts_dir: &Path) -> Option<PathBuf> {
    #[cfg(windows)]
    let (path, _) = (registry::read()?, hosts_dir);
    #[cfg(not(windows))]
    let path = manifest_in(hosts_dir);
    Some(path).filter(|path| path.exists())
}

/// Registers the host for one of the person's own browsers, and returns the manifest's path.
pub fn register(home: &Home, hosts_dir: &Path, program: &Path) -> Result<PathBuf> {
    let manifest = manifest_path(home, hosts_dir);
    write_manifest(&manifest, &write_start_script(home.path(), home, None, program)?)?;
    #[cfg(windows)]
    registry::write(&manifest)?;
    Ok(manifest)
}

/// Registers the host for a browser that the person runs on this profile, and returns the manifest's path.
pub fn register_for_profile(profile: &Profile, program: &Path) -> Result<PathBuf> {
    if cfg!(windows) {
        return register(&profile.home, &profile.dir, program);
    }
    let start_script = write_start_script(&profile.dir.join("Tabroost"), &profile.home, Some(&profile.dir), program)?;
    write_manifest(&manifest_in(&profile.dir), &start_script).map(|()| manifest_in(&profile.dir))
}

/// Some browsers have one registration for all profiles. If that works it is left alone, as the host that it starts
/// learns its home and profile from a launched browser's environment.
pub fn register_for_launch(profile: &Profile, program: &Path) -> Result<()> {
    let Some(shared) = installed::shared_hosts_dir(&Machine::this_or_bare(), &installed::executable()?) else {
        return register_for_profile(profile, program).map(drop);
    };
    let script = in_force(&shared).and_then(|manifest| HostManifest::read(&manifest)).map(|manifest| manifest.path);
    match script.filter(|script| script.is_file() && script.parent() != Some(profile.home.path())) {
        Some(_) => Ok(()),
        None => register(&profile.home, &shared, program).map(drop),
    }
}

/// The script that a manifest names, if it starts a host for this home.
pub fn start_script_in(manifest: &Path, home: &Home) -> Option<PathBuf> {
    let start_script = HostManifest::read(manifest)?.path;
    let names_home = |script: String| script.contains(&format!("--home {}", quoted(OS, home.path())));
    (start_script.parent() == Some(home.path()) || fs::read_to_string(&start_script).is_ok_and(names_home))
        .then_some(start_script)
}

/// Whether the person's own browsers were registered with this program.
pub fn is_for(home: &Home, program: &Path) -> bool {
    fs::read_to_string(home.path().join(script_name(OS))).is_ok_and(|script| script.contains(&quoted(OS, program)))
}

/// Takes the registration out of Windows' registry, if it is one of these manifests.
pub fn forget(manifests: &[PathBuf]) -> Result<()> {
    #[cfg(windows)]
    if registry::read().is_some_and(|manifest| manifests.contains(&manifest)) {
        registry::delete()?;
    }
    let _ = manifests;
    Ok(())
}

fn write_manifest(path: &Path, start_script: &Path) -> Result<()> {
    let manifest = HostManifest {
        name: HOST_NAME.to_owned(),
        description: "Connects the tabroost extension to MCP clients.".to_owned(),
        path: start_script.to_str().context("Chrome needs the host's path to be valid UTF-8")?.into(),
        r#type: "stdio".to_owned(),
        allowed_origins: vec![origin()],
    };
    write_file(path, (serde_json::to_string_pretty(&manifest)? + "\n").as_bytes(), 0o644)
}

const OS: &str = std::env::consts::OS;

fn script_name(os: &str) -> &'static str {
    if os == "windows" { "host.bat" } else { "host" }
}

fn quoted(os: &str, path: &Path) -> String {
    match path.to_string_lossy() {
        path if os == "windows" => format!("\"{}\"", path.replace('%', "%%")),
        path => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

/// `host` is the program that runs, which is `program` or a copy of it.
fn start_script(os: &str, (program, host): (&Path, &Path), home: &Path, profile_dir: Option<&Path>) -> String {
    let mut command = format!("{} host --home {}", quoted(os, host), quoted(os, home));
    command.extend(profile_dir.map(|dir| format!(" --profile-dir {}", quoted(os, dir))));
    match os {
        // Without the exit, the shell would read on in a file that an upgrade may have rewritten.
        "windows" => {
            format!("@echo off\r\nchcp 65001 >nul\r\nrem Copied from {}\r\n{command} & exit\r\n", quoted(os, program))
        }
        _ => format!("#!/bin/sh\nexec {command}\n"),
    }
}

/// A host manifest cannot carry arguments, and Chrome's environment knows nothing of our home, so a script does.
fn write_start_script(folder: &Path, home: &Home, profile_dir: Option<&Path>, program: &Path) -> Result<PathBuf> {
    // The host runs whenever Chrome does, and Windows would let no installer replace its file.
    let host = if cfg!(windows) { program::write_copy(home)? } else { program.to_owned() };
    let path = folder.join(script_name(OS));
    write_file(&path, start_script(OS, (program, &host), home.path(), profile_dir).as_bytes(), 0o700)?;
    Ok(path)
}

/// Windows has one key for each user. Chromium, Edge and Brave fall back on Chrome's.
#[cfg(windows)]
mod registry {
    use windows_registry::CURRENT_USER;

    use super::*;

    fn key() -> String {
        format!(r"Software\Google\Chrome\NativeMessagingHosts\{HOST_NAME}")
    }

    pub fn read() -> Option<PathBuf> {
        CURRENT_USER.open(key()).and_then(|key| key.get_string("")).ok().map(Into::into)
    }

    pub fn write(manifest: &Path) -> Result<()> {
        let written = CURRENT_USER.create(key()).and_then(|key| key.set_string("", manifest.to_string_lossy()));
        written.context("cannot write to the registry")
    }

    pub fn delete() -> Result<()> {
        CURRENT_USER.remove_tree(key()).context("cannot remove the host from the registry")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_s_script_keeps_odd_paths_whole() {
        let (program, copy, home) = (Path::new("/a b/t"), Path::new("/h/t"), Path::new("/it's 100%"));
        for os in ["linux", "macos"] {
            let script = start_script(os, (program, program), home, Some(Path::new("/p")));
            assert_eq!(script, "#!/bin/sh\nexec '/a b/t' host --home '/it'\\''s 100%' --profile-dir '/p'\n");
        }
        let script = start_script("windows", (program, copy), home, None);
        assert!(
            script.ends_with("rem Copied from \"/a b/t\"\r\n\"/h/t\" host --home \"/it's 100%%\" & exit\r\n"),
            "{script}"
        );
    }
}
