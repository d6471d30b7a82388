//! Picks a workbook's sheet, and spells its cells as the sheet shows them.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{Data, Sheet, SheetType, SheetVisible};
use tabroost_base::text::{listed, quoted};
use tabroost_protocol::parameters::fold;
use tabroost_protocol::{Problem, Result};
use zip::ZipArchive;

use super::columns::Mapping;
use super::{
    Cell, Grid, Kind, Line, MOST_COLUMNS, MOST_ROWS, MOST_TITLE_ROWS, ods, refusal, too_large, too_wide, xlsx,
};

const MOST_UNPACKED_BYTES: u64 = 128 << 20;

/// The cells that hold something, by row and column from 0.
#[derive(Default)]
pub(super) struct Cells {
    rows: BTreeMap<u32, Vec<Cell>>,
    is_too_wide: bool,
}

impl Cells {
    pub fn put(&mut self, (row, column): (u32, u32), cell: Cell) {
        let column = column as usize;
        self.is_too_wide |= !cell.is_blank() && column >= MOST_COLUMNS;
        if !cell.is_blank() && column < MOST_COLUMNS {
            let cells = self.rows.entry(row).or_default();
            cells.resize(cells.len().max(column + 1), Cell::default());
            cells[column] = cell;
        }
    }

    pub fn get(&self, (row, column): (u32, u32)) -> Option<&Cell> {
        self.rows.get(&row)?.get(column as usize).filter(|cell| !cell.is_blank())
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// A cell that is merged with those below it holds for each of their rows.
    pub fn merge_down(&mut self, top: (u32, u32), last_row: u32) {
        let Some(cell) = self.get(top).cloned() else { return };
        let below: Vec<_> = self.rows.range(top.0..=last_row.max(top.0)).map(|(row, _)| *row).collect();
        below.into_iter().for_each(|row| self.put((row, top.1), cell.clone()));
    }

    fn lines(self) -> Vec<Line> {
        let width = self.rows.values().map(Vec::len).max().unwrap_or_default();
        let line = |(row, mut cells): (u32, Vec<Cell>)| {
            cells.resize(width, Cell::default());
            Line { number: row as usize + 1, cells, has_open_quote: false }
        };
        self.rows.into_iter().map(line).collect()
    }
}

pub(super) trait Workbook {
    fn sheets(&self) -> Vec<Sheet>;
    /// It may stop once it has more than `most_rows`.
    fn cells(&mut self, sheet: &str, most_rows: usize) -> Result<Cells>;
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Problem {
    let cause = quoted(&cause.to_string(), 120);
    refusal(format!("It is damaged, or no .xlsx or .ods workbook ({cause}). Save it again from your spreadsheet."))
}

/// To the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3.
pub(super) fn spelt(number: f64) -> String {
    format!("{number:.14e}").parse::<f64>().unwrap_or(number).to_string()
}

fn clock(seconds: u64) -> String {
    let start = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    if seconds.is_multiple_of(60) { start } else { format!("{start}:{:02}", seconds % 60) }
}

fn moment(day: &str, seconds: u64) -> Cell {
    if seconds == 0 { Cell::new(Kind::Date, day) } else { Cell::new(Kind::Text, format!("{day} {}", clock(seconds))) }
}

/// The numbers of `10:30:00` or `PT10H30M00S`, as seconds.
fn seconds_in(time: &str) -> u64 {
    let numbers = time.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
    numbers.zip([3600, 60, 1]).map(|(number, unit)| u64::from(number) * unit).sum()
}

pub(super) fn cell_of(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::default(),
        Data::String(text) => Cell::new(Kind::Text, text.replace("\r\n", "\n")),
        Data::Bool(truth) => Cell::new(Kind::Text, truth.to_string()),
        Data::Int(number) => Cell::new(Kind::Number, number.to_string()),
        // Its last digits are lost, which this spelling says.
        Data::Float(number) if number.abs() >= 1e15 => {
            Cell::new(Kind::Number, format!("{number:E}").replace('E', "E+"))
        }
        Data::Float(number) => Cell::new(Kind::Number, spelt(*number)),
        Data::DateTime(time) if time.as_f64() < 0.0 || time.as_f64() > 3e6 => Cell::new(Kind::Error, "#####"),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            Cell::new(Kind::Text, clock((time.as_f64() * 86_400.0).round() as u64))
        }
        Data::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            let seconds = (time.as_f64().fract() * 86_400.0).round() as u64;
            moment(&format!("{year:04}-{month:02}-{day:02}"), seconds.min(86_399))
        }
        Data::DateTimeIso(text) => {
            let (day, time) = text.split_once('T').unwrap_or((text, ""));
            moment(day, seconds_in(time))
        }
        Data::DurationIso(text) => Cell::new(Kind::Text, clock(seconds_in(text))),
        Data::Error(error) => Cell::new(Kind::Error, error.to_string()),
    }
}

