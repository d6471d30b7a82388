//! The site rules in one tab: the requests that are stopped, and the frames that are withheld. Each of the tab's
//! holders brings its own, and the strictest wins.

use futures::future::join;
use tabroost_cdp::fetch::{RequestPattern, RequestPaused};
use tabroost_cdp::{Event, network};
use tabroost_chrome::debugger::Session;
use tabroost_privacy::site_rules::{Access, EffectiveRules, Enforcement};
use tabroost_protocol::Problem;

use super::fetch::{by_address, by_kind};
use super::{Running, Tab};

/// A page that the tab was sent to, or a redirect of a request of our own.
#[derive(Clone)]
pub struct BlockedNavigation {
    pub url: String,
    pub is_get: bool,
    /// Why it was stopped, if it was.
    pub stopped_as: Option<Access>,
}

impl BlockedNavigation {
    pub fn refusal(&self) -> Option<Problem> {
        let mut refusal = self.stopped_as?.refusal(&self.url);
        if self.is_get && self.stopped_as == Some(Access::ReadOnly) {
            refusal.message +=
                " This tab has scripts, headers or interception that would follow it there: call reset_tab.";
        }
        Some(refusal)
    }
}

impl Tab {
    pub fn has_site_rules(&self) -> bool {
        !self.overrides().site_rules.is_empty()
    }

    pub fn access(&self, url: &str) -> Access {
        self.overrides().site_rules.iter().map(|(_, site_rules)| site_rules.access(url)).max().unwrap_or(Access::Full)
    }

    /// With the address that decides it: a frame without a site of its own has its parent's.
    pub fn access_in(&self, frame: &str) -> (Access, String) {
        let state = self.state();
        let lineage =
            std::iter::successors(state.frames.get(frame), |frame| state.frames.get(frame.parent.as_deref()?));
        let mut urls = lineage.filter(|_| self.has_site_rules()).map(|frame| &frame.url);
        let url = urls.find(|url| !url.is_empty() && !url.starts_with("about:") && !url.starts_with("data:"));
        url.map_or((Access::Full, String::new()), |url| (self.access(url), url.clone()))
    }

    /// The inner frames that may not be written to: id, access and address.
    pub fn guarded_frames(&self) -> Vec<(String, Access, String)> {
        let state = self.state();
        let inner = state.frames.iter().filter(|frame| frame.parent.is_some() && self.has_site_rules());
        let judged = inner.map(|frame| (frame.id.clone(), self.access_in(&frame.id)));
        judged.filter(|(_, (access, _))| *access > Access::Full).map(|(id, (access, url))| (id, access, url)).collect()
    }

    pub async fn set_site_rules(&self, holder: &str, site_rules: EffectiveRules) {
        if self.replace_site_rules(
            holder,
            Some(site_rules).filter(|it| !it.rules.is_empty() || !it.file_folders.is_empty()),
        ) {
            self.apply_site_rules().await;
        }
        if !self.access(&self.url()).may_read() {
            self.capture.borrow_mut().clear();
        }
    }

    pub(super) async fn apply_site_rules(&self) {
        drop(join(self.update_fetch(), self.update_side_routes()).await);
    }

    /// For a tab that the person works in: nothing is stopped, but what is closed in `other` is withheld here too.
    pub fn keep_site_rules_of(&self, other: &Self, holder: &str) {
        let site_rules: Vec<_> =
            other.overrides().site_rules.iter().map(|(_, site_rules)| site_rules.clone()).collect();
        let merged = site_rules.into_iter().reduce(|mut all, one| {
            all.rules.extend(one.rules.into_iter().filter(|rules| !all.rules.contains(rules)).collect::<Vec<_>>());
            all
        });
        if let Some(site_rules) = merged {
            self.replace_site_rules(holder, Some(EffectiveRules { holds: Enforcement::Never, ..site_rules }));
        }
    }

    /// Whether that changed anything.
    pub(super) fn replace_site_rules(&self, holder: &str, site_rules: Option<EffectiveRules>) -> bool {
        if self.overrides().site_rules.iter().find(|(other, _)| other == holder).map(|(_, old)| old)
            == site_rules.as_ref()
        {
            return false;
        }
        self.change(|overrides| {
            overrides.site_rules.retain(|(other, _)| other != holder);
            overrides.site_rules.extend(site_rules.map(|site_rules| (holder.to_owned(), site_rules)));
        });
        // Chrome has repeated the console of every frame that was there before us.
        if self.guarded_frames().iter().any(|(_, access, _)| !access.may_read()) {
            self.capture.borrow_mut().clear();
        }
        true
    }

    pub(super) fn site_rule_patterns(&self) -> Vec<RequestPattern> {
        let overrides = self.overrides();
        let kinds = ["Document", "XHR", "Ping"].into_iter().filter(|_| self.has_site_rules());
        let denied = overrides.site_rules.iter().flat_map(|(_, site_rules)| site_rules.denied_globs());
        kinds.map(by_kind).chain(denied.map(by_address)).collect()
    }

