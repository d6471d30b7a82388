//! A page's tools: those that it declares by WebMCP, or else the routines that start on its site.

mod input;

use futures::StreamExt;
pub use input::check_input;
use serde_json::{Map, Value, json};
use tabroost_act::settle::Action;
use tabroost_base::json::{Fields, drop_nulls};
use tabroost_base::sync::Finally;
use tabroost_base::text::{quoted, shorten};
use tabroost_call::context::{Caller, TabCx};
use tabroost_cdp::{Event, web_mcp};
use tabroost_chrome::debugger::document_gone;
use tabroost_page::scripts::Touch;
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Code, Problem, Result};

use crate::routine::{Param, Routine, storage};
use crate::steps::action::Action as Step;
use crate::steps::template;
use crate::visibility;

const MAX_DESCRIPTION: usize = 2000;
/// Chrome may tell of a tool's answer just after the navigation that the tool began.
const LATE_MS: f64 = 500.0;

/// The routines that the caller may run, and that start on the site of this address.
pub async fn routines_for(caller: &Caller, url: &str) -> Result<Vec<Routine>> {
    let may_run = tabroost_call::admission::admit(caller, <RunRoutine as tabroost_protocol::Command>::SPEC).is_ok();
    let Some(site) = origin_of(url).filter(|_| may_run) else { return Ok(Vec::new()) };
    let starts_there = |routine: &Routine| match routine.steps.first().map(|step| &step.action) {
        Some(Step::Navigate { url }) => origin_of(&template::fill(url, &routine.defaults())).as_ref() == Some(&site),
        _ => false,
    };
    let mut routines = storage::list(&*caller.ports().store).await?;
    routines.retain(|routine| starts_there(routine) && visibility::check_routine(caller, routine).is_ok());
    Ok(routines)
}

/// Every parameter is required, so that no run sends the demonstration's value by an oversight.
pub fn schema_of(routine: &Routine) -> Value {
    let property = |Param { name, label, secret, default }: &Param| {
        let about = if *secret { "A secret. {{secret:NAME}} gives a stored one." } else { label };
        let mut schema = json!({
            "type": ["string", "number", "boolean"],
            "description": Some(about).filter(|about| !about.is_empty()),
            "examples": default.as_ref().map(|value| [value]),
        });
        drop_nulls(&mut schema);
        (name.clone(), schema)
    };
    let required: Vec<_> = routine.params.iter().map(|param| &param.name).collect();
    let properties: Map<_, _> = routine.params.iter().map(property).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn describe_routine(routine: &Routine) -> Value {
    let steps = || routine.steps.iter().map(|step| step.action.in_words()).collect::<Vec<_>>().join("; ");
    let description = if routine.description.is_empty() { shorten(&steps(), 400) } else { routine.description.clone() };
    json!({ "name": routine.name, "description": description, "inputSchema": schema_of(routine) })
}

pub fn describe(cx: &TabCx, tool: &web_mcp::Tool) -> Value {
    let frame = cx.tab.state().frames.get(&tool.frame_id).filter(|frame| frame.parent.is_some()).cloned();
    let mut described = json!({
        "name": tool.name,
        "description": shorten(&tool.description, MAX_DESCRIPTION),
        "inputSchema": tool.input_schema,
        "annotations": tool.annotations,
        "frameId": frame.as_ref().map(|frame| &frame.id),
        "origin": frame.and_then(|frame| origin_of(&frame.url)),
    });
    drop_nulls(&mut described);
    described
}

/// How far a tool has come.
pub enum Answer {
    Output(Value),
    /// Its form holds the input, and waits to be sent.
    FormFilled,
    /// It goes on once the dialog is answered.
    Dialog,
}

/// Chrome leaves the page's hints to us, and they open nothing: every call counts as a write.
pub async fn invoke(action: &Action<'_>, tool: &web_mcp::Tool, input: Map<String, Value>) -> Result<Answer> {
    let (cx, name) = (action.cx, quoted(&tool.name, 60));
    cx.check_frame(&tool.frame_id)?;
    action.page().await?;
    let document = cx.tab.document_in(&tool.frame_id).await?.ok_or_else(document_gone)?;
    if document.facts.borrow().opt_out {
        return Err(tabroost_page::tab::opted_out("The tool's frame"));
    }
    let pick = |event: &Event| if let Event::WebMcpToolResponded(it) = event { Some((**it).clone()) } else { None };
    let (answers, session) = (cx.tab.subscribe(pick), document.session());
    document.post(Touch {});
    action.sending();
    let (frame_id, tool_id, tool_name) = (tool.frame_id.clone(), tool.tool_id.clone(), Some(tool.name.clone()));
    let call = web_mcp::InvokeTool { frame_id, tool_name: tool_name.filter(|_| tool_id.is_none()), tool_id, input };
    let id = match cx.tab.send(session, call).await {
        Err(_) if cx.tab.dialog().is_some() => return Ok(Answer::Dialog),
        invoked => invoked?.invocation_id,
    };
    if tool.backend_node_id.is_some() && tool.annotations.as_ref().is_none_or(|hints| hints["autosubmit"] != true) {
        return Ok(Answer::FormFilled);
    }
    let is_open = std::cell::Cell::new(true);
    let _cancel = Finally(|| {
        if is_open.get() {
            session.post(web_mcp::CancelInvocation { invocation_id: id.clone() });
        }
    });
    cx.waiting_on(Some(Problem::new(Code::Timeout, format!("The page's tool {name} did not answer."))));
    let mut answers = answers.filter(|answer| std::future::ready(answer.invocation_id == id));
    let has_gone = || cx.tab.known_document(&tool.frame_id).is_none_or(|now| now.serial != document.serial);
    let answer = match cx
        .tab
        .changed
        .unless(|| (has_gone() || cx.tab.blocker().is_some()).then_some(()), answers.next())
        .await
    {
        Ok(answer) => answer,
        Err(()) if cx.tab.dialog().is_some() => None,
        Err(()) => cx.ports().within(LATE_MS, answers.next()).await.flatten(),
    };
    is_open.set(false);
    let Some(answer) = answer else {
        let gone =
            format!("The page left before its tool {name} answered. Look at the page before repeating the call.");
        return cx.tab.dialog().map(|_| Answer::Dialog).ok_or_else(|| Problem::new(Code::OutcomeUnknown, gone));
    };
    let output = answer.output.unwrap_or_default();
    let complaint = match answer.status.as_str() {
        "Completed" if output["isError"] != true => return Ok(Answer::Output(output)),
        "Completed" => output.list("content").iter().map(|block| block.text("text")).collect::<Vec<_>>().join(" "),
        status => {
            let thrown =
                answer.exception.and_then(|thrown| thrown.description.or(thrown.value.map(|it| it.to_string())));
            let said =
                thrown.or(answer.error_text.filter(|text| !text.is_empty())).unwrap_or_else(|| status.to_owned());
            said.lines().next().unwrap_or_default().to_owned()
        }
    };
    let advice = "It may have done a part of its work: look at the page before repeating the call.";
    Err(Problem::new(
        Code::Rejected,
        format!("The page's tool {name} failed, and said {}. {advice}", quoted(&complaint, 500)),
    ))
}
