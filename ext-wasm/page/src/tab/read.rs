//! Brings the mirrors of a tab's documents up to date, and joins them into one outline.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join, join_all, ready};
use serde::{Deserialize, Serialize};
use tabroost_chrome::debugger::is_document_gone;
use tabroost_protocol::{Code, Problem, Result};

use super::probe::Wants;
use super::refs::{ordinal_of, ref_of};
use super::{Document, Limits, Tab};
use crate::page_functions;
use crate::scripts::{Report, WaitOptions};
use crate::snapshot::{Item, Key, NodeId, Patch, Supplement};

/// A frame that hangs, as an advertisement may, must not hold up the page around it.
const FRAME_MS: f64 = 3000.0;
/// Each round may uncover shadow roots inside those of the round before.
const MAX_ROUNDS: usize = 10;
/// A larger document's first read notes its rendering, so that a snapshot need not repeat it.
const FEW_ELEMENTS: usize = 300;
const QUICK_LOAD_MS: f64 = 30.0;
/// About as long as another read would take.
const FRESH_MS: f64 = 5.0;

#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    /// Read every element again unless nothing at all has changed, and not only those that mutated or came into sight.
    pub whole: bool,
    /// Start to follow the work of the action with this number.
    pub action: Option<(u32, Limits)>,
}

/// What the collector says of its document with each read.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "DocumentFacts"))]
pub struct Facts {
    /// Names the document for as long as its collector lives.
    pub token: String,
    version: u32,
    ordinals: u32,
    pub url: String,
    pub title: String,
    pub ready_state: String,
    /// The page asks agents to stay out.
    pub opt_out: bool,
    pub takes_input: bool,
    /// The collector's listeners run, as they do not in a sandbox without scripts.
    #[serde(default)]
    pub sees_input: bool,
    /// Chrome's viewer shows a PDF here.
    #[serde(default)]
    pub is_pdf: bool,
    probe: Wants,
    /// While an action is being followed.
    pub unlisted: Option<Unlisted>,
    #[serde(skip)]
    read_at: f64,
}

/// What has changed since an action began, and is in no record.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Unlisted {
    /// The first few elements whose attributes or wordless parts differ.
    pub restyled: Vec<NodeId>,
    /// Other text is selected.
    pub selected: bool,
    /// The field at which Chrome stopped a form.
    pub refused: Option<NodeId>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Read {
    facts: Facts,
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    recalled: Option<Patch>,
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    patch: Patch,
    #[serde(default)]
    supplements: Vec<(NodeId, Option<Supplement>)>,
}

/// A tab at one moment.
#[derive(Clone)]
pub struct Page {
    /// Its name is the title, and its value the address.
    pub root: Rc<Item>,
    /// The top one first, then those of the frames in sight.
    pub documents: Vec<Rc<Document>>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ReadOptions"))]
#[serde(rename_all = "camelCase")]
struct ReadRequest {
    /// The version of the core's mirror. If it is not the collector's, the reply starts with all that was sent before.
    have: u32,
    whole: bool,
    rendering: Option<String>,
    /// The ordinals of the refs that end here.
    retire: Vec<u32>,
    begin: Option<Limits>,
}

page_functions! {
    Collector;
    "read" => ReadDocument { options: ReadRequest } -> Read;
    "waitAndRead" => WaitAndRead { options: WaitOptions, have: u32, most_elements: usize, load_ms: f64 } -> (Report, Option<Read>);
}

impl Page {
    pub fn url(&self) -> &str {
        &self.root.value
    }

    pub fn title(&self) -> &str {
        &self.root.name
    }

    /// Names the top document, across restarts of the worker too.
    pub fn token(&self) -> String {
        self.documents[0].facts.borrow().token.clone()
    }

    pub fn document_of(&self, key: Key) -> Option<&Rc<Document>> {
        self.documents.iter().find(|document| document.serial == key.document)
    }
}

/// `page` begins the sentence.
pub fn opted_out(page: &str) -> Problem {
    let message = format!("{page} asks agents to stay out, by a meta tag. Navigate away, or tell the user.");
    Problem::new(Code::OptOut, message)
}

impl Tab {
    pub async fn read(&self, reading: ReadOptions) -> Result<Page> {
        loop {
            let top = self.top_document().await?;
            match self.answer(self.read_tree(top.clone(), reading)).await {
                Ok(documents) => return Ok(Page { root: Rc::new(self.page_item(&top)), documents }),
                Err(problem) if is_document_gone(&problem) => self.next_event(50.0).await,
                Err(problem) => return Err(problem),
            }
        }
    }

    /// For one who looks straight after an action that began at `since`, and may have ended with a read.
    pub async fn read_unless_fresh(&self, since: f64) -> Result<Page> {
        let top = self.top_document().await?;
        if self.has_frames(&top) || top.facts.borrow().read_at <= (since + 1.0).max(self.ports.now() - FRESH_MS) {
            return self.read(ReadOptions::default()).await;
        }
        Ok(self.as_read(&top))
    }

    fn page_item(&self, top: &Document) -> Item {
        let (facts, mirror) = (top.facts.borrow(), top.mirror.borrow());
        let unreachable = self.state().frames.top().and_then(|frame| frame.unreachable.clone());
        let (name, value) =
            (tabroost_base::text::shorten(&facts.title, 300), unreachable.unwrap_or_else(|| facts.url.clone()));
        Item {
            key: mirror.key(0),
            role: "page".to_owned(),
            name,
            value,
            children: mirror.outline().to_vec(),
            ..Item::default()
        }
    }

