use std::collections::HashMap;

use tabroost_act::locate;
use tabroost_cdp::accessibility::{AxNode, AxProperty, AxValue, GetFullAxTree};
use tabroost_page::scripts::TellSecrets;
use tabroost_protocol::commands::snapshot::GetAccessibilityTree;

use super::prelude::*;

impl Handle for GetAccessibilityTree {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        // The tree gives each text apart from its label.
        for document in cx.tab.open_documents() {
            cx.tab.ask(&document, TellSecrets {}).await.ok();
        }
        let (document, root) = match self.root {
            Some(selector) => {
                let element = locate::locate(cx, &locate::by_selector(selector)).await?;
                let root = element.backend_id().await?;
                (element.document, Some(root))
            }
            None => (cx.document().await?, None),
        };
        let call = GetFullAxTree { frame_id: Some(document.frame.clone()) };
        let nodes = cx.tab.send(document.session(), call).await?.nodes;
        let start = nodes.iter().find(|node| root.is_none() || node.backend_dom_node_id == root);
        let hidden =
            || Problem::new(Code::NotFound, "That element is not in the accessibility tree. Name one around it.");
        let mut reader =
            TreeReader { nodes: nodes.iter().map(|node| (node.node_id.as_str(), node)).collect(), count: 0 };
        let tree = reader.read(start.ok_or_else(hidden)?, self.depth);
        Ok(Output::json(json!({ "tree": tree, "nodeCount": reader.count })))
    }
}

fn value_of(field: &Option<AxValue>) -> &Value {
    field.as_ref().and_then(|field| field.value.as_ref()).unwrap_or(&Value::Null)
}

struct TreeReader<'a> {
    nodes: HashMap<&'a str, &'a AxNode>,
    count: usize,
}

impl TreeReader<'_> {
    fn read(&mut self, node: &AxNode, depth: usize) -> Value {
        self.count += 1;
        let name = value_of(&node.name).as_str().unwrap_or_default();
        let mut entry = json!({ "nodeId": node.node_id, "role": value_of(&node.role), "name": name });
        for (key, field) in [("value", &node.value), ("description", &node.description)] {
            if field.is_some() {
                entry[key] = value_of(field).clone();
            }
        }
        let is_state = |property: &&AxProperty| {
            ["disabled", "required", "checked", "expanded", "selected", "focused"].contains(&property.name.as_str())
        };
        for property in node.properties.iter().flatten().filter(is_state) {
            let value = property.value.value.as_ref().unwrap_or(&Value::Null);
            entry["properties"][&property.name] =
                value.as_str().and_then(|text| text.parse::<bool>().ok()).map_or_else(|| value.clone(), Value::from);
        }
        entry["children"] = if depth > 0 { self.children(node, depth - 1) } else { Vec::new() }.into();
        entry
    }

    fn children(&mut self, node: &AxNode, depth: usize) -> Vec<Value> {
        let children: Vec<_> =
            node.child_ids.iter().flatten().filter_map(|id| self.nodes.get(id.as_str()).copied()).collect();
        let read = |child: &AxNode| match (child.ignored, value_of(&child.role).as_str()) {
            (_, Some("InlineTextBox")) => Vec::new(),
            (true, _) => self.children(child, depth),
            _ => vec![self.read(child, depth)],
        };
        children.into_iter().flat_map(read).collect()
    }
}
