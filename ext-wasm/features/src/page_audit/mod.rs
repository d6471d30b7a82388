//! Audits of one page, as pure functions over the facts that its scripts collect.

pub mod accessibility;
pub mod rendering;
pub mod seo;
pub mod serp;
pub mod technologies;

use serde_json::Value;
use tabroost_base::json::Fields;

pub const UNSEEN_LOAD: &str = "The page's load is not among the captured requests: it came before the tab was attached, or over 1000 requests ago. Reload it.";

/// The content of the first meta tag of this name.
fn meta_tag<'a>(facts: &'a Value, name: &str) -> Option<&'a str> {
    facts.list("metas").iter().find(|pair| pair[0] == name)?[1].as_str().filter(|content| !content.is_empty())
}

/// The JSON-LD blocks that can be read, and what is wrong with each of the others.
pub fn structured_data(facts: &Value) -> (Vec<Value>, Vec<String>) {
    let (mut blocks, mut faults) = (Vec::new(), Vec::new());
    for (number, text) in (1..).zip(facts.list("jsonLd")) {
        match text.as_str().map(serde_json::from_str) {
            Some(Ok(block)) => blocks.push(block),
            Some(Err(error)) => faults.push(format!("JSON-LD block {number} is not JSON: {error}.")),
            None => faults.push(format!("JSON-LD block {number} is too large to read.")),
        }
    }
    faults.truncate(20);
    (blocks, faults)
}
