//! Which addresses are pages of a crawl.

use tabroost_base::text::{matches_glob, without_numbers};
use url::Url;

use super::address::is_listed;
use crate::content::tree::words;
use crate::site::robots::path_of;

const FILES: &str = "pdf zip gz tgz tar rar 7z dmg exe msi apk iso png jpg jpeg gif webp avif svg ico mp3 mp4 mov webm wav \
    doc docx xls xlsx ppt pptx csv woff woff2 ttf";
const MOST_URL: usize = 2000;
pub(crate) const IS_FILE: &str = "It is a file, not a page.";

pub fn is_file(url: &Url) -> bool {
    url.path().rsplit_once('.').is_some_and(|(_, ending)| is_listed(FILES, &ending.to_lowercase()))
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

pub(crate) fn matches_any(patterns: &[String], url: &Url) -> bool {
    patterns.iter().any(|pattern| match pattern.contains('*') {
        true => [path_of(url), url.path(), url.as_str()].iter().any(|text| matches_glob(pattern, text)),
        false => if pattern.contains("://") { url.as_str() } else { path_of(url) }.contains(pattern.as_str()),
    })
}

/// Whether `to` is one more step of a series that a server can make up for ever: a calendar, or a path that repeats.
pub(crate) fn continues_series(from: &Url, to: &Url) -> bool {
    let shape = without_numbers(path_of(to)).to_lowercase();
    let is_year = |number: &str| number.len() == 4 && (number.starts_with("19") || number.starts_with("20"));
    let numbers: Vec<_> = path_of(to).split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let is_dated = words(&shape).iter().any(|word| is_listed("calendar cal month week day date year", word))
        || numbers.windows(2).any(|pair| is_year(pair[0]) && pair[1].len() <= 2);
    let steps: Vec<_> = to.path().split('/').filter(|step| !step.is_empty()).collect();
    let repeats = steps.iter().filter(|step| Some(*step) == steps.last()).count() > 2;
    repeats || (is_dated && shape == without_numbers(path_of(from)).to_lowercase())
}
