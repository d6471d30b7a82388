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
pub mod scratch;
pub mod secrets;
pub mod step;
pub mod wording;

use crate::ports::Ports;

/// A random UUID.
pub fn uuid(ports: &Ports) -> String {
    let bits = u128::from(ports.runtime.random()) << 64 | u128::from(ports.runtime.random());
    uuid::Builder::from_random_bytes(bits.to_le_bytes()).into_uuid().to_string()
}

/// For serde, to leave out what goes without saying.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
