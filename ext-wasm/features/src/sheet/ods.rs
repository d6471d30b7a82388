//! Reads OpenDocument workbooks.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::Range;

use calamine::{Data, Ods, Reader, Sheet};
use quick_xml::events::{BytesStart, Event};
use tabroost_protocol::Result;

use super::workbook::{Cells, Workbook, cell_of, damaged, spelt};
use super::{Cell, Kind, too_large};

/// The library makes room for the whole rectangle around a sheet's cells.
const MOST_CELLS: u64 = 3_000_000;

/// What the library does not tell of a cell that holds something.
#[derive(Default)]
struct Look {
    rows: Range<u32>,
    columns: Range<u32>,
    merged_rows: u32,
    is_percentage: bool,
    /// Of a number.
    shown: Option<String>,
}

pub(super) struct Book<'a> {
    book: Ods<Cursor<&'a [u8]>>,
    /// For each sheet, in order.
    looks: Vec<Vec<Look>>,
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.into_owned())
}

fn count(element: &BytesStart, name: &str) -> u32 {
    attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

fn looks_in(content: &str) -> Result<Vec<Vec<Look>>> {
    let (mut reader, mut sheets) = (quick_xml::Reader::from_str(content), Vec::<Vec<Look>>::new());
    let (mut rows, mut columns, mut is_in_cell) = (0..0_u32, 0..0_u32, false);
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(element) | Event::Empty(element) => match element.name().0 {
                "table:table" => {
                    sheets.push(Vec::new());
                    rows = 0..0;
                }
                "table:table-row" => {
                    rows = rows.end..rows.end.saturating_add(count(&element, "table:number-rows-repeated"));
                    columns = 0..0;
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    columns = columns.end..columns.end.saturating_add(count(&element, "table:number-columns-repeated"));
                    let kind = attribute(&element, "office:value-type");
                    is_in_cell = kind.is_some();
                    let look = kind.map(|kind| Look {
                        rows: rows.clone(),
                        columns: columns.clone(),
                        merged_rows: count(&element, "table:number-rows-spanned"),
                        is_percentage: kind == "percentage",
                        shown: (kind == "float").then(String::new),
                    });
                    sheets.last_mut().into_iter().zip(look).for_each(|(sheet, look)| sheet.push(look));
                }
                // A comment comes before the cell's own paragraph.
                "text:p" => shown_of(&mut sheets, is_in_cell).into_iter().for_each(String::clear),
                _ => {}
            },
            Event::Text(text) => {
                shown_of(&mut sheets, is_in_cell)
                    .into_iter()
                    .for_each(|shown| shown.push_str(text.xml10_content().trim()));
            }
            Event::Eof => return Ok(sheets),
            _ => {}
        }
    }
}

fn shown_of(sheets: &mut [Vec<Look>], is_in_cell: bool) -> Option<&mut String> {
    sheets.last_mut()?.last_mut().filter(|_| is_in_cell)?.shown.as_mut()
}

impl<'a> Book<'a> {
    /// `content` is its `content.xml`.
    pub fn open(bytes: &'a [u8], content: &str) -> Result<Self> {
        let looks = looks_in(content)?;
        let area = |sheet: &Vec<Look>| {
            let end = |of: fn(&Look) -> u32| u64::from(sheet.iter().map(of).max().unwrap_or_default());
            end(|look| look.rows.end) * end(|look| look.columns.end)
        };
        if looks.iter().map(area).fold(0, u64::saturating_add) > MOST_CELLS {
            return Err(too_large("Its sheets span over 3 million cells. Save only the sheet with the rows."));
        }
        Ok(Self { book: Ods::new(Cursor::new(bytes)).map_err(damaged)?, looks })
    }
}

impl Look {
    /// For the formats without which a number reads as another: a percentage, and a code such as `01234` or `123-4567`.
    fn as_shown(&self, number: f64) -> Option<Cell> {
        if self.is_percentage {
            return Some(Cell::new(Kind::Number, format!("{}%", spelt(number * 100.0))));
        }
        let shown = self.shown.as_ref().filter(|shown| shown.starts_with('0') || shown.contains('-'))?;
        let is_code =
            number >= 1.0 && !shown.contains(['.', ',']) && shown.replace(['-', ' '], "").parse() == Ok(number);
        is_code.then(|| Cell::new(Kind::Text, shown))
    }
}

impl Workbook for Book<'_> {
    fn sheets(&self) -> Vec<Sheet> {
        self.book.sheets_metadata().to_vec()
    }

    fn cells(&mut self, sheet: &str, most_rows: usize) -> Result<Cells> {
        let (range, mut cells) = (self.book.worksheet_range(sheet).map_err(damaged)?, Cells::default());
        let place = self.sheets().iter().position(|other| other.name == sheet);
        let looks = place.and_then(|at| self.looks.get(at)).map_or(&[][..], Vec::as_slice);
        let mut by_place = HashMap::new();
        for look in looks {
            by_place.extend(
                look.rows.clone().flat_map(|row| look.columns.clone().map(move |column| ((row, column), look))),
            );
        }
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let place = (top + row as u32, left + column as u32);
            let shown = match (data, by_place.get(&place)) {
                (Data::Float(number), Some(look)) => look.as_shown(*number),
                _ => None,
            };
            cells.put(place, shown.unwrap_or_else(|| cell_of(data)));
            if cells.height() > most_rows {
                break;
            }
        }
        for look in looks.iter().filter(|look| look.merged_rows > 1) {
            cells.merge_down(
                (look.rows.start, look.columns.start),
                look.rows.start.saturating_add(look.merged_rows - 1),
            );
        }
        Ok(cells)
    }
}
