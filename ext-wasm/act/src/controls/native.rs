//! The one form in which the browser's own number and date fields take a value.

use tabroost_base::text::quoted;
use tabroost_protocol::{Problem, Result};

use super::amounts::Amount;
use super::dates;

/// `None` if the text is in that form, or is no such value. A number field would drop a comma, and so hold another number.
pub fn in_form(text: &str, input_type: &str) -> Result<Option<String>> {
    let unclear = |advice: String| Problem::invalid("text", format!("is {}, which {advice}.", quoted(text, 60)));
    match input_type {
        "number" if text.parse::<f64>().is_err() => {
            let mut readings = Amount::readings(text);
            readings.retain(|(_, amount)| amount.is_plain_or_money());
            match readings.as_slice() {
                [] => Ok(None),
                [(_, amount)] => Ok(Some(amount.written('.'))),
                [(_, one), (_, other), ..] => {
                    Err(unclear(format!("may be {} or {}. Give one of those", one.written('.'), other.written('.'))))
                }
            }
        }
        "date" => match dates::sure_readings(text).as_slice() {
            [] => Ok(None),
            [date] => Ok(Some(date.iso())),
            [one, other, ..] => Err(unclear(format!("may be {} or {}. Give one of those", one.iso(), other.iso()))),
        },
        "datetime-local" => {
            let split = text.split_once(' ').filter(|(day, _)| dates::Date::of_iso(day).is_some());
            Ok(split.map(|(day, time)| format!("{day}T{time}")))
        }
        _ => Ok(None),
    }
}
