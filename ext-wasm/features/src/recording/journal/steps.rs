//! The steps that do again what a command did.

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_act::locate::describe;
use tabroost_base::json::Fields as _;
use tabroost_call::context::{Given, Used};
use tabroost_page::page_messages;
use tabroost_page::snapshot::is_field;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::Command;
use tabroost_protocol::args::{Args, Fields};
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::gestures::MouseWheel;
use tabroost_protocol::commands::interaction::{
    Button, Check, Click, DoubleClick, Drag, FileUpload, FillForm, Focus, GoBack, GoForward, Hover, Navigate, PressKey,
    Reload, Scroll, SelectOption, Type,
};
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::secrets::first_placeholder;

use super::entry::Raw;
use crate::recording::label::best_label;
use crate::recording::run::{Change, Meaning, Step};
use crate::recording::secrets::Hints;
use crate::steps::action::{Action, Place, Target};
use crate::steps::identity::{Scene, Sighting, Spot};

/// `recorder/used.ts` collects it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "UsedFacts", optional_fields))]
struct Facts {
    target: Sighting,
    labelled_by: Option<Spot>,
    caption: Option<String>,
    /// Its `name` or id.
    label: String,
    /// As `Hints`.
    hints: Option<Value>,
    /// The text that a field held.
    held: Option<String>,
    /// What a form sends for a box.
    code: Option<String>,
}

page_messages!(Facts);

struct Element {
    target: Target,
    label: String,
    meaning: Meaning,
    hints: Hints,
    held: String,
}

impl Element {
    fn of(used: &Used) -> Option<Self> {
        let facts = Facts::deserialize(&*used.facts.borrow()).ok()?;
        let scene = Scene::new(facts.target, used.mirror.as_ref()?);
        let (target, record) = scene.target();
        let name = facts.labelled_by.map(|control| scene.label_of(&control));
        let name = if target.name.is_none() { Some(format!("{}{}", target.column, target.after)) } else { name };
        let label = best_label(name, facts.caption, &facts.label);
        let mut hints: Hints = facts.hints.and_then(|hints| serde_json::from_value(hints).ok()).unwrap_or_default();
        hints.names.push(label.clone());
        let meaning = Meaning { record, field: facts.label, codes: Vec::from_iter(facts.code), ..Meaning::default() };
        Some(Self { target, label, meaning, hints, held: facts.held.unwrap_or_default() })
    }

    fn step(self, action: impl FnOnce(Target) -> Action) -> Step {
        Step { label: self.label, meaning: self.meaning, ..Step::new(0.0, action(self.target)) }
    }

    /// A secret stays in the step until the job is put together, which has to know it to cut it out elsewhere.
    fn typed(mut self, text: &str, replaces: bool) -> Step {
        let secret = is_secret(&self.hints, text);
        let adds =
            !replaces && !secret && !self.held.is_empty() && self.target.role != "slider" && self.target.name.is_some();
        self.meaning.change = adds.then(|| Change { at: Place::End, added: text.to_owned(), ..Change::default() });
        Step { secret, ..self.step(|target| Action::Fill { target, value: text.to_owned() }) }
    }

    /// `asked` are the options as the call named them.
    fn chosen(mut self, options: &[(String, String)], asked: Vec<String>) -> Option<Step> {
        let values: Vec<_> = options.iter().map(|(label, _)| label.clone()).collect();
        let values = Some(if values.is_empty() { asked } else { values }).filter(|values| !values.is_empty())?;
        self.meaning.codes = options.iter().map(|(_, code)| code.clone()).collect();
        Some(self.step(|target| Action::Select { target, values }))
    }

    fn checked(self, is_checked: bool) -> Step {
        self.step(|target| Action::Check { target, value: is_checked.to_string() })
    }
}

fn is_secret(hints: &Hints, text: &str) -> bool {
    hints.is_secret(text) || first_placeholder(text).is_some() || text.contains(REDACTED)
}

fn held_keys(Modifiers { ctrl, alt, shift, meta }: Modifiers) -> impl Iterator<Item = [&'static str; 2]> {
    let keys =
        [(ctrl, ["ctrl", "Control"]), (alt, ["alt", "Alt"]), (shift, ["shift", "Shift"]), (meta, ["meta", "Meta"])];
    keys.into_iter().filter(|(is_held, _)| *is_held).map(|(_, names)| names)
}

fn read<C: Fields>(raw: &Raw) -> Option<C> {
    C::take(&mut Args::new(raw.args.clone(), "").ok()?).ok()
}

