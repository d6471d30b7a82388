use tabroost_act::actionability::ElementWait;
use tabroost_act::controls::choice::Picked;
use tabroost_act::controls::options::{Choice, WantedOption};
use tabroost_act::controls::{choice, toggle, upload};
use tabroost_act::giving::Uploads;
use tabroost_act::locate;
use tabroost_act::locate::Purpose;
use tabroost_act::settle::Action;
use tabroost_base::json::add_fields;
use tabroost_base::text::{counted, listed, quoted};
use tabroost_protocol::commands::interaction::{Check, FileUpload, SelectOption};
use tabroost_protocol::replies::Chosen;

use super::prelude::*;

impl Handle for Check {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let action = Action::new(cx);
        let (written, clicked) =
            toggle::set(&mut ElementWait::new(&action, &self.target, Purpose::Fill), self.checked).await?;
        let settled = action.settle().await?;
        let element = &written.element;
        if let Some(complaint) = written.read_back(&action, &self.target).await?.note {
            return Err(Problem::new(
                Code::NotActionable,
                format!("{}: {complaint}. Take a snapshot to see why.", element.label),
            ));
        }
        let state = if self.checked { "checked" } else { "unchecked" };
        let did = if clicked {
            format!("{state} {}", element.label)
        } else {
            format!("{} was already {state}", element.label)
        };
        let selector = locate::as_selector(&self.target);
        let mut result = json!({ "action": "check", "selector": selector, "checked": self.checked });
        add_fields(&mut result, Chosen { was_already: !clicked });
        settled.reply(did, self.acting.observe, result).await
    }
}

fn labels(options: &[Choice], max: usize) -> String {
    let label = |option: &Choice| {
        let marks = [(option.selected, " (selected)"), (option.disabled, " (disabled)")];
        quoted(&option.label, 80) + &marks.iter().filter(|(on, _)| *on).map(|(_, mark)| *mark).collect::<String>()
    };
    listed(&options.iter().map(label).collect::<Vec<_>>(), max, ", ")
}

impl Handle for SelectOption {
    type Cx = TabCx;

    async fn run(mut self, cx: &TabCx) -> Result<Output> {
        let one = self.value.map(|value| WantedOption::Value(value.0)).or(self.index.map(WantedOption::Index));
        let several = self.values.map(|values| values.into_iter().map(|value| WantedOption::Value(value.0)).collect());
        // With nothing else to name the dropdown, `label` is the dropdown's own, as it is for other fields.
        if self.target.is_empty() {
            self.target.text = self.label.take();
        }
        let wishes: Option<Vec<_>> = several.or(one.or(self.label.map(WantedOption::Label)).map(|wish| vec![wish]));

        let action = Action::new(cx);
        let mut wait = ElementWait::new(&action, &self.target, Purpose::Fill);
        let mut result = json!({ "action": "select_option", "selector": locate::as_selector(&self.target) });
        let Some(wishes) = wishes else {
            let (element, options) = choice::list(&mut wait).await?;
            (result["mode"], result["options"]) = ("list".into(), json!(options));
            let did = format!("{} has {}: {}", element.label, counted(options.len(), "option"), labels(&options, 300));
            return action.settle().await?.reply(did, self.acting.observe, result).await;
        };

        let Picked { written, chosen, previous, value, was_already } = choice::pick(&mut wait, &wishes).await?;
        let settled = action.settle().await?;
        let reading = written.read_back(&action, &self.target).await?.accepted(&written.element)?;
        let names: Vec<_> = chosen.iter().map(|option| quoted(option.name(), 80)).collect();
        let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
        let mut did = format!("selected {names} in {}", written.element.label);
        did.extend(reading.note.map(|note| format!("; {note}")));
        add_fields(&mut result, Chosen { was_already });
        (result["previousValue"], result["newValue"]) = (previous.into(), value.into());
        settled.reply(did, self.acting.observe, result).await
    }
}

impl Handle for FileUpload {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let files = Uploads::read(cx, &self.files, false).await?;
        let action = Action::new(cx);
        let (element, was_dropped) =
            upload::upload(&mut ElementWait::new(&action, &self.target, Purpose::Use), &files).await?;
        let did = match was_dropped {
            true => format!("dropped {} on {}, as it opened no file chooser", files.describe(), element.label),
            false => format!("gave {} to {}", files.describe(), element.label),
        };
        let result = json!({ "action": "file_upload", "selector": locate::as_selector(&self.target), "filesCount": files.0.len() });
        action.settle().await?.reply(did, self.acting.observe, result).await
    }
}
