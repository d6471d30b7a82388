//! Checks the site rules before a call opens an address, enters a tab or lists the tabs.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tabroost_chrome::browser::{TabInfo, web_url};
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::site_rules::{Access, EffectiveRules, Enforcement, origin_of};
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::interaction::{GoBack, GoForward, Navigate};
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::{Code, Command, Problem, Result};
use url::Url;

use super::{Caller, Cx, TabCx};
use crate::approval;

/// These work on a closed page. A dialog has to be answered before the page can be left.
const WAYS_OUT: [&str; 4] = [Navigate::SPEC.name, GoBack::SPEC.name, GoForward::SPEC.name, HandleDialog::SPEC.name];

impl Caller {
    pub fn site_rules(&self) -> EffectiveRules {
        let policy = &self.settings().policy;
        let rules = self.env.stored_rules.rules_for(policy, self.connection.is_open() && !self.connection.is_host());
        let approved = if rules.is_empty() { Vec::new() } else { self.env.approvals.approved_for(&self.client().id) };
        let file_folders = if policy.files.urls { policy.files.folders.clone() } else { Vec::new() };
        EffectiveRules { rules, approved, file_folders, holds: Enforcement::default() }
    }

    /// As [`web_url`], with the `file:` addresses that the policy opens.
    pub fn page_address(&self, field: &str, given: &str) -> Result<Url> {
        match Url::parse(given.trim()) {
            Ok(url) if url.scheme() == "file" => self.check_not_denied(url.as_str()).map(|()| url),
            _ => web_url(field, given),
        }
    }

    /// A site that the person has yet to be asked about passes.
    pub fn check_not_denied(&self, url: &str) -> Result<()> {
        match self.site_rules().access(url) {
            access if access > Access::Unapproved => Err(access.refusal(url)),
            _ => Ok(()),
        }
    }

    /// Whether what was stored from this address may be shown. The person, in the extension's own pages, sees all.
    pub fn may_see(&self, url: &str) -> bool {
        self.connection.is_host() || self.site_rules().access(url).may_read()
    }

    pub fn check_may_see(&self, url: &str) -> Result<()> {
        if self.may_see(url) { Ok(()) } else { Err(self.site_rules().access(url).refusal(url)) }
    }

    /// Without those on denied sites. One that awaits approval shows only its origin.
    pub async fn tabs(&self) -> Result<Vec<TabInfo>> {
        let (mut tabs, site_rules) = (self.browser().tabs().await?, self.site_rules());
        tabs.retain_mut(|tab| tab.conceal(&site_rules));
        Ok(tabs)
    }

    /// The address of the current tab, if that is a web page.
    pub async fn current_url(&self) -> Option<String> {
        let info = self.tab_info(self.client().current_tab()?).await.ok()?;
        info.is_web().then_some(info.url)
    }

    pub async fn tab_info(&self, id: TabId) -> Result<TabInfo> {
        let mut tab = self.browser().tab_info(id).await?;
        self.check_not_denied(&tab.url)?;
        tab.conceal(&self.site_rules());
        Ok(tab)
    }
}

impl Cx {
    pub(crate) fn is_way_out(&self) -> bool {
        WAYS_OUT.contains(&self.spec.name)
    }

    /// Fails unless the site may be read, and asks the person if the rules say so.
    pub fn admit_site<'a>(&'a self, url: &'a str) -> LocalBoxFuture<'a, Result<()>> {
        async move {
            match self.site_rules().access(url) {
                Access::Full | Access::ReadOnly => Ok(()),
                Access::Unapproved => {
                    let request = approval::Request {
                        client: &self.client().id,
                        title: self.env.clients.title(self.client()),
                        command: self.spec.name,
                        origin: &origin_of(url).unwrap_or_default(),
                        deadline: self.deadline,
                    };
                    let on_asked = |message: &str| {
                        self.report_progress(message, None);
                        self.env.show_badge();
                    };
                    self.env.approvals.ask(request, on_asked).await
                }
                access => Err(access.refusal(url)),
            }
        }
        .boxed_local()
    }

    /// For a command that writes only with some arguments, or elsewhere than on its page.
    pub fn check_write_to(&self, url: &str) -> Result<()> {
        self.settings().policy.check_write(self.spec.name)?;
        match self.site_rules().access(url) {
            Access::Full => Ok(()),
            access => Err(access.refusal(url)),
        }
    }

    /// Attaches, unless the tab shows a closed site that the call is not about to leave.
    pub fn enter(&self, id: TabId, is_leaving: bool) -> LocalBoxFuture<'_, Result<TabCx>> {
        async move {
            let is_known = self.env.tabs.get(id).is_some_and(|tab| !tab.url().is_empty());
            if !is_leaving && !is_known && !self.site_rules().rules.is_empty() {
                self.admit_site(&self.browser().tab_info(id).await?.url).await?;
            }
            let tab = self.env.tabs.attach(id).await?;
            let cx = TabCx { view: tab.view_of(&self.client().id), tab, cx: self.clone() };
            if !is_leaving {
                self.admit_site(&cx.tab.url()).await?;
            }
            cx.enforce_site_rules().await;
            Ok(cx)
        }
        .boxed_local()
    }
}

impl TabCx {
    /// Puts the caller's rules in force in the tab. Where they are already, or there are none, nothing is sent.
    pub async fn enforce_site_rules(&self) {
        let holds = match self.spec.name {
            RequestHandover::NAME => Enforcement::Never,
            _ if self.env.owned_tabs.has(self.tab.id) || self.connection.is_host() => Enforcement::Always,
            _ => Enforcement::DuringCalls,
        };
        self.tab.set_site_rules(&self.client().id, EffectiveRules { holds, ..self.site_rules() }).await;
        self.env.popups.refresh();
    }

    /// Fails unless the call may do its work in this frame.
    pub fn check_frame(&self, frame: &str) -> Result<()> {
        match self.tab.access_in(frame) {
            (Access::Full, _) => Ok(()),
            (Access::ReadOnly, _) if !self.spec.writes() => Ok(()),
            (access, url) => Err(access.refusal(&url)),
        }
    }

    /// For work that cannot be kept from any frame of the page. `most` is the strictest access that it can bear.
    pub fn check_all_frames(&self, most: Access) -> Result<()> {
        let Some((_, access, url)) = self.tab.guarded_frames().into_iter().find(|(_, access, _)| *access > most) else {
            return Ok(());
        };
        let advice = if access.may_read() { "Name an element outside it." } else { "browser_reload leaves it out." };
        let message = format!("{} could reach a frame of another site. {advice}", self.spec.name);
        Err(Problem::new(Code::PolicyDenied, format!("{message} {}", access.refusal(&url).message)))
    }
}
