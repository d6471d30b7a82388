//! The stored secrets, which the host keeps. A value goes there, and never comes back to a page.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::secrets::Secret;
use tabroost_protocol::{Code, Problem, Result};

use super::App;

async fn change(app: &App, request: HostRequest) -> Result<()> {
    app.env.need_host("Storing a secret")?;
    let host = app.env.host();
    host.request_host(request).await?;
    host.request_host(HostRequest::RereadSecrets).await.map(drop)
}

pub async fn set(app: &App, args: &Value) -> Result<()> {
    let origins = args.list("origins").iter().filter_map(Value::as_str).map(str::to_owned).collect();
    let secret = Secret { name: args.text("name").to_owned(), origins, value: Some(args.text("value").to_owned()) };
    change(app, HostRequest::SetSecret { secret, is_code_key: args["isCodeKey"] == true }).await
}

pub async fn remove(app: &App, name: &str) -> Result<()> {
    let secret = app.env.vault.find(name);
    change(app, HostRequest::RemoveSecret { name: name.to_owned() }).await?;
    app.env.vault.removed.replace(secret);
    Ok(())
}

pub async fn undo_removal(app: &App, name: &str) -> Result<()> {
    let removed = app.env.vault.removed.take().filter(|secret| secret.name == name && secret.value.is_some());
    let gone = || Problem::new(Code::NotFound, "That cannot be undone any more. Add the secret again.");
    change(app, HostRequest::SetSecret { secret: removed.ok_or_else(gone)?, is_code_key: false }).await
}
