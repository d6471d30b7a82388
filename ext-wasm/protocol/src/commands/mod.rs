//! Every command's declaration. Schemas, annotations, search and the reference page derive from these.

pub mod agent_sessions;
pub mod alerts;
pub mod audits;
pub mod automation;
pub mod bundles;
pub mod capture;
pub mod code_mode;
pub mod connection;
pub mod crawl;
pub mod dialog;
pub mod dom;
pub mod emulation;
pub mod evidence;
pub mod exports;
pub mod extraction;
pub mod framework;
pub mod gestures;
pub mod interaction;
pub mod monitors;
pub mod network;
pub mod observation;
pub mod outcomes;
pub mod page_tools;
pub mod performance;
pub mod person;
pub mod reading;
pub mod recording;
pub mod routines;
pub mod schedules;
pub mod screenshot;
pub mod security;
pub mod semantic;
pub mod service_workers;
pub mod shared;
pub mod site_files;
pub mod snapshot;
pub mod storage;
pub mod styles;
pub mod tabs_frames;
pub mod targets;
pub mod tracking;
pub mod traffic;
pub mod training;
pub mod visual;
pub mod wait;

families! {
    code_mode,
    connection,
    snapshot,
    observation,
    interaction,
    gestures,
    page_tools,
    outcomes,
    wait,
    tabs_frames,
    agent_sessions,
    dialog,
    screenshot,
    capture,
    reading,
    extraction,
    site_files,
    crawl,
    framework,
    evidence,
    tracking,
    audits,
    network,
    traffic,
    storage,
    emulation,
    security,
    service_workers,
    dom,
    styles,
    performance,
    targets,
    visual,
    semantic,
    training,
    bundles,
    recording,
    routines,
    exports,
    schedules,
    automation,
    monitors,
    alerts,
}
