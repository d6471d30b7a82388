use tabroost_features::export::import::import;
use tabroost_features::export::{Export, playwright, recorder, skill};
use tabroost_features::routine::storage;
use tabroost_features::visibility;
use tabroost_protocol::commands::exports::{ExportFormat, ExportRoutine, ImportRoutine};
use tabroost_protocol::commands::recording::CompileRecording;

use super::prelude::*;

impl Handle for ExportRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let routine = storage::load(&*cx.ports().store, &self.name).await?;
        visibility::check_routine(cx, &routine)?;
        Ok(Output::json(json!(match self.format {
            ExportFormat::Json => Export { content: format!("{:#}\n", json!(routine)), warnings: Vec::new() },
            ExportFormat::Skill => skill::of_routine(&routine),
            ExportFormat::Playwright => playwright::export(&routine),
            ExportFormat::ChromeRecorder => recorder::export(&routine),
        })))
    }
}

impl Handle for ImportRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (routine, warnings) = import(self.content, &self.name)?;
        storage::save(&*cx.ports().store, &routine).await?;
        Ok(Output::json(
            json!({ "name": routine.name, "params": routine.params, "steps": routine.steps.len(), "warnings": warnings }),
        ))
    }
}

impl Handle for CompileRecording {
    type Cx = Cx;

    async fn run(self, _cx: &Cx) -> Result<Output> {
        Ok(Output::json(json!(skill::compile(&self.session, &self.name, self.description.as_deref())?)))
    }
}
