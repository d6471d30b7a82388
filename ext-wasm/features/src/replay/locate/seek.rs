//! Looks for an element as a person would who does not see it: under the pointer, further down, and on the next page.

use tabroost_act::settle::Action;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Elements, NodeId};
use tabroost_page::tab::{Document, ReadOptions, Tab};
use tabroost_protocol::commands::interaction::{Click, Hover, Scroll};
use tabroost_protocol::{Code, Command, Invoke, Result};

use super::{Located, PATIENCE_MS};
use crate::content::pager::{self, Pager};
use crate::content::{read, tables};
use crate::replay::step::Replayer;
use crate::steps::action::Target;
use crate::steps::identity::{Pointed, Wanted};
use crate::steps::wording;

/// An element that is only late has come by then, unless the page is still asking for it.
const GLANCE_MS: f64 = 150.0;
const LIST_MS: f64 = 600.0;
const HOVER_MS: u32 = 1500;
const MOST_HOVERS: usize = 6;
const MOST_SCROLLS: usize = 2000;
const MOST_PAGES: usize = 500;
/// A list without an end is given up after this long.
const SEARCH_MS: f64 = 120_000.0;

page_functions! {
    Collector;
    /// The ordinals of what the pointer can rest on to bring these out.
    "holdersOf" => HoldersOf { selectors: Vec<String>, ids: Vec<NodeId> } -> Vec<u32>;
    "scrollLists" => ScrollLists { to_start: bool } -> bool;
}

fn unless_missing(found: Result<Located>) -> Result<Option<Located>> {
    found.map(Some).or_else(|problem| if problem.code == Code::NotFound { Ok(None) } else { Err(problem) })
}

