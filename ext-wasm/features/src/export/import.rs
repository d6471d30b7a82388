//! Reads a routine of ours, or a flow from Chrome DevTools' Recorder.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::{quoted, shorten};
use tabroost_page::snapshot::is_control;
use tabroost_privacy::redact;
use tabroost_protocol::{Problem, Result};

use super::recorder::{HOST, ORIGINAL};
use super::{MODIFIERS, invoke, literal};
use crate::recording::run::Step;
use crate::recording::secrets::Hints;
use crate::routine::{Demonstration, Routine, compile};
use crate::steps::action::{Action, Target};
use crate::steps::template;
use crate::steps::wording::host_of;

const EDITING_KEYS: [&str; 9] =
    ["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "CapsLock", "Dead", "Process"];
const EXPRESSION_WAIT_MS: u32 = 5000;

const IN_FRAME: &str =
    "checks something in a frame, which a routine cannot. Remove the step, or make it a plain waitForElement.";

/// The routine, and what was left out of it.
pub fn import(content: Value, name: &str) -> Result<(Routine, Vec<String>)> {
    let document = match content {
        Value::String(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Problem::invalid(
                "content",
                format!("is not JSON: {error}. Give a routine, or a Recorder flow exported as JSON."),
            )
        })?,
        document => document,
    };
    if !document["steps"].is_array() {
        return Err(Problem::invalid(
            "content",
            "has no list of `steps`. Give a routine, or a Recorder flow exported as JSON.",
        ));
    }
    if document.get("title").is_none() && document["steps"][0].get("type").is_none() {
        return Routine::parse(document, name).map(|routine| (routine, Vec::new()));
    }
    let mut flow = Flow::default();
    for (index, step) in document.list("steps").iter().enumerate() {
        let path = format!("content.steps[{index}]");
        match flow.read(step).map_err(|complaint| Problem::invalid(&path, complaint))? {
            Read::Taken => {}
            Read::LeftOut => flow.warnings.push(format!("{path} ({}) was left out.", step.text("type"))),
        }
        flow.follow(step);
    }
    if !flow.steps.first().is_some_and(|step| matches!(step.action, Action::Navigate { .. })) {
        return Err(Problem::invalid("content", "has no page to start on. Add a `navigate` step before the others."));
    }
    let demonstration = Demonstration { steps: flow.steps, warnings: flow.warnings, ..Demonstration::default() };
    let (mut routine, warnings) = compile(demonstration, name)?;
    for (step, host) in routine.steps.iter_mut().zip(flow.hosts) {
        step.expect.host = host.or(step.expect.host.take());
    }
    Ok((routine, warnings))
}

enum Read {
    Taken,
    LeftOut,
}

#[derive(Default)]
struct Flow {
    steps: Vec<Step>,
    warnings: Vec<String>,
    /// The modifier keys that are down, each by its two names.
    held: Vec<(&'static str, &'static str)>,
    /// The addresses by which the flow knows its tabs after the first.
    tabs: Vec<String>,
    /// For each step, the only host that it may be done on.
    hosts: Vec<Option<String>>,
    /// The host that our own export checks before the next step, and the one that the first tab is known to be on.
    checked: Option<String>,
    arrived_at: Option<String>,
}

impl Flow {
    fn read(&mut self, step: &Value) -> Result<Read, String> {
        let needs = |key: &str| step[key].as_str().map(str::to_owned).ok_or_else(|| format!("needs a `{key}`."));
        if let Some(host) = step[HOST].as_str() {
            self.checked = Some(host.to_owned());
            return Ok(Read::Taken);
        }
        let original = step.get(ORIGINAL).or(step.get("parameters").filter(|_| step["name"] == ORIGINAL));
        let action = match (original, needs("type")?.as_str()) {
            (Some(action), _) => serde_json::from_value(action.clone())
                .map_err(|error| format!("is wrong: {}.", shorten(&error.to_string(), 400)))?,
            (_, "navigate") if needs("url")?.starts_with("chrome") => return Ok(Read::LeftOut),
            (_, "navigate") => Action::Navigate { url: needs("url")? },
            (_, "click") if step["button"] == "back" => Action::Back {},
            (_, "click") if step["button"] == "forward" => Action::Forward {},
            (_, "click") => {
                let button = match step.text("button") {
                    "secondary" => Some("right".to_owned()),
                    "auxiliary" => Some("middle".to_owned()),
                    _ => None,
                };
                Action::Click {
                    target: with_offset(target(step)?, step),
                    button,
                    modifiers: self.held.iter().map(|key| key.1.to_owned()).collect(),
                }
            }
            (_, "doubleClick") => Action::DoubleClick { target: target(step)? },
            (_, "hover") => Action::Hover { target: target(step)? },
            (_, "change") => Action::Fill { target: target(step)?, value: needs("value")? },
            (_, kind @ ("keyDown" | "keyUp")) => match self.key(&needs("key")?, kind == "keyDown") {
                Some(key) => Action::Press { target: None, key },
                None => return Ok(Read::Taken),
            },
            (_, "waitForElement") if asserts_more(step) => until(&assertion(step)?),
            (_, "waitForElement") => Action::Wait { target: target(step)? },
            (_, "waitForExpression") if is_framed(step) => return Err(IN_FRAME.to_owned()),
            (_, "waitForExpression") => until(needs("expression")?.trim_end().trim_end_matches(';')),
            // A replay scrolls to whatever it uses, in the window that the person has.
            (_, "scroll" | "setViewport") => return Ok(Read::Taken),
            (_, "close" | "emulateNetworkConditions" | "customStep") => return Ok(Read::LeftOut),
            (_, kind) => return Err(format!("has the type {}, which the Recorder does not know.", quoted(kind, 40))),
        };
        self.push(action, step);
        Ok(Read::Taken)
    }

