//! Turns a recording into a routine.

use tabroost_act::condition::phrases::route;
use tabroost_base::text::snake_case;
use tabroost_page::snapshot::is_plain;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::{Code, Problem, Result};

use super::demonstration::Demonstration;
use super::patterns::Echoes;
use super::{Expect, Param, Routine, Step, VERSION};
use crate::recording::run;
use crate::steps::action::{Action, Target};
use crate::steps::template;
use crate::steps::template::{literal, placeholder};
use crate::steps::wording::host_of;

const MAX_NAME_CHARS: usize = 48;

#[derive(Default)]
struct Compiler {
    params: Vec<Param>,
    echoes: Echoes,
    warnings: Vec<String>,
}

/// The routine, and what its user should know.
pub fn compile(demonstration: Demonstration, name: &str) -> Result<(Routine, Vec<String>)> {
    let Demonstration { start, steps: recorded, warnings, .. } = demonstration;
    let mut compiler = Compiler { warnings, ..Compiler::default() };
    let goes_first = recorded.first().is_some_and(|step| matches!(step.action, Action::Navigate { .. }));
    if start.is_empty() && !goes_first {
        return Err(Problem::new(Code::InvalidParam, "The recording has no page to start on. Record the task again."));
    }
    // Each tab but the first is opened by a step.
    if recorded.iter().any(|step| step.tab > recorded.len()) {
        return Err(Problem::invalid("session", "has a step in a tab that no step opens. Record the task again."));
    }
    if recorded.is_empty() {
        compiler.warnings.push("Nothing was done in the recording, so the routine only opens the page.".to_owned());
    }
    let mut steps = Vec::new();
    steps.extend((!goes_first).then(|| Step::from(Action::Navigate { url: compiler.address(&start) })));
    let mut places = vec![start];
    for (index, step) in recorded.iter().enumerate() {
        let mut step = step.clone();
        // A step that a dialog holds up has its effects once that is answered.
        if let Some(held) =
            index.checked_sub(1).map(|at| &recorded[at]).filter(|_| matches!(step.action, Action::Dialog { .. }))
        {
            step.effects.requests.splice(0..0, held.effects.requests.clone());
            if let Some(Step { expect, .. }) = steps.last_mut() {
                *expect = Expect { opens_tab: expect.opens_tab, host: expect.host.take(), ..Expect::default() };
            }
        }
        places.resize(places.len().max(step.tab + 1), String::new());
        let place = &mut places[step.tab];
        let frame = step.action.target().map(|target| &target.frame).filter(|frame| frame.starts_with("http"));
        // Another recorder does not say where each step led.
        let is_placed = step.action.target().is_some_and(|target| target.name.is_some());
        let host = host_of(frame.unwrap_or(place)).filter(|_| step.secret && is_placed);
        step.effects.url.take_if(|url| route(&std::mem::replace(place, url.clone())) == route(url));
        let mut step = compiler.step(step);
        step.expect.host = host;
        steps.push(step);
    }
    let routine =
        Routine { version: VERSION, name: name.to_owned(), description: String::new(), params: compiler.params, steps };
    routine.check()?;
    Ok((routine, compiler.warnings))
}

impl Compiler {
    /// The placeholder of a parameter named after `label`. The same value under the same label is one parameter.
    fn param(&mut self, label: &str, fallback: &str, secret: bool, default: Option<&str>) -> String {
        let base: String = snake_case(label).chars().take(MAX_NAME_CHARS).collect();
        let base = if base.is_empty() { fallback } else { base.trim_end_matches('_') };
        let default = default.map(str::to_owned);
        let is_same = |known: &Param| !secret && known.default.is_some() && known.default == default;
        let mut names = (1..).map(|count| if count == 1 { base.to_owned() } else { format!("{base}_{count}") });
        let name = names
            .find(|name| self.params.iter().all(|known| known.name != *name || is_same(known)))
            .unwrap_or_default();
        if self.params.iter().all(|known| known.name != name) {
            self.params.push(Param { name: name.clone(), secret, default });
        }
        placeholder(&name)
    }

    /// For a value that the page may show back.
    fn value(&mut self, label: &str, fallback: &str, secret: bool, value: &str) -> String {
        let secret = secret || value.contains(REDACTED);
        let count = self.params.len();
        let placeholder = self.param(label, fallback, secret, (!secret).then_some(value));
        self.params.get(count).inspect(|param| self.echoes.add(param));
        placeholder
    }

    /// A secret that was cut out of an address becomes a parameter.
    fn address(&mut self, url: &str) -> String {
        let parts: Vec<_> = url.split(REDACTED).collect();
        let mut address = literal(parts[0]);
        for pair in parts.windows(2) {
            let label = pair[0].strip_suffix('=').and_then(|before| before.rsplit(['?', '&', '#']).next());
            address.extend([self.param(label.unwrap_or_default(), "token", true, None), literal(pair[1])]);
        }
        address
    }

