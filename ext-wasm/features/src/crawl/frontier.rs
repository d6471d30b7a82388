//! What a crawl knows: its settings, and each address with what became of it.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::json::drop_nulls;
use tabroost_base::text::iso;
use tabroost_protocol::commands::crawl::Reach;
use tabroost_protocol::policy::Policy;
use url::{Origin, Url};

use super::judge::{Judge, Link};
use super::{VERSION, address, scope};
use crate::content::read::gap;
use crate::site::robots::Group;

const MOST_SKIPPED: usize = 1000;
const MOST_ACTIONS_TOLD: usize = 20;
/// How many steps of a calendar are followed.
const LONGEST_SERIES: u32 = 12;
const IN_DOUBT: &str = "Links that may act were not followed. get_crawled_urls with status skipped lists them.";
const LIKE_ACTION: &str = "It may act: a link like it did.";
pub(crate) const BY_ROBOTS: &str = "robots.txt forbids it.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CrawlState {
    Running,
    Paused,
    Completed,
    Stopped,
}

impl CrawlState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Stopped)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum UrlStatus {
    #[default]
    Queued,
    Completed,
    Failed,
    Skipped,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrawlHeader {
    version: u32,
    pub id: String,
    pub url: String,
    pub state: CrawlState,
    /// Why it paused by itself.
    pub reason: Option<String>,
    pub seq: u64,
    pub started_at: f64,
    pub ended_at: Option<f64>,
    /// The earliest time for its next request.
    pub not_before: f64,
    pub delay_ms: u32,
    /// That of the client that last set it going.
    pub policy: Policy,
    max_pages: usize,
    max_depth: Option<u32>,
    include: Vec<String>,
    exclude: Vec<String>,
    /// What it has left out, as sentences.
    limits_met: BTreeSet<String>,
    /// The shapes of the addresses that turned out to act.
    #[serde(default)]
    acting: BTreeSet<String>,
    /// Whether all that it has read is in files too.
    #[serde(default)]
    pub is_exported: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CrawlUrl {
    version: u32,
    pub url: String,
    pub status: UrlStatus,
    pub depth: u32,
    /// The entry that first linked to it.
    from: Option<usize>,
    series: u32,
    pub tries: u32,
    pub http_status: Option<u32>,
    pub content_type: Option<String>,
    pub title: Option<String>,
    /// Why it failed or was skipped.
    pub reason: Option<String>,
    pub crawled_at: Option<f64>,
}

pub struct Frontier {
    pub head: CrawlHeader,
    pub entries: Vec<CrawlUrl>,
    numbers: HashMap<String, usize>,
    changed: BTreeSet<usize>,
}

impl Frontier {
    pub fn new(head: CrawlHeader, entries: Vec<CrawlUrl>) -> Self {
        let numbers = entries.iter().enumerate().map(|(number, entry)| (entry.url.clone(), number)).collect();
        Self { head, entries, numbers, changed: BTreeSet::new() }
    }

    pub fn begin(id: String, url: &Url, reach: Reach, policy: Policy, now: f64) -> Self {
        let head = CrawlHeader {
            version: VERSION,
            id,
            url: tabroost_privacy::redact::text(url.as_str()).into_owned(),
            state: CrawlState::Running,
            reason: None,
            seq: 0,
            started_at: now,
            ended_at: None,
            not_before: 0.0,
            delay_ms: reach.delay_ms,
            policy,
            max_pages: reach.max_pages,
            max_depth: reach.max_depth,
            include: reach.include.unwrap_or_default(),
            exclude: reach.exclude.unwrap_or_default(),
            limits_met: BTreeSet::new(),
            acting: BTreeSet::new(),
            is_exported: false,
        };
        let mut frontier = Self::new(head, Vec::new());
        frontier.entry_for(url, None);
        frontier
    }

    pub fn origin(&self) -> Origin {
        Url::parse(&self.head.url).map_or_else(|_| Origin::new_opaque(), |url| url.origin())
    }

    pub(crate) fn take_changed(&mut self) -> BTreeSet<usize> {
        std::mem::take(&mut self.changed)
    }

    pub fn edit(&mut self, number: usize) -> &mut CrawlUrl {
        self.changed.insert(number);
        &mut self.entries[number]
    }

    pub fn close(&mut self, number: usize, status: UrlStatus, reason: impl Into<String>) {
        let entry = self.edit(number);
        (entry.status, entry.reason) = (status, Some(reason.into()));
    }

    /// The number of an address's entry. A new one is queued, as a sibling of `beside`.
    pub fn entry_for(&mut self, url: &Url, beside: Option<usize>) -> usize {
        *self.numbers.entry(url.to_string()).or_insert_with(|| {
            let CrawlUrl { depth, from, series, .. } =
                beside.map(|number| self.entries[number].clone()).unwrap_or_default();
            self.changed.insert(self.entries.len());
            self.entries.push(CrawlUrl {
                version: VERSION,
                url: url.to_string(),
                depth,
                from,
                series,
                ..CrawlUrl::default()
            });
            self.entries.len() - 1
        })
    }

    pub fn count(&self, status: UrlStatus) -> usize {
        self.entries.iter().filter(|entry| entry.status == status).count()
    }

    pub fn next(&self) -> Option<usize> {
        self.entries.iter().position(|entry| entry.status == UrlStatus::Queued)
    }

    pub fn set_state(&mut self, state: CrawlState, now: f64) {
        let has_ended = state.has_ended();
        (self.head.state, self.head.reason, self.head.ended_at) = (state, None, has_ended.then_some(now));
        self.head.is_exported &= has_ended;
        while let Some(number) = self.next().filter(|_| has_ended) {
            self.close(number, UrlStatus::Cancelled, "The crawl was stopped.");
        }
    }

    /// Why a redirect or a link is not to be followed, by where it leads.
    pub fn refusal(&self, url: &Url, robots: &Group) -> Option<&'static str> {
        match () {
            () if url.origin() != self.origin() => Some("It is on another origin."),
            () if scope::matches_any(&self.head.exclude, url) => Some("It is excluded."),
            () if !robots.allows(url) => Some(BY_ROBOTS),
            () => None,
        }
    }

    /// Whether a link that led on to `landed` came back to the page that it is on, as one that acts does.
    pub(crate) fn has_come_back(&self, number: usize, landed: &Url) -> bool {
        let entry = &self.entries[number];
        let page = entry.from.and_then(|from| Url::parse(&self.entries[from].url).ok());
        let path = |url: &Url| url.path().trim_end_matches('/').to_owned();
        // Another spelling of the same page comes back too, as /docs/index.html does, or ?page=1.
        let is_alias = |url: Url| {
            let is_index =
                url.path().rsplit('/').next().is_some_and(|name| name.starts_with("index.") || name == "home");
            (is_index || path(&url) == path(landed))
                && url.query().is_none_or(|it| it.ends_with("=1") && !it.contains('&'))
                || path(landed).starts_with(&path(&url)) && url.query().is_none()
        };
        // So does a record that is gone, from a list whose others are pages.
        let is_record = |url: &Url| {
            let is_read =
                |other: &CrawlUrl| Url::parse(&other.url).is_ok_and(|it| address::shape(&it) == address::shape(url));
            address::is_member(url, landed)
                || self.entries.iter().any(|it| it.status == UrlStatus::Completed && is_read(it))
        };
        page.is_some_and(|page| path(&page) == path(landed))
            && !Url::parse(&entry.url).is_ok_and(|url| is_record(&url) || is_alias(url))
    }

    /// The entry's link did something when it was loaded, so none like it is followed.
    pub(crate) fn note_action(&mut self, number: usize, evidence: &str) {
        let shape = |entry: &CrawlUrl| Url::parse(&entry.url).ok().map(|url| address::shape(&url));
        let own = shape(&self.entries[number]);
        self.close(number, UrlStatus::Skipped, format!("It was loaded, and may have acted: {evidence}."));
        let url = tabroost_privacy::redact::text(&self.entries[number].url).into_owned();
        if self.head.acting.len() < MOST_ACTIONS_TOLD {
            self.head
                .limits_met
                .insert(format!("{url} was loaded, and may have acted: {evidence}. Check it on the site."));
        }
        for other in 0..self.entries.len() {
            if self.entries[other].status == UrlStatus::Queued && shape(&self.entries[other]) == own {
                self.close(other, UrlStatus::Skipped, LIKE_ACTION);
            }
        }
        self.head.acting.extend(own);
    }

    /// Takes in the links of a page.
    pub fn discover(&mut self, from: usize, links: &[Link], robots: &Group) {
        let CrawlUrl { depth, series, url, .. } = self.entries[from].clone();
        let (Ok(page), origin) = (Url::parse(&url), self.origin()) else { return };
        let read = links.iter().filter_map(|link| Some((link, scope::canonical(Url::parse(&link.href).ok()?)?)));
        let links: Vec<_> = read.filter(|(_, url)| url.origin() == origin).collect();
        let judge = Judge::new(&page, &links);
        let doubt = |link, url| {
            judge.doubt(link, url).or_else(|| self.head.acting.contains(&address::shape(url)).then_some(LIKE_ACTION))
        };
        let mut links: Vec<_> = links.iter().map(|(link, url)| (*link, url.clone(), doubt(link, url))).collect();
        // Of two links to one address, the one that gives a reason to stay away decides.
        links.sort_by_key(|(link, _, doubt)| doubt.is_none() && !link.download);
        let mut skipped = self.count(UrlStatus::Skipped);
        let mut room = self.head.max_pages.saturating_sub(self.entries.len() - skipped);
        let mut unlisted = BTreeSet::new();
        for (link, url, doubt) in links {
            let is_included = self.head.include.is_empty() || scope::matches_any(&self.head.include, &url);
            if self.numbers.contains_key(url.as_str()) || unlisted.contains(&url) || !is_included {
                continue;
            }
            self.head.limits_met.extend(doubt.map(|_| IN_DOUBT.to_owned()));
            let is_file = link.download || scope::is_file(&url);
            let objection = doubt.or(is_file.then_some(scope::IS_FILE)).or_else(|| self.refusal(&url, robots));
            let series = if scope::continues_series(&page, &url) { series + 1 } else { 0 };
            let limit = match objection {
                Some(_) => (skipped >= MOST_SKIPPED).then_some("Only the first 1,000 skipped links are listed."),
                None if self.head.max_depth.is_some_and(|most| depth >= most) => {
                    Some("There are pages beyond maxDepth.")
                }
                None if series > LONGEST_SERIES => {
                    Some("A series of links that looks endless, such as a calendar, was left after 12 steps.")
                }
                None => (room == 0).then_some("There are pages beyond maxPages."),
            };
            if let Some(limit) = limit {
                self.head.limits_met.insert(limit.to_owned());
                unlisted.insert(url);
                continue;
            }
            let number = self.entry_for(&url, None);
            let entry = self.edit(number);
            (entry.depth, entry.from, entry.series) = (depth + 1, Some(from), series);
            match objection {
                Some(reason) => {
                    self.close(number, UrlStatus::Skipped, reason);
                    skipped += 1;
                }
                None => room -= 1,
            }
        }
    }

    pub fn status(&self) -> Value {
        let CrawlHeader { id, url, state, reason, seq, started_at, ended_at, max_pages, max_depth, .. } = &self.head;
        let all =
            [UrlStatus::Queued, UrlStatus::Completed, UrlStatus::Failed, UrlStatus::Skipped, UrlStatus::Cancelled];
        let [queued, completed, failed, skipped, cancelled] = all.map(|status| self.count(status));
        let start = self.entries.first().filter(|start| start.status != UrlStatus::Completed && completed == 0);
        let unread = start.and_then(|start| Some(format!("The first page was not read. {}", start.reason.as_ref()?)));
        json!({
            "crawlId": id,
            "url": url,
            "state": state,
            "reason": reason,
            "seq": seq,
            "counts": { "queued": queued, "completed": completed, "failed": failed, "skipped": skipped, "cancelled": cancelled },
            "maxPages": max_pages,
            "maxDepth": max_depth,
            "startedAt": iso(*started_at),
            "endedAt": ended_at.map(iso),
            "gaps": self.head.limits_met.iter().cloned().chain(unread).map(|limit| gap("crawl", limit)).collect::<Value>(),
        })
    }

    pub fn describe(&self, entry: &CrawlUrl) -> Value {
        let mut view = json!({
            "url": entry.url,
            "status": entry.status,
            "depth": entry.depth,
            "linkedFrom": entry.from.map(|from| &self.entries[from].url),
            "httpStatus": entry.http_status,
            "contentType": entry.content_type,
            "title": entry.title,
            "reason": entry.reason,
            "crawledAt": entry.crawled_at.map(iso),
        });
        drop_nulls(&mut view);
        view
    }
}
