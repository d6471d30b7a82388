//! Finding items of an outline by text, role and region.

use std::rc::Rc;

use tabroost_base::text::collapse;
use tabroost_page::snapshot::{self, Item, is_control};
use tabroost_page::tab::parse_ref;

use super::Purpose;

pub struct Wanted {
    pub text: Option<String>,
    pub role: Option<String>,
    pub purpose: Purpose,
}

pub struct Match {
    pub item: Rc<Item>,
    /// The row or list item that it is in.
    pub row: Option<Rc<Item>>,
}

/// How well a text fits. Only the best fits on a page count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// But for case, and the colon or star after a label.
    Loose,
    Words,
    Part,
}

pub fn fit(text: &str, wanted: &str) -> Option<Fit> {
    if text == wanted {
        return Some(Fit::Exact);
    }
    let (text, wanted) = (collapse(text).to_lowercase(), wanted.to_lowercase());
    let bare = |text: &str| text.trim_end_matches([':', '*', ' ']).to_owned();
    if bare(&text) == bare(&wanted) {
        return Some(Fit::Loose);
    }
    // Scripts without spaces have no word boundaries to keep to.
    let is_letter = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}');
    let is_whole =
        |at: usize| !is_letter(text[..at].chars().next_back()) && !is_letter(text[at + wanted.len()..].chars().next());
    text.match_indices(&wanted).map(|(at, _)| if is_whole(at) { Fit::Words } else { Fit::Part }).min()
}

fn is_field(item: &Item) -> bool {
    item.is_usable() && !matches!(item.role.as_str(), "link" | "option" | "generic" | "tab")
}

fn best_fit_within(item: &Rc<Item>, text: &str) -> Option<Fit> {
    let mut best = None;
    item.walk(&mut |inner, _| {
        best = [best, fit(&inner.name, text), fit(&inner.text, text)].into_iter().flatten().min()
    });
    best
}

pub fn find(scope: &[Rc<Item>], wanted: &Wanted) -> Vec<Match> {
    let rank = |item: &Rc<Item>| {
        let is_unnamed_option = item.role == "option" && item.reference.is_none();
        if is_unnamed_option || wanted.role.as_ref().is_some_and(|role| item.role != *role) {
            return None;
        }
        if wanted.purpose == Purpose::Fill && !is_field(item) {
            return None;
        }
        let fit = match &wanted.text {
            None => Fit::Exact,
            Some(text) if wanted.role.is_some() && item.name.is_empty() => best_fit_within(item, text)?,
            Some(text) => fit(&item.name, text).into_iter().chain(fit(&item.text, text)).min()?,
        };
        // Case alone does not make a heading a better match than a button.
        let lesser = match wanted.purpose {
            Purpose::Use => !item.is_usable(),
            Purpose::Fill => item.role == "button" || !is_control(&item.role),
            Purpose::Look => false,
        };
        (fit != Fit::Part || wanted.purpose == Purpose::Look).then_some((fit.max(Fit::Loose), lesser, fit))
    };
    best(scope, rank)
}

/// The only field of each section that has this name, for a form whose labels are its headings.
pub fn sole_fields(scope: &[Rc<Item>], name: &str) -> Vec<Match> {
    let is_named = |item: &Rc<Item>| {
        let is_section = matches!(item.role.as_str(), "region" | "group");
        fit(&item.name, name).filter(|fit| is_section && *fit <= Fit::Loose)
    };
    let sole = |section: Match| {
        let mut fields = best(&section.item.children, |item| snapshot::is_field(&item.role).then_some(()));
        fields.pop().filter(|_| fields.is_empty())
    };
    best(scope, is_named).into_iter().filter_map(sole).collect()
}

/// The containers that `region` names: by ref, by name or role, or by a text that a row or a form holds.
pub fn regions(scope: &[Rc<Item>], region: &str) -> Vec<Rc<Item>> {
    let (reference, text) = (parse_ref(region), collapse(region));
    let role = match text.to_lowercase().as_str() {
        "sidebar" | "aside" => "complementary".to_owned(),
        "nav" => "navigation".to_owned(),
        "header" => "banner".to_owned(),
        "footer" => "contentinfo".to_owned(),
        other => other.to_owned(),
    };
    let rank = |item: &Rc<Item>| {
        if reference.is_some() {
            return (item.reference == reference).then_some((Fit::Exact, false));
        }
        if item.children.is_empty() || item.role.ends_with("cell") {
            return None;
        }
        let is_role = item.role == role || (role == "dialog" && item.role == "alertdialog");
        let own = if is_role { Some(Fit::Loose) } else { fit(&item.name, &text) };
        let inner = best_fit_within(item, &text);
        let ranks = own.map(|fit| (fit, false)).into_iter().chain(inner.map(|fit| (fit, true)));
        ranks.filter(|(fit, _)| *fit != Fit::Part).map(|(fit, by_content)| (fit.max(Fit::Loose), by_content)).min()
    };
    best(scope, rank).into_iter().map(|found| found.item).collect()
}

/// The items of the lowest rank, less any that holds another of them.
fn best<R: Ord + Copy>(scope: &[Rc<Item>], rank: impl Fn(&Rc<Item>) -> Option<R>) -> Vec<Match> {
    let mut lowest = None;
    let mut found: Vec<Match> = Vec::new();
    for root in scope {
        root.walk(&mut |item, path| {
            let Some(rank) = rank(item).filter(|rank| lowest.is_none_or(|lowest| *rank <= lowest)) else { return };
            if lowest.replace(rank) != Some(rank) {
                found.clear();
            }
            found.pop_if(|last| path.iter().any(|above| Rc::ptr_eq(above, &last.item)));
            found.push(Match {
                item: item.clone(),
                row: path.iter().rfind(|above| above.is_record()).map(|row| (*row).clone()),
            });
        });
    }
    found
}
