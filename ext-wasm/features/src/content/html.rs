//! A tree as HTML: what is shown, without scripts or styles, and with shadow roots and frames in their places.

use tabroost_base::text::{in_markup, visible};

use super::Node;

const VOID: [&str; 8] = ["br", "hr", "img", "input", "col", "wbr", "embed", "area"];

fn escaped(text: &str) -> String {
    in_markup(&visible(text))
}

pub fn render(node: Node) -> String {
    let mut html = String::new();
    write(node, &mut html);
    html
}

fn write(node: Node, html: &mut String) {
    // A parser would take a frame's content for text, and drop a second body.
    let tag = match node.tag() {
        "" => return html.push_str(&escaped(&node.record().name)),
        "iframe" | "frame" => "div",
        "html" | "body" if node.record().document > 0 => "div",
        tag => tag,
    };
    *html += &format!("<{tag}");
    for (name, value) in node.record().attributes.iter().filter(|(name, value)| name != "checked" || value == "true") {
        *html += &format!(" {name}=\"{}\"", escaped(value).replace('"', "&quot;"));
    }
    html.push('>');
    if !VOID.contains(&tag) {
        node.children().for_each(|child| write(child, html));
        *html += &format!("</{tag}>");
    }
}
