//! Checks that a step had the effect that it had in the demonstration.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use tabroost_act::condition::judge::{Observed, Verdict, evaluate};
use tabroost_act::condition::phrases::{fits, route};
use tabroost_act::condition::requests::{Sent, request_line};
use tabroost_base::text::{listed, quoted, words};
use tabroost_call::context::Caller;
use tabroost_page::capture::network::Request;
use tabroost_page::snapshot::Item;
use tabroost_page::tab::Tab;
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::Test;
use tabroost_protocol::receipt::{BusinessStatus, Checks, VerificationStatus};
use tabroost_protocol::replies::{Chosen, Consequences};
use tabroost_protocol::{Code, Problem, Result};

use super::locate::{PATIENCE_MS, SLOW_MS};
use super::step::Replayer;
use crate::recording::run::is_write;
use crate::routine::{Expect, Step};
use crate::steps::action::Action;
use crate::steps::wording::{PageText, complains};
use crate::steps::{template, wording};
use crate::tracking::is_analytics;

/// A page that changed more than this has new content, in which any word may occur.
const FEW_TEXTS: usize = 6;
const RETRY_MS: f64 = 50.0;

/// Where the effects that are still to be checked begin.
#[derive(Default)]
pub struct StepWindow {
    /// When the first step since the last check began. A field may send its value only when the next takes the focus.
    unchecked_since: Cell<Option<f64>>,
    /// When the current step began, and the page before it. The answer to a dialog goes on with the step before.
    since: Cell<f64>,
    before: RefCell<Option<Rc<Item>>>,
}

impl StepWindow {
    pub fn begin(&self, tab: &Tab, caller: &Caller, action: &Action) {
        if !matches!(action, Action::Dialog { .. }) {
            self.since.set(caller.now() - 1.0);
            self.before.replace(tab.view_of(&caller.client().id).known.borrow().clone());
        }
        self.unchecked_since.set(self.unchecked_since.get().or(Some(self.since.get())));
    }

    pub fn since(&self) -> f64 {
        self.since.get()
    }

    /// Whether the page is loading, or waits for something that the last step asked for.
    pub fn is_waiting(&self, tab: &Tab) -> bool {
        let is_awaited = |request: &Request| {
            request.is_pending() && request.is_xhr() && request.stamp.caused && request.stamp.at >= self.since()
        };
        tab.state().frames.top().is_some_and(|top| top.is_navigating() || top.parsing)
            || tab.capture.borrow().requests.iter().any(is_awaited)
    }
}

/// What a step reads of its command's reply.
#[derive(Deserialize)]
pub struct StepReply {
    #[serde(flatten)]
    chosen: Chosen,
    #[serde(flatten)]
    caused: Consequences,
    /// `None` from a command that gives no receipt.
    #[serde(flatten)]
    checks: Option<Checks>,
    /// What a script gave.
    #[serde(default)]
    pub result: Value,
}

/// For a step with conditions of its own, which were checked as any write's are.
pub(crate) fn check_receipt(reply: &StepReply, wanted: Option<&Business>) -> Result<()> {
    let needs_proof = wanted.is_some_and(|wanted| wanted.success.is_some());
    let (answer, status, observed) = match &reply.checks {
        Some(Checks { business, .. })
            if business.status == BusinessStatus::Failed
                || needs_proof && business.status != BusinessStatus::Succeeded =>
        {
            ("business", business.status.as_str(), business.observed())
        }
        Some(Checks { verification, .. })
            if matches!(verification.status, VerificationStatus::Unmet | VerificationStatus::Inconclusive) =>
        {
            ("verification", verification.status.as_str(), verification.observed())
        }
        None if needs_proof => ("business", BusinessStatus::Unknown.as_str(), ""),
        _ => return Ok(()),
    };
    Err(Problem::new(Code::Rejected, format!("The step was done, but its {answer} is {status}: {observed}.")))
}

enum Finding {
    Met,
    /// It may still come.
    Unmet(String),
    Refused(String),
}

fn first_unmet(mut verdicts: impl Iterator<Item = Verdict>) -> Finding {
    verdicts.find(|verdict| !verdict.holds()).map_or(Finding::Met, |verdict| Finding::Unmet(verdict.observed))
}

fn line(request: &Request) -> String {
    request_line(&request.method, &request.url)
}

fn traffic(tab: &Tab, expect: &Expect, since: f64) -> Finding {
    let (capture, state) = (tab.capture.borrow(), tab.state());
    let is_data = |request: &&Request| {
        request.stamp.at >= since && (request.is_xhr() || request.kind == "Document") && !is_analytics(&request.url)
    };
    let requests: Vec<_> = capture.requests.iter().filter(is_data).collect();
    let is_refusal = |request: &&&Request| {
        let is_page = request.kind == "Document" && state.frames.top().is_some_and(|top| top.id == request.frame);
        let is_expected = expect.requests.iter().any(|pattern| fits(pattern, &line(request)));
        let matters = is_expected || is_page || (request.stamp.caused && is_write(&request.method));
        // Many calls may share one address, so only the same call again makes up for a failure.
        let is_retry = |other: &&Request| {
            (200..400).contains(&other.status())
                && other.number > request.number
                && line(other) == line(request)
                && other.has_same_body_as(request)
        };
        let is_excused =
            requests.iter().any(is_retry) || expect.tolerates.iter().any(|pattern| fits(pattern, &line(request)));
        request.has_failed() && !request.cancelled && matters && !is_excused
    };
    if let Some(refused) = requests.iter().find(is_refusal) {
        let answer = refused
            .error
            .clone()
            .filter(|_| refused.status() == 0)
            .unwrap_or_else(|| format!("HTTP {}", refused.status()));
        return Finding::Refused(format!("{} failed with {answer}", line(refused)));
    }
    let sent = [Observed::Requests(requests.into_iter().map(Sent::from).collect())];
    first_unmet(expect.requests.iter().map(|pattern| evaluate(&Test::Succeeded(pattern.clone()), &sent)))
}

