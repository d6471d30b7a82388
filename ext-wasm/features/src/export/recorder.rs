//! A routine as a flow for Chrome DevTools' Recorder and `@puppeteer/replay`. A flow has no parameters, so it gets the
//! demonstrated values.

use serde_json::{Value, json};

use super::{Export, invoke, key_name, late_value, literal, with_dialogs};
use crate::routine::{Routine, Step, all_steps};
use crate::steps::action::{Action, Target};
use crate::steps::template;
use crate::steps::template::Values;

/// Inside a checkbox, and clear of a button's round corners.
const CLICK_OFFSET: i32 = 8;
/// The field of a step in which an import finds the action that the flow could only imitate.
pub(crate) const ORIGINAL: &str = "tabroost";
/// The field of the steps that only check a host, in which an import finds it.
pub const HOST: &str = "tabroostHost";

pub fn export(routine: &Routine) -> Export {
    let mut warnings = Vec::new();
    let mut values = Values::new();
    for param in &routine.params {
        let placeholder = template::placeholder(&param.name);
        warnings.extend(param.default.is_none().then(|| format!("Replace {placeholder} with its value.")));
        values.insert(param.name.clone(), param.default.clone().unwrap_or(placeholder));
    }
    for name in all_steps(&routine.steps).into_iter().flat_map(Step::params) {
        values.entry(name.clone()).or_insert_with(|| template::placeholder(&name));
    }
    let steps = template::rewrite(&routine.steps, |text| template::fill(text, &values));
    let mut flow = Vec::new();
    for (index, step, dialogs) in with_dialogs(&steps) {
        let mut warn = |about: &str| warnings.push(format!("Step {index} ({}) {about}.", step.action.name()));
        let is_framed = step.action.target().is_some_and(|target| !target.frame.is_empty());
        let is_fixed = routine.steps[index..=index + dialogs.len()].iter().all(|it| late_value(routine, it).is_none());
        if step.action.is_flow() || !is_fixed || matches!(step.action, Action::Edit { .. }) {
            // To skip it would send what follows with a value or a decision missing.
            warn(
                "cannot be said in this format, which has no loops, branches, calls, edits or values. The flow fails there",
            );
            let why = format!("Step {index} ({}) can be done only by tabroost.", step.action.name());
            let stop = format!("(() => {{ throw new Error({}); }})()", literal(why));
            flow.push(json!({ "type": "waitForExpression", "expression": stop }));
            continue;
        }
        let translated = translate(step, dialogs).filter(|_| step.tab == 0);
        let mut translated = translated.unwrap_or_else(|| {
            warn("cannot be said in this format. It is a customStep, which a replay skips");
            let custom = |step: &Step| json!({ "type": "customStep", "name": ORIGINAL, "parameters": step.action });
            [step].into_iter().chain(dialogs).map(custom).collect()
        });
        if let Some(host) = step.expect.host.as_ref().filter(|_| translated[0]["type"] != "customStep") {
            // The element comes first, as the page may still be on its way to another host.
            let arrival = step.action.target().and_then(|target| on("waitForElement", target));
            let check = script(include_str!("scripts/host.js"), &["null".to_owned(), literal(host)]);
            translated.splice(0..0, arrival.into_iter().chain([check]).map(|guard| with(guard, HOST, host)));
        }
        if is_framed {
            warn("is in a frame, which is taken to be the page's first. If it is not, correct its `frame`");
            translated.iter_mut().for_each(|one| one["frame"] = json!([0]));
        }
        flow.extend(translated);
    }
    Export { content: format!("{:#}\n", json!({ "title": routine.name, "steps": flow })), warnings }
}

fn xpath_text(text: &str) -> String {
    format!("concat(\"{}\", \"\")", text.replace('"', "\", '\"', \""))
}

