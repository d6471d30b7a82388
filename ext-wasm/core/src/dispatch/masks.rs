//! Keeps the mark of a masked value out of what a command writes, sends or stores.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::Caller;
use tabroost_features::{routine, saved_scripts};
use tabroost_privacy::write_back;
use tabroost_protocol::commands::agent_sessions::{SessionActionCommand, SessionBatch};
use tabroost_protocol::commands::automation::{RunGoal, RunScript, SaveScript};
use tabroost_protocol::commands::code_mode::{Execute, Observe};
use tabroost_protocol::commands::evidence::{AddFinding, ExportReport};
use tabroost_protocol::commands::interaction::{FillForm, Type};
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::commands::routines::SaveRoutine;
use tabroost_protocol::{Command, Effect, Result, Scope, Spec};

/// These only report, or hand their arguments to commands that are checked in turn.
const UNCHECKED: &[&str] = &[
    Execute::SPEC.name,
    RunGoal::SPEC.name,
    Observe::SPEC.name,
    SessionActionCommand::SPEC.name,
    SessionBatch::SPEC.name,
    RequestHandover::SPEC.name,
    AddFinding::SPEC.name,
    ExportReport::SPEC.name,
];

pub async fn resolve(caller: &Caller, spec: &Spec, args: &mut Value) -> Result<()> {
    if UNCHECKED.contains(&spec.name) {
        return Ok(());
    }
    let saved_as = args.text(if spec.name == RunScript::SPEC.name { "save_as" } else { "name" }).to_owned();
    for (field, value) in args.as_object_mut().into_iter().flatten() {
        match (spec.name, field.as_str()) {
            // Typing knows what the field holds.
            (Type::NAME, "text") | (FillForm::NAME, "fields") => {}
            // Masked by us, and understood so.
            (SaveRoutine::NAME, "session") | (MonitorPage::NAME, "keep") => {}
            (RunScript::NAME, "script") if saved_as.is_empty() => {}
            (SaveRoutine::NAME, "routine") | (SaveScript::NAME | RunScript::NAME, "script") => {
                if write_back::has_mask(&value.to_string()) {
                    let old = match spec.name {
                        SaveRoutine::NAME => {
                            routine::storage::load(&*caller.ports().store, &saved_as).await.map(|it| json!(it))
                        }
                        _ => saved_scripts::load(caller.ports(), &saved_as).await.map(|saved| saved.script),
                    };
                    write_back::into_document(caller.vault(), field, value, &old.unwrap_or_default())?;
                }
            }
            _ if spec.effect == Effect::Read => {}
            _ => {
                write_back::refuse_masks(field, value)?;
                // What is stored for later keeps the escape, as it passes here again.
                if spec.scope != Scope::Browser {
                    write_back::spell_literals(value);
                }
            }
        }
    }
    Ok(())
}
