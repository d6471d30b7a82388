use std::collections::BTreeMap;

use tabroost_act::locate;
use tabroost_act::locate::{Element, Purpose};
use tabroost_base::text::shorten;
use tabroost_cdp::runtime::{EvaluateReply, ExceptionDetails, RemoteObject};
use tabroost_cdp::{dom, runtime};
use tabroost_chrome::debugger::exception_text;
use tabroost_page::scripts::{TellSecrets, object_argument, value_argument};
use tabroost_page::tab::{Context, ReadOptions, World};
use tabroost_protocol::commands::interaction::Evaluate;
use tabroost_protocol::locator::{Locator, Target};

use super::prelude::*;

const GROUP: &str = "tabroost-evaluate";

async fn elements(cx: &TabCx, refs: Option<&BTreeMap<String, String>>) -> Result<Vec<Element>> {
    let Some(refs) = refs else { return Ok(Vec::new()) };
    let (page, mut elements) = (cx.tab.read(ReadOptions::default()).await?, Vec::<Element>::new());
    for reference in refs.values() {
        let target = Target { locator: Locator { r#ref: Some(reference.clone()), ..Locator::default() }, text: None };
        elements.push(locate::one(cx, &page, &target, Purpose::Look).await?);
    }
    if elements.iter().any(|element| element.document.serial != elements[0].document.serial) {
        return Err(Problem::invalid(
            "refs",
            "are in different frames, and a script runs in one. Pass those of one frame.",
        ));
    }
    Ok(elements)
}

/// Runs the code as a function of the helpers, so that the page gains no global. Browser Pilot's name for them works too.
async fn with_helpers(
    cx: &TabCx,
    context: &Context,
    refs: &BTreeMap<String, String>,
    elements: &[Element],
    source: &str,
    evaluate: &impl AsyncFn(&str) -> Result<EvaluateReply>,
) -> Result<RemoteObject> {
    let expression = source.trim_end_matches(';');
    let mut function = evaluate(&format!("async (tabroost, browserPilot, refs) => ({expression}\n)")).await?;
    if function.exception_details.is_some() {
        function = evaluate(&format!("async (tabroost, browserPilot, refs) => {{{source}\n}}")).await?;
    }
    let mut arguments = vec![value_argument(json!(refs.iter().collect::<Vec<_>>()))];
    for element in elements {
        let node = dom::ResolveNode {
            backend_node_id: Some(element.backend_id().await?),
            execution_context_id: Some(context.id),
            object_group: Some(GROUP.to_owned()),
        };
        arguments.push(object_argument(cx.tab.send(&context.session, node).await?.object));
    }
    let function_declaration =
        format!("function (...given) {{ return ({}).runWith(this, ...given); }}", cx.tab.script("helpers").await?);
    let call = runtime::CallFunctionOn {
        object_id: outcome(function.result, function.exception_details)?.object_id,
        function_declaration,
        arguments: Some(arguments),
        await_promise: Some(true),
        user_gesture: Some(true),
        ..Default::default()
    };
    let reply = cx.tab.send(&context.session, call).await?;
    outcome(reply.result, reply.exception_details)
}

impl Handle for Evaluate {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let refs = self.refs.as_ref().filter(|refs| !refs.is_empty());
        let elements = elements(cx, refs).await?;
        let document = match elements.first() {
            Some(element) => element.document.clone(),
            None => cx.document().await?,
        };
        // A script may return a secret without its name.
        document.post(TellSecrets {});
        let context = cx.tab.context_of(&document, World::Main)?;
        // Ends an endless loop just before the call's own deadline, so that the page is usable again.
        let (started, timeout) = (cx.now(), (cx.deadline - cx.now() - 50.0).max(1.0));
        let slow = Problem::new(
            Code::Timeout,
            "The script did not finish in time. Make it return sooner, or raise timeoutMs.",
        );
        let evaluate = async |expression: &str| {
            // REPL mode allows a top-level await, and declaring the same name in two calls.
            let call = runtime::Evaluate {
                expression: expression.to_owned(),
                unique_context_id: Some(context.unique_id.clone()),
                repl_mode: Some(true),
                user_gesture: Some(true),
                timeout: Some(timeout),
                object_group: Some(GROUP.to_owned()),
                await_promise: None,
            };
            // Chrome reports a script that it stopped as an internal error.
            let is_late = || cx.now() >= started + timeout;
            cx.tab.send(&context.session, call).await.map_err(|problem| if is_late() { slow.clone() } else { problem })
        };
        cx.waiting_on(Some(slow.clone()));
        let _release = tabroost_base::sync::Finally(|| {
            context.session.post(runtime::ReleaseObjectGroup { object_group: GROUP.to_owned() })
        });

        let source = self.expression.trim();
        let mut result = match refs {
            Some(refs) => with_helpers(cx, &context, refs, &elements, source, &evaluate).await?,
            None => in_first_form_that_parses(source, &evaluate).await?,
        };
        if result.object_id.is_some() {
            let call = runtime::CallFunctionOn {
                object_id: result.object_id,
                function_declaration: format!(
                    "function () {{ return ({}).toPlain(this); }}",
                    cx.tab.script("values").await?
                ),
                await_promise: Some(true),
                return_by_value: Some(true),
                ..Default::default()
            };
            let reply = cx.tab.send(&context.session, call).await?;
            let plain = outcome(reply.result, reply.exception_details)?.value.unwrap_or_default();
            result = serde_json::from_str(plain.as_str().unwrap_or_default())
                .map_err(|_| Problem::new(Code::ScriptError, "The value is nested too deeply to return."))?;
        }
        let value = result.unserializable_value.map(Value::from).or(result.value);
        Ok(Output::json(json!({ "result": value, "type": result.r#type })))
    }
}

/// Code that did not parse has not run, so another reading of it can do no harm.
async fn in_first_form_that_parses(
    source: &str,
    evaluate: &impl AsyncFn(&str) -> Result<EvaluateReply>,
) -> Result<RemoteObject> {
    let is_object = source.starts_with('{') && source.ends_with('}');
    let forms = [
        is_object.then(|| format!("({source}\n)")),
        Some(source.to_owned()),
        Some(format!("(async () => {{{source}\n}})()")),
    ];
    let mut reply = EvaluateReply::default();
    for expression in forms.iter().flatten() {
        reply = evaluate(expression).await?;
        if !reply.exception_details.as_ref().is_some_and(did_not_parse) {
            break;
        }
    }
    outcome(reply.result, reply.exception_details)
}

fn did_not_parse(details: &ExceptionDetails) -> bool {
    details.exception.as_ref().is_some_and(|thrown| thrown.class_name.as_deref() == Some("SyntaxError"))
        && !exception_text(details).contains("\n    at ")
        && details.text == "Uncaught"
        && details.stack_trace.is_none()
}

fn outcome(result: RemoteObject, thrown: Option<ExceptionDetails>) -> Result<RemoteObject> {
    match thrown {
        Some(details) => Err(Problem::new(
            Code::ScriptError,
            format!("The script threw {}", shorten(&exception_text(&details), 2000)),
        )),
        None => Ok(result),
    }
}
