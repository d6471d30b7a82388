//! Chooses the one element that a target means, or none.

use serde::Deserialize;
use tabroost_base::text::{has_words, quoted, without_numbers, words};
use tabroost_page::snapshot::{NodeId, is_plain};

use super::{Context, plain};
use crate::steps::action::{Locators, Target};
use crate::steps::template;
use crate::steps::template::{Piece, Values};

/// Words whose coming or going leaves a name's meaning as it was.
const FILLERS: [&str; 12] =
    ["your", "the", "a", "my", "please", "enter", "now", "changes", "address", "optional", "required", "full"];

/// An element of the page now.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Candidate {
    pub id: NodeId,
    /// Itself, or if the mirror lacks it the nearest ancestor that the mirror lists.
    pub place: NodeId,
    pub role: String,
    pub name: String,
    /// What a person reads on it, where that is not its name. It answers to both.
    pub alias: Option<String>,
    /// A locator leads to it, but it cannot be used.
    pub is_hidden: bool,
    /// For each of the target's locators, whether it leads to this element alone.
    pub located: Vec<bool>,
    /// As a target's.
    pub frame: String,
    /// Which of the page's documents it is in.
    pub document: usize,
}

impl Candidate {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str()].into_iter().chain(self.alias.as_deref())
    }

    pub(super) fn is_located(&self) -> bool {
        self.located.contains(&true)
    }
}

pub type Examined<'a> = (&'a Candidate, Context);

/// Why no element was chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Missing(String),
    Ambiguous(usize),
}

/// A target with a run's values filled in.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub target: Target,
    plain_name: String,
    /// A value that was only a part of the name, or of the row's text, in the demonstration, as a search term is.
    part_of_name: Option<String>,
    part_of_row: Option<String>,
}

/// Roles that a redesign swaps for one another.
fn family(role: &str) -> &str {
    match role {
        "link" | "menuitem" | "tab" => "button",
        role if is_plain(role) => "button",
        "searchbox" | "spinbutton" | "combobox" | "listbox" => "textbox",
        "switch" => "checkbox",
        "grid" => "table",
        role => role,
    }
}

fn gist(name: &str) -> String {
    plain(name).split(' ').filter(|word| !FILLERS.contains(word)).collect()
}

impl Wanted {
    /// Where a value other than the demonstrated one names the element, all that was known of the old one is dropped.
    pub fn new(target: &Target, values: &Values, defaults: &Values) -> Self {
        let moved =
            |text: &str| template::names(text).find(|name| values.get(*name) != defaults.get(*name)).map(str::to_owned);
        let part = |text: &str| {
            moved(text).filter(|_| template::pieces(text).len() > 1).and_then(|name| values.get(&name).cloned())
        };
        let mut target = target.clone();
        let starts_name = matches!(template::pieces(target.name()).first(), Some(Piece::Param(_)));
        let part_of_name = part(target.name()).filter(|_| starts_name || target.role == "option");
        let part_of_row = target.row.iter().find_map(|text| part(text));
        if moved(target.name()).is_some() || target.row.iter().any(|text| moved(text).is_some()) {
            target.row.retain(|text| template::names(text).next().is_some());
            (target.locators, target.twins) = (Locators::default(), 0);
        }
        Self {
            part_of_name,
            part_of_row,
            ..Self::exactly(template::rewrite(&target, |text| template::fill(text, values)))
        }
    }

    /// A target that has no parameters.
    pub(super) fn exactly(target: Target) -> Self {
        Self { plain_name: plain(target.name()), target, ..Self::default() }
    }

    /// Whether it may be any text or picture, whatever box holds that.
    pub(crate) fn is_by_text(&self) -> bool {
        matches!(self.target.role.as_str(), "" | "generic")
    }

    pub(super) fn has_role(&self, role: &str) -> bool {
        match self.target.role.as_str() {
            "" => true,
            "generic" => is_plain(role),
            wanted => role == wanted,
        }
    }

    pub(super) fn has_name(&self, one: &Candidate) -> bool {
        one.names().any(|name| name == self.target.name() || plain(name) == self.plain_name)
    }

    pub(super) fn has_part(&self, one: &Candidate) -> bool {
        self.part_of_name.as_ref().is_some_and(|part| one.names().any(|name| has_words(name, part)))
    }

    /// Whether its role and name are the recorded ones to the letter.
    pub(crate) fn is_unchanged(&self, one: &Candidate) -> bool {
        !self.target.role.is_empty() && self.has_role(&one.role) && one.names().any(|name| name == self.target.name())
    }

