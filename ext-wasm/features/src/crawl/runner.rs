//! Works through a crawl's queue, one page at a time.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::json;
use tabroost_base::store::Write;
use tabroost_call::context::Caller;
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use super::frontier::{BY_ROBOTS, CrawlState, UrlStatus};
use super::visit::{PAGE_MS, Page, TopResponse, Visitor};
use super::{Crawl, Crawls, VERSION, scope};
use crate::content::read::gap;
use crate::site::fetch;
use crate::site::robots::Group;

const AGENT: &str = "tabroost";
const MOST_TRIES: u32 = 3;
/// A new tab lets go of all that the old one has gathered.
const PAGES_PER_TAB: usize = 50;
/// A crawl that is asked to wait longer pauses.
const LONGEST_WAIT_MS: f64 = 3_600_000.0;

/// Goes on with what an earlier worker, or the person's Stop, left running.
pub fn restore(crawls: &Rc<Crawls>) {
    let crawls = crawls.clone();
    crawls.clone().env.ports.spawn(async move {
        super::unfinished(&crawls).await.unwrap_or_default().iter().for_each(|crawl| run(&crawls, crawl));
    });
}

/// Does nothing unless the crawl is to run and does not yet.
pub fn run(crawls: &Rc<Crawls>, crawl: &Rc<Crawl>) {
    let is_due = |crawls: &Crawls, crawl: &Crawl| {
        crawl.state() == CrawlState::Running && crawls.env.tabs.check_not_stopped().is_ok()
    };
    if !is_due(crawls, crawl) || crawl.has_runner.replace(true) {
        return;
    }
    let (crawls, crawl, keep_alive) = (crawls.clone(), crawl.clone(), crawls.env.keep_alive());
    crawls.clone().env.ports.spawn(async move {
        let halted = || (crawl.state() != CrawlState::Running).then_some(());
        let outcome = crawl.changed.unless(halted, work(&crawls, &crawl)).await;
        if let Ok(outcome) = outcome
            && is_due(&crawls, &crawl)
        {
            let mut frontier = crawl.frontier.borrow_mut();
            frontier.set_state(
                if outcome.is_ok() { CrawlState::Completed } else { CrawlState::Paused },
                crawls.env.ports.now(),
            );
            frontier.head.reason =
                outcome.err().map(|problem| format!("{} Call resume_crawl to go on.", problem.message));
        }
        drop(crawl.save(&crawls, Vec::new()).await);
        crawl.has_runner.set(false);
        run(&crawls, &crawl);
        drop(keep_alive);
    });
}

async fn in_time<T>(crawls: &Crawls, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || Problem::new(Code::Timeout, "The page did not load in time.");
    crawls.env.ports.within(f64::from(PAGE_MS), work).await.unwrap_or_else(|| Err(late()))
}

async fn wait_for_turn(crawls: &Crawls, crawl: &Crawl) -> Result<()> {
    let wait = crawl.frontier.borrow().head.not_before - crawls.env.ports.now();
    if wait > LONGEST_WAIT_MS {
        let until = tabroost_base::text::iso(crawls.env.ports.now() + wait);
        return Err(Problem::new(Code::LimitExceeded, format!("The site asks not to be crawled before {until}.")));
    }
    if wait > 0.0 {
        crawls.env.ports.runtime.sleep(wait).await;
    }
    crawls.env.tabs.check_not_stopped()
}

async fn work(crawls: &Rc<Crawls>, crawl: &Rc<Crawl>) -> Result<()> {
    let head = crawl.frontier.borrow().head.clone();
    let caller = Caller::background_under(crawls.env.clone(), head.policy);
    let site = Url::parse(&head.url).map_err(Problem::internal)?;
    wait_for_turn(crawls, crawl).await?;
    let mut visitor = in_time(crawls, Visitor::open(&caller, &site)).await?;
    let unread = |problem: Problem| {
        Problem::new(problem.code, format!("{} Nothing may be crawled without it.", problem.message))
    };
    let robots = Rc::new(fetch::robots(&visitor.cx, &site).await.map_err(unread)?.2.group_for(AGENT));
    let delay = f64::from(head.delay_ms).max(robots.crawl_delay.unwrap_or_default() * 1000.0);
    loop {
        let Some(number) = crawl.frontier.borrow().next() else { return Ok(()) };
        let url = Url::parse(&crawl.frontier.borrow().entries[number].url).map_err(Problem::internal)?;
        if !robots.allows(&url) {
            crawl.frontier.borrow_mut().close(number, UrlStatus::Skipped, BY_ROBOTS);
            continue;
        }
        wait_for_turn(crawls, crawl).await?;
        if visitor.pages >= PAGES_PER_TAB {
            visitor = in_time(crawls, Visitor::open(&caller, &site)).await?;
        }
        let (answer, (its, rules, asked)) =
            (Rc::<RefCell<TopResponse>>::default(), (crawl.clone(), robots.clone(), url.clone()));
        let refusal = move |to: &Url| its.frontier.borrow().refusal(to, &rules).filter(|_| *to != asked);
        let loaded = in_time(crawls, visitor.load(url.as_str(), &answer, refusal)).await;
        crawls.env.tabs.check_not_stopped()?;
        match &loaded {
            Err(problem) if problem.code == Code::PolicyDenied && problem.detail("origin").is_none() => {
                return Err(problem.clone());
            }
            Err(_) => visitor.pages = PAGES_PER_TAB,
            Ok(_) => {}
        }
        let now = crawls.env.ports.now();
        crawl.frontier.borrow_mut().head.not_before = now + delay;
        let writes = note(crawl, number, answer.take(), loaded, &robots, now);
        crawl.save(crawls, Vec::from_iter(writes)).await?;
    }
}

