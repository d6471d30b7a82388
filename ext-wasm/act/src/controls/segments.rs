//! A date or a time whose parts are spin buttons.

use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Problem, Result};

use super::calendar::date_in;
use super::field::{Field, Kind, inspect, reinspect};
use super::written::{Reading, Wanted, Written, contrast};
use super::{Typing, dates, slider, text, times};
use crate::actionability::ElementWait;
use crate::input::{keyboard, pause};
use crate::locate::Element;
use crate::settle::Action;

/// What one segment is to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Number(u32),
    /// Of twelve.
    Hour(u32),
    /// `AM` or `PM`.
    Half(&'static str),
}

impl Part {
    fn of_twelve(hour: u32) -> Self {
        Self::Hour((hour + 11) % 12 + 1)
    }

    fn text(self) -> String {
        match self {
            Self::Number(number) | Self::Hour(number) => format!("{number:02}"),
            Self::Half(half) => half.to_owned(),
        }
    }

    /// What a segment holds, spelt as `text` would.
    fn held_in(self, field: Field) -> String {
        let number = field.range.and_then(|range| range.now).map(|now| now as u32).or(field.value.parse().ok());
        match (self, number) {
            (Self::Half(_), _) | (_, None) => field.value.replace(['.', ' '], "").to_uppercase(),
            // Some count it from midnight all the same.
            (Self::Hour(_), Some(hour)) => Self::of_twelve(hour).text(),
            (Self::Number(_), Some(number)) => Self::Number(number).text(),
        }
    }
}

/// Which segment gets what, in the order of typing. Each is known by the largest number that it takes, which holds in any
/// language. `None` unless the segments and the value have the same parts.
fn plan(limits: &[Option<f64>], date: Option<dates::Date>, time: Option<[u32; 3]>) -> Option<Vec<(usize, Part)>> {
    let mut free: Vec<usize> = (0..limits.len()).collect();
    let mut take = |fits: &dyn Fn(usize) -> bool| Some(free.remove(free.iter().position(|at| fits(*at))?));
    let up_to = |least: f64, most: f64| move |at: usize| limits[at].is_some_and(|max| (least..=most).contains(&max));
    // The hour stands before the minute, as its limit may be that of a month.
    let minute = take(&up_to(59.0, 59.0));
    let hour = minute.and_then(|minute| take(&|at| at + 1 == minute));
    let mut steps = Vec::new();
    if let Some(date) = date {
        // The day comes last, as the month decides how many there are.
        for (least, most, number) in [(1000.0, f64::MAX, date.year), (12.0, 12.0, date.month), (28.0, 31.0, date.day)] {
            steps.push((take(&up_to(least, most))?, Part::Number(number)));
        }
    }
    let Some([hours, minutes, seconds]) = time else { return Some(steps) };
    let second = take(&up_to(59.0, 59.0));
    let half = take(&|at| !up_to(13.0, f64::MAX)(at));
    if !free.is_empty() || second.is_none() && seconds > 0 {
        return None;
    }
    steps.push((hour?, if half.is_some() { Part::of_twelve(hours) } else { Part::Number(hours) }));
    steps.push((minute?, Part::Number(minutes)));
    steps.extend(second.map(|at| (at, Part::Number(seconds))));
    steps.extend(half.map(|at| (at, Part::Half(if hours < 12 { "AM" } else { "PM" }))));
    Some(steps)
}

