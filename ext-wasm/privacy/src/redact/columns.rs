//! Finds the header of the column that a value stands in: in a snapshot, in Markdown, in HTML, or between tabs.

/// A row or a header is looked for no further, which keeps the scan linear.
const LONGEST_ROW: usize = 4096;

/// How a table that is no grid of lines is written: what starts a row, a cell and a header.
const MARKED: [[&str; 3]; 2] = [["- row", "- cell", "- columnheader"], ["<tr", "<td", "<th"]];

/// Is asked about places in rising order, and reads the text between them once.
#[derive(Default)]
pub struct Columns {
    read_until: usize,
    line: usize,
    /// The start of the first line in the latest run of lines that have cells.
    grid: Option<usize>,
    /// The start of the latest header of each kind in `MARKED`.
    headers: [Option<usize>; 2],
}

impl Columns {
    pub fn header<'a>(&mut self, text: &'a str, at: usize) -> Option<&'a str> {
        self.read(text, at);
        self.in_grid(text, at).or_else(|| (0..MARKED.len()).find_map(|kind| self.in_marked(kind, text, at)))
    }

    fn read(&mut self, text: &str, until: usize) {
        let from = self.read_until.min(until);
        let fresh = &text[from..until];
        for end in fresh.match_indices('\n').map(|(at, _)| from + at) {
            let line = &text[self.line..end];
            self.grid = (line.starts_with('|') || line.contains('\t')).then(|| self.grid.unwrap_or(self.line));
            self.line = end + 1;
        }
        for (latest, [.., header]) in self.headers.iter_mut().zip(MARKED) {
            *latest = fresh.rfind(header).map(|at| from + at).or(*latest);
        }
        self.read_until = self.read_until.max(until);
    }

    fn in_grid<'a>(&self, text: &'a str, at: usize) -> Option<&'a str> {
        let before = text.get(self.line..at).filter(|before| before.len() < LONGEST_ROW)?;
        let gap = if before.starts_with('|') { '|' } else { '\t' };
        let headers = text[self.grid?..text.floor_char_boundary(self.grid? + LONGEST_ROW)].lines().next()?;
        let row = text[self.line..text.floor_char_boundary(at + LONGEST_ROW)].lines().next()?;
        let is_alike = headers.matches(gap).count() == row.matches(gap).count();
        headers.split(gap).nth(before.matches(gap).count()).filter(|_| is_alike).map(str::trim)
    }

    fn in_marked<'a>(&self, kind: usize, text: &'a str, at: usize) -> Option<&'a str> {
        let [row, cell, header] = MARKED[kind];
        let row_before = |end: usize| {
            let from = text.floor_char_boundary(end.saturating_sub(LONGEST_ROW));
            // `- rowheader` is a cell.
            let mut starts = text[from..end].rmatch_indices(row).map(|(at, _)| from + at);
            starts.find(|start| !text[start + row.len()..].starts_with(char::is_alphabetic))
        };
        let (last, own) = (self.headers[kind]?, row_before(at)?);
        let before = &text[own..at];
        // In a snapshot, what is indented no further than the row has left it.
        let indent = |at: usize| text[..at].bytes().rev().take(LONGEST_ROW).take_while(|byte| *byte == b' ').count();
        let has_left = before.contains("</tr") || kind == 0 && indent(own + before.rfind("- ")?) <= indent(own);
        let headers = &text[row_before(last)?..text.floor_char_boundary(last + LONGEST_ROW)];
        if has_left || last > own || headers[..last - row_before(last)?].contains(cell) {
            return None;
        }
        let column = before.matches(cell).count() + before.matches("- rowheader").count();
        let named = headers.split(row).nth(1)?.split(header).nth(column).filter(|_| column > 0)?;
        let (opens, closes) = if kind == 0 { ('"', '"') } else { ('>', '<') };
        named.split_once(opens)?.1.split(closes).next()
    }
}
