//! Keeps a tab's state current from the debugger's events.

use std::rc::Rc;

use tabroost_base::text::shorten;
use tabroost_cdp::{Event, fetch, input, page, runtime, target};
use tabroost_chrome::debugger::Session;

use super::document::WORLD_NAME;
use super::{Context, Dialog, Document, Download, Popup, State, Tab};

/// Of pop-ups and downloads.
const NEWS_KEPT: usize = 50;

impl Tab {
    pub(super) fn on_event(self: &Rc<Self>, session: &Session, event: &Event) {
        let now = self.ports.now();
        let mut state = self.state.borrow_mut();
        state.frames.on_event(event, now);
        super::declared_tools::on_event(&mut state.tools, session, event);
        let mut must_remember = false;
        match event {
            Event::RuntimeExecutionContextCreated(created) => self.on_context(&mut state, session, &created.context),
            Event::RuntimeExecutionContextDestroyed(gone) => {
                state.drop_contexts(|context| context.unique_id == gone.execution_context_unique_id)
            }
            Event::RuntimeExecutionContextsCleared(_) => {
                state.drop_contexts(|context| context.session.id == session.id)
            }
            Event::TargetAttachedToTarget(attached) => {
                let (id, target) = (&attached.session_id, &attached.target_info);
                let frame = (target.r#type == "iframe").then(|| target.target_id.clone());
                let is_back = |(first, known): &(String, target::TargetInfo)| {
                    known.target_id == target.target_id && session.attachment().renew(first, id)
                };
                if !state.targets.iter().any(is_back) {
                    state.sessions.extend(frame.is_some().then(|| id.clone()));
                    state.targets.push((id.clone(), target.clone()));
                }
                frame.iter().for_each(|frame| state.frames.set_joining(frame, Some(now)));
                self.adopt(session.sibling(Some(session.attachment().first_id(id))), frame);
                must_remember = true;
            }
            Event::TargetDetachedFromTarget(detached) => {
                let id = session.attachment().first_id(&detached.session_id);
                state.note_parting(&id, now);
                state.drop_session(&id);
                let session = session.clone();
                self.ports.spawn(async move { session.attachment().end_session(id).await });
            }
            Event::PageFrameNavigated(navigated) => {
                state.crashed = false;
                self.restore_media(session);
                if navigated.r#type == "BackForwardCacheRestore" {
                    self.load_frames(session);
                }
            }
            Event::PageJavascriptDialogOpening(opening) => {
                (state.dialog, must_remember) = (Some(dialog(opening, now)), true)
            }
            Event::PageJavascriptDialogClosed(_) => (state.dialog, must_remember) = (None, true),
            Event::PageWindowOpen(window) => state.expect_popup(&window.url, now, self.capture.borrow().seq),
            Event::PageFrameRequestedNavigation(asked) if asked.disposition.starts_with("new") => {
                state.expect_popup(&asked.url, now, self.capture.borrow().seq)
            }
            Event::PageDownloadWillBegin(begun) => keep_latest(&mut state.downloads, Download::begun(begun, now)),
            Event::CssStyleSheetAdded(added) if session.id.is_none() && added.header.origin == "regular" => {
                state.sheets.insert(added.header.style_sheet_id.clone(), shorten(&added.header.source_url, 300));
            }
            Event::CssStyleSheetRemoved(removed) => drop(state.sheets.remove(&removed.style_sheet_id)),
            Event::PageFileChooserOpened(chooser) => state.file_chooser = Some((now, (**chooser).clone())),
            Event::PageFrameStartedNavigating(started) if is_for_app(&started.url) => {
                state.app_link = Some((now, started.url.clone()))
            }
            Event::NetworkRequestWillBeSent(sent)
                if sent.r#type.as_deref() == Some("Document") && is_for_app(&sent.request.url) =>
            {
                state.app_link = Some((now, sent.request.url.clone()))
            }
            Event::InputDragIntercepted(drag) => {
                self.pointer.borrow_mut().held.iter_mut().for_each(|held| held.cargo = Some(drag.data.clone()))
            }
            Event::InspectorTargetCrashed(_) if session.id.is_none() => state.crashed = true,
            _ => {}
        }
        drop(state);
        match event {
            Event::PageFrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                self.refuse_own_page();
                if self.pointer.borrow_mut().held.take().is_some() {
                    session.post(input::SetInterceptDrags { enabled: false });
                }
                self.follow_with_side_routes(&navigated.frame.url);
            }
            Event::FetchRequestPaused(paused) => self.on_request_paused(session, paused),
            Event::FetchAuthRequired(asked) => self.on_challenge(session, asked),
            _ => {}
        }
        self.learn_secrets(event);
        if must_remember {
            self.remember();
        }
        self.subscribers.borrow_mut().retain(|pass_on| pass_on(event));
        if !self.is_withheld(session, event) {
            self.capture.borrow_mut().on_event(session, event, now);
        }
        self.changed.notify();
    }

    pub(super) fn on_unreadable_event(&self, session: &Session, method: &str, json: &str) {
        if method == fetch::RequestPaused::NAME {
            super::fetch::fail_unreadable(session, json);
        }
        self.capture.borrow_mut().note_unreadable(method, self.ports.now());
    }

    fn on_context(&self, state: &mut State, session: &Session, description: &runtime::ExecutionContextDescription) {
        let runtime::AuxData { frame_id: frame, is_default } = description.aux_data.clone().unwrap_or_default();
        let context =
            Context { session: session.clone(), id: description.id, unique_id: description.unique_id.clone() };
        if is_default {
            state.main_contexts.insert(frame, context);
        } else if description.name == WORLD_NAME {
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
            None => keep_latest(
                &mut self.popups,
                Popup { at: now, seq, url: url.to_owned(), tab_id: None, is_blank: false },
            ),
        }
    }
}

/// Whether Chrome would hand the address to another program.
fn is_for_app(url: &str) -> bool {
    let own = ["http", "https", "about", "blob", "data", "file", "filesystem", "javascript", "view-source"];
    url.split_once(':').is_some_and(|(scheme, _)| !own.contains(&scheme) && !scheme.starts_with("chrome"))
}

pub(super) fn keep_latest<T>(list: &mut Vec<T>, item: T) {
    list.drain(..list.len().saturating_sub(NEWS_KEPT));
    list.push(item);
}

fn dialog(opening: &page::JavascriptDialogOpening, now: f64) -> Dialog {
    let page::JavascriptDialogOpening { r#type, message, default_prompt, url } = opening.clone();
    Dialog { r#type, message, default_prompt: default_prompt.unwrap_or_default(), url, timestamp: now }
}
