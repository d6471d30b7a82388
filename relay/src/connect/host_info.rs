//! Watches the policy file and the secrets, so that the host can report each change to the extension.

use std::path::Path;
use std::time::SystemTime;

use async_trait::async_trait;
use tabroost_bridge::host::HostInfoSource;
use tabroost_bridge::link::PolicyReader;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::wire::HostInfo;

use crate::home::Home;
use crate::settings::{PolicyFile, source_of};
use crate::{log, secrets};

type FileStamp = Option<(SystemTime, u64)>;

pub struct HostInfoWatcher {
    home: Home,
    policy_file: PolicyFile,
    /// Of the policy file when it was last read with success.
    policy_stamp: Option<FileStamp>,
    secrets_stamp: FileStamp,
    info: HostInfo,
    has_reported: bool,
}

fn stamp(path: &Path) -> FileStamp {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl HostInfoWatcher {
    pub fn new(home: &Home, launched: bool) -> Self {
        let artifact_dir = home.artifacts().to_string_lossy().into_owned();
        let info = HostInfo { launched, artifact_dir, policy: None, secrets: Vec::new() };
        Self {
            home: home.clone(),
            policy_file: PolicyFile::default(),
            policy_stamp: None,
            secrets_stamp: None,
            info,
            has_reported: false,
        }
    }

    async fn read_secrets(&mut self) -> bool {
        let (home, stamp) = (self.home.clone(), stamp(&self.home.secrets()));
        if std::mem::replace(&mut self.secrets_stamp, stamp) == stamp {
            return false;
        }
        match tokio::task::spawn_blocking(move || secrets::load(&home)).await {
            Ok(Ok(secrets)) => self.info.secrets = secrets,
            Ok(Err(error)) => log::note(format_args!("{error:#}")),
            Err(_) => {}
        }
        true
    }

    /// Its list of commands is for clients, and must not lock the person out of the dashboard.
    fn read_policy(&mut self) -> bool {
        let stamp = Some(stamp(&self.home.policy()));
        if stamp == self.policy_stamp {
            return false;
        }
        let source = source_of(&self.home.policy(), [self.home.artifacts()]);
        let Ok(Policy { sites, files, source, .. }) = self.policy_file.read(&source) else { return false };
        (self.policy_stamp, self.info.policy) = (stamp, Some(Policy { sites, files, source, ..Policy::default() }));
        true
    }
}

#[async_trait]
impl HostInfoSource for HostInfoWatcher {
    async fn changed(&mut self) -> Option<HostInfo> {
        let is_first = !std::mem::replace(&mut self.has_reported, true);
        (self.read_policy() | self.read_secrets().await | is_first).then(|| self.info.clone())
    }

    fn forget_secrets(&mut self) {
        self.secrets_stamp = None;
    }
}
