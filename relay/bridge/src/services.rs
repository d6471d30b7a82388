//! What both ends of the bridge need from the program that runs them.

use std::fmt::Arguments;

use async_trait::async_trait;
use serde_json::Value;
use tabroost_protocol::Result;
use tabroost_protocol::host_request::HostRequest;

/// Takes lines for the log. They hold no arguments and no page data.
pub trait Log: Send + Sync {
    fn note(&self, event: Arguments);
}

/// Does what the extension asks for and cannot do itself, such as writing a file.
#[async_trait]
pub trait Services: Send + Sync {
    async fn serve(&self, request: HostRequest) -> Result<Value>;
}