    /// Notes where a step led the first tab.
    fn follow(&mut self, step: &Value) {
        let arrival = step.list("assertedEvents").last().or(Some(step).filter(|step| step["type"] == "navigate"));
        if let Some(arrival) = arrival.filter(|_| matches!(step.text("target"), "" | "main")) {
            self.arrived_at = host_of(arrival.text("url"));
        }
    }

    /// The chord that a key completes, if it does.
    fn key(&mut self, key: &str, is_down: bool) -> Option<String> {
        if let Some(modifier) = MODIFIERS.into_iter().find(|(name, _)| key.starts_with(name)) {
            self.held.retain(|held| *held != modifier);
            self.held.extend((is_down && key != "AltGraph").then_some(modifier));
            return None;
        }
        is_down.then(|| self.held.iter().map(|held| held.0).chain([key]).collect::<Vec<_>>().join("+"))
    }

    fn push(&mut self, action: Action, given: &Value) {
        let mut step = Step::new(self.steps.len() as f64, action);
        step.tab = self.tab(given);
        step.label = step.action.target().map(label_of).unwrap_or_default();
        if let Action::Fill { target, value } = &mut step.action {
            let masked = target
                .locators
                .rails()
                .any(|(_, selector)| selector.rsplit([' ', '/']).next().is_some_and(|own| own.contains("password")));
            let hints = Hints { masked, names: vec![step.label.clone(), label_in(target)], ..Hints::default() };
            // Our own export has a placeholder where a value was not known.
            step.secret = hints.is_secret(value) || matches!(template::pieces(value)[..], [template::Piece::Param(_)]);
            self.forget_typing(target, step.secret);
            if step.secret {
                *value = redact::REDACTED.to_owned();
            }
        }
        let is_in_top = step.tab == 0 && given.list("frame").is_empty();
        self.hosts.truncate(self.steps.len());
        self.hosts.push(self.checked.take().or(self.arrived_at.clone().filter(|_| step.secret && is_in_top)));
        self.steps.push(step);
    }

    /// The Recorder keeps the click into a field, and each correction. The last value says it all.
    /// A key before that may be a shortcut, and stays, unless it may be a letter of a secret.
    fn forget_typing(&mut self, field: &Target, is_secret: bool) {
        let is_typing = |step: &&Step| match &step.action {
            Action::Press { key, .. } => {
                let key = key.strip_prefix("Shift+").unwrap_or(key);
                let is_clipboard = |chord: &str| matches!(chord, "a" | "v" | "x" | "z");
                let chord = key.strip_prefix("Control+").or(key.strip_prefix("Meta+"));
                key.chars().count() == 1 || EDITING_KEYS.contains(&key) || chord.is_some_and(is_clipboard)
            }
            Action::Fill { target, .. } | Action::Click { target, .. } | Action::DoubleClick { target } => {
                let shares_locator =
                    target.locators.rails().any(|rail| field.locators.rails().any(|same| same == rail));
                target == field || shares_locator && target.frame == field.frame
            }
            _ => false,
        };
        let run = self.steps.iter().rev().take_while(is_typing).count();
        let keys = self.steps[self.steps.len() - run..].iter().take_while(|step| step.action.target().is_none());
        let shortcuts = if is_secret { 0 } else { keys.count() };
        self.steps.truncate(self.steps.len() - run + shortcuts);
    }

    /// A flow names a tab, and a frame of another site too, by its address.
    fn tab(&mut self, step: &Value) -> usize {
        let address = step.text("target");
        if matches!(address, "" | "main") {
            return 0;
        }
        let opener = self.steps.last_mut().filter(|last| matches!(last.action, Action::Click { .. }));
        match (self.tabs.iter().position(|known| known == address), opener) {
            (Some(at), _) => at + 1,
            (None, Some(opener)) if opener.tab == 0 => {
                opener.effects.opens_tab = true;
                self.tabs.push(address.to_owned());
                self.warnings.push(format!(
                    "{} is taken to be a new tab. If it is a frame, edit the routine.",
                    quoted(address, 200)
                ));
                self.tabs.len()
            }
            _ => self.steps.last().map_or(0, |last| last.tab),
        }
    }
}

