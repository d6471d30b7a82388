//! Puts a column of dates into the form that its field was shown to take.

use tabroost_act::controls::dates::{Date, readings, sure_readings};
use tabroost_base::text::MONTHS;
use tabroost_protocol::commands::routines::DateOrder;
use tabroost_protocol::parameters::Parameter;

use super::{Cell, Kind};

pub const ISO: &str = "YYYY-MM-DD";

fn runs(text: &str, is_same: impl Fn(char, char) -> bool) -> Vec<&str> {
    let (mut runs, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let (run, after) = rest.split_at(rest.find(|c| !is_same(first, c)).unwrap_or(rest.len()));
        runs.push(run);
        rest = after;
    }
    runs
}

fn words_and_numbers(text: &str) -> Vec<&str> {
    runs(text, |a, b| (a.is_ascii_digit(), a.is_alphabetic()) == (b.is_ascii_digit(), b.is_alphabetic()))
}

/// In `form`, `YYYY`, `YY`, `MMMM`, `MMM`, `MM`, `M`, `DD` and `D` stand for the parts of the date.
pub fn written(Date { year, month, day }: Date, form: &str) -> String {
    let name = MONTHS[month as usize - 1];
    let name = name[..1].to_uppercase() + &name[1..];
    let part = |run: &str| match run {
        "YYYY" => format!("{year:04}"),
        "YY" => format!("{:02}", year % 100),
        "MMMM" => name.clone(),
        "MMM" => name[..3].to_owned(),
        "MM" => format!("{month:02}"),
        "M" => month.to_string(),
        "DD" => format!("{day:02}"),
        "D" => day.to_string(),
        other => other.to_owned(),
    };
    runs(form, |a, b| a == b).into_iter().map(part).collect()
}

/// The form in which `example` is written, if it shows that.
fn form_of(example: &str) -> Option<String> {
    let (dates, parts) = (readings(example), words_and_numbers(example));
    let is_number = |part: &&str| part.starts_with(|c: char| c.is_ascii_digit());
    let has_name = example.contains(char::is_alphabetic);
    let is_padded = parts.iter().copied().filter(is_number).all(|number| number.len() > 1)
        && (!has_name || parts.iter().any(|part| part.starts_with('0')));
    let (day, month) = if is_padded { ("DD", "MM") } else { ("D", "M") };
    let year = if parts.iter().any(|part| is_number(part) && part.len() == 4) { "YYYY" } else { "YY" };
    let orders: &[&[&str]] = match () {
        () if has_name => &[&[day, year], &[year, day]],
        // A site that parts a date by points puts the day first.
        () if example.contains('.') => &[&[year, month, day], &[day, month, year]],
        () => &[&[year, month, day], &[day, month, year], &[month, day, year]],
    };
    let form = |order: &&[&str]| -> String {
        let mut order = order.iter().copied();
        let token = |part: &&str| match part.chars().next() {
            _ if is_number(part) => order.next().unwrap_or_default().to_owned(),
            Some(letter) if letter.is_alphabetic() => if part.len() == 3 { "MMM" } else { "MMMM" }.to_owned(),
            _ => (*part).to_owned(),
        };
        parts.iter().map(token).collect()
    };
    let mut fitting = orders.iter().map(form).filter(|form| dates.iter().any(|date| written(*date, form) == example));
    fitting.next().filter(|_| fitting.next().is_none())
}

/// What is left of a date when its numbers and its month's name are blanked.
fn shape(text: &str) -> Vec<&str> {
    let blank = |part| match part {
        _ if str::starts_with(part, |c: char| c.is_ascii_digit()) => {
            if str::len(part) == 4 {
                "0000"
            } else {
                "0"
            }
        }
        _ if str::starts_with(part, char::is_alphabetic) => "a",
        marks => marks,
    };
    words_and_numbers(text).into_iter().map(blank).collect()
}

/// For a date in numbers that ends in its year: whether `date` takes the first number for its day.
fn order_of(text: &str, date: Date) -> Option<DateOrder> {
    let first = words_and_numbers(text).first()?.parse::<u32>().ok().filter(|first| *first <= 31)?;
    let is_telling = date.day != date.month && !text.contains(char::is_alphabetic);
    is_telling.then_some(if first == date.day { DateOrder::DayFirst } else { DateOrder::MonthFirst })
}

pub(super) struct Column {
    example: String,
    form: Option<String>,
    /// Every cell has to be a date.
    is_typed: bool,
    stated: Option<DateOrder>,
    /// The order that the column's other cells prove.
    proven: Option<DateOrder>,
}

impl Column {
    /// `None` unless the parameter is for a date.
    pub fn new(parameter: &Parameter, cells: &[&Cell], stated: Option<DateOrder>) -> Option<Self> {
        let example = parameter.default.clone()?;
        let is_short_date = shape(&example) == ["0", "/", "0", "/", "0"] && !readings(&example).is_empty();
        if example.contains(':') || !is_short_date && (sure_readings(&example).is_empty() || shape(&example).len() < 5)
        {
            return None;
        }
        let mut orders = cells.iter().filter_map(|cell| match sure_readings(cell.trimmed()).as_slice() {
            [date] => order_of(cell.trimmed(), *date),
            _ => None,
        });
        let proven = orders.next().filter(|first| orders.all(|order| order == *first));
        Some(Self { form: form_of(&example), example, is_typed: parameter.is_typed, stated, proven })
    }

    /// An error continues "which".
    pub fn convert(&self, cell: &Cell) -> Result<String, String> {
        let (text, mut dates) = (cell.trimmed(), sure_readings(cell.trimmed()));
        if !self.is_typed && cell.kind != Kind::Date {
            return Ok(text.to_owned());
        }
        if let Some(order) = self.stated.or(self.proven.filter(|_| dates.len() > 1)) {
            dates.retain(|date| order_of(text, *date).is_none_or(|own| own == order));
        }
        // Written as the demonstration's was, it needs no reading of ours.
        let is_like_example = shape(text) == shape(&self.example) && !readings(text).is_empty();
        let has_short_year = !shape(text).contains(&"0000") && !readings(text).is_empty();
        match (dates.as_slice(), &self.form) {
            ([date], Some(form)) => Ok(written(*date, form)),
            ([_, ..], _) if is_like_example && self.stated.is_none() => Ok(text.to_owned()),
            // The control knows its own form, or else refuses this one.
            ([date], None) => Ok(date.iso()),
            ([one, other, ..], _) => {
                Err(format!("may be {} or {}. Give the file's order in `dateOrder`.", one.iso(), other.iso()))
            }
            ([], _) if has_short_year && is_like_example => Ok(text.to_owned()),
            ([], _) if has_short_year => Err("has no century. Write the year with four digits.".to_owned()),
            ([], _) => Err("is not a date. Write it like 2031-12-24, or name the column in `asWritten`.".to_owned()),
        }
    }
}
