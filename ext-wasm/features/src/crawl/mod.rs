//! Crawls a site in a hidden tab, with the person's logins. Each page is stored before the next is loaded.

pub mod address;
pub mod enrichment;
pub mod export;
pub mod frontier;
pub mod judge;
mod login;
mod runner;
pub mod scope;
mod visit;
mod words;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use frontier::{CrawlHeader, CrawlState, Frontier};
pub use runner::{restore, retry_after, run};
use serde_json::Value;
use tabroost_base::store::Write;
use tabroost_base::sync::{Queue, Signal};
use tabroost_call::context::{Caller, Env};
use tabroost_protocol::{Code, Problem, Result};

pub const VERSION: u32 = 1;
/// Every key of the crawler's starts so.
pub const KEYS: &str = "crawl/";
const HEADS: &str = "crawl/head/";
const MOST_UNFINISHED: usize = 5;
/// Those that are in files too make room for newer ones. No other does.
const MOST_EXPORTED: usize = 5;
const MOST_KEPT: usize = 200;

pub struct Crawls {
    pub env: Rc<Env>,
    /// The unfinished ones, and any that is in use or was the last to be.
    loaded: RefCell<Vec<Rc<Crawl>>>,
    loading: Queue,
}

impl Crawls {
    pub fn new(env: Rc<Env>) -> Rc<Self> {
        let (loaded, loading) = Default::default();
        Rc::new(Self { env, loaded, loading })
    }
}

pub struct Crawl {
    pub id: String,
    pub frontier: RefCell<Frontier>,
    has_runner: Cell<bool>,
    /// Notified when a command has changed the crawl.
    changed: Signal,
}

fn folder(id: &str) -> String {
    format!("{KEYS}data/{id}/")
}

impl Crawl {
    fn new(frontier: Frontier) -> Rc<Self> {
        let (id, has_runner, changed) = (frontier.head.id.clone(), Cell::default(), Signal::default());
        Rc::new(Self { id, frontier: RefCell::new(frontier), has_runner, changed })
    }

    pub fn state(&self) -> CrawlState {
        self.frontier.borrow().head.state
    }

    pub fn status(&self) -> Value {
        self.frontier.borrow().status()
    }

    fn text_key(&self, number: usize) -> String {
        format!("{}text/{number:06}", folder(&self.id))
    }

    /// Stores what has changed, together with `writes`.
    async fn save(&self, crawls: &Crawls, mut writes: Vec<Write>) -> Result<()> {
        {
            let mut frontier = self.frontier.borrow_mut();
            frontier.head.seq += 1;
            for number in frontier.take_changed() {
                let mut entry = frontier.entries[number].clone();
                // An address is needed whole only until it has been visited.
                if entry.status != frontier::UrlStatus::Queued {
                    tabroost_privacy::redact::in_place(&mut entry.url);
                }
                writes.push(Write::put(format!("{}url/{number:06}", folder(&self.id)), &entry));
            }
            writes.push(Write::put(format!("{HEADS}{}", self.id), &frontier.head));
        }
        Ok(crawls.env.ports.store.write(writes).await?)
    }

    /// It is no change that `seq` should count.
    pub async fn note_export(&self, crawls: &Crawls) -> Result<()> {
        self.frontier.borrow_mut().head.is_exported = true;
        let write = Write::put(format!("{HEADS}{}", self.id), &self.frontier.borrow().head);
        Ok(crawls.env.ports.store.write(vec![write]).await?)
    }

    /// Makes a change, stores it, and runs the crawl if it is to run.
    pub async fn change(
        self: &Rc<Self>,
        crawls: &Rc<Crawls>,
        edit: impl FnOnce(&mut Frontier) -> Result<()>,
    ) -> Result<()> {
        edit(&mut self.frontier.borrow_mut())?;
        self.changed.notify();
        let saved = self.save(crawls, Vec::new()).await;
        run(crawls, self);
        saved
    }
}

/// The oldest first.
async fn heads(crawls: &Crawls) -> Result<Vec<CrawlHeader>> {
    let mut heads = crawls.env.ports.store.load_all::<CrawlHeader>(HEADS, VERSION).await?;
    heads.sort_by(|a, b| a.started_at.total_cmp(&b.started_at));
    Ok(heads)
}

