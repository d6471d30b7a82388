//! Takes a run through its steps: those on the page, and those that steer it.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use tabroost_base::text::{iso, quoted};
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::loops::Loop;
use super::scope::Scope;
use super::step::{Replayer, RunState, Writes, writes};
use super::{Options, StepStatus, decide, derive};
use crate::recording::secrets::Secrets;
use crate::routine::{Program, Routine, Step};
use crate::steps::action::{Action, Locators};
use crate::steps::flow::Call;
use crate::steps::template::{self, Values};

/// Long enough to collect some hundred pages.
const READ_MS: u32 = 3_600_000;

pub(super) struct Run<'a> {
    pub caller: &'a Caller,
    pub program: &'a Program,
    pub state: RunState,
    pub is_dry: bool,
    /// That of the routine's own step that is going.
    pub index: usize,
    /// How many steps are around the current one.
    pub depth: usize,
    /// That of the latest step.
    pub tab: Option<TabId>,
    /// When the latest step that sends input began.
    pub input_at: f64,
    /// How many steps may have changed something on the site.
    pub sendings: usize,
    /// The values of the secret parameters, and what was copied in private.
    pub secrets: Vec<String>,
    pub files: Vec<String>,
    /// Chrome's ids of the downloads among them.
    pub kept_downloads: Vec<String>,
    /// The tabs in which a dry run holds back writes.
    pub guarded: Vec<TabId>,
    /// The routine's own loop in which a run failed.
    pub unfinished: Option<Loop>,
}

/// Why a run ends early.
pub(super) enum Halt {
    /// `acted` says that to start the step again would repeat some input.
    Failed {
        problem: Problem,
        acted: bool,
    },
    BeforeWrite(String),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Failed { problem, acted: false }
    }
}

impl Halt {
    /// `place` is such as `item 2 of 5`.
    pub fn within(mut self, place: &str) -> Self {
        let text = match &mut self {
            Self::Failed { problem, .. } => &mut problem.message,
            Self::BeforeWrite(why) => why,
        };
        let inner = text.strip_prefix("In ").map_or_else(|| format!(": {text}"), |rest| format!(", {rest}"));
        *text = format!("In {place}{inner}");
        self
    }
}

#[derive(Default)]
pub(super) struct Done {
    pub status: StepStatus,
    pub repair: Option<String>,
    pub locators: Option<Locators>,
    pub note: Option<String>,
}

impl<'a> Run<'a> {
    pub fn new(caller: &'a Caller, program: &'a Program, state: RunState, options: Options) -> Self {
        let (index, depth, tab, sendings, secrets, files, kept_downloads, guarded, unfinished) = Default::default();
        let (is_dry, input_at) = (options.is_dry, caller.now());
        Self {
            caller,
            program,
            state,
            is_dry,
            index,
            depth,
            tab,
            input_at,
            sendings,
            secrets,
            files,
            kept_downloads,
            guarded,
            unfinished,
        }
    }

    pub fn scope(&mut self, routine: &'a Routine, values: Values) -> Scope<'a> {
        let given = routine.params.iter().filter(|param| param.secret).filter_map(|param| values.get(&param.name));
        let new: Vec<_> = given.filter(|value| !value.is_empty() && !self.secrets.contains(value)).cloned().collect();
        self.secrets.extend(new);
        let now = self.caller.now();
        let local = iso(now + f64::from(self.caller.ports().runtime.utc_offset(now)) * 60_000.0);
        Scope::new(routine, values, local[..10].to_owned())
    }

    pub fn known_secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        self.secrets.iter().for_each(|value| secrets.learn_typed(value, ""));
        secrets
    }

    /// For a flow step that reads the page: its tab, once that has what the step before asked for.
    pub async fn page(&self, step: &Step) -> Result<TabCx> {
        self.caller.settings().policy.check(Snapshot::SPEC.name)?;
        let none = Values::new();
        let replayer = Replayer::new(self.caller, &self.state, &none, &none);
        let tab = replayer.tab(step.tab).await?;
        replayer.rest(&tab).await;
        Cx::new(self.caller.clone(), RunRoutine::SPEC, Some(READ_MS)).enter(tab.id, false).await
    }

