//! Keeps the mark of a masked value out of what a command writes, sends or stores.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::Caller;
use tabroost_features::{routine, saved_scripts};
use tabroost_privacy::write_back;
use tabroost_protocol::{Effect, Result, Scope, Spec};

/// These only report, or hand their arguments to commands that are checked in turn.
const UNCHECKED: &str =
    "execute run_goal observe agent_session_action agent_session_batch request_handover finding export_report";

pub async fn resolve(caller: &Caller, spec: &Spec, args: &mut Value) -> Result<()> {
    if UNCHECKED.split(' ').any(|name| name == spec.name) {
        return Ok(());
    }
    let saved_as = args.text(if spec.name == "run_script" { "save_as" } else { "name" }).to_owned();
    for (field, value) in args.as_object_mut().into_iter().flatten() {
        match (spec.name, field.as_str()) {
            // Typing knows what the field holds.
            ("browser_type", "text") | ("browser_fill_form", "fields") => {}
            // Masked by us, and understood so.
            ("save_routine", "session") | ("monitor_page", "keep") => {}
            ("run_script", "script") if saved_as.is_empty() => {}
            ("save_routine", "routine") | ("save_script" | "run_script", "script") => {
                if write_back::has_mask(&value.to_string()) {
                    let old = match spec.name {
                        "save_routine" => {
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
