//! Reads a tab's documents into one tree, and says what it could not read.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_act::pdf::{self, Pdf};
use tabroost_act::reveal;
use tabroost_base::text::{listed, quoted, shorten};
use tabroost_call::context::TabCx;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::page_functions;
use tabroost_page::scripts::SelectorsOf;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::{Document, Page, ReadOptions};
use tabroost_protocol::{Problem, Result};

use super::tree::{BLOCK, Node, PREFORMATTED, Record, Tree};

const MOST_NODES: usize = 150_000;
const FRAME_MS: f64 = 3000.0;
const PDF_MS: f64 = 15_000.0;

#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// Flag the elements that match this selector.
    pub mark: Option<&'a str>,
    pub boxes: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Content"))]
struct Answer {
    url: String,
    title: String,
    #[cfg_attr(feature = "typescript", ts(type = "unknown[][]"))]
    nodes: Vec<Record>,
    cut: bool,
    #[cfg_attr(feature = "typescript", ts(type = "number[]"))]
    view: [i32; 4],
}

pub struct Content {
    pub url: String,
    pub title: String,
    /// The viewport, as a box on the page.
    pub view: [i32; 4],
    pub tree: Tree,
    pub documents: Vec<Rc<Document>>,
    /// Whether the page has more than one read holds.
    pub is_cut: bool,
    /// Whether not even the root was there to be seen.
    pub is_blank: bool,
    pub gaps: Vec<Value>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ContentOptions {
    /// Only this element.
    root: Option<NodeId>,
    /// Flag the elements that match this selector.
    mark: Option<String>,
    boxes: bool,
    most_nodes: usize,
}

page_functions! {
    Collector;
    /// Null if `mark` is no selector.
    "readContent" => ReadContent { options: ContentOptions } -> Option<Answer>;
}

/// Something that a result lacks, in the shape of the evidence system's gaps.
pub fn gap(dimension: &str, reason: impl Into<String>) -> Value {
    json!({ "dimension": dimension, "reason": reason.into(), "impact": "method-failed", "reducesConfidence": true })
}

pub fn pdf_gap(pdf: &Pdf) -> Option<Value> {
    let numbers: Vec<_> = pdf.pages_without_text().iter().map(usize::to_string).collect();
    let reason = format!("These pages of the PDF have no text, and may be scans: {}.", listed(&numbers, 20, ", "));
    (!numbers.is_empty()).then(|| gap("content", reason + " Read a scan with ocr_screenshot."))
}

/// The document that the client is in, with its frames.
pub async fn page(cx: &TabCx, wanted: Wanted<'_>) -> Result<Content> {
    loop {
        // This read finds closed shadow roots and the owners of frames.
        let page = cx.tab.read(ReadOptions::default()).await?;
        let unseen = reveal::fading_content(cx, &page).await?;
        let reason = "Some parts are transparent until they are scrolled to, and were not read. Call again for more.";
        match part(cx, &page, cx.document().await?, None, wanted).await {
            Ok(mut content) if unseen > 0 => {
                content.gaps.push(gap("content", reason));
                return Ok(content);
            }
            Err(problem) if is_document_gone(&problem) => cx.tab.next_event(50.0).await,
            content => return content,
        }
    }
}

/// One element of a page that has just been read, or else the whole document.
pub async fn part(
    cx: &TabCx,
    page: &Page,
    document: Rc<Document>,
    root: Option<NodeId>,
    wanted: Wanted<'_>,
) -> Result<Content> {
    let mut reader = Reader { cx, page, wanted, records: vec![], documents: vec![], is_cut: false, gaps: vec![] };
    let mut answer = reader.ask(&document, root).await?;
    reader.add(document, std::mem::take(&mut answer.nodes), 0, [0, 0]).await;
    let Reader { records, documents, is_cut, mut gaps, .. } = reader;
    if is_cut {
        gaps.push(gap("content", "The page is too large to read whole, so its end is missing."));
    }
    let Answer { url, title, view, .. } = answer;
    let (title, is_blank) = (shorten(&title, 300), records.is_empty());
    Ok(Content { url, title, view, tree: Tree::new(records), documents, is_cut, is_blank, gaps })
}

struct Reader<'a> {
    cx: &'a TabCx,
    page: &'a Page,
    wanted: Wanted<'a>,
    records: Vec<Record>,
    documents: Vec<Rc<Document>>,
    is_cut: bool,
    gaps: Vec<Value>,
}

