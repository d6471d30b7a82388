//! Turns a recording into a routine.

mod earlier;
mod entries;
mod names;
mod sends;
mod targets;

use std::collections::HashMap;

use tabroost_act::condition::phrases::route;
use tabroost_page::snapshot::is_field;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::{Code, Problem, Result};

pub use self::earlier::Earlier;
use self::sends::Entered;
use self::targets::has_param;
use super::demonstration::Demonstration;
use super::patterns::Echoes;
use super::{Expect, Param, Routine, Step, VERSION};
use crate::recording::run::{self, Change};
use crate::steps::action::{Action, Target};
use crate::steps::identity::Record;
use crate::steps::template;
use crate::steps::template::{literal, placeholder};
use crate::steps::wording::host_of;

#[derive(Default)]
struct Compiler {
    params: Vec<Param>,
    steps: Vec<Step>,
    echoes: Echoes,
    entered: Vec<Entered>,
    /// Each text that was copied, with the name of its output.
    copies: Vec<(String, String)>,
    /// The parameter that was typed last, if nothing has been written since. It may have been a search.
    search: Option<String>,
    /// The texts that the steps have brought up.
    appeared: Vec<String>,
    bodies: HashMap<usize, String>,
    warnings: Vec<String>,
}

/// The routine, and what its user should know.
pub fn compile(demonstration: Demonstration, name: &str) -> Result<(Routine, Vec<String>)> {
    compile_after(demonstration, name, None)
}

/// As [`compile`], for a recording that began where the `earlier` steps end.
pub fn compile_after(
    demonstration: Demonstration,
    name: &str,
    earlier: Option<&Earlier>,
) -> Result<(Routine, Vec<String>)> {
    let Demonstration { start, picture, steps: recorded, bodies, late, warnings, .. } = demonstration;
    let mut compiler = Compiler { bodies, warnings, ..Compiler::default() };
    earlier.inspect(|earlier| compiler.go_on_from(&earlier.routine));
    let goes_first = !compiler.steps.is_empty()
        || recorded.first().is_some_and(|step| matches!(step.action, Action::Navigate { .. }));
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
    let opening = (!goes_first).then(|| Step { picture, ..Action::Navigate { url: compiler.address(&start) }.into() });
    compiler.steps.extend(opening);
    let (mut places, mut page) = (vec![start], 0);
    for (index, step) in recorded.iter().enumerate() {
        let mut step = step.clone();
        // A step that a dialog holds up has its effects once that is answered.
        if let Some(held) =
            index.checked_sub(1).map(|at| &recorded[at]).filter(|_| matches!(step.action, Action::Dialog { .. }))
        {
            step.effects.requests.splice(0..0, held.effects.requests.clone());
            if let Some(Step { expect, .. }) = compiler.steps.last_mut() {
                *expect = Expect { opens_tab: expect.opens_tab, host: expect.host.take(), ..Expect::default() };
            }
        }
        places.resize(places.len().max(step.tab + 1), String::new());
        let place = &mut places[step.tab];
        let frame = step.action.target().map(|target| &target.frame).filter(|frame| frame.starts_with("http"));
        // Another recorder does not say where each step led.
        let is_placed = step.action.target().is_some_and(|target| target.name.is_some());
        let host = host_of(frame.unwrap_or(place)).filter(|_| step.secret && is_placed);
        // A jump to an anchor leaves the form as it is.
        step.visit = page;
        page += usize::from(
            step.effects
                .url
                .as_ref()
                .is_some_and(|url| url.split('#').next() != place.split('#').next() || route(url) != route(place)),
        );
        step.effects.url.take_if(|url| route(&std::mem::replace(place, url.clone())) == route(url));
        let mut step = compiler.step(step, &recorded[index + 1..]);
        (step.expect.host, step.tab) = (host, earlier.map_or(step.tab, |earlier| earlier.tab_of(step.tab)));
        compiler.steps.push(step);
    }
    let saved = compiler.saved_later(&late);
    let acts = |step: &&mut Step| !matches!(step.action, Action::Wait { .. } | Action::ReadText { .. });
    compiler.steps.iter_mut().rfind(acts).into_iter().for_each(|last| last.expect.sends.extend(saved.clone()));
    let Compiler { params, steps, warnings, .. } = compiler;
    let description = earlier.map(|earlier| earlier.routine.description.clone()).unwrap_or_default();
    let routine = Routine { version: VERSION, name: name.to_owned(), description, params, steps };
    routine.check()?;
    Ok((routine, warnings))
}

fn only_looks(step: &run::Step) -> bool {
    matches!(step.action, Action::Wait { .. } | Action::ReadText { .. })
}

