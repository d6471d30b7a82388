//! An agent's commands. The page reports their input as it does a person's; this marks those steps as the call's.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_base::sync::Finally;
use tabroost_call::context::TabCx;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::interaction::{Evaluate, FillForm, PressKey, Type};
use tabroost_protocol::{Command, Effect, Result};

use super::{ActiveRecording, Recorder, effects, traffic};
use crate::recording::run::{Call, Part, Step};
use crate::steps::action::Action;
use crate::steps::template::each_string;

const MAX_RESULT_CHARS: usize = 100_000;

/// Runs a command, and logs it if it acts on a tab that is being recorded. `args` are as the client gave them.
pub async fn log_call(
    cx: &TabCx,
    recorder: &Recorder,
    args: Option<Value>,
    work: impl Future<Output = Result<Output>>,
) -> Result<Output> {
    let is_logged = cx.spec.effect == Effect::Input || matches!(cx.spec.name, Evaluate::NAME | HandleDialog::NAME);
    let live = recorder.live().filter(|live| is_logged && live.place_of(cx.tab.id).is_some());
    let Some((live, args)) = live.zip(args).filter(|(live, _)| live.count_interaction()) else { return work.await };
    let (tab, at, index) = (&cx.tab, cx.now(), live.run.borrow().calls.len());
    let call =
        Call { at, visit: live.visit_of(tab.id), tool: cx.spec.name.to_owned(), args: json!({}), ..Call::default() };
    live.run.borrow_mut().calls.push(call);
    live.touch(Part::Call(index));
    live.watch(tab.id, |watch| watch.call = Some(index));
    let _over = Finally(|| live.watch(tab.id, |watch| watch.call.take_if(|call| *call == index)).map_or((), drop));

    let result = work.await;
    let steps: Vec<usize> = live
        .run
        .borrow()
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.call == Some(index))
        .map(|(at, _)| at)
        .collect();
    if let Some(&last) = steps.last() {
        let seq = tab.capture.borrow().seq;
        traffic::credit_where(&live, tab, last, |request| {
            request.stamp.caused && request.stamp.seq == seq && request.stamp.at >= at
        });
        live.edit_step(last, |step| {
            if let Action::Upload { files, .. } = &mut step.action {
                *files = args.list("files").iter().filter_map(|path| Some(path.as_str()?.to_owned())).collect();
            }
        });
        effects::note_changes(&live, tab, Some(last)).await;
    }
    complete(&live, index, args, &steps, &result);
    result
}

/// A ref means nothing later, so the selector of the step's element takes its place.
fn without_refs(args: &mut Value, steps: &[Step]) {
    let mut targets =
        steps.iter().filter(|step| !matches!(step.action, Action::Hover { .. })).flat_map(|step| step.action.targets());
    let mut replace = |holder: &mut Value, by_ref: &str, by_selector: &str| {
        let is_ref = holder.get(by_ref).is_some()
            || holder.text(by_selector).starts_with(['[', '@', 'e'])
                && tabroost_page::tab::parse_ref(holder.text(by_selector)).is_some();
        if let Some((target, holder)) = targets.next().zip(holder.as_object_mut()).filter(|_| is_ref) {
            holder.shift_remove(by_ref);
            holder.insert(by_selector.to_owned(), target.selector().into());
        }
    };
    if let Some(fields) = args.get_mut("fields").and_then(Value::as_array_mut) {
        // A field that already had its value made no step, so the rest cannot be paired up.
        if fields.len() == steps.len() {
            fields.iter_mut().for_each(|field| replace(field, "ref", "selector"));
        }
    } else if steps.iter().any(|step| matches!(step.action, Action::Drag { .. })) {
        replace(args, "refFrom", "from");
        replace(args, "refTo", "to");
    } else {
        replace(args, "ref", "selector");
    }
}

fn complete(live: &ActiveRecording, index: usize, mut args: Value, steps: &[usize], result: &Result<Output>) {
    let steps: Vec<Step> = steps.iter().map(|at| live.run.borrow().steps[*at].clone()).collect();
    args.as_object_mut().into_iter().for_each(|args| drop(args.shift_remove("tabId")));
    without_refs(&mut args, &steps);
    let mut outcome = match result {
        Ok(output) => output.raw.clone(),
        Err(problem) => json!({ "error": { "code": problem.code, "message": problem.message } }),
    };
    // The page's state is long, and shows what fields hold.
    outcome.as_object_mut().into_iter().for_each(|outcome| drop(outcome.shift_remove("snapshot")));

    // If the call failed or met a secret, text is kept only where a step shows that it went into a field for no secret.
    let is_plain = |text: &str| {
        steps.iter().any(|step| match &step.action {
            Action::Fill { value, .. } => !step.secret && value.contains(text),
            Action::Dialog { value, .. } => value.as_deref() == Some(text),
            _ => false,
        })
    };
    let is_unsure = result.is_err()
        || steps.iter().any(|step| step.secret)
        || outcome.list("fields").iter().any(|field| field.get("code").is_some());
    let hide = |holder: &mut Value, key: &str| {
        let Some(value) = holder.get_mut(key).filter(|value| is_unsure && !value.is_boolean()) else { return };
        let is_chosen = steps.iter().any(
            |step| matches!(&step.action, Action::Select { values, .. } if values.iter().any(|label| value == label)),
        );
        if !is_chosen && !is_plain(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)) {
            *value = REDACTED.into();
        }
    };
    let tool = live.run.borrow().calls[index].tool.clone();
    match tool.as_str() {
        Type::NAME => {
            hide(&mut args, "text");
            ["text", "value", "summary"].into_iter().for_each(|key| hide(&mut outcome, key));
        }
        PressKey::NAME if steps.iter().any(|step| step.secret) => (args["key"], outcome) = (REDACTED.into(), json!({})),
        HandleDialog::NAME => hide(&mut args, "promptText"),
        FillForm::NAME => match args.get_mut("fields") {
            Some(Value::Array(fields)) => fields.iter_mut().for_each(|field| hide(field, "value")),
            _ => hide(&mut args, "fields"),
        },
        _ => {}
    }
    let mut secrets = live.secrets.borrow_mut();
    if let Some(url) = args["url"].as_str() {
        args["url"] = secrets.url(url).into();
    }
    each_string(&mut args, &mut |text| *text = secrets.text(text));
    secrets.json(&mut outcome);
    let size = outcome.to_string().len();
    if size > MAX_RESULT_CHARS || !live.has_room_for(&outcome) {
        outcome = json!({ "_truncated": true, "originalSize": size, "type": "object" });
    }
    let call = &mut live.run.borrow_mut().calls[index];
    (call.args, call.result, call.duration_ms) = (args, Some(outcome), live.now() - call.at);
    live.touch(Part::Call(index));
}
