use tabroost_act::inspector::Domain;
use tabroost_act::{inspector, locate};
use tabroost_cdp::dom;
use tabroost_features::devtools::confine::active_content;
use tabroost_protocol::commands::dom::{RemoveAttribute, RemoveNode, SetAttribute, SetOuterHtml};
use tabroost_protocol::locator::Target;

use super::prelude::*;

fn edited(cx: &TabCx, target: &Target, attribute: Option<&str>) -> Output {
    let mut result = json!({ "action": cx.spec.name, "selector": locate::as_selector(target) });
    attribute.inspect(|name| result["name"] = (*name).into());
    Output::json(result)
}

impl Handle for SetOuterHtml {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if let Some(what) = (!self.dangerous).then(|| active_content(&self.html)).flatten() {
            return Err(Problem::invalid("html", format!("holds {what}. Remove it, or set dangerous to true.")));
        }
        let edit = |node_id| dom::SetOuterHtml { node_id, outer_html: self.html };
        inspector::call_on(cx, &self.target, Domain::Dom, edit).await?;
        Ok(edited(cx, &self.target, None))
    }
}

impl Handle for SetAttribute {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if self.name.contains(|c: char| c.is_whitespace() || c.is_control() || "/>=".contains(c)) {
            return Err(Problem::invalid("name", "is no attribute name: it holds a space, /, > or =."));
        }
        let edit = |node_id| dom::SetAttributeValue { node_id, name: self.name.clone(), value: self.value.0 };
        inspector::call_on(cx, &self.target, Domain::Dom, edit).await?;
        Ok(edited(cx, &self.target, Some(&self.name)))
    }
}

impl Handle for RemoveAttribute {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let edit = |node_id| dom::RemoveAttribute { node_id, name: self.name.clone() };
        inspector::call_on(cx, &self.target, Domain::Dom, edit).await?;
        Ok(edited(cx, &self.target, Some(&self.name)))
    }
}

impl Handle for RemoveNode {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let edit = |node_id| dom::RemoveNode { node_id };
        inspector::call_on(cx, &self.target, Domain::Dom, edit).await?;
        Ok(edited(cx, &self.target, None))
    }
}
