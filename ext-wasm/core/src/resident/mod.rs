//! Work that goes on with no client connected, and what it stores.

pub mod backup;
pub mod bundle;
pub mod caps;
pub mod crawl;
pub mod export;
pub mod identity;
pub mod monitor;
pub mod recorder;
pub mod replay;
pub mod routine;
pub mod run;
pub mod schedule;
pub mod secrets;
pub mod step;
pub mod visibility;
pub mod wording;
