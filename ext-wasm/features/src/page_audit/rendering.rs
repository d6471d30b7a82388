//! What JavaScript changes about a page for a search engine.

use serde_json::{Value, json};
use tabroost_base::json::Fields;

use super::facts::VersionFacts;

fn version(facts: &VersionFacts) -> Value {
    let head = &facts.head;
    let elements = json!({
        "title": head.title, "metaDescription": head.meta_tag("description"), "canonical": head.canonical,
        "headings": head.headings[..head.headings.len().min(100)],
        "headingCount": head.heading_count, "linkCount": facts.link_count, "structuredData": head.structured_data().0,
        "contentLength": facts.size, "textLength": facts.text_length,
    });
    json!({ "size": facts.size, "seoElements": elements, "html": facts.html })
}

pub fn compare(raw_facts: &VersionFacts, rendered_facts: &VersionFacts) -> Value {
    let (raw, rendered) = (version(raw_facts), version(rendered_facts));
    let both = |key: &str| [&raw, &rendered].map(|one| one["seoElements"][key].clone());
    let apart = |key: &str| (raw["seoElements"].number(key) - rendered["seoElements"].number(key)).abs();
    let blocks = [&raw, &rendered].map(|one| one["seoElements"].list("structuredData").len().into());
    let points = [
        ("title", both("title"), true, "high", "the title"),
        ("metaDescription", both("metaDescription"), true, "high", "the description"),
        ("canonical", both("canonical"), true, "high", "the canonical address"),
        ("structuredData", blocks, true, "high", "the number of JSON-LD blocks"),
        ("headings", both("headingCount"), true, "medium", "the number of headings"),
        ("links", both("linkCount"), apart("linkCount") > 5.0, "medium", "the number of links"),
        (
            "contentSize",
            both("contentLength"),
            apart("contentLength") > 0.3 * raw.number("size"),
            "low",
            "the size of the HTML",
        ),
    ];
    let differing = points.into_iter().filter(|(_, [before, after], matters, ..)| *matters && before != after);
    let differences: Vec<_> = differing
        .map(|(element, [before, after], _, impact, what)| {
            let description = format!("Rendering changes {what}.");
            json!({ "element": element, "raw": before, "rendered": after, "impact": impact, "description": description })
        })
        .collect();
    let risk = differences.first().map_or("none", |worst| worst.text("impact"));
    let mut result = json!({
        "url": rendered_facts.head.url, "riskLevel": risk, "jsDependent": !differences.is_empty(), "differences": differences,
    });
    for (name, one, facts) in [("raw", raw, raw_facts), ("rendered", rendered, rendered_facts)] {
        result[name] = one;
        facts.head.structured_data().1.first().inspect(|fault| result["gaps"][name] = fault.as_str().into());
    }
    result
}
