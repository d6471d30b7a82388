//! One module for each feature, each with its own state.

pub mod acrawl;
pub mod backup;
pub mod bundle;
pub mod content;
pub mod crawl;
mod crawlio_app;
pub mod devtools;
pub mod evidence;
pub mod export;
pub mod framework;
pub mod goal;
pub mod monitor;
pub mod observation;
pub mod page_audit;
pub mod recording;
pub mod replay;
pub mod routine;
pub mod saved_scripts;
pub mod schedule;
pub mod script;
pub mod sessions;
pub mod sheet;
pub mod site;
pub mod steps;
pub mod tracking;
pub mod visibility;
