//! A link that no evidence gave away can still log the person out. If it did so by clearing cookies, they are put back.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_call::context::TabCx;
use tabroost_cdp::network;
use tabroost_protocol::Result;

pub async fn cookies(cx: &TabCx, url: &str) -> Result<Vec<Value>> {
    Ok(cx.tab.session.send(network::GetCookies { urls: Some(vec![url.to_owned()]) }).await?.cookies)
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
    let were_gone = !gone.is_empty();
    if were_gone {
        cx.tab.session.send(network::SetCookies { cookies: gone }).await?;
    }
    Ok(were_gone)
}
