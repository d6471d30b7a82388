//! Where our input has left a tab's mouse, which outlasts a call.

use serde_json::Value;
use tabroost_protocol::commands::interaction::Button;

#[derive(Default)]
pub struct Pointer {
    /// In the tab's viewport.
    pub at: Option<[f64; 2]>,
    pub held: Option<HeldButton>,
}

pub struct HeldButton {
    pub button: Button,
    /// What an HTML drag carries, once the page has begun one. Chrome hands it over in place of the system's drag.
    pub cargo: Option<Value>,
    /// The page has been told that this drag is over it.
    pub has_entered: bool,
}
