//! Finds the control that brings a table's next rows. A wrong click is worse than a missed page, so doubt means none.

use std::collections::BTreeSet;

use url::Url;

use super::Node;
use super::grid::is_table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    More,
    NextPage,
    /// It could as well be a wizard's or a carousel's.
    Next,
}

const ROW_WORDS: &str = "rows results items entries records products posts orders";

/// What a control with this label brings, in the languages that we know.
pub(crate) fn kind_of(label: &str) -> Option<Kind> {
    let label = label.to_lowercase();
    let words: Vec<_> = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_rows = |word: &str| ROW_WORDS.split(' ').any(|noun| noun == word);
    match words[..] {
        ["load", "more", ..] | ["show" | "view" | "see", "more"] | ["mehr", "laden" | "anzeigen"] => Some(Kind::More),
        ["show" | "view" | "see", "more", noun] | ["more", noun] if is_rows(noun) => Some(Kind::More),
        ["next", "page"] | ["go", "to", "next", "page"] | ["go", "to", "the", "next", "page"] => Some(Kind::NextPage),
        ["nächste", "seite"] | ["page", "suivante"] | ["página", "siguiente"] | ["下一页" | "次のページ"] => {
            Some(Kind::NextPage)
        }
        ["next" | "older", noun] if is_rows(noun) => Some(Kind::NextPage),
        ["go", "to", "next"] | ["next" | "older" | "weiter" | "suivant" | "siguiente" | "次へ"] => Some(Kind::Next),
        [] if ["›", ">", "→", "❯", "»"].contains(&label.trim()) => Some(Kind::Next),
        _ => None,
    }
}

fn name_kind(control: Node) -> Option<Kind> {
    [control.get("aria-label"), &control.label(), control.get("title")].into_iter().find_map(kind_of)
}

fn is_control(node: Node) -> bool {
    matches!(node.tag(), "a" | "button")
        || matches!(node.role(), "button" | "link")
        || (node.tag() == "input" && matches!(node.get("type"), "button" | "submit"))
}

pub(super) fn is_disabled(control: Node) -> bool {
    [control].into_iter().chain(control.parent()).any(|node| {
        node.attribute("disabled").is_some()
            || node.get("aria-disabled") == "true"
            || node.get("class").split([' ', '-', '_']).any(|word| word == "disabled")
    })
}

/// Whether what is around it speaks of pages.
fn is_in_pager(control: Node) -> bool {
    [control].into_iter().chain(control.ancestors()).take(4).any(|node| {
        let text = if node.end() - node.at < 80 { node.text().to_lowercase() } else { String::new() };
        let names = [node.name_words().join(" "), node.get("aria-label").to_lowercase()].join(" ");
        ["pager", "paging", "paginat"].iter().any(|word| names.contains(word))
            || (text.len() < 120 && text.split(' ').any(|word| word == "page"))
    })
}

/// In a row of page numbers, the one after the current. `Err` with any of them if none is marked as current.
fn next_number<'a>(controls: &[Node<'a>]) -> Result<Option<Node<'a>>, Node<'a>> {
    let number = |node: Node| node.text().parse::<usize>().ok();
    let holds_only_numbers = |outer: &Node| {
        let words: Vec<_> = outer.subtree().filter(|node| node.is_text()).map(Node::text).collect();
        let numbers: Vec<usize> = words.iter().flat_map(|text| text.split(' ')).flat_map(str::parse).collect();
        numbers.len() > 1 && numbers.is_sorted() && numbers.windows(2).any(|pair| pair[0] + 1 == pair[1])
    };
    let strip_of = |control: &Node<'a>| {
        let near = control.ancestors().take(3).take_while(|outer| outer.end() - outer.at < 200);
        near.filter(|_| number(*control).is_some()).find(holds_only_numbers).map(|strip| (*control, strip))
    };
    let Some((any, strip)) = controls.iter().find_map(strip_of) else { return Ok(None) };
    let is_current = |text: &Node| {
        let around = || text.ancestors().take_while(|outer| outer.at != strip.at);
        let is_marked = |node: Node| {
            !matches!(node.get("aria-current"), "" | "false")
                || node.name_words().iter().any(|word| ["active", "current", "selected"].contains(&word.as_str()))
        };
        around().any(|node| is_marked(node) || (is_control(node) && is_disabled(node))) || !around().any(is_control)
    };
    let numbered = strip.subtree().filter(|node| node.is_text() && number(*node).is_some());
    let [current] = numbered.filter(is_current).flat_map(number).collect::<Vec<_>>()[..] else { return Err(any) };
    let next = controls.iter().find(|control| strip.contains(**control) && number(**control) == Some(current + 1));
    next.map_or(Ok(None), |next| if next.href().is_some() || is_in_pager(*next) { Ok(Some(*next)) } else { Err(*next) })
}

