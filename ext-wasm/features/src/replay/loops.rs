//! The steps that repeat others: for each item of a list, and for each of its pages.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tabroost_base::text::counted;
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::{Code, Invoke, Problem, Result};

use super::flow::{Halt, Run};
use super::lists::{List, MOST_ITEMS};
use super::scope::Scope;
use crate::content::rows::Row;
use crate::content::stitch::Change;
use crate::routine::{Step, all_steps};
use crate::steps::flow::{ForEach, ForEachPage};
use crate::steps::template::{self, Values};

/// A `for_each` as far as it has got, so that a run which is resumed does no item twice.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Loop {
    /// Its index in the routine.
    pub step: usize,
    items: Vec<Value>,
    done: usize,
    gathered: Gathered,
    /// Each item that is done, with what its steps read.
    table: Vec<Value>,
}

/// What the steps in a loop have read. Each output is a list, to which every round adds.
#[derive(Default, Serialize, Deserialize)]
struct Gathered(Map<String, Value>);

impl Gathered {
    fn of(steps: &[Step]) -> Self {
        let names = all_steps(steps).into_iter().filter_map(|step| step.action.output());
        Self(names.map(|name| (name, Value::Array(Vec::new()))).collect())
    }

    fn add(&mut self, outputs: Map<String, Value>) {
        for (name, value) in outputs {
            let Value::Array(all) = self.0.entry(name).or_insert(Value::Array(Vec::new())) else { continue };
            match value {
                Value::Array(items) => all.extend(items),
                one => all.push(one),
            }
        }
    }

    fn hand_to(&self, scope: &mut Scope) {
        self.0.clone().into_iter().for_each(|(name, all)| scope.keep(name, all));
    }
}

fn items_in(list: Value, name: &str) -> Result<Vec<Value>> {
    match list {
        Value::Array(items) => Ok(items),
        Value::String(text) => Ok(serde_json::from_str(&text).unwrap_or_else(|_| {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Value::from).collect()
        })),
        _ => Err(Problem::new(Code::InvalidParam, format!("{} is not a list.", template::placeholder(name)))),
    }
}

fn digest(rows: &[Row]) -> u64 {
    let mut hasher = DefaultHasher::new();
    rows.iter().for_each(|row| (&row.key, &row.values).hash(&mut hasher));
    hasher.finish()
}

/// Whether they are the same records in the same places, though a status or the like may have changed.
fn are_same(before: &[Row], after: &[Row]) -> bool {
    let is_same = |(old, new): (&Row, &Row)| match old.has_id {
        true => old.key == new.key,
        // What no other row says, or else all of it.
        false => {
            let is_own = |cell: &&(String, String)| before.iter().filter(|row| row.values.contains(cell)).count() == 1;
            old.values == new.values || old.values.iter().filter(is_own).any(|cell| new.values.contains(cell))
        }
    };
    before.len() == after.len() && before.iter().zip(after).all(is_same)
}

fn lost_place(why: &str) -> Problem {
    let advice = "Read the whole list with a collect step, and go through that with for_each.";
    Problem::new(Code::Ambiguous, format!("{why}, so rows would be missed or done twice. {advice}"))
}

impl<'a> Run<'a> {
    /// Gives what the steps read. Nothing that an earlier round read is left for them to use.
    async fn round(&mut self, scope: &mut Scope<'a>, steps: &'a [Step]) -> Result<Map<String, Value>, Halt> {
        let outer = std::mem::take(&mut scope.outputs);
        let names: Vec<_> = all_steps(steps).into_iter().filter_map(|step| step.action.output()).collect();
        let hidden: Vec<_> = names.iter().map(|name| scope.read.get(name).cloned()).collect();
        let result = self.block(scope, steps).await;
        for (name, earlier) in names.into_iter().zip(hidden) {
            match earlier {
                Some(earlier) => scope.read.insert(name, earlier),
                None => scope.read.shift_remove(&name),
            };
        }
        let own = std::mem::replace(&mut scope.outputs, outer);
        result.map(|()| own)
    }

    async fn begin_loop(&self, scope: &Scope<'a>, step: &Step, each: &ForEach, values: &Values) -> Result<Loop> {
        let mut items = match (&each.target, each.list.as_deref().unwrap_or_default()) {
            (Some(target), _) => self.list(scope, step, (target, None), values).await?.read(false, each.limit).await?.1,
            (None, name) => items_in(scope.find(name)?, name)?,
        };
        items.truncate(each.limit.unwrap_or(usize::MAX));
        if items.len() > MOST_ITEMS {
            let message = format!("The list has over {MOST_ITEMS} items. Give the step a `limit`.");
            return Err(Problem::new(Code::LimitExceeded, message));
        }
        Ok(Loop { step: self.index, items, gathered: Gathered::of(&step.steps), ..Loop::default() })
    }

