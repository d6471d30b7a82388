//! Comparing what a page says now with what it said in a demonstration.

use std::collections::HashSet;
use std::rc::Rc;

use tabroost_base::text::{collapse, shorten, words};
use tabroost_page::snapshot::Item;
use url::Url;

use crate::tracking::{Vendor, vendor_of};

const COMPLAINTS: &str = "error|errors|failed|failure|invalid|denied|rejected|declined|refused|cannot|can t|could not|\
    couldn t|unable|is required|are required|wrong|incorrect|already|sorry|try again|must|not|expired|unavailable|\
    duplicate|insufficient|forbidden|out of stock|too many|too long|too short|please enter|please fill|please select";
/// What a message may gain and still say the same.
const FILLERS: &str = "a an the your is are was were has have been now just successfully thanks thank you am pm";
const NEGATIONS: &str =
    "not nicht kein keine niet geen pas no non não nie ikke inte ei nem nu tidak không не δεν לא لم";
/// Hosts that only take in measurements. Their makers' dashboards, on which a routine may work, are on others.
const ANALYTICS: &str = "google-analytics.com googletagmanager.com doubleclick.net api.segment.io api.mixpanel.com \
    api-js.mixpanel.com api-eu.mixpanel.com api.amplitude.com api2.amplitude.com api.eu.amplitude.com ingest.sentry.io \
    ingest.us.sentry.io ingest.de.sentry.io hotjar.io in.hotjar.com clarity.ms browser-intake-datadoghq.com \
    browser-intake-datadoghq.eu nr-data.net i.posthog.com";

pub fn has_words(text: &str, part: &str) -> bool {
    let part = words(part);
    !part.is_empty() && format!(" {} ", words(text)).contains(&format!(" {part} "))
}

/// Whether it reads like a refusal. It knows English only.
pub fn complains(text: &str) -> bool {
    let text = format!(" {} ", words(text));
    COMPLAINTS.split('|').any(|complaint| text.contains(&format!(" {complaint} ")))
}

/// By its host or its format. A path proves nothing: `/collect` may take a payment.
pub fn is_analytics(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = format!(".{}", url.host_str().unwrap_or_default());
    let has = |key: &str, start: &str| url.query_pairs().any(|(name, value)| name == key && value.starts_with(start));
    ANALYTICS.split(' ').any(|domain| host.ends_with(&format!(".{domain}")))
        || vendor_of(&url).is_some_and(|vendor| vendor != Vendor::Ga4)
        // A site may pass Google's hits on by itself.
        || (has("v", "2") && has("tid", "G-"))
}

/// Whether `text` is `pattern`, in which `*` stands for anything. Case and spacing do not count.
pub fn fits(pattern: &str, text: &str) -> bool {
    tabroost_base::text::matches_glob(&collapse(pattern).to_lowercase(), &collapse(text).to_lowercase())
}

/// As [`fits`], but a `*` that stands for a number in a sentence does not also take in a "not". `given` are the words of the
/// run's values.
pub fn states(pattern: &str, text: &str, given: &str) -> bool {
    let denies = |word: &str| has_words(text, word) && !has_words(pattern, word) && !has_words(given, word);
    // "No. 7" denies nothing.
    let is_numbered = |word: &str| word == "no" && text.to_lowercase().contains("no.");
    fits(pattern, text)
        && (pattern.starts_with('*') && pattern.ends_with('*')
            || !NEGATIONS.split(' ').any(|word| denies(word) && !is_numbered(word)))
}

/// Whether `text` is the message `pattern` about something else. It may differ in numbers, names, quotations and the words
/// in `given`. Any other new word may be the one that says "refused", in whatever language.
pub fn resembles(pattern: &str, text: &str, given: &str) -> bool {
    let (pattern, all) = (words(pattern), words(text));
    let shared = pattern.split(' ').filter(|word| all.split(' ').any(|other| other == *word)).count();
    let is_known = |word: &str| {
        let is_form =
            |own: &str| own == word || own.len() > 3 && word.strip_prefix(own).is_some_and(|end| end.len() < 3);
        word.contains(char::is_numeric)
            || pattern.split(' ').chain(given.split(' ')).chain(FILLERS.split(' ')).any(is_form)
    };
    let unquoted = text.split(['"', '“', '”', '„', '«', '»', '「', '」']).step_by(2).collect::<Vec<_>>().join(" ");
    let spelled: Vec<_> = unquoted.split_whitespace().collect();
    let is_prose = spelled.iter().any(|word| word.starts_with(char::is_lowercase));
    let is_name = |at: usize| {
        let is_capitalised = spelled[at].starts_with(char::is_uppercase) && spelled[at].contains(char::is_lowercase);
        is_prose && is_capitalised && at > 0 && !spelled[at - 1].ends_with([':', '.', '!'])
    };
    shared * 2 > pattern.split(' ').count().max(all.split(' ').count() * 2 / 3)
        && (0..spelled.len()).all(|at| is_name(at) || words(spelled[at]).split_whitespace().all(is_known))
}

pub fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

/// An address's path, with the fragment if that is a route.
pub fn route(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return url.to_owned() };
    let inner = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let inner = inner.map(|fragment| format!("#{}", fragment.split('?').next().unwrap_or_default()));
    format!("{}{}", url.path(), inner.unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageText {
    pub text: String,
    /// In an alert or a status.
    pub announced: bool,
}

/// Every text of a page, without what its fields hold and offer.
pub fn texts(page: &Rc<Item>) -> Vec<PageText> {
    let announces = |item: &Item| matches!(item.role.as_str(), "alert" | "status" | "alertdialog");
    let mut said = Vec::new();
    page.walk(&mut |item, path| {
        let announced = announces(item) || path.iter().any(|above| announces(above));
        let is_content = !path.is_empty() && item.role != "option";
        let own = [&item.name, &item.text].into_iter().filter(|text| is_content && !text.is_empty());
        said.extend(own.map(|text| PageText { text: shorten(text, 200), announced }));
    });
    said
}

/// What `after` says and `before` did not.
pub fn fresh(before: &Rc<Item>, after: &Rc<Item>) -> Vec<PageText> {
    let mut known: HashSet<_> = texts(before).into_iter().map(|said| said.text).collect();
    texts(after).into_iter().filter(|said| known.insert(said.text.clone())).collect()
}
