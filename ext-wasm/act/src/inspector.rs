//! The protocol's `DOM`, `CSS` and `Overlay` domains, which cost the page time and so are turned on only when needed.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::TabCx;
use tabroost_chrome::debugger::Session;
use tabroost_page::tab::{Document, Running, World};
use tabroost_protocol::Result;
use tabroost_protocol::locator::Target;

use crate::locate;

/// How deep `@import` rules are followed across origins.
const IMPORT_ROUNDS: usize = 4;

/// Turns on `DOM`, which the other two need, and then `domain`.
pub async fn enable(cx: &TabCx, session: &Session, domain: &str) -> Result<()> {
    cx.tab.set_running(Running::Inspector, true);
    session.post("DOM.enable", json!({}));
    cx.tab.answer(session.send(&format!("{domain}.enable"), json!({}))).await.map(drop)
}

/// Calls a method that takes an element's `nodeId`.
pub async fn call_on(cx: &TabCx, target: &Target, method: &str, mut params: Value) -> Result<Value> {
    let element = locate::locate(cx, target).await?;
    let session = element.document.session();
    enable(cx, session, method.split('.').next().unwrap_or_default()).await?;
    let call = async {
        let ids = json!({ "backendNodeIds": [element.backend_id().await?] });
        let push = || session.send("DOM.pushNodesByBackendIdsToFrontend", ids.clone());
        // Asking for the document is needed once, and each time drops the pseudo-classes that were forced.
        let mut pushed = match push().await {
            Ok(pushed) => pushed,
            Err(_) => {
                session.post("DOM.getDocument", json!({ "depth": 0 }));
                push().await?
            }
        };
        params["nodeId"] = pushed["nodeIds"][0].take();
        session.send(method, params).await
    };
    cx.tab.answer(call).await
}

/// Calls an export of `page/inspect` until it has been given the stylesheets that it names as `unread`.
pub async fn with_stylesheets(cx: &TabCx, document: &Document, export: &str, argument: Value) -> Result<Value> {
    let (mut texts, mut facts) = (json!({}), Value::Null);
    // A page may not read another origin's stylesheet, but the debugger may.
    for _ in 0..IMPORT_ROUNDS {
        facts = cx.tab.run_script(document, World::Isolated, "inspect", export, json!([argument, texts])).await?;
        let mut has_more = false;
        for url in facts.list("unread").iter().filter_map(Value::as_str) {
            let read =
                document.session().send("Page.getResourceContent", json!({ "frameId": document.frame, "url": url }));
            if let Ok(mut sheet) = cx.tab.answer(read).await {
                (texts[url], has_more) = (sheet["content"].take(), true);
            }
        }
        if !has_more {
            break;
        }
    }
    Ok(facts)
}
