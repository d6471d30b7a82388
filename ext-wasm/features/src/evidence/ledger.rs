//! One client's findings, gaps and pictures. They outlive the worker, and go when the client does.

use std::cell::Cell;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::store::{Store, Write};
use tabroost_call::clients::BACKGROUND;
use tabroost_call::context::{Caller, Env};
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};
use url::form_urlencoded::byte_serialize;

use super::Gap;

const ROOT: &str = "evidence/";
const VERSION: u32 = 1;
const MOST_FINDINGS: usize = 1000;
/// Of each kind, the oldest make room.
const MOST_PICTURES: usize = 60;
const MOST_PAGES: usize = 500;

thread_local! {
    /// Orders the entries of one millisecond.
    static WRITTEN: Cell<u64> = const { Cell::new(0) };
}

fn prefix_of(client: &str) -> String {
    format!("{ROOT}{}/", byte_serialize(client.as_bytes()).collect::<String>())
}

pub struct Ledger<'a>(pub &'a Caller);

impl Ledger<'_> {
    fn store(&self) -> &(dyn Store + 'static) {
        &*self.0.ports().store
    }

    fn prefix(&self, kind: &str) -> String {
        prefix_of(&self.0.client().id) + kind
    }

    fn redacted(&self, mut entry: Value) -> Value {
        if self.0.settings().redact_secrets {
            redact::json(&mut entry);
        }
        entry
    }

    fn next_key(&self, kind: &str) -> String {
        let number = WRITTEN.replace(WRITTEN.get() + 1);
        format!("{}/{:015}-{number:09}", self.prefix(kind), self.0.now() as u64)
    }

    fn put(&self, key: String, entry: Value) -> Write {
        Write::put(key, &json!({ "version": VERSION, "entry": self.redacted(entry) }))
    }

    async fn load(&self, kind: &str) -> Result<Vec<Value>> {
        let documents: Vec<Value> = self.store().load_all(&self.prefix(kind), VERSION).await?;
        Ok(documents.into_iter().map(|mut document| document["entry"].take()).collect())
    }

    pub async fn findings(&self) -> Result<Vec<Value>> {
        self.load("finding").await
    }

    pub async fn add_finding(&self, finding: Value) -> Result<()> {
        let key = self.next_key("finding");
        if self.store().sizes(&self.prefix("finding")).await?.len() >= MOST_FINDINGS {
            let message = format!("There are {MOST_FINDINGS} findings. Call export_report, then clear_findings.");
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        Ok(self.store().write(vec![self.put(key, finding)]).await?)
    }

    /// Each with the address of its page.
    pub async fn gaps(&self) -> Result<Vec<(String, Gap)>> {
        let of_page = |page: Value| {
            let gaps: Vec<Gap> = serde_json::from_value(page["gaps"].clone()).unwrap_or_default();
            gaps.into_iter().map(move |gap| (page.text("url").to_owned(), gap))
        };
        Ok(self.load("gaps").await?.into_iter().flat_map(of_page).collect())
    }

    /// They replace those of an earlier read of the page.
    pub async fn set_gaps(&self, url: &str, gaps: &[Gap]) -> Result<()> {
        let page = self.redacted(json!({ "url": url, "gaps": gaps }));
        let known = self.store().list(&self.prefix("gaps")).await?;
        let excess = (known.len() + 1).saturating_sub(MOST_PAGES);
        let is_same =
            |text: &str| serde_json::from_str::<Value>(text).is_ok_and(|old| old["entry"]["url"] == page["url"]);
        let stale = known.into_iter().enumerate().filter(|(at, (_, text))| *at < excess || is_same(text));
        let mut writes: Vec<_> = stale.map(|(_, (key, _))| Write::Delete(key)).collect();
        writes.extend((!gaps.is_empty()).then(|| self.put(self.next_key("gaps"), page)));
        if !writes.is_empty() {
            self.store().write(writes).await?;
        }
        Ok(())
    }

    /// `[{caption, mimeType, data}]`.
    pub async fn pictures(&self) -> Result<Vec<Value>> {
        self.load("picture").await
    }

    pub async fn add_picture(&self, caption: String, mime_type: &str, data: &str) -> Result<()> {
        let mut writes = self.store().deletions(&self.prefix("picture")).await?;
        writes.truncate((writes.len() + 1).saturating_sub(MOST_PICTURES));
        let picture = json!({ "caption": caption, "mimeType": mime_type, "data": data });
        writes.push(self.put(self.next_key("picture"), picture));
        Ok(self.store().write(writes).await?)
    }

    /// Says how many findings there were.
    pub async fn clear(&self) -> Result<usize> {
        let count = self.store().sizes(&self.prefix("finding")).await?.len();
        self.store().write(self.store().deletions(&self.prefix("")).await?).await?;
        Ok(count)
    }
}

/// Deletes what belongs to clients that have left.
pub async fn sweep(env: &Env) {
    let Ok(entries) = env.ports.store.sizes(ROOT).await else { return };
    let present: Vec<_> =
        env.clients.all().iter().map(|client| prefix_of(&client.id)).chain([prefix_of(BACKGROUND)]).collect();
    let left = entries.into_iter().filter(|(key, _)| !present.iter().any(|prefix| key.starts_with(prefix)));
    let writes: Vec<_> = left.map(|(key, _)| Write::Delete(key)).collect();
    if !writes.is_empty() {
        drop(env.ports.store.write(writes).await);
    }
}
