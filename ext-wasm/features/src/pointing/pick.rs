//! What a picked element is to a routine and to a monitor.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_call::context::TabCx;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, Page, ReadOptions, opted_out};
use tabroost_protocol::{Code, Problem, Result};

use super::{list, selector};
use crate::recording::run::Step;
use crate::recording::secrets::Secrets;
use crate::steps::action::{Action, Target};
use crate::steps::identity::{Record, Sighting, Stage};
use crate::steps::template;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// An element that is known by its name.
    Target,
    /// A text that changes, and is known by its place.
    Value,
    List,
    Region,
    Ignore,
}

/// An element, for as long as its document lives.
#[derive(Clone, Serialize, Deserialize)]
pub struct Handle {
    /// The document's token.
    pub token: String,
    pub id: NodeId,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PickedFacts"))]
pub(super) struct Facts {
    sighting: Sighting,
    pub text: String,
    /// The nearest elements around it and in it that show more, or less.
    wider: Option<NodeId>,
    narrower: Option<NodeId>,
}

page_functions! {
    Collector;
    "pickedFacts" => PickedFacts { id: NodeId, is_value: bool } -> Option<Facts>;
}

pub(super) fn gone() -> Problem {
    Problem::new(Code::StaleRef, "What you pointed at is no longer on the page. Point at it again.")
}

/// A routine or a monitor would be refused on a page that opts out.
pub(super) async fn open_page(cx: &TabCx) -> Result<Page> {
    let page = cx.tab.read(ReadOptions::default()).await?;
    let opts_out = page.documents[0].facts.borrow().opt_out;
    if opts_out { Err(opted_out("This page")) } else { Ok(page) }
}

impl Handle {
    pub fn new(document: &Document, id: NodeId) -> Self {
        Self { token: document.facts.borrow().token.clone(), id }
    }

    pub fn is_in(&self, document: &Document) -> bool {
        document.facts.borrow().token == self.token
    }

    pub async fn document(&self, cx: &TabCx) -> Result<Rc<Document>> {
        let page = open_page(cx).await?;
        page.documents.into_iter().find(|document| self.is_in(document)).ok_or_else(gone)
    }
}

pub(super) async fn facts(cx: &TabCx, document: &Document, id: NodeId, is_value: bool) -> Result<Facts> {
    let mut facts = cx.tab.ask(document, PickedFacts { id, is_value }).await?.ok_or_else(gone)?;
    cx.vault().redact(&mut facts.text);
    Ok(facts)
}

impl Facts {
    /// As the recorder makes it.
    pub fn target(&mut self) -> Result<(Target, Record)> {
        Ok(Stage::default().show(std::mem::take(&mut self.sighting)).map_err(Problem::internal)?.target())
    }
}

/// Without secrets, and with nothing that reads as a parameter.
pub(super) fn for_routine(target: Target) -> Option<Target> {
    let mut step = Step::new(0.0, Action::Wait { target });
    Secrets::default().step(&mut step);
    step.action.target().map(|target| template::rewrite(target, template::literal))
}

pub async fn describe(cx: &TabCx, handle: &Handle, purpose: Purpose) -> Result<Value> {
    let document = handle.document(cx).await?;
    let mut reply = match purpose {
        Purpose::List => list::describe(cx, &document, handle.id).await?,
        _ => {
            let mut facts = facts(cx, &document, handle.id, purpose == Purpose::Value).await?;
            let target = for_routine(facts.target()?.0);
            let Facts { text, wider, narrower, .. } = facts;
            json!({ "id": handle.id, "target": target, "text": text, "wider": wider, "narrower": narrower })
        }
    };
    let id = reply["id"].as_u64().map_or(handle.id, |id| id as NodeId);
    let selectors = selector::in_page(&cx.tab, &document, id).await?;
    reply["selector"] = selectors.first().ok_or_else(gone)?.as_str().into();
    (reply["selectors"], reply["token"], reply["url"]) = (selectors.into(), json!(handle.token), cx.tab.url().into());
    Ok(reply)
}
