//! Joins axe-core's results for a page's documents.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_protocol::commands::audits::{Impact, Standard};

const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];

/// axe-core's tags for a standard and those below it.
pub fn tags(standard: Standard) -> &'static [&'static str] {
    const ALL: [&str; 5] = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    &ALL[..=ALL.iter().position(|tag| *tag == standard.as_str()).unwrap_or_default()]
}

/// One violation for each rule, the worst first. `runs` are those of `page/axe`.
pub fn report(runs: &[Value], impact: Impact) -> Value {
    let mut violations: Vec<Value> = Vec::new();
    for found in runs.iter().flat_map(|run| run.list("violations")) {
        match violations.iter_mut().find(|known| known["rule_id"] == found["rule_id"]) {
            Some(known) => {
                known["element_count"] =
                    ((known.number("element_count") + found.number("element_count")) as u64).into();
                known["elements"] = [known.list("elements"), found.list("elements")].concat().into();
            }
            None => violations.push(found.clone()),
        }
    }
    let rules = |key| runs.iter().flat_map(|run| run.list(key)).filter_map(Value::as_str).collect::<BTreeSet<_>>();
    let passes =
        rules("passed").into_iter().filter(|rule| violations.iter().all(|one| one["rule_id"] != *rule)).count();
    let of_impact = |name: &str| violations.iter().filter(|one| one["impact"] == name).cloned().collect();
    let groups: [Vec<Value>; 4] =
        IMPACTS.map(|name| if impact == Impact::All || impact.as_str() == name { of_impact(name) } else { Vec::new() });
    let mut summary: Value = IMPACTS.into_iter().zip(groups.iter().map(Vec::len)).collect();
    let violations = groups.concat();
    summary["total_violations"] = violations.len().into();
    summary["elements"] = violations.iter().map(|one| one.number("element_count") as u64).sum::<u64>().into();
    (summary["passes"], summary["needs_review"]) = (passes.into(), rules("undecided").into_iter().collect());
    let engine = runs.first().map(|run| format!("axe-core {}", run.text("version")));
    json!({ "engine": engine, "summary": summary, "violations": violations })
}
