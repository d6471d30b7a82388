//! One action of a client's, with what it sent and how it left the page.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use futures::FutureExt;
use futures::future::Shared;
use serde_json::Value;
use tabroost_act::login_wall::LoginSigns;
use tabroost_base::output::Output;
use tabroost_base::sync::Boxed;
use tabroost_call::context::{Env, TabCx, Used};
use tabroost_chrome::debugger::TabId;
use tabroost_page::capture::network::header;
use tabroost_page::snapshot::Item;
use tabroost_page::tab::Tab;
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::{Command, Effect, Result};

use super::steps;
use crate::recording::run::{Step, is_write};
use crate::recording::said::Said;
use crate::steps::wording::{self, Notice};
use crate::tracking::is_analytics;

const MOST_REQUESTS: usize = 50;

#[derive(Clone, Default)]
pub(super) struct Request {
    pub method: String,
    pub url: String,
    pub status: u32,
    pub body: Option<String>,
    pub content_type: String,
    pub is_caused: bool,
}

impl Request {
    pub fn writes(&self) -> bool {
        is_write(&self.method) && !is_analytics(&self.url)
    }
}

#[derive(Default)]
pub(super) struct Entry {
    pub tool: &'static str,
    pub tab: TabId,
    /// The tab's address before and after.
    pub from: String,
    pub to: String,
    /// The tab's latest action before and after. Between two entries, another number means somebody else's action.
    pub seqs: [u32; 2],
    pub opened: Vec<TabId>,
    pub has_failed: bool,
    pub requests: Vec<Request>,
    /// It sent something by a socket, or began a download.
    pub has_other_effects: bool,
    /// `None` if a routine has no steps for it.
    pub steps: Option<Vec<Step>>,
    /// Equal for pages that read the same. Before and after.
    pub looks: [Option<u64>; 2],
    pub is_at_login: bool,
    at: f64,
    /// How many requests the tab had made before, while more may be this entry's.
    first_request: Option<usize>,
    raw: Option<Raw>,
}

/// What steps are worked out from.
#[derive(Default)]
pub(super) struct Raw {
    pub args: Value,
    pub used: Vec<Used>,
    pub dialog: String,
    pages: [Option<Rc<Item>>; 2],
    notices: Option<Shared<Boxed<'static, Vec<Notice>>>>,
    elements: usize,
}

impl Raw {
    pub fn shows_password(&self) -> bool {
        self.pages[0].as_ref().is_some_and(|page| page.first(&Item::is_password).is_some())
    }
}

fn look_of(page: &Rc<Item>) -> u64 {
    let mut hasher = DefaultHasher::new();
    page.walk(&mut |item, _| (&item.role, &item.name, &item.value, &item.text, item.flags.0).hash(&mut hasher));
    hasher.finish()
}

fn address(page: &Option<Rc<Item>>, tab: &Tab) -> String {
    page.as_ref().map_or_else(|| tab.url(), |page| page.value.clone())
}

impl Entry {
    pub fn begin(cx: &TabCx, args: Value) -> Self {
        let (capture, dialog) = (cx.tab.capture.borrow(), cx.tab.dialog().map(|dialog| dialog.message));
        Self {
            tool: cx.spec.name,
            tab: cx.tab.id,
            from: cx.tab.url(),
            seqs: [capture.seq; 2],
            at: cx.now(),
            first_request: Some(capture.requests.added()),
            raw: Some(Raw { args, dialog: dialog.unwrap_or_default(), ..Raw::default() }),
            ..Self::default()
        }
    }

    /// `None` if the call was only a read, or was refused.
    pub fn end(mut self, cx: &TabCx, result: &Result<Output>) -> Option<Self> {
        let (tab, trail, mut raw) = (&cx.tab, cx.trail(), self.raw.take()?);
        (raw.used, raw.pages) = (trail.used.take(), [trail.before.take(), trail.after.take()]);
        (self.has_failed, self.seqs[1]) = (result.is_err(), tab.capture.borrow().seq);
        if raw.pages[0].is_some() {
            self.from = address(&raw.pages[0], tab);
        }
        self.to = address(&raw.pages[1], tab);
        // What is withheld from the reply must not come back in a routine's checks.
        let opts_out = tab.known_top().is_some_and(|top| top.facts.borrow().opt_out);
        let is_withheld = opts_out || !cx.site_rules().access(&self.to).may_read();
        if is_withheld {
            (raw.pages[1], self.to) = (None, self.from.clone());
        }
        self.read_traffic(tab);
        let state = tab.state();
        self.opened = state.popups.iter().filter(|popup| popup.at >= self.at).filter_map(|it| it.tab_id).collect();
        self.has_other_effects |= state.downloads.iter().any(|download| download.at >= self.at);
        drop(state);
        let has_written = self.requests.iter().any(Request::writes);
        let has_changed = result.as_ref().is_ok_and(|output| output.raw["effect"]["changed"] == true);
        if cx.spec.effect == Effect::Write && self.tool != HandleDialog::NAME {
            self.requests.iter_mut().for_each(|request| request.is_caused = true);
            self.first_request = None;
            (has_written || has_changed).then_some(())?;
        }
        (self.seqs[0] != self.seqs[1] || result.is_ok()).then_some(())?;
        // Only the answer to a write is checked by them, and a large page takes time to search.
        if has_written && !is_withheld {
            let (tab, documents) = (tab.clone(), tab.open_documents());
            let notices = async move { wording::notices(&tab, &documents).await }.boxed_local().shared();
            cx.ports().spawn(notices.clone().map(drop));
            raw.notices = Some(notices);
        }
        raw.elements = tab.known_top().map_or(0, |top| top.mirror.borrow().size()) + 1;
        Some(Self { raw: Some(raw), ..self })
    }

