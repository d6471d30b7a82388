//! Reads a table's rows from a tab, and on request goes after those that are not shown yet.

use std::rc::Rc;

use serde_json::Value;
use tabroost_act::locate;
use tabroost_act::locate::{Element, Purpose, Query};
use tabroost_act::settle::Action;
use tabroost_base::text::quoted;
use tabroost_call::context::TabCx;
use tabroost_page::scripts::{HasRoomBelow, MayHideRows, ScrollRows, ScrolledAround};
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, Page, ReadOptions};
use tabroost_protocol::commands::interaction::{Click, Scroll};
use tabroost_protocol::locator::{Locator, Target};
use tabroost_protocol::{Code, Command, Invoke, Problem, Result};

use super::pager::Pager;
use super::read::{Content, Wanted, gap};
use super::rows::{Row, Rows};
use super::stitch::{Change, Stitch};
use super::{Node, pager, read, tables};

const WITH_BOXES: Wanted = Wanted { mark: None, boxes: true };
/// How long a list that has stopped growing gets to go on, and how long one gets after a click.
const QUIET_MS: f64 = 600.0;
const ANSWER_MS: f64 = 4000.0;
/// A control that goes on bringing the same page is taken to lead nowhere.
const MOST_ALIKE_PAGES: usize = 5;

/// One read of the element that holds the rows.
#[derive(Clone)]
pub struct Look {
    pub content: Rc<Content>,
    pub rows: Rows,
}

impl Look {
    pub async fn at(cx: &TabCx, target: &Target) -> Result<Self> {
        let page = cx.tab.read(ReadOptions::default()).await?;
        let element = locate::one(cx, &page, target, Purpose::Look).await?;
        Self::of(cx, &page, element.document, element.id).await
    }

    pub async fn of(cx: &TabCx, page: &Page, document: Rc<Document>, id: NodeId) -> Result<Self> {
        let content = read::part(cx, page, document, Some(id), WITH_BOXES).await?;
        let table = tables::within(content.tree.root());
        let mut rows = table.rows();
        if let Some(first) = table.row_nodes().first() {
            let scrolled = cx.tab.ask(content.document_of(*first), ScrolledAround { id: first.record().id }).await?;
            rows.rows.iter_mut().for_each(|row| row.top += scrolled);
        }
        if content.is_cut {
            // The last row may be cut in half.
            rows.rows.pop();
            rows.is_cut = true;
        }
        Ok(Self { content: Rc::new(content), rows })
    }

    /// The page's headers, and one more for each column that has links.
    pub fn headings(&self, rows: &Rows) -> Vec<(String, String)> {
        let with_link = |(path, name): (String, String)| {
            let link = format!("{path}@href");
            let has_links = rows.rows.iter().any(|row| row.values.iter().any(|(path, _)| *path == link));
            let link = (has_links && !rows.are_cards).then(|| (link, format!("{name} URL")));
            [(path, name)].into_iter().chain(link)
        };
        tables::within(self.content.tree.root()).headings(rows).into_iter().flat_map(with_link).collect()
    }

    /// Whether it may be a virtual list, which draws only the rows in view.
    pub(crate) async fn may_hide_rows(&self, cx: &TabCx) -> Result<bool> {
        let root = self.content.tree.root();
        let shown = tables::within(root).row_nodes();
        match shown.first() {
            _ if self.rows.declared.is_some() => Ok(self.rows.declared > Some(shown.len())),
            Some(row) => {
                cx.tab
                    .ask(
                        self.content.document_of(*row),
                        MayHideRows { row_id: row.record().id, root_id: root.record().id },
                    )
                    .await
            }
            None => Ok(false),
        }
    }

