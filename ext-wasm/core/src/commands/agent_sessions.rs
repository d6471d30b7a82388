use tabroost_act::navigation;
use tabroost_base::text::{iso, shorten};
use tabroost_chrome::browser::web_url;
use tabroost_chrome::debugger::TabId;
use tabroost_features::sessions::{Member, Session, SessionState, Sessions, SharedSession, steps};
use tabroost_page::scripts::DomOverview;
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::agent_sessions::*;
use tabroost_protocol::commands::emulation::SetViewport;
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::commands::shared::Budget;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::locator::Target;
use tabroost_protocol::replies::{Screenshot, SnapshotText};

use super::prelude::*;

fn find(cx: &Cx, sessions: &Rc<Sessions>, of: &InSession) -> Result<SharedSession> {
    sessions.find(&of.session_id, &cx.client().id)
}

/// Runs a command in the session's tab, within the time that the call has left.
async fn run_in(cx: &Cx, session: &SharedSession, command: impl Invoke) -> Result<Output> {
    let tab = session.borrow().tab()?;
    cx.run(command.in_tab(tab).within((cx.deadline - cx.now() - 100.0).max(1.0) as u32)).await
}

async fn claim(cx: &Cx, sessions: &Rc<Sessions>, id: TabId, session: Option<&SharedSession>) -> Result<Member> {
    if let Some(other) =
        sessions.holding(id).filter(|other| session.is_none_or(|own| !SharedSession::ptr_eq(own, other)))
    {
        let message = format!("The tab belongs to the session {}. End that first.", other.borrow().id);
        return Err(Problem::new(Code::PermissionDenied, message));
    }
    if !cx.browser().tab_info(id).await?.is_web() && sessions.holding(id).is_none() {
        return Err(Problem::new(Code::RestrictedPage, "The tab shows no http(s) page. Choose one from list_tabs."));
    }
    cx.in_tab(id).await?;
    Ok(Member { tab_id: id, claimed: true })
}

async fn open(cx: &Cx, url: &str, active: bool) -> Result<Member> {
    let opened = navigation::open_in_new_tab(cx, web_url("url", url)?.as_str(), active).await?;
    Ok(Member { tab_id: opened.tab.id, claimed: false })
}

async fn entered(cx: &Cx, sessions: &Rc<Sessions>, session: &SharedSession, member: Member) -> Result<Output> {
    sessions.enter(session, member).await;
    let view = sessions.describe(session, cx.site_rules()).await;
    Ok(Output::json(json!({ "session": view, "tabId": member.tab_id, "group": session.borrow().group() })))
}

async fn read_page(cx: &Cx, session: &SharedSession) -> Result<Value> {
    // This is reading the page too, so whatever forbids a snapshot forbids it.
    let outline = run_in(cx, session, Snapshot { budget: Budget { max_chars: 1 }, ..Snapshot::defaults() }).await;
    let id = outline.and_then(|_| session.borrow().tab())?;
    let tab = cx.in_tab(id).await?.tab;
    let page = tab.read(ReadOptions::default()).await?;
    let mut overview = tab.ask(&page.documents[0], DomOverview {}).await?;
    let mut texts = Vec::new();
    page.root.children.iter().for_each(|top| top.walk(&mut |item, _| texts.push(item.words().to_owned())));
    texts.retain(|text| !text.is_empty());
    overview["textSample"] = shorten(&texts.join("\n"), 5000).into();
    Ok(overview)
}

/// Does one step, and notes it in the session.
async fn perform(cx: &Cx, session: &SharedSession, step: &SessionStep) -> (Result<Value>, u64) {
    let started = cx.now();
    let result = match steps::command(step) {
        Ok(command) => run_in(cx, session, command).await.map(|output| output.raw),
        Err(problem) => Err(problem),
    };
    let (mut session, now) = (session.borrow_mut(), cx.now());
    if session.is_open() {
        session.action_count += 1;
        (session.last_action, session.updated_at) = (Some(step.action.as_str().to_owned()), now);
        session.last_error = result.as_ref().err().map(|problem| problem.message.clone());
        session.status = if result.is_ok() { SessionState::Active } else { SessionState::Error };
        result.iter().for_each(|done| session.artifacts.add(ArtifactKind::Action, now, step.action.as_str(), done));
    }
    (result, (now - started) as u64)
}

