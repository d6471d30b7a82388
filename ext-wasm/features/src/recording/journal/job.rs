//! Finds the latest job among a client's actions, and puts its steps together.

use serde_json::{Value, json};
use tabroost_base::text::{counted, listed, shorten};
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::entry::{Entry, Request};
use super::false_starts::{self, Move, only_looks};
use crate::recording::run::{Caused, Step};
use crate::recording::secrets::Secrets;
use crate::steps::action::Action;

#[derive(Clone, Copy, Default)]
pub struct Wish {
    /// The job is this many of the latest actions.
    pub last_actions: Option<usize>,
    /// Leave out what a routine cannot do.
    pub takes_part: bool,
}

/// Free of secrets.
pub struct Job {
    pub start: String,
    pub steps: Vec<Step>,
    /// As in a session's `network`. A step counts its requests along this list.
    pub network: Vec<Value>,
    /// Each in a few words.
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
}

/// `first` is the place of the first of `requests` among all.
pub(super) fn caused(requests: &[Request], first: usize) -> Vec<Caused> {
    let own = (first..).zip(requests).filter(|(_, request)| request.is_caused);
    own.map(|(request, it)| Caused { request, method: it.method.clone(), url: it.url.clone(), status: it.status })
        .collect()
}

/// Actions that follow each other from one start: an address that was opened, or a tab that was taken up.
struct Stretch<'a> {
    entries: Vec<&'a Entry>,
    /// The first tab, then those that it opened.
    tabs: Vec<TabId>,
    /// The place of its first action among all.
    first: usize,
}

impl<'a> Stretch<'a> {
    fn split(entries: &[&'a Entry]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (at, entry) in entries.iter().copied().enumerate() {
            let goes_on = |stretch: &&mut Self| {
                let last = stretch.entries.iter().rfind(|earlier| earlier.tab == entry.tab);
                let starts_anew = entry.tool == Navigate::NAME && !entry.has_failed && entry.tab == stretch.tabs[0];
                // Zero is a tab that was attached anew.
                !starts_anew && last.is_none_or(|last| [0, last.seqs[1]].contains(&entry.seqs[0]))
            };
            match all.iter_mut().rfind(|stretch| stretch.tabs.contains(&entry.tab)).filter(goes_on) {
                Some(stretch) => {
                    stretch.entries.push(entry);
                    stretch.tabs.extend(&entry.opened);
                }
                None => {
                    all.push(Self { entries: vec![entry], tabs: [&[entry.tab], &entry.opened[..]].concat(), first: at })
                }
            }
        }
        all
    }

    fn is_look(&self) -> bool {
        self.entries.iter().all(|entry| only_looks(entry))
    }

    /// A routine runs in a browser that is logged in, where there is no such form.
    fn after_login(&mut self) -> Vec<&'a Entry> {
        let types_secret = |entry: &&Entry| entry.is_at_login && entry.steps.iter().flatten().any(|step| step.secret);
        let Some(typed) = self.entries.iter().rposition(types_secret) else { return Vec::new() };
        let sent = self.entries[typed..].iter().position(|entry| entry.has_effects());
        let count = sent.map_or(0, |sent| typed + sent + 1);
        self.first += count;
        self.entries.drain(..count).collect()
    }

    fn start(&self) -> &str {
        let first = self.entries[0];
        if first.tool == Navigate::NAME { &first.to } else { &first.from }
    }
}

/// The stretches that make up the job, and the actions that are no part of it.
fn choose<'a>(entries: &[&'a Entry], is_cut: bool, wish: Wish) -> Result<(Vec<Stretch<'a>>, Vec<&'a Entry>)> {
    let mut left_out = Vec::new();
    let mut stretches = Stretch::split(entries);
    let mut without_logins = Stretch::split(entries);
    let logins: Vec<_> = without_logins.iter_mut().flat_map(Stretch::after_login).collect();
    without_logins.retain(|stretch| !stretch.entries.is_empty());
    if without_logins.iter().any(|stretch| !stretch.is_look()) {
        (stretches, left_out) = (without_logins, logins);
    }
    // A job may be no more than getting somewhere.
    let last = stretches.iter().all(Stretch::is_look).then(|| stretches.pop()).flatten();
    left_out.extend(stretches.extract_if(.., |stretch| stretch.is_look()).flat_map(|stretch| stretch.entries));
    stretches.extend(last);

    let is_headless = |stretch: &Stretch| is_cut && stretch.first == 0 && stretch.entries[0].tool != Navigate::NAME;
    if wish.last_actions.is_none() && (stretches.len() > 1 || stretches.first().is_some_and(is_headless)) {
        let option = |stretch: &Stretch| {
            let place = stretch.start().split(['?', '#']).next().unwrap_or_default();
            format!("{} starts at {}", entries.len() - stretch.first, shorten(place, 100))
        };
        let cause = match stretches.len() {
            1 => "The earliest actions are no longer in memory, so the job's start may be missing.",
            _ => "Things were changed after several starts, so it is not plain where the job begins.",
        };
        let options = listed(&stretches.iter().rev().map(option).collect::<Vec<_>>(), 8, "; ");
        return Err(Problem::invalid("lastActions", format!("is needed. {cause} Nothing was saved. {options}.")));
    }
    let overlaps = |pair: &[Stretch]| {
        let last = pair[0].entries.iter().rfind(|entry| !only_looks(entry));
        entries.iter().position(|entry| last.is_some_and(|last| std::ptr::eq(*entry, *last))) > Some(pair[1].first)
    };
    if stretches.windows(2).any(overlaps) {
        let message = "The job goes back and forth between tabs that did not open each other. Do it in one tab.";
        return Err(Problem::new(Code::Unsupported, message));
    }
    Ok((stretches, left_out))
}