/// Milliseconds, from seconds or an HTTP date.
pub fn retry_after(header: &str, now: f64) -> Option<f64> {
    let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header.trim()).ok();
    let seconds = header.trim().parse::<u32>().ok().map(|seconds| f64::from(seconds) * 1000.0);
    seconds.or_else(|| Some(date()?.as_millisecond() as f64 - now))
}

/// Records what came of a visit, and gives the write that stores the page's text.
fn note(
    crawl: &Crawl,
    number: usize,
    answer: TopResponse,
    mut loaded: Result<Option<Page>>,
    robots: &Group,
    now: f64,
) -> Option<Write> {
    let mut frontier = crawl.frontier.borrow_mut();
    let entry = frontier.edit(number);
    (entry.http_status, entry.content_type, entry.crawled_at) = (answer.status, answer.content_type, Some(now));
    entry.tries += 1;
    let entry = entry.clone();
    let landed = loaded.as_ref().ok().and_then(|page| scope::canonical(Url::parse(&page.as_ref()?.url).ok()?));
    let moved = landed.filter(|url| url.as_str() != entry.url);
    // A page that only drops a cookie of its own, such as a message that it has shown, stays where it is.
    let has_left = answer.is_redirected || moved.is_some();
    if number > 0 && answer.cleared_cookies && has_left {
        frontier.note_action(number, "it cleared cookies, which were put back");
        return None;
    }
    if moved.as_ref().is_some_and(|url| frontier.has_come_back(number, url)) {
        frontier.note_action(number, "it led back to the page that it is on");
        return None;
    }
    if let (Ok(Some(page)), 1..) = (&mut loaded, answer.held_back) {
        page.gaps
            .push(gap("content", "The page tried to write to the site. That was not sent, so it may lack something."));
    }
    let (status, reason, may_pass) = match (loaded, answer.refusal, answer.status) {
        (Ok(Some(page)), ..) => match moved {
            Some(url) if page.asks_for_password => {
                (UrlStatus::Failed, format!("It leads to a login page, {url}. Log in, then call recrawl_urls."), false)
            }
            moved => {
                let own = moved.as_ref().map_or(number, |url| frontier.entry_for(url, Some(number)));
                moved.inspect(|url| {
                    frontier.close(number, UrlStatus::Skipped, redact::text(&format!("It leads to {url}.")))
                });
                let kept = frontier.edit(own);
                (kept.http_status, kept.content_type, kept.crawled_at) =
                    (entry.http_status, entry.content_type, Some(now));
                (kept.status, kept.reason, kept.title) =
                    (UrlStatus::Completed, None, Some(redact::text(&page.title).into_owned()));
                frontier.discover(own, &page.links, robots);
                let text = json!({ "version": VERSION, "content": redact::text(&page.markdown), "gaps": page.gaps });
                return Some(Write::put(crawl.text_key(own), &text));
            }
        },
        (Ok(None), Some(refusal), _) => (UrlStatus::Skipped, refusal, false),
        (Ok(None), None, status) => {
            let may_pass = matches!(status, Some(429 | 502..=504));
            (UrlStatus::Failed, format!("The server answered HTTP {}.", status.unwrap_or_default()), may_pass)
        }
        (Err(problem), ..) if problem.code == Code::OptOut => {
            (UrlStatus::Skipped, "It asks agents to stay out.".to_owned(), false)
        }
        (Err(problem), ..) => {
            (UrlStatus::Failed, problem.message.clone(), problem.code != Code::Timeout && entry.tries < 2)
        }
    };
    if may_pass {
        let asked = answer.retry_after.and_then(|header| retry_after(&header, now));
        let until = now + asked.unwrap_or(f64::from(entry.tries) * 1000.0);
        frontier.head.not_before = frontier.head.not_before.max(until);
    }
    if !may_pass || entry.tries >= MOST_TRIES {
        frontier.close(number, status, redact::text(&reason));
    }
    None
}