    fn is_in_document_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.content.documents[0], &other.content.documents[0])
    }

    /// Whether the address or the rows' elements are others, whatever the rows say.
    fn is_redrawn_since(&self, earlier: &Self) -> bool {
        let last = |look: &Self| tables::within(look.content.tree.root()).row_nodes().last().map(|row| row.record().id);
        !self.is_in_document_of(earlier) || self.content.url != earlier.content.url || last(self) != last(earlier)
    }

    fn last_row(&self) -> Option<Node<'_>> {
        tables::within(self.content.tree.root()).row_nodes().into_iter().max_by_key(|row| row.record().rect[1])
    }

    async fn has_room_below(&self, cx: &TabCx) -> Result<bool> {
        let Some(last) = self.last_row() else { return Ok(false) };
        cx.tab.ask(self.content.document_of(last), HasRoomBelow { row_id: last.record().id }).await
    }

    /// Whether anything moved.
    async fn scroll(&self, cx: &TabCx, to_start: bool) -> Result<bool> {
        let Some(last) = self.last_row() else { return Ok(false) };
        let _turn = cx.tab.input.turn().await;
        let action = Action::new(cx);
        action.page().await?;
        action.sending();
        let moved = cx.tab.ask(self.content.document_of(last), ScrollRows { id: last.record().id, to_start }).await?;
        action.settle().await?;
        Ok(moved)
    }
}

struct Control {
    target: Target,
    adds_rows: bool,
}

pub struct Collector<'a> {
    cx: &'a TabCx,
    target: Target,
    is_in_frame: bool,
    look: Look,
    pub stitch: Stitch,
    /// Whether it goes on to further pages, or only scrolls.
    pub turns_pages: bool,
    /// The control that turns the page, if the caller knows it.
    pub next: Option<Target>,
    first_page: Vec<Row>,
    /// For each of the latest pages that may only be its predecessor again, how many rows there were before it.
    doubted: Vec<usize>,
    pub gaps: Vec<Value>,
    pub warnings: Vec<String>,
    pub clicks: usize,
}

impl<'a> Collector<'a> {
    /// `target` must name the table on later pages too.
    pub fn new(cx: &'a TabCx, target: Target, look: Look) -> Self {
        let (stitch, first_page, doubted, gaps, warnings) = Default::default();
        let is_in_frame = cx.tab.parent_of(&look.content.documents[0]).is_some();
        Self {
            cx,
            target,
            is_in_frame,
            look,
            stitch,
            turns_pages: true,
            next: None,
            first_page,
            doubted,
            gaps,
            warnings,
            clicks: 0,
        }
    }

    /// Whether it reached the end. Whatever stops it early is a gap, and the rows so far are kept.
    pub async fn run(&mut self, most: usize) -> bool {
        let cx = self.cx;
        // A background tab draws about once a second, which upsets lists that follow their scrolling.
        let _drawing = cx.tab.keep_drawing();
        let left = cx.deadline - cx.now();
        let late = || Problem::new(Code::Timeout, "Time ran out. Call again with a larger timeoutMs.");
        let outcome = cx.ports().within(left - (left * 0.2).min(10_000.0), self.follow(most)).await;
        if self.stitch.all.rows.is_empty() {
            self.stitch.extend(&self.look.rows);
        }
        let has_ended = outcome.unwrap_or_else(|| Err(late())).unwrap_or_else(|problem| {
            self.gaps.push(gap("rows", format!("Collecting stopped early. {}", problem.message)));
            false
        });
        if let Some(certain) = self.doubted.first().filter(|_| !has_ended) {
            self.stitch.all.rows.truncate(*certain);
        }
        has_ended
    }

    pub async fn has_next_page(&self) -> Result<bool> {
        Ok(self.control().await?.is_some())
    }

    /// Turns one page, and gives what is then shown. `None` on the last.
    pub async fn next_page(mut self) -> Result<Option<Look>> {
        let Some(control) = self.control().await? else { return Ok(None) };
        self.stitch.extend(&self.look.rows);
        self.click(control).await.map(|()| Some(self.look))
    }

    fn count(&self) -> usize {
        self.stitch.all.rows.len()
    }

