//! Finds what page scripts cannot (closed shadow roots, event listeners, which element holds which frame) and tells
//! the collector.

use futures::future::{join, join_all, join3};
use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_protocol::Result;

use super::document::WORLD_NAME;
use super::{Document, Tab, World};

/// Each costs a call. On a page with more, nearly all are links and buttons anyway.
const MAX_NEW_LISTENERS: usize = 200;
/// The tracker's own, for `keydown` and `keyup`.
const OUR_KEY_LISTENERS: usize = 2;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) struct Wants {
    hosts: bool,
    listeners: bool,
}

impl Tab {
    /// Looks up what the probes would each have to wait for.
    pub(super) async fn prepare_probes(&self, document: &Document) {
        drop(join(global(self, document, "document"), global(self, document, "window")).await);
    }

    /// Whether the collector learnt anything. A failure here only means that the document has gone.
    pub(super) async fn probe(&self, document: &Document, wants: Wants) -> bool {
        let roots = async { if wants.hosts { closed_roots(document).await } else { Ok(Vec::new()) } };
        let listening =
            async { if wants.listeners { new_mouse_listeners(self, document).await } else { Ok(Vec::new()) } };
        let (roots, listening, met_frames) = join3(roots, listening, self.introduce_frames(document)).await;
        let nodes = [roots.unwrap_or_default(), listening.unwrap_or_default()].concat();
        let learn = async || {
            let objects: Vec<_> =
                join_all(nodes.iter().map(|node| document.resolve(node))).await.into_iter().flatten().collect();
            if objects.is_empty() { Ok(false) } else { document.call_with::<()>("learn", objects).await.map(|()| true) }
        };
        let has_learnt = self.session.attachment().again_if_cut(learn).await.unwrap_or(false);
        if wants.hosts || has_learnt || met_frames {
            document.session().post("Runtime.releaseObjectGroup", json!({ "objectGroup": WORLD_NAME }));
        }
        has_learnt || met_frames
    }

    async fn introduce_frames(&self, document: &Document) -> bool {
        let mut new: Vec<_> = self.state().frames.children_of(&document.frame).map(|frame| frame.id.clone()).collect();
        new.retain(|frame| !document.known_frames.borrow().contains(frame));
        let introduce = async |frame: &String| {
            let owner = document.session().send("DOM.getFrameOwner", json!({ "frameId": frame })).await?;
            let element = document.resolve(&owner["backendNodeId"]).await?;
            document.call_with::<()>("learnFrame", vec![element, json!({ "value": frame })]).await
        };
        let introduced =
            join_all(new.iter().map(|frame| self.session.attachment().again_if_cut(async || introduce(frame).await)))
                .await;
        document.known_frames.borrow_mut().extend(new);
        introduced.iter().any(Result::is_ok)
    }

    /// Whether anything in the document would notice the difference between key presses and inserted text.
    pub async fn listens_to_keys(&self, document: &Document) -> Result<bool> {
        let both =
            futures::future::try_join(listeners_of(self, document, "document"), listeners_of(self, document, "window"));
        let (on_nodes, on_window) = self.answer(both).await?;
        let count = |listeners: &Value| {
            listeners.list("listeners").iter().filter(|listener| listener.text("type").starts_with("key")).count()
        };
        Ok(count(&on_nodes) > 0 || count(&on_window) > OUR_KEY_LISTENERS)
    }
}

/// Deep serialisation shows each possible host's shadow root, closed or not, in one call.
async fn closed_roots(document: &Document) -> Result<Vec<Value>> {
    let deep = json!({ "serialization": "deep", "maxDepth": 1, "additionalParameters": { "maxNodeDepth": 0, "includeShadowTree": "all" } });
    let hosts = document
        .object("hosts", Value::Null, json!({ "serializationOptions": deep, "objectGroup": WORLD_NAME }))
        .await?;
    let root_of = |host: &Value| host["value"]["shadowRoot"]["value"].get("backendNodeId").cloned();
    Ok(hosts["deepSerializedValue"].list("value").iter().filter_map(root_of).collect())
}

/// The object id of `document` or `window` in the page's own world.
async fn global(tab: &Tab, document: &Document, name: &'static str) -> Result<Value> {
    if let Some(id) = document.globals.borrow().get(name) {
        return Ok(id.clone());
    }
    let params = json!({ "expression": name, "uniqueContextId": tab.context_of(document, World::Main)?.unique_id });
    let id = document.session().send("Runtime.evaluate", params).await?["result"]["objectId"].take();
    document.globals.borrow_mut().insert(name, id.clone());
    Ok(id)
}

/// The listeners on `document` and all under it, or on `window`. They must be asked for in the page's own world: from an
/// isolated one, Chrome answers and then, some time later, crashes the page.
async fn listeners_of(tab: &Tab, document: &Document, name: &'static str) -> Result<Value> {
    let ask = async || {
        let params = json!({ "objectId": global(tab, document, name).await?, "depth": -1, "pierce": true });
        document.session().send("DOMDebugger.getEventListeners", params).await
    };
    tab.session.attachment().again_if_cut(ask).await
}

async fn new_mouse_listeners(tab: &Tab, document: &Document) -> Result<Vec<Value>> {
    let found = listeners_of(tab, document, "document").await?;
    // The search reaches into frames. A node of theirs that is resolved here would get this document's prototypes, and
    // so would all under it, which their own collector then cannot tell by `instanceof`.
    let mut frames: Vec<_> =
        tab.state().frames.children_of(&document.frame).filter_map(|frame| tab.known_document(&frame.id)).collect();
    frames.retain(|frame| frame.session().id == document.session().id);
    for foreign in join_all(frames.iter().map(|frame| listeners_of(tab, frame, "document"))).await.iter().flatten() {
        let nodes = foreign.list("listeners").iter().filter_map(|listener| listener["backendNodeId"].as_i64());
        document.known_listeners.borrow_mut().extend(nodes);
    }
    let is_mouse = |listener: &&Value| {
        matches!(listener.text("type"), "click" | "dblclick" | "mousedown" | "mouseup" | "pointerdown" | "pointerup")
    };
    let mut known = document.known_listeners.borrow_mut();
    let nodes =
        found.list("listeners").iter().filter(is_mouse).filter_map(|listener| listener["backendNodeId"].as_i64());
    let new: Vec<_> = nodes.filter(|node| known.insert(*node)).collect();
    Ok(new.into_iter().take(MAX_NEW_LISTENERS).map(Value::from).collect())
}