    fn read_traffic(&mut self, tab: &Tab) {
        let (Some(first), capture) = (self.first_request, tab.capture.borrow()) else { return };
        let own = capture.requests.iter().rev().take_while(|request| request.number > first);
        let own = own.filter(|request| request.stamp.seq == self.seqs[1] && request.url.starts_with("http"));
        let own = own.filter(|it| (it.is_xhr() || it.kind == "Document") && (it.stamp.caused || is_write(&it.method)));
        let mut own: Vec<_> = own.collect();
        own.reverse();
        // What a new page sends as it loads is no effect of the action.
        let top = tab.state().frames.top().map(|top| top.id.clone()).unwrap_or_default();
        let arrival = own.iter().rfind(|it| it.kind == "Document" && it.frame == top).map(|it| it.number);
        own.retain(|request| arrival.is_none_or(|arrival| request.number <= arrival));
        // The first are what it caused, and the last what a page saved by itself.
        if own.len() > MOST_REQUESTS {
            own.drain(MOST_REQUESTS / 2..own.len() - MOST_REQUESTS / 2);
        }
        let noted = own.into_iter().map(|request| {
            let sent = if is_write(&request.method) { request.sent() } else { Default::default() };
            Request {
                method: request.method.clone(),
                url: request.url.clone(),
                status: request.status(),
                content_type: header(&sent.headers, "content-type").to_owned(),
                body: sent.post_data,
                is_caused: request.stamp.caused,
            }
        });
        let noted: Vec<_> = noted.collect();
        // The capture may have been cleared.
        if noted.len() >= self.requests.len() {
            self.requests = noted;
        }
        let mut messages = capture.sockets.iter().flat_map(|socket| socket.messages.iter());
        self.has_other_effects |= messages.any(|it| it.sent && it.stamp.caused && it.stamp.seq == self.seqs[1]);
    }

    /// `is_last` if another action is about to follow in its tab.
    pub fn catch_up(&mut self, env: &Env, is_last: bool) {
        if self.first_request.is_some() {
            env.tabs.get(self.tab).inspect(|tab| self.read_traffic(tab));
            self.first_request.take_if(|_| is_last);
        }
    }

    /// What its steps still wait for.
    pub fn awaited(&self) -> Option<impl Future + use<>> {
        self.raw.as_ref()?.notices.clone()
    }

    pub fn is_ready(&self) -> bool {
        self.raw.as_ref().and_then(|raw| raw.notices.as_ref()).is_none_or(|notices| notices.peek().is_some())
    }

    pub fn held(&self) -> usize {
        self.raw.as_ref().map_or(0, |raw| raw.elements)
    }

    /// Whether it may have changed something on the site. A link that deletes is answered with a redirect.
    pub fn has_effects(&self) -> bool {
        let is_effect = |request: &Request| match request.status {
            300..400 => self.tool != Navigate::NAME,
            status => request.writes() && status < 400,
        };
        self.has_other_effects || self.requests.iter().any(|request| request.is_caused && is_effect(request))
    }

    pub fn work_out(&mut self, said: &mut Said) {
        let Some(raw) = self.raw.take() else { return };
        self.steps = steps::of(self.tool, &raw, self.has_failed && !self.has_effects());
        self.looks = raw.pages.each_ref().map(|page| page.as_ref().map(look_of));
        if self.tool == Navigate::NAME {
            *said = Said::default();
        }
        if let Some(before) = &raw.pages[0] {
            let signs = LoginSigns::of(&before.children);
            self.is_at_login = signs.has_login_form
                || signs.has_password_field && tabroost_act::login_wall::is_login_address(&self.from);
            said.look(None, &before.children, Vec::new(), true);
        }
        let Some(after) = &raw.pages[1] else { return };
        let mut notices = raw.notices.and_then(|notices| notices.peek().cloned()).unwrap_or_default();
        let has_loaded = raw.pages[0].as_ref().is_none_or(|before| before.key != after.key);
        notices.retain(|notice| has_loaded && self.has_effects() || !said.shows(&notice.text));
        let mut last = self.steps.iter_mut().flatten().next_back();
        if let Some(last) = &mut last {
            last.effects.requests = super::job::caused(&self.requests, 0);
            last.effects.url = (self.to != self.from || has_loaded && raw.pages[0].is_none()).then(|| self.to.clone());
            last.effects.opens_tab = !self.opened.is_empty();
        }
        said.look(last, &after.children, notices, true);
    }
}
