//! Pages as the collector would send them, for the tests of the snapshot engines.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_page::snapshot::lines::{Filter, flatten};
use tabroost_page::snapshot::{Flags, Item, Mirror, NodeId};

pub fn block(id: NodeId, children: Value) -> Value {
    json!([id, 1, Flags::BLOCK.0, children])
}

pub fn with_role(id: NodeId, role: &str, children: Value) -> Value {
    json!([id, 2, Flags::BLOCK.0, children, role, "", 0])
}

/// Its ref is its id.
pub fn button(id: NodeId, label: &str) -> Value {
    json!([id, 3, Flags::SPACED.0, [label], "button", "", id])
}

/// Element 1 is the root. Returns the refs that end.
pub fn patch(mirror: &mut Mirror, records: Vec<Value>, removed: &[NodeId]) -> Vec<NodeId> {
    let patch = json!({ "root": 1, "records": records, "removed": removed });
    mirror.apply(serde_json::from_value(patch).unwrap(), |ordinal| ordinal)
}

pub fn mirror_of(records: Vec<Value>) -> Mirror {
    let mut mirror = Mirror::new(1);
    patch(&mut mirror, records, &[]);
    mirror
}

/// A list whose row `n` is element `10 + 2n`, with its texts and then the Delete button `11 + 2n`.
pub fn rows(texts: &[&[&str]]) -> Vec<Value> {
    let ids = || (10..).step_by(2).take(texts.len());
    let row = |(id, texts): (NodeId, &&[&str])| {
        let children = texts.iter().map(|text| json!(text)).chain([json!(id + 1)]).collect();
        [with_role(id, "listitem", children), button(id + 1, "Delete")]
    };
    [block(1, ids().collect())].into_iter().chain(ids().zip(texts).flat_map(row)).collect()
}

pub fn page_of(mirror: &Mirror) -> Rc<Item> {
    Rc::new(Item { role: "page".into(), children: mirror.outline().to_vec(), ..Item::default() })
}

pub fn lines_of(page: &Item) -> Vec<String> {
    flatten(&page.children, &Filter::default()).iter().map(|line| "  ".repeat(line.depth) + &line.item.line()).collect()
}
