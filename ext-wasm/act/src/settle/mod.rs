//! An action from start to reply: follow the work that it causes, wait for exactly that, and say what happened.

pub mod causes;
pub(crate) mod effect;
pub mod passing;
mod prompts;
mod report;
mod unlisted;
mod wait;
mod whole;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::Shared;
pub use report::Settled;
use tabroost_base::sync::Boxed;
use tabroost_call::context::TabCx;
use tabroost_cdp::page;
use tabroost_page::scripts::{EndAction, EndGuard};
use tabroost_page::snapshot::Item;
use tabroost_page::tab::{Limits, Page, ReadOptions, opted_out};
use tabroost_protocol::Result;

pub struct Action<'a> {
    pub cx: &'a TabCx,
    pub seq: u32,
    limits: Limits,
    /// The tab's address before it.
    from: String,
    /// When the first input went out.
    since: Cell<Option<f64>>,
    /// The page before the first input.
    first: RefCell<Option<Rc<Item>>>,
    /// The latest read, and whether anything has been done since.
    page: RefCell<Option<Page>>,
    is_current: Cell<bool>,
    /// That read ended a wait for the page, and nothing has been done since.
    is_settled: Cell<bool>,
    intercepts_chooser: Cell<bool>,
    /// Chrome's word on input that was not awaited.
    pub(crate) input_done: RefCell<Option<Shared<Boxed<'static, Result<()>>>>>,
}

impl<'a> Action<'a> {
    pub fn new(cx: &'a TabCx) -> Self {
        let chatty_sockets = causes::has_chatty_socket(&cx.tab.capture.borrow(), cx.now());
        let limits = Limits { chatty_sockets, ..Limits::default() };
        let (since, page, is_current, is_settled, intercepts_chooser) = Default::default();
        let from = cx.tab.url();
        let first = RefCell::default();
        Self {
            cx,
            seq: cx.tab.next_seq(),
            limits,
            from,
            first,
            since,
            page,
            is_current,
            is_settled,
            intercepts_chooser,
            input_done: RefCell::default(),
        }
    }

    /// The page as it is now, unless it opts out. Reading it also starts the following of work in each of its documents.
    pub async fn page(&self) -> Result<Page> {
        if let Some(page) = self.page.borrow().as_ref().filter(|_| self.is_current.get()) {
            return Ok(page.clone());
        }
        let read = self.cx.tab.read(ReadOptions { whole: false, action: Some((self.seq, self.limits)) });
        let page = futures::future::join(self.cx.audited(), read).await.1?;
        if page.documents[0].facts.borrow().opt_out {
            page.documents.iter().for_each(|document| document.post(EndAction {}));
            return Err(opted_out("This page"));
        }
        self.cx.view.shown.borrow_mut().get_or_insert_with(|| page.root.clone());
        if self.since.get().is_none() {
            self.first.replace(Some(page.root.clone()));
            self.cx.trail().before.replace(Some(page.root.clone()));
        }
        self.page.replace(Some(page.clone()));
        self.is_current.set(true);
        Ok(page)
    }

    /// The page as it was last read.
    pub fn last_page(&self) -> Option<Page> {
        self.page.borrow().clone()
    }

    /// An element's line as the page settled, unless something has been done since.
    pub(crate) fn settled_item(&self, element: &crate::locate::Element) -> Option<Rc<Item>> {
        let page = self.page.borrow();
        let document = page.as_ref().filter(|_| self.is_settled.get())?.document_of(element.key())?;
        document.mirror.borrow().item(element.id)
    }

    /// The page may have changed since it was read.
    pub(crate) fn touched(&self) {
        self.is_current.set(false);
        self.is_settled.set(false);
    }

    /// Call just before anything is sent that the page can react to.
    pub fn sending(&self) {
        self.touched();
        self.cx.waiting_on(None);
        self.cx.set_input_sent(true);
        self.since.set(self.since.get().or(Some(self.cx.now())));
    }

    /// Until the action ends, a file chooser is reported to us instead of opening on the person's screen. Input can
    /// overtake this, so some call to the page must be answered in between.
    pub fn intercept_file_chooser(&self) {
        if !self.intercepts_chooser.replace(true) {
            self.set_interception(true);
        }
    }

    fn set_interception(&self, enabled: bool) {
        for session in self.cx.tab.sessions() {
            session.post(page::SetInterceptFileChooserDialog { enabled });
        }
    }
}

impl Drop for Action<'_> {
    fn drop(&mut self) {
        // Work that a dialog holds up goes on once it is answered, and is followed from there.
        let is_paused = self.cx.tab.dialog().is_some() || self.cx.keeps_following();
        for document in self.page.take().into_iter().flat_map(|page| page.documents) {
            document.mirror.borrow_mut().acted_on = None;
            if is_paused {
                document.post(EndGuard {})
            } else {
                document.post(EndAction {})
            }
            // What a new page's first read could do without, the next action may need.
            let tab = self.cx.tab.clone();
            self.cx.ports().spawn(async move { tab.prepare_probes(&document).await });
        }
        if self.intercepts_chooser.get() {
            self.set_interception(false);
        }
    }
}
