//! Who is calling, with what rights, and until when.

pub mod admission;
mod approval;
pub mod artifact;
pub mod audit_log;
pub mod client;
pub mod clients;
pub mod context;
pub mod idle;
mod owned_tabs;
pub mod pipe;
mod popups;
pub mod profile;
mod stored_rules;
