//! Chooses the one element that a target means, or none.

use serde::Deserialize;
use tabroost_base::text::{quoted, without_numbers, words};
use tabroost_page::snapshot::{NodeId, is_field, is_plain};

use super::likeness::{Part, heads, is_exactly, plain, steady};
use super::{Context, is_remarked};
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
    /// For a dropdown that is named by its value, its name with any value.
    pub steady_name: Option<String>,
    /// Its name without the count that a badge adds.
    pub unbadged: Option<String>,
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
        [self.name.as_str()].into_iter().chain(self.alias.as_deref()).chain(self.steady_name.as_deref())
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
    /// The name has a value in it that is not the demonstration's, so that nothing less than that very name will do.
    is_renamed: bool,
    part_of_name: Option<Part>,
    /// The places in the row of the texts that have a value in them, and that value where it is only a part.
    keys: Vec<(usize, Option<Part>)>,
    /// The text by which a person would look for its record.
    pub record: Option<String>,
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

fn is_in(column: &str, own: &str) -> bool {
    column.is_empty() || words(own) == words(column)
}

fn gist(name: &str) -> String {
    plain(name).split(' ').filter(|word| !FILLERS.contains(word)).collect()
}

impl Wanted {
    /// Where a value other than the demonstrated one names the element, all that was known of the old one is dropped.
    pub fn new(target: &Target, values: &Values, defaults: &Values) -> Self {
        let moved =
            |text: &str| template::names(text).find(|name| values.get(*name) != defaults.get(*name)).map(str::to_owned);
        let part = |text: &str| Part::of(text, &moved(text)?, values);
        let mut target = target.clone();
        let starts_name = matches!(template::pieces(target.name()).first(), Some(Piece::Param(_)));
        // "#12: Lamp (open)" lists a record, where "Delete Lamp" says what is done to one.
        let has_number =
            |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains(|c: char| c.is_ascii_digit()));
        let is_listing = target.role == "link" && template::pieces(target.name()).iter().any(has_number);
        let part_of_name = part(target.name()).filter(|_| starts_name || is_listing || target.role == "option");
        let is_renamed = moved(target.name()).is_some();
        if is_renamed || target.row.iter().any(|text| moved(text).is_some()) {
            target.row.retain(|text| template::names(text).next().is_some());
            (target.locators, target.twins) = (Locators::default(), 0);
        }
        let has_value = |(_, text): &(usize, &String)| template::names(text).next().is_some();
        let keys = target.row.iter().enumerate().filter(has_value).map(|(at, text)| (at, part(text))).collect();
        let named = template::names(target.name()).next().and_then(|name| values.get(name)).cloned();
        let target = template::rewrite(&target, |text| template::fill(text, values));
        let record = target.row.first().cloned().or(named);
        Self { is_renamed, part_of_name, keys, record, ..Self::exactly(target) }
    }

    /// A target that has no parameters.
    pub(crate) fn exactly(target: Target) -> Self {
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
        let wanted = self.target.name();
        let fits = |name: &str| if self.is_renamed { is_exactly(name, wanted) } else { plain(name) == self.plain_name };
        one.names().any(|name| name == wanted || fits(name))
    }

    pub(super) fn has_part(&self, one: &Candidate) -> bool {
        self.part_of_name.as_ref().is_some_and(|part| one.names().any(|name| part.is_in(name)))
    }

    /// Whether only a count or a date in its name has changed.
    fn has_drifted(&self, one: &Candidate, all: &[Candidate]) -> bool {
        let (name, is_pressed) = (self.target.name(), matches!(family(&one.role), "button" | "checkbox"));
        let uncounted = plain(name.trim_matches(|c: char| c.is_ascii_digit() || c == '+'));
        let is_badged = |one: &Candidate| plain(one.unbadged.as_ref().unwrap_or(&one.name)) == uncounted;
        let is_alike = |one: &Candidate| {
            self.has_role(&one.role)
                && (is_badged(one) || steady(name).is_some_and(|own| steady(&one.name) == Some(own)))
        };
        // Where several differ only in that, it is what tells them apart.
        is_pressed && one.is_located() && is_alike(one) && all.iter().filter(|other| is_alike(other)).count() == 1
    }

    /// Whether its row is the one. A value is matched to the letter, or with `by_part` as the part of a text that it was.
    fn is_in_row(&self, context: &Context, column: Option<&str>, by_part: bool) -> bool {
        let (target, around) = (&self.target, &context.around);
        if self.keys.is_empty() {
            return context.has_row(&target.row);
        }
        let says = |(at, text): (usize, &String)| {
            let Some((_, part)) = self.keys.iter().find(|(key, _)| *key == at) else { return context.says(text) };
            let fits = |own: &str| heads(own, text) || by_part && part.as_ref().is_some_and(|part| part.is_in(own));
            // Only a remark that is an element of its own is no part of the name.
            let fits = |own: &str| fits(own) || around.row.iter().any(|run| is_remarked(own, run) && heads(run, text));
            let mut lines = around.lines.iter();
            match column.filter(|_| at == 0) {
                Some(column) => lines.any(|line| is_in(column, &line.column) && fits(&line.text)),
                None => lines.any(|line| fits(&line.text)) || around.row.iter().any(|run| fits(run)),
            }
        };
        target.row.iter().enumerate().all(says)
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
            let is_by_locator = has_locators && target.after.is_empty() && target.column.is_empty();
            let fitting = all
                .iter()
                .filter(|one| {
                    has_role(one)
                        && (one.is_located() || !is_by_locator)
                        && (target.frame.is_empty() || !one.frame.is_empty())
                })
                .collect::<Vec<_>>();
            // The same selector may match in the page and in a frame.
            let is_in_top = target.frame.is_empty() && fitting.iter().any(|one| one.frame.is_empty());
            return fitting.into_iter().filter(|one| !is_in_top || one.frame.is_empty()).collect();
        };
        let gist_name = gist(name);
        let is_akin = |one: &Candidate| has_role(one) || family(&one.role) == family(&target.role);
        let tiers: [&dyn Fn(&Candidate) -> bool; 4] = [
            &|one| has_role(one) && self.has_name(one),
            &|one| {
                one.is_located()
                    && is_akin(one)
                    && !gist_name.is_empty()
                    && one.names().any(|name| gist(name) == gist_name)
            },
            &|one| self.has_drifted(one, all),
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
        // A table whose columns are others now is searched whole.
        let has = |column: &str| {
            examined.iter().any(|(_, it)| it.around.lines.iter().any(|line| is_in(column, &line.column)))
        };
        let column = target.row_column.as_deref().map(|column| if has(column) { column } else { "" });
        let in_row = |by_part| {
            examined.iter().filter(|(_, context)| self.is_in_row(context, column, by_part)).collect::<Vec<_>>()
        };
        let mut fitting = Some(in_row(false)).filter(|exact| !exact.is_empty()).unwrap_or_else(|| in_row(true));
        if fitting.is_empty() {
            return Err(lacks(
                if examined.is_empty() { "is not visible" } else { "is not there: no row says that" }.to_owned(),
            ));
        }
        let is_bare = target.name.as_ref().is_some_and(String::is_empty);
        fitting.retain(|(_, context)| !is_bare || is_field(&target.role) || context.icon == target.icon);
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
        // A field's own id or name is the same on each record's page, and the heading there is not.
        let has_own_mark =
            |(one, _): &&Examined| target.locators.attribute.is_some() && one.located.first() == Some(&true);
        let is_marked_field = is_field(&target.role) && fitting.iter().any(has_own_mark);
        let is_unknown = is_bare && target.icon.is_empty() && target.row.is_empty() && !is_marked_field;
        let clues: [&dyn Fn(&Examined) -> bool; 3] = [
            &|(_, context)| context.sections().any(|name| words(name) == words(&target.section)),
            &|(_, context)| words(&context.around.heading) == words(&target.heading),
            &|(one, _)| same(&one.frame, &target.frame),
        ];
        for (clue, given) in clues.iter().zip([&target.section, &target.heading, &target.frame]) {
            let is_telling = !given.is_empty() && fitting.iter().any(|one| clue(one));
            let is_marked_twin = is_marked_field && is_bare;
            if target.twins > 0 && !is_marked_twin || is_unknown || is_telling {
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
                // A page may link to one record from two lists.
                let (first, Context { address, .. }) = several[0];
                let is_one_link = !address.is_empty() && several.iter().all(|(_, other)| other.address == *address);
                vouched.or(control).or(is_one_link.then_some(*first)).ok_or(Doubt::Ambiguous(several.len()))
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
