//! Which links a crawl may follow. It is logged in as the person, so a link that may act is never loaded.

use serde::Deserialize;
use url::Url;

use crate::content::tree::words;
use crate::site::robots::path_of;
use crate::text::{matches_glob, without_numbers};

/// Words that name an action, alone or as two in a row.
const ACTS: &str = "logout logoff signout signoff delete destroy remove unsubscribe deactivate revoke trash purge erase \
    cancel disconnect unfollow upvote downvote addtocart abmelden ausloggen löschen deconnexion déconnexion supprimer \
    eliminar cerrarsesión cerrarsesion";
const FILES: &str = "pdf zip gz tgz tar rar 7z dmg exe msi apk iso png jpg jpeg gif webp avif svg ico mp3 mp4 mov webm wav \
    doc docx xls xlsx ppt pptx csv woff woff2 ttf";
const MOST_URL: usize = 2000;
pub const MAY_ACT: &str = "It may log out, delete or change something.";
pub const IS_FILE: &str = "It is a file, not a page.";

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Link {
    pub href: String,
    pub label: String,
    /// Its markup says that it sends another method than GET, or asks for confirmation.
    pub acts: bool,
    pub download: bool,
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// An article may be about deleting, so a long phrase only counts if it leaves no doubt.
fn names_action(phrase: &str) -> bool {
    let words = words(phrase);
    let joined = |count| words.windows(count).any(|run| is_listed(ACTS, &run.concat()));
    let is_about = words.len() > 4 || words.first().is_some_and(|word| ["how", "why", "when"].contains(&word.as_str()));
    !is_about && (joined(1) || joined(2) || joined(3))
}

/// Whether loading it may log the person out or change something.
pub fn may_act(url: &Url) -> bool {
    let is_token = |name: &str| ["nonce", "csrf", "xsrf", "sesskey"].iter().any(|it| name.to_lowercase().contains(it));
    let path = url::form_urlencoded::parse(url.path().as_bytes())
        .map(|(a, b)| format!("{a}/{b}"))
        .collect::<Vec<_>>()
        .join("/");
    path.split('/').chain(url.fragment().into_iter().flat_map(|route| route.split('/'))).any(names_action)
        || url.query_pairs().any(|(name, value)| is_token(&name) || names_action(&name) || names_action(&value))
}

/// Why it is not to be loaded, whatever the crawl.
pub fn objection(link: &Link, url: &Url) -> Option<&'static str> {
    let ending = url.path().rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
    let starts_with_action = words(&link.label).first().is_some_and(|word| is_listed(ACTS, word));
    if link.acts || may_act(url) || names_action(&link.label) || starts_with_action {
        Some(MAY_ACT)
    } else {
        (link.download || is_listed(FILES, &ending)).then_some(IS_FILE)
    }
}

/// One spelling for each page: without credentials, campaign tags or an anchor. A route such as `#/orders` stays.
pub fn canonical(mut url: Url) -> Option<Url> {
    if !url.fragment().is_some_and(|route| route.len() > 1 && route.starts_with(['/', '!'])) {
        url.set_fragment(None);
    }
    let is_tag = |pair: &&str| pair.is_empty() || ["utm_", "fbclid=", "gclid="].iter().any(|tag| pair.starts_with(tag));
    let query = url.query().unwrap_or_default().split('&').filter(|pair| !is_tag(pair)).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url.set_username("").and(url.set_password(None)).ok()?;
    (url.scheme().starts_with("http") && url.as_str().len() <= MOST_URL).then_some(url)
}

pub fn matches_any(patterns: &[String], url: &Url) -> bool {
    patterns.iter().any(|pattern| match pattern.contains('*') {
        true => [path_of(url), url.path(), url.as_str()].iter().any(|text| matches_glob(pattern, text)),
        false => if pattern.contains("://") { url.as_str() } else { path_of(url) }.contains(pattern.as_str()),
    })
}

/// Whether `to` is one more step of a series that a server can make up for ever: a calendar, or a path that repeats.
pub fn continues_series(from: &Url, to: &Url) -> bool {
    let shape = without_numbers(path_of(to)).to_lowercase();
    let is_year = |number: &str| number.len() == 4 && (number.starts_with("19") || number.starts_with("20"));
    let numbers: Vec<_> = path_of(to).split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let is_dated = words(&shape).iter().any(|word| is_listed("calendar cal month week day date year", word))
        || numbers.windows(2).any(|pair| is_year(pair[0]) && pair[1].len() <= 2);
    let steps: Vec<_> = to.path().split('/').filter(|step| !step.is_empty()).collect();
    let repeats = steps.iter().filter(|step| Some(*step) == steps.last()).count() > 2;
    repeats || (is_dated && shape == without_numbers(path_of(from)).to_lowercase())
}
