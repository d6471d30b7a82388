//! The list that a picked item belongs to. It is read by a routine's `collect` step, so both give the same rows.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_act::locate::by_selector;
use tabroost_call::context::{Caller, TabCx};
use tabroost_chrome::debugger::TabId;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, ReadOptions};
use tabroost_protocol::{Code, Problem, Result};

use super::pick::{self, gone};
use super::selector;
use crate::content::collect::{Collector, Look};
use crate::content::read::{self, Wanted};
use crate::content::{Node, tables};
use crate::recording::run;
use crate::recording::secrets::Secrets;
use crate::replay::{self, Options, Replays, lists};
use crate::routine::{Demonstration, Program, Routine, Step, VERSION, compile};
use crate::steps::action::{Action, Locators, Target};
use crate::steps::flow::Collect;
use crate::steps::template;

const SHOWN_ROWS: usize = 8;
const OUTPUT: &str = "rows";

/// A list as the person has chosen it.
#[derive(Deserialize)]
pub struct Chosen {
    pub url: String,
    target: Target,
    next: Option<Target>,
    limit: Option<usize>,
}

/// The lists that an element is in, the nearest first.
fn lists_around(node: Node<'_>) -> Vec<Node<'_>> {
    let is_list = |outer: &Node| {
        let list = tables::within(*outer);
        let (rows, is_table) = (list.row_nodes(), list.is_table());
        let holds = outer.at == node.at || is_table || rows.iter().any(|row| row.contains(node));
        list.node.at == outer.at && holds && rows.len() > usize::from(!is_table) && !tables::is_part_of_table(*outer)
    };
    [node].into_iter().chain(node.ancestors()).filter(is_list).collect()
}

/// A card's own lines repeat too, so a list that would be found unasked comes first.
fn likeliest<'a>(root: Node<'a>, lists: &[Node<'a>], picked: Node) -> Option<usize> {
    let place = |node: Node| lists.iter().position(|list| list.at == node.at);
    let found = tables::detect(root);
    let nearest_table = found.iter().filter(|it| it.is_table()).filter_map(|it| place(it.node)).min();
    let best = nearest_table.or_else(|| found.iter().find_map(|it| place(it.node)));
    best.or(place(picked)).or((!lists.is_empty()).then_some(0))
}

async fn target_of(cx: &TabCx, document: &Document, id: NodeId) -> Result<Target> {
    let Target { role, frame, shadow, .. } = pick::facts(cx, document, id, true).await?.target()?.0;
    let mut selectors = selector::in_document(&cx.tab, document, id).await?;
    // Its rows come and go, and its place among other lists may be another's next time.
    selectors.retain(|selector| !selector.contains(":has(") && !selector.starts_with("xpath="));
    let locators = Locators { css: Some(selectors.into_iter().next().ok_or_else(gone)?), ..Locators::default() };
    Ok(Target { role, frame, shadow, locators, ..Target::default() })
}

pub(super) async fn describe(cx: &TabCx, document: &Rc<Document>, id: NodeId) -> Result<Value> {
    let page = cx.tab.read(ReadOptions::default()).await?;
    let whole = read::part(cx, &page, document.clone(), None, Wanted { mark: None, boxes: true }).await?;
    let is_it = |node: &Node| !node.is_text() && node.record().id == id && node.record().document == 0;
    let none = || Problem::new(Code::NotFound, "That is not in a list or a table. Point at one of several like items.");
    let picked = whole.tree.nodes().find(is_it).ok_or_else(none)?;
    let lists = lists_around(picked);
    let at = likeliest(whole.tree.root(), &lists, picked).ok_or_else(none)?;
    let mut choices = Vec::new();
    for list in &lists {
        let rows: Vec<_> = tables::within(*list).row_nodes().iter().map(|row| row.record().id).collect();
        let (id, target) = (list.record().id, target_of(cx, document, list.record().id).await?);
        choices.push(json!({ "id": id, "target": pick::for_routine(target), "items": rows }));
    }
    let mut reply = choices[at].clone();
    reply["text"] = pick::facts(cx, document, lists[at].record().id, true).await?.text.into();
    (reply["lists"], reply["chosen"]) = (choices.into(), at.into());
    Ok(reply)
}

/// The first rows of the list with this id, and whether it goes on.
pub async fn preview(cx: &TabCx, document: &Rc<Document>, id: NodeId, next: Option<&Target>) -> Result<Value> {
    let page = cx.tab.read(ReadOptions::default()).await?;
    let look = Look::of(cx, &page, document.clone(), id).await?;
    if look.content.is_blank {
        return Err(gone());
    }
    let names = look.headings(&look.rows);
    let mut rows: Value = look.rows.rows.iter().take(SHOWN_ROWS).map(|row| row.record(&names)).collect();
    cx.vault().redact_json(&mut rows);
    let next = next.map(|next| template::rewrite(next, |text| template::fill(text, &Default::default())));
    // It would lead to that one page, and the list would seem to end there.
    let is_number = next.as_ref().is_some_and(|next| next.name().parse::<u32>().is_ok());
    let mut collector = Collector::new(cx, by_selector(String::new()), look.clone());
    collector.next = next.as_ref().map(lists::loosely);
    let pager = match collector.has_next_page().await {
        _ if is_number => "number",
        Ok(true) => "found",
        Ok(false) => "none",
        Err(problem) if problem.code == Code::Ambiguous => "doubtful",
        Err(problem) => return Err(problem),
    };
    let columns: Vec<_> = names.into_iter().map(|(_, name)| name).collect();
    Ok(json!({ "columns": columns, "rows": rows, "count": look.rows.rows.len(), "pager": pager }))
}

impl Chosen {
    fn step(&self, limit: Option<usize>) -> Step {
        let (target, next) = (self.target.clone(), self.next.clone());
        Action::Collect(Collect { target, next, limit, output: Some(OUTPUT.to_owned()), file: None }).into()
    }

    /// A secret in the address becomes a parameter, as in a recording.
    pub fn routine(&self, name: &str) -> Result<Routine> {
        let steps = vec![run::Step::new(0.0, Action::Navigate { url: Secrets::default().url(&self.url) })];
        let (mut routine, _) = compile(Demonstration { steps, ..Demonstration::default() }, name)?;
        routine.steps.push(self.step(self.limit));
        routine.check().map(|()| routine)
    }

    async fn run(caller: &Caller, replays: &Replays, steps: Vec<Step>, tab: Option<TabId>) -> Result<Vec<Value>> {
        let routine = Routine { version: VERSION, name: "Collect data".to_owned(), steps, ..Routine::default() };
        routine.check()?;
        let program = Program::load(&*caller.ports().store, routine).await?;
        let options = Options { tab, ..Options::default() };
        let mut outcome = replay::run(caller, replays, &program, &Default::default(), options).await?;
        match (outcome.failure, outcome.outputs.remove(OUTPUT)) {
            (Some(failure), _) => Err(Problem::new(failure.code, failure.reason)),
            (None, Some(Value::Array(rows))) => Ok(rows),
            (None, _) => Err(Problem::internal("A list gave no rows")),
        }
    }

    /// From the page that the tab shows on.
    pub async fn collect(&self, caller: &Caller, replays: &Replays, tab: TabId) -> Result<Vec<Value>> {
        Self::run(caller, replays, vec![self.step(self.limit)], Some(tab)).await
    }

    /// The row with which a routine would begin, in a tab of its own.
    pub async fn first_row_anew(&self, caller: &Caller, replays: &Replays) -> Result<Value> {
        let steps = vec![Action::Navigate { url: template::literal(&self.url) }.into(), self.step(Some(1))];
        let mut row = Self::run(caller, replays, steps, None).await?.into_iter().next().unwrap_or_default();
        caller.vault().redact_json(&mut row);
        Ok(row)
    }
}
