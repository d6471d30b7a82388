use tabroost_act::screen_mask::{Medium, ScreenMask};
use tabroost_call::pipe;
use tabroost_cdp::{Method, page, target};
use tabroost_chrome::debugger::{RawCall, TabId};
use tabroost_features::devtools::{blame, confine, picked};
use tabroost_page::scripts::TellSecrets;
use tabroost_page::tab::{Running, is_side_route_setter};
use tabroost_protocol::EXTENSION_ID;
use tabroost_protocol::commands::targets::{AttachToTarget, CreateBrowserContext, GetTargets, SendCdp};

use super::prelude::*;

/// Starts the session id of a whole tab, which `chrome.debugger` gives none.
const TAB_SESSION: &str = "tab-";

impl Handle for GetTargets {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let own = cx.tab.session.send(target::GetTargetInfo).await?.target_info;
        let listed = cx.browser().call("debugger.getTargets", json!([])).await?;
        let listed = listed.as_array().map_or(&[][..], Vec::as_slice);
        // The extension API tells neither the kinds of workers nor contexts, which the other sources do.
        let exact = pipe::to_browser(&cx.env, target::GetTargets).await.unwrap_or_default();
        let children: Vec<_> = cx.tab.state().targets.iter().map(|(_, info)| info.clone()).collect();
        let (mut targets, site_rules) = (Vec::<Value>::new(), cx.site_rules());
        let described: Vec<_> =
            [own].iter().chain(&exact.target_infos).chain(&children).map(|info| json!(info)).collect();
        for info in described.iter().chain(listed) {
            let id = info.get("targetId").unwrap_or(&info["id"]);
            if info.text("url").contains(EXTENSION_ID) || targets.iter().any(|known| known["targetId"] == *id) {
                continue;
            }
            let mut target = picked(info, &["type", "title", "url", "attached", "browserContextId"]);
            target["targetId"] = id.clone();
            let current = listed.iter().find(|target| target["id"] == *id);
            for (key, value) in current
                .into_iter()
                .flat_map(|current| ["url", "tabId"].map(|key| Some((key, current.get(key)?))))
                .flatten()
            {
                target[key] = value.clone();
            }
            targets.push(target);
        }
        targets.retain(|target| site_rules.access(target.text("url")).may_read());
        targets.retain(|target| self.target_type.or(self.r#type).is_none_or(|kind| target["type"] == kind.as_str()));
        Ok(Output::json(json!({ "targets": targets })))
    }
}

impl Handle for AttachToTarget {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let child = cx
            .tab
            .state()
            .targets
            .iter()
            .find(|(_, info)| info.target_id == self.target_id)
            .map(|(session, _)| session.clone());
        if let Some(session) = child {
            return Ok(Output::json(json!({ "targetId": self.target_id, "sessionId": session, "tabId": cx.tab.id })));
        }
        let listed = cx.browser().call("debugger.getTargets", json!([])).await?;
        let page = listed.as_array().into_iter().flatten().find(|target| target["id"] == self.target_id);
        let missing = "That is no page, and no frame or worker of this tab. See get_targets, and give the tabId that it belongs to.";
        let id = page.and_then(|page| page["tabId"].as_i64()).ok_or_else(|| Problem::new(Code::NotFound, missing))?;
        cx.in_tab(id as TabId).await?;
        Ok(Output::json(json!({ "targetId": self.target_id, "sessionId": format!("{TAB_SESSION}{id}"), "tabId": id })))
    }
}

impl Handle for CreateBrowserContext {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let Some(id) = self.dispose else {
            let created = pipe::to_browser(&cx.env, target::CreateBrowserContext).await?;
            return Ok(Output::json(json!({ "browserContextId": created.browser_context_id })));
        };
        pipe::to_browser(&cx.env, target::DisposeBrowserContext { browser_context_id: id.clone() })
            .await
            .map_err(blame("dispose"))?;
        Ok(Output::json(json!({ "disposed": id })))
    }
}

impl Handle for SendCdp {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let params = match self.params {
            Some(Value::String(json)) => serde_json::from_str(&json).unwrap_or_default(),
            params => params.unwrap_or(json!({})),
        };
        confine::check_raw(&self.method, &params)?;
        if let Some(tab) = self.session_id.as_ref().and_then(|id| id.strip_prefix(TAB_SESSION)?.parse::<TabId>().ok()) {
            let call = Self { method: self.method, params: Some(params), session_id: None };
            return cx.run(call.in_tab(tab).within(cx.timeout_ms)).await;
        }
        if self.session_id.as_ref().is_some_and(|id| !cx.tab.state().targets.iter().any(|(session, _)| session == id)) {
            return Err(Problem::invalid("sessionId", "is not one of this tab's, or no longer. See attach_to_target."));
        }
        if self.method == page::Navigate::NAME {
            cx.admit_site(params.text("url")).await?;
            cx.enforce_site_rules().await;
        }
        if confine::may_override(&self.method) {
            cx.tab.set_running(Running::Raw, true);
        }
        // The site rules use these too, so the two have to be merged.
        if is_side_route_setter(&self.method) && cx.tab.must_skip_service_workers() {
            cx.tab.set_raw(&self.method, Some(params)).await.map_err(blame("params"))?;
            return Ok(Output::json(json!({})));
        }
        cx.tab.open_documents().iter().for_each(|document| document.post(TellSecrets {}));
        let veil = match self.method.as_str() {
            page::CaptureScreenshot::NAME => Some(ScreenMask::draw(cx, Medium::Picture).await?),
            page::PrintToPdf::NAME => Some(ScreenMask::draw(cx, Medium::Print).await?),
            _ => None,
        };
        cx.set_input_sent(true);
        let (session, call) = (cx.tab.session.sibling(self.session_id), RawCall::new(&self.method, params));
        let send = async || cx.tab.answer(session.send_raw(call.clone())).await.map_err(blame("params"));
        let mut reply = match veil {
            Some(mut veil) => veil.around(cx, send).await?,
            None => send().await?,
        };
        let site_rules = cx.site_rules();
        if let (page::GetNavigationHistory::NAME, Some(Value::Array(entries))) =
            (&*self.method, reply.get_mut("entries"))
        {
            for entry in entries.iter_mut().filter(|entry| !site_rules.access(entry.text("url")).may_read()) {
                *entry = picked(entry, &["id"]);
            }
        }
        Ok(Output::json(reply))
    }
}
