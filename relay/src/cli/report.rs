//! The output and prompts of `init` and `uninstall`. A failed step is reported, and the others still run.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::print;

pub struct Report {
    pub dry_run: bool,
    /// Whether somebody is there to answer.
    pub interactive: bool,
    failures: usize,
}

impl Report {
    pub fn new(dry_run: bool, yes: bool) -> Self {
        let interactive = !yes && !dry_run && io::stdin().is_terminal() && io::stdout().is_terminal();
        Self { dry_run, interactive, failures: 0 }
    }

    pub fn say(&self, line: impl Display) {
        let _ = print(line);
    }

    /// `done`, or in a dry run `planned`.
    pub fn verb<'a>(&self, done: &'a str, planned: &'a str) -> &'a str {
        if self.dry_run { planned } else { done }
    }

    /// Says whether the step went well. One with nothing to tell is passed over.
    pub fn step(&mut self, subject: impl Display, outcome: Result<String>) -> bool {
        match &outcome {
            Ok(news) if news.is_empty() => {}
            Ok(news) => self.say(format_args!("{subject}: {news}")),
            Err(error) => {
                self.failures += 1;
                eprintln!("{subject}: FAILED. {}.", format!("{error:#}").trim_end_matches('.'));
            }
        }
        outcome.is_ok()
    }

    /// `None` at the end of input.
    pub fn ask(&self, question: impl Display) -> Option<String> {
        let _ = write!(io::stdout(), "{question} ").and_then(|()| io::stdout().flush());
        Some(io::stdin().lines().next()?.ok()?.trim().to_owned())
    }

    pub fn confirm(&self, question: impl Display) -> bool {
        let is_yes = |answer: String| answer.is_empty() || answer.starts_with(['y', 'Y']);
        !self.interactive || self.ask(format_args!("{question} [Y/n]")).is_some_and(is_yes)
    }

    pub fn finish(self) -> ExitCode {
        if self.dry_run {
            self.say("\nThis was a dry run. Nothing was changed.");
        }
        if self.failures == 0 {
            return ExitCode::SUCCESS;
        }
        eprintln!(
            "\n{} of the steps failed, and the rest went on. Mend what is named above, and run this again.",
            self.failures
        );
        ExitCode::FAILURE
    }
}
