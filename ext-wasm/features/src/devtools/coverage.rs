//! How much of a stylesheet or a script was used. Offsets count UTF-16 units, as Chrome's do.

use serde_json::{Value, json};
use tabroost_base::json::Fields;

use super::rounded;

/// `(start, end, is used)`.
pub type Range = (u64, u64, bool);

/// Ranges nest, and the innermost one decides. Of two equal ones, the later is the inner.
pub fn used_length(mut ranges: Vec<Range>) -> u64 {
    ranges.sort_by_key(|(start, end, _)| (*start, std::cmp::Reverse(*end)));
    let (mut used, mut at, mut open) = (0, 0, Vec::<Range>::new());
    for next in ranges.into_iter().chain([(u64::MAX, u64::MAX, false)]) {
        while let Some(&(_, end, is_used)) = open.last() {
            let until = end.min(next.0).max(at);
            used += if is_used { until - at } else { 0 };
            at = until;
            if end > next.0 {
                break;
            }
            open.pop();
        }
        at = at.max(next.0);
        open.push(next);
    }
    used
}

/// The style rules in a stylesheet, at any depth.
pub fn count_rules(css: &str) -> usize {
    let (mut count, mut prelude, mut in_keyframes) = (0, String::new(), Vec::new());
    let mut chars = css.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '/' if chars.next_if_eq(&'*').is_some() => {
                while chars.next().is_some_and(|c| c != '*' || chars.next_if_eq(&'/').is_none()) {}
            }
            '"' | '\'' => {
                while let Some(inner) = chars.next().filter(|inner| *inner != c && *inner != '\n') {
                    chars.next_if(|_| inner == '\\');
                }
            }
            '{' => {
                let start = prelude.split_whitespace().next().unwrap_or_default();
                count += usize::from(!start.starts_with('@') && in_keyframes.last() != Some(&true));
                in_keyframes.push(start.starts_with('@') && start.ends_with("keyframes"));
                prelude.clear();
            }
            '}' | ';' => {
                in_keyframes.truncate(in_keyframes.len().saturating_sub(usize::from(c == '}')));
                prelude.clear();
            }
            _ => prelude.push(c),
        }
    }
    count
}

fn percent(used: f64, total: f64) -> Value {
    if total > 0.0 { rounded(100.0 * used / total, 1) } else { Value::Null }
}

pub fn with_figures(mut row: Value, total: u64, used: u64) -> Value {
    (row["totalBytes"], row["usedBytes"]) = (total.into(), used.into());
    row["coveragePercent"] = percent(used as f64, total as f64);
    row
}

/// `count` is the name under which the rows are counted.
pub fn summary(rows: &[Value], count: &str) -> Value {
    let [total, used] = ["totalBytes", "usedBytes"].map(|key| rows.iter().map(|row| row.number(key)).sum::<f64>());
    json!({ count: rows.len(), "totalBytes": total as u64, "usedBytes": used as u64, "overallCoveragePercent": percent(used, total) })
}
