use tabroost_act::settle::Action;
use tabroost_base::text::{listed, quoted, shorten};
use tabroost_features::page_tools;
use tabroost_features::page_tools::{Answer, check_input, routines_for};
use tabroost_features::routine::Routine;
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::page_tools::{CallPageTool, ListPageTools};
use tabroost_protocol::commands::routines::RunRoutine;

use super::prelude::*;

const SHOWN_OUTPUT: usize = 20_000;

impl Handle for ListPageTools {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        // Chrome has told of the page's tools by the time that it answers this.
        cx.tab.read(ReadOptions::default()).await?;
        let declared: Vec<_> = cx.tab.declared_tools().iter().map(|tool| page_tools::describe(cx, tool)).collect();
        if !declared.is_empty() {
            return Ok(Output::json(json!({ "source": "page", "tools": declared })));
        }
        let tools: Vec<_> = routines_for(cx, &cx.tab.url()).await?.iter().map(page_tools::describe_routine).collect();
        Ok(Output::json(json!({ "source": if tools.is_empty() { "none" } else { "routines" }, "tools": tools })))
    }
}

fn missing(name: &str, known: impl Iterator<Item = String>) -> Problem {
    let known: Vec<_> = known.map(|name| quoted(&name, 60)).collect();
    let rest =
        if known.is_empty() { "It has none.".to_owned() } else { format!("It has: {}.", listed(&known, 20, ", ")) };
    Problem::new(Code::NotFound, format!("The page has no tool {}. {rest}", quoted(name, 60)))
}

/// It runs in a tab of its own, as any routine does.
async fn run_routine(cx: &TabCx, routine: &Routine, input: Value) -> Result<Output> {
    check_input(&page_tools::schema_of(routine), &input, "input")?;
    cx.set_input_sent(true);
    let run = cx.call(RunRoutine::NAME, json!({ "name": routine.name, "params": input })).await?.raw;
    if run["status"] != "passed" {
        let (name, failure) = (quoted(&routine.name, 100), &run["failure"]);
        let message = format!("The routine {name} stopped at step {}. {}", failure["step"], failure.text("reason"));
        let code = serde_json::from_value(failure["code"].clone()).unwrap_or(Code::Rejected);
        // Any other code would say that nothing was done.
        let code = if code == Code::OutcomeUnknown { code } else { Code::Rejected };
        return Err(Problem::new(code, message)
            .with("tabId", run["tabId"].clone())
            .with("step", failure["step"].clone()));
    }
    Ok(Output::json(
        json!({ "action": "page_tool", "status": "completed", "output": run["outputs"], "files": run.list("files") }),
    ))
}

impl Handle for CallPageTool {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let input = self.input.unwrap_or_else(|| json!({}));
        let fields = input.as_object().cloned().ok_or_else(|| Problem::invalid("input", "must be an object."))?;
        let action = Action::new(cx);
        action.page().await?;
        let declared = cx.tab.declared_tools();
        if declared.is_empty() {
            let routines = routines_for(cx, &cx.tab.url()).await?;
            return match routines.iter().find(|routine| routine.name == self.name) {
                Some(routine) => run_routine(cx, routine, input).await,
                None => Err(missing(&self.name, routines.into_iter().map(|routine| routine.name))),
            };
        }
        let in_frame = |id: &String| self.frame_id.as_ref().is_none_or(|wanted| wanted == id);
        let named: Vec<_> = declared.iter().filter(|tool| tool.name == self.name && in_frame(&tool.frame_id)).collect();
        let top = cx.tab.state().frames.top().map(|top| top.id.clone()).unwrap_or_default();
        // A frame must not take the place of the page's own tool.
        let tool = match (named.iter().find(|tool| tool.frame_id == top), &named[..]) {
            (Some(tool), _) | (None, [tool]) => *tool,
            (None, []) => return Err(missing(&self.name, declared.iter().map(|tool| tool.name.clone()))),
            _ => {
                return Err(Problem::invalid(
                    "frameId",
                    "is needed, as several frames have that tool. See list_page_tools.",
                ));
            }
        };
        check_input(&json!(tool.input_schema), &input, "input")?;

        let (answer, name) = (page_tools::invoke(&action, tool, fields).await?, quoted(&tool.name, 60));
        let (status, did, output) = match answer {
            Answer::Output(output) => {
                let did =
                    format!("called the page's tool {name}, which gave {}", shorten(&output.to_string(), SHOWN_OUTPUT));
                ("completed", did, output)
            }
            Answer::FormFilled => (
                "awaiting_submit",
                format!("filled the form of {name}, and sent nothing: click its button"),
                Value::Null,
            ),
            Answer::Dialog => ("awaiting_dialog", format!("called {name}, which has not answered yet"), Value::Null),
        };
        let result = json!({ "action": "page_tool", "status": status, "output": output });
        action.settle().await?.reply(did, self.acting.observe, result).await
    }
}
