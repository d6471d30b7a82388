//! The columns of a table, by their headers.

use std::ops::ControlFlow;

use super::mirror::Node;
use super::naming::{Piece, tidy};
use super::{Elements, NodeId};

fn is_cell(node: &Node) -> bool {
    matches!(&*node.role, "cell" | "gridcell" | "rowheader" | "columnheader")
}

impl<'a> Elements<'a> {
    /// The outermost of those under `node` that pass `test`.
    fn outermost(&self, node: &'a Node, test: fn(&Node) -> bool, found: &mut Vec<&'a Node>) {
        for child in self.mirror.elements_in(node) {
            if test(child) { found.push(child) } else { self.outermost(child, test, found) }
        }
    }

    fn cells(&self, row: &'a Node) -> Vec<&'a Node> {
        let mut cells = Vec::new();
        self.outermost(row, is_cell, &mut cells);
        cells
    }

    /// Its first words in sight, be they a link's or a button's.
    fn header_text(&self, header: &'a Node) -> String {
        let mut first = "";
        let _ = self.pieces(header, &|_| false, &mut |piece| match piece {
            Piece::Text { text, is_concealed: false } if text.contains(char::is_alphabetic) => {
                first = text;
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        });
        tidy(first)
    }

    fn headers_of(&self, table: &'a Node) -> Vec<String> {
        let mut rows = Vec::new();
        self.outermost(table, |node| node.role == "row", &mut rows);
        let mut rows = rows.into_iter().take(3).map(|row| self.cells(row));
        let headers = rows.find(|cells| cells.iter().filter(|cell| cell.role == "columnheader").count() > 1);
        headers.into_iter().flatten().map(|header| self.header_text(header)).collect()
    }

    /// A row's cells, each with its column's header, or with `#1` and so on where it has none.
    pub(super) fn columns(&self, row: &'a Node) -> Vec<(&'a Node, String)> {
        let around = self.lineage(row.id).filter_map(|id| self.mirror.node(id));
        let table = around.into_iter().find(|node| matches!(&*node.role, "table" | "grid" | "treegrid"));
        let (cells, known) = (self.cells(row), &mut *self.headers.borrow_mut());
        let headers = table.map(|table| &*known.entry(table.id).or_insert_with(|| self.headers_of(table)));
        // A cell that spans columns puts the others out of step.
        let headers = headers.filter(|headers| headers.len() == cells.len());
        let name = |at: usize| headers.map(|headers| headers[at].clone()).filter(|header| !header.is_empty());
        cells
            .into_iter()
            .enumerate()
            .map(|(at, cell)| (cell, name(at).unwrap_or_else(|| format!("#{}", at + 1))))
            .collect()
    }

    /// That of the cell which an element is, or is in.
    pub fn column_of(&self, id: NodeId) -> Option<String> {
        let mut around = self.lineage(id).filter_map(|id| self.mirror.node(id));
        let cell = around.find(|node| is_cell(node)).filter(|cell| cell.role != "columnheader")?;
        let row = around.find(|node| node.role == "row")?;
        self.columns(row).into_iter().find(|(own, _)| own.id == cell.id).map(|(_, name)| name)
    }
}