pub(super) fn is_workbook(bytes: &[u8]) -> Result<bool> {
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(refusal("It is an old .xls workbook, or has a password. Save it as .xlsx, without a password."));
    }
    Ok(bytes.starts_with(b"PK\x03\x04"))
}

fn open(bytes: &[u8]) -> Result<Box<dyn Workbook + '_>> {
    let (mut archive, mut room) = (ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, MOST_UNPACKED_BYTES);
    // By unpacking them, as the sizes that an archive states may be false.
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(damaged)?;
        let size = if part.size() > room { part.size() } else { unpacked_size(part, room)? };
        room = room.checked_sub(size).ok_or_else(|| {
            too_large(format!(
                "It unpacks to over {} MiB. Save only the sheet with the rows.",
                MOST_UNPACKED_BYTES >> 20
            ))
        })?;
    }
    match archive.by_name("content.xml") {
        Ok(content) => Ok(Box::new(ods::Book::open(bytes, &io::read_to_string(content).map_err(damaged)?)?)),
        Err(_) => Ok(Box::new(xlsx::Book::open(bytes)?)),
    }
}

fn unpacked_size(part: impl Read, most: u64) -> Result<u64> {
    io::copy(&mut part.take(most + 1), &mut io::sink()).map_err(damaged)
}

/// Without a `wanted` sheet, the only one in view that has a header.
pub(super) fn read(bytes: &[u8], wanted: Option<&str>, mapping: &Mapping) -> Result<Grid> {
    let mut book = open(bytes)?;
    let mut sheets = book.sheets();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = |sheets: &[Sheet]| listed(&sheets.iter().map(|it| quoted(&it.name, 40)).collect::<Vec<_>>(), 10, ", ");
    let exact = sheets.iter().find(|sheet| Some(sheet.name.as_str()) == wanted);
    let sheet = match wanted {
        Some(wanted) => {
            let sheet = exact.or_else(|| sheets.iter().find(|sheet| fold(&sheet.name) == fold(wanted)));
            let missing = || refusal(format!("It has no sheet {}. It has: {}.", quoted(wanted, 40), names(&sheets)));
            sheet.ok_or_else(missing)?.name.clone()
        }
        None => {
            let (mut fitting, mut first) = (Vec::new(), None);
            for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
                let top = book.cells(&sheet.name, MOST_TITLE_ROWS)?.lines();
                let header = mapping.find_header(&top);
                fitting.extend(header.map(|(at, named)| (sheet.clone(), (top.len() > at + 1, named))));
                first = first.or(Some(top).filter(|top| !top.is_empty()));
            }
            let best = fitting.iter().map(|(_, fit)| *fit).max();
            let best: Vec<_> = fitting.into_iter().filter(|(_, fit)| Some(*fit) == best).map(|(it, _)| it).collect();
            match best.as_slice() {
                [] => return Err(mapping.no_header(&first.unwrap_or_default())),
                [only] => only.name.clone(),
                several => {
                    let message = format!("Several sheets have such rows: {}. Name one in `sheet`.", names(several));
                    return Err(
                        refusal(message).with("sheets", several.iter().map(|it| it.name.as_str()).collect::<Vec<_>>())
                    );
                }
            }
        }
    };
    let cells = book.cells(&sheet, MOST_TITLE_ROWS + MOST_ROWS + 1)?;
    if cells.is_too_wide {
        return Err(too_wide());
    }
    let mut lines = cells.lines();
    let (at, _) = mapping.find_header(&lines).ok_or_else(|| mapping.no_header(&lines))?;
    Ok(Grid { lines: lines.split_off(at), sheet: Some(sheet), is_comma_separated: false })
}
