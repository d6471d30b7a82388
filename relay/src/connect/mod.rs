//! Joins the bridge to this machine's browsers, settings and services, by implementing its traits.

mod finder;
pub mod host;
mod host_info;

use tabroost_bridge::link::Link;
use tabroost_protocol::wire::Hello;

use self::finder::BrowserFinder;
pub use self::finder::Target;
use crate::extension::BUILD_ID;
use crate::log::FileLog;
use crate::settings::PolicyFile;

/// A client's link to the browser that `target` describes. It connects at the first call.
pub fn link(target: Target, hello: Hello) -> Link {
    let (policy_file, policy) = (PolicyFile::new(&hello.settings), hello.settings.policy.clone());
    Link::new(Box::new(BrowserFinder::new(target, hello)), policy, Box::new(policy_file), BUILD_ID, &FileLog)
}
