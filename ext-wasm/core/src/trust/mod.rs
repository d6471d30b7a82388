//! What guards the way in, the site rules, and the way out: redaction, the output cap and the markers around page content.

pub mod envelope;
pub mod fence;
pub mod known;
pub mod popup_rules;
pub mod portable;
pub mod redact;
pub mod reply;
pub mod sealed_store;
pub mod seen;
pub mod standing;
pub mod trail;
pub mod typing;
pub mod vault;
pub mod veil;
pub mod write_back;
