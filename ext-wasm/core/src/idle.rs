//! Letting go of tabs that sit unused, so that Chrome's debugging bar goes away.

use serde::{Deserialize, Serialize};
use tabroost_protocol::Result;

use crate::app::App;
use crate::ports::Ports;
use crate::store::Write;

pub const KEY: &str = "settings/idle-release";
pub const VERSION: u32 = 1;
pub const LEAST_MS: u32 = 60_000;
pub const SUGGESTED_MS: u32 = 300_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    version: u32,
    idle_ms: u32,
}

/// 0 if tabs are never released.
pub async fn limit(ports: &Ports) -> Result<u32> {
    Ok(ports.store.load::<Setting>(KEY, VERSION).await?.map_or(0, |setting| setting.idle_ms))
}

pub async fn set_limit(ports: &Ports, idle_ms: u32) -> Result<()> {
    // Reading fails on a setting of a newer format, which must not be overwritten.
    limit(ports).await?;
    Ok(ports.store.write(vec![Write::put(KEY, &Setting { version: VERSION, idle_ms })]).await?)
}

pub async fn release(app: &App) {
    if app.tabs.attached().is_empty() {
        return;
    }
    let Some(limit) = limit(&app.ports).await.ok().filter(|limit| *limit > 0) else { return };
    for tab in app.tabs.attached() {
        let is_held = app.recorder.records(tab.id) || app.sessions.holding(tab.id).is_some() || tab.needs_debugger();
        if !is_held && app.ports.now() >= tab.used_at.get() + f64::from(limit) {
            app.tabs.park(&tab);
        }
    }
}