    async fn follow(&mut self, most: usize) -> Result<bool> {
        self.cx.settings().policy.check(Scroll::SPEC.name)?;
        self.rewind().await?;
        self.stitch.extend(&self.look.rows);
        self.first_page = self.look.rows.rows.clone();
        while self.count() <= most {
            if self.stitch.all.is_cut {
                return Err(Problem::new(Code::LimitExceeded, "The table is too large to read whole."));
            }
            let has_moved = self.look.scroll(self.cx, false).await?;
            if has_moved && self.read().await? {
                continue;
            }
            // A virtual list may be slow to draw, above all in a background tab. Its page must not be left before it has.
            if has_moved
                && self.look.has_room_below(self.cx).await?
                && self.wait_for(ANSWER_MS, Self::take_rows).await?
            {
                continue;
            }
            let is_whole = self.stitch.all.declared.is_some_and(|all| all <= self.count());
            let control = if self.turns_pages { self.control().await? } else { None };
            match control {
                Some(_) if self.count() == most => return Ok(false),
                Some(control) => self.click(control).await?,
                None if !is_whole && self.wait_for(QUIET_MS, Self::take_rows).await? => {}
                None => return self.check_count().map(|()| true),
            }
        }
        Ok(false)
    }

    async fn rewind(&mut self) -> Result<()> {
        if self.look.scroll(self.cx, true).await? {
            self.look = self.find_again().await?;
        }
        Ok(())
    }

    fn check_count(&self) -> Result<()> {
        let short = |all| Problem::new(Code::NotFound, format!("The grid says it has {all} rows, but shows no more."));
        self.stitch.all.declared.filter(|all| *all > self.count()).map_or(Ok(()), |all| Err(short(all)))
    }

    /// A selector is tried on the page before its frames, and may match another table there.
    async fn find_again(&self) -> Result<Look> {
        let (cx, look) = (self.cx, Look::at(self.cx, &self.target).await);
        let is_astray =
            self.is_in_frame && !look.as_ref().is_ok_and(|it| cx.tab.parent_of(&it.content.documents[0]).is_some());
        let Some(selector) = self.target.locator.selector.as_ref().filter(|_| is_astray) else { return look };
        let (page, mut found) = (cx.tab.read(ReadOptions::default()).await?, Vec::new());
        for document in &page.documents[1..] {
            let matches = cx.tab.ask(document, Query { selector: selector.clone() }).await.unwrap_or_default();
            found.extend(matches.iter().flatten().map(|it| Element::new(document, it)).filter(|it| it.visible));
        }
        match found.as_slice() {
            [only] => Look::of(cx, &page, only.document.clone(), only.id).await,
            _ => look.and(Err(Problem::new(Code::NotFound, "The table is no longer in its frame."))),
        }
    }

    async fn look_again(&mut self) -> Result<()> {
        let look = self.find_again().await?;
        if !look.rows.rows.is_empty() && !self.stitch.all.is_like(&look.rows) {
            return Err(Problem::new(Code::NotFound, "The page now shows a table with other columns."));
        }
        self.look = look;
        Ok(())
    }

    /// Whether the last look, taken for one of the same page, had new rows.
    fn take_rows(&mut self) -> bool {
        !self.look.rows.rows.is_empty() && self.stitch.extend(&self.look.rows) > 0
    }

    async fn read(&mut self) -> Result<bool> {
        self.look_again().await.map(|()| self.take_rows())
    }

    /// Looks until `is_there` says so, or the time is over.
    async fn wait_for(&mut self, ms: f64, is_there: impl Fn(&mut Self) -> bool) -> Result<bool> {
        let (cx, until) = (self.cx, self.cx.now() + ms);
        loop {
            let is_over = cx.now() > until && (cx.tab.network_activity().0 == 0 || cx.now() > until + ANSWER_MS);
            match self.look_again().await.map(|()| is_there(self)) {
                Ok(false) if !is_over => {}
                // The table may be gone while its next page loads.
                Err(problem) if problem.code == Code::NotFound && !is_over => {}
                came => return came,
            }
            cx.tab.next_change(200.0).await?;
        }
    }

