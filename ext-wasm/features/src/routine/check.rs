//! Reads a routine that a client wrote or edited, and names whatever is wrong with it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tabroost_act::input::keys::parse_chord;
use tabroost_base::store::{MIGRATIONS, migrate};
use tabroost_base::text::{quoted, shorten};
use tabroost_chrome::browser::web_url;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Problem, Result};

use super::storage::ROUTINES;
use super::{Param, Routine, Step, VERSION, all_steps, check_flow};
use crate::steps::action::Action;
use crate::steps::template;

const MOST_STEPS: usize = 5000;
const DEEPEST: usize = 8;

fn read<T: DeserializeOwned>(value: Value, path: &str) -> Result<T> {
    let complain =
        |error: serde_json::Error| Problem::invalid(path, format!("is wrong: {}.", shorten(&error.to_string(), 400)));
    serde_json::from_value(value).map_err(complain)
}

fn take<T: DeserializeOwned + Default>(fields: &mut Map<String, Value>, path: &str, key: &str) -> Result<T> {
    let given = fields.shift_remove(key).filter(|value| !value.is_null());
    given.map_or_else(|| Ok(T::default()), |value| read(value, &format!("{path}.{key}")))
}

fn take_list<T>(
    fields: &mut Map<String, Value>,
    path: &str,
    key: &str,
    parse: fn(Value, &str) -> Result<T>,
) -> Result<Vec<T>> {
    let items: Vec<Value> = take(fields, path, key)?;
    items.into_iter().enumerate().map(|(index, item)| parse(item, &format!("{path}.{key}[{index}]"))).collect()
}

fn parse_step(step: Value, path: &str) -> Result<Step> {
    if path.matches('[').count() > DEEPEST {
        return Err(Problem::invalid(path, format!("is nested over {DEEPEST} deep. Put a part into another routine.")));
    }
    let mut fields = read(step, path)?;
    let (tab, optional) = (take(&mut fields, path, "tab")?, take(&mut fields, path, "optional")?);
    let (expect, picture) = (take(&mut fields, path, "expect")?, take(&mut fields, path, "picture")?);
    let steps = take_list(&mut fields, path, "steps", parse_step)?;
    let otherwise = take_list(&mut fields, path, "else", parse_step)?;
    Ok(Step { tab, optional, expect, steps, otherwise, picture, ..read::<Action>(fields.into(), path)?.into() })
}

/// What a step may use.
#[derive(Clone)]
struct Known {
    names: Vec<String>,
    tabs: usize,
}

impl Routine {
    /// Takes the document, or its JSON as a string. The result is valid, and is called `name`.
    pub fn parse(document: Value, name: &str) -> Result<Self> {
        let mut document = match document {
            Value::String(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| Problem::invalid("routine", format!("is not JSON: {error}.")))?,
            document => document,
        };
        if let Some(fields) = document.as_object_mut() {
            fields.entry("version").or_insert(VERSION.into());
        }
        migrate(ROUTINES, &mut document, VERSION, MIGRATIONS)
            .map_err(|newer| Problem::invalid("routine.version", format!("is too high. {}", newer.message)))?;
        let mut fields: Map<String, Value> = read(document, "routine")?;
        take::<u32>(&mut fields, "routine", "version")?;
        fields.shift_remove("name");
        let routine = Self {
            version: VERSION,
            name: name.to_owned(),
            description: take(&mut fields, "routine", "description")?,
            params: take_list(&mut fields, "routine", "params", read)?,
            steps: take_list(&mut fields, "routine", "steps", parse_step)?,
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
        if !(1..=MOST_STEPS).contains(&all_steps(&self.steps).len()) {
            return Err(Problem::invalid("routine.steps", format!("must list 1 to {MOST_STEPS} steps.")));
        }
        for (index, Param { name, secret, default, .. }) in self.params.iter().enumerate() {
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
        let names = self.params.iter().map(|param| param.name.clone()).chain([template::TODAY.to_owned()]).collect();
        self.check_steps(&self.steps, &mut Known { names, tabs: 1 }, "routine.steps")
    }

    fn check_steps(&self, steps: &[Step], known: &mut Known, path: &str) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            let path = format!("{path}[{index}]");
            Self::check_step(step, known, &path)?;
            check_flow::check(self, step, &path)?;
            for (key, inner) in [("steps", &step.steps), ("else", &step.otherwise)] {
                if !inner.is_empty() {
                    // An item, and the tabs that these steps open, end with them.
                    let mut within = known.clone();
                    within.names.extend(if let Action::ForEach(each) = &step.action {
                        Some(each.item().to_owned())
                    } else {
                        None
                    });
                    self.check_steps(inner, &mut within, &format!("{path}.{key}"))?;
                }
            }
            known.names.extend(all_steps(std::slice::from_ref(step)).iter().filter_map(|step| step.action.output()));
            known.tabs += usize::from(step.expect.opens_tab);
        }
        Ok(())
    }

    fn check_step(step: &Step, known: &Known, path: &str) -> Result<()> {
        let wrong = |field: &str, complaint: &str| Err(Problem::invalid(&format!("{path}{field}"), complaint));
        if let Some(name) = step.sources().iter().find(|name| !known.names.contains(name)) {
            let name = template::placeholder(&shorten(name, 64));
            return wrong(
                "",
                &format!("uses {name}, which is not in `params`, and which no earlier step reads. Declare it."),
            );
        }
        if step.tab >= known.tabs {
            return wrong(".tab", "names a tab that no earlier step opens. Give that step `expect.opensTab`.");
        }
        let says_nothing = |target: &&crate::steps::action::Target| {
            target.name.is_none() && target.role.is_empty() && target.locators.rails().next().is_none()
        };
        if step.action.targets().chain(step.action.flow_targets()).any(|target| says_nothing(&target)) {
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
