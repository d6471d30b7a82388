//! Recognises text that only tells the time: clocks, today's date, "3 minutes ago". A time that is a fact of the page,
//! such as an opening hour, is left alone.

use jiff::Timestamp;
use jiff::tz::Offset;
use tabroost_base::text::MONTHS;

const MASK: &str = "‹time›";
const CUES: [&str; 17] = [
    "updated",
    "as of",
    "generated",
    "refreshed",
    "synced",
    "rendered",
    "checked",
    "clock",
    "loaded",
    "last seen",
    "current time",
    "local time",
    "server time",
    "time now",
    "time is",
    "it is now",
    "now:",
];
const SHORT_UNITS: [&str; 13] =
    ["s", "sec", "second", "m", "min", "minute", "h", "hr", "hour", "moment", "sekunden", "minuten", "stunden"];
const LONG_UNITS: [&str; 19] = [
    "d", "day", "w", "week", "mo", "month", "y", "year", "tagen", "stunde", "seconde", "heure", "jour", "segundo",
    "minuto", "hora", "día", "tag", "wochen",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

/// The line with each stretch that tells the time as one mask. `at` is when the line was read.
pub fn masked(line: &str, at: f64) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let plain: Vec<String> = words.iter().map(|word| bare(word)).collect();
    let mut hidden = vec![false; words.len()];
    hide_spans(&plain, &mut hidden);
    hide_clocks(&line.to_lowercase(), &plain, at, &mut hidden);
    let mut shown: Vec<&str> =
        words.iter().zip(hidden).map(|(word, hidden)| if hidden { MASK } else { *word }).collect();
    shown.dedup_by(|a, b| *a == MASK && *b == MASK);
    shown.join(" ")
}

/// `3 minutes ago`, `2h 5m left`, `vor 3 Minuten`, `just now`.
fn hide_spans(words: &[String], hidden: &mut [bool]) {
    let unit_in = |word: &str, units: &[&str]| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        units.contains(&unit) || unit.strip_suffix('s').is_some_and(|unit| units.contains(&unit))
    };
    let is_amount = |word: &str| {
        word.parse::<u32>().is_ok()
            || ["a", "an", "one", "few", "about", "over", "almost", "less", "than"].contains(&word)
    };
    for (at, word) in words.iter().enumerate() {
        let is_unit = |other: &str| {
            unit_in(other, &SHORT_UNITS)
                || (!matches!(word.as_str(), "left" | "remaining" | "in") && unit_in(other, &LONG_UNITS))
        };
        let is_part = |other: &&String| is_amount(other) || is_unit(other);
        let span = match word.as_str() {
            "ago" | "left" | "remaining" => at - words[..at].iter().rev().take_while(is_part).count()..at + 1,
            "vor" | "hace" | "y" => at..at + 1 + words[at + 1..].iter().take_while(is_part).count(),
            "now" if at > 0 && words[at - 1] == "just" => at - 1..at + 1,
            "yesterday" => at..at + 1,
            _ => continue,
        };
        let is_phrase = matches!(word.as_str(), "now" | "yesterday");
        if is_phrase || words[span.clone()].iter().any(|other| other != word && is_unit(other)) {
            hidden[span].fill(true);
        }
    }
}

/// The minute of `14:35`, `2:35pm` or `2031-01-05T14:35:07Z`, and whether it has seconds.
fn clock(word: &str) -> Option<(i8, bool)> {
    let (hour, rest) = word.split_once(':')?;
    let hour = hour.rsplit('t').next()?;
    let is_range = rest.get(2..).is_some_and(|after| !after.starts_with(':') && after.contains(':'));
    let minute = rest.get(..2)?.parse().ok().filter(|minute| (0..60).contains(minute))?;
    (hour.len() <= 2 && hour.parse::<u8>().is_ok() && !is_range).then_some((minute, rest[2..].starts_with(':')))
}

fn is_name(word: &str, names: &[&str]) -> bool {
    word.len() >= 3 && names.iter().any(|name| name.starts_with(word))
}

fn numeric_date(word: &str) -> Option<Vec<i16>> {
    word.split(['-', '/', '.'])
        .map(|part| part.parse().ok())
        .collect::<Option<Vec<i16>>>()
        .filter(|parts| parts.len() == 3)
}

fn hide_clocks(line: &str, words: &[String], at: f64, hidden: &mut [bool]) {
    let utc = |at: f64| Offset::UTC.to_datetime(Timestamp::from_millisecond(at as i64).unwrap_or_default());
    let is_stamp = CUES.iter().any(|cue| line.contains(cue)) || words.get(1).is_some_and(|first| first == "time");
    // Time zones differ by whole half hours, and a page takes a moment to load.
    let is_now = |minute: i8| (utc(at).minute() - minute + 1).rem_euclid(30) <= 3;
    let mut has_clock = false;
    for (place, word) in words.iter().enumerate() {
        let has_meridiem = words.get(place + 1).is_some_and(|next| matches!(next.as_str(), "am" | "pm"));
        let is_alone = words.len() <= 2 + usize::from(has_meridiem);
        if clock(word).is_some_and(|(minute, has_seconds)| has_seconds || is_stamp || is_alone || is_now(minute)) {
            hidden[place..=place + usize::from(has_meridiem)].fill(true);
            has_clock = true;
        }
    }

    let days = [-14.0, 14.0].map(|hours| utc(at + hours * 3_600_000.0));
    let is_today = |day: i16, is_month: &dyn Fn(i8) -> bool| {
        days.iter().chain([&utc(at)]).any(|today| i16::from(today.day()) == day && is_month(today.month()))
    };
    let day_of = |place: usize| {
        words.get(place)?.trim_end_matches(char::is_alphabetic).parse::<i16>().ok().filter(|day| (1..32).contains(day))
    };
    for (place, word) in words.iter().enumerate() {
        if let Some(parts) = numeric_date(word) {
            let is_current = [(2, 1), (0, 1), (1, 0)]
                .iter()
                .any(|(day, month)| is_today(parts[*day], &|now| i16::from(now) == parts[*month]));
            hidden[place] |= has_clock || is_current;
        } else if is_name(word, &MONTHS)
            && let Some((beside, day)) =
                [place + 1, place.wrapping_sub(1)].into_iter().find_map(|beside| Some((beside, day_of(beside)?)))
            && (has_clock || is_today(day, &|now| MONTHS[now as usize - 1].starts_with(word.as_str())))
        {
            let (first, last) = (place.min(beside), place.max(beside));
            let has_weekday = first > 0 && is_name(&words[first - 1], &WEEKDAYS);
            let has_year = words.get(last + 1).is_some_and(|year| year.len() == 4 && year.starts_with("20"));
            hidden[first - usize::from(has_weekday)..=last + usize::from(has_year)].fill(true);
        }
    }
}
