//! Filling in `{{secret:NAME}}`, for the origin that is about to receive it.

use serde_json::json;
use tabroost_base::text::quoted;
use tabroost_call::context::Cx;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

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
        filled.extend([before, &secret.value.ok_or_else(locked)?]);
        text = after;
    }
    Ok(filled + text)
}
