//! The options of `tabroost run` for a spreadsheet. The extension reads the file, and makes that of the results.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use serde_json::{Map, Value, json};
use tabroost_protocol::Problem;

use crate::file_access;
use crate::home::write_file;

const MOST_BYTES: usize = 16 << 20;
/// What the extension's messages call each option.
const OPTIONS: [(&str, &str); 9] = [
    ("`params`", "--param"),
    ("`useDefaults`", "--use-default"),
    ("`encoding`", "--encoding"),
    ("`sheet`", "--sheet"),
    ("`columns`", "--column"),
    ("`ignoreColumns`", "--ignore-column"),
    ("`asWritten`", "--as-written"),
    ("`dateOrder`", "--date-order"),
    ("`decimalMark`", "--decimal-mark"),
];

#[derive(Args)]
pub struct RowsArgs {
    /// Run once for each row of this CSV, .xlsx or .ods file, whose header names parameters; - is stdin
    #[arg(long, value_name = "FILE")]
    pub rows: Option<PathBuf>,
    /// Write each row with its status, reason and outputs to this .csv or .xlsx file
    #[arg(long, value_name = "FILE", requires = "rows")]
    results: Option<PathBuf>,
    /// Send the demonstration's value for this parameter, which has no column
    #[arg(long, value_name = "NAME", requires = "rows")]
    pub use_default: Vec<String>,
    /// The workbook's sheet, if several have such rows
    #[arg(long, value_name = "NAME", requires = "rows")]
    sheet: Option<String>,
    /// The parameter that a column gives, if its header is another word
    #[arg(long, value_name = "COLUMN=NAME", requires = "rows", value_parser = pair)]
    column: Vec<(String, String)>,
    /// Leave out this column, given by its header or its number
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    ignore_column: Vec<String>,
    /// Type this column's cells as they stand, without reading them as dates or numbers
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    as_written: Vec<String>,
    /// Whether 03/04/2031 starts with its day or its month
    #[arg(long, value_name = "ORDER", requires = "rows", value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// The mark before a number's decimals
    #[arg(long, value_name = "MARK", requires = "rows", value_parser = [".", ","])]
    decimal_mark: Option<String>,
    /// A CSV file's encoding, if it is neither UTF-8 nor marked, such as windows-1252
    #[arg(long, requires = "rows")]
    encoding: Option<String>,
}

fn pair(given: &str) -> Result<(String, String)> {
    let (column, name) = given.rsplit_once('=').context("write it as COLUMN=NAME")?;
    Ok((column.to_owned(), name.to_owned()))
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MOST_BYTES, "It is over {} MiB. Split it.", MOST_BYTES >> 20);
    Ok(bytes)
}

/// With the options as they are spelt here.
pub fn in_own_words(mut problem: Problem) -> Problem {
    problem.message = OPTIONS.iter().fold(problem.message.clone(), |message, (name, flag)| message.replace(name, flag));
    problem
}

impl RowsArgs {
    /// The `file` of `run_routine`.
    pub fn file(&self) -> Result<Option<Value>> {
        let Some(path) = &self.rows else { return Ok(None) };
        let bytes = bytes_of(path).with_context(|| format!("Nothing was run, as {} cannot be used", path.display()))?;
        let columns: Map<_, _> = self.column.iter().map(|(column, name)| (column.clone(), json!(name))).collect();
        Ok(Some(json!({
            "base64": BASE64_STANDARD.encode(bytes), "encoding": self.encoding, "sheet": self.sheet, "columns": columns,
            "ignoreColumns": self.ignore_column, "asWritten": self.as_written,
            "dateOrder": self.date_order, "decimalMark": self.decimal_mark,
        })))
    }

    /// The `resultsAs` of `run_routine`. A file that cannot be written is refused now, and not after the rows.
    pub fn results_format(&self) -> Result<Option<String>> {
        let Some(path) = &self.results else { return Ok(None) };
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        ensure!(["csv", "xlsx"].contains(&format.as_str()), "--results must name a .csv or .xlsx file.");
        let real = |path: &Path| path.canonicalize().ok();
        let is_input = real(path).is_some() && real(path) == self.rows.as_deref().and_then(real);
        ensure!(!is_input, "--results names the file of the rows, which it would replace. Choose another name.");
        let path = std::path::absolute(path)?;
        file_access::check_writable(&path, "")?;
        let unwritable = || format!("Nothing was run, as {} cannot be written", path.display());
        match path.exists() {
            true => File::options().append(true).open(&path).with_context(unwritable)?,
            false => tempfile::tempfile_in(path.parent().unwrap_or(&path)).with_context(unwritable)?,
        };
        Ok(Some(format))
    }

    /// Takes the file out of a reply, and writes it.
    pub fn write_results(&self, reply: &mut Value) -> Result<()> {
        let Some(path) = self.results.as_deref().map(std::path::absolute).transpose()? else { return Ok(()) };
        let file = std::mem::replace(&mut reply["results"], json!({ "path": path }));
        write_file(&path, &BASE64_STANDARD.decode(file["base64"].as_str().unwrap_or_default())?, 0o600)
    }
}