fn is_framed(step: &Value) -> bool {
    !step.list("frame").is_empty()
}

/// Where on a control a click lands makes no difference.
fn with_offset(target: Target, step: &Value) -> Target {
    let counts = target.role == "slider" || !is_control(&target.role);
    let offset = step["offsetX"].as_f64().zip(step["offsetY"].as_f64()).filter(|_| counts);
    Target { offset: offset.map(|(x, y)| [x as i32, y as i32]), ..target }
}

fn until(expression: &str) -> Action {
    let arguments = [format!("() => (\n{expression}\n)"), literal(EXPRESSION_WAIT_MS)];
    Action::Evaluate { expression: invoke(include_str!("scripts/until.js"), &arguments), output: None }
}

/// Whether a `waitForElement` wants more than that the element is shown.
fn asserts_more(step: &Value) -> bool {
    let is_given = |key: &str| step[key].as_object().is_some_and(|wanted| !wanted.is_empty());
    let wants_some = step.get("count").is_none_or(|count| count == 1) && matches!(step.text("operator"), "" | ">=");
    !wants_some || step["visible"] == false || is_given("properties") || is_given("attributes")
}

/// As an expression.
fn assertion(step: &Value) -> Result<String, String> {
    let Target { locators, shadow, frame, .. } = target(step)?;
    if !frame.is_empty() {
        return Err(IN_FRAME.to_owned());
    }
    let complaint = "counts or examines elements that it names only by their words, or in a shadow root. Give it a CSS or XPath selector.";
    let (rail, selector) = locators.rails().next().filter(|_| !shadow).ok_or(complaint)?;
    let arguments = [literal(selector), literal(rail == "xpath"), literal(step)];
    Ok(invoke(include_str!("scripts/elements.js"), &arguments))
}

fn label_of(target: &Target) -> String {
    Some(target.name()).filter(|name| !name.is_empty()).map_or_else(|| label_in(target), str::to_owned)
}

/// An element's id, or its `name`.
fn label_in(target: &Target) -> String {
    let selector = target.locators.attribute.as_deref().unwrap_or_default();
    selector.rsplit(['#', '=']).next().unwrap_or_default().trim_matches(['"', '\'', ']']).to_owned()
}

/// Each of a step's selectors is a chain, from an ancestor or a shadow host down to the element.
fn target(step: &Value) -> Result<Target, String> {
    // A flow knows a frame only by its place among the others.
    let mut target = Target { frame: if is_framed(step) { "*" } else { "" }.to_owned(), ..Target::default() };
    let mut text = None;
    for chain in step.list("selectors") {
        let links: Vec<_> = chain
            .as_array()
            .map_or(std::slice::from_ref(chain), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .collect();
        let Some(&last) = links.last() else { continue };
        let locators = &mut target.locators;
        match last.split_once('/') {
            Some(("aria", _)) if target.name.is_none() => {
                // A click on the text or the icon in a button is a click on the button.
                let is_content =
                    |(name, role): &(&str, &str)| name.is_empty() && matches!(*role, "generic" | "image" | "img" | "");
                let found = links.iter().rev().map(|link| aria(link)).find(|link| !is_content(link));
                if let Some((name, role)) = found.filter(|(name, _)| !name.is_empty()) {
                    (target.name, target.role) = (Some(name.to_owned()), role.to_owned());
                }
            }
            Some(("aria", _)) => {}
            Some(("text", words)) => text = Some(words).filter(|_| step["type"] != "change"),
            Some(("xpath", path)) if links.len() == 1 => locators.xpath = Some(path.to_owned()),
            Some(("xpath", _)) => {}
            kind => {
                let css = kind.filter(|(kind, _)| *kind == "pierce").map_or(last, |(_, css)| css);
                let is_attribute = !css.contains([' ', '>', ':']) && css.contains(['#', '[']);
                if is_attribute { &mut locators.attribute } else { &mut locators.css }.get_or_insert(css.to_owned());
                target.shadow |= links.len() > 1;
            }
        }
    }
    // A text may be any part of what the element says, so it is the last resort.
    if target.name.is_none() && target.locators.rails().next().is_none() {
        target.name = Some(text.ok_or("needs `selectors` that name an element.")?.to_owned());
    }
    Ok(target)
}

/// The name and the role in `aria/Save[role="button"]`.
fn aria(link: &str) -> (&str, &str) {
    let link = link.strip_prefix("aria/").unwrap_or_default();
    let (name, role) = link.rsplit_once("[role=").unwrap_or((link, ""));
    (name.trim(), role.trim_matches(['"', '\'', ']']))
}
