//! Reads Excel's workbooks.

use std::io::Cursor;

use calamine::{Data, DataRef, Reader, Sheet, Xlsx};
use tabroost_protocol::Result;

use super::workbook::{Cells, Workbook, cell_of, damaged, spelt};
use super::{Cell, Kind};

pub(super) struct Book<'a>(Xlsx<Cursor<&'a [u8]>>);

impl<'a> Book<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(damaged)
    }
}

/// For the formats without which a number reads as another: a percentage, and a code such as `00000` or `000-0000`.
fn as_shown(number: f64, format: &str) -> Option<Cell> {
    let format = format.split(';').next().unwrap_or_default();
    let unquoted: String = format.split('"').step_by(2).collect();
    if unquoted.replace("\\%", "").contains('%') {
        return Some(Cell::new(Kind::Number, format!("{}%", spelt(number * 100.0))));
    }
    let mask = format.replace(['\\', '"'], "");
    let places = mask.matches('0').count();
    let digits = format!("{:0>places$}", spelt(number));
    let is_code = places > 1 && mask.chars().all(|c| "0- ".contains(c));
    (is_code && digits.len() == places && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| {
        let mut digits = digits.chars();
        Cell::new(
            Kind::Text,
            mask.chars().filter_map(|c| if c == '0' { digits.next() } else { Some(c) }).collect::<String>(),
        )
    })
}

impl Workbook for Book<'_> {
    fn sheets(&self) -> Vec<Sheet> {
        self.0.sheets_metadata().to_vec()
    }

    fn cells(&mut self, sheet: &str, most_rows: usize) -> Result<Cells> {
        let mut cells = Cells::default();
        let mut reader = self.0.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            let data = Data::from(cell.get_value().clone());
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            let shown = match (&data, format) {
                (Data::Float(number), Some(format)) => as_shown(*number, &format.format_code),
                _ => None,
            };
            cells.put(cell.get_position(), shown.unwrap_or_else(|| cell_of(&data)));
            if cells.height() > most_rows {
                return Ok(cells);
            }
        }
        drop(reader);
        // A program that writes a workbook leaves its formulas without values, which must not pass for empty cells.
        let mut reader = self.0.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
            if let (Some(formula), DataRef::Empty, true) = (cell.formula, cell.value, cells.height() <= most_rows) {
                cells.put(cell.pos, Cell::new(Kind::Uncomputed, format!("={formula}")));
            }
        }
        drop(reader);
        for merged in self.0.merge_cells_by_sheet_name(sheet).map_err(damaged)? {
            cells.merge_down(merged.start, merged.end.0);
        }
        Ok(cells)
    }
}
