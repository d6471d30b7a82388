//! Dates that are picked in a calendar.

use futures::FutureExt;
use serde::Deserialize;
use tabroost_base::text::quoted;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Problem, Result};

use super::dates::{self, Date};
use super::far_dates;
use super::field::{Field, Kind, reinspect};
use super::written::{Reading, Wanted, Written, contrast, rejected, shown};
use crate::actionability::ElementWait;
use crate::input::keys::parse_chord;
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse};
use crate::locate::Element;
use crate::settle::Action;

const MOST_MONTHS: usize = 240;
const FEW_YEARS: u32 = 1;
/// A day that cannot be taken for a month.
const TELLING_DAY: u32 = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CalendarDay"))]
struct Day {
    id: NodeId,
    number: u32,
    /// Its whole date, if the page gives that.
    label: String,
    is_selected: bool,
    is_in_view: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Calendar {
    /// All that it says besides its days.
    heading: String,
    days: Vec<Day>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    /// What holds it, if it is part of the page and no field's pop-up.
    own_box: Option<NodeId>,
}

page_functions! {
    Collector;
    /// The calendar that is open beside a control, or that the element is a part of.
    "calendarOf" => CalendarOf { id: NodeId } -> Option<Calendar>;
    /// The OK button in a control's calendar, or else in whatever floats beside it.
    "confirmOf" => ConfirmOf { id: NodeId } -> Option<NodeId>;
}

impl Calendar {
    pub fn has_chosen(&self, date: Date) -> bool {
        self.day(date).is_some_and(|day| day.is_selected)
    }

    fn first_day(&self) -> Option<Date> {
        self.dated().first().map(|(date, _)| *date)
    }

    fn is_far_from(&self, wanted: Date) -> bool {
        self.first_day().is_some_and(|first| first.year.abs_diff(wanted.year) > FEW_YEARS)
    }

    pub fn is_readable(&self) -> bool {
        !self.dated().is_empty()
    }

    /// A day whose click shows the form of the field's dates, if typing in that form is quicker than going to `wanted`.
    pub fn telling_day(&self, wanted: Date) -> Option<(Date, NodeId)> {
        // One that scrolls through its months may ignore a click that follows a scroll.
        let is_hidden = |id: NodeId| !self.days.iter().any(|day| day.id == id && day.is_in_view);
        let telling =
            self.dated().into_iter().filter(|(date, _)| date.day == TELLING_DAY).min_by_key(|(_, id)| is_hidden(*id));
        telling.filter(|(date, _)| date.year.abs_diff(wanted.year) > FEW_YEARS || self.next.is_none())
    }

    fn day(&self, wanted: Date) -> Option<&Day> {
        let (_, id) = self.dated().into_iter().find(|(date, _)| *date == wanted)?;
        self.days.iter().find(|day| day.id == id)
    }

    /// By their labels, or else by the month that the heading names.
    fn dated(&self) -> Vec<(Date, NodeId)> {
        let labelled =
            |day: &Day| Some((dates::readings(&day.label).into_iter().find(|date| date.day == day.number)?, day.id));
        let by_label: Vec<_> = self.days.iter().filter_map(labelled).collect();
        if by_label.len() >= dates::FEWEST_DAYS { by_label } else { self.dated_by_heading().unwrap_or(by_label) }
    }

