//! Who is calling, with what rights, and until when.

pub mod admission;
pub mod approval;
pub mod artifact;
pub mod audit_log;
pub mod client;
pub mod clients;
pub mod context;
pub mod idle;
pub mod owned_tabs;
pub mod pipe;
pub mod popups;
pub mod profile;
pub mod stored_rules;
