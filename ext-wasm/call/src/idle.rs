//! The setting for how long a tab may sit unused before the debugger lets go of it, so that Chrome's debugging bar goes away.

use serde::{Deserialize, Serialize};
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_protocol::Result;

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