/// A replay takes whichever selector answers first, so each must mean this element alone.
fn selectors(target: &Target) -> Vec<[String; 1]> {
    let (name, role) = (target.name(), target.role.as_str());
    let mut selectors = Vec::new();
    if !name.is_empty() && target.row.is_empty() && target.twins == 0 {
        selectors.extend(match role {
            "" | "generic" => target.locators.rails().next().is_none().then(|| format!("text/{name}")),
            _ => Some(format!("aria/{name}[role=\"{role}\"]")),
        });
    }
    selectors.extend(target.locators.rails().map(|(rail, selector)| match rail {
        "xpath" => format!("xpath/{selector}"),
        _ if target.shadow => format!("pierce/{selector}"),
        _ => selector.to_owned(),
    }));
    if let ([], Some(row)) = (selectors.as_slice(), target.row.first().filter(|_| !name.is_empty())) {
        let control = format!("*[text()[normalize-space()={0}] or @aria-label={0}]", xpath_text(name));
        selectors.push(format!(
            "xpath///text()[normalize-space()={}]/ancestor::*[.//{control}][1]//{control}",
            xpath_text(row)
        ));
    }
    selectors.into_iter().map(|selector| [selector]).collect()
}

fn on(kind: &str, target: &Target) -> Option<Value> {
    Some(selectors(target)).filter(|all| !all.is_empty()).map(|all| json!({ "type": kind, "selectors": all }))
}

fn with(mut step: Value, key: &str, value: impl serde::Serialize) -> Value {
    step[key] = json!(value);
    step
}

fn pointer(kind: &str, target: &Target) -> Option<Value> {
    let [x, y] = target.offset.unwrap_or([CLICK_OFFSET; 2]);
    on(kind, target).map(|step| with(with(step, "offsetX", x), "offsetY", y))
}

fn script(source: &str, arguments: &[String]) -> Value {
    json!({ "type": "waitForExpression", "expression": invoke(source, arguments) })
}

fn key(kind: &str, key: &str) -> Value {
    json!({ "type": kind, "key": key_name(key) })
}

fn translate(step: &Step, dialogs: &[Step]) -> Option<Vec<Value>> {
    let imitation = |imitation: Value| with(imitation, ORIGINAL, &step.action);
    let go_in_history = |distance: i32| imitation(script(include_str!("scripts/history.js"), &[literal(distance)]));
    let mut held: Vec<&str> = Vec::new();
    let mut main = match &step.action {
        Action::Navigate { url } => return Some(vec![json!({ "type": "navigate", "url": url })]),
        Action::Back {} => go_in_history(-1),
        Action::Forward {} => go_in_history(1),
        Action::Reload {} => go_in_history(0),
        Action::Click { target, button, modifiers } => {
            held.extend(modifiers.iter().map(String::as_str));
            match button.as_deref() {
                Some("right") => with(pointer("click", target)?, "button", "secondary"),
                Some("middle") => with(pointer("click", target)?, "button", "auxiliary"),
                _ => pointer("click", target)?,
            }
        }
        Action::Check { target, .. } => imitation(pointer("click", target)?),
        Action::DoubleClick { target } => pointer("doubleClick", target)?,
        Action::Hover { target } => on("hover", target)?,
        Action::Fill { target, value } => with(on("change", target)?, "value", value),
        // `change` takes an option's value, and a routine knows its label.
        Action::Select { target, values } => {
            let selector = target.locators.rails().find(|(rail, _)| *rail != "xpath").map(|(_, selector)| selector);
            imitation(script(
                include_str!("scripts/select.js"),
                &[literal(selector), literal(target.name()), literal(values)],
            ))
        }
        Action::Press { key: chord, .. } => {
            let start = chord.strip_suffix('+').unwrap_or(chord).rfind('+').map_or(0, |at| at + 1);
            held.extend(chord[..start].split_terminator('+'));
            key("keyDown", &chord[start..])
        }
        Action::Wait { target } => on("waitForElement", target)?,
        _ => return None,
    };
    let travels = matches!(step.action, Action::Back {} | Action::Forward {} | Action::Reload {});
    let mut expects = [step].into_iter().chain(dialogs).map(|step| &step.expect);
    if travels || expects.any(|expect| expect.path.is_some() && !expect.opens_tab) {
        main["assertedEvents"] = json!([{ "type": "navigation" }]);
    }
    let answers: Vec<_> = dialogs.iter().map(|dialog| &dialog.action).collect();
    let answering = (!answers.is_empty()).then(|| script(include_str!("scripts/dialogs.js"), &[literal(answers)]));
    let release = main["key"].as_str().map(|pressed| key("keyUp", pressed));
    let (down, up) = (held.iter().map(|name| key("keyDown", name)), held.iter().map(|name| key("keyUp", name)));
    Some(answering.into_iter().chain(down).chain([main]).chain(release).chain(up).collect())
}
