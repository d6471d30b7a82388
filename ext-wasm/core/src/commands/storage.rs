use tabroost_cdp::network;
use tabroost_page::tab::{Document, World};
use tabroost_protocol::commands::service_workers::{BypassServiceWorker, ListServiceWorkers, StopServiceWorker};
use tabroost_protocol::commands::storage::{
    Area, ClearDatabase, ClearStorage, GetDatabases, GetStorage, QueryObjectStore, SetStorage,
};

use super::prelude::*;

/// Runs one of the operations of `page/storage/main.ts`, whose failures are `DOMException`s.
async fn operate(cx: &TabCx, document: &Document, operation: &str, args: Value) -> Result<Value> {
    let json = cx.tab.run_script(document, World::Isolated, "storage", "operate", json!([operation, args])).await?;
    let too_deep = |_| Problem::new(Code::LimitExceeded, "A value is nested too deeply to return.");
    let mut outcome: Value = serde_json::from_str(json.as_str().unwrap_or_default()).map_err(too_deep)?;
    let (code, advice) = match outcome["error"].as_str() {
        None => return Ok(outcome["result"].take()),
        Some("NotFoundError") => (Code::NotFound, "Check the name."),
        Some("QuotaExceededError") => (Code::LimitExceeded, "Remove something, or store less."),
        Some("SecurityError") => (Code::RestrictedPage, "Navigate to an http(s) page that may use storage."),
        Some("NotSupportedError") => (Code::Unsupported, "Use https or localhost."),
        Some(_) => (Code::ScriptError, "Reload the page, and call again."),
    };
    Err(Problem::new(code, format!("{}. {advice}", outcome.text("message").trim_end_matches('.'))))
}

async fn in_page(cx: &TabCx, operation: &str, args: Value) -> Result<Output> {
    operate(cx, &*cx.document().await?, operation, args).await.map(Output::json)
}

fn kind(area: &Area) -> &'static str {
    area.storage_type.unwrap_or(area.r#type).as_str()
}

impl Handle for GetStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "getItems", json!([kind(&self.area), self.key])).await
    }
}

impl Handle for SetStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "setItem", json!([kind(&self.area), self.key, self.value.0])).await
    }
}

impl Handle for ClearStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "clearItems", json!([kind(&self.area)])).await
    }
}

impl Handle for GetDatabases {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let Some(origin) = self.origin else { return in_page(cx, "listDatabases", json!([])).await };
        let mut frames = cx.tab.state().frames.iter().cloned().collect::<Vec<_>>().into_iter();
        let document = frames
            .find(|frame| frame.origin == origin.trim_end_matches('/'))
            .and_then(|frame| cx.tab.known_document(&frame.id));
        let document = document
            .ok_or_else(|| Problem::invalid("origin", "is not that of any frame in this tab. Navigate there first."))?;
        cx.check_frame(&document.frame)?;
        operate(cx, &document, "listDatabases", json!([])).await.map(Output::json)
    }
}

impl Handle for QueryObjectStore {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "readRecords", json!([self.database, self.store, self.index, self.skip, self.limit])).await
    }
}

impl Handle for ClearDatabase {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "clearDatabase", json!([self.database, self.store])).await
    }
}

impl Handle for ListServiceWorkers {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let mut output = in_page(cx, "listWorkers", json!([])).await?;
        let targets = cx.browser().call("debugger.getTargets", json!([])).await?;
        let registrations = output.raw["registrations"].as_array_mut().into_iter().flatten();
        for version in registrations.filter_map(|registration| registration["versions"].as_array_mut()).flatten() {
            let is_running =
                targets.as_array().into_iter().flatten().any(|target| target["url"] == version["scriptURL"]);
            version["runningStatus"] = if is_running { "running" } else { "stopped" }.into();
        }
        Ok(output)
    }
}

impl Handle for StopServiceWorker {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, "unregisterWorkers", json!([self.registration_id])).await
    }
}

impl Handle for BypassServiceWorker {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.set(self.enabled.then_some(network::SetBypassServiceWorker { bypass: true })).await?;
        Ok(Output::json(json!({ "bypassing": self.enabled || cx.tab.must_skip_service_workers() })))
    }
}
