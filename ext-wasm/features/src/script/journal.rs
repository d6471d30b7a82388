//! What a script has said and done so far, in bounded memory.

use std::collections::VecDeque;

use serde::Serialize;
use serde_json::json;
use tabroost_privacy::redact;
use tabroost_protocol::Problem;

const MOST_LINES: usize = 200;
const MOST_CONSOLE_BYTES: usize = 20_000;
const MOST_ACTIONS: usize = 30;
const MOST_PHASES: usize = 20;
const LONGEST_PHASE: usize = 120;

#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    pub phase: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<f64>,
    /// Milliseconds since 1970.
    pub at: u64,
}

#[derive(Debug, Default)]
pub struct Journal {
    lines: VecDeque<String>,
    lines_dropped: usize,
    /// Each with how it ended, once it has.
    actions: VecDeque<(String, Option<Result<(), String>>)>,
    actions_dropped: usize,
    pub phases: VecDeque<Phase>,
}

impl Journal {
    pub fn log(&mut self, line: String) {
        self.lines.push_back(line);
        while self.lines.len() > MOST_LINES || self.lines.iter().map(String::len).sum::<usize>() > MOST_CONSOLE_BYTES {
            self.lines.pop_front();
            self.lines_dropped += 1;
        }
    }

    pub(crate) fn enter_phase(&mut self, name: &str, percent: Option<f64>, at: u64) {
        if self.phases.len() == MOST_PHASES {
            self.phases.pop_front();
        }
        // Before the cut, which could leave part of a secret that no longer looks like one.
        let phase = redact::text(name).chars().take(LONGEST_PHASE).collect();
        self.phases.push_back(Phase { phase, percent: percent.map(|percent| percent.clamp(0.0, 100.0)), at });
    }

    /// Returns the number by which to end it.
    pub fn begin_action(&mut self, description: String) -> usize {
        if self.actions.len() == MOST_ACTIONS {
            self.actions.pop_front();
            self.actions_dropped += 1;
        }
        self.actions.push_back((description, None));
        self.actions_dropped + self.actions.len() - 1
    }

    pub fn end_action(&mut self, number: usize, problem: Option<&Problem>) {
        if let Some((_, ending)) = number.checked_sub(self.actions_dropped).and_then(|at| self.actions.get_mut(at)) {
            *ending = Some(problem.map_or(Ok(()), |problem| Err(problem.code.to_string())));
        }
    }

    pub(crate) fn has_open_action(&self) -> bool {
        self.actions.iter().any(|(_, ending)| ending.is_none())
    }

    pub fn console(&self) -> Vec<String> {
        dropped(self.lines_dropped, "lines").into_iter().chain(self.lines.iter().cloned()).collect()
    }

    pub fn actions(&self) -> Vec<String> {
        let describe = |(action, ending): &(String, Option<Result<(), String>>)| match ending {
            Some(Ok(())) => action.clone(),
            Some(Err(code)) => format!("{action} (failed: {code})"),
            None => format!("{action} (outcome unknown)"),
        };
        dropped(self.actions_dropped, "actions").into_iter().chain(self.actions.iter().map(describe)).collect()
    }

    /// Adds what the reader needs so as not to repeat what is done.
    pub fn annotate(&self, mut problem: Problem) -> Problem {
        for (key, title, lines) in
            [("actions", "Actions already run", self.actions()), ("console", "Console", self.console())]
        {
            if !lines.is_empty() {
                problem.message += &format!("\n{title}:\n  {}", lines.join("\n  "));
                problem = problem.with(key, json!(lines));
            }
        }
        problem
    }
}

fn dropped(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("[{count} earlier {what} left out]"))
}
