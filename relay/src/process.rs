//! Starting other programs.

use std::io;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn run(program: &str, args: &[&str]) -> Result<()> {
    let output = Command::new(program).args(args).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// Has `spawn` start a process that outlives this one. It gets the flags for Windows' `CreateProcess`.
#[cfg(windows)]
pub fn detached<T>(mut spawn: impl FnMut(u32) -> io::Result<T>) -> io::Result<T> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    // A child gets every inheritable handle, and whoever reads our output would then wait for its end too.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it changes only a flag, and fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    // A client may keep its server in a job that ends with it, and not every job can be left.
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    spawn(flags | CREATE_BREAKAWAY_FROM_JOB).or_else(|_| spawn(flags))
}

#[cfg(not(windows))]
pub fn detached<T>(mut spawn: impl FnMut(u32) -> io::Result<T>) -> io::Result<T> {
    spawn(0)
}
