//! Waits until a person could use an element, and finds the point at which they would.

mod judge;

use std::rc::Rc;

use futures::future::join;
use judge::judge_hit;
pub use judge::{Facts, Motion, Needs, Obstacle, Point, judge};
use serde::Serialize;
use serde_json::Value;
use tabroost_base::sync::Boxed;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Key, NodeId};
use tabroost_page::tab::{Document, parse_ref};
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::locator::Target;
use tabroost_protocol::{Code, Problem, Result};

use crate::locate::{Element, Purpose};
use crate::settle::Action;
use crate::{locate, trail};

/// How long to wait for an element when the call gives no `timeoutMs`.
const PATIENCE_MS: f64 = 5000.0;
const RETRY_MS: f64 = 30.0;
/// An aim that was taken ahead of a slower read than this is taken again.
const FRESH_MS: f64 = 100.0;

type EarlyAim<'a> = Boxed<'a, Option<(Key, Facts)>>;

/// An element that is ready.
pub struct ReadyElement {
    pub element: Element,
    /// In the viewport of the element's own session, to which input for it goes.
    pub point: Point,
    /// In the tab's viewport.
    pub page_point: Point,
    /// In the viewport of its own frame.
    pub own_point: Point,
    /// As in [`Facts`].
    pub field: Value,
    pub leads_to: Option<String>,
    pub opens_tab: bool,
    pub ends_edit: bool,
}

/// One wait for one element, which may go on after input was stopped at landing.
pub struct ElementWait<'a> {
    action: &'a Action<'a>,
    target: &'a Target,
    purpose: Purpose,
    /// Set if the element is already known.
    element: Option<&'a Element>,
    started: f64,
    patience: f64,
    attempts: usize,
    /// Something outside the element's frame was in the way.
    rescroll: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct AimOptions {
    id: NodeId,
    /// Where to scroll the element if it cannot be hit where it is.
    #[cfg_attr(feature = "typescript", ts(type = "ScrollLogicalPosition | null"))]
    align: Option<&'static str>,
    /// Scroll first in any case: something in an outer frame was in the way.
    rescroll: bool,
    /// For the keyboard, a field's own placeholder or icon is no obstacle.
    keyboard: bool,
    /// Check the hit again as the press lands.
    guard: bool,
}

page_functions! {
    Collector;
    /// Null if the element is gone.
    "aim" => Aim { options: AimOptions } -> Option<Facts>;
    "aimThrough" => AimThrough {
        id: NodeId,
        fractions: Point,
    } -> Option<Facts> as "Pick<Aim, 'point' | 'coveredBy' | 'viewport' | 'motion'> | null";
}

impl<'a> ElementWait<'a> {
    pub fn new(action: &'a Action<'a>, target: &'a Target, purpose: Purpose) -> Self {
        let patience = action.cx.timeout_ms.map_or(PATIENCE_MS, f64::from);
        Self {
            action,
            target,
            purpose,
            element: None,
            started: action.cx.now(),
            patience,
            attempts: 0,
            rescroll: false,
        }
    }