    /// Those of the right role and name. Only if there are none may a locator vouch for a nearly right one.
    pub fn shortlist<'a>(&self, all: &'a [Candidate]) -> Vec<&'a Candidate> {
        let target = &self.target;
        let has_role = |one: &Candidate| self.has_role(&one.role);
        let has_locators = target.locators.rails().next().is_some();
        let Some(name) = &target.name else {
            return all.iter().filter(|one| has_role(one) && (one.is_located() || !has_locators)).collect();
        };
        let gist_name = gist(name);
        let is_akin = |one: &Candidate| has_role(one) || family(&one.role) == family(&target.role);
        let tiers: [&dyn Fn(&Candidate) -> bool; 3] = [
            &|one| has_role(one) && self.has_name(one),
            &|one| {
                one.is_located()
                    && is_akin(one)
                    && !gist_name.is_empty()
                    && one.names().any(|name| gist(name) == gist_name)
            },
            &|one| has_role(one) && self.has_part(one),
        ];
        let is_in_place = |one: &&Candidate| !has_locators || one.frame.is_empty() == target.frame.is_empty();
        let mut lists =
            tiers.iter().map(|fits| all.iter().filter(is_in_place).filter(|one| fits(one)).collect::<Vec<_>>());
        lists.find(|list| !list.is_empty()).unwrap_or_default()
    }

    /// Says what stands where the element was, if something does.
    pub fn missing(&self, all: &[Candidate]) -> Doubt {
        let usurper = all.iter().find(|one| one.located.first() == Some(&true));
        Doubt::Missing(usurper.map_or_else(
            || "is not on the page".to_owned(),
            |one| format!("is not on the page; in its place is {} {}", one.role, quoted(&one.name, 60)),
        ))
    }

    pub fn choose<'a>(&self, examined: &[Examined<'a>]) -> Result<&'a Candidate, Doubt> {
        let target = &self.target;
        let lacks = |what: String| Doubt::Missing(what);
        let mut fitting: Vec<&Examined> = examined.iter().filter(|(_, context)| context.has_row(&target.row)).collect();
        if let Some(part) = self.part_of_row.as_ref().filter(|_| fitting.is_empty()) {
            fitting = examined
                .iter()
                .filter(|(_, context)| context.around.row.iter().any(|text| has_words(text, part)))
                .collect();
        }
        if fitting.is_empty() {
            return Err(lacks(
                if examined.is_empty() { "is not visible" } else { "is not there: that row is gone" }.to_owned(),
            ));
        }
        let is_bare = target.name.as_ref().is_some_and(String::is_empty);
        fitting.retain(|(_, context)| !is_bare || context.icon == target.icon);
        let alike = fitting.len();

        let same = |a: &str, b: &str| without_numbers(&words(a)) == without_numbers(&words(b));
        let elsewhere = |(_, context): &&Examined| {
            !target.section.is_empty()
                && !context.around.section.is_empty()
                && !context.sections().any(|name| same(name, &target.section))
        };
        if let Some((_, context)) = fitting.first().filter(|_| fitting.iter().all(elsewhere)) {
            return Err(lacks(format!(
                "is now in {}, not in {}",
                quoted(&context.around.section, 60),
                quoted(&target.section, 60)
            )));
        }
        fitting.retain(|one| !elsewhere(one));
        // What told twins apart in the demonstration, or is all that is known of an element, must still hold.
        let is_unknown = is_bare && target.icon.is_empty() && target.row.is_empty();
        let clues: [&dyn Fn(&Examined) -> bool; 3] = [
            &|(_, context)| context.sections().any(|name| words(name) == words(&target.section)),
            &|(_, context)| words(&context.around.heading) == words(&target.heading),
            &|(one, _)| same(&one.frame, &target.frame),
        ];
        for (clue, given) in clues.iter().zip([&target.section, &target.heading, &target.frame]) {
            let is_telling = !given.is_empty() && fitting.iter().any(|one| clue(one));
            if target.twins > 0 || is_unknown || is_telling {
                fitting.retain(|one| clue(one));
            }
        }

        let is_vouched_for = |one: &Candidate| {
            one.is_located() && !examined.iter().any(|(other, _)| other.is_located() && !std::ptr::eq(*other, one))
        };
        match fitting.as_slice() {
            [] => Err(lacks("is not where it was, and others like it are not it".to_owned())),
            [(only, _)] if alike > target.twins || is_vouched_for(only) => Ok(only),
            [_] => Err(lacks("had twins, and one of them is gone".to_owned())),
            several => {
                let were_there =
                    (target.twins > 0 && alike == target.twins + 1) || target.name.is_none() || target.role.is_empty();
                let vouched = several.iter().map(|(one, _)| *one).find(|one| were_there && is_vouched_for(one));
                // Without a role, a field's name fits its label too.
                let controls: Vec<_> = several.iter().map(|(one, _)| *one).filter(|one| !is_plain(&one.role)).collect();
                let control = controls.first().copied().filter(|_| target.role.is_empty() && controls.len() == 1);
                vouched.or(control).ok_or(Doubt::Ambiguous(several.len()))
            }
        }
    }

    /// How the chosen element differs from the recorded one, if it does.
    pub fn repair(&self, chosen: &Candidate) -> Option<String> {
        let target = &self.target;
        let (_, locator) = target.locators.rails().next()?;
        if target.name.is_some() && !(self.has_name(chosen) && self.has_role(&chosen.role)) {
            return Some(format!("{} is now {} {}", target.label(), chosen.role, quoted(&chosen.name, 60)));
        }
        (chosen.located.first() != Some(&true)).then(|| format!("{locator} no longer leads to {}", target.label()))
    }
}
