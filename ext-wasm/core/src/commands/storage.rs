use tabroost_cdp::network;
use tabroost_page::scripts::{
    ClearItems, EmptyDatabase, GetItems, ListDatabases, ListWorkers, PageFunction, ReadRecords, SetItem,
    UnregisterWorkers,
};
use tabroost_page::tab::Document;
use tabroost_protocol::commands::service_workers::{BypassServiceWorker, ListServiceWorkers, StopServiceWorker};
use tabroost_protocol::commands::storage::{
    Area, ClearDatabase, ClearStorage, GetDatabases, GetStorage, QueryObjectStore, SetStorage,
};

use super::prelude::*;

/// Runs one of the operations of `page/storage/main.ts`, whose failures are `DOMException`s.
async fn operate(cx: &TabCx, document: &Document, operation: impl PageFunction<Reply = String>) -> Result<Value> {
    let json = cx.tab.ask(document, operation).await?;
    let too_deep = |_| Problem::new(Code::LimitExceeded, "A value is nested too deeply to return.");
    let mut outcome: Value = serde_json::from_str(&json).map_err(too_deep)?;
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

async fn in_page(cx: &TabCx, operation: impl PageFunction<Reply = String>) -> Result<Output> {
    operate(cx, &*cx.document().await?, operation).await.map(Output::json)
}

fn kind(area: &Area) -> String {
    area.storage_type.unwrap_or(area.r#type).as_str().to_owned()
}

impl Handle for GetStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, GetItems { kind: kind(&self.area), key: self.key }).await
    }
}

impl Handle for SetStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, SetItem { kind: kind(&self.area), key: self.key, value: self.value.0 }).await
    }
}

impl Handle for ClearStorage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, ClearItems { kind: kind(&self.area) }).await
    }
}

impl Handle for GetDatabases {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let Some(origin) = self.origin else { return in_page(cx, ListDatabases {}).await };
        let mut frames = cx.tab.state().frames.iter().cloned().collect::<Vec<_>>().into_iter();
        let document = frames
            .find(|frame| frame.origin == origin.trim_end_matches('/'))
            .and_then(|frame| cx.tab.known_document(&frame.id));
        let document = document
            .ok_or_else(|| Problem::invalid("origin", "is not that of any frame in this tab. Navigate there first."))?;
        cx.check_frame(&document.frame)?;
        operate(cx, &document, ListDatabases {}).await.map(Output::json)
    }
}

impl Handle for QueryObjectStore {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(
            cx,
            ReadRecords {
                name: self.database,
                store: self.store,
                index: self.index,
                skip: self.skip,
                limit: self.limit,
            },
        )
        .await
    }
}

impl Handle for ClearDatabase {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        in_page(cx, EmptyDatabase { database: self.database, store: self.store }).await
    }
}

impl Handle for ListServiceWorkers {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let mut output = in_page(cx, ListWorkers {}).await?;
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
        in_page(cx, UnregisterWorkers { id: self.registration_id }).await
    }
}

impl Handle for BypassServiceWorker {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.set(self.enabled.then_some(network::SetBypassServiceWorker { bypass: true })).await?;
        Ok(Output::json(json!({ "bypassing": self.enabled || cx.tab.must_skip_service_workers() })))
    }
}
