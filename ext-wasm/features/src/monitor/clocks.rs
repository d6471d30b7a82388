//! Recognises text that only tells the time: clocks, today's date, "3 minutes ago". A time that is a fact of the page,
//! such as an opening hour, is left alone.

use jiff::Timestamp;
use jiff::tz::Offset;
use tabroost_base::text::MONTHS;

use super::ages;

const MASK: &str = "‹time›";
/// After one of these, a time says when the page was made.
const CUES: [&str; 13] = [
    "updated",
    "as of",
    "generated",
    "refreshed",
    "synced",
    "rendered",
    "built",
    "last checked",
    "last seen",
    "current time",
    "local time",
    "server time",
    "clock",
];
/// What may stand between a cue and its time, besides a date.
const FILLERS: [&str; 6] = ["", "at", "on", "is", "today", "now"];
const SHORT_UNITS: [&str; 9] = ["s", "sec", "second", "m", "min", "minute", "h", "hr", "hour"];
const LONG_UNITS: [&str; 8] = ["d", "day", "w", "week", "mo", "month", "y", "year"];
/// How far a page's clock may be behind ours, and ahead of it, in minutes.
const LAG: std::ops::RangeInclusive<i32> = -1..=2;
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

/// The line with each stretch that tells the time as one mask. `at` is when the line was read.
///
/// A time that merely could be the present one, in some time zone, is masked with that zone. So it is the same in two
/// reads only if it has kept pace with the real clock.
pub fn masked(line: &str, at: f64) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let plain: Vec<String> = words.iter().map(|word| bare(word)).collect();
    let mut hidden = vec![false; words.len()];
    hide_spans(&plain, &mut hidden);
    let zone = hide_clocks(&plain, at, &mut hidden);
    let mut shown: Vec<&str> =
        words.iter().zip(hidden).map(|(word, hidden)| if hidden { MASK } else { *word }).collect();
    shown.dedup_by(|a, b| *a == MASK && *b == MASK);
    let shown = ages::masked(&shown.join(" "), MASK);
    match zone {
        Some(minutes) if minutes != 0 => shown.replace(MASK, &format!("‹time+{minutes}›")),
        _ => shown,
    }
}

/// Ages and countdowns of several parts, or with short units: `3h 2m ago`, `2h 5m left`.
fn hide_spans(words: &[String], hidden: &mut [bool]) {
    let unit_in = |word: &str, units: &[&str]| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        units.contains(&unit) || unit.strip_suffix('s').is_some_and(|unit| units.contains(&unit))
    };
    let is_amount =
        |word: &str| word.parse::<u32>().is_ok() || ["a", "an", "one", "few", "about", "less", "than"].contains(&word);
    for (at, word) in words.iter().enumerate().filter(|(_, word)| matches!(word.as_str(), "ago" | "left" | "remaining"))
    {
        let is_unit = |other: &str| unit_in(other, &SHORT_UNITS) || word == "ago" && unit_in(other, &LONG_UNITS);
        let start = at - words[..at].iter().rev().take_while(|other| is_amount(other) || is_unit(other)).count();
        if words[start..at].iter().any(|other| is_unit(other)) {
            hidden[start..=at].fill(true);
        }
    }
}

/// The minute of the day of `14:35`, `2:35pm` or `2031-01-05t14:35:07z`. `next` is the word after it.
fn clock(word: &str, next: &str) -> Option<i32> {
    let (hour, rest) = word.split_once(':')?;
    let hour: i32 = hour.rsplit('t').next().filter(|hour| hour.len() <= 2)?.parse().ok()?;
    let is_range = rest.get(2..).is_some_and(|after| !after.starts_with(':') && after.contains(':'));
    let minute: i32 = rest.get(..2)?.parse().ok().filter(|minute| (0..60).contains(minute))?;
    let is_half = |half: &str| next == half || word.ends_with(half);
    let hour = if is_half("am") || is_half("pm") { hour % 12 + 12 * i32::from(is_half("pm")) } else { hour };
    (!is_range).then_some(hour * 60 + minute)
}

fn follows_cue(words: &[String]) -> bool {
    let is_between = |word: &&String| {
        FILLERS.contains(&word.as_str())
            || word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains(':')
            || is_name(word, &MONTHS)
            || is_name(word, &WEEKDAYS)
    };
    let lead = words[..words.len() - words.iter().rev().take_while(is_between).count()].join(" ");
    CUES.iter().any(|cue| lead.strip_suffix(cue).is_some_and(|head| !head.ends_with(char::is_alphabetic)))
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

/// Returns how many minutes east of UTC a clock is that has no cue.
fn hide_clocks(words: &[String], at: f64, hidden: &mut [bool]) -> Option<i32> {
    let utc = |at: f64| Offset::UTC.to_datetime(Timestamp::from_millisecond(at as i64).unwrap_or_default());
    let now = (at / 60_000.0).rem_euclid(1440.0) as i32;
    // Time zones differ by whole half hours.
    let zone_of = |minute: i32| LAG.map(|lag| (minute + lag - now).rem_euclid(1440)).find(|east| east % 30 == 0);
    let (mut is_stamp, mut has_fixed_time, mut zone) = (false, false, None);
    for (place, word) in words.iter().enumerate() {
        let next = words.get(place + 1).map_or("", String::as_str);
        let Some(minute) = clock(word, next) else { continue };
        if follows_cue(&words[..place]) {
            is_stamp = true;
        } else if let Some(east) = zone_of(minute) {
            zone = zone.or(Some(east));
        } else {
            has_fixed_time = true;
            continue;
        }
        hidden[place..=place + usize::from(matches!(next, "am" | "pm"))].fill(true);
    }
    // The day of an appointment is a fact, even if it is today.
    if has_fixed_time && !is_stamp {
        return zone;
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
            hidden[place] |= is_stamp || is_current;
        } else if is_name(word, &MONTHS)
            && let Some((beside, day)) =
                [place + 1, place.wrapping_sub(1)].into_iter().find_map(|beside| Some((beside, day_of(beside)?)))
            && (is_stamp || is_today(day, &|now| MONTHS[now as usize - 1].starts_with(word.as_str())))
        {
            let (first, last) = (place.min(beside), place.max(beside));
            let has_weekday = first > 0 && is_name(&words[first - 1], &WEEKDAYS);
            let has_year = words.get(last + 1).is_some_and(|year| year.len() == 4 && year.starts_with("20"));
            hidden[first - usize::from(has_weekday)..=last + usize::from(has_year)].fill(true);
        }
    }
    zone
}
