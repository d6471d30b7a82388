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
pub mod visibility;
pub mod wording;

use std::rc::Rc;

use tabroost_protocol::policy::Policy;
use tabroost_protocol::settings::Settings;

use crate::app::App;
use crate::context::Caller;
use crate::ports::Ports;

/// For work that keeps to the policy of the client that set it up.
fn caller_under(app: &Rc<App>, policy: Policy) -> Caller {
    Caller::resident(app.clone()).under(Settings { policy, ..Settings::default() })
}

/// A random UUID.
pub fn uuid(ports: &Ports) -> String {
    let bits = u128::from(ports.runtime.random()) << 64 | u128::from(ports.runtime.random());
    uuid::Builder::from_random_bytes(bits.to_le_bytes()).into_uuid().to_string()
}

/// For serde, to leave out what goes without saying.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
