use tabroost_base::text::quoted;
use tabroost_features::export::import::import;
use tabroost_features::export::{Export, playwright, recorder, skill};
use tabroost_features::routine::{Program, storage};
use tabroost_features::steps::flow::Call;
use tabroost_features::visibility;
use tabroost_protocol::commands::exports::{ExportFormat, ExportRoutine, ImportRoutine};
use tabroost_protocol::commands::recording::CompileRecording;

use super::prelude::*;

impl Handle for ExportRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let store = &*cx.ports().store;
        let routine = storage::load(store, &self.name).await?;
        visibility::check_routine(cx, &routine)?;
        let advise = |call: &Call| format!("It calls the routine {}. Export that too.", quoted(&call.routine, 100));
        Ok(Output::json(json!(match self.format {
            ExportFormat::Json =>
                Export { content: format!("{:#}\n", json!(routine)), warnings: routine.calls().map(advise).collect() },
            ExportFormat::Skill => {
                let Program { main, called } = Program::load(store, routine).await?;
                called.values().try_for_each(|routine| visibility::check_routine(cx, routine))?;
                skill::with_called(&main, called.values())
            }
            ExportFormat::Playwright => playwright::export(&routine),
            ExportFormat::ChromeRecorder => recorder::export(&routine),
        })))
    }
}

impl Handle for ImportRoutine {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (routine, warnings) = import(self.content, &self.name)?;
        let replaced = storage::save(&*cx.ports().store, &routine, cx.now()).await?;
        let mut reply = json!({ "name": routine.name, "params": routine.params, "steps": routine.steps.len(), "warnings": warnings });
        replaced.into_iter().for_each(|id| reply["replacedVersionId"] = id.into());
        Ok(Output::json(reply))
    }
}

impl Handle for CompileRecording {
    type Cx = Cx;

    async fn run(self, _cx: &Cx) -> Result<Output> {
        Ok(Output::json(json!(skill::compile(&self.session, &self.name, self.description.as_deref())?)))
    }
}
