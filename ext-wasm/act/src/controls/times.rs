//! Times of day as pages write them, alone or after a date.

use super::dates::{Date, meanings, without_time};

/// The hour of 24, the minute and the second of a text that ends in a time of day, and all that comes before.
pub(super) fn split_time(text: &str) -> Option<(&str, [u32; 3])> {
    let day = without_time(text);
    let time = text[day.len()..].to_lowercase();
    let half = ["am", "pm"].into_iter().position(|half| time.ends_with(half));
    let (hour, rest) = time[..time.len() - half.map_or(0, |_| 2)].trim_end().split_once(':')?;
    let (minute, second) = rest.split_once(':').unwrap_or((rest, "00"));
    let of_sixty = |part: &str| part.parse().ok().filter(|number| part.len() == 2 && *number < 60);
    let hour: u32 = hour.parse().ok().filter(|hour| *hour <= half.map_or(23, |_| 12))?;
    let hour = half.map_or(hour, |half| hour % 12 + 12 * half as u32);
    Some((day.trim_end_matches([' ', ',', 'T']), [hour, of_sixty(minute)?, of_sixty(second)?]))
}

/// For a time of day, alone or after a date: the days that it may mean.
pub(super) fn days_of_moment(text: &str) -> Option<Vec<Date>> {
    let (day, _) = split_time(text)?;
    Some(meanings(day)).filter(|days| day.is_empty() || !days.is_empty())
}

/// Whether a calendar or a clock may have a say in what a field makes of this text.
pub(super) fn is_date_or_time(text: &str) -> bool {
    !meanings(text).is_empty() || days_of_moment(text).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHRISTMAS: Date = Date { year: 2031, month: 12, day: 24 };

    #[test]
    fn a_time_is_known_alone_or_after_a_date() {
        for time in ["18:30", "6:05 pm", "06:05:59", "6:05AM"] {
            assert_eq!(days_of_moment(time), Some(Vec::new()), "{time}");
            for day in ["2031-12-24 ", "2031-12-24T", "24.12.2031, ", "Dec 24, 2031 "] {
                assert_eq!(days_of_moment(&format!("{day}{time}")), Some(vec![CHRISTMAS]), "{day}{time}");
            }
        }
        for other in ["", "1830", "2031-12-24", "16:9", "host:8080", "Meet at 18:30", "18:30 or later", "18:75", "ä:30"]
        {
            assert_eq!(days_of_moment(other), None, "{other}");
        }
    }

    #[test]
    fn the_halves_of_the_day_begin_at_twelve() {
        for (text, time) in [("12:05 AM", [0, 5, 0]), ("12:05 pm", [12, 5, 0]), ("6:05:09 PM", [18, 5, 9])] {
            assert_eq!(split_time(text), Some(("", time)));
        }
        assert_eq!(split_time("18:05 PM"), None);
    }
}
