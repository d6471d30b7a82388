//! The reply to an action: what was done, what it caused, and what changed.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::add_fields;
use tabroost_base::output::{Output, Shown};
use tabroost_base::text::{escaped, listed, quoted, shorten};
use tabroost_page::capture::network::Request;
use tabroost_page::scripts::{Copied, Prompt};
use tabroost_page::snapshot::Item;
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::tab::{Download, Page};
use tabroost_protocol::Result;
use tabroost_protocol::commands::shared::Observe;
use tabroost_protocol::replies::Consequences;

use super::{Action, prompts, unlisted};
use crate::snapshot_text::DEFAULT_CHARS;
use crate::{login_wall, snapshot_text};

const REQUESTS_NAMED: usize = 5;
const ERRORS_NAMED: usize = 3;

/// An action whose work is done, or has been waited for long enough.
pub struct Settled<'a> {
    pub(super) action: &'a Action<'a>,
    pub(super) since: f64,
    /// Whether the tab has a new document.
    pub loaded: bool,
    pub(super) before: Option<Rc<Item>>,
    /// `None` if the page cannot be read: it has a dialog open, is still on its way, or is gone.
    pub page: Option<Page>,
    pub(super) passing: Vec<String>,
    pub(super) running: Vec<String>,
    /// If work was left running, the milliseconds until its last timer of a few seconds is due.
    pub more_to_come: Option<f64>,
    pub(super) dismissed: Vec<Prompt>,
    pub(super) copied: Option<Copied>,
}

/// Without its query, which is long and may hold secrets, and without the origin if that is the page's.
pub(super) fn short_url(url: &str, page_url: &str) -> String {
    let origin_of = |url: &str| url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let is_same_origin = url[..origin_of(url)] == page_url[..origin_of(page_url)];
    escaped(&shorten(if is_same_origin { &url[origin_of(url)..] } else { url }, 100))
}

fn outcome_of(request: &Request) -> String {
    match (request.status(), &request.error) {
        (0, Some(error)) => format!("failed ({error})"),
        (0, None) => "pending".to_owned(),
        (status, _) => status.to_string(),
    }
}