pub(super) fn of(entries: &[&Entry], is_cut: bool, wish: Wish) -> Result<Job> {
    let Some(skipped) = entries.len().checked_sub(wish.last_actions.unwrap_or(entries.len())) else {
        let complaint = format!("is too many: only {} can be saved.", counted(entries.len(), "action"));
        return Err(Problem::invalid("lastActions", complaint));
    };
    let (stretches, apart) = choose(&entries[skipped..], is_cut, wish)?;
    let mut left_out: Vec<_> = apart.iter().flat_map(|entry| entry.steps.iter().flatten().cloned()).collect();
    let (mut steps, mut requests, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let mut popups: Vec<TabId> = Vec::new();
    for (number, stretch) in stretches.iter().enumerate() {
        if number > 0 && stretch.entries[0].tool != Navigate::NAME {
            steps.push(Step::new(0.0, Action::Navigate { url: stretch.start().to_owned() }));
        }
        let (kept, dropped) = false_starts::sift(&stretch.entries, number + 1 == stretches.len());
        left_out.extend(dropped);
        for Move { step, entry, is_last } in kept {
            let Some(mut step) = step else {
                let what = format!("{} changed the page, and a routine has no step that does the same.", entry.tool);
                if !wish.takes_part {
                    let advice = "Do the job with clicks and values on elements, or leave it out with `partial: true`.";
                    return Err(Problem::new(Code::Unsupported, format!("Nothing was saved: {what} {advice}")));
                }
                warnings.push(format!("{what} It is left out."));
                continue;
            };
            step.tab = popups.iter().position(|tab| *tab == entry.tab).map_or(0, |at| at + 1);
            if is_last {
                popups.extend(entry.opened.first());
                step.effects.requests = caused(&entry.requests, requests.len());
                let writes = (requests.len()..).zip(&entry.requests).filter(|(_, request)| request.writes());
                step.effects.meanwhile = writes.map(|(at, _)| at).collect();
                requests.extend(&entry.requests);
            }
            steps.push(step);
        }
    }
    let start = stretches.first().map(Stretch::start).unwrap_or_default();
    Ok(without_secrets(start, steps, &requests, left_out, warnings))
}

fn without_secrets(
    start: &str,
    mut steps: Vec<Step>,
    requests: &[&Request],
    mut left_out: Vec<Step>,
    warnings: Vec<String>,
) -> Job {
    let mut secrets = Secrets::default();
    for step in steps.iter_mut().chain(&mut left_out).filter(|step| step.secret) {
        if let Action::Fill { value, .. } | Action::Dialog { value: Some(value), .. } = &mut step.action {
            secrets.learn_typed(&std::mem::replace(value, REDACTED.to_owned()), "");
        }
    }
    let entry = |request: &&Request| {
        let body = request.body.as_ref().map(|body| secrets.body(body, &request.content_type));
        json!({ "method": request.method, "url": secrets.url(&request.url), "status": request.status, "requestBody": body })
    };
    let (network, start) = (requests.iter().map(entry).collect(), secrets.url(start));
    for step in steps.iter_mut().chain(&mut left_out) {
        let opened = if let Action::Navigate { url } = &mut step.action { Some(url) } else { None };
        let requested = step.effects.requests.iter_mut().map(|caused| &mut caused.url);
        opened.into_iter().chain(requested).chain(&mut step.effects.url).for_each(|url| *url = secrets.url(url));
    }
    steps.iter_mut().chain(&mut left_out).for_each(|step| secrets.step(step));
    Job { start, steps, network, left_out: left_out.iter().map(|step| step.action.in_words()).collect(), warnings }
}
