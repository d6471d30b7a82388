use tabroost_cdp::runtime;
use tabroost_features::devtools::picked;
use tabroost_page::capture::listing::note_loss;
use tabroost_page::scripts::FunctionExists;
use tabroost_protocol::commands::targets::{AddInitScript, GetHookEvents, InstallHook};

use super::prelude::*;

impl Handle for AddInitScript {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        match (self.script, self.remove) {
            (Some(script), None) => {
                let call = runtime::CompileScript { expression: script.clone(), ..Default::default() };
                if let Some(fault) = &cx.send(call).await?.exception_details {
                    return Err(Problem::invalid(
                        "script",
                        format!("does not parse: {}", tabroost_chrome::debugger::exception_text(fault)),
                    ));
                }
                let id = cx.tab.change(|overrides| {
                    overrides.scripts_added += 1;
                    format!("script{}", overrides.scripts_added)
                });
                cx.tab.add_script(&id, script, self.run_now).await?;
                Ok(Output::json(json!({ "scriptId": id })))
            }
            (None, Some(id)) if id.starts_with("script") && cx.tab.remove_script(&id).await => {
                Ok(Output::json(json!({ "removed": id })))
            }
            (None, Some(_)) => {
                Err(Problem::new(Code::NotFound, "This tab has no init script with that id. reset_tab removes all."))
            }
            _ => Err(Problem::invalid("script", "or `remove` is required, and not both.")),
        }
    }
}

impl Handle for InstallHook {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let target = self.target.trim_start_matches("window.");
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
        if !target.split('.').all(is_name) {
            return Err(Problem::invalid("target", "must be names joined by dots, such as localStorage.setItem."));
        }
        if self.remove {
            return Ok(Output::json(json!({ "target": target, "removed": cx.tab.remove_hook(target).await })));
        }
        cx.tab.install_hook(target).await?;
        let found = cx.tab.ask(&*cx.document().await?, FunctionExists { target: target.to_owned() }).await?;
        let mut result = json!({ "target": target, "installed": found });
        if !found {
            result["note"] =
                "This document has no such function. The hook waits for a later one that has it by its load event."
                    .into();
        }
        Ok(Output::json(result))
    }
}

impl Handle for GetHookEvents {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (capture, target) =
            (cx.tab.capture.borrow(), self.target.as_deref().map(|target| target.trim_start_matches("window.")));
        let wanted = capture
            .hooks
            .iter()
            .filter(|call| call.number > self.after && target.is_none_or(|target| call.report["target"] == target));
        let mut events: Vec<_> = wanted
            .take(self.limit + 1)
            .map(|call| {
                let mut event = picked(&call.report, &["target", "args", "result", "error", "caller"]);
                (event["id"], event["seq"], event["timestamp"]) =
                    (call.number.into(), call.stamp.seq.into(), (call.stamp.at as u64).into());
                event
            })
            .collect();
        let has_more = events.len() > self.limit;
        events.truncate(self.limit);
        let mut result = json!({ "hooks": cx.tab.hooks(), "events": events, "hasMore": has_more });
        note_loss(&mut result, capture.hooks.dropped().saturating_sub(self.after));
        Ok(Output::json(result))
    }
}
