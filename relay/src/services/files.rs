//! Local files.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_protocol::host_request::LocalFile;
use tabroost_protocol::{Code, Problem, Result};

use crate::file_access;
use crate::home::{resolve, write_file};

pub const MAX_BYTES: u64 = 64 << 20;

/// A relative `path` starts at the client's working directory.
pub fn read(path: &str, contents: bool) -> Result<LocalFile> {
    let path = std::path::absolute(path).map_err(|error| unreadable(path.as_ref(), &error))?;
    let refused = |error| unreadable(&path, &error);
    file_access::check_readable(&path)?;
    // Before opening it: that would block on a named pipe.
    let metadata = path.metadata().map_err(refused)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "not a regular file" };
        return Err(Problem::new(Code::InvalidParam, format!("{} is {kind}. Name a file.", path.display())));
    }
    let file = File::open(&path).map_err(refused)?;
    let (mut bytes, mut base64) = (metadata.len(), None);
    if contents && bytes <= MAX_BYTES {
        let mut data = Vec::with_capacity(bytes as usize);
        bytes = file.take(MAX_BYTES + 1).read_to_end(&mut data).map_err(refused)? as u64;
        base64 = Some(BASE64_STANDARD.encode(data));
    }
    if bytes > MAX_BYTES {
        let message = format!("{} has {bytes} bytes, over the limit of 64 MiB. Use a smaller file.", path.display());
        return Err(Problem::new(Code::LimitExceeded, message));
    }
    Ok(LocalFile {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        mime_type: mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream").to_owned(),
        path: path.to_string_lossy().into_owned(),
        bytes,
        base64,
    })
}

/// Replaces nothing but an earlier JSON list, so that no settings file can be lost to it.
pub fn write_in_home(path: &str, text: &str, policy_file: &str) -> Result<PathBuf> {
    let refuse = |complaint: &str| Problem::invalid("outputPath", complaint);
    let home = std::env::home_dir().and_then(|home| resolve(&home).ok());
    let home = home.ok_or_else(|| refuse("cannot be used, as there is no home folder. Leave it out."))?;
    let path = path.strip_prefix("~/").map_or_else(|| path.into(), |rest| home.join(rest));
    let is_inside =
        |path: &PathBuf| path.starts_with(&home) && !path.components().any(|step| step == Component::ParentDir);
    let path =
        resolve(&path).ok().filter(|path| is_inside(path) && path.extension().is_some_and(|kind| kind == "json"));
    let path = path.ok_or_else(|| refuse("must be a .json file inside the home folder."))?;
    file_access::check_writable(&path, policy_file)?;
    let is_list =
        || std::fs::read(&path).is_ok_and(|old| serde_json::from_slice::<Vec<serde_json::Value>>(&old).is_ok());
    if path.exists() && !(path.is_file() && is_list()) {
        return Err(refuse("is taken by another kind of file. Use another."));
    }
    // An unchanged file would keep its mode.
    let _ = std::fs::remove_file(&path);
    write_file(&path, text.as_bytes(), 0o600)
        .map_err(|error| Problem::new(Code::PermissionDenied, format!("{error:#}.")))?;
    Ok(path)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::NotFound => Problem::new(Code::NotFound, format!("There is no file {path}. Check the path.")),
        io::ErrorKind::PermissionDenied => {
            Problem::new(Code::PermissionDenied, format!("This user may not read {path}. Check its permissions."))
        }
        _ => Problem::new(Code::InvalidParam, format!("Cannot read `{path}`: {error}. Check the path.")),
    }
}
