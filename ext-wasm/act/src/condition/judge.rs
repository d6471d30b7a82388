//! Judges a condition by what was seen. Whatever cannot be told for certain is inconclusive, never verified.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_base::text::{collapse, quoted};
use tabroost_protocol::condition::{Pattern, State, Test};
use tabroost_protocol::receipt::BusinessStatus;

use super::requests::Sent;
use super::{phrases, requests};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictStatus {
    Unmet,
    Inconclusive,
    Verified,
}

/// What was seen for one test that is no group.
#[derive(Clone, Debug)]
pub enum Observed {
    /// No element matches what this describes.
    Missing(String),
    /// Why else there is nothing to judge, such as several matches.
    Doubt(String),
    /// The states that the element is in.
    States(Vec<State>),
    /// An element's text, a line at a time.
    Lines(Vec<String>),
    Value(String),
    Requests(Vec<Sent>),
    /// How many elements match.
    Count(usize),
    /// `None` if the text holds none.
    Number(Option<f64>),
    /// What the step brought up, all that the page says, and the lines of what it showed only briefly.
    Messages {
        fresh: Vec<String>,
        all: Vec<String>,
        brief: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: VerdictStatus,
    pub observed: String,
    /// Waiting would not change it.
    pub is_final: bool,
}

impl Verdict {
    pub fn of(holds: bool, observed: String) -> Self {
        Self { status: if holds { VerdictStatus::Verified } else { VerdictStatus::Unmet }, observed, is_final: false }
    }

    pub fn holds(&self) -> bool {
        self.status == VerdictStatus::Verified
    }

    fn inverted(self) -> Self {
        match self.status {
            VerdictStatus::Verified => Self { status: VerdictStatus::Unmet, ..self },
            VerdictStatus::Unmet => Self { status: VerdictStatus::Verified, ..self },
            VerdictStatus::Inconclusive => self,
        }
    }

    pub fn doubt(observed: impl Into<String>) -> Self {
        Self { status: VerdictStatus::Inconclusive, observed: observed.into(), is_final: false }
    }
}

pub fn fits(pattern: &Pattern, text: &str) -> bool {
    match pattern {
        Pattern::Equals(whole) => text == whole,
        Pattern::Contains(part) => text.contains(part),
    }
}

/// How many times the text bears a test out.
pub fn occurrences(pattern: &Pattern, lines: &[String]) -> usize {
    let text = collapse(&lines.join(" "));
    match pattern {
        Pattern::Equals(whole) => usize::from(text == collapse(whole)),
        Pattern::Contains(part) => text.matches(&collapse(part)).count(),
    }
}

/// As if any element of these lines might be the one.
pub(crate) fn occurrences_anywhere(
    (Pattern::Equals(text) | Pattern::Contains(text)): &Pattern,
    lines: &[String],
) -> usize {
    occurrences(&Pattern::Contains(text.clone()), lines)
}

/// What was known of one test before the write.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Before {
    /// How many times the text bore it out, or the fewest seen since. Only more than that is the write's doing.
    #[serde(rename = "witnesses")]
    pub occurrences: usize,
}

pub struct Judge<'a> {
    /// For each test that is no group, in order.
    pub observations: std::slice::Iter<'a, Observed>,
    pub before: std::slice::IterMut<'a, Before>,
    /// Whether the tab shows another document than the one that was written to.
    pub has_left: bool,
}

/// For a test that belongs to no write, so that nothing counts as left over from before one. `observed` is for each of
/// its leaves.
pub fn evaluate(test: &Test, observed: &[Observed]) -> Verdict {
    Judge { observations: observed.iter(), before: [].iter_mut(), has_left: false }.verdict(test)
}

