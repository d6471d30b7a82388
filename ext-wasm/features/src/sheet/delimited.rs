//! Reads CSV and its kin, and cells that were pasted from a spreadsheet.

use encoding_rs::{Encoding, UTF_8};
use tabroost_base::text::quoted;
use tabroost_protocol::Result;

use super::columns::Mapping;
use super::{Cell, Grid, Kind, Line, MOST_COLUMNS, MOST_ROWS, MOST_TITLE_ROWS, refusal, too_wide};

/// At most one cell more than a line may have is kept.
fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut start, mut lines_before) = (csv::StringRecord::new(), 0, 0);
    let next = move || {
        reader.read_record(&mut record).ok()?.then_some(())?;
        let raw = text.get(std::mem::replace(&mut start, reader.position().byte() as usize)..start)?;
        let number = lines_before + raw.len() - raw.trim_start_matches('\n').len() + 1;
        lines_before += raw.matches('\n').count();
        // The reader would take the following rows for part of the cell.
        let has_open_quote = record.as_slice().contains('\n') && raw.matches('"').count() % 2 == 1;
        let cells = record.iter().take(MOST_COLUMNS).chain(record.iter().skip(MOST_COLUMNS).find(|it| !it.is_empty()));
        Some(Line { number, cells: cells.map(|text| Cell::new(Kind::Text, text)).collect(), has_open_quote })
    };
    std::iter::from_fn(next).filter(|line| !line.cells.iter().all(Cell::is_blank))
}

pub(super) fn read(bytes: &[u8], label: Option<&str>, mapping: &Mapping) -> Result<Grid> {
    let encoding = label.map_or(Ok(UTF_8), |label| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| {
            refusal(format!("`encoding` is {}. Try windows-1252, shift_jis or utf-16le.", quoted(label, 40)))
        })
    })?;
    let (text, encoding, is_damaged) = encoding.decode(bytes);
    if text.contains('\0') {
        return Err(refusal("It is not a text file. In your spreadsheet, save it as .xlsx or as CSV UTF-8."));
    }
    if is_damaged {
        return Err(refusal(format!(
            "It is not {} text. In your spreadsheet, save it as .xlsx or as CSV UTF-8, or give its `encoding`, such as \
             windows-1252.",
            encoding.name()
        )));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    // The delimiter is the one with which the header names the most parameters.
    let candidates = b",;\t|".iter().filter_map(|&delimiter| {
        let top: Vec<_> = lines(&text, delimiter).take(MOST_TITLE_ROWS).collect();
        mapping.find_header(&top).map(|(at, named)| (!named, at, !top[at].cells.len(), delimiter))
    });
    let Some((_, at, _, delimiter)) = candidates.min_by_key(|&(named, at, width, _)| (named, at, width)) else {
        let tops = b",;\t|".iter().map(|&delimiter| Vec::from_iter(lines(&text, delimiter).take(MOST_TITLE_ROWS)));
        let parted = |top: &Vec<Line>| top.iter().filter(|line| line.cells.len() > 1).count();
        return Err(mapping.no_header(&tops.min_by_key(|top| !parted(top)).unwrap_or_default()));
    };
    let lines: Vec<_> = lines(&text, delimiter).skip(at).take(MOST_ROWS + 2).collect();
    if lines.iter().any(|line| line.cells.len() > MOST_COLUMNS) {
        return Err(too_wide());
    }
    Ok(Grid { lines, sheet: None, is_comma_separated: delimiter == b',' })
}
