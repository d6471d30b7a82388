//! The list of all commands, and what follows from their declarations.

use std::sync::OnceLock;

use serde_json::Value;

use crate::args::{Fields, Param};
use crate::commands::outcomes::RequestHandover;
use crate::commands::shared::{Assurance, Deadline, InTab};
use crate::spec::{Command, Effect, Scope, Spec};
use crate::spelling::nearest;
use crate::{Code, Problem, Result};

/// These only open and read pages, or do their writes through other commands, or judge by their arguments.
const NO_WRITES: &str = "browser_navigate browser_go_back browser_go_forward browser_reload browser_scroll scroll_capture \
    request_handover handle_dialog close_tab monitor_page download_file extract_table compare_pages enrich_url start_trace \
    execute run_script run_goal run_routine observe agent_session_action agent_session_batch agent_session_close \
    agent_session_finalize extract_site start_crawl resume_crawl recrawl_urls recording_start recording_stop \
    recording_capture_bundle robot_training_start robot_training_stop";
/// Settings that put the caller's own code or requests in the place of a page's.
const WRITING_SETTINGS: &str = "browser_intercept set_extra_headers save_script";

impl Spec {
    /// Whether it is refused where only reading is allowed. A new write is, until it is listed above.
    pub fn writes(&self) -> bool {
        let is_in = |list: &str| list.split(' ').any(|name| name == self.name);
        match self.effect {
            Effect::Read => false,
            Effect::Configure => is_in(WRITING_SETTINGS),
            Effect::Write | Effect::Input => !is_in(NO_WRITES),
        }
    }

    pub fn description(&self) -> &'static str {
        self.doc.trim()
    }

    /// The declared parameters, then those that the dispatcher reads.
    pub fn params(&self) -> Vec<Param> {
        let mut params = (self.own_params)();
        if self.scope != Scope::Browser {
            params.extend(InTab::params());
        }
        if self.gives_receipt() {
            params.extend(Assurance::params());
        }
        params.extend(Deadline::params());
        params
    }

    /// Whether it writes to a page, and so is an operation with conditions and a receipt.
    pub fn gives_receipt(&self) -> bool {
        self.scope != Scope::Browser
            && matches!(self.effect, Effect::Write | Effect::Input)
            && self.name != RequestHandover::SPEC.name
    }

    pub fn input_schema(&self) -> Value {
        crate::schema::object(&self.params())
    }
}

/// Every command, by family, in the order of declaration.
pub fn catalog() -> &'static [&'static Spec] {
    static CATALOG: OnceLock<Vec<&'static Spec>> = OnceLock::new();
    CATALOG.get_or_init(|| {
        let mut specs = Vec::new();
        crate::commands::register_all(&mut specs);
        specs
    })
}

/// The command of that name, or an error that offers the nearest names.
pub fn find(name: &str) -> Result<&'static Spec> {
    catalog().iter().copied().find(|spec| spec.name == name).ok_or_else(|| {
        let advice = match nearest(name, catalog().iter().map(|spec| spec.name)).as_slice() {
            [] => "Run `tabroost tools --full` for the list.".to_owned(),
            names => format!("Did you mean {}?", names.join(", ")),
        };
        Problem::new(Code::InvalidParam, format!("There is no command `{name}`. {advice}"))
    })
}
