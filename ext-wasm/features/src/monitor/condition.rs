//! When a monitor alerts. A condition alerts as it becomes true, and again only after it has been false.

use serde::{Deserialize, Serialize};
use tabroost_act::condition::judge::{Observed, Verdict, evaluate};
use tabroost_protocol::commands::monitors::When;
use tabroost_protocol::condition::Test;
use tabroost_protocol::{Problem, Result};

use super::content;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Condition {
    Contains(String),
    Absent(String),
    Below(f64),
    Above(f64),
    ChangedByPercent(f64),
    UnchangedForMinutes(f64),
    Holds(Box<tabroost_protocol::condition::Condition>),
    InStock(bool),
    NewItems(bool),
}

/// What a check has to find out besides the page's lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Number,
    Stock,
    Items,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub holds: bool,
    /// The watched number at the last good check, and at the last alert or else the start.
    pub value: Option<f64>,
    pub reference: Option<f64>,
}

/// What one read of the page showed.
#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub lines: &'a [String],
    /// The number that is followed, if there is one.
    pub value: Option<f64>,
    pub changed_percent: f64,
    pub unchanged_minutes: f64,
    /// Whether a `holds` or an `inStock` condition did.
    pub holds: bool,
}

impl Condition {
    pub fn read(when: When) -> Result<Option<Self>> {
        let given = [
            when.holds.map(|condition| Self::Holds(condition.into())),
            when.contains.map(Self::Contains),
            when.absent.map(Self::Absent),
            when.below.map(Self::Below),
            when.above.map(Self::Above),
            when.changed_by_percent.map(Self::ChangedByPercent),
            when.unchanged_for_minutes.map(Self::UnchangedForMinutes),
            when.in_stock.map(Self::InStock),
            when.new_items.filter(|wanted| *wanted).map(Self::NewItems),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (condition, None) => Ok(condition),
            _ => Err(Problem::invalid("when", "takes one condition. Start a monitor for each.")),
        }
    }

    pub(crate) fn needs_number(&self) -> bool {
        matches!(self, Self::Below(_) | Self::Above(_))
    }

    pub(super) fn subject(&self) -> Option<Subject> {
        match self {
            Self::Below(_) | Self::Above(_) => Some(Subject::Number),
            Self::InStock(_) => Some(Subject::Stock),
            Self::NewItems(_) => Some(Subject::Items),
            _ => None,
        }
    }
}

/// The state after an observation, and the reason for an alert if there is one.
pub fn judge(condition: Option<&Condition>, before: State, seen: Observation) -> (State, Option<String>) {
    let words: Vec<_> = content::words(seen.lines).collect();
    let value = seen.value;
    let reference = before.reference.or(value);
    let text_seen = || Observed::Lines(words.iter().map(|line| line.replace(" | ", " ")).collect());
    let check = |test, observed| Some(evaluate(&test, &[observed])).filter(Verdict::holds).map(|it| it.observed);
    let reason = match condition {
        None => (seen.changed_percent > 0.0).then(|| "the page changed".to_owned()),
        Some(Condition::Holds(_)) => seen.holds.then(|| "the condition now holds".to_owned()),
        Some(Condition::InStock(true)) => seen.holds.then(|| "it is back in stock".to_owned()),
        Some(Condition::InStock(false)) => seen.holds.then(|| "it is sold out".to_owned()),
        // Each item has an alert of its own.
        Some(Condition::NewItems(_)) => None,
        Some(Condition::Contains(text)) => check(Test::Mentions(text.clone()), text_seen()),
        Some(Condition::Absent(text)) => check(Test::Not(Test::Mentions(text.clone()).into()), text_seen()),
        Some(Condition::Below(limit)) => check(Test::Below(*limit), Observed::Number(value)),
        Some(Condition::Above(limit)) => check(Test::Above(*limit), Observed::Number(value)),
        // These two compare checks with each other, which no test of one page can.
        Some(Condition::UnchangedForMinutes(minutes)) => (seen.changed_percent == 0.0
            && seen.unchanged_minutes >= *minutes)
            .then(|| format!("the page has not changed for {minutes} minutes")),
        Some(Condition::ChangedByPercent(percent)) => match reference.zip(value) {
            Some((from, to)) => {
                (from != to && (to - from).abs() * 100.0 >= from.abs() * percent).then(|| format!("{from} became {to}"))
            }
            None => (seen.changed_percent > 0.0 && seen.changed_percent >= *percent)
                .then(|| format!("{:.0}% of the page changed", seen.changed_percent)),
        },
    };
    // A change is an event, not a state: each one alerts.
    let is_event = matches!(condition, None | Some(Condition::ChangedByPercent(_)));
    let state = State {
        holds: reason.is_some() && !is_event,
        value,
        reference: value.filter(|_| reason.is_some()).or(reference),
    };
    (state, reason.filter(|_| !before.holds))
}