/// Closes the tabs that the session opened and that are not `kept`. Gives those, and the ones that it had claimed.
fn end(cx: &Cx, session: &SharedSession, is_kept: impl Fn(TabId) -> bool) -> (Vec<TabId>, Vec<TabId>) {
    let (mut session, mut closed, mut released) = (session.borrow_mut(), Vec::new(), Vec::new());
    (session.status, session.updated_at) = (SessionState::Closed, cx.now());
    for Member { tab_id, claimed } in std::mem::take(&mut session.tabs) {
        if cx.client().current_tab() != Some(tab_id) {
            cx.env.tabs.release(tab_id, &session.owner);
            cx.env.tabs.release(tab_id, &cx.client().id);
        }
        match (claimed, is_kept(tab_id)) {
            (_, true) => {
                cx.env.owned_tabs.forget(tab_id);
                if !claimed && session.group_id.is_some() {
                    drop(cx.browser().call("tabs.ungroup", json!([tab_id])));
                }
            }
            (true, false) => released.push(tab_id),
            (false, false) => closed.push(tab_id),
        }
    }
    cx.browser().close_tabs(&closed, session.group_id.take().is_some());
    (closed, released)
}

impl HandleWith for SessionCreate {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let (owner, now) = (cx.client().id.clone(), cx.now());
        let id = self.session_id.unwrap_or_else(|| cx.ports().new_id("as"));
        sessions.check_room_for(&id, &owner)?;
        let active = self.active || !self.background;
        let member = match (self.tab_id, &self.url) {
            (Some(tab), _) => claim(cx, sessions, tab, None).await?,
            (None, Some(url)) => open(cx, url, active).await?,
            (None, None) => return Err(Problem::invalid("url", "is required, unless tabId names an open tab.")),
        };
        let blank = Session { id, owner, name: self.name, background: !active, ..Session::default() };
        let session = sessions.add(Session { created_at: now, updated_at: now, ..blank });
        sessions.enter(&session, member).await;
        if let Some(Viewport { width, height, device_scale_factor, mobile }) = self.viewport {
            let usual = SetViewport::defaults();
            let device_scale_factor = device_scale_factor.unwrap_or(usual.device_scale_factor);
            let size =
                SetViewport { width, height, device_scale_factor, mobile: mobile.unwrap_or(usual.mobile), ..usual };
            run_in(cx, &session, size).await?;
        }
        if member.claimed && active {
            cx.browser().bring_to_front(member.tab_id).await?;
        }
        Ok(Output::json(sessions.describe(&session, cx.site_rules()).await))
    }
}

impl HandleWith for SessionList {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let mut listed = sessions.of(&cx.client().id);
        listed.retain(|session| self.include_closed || session.borrow().is_open());
        let views =
            futures::future::join_all(listed.iter().map(|session| sessions.describe(session, cx.site_rules()))).await;
        Ok(Output::json(json!({ "count": views.len(), "sessions": views })))
    }
}

impl HandleWith for SessionStatus {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        let mut result = json!({ "session": sessions.describe(&session, cx.site_rules()).await });
        if self.include_artifacts {
            result["session"]["artifacts"] =
                session.borrow().artifacts.list(None, usize::MAX, self.include_data).into();
        }
        if self.include_page && session.borrow().is_open() {
            result["page"] = read_page(cx, &session).await?;
        }
        Ok(Output::json(result))
    }
}

impl HandleWith for SessionClose {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        let (closed, _) = end(cx, &session, |_| !self.close_tab);
        Ok(Output::json(
            json!({ "session": sessions.describe(&session, cx.site_rules()).await, "tabClosed": !closed.is_empty() }),
        ))
    }
}

impl HandleWith for SessionFinalize {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        if let Some(stray) = self.keep.iter().find(|kept| !session.borrow().has(kept.tab_id)) {
            return Err(Problem::invalid(
                "keep",
                format!("names tab {}, which is not the session's. Nothing was closed.", stray.tab_id),
            ));
        }
        let (closed, released) = end(cx, &session, |tab| self.keep.iter().any(|kept| kept.tab_id == tab));
        let kept_as =
            |fate| self.keep.iter().filter(|kept| kept.status == fate).map(|kept| kept.tab_id).collect::<Vec<_>>();
        let result = json!({ "handoff": kept_as(TabDisposition::Handoff), "deliverable": kept_as(TabDisposition::Deliverable), "released": released, "closed": closed });
        Ok(Output::json(json!({ "session": sessions.describe(&session, cx.site_rules()).await, "result": result })))
    }
}

