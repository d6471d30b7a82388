//! The recorded steps that a routine is made from, without those that only led to the next.

mod tidy;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_page::tab::parse_ref;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::commands::interaction::{
    Click, DoubleClick, Drag, Evaluate, FileUpload, FillForm, Hover, Navigate, PressKey, Scroll, SelectOption, Type,
};
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::{Command, Problem, Result};

use crate::recording::journal::Job;
use crate::recording::run::{Caused, Run, Step, given_session, is_write, shortfall_of};
use crate::steps::action::{Action, Locators, Target};

#[derive(Clone, Debug, Default)]
pub struct Demonstration {
    pub start: String,
    /// Of the page that it starts on.
    pub picture: Option<String>,
    pub steps: Vec<Step>,
    /// Those of the steps' writes, by the request's number.
    pub bodies: HashMap<usize, String>,
    /// The writes that succeeded after the last one that a step is checked by, as when a page saves by itself.
    pub late: Vec<Caused>,
    pub warnings: Vec<String>,
    /// Why its end may be missing.
    pub shortfall: Option<&'static str>,
}

/// For a session from another recorder, whose interactions have only selectors.
fn from_arguments(tool: &str, args: &Value) -> Option<Vec<Action>> {
    let named = |args: &Value, key: &str| {
        let selector = args[key].as_str().filter(|selector| parse_ref(selector).is_none())?;
        Some(Target {
            locators: Locators { css: Some(selector.to_owned()), ..Locators::default() },
            ..Target::default()
        })
    };
    let text = |args: &Value, key: &str| args[key].as_str().map_or_else(|| args[key].to_string(), str::to_owned);
    let target = named(args, "selector");
    Some(vec![match tool {
        Navigate::NAME => Action::Navigate { url: args["url"].as_str()?.to_owned() },
        Click::NAME | "user_click" => Action::Click { target: target?, button: None, modifiers: Vec::new() },
        DoubleClick::NAME => Action::DoubleClick { target: target? },
        Hover::NAME => Action::Hover { target: target? },
        Type::NAME | "user_type" => Action::Fill { target: target?, value: args["text"].as_str()?.to_owned() },
        SelectOption::NAME => Action::Select { target: target?, values: vec![text(args, "value")] },
        PressKey::NAME | "user_keypress" => Action::Press { target, key: args["key"].as_str()?.to_owned() },
        Drag::NAME => Action::Drag { target: named(args, "from")?, to: named(args, "to")? },
        FileUpload::NAME => Action::Upload { target: target?, files: Vec::deserialize(&args["files"]).ok()? },
        FillForm::NAME => {
            let fill =
                |field: &Value| Some(Action::Fill { target: named(field, "selector")?, value: text(field, "value") });
            return args.list("fields").iter().map(fill).collect();
        }
        Scroll::NAME => return Some(Vec::new()),
        _ => return None,
    }])
}

impl Demonstration {
    pub fn of_run(run: &Run) -> Result<Self> {
        let session = match run.steps.iter().any(|step| step.is_left_out) {
            true => Run { steps: run.kept_steps(), ..run.clone() }.session(),
            false => run.session(),
        };
        Ok(Self { picture: run.head.picture.clone(), ..Self::of_session(&session)? })
    }

    pub fn of_job(Job { start, steps, network, warnings, .. }: Job) -> Self {
        let mut demonstration = Self { start, steps: tidy::tidy(steps), warnings, ..Self::default() };
        demonstration.keep_bodies(&[serde_json::json!({ "network": network })]);
        demonstration
    }

