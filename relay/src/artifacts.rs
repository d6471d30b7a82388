//! Saves files in the artifact folder, such as screenshots and the output of scripts.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_bridge::paths::create_private_dir;
use tabroost_protocol::host_request::{Artifact, Contents, SavedFile};
use tabroost_protocol::{Code, Problem, Result};

use crate::home::write_file;

/// `name` has been checked.
fn place(folder: &str, name: &str, policy_file: &str) -> Result<PathBuf> {
    let (folder, path) = (Path::new(folder), Path::new(folder).join(name));
    let is_link = |step: &Path| step != folder && step.starts_with(folder) && step.is_symlink();
    if path.ancestors().any(is_link) {
        return Err(Problem::invalid(
            "name",
            "leads through a link, which may leave the artifact folder. Use another.",
        ));
    }
    crate::file_access::check_writable(&path, policy_file).map(|()| path)
}

fn bytes_of(contents: Contents) -> Result<Vec<u8>> {
    match contents {
        Contents::Text(text) => Ok(text.into_bytes()),
        Contents::Base64(text) => BASE64_STANDARD.decode(text).map_err(|_| Problem::invalid("contents", "is damaged.")),
    }
}

/// Makes the file at `path`, or else `name-2.ext`, `name-3.ext` and so on.
fn create_free(path: &Path) -> io::Result<(PathBuf, File)> {
    create_private_dir(path.parent().unwrap_or(path))?;
    let stem = path.file_stem().unwrap_or_default().display();
    let ending = path.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let (mut free, mut number) = (path.to_owned(), 1);
    loop {
        match options.write(true).create_new(true).open(&free) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return Ok((free, file?)),
        }
        free.set_file_name(format!("{stem}-{number}{ending}"));
    }
}

/// As [`save`], but replaces no file. A `download` is moved there.
pub fn keep(artifact: Artifact, download: Option<String>) -> Result<SavedFile> {
    let Artifact { folder, name, contents, max_bytes, policy_file, .. } = artifact;
    if !name.split('/').all(|step| !step.is_empty() && !step.starts_with('.') && !step.contains(['\\', ':'])) {
        return Err(Problem::invalid("name", "must stay inside the artifact folder."));
    }
    download.iter().try_for_each(|source| crate::file_access::check_readable(source.as_ref()))?;
    let (path, data) = (place(&folder, &name, &policy_file)?, bytes_of(contents)?);
    let unsaved = |error: io::Error| Problem::new(Code::PermissionDenied, format!("Cannot save {name}: {error}."));
    let source = download.as_ref().map(File::open).transpose().map_err(unsaved)?;
    let bytes =
        source.as_ref().map_or(Ok(data.len() as u64), |file| file.metadata().map(|it| it.len())).map_err(unsaved)?;
    if bytes > max_bytes {
        let message = format!("{name} would have {bytes} bytes, over the limit of {max_bytes}.");
        return Err(Problem::new(Code::LimitExceeded, message));
    }
    let (path, mut file) = create_free(&path).map_err(unsaved)?;
    let written = match source {
        Some(mut source) => io::copy(&mut source, &mut file).map(drop),
        None => file.write_all(&data),
    };
    written.and_then(|()| file.sync_all()).inspect_err(|_| drop(std::fs::remove_file(&path))).map_err(unsaved)?;
    // The copy is whole, so a download that cannot be removed is only left twice.
    drop(download.map(std::fs::remove_file));
    Ok(SavedFile { path: path.to_string_lossy().into_owned(), bytes })
}

pub fn save(Artifact { folder, name, contents, append, max_bytes, policy_file }: Artifact) -> Result<SavedFile> {
    let path = place(&folder, checked_name(&name)?, &policy_file)?;
    if path.exists() && !path.is_file() {
        return Err(Problem::invalid("name", "is taken by a folder or a special file. Use another."));
    }
    let data = bytes_of(contents)?;
    let kept = if append { path.metadata().map_or(0, |file| file.len()) } else { 0 };
    let bytes = kept + data.len() as u64;
    if bytes > max_bytes {
        let message = format!("{name} would have {bytes} bytes, over the limit of {max_bytes}. Start another file.");
        return Err(Problem::new(Code::LimitExceeded, message));
    }
    let written = if append { append_to(&path, &data).map_err(Into::into) } else { write_file(&path, &data, 0o600) };
    written.map_err(|error| Problem::new(Code::PermissionDenied, format!("Cannot save {name}: {error:#}.")))?;
    Ok(SavedFile { path: path.to_string_lossy().into_owned(), bytes })
}

pub fn checked_name(name: &str) -> Result<&str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    let is_step = |step: &str| !step.is_empty() && !step.ends_with('.') && step.bytes().all(is_plain);
    if name.len() <= 255 && !name.contains("..") && name.split('/').all(is_step) {
        return Ok(name);
    }
    let rule = "must stay inside the artifact folder: a relative path of letters, digits and ._/- without `..`.";
    Err(Problem::invalid("name", rule))
}

fn append_to(path: &Path, data: &[u8]) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)?.write_all(data)
}