    /// Several months that stand side by side follow on the first that is named.
    fn dated_by_heading(&self) -> Option<Vec<(Date, NodeId)>> {
        let runs = self.days.chunk_by(|day, next| day.number + 1 == next.number);
        let months: Vec<_> = runs.filter(|run| run[0].number == 1 && run.len() >= dates::FEWEST_DAYS).collect();
        let ends = self.heading.match_indices(' ').map(|(at, _)| at).filter(|_| months.len() > 1);
        let (year, month) = ends.chain([self.heading.len()]).find_map(|end| dates::month_of(&self.heading[..end]))?;
        let dated = months.into_iter().zip(year * 12 + month - 1..).flat_map(|(days, count)| {
            days.iter().map(move |day| (Date { year: count / 12, month: count % 12 + 1, day: day.number }, day.id))
        });
        Some(dated.collect())
    }
}

pub(super) fn date_in(text: &str, element: &Element) -> Result<Date> {
    let complaint = || format!("does not suit {}. Write it like 2031-12-24.", element.label);
    dates::only_reading(text).ok_or_else(|| Problem::invalid("text", complaint()))
}

pub(super) async fn look(action: &Action<'_>, element: &Element) -> Result<Option<Calendar>> {
    Ok(action.cx.tab.answer_if_staying(element.document.call(CalendarOf { id: element.id })).await?.flatten())
}

/// The calendar that a control is, or opens on a click.
pub(super) async fn open_by_click(wait: &ElementWait<'_>, element: &Element) -> Result<Option<Calendar>> {
    if let Some(calendar) = look(wait.action(), element).await? {
        return Ok(Some(calendar));
    }
    mouse::click(&mut wait.then(element), Press::default()).await?;
    wait.action().settle().await?;
    look(wait.action(), element).await
}

/// Also by the keys that open any combobox.
pub(super) async fn open(wait: &ElementWait<'_>, element: &Element) -> Result<Option<Calendar>> {
    let (action, calendar) = (wait.action(), open_by_click(wait, element).await?);
    let is_shut = |field: Field| field.kind == Kind::Line && field.has_popup && !field.expanded;
    if calendar.is_some() || !reinspect(action, element).await?.is_some_and(is_shut) {
        return Ok(calendar);
    }
    let (key, held) = parse_chord("Alt+ArrowDown", Modifiers::default())?;
    keyboard::press(action, element.document.session(), &key, held).await?;
    action.settle().await?;
    look(action, element).await
}

async fn press(wait: &ElementWait<'_>, element: &Element, id: NodeId, wanted: Date) -> Result<()> {
    let Date { year, month, day } = wanted;
    let mut part = element.part(id);
    part.label = format!("The way to {year}-{month:02}-{day:02} in the calendar of {}", element.label);
    mouse::click(&mut wait.then(&part), Press::default()).await.map(drop)
}

pub(super) async fn click(wait: &ElementWait<'_>, element: &Element, id: NodeId, wanted: Date) -> Result<()> {
    press(wait, element, id, wanted).await?;
    wait.action().settle().await.map(drop)
}

pub(super) async fn ok_button(action: &Action<'_>, element: &Element) -> Result<Option<NodeId>> {
    Ok(action.cx.tab.answer_if_staying(element.document.call(ConfirmOf { id: element.id })).await?.flatten())
}

/// Clicks the OK button, if there is one.
pub(super) async fn confirm(wait: &ElementWait<'_>, element: &Element) -> Result<()> {
    let Some(id) = ok_button(wait.action(), element).await? else { return Ok(()) };
    let mut button = element.part(id);
    button.label = format!("The OK button of {}", element.label);
    mouse::click(&mut wait.then(&button), Press::default()).await?;
    wait.action().settle().await.map(drop)
}

/// Turns to the month and clicks the day. `false` if the calendar does not lead there.
pub(super) async fn walk(
    wait: &ElementWait<'_>,
    element: &Element,
    mut calendar: Calendar,
    wanted: Date,
) -> Result<bool> {
    // A calendar in the page may draw the part that was named anew for each month.
    let anchor = calendar.own_box.map_or_else(|| element.clone(), |id| element.part(id));
    if calendar.is_far_from(wanted) {
        let has_moved = far_dates::approach(wait, &anchor, wanted).boxed_local().await?;
        let mut near = look(wait.action(), &anchor).await?;
        if has_moved && calendar.own_box.is_none() && near.as_ref().is_none_or(|near| near.is_far_from(wanted)) {
            // It may be left in a view that hides its days and arrows.
            keyboard::press_named(wait.action(), element.document.session(), "Escape").await?;
            wait.action().settle().await?;
            near = open(wait, element).await?;
        }
        let Some(near) = near else { return Ok(false) };
        calendar = near;
    }
    let mut seen = Vec::new();
    while let Some(first) = calendar.first_day().filter(|first| !seen.contains(first)) {
        seen.push(first);
        if let Some(day) = calendar.day(wanted) {
            // In the page, a second click would take the choice back.
            if !(day.is_selected && calendar.own_box.is_some()) {
                click(wait, element, day.id, wanted).await?;
            }
            if calendar.own_box.is_none() && look(wait.action(), element).await?.is_some() {
                confirm(wait, element).await?;
            }
            return Ok(true);
        }
        let arrow = if wanted < first { calendar.previous } else { calendar.next };
        let Some(arrow) = arrow.filter(|_| seen.len() <= MOST_MONTHS) else { break };
        press(wait, element, arrow, wanted).await?;
        // Far from the day, a new month will do, and the click's animation need not be waited for.
        let has_turned = |next: &Calendar| next.first_day().is_some_and(|day| day != first && day.year != wanted.year);
        let mut next = look(wait.action(), &anchor).await?.filter(has_turned);
        if next.is_none() {
            wait.action().settle().await?;
            next = look(wait.action(), &anchor).await?;
        }
        let Some(next) = next else { break };
        calendar = next;
    }
    Ok(false)
}

pub(super) async fn close(action: &Action<'_>, element: &Element) -> Result<()> {
    if look(action, element).await?.is_some_and(|calendar| calendar.own_box.is_none()) {
        keyboard::press_named(action, element.document.session(), "Escape").await?;
    }
    Ok(())
}

/// For a control that takes no text. `None` if it neither is a calendar nor opens one.
pub(super) async fn pick(wait: &ElementWait<'_>, element: &Element, text: &str) -> Result<Option<Written>> {
    let wanted = date_in(text, element)?;
    let Some(calendar) = open(wait, element).await? else { return Ok(None) };
    let own_box = calendar.own_box;
    if !walk(wait, element, calendar, wanted).await? {
        close(wait.action(), element).await?;
        return Err(rejected(element, &format!("{} was not found in its calendar", quoted(text, 60))));
    }
    Ok(Some(match own_box {
        Some(id) => Written::new(element.part(id), Wanted::Day(wanted)),
        None => Written::new(element.clone(), Wanted::Date(wanted, text.to_owned())),
    }))
}

pub(super) async fn is_in_page(action: &Action<'_>, element: &Element) -> Result<bool> {
    Ok(look(action, element).await?.is_some_and(|calendar| calendar.own_box.is_some()))
}

pub(super) async fn read_day(action: &Action<'_>, element: &Element, wanted: Date) -> Result<Reading> {
    Ok(match look(action, element).await? {
        Some(calendar) if calendar.has_chosen(wanted) => Reading::default(),
        Some(_) => Reading::missed("the day was clicked, but is not marked as chosen".to_owned()),
        None => Reading::gone(),
    })
}

pub(super) fn read(action: &Action<'_>, now: &Field, date: Date, wanted: &str) -> Reading {
    let held = &now.value;
    match (dates::is_shown(date, held), held == wanted) {
        (_, true) => Reading::same(held),
        (true, false) => Reading::noted(held, format!("it now holds {}", shown(action, held))),
        (false, false) => Reading::missed(format!("it holds {}", contrast(action, held, wanted))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the place of a date among the days.
    fn place(heading: &str, numbers: impl IntoIterator<Item = u32>, iso: &str) -> Option<NodeId> {
        let day = |(number, id)| Day { id, number, label: String::new(), is_selected: false, is_in_view: true };
        let days = numbers.into_iter().zip(0..).map(day).collect();
        let calendar = Calendar { heading: heading.to_owned(), days, previous: None, next: None, own_box: None };
        calendar.day(Date::of_iso(iso)?).map(|day| day.id)
    }

    #[test]
    fn days_without_labels_belong_to_the_months_in_the_heading() {
        let one = || (29..=30).chain(1..=31).chain(1..=2);
        assert_eq!(place("Today December 2026", one(), "2026-12-02"), Some(3));
        assert_eq!(place("December 2026", one(), "2027-01-02"), None);
        let two = || one().chain(27..=31).chain(1..=31).chain(1..=6);
        assert_eq!(place("Dec 2026 Su Mo January 2027 Su Mo", two(), "2026-12-31"), Some(32));
        assert_eq!(place("Dec 2026 Su Mo January 2027 Su Mo", two(), "2027-01-02"), Some(41));
    }
}
