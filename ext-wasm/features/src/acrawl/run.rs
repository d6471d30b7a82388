//! Runs a JSON script.

use std::cell::Cell;
use std::collections::HashMap;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};
use serde_json::{Value, json};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_protocol::commands::automation::ScriptLimits;
use tabroost_protocol::{Code, Problem, Result};

use super::{Expression, Flow, Step, tools};
use crate::script::jobs::Job;

/// After so many steps that await nothing, the worker's other work gets a turn.
const TURN_STEPS: usize = 200;

type Variables = HashMap<String, Value>;

struct Run<'a> {
    job: &'a Job,
    limits: ScriptLimits,
    steps: Cell<usize>,
    bytes: Cell<usize>,
    /// A limit was passed, which no `try_catch` may undo.
    is_over: Cell<bool>,
}

fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(truth) => *truth,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

/// A string that is exactly `$name` becomes that variable, if there is one: `$5` may be a price.
fn substituted(value: &Value, variables: &Variables) -> Value {
    match value {
        Value::String(text) => text.strip_prefix('$').and_then(|name| variables.get(name)).unwrap_or(value).clone(),
        Value::Array(items) => items.iter().map(|item| substituted(item, variables)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (key.clone(), substituted(item, variables))).collect(),
        other => other.clone(),
    }
}

fn wrong(message: String) -> Problem {
    Problem::new(Code::ScriptError, message)
}

fn whole(value: &Value, what: &str) -> Result<i64> {
    let number = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    number.ok_or_else(|| {
        wrong(format!("{what} must be a whole number, not {}.", tabroost_base::text::shorten(&value.to_string(), 60)))
    })
}

