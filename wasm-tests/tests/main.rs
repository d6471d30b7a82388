//! A module per engine. Mark each case `#[wasm_bindgen_test(unsupported = test)]`, so that it runs under both
//! `cargo test` and `wasm-pack test`.

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_service_worker);

mod acting;
mod arguments;
mod audits;
mod bundles;
mod channels;
mod content;
mod controls;
mod crawling;
mod devtools;
mod exports;
mod flows;
mod formats;
mod frameworks;
mod fuzzing;
mod identity;
mod monitor_imports;
mod monitors;
mod naming;
mod outcomes;
mod outlines;
mod random;
mod recorded_values;
mod redaction;
mod routines;
mod run_secrets;
mod schedules;
mod schemas;
mod scripts;
mod search;
mod sent_rows;
mod settings;
mod settling;
mod sheets;
mod signals;
mod site_rules;
mod snapshots;
mod store;
mod vault;
