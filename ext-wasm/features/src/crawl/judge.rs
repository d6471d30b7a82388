//! Whether a link may act. A crawl is logged in as the person, so it passes over every link that is in doubt.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use url::Url;

use super::address::{
    BY_TOKEN, ends_in_token, ends_or_destroys, gaps, is_id, is_listed, is_member, is_static, is_view_of, may_act,
    names_action, parts, query_doubt, shape, stem, steps, word_after_record,
};
use super::words::{Meaning, is_short, words};

pub(crate) const BY_WORDS: &str = "It may log out, delete or change something.";
const BY_MARKUP: &str = "It may act: its markup names a method, or asks to confirm.";
const BY_RECORD: &str = "It may act: its address adds a word to a record's own.";
const BY_LOOKS: &str = "It may act: it looks like a button.";
const BY_ROW: &str = "It may act: it is in a row of actions.";
const BY_FORM: &str = "It may act: opening a form can make a draft.";
const BY_NOFOLLOW: &str = "It may act: the site marks it nofollow.";

/// What the page says of a link.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Link {
    pub href: String,
    pub label: String,
    /// Its classes, its id and its icon's.
    pub names: String,
    pub download: bool,
    /// Its markup says that it sends another method than GET, or asks for confirmation.
    pub acts: bool,
    /// Its address holds a value that the page also sends with its forms.
    pub has_form_token: bool,
    pub is_nofollow: bool,
    pub is_button: bool,
    pub place: Place,
    /// In a cell after the first of its row.
    pub is_in_table: bool,
    /// A larger one than an icon.
    pub has_picture: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LinkPlace"))]
pub enum Place {
    #[default]
    Text,
    Heading,
    /// A navigation, tabs or a pager.
    Menu,
    /// With other short links or buttons, at the end of a row or in a toolbar.
    Actions,
    /// With nothing but other short links or buttons, anywhere else.
    Group,
}

