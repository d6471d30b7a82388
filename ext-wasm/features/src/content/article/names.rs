//! What an element's class, id and role say of its part in the page. The lists hold parts of words.

use super::clutter::is_named_by_heading;
use crate::content::Node;
use crate::content::tree::BLOCK;

const APART: &str = "-ad- ad-break agegate ai2html banner breadcrumbs combx comment community cover-wrap disqus extra footer gdpr \
    header legends menu pager pagination popup related remark replies rss shoutbox sidebar skyscraper social sponsor supplemental";
/// A wrapper is often named for both what it holds and what lies beside that.
const MAY_WRAP: &str = "and article body column content main shadow";
const FOR: &str = "article blog body content entry main page pagination post story text";
const AGAINST: &str = "-ad- banner com- combx comment contact footer gdpr hidden masthead media meta outbrain promo related scroll \
    share shopping shoutbox sidebar skyscraper sponsor tags widget";
const APART_ROLES: [&str; 7] = ["alert", "alertdialog", "complementary", "dialog", "menu", "menubar", "navigation"];
/// In votes.
pub(crate) const WEIGHT: f64 = 25.0;

fn has(name: &str, parts: &str) -> bool {
    !name.is_empty() && parts.split_whitespace().any(|part| name.contains(part))
}

pub(crate) fn is_unlikely(node: Node) -> bool {
    let name = format!("{} {}", node.get("class"), node.get("id")).to_lowercase();
    let is_literal = || node.ancestors().take(4).any(|outer| matches!(outer.tag(), "table" | "code" | "pre"));
    let is_named_so = has(name.trim(), APART) && !has(&name, MAY_WRAP) && !matches!(node.tag(), "a" | "body");
    // A formula is often drawn by elements that are kept from screen readers, and has a menu of its own.
    let is_formula = || node.subtree().take(2000).any(|inner| inner.tag() == "math") && node.tag() != "div";
    let is_ornament = node.get("aria-hidden") == "true" && node.has(BLOCK);
    APART_ROLES.contains(&node.role())
        || ((is_ornament || is_named_so) && !is_literal() && !is_named_by_heading(node) && !is_formula())
}

/// Above zero if the names speak for prose, and below if against it.
pub(crate) fn weight(node: Node) -> f64 {
    if is_named_by_heading(node) {
        return 0.0;
    }
    let of = |name: String| f64::from(i8::from(has(&name, FOR)) - i8::from(has(&name, AGAINST)));
    WEIGHT * (of(node.get("class").to_lowercase()) + of(node.get("id").to_lowercase()))
}
