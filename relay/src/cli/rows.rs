//! A spreadsheet's rows as values for a routine's parameters.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use tabroost_protocol::spelling::nearest;

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 50;

pub type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    /// Those of the fields that it fills.
    pub labels: Vec<String>,
    pub secret: bool,
    pub required: bool,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// In the file, from 1.
    pub line: usize,
    pub values: Values,
}

struct Record {
    line: usize,
    cells: Vec<String>,
    has_open_quote: bool,
}

/// Without case, spaces and punctuation.
fn fold(text: &str) -> String {
    text.to_uppercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The parameter that a header or an option means: by its name, else by its field's label.
pub fn find<'a>(parameters: &'a [Parameter], spelling: &str) -> Option<&'a Parameter> {
    let folded = Some(fold(spelling)).filter(|folded| !folded.is_empty());
    let only = |fits: &dyn Fn(&Parameter) -> bool| {
        let mut fitting = parameters.iter().filter(|parameter| fits(parameter));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(&|parameter| parameter.name == spelling)
        .or_else(|| only(&|parameter| Some(fold(&parameter.name)) == folded))
        .or_else(|| only(&|parameter| parameter.labels.iter().any(|label| Some(fold(label)) == folded)))
}

/// A sentence that helps with a name that is no parameter.
pub fn advise(parameters: &[Parameter], spelling: &str) -> String {
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    match nearest(spelling, names.iter().copied()).first() {
        Some(name) => format!("Did you mean {name}?"),
        None if names.is_empty() => "The routine has no parameters.".to_owned(),
        None => format!("The routine's parameters are: {}.", names.join(", ")),
    }
}

/// Blank rows are left out.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut start, mut lines_before) = (csv::StringRecord::new(), 0, 0);
    let next = move || {
        reader.read_record(&mut record).ok()?.then_some(())?;
        let raw = &text[std::mem::replace(&mut start, reader.position().byte() as usize)..start];
        let line = lines_before + raw.len() - raw.trim_start_matches('\n').len() + 1;
        lines_before += raw.matches('\n').count();
        // The reader would take the following rows for part of the cell.
        let has_open_quote = record.as_slice().contains('\n') && raw.matches('"').count() % 2 == 1;
        Some(Record { line, cells: record.iter().map(str::to_owned).collect(), has_open_quote })
    };
    std::iter::from_fn(next).filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()))
}

/// The header is the first row that names the most parameters, with whichever delimiter makes it so.
fn find_header(text: &str, parameters: &[Parameter]) -> Option<(u8, usize)> {
    let candidates = b",;\t|".iter().flat_map(|&delimiter| {
        records(text, delimiter).take(MOST_TITLE_ROWS).enumerate().map(move |(at, record)| {
            let named = record.cells.iter().filter(|cell| find(parameters, cell).is_some()).count();
            (named, at, record.cells.len(), delimiter)
        })
    });
    let best = candidates.filter(|(named, ..)| *named > 0).min_by_key(|&(named, at, width, _)| (!named, at, !width));
    best.map(|(_, at, _, delimiter)| (delimiter, at))
}

/// Whether the row is labelled as a total, and a number in it is the sum of its column.
fn is_total(last: &Record, above: &[Record]) -> bool {
    let number = |record: &Record, at: usize| record.cells.get(at)?.trim().replace(',', ".").parse::<f64>().ok();
    let is_sum = |at| {
        let sum: f64 = above.iter().filter_map(|record| number(record, at)).sum();
        number(last, at).is_some_and(|total| (total - sum).abs() < 0.005)
    };
    let is_label =
        |cell: &String| ["TOTAL", "TOTALS", "TOTALE", "GRANDTOTAL", "SUM", "SUMME"].contains(&fold(cell).as_str());
    !above.is_empty() && last.cells.iter().any(is_label) && (0..last.cells.len()).any(is_sum)
}

pub struct Sheet<'a> {
    pub parameters: &'a [Parameter],
    /// What fills an empty cell or a missing column.
    pub given: &'a Values,
    /// Headers, or numbers from 1.
    pub ignored: &'a [String],
}

enum Column<'a> {
    Of(&'a Parameter),
    Ignored,
    Unnamed,
}

