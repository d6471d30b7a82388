//! `init --cloudflare`: the entry of Cloudflare's own MCP server, with a token that has been checked.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Map;

use super::entry::ServerEntry;
use crate::services::http;

pub const NAME: &str = "cloudflare";
pub const TOKEN_VARIABLE: &str = "CLOUDFLARE_API_TOKEN";
const API: &str = "https://api.cloudflare.com/client/v4";

#[derive(Deserialize)]
pub struct Account {
    pub id: String,
    pub name: String,
}

/// At least one.
pub fn accounts(token: &str) -> Result<Vec<Account>> {
    #[derive(Deserialize)]
    struct AccountsReply {
        result: Vec<Account>,
    }
    ensure!(
        token.bytes().all(|byte| byte.is_ascii_graphic()),
        "The token has spaces or other characters that none has"
    );
    let request = http::agent(&api()).get(format!("{}/accounts?per_page=50", api().trim_end_matches('/')));
    let response = request.header("authorization", format!("Bearer {token}")).call();
    let mut response = response.context("Cloudflare could not be reached")?;
    let status = response.status();
    ensure!(status.is_success(), "Cloudflare refused the token ({status}). Check {TOKEN_VARIABLE}");
    let AccountsReply { result } =
        serde_json::from_reader(response.body_mut().as_reader()).context("Cloudflare's answer is unreadable")?;
    ensure!(!result.is_empty(), "The token can read no account. Give it the permission Account Settings: Read");
    Ok(result)
}

pub fn entry(account: &Account, token: &str) -> ServerEntry {
    let args = ["-y", "@cloudflare/mcp-server-cloudflare", "run", &account.id].map(Into::into).into();
    ServerEntry::Stdio {
        command: "npx".to_owned(),
        args,
        env: Map::from_iter([(TOKEN_VARIABLE.to_owned(), token.into())]),
    }
}

pub fn api() -> String {
    std::env::var("CLOUDFLARE_API_BASE_URL").unwrap_or(API.to_owned())
}
