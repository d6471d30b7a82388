//! What a page says, and which of it is new or reads as a complaint.

use std::collections::HashSet;
use std::rc::Rc;

use tabroost_base::text::{shorten, words};
use tabroost_page::snapshot::Item;
use url::Url;

const COMPLAINTS: &str = "error|errors|failed|failure|invalid|denied|rejected|declined|refused|cannot|can t|could not|\
    couldn t|unable|is required|are required|wrong|incorrect|already|sorry|try again|must|not|expired|unavailable|\
    duplicate|insufficient|forbidden|out of stock|too many|too long|too short|please enter|please fill|please select";

/// Whether it reads like a refusal. It knows English only.
pub(crate) fn complains(text: &str) -> bool {
    let text = format!(" {} ", words(text));
    COMPLAINTS.split('|').any(|complaint| text.contains(&format!(" {complaint} ")))
}

pub(crate) fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageText {
    pub text: String,
    /// In an alert or a status.
    pub announced: bool,
}

/// Every text of a page, without what its fields hold and offer.
pub fn texts(page: &Rc<Item>) -> Vec<PageText> {
    let announces = |item: &Item| matches!(item.role.as_str(), "alert" | "status" | "alertdialog");
    let mut said = Vec::new();
    page.walk(&mut |item, path| {
        let announced = announces(item) || path.iter().any(|above| announces(above));
        let is_content = !path.is_empty() && item.role != "option" && !item.is_supplement;
        let own = [&item.name, &item.text].into_iter().filter(|text| is_content && !text.is_empty());
        said.extend(own.map(|text| PageText { text: shorten(text, 200), announced }));
    });
    said
}

/// What `after` says and `before` did not.
pub fn fresh(before: &Rc<Item>, after: &Rc<Item>) -> Vec<PageText> {
    let mut known: HashSet<_> = texts(before).into_iter().map(|said| said.text).collect();
    texts(after).into_iter().filter(|said| known.insert(said.text.clone())).collect()
}
