//! Carries calls across a cut in the debugger's attachment. Chrome detaches us whenever another extension puts a frame
//! in the page, as a password manager does when a field gets the focus. `tab/rejoin.rs` attaches again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use serde_json::{Value, json};
use tabroost_base::ports::Chrome;
use tabroost_base::sync::{Boxed, Signal};
use tabroost_cdp::{Method, page};
use tabroost_protocol::{Code, Problem, Result};

use super::errors::{Cut, cut_of, detached, document_gone};
use super::{RawCall, Sent, TabId, call_chrome};

const NO_RESULT: &str = "{}";
const ENDED_KEPT: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Open,
    /// Calls are held until the debugger is back.
    Cut,
    Closed,
}

/// What becomes of a call that Chrome had taken, and not answered, at a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unanswered {
    SendAgain,
    /// Chrome acts on it at once, and only the answer is lost.
    CountAsDone,
    Fail,
}

impl Unanswered {
    pub fn of(method: &str) -> Self {
        let (domain, name) = method.split_once('.').unwrap_or_default();
        let only_asks = ["get", "describe", "resolve", "capture", "print", "query", "search"];
        let navigating = [page::Navigate::NAME, page::NavigateToHistoryEntry::NAME, page::Reload::NAME];
        match (domain, name) {
            ("Input", _) => Self::CountAsDone,
            _ if navigating.contains(&method) => Self::CountAsDone,
            ("Emulation", _) | (_, "enable" | "disable") => Self::SendAgain,
            _ if only_asks.iter().any(|verb| name.starts_with(verb)) => Self::SendAgain,
            _ => Self::Fail,
        }
    }
}

struct Call {
    session: Option<String>,
    raw: RawCall,
}

/// A call on its way, and how many times the attachment had been reopened when it left.
type Started = (Sent<Value>, u32);

pub struct Attachment {
    pub(super) chrome: Rc<dyn Chrome>,
    tab: TabId,
    phase: Cell<Phase>,
    reopenings: Cell<u32>,
    held: RefCell<Vec<(Rc<Call>, oneshot::Sender<Started>)>>,
    /// Frames' sessions get new ids with each attachment, and the core keeps to the first. `None` until the new is told.
    current_ids: RefCell<Vec<(String, Option<String>)>>,
    /// The latest sessions of frames that are gone for good.
    ended: RefCell<Vec<String>>,
    pub changed: Signal,
}

impl Attachment {
    pub(super) fn new(chrome: Rc<dyn Chrome>, tab: TabId, phase: Phase) -> Self {
        let (reopenings, held, current_ids, ended, changed) = Default::default();
        Self { chrome, tab, phase: Cell::new(phase), reopenings, held, current_ids, ended, changed }
    }

    pub fn phase(&self) -> Phase {
        self.phase.get()
    }

    /// For calls that hand an object's id from one to the next. Those ids end with each attachment.
    pub async fn again_if_cut<T>(&self, work: impl AsyncFn() -> Result<T>) -> Result<T> {
        loop {
            let (before, result) = (self.reopenings.get(), work().await);
            if result.is_ok() || before == self.reopenings.get() {
                return result;
            }
        }
    }

    pub fn holds_calls(&self) -> bool {
        !self.held.borrow().is_empty()
    }

    pub fn cut(&self) {
        if self.phase() == Phase::Open {
            self.phase.set(Phase::Cut);
            self.changed.notify();
        }
    }

    /// New calls go out from here on, and held ones at the next [`Self::release`]. `renewed` are the sessions that are
    /// about to get new ids.
    pub fn reopen(&self, renewed: impl Iterator<Item = String>) {
        let mut ids = self.current_ids.borrow_mut();
        for first in renewed {
            ids.retain(|(other, _)| *other != first);
            ids.push((first, None));
        }
        self.phase.set(Phase::Open);
        self.reopenings.update(|count| count + 1);
        self.changed.notify();
    }

    pub fn close(&self) {
        self.phase.set(Phase::Closed);
        self.held.take();
        self.changed.notify();
    }

    /// Fails the open calls of a session that Chrome has ended, which it would never answer. A cut ends the frames'
    /// sessions too, but their calls are carried across it.
    pub async fn end_session(&self, first: String) {
        let reopenings = self.reopenings.get();
        // The answer comes after Chrome has told of a cut.
        drop(call_chrome(&*self.chrome, "tabs.get", json!([self.tab])).await);
        if self.phase() == Phase::Open && reopenings == self.reopenings.get() {
            let mut ended = self.ended.borrow_mut();
            let surplus = ended.len().saturating_sub(ENDED_KEPT);
            ended.drain(..surplus);
            ended.push(first);
            self.changed.notify();
        }
    }

