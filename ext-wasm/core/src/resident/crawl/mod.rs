//! Crawls a site in a hidden tab, with the person's logins. Each page is stored before the next is loaded.

pub mod enrichment;
pub mod export;
pub mod frontier;
mod runner;
pub mod scope;
mod visit;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::Value;
use tabroost_protocol::compact::Order;
use tabroost_protocol::{Code, Problem, Result};

use crate::app::App;
use crate::store::Write;
use crate::sync::{Queue, Signal};
use frontier::{Frontier, Head, State};
pub use runner::{restore, retry_after, run};

pub const VERSION: u32 = 1;
/// Every key of the crawler's starts so.
pub const KEYS: &str = "crawl/";
const HEADS: &str = "crawl/head/";
const MOST_KEPT: usize = 5;

#[derive(Default)]
pub struct Crawls {
    /// The oldest first. `None` until the store has been read.
    all: RefCell<Option<Vec<Rc<Crawl>>>>,
    loading: Queue,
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

    pub fn state(&self) -> State {
        self.frontier.borrow().head.state
    }

    pub fn status(&self) -> Value {
        self.frontier.borrow().status()
    }

    fn text_key(&self, number: usize) -> String {
        format!("{}text/{number:06}", folder(&self.id))
    }

    /// Stores what has changed, together with `writes`.
    async fn save(&self, app: &App, mut writes: Vec<Write>) -> Result<()> {
        {
            let mut frontier = self.frontier.borrow_mut();
            frontier.head.seq += 1;
            for number in frontier.take_changed() {
                let mut entry = frontier.entries[number].clone();
                // An address is needed whole only until it has been visited.
                if entry.status != frontier::Status::Queued {
                    crate::trust::redact::in_place(&mut entry.url);
                }
                writes.push(Write::put(format!("{}url/{number:06}", folder(&self.id)), &entry));
            }
            writes.push(Write::put(format!("{HEADS}{}", self.id), &frontier.head));
        }
        Ok(app.ports.store.write(writes).await?)
    }

    /// Makes a change, stores it, and runs the crawl if it is to run.
    pub async fn change(self: &Rc<Self>, app: &Rc<App>, edit: impl FnOnce(&mut Frontier) -> Result<()>) -> Result<()> {
        edit(&mut self.frontier.borrow_mut())?;
        self.changed.notify();
        let saved = self.save(app, Vec::new()).await;
        run(app, self);
        saved
    }
}

pub async fn all(app: &App) -> Result<Vec<Rc<Crawl>>> {
    let (crawls, store) = (&app.crawls, &app.ports.store);
    let _alone = crawls.loading.turn().await;
    if crawls.all.borrow().is_none() {
        let (mut heads, mut all) = (store.load_all::<Head>(HEADS, VERSION).await?, Vec::new());
        heads.order_by(|a, b| a.started_at.total_cmp(&b.started_at));
        for head in heads {
            let stored = store.list(&format!("{}url/", folder(&head.id))).await?;
            let entries = stored.iter().map(|(key, text)| crate::store::decode(key, text, VERSION));
            // One damaged crawl must not hide the others.
            all.extend(entries.collect::<Result<_>>().map(|entries| Crawl::new(Frontier::new(head, entries))));
        }
        crawls.all.replace(Some(all));
    }
    Ok(crawls.all.borrow().clone().unwrap_or_default())
}

/// Without an id, the latest.
pub async fn find(app: &App, id: Option<&str>) -> Result<Rc<Crawl>> {
    let all = all(app).await?;
    let ids: Vec<_> = all.iter().map(|crawl| crawl.id.as_str()).collect();
    let missing = || match ids.is_empty() {
        true => "There is no crawl. Call start_crawl.".to_owned(),
        false => format!("There is no such crawl. Stored: {}.", ids.join(", ")),
    };
    let found = all.iter().rfind(|crawl| id.is_none_or(|id| id == crawl.id));
    found.cloned().ok_or_else(|| Problem::new(Code::NotFound, missing()))
}

/// Two crawls at once would not be gentle to a site. `id` is the one that wants to run.
pub fn check_alone(app: &App, id: &str, origin: &url::Origin) -> Result<()> {
    let is_rival = |crawl: &&Rc<Crawl>| {
        crawl.id != id && crawl.state() == State::Running && crawl.frontier.borrow().origin() == *origin
    };
    let busy = |rival: &Rc<Crawl>| format!("The crawl {} is running on this site. Wait, or call stop_crawl.", rival.id);
    app.crawls
        .all
        .borrow()
        .iter()
        .flatten()
        .find(is_rival)
        .map_or(Ok(()), |rival| Err(Problem::new(Code::LimitExceeded, busy(rival))))
}

/// The oldest crawl that has ended makes room for it.
pub async fn start(app: &Rc<App>, frontier: Frontier) -> Result<Rc<Crawl>> {
    let kept = all(app).await?;
    check_alone(app, "", &frontier.origin())?;
    let has_ended = |crawl: &&Rc<Crawl>| crawl.state().has_ended();
    let full =
        || Problem::new(Code::LimitExceeded, format!("{MOST_KEPT} crawls are unfinished. Call stop_crawl for one."));
    let evicted = if kept.len() < MOST_KEPT { None } else { Some(kept.iter().find(has_ended).ok_or_else(full)?) };
    let crawl = Crawl::new(frontier);
    if let Some(all) = app.crawls.all.borrow_mut().as_mut() {
        all.retain(|other| evicted.is_none_or(|old| old.id != other.id));
        all.push(crawl.clone());
    }
    crawl.change(app, |_| Ok(())).await?;
    if let Some(old) = evicted {
        let mut writes = app.ports.store.deletions(&folder(&old.id)).await?;
        writes.push(Write::Delete(format!("{HEADS}{}", old.id)));
        app.ports.store.write(writes).await?;
    }
    Ok(crawl)
}
