use similar::{Algorithm, ChangeTag, capture_diff_slices};
use tabroost_act::locate::Purpose;
use tabroost_act::{locate, snapshot_text};
use tabroost_page::snapshot::lines::{Filter, flatten};
use tabroost_page::snapshot::{Item, Key, fold};
use tabroost_page::tab::{Page, ReadOptions};
use tabroost_protocol::commands::snapshot::{DiffSnapshot, Snapshot};
use tabroost_protocol::locator::Target;
use tabroost_protocol::replies::SnapshotText;

use super::prelude::*;

/// Reads the page afresh, and returns the part of it that `target` or the chosen frame names.
async fn look(cx: &TabCx, target: &Target) -> Result<(Page, Vec<Rc<Item>>, Option<Key>)> {
    let page = cx.tab.read(ReadOptions { whole: true, action: None }).await?;
    if target.is_empty() {
        let items = cx.document().await?.mirror.borrow().outline().to_vec();
        return Ok((page, items, None));
    }
    let element = locate::one(cx, &page, target, Purpose::Look).await?;
    let items = element.document.mirror.borrow().outline_of(element.id).to_vec();
    Ok((page, items, Some(element.key())))
}

impl Handle for Snapshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (page, items, _) = look(cx, &self.target).await?;
        let filter = Filter {
            interactive: self.interactive,
            compact: self.compact,
            max_depth: self.max_depth,
            query: self.query,
        };
        let lines = flatten(&items, &filter);
        if self.cursor.is_some_and(|cursor| cursor >= lines.len().max(1)) {
            return Err(Problem::invalid(
                "cursor",
                format!("is past the end: there are {} lines. Take a snapshot without it.", lines.len()),
            ));
        }
        let mut text = snapshot_text::render(cx, &page, &lines, self.cursor, self.budget.max_chars).await?;
        if lines.is_empty() && filter.query.is_some() {
            text += "\nNo line contains the query.";
        }
        cx.view.saw(&page.root);
        cx.view.baseline.replace(Some(page.root.clone()));
        let estimated_tokens = text.chars().count().div_ceil(4);
        Ok(Output::of(SnapshotText { snapshot: text, estimated_tokens }).shown(Shown::Snapshot))
    }
}

impl Handle for DiffSnapshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let earlier = cx.view.baseline.borrow().clone().or(cx.view.shown.borrow().clone());
        // The rules may have closed the site that the tab showed then. A page's value is its address.
        let earlier = earlier.filter(|root| cx.may_see(&root.value));
        let (page, items, scope) = look(cx, &self.target).await?;
        let filter = Filter { compact: self.compact, ..Filter::default() };
        let text = |root: &Item, items: &[Rc<Item>]| {
            fold::whole(root, &flatten(items, &filter), usize::MAX).unwrap_or_default()
        };
        let current = text(&page.root, &items);
        let baseline = match (self.baseline, earlier, scope) {
            (Some(given), ..) => given.lines().filter(|line| !line.starts_with("---")).collect::<Vec<_>>().join("\n"),
            (None, Some(root), None) => text(&root, &root.children),
            (None, Some(root), Some(scope)) => text(&root, &part_of(&root, &page, scope, &items)),
            (None, None, _) => {
                return Err(Problem::invalid(
                    "baseline",
                    "is missing, and there is no earlier snapshot. Call browser_snapshot first.",
                ));
            }
        };
        cx.view.saw(&page.root);
        cx.view.baseline.replace(Some(page.root.clone()));

        let (old, new): (Vec<_>, Vec<_>) = (baseline.lines().collect(), current.lines().collect());
        let changes: Vec<_> = capture_diff_slices(Algorithm::Patience, &old, &new)
            .iter()
            .flat_map(|op| op.iter_changes(&old, &new).collect::<Vec<_>>())
            .collect();
        let count = |tag| changes.iter().filter(|change| change.tag() == tag).count();
        let (additions, removals) = (count(ChangeTag::Insert), count(ChangeTag::Delete));
        let diff =
            changes.iter().map(|change| format!("{} {}", change.tag(), change.value())).collect::<Vec<_>>().join("\n");
        let summary = json!({
            "diff": diff, "additions": additions, "removals": removals,
            "unchanged": count(ChangeTag::Equal), "changed": additions + removals > 0,
        });
        let mut raw = summary.clone();
        (raw["baseline"], raw["current"]) = (baseline.as_str().into(), current.as_str().into());
        Ok(Output::json(raw).summarised(summary))
    }
}

/// What an earlier outline showed of the element `scope`. An element without a line of its own leaves no trace there,
/// so its part is what lay between the items that are still outside it.
fn part_of(earlier: &Rc<Item>, page: &Page, scope: Key, inside: &[Rc<Item>]) -> Vec<Rc<Item>> {
    if let Some(item) = earlier.first(&|item| item.key == scope && !item.is_text()) {
        return vec![Rc::new(item.clone())];
    }
    let is_inside = |item: &Rc<Item>| inside.iter().any(|own| Rc::ptr_eq(own, item));
    let holder = page.root.first(&|item| item.children.iter().any(is_inside));
    let Some((now, before)) =
        holder.and_then(|now| Some((now, earlier.first(&|item| item.key == now.key && !item.is_text())?)))
    else {
        return Vec::new();
    };
    // The holder may have dropped one of `inside`, as a caption.
    let first = now.children.iter().position(is_inside).unwrap_or_default();
    let last = now.children.iter().rposition(is_inside).unwrap_or_default();
    let place = |neighbour: &Rc<Item>| {
        before.children.iter().position(|item| item.key == neighbour.key && item.role == neighbour.role)
    };
    let start = now.children[..first].iter().rev().find_map(place).map_or(0, |at| at + 1);
    let end =
        now.children[last + 1..].iter().filter_map(place).find(|at| *at >= start).unwrap_or(before.children.len());
    before.children[start..end].to_vec()
}
