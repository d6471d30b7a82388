//! What a handler is given: the caller, the deadline and, for a page command, the tab.

mod access;
mod badge;
mod env;
mod tab_marks;
mod trail;

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_base::ports::Ports;
use tabroost_base::sync::Boxed;
use tabroost_base::text::shorten;
use tabroost_cdp::Method;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::{Reply, TabId};
use tabroost_page::tab::{Document, Running, Tab, View};
use tabroost_privacy::site_rules::origin_of;
use tabroost_privacy::vault::Vault;
use tabroost_protocol::commands::agent_sessions::{SessionActionCommand, SessionBatch};
use tabroost_protocol::commands::code_mode::Execute;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::receipt::PageEffect;
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::Response;
use tabroost_protocol::{Code, Command, Invocation, Invoke, Problem, Result, Scope, Spec};

pub use self::env::{Dispatch, Env, KeepAlive};
pub use self::tab_marks::TabMarks;
pub use self::trail::{Given, OnClick, Trail, Used};
use crate::audit_log;
use crate::client::{Client, Connection};

/// These only pass on the commands that their caller spelt out.
const GO_BETWEENS: [&str; 3] = [Execute::NAME, SessionActionCommand::NAME, SessionBatch::NAME];

#[derive(Clone)]
pub struct Caller {
    pub env: Rc<Env>,
    pub connection: Rc<Connection>,
    client: Rc<Client>,
    /// The call that progress is reported to. A script's commands have none.
    call: Option<u64>,
    /// The id that the relay chose for the call's receipt. Only the first write can have it.
    operation: Rc<Cell<Option<String>>>,
    /// In place of the connection's.
    settings: Option<Rc<Settings>>,
    /// The client itself chose each command, where a replay or a crawl would choose for it.
    is_direct: bool,
}

impl Caller {
    pub fn new(env: Rc<Env>, connection: Rc<Connection>, call: u64, operation: Option<String>) -> Self {
        let operation = Rc::new(Cell::new(operation));
        Self { call: Some(call), operation, is_direct: true, ..Self::unasked(env, connection) }
    }

    /// The caller of work that no client asked for, such as a schedule's. It has the default settings.
    pub fn background(env: Rc<Env>) -> Self {
        Self::unasked(env.clone(), env.host())
    }

    /// A client as the caller of something that it did not ask for.
    pub fn unasked(env: Rc<Env>, connection: Rc<Connection>) -> Self {
        Self {
            env,
            client: connection.client.clone(),
            connection,
            call: None,
            operation: Rc::default(),
            settings: None,
            is_direct: false,
        }
    }

    /// The caller of background work that keeps to the policy of the client that set it up.
    pub fn background_under(env: Rc<Env>, policy: Policy) -> Self {
        let artifact_dir = env.host().settings.borrow().artifact_dir.clone();
        Self {
            settings: Some(Rc::new(Settings { policy, artifact_dir, ..Settings::default() })),
            ..Self::background(env)
        }
    }

    /// The caller of a script's commands, which starts in `tab`, else in the current one.
    pub fn for_script(&self, tab: Option<TabId>) -> Self {
        Self { client: Rc::new(self.client.stand_in(tab)), call: None, ..self.clone() }
    }

    /// The caller of a job that has a tab of its own.
    pub fn apart(&self) -> Self {
        Self { client: Rc::new(self.client.apart()), call: None, ..self.clone() }
    }

    pub fn settings(&self) -> Rc<Settings> {
        self.settings.clone().unwrap_or_else(|| self.connection.settings.borrow().clone())
    }

    pub fn report_progress(&self, message: &str, percent: Option<f64>) {
        if let Some(id) = self.call {
            drop(self.connection.send(Response::Progress {
                id,
                message: self.vault().masked(message).into_owned(),
                percent,
            }));
        }
    }

    pub fn operation_id(&self) -> Option<String> {
        self.operation.take()
    }

    pub fn client(&self) -> &Rc<Client> {
        &self.client
    }

    pub fn ports(&self) -> &Ports {
        &self.env.ports
    }

    pub fn browser(&self) -> &Browser {
        &self.env.browser
    }

    pub fn vault(&self) -> &Vault {
        &self.env.vault
    }

