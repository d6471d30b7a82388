//! Which files may be sent to a page, and which may be written. Links are followed before a path is judged.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use tabroost_protocol::{Code, Problem, Result};

use crate::home::{Home, real, resolve};

/// In the home folder.
const OWN_FILES: [&str; 10] = [
    "policy.json",
    "secrets.json",
    "portal.token",
    "setup.json",
    "bin",
    "extension",
    "logs",
    "profile",
    "profiles",
    "run",
];
/// These are refused even where an allowed folder is inside them.
const KEY_FOLDERS: [&str; 6] = [".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];
/// What macOS and Windows have in the place of dot-folders.
const SETTINGS_FOLDERS: [&str; 2] = ["Library", "AppData"];

static HOME: OnceLock<Option<Home>> = OnceLock::new();

/// For the host, whose environment is Chrome's.
pub fn set_home(home: &Home) {
    HOME.get_or_init(|| Some(home.clone()));
}

/// Without regard to case, as most disks have none.
fn normalized(path: &Path) -> PathBuf {
    let followed = real(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let mut plain = PathBuf::new();
    for step in followed.components() {
        match step {
            Component::ParentDir => drop(plain.pop()),
            step => plain.push(step),
        }
    }
    real(plain).to_string_lossy().to_lowercase().into()
}

fn is_own(path: &Path) -> bool {
    let (path, home) = (normalized(path), HOME.get_or_init(|| Home::find().ok()));
    home.iter().any(|home| OWN_FILES.iter().any(|name| path.starts_with(normalized(&home.path().join(name)))))
}

fn refusal(path: &Path, complaint: &str) -> Problem {
    Problem::new(Code::PolicyDenied, format!("{} {complaint}", path.display()))
}

pub fn check_readable(path: &Path) -> Result<()> {
    if is_own(path) { Err(refusal(path, "is one of tabroost's own files, which are not read out.")) } else { Ok(()) }
}

pub fn check_writable(path: &Path, policy_file: &str) -> Result<()> {
    if is_own(path) || !policy_file.is_empty() && normalized(path) == normalized(policy_file.as_ref()) {
        return Err(refusal(path, "is the policy, or another of tabroost's own files. Use another name."));
    }
    Ok(())
}

pub fn check_upload(given: &Path, folders: &[String]) -> Result<()> {
    check_readable(given)?;
    let real = |path: &Path| path.canonicalize().or_else(|_| resolve(path).map_err(drop)).unwrap_or_default();
    let path = real(given);
    let has_step = |path: &Path, fits: fn(&str) -> bool| path.iter().any(|step| fits(&step.to_string_lossy()));
    let mut inner = folders.iter().map(|folder| real(folder.as_ref())).filter_map(|folder| {
        let rest = path.strip_prefix(&folder).ok().filter(|_| folder.is_absolute())?;
        let is_home = std::env::home_dir().is_some_and(|home| real(&home) == folder);
        let is_settings = is_home && SETTINGS_FOLDERS.iter().any(|name| rest.starts_with(name));
        // A browser's profile holds its cookies and passwords.
        let mut between = path.ancestors().take_while(|ancestor| *ancestor != folder);
        Some(
            is_settings
                || has_step(rest, |step| step.starts_with('.'))
                || between.any(|it| it.join("Local State").is_file()),
        )
    });
    let Some(first) = inner.next() else {
        let advice = "The person can add its folder to `files.folders` in the policy file.";
        return Err(refusal(
            given,
            &format!("is outside the folders that uploads may come from: {}. {advice}", folders.join(", ")),
        ));
    };
    if first && inner.all(|is_private| is_private)
        || has_step(&path, |step| KEY_FOLDERS.contains(&&*step.to_lowercase()))
    {
        return Err(refusal(
            given,
            "is a dot-file, or in a dot-folder or a browser's profile. Those are never uploaded.",
        ));
    }
    Ok(())
}
