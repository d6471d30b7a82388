//! Audits of one page, as pure functions over the facts that its scripts collect.

pub mod accessibility;
pub mod facts;
pub mod rendering;
pub mod seo;
pub mod serp;
pub mod technologies;

pub const UNSEEN_LOAD: &str = "The page's load is not among the captured requests: it came before the tab was attached, or over 1000 requests ago. Reload it.";
