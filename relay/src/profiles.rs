//! The browser profiles that have connected, and a client's choice among them.
//!
//! Each host keeps a file about its own profile, so a list needs no browser and no lock.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_bridge::paths::fingerprint;
use tabroost_bridge::socket::Endpoint;
use tabroost_protocol::wire::ProfileTag;
use tabroost_protocol::{Code, EXTENSION_ID, Problem, Result};

use crate::home::{Home, write_file};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KnownProfile {
    version: u32,
    pub profile_id: String,
    pub name: String,
    first_seen_at: u64,
    last_seen_at: u64,
    /// Where its host last listened, until another takes that place.
    pub host: Option<Endpoint>,
}

fn folder(home: &Home) -> PathBuf {
    home.path().join("profiles")
}

impl KnownProfile {
    fn save(&self, home: &Home) -> anyhow::Result<()> {
        let name = format!("{}.json", fingerprint(Path::new(&self.profile_id)));
        write_file(&folder(home).join(name), json!(self).to_string().as_bytes(), 0o600)
    }

    fn matches(&self, wanted: &str) -> bool {
        self.profile_id == wanted || self.name.to_lowercase() == wanted.to_lowercase()
    }

    pub async fn is_open(&self) -> bool {
        let Some(host) = &self.host else { return false };
        host.connect().await.is_some()
    }
}

pub fn all(home: &Home) -> Vec<KnownProfile> {
    let read = |file: fs::DirEntry| serde_json::from_slice::<KnownProfile>(&fs::read(file.path()).ok()?).ok();
    let mut known: Vec<_> = fs::read_dir(folder(home)).into_iter().flatten().flatten().filter_map(read).collect();
    known.retain(|known| known.version <= VERSION);
    known.sort_by_key(|known| known.first_seen_at);
    known
}

/// For a host that is about to listen at `host`. `dir` is that of a browser that was given one.
pub fn announce(home: &Home, tag: &ProfileTag, host: &Endpoint, dir: Option<&Path>) -> anyhow::Result<()> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let (same, others): (Vec<_>, Vec<_>) = all(home).into_iter().partition(|known| known.profile_id == tag.id);
    for former in others.into_iter().filter(|known| known.host.as_ref() == Some(host)) {
        KnownProfile { host: None, ..former }.save(home)?;
    }
    let by_folder = || Some(dir?.file_name()?.to_string_lossy().into_owned());
    let by_id = || format!("Profile {}", tag.id.chars().take(4).collect::<String>());
    let known = KnownProfile {
        version: VERSION,
        profile_id: tag.id.clone(),
        name: tag.name.clone().or_else(by_folder).unwrap_or_else(by_id),
        first_seen_at: same.first().map_or(now, |known| known.first_seen_at),
        last_seen_at: now,
        host: Some(host.clone()),
    };
    known.save(home)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SavedChoice {
    version: u32,
    profile_id: Option<String>,
}

/// Which profile one client works in.
pub struct ProfileChoice {
    home: Home,
    /// Where a named client's choice outlives the process.
    file: Option<PathBuf>,
    /// An id or a name that the client asked for.
    preferred: Mutex<Option<String>>,
    /// The id of the profile that it last worked in.
    active: Mutex<Option<String>>,
}

impl ProfileChoice {
    /// The choice is saved under `storage_key`, if there is one. `given` is from the command line, and wins over it.
    pub fn new(home: &Home, storage_key: Option<String>, given: Option<String>) -> Self {
        let file = storage_key.map(|key| folder(home).join("choices").join(fingerprint(Path::new(&key))));
        let kept = || serde_json::from_slice::<SavedChoice>(&fs::read(file.as_ref()?).ok()?).ok()?.profile_id;
        Self { home: home.clone(), preferred: given.or_else(kept).into(), file, active: Mutex::default() }
    }

    /// The id or name of the only profile that will do, if the client has asked for one or worked in one.
    pub fn wanted(&self) -> Option<String> {
        self.preferred.lock().unwrap().clone().or_else(|| self.active.lock().unwrap().clone())
    }

    pub fn is_preferred(&self) -> bool {
        self.preferred.lock().unwrap().is_some()
    }

    pub fn set_active(&self, id: &str) {
        *self.active.lock().unwrap() = Some(id.to_owned());
    }

    pub fn find(&self, wanted: &str) -> Result<KnownProfile> {
        let known = all(&self.home);
        let mut fitting: Vec<_> = known.iter().filter(|known| known.matches(wanted)).collect();
        // A browser that was set up again has left its name behind.
        if fitting.len() > 1 {
            fitting.retain(|known| known.host.is_some());
        }
        let names = || known.iter().map(|known| format!("{:?}", known.name)).collect::<Vec<_>>().join(", ");
        Err(match fitting.as_slice() {
            [one] => return Ok((*one).clone()),
            [] if known.is_empty() => {
                Problem::new(Code::NotFound, "No profile has connected yet. Run `tabroost doctor`.")
            }
            [] => Problem::new(Code::NotFound, format!("No profile goes by {wanted:?}. Choose one of {}.", names())),
            _ => Problem::new(
                Code::Ambiguous,
                format!("Several profiles are named {wanted:?}. Give an id from list_profiles."),
            ),
        })
    }

    pub fn switch(&self, wanted: Option<&str>) -> Result<Value> {
        let known = wanted.map(|wanted| self.find(wanted)).transpose()?;
        let id = known.as_ref().map(|known| known.profile_id.clone());
        if let Some(file) = &self.file {
            let kept = json!(SavedChoice { version: VERSION, profile_id: id.clone() }).to_string();
            write_file(file, kept.as_bytes(), 0o600)
                .map_err(|error| Problem::new(Code::PermissionDenied, format!("{error:#}")))?;
        }
        self.preferred.lock().unwrap().clone_from(&id);
        let note = known.map_or("No profile is preferred.".to_owned(), |known| {
            format!("From the next call on, this client works in {:?}. Tabs and refs do not carry over.", known.name)
        });
        Ok(json!({ "preferred": id, "note": note }))
    }

    pub async fn list(&self) -> Value {
        let (mut profiles, mut connected) = (Vec::new(), None);
        let (wanted, preferred) = (self.wanted(), self.preferred.lock().unwrap().clone());
        let id_of = |wanted: Option<String>| Some(self.find(&wanted?).ok()?.profile_id);
        let wanted = id_of(wanted);
        for known in all(&self.home) {
            let is_open = known.is_open().await;
            let is_active = is_open && wanted.as_ref() == Some(&known.profile_id);
            connected = connected.or(is_active.then(|| known.profile_id.clone()));
            profiles.push(json!({
                "profileId": known.profile_id,
                "name": known.name,
                "extensionId": EXTENSION_ID,
                "firstSeenAt": known.first_seen_at,
                "lastSeenAt": known.last_seen_at,
                "connected": is_open,
                "active": is_active,
            }));
        }
        let hint = "switch_profile takes an id or a name. The person names a profile in the extension's popup.";
        json!({ "connected": connected, "preferred": id_of(preferred), "profiles": profiles, "hint": hint })
    }
}
