//! The log, `$TABROOST_HOME/logs/tabroost.log`, which all processes append to. It holds no arguments and no page data.

use std::fmt::{Arguments, Display};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use tabroost_bridge::paths::create_private_dir;
use tabroost_bridge::services::Log;

use crate::home::Home;

/// A longer log takes the place of `tabroost.old.log`.
const MAX_BYTES: u64 = 1 << 20;

static LOG: OnceLock<(PathBuf, &str)> = OnceLock::new();

/// Until this is called, notes go nowhere. `role` says what this process is.
pub fn open(home: &Home, role: &'static str) {
    LOG.get_or_init(|| (home.log(), role));
}

/// A log that cannot be written stops nothing.
pub fn note(event: impl Display) {
    let Some((path, role)) = LOG.get() else { return };
    let now = humantime::format_rfc3339_millis(SystemTime::now());
    let event = event.to_string().replace(char::is_control, " ");
    let _ = append(path, &format!("{now} {role}[{}] {event}\n", std::process::id()));
}

/// The log, for the bridge to write to.
pub struct FileLog;

impl Log for FileLog {
    fn note(&self, event: Arguments) {
        note(event);
    }
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(path))?;
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        fs::rename(path, path.with_extension("old.log"))?;
    }
    File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
}