    async fn control(&self) -> Result<Option<Control>> {
        let (cx, part) = (self.cx, &self.look.content);
        let page = cx.tab.read(ReadOptions::default()).await?;
        let whole = read::part(cx, &page, part.documents[0].clone(), None, WITH_BOXES).await?;
        let id = part.tree.root().record().id;
        let table = whole.tree.nodes().find(|node| node.record().id == id && node.record().document == 0);
        let (Some(table), Ok(url), false) = (table, url::Url::parse(&whole.url), whole.is_cut) else {
            return Err(Problem::new(Code::NotFound, "The page could not be searched for a next-page control."));
        };
        let pager = match &self.next {
            Some(next) => {
                let named = locate::all(cx, &page, next, Purpose::Look).await?;
                let is_named = |node: &Node| {
                    let is_it =
                        |it: &Element| it.id == node.record().id && Rc::ptr_eq(&it.document, whole.document_of(*node));
                    !node.is_text() && named.iter().any(|it| it.visible && is_it(it))
                };
                let control = whole.tree.nodes().find(is_named).filter(|control| !pager::is_disabled(*control));
                control.map_or(Pager::Ended, Pager::Control)
            }
            None => pager::find(whole.tree.root(), table, &tables::within(table).row_nodes(), &url),
        };
        match pager {
            Pager::Ended => Ok(None),
            Pager::Doubtful(control) => {
                let label = quoted(&control.label(), 40);
                Err(Problem::new(
                    Code::Ambiguous,
                    format!("{label} may do more than turn the page, so it was not clicked."),
                ))
            }
            Pager::Control(control) => {
                let item = whole.document_of(control).mirror.borrow().item(control.record().id);
                // A link without an address and without a listener is how some pagers end.
                let Some(number) = item.and_then(|item| item.reference) else { return Ok(None) };
                let locator = Locator { r#ref: Some(format!("e{number}")), ..Locator::default() };
                Ok(Some(Control { target: Target { locator, text: None }, adds_rows: pager::adds_rows(control) }))
            }
        }
    }

    async fn click(&mut self, Control { target, adds_rows }: Control) -> Result<()> {
        let before = self.look.clone();
        self.cx.run_here(Click { target, ..Click::defaults() }.unobserved()).await?;
        self.clicks += 1;
        let change = |own: &Self| Change::between(&before.rows.rows, &own.look.rows.rows);
        // The old page may stay for a while, with a clock in it ticking.
        let has_come = |own: &mut Self| {
            let is_alike = matches!(change(own), Change::None | Change::Slight);
            !own.look.rows.rows.is_empty() && (!is_alike || !own.look.is_in_document_of(&before))
        };
        self.wait_for(ANSWER_MS, has_come).await?;
        let (change, is_empty) = (change(self), self.look.rows.rows.is_empty());
        if !is_empty && change != Change::Grown && (!adds_rows || change == Change::Replaced) {
            return self.turn_page(&before, change).await;
        }
        if self.take_rows() || self.control().await?.is_none() { Ok(()) } else { Err(no_new_rows()) }
    }

    async fn turn_page(&mut self, before: &Look, change: Change) -> Result<()> {
        match (change, self.look.is_redrawn_since(before)) {
            (Change::None, false) => return Err(no_new_rows()),
            (Change::None, true) | (Change::Slight, false) => self.doubted.push(self.count()),
            _ if Change::between(&self.first_page, &self.look.rows.rows) == Change::None => {
                return Err(Problem::new(Code::Ambiguous, "The next page reads just as the first did."));
            }
            _ => self.doubted.clear(),
        }
        if self.doubted.len() > MOST_ALIKE_PAGES {
            return Err(no_new_rows());
        }
        // A virtual list may show its next page from the middle.
        if self.stitch.on_page() > before.rows.rows.len() {
            self.rewind().await?;
        }
        let ends = before.rows.rows.last().zip(self.look.rows.rows.first());
        if ends.is_some_and(|(last, first)| !last.has_id && last.values == first.values) && self.doubted.is_empty() {
            let at = self.count();
            self.warnings.push(format!(
                "Rows {at} and {} read alike, and a page ends between them. Both are kept. If the list moved meanwhile, they are one.",
                at + 1
            ));
        }
        self.stitch.turn();
        self.take_rows();
        Ok(())
    }
}

fn no_new_rows() -> Problem {
    Problem::new(Code::NotFound, "The control for more rows brought no new ones.")
}
