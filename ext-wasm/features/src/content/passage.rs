//! Parts of a page's text: a section under a heading, and a stretch by characters.

use tabroost_base::text::collapse;
use tabroost_protocol::replies::Stretch;

use super::{Node, Tree};

pub fn headings(tree: &Tree) -> Vec<Node<'_>> {
    tree.root().outermost(|node| node.heading_level().is_some() && !node.text().is_empty())
}

/// The headings that say `wanted` in any case, else those that hold it.
pub fn matching<'a>(tree: &'a Tree, wanted: &str) -> Vec<Node<'a>> {
    let plain = |text: &str| collapse(text).trim_matches(['#', '¶', '§', ' ']).to_lowercase();
    let (wanted, mut found) = (plain(wanted), headings(tree));
    found.retain(|heading| plain(&heading.text()).contains(&wanted));
    if found.iter().any(|heading| plain(&heading.text()) == wanted) {
        found.retain(|heading| plain(&heading.text()) == wanted);
    }
    found
}

/// From a heading to the next of its level or above, and not past the landmark or frame that it is in.
pub fn section(tree: &Tree, heading: Node) -> Tree {
    let is_bound =
        |node: &Node| matches!(node.tag(), "main" | "article" | "aside" | "nav" | "footer" | "dialog" | "body");
    let bound = heading.ancestors().find(is_bound).unwrap_or(tree.root()).end();
    let ends = |next: &Node| next.at > heading.at && next.heading_level() <= heading.heading_level();
    let end = headings(tree).into_iter().find(ends).map_or(bound, |next| next.at.min(bound));
    tree.pruned(|node| node.at < end && node.end() > heading.at)
}

/// At most `most` characters from `offset`.
pub fn stretch(text: &str, offset: usize, most: usize) -> Stretch {
    let (content, total) = (text.chars().skip(offset).take(most).collect::<String>(), text.chars().count());
    let next = Some(offset + most).filter(|next| *next < total);
    Stretch { content, total_chars: total, offset, has_more: next.is_some(), next_offset: next }
}