    /// Boxed, as steps hold steps.
    pub fn step<'s>(
        &'s mut self,
        scope: &'s mut Scope<'a>,
        step: &'a Step,
        next: Option<&'a Step>,
    ) -> LocalBoxFuture<'s, Result<Done, Halt>> {
        async move {
            self.tab = self.state.tabs.borrow().get(step.tab).copied();
            let values = scope.bind(step, next, &self.state.private.borrow())?;
            let note = match &step.action {
                Action::ForEach(each) => Some(self.for_each(scope, step, each, &values).boxed_local().await?),
                Action::ForEachPage(each) => Some(self.for_each_page(scope, step, each, &values).boxed_local().await?),
                Action::Collect(collect) => Some(self.collect(scope, step, collect, &values).boxed_local().await?),
                Action::If(test) => {
                    let holds = decide::holds(self, step, test, &values).boxed_local().await?;
                    let (branch, steps) = if holds { ("then", &step.steps) } else { ("else", &step.otherwise) };
                    self.block(scope, steps).await.map_err(|halt| halt.within(&format!("the {branch} branch")))?;
                    Some(branch.to_owned())
                }
                Action::Call(call) => self.call(scope, step, call, &values).await.map(|()| None)?,
                Action::Set(set) => {
                    scope.keep(set.output.clone(), derive::value(set, &values)?.into());
                    None
                }
                Action::KeepDownload(keep) => {
                    let path = self.keep_download(step, &keep.file, &values).boxed_local().await?;
                    keep.output.iter().for_each(|name| scope.keep(name.clone(), path.as_str().into()));
                    None
                }
                _ => return self.on_page(scope, step, next, &values).boxed_local().await,
            };
            Ok(Done { status: StepStatus::Passed, note, ..Done::default() })
        }
        .boxed_local()
    }

    async fn on_page(
        &mut self,
        scope: &mut Scope<'a>,
        step: &Step,
        next: Option<&Step>,
        values: &Values,
    ) -> Result<Done, Halt> {
        if self.is_dry {
            self.stop_if_writing(step, values, &scope.defaults).await?;
        }
        let started = self.caller.now();
        let is_passive = step.action.output().is_some() && !matches!(step.action, Action::Evaluate { .. });
        if !is_passive && !matches!(step.action, Action::Wait { .. } | Action::Dialog { .. }) {
            self.input_at = started;
        }
        let played = Replayer::new(self.caller, &self.state, values, &scope.defaults).play(step, next).await;
        played.outputs.into_iter().for_each(|(name, value)| scope.keep(name, value));
        let copied =
            self.state.private.borrow().values().filter(|it| !self.secrets.contains(it)).cloned().collect::<Vec<_>>();
        self.secrets.extend(copied);
        if self.is_dry {
            self.stop_if_held_back(started)?;
        }
        let may_have_acted = match &played.status {
            Ok(status) => *status == StepStatus::Passed,
            // Other errors may come after the input, as when the tab is closed.
            Err(problem) => {
                played.acted
                    || !matches!(problem.code, Code::NotFound | Code::Ambiguous | Code::NotActionable | Code::StaleRef)
            }
        };
        self.sendings += usize::from(may_have_acted && writes(step) != Writes::No);
        match played.status {
            Ok(status) => Ok(Done { status, repair: played.repair, locators: played.locators, note: None }),
            Err(problem) => Err(Halt::Failed { acted: played.acted || problem.code == Code::OutcomeUnknown, problem }),
        }
    }

    /// The steps inside another. The tabs that they open are closed after them.
    pub async fn block(&mut self, scope: &mut Scope<'a>, steps: &'a [Step]) -> Result<(), Halt> {
        let (open, sendings) = (self.state.tabs.borrow().len(), self.sendings);
        let mut result = Ok(());
        self.depth += 1;
        for (index, step) in steps.iter().enumerate() {
            let earlier = self.sendings;
            if let Err(mut halt) = self.step(scope, step, steps.get(index + 1)).await {
                if let Halt::Failed { acted, .. } = &mut halt {
                    *acted |= earlier > sendings;
                }
                result = Err(halt.within(&format!("step {index} ({})", step.action.name())));
                break;
            }
        }
        self.depth -= 1;
        let opened = self.state.tabs.borrow_mut().split_off(open);
        if result.is_ok() && !opened.is_empty() {
            self.caller.browser().close_tabs(&opened, false);
            opened.into_iter().for_each(|id| self.caller.env.tabs.on_closed(id));
            self.tab = self.state.tabs.borrow().first().copied();
        }
        result
    }

    async fn call(&mut self, scope: &mut Scope<'a>, step: &Step, call: &Call, values: &Values) -> Result<(), Halt> {
        let routine = self.program.callee(call);
        let given = call.params.iter().map(|(name, text)| (name.clone(), template::fill(text, values))).collect();
        let mut inner = self.scope(routine, routine.values(&given, 0, &format!("{}.params", call.routine))?);
        let tab = Replayer::new(self.caller, &self.state, values, values).tab(step.tab).await?.id;
        let tabs = self.state.tabs.replace(vec![tab]);
        let result = self.block(&mut inner, &routine.steps).await;
        self.state.tabs.replace(tabs);
        result.map_err(|halt| halt.within(&format!("the routine {}", quoted(&call.routine, 100))))?;
        if let Some(name) = &call.output {
            scope.keep(name.clone(), Value::Object(inner.outputs));
        }
        Ok(())
    }
}
