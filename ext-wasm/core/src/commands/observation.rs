use tabroost_act::login_wall;
use tabroost_features::observation::records::Record;
use tabroost_features::observation::{CursorCache, Frontier, collections, controls, overview, records};
use tabroost_page::snapshot::Item;
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::tab::{Page, ReadOptions, parse_ref};
use tabroost_protocol::commands::observation::{Mode, ObservePage, ReadObservation, TaskView, Visual};
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::replies::Screenshot;

use super::prelude::*;

const BUNDLE_CHARS: usize = 6000;
const MOST_BUNDLES: usize = 1000;
/// Only so many are asked where on the screen they are.
const PLACED_BUNDLES: usize = 20;

async fn task_view(
    cx: &TabCx,
    page: &Page,
    view: &TaskView,
    changes: &Diff,
    frontier: &mut Frontier<'_>,
) -> Result<Value> {
    let (places, partial, unresolved) = match (&view.focus.query, &view.focus.refs) {
        (Some(query), None) if !query.trim().is_empty() => {
            let (places, partial) = records::matches(page, query);
            (places, partial, Vec::new())
        }
        (None, Some(refs)) => {
            let place_of = |given: &String| {
                let number = parse_ref(given)?;
                records::places(page, |item| item.reference == Some(number)).pop()
            };
            (
                refs.iter().filter_map(place_of).collect(),
                0,
                refs.iter().filter(|given| place_of(given).is_none()).collect(),
            )
        }
        _ => return Err(Problem::invalid("view.focus", "needs either a `query` that is not blank, or `refs`.")),
    };
    let found = records::around(&cx.tab, page, &places).await?;
    let urgent = records::places(page, |item| matches!(item.role.as_str(), "dialog" | "alertdialog" | "alert"));
    let urgent = urgent
        .iter()
        .map(|place| Record::at(place, place.len() - 1))
        .filter(|one| found.iter().all(|record| record.key != one.key));
    let (mut bundles, mut matched) = (Vec::new(), Vec::new());
    for record in urgent {
        let mut bundle = record.bundle(&cx.tab, page, view, changes, true).await?;
        (bundle["kind"], bundle["matched"]) = (record.lines[0].role.as_str().into(), false.into());
        bundles.push(bundle);
    }
    for (at, record) in found.iter().take(MOST_BUNDLES).enumerate() {
        matched.push(record.bundle(&cx.tab, page, view, changes, at < PLACED_BUNDLES).await?);
    }
    let is_complete = frontier.items.is_empty() && page.root.first(&|item| item.role == "loading").is_none();
    let shown = frontier.fit("details", matched, BUNDLE_CHARS);
    let status = match found.len() {
        _ if !unresolved.is_empty() => "unresolved",
        0 => "no-match-in-observed",
        2.. if view.focus.query.is_some() => "ambiguous",
        _ => "resolved",
    };
    let task = json!({
        "status": status,
        "observationScope": { "complete": is_complete },
        "matchScope": { "matched": found.len(), "partialMatches": partial, "unresolvedRefs": unresolved },
        "outputScope": { "shown": shown.len(), "folded": found.len() - shown.len() },
    });
    bundles.splice(0..0, shown);
    Ok(json!({ "task": task, "bundles": bundles }))
}

async fn whole_view(cx: &TabCx, page: &Page, changes: Option<&Diff>, frontier: &mut Frontier<'_>) -> Result<Value> {
    let news = |diff: &Diff| -> Vec<Rc<Item>> {
        let own_line = |item: &Rc<Item>| Rc::new(Item { children: Vec::new(), ..(**item).clone() });
        let kept = diff.changes.iter().filter(|change| change.sign != Sign::Removed);
        kept.map(|change| if change.sign == Sign::Added { change.item.clone() } else { own_line(&change.item) })
            .collect()
    };
    let items = changes.map_or_else(|| page.root.children.clone(), news);
    let (content, outline) = overview::text(&items, frontier);
    let action_space = overview::action_space(&cx.tab, page, controls::within(&items), frontier).await?;
    Ok(
        json!({ "content": content, "outline": outline, "actionSpace": action_space, "treeDiff": changes.map(overview::tree_diff) }),
    )
}

