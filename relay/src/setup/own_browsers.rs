//! Readies the person's own browsers without `init`: for an install that has no terminal, and after an upgrade.

use anyhow::Result;

use super::record::SetupRecord;
use crate::home::Home;
use crate::installed;
use crate::program;
use crate::{extension, registration};

/// Unpacks the extension, and registers the host with every browser that is here.
pub fn register(home: &Home) -> Result<()> {
    let (mut record, program) = (SetupRecord::load(home)?, program::stable_path(home)?);
    program::install(home)?;
    extension::unpack(&home.extension())?;
    for browser in installed::browsers() {
        record.manifests.extend([registration::register(home, &browser.hosts_dir, &program)?]);
    }
    record.save(home)
}

/// Puts this build in place if it has replaced the one that was set up, and says whether a reload will find it. A
/// binary from elsewhere changes nothing.
pub fn take_upgrade(home: &Home) -> Result<bool> {
    let program = program::stable_path(home)?;
    let Some(unpacked) = extension::unpacked_build(&home.extension()) else { return Ok(false) };
    if program == program::copy(home) || !registration::is_for(home, &program) {
        return Ok(unpacked == extension::BUILD_ID);
    }
    if cfg!(windows) {
        program::write_copy(home)?;
    }
    extension::unpack(&home.extension()).map(|()| true)
}
