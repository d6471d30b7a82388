//! Filling in `{{secret:NAME}}`, for the origin that is about to receive it.

use serde_json::json;
use tabroost_base::text::quoted;
use tabroost_call::context::Cx;
use tabroost_privacy::vault::codes::Codes;
use tabroost_privacy::vault::seen::Kind;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::secrets::{CODE_KEY, first_placeholder};
use tabroost_protocol::{Code, Problem, Result};

/// A code that ends sooner than this may be over by the time that its form is sent.
const SHORTEST_LIFE_MS: f64 = 3000.0;

async fn fresh_code(cx: &Cx, codes: &Codes) -> String {
    let left = codes.time_left(cx.now());
    if left < SHORTEST_LIFE_MS {
        cx.ports().runtime.sleep(left + 50.0).await;
    }
    let code = codes.at(cx.now());
    cx.vault().seen.learn(Kind::Typed, &code);
    code
}

pub async fn fill(cx: &Cx, mut text: &str, origin: &str) -> Result<String> {
    let (vault, mut filled) = (cx.vault(), String::new());
    while let Some((before, name, after)) = first_placeholder(text) {
        if vault.find(name).is_some_and(|secret| secret.value.is_none()) {
            cx.env.host().request_host(HostRequest::RereadSecrets).await?;
        }
        let refuse = |code, complaint: String| {
            let message = format!("Nothing was typed: the secret {} {complaint}", quoted(name, 64));
            Problem::new(code, message).with("origin", origin)
        };
        let secret = vault.find(name).ok_or_else(|| {
            let advice = "The person can add one with `tabroost secret set NAME --origin ORIGIN`.";
            refuse(Code::NotFound, format!("does not exist. {advice} There are: {}", vault.listing()))
        })?;
        if !secret.origins.iter().any(|own| own == origin) {
            let complaint = format!("is for {}, and this frame is of {}.", secret.origins.join(", "), json!(origin));
            return Err(refuse(Code::PolicyDenied, complaint));
        }
        let locked = || {
            refuse(
                Code::PermissionDenied,
                "is in the keychain, which did not give it. Ask the person to unlock that.".into(),
            )
        };
        let mut value = secret.value.ok_or_else(locked)?;
        if value.starts_with(CODE_KEY) {
            let advice =
                "is no key for one-time codes. The person can store it again with `tabroost secret set --totp`.";
            value = fresh_code(cx, &Codes::of(&value).ok_or_else(|| refuse(Code::InvalidParam, advice.into()))?).await;
        }
        filled.extend([before, &value]);
        text = after;
    }
    Ok(filled + text)
}
