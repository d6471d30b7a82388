//! Finds what holds rows: tables, grids and repeated blocks.

use super::grid::Grid;
use super::rows::{Rows, cell_path};
use super::tree::BLOCK;
use super::{Node, cards, grid};

const MOST_CARDS_SAMPLED: usize = 30;

enum Source<'a> {
    Grid(Grid<'a>),
    Cards(Vec<Node<'a>>),
}

pub struct Candidate<'a> {
    pub node: Node<'a>,
    pub confidence: f64,
    pub warnings: Vec<&'static str>,
    source: Source<'a>,
}

impl<'a> Candidate<'a> {
    fn of_table(node: Node<'a>) -> Self {
        let mut grid = Grid::of(node);
        // A virtual list reuses its elements, so their order is that on the screen.
        if grid.body.iter().all(|row| row.node.record().rect[3] > 0) {
            grid.body.sort_by_key(|row| row.node.record().rect[1]);
        }
        let mut warnings = Vec::new();
        warnings.extend(grid.head.is_empty().then_some("It has no header row, so its columns are numbered."));
        let is_partial =
            node.number("aria-rowcount").is_some_and(|all| all > grid.head.len() + grid.body.len() + grid.foot.len());
        warnings.extend(is_partial.then_some("It shows only some of its rows. Extract it with collect."));
        Self { node, confidence: if grid.head.is_empty() { 0.82 } else { 0.87 }, warnings, source: Source::Grid(grid) }
    }

    fn of_cards(node: Node<'a>) -> Self {
        let (cards, share) = cards::of(node);
        let sample = cards::rows(&cards[..cards.len().min(MOST_CARDS_SAMPLED)]).telling_columns();
        let is_menu =
            |outer: Node| matches!(outer.tag(), "nav" | "footer") || matches!(outer.role(), "navigation" | "menu");
        let is_menu = is_menu(node) || node.ancestors().any(is_menu);
        let shared = sample.iter().filter(|(_, fill)| *fill > 0.6).count();
        let richness = shared.min(3) as f64 * 0.04 + if cards.len() > 2 { 0.07 } else { 0.0 };
        let confidence =
            if is_menu || shared == 0 { 0.55 } else { 0.55 + richness + if share > 0.8 { 0.04 } else { 0.0 } };
        let warnings = is_menu.then_some("It looks like navigation.").into_iter().collect();
        Self { node, confidence: (confidence * 100.0).round() / 100.0, warnings, source: Source::Cards(cards) }
    }

    pub fn row_nodes(&self) -> Vec<Node<'a>> {
        match &self.source {
            Source::Grid(grid) => grid.body.iter().map(|row| row.node).collect(),
            Source::Cards(cards) => cards.clone(),
        }
    }

    pub fn rows(&self) -> Rows {
        match &self.source {
            Source::Grid(grid) => Rows::of_grid(self.node, grid),
            Source::Cards(cards) => cards::rows(cards),
        }
    }

    /// Each column's path in `rows`, and its name as the page spells it.
    pub fn headings(&self, rows: &Rows) -> Vec<(String, String)> {
        let Source::Grid(grid) = &self.source else {
            return rows.telling_columns().into_iter().map(|(column, _)| (column.path, column.name)).collect();
        };
        let mut headings: Vec<(String, String)> = Vec::new();
        for (header, place) in grid.headers().into_iter().zip(1..) {
            let is_own = !header.is_empty() && headings.iter().all(|(_, name)| *name != header);
            headings.push((cell_path(place), if is_own { header } else { format!("column_{place}") }));
        }
        headings
    }

    pub fn is_table(&self) -> bool {
        matches!(self.source, Source::Grid(_))
    }

    pub fn strategy(&self) -> &'static str {
        if self.is_table() { "table-rows" } else { "sibling-repeated-blocks" }
    }

    pub fn area(&self) -> f64 {
        let [_, _, width, height] = self.node.record().rect;
        f64::from(width) * f64::from(height)
    }

    pub fn score(&self) -> f64 {
        self.area() * (self.row_nodes().len() as f64).powi(2)
    }
}

/// A row, or the body of a table, which would be read without the headers.
pub fn is_part_of_table(node: Node) -> bool {
    grid::is_row(node)
        || !grid::is_table(node) && node.elements().any(grid::is_row) && node.ancestors().any(grid::is_table)
}

fn repeats_blocks(node: Node) -> bool {
    let [_, _, width, height] = node.record().rect;
    if width < 100 || height < 50 || node.elements().nth(1).is_none() || matches!(node.tag(), "html" | "p" | "pre") {
        return false;
    }
    let (cards, _) = cards::of(node);
    let mut heights: Vec<_> = cards.iter().map(|card| f64::from(card.record().rect[3])).collect();
    heights.sort_by(f64::total_cmp);
    let Some(median) = heights.get(heights.len() / 2) else { return false };
    let alike = heights.iter().filter(|height| (*height - median).abs() <= median * 0.3).count();
    let is_prose = |card: &Node| {
        matches!(card.tag(), "p" | "pre" | "label")
            || card.heading_level().is_some()
            || (!card.has(BLOCK) && node.children().any(|it| it.is_text() && !it.text().is_empty()))
    };
    let holds_more = |card: &Node| card.subtree().any(|inner| grid::is_table(inner) || grid::is_row(inner));
    // Cards that share a class are one kind of thing, however much their texts differ in length.
    let is_even = alike * 2 > cards.len() || (cards.len() > 3 && !cards[0].get("class").is_empty());
    cards.len() > 1 && is_even && !is_prose(&cards[0]) && !cards.iter().any(holds_more)
}

/// The likeliest first.
pub fn detect(root: Node<'_>) -> Vec<Candidate<'_>> {
    let (mut found, mut data_ends) = (Vec::new(), 0);
    for node in root.subtree().filter(|node| !node.is_text()) {
        if grid::is_table(node) {
            let table = Candidate::of_table(node);
            let Source::Grid(grid) = &table.source else { continue };
            let is_inner_layout = node.at < data_ends && node.ancestors().take(4).any(|it| it.role().ends_with("grid"));
            let is_frame = grid.head.is_empty() && node.subtree().skip(1).any(grid::is_table);
            if grid.head.len() + grid.body.len() > 1 && !grid.body.is_empty() && !is_frame && !is_inner_layout {
                data_ends = data_ends.max(node.end());
                found.push(table);
            }
        } else if node.at >= data_ends && !grid::is_row(node) && repeats_blocks(node) {
            found.push(Candidate::of_cards(node));
        }
    }
    found.sort_by_key(|it| std::cmp::Reverse(((it.confidence * 100.0) as u64, it.score() as u64)));
    found
}

/// The rows of an element that the caller chose: its own, else the best in it.
pub fn within(node: Node<'_>) -> Candidate<'_> {
    let has_rows = node.elements().next().is_some() && node.elements().all(grid::is_row);
    if grid::is_table(node) || node.tag() == "table" || has_rows {
        return Candidate::of_table(node);
    }
    let own = Candidate::of_cards(node);
    let count = own.row_nodes().len();
    let is_list = count > 2 || matches!(node.tag(), "ul" | "ol") || node.role() == "list";
    if is_list && !node.subtree().any(grid::is_table) {
        return own;
    }
    let only_table = || node.subtree().find(|inner| grid::is_table(*inner)).map(Candidate::of_table);
    detect(node).into_iter().next().or_else(only_table).unwrap_or(own)
}
