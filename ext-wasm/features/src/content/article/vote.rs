//! Each paragraph votes for the elements around it, the nearest most.

use super::names::weight;
use super::sums::{Sum, loose_paragraphs};
use crate::content::{Node, Tree};

const SHORTEST_VOTER: f64 = 25.0;
/// What a vote is divided by, from the paragraph's parent upwards.
const DISTANCES: [f64; 5] = [1.0, 2.0, 6.0, 9.0, 12.0];
/// With this many close rivals, the article is in parts, and what holds them all wins.
const RIVALS: usize = 3;
const CLOSE: f64 = 0.75;

fn head_start(node: Node) -> f64 {
    weight(node)
        + match node.tag() {
            "div" => 5.0,
            "pre" | "td" | "blockquote" => 3.0,
            "address" | "ol" | "ul" | "dl" | "dd" | "dt" | "li" | "form" => -3.0,
            tag if tag == "th" || node.heading_level().is_some() => -5.0,
            _ => 0.0,
        }
}

/// An entry of a list that is headed by a link to another page.
pub(crate) fn is_teaser(node: Node, sums: &[Sum]) -> bool {
    let leads_away = |inner: Node| {
        inner.heading_level().is_some()
            && (sums[inner.at].link_density() > 0.9 || inner.ancestors().any(|outer| outer.href().is_some()))
    };
    node.tag() == "li" && node.subtree().take(40).any(leads_away)
}

/// By each node's place. `None` for one that nobody voted for.
fn scores(tree: &Tree, sums: &[Sum]) -> Vec<Option<f64>> {
    let mut scores = vec![None; sums.len()];
    let mut cast = |voter: &Sum, nearest: Option<Node>| {
        let vote = 2.0 + voter.commas + (voter.chars / 100.0).floor().min(3.0);
        let around = std::iter::successors(nearest, |node| node.parent()).filter(|_| voter.chars > SHORTEST_VOTER);
        for (node, distance) in around.zip(DISTANCES).filter(|(node, _)| node.at > 0) {
            *scores[node.at].get_or_insert_with(|| head_start(node)) += vote / distance;
        }
    };
    for node in tree.nodes().filter(|node| !sums[node.at].is_inline) {
        let sum = &sums[node.at];
        let is_stood_for = node.tag() == "p" && node.parent().is_some_and(|parent| sums[parent.at].is_paragraph);
        let is_voter = matches!(node.tag(), "section" | "h2" | "h3" | "h4" | "h5" | "h6" | "td" | "pre");
        if (sum.is_paragraph && !is_stood_for) || is_voter {
            cast(sum, node.parent());
        }
        if !sum.is_paragraph {
            loose_paragraphs(node, sums).iter().for_each(|run| cast(run, Some(node)));
        }
    }
    scores.iter().zip(sums).map(|(score, sum)| score.map(|score| score * (1.0 - sum.link_density()))).collect()
}

/// The ancestors below the body.
fn within_body(node: Node) -> impl Iterator<Item = Node> {
    node.ancestors().take_while(|outer| outer.at > 0 && outer.tag() != "body")
}

/// `None` if the text lies in the body itself.
fn winner<'a>(tree: &'a Tree, sums: &[Sum], scores: &[Option<f64>]) -> Option<(Node<'a>, f64)> {
    let score = |node: &Node| scores[node.at].unwrap_or_else(|| head_start(*node));
    let mut ranked: Vec<_> = tree.nodes().filter(|node| scores[node.at].is_some()).collect();
    ranked.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let mut top = ranked.first().copied().filter(|top| top.tag() != "body")?;

    let rivals: Vec<_> =
        ranked[1..].iter().take(RIVALS + 1).filter(|rival| score(rival) / score(&top) >= CLOSE).collect();
    let holds_rivals =
        |outer: &Node| rivals.iter().filter(|rival| outer.at != rival.at && outer.contains(***rival)).count() >= RIVALS;
    top = within_body(top).find(holds_rivals).unwrap_or(top);
    // Scores fall on the way up, unless more of the text joins in.
    let (least, mut last) = (score(&top) / 3.0, score(&top));
    let mut contenders =
        within_body(top).filter(|outer| scores[outer.at].is_some()).take_while(|outer| score(outer) >= least);
    top = contenders.find(|outer| score(outer) > std::mem::replace(&mut last, score(outer))).unwrap_or(top);
    let shows = |node: &Node| sums[node.at].chars + sums[node.at].pictures > 0.0;
    top = within_body(top).take_while(|outer| outer.children().filter(shows).count() == 1).last().unwrap_or(top);
    Some((top, score(&top)))
}

/// The sections of a manual and the posts of a thread are built alike, however short some are.
fn has_twin(node: Node, sums: &[Sum]) -> bool {
    let is_twin = |other: Node| {
        let sum = &sums[other.at];
        other.at != node.at
            && (other.tag(), other.get("class")) == (node.tag(), node.get("class"))
            && sum.plain() > SHORTEST_VOTER
            && sum.link_density() < 0.25
            && !other.subtree().any(|inner| is_teaser(inner, sums))
    };
    let is_telling = matches!(node.tag(), "section" | "article") || !node.get("class").is_empty();
    is_telling && node.parent().is_some_and(|parent| parent.elements().any(is_twin))
}

/// The element that won, with those of its siblings that go on with the text. In reading order.
pub(crate) fn winners<'a>(tree: &'a Tree, sums: &[Sum]) -> Vec<Node<'a>> {
    let scores = scores(tree, sums);
    let Some((top, score)) = winner(tree, sums, &scores) else { return vec![tree.root()] };
    let twinned = [top].into_iter().chain(within_body(top)).take(4).filter(|node| has_twin(*node, sums));
    if let Some(all) = twinned.last().and_then(Node::parent) {
        return vec![all];
    }
    let goes_on = |other: &Node| {
        let sum = &sums[other.at];
        let is_sentence = || sum.linked == 0.0 && (other.text() + " ").contains(". ");
        let is_prose = (sum.is_paragraph || other.is_text())
            && if sum.chars > 80.0 { sum.link_density() < 0.25 } else { is_sentence() };
        is_prose || sum.listings > 0.0 || scores[other.at].is_some_and(|own| own >= (score * 0.2).max(10.0))
    };
    top.parent().into_iter().flat_map(Node::children).filter(|other| other.at == top.at || goes_on(other)).collect()
}
