//! The handlers. Each reads as a few steps over the engines, and none calls another.

mod accessibility_tree;
mod agent_sessions;
mod alerts;
mod audits;
mod automation;
mod bundles;
mod capabilities;
mod capture;
mod code_mode;
mod connection;
mod cookies;
mod coverage;
mod crawl;
mod crux;
mod dialog;
mod dom;
mod downloads;
mod emulation;
mod evaluate;
mod evidence;
mod exports;
mod extraction;
mod fill_form;
mod findings;
mod forms;
mod frames;
mod framework;
mod giving;
mod heap;
mod hooks;
mod intercept;
mod keyboard;
mod loading;
mod monitors;
mod mouse;
mod navigation;
mod network;
mod observation;
mod observe;
mod outcomes;
mod page_tools;
mod performance;
mod pointer;
mod profiles;
mod reading;
mod recording;
mod routines;
mod runs;
mod schedules;
mod screenshot;
mod security;
mod semantic;
mod site_files;
mod snapshot;
mod sockets;
mod storage;
mod styles;
mod tabs;
mod targets;
mod tracing;
mod tracking;
mod training;
mod transfer;
mod video;
mod visual;
mod wait;

use tabroost_base::output::Output;
use tabroost_protocol::{Command, Result};

use crate::state::Part;

/// A command that needs only its call's context.
pub trait Handle: Command {
    /// `Cx` for a command of `Scope::Browser`, and `TabCx` for the others.
    type Cx;

    async fn run(self, cx: &Self::Cx) -> Result<Output>;
}

/// A command that also needs the state of some features, and names them.
pub trait HandleWith: Command {
    type Cx;
    type State: Part;

    async fn run(self, cx: &Self::Cx, state: &Self::State) -> Result<Output>;
}

impl<C: Handle> HandleWith for C {
    type Cx = C::Cx;
    type State = ();

    fn run(self, cx: &Self::Cx, (): &()) -> impl Future<Output = Result<Output>> {
        Handle::run(self, cx)
    }
}

/// What the handlers share.
mod prelude {
    pub use std::rc::Rc;

    pub use serde_json::{Value, json};
    pub use tabroost_base::json::Fields;
    pub use tabroost_base::output::{Output, Shown};
    pub use tabroost_call::context::{Cx, TabCx};
    pub use tabroost_protocol::{Code, Command, Invoke, Problem, Result};

    pub use super::{Handle, HandleWith};
}
