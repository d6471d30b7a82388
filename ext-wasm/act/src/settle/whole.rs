//! Whether a page that has just loaded shows its content, so that its far timers are likely housekeeping.

use tabroost_page::snapshot::{Elements, Item};
use tabroost_page::tab::Page;

/// A page with fewer may be a splash screen, or a shell around content that is still to come.
const FEWEST_CONTROLS: usize = 20;
const FEWEST_LINES_IN_MAIN: usize = 5;
const LONGEST_NOTICE: usize = 60;

fn tells_of_waiting(item: &Item) -> bool {
    let words = item.words();
    let is_notice = !item.is_usable() && words.len() <= LONGEST_NOTICE;
    let says_so = || {
        let lower = words.to_lowercase();
        words.ends_with('…') || words.ends_with("...") || lower.starts_with("loading") || lower.contains("please wait")
    };
    matches!(item.role.as_str(), "progressbar" | "loading") || is_notice && says_so()
}

pub(super) fn looks_whole(page: &Page) -> bool {
    // An empty one has no line.
    let mirror = page.documents[0].mirror.borrow();
    let lines_in = |id| mirror.outline_of(id).iter().map(|item| item.line_count()).sum::<usize>();
    if Elements::new(&mirror)
        .with_role(|role| role == "main")
        .into_iter()
        .any(|id| lines_in(id) <= FEWEST_LINES_IN_MAIN)
    {
        return false;
    }
    let (mut controls, mut waits) = (0, false);
    page.root.walk(&mut |item, above| {
        let is_furniture = above.iter().any(|it| matches!(it.role.as_str(), "navigation" | "banner" | "contentinfo"));
        controls += usize::from(item.is_usable() && !is_furniture);
        // A control's own placeholder may end in dots too.
        waits = waits || tells_of_waiting(item) && !above.iter().any(|it| it.is_usable());
    });
    controls >= FEWEST_CONTROLS && !waits
}