impl Reader<'_> {
    async fn ask(&mut self, document: &Document, root: Option<NodeId>) -> Result<Answer> {
        if document.facts.borrow().is_pdf {
            return self.read_pdf(document).boxed_local().await;
        }
        let Wanted { mark, boxes } = self.wanted;
        let room = MOST_NODES.saturating_sub(self.records.len());
        let options = ContentOptions { root, mark: mark.map(str::to_owned), boxes, most_nodes: room };
        let answer = self.cx.tab.ask(document, ReadContent { options }).await?;
        let complaint = || format!("is not a valid CSS selector: {}.", quoted(mark.unwrap_or_default(), 200));
        answer.inspect(|answer| self.is_cut |= answer.cut).ok_or_else(|| Problem::invalid("selector", complaint()))
    }

    /// Each of its pages becomes a block of lines.
    async fn read_pdf(&mut self, document: &Document) -> Result<Answer> {
        let pdf = pdf::shown_in(self.cx, document).await?;
        self.gaps.extend(pdf_gap(&pdf));
        let block = |depth| Record { depth, name: "div".to_owned(), id: 1, flags: BLOCK, ..Record::default() };
        let mut nodes = vec![block(0)];
        for text in &pdf.pages {
            nodes.push(Record { flags: BLOCK | PREFORMATTED, ..block(1) });
            nodes.push(Record { depth: 2, name: text.clone(), ..Record::default() });
        }
        let url = document.facts.borrow().url.clone();
        Ok(Answer { url, title: pdf.title, nodes, cut: false, view: [0; 4] })
    }

    fn add(
        &mut self,
        document: Rc<Document>,
        nodes: Vec<Record>,
        depth: usize,
        [x, y]: [i32; 2],
    ) -> LocalBoxFuture<'_, ()> {
        let number = self.documents.len();
        self.documents.push(document);
        async move {
            for mut record in nodes {
                (record.depth, record.document) = (record.depth + depth, number);
                (record.rect[0], record.rect[1]) = (record.rect[0] + x, record.rect[1] + y);
                let frame = record.attributes.pop_if(|(name, _)| name == "frame");
                record.flags |= if frame.is_some() { BLOCK } else { 0 };
                let (below, corner) = (record.depth + 1, [record.rect[0], record.rect[1]]);
                self.records.push(record);
                if let Some((_, frame)) = frame {
                    self.add_frame(&frame, below, corner).await;
                }
            }
        }
        .boxed_local()
    }

    async fn add_frame(&mut self, frame: &str, depth: usize, corner: [i32; 2]) {
        let (cx, page) = (self.cx, self.page);
        if let Some(document) = page.documents.iter().find(|document| document.frame == frame)
            && let patience = if document.facts.borrow().is_pdf { PDF_MS } else { FRAME_MS }
            && let Some(Ok(answer)) = cx.ports().within(patience, self.ask(document, None)).await
        {
            return self.add(document.clone(), answer.nodes, depth, corner).await;
        }
        let is_open = cx.tab.access_in(frame).0.may_read();
        let url = cx
            .tab
            .state()
            .frames
            .get(frame)
            .filter(|_| is_open)
            .map(|frame| shorten(&frame.url, 200))
            .unwrap_or_default();
        let reason = format!("The frame {url} was not read: it is loading, does not answer, or is closed to agents.");
        self.gaps.push(gap("frame", reason));
    }
}

impl Content {
    pub fn document_of(&self, node: Node) -> &Rc<Document> {
        &self.documents[node.record().document]
    }

    /// A selector that matches the element alone in its document.
    pub async fn selector_of(&self, cx: &TabCx, node: Node<'_>) -> Option<String> {
        let found = cx.tab.ask(self.document_of(node), SelectorsOf { ids: vec![node.record().id] }).await;
        found.ok()?.pop()?
    }
}
