//! Starting other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// `DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP`
#[cfg(windows)]
pub const DETACHED: u32 = 0x0000_0008 | 0x0000_0200;

pub fn run(program: &str, args: &[&str]) -> Result<()> {
    let output = Command::new(program).args(args).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