impl Settled<'_> {
    /// As one wait with an `earlier` one of the same action.
    pub(crate) fn after(self, earlier: Settled<'_>) -> Self {
        Self { before: earlier.before, passing: [earlier.passing, self.passing].concat(), ..self }
    }

    /// The status of the document that the action loaded.
    pub fn status(&self) -> Option<u32> {
        self.action.cx.tab.document_status().filter(|_| self.loaded)
    }

    /// Whether the page says or has sent anything new, or may have.
    pub fn has_new_content(&self) -> bool {
        let (first, Some(page)) = (self.action.first.borrow(), &self.page) else { return true };
        let is_own = |request: &Request| request.stamp.caused && request.stamp.seq == self.action.seq;
        first
            .as_ref()
            .is_none_or(|first| first.key != page.root.key || !Diff::between(first, &page.root).changes.is_empty())
            || unlisted::has_canvas(page)
            || !self.running.is_empty()
            || self.action.cx.tab.capture.borrow().requests.iter().any(is_own)
    }

    pub async fn reply(self, did: String, observe: Observe, result: Value) -> Result<Output> {
        self.reply_within(DEFAULT_CHARS, did, observe, result).await
    }

    /// `did` says what was done, and may be empty. `result` holds the command's own fields.
    pub async fn reply_within(self, budget: usize, did: String, observe: Observe, mut result: Value) -> Result<Output> {
        let mut news: Vec<String> = Some(did).into_iter().filter(|did| !did.is_empty()).collect();
        let mut caused = Consequences::default();
        self.add_traffic(&mut news, &mut caused);
        self.add_events(&mut news, &mut caused, result.get("filesCount").is_some());
        let state = match &self.page {
            Some(page) => self.show(page, observe, budget).await?,
            None => None,
        };
        let seq = self.action.seq;
        let summary = (!news.is_empty()).then(|| format!("{} (seq {seq})", news.join("; ")));
        add_fields(&mut result, Consequences { seq, summary: news.join("; "), ..caused });
        let text = summary.into_iter().chain(state).collect::<Vec<_>>().join("\n");
        if observe == Observe::None {
            let text = if text.is_empty() { self.page.map(|page| page.root.line()).unwrap_or_default() } else { text };
            return Ok(Output::json(result).shown(Shown::Text(text)));
        }
        result["snapshot"] = text.into();
        Ok(Output::json(result).shown(Shown::Snapshot))
    }

    async fn show(&self, page: &Page, observe: Observe, budget: usize) -> Result<Option<String>> {
        let cx = self.action.cx;
        cx.view.known.replace(Some(page.root.clone()));
        if observe == Observe::None {
            return Ok(None);
        }
        let shown = cx.view.shown.replace(Some(page.root.clone()));
        let diff = shown
            .filter(|shown| shown.key == page.root.key && observe == Observe::Diff)
            .map(|shown| Diff::between(&shown, &page.root));
        Ok(Some(match diff.filter(|diff| diff.changes.is_empty() || !diff.is_most_of(&page.root)) {
            Some(diff) if diff.changes.is_empty() => unlisted::describe(page),
            Some(diff) => {
                let added: Vec<_> = diff
                    .changes
                    .iter()
                    .filter(|change| change.sign == Sign::Added)
                    .map(|change| change.item.clone())
                    .collect();
                let note = login_wall::on_page(&cx.tab, page, &added).map(|obstacle| format!("\n{}", obstacle.note()));
                diff.render(if budget == 0 { usize::MAX } else { budget }).split_off(1) + &note.unwrap_or_default()
            }
            None => snapshot_text::whole(cx, page, budget).await?,
        }))
    }

    fn add_traffic(&self, news: &mut Vec<String>, result: &mut Consequences) {
        let tab = &self.action.cx.tab;
        let (capture, seq) = (tab.capture.borrow(), self.action.seq);
        let top = tab.state().frames.top().cloned().unwrap_or_default();
        let caused: Vec<_> =
            capture.requests.iter().filter(|request| request.stamp.caused && request.stamp.seq == seq).collect();
        let shown_since = if self.loaded { tab.shown_since() } else { 0.0 };
        let is_telling = |request: &&&Request| {
            // What a new page fetches for itself is no news, unless it fails.
            let is_routine = self.loaded
                && request.method == "GET"
                && (request.kind == "Document" || request.stamp.at >= shown_since);
            let is_data = request.is_xhr() || request.kind == "Document";
            is_data && (!request.cancelled || request.status() > 0) && (request.has_failed() || !is_routine)
                || request.kind == "Script" && request.has_failed()
        };
        let telling: Vec<_> = caused.iter().filter(is_telling).collect();
        let described = telling
            .iter()
            .map(|request| format!("{} {} {}", request.method, short_url(&request.url, &top.url), outcome_of(request)));
        news.extend((!telling.is_empty()).then(|| listed(&described.collect::<Vec<_>>(), REQUESTS_NAMED, "; ")));
        let entry = |request: &&&Request| json!({ "id": request.id(), "method": request.method, "url": request.url, "status": request.status() });
        result.requests = telling.iter().take(50).map(entry).collect();

        let is_error = |log: &&tabroost_page::capture::console::Log| {
            let is_spoken = log.source == "exception" || (log.source == "console" && !self.loaded);
            log.stamp.caused && log.stamp.seq == seq && log.level == "error" && is_spoken
        };
        let errors: Vec<_> = capture.logs.iter().filter(is_error).collect();
        let described: Vec<_> = errors.iter().map(|log| format!("page error {}", quoted(&log.text, 160))).collect();
        news.extend((!errors.is_empty()).then(|| listed(&described, ERRORS_NAMED, "; ")));
        result.errors = errors.iter().take(20).map(|log| log.text.clone()).collect();
    }

    fn add_events(&self, news: &mut Vec<String>, result: &mut Consequences, gave_files: bool) {
        let state = self.action.cx.tab.state();
        if let (Some(before), Some(page)) = (&self.before, &self.page)
            && before.key == page.root.key
        {
            news.extend(
                (before.value != page.url()).then(|| format!("url is now {}", escaped(&shorten(page.url(), 300)))),
            );
            news.extend((before.name != page.title()).then(|| format!("title is now {}", quoted(page.title(), 100))));
        }
        let popups: Vec<_> = state.popups.iter().filter(|popup| popup.at >= self.since).collect();
        news.extend(popups.iter().take(5).map(|popup| match popup.tab_id {
            Some(id) => format!("opened new tab {id} {}", escaped(&shorten(&popup.url, 200))),
            None => format!("a pop-up was blocked: {}", escaped(&shorten(&popup.url, 200))),
        }));
        result.new_tabs = popups.iter().filter(|popup| popup.tab_id.is_some()).map(|popup| json!(popup)).collect();
        // One that outlasted its own action is told of by the first action after its end.
        let is_news =
            |download: &&Download| download.at >= self.since || !download.is_running() && !download.is_told.get();
        let downloads: Vec<_> = state.downloads.iter().filter(is_news).collect();
        downloads.iter().for_each(|download| download.is_told.set(!download.is_running()));
        news.extend(downloads.iter().take(5).map(|download| download.describe()));
        result.downloads = downloads.iter().map(|download| json!(download)).collect();
        if state.file_chooser.as_ref().is_some_and(|(at, _)| *at >= self.since) && !gave_files {
            news.push("it asks for a file: call browser_file_upload on it".to_owned());
        }

        news.extend(self.dismissed.iter().take(5).map(prompts::describe));
        news.extend(
            state.app_link.iter().filter(|(at, _)| *at >= self.since).map(|(_, url)| prompts::describe_open(url)),
        );
        news.extend(self.copied.iter().map(|copied| prompts::note_copy(self.action.cx, copied)));

        news.extend((!self.passing.is_empty()).then(|| format!("shown briefly: {}", self.passing.join(", "))));
        result.shown_briefly = self.passing.clone();
        let mut running: Vec<_> =
            self.running.iter().filter(|label| !label.is_empty()).map(|label| escaped(&shorten(label, 120))).collect();
        running.sort();
        running.dedup();
        news.extend((!running.is_empty()).then(|| format!("still running: {}", listed(&running, 4, ", "))));
        result.still_running = running;

        if let Some(dialog) = &state.dialog {
            news.push(format!("{} is open: answer it with handle_dialog", dialog.describe()));
            result.dialog = Some(json!(dialog));
        }
        if self.action.cx.tab.was_cut_since(self.since) {
            news.push("another extension's frame was set aside: requests of that moment may be missing".to_owned());
        }
        news.extend(state.crashed.then(|| "the page crashed".to_owned()));
        news.extend(state.ended.as_ref().map(|problem| problem.message.clone()));
    }
}
