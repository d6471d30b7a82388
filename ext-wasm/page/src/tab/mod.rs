//! An attached tab: its frames, its documents and what is going on in it.

mod attach;
mod batch;
mod counter;
mod declared_tools;
mod document;
mod downloads;
mod drawing;
pub mod empty_page;
mod events;
mod fetch;
mod frames;
mod hooks;
mod http_login;
pub mod intercept;
mod limits;
mod loading;
mod overrides;
mod pointer;
mod probe;
mod read;
mod refs;
mod rejoin;
mod rendering;
mod resend;
mod secrets;
mod side_routes;
mod site_rules;
mod tabs;
mod view;

use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub use document::{Context, Document, WORLD_NAME, World};
pub use downloads::Download;
pub use frames::{Frame, Frames};
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
pub use http_login::Credentials;
pub use limits::Limits;
pub use overrides::{Overrides, Running};
pub use pointer::{HeldButton, Pointer};
pub use read::{Page, ReadOptions, opted_out};
use refs::RefTable;
pub use refs::parse_ref;
pub use resend::resend_refusal;
use serde::{Deserialize, Serialize};
use serde_json::json;
pub use side_routes::is_side_route_setter;
pub use site_rules::BlockedNavigation;
use tabroost_base::ports::Ports;
use tabroost_base::sync::{Boxed, Queue, Signal};
use tabroost_base::text::quoted;
use tabroost_cdp::{Event, Method, page, target};
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::{Reply, Session, TabId, tab_crashed};
use tabroost_privacy::vault::Vault;
use tabroost_protocol::{Code, Problem, Result};
use tabs::Shared;
pub use tabs::{STOPPED_BADGE, Tabs};
pub use view::View;

use crate::capture::Capture;

pub struct Tab {
    pub id: TabId,
    pub session: Session,
    pub ports: Ports,
    pub browser: Browser,
    vault: Rc<Vault>,
    pub attached_at: f64,
    /// When a command last ran here.
    pub used_at: Cell<f64>,
    /// How many commands are running here.
    pub calls: Cell<usize>,
    /// The person has been asked to work here.
    pub is_handed_over: Cell<bool>,
    /// Held by the action that is running.
    pub input: Queue,
    /// Notified after every event.
    pub changed: Signal,
    pub capture: RefCell<Capture>,
    /// Held while overrides change in several steps.
    pub overriding: Queue,
    /// Set before `set_rules`, which puts it in force.
    pub gate: RefCell<Option<fetch::Gate>>,
    /// How many need its frames to be drawn.
    drawers: Cell<usize>,
    write_gate: RefCell<Option<fetch::Gate>>,
    empty_page: RefCell<Option<empty_page::EmptyPage>>,
    /// Those under way: the address, and Chrome's id once it is known, which stays the same through redirects.
    own_requests: RefCell<Vec<(String, Option<String>)>>,
    pub pointer: RefCell<Pointer>,
    login: RefCell<Option<Credentials>>,
    overrides: RefCell<Overrides>,
    shared: Rc<Shared>,
    state: RefCell<State>,
    refs: RefCell<RefTable>,
    views: RefCell<HashMap<String, Rc<View>>>,
    subscribers: RefCell<Vec<Subscriber>>,
}

/// Is shown each event, for as long as it answers `true`.
type Subscriber = Box<dyn Fn(&Event) -> bool>;

#[derive(Default)]
pub struct State {
    pub frames: Frames,
    pub dialog: Option<Dialog>,
    pub popups: Vec<Popup>,
    pub downloads: Vec<Download>,
    /// The latest, while choosers are intercepted.
    pub file_chooser: Option<(f64, page::FileChooserOpened)>,
    /// When a frame last went to another program's address, and that address.
    pub app_link: Option<(f64, String)>,
    /// The session and the description of each worker, and of each frame in another process.
    pub targets: Vec<(String, target::TargetInfo)>,
    /// The address of each stylesheet by its id, while the `CSS` domain is on.
    pub sheets: HashMap<String, String>,
    pub crashed: bool,
    /// Why the tab can no longer be used.
    pub ended: Option<Problem>,
    set_up: bool,
    has_set_frames_aside: bool,
    /// When the debugger last came back after a cut, and whether we have yet to learn what happened meanwhile.
    rejoined_at: f64,
    is_catching_up: bool,
    parted: Vec<rejoin::Parted>,
    blocked_navigation: Option<BlockedNavigation>,
    resend_guard: resend::ResendGuard,
    is_bound_for_closed_site: bool,
    /// The protocol's domains that have been turned on.
    domains: Vec<&'static str>,
    /// Those of frames in other processes.
    sessions: Vec<String>,
    documents: Vec<Rc<Document>>,
    tools: Vec<tabroost_cdp::web_mcp::Tool>,
    /// The page's own world in each frame.
    main_contexts: HashMap<String, Context>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    pub r#type: String,
    pub message: String,
    pub default_prompt: String,
    pub url: String,
    pub timestamp: f64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Popup {
    #[serde(skip)]
    pub at: f64,
    /// The tab's latest action then.
    #[serde(skip)]
    pub seq: u32,
    pub url: String,
    /// `None` until the tab exists.
    pub tab_id: Option<TabId>,
    /// Its tab has no page yet, and may turn out to be a download.
    #[serde(skip)]
    pub is_blank: bool,
}

impl Dialog {
    pub fn describe(&self) -> String {
        format!("{} dialog {}", self.r#type, quoted(&self.message, 500))
    }

    pub fn blocks(&self) -> Problem {
        Problem::new(
            Code::DialogOpen,
            format!("The {} blocks the page. Answer it with handle_dialog.", self.describe()),
        )
    }
}

impl Tab {
    /// Do not hold this across an await.
    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// Of the top document. Empty until Chrome has told it.
    pub fn url(&self) -> String {
        self.state().frames.top().map(|top| top.url.clone()).unwrap_or_default()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.state().dialog.clone()
    }