/// The links of one page, which tell of each other.
pub struct Judge<'a> {
    page: &'a Url,
    /// The addresses of each label and shape.
    by_label: HashMap<(&'a str, String), HashSet<&'a str>>,
    /// For each kind of record, its addresses that have a word after the id, and those words.
    worded: HashMap<String, (HashSet<&'a str>, HashSet<String>)>,
    /// The addresses that a title leads to.
    titled: HashSet<&'a str>,
    /// Those that a label of their own leads to, however short, as it does beside "Read more".
    named: HashSet<&'a str>,
    /// For each label and address with a gap, what fills the gap. It finds records that have names for ids.
    fillers: HashMap<(&'a str, String), HashSet<String>>,
    /// The addresses that end in each part.
    ending_in: HashMap<String, HashSet<&'a str>>,
    /// For each id, the shapes of the grouped links that have it.
    grouped: HashMap<String, HashSet<String>>,
    /// The labels of each shape.
    labels: HashMap<String, HashSet<&'a str>>,
}

impl<'a> Judge<'a> {
    pub fn new(page: &'a Url, links: &'a [(&'a Link, Url)]) -> Self {
        let mut judge = Self {
            page,
            by_label: HashMap::new(),
            worded: HashMap::new(),
            titled: HashSet::new(),
            named: HashSet::new(),
            fillers: HashMap::new(),
            ending_in: HashMap::new(),
            grouped: HashMap::new(),
            labels: HashMap::new(),
        };
        for (link, url) in links {
            if link.place != Place::Menu {
                judge.by_label.entry((&link.label, shape(url))).or_default().insert(url.as_str());
                judge.labels.entry(shape(url)).or_default().insert(&link.label);
                for (rest, part) in gaps(url) {
                    if link.place == Place::Group && is_id(&part) {
                        judge.grouped.entry(part.clone()).or_default().insert(shape(url));
                    }
                    judge.fillers.entry((&link.label, rest)).or_default().insert(part);
                }
                if let Some(last) = parts(url).pop() {
                    judge.ending_in.entry(last).or_default().insert(url.as_str());
                }
            }
            if let Some((kind, word)) = word_after_record(url) {
                let (records, words) = judge.worded.entry(kind).or_default();
                records.insert(url.path().trim_end_matches('/').rsplit_once('/').unwrap_or_default().0);
                words.insert(word);
            }
        }
        let is_title = |link: &Link, url: &Url| {
            let is_own = !link.label.is_empty() && !judge.is_repeated(link, url);
            !link.is_button && (link.place == Place::Heading || is_own && !is_short(&words(&link.label)))
        };
        let titled = links.iter().filter(|(link, url)| is_title(link, url)).map(|(_, url)| url.as_str()).collect();
        let is_named = |(link, url): &&(&Link, Url)| !link.label.is_empty() && !judge.is_repeated(link, url);
        let named = links.iter().filter(is_named).map(|(_, url)| url.as_str()).collect();
        Self { titled, named, ..judge }
    }

    /// Whether the page has the same link for other records.
    fn is_repeated(&self, link: &Link, url: &Url) -> bool {
        self.by_label.get(&(&*link.label, shape(url))).is_some_and(|addresses| addresses.len() > 1)
            || self.is_repeated_by_name(link, url)
    }

    /// A name in an address is a record's if the link is in a table, or if the record has a page of its own.
    fn is_repeated_by_name(&self, link: &Link, url: &Url) -> bool {
        gaps(url).into_iter().any(|(rest, name)| {
            let has_page = || self.ending_in.get(&name).is_some_and(|all| all.iter().any(|it| *it != url.as_str()));
            self.fillers.get(&(&*link.label, rest)).is_some_and(|names| names.len() > 1)
                && (link.is_in_table || has_page())
        })
    }

    /// Whether its neighbours do other things to the same record.
    fn is_one_of_choices(&self, link: &Link, url: &Url) -> bool {
        let is_shared = |part: &String| self.grouped.get(part).is_some_and(|shapes| shapes.len() > 1);
        link.place == Place::Group && parts(url).iter().any(is_shared)
    }

    /// Whether it is one of several records that each have a name, as cards and chips are.
    fn is_named_record(&self, link: &Link, url: &Url) -> bool {
        let steps = steps(url);
        url.query().is_none()
            && steps.iter().position(|step| is_id(step)).is_some_and(|at| at + 1 == steps.len())
            && self.labels.get(&shape(url)).is_some_and(|labels| labels.len() > 2)
            && !self.is_repeated(link, url)
    }

    /// Why the link may act.
    pub fn doubt(&self, link: &Link, url: &Url) -> Option<&'static str> {
        let label = words(&link.label);
        let says_so = ends_or_destroys(&label)
            || link.place != Place::Heading && (Meaning::Ends.begins(&label) || Meaning::Destroys.begins(&label))
            || link.names.split_whitespace().any(|name| ends_or_destroys(&words(name)));
        match () {
            () if link.acts => Some(BY_MARKUP),
            () if may_act(url) || says_so || names_action(url) => Some(BY_WORDS),
            () if link.has_form_token
                || is_short(&label) && !Meaning::Shows.begins(&label) && ends_in_token(url, &label) =>
            {
                Some(BY_TOKEN)
            }
            () if is_static(url) => None,
            () => query_doubt(url, self.page).or_else(|| self.doubt_by_setting(link, url, &label)),
        }
    }

    /// What the link's surroundings say. Any sign that it only shows something outweighs that.
    fn doubt_by_setting(&self, link: &Link, url: &Url, label: &[String]) -> Option<&'static str> {
        let steps = steps(url);
        let last = steps.last().map(|step| stem(step)).unwrap_or_default();
        let is_number = !label.is_empty() && label.iter().all(|word| word.parse::<u32>().is_ok());
        if self.titled.contains(url.as_str()) {
            return None;
        }
        if link.is_nofollow {
            return Some(BY_NOFOLLOW);
        }
        let is_title = label == last && !Meaning::Acts.is_all_of(label);
        // As "Leave team" at /leave is, and "Parental leave" is not.
        let is_order = last.len() == 1 && Meaning::MayAct.begins(&last) && label.len() > 1 && label[0] == last[0];
        if Meaning::Acts.is_in(label) && !is_title || is_order && is_short(label) {
            return Some(BY_WORDS);
        }
        if last.len() <= 2 && last.last().is_some_and(|word| is_listed("new create add", word)) {
            return Some(BY_FORM);
        }
        let shows = Meaning::Shows.begins(label) && !Meaning::MayAct.begins(&last)
            || last.len() == 1
                && Meaning::Shows.begins(&last)
                && url.query().is_none()
                && !Meaning::MayAct.begins(&last);
        if shows
            || is_view_of(url, self.page) && !self.is_repeated(link, url)
            || is_member(url, self.page)
            || steps.is_empty() && url.query().is_none()
            || link.place == Place::Menu && (is_number || !link.is_button)
        {
            return None;
        }
        let is_repeated = self.is_repeated(link, url);
        // Where each record has a word of its own, that word is its name.
        let is_name = |kind: &str| {
            self.worded.get(kind).is_some_and(|(records, words)| {
                records.len() > 2 && words.len() * 10 >= records.len() * 9 && !is_repeated
            })
        };
        let has_id = steps.iter().any(|step| is_id(step)) || url.query().is_some();
        let is_terse = is_short(label) || !steps.last().is_some_and(|step| is_id(step));
        let is_thumbnail = link.label.is_empty() && link.has_picture;
        let is_of_records = is_repeated && has_id || self.is_repeated_by_name(link, url);
        let is_row_action = is_of_records && is_terse && !is_number && !is_thumbnail;
        match () {
            () if link.is_button && !is_number && !self.is_named_record(link, url) => Some(BY_LOOKS),
            () if (link.place == Place::Actions || self.is_one_of_choices(link, url)) && !is_number => Some(BY_ROW),
            () if is_row_action && !self.named.contains(url.as_str()) => Some(BY_ROW),
            () if is_short(label) && word_after_record(url).is_some_and(|(kind, _)| !is_name(&kind)) => Some(BY_RECORD),
            () => None,
        }
    }
}
