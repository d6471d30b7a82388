//! Finds a file's header, and the parameter that each column gives.

use tabroost_base::text::quoted;
use tabroost_protocol::commands::routines::RowsFile;
use tabroost_protocol::parameters::{Parameter, advise, find, fold};
use tabroost_protocol::{Problem, Result};
use unicode_normalization::UnicodeNormalization;

use super::{Line, MOST_TITLE_ROWS, refusal};

pub(super) enum Column<'a> {
    Of { parameter: &'a Parameter, title: String, is_as_written: bool },
    Ignored,
    Unnamed,
}

impl<'a> Column<'a> {
    pub fn parameter(&self) -> Option<&'a Parameter> {
        if let Self::Of { parameter, .. } = self { Some(parameter) } else { None }
    }
}

pub(super) struct Mapping<'a> {
    parameters: &'a [Parameter],
    options: &'a RowsFile,
    /// The columns that the caller has given a parameter.
    chosen: Vec<(&'a str, &'a Parameter)>,
}

/// An option names a column by its header, or by its number from 1.
fn is_named(name: &str, title: &str, number: usize) -> bool {
    name == number.to_string() || !fold(title).is_empty() && fold(name) == fold(title)
}

fn titles(line: &Line) -> Vec<&str> {
    line.cells.iter().map(|cell| cell.trimmed()).collect()
}

impl<'a> Mapping<'a> {
    pub fn new(parameters: &'a [Parameter], options: &'a RowsFile) -> Result<Self> {
        let choose = |(column, name): (&'a String, &'a String)| match find(parameters, name) {
            Some(parameter) => Ok((column.as_str(), parameter)),
            None => Err(refusal(format!(
                "`columns` names {}, which is not a parameter. {}",
                quoted(name, 60),
                advise(parameters, name)
            ))),
        };
        Ok(Self { parameters, options, chosen: options.columns.iter().map(choose).collect::<Result<_>>()? })
    }

    fn parameter_of(&self, title: &str, number: usize) -> Option<&'a Parameter> {
        let title: String = title.nfc().collect();
        let chosen = self.chosen.iter().find(|(column, _)| is_named(column, &title, number));
        chosen.map(|(_, parameter)| *parameter).or_else(|| find(self.parameters, &title))
    }

    /// The first of the lines that names the most parameters, and how many that is.
    pub fn find_header(&self, lines: &[Line]) -> Option<(usize, usize)> {
        let named = |line: &Line| {
            titles(line).into_iter().zip(1..).filter(|(title, at)| self.parameter_of(title, *at).is_some()).count()
        };
        let counts = lines.iter().take(MOST_TITLE_ROWS).map(named).enumerate();
        counts.filter(|(_, named)| *named > 0).min_by_key(|&(at, named)| (!named, at))
    }

    /// For a file in which [`Self::find_header`] finds none.
    pub fn no_header(&self, lines: &[Line]) -> Problem {
        // A title above the header has fewer cells.
        let width = |line: &&Line| line.cells.iter().filter(|cell| !cell.is_blank()).count();
        let Some(first) = lines.iter().take(MOST_TITLE_ROWS).min_by_key(|line| !width(line)) else {
            return refusal("It is empty. It needs a header and a row.");
        };
        let message = format!(
            "No row names a parameter, so it has no header. It starts with {}. {} If its headers are other words, \
             say what they mean in `columns`.",
            quoted(&titles(first).join(","), 80),
            advise(self.parameters, "")
        );
        refusal(message).with("headers", titles(first))
    }

    pub fn columns(&self, header: &Line) -> Result<Vec<Column<'a>>> {
        let (titles, mut columns) = (titles(header), Vec::<Column>::new());
        let refuse = |complaint: String| Err(refusal(complaint).with("headers", titles.clone()));
        for (title, number) in titles.iter().copied().zip(1..) {
            let is_in = |names: &[String]| names.iter().any(|name| is_named(name, title, number));
            columns.push(match self.parameter_of(title, number) {
                _ if is_in(&self.options.ignore_columns) => Column::Ignored,
                Some(parameter) if columns.iter().filter_map(Column::parameter).any(|it| it.name == parameter.name) => {
                    let name = &parameter.name;
                    return refuse(format!("Two columns give {name}. Remove one, or put {number} in `ignoreColumns`."));
                }
                Some(parameter) => {
                    Column::Of { parameter, title: title.to_owned(), is_as_written: is_in(&self.options.as_written) }
                }
                None if title.is_empty() => Column::Unnamed,
                None => {
                    return refuse(format!(
                        "The column {} is not a parameter. {} Say what it means in `columns`, or name it in \
                         `ignoreColumns`.",
                        quoted(title, 60),
                        advise(self.parameters, title)
                    ));
                }
            });
        }
        let is_there = |name: &str| titles.iter().zip(1..).any(|(title, number)| is_named(name, title, number));
        match self.chosen.iter().find(|(column, _)| !is_there(column)) {
            Some((column, _)) => refuse(format!("It has no column {}, which `columns` names.", quoted(column, 60))),
            None => Ok(columns),
        }
    }
}
