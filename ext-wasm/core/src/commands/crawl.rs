use tabroost_base::text::{iso, quoted};
use tabroost_chrome::browser::web_url;
use tabroost_features::crawl;
use tabroost_features::crawl::frontier::{CrawlHeader, CrawlState, CrawlUrl, Frontier, UrlStatus};
use tabroost_features::crawl::{Crawl, Crawls, address, enrichment, export, scope};
use tabroost_protocol::commands::capture::CapturePage;
use tabroost_protocol::commands::crawl::{
    DeleteCrawl, EnrichUrl, ExportSite, ExtractSite, GetCrawlStatus, GetCrawledUrls, GetEnrichment, GetFailedUrls,
    GetSiteTree, ListCrawls, PauseCrawl, Reach, RecrawlUrls, ResumeCrawl, StartCrawl, StopCrawl, Stretch, Which,
};
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::commands::reading::GetPageContent;
use url::Url;

use super::prelude::*;

/// A crawl must not become a way to run what its caller may not.
fn check_policy(cx: &Cx) -> Result<()> {
    [Navigate::SPEC.name, GetPageContent::SPEC.name].iter().try_for_each(|command| cx.settings().policy.check(command))
}

fn crawlable(field: &str, url: Url) -> Result<Url> {
    let shown = quoted(url.as_str(), 200);
    match scope::canonical(url) {
        Some(url) if address::may_act(&url) => Err(Problem::invalid(
            field,
            format!("has {shown}, which may log out or change something. Use browser_navigate."),
        )),
        url => {
            url.ok_or_else(|| Problem::invalid(field, "must be an http or https address of at most 2,000 characters."))
        }
    }
}

async fn start(cx: &Cx, crawls: &Rc<Crawls>, url: &str, reach: Reach) -> Result<Output> {
    check_policy(cx)?;
    let url = crawlable("url", web_url("url", url)?)?;
    cx.admit_site(url.as_str()).await?;
    let id = format!("crawl-{:08x}", cx.ports().runtime.random() as u32);
    let frontier = Frontier::begin(id, &url, reach, cx.settings().policy.clone(), cx.now());
    Ok(Output::json(crawl::start(crawls, frontier).await?.status()))
}

async fn find(cx: &Cx, crawls: &Rc<Crawls>, which: &Which) -> Result<Rc<Crawl>> {
    crawl::find(cx, crawls, which.crawl_id.as_deref()).await
}

async fn change(
    cx: &Cx,
    crawls: &Rc<Crawls>,
    which: &Which,
    edit: impl FnOnce(&mut Frontier) -> Result<()>,
) -> Result<Output> {
    let crawl = find(cx, crawls, which).await?;
    crawl.change(crawls, edit).await?;
    Ok(Output::json(crawl.status()))
}

fn check_unfinished(frontier: &Frontier) -> Result<()> {
    let ended = || Problem::new(Code::InvalidParam, "The crawl has ended. Call recrawl_urls or start_crawl.");
    if frontier.head.state.has_ended() { Err(ended()) } else { Ok(()) }
}

fn set_going(cx: &Cx, crawls: &Rc<Crawls>, frontier: &mut Frontier) -> Result<()> {
    check_policy(cx)?;
    crawl::check_alone(crawls, &frontier.head.id, &frontier.origin())?;
    frontier.head.policy = cx.settings().policy.clone();
    frontier.set_state(CrawlState::Running, cx.now());
    Ok(())
}

async fn list(
    cx: &Cx,
    crawls: &Rc<Crawls>,
    which: &Which,
    Stretch { limit, offset }: Stretch,
    fits: impl Fn(&CrawlUrl) -> bool,
) -> Result<Output> {
    let crawl = find(cx, crawls, which).await?;
    let frontier = crawl.frontier.borrow();
    let all: Vec<_> = frontier.entries.iter().filter(|entry| fits(entry)).collect();
    let urls: Value = all.iter().skip(offset).take(limit).map(|entry| frontier.describe(entry)).collect();
    let has_more = offset + limit < all.len();
    Ok(Output::json(
        json!({ "crawlId": crawl.id, "urls": urls, "total": all.len(), "offset": offset, "hasMore": has_more }),
    ))
}

impl HandleWith for StartCrawl {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        start(cx, crawls, &self.url, self.reach).await
    }
}

impl HandleWith for ExtractSite {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let url = match self.url {
            Some(url) => url,
            None => cx.tab_info(cx.current_tab()?).await?.url,
        };
        start(cx, crawls, &url, self.reach).await
    }
}

impl HandleWith for GetCrawlStatus {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let mut status = find(cx, crawls, &self.which).await?.status();
        if let Some(since) = self.since {
            status["changed"] = (status.number("seq") > since).into();
        }
        Ok(Output::json(status))
    }
}

impl HandleWith for GetCrawledUrls {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let fits = |entry: &CrawlUrl| {
            let is_kind =
                |wanted: &String| entry.content_type.as_ref().is_some_and(|it| it.contains(&wanted.to_lowercase()));
            self.status.map_or(entry.status != UrlStatus::Skipped, |wanted| json!(entry.status) == wanted.as_str())
                && self.r#type.as_ref().is_none_or(is_kind)
        };
        list(cx, crawls, &self.which, self.stretch, fits).await
    }
}