impl Compiler {
    /// One that no output has, and no parameter but such as `is_same` allows.
    fn free_name(&self, label: &str, fallback: &str, is_same: impl Fn(&Param) -> bool) -> String {
        let base = names::name_for(label, fallback);
        let mut names = (1..).map(|count| if count == 1 { base.clone() } else { format!("{base}_{count}") });
        let is_free = |name: &String| {
            self.params.iter().all(|known| known.name != *name || is_same(known))
                && self.copies.iter().all(|(_, output)| output != name)
        };
        names.find(is_free).unwrap_or_default()
    }

    /// The placeholder of a parameter named after `label`. The same value under the same label is one parameter.
    fn param(&mut self, label: &str, fallback: &str, secret: bool, default: Option<&str>) -> String {
        let default = default.map(str::to_owned);
        let name =
            self.free_name(label, fallback, |known| !secret && known.default.is_some() && known.default == default);
        if self.params.iter().all(|known| known.name != name) {
            self.params.push(Param { name: name.clone(), secret, default, ..Param::default() });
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

    fn step(&mut self, mut recorded: run::Step, later: &[run::Step]) -> Step {
        let weakness = recorded.action.weakness().filter(|weakness| !self.warnings.contains(weakness));
        self.warnings.extend(weakness);
        let action = self.action(&recorded, later);
        // What a record's own link brings up is that record's content, and no message.
        let is_own_link = action.target().is_some_and(|target| target.role == "link" && has_param(target.name()));
        if is_own_link {
            self.appeared.append(&mut recorded.effects.shown);
        }
        let (effects, target) = (&recorded.effects, action.target());
        let is_named_by_value =
            |target: &Target| target.row.iter().map(String::as_str).chain([target.name()]).any(has_param);
        let follows_value = target.is_some_and(|target| target.role != "radio" && is_named_by_value(target));
        let is_submit = target.is_some_and(|target| {
            !follows_value && target.row.is_empty() && (target.role == "button" || is_field(&target.role))
        });
        let opens_record = follows_value && !effects.requests.iter().any(|caused| run::is_write(&caused.method));
        if let Some(url) = effects.url.as_ref().filter(|_| opens_record) {
            let own = recorded.meaning.record.texts.iter().filter(|own| !own.is_shared).map(|own| own.text.as_str());
            self.echoes.add_key(url, &own.collect::<Vec<_>>());
        }
        let mut expect = self.echoes.expect(effects, follows_value, is_submit);
        expect.quiet &= !is_own_link;
        let is_typed =
            |target: &Target| recorded.meaning.sets.is_none() && target.role != "slider" && target.column.is_empty();
        let unchecked =
            Expect { tolerates: expect.tolerates.clone(), opens_tab: expect.opens_tab, ..Expect::default() };
        match &action {
            // What typing sends depends on the text, and on how fast it is typed.
            Action::Fill { target, .. } | Action::Edit { target, .. } if is_typed(target) => expect = unchecked,
            Action::Hover { .. } | Action::Copy { .. } | Action::Wait { .. } | Action::ReadText { .. } => {
                expect = unchecked
            }
            // Another value may need no request, or lead elsewhere.
            _ if action.sets_value() => expect = Expect { requests: expect.requests, ..unchecked },
            // What a page lists of a file, such as its size, is another for the next.
            Action::Upload { .. } => {
                expect = Expect {
                    requests: expect.requests,
                    path: expect.path,
                    shows: self.echoes.answer(effects),
                    ..unchecked
                }
            }
            Action::Click { .. } if later.iter().all(only_looks) && follows_value && expect.shows.is_empty() => {
                expect.shows = self.echoes.answer(effects)
            }
            _ => expect.passes = recorded.meaning.passes,
        }
        if !expect.requests.is_empty() {
            expect.sends = self.sends(&recorded, follows_value);
            expect.sends.retain(|sends| expect.requests.contains(&sends.request));
        }
        // A search may be sent as a write is, and is answered with what it found.
        let finds = matches!(action, Action::Press { .. }) || !effects.listed.is_empty();
        self.search.take_if(|_| !expect.requests.is_empty() && (!finds || expect.closes));
        self.appeared.extend(effects.listed.iter().chain(&effects.shown).cloned());
        Step {
            optional: matches!(action, Action::Hover { .. }),
            tab: recorded.tab,
            expect,
            picture: recorded.picture,
            ..action.into()
        }
    }

    fn action(&mut self, step: &run::Step, later: &[run::Step]) -> Action {
        let (record, label) = (&step.meaning.record, step.label.as_str());
        let is_choice = |target: &Target| {
            let is_listed = matches!(target.role.as_str(), "option" | "radio" | "menuitemradio");
            (is_listed || step.meaning.sets.as_ref().is_some_and(|setting| setting.day.is_none()))
                && !target.name().is_empty()
        };
        match step.action.clone() {
            Action::Navigate { url } => Action::Navigate { url: self.address(&url) },
            Action::Click { target, button, modifiers } if is_choice(&target) => {
                Action::Click { target: self.choice(step, &target), button, modifiers }
            }
            Action::Click { target, button, modifiers } => {
                Action::Click { target: self.target(&target, record, true), button, modifiers }
            }
            Action::DoubleClick { target } => Action::DoubleClick { target: self.target(&target, record, true) },
            Action::Hover { target } => Action::Hover { target: self.target(&target, record, false) },
            Action::Drag { target, to } => Action::Drag {
                target: self.drag_end(&target, record, "item"),
                to: self.drag_end(&to, &Record::default(), "destination"),
            },
            Action::Press { target, key } => {
                Action::Press { target: target.map(|target| self.target(&target, record, false)), key }
            }
            Action::Fill { target, value } => {
                let target = self.target(&target, record, false);
                let Some(Change { at, lead, removed, added, markup }) = step.meaning.change.clone() else {
                    return Action::Fill { target, value: self.typed(step, &value, false) };
                };
                let replacing = self.echoes.template(&format!("{lead}{removed}"));
                let value = self.echoes.template(&lead) + &self.typed(step, &added, true);
                Action::Edit { target, value, at, replacing, markup }
            }
            Action::Copy { target, between, .. } => {
                let (copied, output) = (&step.meaning.copied, self.free_name(label, "copied", |_| false));
                let is_private = step.secret
                    || copied.contains(REDACTED)
                    || later.iter().any(|paste| paste.secret && paste.pastes(copied));
                let target = self.target(&target, record, false);
                self.copies.push((copied.clone(), output.clone()));
                self.echoes.add(&Param {
                    name: output.clone(),
                    default: Some(copied.clone()).filter(|_| !is_private),
                    ..Param::default()
                });
                Action::Copy {
                    target,
                    output,
                    between: between.map(|both| both.map(|text| self.echoes.template(&text))),
                    is_private,
                }
            }
            Action::Wait { target } => {
                let name = target.name.as_deref().map(|name| self.echoes.template(name));
                Action::Wait { target: Target { name, ..self.target(&target, record, false) } }
            }
            Action::ReadText { target, .. } => {
                let (target, output) = (self.target(&target, record, false), self.free_name(label, "text", |_| false));
                self.copies.push((String::new(), output.clone()));
                Action::ReadText { target, output }
            }
            Action::Select { target, values } => {
                let target = self.target(&target, record, false);
                Action::Select {
                    target,
                    values: values.iter().map(|value| self.entry(step, "choice", value, false)).collect(),
                }
            }
            Action::Check { target, value }
                if is_choice(&target) && !record.has_rivals && (target.row.is_empty() || !record.texts.is_empty()) =>
            {
                Action::Check { target: self.choice(step, &target), value }
            }
            Action::Check { target, value } => {
                let target = self.target(&target, record, false);
                let is_alone = target.row.is_empty()
                    || !record.texts.is_empty() && !record.has_rivals && !target.name().is_empty();
                let has_value = target.row.iter().map(String::as_str).chain([target.name()]).any(has_param);
                let is_setting = is_alone && target.role != "radio" && !has_value;
                let value = if is_setting { self.param(target.name(), "checked", false, Some(&value)) } else { value };
                Action::Check { target, value }
            }
            Action::Upload { target, files } => {
                let target = self.target(&target, record, false);
                Action::Upload { target, files: files.iter().map(|file| self.file(label, file)).collect() }
            }
            Action::Dialog { accept, message, value } => {
                let message = self.echoes.pattern(&message);
                Action::Dialog { accept, message, value: value.map(|value| self.entry(step, "answer", &value, true)) }
            }
            action => template::rewrite(&action, literal),
        }
    }

    /// A browser tells a page a file's name, but not where it is.
    fn file(&mut self, label: &str, file: &str) -> String {
        let path = Some(file).filter(|file| file.contains(['/', '\\']));
        self.echoes.files.extend(file.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).map(str::to_owned));
        let placeholder = self.param(label, "file", false, path);
        self.warnings.extend(
            path.is_none().then(|| format!("Only the name of {file:?} is known. Pass its path as {placeholder}.")),
        );
        placeholder
    }
}
