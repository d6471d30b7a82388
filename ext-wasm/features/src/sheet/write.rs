//! Writes a table as a file in which no cell runs as a formula.

use std::io::{Cursor, Write};

use serde_json::Value;
use tabroost_base::text::in_markup;
use tabroost_protocol::commands::routines::SheetFormat;
use tabroost_protocol::{Problem, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::content::rows::csv_line;

/// Excel takes no more in a cell, counted in UTF-16.
const MOST_UNITS: usize = 32_767;
const CUT: &str = " [cut off: save as CSV to get all of it]";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// By a file name's ending.
pub fn format_of(name: &str) -> Option<SheetFormat> {
    let ending = name.rsplit_once('.')?.1.to_lowercase();
    [SheetFormat::Csv, SheetFormat::Xlsx].into_iter().find(|format| format.as_str() == ending)
}

pub fn mime_type(format: SheetFormat) -> &'static str {
    match format {
        SheetFormat::Csv => "text/csv",
        SheetFormat::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    }
}

/// `records` are objects. The header has each of their keys, after those of `first`.
pub fn file(format: SheetFormat, first: &[String], records: &[Value]) -> Result<Vec<u8>> {
    let mut header: Vec<_> = first.iter().map(String::as_str).collect();
    for key in records.iter().filter_map(Value::as_object).flat_map(|record| record.keys()) {
        if !header.contains(&key.as_str()) {
            header.push(key);
        }
    }
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let cells = |record: &Value| header.iter().map(|key| text(&record[key])).collect::<Vec<_>>();
    let lines = [header.iter().map(|key| (*key).to_owned()).collect()].into_iter().chain(records.iter().map(cells));
    match format {
        // Without the mark, Excel takes it for a legacy encoding.
        SheetFormat::Csv => Ok(lines
            .fold("\u{feff}".to_owned(), |all, line| all + &csv_line(line.iter().map(String::as_str)))
            .into_bytes()),
        SheetFormat::Xlsx => workbook(lines).map_err(Problem::internal),
    }
}

/// XML cannot hold control characters, so a workbook spells them `_x0007_`.
fn escaped(text: &str) -> String {
    let (mut units, is_long) = (0, text.encode_utf16().count() > MOST_UNITS);
    let fits = |c: &char| {
        units += c.len_utf16();
        !is_long || units <= MOST_UNITS - CUT.len()
    };
    let kept: String = text.chars().take_while(fits).chain(CUT.chars().filter(|_| is_long)).collect();
    let spell = |(at, c): (usize, char)| match c {
        '\t' | '\n' => c.to_string(),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => format!("_x{:04X}_", c as u32),
        '_' if kept[at..].starts_with("_x") && kept.as_bytes().get(at + 6) == Some(&b'_') => "_x005F_".to_owned(),
        _ => c.to_string(),
    };
    in_markup(&kept.char_indices().map(spell).collect::<String>())
}

/// A number only if a spreadsheet shows it just as it is written, so that `007` and a long id stay text.
fn cell(place: &str, text: &str) -> String {
    match text.parse::<f64>().ok().filter(|number| number.is_finite() && text.len() <= 11) {
        _ if text.is_empty() => String::new(),
        Some(number) if number.to_string() == text => format!(r#"<c r="{place}"><v>{text}</v></c>"#),
        Some(number) if format!("{number:.2}") == text => format!(r#"<c r="{place}" s="1"><v>{text}</v></c>"#),
        _ => format!(r#"<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#, escaped(text)),
    }
}

/// `A` for 0, and `AA` for 26.
fn letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn workbook(lines: impl Iterator<Item = Vec<String>>) -> zip::result::ZipResult<Vec<u8>> {
    let (main, kinds) =
        (format!("{SCHEMAS}/spreadsheetml/2006/main"), format!("{SCHEMAS}/officeDocument/2006/relationships"));
    let row = |(line, number): (Vec<String>, usize)| {
        let cells = line.iter().enumerate().map(|(at, text)| cell(&format!("{}{number}", letters(at)), text));
        format!(r#"<row r="{number}">{}</row>"#, cells.collect::<String>())
    };
    let links = |links: &[(&str, &str)]| {
        let link =
            |(kind, to): &(&str, &str)| format!(r#"<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{to}"/>"#);
        let all: String = links.iter().map(link).collect();
        format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#)
    };
    let types =
        [("workbook", "sheet.main"), ("worksheets/sheet1", "worksheet"), ("styles", "styles")].map(|(part, kind)| {
            let kind = format!("application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml");
            format!(r#"<Override PartName="/xl/{part}.xml" ContentType="{kind}"/>"#)
        });
    let parts = [
        (
            "[Content_Types].xml",
            format!(
                "<Types xmlns=\"{SCHEMAS}/package/2006/content-types\"><Default Extension=\"rels\" \
                 ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>{}</Types>",
                types.concat()
            ),
        ),
        ("_rels/.rels", links(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", links(&[("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")])),
        (
            "xl/workbook.xml",
            format!(
                "<workbook xmlns=\"{main}\" xmlns:r=\"{kinds}\"><sheets>\
                 <sheet name=\"Sheet1\" sheetId=\"1\" r:id=\"worksheet\"/></sheets></workbook>"
            ),
        ),
        (
            "xl/styles.xml",
            format!(
                "<styleSheet xmlns=\"{main}\"><fonts><font><sz val=\"11\"/><name val=\"Calibri\"/></font></fonts>\
                 <fills><fill><patternFill patternType=\"none\"/></fill><fill><patternFill patternType=\"gray125\"/></fill>\
                 </fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId=\"0\"/>\
                 <xf numFmtId=\"2\" applyNumberFormat=\"1\"/></cellXfs><cellStyles>\
                 <cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>"
            ),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!(
                r#"<worksheet xmlns="{main}"><sheetData>{}</sheetData></worksheet>"#,
                lines.zip(1..).map(row).collect::<String>()
            ),
        ),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, SimpleFileOptions::default())?;
        write!(archive, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    Ok(archive.finish()?.into_inner())
}