    pub fn of_session(session: &Value) -> Result<Self> {
        let session = &given_session(session)?;
        let pages = session.list("pages");
        let addresses =
            [session["metadata"].text("initialUrl")].into_iter().chain(pages.iter().map(|page| page.text("url")));
        let warnings = session["metadata"].list("warnings").iter().flat_map(Value::as_str).map(str::to_owned).collect();
        let mut demonstration = Self { warnings, shortfall: shortfall_of(session), ..Self::default() };
        demonstration.start.extend(addresses.filter(|url| url.starts_with("http")).take(1));
        let mut interactions: Vec<_> = pages.iter().flat_map(|page| page.list("interactions")).collect();
        // With several tabs, the pages overlap in time.
        interactions.sort_by_key(|interaction| interaction.text("timestamp"));
        for (index, interaction) in interactions.into_iter().enumerate() {
            demonstration.add(index, interaction)?;
        }
        demonstration.steps = tidy::tidy(std::mem::take(&mut demonstration.steps));
        demonstration.keep_bodies(pages);
        Ok(demonstration)
    }

    fn add(&mut self, index: usize, interaction: &Value) -> Result<()> {
        let (tool, args) = (interaction.text("tool"), &interaction["args"]);
        let damaged = |error| Problem::invalid("session", format!("is damaged at interaction {index}: {error}."));
        match interaction.get("steps").map(Vec::<Step>::deserialize).transpose().map_err(damaged)? {
            // What the person did is theirs to do again.
            _ if tool == RequestHandover::SPEC.name => {
                let (reason, until) =
                    (args.text("reason").to_owned(), serde_json::from_value(args["until"].clone()).unwrap_or_default());
                let step = Step::new(0.0, Action::Handover { reason, until });
                if self.steps.last().is_none_or(|last| last.action != step.action) {
                    self.steps.push(step);
                }
            }
            Some(steps) if !steps.is_empty() => self.steps.extend(steps),
            _ if tool == Evaluate::SPEC.name => self.warnings.push(format!(
                "The script {:?} is left out. If the task needs it, add an `evaluate` step.",
                shorten(args.text("expression"), 60)
            )),
            Some(_) => {}
            None => match from_arguments(tool, args) {
                Some(actions) => self.steps.extend(actions.into_iter().map(|action| {
                    let secret = matches!(&action, Action::Fill { value, .. } if value == REDACTED);
                    Step { secret, ..Step::new(0.0, action) }
                })),
                None => self
                    .warnings
                    .push(format!("Interaction {index} ({}) cannot be replayed, and is left out.", shorten(tool, 40))),
            },
        }
        Ok(())
    }

    /// A session lists its requests by page, and a step counts them in the order in which they were sent.
    fn keep_bodies(&mut self, pages: &[Value]) {
        let entries: Vec<_> = pages.iter().flat_map(|page| page.list("network")).collect();
        let is_checked = |step: &&Step| !matches!(step.action, Action::Fill { .. } | Action::Hover { .. });
        let checked = self.steps.iter().filter(is_checked).flat_map(|step| &step.effects.requests);
        let last = checked.filter(|caused| is_write(&caused.method)).map(|caused| caused.request).max();
        let is_in_order = self.steps.iter().all(|step| step.tab == 0);
        let late =
            self.steps.iter().flat_map(|step| &step.effects.meanwhile).filter(|at| is_in_order && Some(**at) > last);
        let caused = |at: &usize| {
            let (entry, status) = (entries.get(*at)?, entries.get(*at)?["status"].as_u64()? as u32);
            let (method, url) = (entry.text("method").to_owned(), entry.text("url").to_owned());
            (is_write(&method) && (200..400).contains(&status)).then_some(Caused { request: *at, method, url, status })
        };
        self.late = late.filter_map(caused).collect();
        for caused in self
            .steps
            .iter()
            .flat_map(|step| &step.effects.requests)
            .chain(&self.late)
            .filter(|caused| is_write(&caused.method))
        {
            let is_it = |entry: &&&Value| entry.text("url") == caused.url && entry.text("method") == caused.method;
            let mut alike = entries.iter().filter(is_it);
            let only = alike.next().filter(|_| alike.next().is_none());
            if let Some(body) =
                entries.get(caused.request).filter(is_it).or(only).and_then(|entry| entry["requestBody"].as_str())
            {
                self.bodies.insert(caused.request, body.to_owned());
            }
        }
    }
}
