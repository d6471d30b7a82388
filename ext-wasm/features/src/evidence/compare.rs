//! Lays two pages' evidence side by side. It judges neither.

use serde_json::{Value, json};
use tabroost_base::json::Fields;

use super::{Evidence, Gap};

/// Each with the JSON pointer to its value in the evidence.
const DIMENSIONS: [(&str, &str); 11] = [
    ("framework", "/capture/framework"),
    ("performance", "/performance"),
    ("security", "/security"),
    ("seo", "/meta"),
    ("accessibility", "/accessibility"),
    ("error-surface", "/capture/console"),
    ("third-party-load", "/capture/network"),
    ("architecture", "/capture/framework"),
    ("content-delivery", "/security"),
    ("mobile-readiness", "/mobileReadiness"),
    ("data-structure", "/meta/_structuredData"),
];

const METRICS: [(&str, &str); 11] = [
    ("LCP", "/performance/webVitals/lcp"),
    ("CLS", "/performance/webVitals/cls"),
    ("FID", "/performance/webVitals/fid"),
    ("domContentLoaded", "/performance/timing/domContentLoaded"),
    ("loadTime", "/performance/timing/load"),
    ("TTFB", "/performance/timing/firstByte"),
    ("taskDuration", "/performance/chrome/taskDuration"),
    ("scriptDuration", "/performance/chrome/scriptDuration"),
    ("jsHeapUsedSize", "/performance/chrome/jsHeapUsedSize"),
    ("networkRequests", "/capture/network/total"),
    ("domNodeCount", "/capture/dom/nodeCount"),
];

fn side(site: &Evidence, dimension: &str, pointer: &str) -> Value {
    let value = site.fields.pointer(pointer).filter(|value| !value.is_null());
    let mut gap = site.gaps.iter().find(|gap| gap.dimension == dimension).cloned();
    if value.is_some_and(|value| value["hasViewportMeta"] == false) {
        gap.get_or_insert(Gap::absent(dimension, "The page has no viewport tag.", false));
    }
    let kind = match (value, &gap) {
        (None, _) => "absent",
        (_, Some(_)) => "degraded",
        _ => "present",
    };
    let mut side = json!({ "type": kind, "dimension": dimension });
    value.inspect(|value| side["value"] = value.as_array().map_or_else(|| (*value).clone(), |list| list.len().into()));
    gap.inspect(|gap| side["gap"] = json!(gap));
    side
}

pub fn scaffold(a: &Evidence, b: &Evidence) -> Value {
    let dimensions = DIMENSIONS.map(|(name, pointer)| {
        let sides = [a, b].map(|site| side(site, name, pointer));
        let comparable = sides.iter().all(|side| side.text("type") == "present");
        json!({ "name": name, "siteA": sides[0], "siteB": sides[1], "comparable": comparable })
    });
    let metrics = METRICS.map(
        |(name, pointer)| json!({ "name": name, "siteA": a.fields.pointer(pointer), "siteB": b.fields.pointer(pointer) }),
    );
    let [in_a, in_b] = [a, b].map(|site| {
        let fields = site.fields["capture"].as_object().into_iter().flatten();
        fields.filter(|(_, value)| !value.is_null()).map(|(key, _)| key).collect::<Vec<_>>()
    });
    let (shared, only_in_a): (Vec<&String>, Vec<&String>) = in_a.iter().partition(|key| in_b.contains(key));
    let only_in_b: Vec<_> = in_b.iter().filter(|key| !in_a.contains(key)).collect();
    json!({
        "dimensions": dimensions, "sharedFields": shared,
        "missingFields": { "siteA": only_in_b, "siteB": only_in_a }, "metrics": metrics,
    })
}
