//! Puts a column of numbers into the form that its field was shown to take.

use tabroost_act::controls::amounts::Amount;
use tabroost_protocol::parameters::Parameter;

use super::workbook::spelt;
use super::{Cell, Kind, Line, columns};

/// The decimal mark that a text proves: `1250,50` and `1.250.000` do, and `1.250` does not.
fn proven_mark(text: &str) -> Option<char> {
    match Amount::readings(text).as_slice() {
        [(mark, _)] if text.contains(['.', ',']) => Some(*mark),
        _ => None,
    }
}

fn agreed_mark<'a>(cells: impl Iterator<Item = &'a Cell>) -> Option<Option<char>> {
    let mut marks = cells.filter(|cell| cell.kind == Kind::Text).filter_map(|cell| proven_mark(cell.trimmed()));
    let first = marks.next()?;
    Some(marks.all(|mark| mark == first).then_some(first))
}

/// The demonstration's value, if it is a number and no code such as `0123` or `+4912`.
fn example_of(parameter: &Parameter) -> Option<Amount> {
    let text = parameter.default.as_deref().filter(|_| parameter.is_typed)?;
    let (_, amount) = Amount::readings(text).into_iter().next()?;
    let is_code = amount.whole.len() > 1 && amount.whole.starts_with('0') || text.contains('+');
    (!is_code && (amount.is_plain_or_money() || amount.unit == "%")).then_some(amount)
}

/// The decimal mark that all of a file's columns of numbers agree on.
pub(super) fn usual_mark(lines: &[Line], columns: &[columns::Column]) -> Option<char> {
    let holds_numbers = |parameter: &Parameter| parameter.takes_number || example_of(parameter).is_some();
    let places = (0..columns.len()).filter(|at| columns[*at].parameter().is_some_and(holds_numbers));
    agreed_mark(places.flat_map(|at| lines.iter().filter_map(move |line| line.cells.get(at)))).flatten()
}

/// With as many decimals as the demonstration's value had, if it differs from that only by zeros at its end. A
/// spreadsheet adds and drops those when it saves a file.
pub fn padded_like(parameter: &Parameter, value: &str) -> Option<String> {
    let example = example_of(parameter).filter(|example| parameter.takes_number || !example.fraction.is_empty())?;
    let point = parameter.default.as_deref().and_then(proven_mark).unwrap_or('.');
    let mut amount = Amount::read(value, point).filter(|amount| amount.written(point) == value)?;
    amount.fraction = format!("{:0<1$}", amount.fraction.trim_end_matches('0'), example.fraction.len());
    Some(amount.written(point))
}

pub(super) struct Column {
    /// The field's decimal mark. Without one, the field may take any text, and only what is plainly a number is changed.
    point: Option<char>,
    /// The demonstration's.
    unit: String,
    /// The file's decimal mark, as the caller said it.
    stated: Option<char>,
    /// The file's decimal mark, as its other cells show it.
    likely: Option<char>,
    /// The first that a cell has.
    currency: Option<String>,
}

impl Column {
    /// `None` unless the parameter is for a number.
    pub fn new(parameter: &Parameter, cells: &[&Cell], stated: Option<char>, usual: Option<char>) -> Option<Self> {
        let example = example_of(parameter);
        if example.is_none() && !parameter.takes_number {
            return None;
        }
        let shown = parameter.default.as_deref().and_then(proven_mark);
        let shown = shown.filter(|_| example.as_ref().is_some_and(|example| !example.fraction.is_empty()));
        let readings = cells.iter().flat_map(|cell| Amount::readings(cell.trimmed())).map(|(_, amount)| amount);
        Some(Self {
            point: shown.or(parameter.takes_number.then_some('.')),
            unit: example.map(|example| example.unit).unwrap_or_default(),
            stated,
            likely: agreed_mark(cells.iter().copied()).unwrap_or(usual),
            currency: readings.filter(Amount::is_plain_or_money).map(|it| it.unit).find(|unit| !unit.is_empty()),
        })
    }

    /// An error continues "which".
    pub fn convert(&self, cell: &Cell) -> Result<String, String> {
        const ESCAPE: &str = "Correct it, or name the column in `asWritten`.";
        let (text, mut readings) = (cell.trimmed(), Amount::readings(cell.trimmed()));
        let is_known = |amount: &Amount| amount.is_plain_or_money() || amount.unit == self.unit;
        if self.point.is_none() {
            let has_marks = text.contains(['.', ',', '−']);
            if !has_marks || text.contains('+') || !readings.iter().any(|(_, amount)| is_known(amount)) {
                return Ok(text.to_owned());
            }
        }
        let certain = if cell.kind == Kind::Number { Some('.') } else { self.stated };
        if let Some(mark) = certain.or(self.likely.filter(|_| readings.len() > 1)) {
            readings = Amount::read(text, mark).map(|amount| (mark, amount)).into_iter().collect();
        }
        let (mark, amount) = match readings.as_slice() {
            [] if let Some(number) =
                text.parse().ok().filter(|it: &f64| text.contains(['e', 'E']) && it.is_finite()) =>
            {
                return Ok(spelt(number).replace('.', &self.point.unwrap_or('.').to_string()));
            }
            [] => return Err(format!("is not a number. {ESCAPE}")),
            [only] => only,
            [(_, one), (_, other), ..] => {
                let (one, other) = (one.written('.'), other.written('.'));
                return Err(format!("may be {one} or {other}. Give the file's decimal mark in `decimalMark`."));
            }
        };
        let usual = Some(&self.unit).filter(|unit| !unit.is_empty()).or(self.currency.as_ref());
        let number = amount.written(self.point.unwrap_or(*mark));
        match usual.filter(|usual| **usual != amount.unit) {
            _ if amount.unit.is_empty() && self.unit == "%" && (f64::EPSILON..1.0).contains(&amount.value().abs()) => {
                Err("may be a share or a percentage. Write it with a %.".to_owned())
            }
            _ if amount.unit.is_empty() => Ok(number),
            _ if !is_known(amount) => Err(format!("has a unit that the field was not shown to take. {ESCAPE}")),
            Some(usual) => Err(format!("is not in {usual}, as the others are. {ESCAPE}")),
            None if self.unit.is_empty() => Ok(number),
            None if text.ends_with(&self.unit) => Ok(format!("{number}{}", self.unit)),
            None => Ok(format!("{}{number}", self.unit)),
        }
    }
}
