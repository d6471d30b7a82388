//! The person's stored secrets. `secrets.json` lists them, and holds the values that no keychain took.

pub mod given;
mod keychain;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tabroost_bridge::paths::{create_private_dir, fingerprint};
use tabroost_protocol::secrets::Secret;

use crate::home::{Home, write_file};
use crate::text;

const VERSION: u32 = 1;
const MAX_SECRETS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct SecretEntry {
    pub origins: Vec<String>,
    /// `None` if it is in the keychain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct SecretsFile {
    version: u32,
    secrets: BTreeMap<String, SecretEntry>,
}

/// Two home folders share one keychain.
fn account(home: &Home, name: &str) -> String {
    format!("{name}@{}", fingerprint(home.path()))
}

pub fn list(home: &Home) -> Result<BTreeMap<String, SecretEntry>> {
    let path = home.secrets();
    let text = match File::open(&path).and_then(text::read) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let version = serde_json::from_str::<serde_json::Value>(&text).unwrap_or_default()["version"].as_u64();
    ensure!(version <= Some(VERSION.into()), "A newer tabroost wrote {}. Update tabroost to use it.", path.display());
    match serde_json::from_str::<SecretsFile>(&text) {
        Ok(stored) => Ok(stored.secrets),
        // The parser's own message may quote a value.
        Err(error) => bail!("{} is damaged at line {}. Mend or delete it.", path.display(), error.line()),
    }
}

fn edit<T>(home: &Home, change: impl FnOnce(&mut BTreeMap<String, SecretEntry>) -> Result<T>) -> Result<T> {
    let folder = home.path().join("run");
    create_private_dir(&folder)?;
    let lock = File::create(folder.join("secrets.lock"))?;
    lock.lock()?;
    let mut secrets = list(home)?;
    let outcome = change(&mut secrets)?;
    let text = serde_json::to_string_pretty(&SecretsFile { version: VERSION, secrets })? + "\n";
    write_file(&home.secrets(), text.as_bytes(), 0o600)?;
    // A new value in the keychain changes nothing in the file, by whose time a host knows to read again.
    File::options().append(true).open(home.secrets())?.set_modified(std::time::SystemTime::now())?;
    Ok(outcome)
}

/// Whether the keychain took it.
pub fn set(home: &Home, name: &str, origins: Vec<String>, value: String) -> Result<bool> {
    edit(home, |secrets| {
        let has_room = secrets.len() < MAX_SECRETS || secrets.contains_key(name);
        ensure!(has_room, "There are {MAX_SECRETS} secrets, which is the limit. Remove one.");
        let is_kept = keychain::store(&account(home, name), &value);
        let old = secrets.insert(name.to_owned(), SecretEntry { origins, value: (!is_kept).then_some(value) });
        if !is_kept && old.is_some_and(|old| old.value.is_none()) {
            keychain::remove(&account(home, name));
        }
        Ok(is_kept)
    })
}

/// As [`set`], for one that nothing has checked yet.
pub fn set_given(home: &Home, Secret { name, origins, value }: Secret, is_code_key: bool) -> Result<()> {
    let name = given::name(&name).context("The name cannot be used")?;
    let checked = |site: &String| given::origin(site).with_context(|| format!("The site {site} cannot be used"));
    let origins = origins.iter().map(checked).collect::<Result<Vec<_>>>()?;
    ensure!(!origins.is_empty(), "Name a site where it may be typed.");
    set(home, &name, origins, given::value(&value.unwrap_or_default(), is_code_key)?).map(drop)
}

/// Whether its value is gone too, which a locked keychain can prevent.
pub fn remove(home: &Home, name: &str) -> Result<bool> {
    edit(home, |secrets| {
        let entry =
            secrets.remove(name).with_context(|| format!("There is no secret {name}. See `tabroost secret list`."))?;
        Ok(entry.value.is_some() || keychain::remove(&account(home, name)))
    })
}

/// Once the keychain has kept us waiting, it is not asked for the rest.
pub fn load(home: &Home) -> Result<Vec<Secret>> {
    let mut is_stuck = false;
    let read = |(name, SecretEntry { origins, value }): (String, SecretEntry)| {
        let began = std::time::Instant::now();
        let value = value.or_else(|| if is_stuck { None } else { keychain::find(&account(home, &name)) });
        is_stuck |= began.elapsed() >= keychain::TIMEOUT;
        Secret { name, origins, value }
    };
    Ok(list(home)?.into_iter().map(read).collect())
}
