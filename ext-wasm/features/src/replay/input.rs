//! The rows that a call gives, as values or as a file. All of them are checked before the first one runs.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tabroost_act::giving::{Uploads, upload_folders};
use tabroost_base::text::quoted;
use tabroost_call::context::Cx;
use tabroost_protocol::args::Scalar;
use tabroost_protocol::commands::routines::{RowsFile, RowsInput};
use tabroost_protocol::host_request::{HostRequest, LocalFile};
use tabroost_protocol::parameters::{self, Parameter};
use tabroost_protocol::{Code, Problem, Result};

use crate::routine::Routine;
use crate::sheet::{self, Row, Table, write};
use crate::steps::action::Action;
use crate::steps::template::{self, Values};

pub struct Input {
    pub table: Table,
    /// For each row, all that its run gets.
    pub sets: Vec<Values>,
    /// That of a file which was given by its path, made absolute.
    pub path: Option<String>,
    parameters: Vec<Parameter>,
}

pub fn plain(values: BTreeMap<String, Scalar>) -> Values {
    values.into_iter().map(|(name, value)| (name, value.0)).collect()
}

/// The file's bytes, and its absolute path if it has one.
pub async fn bytes_of(cx: &Cx, file: &RowsFile) -> Result<(Vec<u8>, Option<String>)> {
    let decoded =
        |text: &str| BASE64_STANDARD.decode(text).map_err(|_| Problem::invalid("file.base64", "is no base64."));
    match (&file.path, &file.base64, &file.text) {
        (Some(path), None, None) => {
            cx.env.need_host("Reading a file by its path")?;
            let request = HostRequest::ReadFile { path: path.clone(), contents: true, folders: upload_folders(cx) };
            let LocalFile { path, base64, .. } = cx.connection.ask_host(request).await?;
            Ok((decoded(&base64.unwrap_or_default())?, Some(path)))
        }
        (None, Some(base64), None) => Ok((decoded(base64)?, None)),
        (None, None, Some(text)) => Ok((text.clone().into_bytes(), None)),
        _ => Err(Problem::invalid("file", "needs one of `path`, `base64` and `text`.")),
    }
}

fn table_of(routine: &Routine, rows: Vec<BTreeMap<String, Scalar>>) -> Table {
    let rows: Vec<_> = rows.into_iter().map(plain).collect();
    let names = routine.params.iter().map(|param| &param.name);
    let names: Vec<_> = names.filter(|name| rows.iter().any(|row| row.contains_key(*name))).collect();
    let row = |values: Values| Row {
        line: None,
        cells: names.iter().map(|name| values.get(*name).cloned().unwrap_or_default()).collect(),
        values,
    };
    let columns = names.iter().map(|name| ((*name).clone(), Some((*name).clone()))).collect();
    Table { sheet: None, columns, rows: rows.into_iter().map(row).collect() }
}

impl Input {
    /// `None` if the call has no rows.
    pub async fn read(cx: &Cx, routine: &Routine, given: RowsInput, params: &Values) -> Result<Option<Self>> {
        let RowsInput { rows, file, use_defaults, results } = given;
        routine.know(params, "params")?;
        routine.know(&use_defaults.iter().map(|name| (name.clone(), String::new())).collect(), "useDefaults")?;
        if results.as_ref().is_some_and(|name| write::format_of(name).is_none() || rows.is_none() && file.is_none()) {
            return Err(Problem::invalid("results", "must end in .csv or .xlsx, and goes with `rows` or `file`."));
        }
        let parameters = parameters::of(&json!(routine));
        let (table, path) = match (rows, file) {
            (None, None) => return Ok(None),
            (Some(rows), None) => (table_of(routine, rows), None),
            (None, Some(file)) => {
                let (bytes, path) = bytes_of(cx, &file).await?;
                let name = file.path.as_ref().map_or("the file".to_owned(), |path| quoted(path, 200));
                let table = sheet::read(&bytes, &file, &parameters, params).map_err(|mut problem| {
                    problem.message = format!("Nothing was run, as {name} cannot be used: {}", problem.message);
                    problem
                })?;
                (table, path)
            }
            (Some(_), Some(_)) => return Err(Problem::invalid("rows", "cannot go with `file`. Give one.")),
        };
        // Else each row would get the demonstration's account, say, and pass.
        let mut from_rows = routine.needed(0);
        from_rows.retain(|param| !params.contains_key(&param.name));
        from_rows.retain(|param| param.default.is_none() || !use_defaults.contains(&param.name));
        let values_of = |(index, row): (usize, &Row)| {
            let path = format!("rows[{index}]");
            routine.know(&row.values, &path)?;
            if let Some(param) = from_rows.iter().find(|param| !row.values.contains_key(&param.name)) {
                let name = &param.name;
                let or_default = param
                    .default
                    .as_ref()
                    .map(|it| format!(", or name it in `useDefaults` to send {}", quoted(it, 60)));
                let advice = format!("Give its value in `params`{}.", or_default.unwrap_or_default());
                return Err(match row.line {
                    Some(_) => Problem::new(
                        Code::InvalidParam,
                        format!(
                            "Nothing was run, as the parameter {name} is missing: the file has no column for it. {advice}"
                        ),
                    ),
                    None => Problem::invalid(
                        &format!("{path}.{name}"),
                        format!("is required, so nothing was run. {advice}"),
                    ),
                });
            }
            let values = routine.values(&params.clone().into_iter().chain(row.values.clone()).collect(), 0, &path);
            values.map_err(|mut problem| {
                row.line.inspect(|line| {
                    problem.message = format!("Nothing was run, as on line {line} {}", problem.message)
                });
                problem
            })
        };
        let sets = table.rows.iter().enumerate().map(values_of).collect::<Result<_>>()?;
        Ok(Some(Self { table, sets, path, parameters }))
    }

    /// For a file of one row: how its cells are spelt, in too few bits to tell a value by.
    pub fn only_spelling(&self) -> Option<u16> {
        let [Row { line: Some(_), cells, .. }] = self.table.rows.as_slice() else { return None };
        let used = cells.iter().zip(&self.table.columns).filter(|(_, (_, param))| param.is_some());
        let marks = used.flat_map(|(cell, _)| cell.trim().chars()).map(|c| if c.is_alphanumeric() { '0' } else { c });
        Some(marks.fold(0, |all: u16, mark| all.wrapping_mul(31).wrapping_add(mark as u16)))
    }

    /// What each row is known by in the record of sent rows.
    pub fn identities(&self) -> Vec<Values> {
        let identity = |row: &Row| {
            let mut values = row.values.clone();
            for parameter in &self.parameters {
                let padded = values.get(&parameter.name).and_then(|value| sheet::padded_like(parameter, value));
                values.extend(padded.map(|padded| (parameter.name.clone(), padded)));
            }
            values
        };
        self.table.rows.iter().map(identity).collect()
    }
}

/// A file that is not there must stop the run before its first step, not in the middle of a form.
pub async fn check_uploads(cx: &Cx, routine: &Routine, from_step: usize, sets: &[Values]) -> Result<()> {
    let files = routine.steps.iter().skip(from_step).flat_map(|step| match &step.action {
        Action::Upload { files, .. } => files.as_slice(),
        _ => &[],
    });
    let known = files.filter(|file| template::names(file).all(|name| routine.param(name).is_some()));
    let paths: BTreeSet<_> = known.flat_map(|file| sets.iter().map(|values| template::fill(file, values))).collect();
    Uploads::read(cx, &Vec::from_iter(paths), false).await.map(drop)
}