pub(super) async fn set(wait: &ElementWait<'_>, group: Element, field: &Field, text: &str) -> Result<Written> {
    let action = wait.action();
    let (day, time) = times::split_time(text).map_or((text, None), |(day, time)| (day, Some(time)));
    let date = (time.is_none() || !day.is_empty()).then(|| date_in(day, &group)).transpose()?;
    let mut segments = Vec::new();
    for id in &field.parts {
        let part = group.part(*id);
        segments.push((inspect(action, &part).await?, part));
    }
    let limits: Vec<_> = segments.iter().map(|(field, _)| field.range?.max).collect();
    let complaint = || format!("cannot be given to {} as a whole. Fill each of its parts.", group.label);
    let steps = plan(&limits, date, time).ok_or_else(|| Problem::invalid("text", complaint()))?;
    // Most such controls give their page no value at all while a part is empty.
    let left_minute = limits.iter().position(|max| *max == Some(59.0)).filter(|_| time.is_none());
    if left_minute.is_some_and(|at| !segments[at].0.value.contains(char::is_numeric)) {
        let complaint = format!("has no time of day, and {} needs one. Write it like 2031-12-24 18:30.", group.label);
        return Err(Problem::invalid("text", complaint));
    }
    for (at, part) in &steps {
        let ((before, segment), text) = (&segments[*at], part.text());
        if matches!(part, Part::Half(_)) {
            keyboard::focus(action, segment, true).await?;
            keyboard::type_text(action, segment.document.session(), &text[..1], Some(Default::default())).await?;
            keyboard::check_landing(action, segment).await?;
        } else if before.kind == Kind::Slider {
            slider::set(wait, segment.clone(), before, &text).await?;
        } else {
            let typed = text::set(action, segment.clone(), before.clone(), &text, Typing::REPLACING).await?;
            typed.check_landing(action).await?;
        }
        pause(action, &group.document).await?;
    }
    let parts = steps.iter().map(|(at, part)| (segments[*at].1.id, *part)).collect();
    let remark = left_minute.map(|_| "its time of day is as it was".to_owned());
    Ok(Written { remark, ..Written::new(group, Wanted::Segments(parts)) })
}

pub(super) async fn read(action: &Action<'_>, group: &Element, parts: &[(NodeId, Part)]) -> Result<Reading> {
    let (mut held, mut wanted) = (Vec::new(), Vec::new());
    for (id, part) in parts {
        let Some(now) = reinspect(action, &group.part(*id)).await? else { return Ok(Reading::gone()) };
        held.push(part.held_in(now));
        wanted.push(part.text());
    }
    let spelt = |texts: Vec<String>| {
        let has_date = matches!(parts.first(), Some((_, Part::Number(1000..))));
        let gap = |at: usize| match (parts[at].1, at) {
            (_, 0) => "",
            (Part::Half(_), _) => " ",
            (_, 1 | 2) if has_date => "-",
            (_, 3) if has_date => " ",
            _ => ":",
        };
        texts.iter().enumerate().flat_map(|(at, text)| [gap(at), text]).collect::<String>()
    };
    let (held, wanted) = (spelt(held), spelt(wanted));
    Ok(if held == wanted {
        Reading::same(&held)
    } else {
        Reading::missed(format!("it holds {}", contrast(action, &held, &wanted)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATE: dates::Date = dates::Date { year: 2031, month: 3, day: 4 };

    fn typed(limits: &[f64], date: Option<dates::Date>, time: Option<[u32; 3]>) -> Option<String> {
        let mut steps = plan(&limits.iter().map(|max| Some(*max)).collect::<Vec<_>>(), date, time)?;
        steps.sort_by_key(|(at, _)| *at);
        Some(steps.iter().map(|(_, part)| part.text()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn each_segment_is_known_by_its_limit_and_its_place() {
        let whole = [12.0, 31.0, 9999.0, 12.0, 59.0, 1.0];
        assert_eq!(typed(&whole, Some(DATE), Some([18, 30, 0])).unwrap(), "03 04 2031 06 30 PM");
        assert_eq!(typed(&[12.0, 59.0, 12.0], None, Some([0, 5, 0])).unwrap(), "12 05 AM");
        assert_eq!(typed(&[23.0, 59.0, 59.0], None, Some([18, 30, 7])).unwrap(), "18 30 07");
        assert_eq!(typed(&[31.0, 12.0, 9999.0], Some(DATE), None).unwrap(), "04 03 2031");
        let time_first = plan(&[12.0, 59.0, 31.0, 12.0, 9999.0].map(Some), Some(DATE), None).unwrap();
        assert_eq!(time_first, [(4, Part::Number(2031)), (3, Part::Number(3)), (2, Part::Number(4))]);
    }

    #[test]
    fn a_value_with_other_parts_than_the_segments_has_no_plan() {
        assert_eq!(typed(&[23.0, 59.0], None, Some([18, 30, 7])), None);
        assert_eq!(typed(&[23.0, 59.0], Some(DATE), None), None);
        assert_eq!(typed(&[31.0, 12.0, 9999.0], Some(DATE), Some([18, 30, 0])), None);
        assert_eq!(typed(&[31.0, 12.0, 9999.0, 23.0, 59.0], None, Some([18, 30, 0])), None);
    }
}
