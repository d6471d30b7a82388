//! Decides what is secret and which sites are allowed.

pub mod envelope;
pub mod known;
pub mod placeholders;
pub mod popup_rules;
pub mod redact;
pub mod reply;
pub mod sealed_store;
pub mod secret_fields;
pub mod site_rules;
pub mod vault;
pub mod vocabulary;
pub mod write_back;
