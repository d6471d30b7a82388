//! Tells what a page is built with, from signals that a collector in the page reports.

mod clue;
mod rules;
mod survey;

use std::collections::BTreeMap;

pub use clue::{Clue, Signals};
pub use rules::{RULES, Rule};
use serde::Serialize;
use serde_json::{Value, json};
pub use survey::Survey;
use tabroost_protocol::script::namespaces::{NAMESPACES, Namespace};

pub struct Detection {
    pub rule: &'static Rule,
    pub version: Option<String>,
    pub sure: bool,
    /// The clues that held. A parent that shows only through its meta-framework has that one's.
    pub clues: Vec<Clue>,
}

/// The clues that only the page can answer.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Probes {
    class: Vec<&'static str>,
    dom: Vec<&'static str>,
    global: Vec<&'static str>,
    property: Vec<&'static str>,
}

/// What the collector has to look for, by kind of clue.
pub(crate) fn probes(others: &[Clue]) -> Probes {
    let mut probes = Probes::default();
    for clue in RULES.iter().flat_map(|rule| rule.sure.iter().chain(rule.likely)).chain(others) {
        match *clue {
            Clue::Class(what) => probes.class.push(what),
            Clue::Dom(what) => probes.dom.push(what),
            Clue::Global(what) => probes.global.push(what),
            Clue::Property(what) => probes.property.push(what),
            _ => {}
        }
    }
    probes
}

/// In the order of the rules.
pub fn detect(signals: &Signals) -> Vec<Detection> {
    let mut found: Vec<Detection> = Vec::new();
    for rule in RULES {
        let holding = |clues: &[Clue]| clues.iter().copied().filter(|clue| clue.find(signals).is_some()).collect();
        let (sure, likely): (Vec<_>, Vec<_>) = (holding(rule.sure), holding(rule.likely));
        let version = sure.iter().find_map(|clue| clue.version(signals)).map(str::to_owned);
        if !sure.is_empty() || !likely.is_empty() {
            found.push(Detection { rule, version, sure: !sure.is_empty(), clues: [sure, likely].concat() });
        } else if let Some(child) = found.iter().find(|child| child.rule.parent == Some(rule.name)) {
            found.push(Detection { rule, version, sure: child.sure, clues: child.clues.clone() });
        }
    }
    found
}

/// The namespaces of `smart` that exist on such a page.
pub fn namespaces(found: &[Detection]) -> impl Iterator<Item = &'static Namespace> {
    NAMESPACES.iter().filter(|namespace| found.iter().any(|one| namespace.frameworks.contains(&one.rule.name)))
}

/// The quoted version that is nearest to `anchor` in a bundle's source.
pub fn version_beside<'a>(anchor: &str, source: &'a str) -> Option<&'a str> {
    const REACH: usize = 600;
    source.match_indices(anchor).find_map(|(at, _)| {
        let start = source.floor_char_boundary(at.saturating_sub(REACH));
        let near = &source[start..source.floor_char_boundary(at + REACH)];
        let quoted = near.match_indices(['"', '\'', '`']).filter_map(|(offset, quote)| {
            let (text, _) = near[offset + 1..].split_once(quote)?;
            (clue::is_version(text) && text.matches('.').count() >= 2).then_some((at.abs_diff(start + offset), text))
        });
        quoted.min().map(|(_, version)| version)
    })
}

/// The result of `detect_framework`.
pub fn report(found: &[Detection], signals: &Signals) -> Value {
    let Some(primary) = found.first() else {
        return json!({
            "framework": "Unknown", "confidence": "low", "signals": [], "detections": [], "subFrameworks": [],
            "namespaces": [],
        });
    };
    let name = primary.rule.name;
    let versions = found.iter().filter_map(|one| Some((one.rule.name, json!({ "version": one.version.as_ref()? }))));
    json!({
        "framework": primary.rule.parent.unwrap_or(name),
        "subtype": primary.rule.parent.map(|_| name),
        "confidence": primary.confidence(),
        "signals": primary.clues.iter().map(|clue| clue.parts()).map(|(kind, what)| format!("{kind} {what}")).collect::<Value>(),
        "version": primary.version,
        "ssrMode": ssr_mode(name, signals),
        "detections": found.iter().map(Detection::to_json).collect::<Value>(),
        "primary": primary.to_json(),
        "subFrameworks": found[1..].iter().map(Detection::to_json).collect::<Value>(),
        "namespaces": namespaces(found).map(|namespace| namespace.name).collect::<Value>(),
        "frameworkData": versions.collect::<BTreeMap<_, _>>(),
    })
}

pub fn ssr_mode(framework: &str, signals: &Signals) -> Option<&'static str> {
    let has = |global| signals.globals.contains_key(global);
    (framework == "Next.js").then(|| match (has("__NEXT_DATA__"), has("__next_f")) {
        (true, _) => "hybrid",
        (_, true) => "app-router",
        _ => "static",
    })
}

impl Detection {
    fn confidence(&self) -> &'static str {
        if self.sure { "high" } else { "medium" }
    }

    fn to_json(&self) -> Value {
        let method = self.clues.first().map(|clue| clue.parts().0);
        json!({ "name": self.rule.name, "version": self.version, "confidence": self.confidence(), "method": method })
    }
}
