use tabroost_act::actionability::ElementWait;
use tabroost_act::forms::select::{Choice, Dropdown, WantedOption};
use tabroost_act::forms::{Kind, Typed, Typing, select, truth};
use tabroost_act::locate::{Element, Purpose};
use tabroost_act::settle::Action;
use tabroost_act::{forms, locate};
use tabroost_base::json::drop_nulls;
use tabroost_base::text::{counted, quoted};
use tabroost_page::scripts::CommitField;
use tabroost_protocol::commands::interaction::{FillForm, FormField};
use tabroost_protocol::locator::Target;

use super::prelude::*;

/// The page has settled before a field is tried again, so there is little left to wait for.
const PATIENCE_MS: f64 = 1000.0;

enum Filled {
    Text(Typed),
    Box(Element, bool),
    Option(Dropdown, Vec<Choice>),
}

async fn fill(action: &Action<'_>, target: &Target, value: &str, patience: f64) -> Result<Filled> {
    let mut wait = ElementWait::new(action, target, Purpose::Fill).with_patience(patience);
    let element = wait.element().await?;
    let is_text = element.item.as_ref().is_some_and(|item| item.role == "textbox");
    let kind = if is_text { Kind::Line } else { forms::inspect(action, &element).await?.kind };
    Ok(match kind {
        Kind::Checkbox | Kind::Radio => {
            // Naming a radio button is choosing it, whatever the value says.
            let wanted = truth(value).or_else(|problem| if kind == Kind::Radio { Ok(true) } else { Err(problem) })?;
            Filled::Box(forms::set_checked(&mut wait, wanted).await?.0, wanted)
        }
        Kind::Select | Kind::Dropdown => {
            let wish = WantedOption::Value(value.to_owned());
            let dropdown = select::open(&mut wait, Some(&wish)).await?;
            let chosen = dropdown.pick(&wait, &[wish]).await?;
            Filled::Option(dropdown, chosen)
        }
        Kind::File => return Err(Problem::new(Code::NotActionable, "It is a file input. Use browser_file_upload.")),
        _ => Filled::Text(forms::type_into(&mut wait, value, Typing { replace: true, ..Typing::default() }).await?),
    })
}

/// A field may appear, be enabled or get its options only once the page has reacted to the fields before it.
async fn fill_patiently(action: &Action<'_>, target: &Target, value: &str) -> Result<Filled> {
    match fill(action, target, value, 0.0).await {
        Err(problem) if matches!(problem.code, Code::NotFound | Code::NotActionable) => {
            action.settle().await?;
            fill(action, target, value, PATIENCE_MS).await
        }
        filled => filled,
    }
}

/// The field's status, and what the page made of the value if that is not what was given.
async fn read_back(action: &Action<'_>, filled: &Filled) -> Result<(&'static str, Option<String>)> {
    Ok(match filled {
        Filled::Text(typed) => {
            ("filled", forms::reinspect(action, &typed.element).await?.and_then(|now| typed.surprise(&now)))
        }
        Filled::Box(element, wanted) => match forms::stayed_wrong(action, element, *wanted).await? {
            Some(complaint) => return Err(Problem::new(Code::NotActionable, complaint)),
            None => ("clicked", None),
        },
        Filled::Option(dropdown, chosen) => {
            let instead = dropdown.overruled(action, chosen).await?;
            ("filled", instead.map(|option| format!("the page changed it to {}", quoted(&option.label, 80))))
        }
    })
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
        let mut outcomes: Vec<Result<Filled>> = Vec::new();
        for (target, value) in &fields {
            if let Some(Ok(Filled::Text(last))) = outcomes.last()
                && let Some(typed) = last.go_on(&action, &page, target, value).await.transpose()
            {
                outcomes.push(typed.map(Filled::Text));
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

        if let Some(Filled::Text(Typed { element, .. })) = outcomes.iter().flatten().next_back() {
            element.document.post(CommitField { id: element.id });
        }
        let settled = action.settle().await?;
        let check =
            async |outcome: &Result<Filled>| read_back(&action, outcome.as_ref().map_err(Problem::clone)?).await;
        let checked = futures::future::join_all(outcomes.iter().map(check)).await;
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
                    format!("{name} failed ({}: {})", problem.code, tabroost_base::text::collapse(&problem.message))
                }
            });
            reports.push(report);
        }
        let done = checked.iter().flatten().count();
        let mut did = format!("filled {done} of {}", counted(fields.len(), "field"));
        if checked.iter().any(|checked| !matches!(checked, Ok((_, None)))) {
            did += &format!(": {}", notes.join(", "));
        }
        settled.reply(did, self.acting.observe, json!({ "action": "fill_form", "fields": reports })).await
    }
}