    fn read_tree(&self, document: Rc<Document>, reading: ReadOptions) -> LocalBoxFuture<'_, Result<Vec<Rc<Document>>>> {
        async move {
            self.refresh(&document, reading).await?;
            let frames: Vec<_> =
                self.state().frames.children_of(&document.frame).map(|frame| frame.id.clone()).collect();
            let inner = join_all(frames.iter().map(|frame| self.read_frame(&document, frame, reading))).await;
            Ok([document].into_iter().chain(inner.into_iter().flatten()).collect())
        }
        .boxed_local()
    }

    async fn read_frame(&self, parent: &Document, frame: &str, reading: ReadOptions) -> Vec<Rc<Document>> {
        let Some(owner) = parent.mirror.borrow().owner_of(frame) else { return Vec::new() };
        let is_navigating = || self.state().frames.get(frame).is_some_and(|frame| frame.is_navigating());
        let is_closed = !self.access_in(frame).0.may_read();
        let documents = match self.known_document(frame).filter(|_| !is_navigating() && !is_closed) {
            Some(document) => self.ports.within(FRAME_MS, self.read_tree(document, reading)).await.and_then(Result::ok),
            None => None,
        };
        let mut mirror = parent.mirror.borrow_mut();
        let note =
            |role: &str| Rc::from([Rc::new(Item { key: mirror.key(owner), role: role.to_owned(), ..Item::default() })]);
        let (outline, documents) = match documents {
            Some(documents) if documents[0].facts.borrow().opt_out => (note("withheld"), Vec::new()),
            Some(documents) => {
                let outline = documents[0].mirror.borrow().outline();
                (outline, documents)
            }
            None if is_closed => (note("withheld"), Vec::new()),
            None => (note("loading"), Vec::new()),
        };
        mirror.embed(owner, outline);
        documents
    }

    /// Reads one document.
    pub async fn refresh(&self, document: &Document, reading: ReadOptions) -> Result<()> {
        let _alone = document.reading.turn().await;
        let rendering = match document.facts.borrow().version {
            0 => {
                join(document.rendering(), self.prepare_probes(document)).map(|(rendering, ())| rendering).boxed_local()
            }
            _ if reading.whole || document.is_large() => document.rendering().boxed_local(),
            _ => ready(None).boxed_local(),
        };
        let rendering = rendering.await;
        for round in 0..MAX_ROUNDS {
            let begin =
                reading.action.filter(|(seq, _)| document.armed_for.replace(*seq) != *seq).map(|(_, limits)| limits);
            let (have, whole) = (document.facts.borrow().version, reading.whole && round == 0);
            let retire = document.retiring.borrow().clone();
            let options = ReadRequest { have, whole, rendering: rendering.clone(), retire: retire.clone(), begin };
            let read = document.call(ReadDocument { options }).await?;
            document.retiring.borrow_mut().drain(..retire.len());
            if !self.take_in(document, read, None).await {
                break;
            }
        }
        Ok(())
    }

    /// Whether the document has to be read again. `roots` are its closed shadow roots, if they are known.
    async fn take_in(&self, document: &Document, read: Read, roots: Option<Vec<i64>>) -> bool {
        let Read { facts, recalled, patch, supplements } = read;
        let (runs, wants) = (self.number(&facts.token, facts.ordinals), facts.probe);
        document.facts.replace(Facts { read_at: self.ports.now(), ..facts });
        let ended = {
            let mut mirror = document.mirror.borrow_mut();
            if let Some(recalled) = recalled {
                mirror.clear();
                mirror.apply(recalled, |ordinal| ref_of(&runs, ordinal));
            }
            let ended = mirror.apply(patch, |ordinal| ref_of(&runs, ordinal));
            mirror.supplement(supplements, |ordinal| ref_of(&runs, ordinal));
            ended
        };
        document.retiring.borrow_mut().extend(ended.iter().filter_map(|reference| ordinal_of(&runs, *reference)));
        self.probe(document, wants, roots).await || !document.retiring.borrow().is_empty()
    }

    /// Whether a read of the top document is one of the whole page, and takes a single call.
    pub fn is_read_at_once(&self, top: &Document) -> bool {
        !top.is_large() && !self.has_frames(top)
    }

    fn has_frames(&self, document: &Document) -> bool {
        self.state().frames.children_of(&document.frame).next().is_some()
    }

    /// The collector's `waitForWork`, and in the same call the page as it is then, unless that takes more after all.
    /// A document that `is_early` first gets a moment to load.
    pub async fn wait_and_read(
        &self,
        top: &Rc<Document>,
        options: WaitOptions,
        is_early: bool,
    ) -> Result<(Report, Option<Page>)> {
        let have = top.facts.borrow().version;
        let load_ms = if is_early { QUICK_LOAD_MS } else { 0.0 };
        let asked = top.call(WaitAndRead { options, have, most_elements: FEW_ELEMENTS, load_ms });
        let (answer, roots) = match is_early && have == 0 {
            true => join(asked, self.roots_after_read(top).map(Some)).await,
            false => (join(asked, self.prepare_probes(top)).await.0, None),
        };
        let (report, read) = answer?;
        let alone = top.reading.turn().await;
        let Some(read) = read.filter(|_| top.facts.borrow().version == have) else {
            if roots.is_some() {
                self.probe(top, Wants::default(), roots).await;
            }
            return Ok((report, None));
        };
        if self.take_in(top, read, roots).await {
            drop(alone);
            self.refresh(top, ReadOptions::default()).await?;
        }
        Ok((report, (!self.has_frames(top)).then(|| self.as_read(top))))
    }

    fn as_read(&self, top: &Rc<Document>) -> Page {
        Page { root: Rc::new(self.page_item(top)), documents: vec![top.clone()] }
    }
}
