//! What surrounds the content of any page, by its tag, its role or a whole word of its name.

use super::is_main;
use crate::content::Node;
use crate::content::grid::is_table;
use crate::content::tree::words;

const CLUTTER: &str = "ad ads advert advertisement adsense banner breadcrumb breadcrumbs comment comments consent cookie cookies \
    disqus footer gdpr masthead menu modal nav navbar navigation newsletter outbrain pager pagination popup promo recommended \
    related respond share sharedaddy sharing sidebar signup social sponsor sponsored subscribe taboola toolbar trending";
const ROLES: &str = "alertdialog banner complementary contentinfo dialog menu menubar navigation search toolbar";

pub(crate) fn is_clutter(node: Node) -> bool {
    let is_within = |fits: fn(Node) -> bool| node.ancestors().any(fits);
    let is_named = || node.name_words().iter().any(|word| CLUTTER.split_whitespace().any(|clutter| clutter == word));
    match node.tag() {
        "" | "html" | "body" | "main" => false,
        "nav" | "aside" | "footer" | "dialog" | "select" => true,
        "button" => !is_within(|outer| outer.heading_level().is_some()),
        "header" if !is_within(|outer| is_main(outer) || matches!(outer.tag(), "article" | "section")) => true,
        _ if ROLES.split(' ').any(|role| role == node.role()) => true,
        _ => is_named() && !is_named_by_heading(node) && !is_within(|outer| outer.tag() == "p" || is_literal(outer)),
    }
}

/// A class in code, a heading or a table names what is in it, not its part in the page.
pub(crate) fn is_literal(node: Node) -> bool {
    let has_headers = || node.subtree().take(30).any(|cell| cell.tag() == "th" || cell.role() == "columnheader");
    matches!(node.tag(), "pre" | "code") || node.heading_level().is_some() || (is_table(node) && has_headers())
}

/// An id in a document is often made of its heading.
pub(crate) fn is_named_by_heading(node: Node) -> bool {
    let heading = node.subtree().take(4).find(|inner| inner.heading_level().is_some());
    let id = words(node.get("id"));
    heading.is_some_and(|heading| {
        !id.is_empty() && words(&heading.text()) == id && (heading.at == node.at || id.len() > 1)
    })
}
