//! The store, in which no secret lies as text. A document that holds one is encrypted whole, and reads back as it was.
//!
//! The key is in the same store, as a document must outlast the secret and be read with no host connected. So this
//! keeps a secret from a search of the disk, and not from someone who sets out to read the profile.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::store::{Fault, Store, Write};

use crate::vault::Vault;

const KEYS: &str = "seal/";
const VERSION: u32 = 1;
const OPENING: &str = "{\"sealedWith\":";

#[derive(Serialize, Deserialize)]
struct Key {
    version: u32,
    bytes: [u8; 32],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sealed {
    /// The key's place in the store.
    sealed_with: String,
    /// Above that of any document, so that a release which cannot open it leaves it untouched.
    version: u32,
    nonce: [u8; 12],
    text: String,
}

const SEALED_VERSION: u32 = 1000 + VERSION;

pub struct SealedStore {
    store: Rc<dyn Store>,
    vault: Rc<Vault>,
    random: Box<dyn Fn() -> u64>,
    /// By their places. The first is for what is written from now on.
    keys: Rc<Vec<(String, Key)>>,
}

fn random_bytes<const N: usize>(random: &dyn Fn() -> u64) -> [u8; N] {
    std::array::from_fn(|_| random() as u8)
}

fn apply(key: &Key, nonce: [u8; 12], bytes: &mut [u8]) {
    ChaCha20::new(&key.bytes.into(), &nonce.into()).apply_keystream(bytes);
}

/// One that cannot be opened stays as it is, and so reads as one of a newer release.
fn opened(keys: &[(String, Key)], text: String) -> String {
    let open = || {
        let sealed = serde_json::from_str::<Sealed>(&text).ok().filter(|sealed| sealed.version == SEALED_VERSION)?;
        let (_, key) = keys.iter().find(|(place, _)| *place == sealed.sealed_with)?;
        let mut bytes = BASE64_STANDARD.decode(&sealed.text).ok()?;
        apply(key, sealed.nonce, &mut bytes);
        String::from_utf8(bytes).ok()
    };
    text.starts_with(OPENING).then(open).flatten().unwrap_or(text)
}

impl SealedStore {
    pub async fn open(store: Rc<dyn Store>, vault: Rc<Vault>, random: Box<dyn Fn() -> u64>) -> Self {
        let read = |(place, text): (String, String)| Some((place, serde_json::from_str::<Key>(&text).ok()?));
        let mut keys: Vec<_> = store.list(KEYS).await.unwrap_or_default().into_iter().filter_map(read).collect();
        keys.retain(|(_, key)| key.version == VERSION);
        // A new key has a place of its own, so that it can never replace one that could not be read just now.
        if keys.is_empty() {
            keys.push((format!("{KEYS}{:016x}", random()), Key { version: VERSION, bytes: random_bytes(&random) }));
        }
        Self { store, vault, random, keys: Rc::new(keys) }
    }

    /// Some keys end in an address, by which a copy of something is looked up.
    fn key(&self, key: &str) -> String {
        key.split_once("://").map_or(key.to_owned(), |(own, address)| format!("{own}://{}", self.vault.masked(address)))
    }

    fn holds_secret(&self, text: &str) -> bool {
        // JSON inside a text is escaped once more than a secret is recognised through.
        let is_inside = || {
            let Ok(document) = serde_json::from_str::<Value>(text) else { return false };
            let mut masked = document.clone();
            self.vault.mask_json(&mut masked);
            masked != document
        };
        !self.vault.seen.spans(text).is_empty()
            || !self.vault.is_empty() && (!self.vault.spans(text).is_empty() || text.contains('\\') && is_inside())
    }

    fn sealed(&self, text: String) -> String {
        let ((place, key), nonce, mut bytes) = (&self.keys[0], random_bytes(&self.random), text.into_bytes());
        apply(key, nonce, &mut bytes);
        let text = BASE64_STANDARD.encode(bytes);
        json!(Sealed { sealed_with: place.clone(), version: SEALED_VERSION, nonce, text }).to_string()
    }
}

impl Store for SealedStore {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>> {
        let keys = self.keys.clone();
        self.store.get(&self.key(key)).map(move |found| Ok(found?.map(|text| opened(&keys, text)))).boxed_local()
    }

    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>> {
        let keys = self.keys.clone();
        let open = move |(key, text)| (key, opened(&keys, text));
        self.store.list(prefix).map(|found| Ok(found?.into_iter().map(open).collect())).boxed_local()
    }

    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>> {
        self.store.sizes(prefix)
    }

    fn write(&self, mut writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>> {
        let mut needs_key = false;
        for write in &mut writes {
            let Write::Put(key, text) = write else { continue };
            *key = self.key(key);
            if self.holds_secret(text) {
                (*text, needs_key) = (self.sealed(std::mem::take(text)), true);
            }
        }
        writes.extend(needs_key.then(|| Write::put(&self.keys[0].0, &self.keys[0].1)));
        self.store.write(writes)
    }
}
