use tabroost_act::{inspector, locate};
use tabroost_features::devtools::confine::active_content;
use tabroost_protocol::commands::dom::{RemoveAttribute, RemoveNode, SetAttribute, SetOuterHtml};
use tabroost_protocol::locator::Target;

use super::prelude::*;

async fn edit(cx: &TabCx, target: &Target, method: &str, params: Value) -> Result<Output> {
    let mut result = json!({ "action": cx.spec.name, "selector": locate::as_selector(target) });
    params.get("name").inspect(|name| result["name"] = (*name).clone());
    inspector::call_on(cx, target, method, params).await?;
    Ok(Output::json(result))
}

impl Handle for SetOuterHtml {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if let Some(what) = (!self.dangerous).then(|| active_content(&self.html)).flatten() {
            return Err(Problem::invalid("html", format!("holds {what}. Remove it, or set dangerous to true.")));
        }
        edit(cx, &self.target, "DOM.setOuterHTML", json!({ "outerHTML": self.html })).await
    }
}

impl Handle for SetAttribute {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if self.name.contains(|c: char| c.is_whitespace() || c.is_control() || "/>=".contains(c)) {
            return Err(Problem::invalid("name", "is no attribute name: it holds a space, /, > or =."));
        }
        edit(cx, &self.target, "DOM.setAttributeValue", json!({ "name": self.name, "value": self.value.0 })).await
    }
}

impl Handle for RemoveAttribute {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        edit(cx, &self.target, "DOM.removeAttribute", json!({ "name": self.name })).await
    }
}

impl Handle for RemoveNode {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        edit(cx, &self.target, "DOM.removeNode", json!({})).await
    }
}