async fn load(crawls: &Crawls, head: CrawlHeader) -> Result<Rc<Crawl>> {
    let _alone = crawls.loading.turn().await;
    if let Some(known) = crawls.loaded.borrow().iter().find(|crawl| crawl.id == head.id) {
        return Ok(known.clone());
    }
    let stored = crawls.env.ports.store.list(&format!("{}url/", folder(&head.id))).await?;
    let entries = stored.iter().map(|(key, text)| tabroost_base::store::decode(key, text, VERSION));
    let crawl = Crawl::new(Frontier::new(head, entries.collect::<Result<_>>()?));
    let mut loaded = crawls.loaded.borrow_mut();
    loaded.retain(|other| !other.state().has_ended() || Rc::strong_count(other) > 1);
    loaded.push(crawl.clone());
    Ok(crawl)
}

pub async fn unfinished(crawls: &Crawls) -> Result<Vec<Rc<Crawl>>> {
    let mut all = Vec::new();
    for head in heads(crawls).await?.into_iter().filter(|head| !head.state.has_ended()) {
        // One damaged crawl must not hide the others.
        all.extend(load(crawls, head).await);
    }
    Ok(all)
}

/// Those that the caller's site rules let it see.
pub async fn visible(caller: &Caller, crawls: &Rc<Crawls>) -> Result<Vec<CrawlHeader>> {
    Ok(heads(crawls).await?.into_iter().filter(|head| caller.may_see(&head.url)).collect())
}

/// Without an id, the latest.
pub async fn find(caller: &Caller, crawls: &Rc<Crawls>, id: Option<&str>) -> Result<Rc<Crawl>> {
    load(crawls, find_head(caller, crawls, id).await?).await
}

async fn find_head(caller: &Caller, crawls: &Rc<Crawls>, id: Option<&str>) -> Result<CrawlHeader> {
    let all = visible(caller, crawls).await?;
    let missing = || match all.is_empty() {
        true => "There is no crawl. Call start_crawl.",
        false => "There is no such crawl. list_crawls shows those that are stored.",
    };
    let found = all.iter().rfind(|head| id.is_none_or(|id| id == head.id));
    found.cloned().ok_or_else(|| Problem::new(Code::NotFound, missing()))
}

/// Two crawls at once would not be gentle to a site. `id` is the one that wants to run.
pub fn check_alone(crawls: &Crawls, id: &str, origin: &url::Origin) -> Result<()> {
    let is_rival = |crawl: &&Rc<Crawl>| {
        crawl.id != id && crawl.state() == CrawlState::Running && crawl.frontier.borrow().origin() == *origin
    };
    let busy = |rival: &Rc<Crawl>| format!("The crawl {} is running on this site. Wait, or call stop_crawl.", rival.id);
    let loaded = crawls.loaded.borrow();
    loaded.iter().find(is_rival).map_or(Ok(()), |rival| Err(Problem::new(Code::LimitExceeded, busy(rival))))
}

pub async fn start(crawls: &Rc<Crawls>, frontier: Frontier) -> Result<Rc<Crawl>> {
    let (kept, unfinished) = (heads(crawls).await?, unfinished(crawls).await?);
    check_alone(crawls, "", &frontier.origin())?;
    let exported: Vec<_> = kept.iter().filter(|head| head.is_exported && head.state.has_ended()).collect();
    let evicted = &exported[..exported.len().saturating_sub(MOST_EXPORTED)];
    let full = match () {
        () if unfinished.len() >= MOST_UNFINISHED => {
            format!("{MOST_UNFINISHED} crawls are unfinished. Call stop_crawl for one.")
        }
        () if kept.len() - evicted.len() >= MOST_KEPT => {
            format!("{MOST_KEPT} crawls are stored. Call delete_crawl for one.")
        }
        () => String::new(),
    };
    if !full.is_empty() {
        return Err(Problem::new(Code::LimitExceeded, full));
    }
    let crawl = Crawl::new(frontier);
    crawls.loaded.borrow_mut().push(crawl.clone());
    crawl.change(crawls, |_| Ok(())).await?;
    for old in evicted {
        erase(crawls, &old.id).await?;
    }
    Ok(crawl)
}

pub async fn delete(caller: &Caller, crawls: &Rc<Crawls>, id: &str) -> Result<()> {
    let head = find_head(caller, crawls, Some(id)).await?;
    let is_busy = crawls.loaded.borrow().iter().any(|crawl| crawl.id == id && crawl.has_runner.get());
    if head.state == CrawlState::Running || is_busy {
        return Err(Problem::new(Code::InvalidParam, "The crawl is running. Call stop_crawl first."));
    }
    erase(crawls, id).await
}

async fn erase(crawls: &Crawls, id: &str) -> Result<()> {
    let mut writes = crawls.env.ports.store.deletions(&folder(id)).await?;
    writes.push(Write::Delete(format!("{HEADS}{id}")));
    crawls.env.ports.store.write(writes).await?;
    crawls.loaded.borrow_mut().retain(|crawl| crawl.id != id);
    Ok(())
}