impl Judge<'_> {
    pub fn verdict(&mut self, test: &Test) -> Verdict {
        self.within(test, false)
    }

    /// `is_placed` says that an exact address pins down which page the test is about.
    fn within(&mut self, test: &Test, is_placed: bool) -> Verdict {
        let (tests, needs_all) = match test {
            Test::AllOf(tests) => (tests, true),
            Test::AnyOf(tests) => (tests, false),
            Test::Not(test) => return self.within(test, is_placed).inverted(),
            leaf => return self.leaf(leaf, is_placed),
        };
        let is_placed =
            is_placed || (needs_all && tests.iter().any(|test| matches!(test, Test::Url(Pattern::Equals(_)))));
        let verdicts: Vec<_> = tests.iter().map(|test| self.within(test, is_placed)).collect();
        let statuses = verdicts.iter().map(|verdict| verdict.status);
        let status = if needs_all { statuses.min() } else { statuses.max() }.unwrap_or(VerdictStatus::Inconclusive);
        let deciding: Vec<_> = verdicts.iter().filter(|verdict| verdict.status == status).collect();
        let one_decides = status == if needs_all { VerdictStatus::Unmet } else { VerdictStatus::Verified };
        Verdict {
            status,
            observed: deciding.iter().map(|verdict| verdict.observed.as_str()).collect::<Vec<_>>().join("; "),
            is_final: if one_decides {
                deciding.iter().any(|one| one.is_final)
            } else {
                verdicts.iter().all(|one| one.is_final)
            },
        }
    }

    fn leaf(&mut self, test: &Test, is_placed: bool) -> Verdict {
        let (seen, mut unknown) = (self.observations.next(), Before::default());
        let before = self.before.next().unwrap_or(&mut unknown);
        let is_bound = matches!(test, Test::Text(..) | Test::Value(..) | Test::State(..)) && !is_placed;
        match (test, seen) {
            _ if is_bound && self.has_left => Verdict {
                is_final: true,
                ..Verdict::doubt("the tab shows another document; to check that one, join an exact url by allOf")
            },
            (Test::Text(_, pattern), Some(Observed::Lines(lines))) => {
                let found = occurrences(pattern, lines);
                before.occurrences = before.occurrences.min(found);
                let text = match pattern {
                    Pattern::Contains(part) => lines.iter().rfind(|line| line.contains(part)).cloned(),
                    Pattern::Equals(_) => None,
                };
                let text = quoted(&text.unwrap_or_else(|| lines.join(" ")), 200);
                match found {
                    1.. if found <= before.occurrences => Verdict::doubt(format!("{text} was there before the action")),
                    _ => Verdict::of(found > 0, format!("the text is {text}")),
                }
            }
            (Test::State(_, wanted), Some(Observed::States(states))) => {
                let said = wanted.iter().map(|(state, _)| {
                    format!("{}{}", if states.contains(state) { "" } else { "not " }, state.as_str())
                });
                let holds = wanted.iter().all(|(state, is_wanted)| states.contains(state) == *is_wanted);
                Verdict::of(holds, format!("it is {}", said.collect::<Vec<_>>().join(", ")))
            }
            (Test::Value(_, pattern), Some(Observed::Value(value))) => {
                Verdict::of(fits(pattern, value), format!("the value is {}", quoted(value, 200)))
            }
            (Test::Url(pattern), Some(Observed::Value(url))) => {
                Verdict::of(requests::is_address(pattern, url), format!("the address is {}", quoted(url, 300)))
            }
            (Test::Request(test), Some(Observed::Requests(sent))) => requests::judge(test, sent),
            (Test::Succeeded(pattern), Some(Observed::Requests(sent))) => requests::judge_success(pattern, sent),
            (Test::Exists { .. }, Some(Observed::Count(count))) => Verdict::of(*count > 0, format!("{count} match")),
            (Test::Mentions(part), Some(Observed::Lines(lines))) => {
                let is_said = lines.join(" ").to_lowercase().contains(&collapse(part).to_lowercase());
                let verb = if is_said { "now says" } else { "no longer says" };
                Verdict::of(is_said, format!("the page {verb} {}", quoted(part, 100)))
            }
            (Test::Below(limit), Some(Observed::Number(Some(number)))) => {
                compared(*number, number < limit, "below", *limit)
            }
            (Test::Above(limit), Some(Observed::Number(Some(number)))) => {
                compared(*number, number > limit, "above", *limit)
            }
            (Test::Route(wanted), Some(Observed::Value(url))) => match phrases::route(url) {
                path if phrases::fits(wanted, &path) => Verdict::of(true, format!("the tab is at {path}")),
                path => Verdict::of(false, format!("the tab is at {path}, not at {wanted}")),
            },
            (Test::Shows { messages, given }, Some(Observed::Messages { fresh, all, brief })) => {
                let is_shown = |message: &&String| {
                    fresh.iter().any(|text| phrases::resembles(message, text, given))
                        || all.iter().any(|text| phrases::states(message, text, given))
                        || brief.iter().any(|line| phrases::fits(&format!("* \"{message}\""), line))
                };
                match messages.iter().find(is_shown) {
                    Some(message) => Verdict::of(true, format!("the page shows {}", quoted(message, 100))),
                    None => Verdict::of(
                        false,
                        format!("the page does not show {}", quoted(messages.first().map_or("", |it| it), 100)),
                    ),
                }
            }
            (_, Some(Observed::Missing(what))) => {
                before.occurrences = 0;
                Verdict::doubt(format!("no element matches {what}"))
            }
            (_, Some(Observed::Doubt(why))) => Verdict::doubt(why),
            _ => Verdict::doubt("nothing was seen"),
        }
    }
}

fn compared(number: f64, holds: bool, side: &str, limit: f64) -> Verdict {
    Verdict::of(holds, format!("{number} is {}{side} {limit}", if holds { "" } else { "not " }))
}

/// `1` and `1.0` are the same number.
pub fn is_same(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64())
}

/// Success needs its own proof, and proof that the failure is absent.
pub fn business(success: Option<VerdictStatus>, failure: Option<VerdictStatus>) -> BusinessStatus {
    match (success, failure) {
        (Some(VerdictStatus::Verified), Some(VerdictStatus::Verified)) => BusinessStatus::Unknown,
        (_, Some(VerdictStatus::Verified)) => BusinessStatus::Failed,
        (Some(VerdictStatus::Verified), None | Some(VerdictStatus::Unmet)) => BusinessStatus::Succeeded,
        _ => BusinessStatus::Unknown,
    }
}
