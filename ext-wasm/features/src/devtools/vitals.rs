//! Web Vitals, from a page's performance entries and from the Chrome UX Report.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_page::page_functions;

use super::rounded;

/// Each metric's name here and in CrUX, the value up to which it is good, and that above which it is poor.
const METRICS: [(&str, &str, f64, f64); 5] = [
    ("lcp", "largest_contentful_paint", 2500.0, 4000.0),
    ("cls", "cumulative_layout_shift", 0.1, 0.25),
    ("inp", "interaction_to_next_paint", 200.0, 500.0),
    ("ttfb", "experimental_time_to_first_byte", 800.0, 1800.0),
    ("fcp", "first_contentful_paint", 1800.0, 3000.0),
];

/// A page's performance entries, in milliseconds since it began to load.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct PerformanceFacts {
    /// The page had loaded before they were watched for.
    pub is_late: bool,
    /// When each layout shift was, and its score.
    shifts: Vec<(f64, f64)>,
    /// Each event's interaction, and how long it took.
    events: Vec<(u64, f64)>,
    interactions: Option<usize>,
    hidden_at: Option<f64>,
    lcp: Option<f64>,
    fcp: Option<f64>,
    fid: Option<f64>,
    pub timing: Value,
}

page_functions! {
    Collector;
    "vitals" => pub ReadVitals {} -> PerformanceFacts;
}

/// The worst burst of `(milliseconds, score)`, given in order: shifts under a second apart, within five seconds.
pub fn cls(shifts: &[(f64, f64)]) -> f64 {
    let (mut worst, mut sum, mut first, mut last) = (0.0_f64, 0.0, f64::MIN, f64::MIN);
    for &(at, score) in shifts {
        if at - last >= 1000.0 || at - first >= 5000.0 {
            (sum, first) = (0.0, at);
        }
        (sum, last) = (sum + score, at);
        worst = worst.max(sum);
    }
    worst
}

/// The slowest interaction, passing over one for every fifty. `events` are `(interaction id, milliseconds)`.
pub fn inp(events: &[(u64, f64)], interactions: usize) -> Option<f64> {
    let mut longest = BTreeMap::new();
    for &(id, ms) in events {
        longest.entry(id).and_modify(|known: &mut f64| *known = known.max(ms)).or_insert(ms);
    }
    let mut durations: Vec<f64> = longest.into_values().collect();
    durations.sort_by(|a, b| b.total_cmp(a));
    durations.get(interactions.max(durations.len()) / 50).or(durations.last()).copied()
}

/// The vitals, and why any is missing.
pub fn of_page(facts: &PerformanceFacts) -> (Value, Value) {
    let unpainted = "The page has painted no content, or it loaded while its tab was hidden. Reload it to measure.";
    let untouched = "Nobody has clicked or typed in this document.";
    // A hidden page paints when it is shown, which says nothing of its speed.
    let painted = |at: Option<f64>| at.filter(|at| facts.hidden_at.is_none_or(|hidden| *at < hidden));
    let measured = [
        ("lcp", painted(facts.lcp), 1, unpainted),
        ("cls", painted(facts.fcp).map(|_| cls(&facts.shifts)), 4, unpainted),
        ("inp", inp(&facts.events, facts.interactions.unwrap_or_default()), 1, untouched),
        ("fid", facts.fid, 1, untouched),
        ("fcp", painted(facts.fcp), 1, unpainted),
    ];
    let vitals =
        measured.iter().map(|(name, value, decimals, _)| (*name, value.map(|value| rounded(value, *decimals))));
    let gaps = measured.iter().filter(|(_, value, ..)| value.is_none()).map(|(name, .., why)| (*name, *why));
    (vitals.collect(), gaps.collect())
}

/// CrUX gives the numbers of CLS as strings.
fn figure(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

/// A CrUX `record`, as `{collectionPeriod, metrics}`.
pub fn of_crux(record: &Value) -> Value {
    let date = |key: &str| {
        let [year, month, day] = ["year", "month", "day"].map(|part| record["collectionPeriod"][key][part].as_u64());
        Some(format!("{:04}-{:02}-{:02}", year?, month?, day?))
    };
    let bin = |bin: &Value| -> Value {
        ["start", "end", "density"].into_iter().filter_map(|key| Some((key, rounded(figure(&bin[key])?, 4)))).collect()
    };
    let metric = |(name, long, good, poor): (&'static str, &str, f64, f64)| {
        let metric = &record["metrics"][long];
        let p75 = figure(&metric["percentiles"]["p75"])?;
        let assessment = if p75 <= good {
            "good"
        } else if p75 <= poor {
            "needs-improvement"
        } else {
            "poor"
        };
        let histogram: Value = metric.list("histogram").iter().map(bin).collect();
        Some((name, json!({ "p75": rounded(p75, 4), "assessment": assessment, "histogram": histogram })))
    };
    let metrics: Value = METRICS.into_iter().filter_map(metric).collect();
    json!({ "collectionPeriod": { "firstDate": date("firstDate"), "lastDate": date("lastDate") }, "metrics": metrics })
}
