//! A page's regions: landmarks, and what its markup names as components.

use serde_json::{Value, json};
use tabroost_base::text::shorten;

use super::Node;

const LANDMARKS: [&str; 9] =
    ["banner", "navigation", "main", "complementary", "contentinfo", "region", "search", "form", "dialog"];
const DATA: [&str; 5] = ["data-component", "data-testid", "data-section", "data-block", "data-module"];

pub struct Section<'a> {
    pub node: Node<'a>,
    /// How many regions are around it.
    pub depth: usize,
    role: &'a str,
    source: &'static str,
}

/// Its role, and how that is known.
fn classify<'a>(node: Node<'a>) -> Option<(&'a str, &'static str)> {
    let is_inner =
        || node.ancestors().any(|outer| matches!(outer.tag(), "main" | "article" | "section" | "aside" | "nav"));
    let by_tag = match node.tag() {
        "" | "html" | "body" => return None,
        "header" if !is_inner() => Some("banner"),
        "footer" if !is_inner() => Some("contentinfo"),
        "nav" => Some("navigation"),
        "aside" => Some("complementary"),
        "section" => Some("region"),
        tag @ ("main" | "article" | "form" | "search" | "dialog" | "header" | "footer") => Some(tag),
        _ => None,
    };
    let is_component = |class: &str| {
        let is_pascal =
            class.starts_with(|c: char| c.is_ascii_uppercase()) && class.contains(|c: char| c.is_ascii_lowercase());
        is_pascal || class.split_once("__").is_some_and(|(block, part)| !block.is_empty() && !part.is_empty())
    };
    match by_tag {
        _ if LANDMARKS.contains(&node.role()) => Some((node.role(), "aria-landmark")),
        Some(role) => Some((role, "semantic-tag")),
        _ if is_interactive(node) => None,
        _ if DATA.iter().any(|name| node.attribute(name).is_some()) => Some(("component", "data-attr")),
        _ => node.get("class").split_whitespace().any(is_component).then_some(("component", "class-hint")),
    }
}

fn is_interactive(node: Node) -> bool {
    node.href().is_some()
        || matches!(node.tag(), "button" | "input" | "select" | "textarea" | "summary")
        || matches!(
            node.role(),
            "button" | "link" | "checkbox" | "radio" | "switch" | "tab" | "menuitem" | "textbox" | "combobox"
        )
}

/// All of them, in reading order.
pub fn detect(root: Node<'_>) -> Vec<Section<'_>> {
    let (mut found, mut ends) = (Vec::new(), Vec::new());
    for node in root.subtree().filter(|node| node.record().rect[2] >= 48 && node.record().rect[3] >= 24) {
        let Some((role, source)) = classify(node) else { continue };
        ends.retain(|end| *end > node.at);
        found.push(Section { node, depth: ends.len(), role, source });
        ends.push(node.end());
    }
    found
}

impl Section<'_> {
    /// Without its children. `view` is the viewport's box.
    pub fn describe(&self, selector: Option<String>, view: [i32; 4]) -> Value {
        let (node, [x, y, width, height]) = (self.node, self.node.record().rect);
        let headings = node.outermost(|inner| inner.heading_level().is_some());
        let headings: Vec<_> = headings.iter().take(5).map(|heading| shorten(&heading.text(), 100)).collect();
        let name =
            node.attribute("aria-label").or(node.attribute("data-component")).or(headings.first().map(String::as_str));
        json!({
            "role": self.role,
            "source": self.source,
            "name": name,
            "selector": selector,
            "selectorVerified": selector.is_some(),
            "box": { "x": x, "y": y, "width": width, "height": height },
            "inViewport": x < view[0] + view[2] && x + width > view[0] && y < view[1] + view[3] && y + height > view[1],
            "interactiveCount": node.subtree().filter(|inner| is_interactive(*inner)).count(),
            "textLength": node.text().chars().count(),
            "headings": headings,
        })
    }
}

/// Nests descriptions that are in reading order, each with its depth.
pub fn nest(flat: &[(usize, Value)]) -> Vec<Value> {
    let top = flat.first().map_or(0, |first| first.0);
    let with_children = |group: &[(usize, Value)]| {
        let mut section = group[0].1.clone();
        section["children"] = nest(&group[1..]).into();
        section
    };
    flat.chunk_by(|_, next| next.0 > top).map(with_children).collect()
}
