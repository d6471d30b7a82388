//! Files and folders on their way to a page. Chrome reads a folder whole, so each file in it has to pass the check.

use std::path::{Path, PathBuf};

use tabroost_protocol::host_request::{LocalFile, Upload};
use tabroost_protocol::{Code, Problem, Result};

use super::files::{self, MAX_BYTES, unreadable};
use crate::file_access;

const MOST_ENTRIES: usize = 2000;
/// macOS puts one into every folder that Finder has shown.
const FINDER_FILE: &str = ".DS_Store";

struct Walk<'a> {
    contents: bool,
    folders: &'a [String],
    entries: usize,
    bytes: u64,
}

pub fn read(path: &str, contents: bool, folders: &[String]) -> Result<Upload> {
    let path = std::path::absolute(path).map_err(|error| unreadable(path.as_ref(), &error))?;
    Walk { contents, folders, entries: 0, bytes: 0 }.read(&path)
}

impl Walk<'_> {
    fn read(&mut self, path: &Path) -> Result<Upload> {
        file_access::check_upload(path, self.folders)?;
        self.entries += 1;
        if self.entries > MOST_ENTRIES || self.bytes > MAX_BYTES {
            let message = format!("A folder may hold {MOST_ENTRIES} files and 64 MiB. Upload it in parts.");
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        if !path.is_dir() {
            let file = files::read(&path.to_string_lossy(), self.contents)?;
            self.bytes += file.bytes;
            return Ok(Upload { file, inside: None });
        }
        let listed = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.map_err(|error| unreadable(path, &error))?;
        paths.retain(|inner| !inner.ends_with(FINDER_FILE) || inner.is_symlink());
        paths.sort();
        let inside: Vec<_> = paths.iter().map(|inner| self.read(inner)).collect::<Result<_>>()?;
        let file = LocalFile {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: path.to_string_lossy().into_owned(),
            mime_type: String::new(),
            bytes: inside.iter().map(|upload| upload.file.bytes).sum(),
            base64: None,
        };
        Ok(Upload { file, inside: Some(inside) })
    }
}
