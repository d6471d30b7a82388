//! Waits until an action's work is done. The tracker in each document follows scripts; the debugger's events cover
//! what it cannot see: navigations, dynamic imports and pop-ups.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::join_all;
use tabroost_page::scripts::{Adoption, Report, WaitForWork, WaitOptions};
use tabroost_page::tab::{Document, Frame, Page, ReadOptions};
use tabroost_protocol::{Code, Problem, Result};

use super::causes::Causes;
use super::passing::Passing;
use super::report::{Settled, short_url};
use super::whole::looks_whole;
use super::{Action, effect};

/// How long work may go on after an action, after a new page has been parsed, and while it is being parsed.
const ACTION_CAP_MS: f64 = 5000.0;
const LOAD_CAP_MS: f64 = 3000.0;
const PARSE_CAP_MS: f64 = 15_000.0;
/// The time that is kept back from the call's deadline for the reply, at most.
const REPLY_MS: f64 = 1500.0;
const SLICE_MS: f64 = 500.0;
const BRIEF_MS: f64 = 30.0;
const ANIMATION_MS: f64 = 1000.0;
/// A script is compiled between its arrival and its first line, and no event tells of that.
const COMPILE_MS: f64 = 30.0;
const POPUP_MS: f64 = 1000.0;

/// What the debugger's events say is outstanding.
#[derive(Default, PartialEq)]
struct Backstop {
    pending: Vec<String>,
    arrivals: Vec<f64>,
}

struct Wait<'a> {
    action: &'a Action<'a>,
    causes: Causes,
    reports: BTreeMap<u32, Report>,
    passing: Passing,
    page: Option<Page>,
    /// The end of all waiting, and that of the current phase.
    stop: f64,
    cap: f64,
}

impl Action<'_> {
    pub async fn settle(&self) -> Result<Settled<'_>> {
        let (now, deadline) = (self.cx.now(), self.cx.deadline);
        let stop = deadline - ((deadline - now) / 4.0).min(REPLY_MS);
        let causes = Causes { since: self.since.get().unwrap_or(now), ..Causes::default() };
        let page = self.page.borrow().clone();
        let mut wait = Wait {
            action: self,
            causes,
            reports: BTreeMap::new(),
            passing: Passing::default(),
            page,
            stop,
            cap: now + ACTION_CAP_MS,
        };
        wait.page.iter().for_each(|page| wait.passing.see(&page.root));
        let before = wait.page.as_ref().map(|page| page.root.clone());

        let running = wait.run().await?;
        wait.backstop();
        if wait.page.is_some() {
            self.page.replace(wait.page.clone());
        }
        let last_timer = wait.reports.values().filter_map(|report| report.last_timer_in).max_by(f64::total_cmp);
        let more_to_come = last_timer.or((!running.is_empty()).then_some(0.0));
        let Causes { since, loading_since, .. } = wait.causes;
        let page = wait.page.filter(|_| self.cx.tab.blocker().is_none());
        let first = self.first.borrow().clone();
        self.is_settled.set(page.is_some());
        self.cx.trail().after.replace(page.as_ref().map(|page| page.root.clone()));
        self.cx.note_effect(effect::of_action(
            first.as_deref(),
            page.as_ref(),
            &self.from,
            loading_since.is_some(),
            running.is_empty(),
        ));
        Ok(Settled {
            action: self,
            since,
            loaded: loading_since.is_some(),
            before,
            page,
            passing: wait.passing.report(),
            running,
            more_to_come,
            dismissed: wait.reports.values().flat_map(|report| report.dismissed.clone()).collect(),
            copied: wait.reports.values().find_map(|report| report.copied.clone()),
        })
    }
}

