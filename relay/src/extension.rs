//! The extension that this binary carries, and the registration of the native host that it connects to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tabroost_protocol::{EXTENSION_ID, HOST_NAME};

use crate::home::{Home, Profile, own_path, write_file};
use crate::process;

/// A hash of the extension's files. The worker states its own in its welcome.
pub const BUILD_ID: &str = env!("BUILD_ID");

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Written last, so a folder that has it is whole.
const STAMP: &str = "build-id";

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

/// The build that is unpacked in `folder`.
pub fn unpacked_build(folder: &Path) -> Option<String> {
    fs::read_to_string(folder.join(STAMP)).ok()
}

pub fn unpack(folder: &Path) -> Result<()> {
    let whole = FILES.iter().all(|(name, _)| folder.join(name).exists());
    if whole && unpacked_build(folder).as_deref() == Some(BUILD_ID) {
        return Ok(());
    }
    for (name, contents) in FILES.iter().chain([&(STAMP, BUILD_ID.as_bytes())]) {
        write_file(&folder.join(name), contents, 0o644)?;
    }
    #[cfg(target_os = "linux")]
    FILES.iter().for_each(|(_, contents)| release(contents));
    Ok(())
}

/// A dedicated browser's supervisor lives on for hours, and would keep all that it has unpacked in memory.
#[cfg(target_os = "linux")]
fn release(embedded: &'static [u8]) {
    use rustix::mm::{Advice, madvise};

    let page = rustix::param::page_size();
    let whole_pages = embedded.get(embedded.as_ptr().align_offset(page)..).unwrap_or_default();
    // SAFETY: these pages are constant and come from the binary's file, from which they are read again if need be.
    let _ = unsafe {
        madvise(whole_pages.as_ptr().cast_mut().cast(), whole_pages.len() / page * page, Advice::LinuxDontNeed)
    };
}

/// Readies a dedicated browser's profile: the extension's files and the host's registration.
pub fn install(profile: &Profile) -> Result<()> {
    unpack(&profile.extension())?;
    write_file(&profile.extension().join(tabroost_protocol::LAUNCHED_MARK), b"", 0o644)?;
    register_for_profile(profile, &own_path()?).map(drop)
}

/// Registers the host for whatever browser runs on this profile, and returns the manifest's path.
pub fn register_for_profile(profile: &Profile, program: &Path) -> Result<PathBuf> {
    // Windows has one registration for all profiles, so there the host learns its profile from the environment.
    if cfg!(windows) {
        return register(&profile.home, profile.home.path(), program);
    }
    let start_script = write_start_script(&profile.dir.join("Tabroost"), &profile.home, Some(&profile.dir), program)?;
    write_manifest(&profile.dir, &start_script)
}

/// Registers the host for one of the person's own browsers, and returns the manifest's path.
pub fn register(home: &Home, user_data_dir: &Path, program: &Path) -> Result<PathBuf> {
    let manifest = write_manifest(user_data_dir, &write_start_script(home.path(), home, None, program)?)?;
    if cfg!(windows) {
        registry("add", &["/ve", "/f", "/d", &manifest.to_string_lossy()])?;
    }
    Ok(manifest)
}

pub fn manifest_path(user_data_dir: &Path) -> PathBuf {
    user_data_dir.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json"))
}

pub fn origin() -> String {
    format!("chrome-extension://{EXTENSION_ID}/")
}

/// The script that a manifest names, if it starts a host for this home.
pub fn start_script_in(manifest: &Path, home: &Home) -> Option<PathBuf> {
    let start_script = HostManifest::read(manifest)?.path;
    let names_home = |script: String| script.contains(&format!("--home {}", quoted(home.path())));
    (start_script.parent() == Some(home.path()) || fs::read_to_string(&start_script).is_ok_and(names_home))
        .then_some(start_script)
}

fn write_manifest(user_data_dir: &Path, start_script: &Path) -> Result<PathBuf> {
    let manifest = HostManifest {
        name: HOST_NAME.to_owned(),
        description: "Connects the tabroost extension to MCP clients.".to_owned(),
        path: start_script.to_str().context("Chrome needs the host's path to be valid UTF-8")?.into(),
        r#type: "stdio".to_owned(),
        allowed_origins: vec![origin()],
    };
    let path = manifest_path(user_data_dir);
    write_file(&path, (serde_json::to_string_pretty(&manifest)? + "\n").as_bytes(), 0o644)?;
    Ok(path)
}

/// A host manifest cannot carry arguments, and Chrome's environment knows nothing of our home, so a script does.
fn write_start_script(folder: &Path, home: &Home, profile_dir: Option<&Path>, program: &Path) -> Result<PathBuf> {
    let mut command = format!("{} host --home {}", quoted(program), quoted(home.path()));
    command.extend(profile_dir.map(|dir| format!(" --profile-dir {}", quoted(dir))));
    let (name, script) = match cfg!(windows) {
        true => ("host.bat", format!("@echo off\r\nchcp 65001 >nul\r\n{command}\r\n")),
        false => ("host", format!("#!/bin/sh\nexec {command}\n")),
    };
    let path = folder.join(name);
    write_file(&path, script.as_bytes(), 0o700)?;
    Ok(path)
}

fn quoted(path: &Path) -> String {
    match path.to_string_lossy() {
        path if cfg!(windows) => format!("\"{}\"", path.replace('%', "%%")),
        path => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

/// Runs `reg` on the host's key in Windows' registry. Chromium, Edge and Brave fall back on Chrome's key.
pub fn registry(operation: &str, options: &[&str]) -> Result<()> {
    let key = format!(r"HKCU\Software\Google\Chrome\NativeMessagingHosts\{HOST_NAME}");
    process::run("reg", &[&[operation, &key], options].concat())
}
