//! Asking the person whether a client may use a site. Only the extension's own pages can answer.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::sync::Signal;
use tabroost_chrome::browser::Browser;
use tabroost_protocol::{Code, Problem, Result};

use crate::clients::BACKGROUND;

const MEMORY: &str = "approvals";
const PAGE: &str = "ui/approve.html";
const MOST_OPEN: usize = 10;
const MOST_KEPT: usize = 500;
/// A question stays open after its call has ended, so that the answer serves the next.
const OPEN_MS: f64 = 10.0 * 60_000.0;
/// Kept back from the deadline, so that the reply says what is being waited for.
const REPLY_MS: f64 = 100.0;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    id: String,
    client: String,
    title: String,
    origin: String,
    command: String,
    at: f64,
    allowed: Option<bool>,
}

/// A call that needs a site approved.
pub struct Request<'a> {
    pub client: &'a str,
    /// The client's, for the person to read.
    pub title: String,
    pub command: &'a str,
    pub origin: &'a str,
    pub deadline: f64,
}

pub struct Approvals {
    ports: Ports,
    browser: Browser,
    questions: RefCell<Vec<Question>>,
    answered: Signal,
}

impl Approvals {
    pub fn restore(ports: Ports, remembered: &Value) -> Self {
        let questions = RefCell::new(Deserialize::deserialize(&remembered[MEMORY]).unwrap_or_default());
        Self { browser: Browser::new(&ports), ports, questions, answered: Signal::default() }
    }

    fn edit(&self, edit: &dyn Fn(&mut Vec<Question>)) {
        edit(&mut self.questions.borrow_mut());
        self.ports.remember(MEMORY, json!(*self.questions.borrow()));
        self.answered.notify();
    }

    /// A monitor or a crawl may go where any client may, as a client set it up.
    pub(crate) fn approved_for(&self, client: &str) -> Vec<String> {
        let is_own = |it: &&Question| it.allowed == Some(true) && (it.client == client || client == BACKGROUND);
        self.questions.borrow().iter().filter(is_own).map(|question| question.origin.clone()).collect()
    }

    fn drop_expired(&self) {
        let now = self.ports.now();
        self.questions.borrow_mut().retain(|question| question.allowed.is_some() || now - question.at < OPEN_MS);
    }

    pub fn list(&self) -> Value {
        self.drop_expired();
        json!(*self.questions.borrow())
    }

    /// How many await an answer.
    pub fn open(&self) -> usize {
        let is_open = |it: &&Question| it.allowed.is_none() && self.ports.now() - it.at < OPEN_MS;
        self.questions.borrow().iter().filter(is_open).count()
    }

    /// `None` forgets the question and its answer.
    pub fn answer(&self, id: &str, allowed: Option<bool>) {
        self.edit(&|questions| {
            questions.iter_mut().filter(|question| question.id == id).for_each(|question| question.allowed = allowed);
            questions.retain(|question| question.id != id || allowed.is_some());
        });
    }

    pub async fn ask(&self, request: Request<'_>, on_asked: impl Fn(&str)) -> Result<()> {
        let Request { client, title, command, origin, deadline } = request;
        let answer = || {
            let questions = self.questions.borrow();
            questions.iter().find(|it| it.client == client && it.origin == origin).map(|question| question.allowed)
        };
        self.drop_expired();
        let is_new = answer().is_none();
        if is_new {
            if self.open() >= MOST_OPEN {
                let message = format!("{MOST_OPEN} sites already await the person's approval. Tell them, and wait.");
                return Err(Problem::new(Code::LimitExceeded, message));
            }
            let question = Question {
                id: self.ports.uuid(),
                client: client.to_owned(),
                title,
                origin: origin.to_owned(),
                command: command.to_owned(),
                at: self.ports.now(),
                allowed: None,
            };
            self.edit(&|questions| {
                questions.drain(..questions.len().saturating_sub(MOST_KEPT));
                questions.push(question.clone());
            });
        }
        if answer() == Some(None) {
            on_asked(&format!("Waiting for the person to approve {origin}"));
            self.show(is_new).await;
        }
        let decided = self.answered.until(|| answer().unwrap_or(Some(false)));
        let (code, message) = match self.ports.within(deadline - self.ports.now() - REPLY_MS, decided).await {
            Some(true) => return Ok(()),
            Some(false) => (Code::PolicyDenied, format!("The person has refused {origin}. Do not ask again.")),
            None => (
                Code::PermissionDenied,
                format!("{origin} awaits the person's approval, in tabroost's own window. Tell them, then call again."),
            ),
        };
        Err(Problem::new(code, message).with("origin", origin))
    }

    /// No button in the window has the focus, so a key that was meant for something else answers nothing.
    async fn show(&self, is_new: bool) {
        let tabs = self.browser.tabs().await.unwrap_or_default();
        match tabs.iter().find(|tab| tab.url.starts_with("chrome-extension:") && tab.url.ends_with(PAGE)) {
            Some(tab) if is_new => drop(self.browser.bring_to_front(tab.tab_id).await),
            Some(_) => {}
            None => self.browser.open_small_window(PAGE).await,
        }
    }
}
