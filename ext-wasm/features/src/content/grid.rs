//! Lays a table's cells out as a rectangle, with spans filled in.

use super::Node;

pub(crate) const MOST_COLUMNS: usize = 200;
const MOST_CELLS: usize = 300_000;

pub struct Row<'a> {
    pub node: Node<'a>,
    /// A cell that spans several places is in each.
    pub cells: Vec<Option<Node<'a>>>,
}

pub struct Grid<'a> {
    pub head: Vec<Row<'a>>,
    pub body: Vec<Row<'a>>,
    pub foot: Vec<Row<'a>>,
    pub width: usize,
    /// Whether columns or rows beyond the limits were left out.
    pub is_cut: bool,
}

pub(crate) fn is_table(node: Node) -> bool {
    matches!(node.role(), "table" | "grid" | "treegrid")
        || (node.tag() == "table" && !matches!(node.role(), "presentation" | "none"))
}

pub fn is_row(node: Node) -> bool {
    node.tag() == "tr" || node.role() == "row"
}

fn is_cell(node: Node) -> bool {
    matches!(node.tag(), "td" | "th") || matches!(node.role(), "cell" | "gridcell" | "columnheader" | "rowheader")
}

fn is_header(cell: Node) -> bool {
    cell.role() == "columnheader" || (cell.tag() == "th" && cell.role() != "rowheader" && cell.get("scope") != "row")
}

fn group_of<'a>(row: &Row<'a>) -> &'a str {
    row.node.parent().map_or("", Node::tag)
}

impl<'a> Grid<'a> {
    pub fn of(table: Node<'a>) -> Self {
        let mut rows: Vec<Row> = Vec::new();
        // For each column, the cell that reaches down into it and for how many more rows.
        let mut reaching: Vec<(Option<Node>, usize)> = Vec::new();
        let (mut is_cut, mut placed) = (false, 0);
        // A grid may lay its rows out in a table of its own, but a table in a cell is not its rows.
        for node in table.outermost(is_row) {
            if rows.last().is_some_and(|last| last.node.parent().map(|it| it.at) != node.parent().map(|it| it.at))
                && node.tag() == "tr"
            {
                reaching.clear();
            }
            let mut cells: Vec<_> = reaching.iter().map(|(cell, left)| cell.filter(|_| *left > 0)).collect();
            reaching.iter_mut().for_each(|(_, left)| *left = left.saturating_sub(1));
            let mut column = 0;
            for cell in node.outermost(is_cell) {
                column = cell.number("aria-colindex").map_or(column, |index| index.saturating_sub(1));
                while cells.get(column).is_some_and(Option::is_some) {
                    column += 1;
                }
                let span = |name: &str| cell.number(name).or_else(|| cell.number(&format!("aria-{name}"))).unwrap_or(1);
                let end = column.saturating_add(span("colspan").max(1));
                is_cut |= column >= MOST_COLUMNS;
                let below = span("rowspan").checked_sub(1).unwrap_or(usize::MAX);
                for place in column..end.min(MOST_COLUMNS) {
                    cells.resize(cells.len().max(place + 1), None);
                    reaching.resize(cells.len(), (None, 0));
                    (cells[place], reaching[place]) = (Some(cell), (Some(cell), below));
                }
                column = end;
            }
            placed += cells.len();
            if placed > MOST_CELLS {
                is_cut = true;
                break;
            }
            rows.push(Row { node, cells });
        }
        rows.retain(|row| row.cells.iter().any(Option::is_some));
        Self::divide(join_pinned(rows), is_cut)
    }

    fn divide(mut rows: Vec<Row<'a>>, is_cut: bool) -> Self {
        // A generous colspan makes no column of its own, and neither do columns that are scrolled out of a grid.
        let mut starts = [false; MOST_COLUMNS];
        for Row { cells, .. } in &rows {
            let at = |column: usize| cells[column].map(|cell| cell.at);
            for (column, starts) in starts.iter_mut().enumerate().take(cells.len()) {
                *starts |= at(column).is_some() && (column == 0 || at(column) != at(column - 1));
            }
        }
        let used: Vec<_> = (0..MOST_COLUMNS).filter(|column| starts[*column]).collect();
        for row in &mut rows {
            row.cells = used.iter().map(|column| row.cells.get(*column).copied().flatten()).collect();
        }
        let (foot, rows): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| group_of(row) == "tfoot");
        let (mut head, mut body): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| group_of(row) == "thead");
        if head.is_empty() {
            let mut count = body.iter().take_while(|row| row.is_heading()).count();
            // A line across the table under the headers names a group of rows, not a column.
            while count > 1 && body[count - 1].is_one_cell() {
                count -= 1;
            }
            head = body.drain(..if count == body.len() { count.min(1) } else { count }).collect();
        }
        Self { head, body, foot, width: used.len(), is_cut }
    }

    /// Each column's headers from the top down, on one line. A title across all columns is no part of it.
    pub fn headers(&self) -> Vec<String> {
        let rows: Vec<_> = self.head.iter().filter(|row| self.head.len() == 1 || !row.is_one_cell()).collect();
        let header = |column: usize| {
            let mut parts: Vec<_> = rows.iter().filter_map(|row| row.cells[column]).map(Node::text).collect();
            parts.retain(|part| !part.is_empty());
            parts.dedup();
            parts.join(" ")
        };
        (0..self.width).map(header).collect()
    }
}

/// A grid with pinned columns holds each row in several elements of the same `aria-rowindex`, and in any order.
fn join_pinned(mut rows: Vec<Row>) -> Vec<Row> {
    let index = |row: &Row| row.node.number("aria-rowindex");
    if rows.iter().all(|row| index(row).is_some()) {
        rows.sort_by_key(index);
        rows.dedup_by(|part, row| {
            let is_same = index(part) == index(row);
            for (column, cell) in part.cells.iter().enumerate().filter(|(_, cell)| is_same && cell.is_some()) {
                row.cells.resize(row.cells.len().max(column + 1), None);
                row.cells[column] = row.cells[column].or(*cell);
            }
            is_same
        });
    }
    rows
}

impl Row<'_> {
    pub fn is_heading(&self) -> bool {
        let cells = || self.cells.iter().flatten().enumerate();
        cells().any(|(_, cell)| is_header(*cell))
            && cells().all(|(column, cell)| is_header(*cell) || (column == 0 && cell.text().is_empty()))
    }

    fn is_one_cell(&self) -> bool {
        self.cells.len() > 1 && self.cells.windows(2).all(|pair| pair[0].map(|it| it.at) == pair[1].map(|it| it.at))
    }
}

/// Whether a table holds data, and does not just place things on the page.
pub(crate) fn holds_data(table: Node, grid: &Grid) -> bool {
    let lays_out = |node: Node| is_table(node) || node.heading_level().is_some() || node.tag() == "pre";
    !grid.head.is_empty() || (grid.body.len() > 1 && grid.width > 1 && !table.subtree().skip(1).any(lays_out))
}