    /// Goes on to another element, such as an option of the dropdown that was found.
    pub fn then<'e>(&self, element: &'e Element) -> ElementWait<'e>
    where
        'a: 'e,
    {
        ElementWait { element: Some(element), started: self.action.cx.now(), attempts: 0, rescroll: false, ..*self }
    }

    pub fn with_patience(self, patience: f64) -> Self {
        Self { patience, ..self }
    }

    pub fn action(&self) -> &'a Action<'a> {
        self.action
    }

    /// Waits only for the element to exist.
    pub async fn element(&mut self) -> Result<Element> {
        loop {
            match self.find().await {
                Err(problem) if is_passing(&problem) => self.retry(problem).await?,
                found => return found,
            }
        }
    }

    pub async fn ready(&mut self, needs: Needs) -> Result<ReadyElement> {
        let (mut may_scroll, mut ahead) = (true, self.aim_ahead(needs));
        loop {
            let (element, early) = match ahead.take() {
                Some((top, aim)) if self.action.cx.tab.is_read_at_once(&top) => {
                    top.together(join(self.element(), aim)).await
                }
                // The read's further calls should not wait for the aim.
                Some((_, aim)) => join(self.element(), aim).await,
                None => (self.element().await, None),
            };
            let element = element?;
            let is_fresh = self.action.cx.now() - self.started < FRESH_MS;
            let early = early.filter(|(key, _)| is_fresh && *key == element.key()).map(|(_, facts)| facts);
            self.action.touched();
            match self.aim(&element, needs, may_scroll, early).await {
                // Scrolling makes virtual lists reuse their rows, so the element is looked up again.
                Ok(None) => may_scroll = false,
                Ok(Some(ready)) => {
                    element.document.mirror.borrow_mut().acted_on = Some(element.id);
                    return Ok(ready);
                }
                Err(problem) if is_passing(&problem) => {
                    may_scroll = true;
                    self.retry(problem).await?;
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    /// The element if the pointer can reach it now, without scrolling.
    pub(crate) async fn ready_in_place(&mut self) -> Result<Option<ReadyElement>> {
        let element = self.element().await?;
        self.aim(&element, Needs::Hover, false, None)
            .await
            .or_else(|problem| if is_passing(&problem) { Ok(None) } else { Err(problem) })
    }

    /// Waits for the page to change, or gives up with `obstacle` once patience has run out.
    pub async fn retry(&mut self, obstacle: Problem) -> Result<()> {
        let cx = self.action.cx;
        if cx.now() - self.started >= self.patience {
            return Err(obstacle);
        }
        cx.waiting_on(Some(obstacle));
        self.attempts += 1;
        self.action.touched();
        cx.tab.next_change(RETRY_MS).await
    }

    async fn find(&self) -> Result<Element> {
        let page = self.action.page().await?;
        let element = match self.element {
            Some(element) => element.clone(),
            None => locate::one(self.action.cx, &page, self.target, self.purpose).await?,
        };
        // Without a target, the first element is the one that has the focus.
        if self.element.is_none() || self.target.is_empty() && self.action.cx.trail().used.borrow().is_empty() {
            trail::found(self.action.cx, self.target, self.purpose, &element);
        }
        Ok(element)
    }

    /// Asks about the element that a ref meant last, beside the read that tells whether it still does. It scrolls nothing.
    fn aim_ahead(&self, needs: Needs) -> Option<(Rc<Document>, EarlyAim<'a>)> {
        let cx = self.action.cx;
        let is_first = self.element.is_none() && self.action.last_page().is_none();
        let reference = parse_ref(self.target.locator.r#ref.as_deref().filter(|_| is_first)?)?;
        let key = cx.view.known.borrow().as_ref()?.first(&|item| item.reference == Some(reference))?.key;
        let top = cx.tab.known_top().filter(|top| top.serial == key.document)?;
        let (target, purpose, document) = (self.target, self.purpose, top.clone());
        let aim = Box::pin(async move {
            trail::sight(cx, target, purpose, &top, key.node);
            let facts = cx.tab.ask(&top, aim_at(key.node, needs, None, false)).await.ok()?;
            Some((key, facts.filter(|facts| facts.point.is_some())?))
        });
        Some((document, aim))
    }

    /// `None` if the page was scrolled. `early` are facts that have just come.
    async fn aim(
        &mut self,
        element: &Element,
        needs: Needs,
        may_scroll: bool,
        early: Option<Facts>,
    ) -> Result<Option<ReadyElement>> {
        let tab = &self.action.cx.tab;
        let waited = self.action.cx.now() - self.started;
        let align = may_scroll.then(|| alignment(self.attempts)).flatten();
        let aim = aim_at(element.id, needs, align, align.is_some() && std::mem::take(&mut self.rescroll));
        let detached = || {
            Problem::new(
                Code::NotFound,
                format!("{} left the page. Nothing was done. Take a new snapshot.", element.label),
            )
        };
        let mut facts = match early {
            Some(facts) => facts,
            None => tab.ask(&element.document, aim).await?.ok_or_else(detached)?,
        };
        if facts.scrolled {
            return Ok(None);
        }
        if facts.hits_frame {
            self.action.cx.check_all_frames(Access::Full)?;
        }
        let mut page_point = judge(&facts, needs, waited).map_err(|obstacle| obstacle.problem(element))?;
        let (mut point, own_point, field) = (page_point, page_point, facts.field.take());
        let (leads_to, opens_tab, ends_edit) = (facts.leads_to.take(), facts.opens_tab, facts.ends_edit);
        let mut inner = element.document.clone();
        while let Some(outer) = tab.parent_of(&inner) {
            let owner =
                outer.mirror.borrow().owner_of(&inner.frame).ok_or_else(|| Obstacle::Hidden.problem(element))?;
            let fractions = [page_point[0] / facts.viewport[0], page_point[1] / facts.viewport[1]];
            facts = tab.ask(&outer, AimThrough { id: owner, fractions }).await?.ok_or_else(detached)?;
            self.rescroll = facts.point.is_none();
            page_point = judge_hit(&facts, needs, waited).map_err(|obstacle| obstacle.problem(element))?;
            if outer.session().id == element.document.session().id {
                point = page_point;
            }
            inner = outer;
        }
        let element = element.clone();
        Ok(Some(ReadyElement { element, point, page_point, own_point, field, leads_to, opens_tab, ends_edit }))
    }
}

fn aim_at(id: NodeId, needs: Needs, align: Option<&'static str>, rescroll: bool) -> Aim {
    let (keyboard, guard) = (matches!(needs, Needs::Keyboard | Needs::Text), needs == Needs::Click);
    Aim { options: AimOptions { id, align, rescroll, keyboard, guard } }
}

/// A sticky header or footer covers one alignment and not another. After the first tries, the page is mostly left still.
fn alignment(attempt: usize) -> Option<&'static str> {
    ["center", "center", "end", "start", "center"].get(attempt % 30).copied()
}

fn is_passing(problem: &Problem) -> bool {
    matches!(problem.code, Code::NotFound | Code::NotActionable) || is_document_gone(problem)
}
