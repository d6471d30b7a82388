//! The protocol's `DOM`, `CSS` and `Overlay` domains, which cost the page time and so are turned on only when needed.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_call::context::TabCx;
use tabroost_cdp::{Method, css, dom, overlay, page};
use tabroost_chrome::debugger::Session;
use tabroost_page::scripts::{PageFunction, Stylesheets};
use tabroost_page::tab::{Document, Running};
use tabroost_protocol::Result;
use tabroost_protocol::locator::Target;

use crate::locate;

/// How deep `@import` rules are followed across origins.
const IMPORT_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
pub enum Domain {
    Dom,
    Css,
    Overlay,
}

/// Turns on `DOM`, which the other two need, and then `domain`.
pub async fn enable(cx: &TabCx, session: &Session, domain: Domain) -> Result<()> {
    cx.tab.set_running(Running::Inspector, true);
    session.post(dom::Enable);
    let enabled = match domain {
        Domain::Dom => cx.tab.send(session, dom::Enable),
        Domain::Css => cx.tab.send(session, css::Enable),
        Domain::Overlay => cx.tab.send(session, overlay::Enable),
    };
    enabled.await.map(drop)
}

/// Sends the call of `domain` that `make` builds from an element's `nodeId`.
pub async fn call_on<M: Method>(
    cx: &TabCx,
    target: &Target,
    domain: Domain,
    make: impl FnOnce(i64) -> M,
) -> Result<M::Reply> {
    let (session, node_id) = node_of(cx, target, domain).await?;
    cx.tab.send(&session, make(node_id)).await
}

async fn node_of(cx: &TabCx, target: &Target, domain: Domain) -> Result<(Session, i64)> {
    let element = locate::locate(cx, target).await?;
    let session = element.document.session();
    enable(cx, session, domain).await?;
    let node_id = async {
        let backend_id = element.backend_id().await?;
        let push = || session.send(dom::PushNodesByBackendIdsToFrontend { backend_node_ids: vec![backend_id] });
        // Asking for the document is needed once, and each time drops the pseudo-classes that were forced.
        let pushed = match push().await {
            Ok(pushed) => pushed,
            Err(_) => {
                session.post(dom::GetDocument { depth: Some(0) });
                push().await?
            }
        };
        Ok(pushed.node_ids.first().copied().unwrap_or_default())
    };
    Ok((session.clone(), cx.tab.answer(node_id).await?))
}

/// Calls an export of `page/inspect` until it has been given the stylesheets that it names as `unread`.
pub async fn with_stylesheets<F: PageFunction<Reply = Value>>(
    cx: &TabCx,
    document: &Document,
    make: impl Fn(Stylesheets) -> F,
) -> Result<Value> {
    let (mut texts, mut facts) = (Stylesheets::new(), Value::Null);
    // A page may not read another origin's stylesheet, but the debugger may.
    for _ in 0..IMPORT_ROUNDS {
        facts = cx.tab.ask(document, make(texts.clone())).await?;
        let mut has_more = false;
        for url in facts.list("unread").iter().filter_map(Value::as_str) {
            let read = page::GetResourceContent { frame_id: document.frame.clone(), url: url.to_owned() };
            if let Ok(sheet) = cx.tab.send(document.session(), read).await {
                texts.insert(url.to_owned(), sheet.content);
                has_more = true;
            }
        }
        if !has_more {
            break;
        }
    }
    Ok(facts)
}
