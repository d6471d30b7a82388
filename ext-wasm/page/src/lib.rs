//! An attached tab, and what is known of its page.

pub mod capture;
pub mod scripts;
pub mod snapshot;
pub mod tab;
