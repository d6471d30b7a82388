use futures::FutureExt;
use futures::future::join_all;
use tabroost_act::actionability::ElementWait;
use tabroost_act::controls::Written;
use tabroost_act::locate::Purpose;
use tabroost_act::settle::Action;
use tabroost_act::{controls, locate};
use tabroost_base::json::drop_nulls;
use tabroost_base::text::{collapse, counted, quoted};
use tabroost_protocol::commands::interaction::{FillForm, FormField};
use tabroost_protocol::locator::Target;

use super::prelude::*;

/// The page has settled before a field is tried again, so there is little left to wait for.
const PATIENCE_MS: f64 = 1000.0;

/// A field may appear, be enabled or get its options only once the page has reacted to the fields before it.
async fn fill_patiently(action: &Action<'_>, target: &Target, value: &str) -> Result<Written> {
    let wait = |patience| ElementWait::new(action, target, Purpose::Fill).with_patience(patience);
    match controls::set(&mut wait(0.0), value).boxed_local().await {
        Err(problem) if matches!(problem.code, Code::NotFound | Code::NotActionable) => {
            action.settle().await?;
            controls::set(&mut wait(PATIENCE_MS), value).boxed_local().await
        }
        written => written,
    }
}

/// The field's status, and what the page made of the value if that is not what was given.
async fn read_back(
    action: &Action<'_>,
    target: &Target,
    outcome: &Result<Written>,
) -> Result<(&'static str, Option<String>)> {
    let written = outcome.as_ref().map_err(Problem::clone)?;
    let reading = written.read_back(action, target).await?;
    if reading.has_missed {
        return Err(Problem::new(Code::Rejected, reading.note.unwrap_or_default()));
    }
    let is_unread = reading.is_gone && action.cx.tab.blocker().is_none();
    let note = reading.note.or(is_unread.then(|| "it had gone before it could be read back".to_owned()));
    Ok((if written.is_toggle() { "clicked" } else { "filled" }, note))
}

impl Handle for FillForm {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let fields: Vec<_> =
            self.fields.into_iter().map(|FormField { field, value, .. }| (Target::from(field), value.0)).collect();
        if let Some(at) = fields.iter().position(|(target, _)| target.is_empty()) {
            return Err(Problem::invalid(
                &format!("fields[{at}].ref"),
                "is missing. Name each field with ref, selector or label.",
            ));
        }
        let action = Action::new(cx);
        let mut page = action.page().await?;
        let mut outcomes: Vec<Result<Written>> = Vec::new();
        for (target, value) in &fields {
            if let Some(Ok(last)) = outcomes.last()
                && let Some(written) = last.go_on(&action, &page, target, value).await.transpose()
            {
                outcomes.push(written);
                continue;
            }
            // The rest of the values were not meant for whatever page comes next.
            let now = cx.tab.answer_if_staying(action.page()).await.ok().flatten();
            outcomes.push(match now.filter(|now| now.root.key == page.root.key) {
                Some(_) => fill_patiently(&action, target, value).await,
                None => Err(cx.tab.blocker().unwrap_or_else(tabroost_chrome::debugger::document_gone)),
            });
            page = action.last_page().filter(|last| last.root.key == page.root.key).unwrap_or(page);
        }

        let settled = match outcomes.iter().flatten().next_back() {
            Some(last) => last.commit(&action).await?,
            None => action.settle().await?,
        };
        let checks = fields.iter().zip(&outcomes).map(|((target, _), outcome)| read_back(&action, target, outcome));
        let checked = join_all(checks).await;
        let (mut notes, mut reports) = (Vec::new(), Vec::new());
        for ((target, _), checked) in fields.iter().zip(&checked) {
            let name = target
                .locator
                .r#ref
                .clone()
                .or(target.text.as_ref().map(|label| quoted(label, 40)))
                .unwrap_or_else(|| locate::describe(target));
            let mut report =
                json!({ "ref": target.locator.r#ref, "selector": target.locator.selector, "label": target.text });
            drop_nulls(&mut report);
            notes.push(match checked {
                Ok((status, note)) => {
                    report["status"] = (*status).into();
                    note.iter().for_each(|note| report["note"] = note.as_str().into());
                    format!("{name} ok{}", note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default())
                }
                Err(problem) => {
                    (report["status"], report["code"]) =
                        (format!("error: {}", problem.message).into(), json!(problem.code));
                    format!("{name} failed ({}: {})", problem.code, collapse(&problem.message))
                }
            });
            reports.push(report);
        }
        let done = checked.iter().flatten().count();
        let mut did = format!("filled {done} of {}", counted(fields.len(), "field"));
        if checked.iter().any(|checked| !matches!(checked, Ok((_, None)))) {
            did += &format!(": {}", notes.join(", "));
        }
        if let Some(problem) = checked.iter().find_map(|checked| checked.as_ref().err()) {
            // Any other code would say that nothing was done.
            let code = if done == 0 { problem.code } else { Code::Rejected };
            let message = format!("{did}. Set those that failed before you submit the form.");
            return Err(Problem::new(code, message).with("fields", reports));
        }
        settled.reply(did, self.acting.observe, json!({ "action": "fill_form", "fields": reports })).await
    }
}
