//! What a link's address says of whether it acts.

use std::borrow::Cow;

use url::Url;

use super::words::{Meaning, words};
use crate::site::robots::path_of;

pub(super) const BY_TOKEN: &str = "It may act: its address carries a token.";
const BY_RETURN: &str = "It may act: it leads back to the page that it is on.";
const BY_COMMAND: &str = "It may act: its address names a command or a setting.";

const TOKEN_NAMES: [&str; 9] =
    ["nonce", "csrf", "xsrf", "sesskey", "sectok", "formkey", "authenticity", "signature", "hmac"];
/// Their values name a page, however random they look.
const ID_NAMES: &str = "id ids uuid guid uid oid pid sha commit rev revision version v ref page pagetoken cursor after before \
    from to since until offset start q query search slug name title path file doc document item post article node tag category filter";
const COMMAND_NAMES: &str = "action act do op cmd command task operation aktion actie accion acao azione akcja akce toiminto \
    atgard islem";
/// They choose which part of a page is shown.
const VIEW_NAMES: &str = "page p paged pg offset cursor after before limit sort orderby dir tab view";
const SETTING_NAMES: &str = "lang language locale setlang theme skin style currency mode layout";

pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Those of the path, then those of a route such as `#/orders`, decoded.
pub(super) fn steps(url: &Url) -> Vec<String> {
    let decoded =
        |step: &str| url::form_urlencoded::parse(step.as_bytes()).map(|(a, b)| [a, b].join(" ")).collect::<String>();
    let all = url.path().split('/').chain(url.fragment().into_iter().flat_map(|route| route.split(['/', '?'])));
    all.map(|step| decoded(step).trim().to_owned()).filter(|step| !step.is_empty()).collect()
}

/// Without an ending such as `.php`.
pub(super) fn stem(step: &str) -> Vec<String> {
    words(step.split('.').next().unwrap_or_default())
}

fn is_random(text: &str) -> bool {
    let changes =
        |part: &str| part.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.=+/:\\".contains(&byte));
    is_plain && text.split(['-', '_', '.', '/', ':']).any(|part| part.len() >= 8 && changes(part) >= 3)
}

/// As a token of letters alone is. Words that are run together change their case less often.
fn is_jumbled(text: &str) -> bool {
    let changes = text.as_bytes().windows(2).filter(|it| it[0].is_ascii_uppercase() != it[1].is_ascii_uppercase());
    text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) && changes.count() * 5 >= text.len() * 2
}

pub(super) fn is_id(step: &str) -> bool {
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

pub(super) fn ends_or_destroys(words: &[String]) -> bool {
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
pub(crate) fn names_action(url: &Url) -> bool {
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
    let is_verb = |(name, value): (Cow<str>, Cow<str>)| {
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
    let mut methods = pairs.clone().filter(|(name, _)| name == "_method").map(|(_, method)| method);
    if methods.any(|method| !method.eq_ignore_ascii_case("get")) || json["_method"].is_string() {
        return true;
    }
    let commands = pairs.filter(|(name, _)| is_listed(COMMAND_NAMES, name)).map(|(_, value)| words(&value));
    let steps = steps(url);
    let named: Vec<_> = commands.chain(of_json.map(words)).chain(steps.last().map(|step| stem(step))).collect();
    let has = |meaning: Meaning| named.iter().flatten().any(|word| meaning.begins(std::slice::from_ref(word)));
    let stores = named.iter().any(|words| Meaning::Stores.begins(words));
    let marks_record = word_after_record(url).is_some_and(|(_, word)| Meaning::MayAct.begins(&stem(&word)));
    may_act(url) || (stores || marks_record || has(Meaning::Acts) || has(Meaning::Destroys)) && !has(Meaning::Renews)
}

/// A file that a server hands out as it is.
pub(super) fn is_static(url: &Url) -> bool {
    url.query().is_none() && [".html", ".htm", ".md", ".txt"].iter().any(|ending| url.path().ends_with(ending))
}

pub(super) fn query_doubt(url: &Url, page: &Url) -> Option<&'static str> {
    url.query_pairs().find_map(|(name, value)| {
        let name = words(&name);
        let (whole, last) = (name.concat(), name.last().map_or("", String::as_str));
        let names_page = is_listed(ID_NAMES, &whole) || is_listed("id ids uuid cursor", last);
        let is_token = TOKEN_NAMES.iter().any(|it| whole.contains(it))
            || !names_page
                && (is_random(&value)
                    || is_jumbled(&value)
                    || value.len() >= 6 && is_listed("token tok sig hash key auth", last));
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

/// Whether the path ends in a token: something random that follows a record's number, or the link's own label.
pub(super) fn ends_in_token(url: &Url, label: &[String]) -> bool {
    let steps = steps(url);
    let [.., before, last] = steps.as_slice() else { return false };
    let is_number = before.parse::<u64>().is_ok() && !is_year(before);
    let is_label =
        label.first().is_some_and(|word| stem(before).first().is_some_and(|it| it.starts_with(word.as_str())));
    last.len() >= 16 && !last.contains('-') && (is_random(last) || is_jumbled(last)) && (is_number || is_label)
}

/// Whether it is `page` again, at another part or in another order.
pub(super) fn is_view_of(url: &Url, page: &Url) -> bool {
    let is_view = |pair: (Cow<str>, Cow<str>)| {
        is_listed(VIEW_NAMES, &pair.0.to_lowercase()) || page.query_pairs().any(|own| own == pair)
    };
    url.path() == page.path() && url.fragment().is_none() && url.query_pairs().all(is_view)
}

/// The steps of the path and the values of the query, any of which may name a record.
pub(super) fn parts(url: &Url) -> Vec<String> {
    steps(url).into_iter().chain(url.query_pairs().map(|(_, value)| value.into_owned())).collect()
}

/// Each part, with the address that is left without it.
pub(super) fn gaps(url: &Url) -> Vec<(String, String)> {
    let parts = parts(url);
    let without = |at: usize| format!("{}/*/{}", parts[..at].join("/"), parts[at + 1..].join("/"));
    parts.iter().enumerate().map(|(at, part)| (without(at), part.clone())).collect()
}

/// Whether it is one of a list's own records, as `/orders/7` is at `/orders`.
pub(crate) fn is_member(url: &Url, list: &Url) -> bool {
    let rest = path_of(url).strip_prefix(list.path().trim_end_matches('/'));
    rest.is_some_and(|rest| is_id(rest.trim_matches('/')))
}

/// For an address such as `/orders/7/ship`: the kind of record, and the word.
pub(super) fn word_after_record(url: &Url) -> Option<(String, String)> {
    let steps = steps(url);
    let [kind @ .., id, word] = steps.as_slice() else { return None };
    let is_dated = kind.iter().chain([id]).any(|step| is_year(step));
    let is_word = !word.contains(|c: char| c.is_ascii_digit()) && (1..=2).contains(&stem(word).len());
    (!kind.is_empty() && is_id(id) && !is_dated && is_word).then(|| (kind.join("/"), word.clone()))
}
