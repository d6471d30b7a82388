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
use tabroost_page::snapshot::{Flags, Item};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::commands::shared::Business;
use tabroost_protocol::condition::Test;
use tabroost_protocol::receipt::{BusinessStatus, Checks, VerificationStatus};
use tabroost_protocol::replies::{Chosen, Consequences, unless_masked};
use tabroost_protocol::{Code, Problem, Result};

use super::locate::{PATIENCE_MS, SLOW_MS};
use super::step::{Replayer, writes};
use crate::recording::run::is_write;
use crate::routine::{Expect, Step};
use crate::steps::action::Action;
use crate::steps::wording::{Notice, PageText, Tone, is_sentence};
use crate::steps::{template, wording};
use crate::tracking::is_analytics;

/// A page that changed more than this has new content, and not a message.
const FEW_TEXTS: usize = 6;
/// A page shows only so much of a long value.
const ECHO_CHARS: usize = 40;
/// How long a page that saves by itself may take over that.
const SAVE_MS: f64 = 20_000.0;
const RETRY_MS: f64 = 50.0;

/// Where the effects that are still to be checked begin.
#[derive(Default)]
pub struct StepWindow {
    /// When the run's first step began.
    began: Cell<Option<f64>>,
    /// When the first step since the last check began. A field may send its value only when the next takes the focus.
    unchecked_since: Cell<Option<f64>>,
    /// When the current step began, and the page before it. The answer to a dialog goes on with the step before.
    since: Cell<f64>,
    before: RefCell<Option<Rc<Item>>>,
    /// Those that were showing before it, if it is a step that the page may refuse.
    notices: RefCell<Option<Vec<Notice>>>,
}

impl StepWindow {
    pub fn begin(&self, tab: &Tab, caller: &Caller, action: &Action) {
        if !matches!(action, Action::Dialog { .. }) {
            self.since.set(caller.now() - 1.0);
            self.before.replace(tab.view_of(&caller.client().id).known.borrow().clone());
        }
        self.began.set(self.began.get().or(Some(self.since.get())));
        self.unchecked_since.set(self.unchecked_since.get().or(Some(self.since.get())));
    }