impl Sheet<'_> {
    pub fn read(&self, text: &str) -> Result<Vec<Row>> {
        ensure!(!text.contains('\0'), "It is not a text file. In your spreadsheet, save it as CSV UTF-8.");
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let Some(first) = records(&text, b',').next() else { bail!("It is empty. It needs a header and a row.") };
        let Some((delimiter, at)) = find_header(&text, self.parameters) else {
            let start: String = first.cells.join(",").chars().take(80).collect();
            bail!(
                "No row names a parameter, so it has no header. It starts with {start:?}. {}",
                advise(self.parameters, "")
            );
        };
        let mut records = records(&text, delimiter).skip(at);
        let header = records.next().expect("the header was found among these");
        let columns = self.columns(&header)?;
        // A second table, or a printed page, repeats the header.
        let records: Vec<_> = records.filter(|record| record.cells != header.cells).collect();
        if let Some((Record { line, .. }, _)) = records.split_last().filter(|(last, above)| is_total(last, above)) {
            bail!("Line {line} is a total of the rows above it. Remove it.");
        }
        let rows = records.into_iter().map(|record| self.row(&columns, record)).collect::<Result<Vec<_>>>()?;
        ensure!(!rows.is_empty(), "It has no rows under its header, on line {}.", header.line);
        Ok(rows)
    }

    fn columns(&self, header: &Record) -> Result<Vec<Column<'_>>> {
        let mut columns = Vec::new();
        for (title, number) in header.cells.iter().map(|cell| cell.trim()).zip(1..) {
            let is_ignored =
                |name: &String| *name == format!("{number}") || !title.is_empty() && fold(name) == fold(title);
            columns.push(match find(self.parameters, title) {
                _ if self.ignored.iter().any(is_ignored) => Column::Ignored,
                _ if title.is_empty() => Column::Unnamed,
                Some(parameter) => {
                    let name = &parameter.name;
                    let is_taken =
                        columns.iter().any(|column| matches!(column, Column::Of(other) if other.name == *name));
                    ensure!(!is_taken, "Two columns give {name}. Remove one, or pass --ignore-column {number}.");
                    Column::Of(parameter)
                }
                None => bail!(
                    "The column {title:?} is not a parameter. {} To leave it out, pass --ignore-column {title:?}.",
                    advise(self.parameters, title)
                ),
            });
        }
        Ok(columns)
    }

    fn row(&self, columns: &[Column], Record { line, cells, has_open_quote }: Record) -> Result<Row> {
        ensure!(!has_open_quote, "Line {line} opens a quote that is not closed. Close it.");
        let says_something = cells.iter().any(|cell| cell.chars().any(|c| !c.is_whitespace() && !"-–—=_".contains(c)));
        ensure!(says_something, "Line {line} has only dashes. Remove it.");
        let is_stray = |(at, cell): (usize, &String)| {
            !cell.trim().is_empty() && matches!(columns.get(at), None | Some(Column::Unnamed))
        };
        if let Some(number) = cells.iter().enumerate().position(is_stray).map(|at| at + 1) {
            let advice = match number > columns.len() {
                true => "Put a value that holds the delimiter in double quotes.".to_owned(),
                false => format!("Name the column, or pass --ignore-column {number}."),
            };
            bail!("Line {line} has a value in column {number}, which has no header. {advice}");
        }
        let mut values = Values::new();
        for (at, column) in columns.iter().enumerate() {
            let Column::Of(Parameter { name, secret, required, .. }) = column else { continue };
            match cells.get(at).map(|cell| if *secret { cell } else { cell.trim() }) {
                None | Some("") if self.given.contains_key(name) => {}
                None => {
                    bail!("Line {line} ends before its {name}. Complete or remove it, or pass --param {name}=VALUE.")
                }
                Some("") if *required => bail!("Line {line} has no {name}. Fill it in, or pass --param {name}=VALUE."),
                Some(value) => _ = values.insert(name.clone(), value.to_owned()),
            }
        }
        Ok(Row { line, values })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, given: &[(&str, &str)], ignored: &[&str]) -> Result<String> {
        let parameter =
            |name: &str, label: &str| Parameter { name: name.into(), labels: vec![label.into()], ..Default::default() };
        let parameters = &[parameter("customer_name", "Customer name"), parameter("count", "How many?")];
        let given = &given.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let ignored = &ignored.iter().map(|name| name.to_string()).collect::<Vec<_>>();
        let rows = Sheet { parameters, given, ignored }.read(text)?;
        Ok(rows.iter().map(|row| format!("{}:{:?}", row.line, row.values.values())).collect())
    }

    #[test]
    fn any_spreadsheets_file_gives_the_same_values() {
        for (text, line) in [
            ("customer_name,count\n\"Lovelace, Ada\",\"1,5\"", 2),
            ("sep=;\r\nCUSTOMER NAME;Count;\r\n;;\r\nLovelace, Ada;1,5;\r\n\r\n", 4),
            ("Orders, week 3\r\r How many? \tCustomer name *\r1,5\t Lovelace, Ada \r", 4),
            ("Count\ncustomerName|count\n\n\nLovelace, Ada|1,5\ncustomerName|count\n", 5),
        ] {
            assert_eq!(read(text, &[], &[]).unwrap(), format!(r#"{line}:["1,5", "Lovelace, Ada"]"#), "{text:?}");
        }
    }

    #[test]
    fn an_empty_cell_is_empty_unless_a_value_is_given() {
        let text = "customer_name,count\n\"Ada\n\"\"L\"\"\",\nBob,2\n";
        assert_eq!(read(text, &[], &[]).unwrap(), r#"2:["", "Ada\n\"L\""]4:["2", "Bob"]"#);
        assert_eq!(read(text, &[("count", "9")], &[]).unwrap(), r#"2:["Ada\n\"L\""]4:["2", "Bob"]"#);
        assert_eq!(read(",count,Notes\n0,5,x\n", &[], &["1", "notes"]).unwrap(), r#"2:["5"]"#);
    }

    #[test]
    fn a_damaged_file_is_refused_by_name_or_line() {
        for (text, complaint) in [
            (" \n", "It is empty"),
            ("PK\0\0", "not a text file"),
            ("Ada,2\n", "no header"),
            ("count\n", "no rows"),
            ("count;custmer name\n1;Ada\n", "\"custmer name\" is not a parameter. Did you mean customer_name?"),
            ("count,Count\n1,2\n", "Two columns give count"),
            ("customer_name,count\nAda,1\n\"Bob,2\n\"Cy\",3\n", "Line 3 opens a quote"),
            ("customer_name,count\nAda,\"1", "Line 2 opens a quote"),
            ("customer_name,count\nLovelace, Ada,1\n", "Line 2 has a value in column 3"),
            ("customer_name,count\nAda,1\nTotal\n", "Line 3 ends before its count"),
            ("customer_name,count\nAda,1\nBob,2.5\nTotal,3.5\n", "Line 4 is a total"),
            ("customer_name,count\n---,-\nAda,1\n", "Line 2 has only dashes"),
        ] {
            let error = read(text, &[], &[]).unwrap_err().to_string();
            assert!(error.contains(complaint), "{text:?}: {error}");
        }
    }
}