impl Wait<'_> {
    fn top(&self) -> Frame {
        self.action.cx.tab.state().frames.top().cloned().unwrap_or_default()
    }

    /// Returns what is still running.
    async fn run(&mut self) -> Result<Vec<String>> {
        let (cx, tab) = (self.action.cx, &self.action.cx.tab);
        let mut committed_at = self.causes.since;
        let mut backstop = Backstop::default();
        let (mut messages_near, mut is_busy) = (Vec::new(), false);
        let mut asked_early = None;
        while tab.blocker().is_none() {
            let (top, now) = (self.top(), cx.now());
            // A small page is whole before Chrome has told us so. So the first question does not wait for that.
            let early = tab.known_top().filter(|document| {
                let is_new = top.parsing && top.committed_at >= committed_at && !top.is_navigating();
                is_new && tab.is_read_at_once(document) && asked_early.replace(document.serial) != Some(document.serial)
            });
            if let Some(waiting_for) = self.awaited_document(&top, now).filter(|_| early.is_none()) {
                if now >= self.stop {
                    self.page = None;
                    return Ok(vec![waiting_for]);
                }
                cx.waiting_on(Some(Problem::new(Code::Timeout, format!("Still {waiting_for}. Call again later."))));
                tab.next_event((self.stop - now).min(100.0)).await;
                continue;
            }
            cx.waiting_on(None);
            let committed_before = committed_at;
            if top.committed_at >= committed_at {
                committed_at = top.committed_at + 0.5;
                self.causes.loading_since.get_or_insert(tab.shown_since());
                (self.page, self.cap) = (None, now + LOAD_CAP_MS);
            }

            let documents = match &self.page {
                Some(page) => page.documents.clone(),
                None => tab.answer_if_staying(tab.top_document()).await?.into_iter().collect(),
            };
            let adopt = Adoption { arrivals: backstop.arrivals.clone(), messages_near: messages_near.clone() };
            let is_loading = self.causes.loading_since.is_some();
            let skips_remote = is_loading && is_busy && self.page.as_ref().is_some_and(looks_whole);
            let round = self.round(&documents, adopt, skips_remote, early.is_some());
            let Some((mut pending, page)) = tab.answer_if_staying(round).await?.flatten() else {
                // Its time starts once it has been parsed.
                committed_at = if early.is_some() { committed_before } else { committed_at };
                continue;
            };
            self.passing.see(&page.root);

            // One more round follows whatever may have started work that the last one could not know of.
            let news = self.backstop();
            let activity: Vec<f64> = self.causes.reports.iter().map(|report| report.active_at.round()).collect();
            let has_news = news != backstop
                || page.documents.iter().any(|document| !documents.iter().any(|known| Rc::ptr_eq(known, document)))
                || (page.documents.len() > 1
                    && !activity.iter().all(|at| messages_near.iter().any(|known: &f64| (known - at).abs() < 5.0)));
            let mut reports = documents.iter().filter_map(|document| self.reports.get(&document.serial));
            let all_rest = reports.all(|report| report.rests || report.pending.is_empty());
            let rests = pending.is_empty() || all_rest && (!skips_remote || looks_whole(&page));
            is_busy = !pending.is_empty();
            let is_waiting_here = pending.is_empty() && !news.pending.is_empty();
            pending.extend(news.pending.iter().cloned());
            (self.page, backstop, messages_near) = (Some(page), news, activity);

            let top = self.top();
            let is_leaving = top.committed_at >= committed_at || self.awaited_document(&top, cx.now()).is_some();
            let is_over = cx.now() >= self.cap.min(self.stop) || (rests && backstop.pending.is_empty() && !has_news);
            if is_over && !is_leaving {
                // A page has timers of its own for ever, which are no news.
                let unfollowed = self
                    .reports
                    .values()
                    .flat_map(|report| &report.unfollowed)
                    .filter(|_| self.causes.loading_since.is_none());
                pending.extend(unfollowed.cloned());
                return Ok(pending);
            }
            if is_waiting_here && !is_leaving {
                tab.next_event(BRIEF_MS).await;
            }
        }
        Ok(Vec::new())
    }

    /// What the top frame is waiting for before there is a page to look at.
    fn awaited_document(&self, top: &Frame, now: f64) -> Option<String> {
        if let Some((_, url)) = &top.navigating {
            return Some(format!("loading {}", short_url(url, "")));
        }
        let is_parsing = top.parsing
            && top.committed_at >= self.causes.since
            && now < (top.committed_at + PARSE_CAP_MS).min(self.stop);
        (is_parsing || (top.expects_navigation(now) && now < self.stop)).then(|| "loading the page".to_owned())
    }

    /// Lets every document wait for its own work, for one slice at most. Gives what is pending, and the page then.
    /// `None` if it `is_early`, and the page takes longer to be parsed.
    async fn round(
        &mut self,
        documents: &[Rc<Document>],
        adopt: Adoption,
        skips_remote: bool,
        is_early: bool,
    ) -> Result<Option<(Vec<String>, Page)>> {
        let tab = &self.action.cx.tab;
        let slice = (self.cap.min(self.stop) - tab.ports.now()).clamp(0.0, SLICE_MS);
        // An agent is told what is still to come, and can look again. A monitor or a replay has just this look.
        let may_rest = self.action.cx.is_asked_for;
        let options = WaitOptions {
            slice_ms: slice,
            glimpse_ms: BRIEF_MS,
            animation_ms: ANIMATION_MS,
            may_rest,
            skips_remote,
            adopt,
        };
        let wait = async |(at, document): (usize, &Rc<Document>)| {
            let report = document.call(WaitForWork { options: options.clone() });
            // Only the top document may hold the action up by being busy.
            let report = if at == 0 { Some(report.await) } else { tab.ports.within(2.0 * SLICE_MS, report).await };
            Some((document.serial, report?.ok()?))
        };
        let (reports, page): (Vec<_>, _) = match documents {
            [top] if tab.is_read_at_once(top) => match tab.wait_and_read(top, options.clone(), is_early).await {
                Ok((report, page)) => (vec![(top.serial, report)], page),
                Err(_) => (Vec::new(), None),
            },
            _ => (join_all(documents.iter().enumerate().map(wait)).await.into_iter().flatten().collect(), None),
        };
        if is_early && page.is_none() && self.top().parsing {
            return Ok(None);
        }
        let pending = reports.iter().flat_map(|(_, report)| report.pending.clone()).collect();
        self.reports.extend(reports);
        self.causes.reports = self.reports.values().cloned().collect();
        Ok(Some((pending, if let Some(page) = page { page } else { tab.read(ReadOptions::default()).await? })))
    }

    fn backstop(&self) -> Backstop {
        let tab = &self.action.cx.tab;
        let (since, now, state) = (self.causes.since, tab.ports.now(), tab.state());
        let mut capture = tab.capture.borrow_mut();
        let unseen = self.causes.attribute(&mut capture, self.action.seq);
        let mut backstop = Backstop::default();
        let page_url = state.frames.top().map_or("", |top| &top.url);

        for request in capture.requests.iter().filter(|request| unseen.contains(&request.number)) {
            // The load event covers the scripts that a page names itself.
            let is_parsed = request.initiator_kind == "parser";
            if request.ended_at().is_none_or(|ended| !is_parsed && now < ended + COMPILE_MS) {
                backstop.pending.push(format!("{} {}", request.method, short_url(&request.url, page_url)));
            }
            backstop.arrivals.extend(request.ended_at().filter(|_| self.causes.loading_since.is_none()));
        }
        for frame in state.frames.iter() {
            let is_coming = frame.navigating.as_ref().is_some_and(|(at, _)| *at >= since)
                || frame.joining_since.is_some_and(|at| at >= since)
                || frame.expects_navigation(now);
            if (is_coming && frame.parent.is_some()) || (frame.loading && frame.committed_at >= since) {
                backstop
                    .pending
                    .push(if frame.parent.is_some() { "a frame's load" } else { "the page's load" }.to_owned());
            }
        }
        backstop.pending.extend(tab.is_rejoining().then(|| "the debugger's return".to_owned()));
        let mut popups = state.popups.iter().filter(|popup| popup.at >= since && now < popup.at + POPUP_MS);
        if popups.any(|popup| popup.tab_id.is_none() || popup.is_blank) {
            backstop.pending.push("a new tab".to_owned());
        }
        if state.downloads.iter().any(|download| download.at >= since && download.is_running()) {
            backstop.pending.push("a download".to_owned());
        }
        backstop
    }
}