impl Replayer<'_> {
    /// The element for a step to act on.
    pub(in crate::replay) async fn seek(&self, tab: &Tab, target: &Target) -> Result<Located> {
        let started = self.caller.now();
        let mut found = unless_missing(self.locate(tab, target, GLANCE_MS).await)?;
        if found.is_none() {
            found = self.under_pointer(tab, target).await?;
        }
        if found.is_none() && Wanted::new(target, self.values, self.defaults).record.is_some() {
            found = match unless_missing(self.locate(tab, target, LIST_MS).await)? {
                None => Box::pin(self.in_list(tab, target)).await?,
                late => late,
            };
        }
        let located = match found {
            Some(located) => located,
            None => {
                match self.locate(tab, target, (PATIENCE_MS - (self.caller.now() - started)).max(GLANCE_MS)).await {
                    Err(problem) if problem.code == Code::NotFound => {
                        self.under_pointer(tab, target).await?.ok_or(problem)?
                    }
                    found => found?,
                }
            }
        };
        if located.is_off_page {
            let holders =
                tab.ask(&located.document, HoldersOf { selectors: Vec::new(), ids: vec![located.id] }).await?;
            for ordinal in holders {
                self.hover(tab, &located.document, ordinal).await;
            }
        }
        Ok(located)
    }

    /// One that fails has brought nothing out, which the next look tells.
    async fn hover(&self, tab: &Tab, document: &Document, ordinal: u32) {
        let call = Hover::defaults().with("selector", format!("[ref=e{}]", tab.reference_to(document, ordinal)));
        drop(self.caller.run(call.in_tab(tab.id).unobserved().within(HOVER_MS)).await);
    }

    /// Rests the pointer on the record's name, and on the place where the element was.
    async fn under_pointer(&self, tab: &Tab, target: &Target) -> Result<Option<Located>> {
        let wanted = Wanted::new(target, self.values, self.defaults);
        let selectors: Vec<_> = wanted.target.locators.rails().map(|(_, selector)| selector.to_owned()).collect();
        let by_name = wanted.record.map(|name| Wanted::exactly(Target { name: Some(name), ..Target::default() }));
        if selectors.is_empty() && by_name.is_none() {
            return Ok(None);
        }
        let Some(page) = tab.answer_if_staying(tab.read(ReadOptions::default())).await? else { return Ok(None) };
        for document in &page.documents[usize::from(!target.frame.is_empty())..] {
            let named = |by_name: &Wanted| {
                let all = by_name.candidates(&Elements::new(&document.mirror.borrow()), &Pointed::default());
                // A heading before the rows may repeat the name, and so may another list after them.
                let ids: Vec<_> = by_name.shortlist(&all).iter().map(|one| one.id).collect();
                let from_both_ends = ids.iter().rev().zip(&ids).flat_map(|(last, first)| [*last, *first]);
                from_both_ends.take(MOST_HOVERS.min(ids.len())).collect()
            };
            let asked =
                HoldersOf { selectors: selectors.clone(), ids: by_name.as_ref().map(named).unwrap_or_default() };
            for ordinal in tab.answer_if_staying(document.call(asked)).await?.unwrap_or_default() {
                self.hover(tab, document, ordinal).await;
                if let Some(located) = unless_missing(self.locate(tab, target, 0.0).await)? {
                    return Ok(Some(located));
                }
            }
        }
        Ok(None)
    }

    async fn in_view(&self, tab: &Tab, target: &Target) -> Result<Option<Located>> {
        match unless_missing(self.locate(tab, target, 1.0).await)? {
            None => self.under_pointer(tab, &Target { locators: Default::default(), ..target.clone() }).await,
            found => Ok(found),
        }
    }

    async fn in_list(&self, tab: &Tab, target: &Target) -> Result<Option<Located>> {
        // A background tab draws about once a second, which upsets lists that follow their scrolling.
        let (_drawing, until) = (tab.keep_drawing(), self.caller.now() + SEARCH_MS);
        let is_listed_whole = matches!(target.role.as_str(), "option" | "radio" | "menuitemradio");
        for _ in 0..MOST_PAGES {
            for round in 0..MOST_SCROLLS {
                let has_moved = self.scroll(tab, round == 0).await?;
                if let Some(located) = self.in_view(tab, target).await? {
                    return Ok(Some(located));
                }
                if round > 0 && !has_moved || self.caller.now() > until {
                    break;
                }
            }
            if is_listed_whole || self.caller.now() > until || !self.turn_page(tab, target).await? {
                break;
            }
        }
        Ok(None)
    }

    async fn scroll(&self, tab: &Tab, to_start: bool) -> Result<bool> {
        if self.caller.settings().policy.check(Scroll::SPEC.name).is_err() {
            return Ok(false);
        }
        let cx = self.enter(tab).await?;
        let (_turn, action) = (cx.tab.input.turn().await, Action::new(&cx));
        let (page, mut has_moved) = (action.page().await?, false);
        action.sending();
        for document in &page.documents {
            has_moved |= tab.answer_if_staying(document.call(ScrollLists { to_start })).await? == Some(true);
        }
        action.settle().await.map(|_| has_moved)
    }

    /// As a command's `selector`: the control that the demonstration turned the page with, or else the list's own.
    async fn pager(&self, tab: &Tab, target: &Target) -> Result<Option<String>> {
        if let Some(shown) = &target.pager
            && let Ok(located) = self.locate(tab, shown, 0.0).await
        {
            let is_last = located
                .document
                .mirror
                .borrow()
                .item(located.id)
                .is_some_and(|item| item.flags.has(tabroost_page::snapshot::Flags::DISABLED));
            return Ok((!is_last).then_some(located.reference));
        }
        let (cx, page) = (self.enter(tab).await?, tab.read(ReadOptions::default()).await?);
        let whole =
            read::part(&cx, &page, page.documents[0].clone(), None, read::Wanted { mark: None, boxes: true }).await?;
        let Ok(url) = url::Url::parse(&whole.url) else { return Ok(None) };
        let control =
            |list: &tables::Candidate| match pager::find(whole.tree.root(), list.node, &list.row_nodes(), &url) {
                Pager::Control(control) => {
                    whole.document_of(control).mirror.borrow().item(control.record().id)?.reference
                }
                Pager::Ended | Pager::Doubtful(_) => None,
            };
        tab.view_of(&self.caller.client().id).saw(&page.root);
        Ok(tables::detect(whole.tree.root()).iter().find_map(control).map(|number| format!("[ref=e{number}]")))
    }

    /// Whether that brought anything new.
    async fn turn_page(&self, tab: &Tab, target: &Target) -> Result<bool> {
        let Some(control) = self.pager(tab, target).await? else { return Ok(false) };
        let before = tab.read(ReadOptions::default()).await?.root;
        let click = Click::defaults().with("selector", control).in_tab(tab.id).unobserved();
        match self.caller.run(click).await {
            Err(problem) if matches!(problem.code, Code::NotActionable | Code::StaleRef) => return Ok(false),
            clicked => clicked?,
        };
        let is_new = async || {
            while wording::fresh(&before, &tab.read(ReadOptions::default()).await?.root).is_empty() {
                tab.next_change(LIST_MS / 4.0).await?;
            }
            Ok(true)
        };
        tab.ports.within(PATIENCE_MS / 2.0, is_new()).await.unwrap_or(Ok(false))
    }
}
