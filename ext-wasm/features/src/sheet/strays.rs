//! What stands among a spreadsheet's rows and is no data: totals, units, notes and the errors of formulas.

use tabroost_act::controls::amounts::Amount;
use tabroost_act::controls::dates;
use tabroost_base::text::quoted;
use tabroost_protocol::Result;
use tabroost_protocol::parameters::fold;

use super::columns::Column;
use super::{Cell, Kind, Line, refusal};

const TOTALS: [&str; 11] =
    ["TOTAL", "TOTALS", "TOTALE", "TOTAAL", "GRANDTOTAL", "SUBTOTAL", "SUM", "SUMME", "SUMA", "GESAMT", "合計"];
const TYPES: [&str; 8] = ["TEXT", "STRING", "NAME", "ID", "UNIT", "UNITS", "NA", "NONE"];

/// Why a cell cannot be meant as it stands. It continues "which".
pub(super) fn fault_of(cell: &Cell) -> Option<&'static str> {
    let text = cell.trimmed();
    let is_code = |rest: &str| {
        let is_word = |word: &str| word.len() > 2 && word.chars().all(|c| c.is_uppercase() || "/0_¡¿".contains(c));
        ["N/A", "NV", "N/D", "N/B"].contains(&rest) || rest.strip_suffix(['!', '?']).is_some_and(is_word)
    };
    let is_error = text.strip_prefix('#').is_some_and(is_code)
        || text.strip_prefix("Err:").is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok());
    let is_rounded = text.split_once("E+").is_some_and(|(digits, power)| {
        digits.replace(',', ".").parse::<f64>().is_ok() && power.parse::<u8>().is_ok_and(|power| power > 10)
    });
    match cell.kind {
        Kind::Uncomputed => Some("has not been worked out. Open the file in a spreadsheet and save it."),
        _ if is_error || cell.kind == Kind::Error => Some("is the error of a formula. Correct the cell."),
        _ if text.len() > 3 && text.bytes().all(|byte| byte == b'#') => {
            Some("is what a narrow column shows in place of its value. Widen it and save the file again.")
        }
        _ if is_rounded => Some("is a long number that the spreadsheet has rounded. Enter it again, as text."),
        _ => None,
    }
}

fn values_of(cell: &Cell) -> Vec<(char, f64)> {
    ['.', ','].into_iter().filter_map(|point| Some((point, Amount::read(cell.trimmed(), point)?.value()))).collect()
}

fn says_total(cell: &Cell) -> bool {
    let first = cell.text.split_whitespace().next().unwrap_or_default();
    [fold(&cell.text), fold(first)].iter().any(|label| TOTALS.contains(&label.as_str()))
}

/// Whether a number in the line is the sum of its column so far.
fn sums_up(line: &Line, above: &[Line]) -> bool {
    let is_sum = |(at, cell): (usize, &Cell)| {
        values_of(cell).into_iter().any(|(point, total)| {
            let value = |line: &Line| Some(Amount::read(line.cells.get(at)?.trimmed(), point)?.value());
            (above.iter().filter_map(value).sum::<f64>() - total).abs() < 0.005
        }) || cell.kind == Kind::Uncomputed
    };
    !above.is_empty() && line.cells.iter().enumerate().any(is_sum)
}

/// Whether the first line has words where all others have numbers or dates, and nothing that reads as data.
fn is_units(first: &Line, rest: &[Line]) -> bool {
    let is_bracketed = |text: &str| {
        text.starts_with(['(', '[']) && text.ends_with([')', ']']) && !text.contains(|c: char| c.is_ascii_digit())
    };
    let is_figure = |cell: &Cell| {
        Amount::readings(cell.trimmed()).iter().any(|(_, amount)| amount.is_plain_or_money())
            || !dates::readings(cell.trimmed()).is_empty()
    };
    let heads_figures = |at: usize| {
        let mut below = rest.iter().filter_map(|line| line.cells.get(at)).filter(|cell| !cell.is_blank()).peekable();
        let text = first.cells[at].trimmed();
        !is_figure(&first.cells[at]) && text.chars().count() <= 12 && below.peek().is_some() && below.all(is_figure)
    };
    let is_unit = |at: &usize| {
        fault_of(&first.cells[*at]).is_none() && (is_bracketed(first.cells[*at].trimmed()) || heads_figures(*at))
    };
    let is_filler = |at: &usize| {
        let word = fold(&first.cells[*at].text);
        word.is_empty() || TYPES.contains(&word.as_str())
    };
    let filled = || (0..first.cells.len()).filter(|at| !first.cells[*at].is_blank());
    filled().any(|at| is_unit(&at)) && filled().all(|at| is_unit(&at) || is_filler(&at))
}

/// Whether a line stands apart under the table, with one cell of prose where every line above has more.
fn is_note(line: &Line, above: &[Line]) -> bool {
    let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.is_blank()).count();
    let is_apart = above.last().is_some_and(|last| line.number > last.number + 1);
    let is_prose = |cell: &Cell| cell.text.contains(':') || cell.text.split_whitespace().count() > 2;
    filled(line) == 1 && is_apart && line.cells.iter().any(is_prose) && above.iter().all(|line| filled(line) > 1)
}

pub(super) fn refuse(lines: &[Line], columns: &[Column]) -> Result<()> {
    let is_as_written = columns.iter().any(|column| matches!(column, Column::Of { is_as_written: true, .. }));
    let labelled = lines.iter().enumerate().filter(|(_, line)| line.cells.iter().any(says_total)).map(|(at, _)| at);
    // Where many lines have the word it is data, and summing for each would take long.
    let may_be_totals: Vec<_> = labelled.clone().take(10).chain(labelled.rev().take(10)).collect();
    for (at, line) in lines.iter().enumerate() {
        let (Line { number, cells, has_open_quote }, above) = (line, &lines[..at]);
        let says_something = |cell: &Cell| cell.text.chars().any(|c| !c.is_whitespace() && !"-–—=_".contains(c));
        let is_stray =
            |(at, cell): (usize, &Cell)| !cell.is_blank() && matches!(columns.get(at), None | Some(Column::Unnamed));
        let start = || quoted(cells.iter().map(Cell::trimmed).find(|text| !text.is_empty()).unwrap_or_default(), 20);
        let complaint = match cells.iter().enumerate().position(is_stray).map(|at| at + 1) {
            _ if *has_open_quote => "opens a quote that is not closed. Close it.".to_owned(),
            _ if !cells.iter().any(says_something) => "has only dashes. Remove it.".to_owned(),
            Some(column) if column > columns.len() => format!(
                "has a value in column {column}, which has no header. Put a value that holds the delimiter in double \
                 quotes."
            ),
            Some(column) => format!(
                "has a value in column {column}, which has no header. Name the column, or put {column} in \
                 `ignoreColumns`."
            ),
            None if may_be_totals.contains(&at) && sums_up(line, above) => {
                "is a total of the rows above it. Remove it.".to_owned()
            }
            None if at == 0 && !is_as_written && is_units(line, &lines[1..]) => format!(
                "holds units, such as {}, and no data. Remove it. If it is data, name its column in `asWritten`.",
                start()
            ),
            None if is_note(line, above) => {
                "stands apart with one cell, as a note does. Remove it, or the blank line above it.".to_owned()
            }
            None => continue,
        };
        return Err(refusal(format!("Line {number} {complaint}")).with("line", *number));
    }
    Ok(())
}