    pub async fn note_notices(&self, tab: &Tab, is_wanted: bool) {
        let shown = if is_wanted { Some(wording::notices(tab, &tab.open_documents()).await) } else { None };
        self.notices.replace(shown);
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
#[derive(Default, Deserialize)]
pub struct StepReply {
    #[serde(flatten)]
    pub chosen: Chosen,
    /// What a field holds after typing, and the value of a chosen option.
    #[serde(default, deserialize_with = "unless_masked")]
    pub value: Option<String>,
    #[serde(default, rename = "newValue", deserialize_with = "unless_masked")]
    pub new_value: Option<String>,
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

/// Whether the step is one that the page may accept or refuse.
pub(super) fn commits(expect: &Expect) -> bool {
    !expect.requests.is_empty() || !expect.shows.is_empty() || expect.path.is_some() || expect.closes || expect.quiet
}

/// Whether the first text comes before the second, if the page has both.
fn precedes(page: &Item, texts: [&str; 2]) -> Option<bool> {
    let all = wording::texts(&page.children);
    let [first, second] = texts.map(|text| all.iter().position(|said| said.text == text));
    Some(first? < second?)
}

/// The page after a step.
struct After {
    page: Page,
    fresh: Vec<PageText>,
    notices: Vec<Notice>,
    fresh_notices: Vec<Notice>,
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
        commits: bool,
    ) -> Result<()> {
        let mut expect = template::rewrite(&step.expect, |text| template::fill(text, self.values));
        // A page shows a long value in part, and one of several lines a line at a time.
        let is_echo = |pattern: &str| {
            pattern.starts_with("*{{") && pattern.ends_with("}}*") && template::names(pattern).count() == 1
        };
        for (shown, _) in expect.shows.iter_mut().zip(&step.expect.shows).filter(|(_, pattern)| is_echo(pattern)) {
            let line = shown.trim_matches('*').trim().lines().next().unwrap_or_default();
            *shown = format!("*{}*", line.chars().take(ECHO_CHARS).collect::<String>());
        }
        // A recording of the first release says only that it showed nothing.
        let is_recorded =
            action.target().is_some_and(|target| target.locators.xpath.is_some() && target.name.is_some());
        let has_no_sign = expect.shows.is_empty() && expect.path.is_none() && !expect.closes && !expect.opens_tab;
        // What a record's own link brings up is that record's content, and no message.
        let opens_record = step.action.target().is_some_and(|target| {
            target.role == "link"
                && template::names(target.name()).any(|name| template::placeholder(name) == target.name())
        });
        expect.quiet |= is_recorded
            && !opens_record
            && has_no_sign
            && !expect.requests.is_empty()
            && matches!(action, Action::Click { .. } | Action::Press { .. })
            && expect.tolerates.is_empty();
        // A box or a list that already was as wanted sends nothing.
        expect.requests.retain(|_| !result.chosen.was_already);
        let is_entry = matches!(action, Action::Fill { .. } | Action::Edit { .. } | Action::Hover { .. })
            && step.expect.requests.is_empty()
            && step.expect.shows.is_empty();
        let since = self.run.window.unchecked_since.get().unwrap_or_default();
        let in_writes = self.wanted_in_writes(&step.expect.sends);
        let (started, mut busy_at) = (self.caller.now(), self.caller.now());
        loop {
            self.run.writes.check()?;
            let finding = match traffic(tab, &expect, since) {
                Finding::Met if !is_entry => match writes::unsent(tab, &in_writes, since) {
                    Some(fault) => Finding::Unmet(fault),
                    None => self.page(tab, action, &expect, result, commits).await?,
                },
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
                Finding::Unmet(what) | Finding::Refused(what) => {
                    self.run.writes.check()?;
                    return Err(self.rejection(tab, &what).await);
                }
            }
        }
        let unsaved = || writes::unsaved(tab, &in_writes, self.run.window.began.get().unwrap_or_default());
        if unsaved().is_some() {
            // A background tab's timers are slowed.
            let _drawing = tab.keep_drawing();
            tab.ports.within(SAVE_MS, tab.changed.until(|| unsaved().is_none().then_some(()))).await;
            if let Some(what) = unsaved() {
                return Err(self.rejection(tab, &what).await);
            }
        }
        if !is_entry {
            self.run.window.unchecked_since.set(None);
        }
        Ok(())
    }

    /// `None` while the page cannot be read.
    async fn after(&self, tab: &Tab, wants_notices: bool) -> Option<After> {
        let window = &self.run.window;
        let read = tab.ports.within(PATIENCE_MS, tab.answer_if_staying(tab.read_unless_fresh(window.since()))).await;
        let page = read?.ok()??;
        let notices = if wants_notices { wording::notices(tab, &page.documents).await } else { Vec::new() };
        let fresh =
            window.before.borrow().as_ref().map(|before| wording::fresh(before, &page.root)).unwrap_or_default();
        let is_fresh =
            |notice: &&Notice| window.notices.borrow().as_ref().is_some_and(|before| !before.contains(notice));
        Some(After { fresh_notices: notices.iter().filter(is_fresh).cloned().collect(), page, fresh, notices })
    }

    /// The message, if the page has brought up one that the demonstration gives no reason to expect.
    fn objection<'t>(&self, after: &'t After, expect: &Expect, is_same_page: bool) -> Option<&'t str> {
        let is_echo = |text: &str| {
            let values = self.values.values().flat_map(|value| value.lines()).filter(|value| value.len() > 2);
            let own = values.fold(text.to_owned(), |text, value| text.replace(value.trim(), " "));
            own.chars().filter(|c| c.is_alphabetic()).count() < 4
        };
        let is_known = |text: &str| {
            let is_sign = |pattern: &&String| !pattern.starts_with('*') || !pattern.ends_with('*');
            expect.tolerates.iter().chain(expect.shows.iter().filter(is_sign)).any(|pattern| fits(pattern, text))
        };
        let may_refuse = is_same_page || !expect.requests.is_empty();
        let alarms = after.fresh_notices.iter().filter(|notice| may_refuse && notice.tone == Tone::Bad);
        let is_answer = expect.quiet && after.fresh.len() <= FEW_TEXTS;
        let notices = after.fresh_notices.iter().filter(|notice| expect.quiet && notice.tone == Tone::Plain);
        let sentences = after
            .fresh
            .iter()
            .filter(|said| is_answer && !said.is_listed && (said.announced || is_sentence(&said.text)));
        let is_good =
            |text: &str| after.notices.iter().any(|notice| notice.tone == Tone::Good && notice.text.contains(text));
        let others = notices.map(|notice| notice.text.as_str()).chain(sentences.map(|said| said.text.as_str()));
        let others = others.filter(|text| !is_echo(text) && !is_good(text));
        alarms.map(|notice| notice.text.as_str()).chain(others).find(|text| !is_known(text))
    }