    pub(super) async fn for_each(
        &mut self,
        scope: &mut Scope<'a>,
        step: &'a Step,
        each: &ForEach,
        values: &Values,
    ) -> Result<String, Halt> {
        let is_own = self.depth == 0;
        let mut state = match self.unfinished.take_if(|_| is_own) {
            Some(state) => state,
            None => self.begin_loop(scope, step, each, values).await?,
        };
        let (outer_item, count) = (scope.read.get(each.item()).cloned(), state.items.len());
        let mut result = Ok(());
        while let Some(item) = state.items.get(state.done).filter(|_| result.is_ok()).cloned() {
            scope.read.insert(each.item().to_owned(), item.clone());
            let place = format!("item {} of {count}", state.done + 1);
            result = self.round(scope, &step.steps).await.map_err(|halt| halt.within(&place)).map(|read| {
                if each.output.is_some() || each.file.is_some() {
                    let mut record = match item {
                        Value::Object(fields) => fields,
                        plain => Map::from_iter([(each.item().to_owned(), plain)]),
                    };
                    record.extend(read.clone());
                    state.table.push(record.into());
                }
                state.gathered.add(read);
                state.done += 1;
            });
        }
        scope.read.shift_remove(each.item());
        scope.read.extend(outer_item.map(|item| (each.item().to_owned(), item)));
        if let (Ok(()), Some(file)) = (&result, &each.file) {
            result = self.keep_table(file, values, &[], &state.table).await.map_err(Halt::from);
        }
        let before = result.is_err().then(|| scope.read.clone());
        state.gathered.hand_to(scope);
        each.output.iter().for_each(|name| scope.keep(name.clone(), state.table.clone().into()));
        if let Some(before) = before {
            // The result has what was read so far, and a resumed loop starts from what this one did.
            scope.read = before;
            self.unfinished = is_own.then_some(state);
        }
        result.map(|()| counted(count, "item"))
    }

    pub(super) async fn for_each_page(
        &mut self,
        scope: &mut Scope<'a>,
        step: &'a Step,
        each: &ForEachPage,
        values: &Values,
    ) -> Result<String, Halt> {
        let (mut gathered, mut seen, sendings) = (Gathered::of(&step.steps), HashSet::new(), self.sendings);
        let mut result = Ok(true);
        let mut pages = 0;
        while matches!(result, Ok(true)) {
            pages += 1;
            result = async {
                let list = self.list(scope, step, (&each.target, each.next.as_ref()), values).await?;
                if !seen.insert(digest(&list.look.rows.rows)) {
                    return Err(lost_place("The list shows an earlier page again").into());
                }
                let goes_on = each.limit != Some(pages) && list.collector().has_next_page().await?;
                gathered.add(self.round(scope, &step.steps).await?);
                if goes_on {
                    self.turn_page(scope, step, each, values, list).await?;
                }
                Ok(goes_on)
            }
            .await
            .map_err(|halt: Halt| halt.within(&format!("page {pages}")));
        }
        gathered.hand_to(scope);
        if let Err(Halt::Failed { acted, .. }) = &mut result {
            *acted |= self.sendings > sendings;
        }
        result.map(|_| counted(pages, "page"))
    }

    /// `before` is the list as it was before the page's steps, which may have left it or changed it.
    async fn turn_page(
        &self,
        scope: &Scope<'a>,
        step: &Step,
        each: &ForEachPage,
        values: &Values,
        before: List,
    ) -> Result<()> {
        let (tab, address) = (&before.cx.tab, &before.look.content.url);
        if self.page(step).await?.tab.url().split('#').next() != address.split('#').next() {
            self.caller.run(Navigate::to(address).in_tab(tab.id).unobserved()).await?;
        }
        let list = self.list(scope, step, (&each.target, each.next.as_ref()), values).await?;
        if !are_same(&before.look.rows.rows, &list.look.rows.rows) {
            return Err(lost_place("The steps have changed which rows are on the page"));
        }
        match list.collector().next_page().await? {
            Some(look) if Change::between(&list.look.rows.rows, &look.rows.rows) == Change::Grown => {
                Err(lost_place("The list grows, and has no pages"))
            }
            Some(_) => Ok(()),
            None => Err(lost_place("The control for the next page is gone")),
        }
    }
}
