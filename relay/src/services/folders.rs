//! Folders of text files, such as a bundle. A relative path starts at the client's working directory.

use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::UNIX_EPOCH;

use tabroost_protocol::host_request::{Entry, Folder};
use tabroost_protocol::{Code, Problem, Result};

use super::files::{self, MAX_BYTES, unreadable};
use crate::artifacts::checked_name;
use crate::file_access;
use crate::home::write_file;
use crate::text;

const MAX_ENTRIES: usize = 10_000;

pub fn list(path: &str) -> Result<Folder> {
    let path = std::path::absolute(path).map_err(|error| unreadable(path.as_ref(), &error))?;
    let entries = match fs::read_dir(&path) {
        Ok(entries) => {
            let mut entries: Vec<_> = entries.flatten().take(MAX_ENTRIES).flat_map(describe).collect();
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            Some(entries)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) if error.kind() == ErrorKind::NotADirectory => {
            return Err(Problem::new(Code::InvalidParam, format!("{} is not a folder. Name one.", path.display())));
        }
        Err(error) => return Err(unreadable(&path, &error)),
    };
    Ok(Folder { path: path.to_string_lossy().into_owned(), entries })
}

fn describe(entry: DirEntry) -> io::Result<Entry> {
    let metadata = entry.path().metadata()?;
    Ok(Entry {
        name: entry.file_name().to_string_lossy().into_owned(),
        path: entry.path().to_string_lossy().into_owned(),
        bytes: metadata.len(),
        modified_at: metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64,
        is_folder: metadata.is_dir(),
    })
}

pub fn read(folder: &str, name: &str) -> Result<String> {
    let path = files::read(&Path::new(folder).join(checked_name(name)?).to_string_lossy(), false)?.path;
    let text = File::open(&path).and_then(|file| text::read(io::Read::take(file, MAX_BYTES)));
    text.map_err(|error| unreadable(path.as_ref(), &error))
}

pub fn write(folder: &str, name: &str, text: &str, policy_file: &str) -> Result<()> {
    let path = Path::new(folder).join(checked_name(name)?);
    file_access::check_writable(&path, policy_file)?;
    write_file(&path, text.as_bytes(), 0o600).map_err(|error| {
        Problem::new(
            Code::PermissionDenied,
            format!("Cannot save {name}: {error:#}. Use a folder that can be written."),
        )
    })
}