    /// The tab's own session, then those of its frames in other processes.
    pub fn sessions(&self) -> Vec<Session> {
        [None]
            .into_iter()
            .chain(self.state().sessions.iter().cloned().map(Some))
            .map(|id| self.session.sibling(id))
            .collect()
    }

    pub fn view_of(&self, client: &str) -> Rc<View> {
        self.views.borrow_mut().entry(client.to_owned()).or_default().clone()
    }

    /// The ids of the clients that use it, and the names of other holders.
    pub fn holders(&self) -> Vec<String> {
        self.views.borrow().keys().cloned().collect()
    }

    /// Whether detaching would end or undo something.
    pub fn needs_debugger(&self) -> bool {
        self.calls.get() > 0
            || !self.overrides().is_empty()
            || self.dialog().is_some()
            || self.views.borrow().values().any(|view| view.frame.borrow().is_some())
    }

    /// What `pick` takes from events, from now until the receiver is dropped.
    pub fn subscribe<T: 'static>(&self, pick: fn(&Event) -> Option<T>) -> UnboundedReceiver<T> {
        let (sender, receiver) = unbounded();
        self.subscribers.borrow_mut().push(Box::new(move |event| match pick(event) {
            Some(picked) => sender.unbounded_send(picked).is_ok(),
            None => !sender.is_closed(),
        }));
        receiver
    }

    /// Why the page cannot answer, if it cannot.
    pub fn blocker(&self) -> Option<Problem> {
        let state = self.state();
        state
            .ended
            .clone()
            .or_else(|| state.crashed.then(tab_crashed))
            .or_else(|| state.dialog.as_ref().map(Dialog::blocks))
    }

    /// Awaits something that needs the page, but not past a dialog, a crash or the end of the tab.
    pub fn answer<'a, T: 'a>(&'a self, work: impl Future<Output = Result<T>> + 'a) -> Boxed<'a, Result<T>> {
        Box::pin(self.answer_boxed(Box::pin(work)))
    }

    /// Sends a call at once, and awaits it as [`Self::answer`] does.
    pub fn send<M: Method>(&self, session: &Session, call: M) -> Reply<'_, M::Reply> {
        Reply::from_json(self.answer(session.send(call).into_json()))
    }

    async fn answer_boxed<T>(&self, work: Boxed<'_, Result<T>>) -> Result<T> {
        self.changed.unless(|| self.blocker(), work).await?
    }

    /// As [`Self::answer`], for what follows input: `None` if the page has since stopped or begun to leave. Chrome holds
    /// back calls to a page that is navigating.
    pub fn answer_if_staying<'a, T: 'a>(
        &'a self,
        work: impl Future<Output = Result<T>> + 'a,
    ) -> Boxed<'a, Result<Option<T>>> {
        Box::pin(self.answer_boxed_if_staying(Box::pin(work)))
    }

    async fn answer_boxed_if_staying<T>(&self, work: Boxed<'_, Result<T>>) -> Result<Option<T>> {
        let is_leaving = || self.blocker().is_some() || self.state().frames.top().is_some_and(Frame::is_navigating);
        match self.changed.unless(|| is_leaving().then_some(()), work).await {
            Ok(Err(problem)) if !tabroost_chrome::debugger::is_document_gone(&problem) && !is_leaving() => Err(problem),
            Ok(answer) => Ok(answer.ok()),
            Err(()) => Ok(None),
        }
    }

    /// Until the next event, for at most `ms`.
    pub async fn next_event(&self, ms: f64) {
        self.ports.within(ms, self.changed.next()).await;
    }

    /// Numbers the next action.
    pub fn next_seq(&self) -> u32 {
        let seq = self.shared.seqs.take(&self.ports, 1);
        self.capture.borrow_mut().seq = seq;
        seq
    }

    fn storage_key(id: TabId) -> String {
        format!("tab:{id}")
    }

    /// Stores what a later run of the worker needs to take over the attachment, which outlives this one.
    fn remember(&self) {
        let state = self.state();
        if state.ended.is_none() {
            let current = |id: &String| self.session.attachment().current_id(id);
            let sessions: Vec<_> = state.sessions.iter().filter_map(current).collect();
            let targets: Vec<_> = state.targets.iter().filter_map(|(id, info)| Some((current(id)?, info))).collect();
            let memory = json!({
                "sessions": sessions, "targets": targets, "dialog": state.dialog, "refs": *self.refs.borrow(),
                "hasSetFramesAside": state.has_set_frames_aside,
            });
            self.ports.remember(&Self::storage_key(self.id), memory);
        }
    }
}