impl Replayer<'_> {
    pub(super) async fn verify(
        &self,
        tab: &Tab,
        step: &Step,
        action: &Action,
        result: &StepReply,
        is_last: bool,
    ) -> Result<()> {
        let mut expect = template::rewrite(&step.expect, |text| template::fill(text, self.values));
        // A box or a list that already was as wanted sends nothing.
        expect.requests.retain(|_| !result.chosen.was_already);
        let is_entry = matches!(action, Action::Fill { .. } | Action::Hover { .. })
            && step.expect.requests.is_empty()
            && step.expect.shows.is_empty();
        let since = self.run.window.unchecked_since.get().unwrap_or_default();
        let (started, mut busy_at) = (self.caller.now(), self.caller.now());
        loop {
            let finding = match traffic(tab, &expect, since) {
                Finding::Met if !is_entry => self.page(tab, &expect, result, is_last).await?,
                finding => finding,
            };
            let now = self.caller.now();
            let is_asked = |request: &Request| {
                request.is_pending()
                    && request.stamp.at >= since
                    && expect.requests.iter().any(|pattern| fits(pattern, &line(request)))
            };
            let is_busy = now < started + SLOW_MS
                && (self.run.window.is_waiting(tab) || tab.capture.borrow().requests.iter().any(is_asked));
            busy_at = if is_busy { now } else { busy_at };
            match finding {
                Finding::Met => break,
                Finding::Unmet(_) if now - busy_at < PATIENCE_MS / 2.0 && tab.blocker().is_none() => {
                    tab.next_event(RETRY_MS).await
                }
                Finding::Unmet(what) | Finding::Refused(what) => return Err(self.rejection(tab, &what).await),
            }
        }
        if !is_entry {
            self.run.window.unchecked_since.set(None);
        }
        Ok(())
    }

    /// `None` while the page cannot be read.
    async fn said(&self, tab: &Tab) -> Option<(Rc<Item>, Vec<PageText>)> {
        let read =
            tab.ports.within(PATIENCE_MS, tab.answer_if_staying(tab.read_unless_fresh(self.run.window.since()))).await;
        let page = read?.ok()??.root;
        let fresh = self.run.window.before.borrow().as_ref().map(|before| wording::fresh(before, &page));
        Some((page, fresh.unwrap_or_default()))
    }

    async fn page(&self, tab: &Tab, expect: &Expect, result: &StepReply, is_last: bool) -> Result<Finding> {
        if let Some(dialog) = tab.dialog() {
            return Ok(Finding::Refused(format!("an unexpected {} opened", dialog.describe())));
        }
        // A pop-up closes itself when its work is done.
        if tab.state().ended.is_some() && self.run.tabs.borrow().first() != Some(&tab.id) {
            return Ok(Finding::Met);
        }
        tab.blocker().map_or(Ok(()), Err)?;
        let Some((page, fresh)) = self.said(tab).await else {
            return Ok(Finding::Unmet("the page did not finish loading".to_owned()));
        };
        let is_same_page =
            self.run.window.before.borrow().as_ref().is_some_and(|before| route(&before.value) == route(&page.value));
        let commits = is_last || !expect.requests.is_empty() || !expect.shows.is_empty() || expect.path.is_some();
        // A value may be any words.
        let values = || self.values.values().filter(|value| value.len() > 2);
        let given = words(&values().map(String::as_str).collect::<Vec<_>>().join(" "));
        let is_complaint = |said: &&PageText| {
            let own = values().fold(said.text.clone(), |text, value| text.replace(value.as_str(), " "));
            let is_wanted =
                |pattern: &String| fits(pattern, &said.text) && complains(pattern) && !pattern.contains('*');
            let is_known = expect.tolerates.iter().any(|pattern| fits(pattern, &said.text));
            let is_answer = (said.announced && !expect.requests.is_empty())
                || (is_same_page && (said.announced || (commits && fresh.len() <= FEW_TEXTS)));
            is_answer && complains(&own) && !is_known && !expect.shows.iter().any(is_wanted)
        };
        if fresh.iter().any(|said| is_complaint(&said)) {
            return Ok(Finding::Refused("the page refused it".to_owned()));
        }
        let arrived =
            expect.path.iter().map(|path| evaluate(&Test::Route(path.clone()), &[Observed::Value(page.value.clone())]));
        let shown = (!expect.shows.is_empty()).then(|| {
            let plain = |texts: Vec<PageText>| texts.into_iter().map(|said| said.text).collect();
            let brief = result.caused.shown_briefly.clone();
            let observed = Observed::Messages { fresh: plain(fresh), all: plain(wording::texts(&page)), brief };
            evaluate(&Test::Shows { messages: expect.shows.clone(), given }, &[observed])
        });
        Ok(first_unmet(arrived.chain(shown)))
    }

    async fn rejection(&self, tab: &Tab, what: &str) -> Problem {
        let mut fresh = self.said(tab).await.map(|(_, fresh)| fresh).unwrap_or_default();
        fresh.sort_by_key(|said| !(said.announced || complains(&said.text)));
        let texts: Vec<_> = fresh.iter().map(|said| quoted(&said.text, 160)).collect();
        let says = if texts.is_empty() { String::new() } else { format!(" It now says {}.", listed(&texts, 3, ", ")) };
        Problem::new(Code::Rejected, format!("The step was done, but {what}.{says}"))
    }
}
