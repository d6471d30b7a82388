//! Cron lines, in local time.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const MINUTE_MS: f64 = 60_000.0;
const HOUR: i64 = 60;
/// Two leap days can be eight years apart.
const HORIZON: i64 = 9 * 366 * 24 * HOUR;
/// No clock is changed by more.
const LARGEST_SHIFT: i64 = 3 * HOUR;

const SHORTHANDS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

struct Field {
    title: &'static str,
    least: u8,
    most: u8,
    /// Of its values, from the least.
    names: &'static str,
}

const FIELDS: [Field; 5] = [
    Field { title: "minute", least: 0, most: 59, names: "" },
    Field { title: "hour", least: 0, most: 23, names: "" },
    Field { title: "day of the month", least: 1, most: 31, names: "" },
    Field { title: "month", least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec" },
    Field { title: "day of the week", least: 0, most: 7, names: "sun mon tue wed thu fri sat" },
];

/// The values that a field allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Set {
    bits: u64,
    starts_with_star: bool,
}

impl Set {
    fn has(self, value: i8) -> bool {
        self.bits >> value & 1 == 1
    }
}

impl Field {
    fn value(&self, text: &str) -> Option<u8> {
        let named = self.names.split_whitespace().zip(self.least..).find(|(name, _)| *name == text);
        named
            .map(|(_, value)| value)
            .or_else(|| text.parse().ok())
            .filter(|value| (self.least..=self.most).contains(value))
    }

    /// One of `*`, `5` and `1-5`, perhaps with a step such as `/2`.
    fn part(&self, text: &str) -> Option<u64> {
        let (range, step) = text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
        let (from, to) = match range.split_once('-') {
            _ if range == "*" => (self.least, self.most),
            Some((from, "sun")) if from != "sun" && self.value("sun").is_some() => (self.value(from)?, self.most),
            Some((from, to)) => (self.value(from)?, self.value(to)?),
            None if step.is_some() => (self.value(range)?, self.most),
            None => (self.value(range)?, self.value(range)?),
        };
        let step =
            step.map_or(Some(1), |step| step.parse::<u8>().ok()).filter(|step| (1..=self.most + 1).contains(step))?;
        (from <= to).then(|| (from..=to).step_by(step.into()).fold(0, |bits, value| bits | 1 << value))
    }

    fn parse(&self, text: &str) -> Result<Set, String> {
        let Self { title, least, most, .. } = self;
        let bits = text.split(',').try_fold(0, |bits, part| Some(bits | self.part(part)?));
        let complaint =
            || format!("has {text:?} for the {title}. Use {least} to {most}, a rising range, a list, * or */N.");
        Ok(Set { bits: bits.ok_or_else(complaint)?, starts_with_star: text.starts_with('*') })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cron([Set; 5]);

impl Cron {
    /// The error continues a sentence that starts with the line's name.
    pub fn parse(line: &str) -> Result<Self, String> {
        let line = line.trim().to_lowercase();
        let line = SHORTHANDS.iter().find(|(short, _)| *short == line).map_or(line.as_str(), |(_, long)| long);
        let texts: Vec<_> = line.split_whitespace().collect();
        if texts.len() != FIELDS.len() {
            return Err("needs five fields: minute, hour, day of the month, month and day of the week, as in \"0 9 * * mon-fri\".".into());
        }
        let mut sets = [Set::default(); 5];
        for ((set, field), text) in sets.iter_mut().zip(&FIELDS).zip(texts) {
            *set = field.parse(text)?;
        }
        Ok(Self(sets))
    }

    fn fits_day(&self, local: i64) -> bool {
        let ([.., days, months, weekdays], time) = (self.0, civil(local));
        let weekday = time.weekday().to_sunday_zero_offset();
        let (by_date, by_weekday) = (days.has(time.day()), weekdays.has(weekday) || weekday == 0 && weekdays.has(7));
        let needs_both = days.starts_with_star || weekdays.starts_with_star;
        months.has(time.month()) && if needs_both { by_date && by_weekday } else { by_date || by_weekday }
    }

    fn fits(&self, local: i64) -> bool {
        let ([minutes, hours, ..], time) = (self.0, civil(local));
        minutes.has(time.minute()) && hours.has(time.hour()) && self.fits_day(local)
    }

    /// The first time after `after`, both in epoch milliseconds. `utc_offset` gives the minutes by which the local clock
    /// is ahead of UTC at a time.
    ///
    /// A line with set hours runs once when the clock repeats its time, and straight after the change when the clock
    /// skips it. A line for every hour keeps to the time that really passes.
    pub fn next(&self, after: f64, utc_offset: impl Fn(f64) -> i32) -> Option<f64> {
        let local = |minute: i64| minute + i64::from(utc_offset(minute as f64 * MINUTE_MS));
        let is_hourly = self.0[1].bits.count_ones() == 24;
        let start = (after / MINUTE_MS).floor() as i64 + 1;
        let mut minute = start;
        while minute < start + HORIZON {
            let now = local(minute);
            let is_repeat = || {
                let turned_back = local(minute - LARGEST_SHIFT) + LARGEST_SHIFT - now;
                turned_back > 0 && local(minute - turned_back) == now
            };
            let was_skipped = || (local(minute - 1) + 1..now).any(|skipped| self.fits(skipped));
            if self.fits(now) && (is_hourly || !is_repeat()) || !is_hourly && was_skipped() {
                return Some(minute as f64 * MINUTE_MS);
            }
            let is_near = [-LARGEST_SHIFT, 3 * LARGEST_SHIFT].iter().any(|distance| self.fits_day(now + distance));
            minute += if is_near { 1 } else { 2 * LARGEST_SHIFT };
        }
        None
    }
}

/// What a clock shows, from its minutes since 1970.
fn civil(local: i64) -> DateTime {
    Offset::UTC.to_datetime(Timestamp::from_second(local * 60).unwrap_or_default())
}