impl Run<'_> {
    fn check(&self, is_within: bool, limit: &str, most: usize) -> Result<()> {
        self.is_over.update(|is_over| is_over || !is_within);
        if is_within {
            Ok(())
        } else {
            Err(Problem::new(
                Code::LimitExceeded,
                format!("The script passed its {limit} of {most}. Raise it in `limits`."),
            ))
        }
    }

    async fn count(&self, tab: &BackgroundTab) -> Result<()> {
        self.check(self.steps.get() < self.limits.max_steps, "max_steps", self.limits.max_steps)?;
        self.steps.update(|steps| steps + 1);
        self.job.so_far.borrow_mut().insert("steps_executed".to_owned(), self.steps.get().into());
        if self.steps.get().is_multiple_of(TURN_STEPS) {
            tab.caller.ports().runtime.sleep(0.0).await;
        }
        Ok(())
    }

    fn keep(&self, list: &str, value: Value) -> Result<()> {
        self.bytes.update(|bytes| bytes + value.to_string().len());
        self.check(self.bytes.get() <= self.limits.max_output_bytes, "max_output_bytes", self.limits.max_output_bytes)?;
        self.job.so_far.borrow_mut()[list].as_array_mut().into_iter().for_each(|list| list.push(value.clone()));
        Ok(())
    }

    async fn call(&self, tab: &BackgroundTab, tool: &str, input: Value) -> Result<Value> {
        let seconds = self.limits.per_step_timeout_secs;
        let number = self.job.journal.borrow_mut().begin_action(tool.to_owned());
        let late = || {
            Problem::new(
                Code::Timeout,
                format!("{tool} passed the per_step_timeout_secs of {seconds}, and may have taken effect."),
            )
        };
        let result = tab
            .caller
            .ports()
            .within(f64::from(seconds) * 1000.0, tools::call(tab, tool, input))
            .await
            .unwrap_or_else(|| Err(late()));
        self.job.journal.borrow_mut().end_action(number, result.as_ref().err());
        result
    }

    fn value<'a>(
        &'a self,
        tab: &'a BackgroundTab,
        expression: &'a Expression,
        variables: &'a Variables,
    ) -> LocalBoxFuture<'a, Result<Value>> {
        async move {
            Ok(match expression {
                Expression::Literal(value) => substituted(value, variables),
                Expression::Variable(name) => variables
                    .get(name)
                    .cloned()
                    .ok_or_else(|| wrong(format!("The variable {name} has not been set.")))?,
                Expression::JsEval(code) => {
                    self.call(tab, "execute_js", json!({ "script": code })).await?["result"].take()
                }
                Expression::Field(object, field) => {
                    self.value(tab, object, variables).await?.get(field).cloned().unwrap_or_default()
                }
                Expression::Index(array, index) => {
                    let (array, index) =
                        (self.value(tab, array, variables).await?, self.value(tab, index, variables).await?);
                    usize::try_from(whole(&index, "An index")?)
                        .ok()
                        .and_then(|index| array.get(index).cloned())
                        .unwrap_or_default()
                }
            })
        }
        .boxed_local()
    }

    /// A round of a loop that does nothing still counts, or it could go on for ever.
    async fn round(&self, tab: &BackgroundTab, steps: &[Step], variables: &mut Variables) -> Result<()> {
        let before = self.steps.get();
        self.all(tab, steps, variables).await?;
        if self.steps.get() == before { self.count(tab).await } else { Ok(()) }
    }

    fn all<'a>(
        &'a self,
        tab: &'a BackgroundTab,
        steps: &'a [Step],
        variables: &'a mut Variables,
    ) -> LocalBoxFuture<'a, Result<()>> {
        async move {
            for step in steps {
                self.one(tab, step, variables).await?;
            }
            Ok(())
        }
        .boxed_local()
    }

    async fn one(&self, tab: &BackgroundTab, step: &Step, variables: &mut Variables) -> Result<()> {
        if matches!(step, Step::Tool { .. } | Step::Assign(..) | Step::Collect(_) | Step::Yield(_)) {
            self.count(tab).await?;
        }
        match step {
            Step::Tool { tool, input, output } => {
                let result = self.call(tab, tool, substituted(input, variables)).await?;
                variables.extend(output.clone().map(|name| (name, result)));
            }
            Step::Assign(name, value) => {
                let value = self.value(tab, value, variables).await?;
                // A variable that holds itself twice doubles with each round.
                self.check(
                    value.to_string().len() <= self.limits.max_output_bytes,
                    "max_output_bytes",
                    self.limits.max_output_bytes,
                )?;
                variables.insert(name.clone(), value);
            }
            Step::Collect(value) => self.keep("extracted_data", self.value(tab, value, variables).await?)?,
            Step::Yield(value) => self.keep("yielded_data", self.value(tab, value, variables).await?)?,
            Step::Range { variable, from, to, steps } => {
                let (from, to) = (self.value(tab, from, variables).await?, self.value(tab, to, variables).await?);
                for number in whole(&from, "`from`")?..whole(&to, "`to`")? {
                    variables.insert(variable.clone(), number.into());
                    self.round(tab, steps, variables).await?;
                }
            }
            Step::Each { variable, iterable, steps } => {
                let Value::Array(items) = self.value(tab, iterable, variables).await? else {
                    return Err(wrong("`iterable` must be a list.".to_owned()));
                };
                for item in items {
                    variables.insert(variable.clone(), item);
                    self.round(tab, steps, variables).await?;
                }
            }
            Step::While(condition, steps) => {
                while is_true(&self.value(tab, condition, variables).await?) {
                    self.round(tab, steps, variables).await?;
                }
            }
            Step::If(condition, then, otherwise) => {
                let holds = is_true(&self.value(tab, condition, variables).await?);
                self.all(tab, if holds { then } else { otherwise }, variables).await?;
            }
            Step::Try { steps, catch, finally, error_var } => {
                let mut result = self.all(tab, steps, variables).await;
                if let (Err(problem), Some(catch), false) = (&result, catch, self.is_over.get()) {
                    variables.extend(error_var.clone().map(|name| (name, problem.to_string().into())));
                    result = self.all(tab, catch, variables).await;
                }
                if !self.is_over.get() {
                    self.all(tab, finally, variables).await?;
                }
                result?;
            }
            Step::Parallel(branches) => {
                let (url, variables) = (tab.caller.current_url().await, &*variables);
                let branch = async |steps: &Vec<Step>| {
                    let own = BackgroundTab::open(&tab.caller).await?;
                    own.go_to(url.as_deref()).await?;
                    self.all(&own, steps, &mut variables.clone()).await
                };
                try_join_all(branches.iter().map(branch)).await?;
            }
        }
        Ok(())
    }
}

/// What it collects and yields goes to the job as it comes.
pub async fn run(tab: &BackgroundTab, job: &Job, flow: &Flow, limits: ScriptLimits) -> Result<()> {
    let (steps, bytes, is_over) = Default::default();
    Run { job, limits, steps, bytes, is_over }.all(tab, &flow.steps, &mut Variables::new()).await
}
