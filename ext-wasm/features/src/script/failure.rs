//! Explains a script's failure: the cause, its place in the code, and what had happened by then.

use serde::Deserialize;
use serde_json::json;
use tabroost_protocol::{Code, Problem};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    Thrown,
    Busy,
    Memory,
    Stack,
    Stalled,
    Oversized,
    Crashed,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Thrown {
    name: Option<String>,
    message: String,
    stack: String,
    /// Set when a command failed.
    problem: Option<Code>,
    command: Option<String>,
}

/// `thrown` is the sandbox's JSON about the thrown value, if there was one.
pub fn explain(cause: Cause, thrown: Option<&str>, code: &str, slice_ms: u32) -> Problem {
    let thrown: Thrown = thrown.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let limit = |message: &str| Problem::new(Code::LimitExceeded, message);
    let mut problem = match cause {
        Cause::Thrown if thrown.message == "stack overflow" => limit(TOO_DEEP),
        Cause::Thrown if thrown.message == "string too long" => limit(TOO_MUCH_MEMORY),
        Cause::Thrown => thrown.problem(),
        Cause::Stack => limit(TOO_DEEP),
        Cause::Memory => limit(TOO_MUCH_MEMORY),
        Cause::Oversized => limit("The result is over 10 MiB. Return less, or write it in parts with saveArtifact."),
        Cause::Busy => Problem::new(
            Code::Timeout,
            format!(
                "The script computed for {slice_ms} ms without a pause, and was stopped. Look for an endless loop, \
                 or split long work with `await sleep(0)`."
            ),
        ),
        Cause::Stalled => Problem::new(
            Code::ScriptError,
            "The script awaits a promise that can never settle: no command or timer is pending. Resolve it, or drop the await.",
        ),
        Cause::Crashed => Problem::internal("The script sandbox crashed"),
    };
    if let Some((line, column)) = position(&thrown.stack, code) {
        problem.message += &format!("\nat line {line}, column {column}: {}", excerpt(code, line, column));
        problem = problem.with("line", line).with("column", column);
    }
    problem
}

const TOO_DEEP: &str = "Stack overflow: the script's calls or data nest too deeply. Look for endless recursion.";
const TOO_MUCH_MEMORY: &str =
    "The script ran out of memory (256 MiB). Keep less at once, and write bulk out with saveArtifact.";

impl Thrown {
    fn problem(&self) -> Problem {
        let Self { name, message, problem, command, .. } = self;
        match (problem, command, name) {
            (Some(code), Some(command), _) => {
                Problem::new(*code, format!("{command} failed: {message}")).with("command", json!(command))
            }
            (_, _, Some(name)) => Problem::new(Code::ScriptError, format!("{name}: {message}{}", hint(message))),
            _ => Problem::new(Code::ScriptError, format!("The script threw {message}")),
        }
    }
}

fn hint(message: &str) -> &'static str {
    let missing = message.strip_suffix(" is not defined").map(|name| name.trim_matches('\''));
    match missing {
        Some("document" | "window" | "location" | "localStorage" | "navigator" | "fetch" | "Intl") => {
            ". The script runs outside the page: use browser.evaluate({expression}) for that."
        }
        Some("require" | "process" | "page" | "chrome") => {
            ". Use browser.<command>(params); search lists the commands."
        }
        _ => "",
    }
}

/// The innermost frame in the script's own code, which the sandbox starts on line 2.
fn position(stack: &str, code: &str) -> Option<(usize, usize)> {
    let (_, frame) = stack.split_once("script.js:")?;
    let mut numbers = frame.split(|letter: char| !letter.is_ascii_digit()).map(str::parse::<usize>);
    let (line, column) = (numbers.next()?.ok()?.checked_sub(2)? + 1, numbers.next()?.ok()?);
    let lines = code.split('\n').count();
    // An unclosed bracket shows only after the last line.
    Some(if line > lines { (lines, code.rsplit('\n').next()?.chars().count() + 1) } else { (line, column) })
}

fn excerpt(code: &str, line: usize, column: usize) -> String {
    let text = code.split('\n').nth(line - 1).unwrap_or_default();
    text.chars().skip(column.saturating_sub(60)).take(140).collect::<String>().trim().to_owned()
}
