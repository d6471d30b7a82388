//! Lists and tables on a page, for the steps that go through them. A part is never taken for the whole.

use serde_json::Value;
use tabroost_act::locate::by_selector;
use tabroost_base::json::Fields;
use tabroost_base::text::counted;
use tabroost_call::context::TabCx;
use tabroost_protocol::locator::{self, Locator};
use tabroost_protocol::{Code, Problem, Result};

use super::flow::Run;
use super::locate::PATIENCE_MS;
use super::scope::Scope;
use super::step::Replayer;
use crate::content::collect::{Collector, Look};
use crate::routine::Step;
use crate::steps::action::Target;
use crate::steps::flow::Collect;
use crate::steps::template::{self, Values};

pub(super) const MOST_ITEMS: usize = 100_000;

pub(super) struct List {
    pub cx: TabCx,
    pub look: Look,
    label: String,
    /// What finds it on later pages too.
    lasting: locator::Target,
    next: Option<locator::Target>,
}

/// Unlike a step's element, this one may be there twice, above and below the list, or not at all.
pub(crate) fn loosely(target: &Target) -> locator::Target {
    let role = Some(target.role.clone()).filter(|role| !matches!(role.as_str(), "" | "generic"));
    let text = target.name.clone().filter(|name| !name.is_empty());
    let selector = target.locators.rails().next().filter(|_| text.is_none()).map(|(_, selector)| selector.to_owned());
    locator::Target { locator: Locator { selector, role, ..Locator::default() }, text }
}

impl List {
    fn partial(&self, why: &str) -> Problem {
        Problem::new(Code::LimitExceeded, format!("The {} could be read only in part. {why}", self.label))
    }

    pub fn collector(&self) -> Collector<'_> {
        let mut collector = Collector::new(&self.cx, self.lasting.clone(), self.look.clone());
        collector.next = self.next.clone();
        collector
    }

    /// The headers, and an object for each of the first `limit` rows: of this page, or of the later ones too.
    pub async fn read(&self, turns_pages: bool, limit: Option<usize>) -> Result<(Vec<String>, Vec<Value>)> {
        let (mut rows, most) = (self.look.rows.clone(), limit.unwrap_or(MOST_ITEMS).min(MOST_ITEMS));
        // A grid's count of rows is that of all its pages.
        let is_paged = async || rows.declared.is_some() && self.collector().has_next_page().await.unwrap_or_default();
        if turns_pages || self.look.may_hide_rows(&self.cx).await? && !is_paged().await {
            let mut collector = self.collector();
            collector.turns_pages = turns_pages;
            let has_ended = collector.run(most).await;
            if !has_ended && (limit != Some(most) || collector.stitch.all.rows.len() < most) {
                let too_many = format!("It has over {MOST_ITEMS} rows.");
                return Err(self.partial(collector.gaps.first().map_or(&too_many, |gap| gap.text("reason"))));
            }
            rows = collector.stitch.all;
        }
        if rows.is_cut && rows.rows.len() < most {
            return Err(self.partial("It is too large. Have an earlier step filter it."));
        }
        let names = self.look.headings(&rows);
        let records = rows.rows.iter().take(most).map(|row| row.record(&names)).collect();
        Ok((names.into_iter().map(|(_, name)| name).collect(), records))
    }
}

impl<'a> Run<'a> {
    pub(super) async fn list(
        &self,
        scope: &Scope<'a>,
        step: &Step,
        (target, next): (&Target, Option<&Target>),
        values: &Values,
    ) -> Result<List> {
        let (cx, replayer) = (self.page(step).await?, Replayer::new(self.caller, &self.state, values, &scope.defaults));
        let located = replayer.find(&cx.tab, target, PATIENCE_MS).await?;
        let found = by_selector(located.reference);
        let look = Look::at(&cx, &found).await?;
        let filled = |target| template::rewrite(target, |text| template::fill(text, values));
        // A target's one selector was chosen to last, where the element's id may be another on each page.
        let own =
            filled(target).locators.css.filter(|_| target.locators.rails().count() == 1 && located.repair.is_none());
        let lasting = own.or(look.content.selector_of(&cx, look.content.tree.root()).await).map_or(found, by_selector);
        let list = List { cx, look, label: filled(target).label(), lasting, next: next.map(|it| loosely(&filled(it))) };
        list.look.content.gaps.first().map(|gap| list.partial(gap.text("reason"))).map_or(Ok(list), Err)
    }

    pub(super) async fn collect(
        &mut self,
        scope: &mut Scope<'a>,
        step: &Step,
        Collect { target, next, limit, output, file }: &Collect,
        values: &Values,
    ) -> Result<String> {
        let list = self.list(scope, step, (target, next.as_ref()), values).await?;
        let (headers, records) = list.read(true, *limit).await?;
        if let Some(file) = file {
            self.keep_table(file, values, &headers, &records).await?;
        }
        let note = counted(records.len(), "row");
        if let Some(name) = output {
            scope.keep(name.clone(), records.into());
        }
        Ok(note)
    }
}