    /// Gives a session its new id, if it is waiting for one.
    pub fn renew(&self, first: &str, current: &str) -> bool {
        let mut ids = self.current_ids.borrow_mut();
        let waiting = ids.iter_mut().find(|(other, id)| other == first && id.is_none());
        waiting.map(|(_, id)| *id = Some(current.to_owned())).is_some()
    }

    /// Gives up on the sessions that got no new id, and names them.
    pub fn take_unrenewed(&self) -> Vec<String> {
        self.current_ids.borrow_mut().extract_if(.., |(_, id)| id.is_none()).map(|(first, _)| first).collect()
    }

    pub fn first_id(&self, current: &str) -> String {
        let ids = self.current_ids.borrow();
        ids.iter().find(|(_, id)| id.as_deref() == Some(current)).map_or(current, |(first, _)| first).to_owned()
    }

    /// `None` while it waits for a new one.
    pub fn current_id(&self, first: &str) -> Option<String> {
        let ids = self.current_ids.borrow();
        ids.iter().find(|(other, _)| other == first).map_or_else(|| Some(first.to_owned()), |(_, id)| id.clone())
    }

    /// Sends the held calls that can go, in their order.
    pub fn release(&self) {
        for (call, sender) in self.held.take() {
            match self.try_start(&call) {
                Some(started) => drop(sender.send(started)),
                None => self.held.borrow_mut().push((call, sender)),
            }
        }
    }

    fn try_start(&self, call: &Call) -> Option<Started> {
        let mut target = json!({ "tabId": self.tab });
        match &call.session {
            _ if self.phase() == Phase::Cut => return None,
            Some(first) if self.phase() == Phase::Closed => {
                target["sessionId"] = self.current_id(first).unwrap_or_else(|| first.clone()).into();
            }
            Some(first) => target["sessionId"] = self.current_id(first)?.into(),
            None => {}
        }
        let args = Value::Array(vec![target, call.raw.method.as_str().into(), call.raw.params.clone()]);
        Some((call_chrome(&*self.chrome, "debugger.sendCommand", args), self.reopenings.get()))
    }

    fn start(&self, call: &Rc<Call>) -> oneshot::Receiver<Started> {
        let (sender, receiver) = oneshot::channel();
        match self.try_start(call) {
            Some(started) => drop(sender.send(started)),
            None => {
                self.held.borrow_mut().push((call.clone(), sender));
                self.changed.notify();
            }
        }
        receiver
    }

    pub(super) fn send(
        self: &Rc<Self>,
        session: Option<String>,
        raw: RawCall,
        unanswered: Unanswered,
    ) -> Boxed<'static, Result<String>> {
        let call = Rc::new(Call { session, raw });
        self.clone().see_through(self.start(&call), call, unanswered).boxed_local()
    }

    async fn see_through(
        self: Rc<Self>,
        mut starting: oneshot::Receiver<Started>,
        call: Rc<Call>,
        unanswered: Unanswered,
    ) -> Result<String> {
        loop {
            let (sent, reopenings) = starting.await.map_err(|_| detached())?;
            let has_ended =
                || call.session.as_ref().filter(|id| self.ended.borrow().contains(id)).map(|_| document_gone());
            let reply = self.changed.unless(has_ended, sent.into_json()).await?;
            // A method that returns nothing may answer `undefined`, and every reply is decoded as an object.
            let reply = reply.map(|json| if json == "null" { NO_RESULT.to_owned() } else { json });
            let Some(cut) = reply.as_ref().err().and_then(cut_of) else { return reply };
            if reopenings == self.reopenings.get() {
                self.cut();
            }
            if self.phase() == Phase::Closed {
                return reply;
            }
            if cut == Cut::BeforeCall || unanswered == Unanswered::SendAgain {
                starting = self.start(&call);
                continue;
            }
            return match self.changed.until(|| Some(self.phase()).filter(|phase| *phase != Phase::Cut)).await {
                Phase::Closed => reply,
                _ if unanswered == Unanswered::CountAsDone => Ok(NO_RESULT.to_owned()),
                _ => Err(Problem::new(
                    Code::Disconnected,
                    "Another extension's frame interrupted the call, which may have run. The tab works again.",
                )),
            };
        }
    }
}
