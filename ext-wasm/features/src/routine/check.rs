//! Reads a routine that a client wrote or edited, and names whatever is wrong with it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tabroost_act::input::keys::parse_chord;
use tabroost_base::store::{MIGRATIONS, migrate};
use tabroost_base::text::{quoted, shorten};
use tabroost_chrome::browser::web_url;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Problem, Result};

use super::storage::ROUTINES;
use super::{Param, Routine, Step, VERSION};
use crate::steps::action::Action;
use crate::steps::template;

const MOST_STEPS: usize = 5000;

fn read<T: DeserializeOwned>(value: Value, path: &str) -> Result<T> {
    let complain =
        |error: serde_json::Error| Problem::invalid(path, format!("is wrong: {}.", shorten(&error.to_string(), 400)));
    serde_json::from_value(value).map_err(complain)
}

fn take<T: DeserializeOwned + Default>(fields: &mut Map<String, Value>, path: &str, key: &str) -> Result<T> {
    let given = fields.shift_remove(key).filter(|value| !value.is_null());
    given.map_or_else(|| Ok(T::default()), |value| read(value, &format!("{path}.{key}")))
}

fn take_list<T>(fields: &mut Map<String, Value>, key: &str, parse: fn(Value, &str) -> Result<T>) -> Result<Vec<T>> {
    let items: Vec<Value> = take(fields, "routine", key)?;
    items.into_iter().enumerate().map(|(index, item)| parse(item, &format!("routine.{key}[{index}]"))).collect()
}

fn parse_step(step: Value, path: &str) -> Result<Step> {
    let mut fields = read(step, path)?;
    let (tab, optional) = (take(&mut fields, path, "tab")?, take(&mut fields, path, "optional")?);
    let expect = take(&mut fields, path, "expect")?;
    Ok(Step { tab, optional, expect, ..read::<Action>(fields.into(), path)?.into() })
}

impl Routine {
    /// Takes the document, or its JSON as a string. The result is valid, and is called `name`.
    pub fn parse(document: Value, name: &str) -> Result<Self> {
        let mut document = match document {
            Value::String(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| Problem::invalid("routine", format!("is not JSON: {error}.")))?,
            document => document,
        };
        migrate(ROUTINES, &mut document, VERSION, MIGRATIONS)
            .map_err(|newer| Problem::invalid("routine.version", format!("is too high. {}", newer.message)))?;
        let mut fields: Map<String, Value> = read(document, "routine")?;
        take::<u32>(&mut fields, "routine", "version")?;
        fields.shift_remove("name");
        let routine = Self {
            version: VERSION,
            name: name.to_owned(),
            description: take(&mut fields, "routine", "description")?,
            params: take_list(&mut fields, "params", read)?,
            steps: take_list(&mut fields, "steps", parse_step)?,
        };
        if let Some(key) = fields.keys().next() {
            let complaint = "is not part of a routine. Use: version, name, description, params, steps.";
            return Err(Problem::invalid(&format!("routine.{}", shorten(key, 64)), complaint));
        }
        routine.check().map(|()| routine)
    }

    pub fn check(&self) -> Result<()> {
        if self.name.trim().is_empty() || self.name.contains(char::is_control) {
            return Err(Problem::invalid("name", "must be a line of text, such as new-order."));
        }
        if !(1..=MOST_STEPS).contains(&self.steps.len()) {
            return Err(Problem::invalid("routine.steps", format!("must list 1 to {MOST_STEPS} steps.")));
        }
        for (index, Param { name, secret, default }) in self.params.iter().enumerate() {
            let complaint = if !template::is_name(name) {
                "needs a name of letters, digits and _"
            } else if self.params[..index].iter().any(|earlier| earlier.name == *name) {
                "is declared twice. Rename one"
            } else if *secret && default.is_some() {
                "is a secret, so it cannot have a default. Pass it to each run"
            } else {
                continue;
            };
            return Err(Problem::invalid(
                &format!("routine.params[{index}]"),
                format!("({}) {complaint}.", quoted(name, 64)),
            ));
        }
        let (mut tabs, mut known) = (1, self.params.iter().map(|param| param.name.clone()).collect::<Vec<_>>());
        for (index, step) in self.steps.iter().enumerate() {
            Self::check_step(step, tabs, &known, &format!("routine.steps[{index}]"))?;
            known.extend(step.action.output());
            tabs += usize::from(step.expect.opens_tab);
        }
        Ok(())
    }

    fn check_step(step: &Step, tabs: usize, known: &[String], path: &str) -> Result<()> {
        let wrong = |field: &str, complaint: &str| Err(Problem::invalid(&format!("{path}{field}"), complaint));
        if let Some(name) = step.params().iter().find(|name| !known.contains(name)) {
            return wrong("", &format!("uses {}, which is not in `params`. Declare it.", template::placeholder(name)));
        }
        if step.action.is_flow() {
            return wrong(".action", "is not supported.");
        }
        if step.tab >= tabs {
            return wrong(".tab", "names a tab that no earlier step opens. Give that step `expect.opensTab`.");
        }
        let says_nothing = |target: &&crate::steps::action::Target| {
            target.name.is_none() && target.role.is_empty() && target.locators.rails().next().is_none()
        };
        if step.action.targets().any(|target| says_nothing(&target)) {
            return wrong(".target", "names no element. Give it a role, a name or a locator.");
        }
        let is_fixed = |text: &str| template::names(text).next().is_none();
        match &step.action {
            Action::Navigate { url } if is_fixed(url) => web_url(&format!("{path}.url"), url).map(drop),
            Action::Press { key, .. } if is_fixed(key) => parse_chord(key, Modifiers::default())
                .map(drop)
                .or_else(|problem| wrong("", &format!("is wrong: {}", problem.message))),
            Action::Check { value, .. } if is_fixed(value) && !matches!(value.as_str(), "true" | "false") => {
                wrong(".value", "must be \"true\", \"false\" or a parameter.")
            }
            Action::Click { button: Some(button), .. } if !matches!(button.as_str(), "left" | "right" | "middle") => {
                wrong(".button", "must be left, right or middle.")
            }
            Action::Click { modifiers, .. }
                if modifiers.iter().any(|key| !matches!(key.as_str(), "ctrl" | "alt" | "shift" | "meta")) =>
            {
                wrong(".modifiers", "may hold only ctrl, alt, shift and meta.")
            }
            Action::Upload { files, .. } if files.is_empty() => wrong(".files", "must name a file."),
            _ => Ok(()),
        }
    }
}

impl Step {
    /// The names of the parameters that it uses.
    pub fn params(&self) -> Vec<String> {
        let mut names = Vec::new();
        template::each_string(&mut json!(self), &mut |text| names.extend(template::names(text).map(str::to_owned)));
        names
    }
}
