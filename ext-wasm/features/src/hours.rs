//! Stretches of the week in local time, as people write them: `22:00-07:00`, `mon-fri 9am-5pm; sat 10-14`.

use tabroost_base::ports::Ports;
use tabroost_base::text::quoted;
use tabroost_protocol::{Problem, Result};

const DAY: i64 = 24 * 60;
const WEEK: i64 = 7 * DAY;
const MINUTE_MS: f64 = 60_000.0;
const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// 1970 began on a Thursday.
const FIRST_DAY: i64 = 3;

/// Each stretch's first minute, counted from Monday, and its length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hours(Vec<(i64, i64)>);

/// Minutes since midnight, from `9`, `09:30`, `9.30` or `5pm`.
fn clock(text: &str) -> Option<i64> {
    let (digits, half) = text.split_at(text.find(['a', 'p']).unwrap_or(text.len()));
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
    let (hour, minute) =
        (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|it| *it < 60 && minute.len() == 2)?);
    let hour = match half {
        "" => hour,
        "am" if (1..=12).contains(&hour) => hour % 12,
        "pm" if (1..=12).contains(&hour) => hour % 12 + 12,
        _ => return None,
    };
    Some(i64::from(hour) * 60 + i64::from(minute)).filter(|minutes| *minutes <= DAY)
}

fn days(text: &str) -> Option<Vec<i64>> {
    let day =
        |name: &str| (0_i64..).zip(DAYS).find(|(_, day)| name.len() >= 3 && day.starts_with(name)).map(|(at, _)| at);
    let (first, last): (i64, i64) = match text {
        "weekdays" => (0, 4),
        "weekend" | "weekends" => (5, 6),
        "daily" => (0, 6),
        _ => text.split_once('-').map_or(day(text).zip(day(text)), |(first, last)| day(first).zip(day(last)))?,
    };
    Some((0..=(last - first).rem_euclid(7)).map(|step| (first + step) % 7).collect())
}

/// The words of each part, in lower case, with a range as one word.
fn parts(text: &str) -> Vec<Vec<String>> {
    let text = text.to_lowercase().replace(['–', '—'], "-").replace(',', " ");
    let words = |part: &str| {
        let spaced = part.split_whitespace().collect::<Vec<_>>().join(" ").replace(" to ", "-");
        let tight = spaced.replace(" -", "-").replace("- ", "-").replace(" am", "am").replace(" pm", "pm");
        tight.split_whitespace().map(str::to_owned).collect::<Vec<_>>()
    };
    text.split([';', '\n']).map(words).filter(|words| !words.is_empty()).collect()
}

impl Hours {
    /// A stretch that ends before it starts runs into the next day.
    pub fn parse(field: &str, text: &str) -> Result<Self> {
        let range = |word: &str| {
            let (from, to) = word.split_once('-')?;
            // "9-5" could be a working day, or all but four hours of one. "1-5pm" has the same doubt.
            let is_bare = |time: &str| time.len() == 1 && time != "0";
            let (start, end) = (clock(from)?, clock(to)?);
            let is_doubtful = is_bare(to) && end < start && start <= 12 * 60 || is_bare(from) && to.ends_with("pm");
            (start != end && !is_doubtful).then_some((start % DAY, (end - start - 1).rem_euclid(DAY) + 1))
        };
        Self::read(field, text, range, Some((0, DAY)), "22:00-07:00, or mon-fri 9am-5pm; sat 10-14")
    }

    /// Single times of day, each as one minute.
    pub fn parse_times(field: &str, text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("hourly") {
            return Ok(Self((0..WEEK).step_by(60).map(|minute| (minute, 1)).collect()));
        }
        Self::read(field, text, |word| Some((clock(word)? % DAY, 1)), None, "hourly, or 08:00, 18:00, or mon 9am")
    }

    fn read(
        field: &str,
        text: &str,
        time: impl Fn(&str) -> Option<(i64, i64)>,
        whole_day: Option<(i64, i64)>,
        example: &str,
    ) -> Result<Self> {
        let unclear = |word: &str| {
            Problem::invalid(field, format!("is unclear at {}. Write it like {example}.", quoted(word, 40)))
        };
        let mut stretches = Vec::new();
        for words in parts(text) {
            let (mut on, mut times) = (Vec::new(), Vec::new());
            let mut end_group = |on: &mut Vec<i64>, times: &mut Vec<(i64, i64)>| {
                times.extend(whole_day.filter(|_| times.is_empty()));
                on.extend((0..7).filter(|_| on.is_empty()).collect::<Vec<_>>());
                stretches.extend(
                    on.iter().flat_map(|day| times.iter().map(move |(start, length)| (day * DAY + start, *length))),
                );
                on.clear();
                !std::mem::take(times).is_empty()
            };
            for word in &words {
                match days(word) {
                    Some(named) => {
                        // In "mon 9-12, tue 14-18", a day after a time starts anew.
                        if !on.is_empty() && !times.is_empty() {
                            end_group(&mut on, &mut times);
                        }
                        on.extend(named);
                    }
                    None => times.push(time(word).ok_or_else(|| unclear(word))?),
                }
            }
            if !end_group(&mut on, &mut times) {
                return Err(unclear(&words.join(" ")));
            }
        }
        if stretches.is_empty() { Err(unclear(text)) } else { Ok(Self(stretches)) }
    }

    /// `local` is in minutes since 1970, by the local clock.
    pub fn has(&self, local: i64) -> bool {
        self.0.iter().any(|(start, length)| (local + FIRST_DAY * DAY - start).rem_euclid(WEEK) < *length)
    }

    /// The first time from `from` on that is inside these hours, or outside them. `None` if there is none.
    pub fn next(&self, ports: &Ports, from: f64, inside: bool) -> Option<f64> {
        let (start, mut offset) = ((from / MINUTE_MS) as i64, 0);
        // A change of the clock can skip a time in one week, and not in two.
        let found = (start..start + 2 * WEEK).find(|minute| {
            if *minute == start || minute % 15 == 0 {
                offset = i64::from(ports.runtime.utc_offset(*minute as f64 * MINUTE_MS));
            }
            self.has(minute + offset) == inside
        });
        found.map(|minute| from.max(minute as f64 * MINUTE_MS))
    }
}
