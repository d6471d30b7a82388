//! Takes a calendar to a far year as a person would: by its field for the year, or through its views of years and months.

use serde::Deserialize;
use tabroost_page::page_functions;
use tabroost_page::scripts::ChooseOptions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::Result;

use super::dates::{Date, FEWEST_DAYS, month_in, year_in};
use super::options::options_of;
use super::text;
use crate::actionability::ElementWait;
use crate::input::mouse::{self, Press};
use crate::locate::Element;

/// Enough for two centuries, a decade at a time.
const MOST_MOVES: usize = 25;
const FEWEST_YEARS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PeriodKind"))]
enum Kind {
    Text,
    Button,
    Select,
    Field,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Period {
    id: NodeId,
    words: String,
    kind: Kind,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Periods {
    texts: Vec<Period>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
}

page_functions! {
    Collector;
    /// The short texts of a control's calendar, whichever view it shows.
    "periodsOf" => PeriodsOf { id: NodeId } -> Option<Periods>;
}

#[derive(Debug, PartialEq)]
enum Move {
    Click(NodeId),
    Choose(NodeId),
    Type(NodeId),
}

impl Period {
    fn year_within(&self) -> Option<u32> {
        year_in(&self.words)
    }

    /// If it says no more than that, but for a sign such as 年.
    fn year(&self) -> Option<u32> {
        self.year_within().filter(|_| self.words.chars().count() <= 5)
    }

    fn month(&self) -> Option<u32> {
        month_in(&self.words).filter(|_| self.year_within().is_none())
    }
}

impl Periods {
    /// `None` once it shows the days of that year, or if nothing leads there.
    fn next_move(&self, wanted: Date) -> Option<Move> {
        let years: Vec<_> = self.texts.iter().filter_map(|text| Some((text.year()?, text.id))).collect();
        if years.len() >= FEWEST_YEARS {
            // The title comes first, and may be a year too.
            let found = years.iter().rfind(|(year, _)| *year == wanted.year).map(|(_, id)| *id);
            let arrow = if wanted.year < years[years.len() - 1].0 { self.previous } else { self.next };
            return found.or(arrow).map(Move::Click);
        }
        let titles = || self.texts.iter().filter(|text| text.year_within().is_some());
        let has_days = self.texts.iter().filter(|text| text.words.parse::<u8>().is_ok()).count() >= FEWEST_DAYS;
        if titles().next()?.year_within() == Some(wanted.year) {
            let month = self.texts.iter().rfind(|text| text.month() == Some(wanted.month));
            return month.filter(|_| !has_days).map(|month| Move::Click(month.id));
        }
        let with = |kind| titles().find(|title| title.kind == kind).map(|title| title.id);
        with(Kind::Select)
            .map(Move::Choose)
            .or(with(Kind::Field).map(Move::Type))
            .or(with(Kind::Button).map(Move::Click))
    }

    fn words(&self) -> Vec<String> {
        self.texts.iter().map(|text| text.words.clone()).collect()
    }
}

/// A select may offer only the years around its own, so the nearest is taken.
async fn choose_nearest(wait: &ElementWait<'_>, select: &Element, year: u32) -> Result<()> {
    let options = options_of(wait.action(), select, false).await?;
    let distances = options.iter().filter_map(|it| Some((it.label.parse::<u32>().ok()?.abs_diff(year), it.id)));
    let Some((_, id)) = distances.min() else { return Ok(()) };
    wait.action().sending();
    // A calendar may close as its field loses the focus.
    let chosen = select.document.call(ChooseOptions { id: select.id, option_ids: vec![id], leaves_focus: true });
    wait.action().cx.tab.answer_if_staying(chosen).await.map(drop)
}

/// Goes as far as it can, and says whether it did anything and left the calendar open. `control` is the calendar, or the
/// field that has opened it.
pub(super) async fn approach(wait: &ElementWait<'_>, control: &Element, wanted: Date) -> Result<bool> {
    let (action, mut seen, mut has_moved) = (wait.action(), Vec::new(), false);
    while seen.len() < MOST_MOVES {
        let periods = action.cx.tab.answer_if_staying(control.document.call(PeriodsOf { id: control.id })).await?;
        let Some(periods) = periods.flatten() else { return Ok(false) };
        if seen.contains(&periods.words()) {
            break;
        }
        seen.push(periods.words());
        match periods.next_move(wanted) {
            Some(Move::Click(id)) => drop(mouse::click(&mut wait.then(&control.part(id)), Press::default()).await?),
            Some(Move::Choose(id)) => choose_nearest(wait, &control.part(id), wanted.year).await?,
            Some(Move::Type(id)) => drop(text::enter(action, &control.part(id), &wanted.year.to_string()).await?),
            None => break,
        }
        has_moved = true;
        action.settle().await?;
    }
    Ok(has_moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ids count from 1, and the arrows are 98 and 99.
    fn next_move(title: &str, kind: Kind, cells: impl IntoIterator<Item = impl ToString>) -> Option<Move> {
        let cells = cells.into_iter().map(|words| (words.to_string(), Kind::Button));
        let all = [(title.to_owned(), kind)].into_iter().chain(cells).zip(1..);
        let texts = all.map(|((words, kind), id)| Period { id, words, kind }).collect();
        Periods { texts, previous: Some(98), next: Some(99) }.next_move(Date { year: 1984, month: 11, day: 2 })
    }

    #[test]
    fn the_way_leads_out_to_the_years_and_back_in_to_the_days() {
        let months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(' ');
        assert_eq!(next_move("May 2030", Kind::Button, 1..=31), Some(Move::Click(1)));
        assert_eq!(next_move("2030", Kind::Button, months.clone()), Some(Move::Click(1)));
        assert_eq!(next_move("2030 - 2039", Kind::Text, 2029..=2040), Some(Move::Click(98)));
        assert_eq!(next_move("1970 - 1979", Kind::Text, 1969..=1980), Some(Move::Click(99)));
        assert_eq!(next_move("1984", Kind::Button, 1980..=1989), Some(Move::Click(6)));
        assert_eq!(next_move("1984", Kind::Button, months), Some(Move::Click(12)));
        assert_eq!(
            next_move("1984年", Kind::Button, (1..=12).map(|month| format!("{month}月"))),
            Some(Move::Click(12))
        );
        assert_eq!(next_move("May 1984", Kind::Button, 1..=31), None);
    }

    #[test]
    fn a_year_s_own_field_is_used_and_a_mere_title_is_not() {
        assert_eq!(next_move("2030", Kind::Select, 1..=31), Some(Move::Choose(1)));
        assert_eq!(next_move("2030", Kind::Field, 1..=31), Some(Move::Type(1)));
        assert_eq!(next_move("May 2030", Kind::Text, 1..=31), None);
    }
}
