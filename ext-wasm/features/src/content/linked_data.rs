//! JSON-LD.

use serde_json::Value;

use super::read::gap;

const MOST_BYTES: usize = 1 << 20;

/// The items in a page's JSON-LD scripts, and a gap for each script that cannot be read.
pub fn parse(scripts: &[String]) -> (Vec<Value>, Vec<Value>) {
    let (mut items, mut gaps) = (Vec::new(), Vec::new());
    for (at, script) in scripts.iter().enumerate() {
        let parsed = match script.len() {
            ..=MOST_BYTES => serde_json::from_str(script).map_err(|error| format!("is not JSON: {error}")),
            _ => Err("is over 1 MiB".to_owned()),
        };
        match parsed {
            Ok(Value::Array(list)) => items.extend(list),
            Ok(item) => items.push(item),
            Err(fault) => gaps.push(gap("structured-data", format!("JSON-LD script {} {fault}.", at + 1))),
        }
    }
    (items, gaps)
}
