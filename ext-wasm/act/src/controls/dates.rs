//! Dates as pages write them.

use tabroost_base::text::MONTHS;

/// A line for each month, with its names in twenty languages.
const MONTH_NAMES: &str = include_str!("months.txt");
/// In a month.
pub(super) const FEWEST_DAYS: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

impl Date {
    fn new(year: &str, month: u32, day: &str) -> Option<Self> {
        let century = match year.len() {
            2 => 2000,
            4 => 0,
            _ => return None,
        };
        let (year, day) = (year.parse::<u32>().ok()? + century, day.parse().ok()?);
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Self { year, month, day })
    }

    /// Reads `2031-12-24`, and nothing else.
    pub fn of_iso(text: &str) -> Option<Self> {
        let (year, rest) = text.split_once('-').filter(|(year, _)| text.len() == 10 && year.len() == 4)?;
        let (month, day) = rest.split_once('-')?;
        Self::new(year, month.parse().ok()?, day)
    }

    pub fn iso(self) -> String {
        format!("{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }

    fn exists(self) -> bool {
        let is_leap = self.year.is_multiple_of(4) && (!self.year.is_multiple_of(100) || self.year.is_multiple_of(400));
        let february = 28 + u32::from(is_leap);
        self.day <= [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][self.month as usize - 1]
    }
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect()
}

/// A whole name outranks the start of one, and "mar" comes last, as it is also a Tuesday.
fn named_month(text: &str) -> Option<u32> {
    let text = text.to_lowercase();
    let mut words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() >= 3).collect();
    words.sort_by_key(|word| *word == "mar");
    let find = |fits: fn(&str, &str) -> bool| {
        words
            .iter()
            .find_map(|word| MONTH_NAMES.lines().position(|names| names.split(' ').any(|name| fits(name, word))))
    };
    find(|name, word| name == word).or_else(|| find(|name, word| name.starts_with(word))).map(|at| at as u32 + 1)
}

pub(super) fn year_in(text: &str) -> Option<u32> {
    numbers(text).into_iter().find(|number| number.len() == 4)?.parse().ok()
}

/// By its name, or by its number before the sign for a month.
pub(super) fn month_in(text: &str) -> Option<u32> {
    let numbered =
        || numbers(text.split_once(['月', '월'])?.0).pop()?.parse().ok().filter(|month| (1..=12).contains(month));
    named_month(text).or_else(numbered)
}

/// The year and month that a calendar's heading names.
pub fn month_of(heading: &str) -> Option<(u32, u32)> {
    year_in(heading).zip(month_in(heading))
}

/// Each date that a text may mean: `03/04/2031` has two.
pub fn readings(text: &str) -> Vec<Date> {
    let by_number = |year, month: &str, day| Date::new(year, month.parse().ok()?, day);
    let mut dates: Vec<_> = match (named_month(text), numbers(text).as_slice()) {
        _ if text.contains(':') => Vec::new(),
        (Some(month), [year, day]) if year.len() == 4 => vec![Date::new(year, month, day)],
        (Some(month), [day, year]) => vec![Date::new(year, month, day)],
        (None, [year, month, day]) if year.len() == 4 => vec![by_number(year, month, day)],
        (None, [one, other, year]) => vec![by_number(year, one, other), by_number(year, other, one)],
        _ => Vec::new(),
    }
    .into_iter()
    .flatten()
    .collect();
    dates.dedup();
    dates
}

/// The date, if the text has a whole year, can mean only one, and says little else.
pub fn only_reading(text: &str) -> Option<Date> {
    let is_date = text.len() <= 60 && numbers(text).iter().any(|number| number.len() == 4);
    match readings(text).as_slice() {
        [date] if is_date => Some(*date),
        _ => None,
    }
}

/// As [`readings`], for a text that is to be written in another form: it has a whole year, names a day that exists, and
/// says nothing that would be lost.
pub fn sure_readings(text: &str) -> Vec<Date> {
    let midnights = [" 12:00:00 AM", " 12:00 AM", "T00:00:00", " 00:00:00", " 0:00:00", " 00:00", " 0:00"];
    let text = midnights.into_iter().find_map(|time| text.strip_suffix(time)).unwrap_or(text).to_lowercase();
    let weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let is_filler = |word: &str| {
        ["", "st", "nd", "rd", "th", "of", "de", "年", "月", "日"].contains(&word)
            || word.len() >= 3 && weekdays.iter().any(|name| name.starts_with(word))
    };
    let months_of = |word: &str| {
        let count =
            |fits: &dyn Fn(&str) -> bool| MONTH_NAMES.lines().filter(|names| names.split(' ').any(fits)).count();
        Some(count(&|name| name == word))
            .filter(|whole| *whole > 0)
            .unwrap_or_else(|| count(&|name| name.starts_with(word)))
    };
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !is_filler(word)).collect();
    let is_plain = match words[..] {
        [] => true,
        [month] if month.len() >= 3 && MONTHS.iter().any(|english| english.starts_with(month)) => true,
        [month] => months_of(month) == 1 && named_month(month).is_some() && named_month(month) == named_month(&text),
        _ => false,
    };
    let mut dates = match numbers(&text).as_slice() {
        _ if !is_plain => Vec::new(),
        [all] if all.len() == 8 && text.len() == 8 && (all.starts_with("19") || all.starts_with("20")) => {
            readings(&[&all[..4], &all[4..6], &all[6..]].join("-"))
        }
        numbers if numbers.iter().any(|number| number.len() == 4) => readings(&text),
        _ => Vec::new(),
    };
    dates.retain(|date| date.exists());
    dates
}

