//! The `set` step: a part of a text, or a date in another form.

use regex_lite::Regex;
use tabroost_act::controls::dates::{Date, sure_readings};
use tabroost_base::text::{iso, quoted};
use tabroost_protocol::{Code, Problem, Result};

use crate::sheet::dates;
use crate::steps::flow::Set;
use crate::steps::template::{self, Values};

fn days_after(date: Date, days: i32) -> Option<Date> {
    let midnight: jiff::Timestamp = format!("{}T00:00:00Z", date.iso()).parse().ok()?;
    Date::of_iso(iso(midnight.as_millisecond() as f64 + f64::from(days) * 86_400_000.0).get(..10)?)
}

pub(super) fn value(Set { value, pattern, add_days, format, .. }: &Set, values: &Values) -> Result<String> {
    let mut text = template::fill(value, values);
    let unfit =
        |text: &str, complaint: &str| Problem::new(Code::Rejected, format!("{} {complaint}", quoted(text, 100)));
    if let Some(pattern) = pattern {
        let found = Regex::new(pattern).map_err(Problem::internal)?.captures(&text);
        let part = found.and_then(|found| found.get(1).or(found.get(0))).map(|part| part.as_str().to_owned());
        text = part.ok_or_else(|| unfit(&text, &format!("does not fit the pattern {}.", quoted(pattern, 100))))?;
    }
    if *add_days == 0 && format.is_none() {
        return Ok(text);
    }
    match sure_readings(text.trim()).as_slice() {
        [date] => days_after(*date, *add_days)
            .map(|date| dates::written(date, format.as_deref().unwrap_or(dates::ISO)))
            .ok_or_else(|| unfit(&text, "is too far off to count days from.")),
        [] => Err(unfit(&text, "is not a date with a whole year.")),
        [one, other, ..] => Err(unfit(&text, &format!("may be {} or {}.", one.iso(), other.iso()))),
    }
}
