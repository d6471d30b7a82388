//! Agent sessions: named sets of tabs that work beside a client's current one. They last as long as the browser.

mod artifacts;
pub mod steps;

use std::cell::RefCell;
use std::rc::Rc;

use artifacts::Artifacts;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::text::iso;
use tabroost_chrome::browser::Browser;
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::site_rules::EffectiveRules;
use tabroost_protocol::{Code, Problem, Result};

const MEMORY: &str = "sessions";
const MOST_OPEN: usize = 100;
const MOST_CLOSED: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionState {
    #[default]
    Active,
    Closed,
    /// Its last action failed.
    Error,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub tab_id: TabId,
    /// It was open before, so the session never closes it.
    pub claimed: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub owner: String,
    pub name: Option<String>,
    pub background: bool,
    pub status: SessionState,
    /// The one that it works in comes last.
    pub tabs: Vec<Member>,
    /// Chrome's, where we may make one.
    pub group_id: Option<i64>,
    /// Of the tab that it last worked in.
    pub place: Value,
    pub created_at: f64,
    pub updated_at: f64,
    pub action_count: usize,
    pub last_action: Option<String>,
    pub last_error: Option<String>,
    #[serde(skip)]
    pub artifacts: Artifacts,
}

pub type SharedSession = Rc<RefCell<Session>>;

impl Session {
    pub fn is_open(&self) -> bool {
        self.status != SessionState::Closed
    }

    pub fn has(&self, tab: TabId) -> bool {
        self.tabs.iter().any(|member| member.tab_id == tab)
    }

    pub fn tab(&self) -> Result<TabId> {
        let message = || format!("The session {} has ended. Start one with agent_session_create.", self.id);
        let member = self.tabs.last().filter(|_| self.is_open());
        member.map(|member| member.tab_id).ok_or_else(|| Problem::new(Code::TargetClosed, message()))
    }

    pub fn view(&self) -> Value {
        json!({
            "id": self.id,
            "tabId": self.place["tabId"],
            "windowId": self.place["windowId"],
            "groupId": self.group_id,
            "url": self.place["url"],
            "title": self.place["title"],
            "name": self.name,
            "background": self.background,
            "status": self.status,
            "createdAt": iso(self.created_at),
            "updatedAt": iso(self.updated_at),
            "actionCount": self.action_count,
            "lastAction": self.last_action,
            "lastError": self.last_error,
            "artifactCount": self.artifacts.count(),
        })
    }

    pub fn group(&self) -> Value {
        json!({ "id": self.group_id, "name": self.name, "tabs": self.tabs })
    }
}

pub struct Sessions {
    ports: Ports,
    browser: Browser,
    all: RefCell<Vec<SharedSession>>,
}

impl Sessions {
    pub fn restore(ports: Ports, remembered: &Value) -> Self {
        let all: Vec<Session> = serde_json::from_value(remembered[MEMORY].clone()).unwrap_or_default();
        Self {
            browser: Browser::new(&ports),
            ports,
            all: RefCell::new(all.into_iter().map(|session| Rc::new(RefCell::new(session))).collect()),
        }
    }

    pub fn remember(&self) {
        self.ports.remember(MEMORY, self.all.borrow().iter().map(|session| json!(*session.borrow())).collect());
    }

    fn matching(&self, test: impl Fn(&Session) -> bool) -> Vec<SharedSession> {
        self.all.borrow().iter().filter(|session| test(&session.borrow())).cloned().collect()
    }

    pub fn of(&self, owner: &str) -> Vec<SharedSession> {
        self.matching(|session| session.owner == owner)
    }

    pub fn holding(&self, tab: TabId) -> Option<SharedSession> {
        self.matching(|session| session.is_open() && session.has(tab)).pop()
    }

    /// Clients choose their ids apart, so two may have chosen the same. Each means its own.
    pub fn find(&self, id: &str, client: &str) -> Result<SharedSession> {
        let own = self.matching(|session| session.id == id && session.owner == client).pop();
        own.or_else(|| self.matching(|session| session.id == id).pop())
            .ok_or_else(|| Problem::new(Code::NotFound, format!("There is no session {id:?}. See agent_session_list.")))
    }

    pub fn check_room_for(&self, id: &str, owner: &str) -> Result<()> {
        let open = self.matching(Session::is_open);
        if open.iter().any(|session| session.borrow().id == id && session.borrow().owner == owner) {
            return Err(Problem::invalid(
                "sessionId",
                "is that of an open session. Choose another, or close that one.",
            ));
        }
        let message = format!("{MOST_OPEN} sessions are open. End one with agent_session_close.");
        if open.len() < MOST_OPEN { Ok(()) } else { Err(Problem::new(Code::LimitExceeded, message)) }
    }

    pub fn add(&self, session: Session) -> SharedSession {
        let mut excess = self.matching(|session| !session.is_open()).len().saturating_sub(MOST_CLOSED);
        let mut all = self.all.borrow_mut();
        all.retain(|old| {
            let old = old.borrow();
            let is_dropped = !old.is_open() && (excess > 0 || (old.id == session.id && old.owner == session.owner));
            excess = excess.saturating_sub(usize::from(is_dropped));
            !is_dropped
        });
        let session = Rc::new(RefCell::new(session));
        all.push(session.clone());
        session
    }

    /// Makes the tab the one that the session works in. Only tabs that it opened are moved into its group.
    pub async fn enter(&self, session: &SharedSession, member: Member) {
        let known = session.borrow_mut().tabs.extract_if(.., |known| known.tab_id == member.tab_id).next();
        session.borrow_mut().tabs.push(known.unwrap_or(member));
        if !member.claimed {
            let group = |id: Option<i64>| {
                self.browser.call("tabs.group", json!([{ "tabIds": [member.tab_id], "groupId": id }]))
            };
            let known = session.borrow().group_id;
            // Chrome ends a group with its last tab.
            let joined = match group(known).await {
                Err(_) if known.is_some() => group(None).await,
                joined => joined,
            };
            session.borrow_mut().group_id = joined.ok().and_then(|id| id.as_i64());
            self.label(session).await;
        }
    }

    pub async fn label(&self, session: &SharedSession) {
        let (id, name) = (session.borrow().group_id, session.borrow().name.clone());
        let Some(id) = id else { return };
        let look = json!({ "title": name.as_deref().unwrap_or("tabroost"), "color": "blue" });
        drop(self.browser.call("tabGroups.update", json!([id, look])).await);
    }

    /// The session as results show it, with its tab's address and title as they are now.
    pub async fn describe(&self, session: &SharedSession, site_rules: EffectiveRules) -> Value {
        let tab = session.borrow().tab();
        if let Ok(tab) = tab
            && let Ok(mut info) = self.browser.tab_info(tab).await
        {
            info.conceal(&site_rules);
            session.borrow_mut().place = json!(info);
        }
        self.remember();
        session.borrow().view()
    }

    pub fn on_tab_closed(&self, tab: TabId) {
        let Some(session) = self.holding(tab) else { return };
        session.borrow_mut().tabs.retain(|member| member.tab_id != tab);
        if session.borrow().tabs.is_empty() {
            session.borrow_mut().status = SessionState::Closed;
        }
        self.remember();
    }

    pub fn abandon(&self, owner: &str) {
        if !self.of(owner).is_empty() {
            self.all.borrow_mut().retain(|session| session.borrow().owner != owner);
            self.remember();
        }
    }
}
