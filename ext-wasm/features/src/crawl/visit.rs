//! The crawl's own tab, and one page in it. A gate sees every document first, so that nothing forbidden is requested
//! and no file is downloaded.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use tabroost_act::background_tab;
use tabroost_act::background_tab::BackgroundTab;
use tabroost_act::login_wall::LoginSigns;
use tabroost_act::request::tab_at;
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_cdp::fetch::RequestPaused;
use tabroost_page::page_functions;
use tabroost_page::tab::ReadOptions;
use tabroost_page::tab::intercept::Rules;
use tabroost_protocol::commands::crawl::StartCrawl;
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::commands::reading::{GetPageContent, Paging};
use tabroost_protocol::replies::PageContent;
use tabroost_protocol::{Code, Command, Invoke, Result};
use url::Url;

use super::judge::Link;
use super::{address, judge, login, scope};

pub(crate) const PAGE_MS: u32 = 45_000;
const MOST_CHARS: usize = 200_000;
const METHOD_HEADERS: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// What the gate saw of the top document.
#[derive(Clone, Default)]
pub struct TopResponse {
    pub status: Option<u32>,
    pub content_type: Option<String>,
    pub retry_after: Option<String>,
    /// Why it was not let through.
    pub refusal: Option<String>,
    pub is_redirected: bool,
    /// How many of the page's own requests were not sent, as they would write.
    pub held_back: usize,
    /// Loading it cleared cookies, which have been put back.
    pub cleared_cookies: bool,
}

pub struct Page {
    pub url: String,
    pub title: String,
    pub markdown: String,
    pub gaps: Vec<Value>,
    pub links: Vec<Link>,
    pub asks_for_password: bool,
}

pub struct Visitor {
    pub cx: TabCx,
    pub pages: usize,
    _tab: BackgroundTab,
}

page_functions! {
    Collector;
    "allLinks" => AllLinks {} -> Vec<Link>;
}

impl TopResponse {
    /// Whether a paused request may go on.
    fn admits(&mut self, paused: &RequestPaused, is_top: bool, refusal: &dyn Fn(&Url) -> Option<&'static str>) -> bool {
        let (request, is_document) = (&paused.request, paused.resource_type == "Document");
        let posts_write = || {
            Url::parse(&request.url)
                .is_ok_and(|it| address::posts_write(&it, request.post_data.as_deref().unwrap_or_default()))
        };
        // Many clients send a PUT or a DELETE as a POST that names it.
        let named =
            request.headers.iter().find(|(name, _)| METHOD_HEADERS.iter().any(|it| name.eq_ignore_ascii_case(it)));
        let writes = match named.and_then(|(_, method)| method.as_str()).unwrap_or(&request.method) {
            "GET" | "HEAD" | "OPTIONS" => false,
            "POST" => is_document || posts_write(),
            _ => true,
        };
        self.held_back += usize::from(writes);
        if writes || !is_document {
            return !writes;
        }
        let Some(status) = paused.response_status_code.map(|status| status as u32) else {
            let Ok(url) = Url::parse(&request.url) else { return false };
            let acts = (address::may_act(&url) || (self.is_redirected || !is_top) && address::names_action(&url))
                .then_some(judge::BY_WORDS);
            let reason = acts.or_else(|| refusal(&url).filter(|_| is_top));
            if is_top {
                self.refusal = reason.map(|reason| format!("It leads to {url}. {reason}"));
            }
            return reason.is_none();
        };
        let header = |name: &str| {
            let found = paused.response_headers.iter().flatten().find(|it| it.name.eq_ignore_ascii_case(name));
            found.map(|header| header.value.clone())
        };
        let kind = header("content-type").map(|kind| kind.split(';').next().unwrap_or_default().trim().to_lowercase());
        let is_attached =
            header("content-disposition").is_some_and(|it| !it.trim().to_lowercase().starts_with("inline"));
        let is_page = kind.as_deref().is_none_or(|kind| kind.contains("html") || kind == "text/plain") && !is_attached;
        let moves = (300..400).contains(&status) && header("location").is_some();
        let shows = (status < 300 || status == 304) && !matches!(status, 204 | 205) && is_page;
        self.is_redirected |= is_top && moves;
        if is_top && !moves {
            let refusal = (status < 400 && !shows).then(|| scope::IS_FILE.to_owned());
            (self.status, self.content_type, self.retry_after, self.refusal) =
                (Some(status), kind, header("retry-after"), refusal);
        }
        moves || shows
    }
}

impl Visitor {
    pub async fn open(caller: &Caller, site: &Url) -> Result<Self> {
        caller.env.tabs.check_not_stopped()?;
        let (cx, _tab) = tab_at(&Cx::new(caller.clone(), StartCrawl::SPEC, Some(PAGE_MS)), site).await?;
        Ok(Self { cx, pages: 0, _tab })
    }

    /// Fills `answer` as the server speaks. There is no page if the gate held it back.
    pub async fn load(
        &mut self,
        url: &str,
        answer: &Rc<RefCell<TopResponse>>,
        refusal: impl Fn(&Url) -> Option<&'static str> + 'static,
    ) -> Result<Option<Page>> {
        self.pages += 1;
        self.cx = self.cx.in_tab(self.cx.tab.id).await?;
        let (tab, seen) = (&self.cx.tab, answer.clone());
        let top = tab.top_document().await?.frame.clone();
        let gate = move |paused: &RequestPaused| seen.borrow_mut().admits(paused, paused.frame_id == top, &refusal);
        if tab.gate.replace(Some(Box::new(gate))).is_none() {
            tab.set_rules(Rules::default()).await?;
        }
        if url.contains('#') {
            // Going to an anchor of the same page would not load it again.
            self.cx.run_here(Navigate::to("about:blank").unobserved()).await?;
        }
        let cookies = login::cookies(&self.cx, url).await?;
        let mut loaded = self.cx.run_here(Navigate::to(url).unobserved()).await.map(drop);
        let cleared_cookies = login::restore(&self.cx, url, &cookies).await?;
        answer.borrow_mut().cleared_cookies = cleared_cookies;
        loop {
            let TopResponse { status, refusal, .. } = answer.borrow().clone();
            if refusal.is_some() || status.is_some_and(|status| status >= 400) {
                return Ok(None);
            }
            let page = match loaded {
                Ok(()) => self.read().await,
                Err(problem) => Err(problem),
            };
            match page {
                Err(problem) if problem.code == Code::DialogOpen => {
                    loaded = background_tab::dismiss_dialog(&self.cx).await
                }
                page => return page.map(Some),
            }
        }
    }

    async fn read(&self) -> Result<Page> {
        let paging = Paging { max_chars: Some(MOST_CHARS), ..Paging::defaults() };
        let content = self.cx.run_here(GetPageContent { paging, ..GetPageContent::defaults() }).await?;
        let PageContent { stretch, url, title, mut gaps, .. } = content.read()?;
        let page = self.cx.tab.read(ReadOptions::default()).await?;
        let mut links = Vec::new();
        for document in &page.documents {
            links.extend(self.cx.tab.ask(document, AllLinks {}).await?);
        }
        if stretch.has_more {
            gaps.push(crate::content::read::gap("content", "Only the first 200,000 characters were kept."));
        }
        let asks_for_password = LoginSigns::of(&page.root.children).has_password_field;
        Ok(Page { url, title, markdown: stretch.content, gaps, links, asks_for_password })
    }
}
