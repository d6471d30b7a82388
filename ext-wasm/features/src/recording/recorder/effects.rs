//! What a step changed on the page.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use tabroost_base::text::shorten;
use tabroost_chrome::debugger::TabId;
use tabroost_page::snapshot::Item;
use tabroost_page::tab::{ReadOptions, Tab};

use super::ActiveRecording;
use crate::recording::run::{Part, is_write};
use crate::steps::wording::{self, Notice, Tone};

const MOST_TEXTS: usize = 12;
const MOST_REMEMBERED: usize = 200_000;
/// Longer than this, a page is taken to hang.
const READ_MS: f64 = 5000.0;

/// What a tab has said.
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

/// Credits `step` with what is new since the last look. `is_whole` says that the items include those of frames.
fn look(
    live: &ActiveRecording,
    tab: TabId,
    step: Option<usize>,
    items: &[Rc<Item>],
    notices: Vec<Notice>,
    is_whole: bool,
) {
    let mut said = live.watch(tab, |watch| std::mem::take(&mut watch.said));
    let is_whole = is_whole || items.iter().all(|top| top.first(&|item| item.role == "iframe").is_none());
    let texts = wording::texts(items);
    let mut now: HashSet<_> = texts.iter().map(|one| digest(&one.text)).collect();
    let mut repeatable = HashSet::new();
    if let Some((step, last)) = step.zip(said.last.as_ref()) {
        let fresh_notices = || notices.iter().filter(|notice| !said.notices.contains(notice));
        let fresh = texts.iter().filter(|one| !last.contains(&digest(&one.text)));
        let fresh: Vec<_> = fresh.filter(|one| one.announced || !said.earlier.contains(&digest(&one.text))).collect();
        let is_gone = live.run.borrow().steps[step].action.target().is_some_and(|target| {
            (is_whole || target.frame.is_empty()) && !wording::offers(items, &target.role, target.name())
        });
        live.edit_step(step, |step| {
            let effects = &mut step.effects;
            let add = |list: &mut Vec<String>, text: &str| {
                if list.len() < MOST_TEXTS && !list.iter().any(|known| known == text) {
                    list.push(text.to_owned());
                }
            };
            for Notice { text, tone } in fresh_notices() {
                match tone {
                    Tone::Good => add(&mut effects.confirmed, &shorten(text, 200)),
                    Tone::Bad => add(&mut effects.alarms, &shorten(text, 200)),
                    Tone::Plain if said.earlier.contains(&digest(text)) => {}
                    Tone::Plain => add(&mut effects.announced, &shorten(text, 200)),
                }
            }
            for one in fresh.iter().filter(|one| !notices.iter().any(|notice| notice.text == one.text)) {
                let is_announced = one.announced && fresh_notices().next().is_none();
                let others = if one.is_listed { &mut effects.listed } else { &mut effects.shown };
                add(if is_announced { &mut effects.announced } else { others }, &one.text);
            }
            effects.closes = is_gone;
            // The answer to a write may be given again to the next.
            if effects.requests.iter().any(|caused| is_write(&caused.method)) {
                repeatable.extend(effects.shown.iter().chain(&effects.announced).map(|text| digest(text)));
            }
        });
    }
    if said.earlier.len() < MOST_REMEMBERED {
        said.earlier.extend(now.iter().copied().chain(notices.iter().map(|notice| digest(&notice.text))));
        items.iter().for_each(|top| top.walk(&mut |item, _| said.earlier.extend([digest(&item.value)])));
        said.earlier.retain(|text| !repeatable.contains(text));
    }
    if is_whole {
        said.notices.clear();
    } else {
        now.extend(said.last.take().into_iter().flatten());
    }
    said.notices.extend(notices);
    said.notices.dedup();
    said.last = Some(now);
    live.watch(tab, |watch| watch.said = said);
}

/// The page as a step found it. Whatever the step before has brought up is there, however late a read of it comes.
pub(super) fn note_before_step(live: &ActiveRecording, tab: TabId, items: &[Rc<Item>], notices: Vec<Notice>) {
    look(live, tab, live.last_step_in(tab), items, notices, false);
}

/// Reads the page, and credits `step` with the texts that are new since the last read.
pub(super) async fn note_changes(live: &ActiveRecording, tab: &Tab, step: Option<usize>) {
    let read = live.env.ports.within(READ_MS, tab.answer_if_staying(tab.read(ReadOptions::default()))).await;
    let Some(Ok(Some(page))) = read else { return };
    let notices = wording::notices(tab, &page.documents).await;
    if !live.is_recording() {
        return;
    }
    let (visit, title) = (live.visit_of(tab.id), live.secrets.borrow().text(page.title()));
    if let Some(known) = live.run.borrow_mut().visits.get_mut(visit).filter(|known| known.title != title) {
        known.title = title;
        live.touch(Part::Visit(visit));
    }
    // The page may already show what a later step did, whose own look gives it the credit.
    let is_first = live.watch(tab.id, |watch| watch.said.last.is_none());
    if step == live.last_step_in(tab.id) || is_first {
        look(live, tab.id, step, &page.root.children, notices, true);
        live.want_picture(tab.id);
    }
}
