//! The path by which clients and browsers start tabroost. It must outlast this run, and upgrades.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::home::{Home, own_path, write_file};

/// Where a binary is copied that runs from a package runner's cache, or that is to be the host on Windows.
pub fn copy(home: &Home) -> PathBuf {
    home.path().join("bin").join(format!("tabroost{EXE_SUFFIX}"))
}

pub fn stable_path(home: &Home) -> Result<PathBuf> {
    let own = own_path()?;
    let is_cache = |name: &str| matches!(name, "_npx" | "dlx" | "Claude Extensions") || name.starts_with("bunx-");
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
        true => write_copy(home).map(drop),
        false => Ok(()),
    }
}

/// Puts this binary at [`copy`], even while an older one runs from there.
pub fn write_copy(home: &Home) -> Result<PathBuf> {
    let (path, own) = (copy(home), fs::read(own_path()?)?);
    if fs::read(&path).is_ok_and(|present| present != own) {
        remove(&path)?;
    }
    write_file(&path, &own, 0o755).map(|()| path)
}

/// Windows cannot delete a program that runs, but can rename it. What is left so goes at the next call.
pub fn remove(path: &Path) -> Result<()> {
    let left = fs::read_dir(path.parent().unwrap_or(path)).into_iter().flatten().flatten().map(|entry| entry.path());
    left.filter(|file| file.extension().is_some_and(|end| end == "old")).for_each(|file| drop(fs::remove_file(file)));
    let aside = (1..).map(|number| path.with_extension(format!("{number}.old"))).find(|name| !name.exists());
    let removed = fs::remove_file(path).or_else(|_| fs::rename(path, aside.unwrap_or_default()));
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