    /// Runs a command, with all the checks that a client's call gets.
    pub fn run(&self, command: impl Invoke) -> Boxed<'_, Result<Output>> {
        let Invocation { name, args } = command.invocation();
        self.call(name, args.into())
    }

    /// As [`Self::run`], for a name or arguments that come from outside.
    pub fn call<'a>(&'a self, name: &'a str, args: Value) -> Boxed<'a, Result<Output>> {
        self.env.dispatcher().call(self, name, args)
    }

    /// Opens a call's entry in the audit log.
    pub fn audit(&self, spec: &Spec, args: &Value) -> audit_log::OpenEntry<'_> {
        let (client, title) = (self.client(), self.env.clients.title(self.client()));
        let title = if client.named { title } else { format!("{title} ({})", shorten(&client.id, 40)) };
        let named = args["tabId"].as_i64().map(|id| id as TabId);
        let tab = (spec.scope != Scope::Browser || named.is_some()).then_some(named);
        let shown_origin = move || origin_of(&self.env.tabs.get(tab?.or(client.current_tab())?)?.url());
        self.env.audit_log.begin(title, spec.name, args.text("url"), Box::new(shown_origin))
    }

    pub fn now(&self) -> f64 {
        self.ports().now()
    }

    /// Opens a tab that is closed after the client has left.
    pub async fn open_tab(&self, url: &str, active: bool) -> Result<TabId> {
        self.env.tabs.check_not_stopped()?;
        let _place = self.env.owned_tabs.reserve(&self.client().id, self.settings().max_tabs)?;
        let id = self.browser().open_tab(url, active).await?;
        self.env.owned_tabs.note(id, &self.client().id, active);
        Ok(id)
    }

    pub fn current_tab(&self) -> Result<TabId> {
        let advice = "There is no current tab. Call browser_navigate to open one, or connect_tab to use an open one.";
        self.client().current_tab().ok_or_else(|| Problem::new(Code::NotConnected, advice))
    }
}

/// One call.
#[derive(Clone)]
pub struct Cx {
    pub caller: Caller,
    pub spec: &'static Spec,
    /// Epoch milliseconds.
    pub deadline: f64,
    /// The `timeoutMs` that the caller gave.
    pub timeout_ms: Option<u32>,
    /// The client asked for this very command.
    pub is_asked_for: bool,
    progress: Rc<Progress>,
}

#[derive(Default)]
struct Progress {
    obstacle: RefCell<Option<Problem>>,
    input_sent: Cell<bool>,
    effect: Cell<Option<PageEffect>>,
    keeps_following: Cell<bool>,
    trail: Trail,
    audited: RefCell<Option<audit_log::Stored>>,
}

impl Deref for Cx {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Cx {
    pub fn new(mut caller: Caller, spec: &'static Spec, timeout_ms: Option<u32>) -> Self {
        let deadline = caller.now() + f64::from(timeout_ms.unwrap_or(spec.timeout_ms));
        let is_asked_for = caller.is_direct;
        caller.is_direct &= GO_BETWEENS.contains(&spec.name);
        Self { caller, spec, deadline, timeout_ms, is_asked_for, progress: Rc::default() }
    }

    /// Lets the call look at the page while its audit entry is being stored.
    pub fn act_after(&self, stored: audit_log::Stored) {
        self.progress.audited.replace(Some(stored));
    }

    /// Whether the call's first input has yet to wait for its audit entry.
    pub fn awaits_audit(&self) -> bool {
        self.progress.audited.borrow().as_ref().is_some_and(|stored| stored.peek().is_none())
    }

    /// Await this before the first input.
    pub async fn audited(&self) {
        let stored = self.progress.audited.borrow().clone();
        futures::future::OptionFuture::from(stored).await;
    }

    pub fn trail(&self) -> &Trail {
        &self.progress.trail
    }

    /// Says what the call is waiting for. It becomes the error if time runs out.
    pub fn waiting_on(&self, obstacle: Option<Problem>) {
        self.progress.obstacle.replace(obstacle);
    }

    /// From here on, a failure cannot promise that nothing happened. `false` takes that back.
    pub fn set_input_sent(&self, sent: bool) {
        self.progress.input_sent.set(sent);
    }

    pub fn input_sent(&self) -> bool {
        self.progress.input_sent.get()
    }

    /// What the call changed on the page, for its receipt.
    pub fn note_effect(&self, effect: PageEffect) {
        self.progress.effect.set(Some(effect));
    }

    pub fn take_effect(&self) -> Option<PageEffect> {
        self.progress.effect.take()
    }