fn next_action(gap: &Value) -> String {
    match (gap.text("state"), gap["controlRef"].as_str()) {
        ("folded", _) => {
            "Read what was folded with read_observation {uri}, or narrow the view with view.focus.".to_owned()
        }
        (_, Some(control)) => format!("Click {control} for more of the list."),
        _ => "Scroll the list for more of it.".to_owned(),
    }
}

impl HandleWith for ObservePage {
    type Cx = TabCx;
    type State = Rc<CursorCache>;

    async fn run(self, cx: &TabCx, cursors: &Self::State) -> Result<Output> {
        let page = cx.tab.read(ReadOptions { whole: self.mode == Mode::Full, action: None }).await?;
        let earlier = cx.view.observed.borrow().clone().filter(|(root, _)| root.key == page.root.key);
        let changes = earlier.as_ref().map(|(root, _)| Diff::between(root, &page.root));
        let (lists, all_controls) = (collections::find(&cx.tab, &page).await?, controls::within(&page.root.children));
        let gaps: Vec<_> = lists.iter().filter_map(|list| list.gap()).collect();
        let mut frontier = Frontier { cursors, ports: cx.ports(), url: cx.tab.url(), items: gaps.clone() };
        let mut warnings: Vec<_> = login_wall::on_page(&cx.tab, &page, &page.root.children)
            .map(|obstacle| obstacle.note())
            .into_iter()
            .collect();

        let mut result = json!({ "target": { "url": page.url(), "title": page.title(), "tabId": cx.tab.id } });
        let mut parts = match &self.view {
            Some(view) => task_view(cx, &page, view, &changes.unwrap_or_default(), &mut frontier).await?,
            None => {
                let is_usable = |diff: &Diff| {
                    self.mode == Mode::Diff
                        || (self.mode == Mode::Auto && (diff.changes.is_empty() || !diff.is_most_of(&page.root)))
                };
                let changes = changes.filter(is_usable);
                warnings.extend(
                    (self.mode == Mode::Diff && changes.is_none())
                        .then_some("This document had not been observed, so this is all of it."),
                );
                let since = earlier.map_or_else(|| cx.tab.shown_since(), |(_, at)| at);
                let pagers = gaps.iter().filter(|gap| !gap["controlRef"].is_null());
                (result["mode"], result["gist"]) = (
                    if changes.is_some() { "diff" } else { "full" }.into(),
                    overview::gist(&page, &all_controls).into(),
                );
                let mut parts = whole_view(cx, &page, changes.as_ref(), &mut frontier).await?;
                parts["collections"] = lists.iter().map(|list| list.view()).collect();
                parts["relations"] = pagers
                    .map(|gap| json!({ "type": "continues", "from": gap["controlRef"], "to": gap["ref"] }))
                    .collect();
                parts["causal"] = overview::causal(&cx.tab, since);
                parts
            }
        };
        result.as_object_mut().zip(parts.as_object_mut()).into_iter().for_each(|(result, parts)| result.append(parts));

        let reason = match self.visual {
            Visual::Always => Some("it was asked for"),
            Visual::Auto if self.view.is_none() => overview::needs_picture(&cx.tab, &page, &all_controls).await?,
            _ => None,
        };
        result["visual"] = Value::Null;
        if let Some(reason) = reason {
            match cx.run_here(TakeScreenshot::defaults()).await.and_then(Output::read) {
                Ok(Screenshot { mime_type, data, .. }) => {
                    result["visual"] = json!({ "reason": reason, "mimeType": mime_type, "data": data })
                }
                Err(_) => warnings.push("A screenshot could not be taken: take_screenshot says why."),
            }
        }
        let mut advice: Vec<_> = frontier.items.iter().map(next_action).collect();
        advice.dedup();
        (result["frontier"], result["warnings"], result["nextActions"]) =
            (json!({ "items": frontier.items }), json!(warnings), json!(advice));
        cx.view.saw(&page.root);
        cx.view.observed.replace(Some((page.root.clone(), cx.now())));
        Ok(Output::json(result).shown(Shown::Observation))
    }
}

impl HandleWith for ReadObservation {
    type Cx = Cx;
    type State = Rc<CursorCache>;

    async fn run(self, cx: &Cx, cursors: &Self::State) -> Result<Output> {
        let (url, part) = cursors.read(&self.uri)?;
        cx.check_may_see(&url)?;
        Ok(Output::json(part))
    }
}
