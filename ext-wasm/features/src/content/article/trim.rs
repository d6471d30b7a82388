//! What within an article is no part of it: forms, share bars, teasers and galleries.

use super::clutter::is_literal;
use super::names::{WEIGHT, weight};
use super::sums::Sum;
use crate::content::Node;

/// Whatever has this many commas is prose.
const COMMAS_OF_PROSE: f64 = 10.0;
const LONGEST_SHARE_BAR: f64 = 500.0;
const PLACEHOLDERS: [&str; 7] = ["ad", "advertisement", "advertising", "anuncio", "loading", "publicité", "werbung"];

/// `sum` counts only what belongs of its content.
pub fn belongs(node: Node, sum: &Sum) -> bool {
    let is_share_bar = || {
        sum.chars < LONGEST_SHARE_BAR && node.name_words().iter().any(|word| word == "share" || word == "sharedaddy")
    };
    match node.tag() {
        "" => true,
        "aside" | "footer" | "nav" | "dialog" | "select" | "textarea" | "object" | "embed" | "input" => false,
        "button" => node.ancestors().any(|outer| outer.heading_level().is_some()),
        _ if is_share_bar() => false,
        "h1" | "h2" => weight(node) >= 0.0,
        "div" | "form" | "fieldset" | "table" | "ul" if !sum.is_paragraph && sum.listings == 0.0 => {
            is_prose(node, sum) || node.ancestors().any(is_literal)
        }
        _ => true,
    }
}

fn is_prose(node: Node, sum: &Sum) -> bool {
    let (weight, density) = (weight(node), sum.link_density());
    if weight < 0.0 || sum.commas >= COMMAS_OF_PROSE {
        return weight >= 0.0;
    }
    let is_list = sum.listed > 0.9 * sum.chars;
    let is_in_figure = node.ancestors().take(4).any(|outer| outer.tag() == "figure");
    let is_picture_list =
        is_list && sum.pictures == sum.items && node.elements().all(|item| item.elements().count() <= 1);
    let is_placeholder = || PLACEHOLDERS.contains(&node.text().to_lowercase().trim_end_matches(['.', '…']));
    let signs_against = [
        !is_in_figure && sum.pictures > 1.0 && sum.paragraphs < sum.pictures / 2.0,
        !is_list && sum.items > sum.paragraphs + 100.0,
        !is_list
            && !is_in_figure
            && sum.chars < 25.0
            && density > 0.0
            && sum.headed < 0.9 * sum.chars
            && !(1.0..=2.0).contains(&sum.pictures),
        if weight >= WEIGHT { density > 0.5 } else { !is_list && density > 0.2 },
        sum.embeds > 1.0 || (sum.embeds == 1.0 && sum.chars < 75.0),
        sum.chars < 25.0 && is_placeholder(),
    ];
    is_picture_list || !signs_against.contains(&true)
}