fn fill_form(raw: &Raw) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for field in read::<FillForm>(raw)?.fields {
        let (name, value) = (describe(&field.field.into()), field.value.0);
        let used = raw.used.iter().find(|used| used.name == name);
        // The others did not take their values.
        if let Some((used, given)) = used.and_then(|used| Some((used, used.given.as_ref()?))) {
            let element = Element::of(used)?;
            steps.push(match given {
                Given::Text => element.typed(&value, true),
                Given::Checked(is_checked) => element.checked(*is_checked),
                Given::Chosen(options) => element.chosen(options, vec![value])?,
            });
        }
    }
    Some(steps)
}

/// `None` if a routine cannot do it. Of a call that `has_failed`, only the values that were taken count.
pub(super) fn of(tool: &str, raw: &Raw, has_failed: bool) -> Option<Vec<Step>> {
    let (args, element) = (&raw.args, || Element::of(raw.used.first()?));
    let plain = |action| Step::new(0.0, action);
    let click = |target| Action::Click { target, button: None, modifiers: Vec::new() };
    Some(vec![match tool {
        FillForm::NAME => return fill_form(raw),
        _ if has_failed => return Some(Vec::new()),
        Scroll::NAME | MouseWheel::NAME => return Some(Vec::new()),
        Navigate::NAME => {
            plain(Action::Navigate { url: tabroost_chrome::browser::web_url("url", args.text("url")).ok()?.into() })
        }
        GoBack::NAME => plain(Action::Back {}),
        GoForward::NAME => plain(Action::Forward {}),
        Reload::NAME if args["resend"] != true => plain(Action::Reload {}),
        Click::NAME => {
            let Click { button, modifiers, .. } = read::<Click>(raw).filter(|click| click.hold_ms == 0)?;
            let button = (button != Button::Left).then(|| button.as_str().to_owned());
            let modifiers: Vec<_> = held_keys(modifiers).map(|[name, _]| name.to_owned()).collect();
            element()?.step(|target| Action::Click { target, button, modifiers })
        }
        DoubleClick::NAME => element()?.step(|target| Action::DoubleClick { target }),
        Hover::NAME => element()?.step(|target| Action::Hover { target }),
        Focus::NAME => element().filter(|element| is_field(&element.target.role))?.step(click),
        Check::NAME => element()?.checked(read::<Check>(raw)?.checked),
        Type::NAME => {
            let call = read::<Type>(raw).filter(|call| held_keys(call.modifiers).next().is_none())?;
            let mut steps = vec![element()?.typed(&call.text, call.clear_first)];
            // A cell's edit ends with that key anyway.
            let field = element().filter(|field| call.submit && field.target.name.is_some());
            steps.extend(
                field.map(|it| it.step(|target| Action::Press { target: Some(target), key: "Enter".to_owned() })),
            );
            return Some(steps);
        }
        SelectOption::NAME => {
            let Some(Given::Chosen(options)) = &raw.used.first()?.given else {
                // It only listed the options.
                return Some(Vec::new());
            };
            let call = read::<SelectOption>(raw)?;
            let named = call.values.or(call.value.map(|value| vec![value]));
            let asked = named.map(|values| values.into_iter().map(|value| value.0).collect());
            element()?.chosen(options, asked.unwrap_or(Vec::from_iter(call.label.filter(|_| call.index.is_none()))))?
        }
        PressKey::NAME => {
            let call = read::<PressKey>(raw).filter(|call| call.hold_ms == 0)?;
            let key = held_keys(call.modifiers).map(|[_, name]| name).chain([&*call.key]).collect::<Vec<_>>().join("+");
            match call.target.is_empty() {
                // It may be a character of the password.
                _ if key.chars().count() == 1 && raw.shows_password() => return None,
                true => plain(Action::Press { target: None, key }),
                false => element()?.step(|target| Action::Press { target: Some(target), key }),
            }
        }
        FileUpload::NAME => {
            let files = read::<FileUpload>(raw)?.files;
            element()?.step(|target| Action::Upload { target, files })
        }
        Drag::NAME => {
            let to = Element::of(raw.used.get(1)?)?.target;
            element()?.step(|target| Action::Drag { target, to })
        }
        HandleDialog::NAME => {
            let (HandleDialog { accept, prompt_text, .. }, message) = (read(raw)?, raw.dialog.clone());
            let value = prompt_text.filter(|_| accept);
            let hints = Hints { names: vec![message.clone()], ..Hints::default() };
            let secret = value.as_ref().is_some_and(|text| is_secret(&hints, text));
            Step { secret, label: message.clone(), ..plain(Action::Dialog { accept, message, value }) }
        }
        RequestHandover::NAME => {
            let until = serde_json::from_value(json!(args["until"])).unwrap_or_default();
            plain(Action::Handover { reason: args.text("reason").to_owned(), until })
        }
        _ => return None,
    }])
}
