//! The audit trail: who ran which command, where, when and with what outcome. It holds no arguments and no page data.
//!
//! The entry of a call that can act on a site is on disk before the call starts. Others, and outcomes, are stored a
//! moment later.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::person::ReadAudit;
use tabroost_protocol::{Code, Effect, Problem, Result, Scope, Spec, catalog};

use super::fence::origin_of;
use crate::app::App;
use crate::cdp::{Fields, TabId};
use crate::context::Caller;
use crate::store::{Store, Write};
use crate::text::{iso, shorten};

pub const KEYS: &str = "audit/";
const VERSION: u32 = 1;
const PAGE_ENTRIES: usize = 100;
/// About 12,000 entries.
const MOST_BYTES: usize = 2 << 20;
/// Ends the key of a page that has only its writes left.
const THINNED: &str = "-writes";
const DELAY_MS: f64 = 500.0;
const RETRY_MS: f64 = 10_000.0;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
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
    entries: Vec<Entry>,
}

type Shared = Rc<RefCell<Page>>;

#[derive(Default)]
pub struct Trail {
    latest: RefCell<Option<Shared>>,
    unsaved: RefCell<Vec<Shared>>,
    pages: Cell<u32>,
    has_grown: Cell<bool>,
    /// Whether a save is planned.
    is_waiting: Cell<bool>,
}

/// The entry of a running call. Dropping it unended notes that the call was cancelled.
pub struct Open<'a> {
    caller: &'a Caller,
    page: Shared,
    index: usize,
    began: f64,
    /// `None` for a command that needs no tab, and `Some(None)` for the current tab.
    tab: Option<Option<TabId>>,
    outcome: String,
}

pub fn begin<'a>(caller: &'a Caller, spec: &Spec, args: &Value) -> Open<'a> {
    let (trail, began) = (&caller.app.trail, caller.now());
    let mut latest = trail.latest.borrow_mut();
    latest.take_if(|page| page.borrow().entries.len() >= PAGE_ENTRIES);
    let page = latest.get_or_insert_with(|| {
        trail.has_grown.set(true);
        let key = format!("{KEYS}{:014}-{:06}", began as u64, trail.pages.replace(trail.pages.get() + 1));
        Rc::new(RefCell::new(Page { version: VERSION, key, entries: Vec::new() }))
    });
    let named = args["tabId"].as_i64().map(|id| id as TabId);
    let tab = (spec.scope != Scope::Browser || named.is_some()).then_some(named);
    let index = page.borrow().entries.len();
    let open = Open { caller, page: page.clone(), index, began, tab, outcome: Code::Cancelled.to_string() };
    let (client, title) = (caller.client(), crate::person::title(&caller.app, caller.client()));
    page.borrow_mut().entries.push(Entry {
        at: iso(began),
        client: if client.named { title } else { format!("{title} ({})", shorten(&client.id, 40)) },
        command: spec.name.to_owned(),
        origin: origin_of(args.text("url")).or_else(|| open.shown_origin()),
        outcome: "unfinished".to_owned(),
        duration_ms: 0,
    });
    save_soon(&caller.app, page);
    open
}

impl Open<'_> {
    /// Puts the entry on disk, if its command can act on a site. One that only calls others leaves that to them. A
    /// store that fails does not stop the command, as [`read`] tells of it.
    pub async fn store_first(&self, spec: &Spec) {
        if spec.scope != Scope::Browser && matches!(spec.effect, Effect::Write | Effect::Input) {
            drop(self.caller.app.trail.write(&*self.caller.app.ports.store).await);
        }
    }

    fn shown_origin(&self) -> Option<String> {
        origin_of(&self.caller.app.tabs.get(self.tab?.or(self.caller.client().current_tab())?)?.url())
    }

    pub fn end(mut self, failure: Option<&Problem>) {
        self.outcome = failure.map_or("ok".to_owned(), |problem| problem.code.to_string());
        if let Some(refused) = failure.and_then(|problem| origin_of(problem.detail("origin")?.as_str()?)) {
            self.page.borrow_mut().entries[self.index].origin = Some(refused);
        }
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let entry = &mut self.page.borrow_mut().entries[self.index];
        entry.origin = entry.origin.take().or_else(|| self.shown_origin());
        (entry.outcome, entry.duration_ms) =
            (std::mem::take(&mut self.outcome), (self.caller.now() - self.began) as u64);
        save_soon(&self.caller.app, &self.page);
    }
}

impl Trail {
    fn note_unsaved(&self, page: &Shared) {
        let mut unsaved = self.unsaved.borrow_mut();
        if !unsaved.iter().any(|other| Rc::ptr_eq(other, page)) {
            unsaved.push(page.clone());
        }
    }

    /// Pages stay unsaved unless the write is seen to succeed.
    async fn write(&self, store: &(dyn Store + 'static)) -> Result<()> {
        let put = |page: &Shared| Write::put(&page.borrow().key, &*page.borrow());
        let writes: Vec<_> = self.unsaved.borrow().iter().map(put).collect();
        if !writes.is_empty() {
            store.write(writes.clone()).await?;
            self.unsaved.borrow_mut().retain(|page| !writes.contains(&put(page)));
        }
        Ok(())
    }
}

fn save_soon(app: &Rc<App>, page: &Shared) {
    app.trail.note_unsaved(page);
    if app.trail.is_waiting.replace(true) {
        return;
    }
    let app = app.clone();
    app.clone().ports.spawn(async move {
        let mut pause = DELAY_MS;
        while !app.trail.unsaved.borrow().is_empty() {
            app.ports.runtime.sleep(pause).await;
            pause = if save(&app).await.is_ok() { DELAY_MS } else { RETRY_MS };
        }
        app.trail.is_waiting.set(false);
    });
}

pub async fn save(app: &App) -> Result<()> {
    let store = &app.ports.store;
    app.trail.write(&**store).await?;
    if app.trail.has_grown.take() { make_room(&**store).await } else { Ok(()) }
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

pub async fn read(app: &App, args: Value) -> Result<Value> {
    let ReadAudit { limit, matching } = Args::new(args, "")?.finish()?;
    // A full store can still be read, and what it did not take is in memory.
    let failure = save(app).await.err();
    let (wanted, mut entries) = (matching.unwrap_or_default(), Vec::new());
    let mut unsaved: Vec<_> = app.trail.unsaved.borrow().iter().map(|page| page.borrow().clone()).collect();
    let mut keys: Vec<_> = app.ports.store.sizes(KEYS).await?.into_iter().map(|(key, _)| key).collect();
    keys.extend(unsaved.iter().map(|page| page.key.clone()));
    keys.sort_by(|a, b| b.cmp(a));
    keys.dedup();
    for key in &keys {
        let page = match unsaved.iter().position(|page| page.key == *key) {
            Some(at) => Some(unsaved.swap_remove(at)),
            None => app.ports.store.load::<Page>(key, VERSION).await.ok().flatten(),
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
    let warning =
        failure.map(|problem| format!("The latest entries are not on disk yet, and may be lost. {}", problem.message));
    Ok(json!({ "entries": entries, "warning": warning }))
}