    /// Whether a caller's own code or answers would follow the tab to its next page.
    fn is_rigged(&self) -> bool {
        let overrides = self.overrides();
        overrides.scripts.iter().any(|script| script.name.starts_with("script"))
            || overrides.running.contains(&Running::Raw)
            || self.is_set::<network::SetExtraHttpHeaders>()
            || !overrides.rules.is_empty() && self.own_requests.borrow().is_empty()
    }

    /// Pages, frames and our own requests keep to every rule. What a page loads for itself keeps only to `deny`, and
    /// posts nothing to a guarded site, as most pages need other hosts to work.
    pub(super) fn stops(&self, paused: &RequestPaused) -> bool {
        if !self.has_site_rules() || paused.response_status_code.is_some() {
            return false;
        }
        let (url, method) = (paused.request.url.as_str(), paused.request.method.as_str());
        let (access, is_document) = (self.access(url), paused.resource_type == "Document");
        let is_top = is_document && self.state().frames.top().is_none_or(|top| paused.frame_id == top.id);
        let is_own = self.is_own_request(paused);
        let is_get = matches!(method, "GET" | "HEAD" | "OPTIONS");
        let writes_across = !is_get && self.access_in(&paused.frame_id).0 == Access::Full;
        let is_closed = match access {
            Access::Full => false,
            Access::ReadOnly => writes_across || is_document && self.is_rigged(),
            Access::Unapproved => is_document || is_own || writes_across,
            Access::Unlisted => is_document || is_own,
            Access::Denied => true,
        };
        let holds = |(_, site_rules): &(String, EffectiveRules)| match site_rules.holds {
            Enforcement::Always => true,
            Enforcement::DuringCalls => self.calls.get() > 0,
            Enforcement::Never => false,
        };
        // Once the person has gone to a closed site, it has to work for them.
        let is_persons = if is_top { !self.overrides().site_rules.iter().any(holds) } else { self.is_on_closed_site() };
        let stops = is_closed && !is_persons;
        let mut state = self.state.borrow_mut();
        if is_top || is_own {
            state.blocked_navigation =
                Some(BlockedNavigation { url: url.to_owned(), is_get, stopped_as: stops.then_some(access) });
        }
        if is_top && !stops {
            state.is_bound_for_closed_site = !access.may_read();
            self.follow_with_side_routes(url);
        }
        stops
    }

    pub fn is_on_closed_site(&self) -> bool {
        if !self.has_site_rules() {
            return false;
        }
        let state = self.state();
        state.is_bound_for_closed_site && state.frames.top().is_some_and(|top| top.is_navigating())
            || !self.access(&self.url()).may_read()
    }

    /// The latest, if nobody has taken it yet.
    pub fn take_blocked_navigation(&self) -> Option<BlockedNavigation> {
        self.state.borrow_mut().blocked_navigation.take()
    }

    /// Whether the event tells of a closed site, and so must not be captured.
    pub(super) fn is_withheld(&self, session: &Session, event: &Event) -> bool {
        if !self.has_site_rules() {
            return false;
        }
        let context = match event {
            Event::NetworkRequestWillBeSent(begun) if begun.r#type.as_deref() == Some("Document") => {
                return !self.access(&begun.request.url).may_read();
            }
            Event::NetworkRequestWillBeSent(begun) => {
                return !self.access_in(begun.frame_id.as_deref().unwrap_or_default()).0.may_read();
            }
            Event::NetworkWebSocketCreated(_) | Event::LogEntryAdded(_) => None,
            Event::RuntimeConsoleApiCalled(call) => Some(call.execution_context_id),
            Event::RuntimeBindingCalled(call) => Some(call.execution_context_id),
            Event::RuntimeExceptionThrown(thrown) => thrown.exception_details.execution_context_id,
            // The rest is not captured, or only follows up on one of those.
            _ => return false,
        };
        let state = self.state();
        let speaker = state.main_contexts.iter().find(|(_, it)| it.session.id == session.id && context == Some(it.id));
        self.is_on_closed_site() || speaker.is_some_and(|(frame, _)| !self.access_in(frame).0.may_read())
    }

    /// A preflight has an id of its own, so any counts.
    fn is_own_request(&self, paused: &RequestPaused) -> bool {
        let (request, id) = (&paused.request, &paused.network_id);
        self.own_requests.borrow_mut().iter_mut().any(|(url, own)| {
            let is_preflight = request.method == "OPTIONS";
            if own.is_none() && !is_preflight && url.split('#').next() == Some(&request.url) {
                own.clone_from(id);
            }
            is_preflight || own.is_some() && own == id
        })
    }

    /// Until it is dropped, the next request for `url` counts as ours, wherever it is redirected to.
    pub fn requesting(&self, url: &str) -> impl Drop {
        self.take_blocked_navigation();
        self.own_requests.borrow_mut().push((url.to_owned(), None));
        tabroost_base::sync::Finally(move || {
            let mut own = self.own_requests.borrow_mut();
            own.iter().position(|(other, _)| other == url).inspect(|at| drop(own.remove(*at)));
        })
    }
}
