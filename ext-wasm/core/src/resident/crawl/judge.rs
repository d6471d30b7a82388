//! Whether a link may act. A crawl is logged in as the person, so it passes over every link that is in doubt.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use url::Url;

use super::words::{Meaning, is_short, words};
use crate::site::robots::path_of;

pub const BY_WORDS: &str = "It may log out, delete or change something.";
const BY_TOKEN: &str = "It may act: its address carries a token.";
const BY_MARKUP: &str = "It may act: its markup names a method, or asks to confirm.";
const BY_RETURN: &str = "It may act: it leads back to the page that it is on.";
const BY_COMMAND: &str = "It may act: its address names a command or a setting.";
const BY_RECORD: &str = "It may act: its address adds a word to a record's own.";
const BY_LOOKS: &str = "It may act: it looks like a button.";
const BY_ROW: &str = "It may act: it is in a row of actions.";
const BY_FORM: &str = "It may act: opening a form can make a draft.";
const BY_NOFOLLOW: &str = "It may act: the site marks it nofollow.";

const TOKEN_NAMES: [&str; 9] =
    ["nonce", "csrf", "xsrf", "sesskey", "sectok", "formkey", "authenticity", "signature", "hmac"];
/// Their values name a page, however random they look.
const ID_NAMES: &str = "id ids uuid guid uid oid pid sha commit rev revision version v ref page pagetoken cursor after before \
    from to since until offset start q query search slug name title path file doc document item post article node tag category filter";
const COMMAND_NAMES: &str = "action act do op cmd command task operation aktion actie accion acao azione akcja akce toiminto \
    atgard islem";
const SETTING_NAMES: &str = "lang language locale setlang theme skin style currency";

/// What the page says of a link.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    #[default]
    Text,
    Heading,
    /// A navigation, tabs or a pager.
    Menu,
    /// With other short links or buttons, at the end of a row or in a toolbar.
    Actions,
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Those of the path, then those of a route such as `#/orders`, decoded.
fn steps(url: &Url) -> Vec<String> {
    let decoded =
        |step: &str| url::form_urlencoded::parse(step.as_bytes()).map(|(a, b)| [a, b].join(" ")).collect::<String>();
    let all = url.path().split('/').chain(url.fragment().into_iter().flat_map(|route| route.split(['/', '?'])));
    all.map(|step| decoded(step).trim().to_owned()).filter(|step| !step.is_empty()).collect()
}

/// Without an ending such as `.php`.
fn stem(step: &str) -> Vec<String> {
    words(step.split('.').next().unwrap_or_default())
}

fn is_random(text: &str) -> bool {
    let changes =
        |part: &str| part.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.=+/:\\".contains(&byte));
    is_plain && text.split(['-', '_', '.', '/', ':']).any(|part| part.len() >= 8 && changes(part) >= 3)
}

fn is_id(step: &str) -> bool {
    !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit()) || is_random(step)
}

fn is_year(step: &str) -> bool {
    step.parse::<u32>().is_ok_and(|year| (1900..2100).contains(&year))
}

/// The address with every id as `#`, and every token too. Links of one shape do the same thing.
pub fn shape(url: &Url) -> String {
    let general = |text: &str| if is_id(text) { "#".to_owned() } else { text.to_owned() };
    let path = steps(url).iter().map(|step| general(step)).collect::<Vec<_>>().join("/");
    url.query_pairs().fold(path, |shape, (name, value)| format!("{shape}&{name}={}", general(&value)))
}

fn ends_or_destroys(words: &[String]) -> bool {
    Meaning::Ends.is_in(words) || Meaning::Destroys.is_in(words)
}

/// Whether the address alone leaves no doubt. A crawl does not load it even when asked to.
pub fn may_act(url: &Url) -> bool {
    let is_token = |name: &str| TOKEN_NAMES[..5].iter().any(|it| name.to_lowercase().contains(it));
    steps(url).iter().any(|step| ends_or_destroys(&words(step)))
        || url
            .query_pairs()
            .any(|(name, value)| is_token(&name) || ends_or_destroys(&words(&name)) || ends_or_destroys(&words(&value)))
}

/// Whether a verb stands where a command would: last, beside a record's id, or in the query.
pub fn names_action(url: &Url) -> bool {
    let steps = steps(url);
    let has_id = url.query_pairs().any(|(_, value)| is_id(&value));
    let is_record = |step: Option<&String>| step.is_some_and(|step| is_id(step) && !is_year(step));
    let is_command = |(at, step): (usize, &String)| {
        let (words, is_last) = (stem(step), at + 1 == steps.len());
        let precedes_id = is_record(steps.get(at + 1)) && at + 2 == steps.len();
        let is_beside_id = precedes_id || is_last && (has_id || is_record(at.checked_sub(1).map(|at| &steps[at])));
        is_last && Meaning::Acts.is_all_of(&words) && !is_static(url)
            || is_beside_id && Meaning::Acts.is_in(&words)
            || is_beside_id && words.len() == 1 && Meaning::MayAct.begins(&words) && !Meaning::Shows.begins(&words)
    };
    let is_verb = |(name, value): (std::borrow::Cow<str>, std::borrow::Cow<str>)| {
        let name = words(&name);
        Meaning::Acts.is_in(&name) || !is_listed(ID_NAMES, &name.concat()) && Meaning::Acts.is_in(&words(&value))
    };
    steps.iter().enumerate().any(is_command) || url.query_pairs().any(is_verb)
}

