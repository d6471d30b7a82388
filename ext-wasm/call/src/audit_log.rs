//! The audit trail: who ran which command, where, when and with what outcome. It holds no arguments and no page data.
//!
//! The entry of a call that can act on a site is on disk before the call starts. Others, and outcomes, are stored a
//! moment later.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::store::{Store, Write};
use tabroost_base::sync::Boxed;
use tabroost_base::text::iso;
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::person::ReadAudit;
use tabroost_protocol::{Code, Effect, Problem, Result, Scope, Spec, catalog};

pub const KEYS: &str = "audit/";
const VERSION: u32 = 1;
/// Each write stores its whole page again.
const PAGE_ENTRIES: usize = 25;
/// About 12,000 entries.
const MOST_BYTES: usize = 2 << 20;
/// Ends the key of a page that has only its writes left.
const THINNED: &str = "-writes";
const DELAY_MS: f64 = 500.0;
const RETRY_MS: f64 = 10_000.0;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AuditEntry {
    at: String,
    client: String,
    command: String,
    origin: Option<String>,
    /// `ok`, an error's code, or `unfinished`.
    outcome: String,
    duration_ms: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Page {
    version: u32,
    #[serde(skip)]
    key: String,
    #[serde(skip)]
    edits: u32,
    entries: Vec<AuditEntry>,
}

type Shared = Rc<RefCell<Page>>;

/// Ends once an entry is on disk.
pub type Stored = futures::future::Shared<Boxed<'static, ()>>;

pub struct AuditLog {
    ports: Ports,
    latest: RefCell<Option<Shared>>,
    unsaved: RefCell<Vec<Shared>>,
    pages: Cell<u32>,
    has_grown: Cell<bool>,
    /// Whether a save is planned.
    is_waiting: Cell<bool>,
}

/// The entry of a running call. Dropping it unended notes that the call was cancelled.
pub struct OpenEntry<'a> {
    log: &'a Rc<AuditLog>,
    page: Shared,
    index: usize,
    began: f64,
    shown_origin: Box<dyn Fn() -> Option<String> + 'a>,
    outcome: String,
}

impl OpenEntry<'_> {
    /// Puts the entry on disk, if its command can act on a site. One that only calls others leaves that to them. A
    /// store that fails does not stop the command, as [`AuditLog::read`] tells of it.
    pub fn store_first(&self, spec: &Spec) -> Stored {
        let acts = spec.scope != Scope::Browser && matches!(spec.effect, Effect::Write | Effect::Input);
        let log = self.log.clone();
        let stored = async move {
            if acts {
                drop(log.write().await);
            }
        };
        let stored = stored.boxed_local().shared();
        if acts {
            self.log.ports.spawn(stored.clone());
        }
        stored
    }

    pub fn end(mut self, failure: Option<&Problem>) {
        self.outcome = failure.map_or("ok".to_owned(), |problem| problem.code.to_string());
        if let Some(refused) = failure.and_then(|problem| origin_of(problem.detail("origin")?.as_str()?)) {
            self.page.borrow_mut().entries[self.index].origin = Some(refused);
        }
    }
}

impl Drop for OpenEntry<'_> {
    fn drop(&mut self) {
        let mut page = self.page.borrow_mut();
        let entry = &mut page.entries[self.index];
        entry.origin = entry.origin.take().or_else(|| (self.shown_origin)());
        (entry.outcome, entry.duration_ms) =
            (std::mem::take(&mut self.outcome), (self.log.ports.now() - self.began) as u64);
        drop(page);
        self.log.save_soon(&self.page);
    }
}

impl AuditLog {
    pub fn new(ports: Ports) -> Self {
        let (latest, unsaved, pages, has_grown, is_waiting) = Default::default();
        Self { ports, latest, unsaved, pages, has_grown, is_waiting }
    }

