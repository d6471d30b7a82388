//! Text that came and went during an action, such as a toast.

use std::collections::HashSet;
use std::rc::Rc;

use tabroost_base::text::{quoted, without_numbers};
use tabroost_page::snapshot::Item;
use tabroost_page::snapshot::diff::{Diff, Sign};

const MAX_CANDIDATES: usize = 200;
const MAX_REPORTED: usize = 4;

struct BriefText {
    role: String,
    words: String,
    /// In an alert or a status, which are made for this.
    announced: bool,
}

#[derive(Default)]
pub struct Passing {
    first: Option<Rc<Item>>,
    last: Option<Rc<Item>>,
    /// The read before the last. A page's last state needs no comparing: nothing in it has gone.
    previous: Option<Rc<Item>>,
    briefs: Vec<BriefText>,
}

fn announces(item: &Item) -> bool {
    matches!(item.role.as_str(), "alert" | "status" | "alertdialog" | "log")
}

impl Passing {
    /// Takes each state of the page in turn, starting with the one before the action.
    pub fn see(&mut self, page: &Rc<Item>) {
        self.first.get_or_insert_with(|| page.clone());
        let Some(last) = self.last.replace(page.clone()) else { return };
        let Some(previous) = self.previous.replace(last.clone()) else { return };
        let is_same_page = previous.key == last.key;
        for change in Diff::between(&previous, &last).changes.iter().filter(|change| change.sign != Sign::Removed) {
            change.item.walk(&mut |item, path| {
                let announced = announces(item) || path.iter().any(|above| announces(above));
                let is_new = change.sign == Sign::Added || path.is_empty();
                let is_news = announced || (is_same_page && !item.is_usable());
                if is_new && is_news && !item.words().is_empty() && self.briefs.len() < MAX_CANDIDATES {
                    self.briefs.push(BriefText { role: item.role.clone(), words: item.words().to_owned(), announced });
                }
            });
        }
    }

    /// What was seen on the way and is in neither the first state nor the last. A counter's steps do not count.
    pub fn report(mut self) -> Vec<String> {
        if self.briefs.is_empty() {
            return Vec::new();
        }
        let mut said = HashSet::new();
        for page in [&self.first, &self.last].into_iter().flatten() {
            page.walk(&mut |item, _| said.extend([without_numbers(item.words())]));
        }
        self.briefs.sort_by_key(|brief| !brief.announced);
        let fresh = self.briefs.iter().filter(|brief| said.insert(without_numbers(&brief.words)));
        fresh.take(MAX_REPORTED).map(|brief| format!("{} {}", brief.role, quoted(&brief.words, 300))).collect()
    }
}
