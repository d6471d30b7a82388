//! The extension that this binary carries.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::home::{Profile, own_path, write_file};
use crate::registration;

/// A hash of the extension's files. The worker states its own in its welcome.
pub const BUILD_ID: &str = env!("BUILD_ID");

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Written last, so a folder that has it is whole.
const STAMP: &str = "build-id";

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
    registration::register_for_launch(profile, &own_path()?)
}
