use std::collections::{HashSet, VecDeque};

use tabroost_act::request::tab_at;
use tabroost_base::text::shorten;
use tabroost_features::content::read::gap;
use tabroost_features::site::robots::path_of;
use tabroost_features::site::{fetch, sitemap};
use tabroost_protocol::commands::site_files::{CheckRobotsTxt, CheckSitemap};
use url::Url;

use super::prelude::*;

const MOST_SITEMAPS: usize = 50;
const MOST_SITEMAP_BYTES: usize = 20 << 20;
const SAMPLES: usize = 20;

/// `given` from the page's address, else that itself.
fn address(cx: &TabCx, field: &str, given: Option<&str>) -> Result<Url> {
    let is_web = |url: &Url| url.scheme().starts_with("http");
    let blank = || Problem::new(Code::NotFound, "The tab shows no web page. Call browser_navigate first.");
    let page = cx.page_url().filter(is_web).ok_or_else(blank)?;
    let url = page.join(given.unwrap_or_default()).ok().filter(is_web);
    url.ok_or_else(|| Problem::invalid(field, "must be a path, or an http or https address."))
}

impl Handle for CheckRobotsTxt {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let asked = address(cx, "path", self.path.as_deref())?;
        let (own, _close) = tab_at(cx, &asked).await?;
        let (url, file, robots) = match fetch::robots(&own, &asked).await {
            Ok(loaded) => loaded,
            Err(problem) => {
                let reason =
                    format!("{} Until it can be read, crawlers must take everything as forbidden.", problem.message);
                let url = asked.join("/robots.txt").map(String::from).ok();
                let gaps = [gap("robots", reason)];
                return Ok(Output::json(
                    json!({ "url": url, "found": false, "status": problem.detail("status"), "allowed": false, "gaps": gaps }),
                ));
            }
        };
        let group = robots.group_for(&self.user_agent);
        let paths =
            |allow| group.rules.iter().filter(|rule| rule.allow == allow).map(|it| it.path.as_str()).collect::<Value>();
        let is_page = robots.groups.is_empty() && file.text.trim_start().starts_with('<');
        let cut = file.is_cut.then(|| gap("robots", "Only the first 512 KiB were read."));
        Ok(Output::json(json!({
            "url": url.as_str(),
            "found": file.status < 300 && !is_page,
            "status": file.status,
            "content": if is_page { String::new() } else { file.text.chars().take(10_000).collect() },
            "sitemapUrls": robots.sitemaps,
            "userAgents": robots.groups.iter().flat_map(|group| group.user_agents.clone()).collect::<Value>(),
            "group": group.user_agents.first(),
            "disallowedPaths": paths(false),
            "allowedPaths": paths(true),
            "crawlDelay": group.crawl_delay,
            "path": path_of(&asked),
            "allowed": group.allows(&asked),
            "rule": group.rule_for(path_of(&asked)),
            "gaps": Vec::from_iter(cut),
        })))
    }
}

#[derive(Default)]
struct Survey {
    waiting: VecDeque<Url>,
    known: HashSet<Url>,
    files: Vec<Value>,
    count: usize,
    samples: Vec<String>,
    lastmod: Option<String>,
    gaps: Vec<Value>,
}

impl Survey {
    fn add(&mut self, urls: impl Iterator<Item = Url>) {
        self.waiting.extend(urls.filter(|url| url.scheme().starts_with("http") && self.known.insert(url.clone())));
    }

    /// It is no gap if a mere `guess` is not there.
    async fn read(&mut self, cx: &TabCx, url: &Url, is_guess: bool) {
        let loaded = cx.ports().within(cx.deadline - cx.now() - 1000.0, fetch::text(cx, url, MOST_SITEMAP_BYTES)).await;
        let mut missed =
            |fault: &str| self.gaps.push(gap("sitemap", format!("{} {fault}.", shorten(url.as_str(), 200))));
        let file = match loaded {
            Some(Ok(file)) => file,
            Some(Err(problem)) => return self.gaps.push(gap("sitemap", problem.into_message())),
            None => return missed("did not answer in time"),
        };
        let Some(sitemap) = sitemap::parse(&file.text) else {
            return match file.status {
                ..300 if file.is_cut => missed("is damaged"),
                ..300 | 404 | 410 if is_guess => {}
                ..300 => missed("is not a sitemap"),
                status => missed(&format!("answered HTTP {status}")),
            };
        };
        let fault =
            file.is_cut.then_some("is over 20 MiB or damaged, and was read in part").or(sitemap.fault.as_deref());
        fault.into_iter().for_each(missed);
        self.files.push(json!({ "url": url.as_str(), "isIndex": sitemap.is_index, "entries": sitemap.urls.len() }));
        self.lastmod = self.lastmod.take().or(sitemap.lastmod);
        if sitemap.is_index {
            self.add(sitemap.urls.iter().filter_map(|url| Url::parse(url).ok()));
        } else {
            self.count += sitemap.urls.len();
            self.samples.extend(sitemap.urls.into_iter().take(SAMPLES - self.samples.len()));
        }
    }
}

impl Handle for CheckSitemap {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let first = address(cx, "url", Some(self.url.as_deref().unwrap_or("/sitemap.xml")))?;
        let (own, _close) = tab_at(cx, &first).await?;
        let mut survey = Survey { known: [first.clone()].into(), ..Survey::default() };
        survey.read(&own, &first, self.url.is_none()).await;
        if self.url.is_none() {
            match fetch::robots(&own, &first).await {
                Ok((url, _, robots)) => survey.add(robots.sitemaps.iter().filter_map(|named| url.join(named).ok())),
                Err(problem) => survey.gaps.push(gap("sitemap", problem.into_message())),
            }
        }
        for _ in 1..MOST_SITEMAPS {
            let is_in_time = cx.deadline - cx.now() > 2000.0;
            let Some(url) = is_in_time.then(|| survey.waiting.pop_front()).flatten() else { break };
            survey.read(&own, &url, false).await;
        }
        let Survey { waiting, files, count, samples, lastmod, mut gaps, .. } = survey;
        if !waiting.is_empty() {
            gaps.push(gap("sitemap", format!("{} more sitemaps were not read. Give one as url.", waiting.len())));
        }
        Ok(Output::json(json!({
            "url": files.first().map_or(first.as_str(), |file| file.text("url")),
            "found": !files.is_empty(),
            "urlCount": count,
            "complete": gaps.is_empty(),
            "sampleUrls": samples,
            "lastmod": lastmod,
            "sitemaps": files,
            "gaps": gaps,
        })))
    }
}
