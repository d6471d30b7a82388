//! The one place that reads Chrome's error text.

use serde_json::Value;
use tabroost_protocol::{Code, Problem};

const DOCUMENT_GONE: &str = "documentGone";
const ALREADY_ATTACHED: &str = "alreadyAttached";
const FOREIGN_FRAME: &str = "foreignFrame";
const UNANSWERED: &str = "unanswered";

/// When the debugger was found to be gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    BeforeCall,
    DuringCall,
}

pub fn classify(text: &str) -> Problem {
    // Errors of the protocol itself arrive as JSON.
    let parsed = serde_json::from_str::<Value>(text).ok();
    let text = parsed.as_ref().and_then(|error| error["message"].as_str()).unwrap_or(text);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let problem =
        |code, next_step: &str| Problem::new(code, format!("Chrome says: {}. {next_step}", text.trim_end_matches('.')));

    if says(&["No tab with", "No target with"]) {
        tab_closed()
    } else if says(&["Target crashed"]) {
        tab_crashed()
    } else if says(&[
        "Cannot find context",
        "uniqueContextId not found",
        "context was destroyed",
        "navigated or closed",
        "Session with given id not found",
        "Promise was collected",
        "Could not find object with given id",
        "No frame for given id",
        "Frame with the given id was not found",
        "Not attached to an active page",
    ]) {
        document_gone()
    } else if says(&["Another debugger is already attached"]) {
        problem(Code::PermissionDenied, "Stop the other tool, or use another tab.").with(ALREADY_ATTACHED, true)
    } else if says(&["is not attached"]) {
        detached().with(UNANSWERED, false)
    } else if says(&["Detached while handling"]) {
        detached().with(UNANSWERED, true)
    } else if says(&["URL of different extension"]) {
        let cause = "Another extension shows its own page in this tab, or a frame that could not be set aside, and \
                     Chrome lets no debugger in meanwhile. Ask the person to turn that extension off for this site, and \
                     to leave tabroost's site access \"On all sites\".";
        Problem::new(Code::RestrictedPage, cause).with(FOREIGN_FRAME, true)
    } else if says(&["policy"]) {
        problem(Code::PolicyDenied, "The browser's administrator forbids this; trying again will not help.")
    } else if says(&["Cannot access", "Cannot attach", "cannot be scripted"]) {
        problem(
            Code::RestrictedPage,
            "Extensions cannot control this page. Use an http(s) page, with browser_navigate.",
        )
    } else if says(&["wasn't found", "Not allowed", "is not available"]) {
        problem(Code::Unsupported, "This browser does not offer that to an extension.")
    } else if says(&["Invalid parameters", "invalid URL", "Invalid url"]) {
        problem(Code::InvalidParam, "Check the arguments.")
    } else {
        problem(Code::Unknown, "Take a snapshot to see the state of the page.")
    }
}

pub fn tab_closed() -> Problem {
    Problem::new(
        Code::TargetClosed,
        "The tab is closed. Choose another with list_tabs and connect_tab, or call browser_navigate.",
    )
}

pub fn tab_crashed() -> Problem {
    Problem::new(Code::TargetCrashed, "The page crashed. Call browser_reload or browser_navigate.")
}

pub fn document_gone() -> Problem {
    Problem::new(Code::Disconnected, "The page navigated during the call. Take a snapshot of the new one.")
        .with(DOCUMENT_GONE, true)
}

pub fn is_document_gone(problem: &Problem) -> bool {
    problem.detail(DOCUMENT_GONE).is_some()
}

pub fn is_already_attached(problem: &Problem) -> bool {
    problem.detail(ALREADY_ATTACHED).is_some()
}

pub fn is_foreign_frame(problem: &Problem) -> bool {
    problem.detail(FOREIGN_FRAME).is_some()
}

pub(super) fn detached() -> Problem {
    Problem::new(Code::Disconnected, "The debugger was detached from the tab. Call again, or use connect_tab.")
}

pub(super) fn cut_of(problem: &Problem) -> Option<Cut> {
    match problem.detail(UNANSWERED) {
        Some(unanswered) if unanswered == true => Some(Cut::DuringCall),
        Some(_) => Some(Cut::BeforeCall),
        None => is_foreign_frame(problem).then_some(Cut::BeforeCall),
    }
}