impl HandleWith for SessionSnapshot {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let (session, at) = (find(cx, sessions, &self.of)?, cx.now());
        let mut result = json!({ "session": null, "mode": self.mode.as_str(), "capturedAt": iso(at) });
        let wants = |look| self.mode == look || self.mode == Look::All;
        let keep = |kind, summary: &str, part: &Value| session.borrow_mut().artifacts.add(kind, at, summary, part);
        if wants(Look::Aria) {
            let Self { interactive, compact, max_depth, .. } = self;
            let target = Target::selected_by(self.selector.clone());
            let look = Snapshot { target, interactive, compact, max_depth, ..Snapshot::defaults() };
            let text = run_in(cx, &session, look).await?.read::<SnapshotText>()?.snapshot;
            result["aria"] = json!({ "snapshot": text, "estimatedTokens": text.len().div_ceil(4) });
            keep(ArtifactKind::Snapshot, text.lines().next().unwrap_or_default(), &result["aria"]);
        }
        if wants(Look::Screenshot) {
            let picture: Screenshot = run_in(cx, &session, TakeScreenshot::defaults()).await?.read()?;
            let bytes = picture.data.trim_end_matches('=').len() * 3 / 4;
            let mut part = json!({ "mimeType": picture.mime_type, "data": picture.data, "bytes": bytes });
            keep(ArtifactKind::Screenshot, &picture.mime_type, &part);
            part.as_object_mut().into_iter().for_each(|part| part.retain(|key, _| self.include_data || key != "data"));
            result["screenshot"] = part;
        }
        if wants(Look::Page) {
            result["page"] = read_page(cx, &session).await?;
            keep(ArtifactKind::Page, result["page"].text("title"), &result["page"]);
        }
        result["session"] = sessions.describe(&session, cx.site_rules()).await;
        Ok(Output::json(result).shown(Shown::Returned(None)))
    }
}

impl HandleWith for SessionActionCommand {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        let (done, ms) = perform(cx, &session, &self.step).await;
        let view = sessions.describe(&session, cx.site_rules()).await;
        let mut result = json!({ "ok": true, "session": view, "result": done?, "durationMs": ms });
        self.step.turn_id.into_iter().for_each(|turn| result["turnId"] = turn.into());
        Ok(Output::json(result))
    }
}

impl HandleWith for SessionBatch {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let (session, mut results) = (find(cx, sessions, &self.of)?, Vec::new());
        let at = |index: usize, done: &str, mut problem: Problem| {
            problem.message = format!("Action {index}: {} {done}", problem.message);
            problem
        };
        for (index, step) in self.actions.iter().enumerate().filter(|_| !self.continue_on_error) {
            steps::command(step).map_err(|problem| at(index, "Nothing was done.", problem))?;
        }
        for (index, step) in self.actions.iter().enumerate() {
            results.push(match perform(cx, &session, step).await {
                (Ok(result), ms) => json!({ "index": index, "ok": true, "result": result, "durationMs": ms }),
                (Err(problem), ms) if self.continue_on_error => {
                    json!({ "index": index, "ok": false, "error": problem.to_string(), "durationMs": ms })
                }
                (Err(problem), _) => {
                    sessions.remember();
                    return Err(at(index, &format!("The {index} before it stay done."), problem));
                }
            });
        }
        Ok(Output::json(json!({ "session": sessions.describe(&session, cx.site_rules()).await, "results": results })))
    }
}

impl HandleWith for SessionArtifacts {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        let artifacts = session.borrow().artifacts.list(self.kind, self.limit, self.include_data);
        let view = sessions.describe(&session, cx.site_rules()).await;
        Ok(Output::json(json!({ "session": view, "count": artifacts.len(), "artifacts": artifacts }))
            .shown(Shown::Returned(None)))
    }
}

impl HandleWith for SessionCreateTab {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        session.borrow().tab()?;
        entered(cx, sessions, &session, open(cx, &self.url, self.active).await?).await
    }
}

impl HandleWith for SessionClaimTab {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        session.borrow().tab()?;
        entered(cx, sessions, &session, claim(cx, sessions, self.tab_id, Some(&session)).await?).await
    }
}

impl HandleWith for SessionName {
    type Cx = Cx;
    type State = Rc<Sessions>;

    async fn run(self, cx: &Cx, sessions: &Self::State) -> Result<Output> {
        let session = find(cx, sessions, &self.of)?;
        session.borrow_mut().name = Some(self.name);
        sessions.label(&session).await;
        let view = sessions.describe(&session, cx.site_rules()).await;
        Ok(Output::json(json!({ "session": view, "group": session.borrow().group() })))
    }
}
