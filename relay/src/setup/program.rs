//! The path by which clients and browsers start tabroost. It must outlast this run, and upgrades.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::home::{Home, own_path, write_file};

/// Where a binary that runs from a package runner's cache is copied.
pub fn copy(home: &Home) -> PathBuf {
    home.path().join("bin").join(format!("tabroost{EXE_SUFFIX}"))
}

pub fn stable_path(home: &Home) -> Result<PathBuf> {
    let own = own_path()?;
    let is_cache = |name: &str| matches!(name, "_npx" | "dlx") || name.starts_with("bunx-");
    if own.iter().any(|name| name.to_str().is_some_and(is_cache)) {
        return Ok(copy(home));
    }
    // A package manager's link stays, while the folder behind it changes with each version.
    let real = own.canonicalize()?;
    let on_path = which::which_all_global("tabroost").into_iter().flatten().find(|path| path.is_absolute());
    Ok(on_path.filter(|link| link.canonicalize().is_ok_and(|target| target == real)).unwrap_or(own))
}

/// Makes sure that this binary is at [`stable_path`].
pub fn install(home: &Home) -> Result<()> {
    match stable_path(home)? == copy(home) {
        true => write_file(&copy(home), &fs::read(own_path()?)?, 0o755),
        false => Ok(()),
    }
}
