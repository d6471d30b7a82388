//! Saves files in the artifact folder, such as screenshots and the output of scripts.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_bridge::paths::create_private_dir;
use tabroost_protocol::host_request::{Artifact, Contents, SavedFile};
use tabroost_protocol::{Code, Problem, Result};

use crate::home::write_file;

pub fn save(Artifact { folder, name, contents, append, max_bytes, policy_file }: Artifact) -> Result<SavedFile> {
    let folder = Path::new(&folder);
    let path = folder.join(checked_name(&name)?);
    let is_link = |step: &Path| step != folder && step.starts_with(folder) && step.is_symlink();
    if path.ancestors().any(is_link) {
        return Err(Problem::invalid(
            "name",
            "leads through a link, which may leave the artifact folder. Use another.",
        ));
    }
    crate::file_access::check_writable(&path, &policy_file)?;
    if path.exists() && !path.is_file() {
        return Err(Problem::invalid("name", "is taken by a folder or a special file. Use another."));
    }
    let data = match contents {
        Contents::Text(text) => text.into_bytes(),
        Contents::Base64(text) => {
            BASE64_STANDARD.decode(text).map_err(|_| Problem::invalid("contents", "is damaged."))?
        }
    };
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
