//! Carries MCP calls to the extension and back:
//! MCP client ↔ [`mcp`] ↔ [`link`] ↔ [`connection`] ↔ [`socket`] ↔ [`host`] ↔ extension.
//!
//! It does not know where browsers or settings are on this machine. The binary supplies that through the traits in
//! [`services`], [`link`] and [`host`].

pub mod connection;
pub mod frame;
pub mod host;
pub mod limits;
pub mod link;
pub mod mcp;
pub mod paths;
#[cfg(windows)]
mod pipe_owner;
mod roots;
pub mod services;
pub mod socket;
mod stdio;
pub mod surface;
pub mod surrogates;
