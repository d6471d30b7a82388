//! A client's settings: its environment, and the policy file.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use tabroost_bridge::link::PolicyReader;
use tabroost_protocol::policy::{Policy, Source};
use tabroost_protocol::settings::Settings;
use tabroost_protocol::{Code, Problem, Result};

use crate::home::Home;
use crate::text;

const MAX_POLICY_BYTES: u64 = 1 << 20;

fn path_string(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A policy file that cannot be read stops the start, as going on would allow what the user meant to forbid.
pub fn load(home: &Home, read_only: bool) -> anyhow::Result<Settings> {
    let mut settings = Settings::from_env(|name| std::env::var(name).ok())?;
    let artifacts = settings.artifact_dir.map_or_else(|| Ok(home.artifacts()), std::path::absolute)?;
    settings.artifact_dir = Some(path_string(&artifacts));
    let file = settings.policy_file.as_ref().map_or_else(|| Ok(home.policy()), std::path::absolute)?;
    // Some clients start their servers in the root folder, which nobody chose to share.
    let working_dir = std::env::current_dir().ok().filter(|folder| folder.parent().is_some());
    let source = Source { read_only, ..source_of(&file, working_dir.into_iter().chain([artifacts])) };
    settings.policy = PolicyFile::new(&settings).read(&source)?;
    Ok(settings)
}

pub fn source_of(file: &Path, folders: impl IntoIterator<Item = PathBuf>) -> Source {
    let folders = folders.into_iter().chain([std::env::temp_dir()]).map(|folder| path_string(&folder)).collect();
    Source { file: path_string(file), folders, ..Source::default() }
}

/// The one in the home folder need not exist, unlike one that the person named.
#[derive(Default)]
pub struct PolicyFile {
    is_required: bool,
    was_there: bool,
}

impl PolicyFile {
    pub fn new(settings: &Settings) -> Self {
        let Policy { source, .. } = &settings.policy;
        Self { is_required: settings.policy_file.is_some(), was_there: Path::new(&source.file).exists() }
    }
}

impl PolicyReader for PolicyFile {
    /// A file counts as deleted only at the second look, as an editor may take it away for a moment to save it.
    fn read(&mut self, source: &Source) -> Result<Policy> {
        let path = Path::new(&source.file);
        let text = std::fs::File::open(path).and_then(|file| text::read(file.take(MAX_POLICY_BYTES)));
        let is_missing = text.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) && !path.is_symlink();
        let policy = match !std::mem::replace(&mut self.was_there, !is_missing) && is_missing && !self.is_required {
            true => Ok(Policy::default()),
            false => text.map_err(|error| format!("cannot be read: {error}")).and_then(|text| Policy::parse(&text)),
        };
        let mut policy = policy.map_err(|fault| {
            let example =
                r#"{"default": "allow", "deny": ["browser_evaluate"], "sites": {"deny": ["*.bank.example"]}}"#;
            let message = format!("The action policy {} {fault}. An example: {example}", path.display());
            Problem::new(Code::InvalidParam, message)
        })?;
        for folder in &mut policy.files.folders {
            let in_home = folder.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            *folder = path_string(&in_home.unwrap_or_else(|| path.with_file_name(&*folder)));
        }
        Ok(Policy { source: source.clone(), ..policy })
    }
}
