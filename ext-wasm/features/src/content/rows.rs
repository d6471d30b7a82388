//! Rows of named values, from a table or from cards, and the forms in which they leave.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use tabroost_base::text::shorten;

use super::grid::Grid;
use super::{Node, grid};

pub(crate) const MOST_CHARS: usize = 10_000;
const LEAST_FILL: f64 = 0.2;

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Not yet unique.
    pub name: String,
    /// Where in a row its values are, which tells it from the others.
    pub path: String,
    /// Whether the page gave it a header.
    pub is_named: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// What the page calls it, which tells rows apart that read alike.
    pub key: String,
    /// Whether the key names a record on any page, and not a place in this one.
    pub has_id: bool,
    /// Where it is, in pixels from the top.
    pub top: i32,
    /// By the column's path. None is empty.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub footer: Vec<Row>,
    pub are_cards: bool,
    /// How many rows a grid says it has, shown or not.
    pub declared: Option<usize>,
    pub is_cut: bool,
}

/// `Price (USD)` becomes `price_usd`.
pub fn snake_case(header: &str) -> String {
    let lower = header.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").chars().take(60).collect()
}

/// `place` counts from 1.
pub(crate) fn cell_path(place: usize) -> String {
    format!("cell[{place}]")
}

impl Row {
    /// As an object. `names` has each column's path and name.
    pub fn record(&self, names: &[(String, String)]) -> Value {
        names.iter().map(|(path, name)| (name.clone(), self.get(path))).collect()
    }

    pub fn of(node: Node) -> Self {
        let first = |names: &[&str]| names.iter().find_map(|name| node.attribute(name));
        let id = first(&["data-row-id", "data-id"]);
        let key = id.or_else(|| first(&["data-key", "aria-rowindex", "data-index"])).unwrap_or_default().to_owned();
        Self { key, has_id: id.is_some(), top: node.record().rect[1], values: vec![] }
    }

    pub fn set(&mut self, path: String, value: &str) {
        if !value.is_empty() {
            self.values.push((path, shorten(value, MOST_CHARS)));
        }
    }

    fn get(&self, path: &str) -> &str {
        self.values.iter().find(|(its, _)| its == path).map_or("", |(_, value)| value)
    }
}

impl Rows {
    pub(crate) fn of_cards(columns: Vec<Column>, rows: Vec<Row>) -> Self {
        Self { columns, rows, are_cards: true, ..Self::default() }
    }

    pub fn of_grid(table: Node, grid: &Grid) -> Self {
        let mut columns = Vec::new();
        for (at, header) in grid.headers().iter().enumerate() {
            let (name, place) = (snake_case(header), at + 1);
            let is_named = !name.is_empty();
            let name = if is_named { name } else { format!("col_{place}") };
            let link = Column { name: format!("{name}_url"), path: format!("cell[{place}]@href"), is_named: false };
            columns.extend([Column { name, path: cell_path(place), is_named }, link]);
        }
        let read = |source: &grid::Row| {
            let mut row = Row::of(source.node);
            for (cell, pair) in source.cells.iter().zip(columns.chunks(2)) {
                let Some(cell) = cell else { continue };
                row.set(pair[0].path.clone(), &cell.label());
                row.set(pair[1].path.clone(), cell.subtree().find_map(Node::href).unwrap_or_default());
            }
            Some(row).filter(|row| !row.values.is_empty())
        };
        let heads: Vec<_> = grid.head.iter().map(|row| row.node.text()).collect();
        let body = grid.body.iter().filter(|row| !row.is_heading() || !heads.contains(&row.node.text()));
        let (rows, footer) = (body.filter_map(read).collect(), grid.foot.iter().filter_map(read).collect());
        let declared = table.number("aria-rowcount").map(|count| count.saturating_sub(heads.len() + grid.foot.len()));
        Self { columns, rows, footer, declared, is_cut: grid.is_cut, ..Self::default() }
    }

    /// Whether these could be further rows of the same table.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let shared = other.columns.iter().filter(|column| self.columns.iter().any(|own| own.path == column.path));
        let named = |rows: &Self| rows.columns.iter().filter(|it| it.is_named).cloned().collect::<Vec<_>>();
        named(self) == named(other) && shared.count() * 2 >= other.columns.len().min(self.columns.len())
    }

    /// Takes on all that a later read says, but for its rows.
    pub(crate) fn describe_as(&mut self, other: &Self) {
        for column in &other.columns {
            if !self.columns.iter().any(|own| own.path == column.path) {
                self.columns.push(column.clone());
            }
        }
        (self.footer, self.declared) = (other.footer.clone(), other.declared);
        (self.are_cards, self.is_cut) = (other.are_cards, self.is_cut || other.is_cut);
    }

    /// The columns that say something, under names of their own, with the share of rows that fill each.
    pub fn telling_columns(&self) -> Vec<(Column, f64)> {
        let (mut kept, mut taken) = (Vec::new(), HashSet::new());
        for column in &self.columns {
            let values: Vec<_> =
                self.rows.iter().map(|row| row.get(&column.path)).filter(|it| !it.is_empty()).collect();
            let fill = values.len() as f64 / self.rows.len().max(1) as f64;
            // A button on every card says nothing. A price that all share does.
            let is_constant = fill == 1.0 && values.len() > 2 && values.iter().all(|value| *value == values[0]);
            let is_noise = fill < LEAST_FILL || (is_constant && column.name != "price");
            if column.is_named || (fill > 0.0 && !(self.are_cards && is_noise)) {
                let numbered = (2..).map(|number| format!("{}_{number}", column.name));
                let name = [column.name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()));
                kept.push((Column { name: name.unwrap_or_default(), ..column.clone() }, fill));
            }
        }
        kept
    }

    /// `{columns, rows, footer}`, with at most `most` rows.
    pub fn to_json(&self, most: usize) -> Value {
        let columns = self.telling_columns();
        let object = |row: &Row| -> Map<_, _> {
            columns.iter().map(|(column, _)| (column.name.clone(), row.get(&column.path).into())).collect()
        };
        let describe = |(column, fill): &(Column, f64)| json!({ "name": column.name, "path": column.path, "fillRate": (fill * 100.0).round() / 100.0 });
        json!({
            "columns": columns.iter().map(describe).collect::<Value>(),
            "rows": self.rows.iter().take(most).map(object).collect::<Value>(),
            "footer": self.footer.iter().map(object).collect::<Value>(),
        })
    }
}

/// One line of CSV. A cell that a spreadsheet would run as a formula gets an apostrophe, which makes it text.
pub fn csv_line<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let field = |cell: &str| {
        let is_number = |rest: &str| !rest.is_empty() && rest.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
        let is_formula = cell.starts_with(['\t', '\r'])
            || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let guard = if is_formula && !cell.strip_prefix('-').is_some_and(is_number) { "'" } else { "" };
        match cell.contains([',', ';', '"', '\t', '\r', '\n']) {
            true => format!("\"{guard}{}\"", cell.replace('"', "\"\"")),
            false => format!("{guard}{cell}"),
        }
    };
    cells.map(field).collect::<Vec<_>>().join(",") + "\r\n"
}
