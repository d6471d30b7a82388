//! All of the extension's behaviour, behind ports.
//!
//! Dependencies run one way: `link` → `dispatch` → `commands` → engines → `tab` → `cdp` → `ports`.

// For `json!`.
#[macro_use]
extern crate tabroost_protocol;

pub mod actionability;
pub mod app;
pub mod artifact;
pub mod audit;
pub mod automation;
pub mod browser;
pub mod capture;
pub mod cdp;
pub mod client;
mod commands;
pub mod content;
pub mod context;
pub mod devtools;
pub mod dispatch;
mod downloads;
pub mod events;
pub mod evidence;
pub mod forms;
pub mod framework;
pub mod idle;
pub mod input;
pub mod inspector;
pub mod link;
pub mod navigation;
pub mod observation;
pub mod obstacle;
pub mod opened;
pub mod outcome;
pub mod output;
pub mod person;
pub mod pipe;
mod popups;
pub mod ports;
pub mod presence;
pub mod request;
pub mod resident;
pub mod screenshot;
pub mod script;
pub mod sessions;
pub mod settle;
pub mod site;
pub mod snapshot;
pub mod store;
pub mod sync;
pub mod tab;
pub mod target;
pub mod text;
pub mod tracking;
pub mod trust;
pub mod view;
mod waker;