    /// Lets the page's trackers follow the call's action until the next, for requests that it causes late.
    pub fn keep_following(&self, keeps: bool) {
        self.progress.keeps_following.set(keeps);
    }

    pub fn keeps_following(&self) -> bool {
        self.progress.keeps_following.get()
    }

    /// Ends `work` at the deadline. A call that was cut off after its input went out must not read as if nothing had happened.
    pub fn in_time<'a, T: 'a>(&'a self, work: impl Future<Output = Result<T>> + 'a) -> Boxed<'a, Result<T>> {
        Box::pin(self.boxed_in_time(Box::pin(work)))
    }

    async fn boxed_in_time<T>(&self, work: Boxed<'_, Result<T>>) -> Result<T> {
        let finished = self.ports().within(self.deadline - self.now(), work).await;
        finished.unwrap_or_else(|| Err(self.timed_out())).map_err(|problem| self.in_doubt_if_sent(problem))
    }

    fn in_doubt_if_sent(&self, problem: Problem) -> Problem {
        if !self.input_sent() || !matches!(problem.code, Code::Timeout | Code::Disconnected) {
            return problem;
        }
        let cause = tabroost_base::text::first_sentence(&problem.message);
        let advice = "The input was sent and may have taken effect: look at the page before repeating it.";
        Problem::new(Code::OutcomeUnknown, format!("{}. {advice}", cause.trim_end_matches('.')))
    }

    fn timed_out(&self) -> Problem {
        self.progress.obstacle.take().unwrap_or_else(|| {
            let (name, ms) = (self.spec.name, self.timeout_ms.unwrap_or(self.spec.timeout_ms));
            let advice = "The page may be busy or still loading: call again, with a larger timeoutMs if need be.";
            Problem::new(Code::Timeout, format!("{name} got no answer within {ms} ms. {advice}"))
        })
    }

    /// Attaches to a tab on the client's behalf.
    pub async fn in_tab(&self, id: TabId) -> Result<TabCx> {
        let cx = self.enter(id, self.is_way_out()).await?;
        cx.tab.used_at.set(self.now());
        self.env.owned_tabs.used_by(id, &self.client().id);
        Ok(cx)
    }

    /// Opens a blank tab, so that nothing loads in it before we are attached.
    pub async fn in_new_tab(&self, active: bool) -> Result<TabCx> {
        self.in_tab(self.open_tab("about:blank", active).await?).await
    }
}

/// One call of a page command.
#[derive(Clone)]
pub struct TabCx {
    pub cx: Cx,
    pub tab: Rc<Tab>,
    /// What this client has seen of the tab.
    pub view: Rc<View>,
}

impl Deref for TabCx {
    type Target = Cx;

    fn deref(&self) -> &Cx {
        &self.cx
    }
}

impl TabCx {
    /// Sends a command to the tab's own session.
    pub fn send<M: Method>(&self, call: M) -> Reply<'_, M::Reply> {
        self.tab.send(&self.tab.session, call)
    }

    /// Runs another page command in this tab.
    pub fn run_here(&self, command: impl Invoke) -> Boxed<'_, Result<Output>> {
        self.run(command.in_tab(self.tab.id))
    }

    /// The address of the top document.
    pub fn page_url(&self) -> Option<url::Url> {
        url::Url::parse(&self.tab.state().frames.top()?.url).ok()
    }

    /// For a `start_*` command, which must not find its work running, and a `stop_*` command, which must.
    pub fn expect_running(&self, what: Running, expected: bool) -> Result<()> {
        let name = self.spec.name;
        match (self.tab.is_running(what), expected) {
            (true, false) => Err(Problem::new(
                Code::InvalidParam,
                format!("It is already running. Call {} first.", name.replace("start", "stop")),
            )),
            (false, true) => Err(Problem::new(
                Code::InvalidParam,
                format!("It is not running in this tab. Call {} first.", name.replace("stop", "start")),
            )),
            _ => Ok(()),
        }
    }

    /// The document of the frame that the client switched to, or else the top one.
    pub async fn document(&self) -> Result<Rc<Document>> {
        let chosen = self.view.frame.borrow().clone();
        chosen.iter().try_for_each(|frame| self.check_frame(frame))?;
        match chosen {
            Some(frame) => self.tab.document_in(&frame).await?.ok_or_else(|| {
                Problem::new(Code::NotFound, "The frame that was switched to is gone. Call switch_to_main_frame.")
            }),
            None => self.tab.top_document().await,
        }
    }
}
