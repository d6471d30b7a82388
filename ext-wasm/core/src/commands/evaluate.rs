use std::collections::BTreeMap;

use tabroost_act::locate;
use tabroost_act::locate::{Element, Purpose};
use tabroost_base::text::shorten;
use tabroost_chrome::debugger::exception_text;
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
    evaluate: &impl AsyncFn(&str) -> Result<Value>,
) -> Result<Value> {
    let send = async |method: &str, params: Value| cx.tab.answer(context.session.send(method, params)).await;
    let expression = source.trim_end_matches(';');
    let mut function = evaluate(&format!("async (tabroost, browserPilot, refs) => ({expression}\n)")).await?;
    if function.get("exceptionDetails").is_some() {
        function = evaluate(&format!("async (tabroost, browserPilot, refs) => {{{source}\n}}")).await?;
    }
    let mut arguments = vec![json!({ "value": refs.iter().collect::<Vec<_>>() })];
    for element in elements {
        let node = json!({ "backendNodeId": element.backend_id().await?, "executionContextId": context.id, "objectGroup": GROUP });
        arguments.push(json!({ "objectId": send("DOM.resolveNode", node).await?["object"]["objectId"] }));
    }
    let call =
        format!("function (...given) {{ return ({}).runWith(this, ...given); }}", cx.tab.script("helpers").await?);
    let function = outcome(function)?["objectId"].take();
    let params = json!({ "objectId": function, "functionDeclaration": call, "arguments": arguments, "awaitPromise": true, "userGesture": true });
    send("Runtime.callFunctionOn", params).await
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
        document.post("tellSecrets");
        let context = cx.tab.context_of(&document, World::Main)?;
        let send = async |method: &str, params: Value| cx.tab.answer(context.session.send(method, params)).await;
        // Ends an endless loop just before the call's own deadline, so that the page is usable again.
        let (started, timeout) = (cx.now(), (cx.deadline - cx.now() - 50.0).max(1.0));
        let slow = Problem::new(
            Code::Timeout,
            "The script did not finish in time. Make it return sooner, or raise timeoutMs.",
        );
        let evaluate = async |expression: &str| {
            // REPL mode allows a top-level await, and declaring the same name in two calls.
            let params = json!({
                "expression": expression, "uniqueContextId": context.unique_id, "replMode": true,
                "userGesture": true, "timeout": timeout, "objectGroup": GROUP,
            });
            // Chrome reports a script that it stopped as an internal error.
            let is_late = || cx.now() >= started + timeout;
            send("Runtime.evaluate", params).await.map_err(|problem| if is_late() { slow.clone() } else { problem })
        };
        cx.waiting_on(Some(slow.clone()));
        let _release = tabroost_base::sync::Finally(|| {
            context.session.post("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }))
        });

        let source = self.expression.trim();
        let is_object = source.starts_with('{') && source.ends_with('}');
        let wrapped = [
            is_object.then(|| format!("({source}\n)")),
            Some(source.to_owned()),
            Some(format!("(async () => {{{source}\n}})()")),
        ];
        let mut reply = Value::Null;
        if let Some(refs) = refs {
            reply = with_helpers(cx, &context, refs, &elements, source, &evaluate).await?;
        }
        for expression in wrapped.iter().flatten().filter(|_| refs.is_none()) {
            reply = evaluate(expression).await?;
            // Code that did not parse has not run, so another reading of it can do no harm.
            let details = &reply["exceptionDetails"];
            let did_not_parse = details["exception"]["className"] == "SyntaxError"
                && !exception_text(details).contains("\n    at ")
                && details["text"] == "Uncaught";
            if !did_not_parse || details.get("stackTrace").is_some() {
                break;
            }
        }
        let mut result = outcome(reply)?;
        if let Some(object) = result.get("objectId") {
            let function = format!("function () {{ return ({}).toPlain(this); }}", cx.tab.script("values").await?);
            let params = json!({ "objectId": object, "functionDeclaration": function, "awaitPromise": true, "returnByValue": true });
            let plain = outcome(send("Runtime.callFunctionOn", params).await?)?;
            result = serde_json::from_str(plain.text("value"))
                .map_err(|_| Problem::new(Code::ScriptError, "The value is nested too deeply to return."))?;
        }
        let value = result.get("unserializableValue").cloned().unwrap_or_else(|| result["value"].take());
        Ok(Output::json(json!({ "result": value, "type": result["type"] })))
    }
}

fn outcome(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Problem::new(
            Code::ScriptError,
            format!("The script threw {}", shorten(&exception_text(details), 2000)),
        )),
        None => Ok(reply["result"].take()),
    }
}
