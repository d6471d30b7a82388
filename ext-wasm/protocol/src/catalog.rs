//! The list of all commands, and what follows from their declarations.

use std::sync::OnceLock;

use serde_json::Value;

use crate::args::{Fields, Param};
use crate::commands::agent_sessions::{SessionActionCommand, SessionBatch, SessionClose, SessionFinalize};
use crate::commands::automation::{RunGoal, RunScript, SaveScript};
use crate::commands::bundles::CaptureBundle;
use crate::commands::code_mode::{Execute, Observe};
use crate::commands::crawl::{EnrichUrl, ExtractSite, RecrawlUrls, ResumeCrawl, StartCrawl};
use crate::commands::dialog::HandleDialog;
use crate::commands::evidence::{ComparePages, ScrollCapture};
use crate::commands::extraction::ExtractTable;
use crate::commands::interaction::{GoBack, GoForward, Navigate, Reload, Scroll};
use crate::commands::monitors::MonitorPage;
use crate::commands::outcomes::RequestHandover;
use crate::commands::performance::StartTrace;
use crate::commands::routines::RunRoutine;
use crate::commands::shared::{Assurance, Deadline, InTab};
use crate::commands::tabs_frames::CloseTab;
use crate::commands::traffic::{DownloadFile, Intercept, SetExtraHeaders};
use crate::commands::training::{RecordingStart, RecordingStop, TrainingStart, TrainingStop};
use crate::spec::{Command, Effect, Scope, Spec};
use crate::spelling::nearest;
use crate::{Code, Problem, Result};

/// These only open and read pages, or do their writes through other commands, or judge by their arguments.
const NO_WRITES: &[&str] = &[
    Navigate::SPEC.name,
    GoBack::SPEC.name,
    GoForward::SPEC.name,
    Reload::SPEC.name,
    Scroll::SPEC.name,
    ScrollCapture::SPEC.name,
    RequestHandover::SPEC.name,
    HandleDialog::SPEC.name,
    CloseTab::SPEC.name,
    MonitorPage::SPEC.name,
    DownloadFile::SPEC.name,
    ExtractTable::SPEC.name,
    ComparePages::SPEC.name,
    EnrichUrl::SPEC.name,
    StartTrace::SPEC.name,
    Execute::SPEC.name,
    RunScript::SPEC.name,
    RunGoal::SPEC.name,
    RunRoutine::SPEC.name,
    Observe::SPEC.name,
    SessionActionCommand::SPEC.name,
    SessionBatch::SPEC.name,
    SessionClose::SPEC.name,
    SessionFinalize::SPEC.name,
    ExtractSite::SPEC.name,
    StartCrawl::SPEC.name,
    ResumeCrawl::SPEC.name,
    RecrawlUrls::SPEC.name,
    RecordingStart::SPEC.name,
    RecordingStop::SPEC.name,
    CaptureBundle::SPEC.name,
    TrainingStart::SPEC.name,
    TrainingStop::SPEC.name,
];
/// Settings that put the caller's own code or requests in the place of a page's.
const WRITING_SETTINGS: &[&str] = &[Intercept::SPEC.name, SetExtraHeaders::SPEC.name, SaveScript::SPEC.name];

impl Spec {
    /// Whether it is refused where only reading is allowed. A new write is, until it is listed above.
    pub fn writes(&self) -> bool {
        match self.effect {
            Effect::Read => false,
            Effect::Configure => WRITING_SETTINGS.contains(&self.name),
            Effect::Write | Effect::Input => !NO_WRITES.contains(&self.name),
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