/// Whether a request that a page's script posts looks like a write. Many apps post to read, so doubt is not enough here.
pub fn posts_write(url: &Url, body: &str) -> bool {
    let json: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let of_json = ["query", "method", "action"].iter().filter_map(|key| json[key].as_str()?.split(['(', '{']).next());
    let pairs = url.query_pairs().chain(url::form_urlencoded::parse(body.as_bytes()));
    let commands = pairs.filter(|(name, _)| is_listed(COMMAND_NAMES, name)).map(|(_, value)| words(&value));
    let steps = steps(url);
    let named: Vec<_> = commands.chain(of_json.map(words)).chain(steps.last().map(|step| stem(step))).collect();
    let has = |meaning: Meaning| named.iter().flatten().any(|word| meaning.begins(std::slice::from_ref(word)));
    let stores = named.iter().any(|words| Meaning::Stores.begins(words));
    let marks_record = word_after_record(url).is_some_and(|(_, word)| Meaning::MayAct.begins(&stem(&word)));
    may_act(url) || (stores || marks_record || has(Meaning::Acts) || has(Meaning::Destroys)) && !has(Meaning::Renews)
}

/// A file that a server hands out as it is.
fn is_static(url: &Url) -> bool {
    url.query().is_none() && [".html", ".htm", ".md", ".txt"].iter().any(|ending| url.path().ends_with(ending))
}

fn query_doubt(url: &Url, page: &Url) -> Option<&'static str> {
    url.query_pairs().find_map(|(name, value)| {
        let name = words(&name);
        let (whole, last) = (name.concat(), name.last().map_or("", String::as_str));
        let names_page = is_listed(ID_NAMES, &whole) || is_listed("id ids uuid cursor", last);
        let is_token = TOKEN_NAMES.iter().any(|it| whole.contains(it))
            || !names_page && (is_random(&value) || value.len() >= 6 && is_listed("token tok sig hash key auth", last));
        let is_here =
            |text: &str| page.join(text).is_ok_and(|it| it.origin() == page.origin() && it.path() == page.path());
        match () {
            () if is_token => Some(BY_TOKEN),
            () if (value.starts_with('/') || value.contains("://")) && !names_page && is_here(&value) => {
                Some(BY_RETURN)
            }
            () if is_listed(COMMAND_NAMES, &whole) && !value.is_empty() && !Meaning::Shows.is_in(&words(&value)) => {
                Some(BY_COMMAND)
            }
            () if is_listed(SETTING_NAMES, &whole)
                && url.path() == page.path()
                && !page.query_pairs().any(|(_, it)| it == value) =>
            {
                Some(BY_COMMAND)
            }
            () => None,
        }
    })
}

/// Whether it is one of a list's own records, as `/orders/7` is at `/orders`.
pub fn is_member(url: &Url, list: &Url) -> bool {
    let rest = path_of(url).strip_prefix(list.path().trim_end_matches('/'));
    rest.is_some_and(|rest| is_id(rest.trim_matches('/')))
}

/// For an address such as `/orders/7/ship`: the kind of record, and the word.
fn word_after_record(url: &Url) -> Option<(String, String)> {
    let steps = steps(url);
    let [kind @ .., id, word] = steps.as_slice() else { return None };
    let is_dated = kind.iter().chain([id]).any(|step| is_year(step));
    let is_word = !word.contains(|c: char| c.is_ascii_digit()) && (1..=2).contains(&stem(word).len());
    (!kind.is_empty() && is_id(id) && !is_dated && is_word).then(|| (kind.join("/"), word.clone()))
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
}

impl<'a> Judge<'a> {
    pub fn new(page: &'a Url, links: &'a [(&'a Link, Url)]) -> Self {
        let mut judge = Self {
            page,
            by_label: HashMap::new(),
            worded: HashMap::new(),
            titled: HashSet::new(),
            named: HashSet::new(),
        };
        for (link, url) in links {
            if link.place != Place::Menu {
                judge.by_label.entry((&link.label, shape(url))).or_default().insert(url.as_str());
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
            () if link.has_form_token => Some(BY_TOKEN),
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
        let is_row_action = is_repeated && has_id && is_short(label) && !is_number && !link.label.is_empty();
        match () {
            () if link.is_button && is_short(label) && !is_number => Some(BY_LOOKS),
            () if link.place == Place::Actions && !is_number => Some(BY_ROW),
            () if is_row_action && !self.named.contains(url.as_str()) => Some(BY_ROW),
            () if is_short(label) && word_after_record(url).is_some_and(|(kind, _)| !is_name(&kind)) => Some(BY_RECORD),
            () => None,
        }
    }
}
