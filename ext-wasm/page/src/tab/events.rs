//! Keeps a tab's state current from the debugger's events.

use std::rc::Rc;

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_chrome::debugger::{Event, Session};

use super::document::WORLD_NAME;
use super::{Context, Dialog, Document, Download, Popup, State, Tab};

/// Of pop-ups and downloads.
const NEWS_KEPT: usize = 50;

impl Tab {
    pub(super) fn on_event(self: &Rc<Self>, event: Event) {
        let Event { session, method, params } = &event;
        let now = self.ports.now();
        let mut state = self.state.borrow_mut();
        state.frames.on_event(method, params, now);
        let mut must_remember = false;
        match method.as_str() {
            "Runtime.executionContextCreated" => self.on_context(&mut state, session, &params["context"]),
            "Runtime.executionContextDestroyed" => {
                state.drop_contexts(|context| context.unique_id == params.text("executionContextUniqueId"))
            }
            "Runtime.executionContextsCleared" => state.drop_contexts(|context| context.session.id == session.id),
            "Target.attachedToTarget" => {
                let (id, target) = (params.text("sessionId"), &params["targetInfo"]);
                let frame = (target["type"] == "iframe").then(|| target.text("targetId").to_owned());
                let is_back = |(first, known): &(String, Value)| {
                    known["targetId"] == target["targetId"] && session.attachment().renew(first, id)
                };
                if !state.targets.iter().any(is_back) {
                    state.sessions.extend(frame.is_some().then(|| id.to_owned()));
                    state.targets.push((id.to_owned(), target.clone()));
                }
                frame.iter().for_each(|frame| state.frames.set_joining(frame, Some(now)));
                self.adopt(session.sibling(Some(session.attachment().first_id(id))), frame);
                must_remember = true;
            }
            "Target.detachedFromTarget" => {
                let id = session.attachment().first_id(params.text("sessionId"));
                state.note_parting(&id, now);
                state.drop_session(&id);
            }
            "Page.frameNavigated" => {
                state.crashed = false;
                self.restore_media(session);
                if params["type"] == "BackForwardCacheRestore" {
                    self.load_frames(session);
                }
            }
            "Page.javascriptDialogOpening" => (state.dialog, must_remember) = (Some(dialog(params, now)), true),
            "Page.javascriptDialogClosed" => (state.dialog, must_remember) = (None, true),
            "Page.windowOpen" => state.expect_popup(params.text("url"), now, self.capture.borrow().seq),
            "Page.frameRequestedNavigation" if params.text("disposition").starts_with("new") => {
                state.expect_popup(params.text("url"), now, self.capture.borrow().seq)
            }
            "Page.downloadWillBegin" => keep_latest(&mut state.downloads, Download::begun(params, now)),
            "CSS.styleSheetAdded" if session.id.is_none() && params["header"]["origin"] == "regular" => {
                let header = &params["header"];
                state.sheets.insert(
                    header.text("styleSheetId").to_owned(),
                    tabroost_base::text::shorten(header.text("sourceURL"), 300),
                );
            }
            "CSS.styleSheetRemoved" => drop(state.sheets.remove(params.text("styleSheetId"))),
            "Page.fileChooserOpened" => state.file_chooser = Some((now, event.clone())),
            "Inspector.targetCrashed" if session.id.is_none() => state.crashed = true,
            _ => {}
        }
        drop(state);
        match method.as_str() {
            "Page.frameNavigated" if params["frame"].get("parentId").is_none() => {
                self.refuse_own_page();
                self.follow_with_side_routes(params["frame"].text("url"));
            }
            "Fetch.requestPaused" => self.on_request_paused(session, params),
            _ => {}
        }
        self.learn_secrets(&event);
        if must_remember {
            self.remember();
        }
        self.subscribers.borrow_mut().retain(|(prefix, sender)| {
            if method.starts_with(prefix) { sender.unbounded_send(event.clone()).is_ok() } else { !sender.is_closed() }
        });
        if !self.is_withheld(&event) {
            self.capture.borrow_mut().on_event(event, now);
        }
        self.changed.notify();
    }

    fn on_context(&self, state: &mut State, session: &Session, description: &Value) {
        let frame = description["auxData"].text("frameId").to_owned();
        let (id, unique_id) = (description.number("id") as i64, description.text("uniqueId").to_owned());
        let context = Context { session: session.clone(), id, unique_id };
        if description["auxData"]["isDefault"] == true {
            state.main_contexts.insert(frame, context);
        } else if description["name"] == WORLD_NAME {
            // After a cut, Chrome announces them all again.
            let is_same = |known: &Context| known.unique_id == context.unique_id && known.session.id == session.id;
            if state.documents.iter().any(|document| is_same(&document.context)) {
                return;
            }
            let serial = self.shared.documents.replace(self.shared.documents.get() + 1) + 1;
            state.documents.retain(|document| document.frame != frame);
            state.documents.push(Rc::new(Document::new(frame, context, serial, self.ports.now())));
        }
    }

    /// Call just before starting a navigation of the top frame.
    pub fn expect_navigation(&self) {
        let mut state = self.state.borrow_mut();
        state.frames.expect(self.ports.now());
        state.crashed = false;
    }

    /// For a dialog that closed while no worker was there to hear of it.
    pub fn forget_dialog(&self) {
        self.state.borrow_mut().dialog = None;
        self.remember();
    }
}

impl State {
    pub(super) fn drop_session(&mut self, id: &str) {
        self.sessions.retain(|known| known != id);
        self.targets.retain(|(known, _)| known != id);
        self.drop_contexts(|context| context.session.id.as_deref() == Some(id));
    }

    fn drop_contexts(&mut self, is_gone: impl Fn(&Context) -> bool) {
        self.documents.retain(|document| !is_gone(&document.context));
        self.main_contexts.retain(|_, context| !is_gone(context));
    }

    /// The news of a pop-up comes from the page and from the browser, in either order, and sometimes twice.
    fn expect_popup(&mut self, url: &str, now: f64, seq: u32) {
        let is_same = |popup: &&mut Popup| {
            popup.seq == seq && now - popup.at < 200.0 && (popup.url.is_empty() || popup.url == url)
        };
        match self.popups.last_mut().filter(is_same) {
            Some(popup) => popup.url = url.to_owned(),
            None => keep_latest(&mut self.popups, Popup { at: now, seq, url: url.to_owned(), tab_id: None }),
        }
    }
}

fn keep_latest<T>(list: &mut Vec<T>, item: T) {
    list.drain(..list.len().saturating_sub(NEWS_KEPT));
    list.push(item);
}

fn dialog(params: &Value, now: f64) -> Dialog {
    let text = |key| params.text(key).to_owned();
    Dialog {
        r#type: text("type"),
        message: text("message"),
        default_prompt: text("defaultPrompt"),
        url: text("url"),
        timestamp: now,
    }
}