    /// Where an earlier value names the element or its row, the parameter does.
    fn target(&self, recorded: &Target) -> Target {
        let mut target = template::rewrite(recorded, literal);
        let is_content = (!recorded.role.is_empty() && is_plain(&recorded.role))
            || matches!(recorded.role.as_str(), "link" | "option" | "treeitem" | "menuitem" | "checkbox");
        let name = self.echoes.template(recorded.name());
        if recorded.name.is_some() && (is_content || (recorded.role == "button" && template::pieces(&name).len() > 1)) {
            target.name = Some(name);
        }
        if let Some((first, text)) = target.row.first_mut().zip(recorded.row.first()) {
            *first = self.echoes.template(text);
        }
        target.section = self.echoes.template(&recorded.section);
        target
    }

    fn step(&mut self, step: run::Step) -> Step {
        let run::Step { action, tab, secret, label, effects, .. } = step;
        let weakness = action.weakness().filter(|weakness| !self.warnings.contains(weakness));
        self.warnings.extend(weakness);
        let label = match action.target() {
            Some(target) if label.is_empty() && target.name.is_none() => target.selector(),
            _ => label,
        };
        let is_choice = |target: &Target| {
            matches!(target.role.as_str(), "option" | "radio" | "menuitemradio") && !target.name().is_empty()
        };
        let mut chosen = |target: &Target| {
            let known = self.target(target);
            // A suggestion follows what was typed to get it.
            let is_suggested = template::names(known.name()).next().is_some();
            if is_suggested {
                known
            } else {
                Target { name: Some(self.value(&label, "choice", false, target.name())), row: Vec::new(), ..known }
            }
        };
        let action = match action {
            Action::Click { target, button, modifiers } if is_choice(&target) => {
                Action::Click { target: chosen(&target), button, modifiers }
            }
            Action::Check { target, value } if is_choice(&target) && target.row.is_empty() => {
                Action::Check { target: chosen(&target), value }
            }
            action => self.action(action, &label, secret),
        };
        let follows_value = action.target().is_some_and(|target| {
            target.role != "radio"
                && target
                    .row
                    .iter()
                    .map(String::as_str)
                    .chain([target.name()])
                    .any(|text| template::names(text).next().is_some())
        });
        let mut expect = self.echoes.expect(&effects, follows_value);
        match &action {
            // What typing sends depends on the text, and on how fast it is typed.
            Action::Fill { .. } | Action::Hover { .. } => {
                expect = Expect { tolerates: expect.tolerates, opens_tab: expect.opens_tab, ..Expect::default() }
            }
            // Another value may need no request, or lead elsewhere.
            Action::Select { .. } | Action::Check { .. } => (expect.path, expect.shows) = (None, Vec::new()),
            _ => {}
        }
        Step { optional: matches!(action, Action::Hover { .. }), tab, expect, ..action.into() }
    }

    fn action(&mut self, action: Action, label: &str, secret: bool) -> Action {
        match action {
            Action::Navigate { url } => Action::Navigate { url: self.address(&url) },
            Action::Click { target, button, modifiers } => {
                Action::Click { target: self.target(&target), button, modifiers }
            }
            Action::DoubleClick { target } => Action::DoubleClick { target: self.target(&target) },
            Action::Hover { target } => Action::Hover { target: self.target(&target) },
            Action::Drag { target, to } => Action::Drag { target: self.target(&target), to: self.target(&to) },
            Action::Press { target, key } => Action::Press { target: target.map(|target| self.target(&target)), key },
            Action::Fill { target, value } => {
                Action::Fill { target: self.target(&target), value: self.value(label, "text", secret, &value) }
            }
            Action::Select { target, values } => {
                let target = self.target(&target);
                Action::Select {
                    target,
                    values: values.iter().map(|value| self.value(label, "choice", false, value)).collect(),
                }
            }
            Action::Check { target, value } => {
                let target = self.target(&target);
                let is_setting =
                    target.row.is_empty() && target.role != "radio" && template::names(target.name()).next().is_none();
                let value = if is_setting { self.param(target.name(), "checked", false, Some(&value)) } else { value };
                Action::Check { target, value }
            }
            Action::Upload { target, files } => {
                let target = self.target(&target);
                Action::Upload { target, files: files.iter().map(|file| self.file(label, file)).collect() }
            }
            Action::Dialog { accept, message, value } => {
                let message = self.echoes.pattern(&message);
                Action::Dialog {
                    accept,
                    message,
                    value: value.map(|value| self.value(label, "answer", secret, &value)),
                }
            }
            action => template::rewrite(&action, literal),
        }
    }

    /// A browser tells a page a file's name, but not where it is.
    fn file(&mut self, label: &str, file: &str) -> String {
        let path = Some(file).filter(|file| file.contains(['/', '\\']));
        let placeholder = self.param(label, "file", false, path);
        self.warnings.extend(
            path.is_none().then(|| format!("Only the name of {file:?} is known. Pass its path as {placeholder}.")),
        );
        placeholder
    }
}