impl HandleWith for GetFailedUrls {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        list(cx, crawls, &self.which, self.stretch, |entry| entry.status == UrlStatus::Failed).await
    }
}

impl HandleWith for GetSiteTree {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let crawl = find(cx, crawls, &self.which).await?;
        let frontier = crawl.frontier.borrow();
        let pages = frontier.count(UrlStatus::Completed);
        Ok(Output::json(json!({ "crawlId": crawl.id, "pages": pages, "tree": export::tree(&frontier) })))
    }
}

impl HandleWith for PauseCrawl {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        change(cx, crawls, &self.which, |it| check_unfinished(it).map(|()| it.set_state(CrawlState::Paused, cx.now())))
            .await
    }
}

impl HandleWith for ResumeCrawl {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        change(cx, crawls, &self.which, |frontier| {
            check_unfinished(frontier).and_then(|()| set_going(cx, crawls, frontier))
        })
        .await
    }
}

impl HandleWith for StopCrawl {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let stop = |frontier: &mut Frontier| {
            if !frontier.head.state.has_ended() {
                frontier.set_state(CrawlState::Stopped, cx.now());
            }
            Ok(())
        };
        change(cx, crawls, &self.which, stop).await
    }
}

impl HandleWith for RecrawlUrls {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let queue = |frontier: &mut Frontier| {
            let site = Url::parse(&frontier.head.url).map_err(Problem::internal)?;
            let read = |given: &String| {
                let foreign = || {
                    Problem::invalid("urls", format!("has {}, which is not on the crawl's origin.", quoted(given, 200)))
                };
                crawlable(
                    "urls",
                    site.join(given).ok().filter(|url| url.origin() == site.origin()).ok_or_else(foreign)?,
                )
            };
            let urls = self.urls.iter().map(read).collect::<Result<Vec<_>>>()?;
            if frontier.head.state != CrawlState::Paused {
                set_going(cx, crawls, frontier)?;
            }
            for url in urls {
                let number = frontier.entry_for(&url, None);
                let entry = frontier.edit(number);
                (entry.status, entry.tries, entry.reason) = (UrlStatus::Queued, 0, None);
            }
            Ok(())
        };
        change(cx, crawls, &self.which, queue).await
    }
}

impl HandleWith for ExportSite {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let crawl = find(cx, crawls, &self.which).await?;
        let (is_whole, seq) = (crawl.state().has_ended(), crawl.frontier.borrow().head.seq);
        let written = export::write(cx, &crawl, self.format, self.filename).await?;
        if is_whole && crawl.frontier.borrow().head.seq == seq {
            crawl.note_export(crawls).await?;
        }
        Ok(written)
    }
}

impl HandleWith for ListCrawls {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        let describe = |head: &CrawlHeader| json!({ "crawlId": head.id, "url": head.url, "state": head.state, "startedAt": iso(head.started_at), "exported": head.is_exported });
        let all: Vec<_> = crawl::visible(cx, crawls).await?.iter().rev().map(describe).collect();
        Ok(Output::json(json!({ "count": all.len(), "crawls": all })))
    }
}

impl HandleWith for DeleteCrawl {
    type Cx = Cx;
    type State = Rc<Crawls>;

    async fn run(self, cx: &Cx, crawls: &Self::State) -> Result<Output> {
        crawl::delete(cx, crawls, &self.crawl_id).await?;
        Ok(Output::json(json!({ "deleted": self.crawl_id })))
    }
}

impl Handle for EnrichUrl {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let url = web_url("url", &self.url)?;
        cx.run_here(Navigate::to(url.as_str()).unobserved()).await?;
        cx.ports().runtime.sleep(self.wait_ms.into()).await;
        let capture = cx.run_here(CapturePage::defaults()).await?.raw;
        let kept = enrichment::keep(&*cx.ports().store, url.as_str(), &capture).await?;
        Ok(Output::json(json!({
            "url": kept["url"],
            "title": kept["title"],
            "framework": kept["framework"],
            "networkRequestCount": kept["networkRequests"],
            "consoleLogCount": kept["consoleLogs"],
            "hasDomSnapshot": kept["hasDomSnapshot"],
            "enrichmentSent": false,
            "capturedAt": kept["capturedAt"],
        })))
    }
}

impl Handle for GetEnrichment {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let Some(url) = self.url else {
            let mut entries = enrichment::all(&*cx.ports().store).await?;
            entries.retain(|entry| cx.may_see(entry.text("url")));
            return Ok(Output::json(json!({ "count": entries.len(), "entries": entries })));
        };
        let url = web_url("url", &url)?;
        cx.check_may_see(url.as_str())?;
        let found = enrichment::find(&*cx.ports().store, url.as_str()).await?;
        found
            .map(Output::json)
            .ok_or_else(|| Problem::new(Code::NotFound, "Nothing is stored for it. Call enrich_url."))
    }
}
