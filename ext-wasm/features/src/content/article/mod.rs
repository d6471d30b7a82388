//! Finds a page's main content. An article is found by the method of Mozilla's Readability: paragraphs vote for the
//! elements around them, and the winner is cleared of boxes that are no prose. Any other page only loses its clutter.

mod clutter;
mod names;
mod sums;
mod trim;
mod vote;

use sums::{Sum, sums};

use super::{Node, Tree};

/// With fewer characters, it is a caption or a notice on some other kind of page.
const LEAST_CHARS: f64 = 500.0;
/// If clearing leaves less of the winner than this, what was cleared was the content.
const LEAST_SHARE: f64 = 0.2;

pub fn main_content(page: &Tree) -> Tree {
    let sums = sums(page, |_, _| true);
    let likely = without(page, &sums, names::is_unlikely);
    let likely_sums = self::sums(&likely, |_, _| true);
    // A feed of teasers may well outweigh the article, but on an index it is the content.
    let unteased = likely.pruned(|node| !vote::is_teaser(node, &likely_sums));
    article(&unteased).or_else(|| article(&likely)).unwrap_or_else(|| {
        let rest = without(page, &sums, clutter::is_clutter);
        let main = rest.nodes().find(|node| is_main(*node) && !node.text().is_empty());
        with_title(&rest, &[main.unwrap_or(rest.root())], |_| true)
    })
}

fn is_main(node: Node) -> bool {
    node.tag() == "main" || node.role() == "main"
}

fn is_marked(node: Node) -> bool {
    node.get("itemprop") == "articleBody"
}

/// A wrapper may be named for what lies beside the content, as in `has-sidebar`. It stays if it plainly holds the content.
fn without(page: &Tree, sums: &[Sum], is_apart: fn(Node) -> bool) -> Tree {
    let share = |node: Node| sums[node.at].plain() / sums[0].plain().max(1.0);
    let holds_content = |node: Node| {
        let is_mark = |inner: Node| is_main(inner) || is_marked(inner) || (inner.tag() == "h1" && share(node) > 0.4);
        // On a page of links, a few words in a menu are all the plain text there is.
        let is_much = sums[node.at].plain() >= LEAST_CHARS.min(sums[0].chars / 2.0);
        (share(node) > 0.93 && is_much) || node.subtree().any(is_mark)
    };
    page.pruned(|node| !is_apart(node) || holds_content(node))
}

/// `None` for a list, a form or an application, of which links and short texts are the content.
fn article(page: &Tree) -> Option<Tree> {
    let whole = sums(page, |_, _| true);
    let mut parts = vote::winners(page, &whole);
    let marked: Vec<_> = page.nodes().filter(|node| is_marked(*node) && whole[node.at].chars >= LEAST_CHARS).collect();
    // The page's own word counts for more than votes that went elsewhere.
    if matches!(marked[..], [body] if !parts.iter().any(|part| part.contains(body) || body.contains(*part))) {
        parts = marked;
    }
    let mut kept = vec![true; whole.len()];
    let trimmed = sums(page, |node, sum| {
        kept[node.at] = !is_within(&parts, node) || trim::belongs(node, sum);
        kept[node.at]
    });
    let chars = |sums: &[Sum]| parts.iter().filter(|part| kept[part.at]).map(|part| sums[part.at].chars).sum::<f64>();
    (chars(&trimmed) >= LEAST_CHARS.max(chars(&whole) * LEAST_SHARE))
        .then(|| with_title(page, &parts, |node| kept[node.at]))
}

/// `parts` are in reading order, and apart.
fn is_within(parts: &[Node], node: Node) -> bool {
    parts[..parts.partition_point(|part| part.at <= node.at)].last().is_some_and(|part| part.contains(node))
}

/// What `keeps` of the parts, under the page's title if they lack one.
fn with_title(page: &Tree, parts: &[Node], keeps: impl Fn(Node) -> bool) -> Tree {
    let titles: Vec<_> = page.nodes().filter(|node| node.tag() == "h1").collect();
    let own = titles.iter().find(|title| is_within(parts, **title));
    let title = own.or_else(|| titles.iter().rfind(|title| title.at < parts[0].at));
    let is_part = |node: Node| is_within(parts, node) || node.contains(parts[0]);
    let is_title = |node: Node| title.is_some_and(|title| title.contains(node) || node.contains(*title));
    let is_lost = |node: Node| !keeps(node) || node.ancestors().any(|outer| !keeps(outer));
    page.pruned(|node| is_title(node) || (is_part(node) && !is_lost(node)))
}
