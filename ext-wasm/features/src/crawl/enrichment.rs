//! Summaries of captured pages, by address.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::store::{Store, Write};
use tabroost_privacy::redact;
use tabroost_protocol::Result;

use super::VERSION;

const PREFIX: &str = "crawl/enrichment/";
const MOST_KEPT: usize = 200;

fn key(url: &str) -> String {
    format!("{PREFIX}{}", redact::text(url))
}

/// The newest first.
pub async fn all(store: &(dyn Store + 'static)) -> Result<Vec<Value>> {
    let mut all: Vec<Value> = store.load_all(PREFIX, VERSION).await?;
    all.sort_by(|a, b| b["summary"].text("capturedAt").cmp(a["summary"].text("capturedAt")));
    Ok(all.iter_mut().map(|stored| stored["summary"].take()).collect())
}

pub async fn find(store: &(dyn Store + 'static), url: &str) -> Result<Option<Value>> {
    Ok(store.load::<Value>(&key(url), VERSION).await?.map(|mut stored| stored["summary"].take()))
}

/// Keeps the figures of what `capture_page` gave for `url`.
pub async fn keep(store: &(dyn Store + 'static), url: &str, capture: &Value) -> Result<Value> {
    let mut summary = json!({
        "url": url,
        "title": capture["title"],
        "framework": capture["framework"],
        "capturedAt": capture["capturedAt"],
        "networkRequests": capture.list("networkRequests").len(),
        "consoleLogs": capture.list("consoleLogs").len(),
        "hasDomSnapshot": !capture["domSnapshot"].is_null(),
        "hasScreenshot": false,
    });
    redact::json(&mut summary);
    let old = all(store).await?.into_iter().skip(MOST_KEPT - 1).map(|old| Write::Delete(key(old.text("url"))));
    store
        .write(old.chain([Write::put(key(url), &json!({ "version": VERSION, "summary": summary }))]).collect())
        .await?;
    Ok(summary)
}
