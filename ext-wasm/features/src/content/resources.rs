//! A page's links, images and forms.

use std::collections::HashSet;

use serde_json::{Value, json};
use tabroost_base::text::shorten;

use super::{Node, Tree};

/// `page` is where a form without an action goes.
pub fn list(tree: &Tree, page: &str) -> Value {
    let mut seen = HashSet::new();
    let mut once = |item: &Value| seen.insert(item.to_string());
    let link = |node: Node| Some(json!({ "href": node.href()?, "text": shorten(&node.label(), 200) }));
    let image = |node: Node| Some(json!({ "src": node.source()?, "alt": node.attribute("alt") }));
    let links: Vec<_> = tree.nodes().filter_map(link).filter(&mut once).collect();
    let images: Vec<_> = tree.nodes().filter_map(image).filter(&mut once).collect();
    let forms: Vec<_> = tree.nodes().filter(|node| node.tag() == "form").map(|node| form(node, page)).collect();
    json!({ "links": links, "images": images, "forms": forms })
}

fn form(form: Node, page: &str) -> Value {
    let labels: Vec<_> = form.subtree().filter(|node| node.tag() == "label").collect();
    let field = |field: Node| {
        let names = |label: &&Node| label.attribute("for").map_or(label.contains(field), |id| id == field.get("id"));
        let label = labels.iter().find(names).map(|label| label.text());
        let kind = if field.tag() == "input" { field.attribute("type").unwrap_or("text") } else { field.tag() };
        json!({
            "name": field.attribute("name"),
            "type": kind,
            "label": label.as_deref().or(field.attribute("aria-label")).or(field.attribute("placeholder")),
            "required": field.attribute("required").is_some(),
        })
    };
    let fields = form.subtree().filter(|node| matches!(node.tag(), "input" | "select" | "textarea"));
    json!({
        "id": form.attribute("id"),
        "action": form.attribute("action").unwrap_or(page),
        "method": form.attribute("method").unwrap_or("get").to_lowercase(),
        "fields": fields.map(field).collect::<Vec<_>>(),
    })
}
