use std::collections::HashMap;

use tabroost_act::locate;
use tabroost_protocol::commands::snapshot::GetAccessibilityTree;

use super::prelude::*;

impl Handle for GetAccessibilityTree {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        // The tree gives each text apart from its label.
        for document in cx.tab.open_documents() {
            cx.tab.ask::<()>(&document, "tellSecrets", json!([])).await.ok();
        }
        let (document, root) = match self.root {
            Some(selector) => {
                let element = locate::locate(cx, &locate::by_selector(selector)).await?;
                let root = element.backend_id().await?;
                (element.document, Some(root))
            }
            None => (cx.document().await?, None),
        };
        let session = document.session();
        let tree =
            cx.tab.answer(session.send("Accessibility.getFullAXTree", json!({ "frameId": document.frame }))).await?;
        let nodes = tree.list("nodes");
        let start = nodes.iter().find(|node| root.as_ref().is_none_or(|root| node["backendDOMNodeId"] == *root));
        let hidden =
            || Problem::new(Code::NotFound, "That element is not in the accessibility tree. Name one around it.");
        let mut reader = TreeReader { nodes: nodes.iter().map(|node| (node.text("nodeId"), node)).collect(), count: 0 };
        let tree = reader.read(start.ok_or_else(hidden)?, self.depth);
        Ok(Output::json(json!({ "tree": tree, "nodeCount": reader.count })))
    }
}

struct TreeReader<'a> {
    nodes: HashMap<&'a str, &'a Value>,
    count: usize,
}

impl TreeReader<'_> {
    fn read(&mut self, node: &Value, depth: usize) -> Value {
        self.count += 1;
        let mut entry =
            json!({ "nodeId": node["nodeId"], "role": node["role"]["value"], "name": node["name"].text("value") });
        for key in ["value", "description"].into_iter().filter(|key| node.get(key).is_some()) {
            entry[key] = node[key]["value"].clone();
        }
        let is_state = |property: &&Value| {
            ["disabled", "required", "checked", "expanded", "selected", "focused"].contains(&property.text("name"))
        };
        for property in node.list("properties").iter().filter(is_state) {
            let value = &property["value"]["value"];
            entry["properties"][property.text("name")] =
                value.as_str().and_then(|text| text.parse::<bool>().ok()).map_or_else(|| value.clone(), Value::from);
        }
        entry["children"] = if depth > 0 { self.children(node, depth - 1) } else { Vec::new() }.into();
        entry
    }

    fn children(&mut self, node: &Value, depth: usize) -> Vec<Value> {
        let children: Vec<_> =
            node.list("childIds").iter().filter_map(|id| self.nodes.get(id.as_str()?).copied()).collect();
        let read = |child: &Value| match (child["ignored"] == true, child["role"].text("value")) {
            (_, "InlineTextBox") => Vec::new(),
            (true, _) => self.children(child, depth),
            _ => vec![self.read(child, depth)],
        };
        children.into_iter().flat_map(read).collect()
    }
}
