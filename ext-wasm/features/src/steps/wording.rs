//! What a page says, and which of it is new.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;
use serde::Deserialize;
use tabroost_base::text::shorten;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Item, is_control};
use tabroost_page::tab::{Document, Tab};
use url::Url;

/// A frame that hangs must not hold up the page around it.
const FRAME_MS: f64 = 2000.0;
const MAX_TEXT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "NoticeTone"))]
pub enum Tone {
    Good,
    Plain,
    Bad,
}

/// A text that the page marks as a message, by its role, its class or its colour.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Notice {
    pub text: String,
    pub tone: Tone,
}

page_functions! {
    Collector;
    "notices" => Notices {} -> Vec<Notice>;
}

/// Those of every document that answers.
pub async fn notices(tab: &Tab, documents: &[Rc<Document>]) -> Vec<Notice> {
    let asked =
        documents.iter().map(|document| tab.ports.within(FRAME_MS, tab.answer_if_staying(document.call(Notices {}))));
    join_all(asked).await.into_iter().filter_map(|answer| answer?.ok()?).flatten().collect()
}

pub(crate) fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageText {
    pub text: String,
    /// In an alert or a status.
    pub announced: bool,
    /// In a row, a control or a heading, where no message stands.
    pub is_listed: bool,
}

/// Every text of these items, without what their fields hold and offer.
pub fn texts(items: &[Rc<Item>]) -> Vec<PageText> {
    let announces = |item: &Item| matches!(item.role.as_str(), "alert" | "status" | "alertdialog");
    let lists = |item: &Item| item.role == "row" || item.role == "heading" || is_control(&item.role);
    let mut said = Vec::new();
    for top in items {
        top.walk(&mut |item, path| {
            let any = |test: &dyn Fn(&Item) -> bool| test(item) || path.iter().any(|above| test(above));
            let (announced, is_listed) = (any(&announces), any(&lists));
            let is_content = item.role != "option" && !item.is_supplement;
            let own = [&item.name, &item.text].into_iter().filter(|text| is_content && !text.is_empty());
            said.extend(own.map(|text| PageText { text: shorten(text, MAX_TEXT), announced, is_listed }));
        });
    }
    said
}

/// What `after` says and `before` did not.
pub fn fresh(before: &Item, after: &Item) -> Vec<PageText> {
    let mut known: HashSet<_> = texts(&before.children).into_iter().map(|said| said.text).collect();
    texts(&after.children).into_iter().filter(|said| known.insert(said.text.clone())).collect()
}

/// Whether it ends as a sentence does, in whatever script.
pub fn is_sentence(text: &str) -> bool {
    text.ends_with(['.', '!', '。', '！', '।']) && !text.ends_with("...")
}

/// Whether the page has this control outside its rows, as it has a form's button until the form is done with.
pub fn offers(items: &[Rc<Item>], role: &str, name: &str) -> bool {
    let is_it = |item: &Rc<Item>| item.role == role && item.name == name;
    items.iter().any(|item| item.role != "row" && (is_it(item) || offers(&item.children, role, name)))
}
