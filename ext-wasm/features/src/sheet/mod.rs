//! Spreadsheets: a person's file as values for a routine's parameters, and tables as files that are safe to open.

mod columns;
pub mod dates;
mod delimited;
mod numbers;
mod ods;
mod strays;
mod workbook;
pub mod write;
mod xlsx;

use tabroost_base::text::quoted;
use tabroost_protocol::commands::routines::RowsFile;
use tabroost_protocol::parameters::Parameter;
use tabroost_protocol::{Code, Problem, Result};

use self::columns::{Column, Mapping};
pub use self::numbers::padded_like;
use crate::steps::template::Values;

pub const MOST_BYTES: usize = 16 << 20;
const MOST_ROWS: usize = 10_000;
const MOST_COLUMNS: usize = 256;
/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Text,
    /// A workbook's, with a point as its decimal mark.
    Number,
    /// A workbook's, as `2031-12-24`.
    Date,
    Error,
    /// A formula that no spreadsheet has worked out yet.
    Uncomputed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Cell {
    text: String,
    kind: Kind,
}

impl Cell {
    fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind }
    }

    fn trimmed(&self) -> &str {
        self.text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
    }

    fn is_blank(&self) -> bool {
        self.trimmed().is_empty()
    }
}

/// A row of the file that is not blank.
#[derive(Clone, Debug, Default)]
struct Line {
    /// From 1.
    number: usize,
    cells: Vec<Cell>,
    has_open_quote: bool,
}

/// A file's lines from its header on.
struct Grid {
    lines: Vec<Line>,
    sheet: Option<String>,
    /// Commas part its cells, so a comma is hardly its decimal mark.
    is_comma_separated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// In the file, from 1.
    pub line: Option<usize>,
    /// As the file has them, one for each header.
    pub cells: Vec<String>,
    /// As the routine gets them.
    pub values: Values,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub sheet: Option<String>,
    /// Each header, and the parameter that its column gives.
    pub columns: Vec<(String, Option<String>)>,
    pub rows: Vec<Row>,
}

fn refusal(complaint: impl Into<String>) -> Problem {
    Problem::new(Code::InvalidParam, complaint)
}

fn too_large(complaint: impl Into<String>) -> Problem {
    Problem::new(Code::LimitExceeded, complaint)
}

fn too_wide() -> Problem {
    too_large(format!("It has over {MOST_COLUMNS} columns. Remove those that the routine does not need."))
}

fn grid(bytes: &[u8], options: &RowsFile, mapping: &Mapping) -> Result<Grid> {
    if bytes.len() > MOST_BYTES {
        return Err(too_large(format!("It is over {} MiB. Split it.", MOST_BYTES >> 20)));
    }
    match workbook::is_workbook(bytes)? {
        true => workbook::read(bytes, options.sheet.as_deref(), mapping),
        false if options.sheet.is_some() => Err(refusal("It is no workbook, so leave out `sheet`.")),
        false => delimited::read(bytes, options.encoding.as_deref(), mapping),
    }
}

/// For a person to say what each column means. They need not name a parameter.
pub fn headers(bytes: &[u8], options: &RowsFile, parameters: &[Parameter]) -> Result<Vec<String>> {
    match grid(bytes, options, &Mapping::new(parameters, options)?) {
        Ok(grid) => Ok(grid.lines[0].cells.iter().map(|cell| cell.trimmed().to_owned()).collect()),
        Err(problem) => {
            problem.detail("headers").and_then(|it| serde::Deserialize::deserialize(it).ok()).ok_or(problem)
        }
    }
}

/// `given` fills empty cells. An error's message continues "The file cannot be used:".
pub fn read(bytes: &[u8], options: &RowsFile, parameters: &[Parameter], given: &Values) -> Result<Table> {
    let mapping = Mapping::new(parameters, options)?;
    let Grid { mut lines, sheet, is_comma_separated } = grid(bytes, options, &mapping)?;
    if lines.len() > MOST_ROWS + 1 {
        return Err(too_large(format!("It has over {MOST_ROWS} rows. Split it.")));
    }
    let header = lines.remove(0);
    let columns = mapping.columns(&header)?;
    // A second table, or a printed page, repeats the header.
    lines.retain(|line| line.cells != header.cells);
    if lines.is_empty() {
        return Err(refusal(format!("It has no rows under its header, on line {}.", header.number)));
    }
    strays::refuse(&lines, &columns)?;
    let mut rows = lines.iter().map(|line| row(line, &columns, given)).collect::<Result<Vec<_>>>()?;

    let mark = options.decimal_mark.and_then(|mark| mark.as_str().chars().next());
    let usual_mark = numbers::usual_mark(&lines, &columns).or((is_comma_separated && columns.len() > 1).then_some('.'));
    for (at, column) in columns.iter().enumerate() {
        let Column::Of { parameter, title, is_as_written: false } = column else { continue };
        let filled = || lines.iter().enumerate().filter_map(|(row, line)| Some((row, line.cells.get(at)?)));
        let filled: Vec<_> = filled().filter(|(_, cell)| !cell.is_blank()).collect();
        let cells: Vec<_> = filled.iter().map(|(_, cell)| *cell).collect();
        let (dates, numbers) = (
            dates::Column::new(parameter, &cells, options.date_order),
            numbers::Column::new(parameter, &cells, mark, usual_mark),
        );
        for (row, cell) in filled {
            let converted = match (&dates, &numbers) {
                _ if let Some(fault) = strays::fault_of(cell) => Err(fault.to_owned()),
                (Some(dates), _) => dates.convert(cell),
                (_, Some(numbers)) => numbers.convert(cell),
                _ => continue,
            };
            let value = converted.map_err(|complaint| {
                let shown = if parameter.secret { "a value".to_owned() } else { quoted(cell.trimmed(), 60) };
                let line = lines[row].number;
                refusal(format!("Line {line} has {shown} under {}, which {complaint}", quoted(title, 60)))
                    .with("line", line)
                    .with("column", title.as_str())
            })?;
            rows[row].values.insert(parameter.name.clone(), value);
        }
    }
    let describe = |(cell, column): (&Cell, &Column)| {
        (cell.trimmed().to_owned(), column.parameter().map(|parameter| parameter.name.clone()))
    };
    Ok(Table { sheet, columns: header.cells.iter().zip(&columns).map(describe).collect(), rows })
}

fn row(Line { number, cells, .. }: &Line, columns: &[Column], given: &Values) -> Result<Row> {
    let mut values = Values::new();
    for (at, column) in columns.iter().enumerate() {
        let Some(Parameter { name, secret, default, .. }) = column.parameter() else { continue };
        let refuse = |complaint: String| Err(refusal(complaint).with("line", *number));
        match cells.get(at).map(|cell| if *secret { cell.text.as_str() } else { cell.trimmed() }) {
            None | Some("") if given.contains_key(name) => {}
            None => {
                return refuse(format!(
                    "Line {number} ends before its {name}. Complete or remove it, or give {name} in `params`."
                ));
            }
            Some("") if default.is_none() => {
                return refuse(format!("Line {number} has no {name}. Fill it in, or give {name} in `params`."));
            }
            Some(value) => _ = values.insert(name.clone(), value.to_owned()),
        }
    }
    let text_at = |at| cells.get(at).map(|cell: &Cell| cell.text.clone()).unwrap_or_default();
    Ok(Row { line: Some(*number), cells: (0..columns.len()).map(text_at).collect(), values })
}