/// The days that a text may mean to a calendar: its [`sure_readings`], or for one like `24.12.31` those in any order and
/// either century.
pub(super) fn meanings(text: &str) -> Vec<Date> {
    let parts: Vec<_> = text.split(['/', '.', '-']).collect();
    let is_short = |part: &&str| part.len() <= 2 && numbers(part) == [*part];
    let (&[first, second, third], true) = (parts.as_slice(), parts.iter().all(is_short)) else {
        return sure_readings(text);
    };
    let orders = [(third, first, second), (third, second, first), (first, second, third)];
    let recent = orders.into_iter().filter_map(|(year, month, day)| Date::new(year, month.parse().ok()?, day));
    let mut dates: Vec<_> = recent.flat_map(|date| [date, Date { year: date.year - 100, ..date }]).collect();
    dates.retain(|date| date.exists());
    dates
}

/// The page may add a time of day.
pub(super) fn without_time(text: &str) -> &str {
    text.find(':').map_or(text, |at| text[..at].trim_end_matches(|c: char| c.is_ascii_digit()))
}

pub fn is_shown(date: Date, held: &str) -> bool {
    readings(without_time(held)).contains(&date)
}

/// `None` unless `wanted` is a date and nothing more.
pub fn agree(wanted: &str, held: &str) -> Option<bool> {
    let words = wanted.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2).count();
    if words > usize::from(named_month(wanted).is_some()) {
        return None;
    }
    match only_reading(wanted) {
        Some(date) => Some(is_shown(date, held)),
        None => only_reading(without_time(held)).filter(|date| readings(wanted).contains(date)).map(|_| true),
    }
}

/// An ISO date in the form that a placeholder such as `DD.MM.YYYY` or `jj/mm/aaaa` shows.
pub fn in_form(text: &str, placeholder: &str) -> Option<String> {
    let date = Date::of_iso(text)?;
    let form = placeholder.trim().to_lowercase();
    let separator = form.chars().find(|c| "/.-".contains(*c))?;
    let part = |group: &str| {
        let letter =
            group.chars().next().filter(|first| first.is_alphabetic() && group.chars().all(|c| c == *first))?;
        match (letter, group.chars().count()) {
            ('m', 1 | 2) => Some((1, format!("{:02}", date.month))),
            ('m', _) => None,
            (_, 4) => Some((0, format!("{:04}", date.year))),
            ('y', 2) => Some((0, format!("{:02}", date.year % 100))),
            (_, 1 | 2) => Some((2, format!("{:02}", date.day))),
            _ => None,
        }
    };
    let (mut kinds, parts): (Vec<_>, Vec<_>) =
        form.split(separator).map(part).collect::<Option<Vec<_>>>()?.into_iter().unzip();
    kinds.sort_unstable();
    (kinds == [0, 1, 2]).then(|| parts.join(&separator.to_string()))
}

/// Whether `text` has the date's numbers in the order that a placeholder shows.
pub(super) fn is_written_as(date: Date, placeholder: &str, text: &str) -> bool {
    let values = |text| numbers(text).into_iter().map(|number| number.parse::<u32>().ok()).collect::<Vec<_>>();
    in_form(&date.iso(), placeholder).as_deref().is_some_and(|written| values(written) == values(text))
}

/// The placeholder that would stand for a date in digits, if that can be read in only one way.
pub fn form_of(example: &str) -> Option<String> {
    let date = only_reading(example).filter(|_| !example.contains(char::is_alphabetic))?;
    let separator = example.chars().find(|c| "/.-".contains(*c))?;
    let groups = numbers(example);
    let parts = match groups.first()? {
        year if year.len() == 4 => ["yyyy", "mm", "dd"],
        _ if date.day == date.month => return None,
        first if first.parse() == Ok(date.day) => ["dd", "mm", "yyyy"],
        _ => ["mm", "dd", "yyyy"],
    };
    Some(parts.join(&separator.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_year_may_stand_at_either_end_and_in_either_century() {
        let days = |text| meanings(text).into_iter().map(Date::iso).collect::<Vec<_>>();
        assert_eq!(days("24.12.85"), ["2085-12-24", "1985-12-24"]);
        assert_eq!(days("30/3/31"), ["2031-03-30", "1931-03-30", "2030-03-31", "1930-03-31"]);
        assert_eq!(days("2031-12-24"), ["2031-12-24"]);
        for other in ["", "..", "1.2.3", "12-34-56", "1.2.30a", "+1.2.30", "10.0.0.12", "31.02.45", "é.1.20"] {
            assert!(days(other).is_empty(), "{other}");
        }
    }

    #[test]
    fn a_placeholder_tells_the_order_of_the_numbers() {
        let third_of_april = Date { year: 2031, month: 4, day: 3 };
        assert!(is_written_as(third_of_april, "DD.MM.YYYY", "3/4/2031"));
        assert!(!is_written_as(third_of_april, "mm/dd/yyyy", "03/04/2031"));
        assert!(!is_written_as(third_of_april, "Pick a day", "03/04/2031"));
    }
}
