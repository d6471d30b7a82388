//! An outline as a flat list of lines, and the filters over it.

use std::rc::Rc;

use super::Item;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub item: &'a Item,
    pub depth: usize,
    /// How many more like it are left out after it.
    pub alike: usize,
}

impl Line<'_> {
    pub fn write(&self, text: &mut String) {
        text.push('\n');
        text.extend(std::iter::repeat_n("  ", self.depth));
        text.push_str("- ");
        self.item.write(text, None);
        if self.alike > 0 {
            text.push_str(&format!(" … and {} more alike, which maxChars: 0 lists", self.alike));
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub interactive: bool,
    pub compact: bool,
    pub max_depth: Option<usize>,
    pub query: Option<String>,
}

pub fn flatten<'a>(items: &'a [Rc<Item>], filter: &Filter) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    add(items, 0, filter, &mut lines);
    match &filter.query {
        Some(query) => around_matches(&lines, &tabroost_base::text::collapse(query).to_lowercase()),
        None => lines,
    }
}

fn add<'a>(items: &'a [Rc<Item>], depth: usize, filter: &Filter, lines: &mut Vec<Line<'a>>) {
    if filter.max_depth.is_some_and(|max| depth > max) {
        return;
    }
    for item in items {
        let is_bare = item.words().is_empty() && item.value.is_empty() && !item.is_usable();
        let skipped = (filter.interactive && !item.is_usable()) || (filter.compact && is_bare && !item.is_record());
        if !skipped {
            lines.push(Line { item, depth, alike: 0 });
        }
        add(&item.children, depth + usize::from(!skipped), filter, lines);
    }
}

/// Leaves one line for each long run of shapes that nothing tells apart, such as the squares of a heat map.
pub fn without_shapes<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    const MOST_ALIKE: usize = 30;
    let is_shape = |item: &Item| {
        item.role == "generic" && item.words().is_empty() && item.value.is_empty() && item.children.is_empty()
    };
    let are_alike = |a: &Line, b: &Line| {
        is_shape(a.item)
            && is_shape(b.item)
            && (a.depth, a.item.flags, &a.item.notes) == (b.depth, b.item.flags, &b.item.notes)
    };
    let mut kept = Vec::with_capacity(lines.len());
    for run in lines.chunk_by(are_alike) {
        if run.len() > MOST_ALIKE { kept.push(Line { alike: run.len() - 1, ..run[0] }) } else { kept.extend(run) }
    }
    kept
}

/// The index just past the lines under `lines[at]`.
pub(crate) fn end_of(lines: &[Line], at: usize) -> usize {
    at + 1 + lines[at + 1..].iter().take_while(|line| line.depth > lines[at].depth).count()
}

/// The index of each line's parent.
pub fn parents(lines: &[Line]) -> Vec<Option<usize>> {
    let mut path: Vec<usize> = Vec::new();
    let parent_of = |(at, line): (usize, &Line)| {
        path.truncate(line.depth);
        let parent = path.last().copied();
        path.push(at);
        parent
    };
    lines.iter().enumerate().map(parent_of).collect()
}

/// Each matching line with its ancestors and, as its meaning lies there, the whole of the row that it is in.
fn around_matches<'a>(lines: &[Line<'a>], query: &str) -> Vec<Line<'a>> {
    const LARGEST_ROW: usize = 40;
    let parents = parents(lines);
    let mut kept = vec![false; lines.len()];
    for (at, Line { item, .. }) in lines.iter().enumerate() {
        let says_it = [&item.name, &item.text, &item.value].iter().any(|text| text.to_lowercase().contains(query));
        if !says_it && (item.role != query || item.reference.is_none()) {
            continue;
        }
        let lineage = || std::iter::successors(Some(at), |at| parents[*at]);
        let row = lineage().find(|at| lines[*at].item.is_record()).unwrap_or(at);
        let end = end_of(lines, row);
        if end - row <= LARGEST_ROW {
            kept[row..end].fill(true);
        }
        lineage().for_each(|at| kept[at] = true);
    }
    lines.iter().zip(kept).filter_map(|(line, kept)| kept.then_some(*line)).collect()
}
