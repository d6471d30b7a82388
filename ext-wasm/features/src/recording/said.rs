//! What a tab has said, and which of it a step brought up.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use tabroost_base::text::shorten;
use tabroost_page::snapshot::Item;

use super::run::{Step, is_write};
use crate::steps::wording::{self, Notice, Tone};

const MOST_TEXTS: usize = 12;
const MOST_REMEMBERED: usize = 200_000;

#[derive(Default)]
pub(super) struct Said {
    /// At the last look, if there has been one.
    last: Option<HashSet<u64>>,
    notices: Vec<Notice>,
    /// On any page. What comes back with a page is its furniture, and no step's doing.
    earlier: HashSet<u64>,
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

fn add(list: &mut Vec<String>, text: &str) {
    if list.len() < MOST_TEXTS && !list.iter().any(|known| known == text) {
        list.push(text.to_owned());
    }
}

impl Said {
    pub fn has_looked(&self) -> bool {
        self.last.is_some()
    }

    /// Whether the page had this text at the last look.
    pub fn shows(&self, text: &str) -> bool {
        self.last.as_ref().is_some_and(|last| last.contains(&digest(text)))
    }

    /// Credits `step` with what is new since the last look. `is_whole` says that the items include those of frames.
    pub fn look(&mut self, step: Option<&mut Step>, items: &[Rc<Item>], notices: Vec<Notice>, is_whole: bool) {
        let is_whole = is_whole || items.iter().all(|top| top.first(&|item| item.role == "iframe").is_none());
        let texts = wording::texts(items);
        let mut now: HashSet<_> = texts.iter().map(|one| digest(&one.text)).collect();
        let mut repeatable = HashSet::new();
        if let Some(Step { action, effects, .. }) = step.filter(|_| self.has_looked()) {
            let fresh_notices = || notices.iter().filter(|notice| !self.notices.contains(notice));
            for Notice { text, tone } in fresh_notices() {
                match tone {
                    Tone::Good => add(&mut effects.confirmed, &shorten(text, 200)),
                    Tone::Bad => add(&mut effects.alarms, &shorten(text, 200)),
                    Tone::Plain if self.earlier.contains(&digest(text)) => {}
                    Tone::Plain => add(&mut effects.announced, &shorten(text, 200)),
                }
            }
            let fresh = texts.iter().filter(|one| !self.shows(&one.text));
            let fresh = fresh.filter(|one| one.announced || !self.earlier.contains(&digest(&one.text)));
            for one in fresh.filter(|one| !notices.iter().any(|notice| notice.text == one.text)) {
                let is_announced = one.announced && fresh_notices().next().is_none();
                let others = if one.is_listed { &mut effects.listed } else { &mut effects.shown };
                add(if is_announced { &mut effects.announced } else { others }, &one.text);
            }
            effects.closes = action.target().is_some_and(|target| {
                (is_whole || target.frame.is_empty()) && !wording::offers(items, &target.role, target.name())
            });
            // The answer to a write may be given again to the next.
            if effects.requests.iter().any(|caused| is_write(&caused.method)) {
                repeatable.extend(effects.shown.iter().chain(&effects.announced).map(|text| digest(text)));
            }
        }
        if self.earlier.len() < MOST_REMEMBERED {
            self.earlier.extend(now.iter().copied().chain(notices.iter().map(|notice| digest(&notice.text))));
            items.iter().for_each(|top| top.walk(&mut |item, _| self.earlier.extend([digest(&item.value)])));
            self.earlier.retain(|text| !repeatable.contains(text));
        }
        if is_whole {
            self.notices.clear();
        } else {
            now.extend(self.last.take().into_iter().flatten());
        }
        self.notices.extend(notices);
        self.notices.dedup();
        self.last = Some(now);
    }
}
