//! Joins axe-core's results for a page's documents.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_page::page_functions;
use tabroost_page::scripts::JsonText;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::commands::audits::{Impact, Standard};

const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AxeRun {
    version: String,
    /// The ids of rules.
    passed: Vec<String>,
    undecided: Vec<String>,
    pub violations: Vec<Violation>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct Violation {
    rule_id: String,
    impact: Option<String>,
    description: String,
    help_url: String,
    element_count: u64,
    /// The first few.
    pub elements: Vec<Violator>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct Violator {
    #[serde(skip_serializing)]
    pub ordinal: Option<u32>,
    selector: String,
    html_snippet: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
    /// Worked out here, from the ordinal.
    pub r#ref: Option<String>,
}

page_functions! {
    Isolated("axe");
    "isLoaded" => pub IsAxeLoaded {} -> bool;
    /// Null if the element is gone.
    "run" => pub RunAxe { scope: Option<NodeId>, tags: Vec<String> } -> JsonText<Option<AxeRun>>;
}

/// axe-core's tags for a standard and those below it.
pub fn tags(standard: Standard) -> &'static [&'static str] {
    const ALL: [&str; 5] = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    &ALL[..=ALL.iter().position(|tag| *tag == standard.as_str()).unwrap_or_default()]
}

/// One violation for each rule, the worst first.
pub fn report(runs: &[AxeRun], impact: Impact) -> Value {
    let mut violations: Vec<Violation> = Vec::new();
    for found in runs.iter().flat_map(|run| &run.violations) {
        match violations.iter_mut().find(|known| known.rule_id == found.rule_id) {
            Some(known) => {
                known.element_count += found.element_count;
                known.elements.extend_from_slice(&found.elements);
            }
            None => violations.push(found.clone()),
        }
    }
    let passed: BTreeSet<_> = runs.iter().flat_map(|run| &run.passed).collect();
    let undecided: BTreeSet<_> = runs.iter().flat_map(|run| &run.undecided).collect();
    let passes = passed.into_iter().filter(|rule| violations.iter().all(|one| one.rule_id != **rule)).count();
    let of_impact = |name: &str| violations.iter().filter(|one| one.impact.as_deref() == Some(name)).collect();
    let groups: [Vec<&Violation>; 4] =
        IMPACTS.map(|name| if impact == Impact::All || impact.as_str() == name { of_impact(name) } else { Vec::new() });
    let mut summary: Value = IMPACTS.into_iter().zip(groups.iter().map(Vec::len)).collect();
    let violations = groups.concat();
    summary["total_violations"] = violations.len().into();
    summary["elements"] = violations.iter().map(|one| one.element_count).sum::<u64>().into();
    (summary["passes"], summary["needs_review"]) = (passes.into(), json!(undecided));
    let engine = runs.first().map(|run| format!("axe-core {}", run.version));
    json!({ "engine": engine, "summary": summary, "violations": violations })
}
