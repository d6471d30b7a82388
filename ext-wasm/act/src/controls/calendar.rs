//! Dates that cannot be typed whole: those in segments, and those that are picked in a calendar.

use serde::Deserialize;
use tabroost_base::text::quoted;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Problem, Result};

use super::dates::{self, Date};
use super::field::{Field, inspect, reinspect};
use super::written::{Reading, Wanted, Written, contrast, rejected, shown};
use super::{Typing, slider, text};
use crate::actionability::ElementWait;
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse, pause};
use crate::locate::Element;
use crate::settle::Action;

const MOST_MONTHS: usize = 240;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CalendarDay"))]
struct Day {
    id: NodeId,
    number: u32,
    /// Its whole date, if the page gives that.
    label: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Calendar {
    /// All that it says besides its days.
    heading: String,
    days: Vec<Day>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
}

page_functions! {
    Collector;
    /// The calendar that is open beside a field.
    "calendarOf" => CalendarOf { id: NodeId } -> Option<Calendar>;
}

impl Calendar {
    /// By their labels, or else those from the first of the month that the heading names.
    fn dated(&self) -> Vec<(Date, NodeId)> {
        let labelled =
            |day: &Day| Some((dates::readings(&day.label).into_iter().find(|date| date.day == day.number)?, day.id));
        let by_label: Vec<_> = self.days.iter().filter_map(labelled).collect();
        let Some((year, month)) = dates::month_of(&self.heading).filter(|_| by_label.len() < 28) else {
            return by_label;
        };
        let from_first = self.days.iter().skip_while(|day| day.number != 1).zip(1..);
        let in_month = from_first.take_while(|(day, number)| day.number == *number);
        in_month.map(|(day, number)| (Date { year, month, day: number }, day.id)).collect()
    }
}

fn date_in(text: &str, element: &Element) -> Result<Date> {
    let complaint = || format!("does not suit {}. Write it like 2031-12-24.", element.label);
    dates::only_reading(text).ok_or_else(|| Problem::invalid("text", complaint()))
}

/// Opens the calendar of a read-only field, turns to the month and clicks the day.
pub(super) async fn pick(wait: &mut ElementWait<'_>, element: Element, text: &str) -> Result<Written> {
    let (action, wanted) = (wait.action(), date_in(text, &element)?);
    let look = async || action.cx.tab.ask(&element.document, CalendarOf { id: element.id }).await;
    if look().await?.is_none() {
        mouse::click(wait, Press::default()).await?;
        action.settle().await?;
    }
    let mut last = None;
    for _ in 0..MOST_MONTHS {
        let calendar = look().await?.ok_or_else(|| rejected(&element, "it is read-only, and shows no calendar"))?;
        let days = calendar.dated();
        let Some((first, _)) = days.first().filter(|(first, _)| last.replace(*first) != Some(*first)) else { break };
        let day = days.iter().find(|(date, _)| *date == wanted).map(|(_, id)| *id);
        let Some(id) = day.or(if wanted < *first { calendar.previous } else { calendar.next }) else { break };
        let mut part = element.part(id);
        part.label = format!("The way to {} in the calendar of {}", quoted(text, 60), element.label);
        mouse::click(&mut wait.then(&part), Press::default()).await?;
        if day.is_some() {
            return Ok(Written::new(element.clone(), Wanted::Date(text.to_owned())));
        }
        action.settle().await?;
    }
    keyboard::press_named(action, element.document.session(), "Escape").await?;
    Err(rejected(&element, &format!("it is read-only, and {} was not found in its calendar", quoted(text, 60))))
}

pub(super) fn read(action: &Action<'_>, now: &Field, wanted: &str) -> Reading {
    let held = &now.value;
    let is_right = dates::only_reading(wanted).is_some_and(|date| dates::is_shown(date, held));
    match (is_right, held == wanted) {
        (true, true) => Reading::same(held),
        (true, false) => Reading::noted(held, format!("it now holds {}", shown(action, held))),
        (false, _) => Reading::missed(format!("it holds {}", contrast(action, held, wanted))),
    }
}

/// Each segment is known by the largest number that it takes, which holds in any language.
pub(super) async fn set_segments(wait: &ElementWait<'_>, group: Element, field: &Field, text: &str) -> Result<Written> {
    let (action, date) = (wait.action(), date_in(text, &group)?);
    let mut segments = Vec::new();
    for id in &field.parts {
        let part = group.part(*id);
        segments.push((inspect(action, &part).await?, part));
    }
    let taking = |least: f64, most: f64| {
        let takes =
            |field: &Field| field.range.and_then(|range| range.max).is_some_and(|max| (least..=most).contains(&max));
        let complaint = || format!("cannot be given to {} as a whole. Fill each of its parts.", group.label);
        segments.iter().find(|(field, _)| takes(field)).ok_or_else(|| Problem::invalid("text", complaint()))
    };
    // The day comes last, as the month decides how many there are.
    let steps =
        [(taking(1000.0, f64::MAX)?, date.year), (taking(12.0, 12.0)?, date.month), (taking(28.0, 31.0)?, date.day)];
    for ((before, part), number) in steps {
        let digits = format!("{number:02}");
        if before.kind == super::Kind::Slider {
            slider::set(wait, part.clone(), before, &digits).await?;
        } else {
            let typed = text::set(action, part.clone(), before.clone(), &digits, Typing::REPLACING).await?;
            typed.check_landing(action).await?;
        }
        pause(action, &group.document).await?;
    }
    let parts = steps.iter().map(|((_, part), number)| (part.id, *number)).collect();
    Ok(Written::new(group, Wanted::Segments(parts)))
}

pub(super) async fn read_segments(action: &Action<'_>, group: &Element, parts: &[(NodeId, u32)]) -> Result<Reading> {
    let (mut held, mut wanted) = (Vec::new(), Vec::new());
    for (id, number) in parts {
        let Some(now) = reinspect(action, &group.part(*id)).await? else { return Ok(Reading::gone()) };
        held.push(now.range.and_then(|range| range.now).map_or(now.value, |now| format!("{:02}", now as u32)));
        wanted.push(format!("{number:02}"));
    }
    let (held, wanted) = (held.join("-"), wanted.join("-"));
    Ok(if held == wanted {
        Reading::same(&held)
    } else {
        Reading::missed(format!("it holds {}", contrast(action, &held, &wanted)))
    })
}
