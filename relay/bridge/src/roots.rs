//! The folders that an MCP client says it works in.

// The protocol has deprecated roots, but clients still give them.
#![allow(deprecated)]

use std::time::Duration;

use percent_encoding::percent_decode_str;
use rmcp::RoleServer;
use rmcp::service::RequestContext;

const ANSWER_WAIT: Duration = Duration::from_secs(2);

/// None for a client that has none, or does not answer.
pub async fn ask(context: &RequestContext<RoleServer>) -> Vec<String> {
    if context.client_capabilities().is_none_or(|has| has.roots.is_none()) {
        return Vec::new();
    }
    let Ok(Ok(listed)) = tokio::time::timeout(ANSWER_WAIT, context.peer.list_roots()).await else { return Vec::new() };
    listed.roots.iter().filter_map(|root| path_of(&root.uri)).collect()
}

fn path_of(uri: &str) -> Option<String> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_decode_str(path.strip_prefix("localhost").unwrap_or(path)).decode_utf8().ok()?;
    let rest = path.strip_prefix('/')?;
    Some(if cfg!(windows) { rest } else { &path }.to_owned())
}
