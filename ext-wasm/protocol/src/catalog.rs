//! What is known about each command without running it.

use std::sync::OnceLock;

use serde_json::Value;

use crate::args::{Fields, Param};
use crate::commands::outcomes::RequestHandover;
use crate::commands::shared::{Assurance, Deadline, InTab};
use crate::{Code, Problem, Result};

/// What a command needs before its handler runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Browser,
    /// An attached tab: the one that `tabId` names, else the client's current one.
    Tab,
    /// As `Tab`, but a client without a current tab gets a new one.
    TabOrNew,
}

/// Sets the MCP annotations, and whether a call waits its turn in the tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Changes the browser's or tabroost's own state, and does nothing on a site as the user.
    Configure,
    /// May act as the user or destroy something, without waiting for the tab's input queue.
    Write,
    /// Acts on the page as the user. One at a time per tab.
    Input,
}

/// What a tab command does while a JavaScript dialog blocks the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDialog {
    Refuse,
    Run,
}

/// The browsers in which a command works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    AnyBrowser,
    /// One that tabroost launched, as Chrome gives extensions no way to do it.
    Launched,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub family: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    pub scope: Scope,
    pub effect: Effect,
    pub on_dialog: OnDialog,
    /// The deadline of a call that gives no `timeoutMs`.
    pub timeout_ms: u32,
    pub needs: Needs,
    /// Valid arguments, as JSON.
    pub example: &'static str,
    #[doc(hidden)]
    pub own_params: fn() -> Vec<Param>,
}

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

/// The arguments of one command.
pub trait Command: Fields + 'static {
    const SPEC: &'static Spec;
}

/// Collects commands. The catalog and the core's dispatch table are both filled this way, so a declaration
/// without a handler does not compile.
pub trait Register<C> {
    fn register(&mut self);
}

impl<C: Command> Register<C> for Vec<&'static Spec> {
    fn register(&mut self) {
        self.push(C::SPEC);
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

/// Up to three of `known` that `wanted` may be a slip for, best first.
pub fn nearest<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted: String = wanted.chars().take(64).collect::<String>().to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let contains = wanted.len() > 2 && (name.contains(&wanted) || wanted.contains(&name));
        strsim::normalized_damerau_levenshtein(&wanted, &name) + if contains { 0.5 } else { 0.0 }
    };
    let mut scored: Vec<_> = known.map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.55).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}