    async fn page(
        &self,
        tab: &Tab,
        action: &Action,
        expect: &Expect,
        result: &StepReply,
        commits: bool,
    ) -> Result<Finding> {
        if let Some(dialog) = tab.dialog() {
            return Ok(Finding::Refused(format!("an unexpected {} opened", dialog.describe())));
        }
        // A pop-up closes itself when its work is done.
        if tab.state().ended.is_some() && self.run.tabs.borrow().first() != Some(&tab.id) {
            return Ok(Finding::Met);
        }
        tab.blocker().map_or(Ok(()), Err)?;
        let Some(after) = self.after(tab, commits).await else {
            return Ok(Finding::Unmet("the page did not finish loading".to_owned()));
        };
        let (page, before) = (&after.page.root, self.run.window.before.borrow().clone());
        let is_same_page = before.as_ref().is_some_and(|before| route(&before.value) == route(&page.value));
        if let Some(message) = self.objection(&after, expect, is_same_page) {
            return Ok(Finding::Refused(format!(
                "the page answered {}, which it did not in the demonstration",
                quoted(message, 160)
            )));
        }
        let arrived =
            expect.path.iter().map(|path| evaluate(&Test::Route(path.clone()), &[Observed::Value(page.value.clone())]));
        let shown = (!expect.shows.is_empty()).then(|| {
            let plain = |texts: &[PageText], notices: &[Notice]| {
                texts
                    .iter()
                    .map(|said| said.text.clone())
                    .chain(notices.iter().map(|notice| notice.text.clone()))
                    .collect()
            };
            let (fresh, all) =
                (plain(&after.fresh, &after.fresh_notices), plain(&wording::texts(&page.children), &after.notices));
            // A value may be any words.
            let values = self.values.values().filter(|value| value.len() > 2).map(String::as_str);
            let test =
                Test::Shows { messages: expect.shows.clone(), given: words(&values.collect::<Vec<_>>().join(" ")) };
            evaluate(&test, &[Observed::Messages { fresh, all, brief: result.caused.shown_briefly.clone() }])
        });
        let closed = action.target().filter(|_| expect.closes).map(|target| {
            let is_there = wording::offers(&page.children, &target.role, target.name());
            Verdict::of(!is_there, format!("the {} is still there, as it is when a form is refused", target.label()))
        });
        let passed = match (action, &before) {
            (Action::Drag { target, to }, Some(before)) if expect.passes => {
                let [was, is] = [before, page].map(|page| precedes(page, [target.name(), to.name()]));
                Some(Verdict::of(
                    was.is_none() || was != is,
                    format!("the {} has not moved past the {}", target.label(), to.label()),
                ))
            }
            _ => None,
        };
        Ok(first_unmet(arrived.chain(shown).chain(closed).chain(passed)))
    }

    /// With what the page says of it: its error messages first, then the fields that it marks as wrong.
    async fn rejection(&self, tab: &Tab, what: &str) -> Problem {
        let mut texts = Vec::new();
        if let Some(After { page, mut fresh, mut fresh_notices, .. }) = self.after(tab, true).await {
            fresh_notices.sort_by_key(|notice| notice.tone != Tone::Bad);
            fresh.sort_by_key(|said| (!said.announced, said.is_listed, !is_sentence(&said.text)));
            texts.extend(fresh_notices.into_iter().map(|notice| notice.text));
            page.root.walk(&mut |item, _| {
                let error = item.notes.iter().find_map(|note| note.strip_prefix("error: "));
                texts.extend(
                    error.filter(|_| item.flags.has(Flags::INVALID)).map(|error| format!("{}: {error}", item.name)),
                );
            });
            texts.extend(fresh.into_iter().map(|said| said.text));
        }
        let mut known = std::collections::HashSet::new();
        let texts = texts
            .iter()
            .map(|text| quoted(text, 160))
            .filter(|text| !what.contains(text) && known.insert(text.clone()));
        let texts: Vec<_> = texts.collect();
        let says = if texts.is_empty() { String::new() } else { format!(" It now says {}.", listed(&texts, 3, ", ")) };
        Problem::new(Code::Rejected, format!("The step was done, but {what}.{says}"))
    }
}
