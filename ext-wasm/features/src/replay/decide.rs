//! The `if` step. What cannot be told for certain fails the run, and takes neither branch.

use tabroost_act::condition::judge::{Observed, Verdict, VerdictStatus, evaluate};
use tabroost_act::condition::requests::Sent;
use tabroost_act::condition::{look, requests};
use tabroost_act::controls::amounts::Amount;
use tabroost_base::text::quoted;
use tabroost_call::context::TabCx;
use tabroost_protocol::args::Arg;
use tabroost_protocol::condition::{Condition, Pattern, State, Test};
use tabroost_protocol::{Code, Problem, Result};

use super::flow::Run;
use super::locate::PATIENCE_MS;
use crate::routine::Step;
use crate::steps::flow::If;
use crate::steps::template::{self, Values};

/// For a page that draws just after it has come to rest.
const USUAL_WAIT_MS: u32 = 500;
const RETRY_MS: f64 = 100.0;

fn undecided(why: &str) -> Problem {
    Problem::new(Code::Ambiguous, format!("The condition could not be decided, as {why}. Neither branch was taken."))
}

fn compare(test: &If, value: &str, values: &Values) -> Result<bool> {
    let fill = |text: &String| template::fill(text, values);
    let is_text =
        |pattern| Ok(evaluate(&Test::Text(None, pattern), &[Observed::Lines(vec![value.to_owned()])]).holds());
    let no_number = |text: &str| undecided(&format!("{} is not a number", quoted(text, 60)));
    let limit = |text: String| text.trim().parse::<f64>().map_err(|_| no_number(&text));
    let test = match test {
        If { equals: Some(whole), .. } => return is_text(Pattern::Equals(fill(whole))),
        If { contains: Some(part), .. } => return is_text(Pattern::Contains(fill(part))),
        If { below: Some(most), .. } => Test::Below(limit(fill(most))?),
        If { above, .. } => Test::Above(limit(above.iter().map(fill).collect())?),
    };
    // `1,250` has two readings, and both may well lie on one side.
    let readings = Amount::readings(value.trim()).into_iter();
    let mut verdicts = readings.map(|(_, amount)| evaluate(&test, &[Observed::Number(Some(amount.value()))]).holds());
    let first = verdicts.next().ok_or_else(|| no_number(value))?;
    let unclear = || undecided(&format!("the decimal mark of {} is not plain", quoted(value, 60)));
    verdicts.all(|verdict| verdict == first).then_some(first).ok_or_else(unclear)
}

async fn look_once(cx: &TabCx, condition: &Condition, since: f64) -> Result<Verdict> {
    let mut sent: Vec<_> =
        cx.tab.capture.borrow().requests.iter().filter(|it| it.stamp.at >= since).map(Sent::from).collect();
    requests::read_bodies(&cx.tab, &[condition], &mut sent).await;
    let mut seen = look::observe(Some(cx), &look::page(cx).await, &condition.test, &sent).await?;
    // To ask after an element that may not be there is what a branch is for.
    for (seen, test) in seen.iter_mut().zip(condition.test.leaves()) {
        match (&*seen, test) {
            (Observed::Missing(_), Test::State(..)) => *seen = Observed::States(vec![State::Detached, State::Hidden]),
            (Observed::Missing(_), Test::Text(..)) => *seen = Observed::Lines(Vec::new()),
            _ => {}
        }
    }
    Ok(evaluate(&condition.test, &seen))
}

pub(super) async fn holds(run: &Run<'_>, step: &Step, test: &If, values: &Values) -> Result<bool> {
    let Some(condition) = &test.condition else {
        return compare(test, &template::fill(test.value.as_deref().unwrap_or_default(), values), values);
    };
    let condition =
        Condition::read(template::rewrite(&condition.given, |text| template::fill(text, values)), "condition")?;
    let (cx, wait) = (run.page(step).await?, f64::from(test.wait_ms.unwrap_or(USUAL_WAIT_MS)));
    let started = cx.now();
    loop {
        let verdict = look_once(&cx, &condition, run.input_at).await?;
        let waited = cx.now() - started;
        match verdict.status {
            VerdictStatus::Verified => return Ok(true),
            VerdictStatus::Unmet if waited >= wait => return Ok(false),
            VerdictStatus::Inconclusive if waited >= wait.max(PATIENCE_MS) => return Err(undecided(&verdict.observed)),
            _ => drop(cx.ports().within(PATIENCE_MS, cx.tab.next_event(RETRY_MS)).await),
        }
    }
}