    /// `url` is the one that the call names, if any. Otherwise its site is what `shown_origin` gives, now or at its end.
    pub fn begin<'a>(
        self: &'a Rc<Self>,
        client: String,
        command: &str,
        url: &str,
        shown_origin: Box<dyn Fn() -> Option<String> + 'a>,
    ) -> OpenEntry<'a> {
        let (mut latest, began) = (self.latest.borrow_mut(), self.ports.now());
        latest.take_if(|page| page.borrow().entries.len() >= PAGE_ENTRIES);
        let page = latest.get_or_insert_with(|| {
            self.has_grown.set(true);
            let key = format!("{KEYS}{:014}-{:06}", began as u64, self.pages.replace(self.pages.get() + 1));
            Rc::new(RefCell::new(Page { version: VERSION, key, edits: 0, entries: Vec::new() }))
        });
        let index = page.borrow().entries.len();
        page.borrow_mut().entries.push(AuditEntry {
            at: iso(began),
            client,
            command: command.to_owned(),
            origin: origin_of(url).or_else(&shown_origin),
            outcome: "unfinished".to_owned(),
            duration_ms: 0,
        });
        self.save_soon(page);
        OpenEntry { log: self, page: page.clone(), index, began, shown_origin, outcome: Code::Cancelled.to_string() }
    }

    pub async fn read(&self, args: Value) -> Result<Value> {
        let ReadAudit { limit, matching } = Args::new(args, "")?.finish()?;
        // A full store can still be read, and what it did not take is in memory.
        let failure = self.save().await.err();
        let (wanted, mut entries) = (matching.unwrap_or_default(), Vec::new());
        let mut unsaved: Vec<_> = self.unsaved.borrow().iter().map(|page| page.borrow().clone()).collect();
        let mut keys: Vec<_> = self.ports.store.sizes(KEYS).await?.into_iter().map(|(key, _)| key).collect();
        keys.extend(unsaved.iter().map(|page| page.key.clone()));
        keys.sort_by(|a, b| b.cmp(a));
        keys.dedup();
        for key in &keys {
            let page = match unsaved.iter().position(|page| page.key == *key) {
                Some(at) => Some(unsaved.swap_remove(at)),
                None => self.ports.store.load::<Page>(key, VERSION).await.ok().flatten(),
            };
            entries.extend(page.into_iter().flat_map(|page| page.entries).rev().filter(|entry| {
                let origin = entry.origin.as_deref().unwrap_or_default();
                [&*entry.client, &entry.command, origin, &entry.outcome].iter().any(|field| field.contains(&wanted))
            }));
            if entries.len() >= limit {
                break;
            }
        }
        entries.truncate(limit);
        let warning = failure
            .map(|problem| format!("The latest entries are not on disk yet, and may be lost. {}", problem.message));
        Ok(json!({ "entries": entries, "warning": warning }))
    }

    fn save_soon(self: &Rc<Self>, page: &Shared) {
        self.note_unsaved(page);
        if self.is_waiting.replace(true) {
            return;
        }
        let log = self.clone();
        self.ports.spawn(async move {
            let mut pause = DELAY_MS;
            while !log.unsaved.borrow().is_empty() {
                log.ports.runtime.sleep(pause).await;
                pause = if log.save().await.is_ok() { DELAY_MS } else { RETRY_MS };
            }
            log.is_waiting.set(false);
        });
    }

    async fn save(&self) -> Result<()> {
        let store = &self.ports.store;
        self.write().await?;
        if self.has_grown.take() { make_room(&**store).await } else { Ok(()) }
    }

    fn note_unsaved(&self, page: &Shared) {
        page.borrow_mut().edits += 1;
        let mut unsaved = self.unsaved.borrow_mut();
        if !unsaved.iter().any(|other| Rc::ptr_eq(other, page)) {
            unsaved.push(page.clone());
        }
    }

    /// Pages stay unsaved unless the write is seen to succeed.
    async fn write(&self) -> Result<()> {
        let pages: Vec<_> = self.unsaved.borrow().iter().map(|page| (page.clone(), page.borrow().edits)).collect();
        if !pages.is_empty() {
            let writes = pages.iter().map(|(page, _)| Write::put(&page.borrow().key, &*page.borrow()));
            let written = self.ports.store.write(writes.collect());
            written.await?;
            let is_saved =
                |page: &Shared| pages.iter().any(|(it, at)| Rc::ptr_eq(it, page) && *at == page.borrow().edits);
            self.unsaved.borrow_mut().retain(|page| !is_saved(page));
        }
        Ok(())
    }
}

/// Older pages keep only their writes, within a budget of their own, so that a crawl's reads cannot push those out.
pub async fn make_room(store: &(dyn Store + 'static)) -> Result<()> {
    let (mut totals, mut writes) = ([0, 0], Vec::new());
    for (key, bytes) in store.sizes(KEYS).await?.into_iter().rev() {
        let is_thinned = key.ends_with(THINNED);
        totals[usize::from(is_thinned)] += bytes;
        if totals[usize::from(is_thinned)] <= MOST_BYTES {
            continue;
        }
        if !is_thinned && let Ok(Some(mut page)) = store.load::<Page>(&key, VERSION).await {
            page.entries.retain(|entry| catalog::find(&entry.command).is_ok_and(Spec::writes));
            writes.extend((!page.entries.is_empty()).then(|| Write::put(format!("{key}{THINNED}"), &page)));
        }
        writes.push(Write::Delete(key));
    }
    if writes.is_empty() { Ok(()) } else { Ok(store.write(writes).await?) }
}
