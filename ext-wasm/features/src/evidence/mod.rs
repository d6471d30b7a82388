//! Evidence about a page, with what is missing from it, and the findings that rest on it.

pub mod compare;
pub mod ledger;
pub mod page;
pub mod report;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_protocol::commands::evidence::{AddFinding, Confidence};
use tabroost_protocol::{Problem, Result};

use crate::page_audit::facts::MetaFacts;

/// Each read's field, the dimensions that rest on it, and whether its failure lowers confidence.
pub const READS: [(&str, &[&str], bool); 7] = [
    ("capture", &["framework", "error-surface", "third-party-load", "architecture"], true),
    ("performance", &["performance"], true),
    ("security", &["security", "content-delivery"], true),
    ("fonts", &["fonts"], false),
    ("meta", &["seo", "data-structure"], true),
    ("accessibility", &["accessibility"], false),
    ("mobileReadiness", &["mobile-readiness"], false),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Impact {
    MethodFailed,
    DataAbsent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gap {
    pub dimension: String,
    pub reason: String,
    pub impact: Impact,
    pub reduces_confidence: bool,
}

impl Gap {
    pub fn absent(dimension: &str, reason: impl Into<String>, reduces_confidence: bool) -> Self {
        Self { dimension: dimension.to_owned(), reason: reason.into(), impact: Impact::DataAbsent, reduces_confidence }
    }
}

/// What one read gave, and what it could not.
pub type Part = (Value, Vec<Gap>);

pub struct Evidence {
    pub fields: Value,
    pub gaps: Vec<Gap>,
}

impl Evidence {
    /// `parts` are in the order of [`READS`].
    pub fn of(url: &str, parts: impl IntoIterator<Item = Result<Part>>) -> Self {
        let (mut fields, mut gaps) = (json!({ "url": url }), Vec::new());
        for ((name, dimensions, reduces), part) in READS.into_iter().zip(parts) {
            let (value, missing) = part.unwrap_or_else(|problem| {
                let failed = |dimension: &&str| Gap {
                    impact: Impact::MethodFailed,
                    ..Gap::absent(dimension, problem.message.as_str(), reduces)
                };
                (Value::Null, dimensions.iter().map(failed).collect())
            });
            fields[name] = value;
            gaps.extend(missing);
        }
        fields["gaps"] = json!(gaps);
        Self { fields, gaps }
    }
}

/// The `meta` read, from the facts of `page/audit`.
pub fn meta(MetaFacts { head, nav }: MetaFacts) -> Part {
    let mut meta = Map::new();
    for (name, content) in &head.metas {
        meta.entry(name).or_insert_with(|| content.as_str().into());
    }
    let (mut meta, (blocks, faults)) = (Value::from(meta), head.structured_data());
    meta["_title"] = head.title.into();
    meta["_canonical"] = head.canonical.into();
    meta["_structuredData"] = blocks.into();
    meta["_headings"] = json!(head.headings[..head.headings.len().min(30)]);
    meta["_headingCount"] = head.heading_count.into();
    meta["_nav"] = nav;
    (meta, faults.into_iter().map(|fault| Gap::absent("data-structure", fault, false)).collect())
}

/// The finding as it is kept: one step less sure if a gap that matters lies in its dimension.
pub fn finding(given: &AddFinding, gaps: &[Gap]) -> Result<Value> {
    let texts = [("claim", &given.claim), ("sourceUrl", &given.source_url), ("method", &given.method)];
    let mut texts = texts.into_iter().chain(given.evidence.iter().map(|text| ("evidence", text)));
    if let Some((field, _)) = texts.find(|(_, text)| text.trim().is_empty()) {
        return Err(Problem::invalid(field, "holds an empty text. Fill it in."));
    }
    if given.evidence.iter().map(String::len).sum::<usize>() > 50_000 {
        return Err(Problem::invalid("evidence", "is over 50,000 bytes. Quote only what shows the claim."));
    }
    let mut finding = json!({
        "claim": given.claim, "evidence": given.evidence, "sourceUrl": given.source_url,
        "confidence": given.confidence.as_str(), "method": given.method,
    });
    let Some(dimension) = &given.dimension else { return Ok(finding) };
    finding["dimension"] = dimension.as_str().into();
    let lower = match given.confidence {
        Confidence::High => Confidence::Medium,
        Confidence::Medium => Confidence::Low,
        Confidence::Low => return Ok(finding),
    };
    if let Some(gap) = gaps.iter().find(|gap| gap.reduces_confidence && gap.dimension.eq_ignore_ascii_case(dimension)) {
        finding["confidence"] = lower.as_str().into();
        finding["confidenceCapped"] = true.into();
        finding["cappedBy"] = gap.dimension.as_str().into();
    }
    Ok(finding)
}
