//! A link that no evidence gave away can still log the person out. If it did so by clearing cookies, they are put back.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::TabCx;
use tabroost_protocol::Result;

pub async fn cookies(cx: &TabCx, url: &str) -> Result<Vec<Value>> {
    Ok(cx.tab.session.send("Network.getCookies", json!({ "urls": [url] })).await?.list("cookies").to_vec())
}

/// Gives whether any were gone. One that lasts only moments, as a flash message's does, is no login.
pub async fn restore(cx: &TabCx, url: &str, before: &[Value]) -> Result<bool> {
    let after = cookies(cx, url).await?;
    let is_same = |a: &Value, b: &Value| ["name", "domain", "path"].iter().all(|key| a[key] == b[key]);
    let is_gone = |old: &&Value| {
        let is_lasting = old["session"] == true || old.number("expires") * 1000.0 > cx.now() + 300_000.0;
        is_lasting
            && !old.text("value").is_empty()
            && !after.iter().any(|new| is_same(old, new) && !new.text("value").is_empty())
    };
    let as_param = |old: &Value| {
        let mut cookie = old.clone();
        // With a domain, Chrome would send it to subdomains too.
        if !old.text("domain").starts_with('.') {
            cookie["url"] = url.into();
            cookie.as_object_mut().map(|fields| fields.remove("domain"));
        }
        if old["session"] == true {
            cookie.as_object_mut().map(|fields| fields.remove("expires"));
        }
        cookie
    };
    let gone: Vec<_> = before.iter().filter(is_gone).map(as_param).collect();
    if !gone.is_empty() {
        cx.tab.session.send("Network.setCookies", json!({ "cookies": gone })).await?;
    }
    Ok(!gone.is_empty())
}