/// The link, in any language, whose address is the page's own with the next page's number or offset.
fn next_by_address<'a>(controls: impl Iterator<Item = Node<'a>>, page: &Url) -> Option<Node<'a>> {
    let is_count = |name: &str| ["page", "paged", "offset", "start", "skip"].contains(&name);
    let parts = |url: &Url| {
        let (counts, rest): (Vec<_>, Vec<_>) = url.query_pairs().into_owned().partition(|(name, _)| is_count(name));
        (counts, rest.into_iter().filter(|(_, value)| !value.is_empty()).collect::<BTreeSet<_>>())
    };
    let (own_counts, own_rest) = parts(page);
    let step_to = |control: Node| {
        let to =
            Url::parse(control.href()?).ok().filter(|to| to.origin() == page.origin() && to.path() == page.path())?;
        let (counts, rest) = parts(&to);
        let [(name, count)] = counts.as_slice() else { return None };
        let is_number = name.starts_with("page");
        let own = own_counts.iter().find(|(own, _)| own == name).map(|(_, own)| own.parse::<u64>());
        let step = count.parse::<u64>().ok()?.checked_sub(own.unwrap_or(Ok(is_number.into())).ok()?)?;
        (rest == own_rest && (step == 1 || step > 1 && !is_number)).then_some(step)
    };
    controls.filter_map(|control| Some((step_to(control)?, control))).min_by_key(|(step, _)| *step).map(|(_, it)| it)
}

fn leaves(control: Node, page: &Url) -> bool {
    control.href().and_then(|href| Url::parse(href).ok()).is_some_and(|to| to.origin() != page.origin())
}

fn turns_page(control: Node, page: &Url) -> bool {
    let is_next = control.get("rel").split_whitespace().any(|word| word == "next");
    let named = name_kind(control);
    let is_wizard = |outer: Node| {
        matches!(outer.tag(), "form" | "dialog")
            || outer.role() == "dialog"
            || outer
                .name_words()
                .iter()
                .any(|word| ["wizard", "step", "stepper", "checkout", "carousel"].contains(&word.as_str()))
    };
    let is_safe = || control.href().is_some() || is_in_pager(control) || !control.ancestors().any(is_wizard);
    !leaves(control, page) && (is_next || named.is_some_and(|kind| kind != Kind::Next || is_safe()))
}

/// Whether it says that it adds to the rows, as "Load more" does.
pub(crate) fn adds_rows(control: Node) -> bool {
    name_kind(control) == Some(Kind::More)
}

pub enum Pager<'a> {
    /// There is none, or it is disabled.
    Ended,
    Control(Node<'a>),
    /// There is one that may mean something else.
    Doubtful(Node<'a>),
}

/// The nearest control for `table`, outside its `rows`, that belongs to no other table.
pub fn find<'a>(root: Node<'a>, table: Node<'a>, rows: &[Node], page: &Url) -> Pager<'a> {
    let others: Vec<_> =
        root.subtree().filter(|it| is_table(*it) && !it.contains(table) && !table.contains(*it)).collect();
    let shared = |control: Node| [table].into_iter().chain(table.ancestors()).find(|outer| outer.contains(control));
    let is_ours = |control: &Node| {
        let from = if control.at > table.at { table.at } else { shared(*control).map_or(0, |outer| outer.at) };
        let is_theirs = |other: &Node| {
            (from..control.at).contains(&other.at)
                || other.ancestors().take_while(|outer| !outer.contains(table)).any(|outer| outer.contains(*control))
        };
        // A last row that holds nothing else may be the control.
        let is_in_row = rows.iter().any(|row| row.contains(*control) && row.text() != control.text());
        !is_in_row && !others.iter().any(is_theirs)
    };
    let is_named = |node: &Node| node.get("rel").contains("next") || name_kind(*node).is_some();
    let controls = || root.subtree().filter(|node| is_control(*node));
    // Beside a "next", » leads to the last page.
    let distance = |control: &Node| {
        (std::cmp::Reverse(shared(*control).map(|outer| outer.at)), control.at < table.at, control.label() == "»")
    };
    match controls().filter(is_named).filter(is_ours).min_by_key(distance) {
        Some(control) if is_disabled(control) => Pager::Ended,
        Some(control) if turns_page(control, page) => Pager::Control(control),
        Some(control) => Pager::Doubtful(control),
        None => {
            let mut numbers: Vec<_> =
                controls().filter(|it| it.text().parse::<usize>().is_ok()).filter(is_ours).collect();
            numbers.sort_by_key(distance);
            match next_number(&numbers) {
                Ok(None) => next_by_address(controls().filter(is_ours), page).map_or(Pager::Ended, Pager::Control),
                Ok(Some(control)) if !leaves(control, page) => Pager::Control(control),
                Ok(Some(control)) | Err(control) => Pager::Doubtful(control),
            }
        }
    }
}
