//! Finds what page scripts cannot (closed shadow roots, event listeners, which element holds which frame) and tells
//! the collector.

use futures::future::{join, join_all, join3};
use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_cdp::dom_debugger::EventListener;
use tabroost_cdp::{dom, dom_debugger, runtime};
use tabroost_protocol::Result;

use super::document::WORLD_NAME;
use super::{Document, Tab, World};
use crate::scripts::{ElementHandle, Learn, LearnFrame, NodeHandles, Object};

/// Each costs a call. On a page with more, nearly all are links and buttons anyway.
const MAX_NEW_LISTENERS: usize = 200;
/// The tracker's own, for `keydown`, `keyup` and `beforeinput`.
const OUR_KEY_LISTENERS: usize = 3;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Wants {
    hosts: bool,
    listeners: bool,
}

impl Tab {
    /// Looks up what the probes would each have to wait for.
    pub async fn prepare_probes(&self, document: &Document) {
        drop(join(global(self, document, "document"), global(self, document, "window")).await);
    }

    /// The closed shadow roots as of a document's first read, which has just been sent. That saves a round trip.
    pub(super) async fn roots_after_read(&self, document: &Document) -> Vec<i64> {
        let roots = closed_roots(document, Object::HostsAfterRead);
        join(global(self, document, "document"), roots).await.1.unwrap_or_default()
    }

    /// Whether the collector learnt anything. `roots` may be known already. A failure here only means that the document
    /// has gone.
    pub(super) async fn probe(&self, document: &Document, wants: Wants, roots: Option<Vec<i64>>) -> bool {
        let has_objects = wants.hosts || roots.is_some();
        let roots = async {
            match roots {
                None if wants.hosts => closed_roots(document, Object::Hosts).await,
                known => Ok(known.unwrap_or_default()),
            }
        };
        let listening =
            async { if wants.listeners { new_mouse_listeners(self, document).await } else { Ok(Vec::new()) } };
        let (roots, listening, met_frames) = join3(roots, listening, self.introduce_frames(document)).await;
        let nodes = [roots.unwrap_or_default(), listening.unwrap_or_default()].concat();
        let learn = async || {
            let objects: Vec<_> =
                join_all(nodes.iter().map(|node| document.resolve(*node))).await.into_iter().flatten().collect();
            if objects.is_empty() {
                Ok(false)
            } else {
                document.call(Learn { nodes: NodeHandles(objects) }).await.map(|()| true)
            }
        };
        let has_learnt = self.session.attachment().again_if_cut(learn).await.unwrap_or(false);
        if has_objects || has_learnt || met_frames {
            document.session().post(runtime::ReleaseObjectGroup { object_group: WORLD_NAME.to_owned() });
        }
        has_learnt || met_frames
    }

    async fn introduce_frames(&self, document: &Document) -> bool {
        let mut new: Vec<_> = self.state().frames.children_of(&document.frame).map(|frame| frame.id.clone()).collect();
        new.retain(|frame| !document.known_frames.borrow().contains(frame));
        let introduce = async |frame: &String| {
            let owner = document.session().send(dom::GetFrameOwner { frame_id: frame.clone() }).await?;
            let element = document.resolve(owner.backend_node_id).await?;
            document.call(LearnFrame { owner: ElementHandle(element), frame_id: frame.clone() }).await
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
        let count = |listeners: &[EventListener]| {
            let hears = |kind: &str| kind.starts_with("key") || matches!(kind, "beforeinput" | "textInput");
            listeners.iter().filter(|listener| hears(&listener.r#type)).count()
        };
        Ok(count(&on_nodes) > 0 || count(&on_window) > OUR_KEY_LISTENERS)
    }
}

/// Deep serialisation shows each possible host's shadow root, closed or not, in one call.
async fn closed_roots(document: &Document, hosts: Object) -> Result<Vec<i64>> {
    let deep = runtime::SerializationOptions {
        serialization: "deep".to_owned(),
        max_depth: Some(1),
        additional_parameters: json!({ "maxNodeDepth": 0, "includeShadowTree": "all" }).as_object().cloned(),
    };
    let options = runtime::CallFunctionOn {
        await_promise: Some(true),
        serialization_options: Some(deep),
        object_group: Some(WORLD_NAME.to_owned()),
        ..Default::default()
    };
    let hosts = document.object(hosts, options).await?.deep_serialized_value;
    // The protocol leaves this value's shape to WebDriver BiDi.
    let Some(Value::Array(hosts)) = hosts.and_then(|hosts| hosts.value) else { return Ok(Vec::new()) };
    Ok(hosts.iter().filter_map(|host| host["value"]["shadowRoot"]["value"]["backendNodeId"].as_i64()).collect())
}

/// The object id of `document` or `window` in the page's own world.
async fn global(tab: &Tab, document: &Document, name: &'static str) -> Result<String> {
    if let Some(id) = document.globals.borrow().get(name) {
        return Ok(id.clone());
    }
    let unique_context_id = Some(tab.context_of(document, World::Main)?.unique_id);
    let call = runtime::Evaluate { expression: name.to_owned(), unique_context_id, ..Default::default() };
    let id = document.session().send(call).await?.result.object_id.unwrap_or_default();
    document.globals.borrow_mut().insert(name, id.clone());
    Ok(id)
}

/// The listeners on `document` and all under it, or on `window`. They must be asked for in the page's own world: from an
/// isolated one, Chrome answers and then, some time later, crashes the page.
async fn listeners_of(tab: &Tab, document: &Document, name: &'static str) -> Result<Vec<EventListener>> {
    let ask = async || {
        let object_id = global(tab, document, name).await?;
        let call = dom_debugger::GetEventListeners { object_id, depth: Some(-1), pierce: Some(true) };
        Ok(document.session().send(call).await?.listeners)
    };
    tab.session.attachment().again_if_cut(ask).await
}

async fn new_mouse_listeners(tab: &Tab, document: &Document) -> Result<Vec<i64>> {
    let found = listeners_of(tab, document, "document").await?;
    // The search reaches into frames. A node of theirs that is resolved here would get this document's prototypes, and
    // so would all under it, which their own collector then cannot tell by `instanceof`.
    let mut frames: Vec<_> =
        tab.state().frames.children_of(&document.frame).filter_map(|frame| tab.known_document(&frame.id)).collect();
    frames.retain(|frame| frame.session().id == document.session().id);
    for foreign in join_all(frames.iter().map(|frame| listeners_of(tab, frame, "document"))).await.iter().flatten() {
        let nodes = foreign.iter().filter_map(|listener| listener.backend_node_id);
        document.known_listeners.borrow_mut().extend(nodes);
    }
    let is_mouse = |listener: &&EventListener| {
        matches!(listener.r#type.as_str(), "click" | "dblclick" | "mousedown" | "mouseup" | "pointerdown" | "pointerup")
    };
    let mut known = document.known_listeners.borrow_mut();
    let nodes = found.iter().filter(is_mouse).filter_map(|listener| listener.backend_node_id);
    let new: Vec<_> = nodes.filter(|node| known.insert(*node)).collect();
    Ok(new.into_iter().take(MAX_NEW_LISTENERS).collect())
}
