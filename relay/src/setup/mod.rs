//! What `init` puts on this machine, `uninstall` takes away and `doctor` looks at.

pub mod clients;
pub mod cloudflare;
pub mod config;
pub mod entry;
pub mod own_browsers;
pub mod record;
pub mod service;
pub mod skills;
